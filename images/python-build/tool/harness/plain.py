"""Plain data as it crosses between sandboxes: a line of JSON, with the tags that internal/run/check describes."""

import sys
from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MOST_FROM_ITERATOR = 1_000_000
SIMPLE = frozenset((str, int, bool, type(None)))


class NotPlain(Exception):
    """Its message names the type that cannot cross."""


def tagged(value: Any) -> Any:
    """A subclass is read by its base's own methods, so it crosses as the plain value that it holds."""
    kind = type(value)
    if kind in SIMPLE:
        return value
    if issubclass(kind, list):
        items = list.copy(value)
        return items if SIMPLE.issuperset(map(type, items)) else [tagged(item) for item in items]
    if issubclass(kind, float):
        number = float.__float__(value)
        return number if number - number == 0 else {"$float": repr(number)}
    if issubclass(kind, dict):
        return {"$dict": [[tagged(key), tagged(item)] for key, item in pairs(value)]}
    for container in (tuple, set, frozenset):
        if issubclass(kind, container):
            return {"$" + container.__name__: [tagged(item) for item in container.__iter__(value)]}
    return tagged_rarely(value, kind)


def pairs(value: Any) -> Any:
    ordered = getattr(sys.modules.get("collections"), "OrderedDict", dict)  # it keeps an order of its own
    return ordered.items(value) if isinstance(value, ordered) else dict.items(value)


def tagged_rarely(value: Any, kind: type) -> Any:
    if issubclass(kind, int):
        return int.__int__(value)
    if issubclass(kind, str):
        return str.__str__(value)
    if issubclass(kind, (bytes, bytearray)):
        return {"$bytes": memoryview(value).hex()}
    if issubclass(kind, complex):
        number = complex.__complex__(value)
        return {"$complex": [tagged(number.real), tagged(number.imag)]}
    if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
        return tagged(value.tolist())
    if hasattr(kind, "__next__"):
        items = [tagged(item) for _, item in zip(range(MOST_FROM_ITERATOR), value, strict=False)]
        if len(items) < MOST_FROM_ITERATOR:
            return {"$iterator": items}
    raise NotPlain(kind.__name__)


UNTAG: dict[str, Callable[[Any], object]] = {
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$bytes": bytes.fromhex,
    "$float": float,
    "$complex": lambda parts: complex(*parts),
    "$iterator": iter,
}


def untagged(members: dict[str, Any]) -> object:
    if len(members) == 1:
        [(name, content)] = members.items()
        if name in UNTAG:
            return UNTAG[name](content)
    return members


class Reading:
    """What json's own scanner asks of a decoder. The package around it takes longer to import than a call does."""

    strict, object_hook, object_pairs_hook = True, untagged, None
    parse_int, parse_float, parse_constant = int, float, float


scan = make_scanner(Reading)  # type: ignore[arg-type]
write = make_encoder(None, repr, encode_basestring_ascii, None, ":", ",", False, False, False)


def encode(message: object) -> str:
    return "".join(write(message, 0))


def decode(text: str) -> object:
    return scan(text, 0)[0]


def with_any_digits(convert: Callable[[Any], Any], given: object) -> Any:
    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(given)
    finally:
        sys.set_int_max_str_digits(digits)


def line_of(message: object) -> bytes:
    text: str = with_any_digits(encode, message)
    return text.encode() + b"\n"


def read(line: bytes) -> Any:
    return with_any_digits(decode, line.decode(errors="replace"))
