"""Reads a build's verdict."""

from .types import Build


def bad_checker(build: Build) -> bool:
    """Whether the status is `error` because the checker or script does not compile.

    That says nothing about the code and, unlike any other error, submitting it again will not help: the tests must be mended.
    """
    return build["status"] == "error" and any(d.get("code") == "GATE0015" for d in build["diagnostics"])
