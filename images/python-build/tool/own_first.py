"""Makes a suite import the submitted modules, and not the image's packages of the same names."""

import builtins
import contextlib
import os
import site
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

# The runner must stay the image's, as must the standard library.
RUNNER = {"pytest", "_pytest", "py", "__main__"}
# What it needs can be submitted too, so there are two of each.
RUNNERS_PACKAGES = {"iniconfig", "packaging", "pluggy", "pygments"}


class Sides:
    """Keeps two sets of modules under the contested names: the submission's, and the image's for pytest.

    pytest imports parts of `packaging` and `pygments` only when it needs them, so dropping them from sys.modules would
    hand it the submitted ones.
    """

    def __init__(self, contested: set[str]) -> None:
        self.contested, self.image_path = contested, list(sys.path)
        self.runner = tuple(os.path.join(folder, name, "") for folder in site.getsitepackages() for name in RUNNER | RUNNERS_PACKAGES)
        self.plain_import = builtins.__import__
        self.image_modules = self.take()
        self.is_on_image_side = False

    def take(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in self.contested}

    @contextlib.contextmanager
    def image_side(self) -> Iterator[None]:
        own, path = self.take(), sys.path
        sys.modules.update(self.image_modules)
        sys.path, self.is_on_image_side = self.image_path, True
        try:
            yield
        finally:
            self.image_modules = self.take()
            sys.modules.update(own)
            sys.path, self.is_on_image_side = path, False

    def load(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> ModuleType:
        """Stands in for `__import__`."""
        __tracebackhide__ = True
        importer = globals or {}
        package = ((importer.get("__package__") or "") if level else name).partition(".")[0]
        is_images = package in self.contested and str(importer.get("__file__")).startswith(self.runner)
        with self.image_side() if is_images and not self.is_on_image_side else contextlib.nullcontext():
            return self.plain_import(name, globals, locals, fromlist, level)


def arrange(roots: list[str], submitted: set[str]) -> None:
    """Call it once pytest is loaded. `submitted` has the names by which the submission's modules can be imported."""
    tool = sys.path.pop(0) + os.sep
    for name, module in list(sys.modules.items()):
        if name != "__main__" and str(getattr(module, "__file__", "")).startswith(tool):
            del sys.modules[name]
    taken = RUNNERS_PACKAGES.union(name.partition(".")[0] for name in sys.modules)
    if contested := (submitted & taken) - RUNNER - sys.stdlib_module_names:
        builtins.__import__ = Sides(contested).load
    # The top folder comes first, as with `python -m pytest`. The others are where an installation would put them.
    packages = min((sys.path.index(folder) for folder in site.getsitepackages() if folder in sys.path), default=len(sys.path))
    sys.path[packages:packages] = [os.path.abspath(root) for root in roots if root]
    sys.path.insert(0, os.getcwd())
