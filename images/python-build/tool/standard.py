"""Says what an import of the standard library brings."""

import functools
import importlib
import sys
import warnings
from types import ModuleType

# Importing these does something, such as to print or to open a browser, or needs a display.
NEVER_IMPORTED = {"antigravity", "this", "idlelib", "turtledemo", "test", "__main__"}

# These have the same names on every platform, so a name that they lack here is a mistake anywhere.
PORTABLE = frozenset(
    {"abc", "bisect", "cmath", "collections", "contextlib", "copy", "dataclasses", "datetime", "decimal", "enum", "fractions"}
    | {"functools", "heapq", "itertools", "json", "math", "numbers", "operator", "pathlib", "queue", "random", "re", "statistics"}
    | {"string", "textwrap", "typing"}
)


@functools.lru_cache(maxsize=256)
def load(module: str) -> ModuleType | None:
    """Returns None if it cannot be imported. Only the image's own standard library is ever imported."""
    parts = module.split(".")
    if parts[0] not in sys.stdlib_module_names or NEVER_IMPORTED.intersection(parts):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return importlib.import_module(module)
    except Exception:  # it is for another platform, or needs a library that the image lacks
        return None


def star_names(module: str) -> frozenset[str] | None:
    """Returns None if the names are not known."""
    if not (loaded := load(module)):
        return None
    return frozenset(getattr(loaded, "__all__", None) or (name for name in vars(loaded) if not name.startswith("_")))
