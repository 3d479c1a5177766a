"""Says what a star import of the standard library brings."""

import functools
import importlib
import sys
import warnings

# Importing these does something, such as to print or to open a browser, or needs a display.
NEVER_IMPORTED = {"antigravity", "this", "idlelib", "turtledemo", "test", "__main__"}


@functools.lru_cache(maxsize=256)
def star_names(module: str) -> frozenset[str] | None:
    """Returns None if the names are not known. Only the image's own standard library is ever imported."""
    parts = module.split(".")
    if parts[0] not in sys.stdlib_module_names or NEVER_IMPORTED.intersection(parts):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = importlib.import_module(module)
    except Exception:  # it is for another platform, or needs a library that the image lacks
        return None
    return frozenset(getattr(loaded, "__all__", None) or (name for name in vars(loaded) if not name.startswith("_")))
