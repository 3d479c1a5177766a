"""Notices that the runner, an assertion library or a built-in function is no longer what it was before the submitted code ran."""

import builtins
import itertools
import math
import operator
import sys
import types
from collections.abc import Iterator, Mapping
from typing import Any

from guarded import Guarded

WATCHED = {"pytest", "_pytest", "pluggy", "unittest", "builtins", "math", "__main__"}
# Programs replace these for their own ends, and no result depends on them.
FREE = {"print", "input", "open", "breakpoint", "exit", "quit", "help", "__import__", "_"}
OF_MATH = {"isclose", "fabs"}
# These must also stay what an import gives.
IMPORTED = ("pytest", "unittest", "math")
MISSING = object()


class Snapshot:
    def __init__(self, guarded: Guarded, *own: type) -> None:
        self.guarded = guarded
        modules = [module for name, module in sys.modules.items() if name.partition(".")[0] in WATCHED]
        classes = {kind for module in modules for kind in vars(module).values() if is_class_of(kind, module)}
        self.owners: list[Any] = [*modules, *classes, *own]
        self.spaces: list[Mapping[str, Any]] = [vars(owner) for owner in self.owners]
        self.before = [dict(space) for space in self.spaces]
        self.functions = [value for value in self._values() if isinstance(value, types.FunctionType)]
        self.codes = [function.__code__ for function in self.functions]
        self.imported = {name: sys.modules[name] for name in IMPORTED if name in sys.modules}
        self.accepted = list(self._values())

    def _values(self) -> Iterator[object]:
        return itertools.chain.from_iterable([space.values() for space in self.spaces])

    def replaced(self) -> str:
        """Returns the name of something that was replaced, and not by the tests. It is quick while nothing changes."""
        for name, module in self.imported.items():
            if sys.modules.get(name, module) is not module:
                return name
        if not all(map(operator.is_, map(operator.attrgetter("__code__"), self.functions), self.codes)):
            return next(f.__qualname__ for f, code in zip(self.functions, self.codes, strict=True) if f.__code__ is not code)
        values = list(self._values())
        if len(values) == len(self.accepted) and all(map(operator.is_, values, self.accepted)):
            return ""
        for owner, space, before in zip(self.owners, self.spaces, self.before, strict=True):
            for name in {*space, *before}:
                value = space.get(name, MISSING)
                if value is not before.get(name, MISSING) and self._matters(owner, name, before, value):
                    return f"{owner.__name__}.{name}"
        self.accepted = values
        return ""

    def _matters(self, owner: Any, name: str, before: dict[str, Any], value: object) -> bool:
        if owner is math and name not in OF_MATH:
            return False
        if name in FREE or name in self.guarded.patched or self.guarded.vouches_for(value):
            return False
        # A new name matters if it hides one of a base class, or a built-in.
        behind = owner.__mro__[1:] if isinstance(owner, type) else [] if owner is builtins else [builtins]
        old = before.get(name, next((vars(each)[name] for each in behind if name in vars(each)), None))
        return callable(old) or isinstance(old, property | classmethod | types.ModuleType)


def is_class_of(value: object, module: types.ModuleType) -> bool:
    return isinstance(value, type) and value.__module__.partition(".")[0] in WATCHED - {"builtins"} and module is not builtins
