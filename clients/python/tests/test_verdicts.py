import pytest

from buildgate import bad_checker


@pytest.mark.parametrize(
    ("status", "code", "want"), [("error", "GATE0015", True), ("error", "GATE0001", False), ("failed", "GATE0015", False)]
)
def test_only_a_checker_that_does_not_compile_is_bad(status: str, code: str, want: bool) -> None:
    assert bad_checker({"status": status, "diagnostics": [{"code": code}]}) is want
