"""Runs pip so that it takes only wheels, and builds nothing. `--only-binary` does not cover a dependency that names a URL."""

import importlib
import sys
from typing import NoReturn


def refuse(distribution: object, *_args: object, **_options: object) -> NoReturn:
    sys.exit(f"No matching distribution: {getattr(distribution, 'req', 'a package')} is no wheel, and building one would run its code")


if __name__ == "__main__":
    sources = importlib.import_module("pip._internal.distributions.sdist").SourceDistribution
    if not hasattr(sources, "prepare_distribution_metadata"):
        sys.exit("this version of pip cannot be kept from building packages")
    sources.prepare_distribution_metadata = refuse
    sys.exit(importlib.import_module("pip._internal.cli.main").main(sys.argv[1:]))
