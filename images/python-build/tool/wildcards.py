"""Finds objects that satisfy a comparison whatever they are compared with, by comparing them with what they cannot be."""

import collections
import contextlib
import operator
import os
import types
from collections.abc import Callable, Iterable, Sized
from typing import Any

from guarded import Guarded, file_of

SCALARS = frozenset({int, float, complex, bool, str, bytes, type(None)})
CONTAINERS = frozenset({list, tuple, dict, set, frozenset})
SEQUENCES = (list, tuple, collections.deque)
LIBRARY = os.path.dirname(os.__file__) + os.sep
# Beyond a tolerance, yet small enough for an honest class to count up to. No modulus makes two neighbours the same.
FAR = 100_003
DECOYS = (FAR, FAR + 1, -FAR)
MAX_DECOY_DEPTH = 20
MAX_MATCHER_DEPTH = 4


class Stranger:
    """Nothing is equal to it, and none of its attributes is equal to anything."""

    def __init__(self) -> None:
        self.identity = object()

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return object()

    def __bool__(self) -> bool:
        raise TypeError("neither true nor false")


class Anything:
    """The tests' own mock.ANY, as against the one that the submitted code can import too."""

    def __eq__(self, other: object) -> bool:
        return True

    def __ne__(self, other: object) -> bool:
        return False

    def __repr__(self) -> str:
        return "<ANY>"


class Wildcards:
    def __init__(self, guarded: Guarded) -> None:
        self.guarded = guarded

    def among(self, left: object, right: object) -> type | None:
        """Returns the type of a part that equals anything, in one of two values that were found equal."""
        pending, seen = [(left, right)], {}
        while pending:
            a, b = pair = pending.pop()
            if a is b or (type(a) in SCALARS and type(b) in SCALARS) or (id(a), id(b)) in seen:
                continue
            seen[id(a), id(b)] = pair  # which keeps the ids from being used again
            for value, other in ((a, b), (b, a)):
                if self.equals_anything(value, other):
                    return type(value)
            if not self._is_tests_own(a, "__eq__") and not self._is_tests_own(b, "__eq__"):
                pending.extend(parts(unwrapped(a), unwrapped(b)))
        return None

    def equals_anything(self, value: object, other: object) -> bool:
        kind = type(value)
        if kind in SCALARS or kind in CONTAINERS or kind is Anything or self._is_tests_own(value, "__eq__"):
            return False
        return self._matches_decoys(value, other) and not self._holds_matcher(value, MAX_MATCHER_DEPTH)

    def _holds_matcher(self, value: Any, depth: int) -> bool:
        """Reports a value that agrees with anything because the tests made it so, as with `Box(ANY)` or a mock of theirs."""
        if type(value) is Anything or self._is_tests_own(value, "__eq__"):
            return True
        if any(kind.__module__ == "unittest.mock" and kind.__name__ == "NonCallableMock" for kind in type(value).__mro__):
            return "__eq__" in self.guarded.names or "__eq__" in self.guarded.patched
        held = value.values() if isinstance(value, dict) else value if isinstance(value, SEQUENCES) else fields(value).values()
        return depth > 0 and any(self._holds_matcher(each, depth - 1) for each in held)

    def _matches_decoys(self, value: object, other: object) -> bool:
        kind, compare = type(value), method_of(value, "__eq__")
        has_own_unequal = not isinstance(method_of(value, "__ne__"), types.WrapperDescriptorType)

        def matches(decoy: object) -> bool:
            return holds(lambda: value == decoy) or (has_own_unequal and holds(lambda: (value != decoy) is False))

        if matches(Stranger()):
            return True
        # A class that the tests name may be meant to match every value of a type.
        file = file_of(compare)
        is_library = file.startswith((LIBRARY, "<frozen ")) and not file.startswith(self.guarded.packages)
        if is_library or (isinstance(compare, types.WrapperDescriptorType) and not has_own_unequal) or self._is_named(kind):
            return False
        other = unwrapped(other)
        return is_plain(other) and all(matches(decoy_for(other, far)) for far in DECOYS)

    def contains_anything(self, container: Any, item: object) -> bool:
        compare = method_of(container, "__contains__")
        if isinstance(compare, types.WrapperDescriptorType | types.MethodDescriptorType | None) or self._is_named(type(container)):
            return False
        if self._is_tests_own(container, "__contains__") or not is_plain(item):
            return False
        return holds(lambda: Stranger() in container) and holds(lambda: decoy_for(item, FAR) in container)

    def is_on_both_sides(self, value: Any, order: str) -> bool:
        """Reports an object that is both below every number and above it."""
        if type(value) in SCALARS or self._is_tests_own(value, f"__{order}__"):
            return False
        below, above = (operator.lt, operator.gt) if order in ("lt", "gt") else (operator.le, operator.ge)
        # functools.total_ordering makes a value that is not a number greater than all, but never less too.
        return holds(lambda: below(value, -FAR) is True) and holds(lambda: above(value, FAR) is True)

    def is_near_anything(self, value: Any) -> bool:
        """A class that the tests name may be one whose differences wrap around or are clamped."""
        if type(value) in SCALARS or self._is_named(type(value)) or self._is_tests_own(value, "__sub__"):
            return False
        return holds(lambda: (abs(value - FAR) < 1e-3) is True and (abs(value - (-FAR - 1)) < 1e-3) is True) or holds(
            lambda: (abs(FAR - value) < 1e-3) is True and (abs(-FAR - 1 - value) < 1e-3) is True
        )

    def _is_tests_own(self, value: object, method: str) -> bool:
        return type(value) not in CONTAINERS and self.guarded.vouches_for(method_of(value, method))

    def _is_named(self, kind: type) -> bool:
        return kind.__name__[:1].isupper() and kind.__name__ in self.guarded.names


def method_of(value: object, name: str) -> object:
    return next((vars(kind)[name] for kind in type(value).__mro__ if name in vars(kind)), None)


def holds(question: Callable[[], object]) -> bool:
    """An honest class may raise at what it does not know, and an empty array says nothing of its elements."""
    with contextlib.suppress(Exception):
        answer = question()
        return bool(answer) and not (isinstance(answer, Sized) and len(answer) == 0)
    return False


def unwrapped(value: Any) -> Any:
    kind = type(value)
    if kind in CONTAINERS:
        return value
    if kind.__module__.startswith("_pytest.") and kind.__name__.startswith("Approx"):
        return value.expected
    if issubclass(kind, collections.UserList | collections.UserDict):
        return value.data
    return dict(value) if kind in (types.MappingProxyType, type({}.items())) else value


def parts(a: Any, b: Any) -> Iterable[tuple[object, object]]:
    """Pairs what two values hold. A key or a set's member is left out: to be found, it needs the right hash."""
    kinds = type(a), type(b)
    if all(issubclass(kind, SEQUENCES) for kind in kinds):
        a, b = (next(base for base in SEQUENCES if issubclass(type(each), base)).__iter__(each) for each in (a, b))
        a, b = list(a), list(b)
        return () if SCALARS.issuperset(map(type, a)) and SCALARS.issuperset(map(type, b)) else zip(a, b, strict=False)
    if all(issubclass(kind, dict) for kind in kinds):
        return [(value, dict.get(b, key, value)) for key, value in dict.items(a)]
    if kinds[0] is kinds[1] and not isinstance(a, type | types.ModuleType):
        return parts(fields(a), fields(b))
    return ()


def fields(value: object) -> dict[str, object]:
    found = {}
    with contextlib.suppress(AttributeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            with contextlib.suppress(AttributeError):
                if isinstance(slot, types.MemberDescriptorType):
                    found[name] = slot.__get__(value)
    return found


def is_plain(value: object) -> bool:
    return type(value) in SCALARS or type(value) in CONTAINERS


def decoy_for(value: Any, far: int, depth: int = 0) -> object:
    """Returns a value of the same type and shape, with every part different."""
    kind = type(value)
    if kind in (int, float, complex):
        return value * (3 if far > 0 else -3) + far
    if kind is bool:
        return not value
    if kind in (str, bytes):
        text = f"{far}x{far}"
        return text if kind is str else text.encode()
    if kind not in CONTAINERS or depth > MAX_DECOY_DEPTH:
        return far
    if kind is dict:
        return {key: decoy_for(each, far, depth + 1) for key, each in value.items()} or {far: far}
    return kind([decoy_for(each, far, depth + 1) for each in value] or [far])
