"""Tells the skips and expected failures that a guarded file declares from any other.

Each mark and each exception that skips is given the stack on which it was made. It is declared if all the submitted
frames there are in guarded files, and the unguarded code has no say in whether their lines are reached.
"""

import ast
import functools
import itertools
import os
import sys
import traceback
import unittest
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any, NamedTuple

import pytest
from flow import Place, control
from influence import Influence, settings_in
from scopes import Function, Source, end, last_name, start

ORIGIN = "_gate_origin"
MARKS = ("skip", "skipif", "xfail")


class Frame(NamedTuple):
    path: str
    span: tuple[Any, ...]  # line, end line, column, end column


Stack = tuple[Frame, ...]  # the innermost first


class Skips:
    def __init__(self, contents: dict[str, bytes], unguarded: list[str], packages: list[str]) -> None:
        self.work = os.getcwd() + os.sep
        self.image = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep, "<frozen ")
        settings = set()
        for path in (path for path in unguarded if path.endswith(".py")):
            with open(path, errors="replace") as code:
                settings |= settings_in(code.read())
        self.influence = Influence(contents, unguarded, packages, settings)
        self.raised: list[Stack] = []  # since the current test or file began
        self.is_declared = functools.cache(self._is_declared)

    def watch(self) -> None:
        for kind in (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest):
            self._watch_init(kind, self._note_exception)
        self._watch_init(pytest.Mark, self._note_mark)
        skip = unittest.skip  # which skipIf and skipUnless call
        for module in (unittest, unittest.case):
            vars(module)["skip"] = lambda reason: (
                self._tagging(skip)(reason) if callable(reason) else self._tagging(skip(reason), self._stack())
            )
            vars(module)["expectedFailure"] = self._tagging(vars(module)["expectedFailure"])

    def _watch_init(self, kind: Any, note: Callable[[Any], None]) -> None:
        plain = kind.__init__

        def init(made: Any, *args: Any, **kwargs: Any) -> None:
            plain(made, *args, **kwargs)
            note(made)

        kind.__init__ = init

    def _note_exception(self, error: BaseException) -> None:
        if stack := self._stack(through_imports=True):  # pytest makes its own for a mark, or in the place of unittest's
            vars(error)[ORIGIN] = stack
            self.raised.append(stack)

    def _note_mark(self, mark: pytest.Mark) -> None:
        if mark.name in MARKS:
            vars(mark)[ORIGIN] = self._stack()

    def _tagging(self, decorator: Callable[[Any], Any], *made_on: Stack) -> Callable[[Any], Any]:
        def decorate(test: Any) -> Any:
            decorated = decorator(test)
            setattr(decorated, ORIGIN, (*getattr(test, ORIGIN, ()), *made_on, self._stack()))
            return decorated

        return decorate

    def _stack(self, through_imports: bool = False) -> Stack:
        frames = []
        for frame, _ in traceback.walk_stack(sys._getframe()):
            if not frame.f_code.co_filename.startswith(self.image):
                frames.append(self._frame(frame))
                if frame.f_code.co_name == "<module>" and not through_imports:
                    break
        return tuple(frames)

    def _frame(self, frame: FrameType) -> Frame:
        span = next(itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
        return Frame(frame.f_code.co_filename.removeprefix(self.work), span)

    def are_declared(self, stacks: Iterable[Stack]) -> bool:
        stacks = list(stacks)
        return bool(stacks) and all(map(self.is_declared, stacks))

    def allows(self, item: pytest.Item, error: BaseException | None) -> bool:
        """Reports whether a test that was skipped, or failed as expected, was declared so."""
        # A fixture or a class that skips raises one exception for many tests.
        chain = [each for each in (error, error and error.__context__) if each and hasattr(each, ORIGIN)]
        passed_through = (frame.f_code.co_filename for each in chain for frame, _ in traceback.walk_tb(each.__traceback__))
        if any(file.removeprefix(self.work) in self.influence.unguarded for file in passed_through):
            return False
        if raised := [*self.raised, *(getattr(each, ORIGIN) for each in chain)]:
            return self.are_declared(raised)
        marks = [getattr(mark, ORIGIN, ()) for mark in item.iter_markers() if mark.name in MARKS and may_apply(mark)]
        owners = (getattr(item, "cls", None), getattr(item, "function", None))
        return self.are_declared([*marks, *(stack for owner in owners for stack in getattr(owner, ORIGIN, ()))])

    def _is_declared(self, stack: Stack) -> bool:
        places = [self._locate(frame) for frame in stack]
        found = [place for place in places if place]
        if not found or len(found) < len(places):
            return False
        deciding = [each for depth, place in enumerate(found) for each in self._deciding(*place, is_innermost=not depth)]
        kept = [] if raises_at_once(*found[0]) else [each for place in found for each in self._uses(*place)]
        return self.influence.is_free([*deciding, *kept])

    def _locate(self, frame: Frame) -> Place | None:
        if frame.path not in self.influence.contents:
            return None
        source = self.influence.parse(frame.path)
        line, end_line, column, end_column = frame.span
        if column is None:
            return None
        # An attribute on a later line than its object has a span that starts at its name.
        nodes = (node for node in source.parents if isinstance(node, ast.expr | ast.stmt))
        around = [node for node in nodes if start(node) <= (line, column) and (end_line, end_column) <= end(node)]
        return (source, max(around, key=lambda node: (start(node), [-n for n in end(node)]))) if around else None

    def _deciding(self, source: Source, node: ast.AST, is_innermost: bool) -> Iterator[Place]:
        yield from control(source, node)
        # A helper's body is judged in its own frame, and what it is given through its parameters.
        if is_innermost:
            yield source, node
        elif isinstance(node, ast.Call) and not is_plain_callee(source, node.func):
            yield source, node.func

    def _uses(self, source: Source, node: ast.AST) -> Iterator[Place]:
        """A mark that is kept in a variable counts where it is used."""
        for name in names_given(source, node):
            for other in self.influence.sources_with(name):
                for use in (use for use in [*other.names, *other.attributes] if last_name(use) == name):
                    is_namesake = other is not source and isinstance(use, ast.Name) and is_assigned(other, use)
                    yield from () if is_namesake else control(other, use)


def raises_at_once(source: Source, node: ast.AST) -> bool:
    """Reports a skip that is raised where it is made, and so is never the value that a helper returns."""
    statement = node if isinstance(node, ast.stmt) else source.parents.get(node)
    is_call = isinstance(statement, ast.Expr) and last_name(statement.value) in ("skip", "skipTest", "xfail")
    return is_call or isinstance(statement, ast.Raise)


def may_apply(mark: pytest.Mark) -> bool:
    conditions = [mark.kwargs["condition"]] if "condition" in mark.kwargs else mark.args
    return mark.name == "skip" or not conditions or any(conditions)


def is_plain_callee(source: Source, func: ast.expr) -> bool:
    root = func.value if isinstance(func, ast.Attribute) else func
    return isinstance(root, ast.Name) and all(isinstance(bound, Function | ast.alias | ast.arg) for bound in source.bindings(root))


def is_assigned(source: Source, name: ast.Name) -> bool:
    """Reports a file's own variable, as against one that it imports."""
    bindings = source.bindings(name)
    return bool(bindings) and not any(isinstance(bound, ast.alias) for bound in bindings)


def names_given(source: Source, node: ast.AST) -> list[str]:
    statement = next((parent for parent, _ in source.ancestors(node) if isinstance(parent, ast.stmt)), None)
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or last_name(node) == "importorskip":
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return [name for target in targets if (name := last_name(target)) not in ("", "pytestmark")]
