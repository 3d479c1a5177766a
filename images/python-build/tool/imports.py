"""Looks at what files import, without importing anything."""

import ast
import importlib.machinery
import sys
import warnings
from collections.abc import Iterable, Iterator

from findings import Finding, Text

# The first folder is this tool's own.
IMAGE_PATH = sys.path[1:]


def parse(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])


def names_in(paths: Iterable[str]) -> set[str]:
    """All that the files could be imported as, since a program can put any of their folders on its path."""
    return {part.partition(".")[0] for path in paths for part in path.split("/")}


def imported(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from ((alias.name, statement) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.level == 0 and statement.module:
            yield statement.module, statement


def is_in_image(name: str) -> bool:
    known = name in sys.stdlib_module_names or name == "__main__"
    return known or importlib.machinery.PathFinder.find_spec(name, IMAGE_PATH) is not None


def missing(sources: dict[str, bytes], paths: list[str]) -> list[Finding]:
    """Finds the imports that are sure to fail: those at a file's top level, of what is neither submitted nor in the image."""
    own, findings = names_in(paths), []
    for path, source in sources.items():
        lacking = [(name.partition(".")[0], statement) for name, statement in imported(parse(source).body)]
        lacking = [(name, statement) for name, statement in lacking if name not in own and not is_in_image(name)]
        text = Text(path, source if lacking else b"")
        for name, statement in lacking:
            finding = text.finding("error", "ModuleNotFoundError", f"No module named {name!r}", statement.lineno)
            findings.append(finding | {"column": text.column(statement.lineno, statement.col_offset, True), "missing_package": name})
    return findings
