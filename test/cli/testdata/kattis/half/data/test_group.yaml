output_validator_args: [float_absolute_tolerance, "0.1"]
