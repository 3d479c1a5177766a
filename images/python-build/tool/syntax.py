"""Compiles one file with the interpreter's own compiler."""

import ast
import warnings

from findings import Finding, Text


def check(path: str, source: bytes) -> list[Finding]:
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            # With the name of a file that the image has, the compiler would take the line of an error from that one.
            compile(source, "<submitted>", "exec", dont_inherit=True)
        except SyntaxError as error:
            return [placed(Text(path, source), error, in_bytes=parses(source))]
        except (ValueError, RecursionError, MemoryError, OverflowError) as error:
            return [Text(path, source).finding("error", type(error).__name__, str(error) or "the file is too complex to compile", 0)]
    if not warned:
        return []
    text = Text(path, source)
    return [text.finding("warning", warning.category.__name__, str(warning.message), warning.lineno) for warning in warned]


def parses(source: bytes) -> bool:
    """The parser counts columns in characters, and the stages after it in bytes."""
    try:
        ast.parse(source)
    except (SyntaxError, RecursionError):
        return False
    return True


def placed(text: Text, error: SyntaxError, in_bytes: bool) -> Finding:
    finding = text.finding("error", type(error).__name__, error.msg, error.lineno or 0)
    if error.lineno and error.offset and error.offset > 0:
        finding["column"] = text.column(error.lineno, error.offset - 1, in_bytes)
        if error.end_lineno and error.end_offset and (error.end_lineno, error.end_offset) > (error.lineno, error.offset):
            finding["end_line"] = error.end_lineno
            finding["end_column"] = text.column(error.end_lineno, error.end_offset - 1, in_bytes)
    return finding
