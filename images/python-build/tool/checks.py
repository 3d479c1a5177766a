"""What a guarded file calls in the place of its comparisons and assertions. Each does as the original would, and then
fails the test if the answer came from an object that agrees with anything, or from an assertion that was replaced.
"""

import operator
import sys
import types
import unittest
from collections.abc import Callable
from typing import Any, NoReturn

import pytest
from guarded import Guarded
from instrument import OF_MOCK, OF_PYTEST, OF_UNITTEST
from wildcards import SCALARS, SEQUENCES, Anything, Wildcards, holds, is_plain

__tracebackhide__ = True

EQUAL = {f"assert{kind}Equal" for kind in ("", "Almost", "List", "Tuple", "Sequence", "Dict", "Set", "MultiLine")}
ORDERED = {"assertLess": "lt", "assertLessEqual": "le", "assertGreater": "gt", "assertGreaterEqual": "ge"}
COMPARING = {*EQUAL, *ORDERED, "assertNotEqual", "assertCountEqual", "assertIn"}
# unittest's names for the two values, where they are given by name.
OPERANDS = ("first", "second", "a", "b", "member", "container", "list1", "list2", "tuple1", "tuple2", "seq1", "seq2", "d1", "d2")


class Checks:
    def __init__(self, guarded: Guarded) -> None:
        self.guarded, self.wildcards, self.anything = guarded, Wildcards(guarded), Anything()
        self.originals = {(unittest.TestCase, name): getattr(unittest.TestCase, name) for name in OF_UNITTEST}
        self.originals |= {(pytest, name): getattr(pytest, name) for name in OF_PYTEST}  # type: ignore[misc]
        self.refused = ""  # why the current test fails, even if it catches the exception

    def refuse(self, why: str) -> NoReturn:
        self.refused = why
        raise AssertionError(why)

    def _refuse_object(self, kind: type | None, that: str = "is equal to anything") -> None:
        if kind:
            self.refuse(f"An object of the class {kind.__name__} {that}, so it does not satisfy this test.")

    def equal(self, a: Any, b: Any, decides: bool = False) -> Any:
        answer = a == b
        if (type(a) not in SCALARS or type(b) not in SCALARS) and (decides or is_plain(answer)) and holds(lambda: answer):
            self._refuse_object(self.wildcards.among(a, b))
        return answer

    def unequal(self, a: Any, b: Any, decides: bool = False) -> Any:
        answer = a != b
        if (type(a) not in SCALARS or type(b) not in SCALARS) and is_plain(answer):
            self._vet_unequal(a, b) if answer else self._refuse_object(self.wildcards.among(a, b))
        return answer

    def _vet_unequal(self, a: object, b: object) -> None:
        """Only a class with a `__ne__` of its own can be both unequal and equal to anything."""
        for value, other in ((a, b), (b, a)):
            if not isinstance(type(value).__ne__, types.WrapperDescriptorType) and self.wildcards.equals_anything(value, other):
                self._refuse_object(type(value))

    def within(self, item: Any, container: Any, decides: bool = False) -> bool:
        if type(container) in SEQUENCES:
            is_scalar = type(item) in SCALARS  # then the container's own search is much faster, and no test counts its steps
            if is_scalar and item not in container:
                return False
            if is_scalar:
                self._refuse_object(self.wildcards.among(item, container[container.index(item)]))
                return True
            for each in container:
                if each is item or each == item:
                    self._refuse_object(self.wildcards.among(item, each))
                    return True
            return False
        if item not in container:
            return False
        if type(item) not in SCALARS or not is_plain(container):
            self._vet_member(item, container)
        return True

    def _vet_member(self, item: Any, container: Any) -> None:
        if self.wildcards.contains_anything(container, item):
            self._refuse_object(type(container), "contains anything")
        if isinstance(container, (*SEQUENCES, type({}.values()))):
            self._refuse_object(next((self.wildcards.among(item, each) for each in container if each is item or each == item), None))
        elif not isinstance(container, set | frozenset | dict) and self.wildcards.equals_anything(item, object()):
            self._refuse_object(type(item))

    def outside(self, item: Any, container: Any, decides: bool = False) -> bool:
        return not self.within(item, container)

    def ordered(self, order: str, a: Any, b: Any) -> Any:
        answer = getattr(operator, order)(a, b)
        self._vet_order(order, a, b)
        return answer

    def _vet_order(self, order: str, a: object, b: object) -> None:
        for value, other in ((a, b), (b, a)):
            if type(other) in (int, float) and self.wildcards.is_on_both_sides(value, order):
                self._refuse_object(type(value), "is both less and greater than anything")

    def minus(self, a: Any, b: Any) -> Any:
        difference = a - b
        self._vet_distance(a, b)
        return difference

    def _vet_distance(self, a: object, b: object) -> None:
        for value, other in ((a, b), (b, a)):
            if type(other) in (int, float) and self.wildcards.is_near_anything(value):
                self._refuse_object(type(value), "is close to any number")

    def link(self, value: object) -> "Link":
        return Link(self, value)

    def own(self, value: object) -> object:
        mock = sys.modules.get("unittest.mock")
        return self.anything if mock and value is mock.ANY else value

    def of_pytest(self, module: object, name: str) -> object:
        found = getattr(module, name)
        self._vet_origin(pytest, name, found)
        return found

    def assertion(self, owner: Any, name: str) -> object:
        found = getattr(owner, name)
        if name in OF_MOCK:
            is_mock = any(kind.__module__ == "unittest.mock" for kind in type(owner).__mro__)
            return self._then(found, lambda *args, **named: self._vet_calls(owner, name, args, named)) if is_mock else found
        if not isinstance(owner, unittest.TestCase):
            return found
        # A base class between the test's and unittest's may have assertions of its own.
        holder = next((each for each in (owner, *type(owner).__mro__) if name in vars(each)), owner)
        if holder is owner or holder in (type(owner), unittest.TestCase):
            self._vet_origin(unittest.TestCase, name, found)
        if name not in COMPARING:
            return found
        return self._then(found, lambda *args, **named: self._vet_asserted(name, *args, *(named[k] for k in OPERANDS if k in named)))

    def _vet_origin(self, library: Any, name: str, found: object) -> None:
        is_original = getattr(found, "__func__", found) is self.originals[library, name]
        if not is_original and name not in self.guarded.patched and not self.guarded.vouches_for(found):
            self.refuse(f"The submitted code replaced {library.__name__}.{name}, so this test proves nothing.")

    def _then(self, assertion: Callable[..., object], vet: Callable[..., None]) -> Callable[..., object]:
        def vetted(*args: object, **named: object) -> object:
            result = assertion(*args, **named)
            vet(*args, **named)
            return result

        return vetted

    def _vet_asserted(self, name: str, a: Any = None, b: Any = None, *_: object) -> None:
        if name in EQUAL:
            self._refuse_object(self.wildcards.among(a, b))
        if name == "assertAlmostEqual":
            self._vet_distance(a, b)
        elif name == "assertNotEqual":
            self._vet_unequal(a, b)
        elif name == "assertIn":
            self._vet_member(a, b)
        elif name in ORDERED:
            self._vet_order(ORDERED[name], a, b)
        elif name == "assertCountEqual" and isinstance(a, SEQUENCES) and isinstance(b, SEQUENCES):
            self._refuse_object(self.wildcards.among(a, b))

    def _vet_calls(self, mock: Any, name: str, args: object, named: object) -> None:
        for made in mock.call_args_list if name == "assert_any_call" else [mock.call_args]:
            self._refuse_object(self.wildcards.among((made.args, made.kwargs), (args, named)))


class Link:
    """An operand in a chain such as `a == b < c`, which keeps the chain's order of evaluation."""

    def __init__(self, checks: Checks, value: object) -> None:
        self.checks, self.value = checks, value

    def __eq__(self, other: Any) -> Any:
        return self.checks.equal(self.value, other.value)

    def __ne__(self, other: Any) -> Any:
        return self.checks.unequal(self.value, other.value)

    def __contains__(self, other: "Link") -> bool:
        return self.checks.within(other.value, self.value)

    def __lt__(self, other: "Link") -> Any:
        return self.checks.ordered("lt", self.value, other.value)

    def __le__(self, other: "Link") -> Any:
        return self.checks.ordered("le", self.value, other.value)

    def __gt__(self, other: "Link") -> Any:
        return self.checks.ordered("gt", self.value, other.value)

    def __ge__(self, other: "Link") -> Any:
        return self.checks.ordered("ge", self.value, other.value)
