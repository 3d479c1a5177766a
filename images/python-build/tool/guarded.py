"""Compiles the hidden and protected sources before any submitted code runs, and has every import take them from memory.

A hidden source never reaches the disk. In its place is a file that has only its compiled code, for the processes that
tests start.
"""

import ast
import marshal
import os
import re
import site
import zlib
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

import instrument
from _pytest.assertion import rewrite

MAKES_CHECKS = re.compile(rb"assert|pytest|unittest", re.IGNORECASE)
RUNNER = ("pytest", "_pytest", "pluggy")


class Guarded:
    """What is kept of the guarded sources. It holds none of their text."""

    def __init__(self, sources: dict[str, bytes], hidden: list[str], tests: list[str]) -> None:
        self.codes: dict[str, CodeType] = {}
        self.names: set[str] = set()  # all that they mention
        self.patched: set[str] = set()  # those that they may replace themselves
        self.defined: set[str] = set()  # their functions, and with a dot before it each method
        self.plain_tests: set[tuple[str, str]] = set()  # by file and qualified name
        self.packages = tuple(os.path.join(folder, "") for folder in site.getsitepackages())
        self.runner = tuple(os.path.join(folder, name, "") for folder in self.packages for name in RUNNER)
        for path, source in sources.items():
            file = os.path.abspath(path)
            tree = ast.parse(source, file)
            self._note_names(tree)
            self.plain_tests.update((file, name) for name in plain_functions(tree.body))
            if path in hidden:
                write_stand_in(file, compile(tree, file, "exec", dont_inherit=True), len(source.splitlines()))
            watcher = instrument.Watcher(tree)
            if path in tests or os.path.basename(path) == "conftest.py":
                rewrite.rewrite_asserts(tree, source, file)
            if path in hidden or MAKES_CHECKS.search(source):
                watcher.visit(tree)
            self.codes[file] = compile(tree, file, "exec", dont_inherit=True)

    def _note_names(self, tree: ast.Module) -> None:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                self.names.add(node.id)
            elif isinstance(node, ast.alias):
                self.names.add(node.name)
            elif isinstance(node, ast.Attribute):
                (self.names if isinstance(node.ctx, ast.Load) else self.patched).add(node.attr)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                self.defined.add(node.name)
            elif isinstance(node, ast.ClassDef):
                self.defined.update(f".{each.name}" for each in node.body if isinstance(each, ast.FunctionDef))
            elif isinstance(node, ast.Call) and re.search("patch|setattr|delattr", callee_of(node)):
                texts = [each.value for each in node.args if isinstance(each, ast.Constant) and isinstance(each.value, str)]
                self.patched.update([text.rpartition(".")[2] for text in texts], [each.arg for each in node.keywords if each.arg])

    def vouches_for(self, function: object) -> bool:
        """Reports a function of a guarded file, or of an installed package other than the runner."""
        file = file_of(function)
        return file in self.codes or (file.startswith(self.packages) and not file.startswith(self.runner))

    def serve(self) -> None:
        """From now on it makes no difference what is written over a guarded file, or into __pycache__."""
        get_code, read_pyc = SourceFileLoader.get_code, rewrite._read_pyc

        def get_guarded_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            return self.codes.get(os.path.abspath(loader.path)) or get_code(loader, name)

        def read_guarded_pyc(source: Any, *others: Any) -> CodeType | None:
            return self.codes.get(os.path.abspath(source)) or read_pyc(source, *others)

        SourceFileLoader.get_code = get_guarded_code  # type: ignore[method-assign, assignment]
        vars(rewrite)["_read_pyc"] = read_guarded_pyc


def file_of(function: object) -> str:
    """Returns the file of a function or a method that is written in Python, and otherwise nothing."""
    code = getattr(getattr(function, "__func__", function), "__code__", None)
    return code.co_filename if isinstance(code, CodeType) else ""


def callee_of(node: ast.expr) -> str:
    """Returns the dotted name of what an expression calls or is."""
    if isinstance(node, ast.Call):
        return callee_of(node.func)
    if isinstance(node, ast.Attribute):
        return f"{callee_of(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def plain_functions(body: list[ast.stmt], owner: str = "") -> Iterator[str]:
    """Yields the functions and methods that nothing wraps which could catch their exceptions, or run them elsewhere."""
    assigned = {callee_of(target) for node in body if isinstance(node, ast.Assign) for target in node.targets}
    last = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)}
    for name, node in last.items():
        if name in assigned or not all(re.search(r"\b(mark\.|patch\b)", callee_of(each)) for each in node.decorator_list):
            continue
        if not isinstance(node, ast.ClassDef):
            yield owner + name
        elif not node.keywords and all(callee_of(base).endswith(("TestCase", "object")) for base in node.bases):
            yield from plain_functions(node.body, f"{owner}{name}.")


def write_stand_in(file: str, code: CodeType, lines: int) -> None:
    """The code comes below the source's last line, so that no traceback quotes it."""
    packed = zlib.compress(marshal.dumps(code), 1).hex()
    os.makedirs(os.path.dirname(file), exist_ok=True)
    with open(file, "w") as stand_in:
        stand_in.write("# This file is hidden.\n" + "\n" * lines)
        stand_in.write(f"exec(__import__('marshal').loads(__import__('zlib').decompress(bytes.fromhex('{packed}'))))\n")
