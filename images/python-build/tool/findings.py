"""Diagnostics, with their columns in UTF-16 units."""

import contextlib
import importlib.util
from typing import Any

Finding = dict[str, Any]

MAX_MESSAGE = 2000


class Text:
    """A source file, for placing what is found in it."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.lines: list[str] = []
        with contextlib.suppress(SyntaxError, UnicodeError, LookupError):  # then the compiler says what is wrong
            self.lines = importlib.util.decode_source(source).split("\n")

    def column(self, line: int, offset: int, in_bytes: bool) -> int:
        """Turns an offset from 0, in characters or in bytes of UTF-8, into a column."""
        if not 0 < line <= len(self.lines):
            return offset + 1
        text = self.lines[line - 1]
        before = text.encode(errors="replace")[:offset].decode(errors="ignore") if in_bytes else text[:offset]
        return len(before.encode("utf-16-le", errors="replace")) // 2 + 1

    def finding(self, severity: str, code: str, message: str, line: int) -> Finding:
        return {"severity": severity, "code": code, "message": message[:MAX_MESSAGE], "path": self.path, "line": max(line, 0)}
