# type: ignore
n: int = "x"
