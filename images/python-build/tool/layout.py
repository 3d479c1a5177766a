"""Works out from paths alone which submitted file an import leads to."""

import functools
import importlib.machinery
import os
import posixpath
import sys
from collections.abc import Iterable
from dataclasses import dataclass

IMAGE_PATH = [folder for folder in sys.path if folder and os.path.abspath(folder) != os.path.dirname(os.path.abspath(__file__))]
# The folders of the packages that this build has from the feed.
TREES: list[str] = []
STANDARD_PATH = [os.path.dirname(os.__file__), os.path.join(os.path.dirname(os.__file__), "lib-dynload")]
# A module can also be compiled, or be made from one of these by a step that the gate does not run.
MODULE_ENDINGS = (".py", ".pyc", ".so", ".pyd", ".pyi", ".pyx")
START_UP_HOOKS = ("sitecustomize", "usercustomize")
SOURCE_FOLDERS = {"src", "lib", "python", "source"}
MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
# What is below these is not the project's product, so it never takes the place of an installed package.
SIDE_FOLDERS = {"test", "tests", "testing", "testdata", "fixtures", "doc", "docs", "example", "examples", "vendor", "_vendor", "build"}


@dataclass(frozen=True)
class Module:
    """A submitted module. `path` has no ending, and `file` is empty for a namespace package."""

    path: str
    file: str
    is_package: bool

    @property
    def name(self) -> str:
        return posixpath.basename(self.path) or "."


@functools.lru_cache(maxsize=4096)
def is_installed(name: str) -> bool:
    return name in sys.builtin_module_names or importlib.machinery.PathFinder.find_spec(name, TREES + IMAGE_PATH) is not None


def use_trees(trees: list[str]) -> None:
    if trees != TREES:
        TREES[:] = trees
        is_installed.cache_clear()


def folders_above(path: str) -> Iterable[str]:
    while path:
        path = posixpath.dirname(path)
        yield path


class Layout:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self.folders = {folder for path in self.paths for folder in folders_above(path)}
        self.files: dict[str, str] = {}  # by the path with no ending
        self.children: dict[str, set[str]] = {}
        self.homes: dict[str, set[str]] = {}  # the folders that have a module of each name
        for path in sorted(path for path in self.paths if path.endswith(MODULE_ENDINGS)):
            folder, name = posixpath.split(path)
            stem = posixpath.join(folder, name.partition(".")[0])
            if path.endswith(".py") and path != stem + ".py":
                continue
            if stem not in self.files or path.endswith(".so"):  # Python prefers an extension
                self.files[stem] = path
            for inner in [stem, *folders_above(stem)][:-1]:
                folder, name = posixpath.split(inner)
                self.children.setdefault(folder, set()).add(name)
                self.homes.setdefault(name, set()).add(folder)

    def is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__") in self.files

    def at(self, path: str) -> Module | None:
        if self.is_package(path):
            return Module(path, self.files[posixpath.join(path, "__init__")], True)
        if path in self.files:
            return Module(path, self.files[path], False)
        return Module(path, "", True) if path in self.folders else None

    def child(self, package: Module, name: str) -> Module | None:
        return self.at(posixpath.join(package.path, name)) if package.is_package else None

    def has_name(self, name: str) -> bool:
        """Reports whether anything could be imported as this, since a program can put any folder on its path."""
        return name in self.homes or any(posixpath.basename(folder) == name for folder in self.folders)

    @functools.cached_property
    def roots(self) -> list[str]:
        """The folders whose modules are imported as if they were installed, such as `src`."""
        return sorted((folder for folder in self.children if self._is_root(folder)), key=lambda folder: (folder.count("/"), folder))

    def python_path(self) -> list[str]:
        """Returns a PYTHONPATH that has the roots ahead of the image's packages, but behind the standard library."""
        # Python would run a start-up hook in one of them before the program, which may be a hidden one.
        roots = [root or "." for root in self.roots if ":" not in root and self.children[root].isdisjoint(START_UP_HOOKS)]
        return STANDARD_PATH + roots + TREES if roots or TREES else []

    def _is_root(self, folder: str) -> bool:
        if folder == "src":
            return True
        inside = [above for above in [folder, *folders_above(folder)] if above]
        if any(self.is_package(above) or posixpath.basename(above) in SIDE_FOLDERS for above in inside):
            return False
        parent, name = posixpath.split(folder)
        if name in SOURCE_FOLDERS and (not parent or any(f"{parent}/{manifest}" in self.paths for manifest in MANIFESTS)):
            return True
        is_project = not folder or any(f"{folder}/{manifest}" in self.paths for manifest in MANIFESTS)
        return any(is_project or self.is_package(posixpath.join(folder, name)) for name in self._rivals(folder))

    def _rivals(self, folder: str) -> list[str]:
        """Returns the modules in a folder that have the name of a package in the image."""
        names = [name for name in self.children[folder] if name not in sys.stdlib_module_names and is_installed(name)]
        return [name for name in names if (module := self.at(posixpath.join(folder, name))) and module.file]

    def top_names(self) -> list[str]:
        """Returns the names of the modules that can be imported with no package before them."""
        folders = [folder for folder in self.children if not folder or not self.is_package(folder)] + self.roots
        return sorted(
            {name for folder in folders for name in self.children[folder] if (m := self.at(posixpath.join(folder, name))) and m.file}
        )

    def candidates(self, name: str, importer: str, anywhere: bool) -> list[Module]:
        """Returns what `import name` can mean in a file. With `anywhere`, any folder may be on the path."""
        homes = self.homes.get(name, set())
        if not homes:
            return []
        usual = {"", *self.roots, *(folder for folder in folders_above(importer) if not self.is_package(folder))}
        beside = {posixpath.dirname(importer)}  # where a file that is started as a script looks first
        if name in sys.stdlib_module_names or is_installed(name):
            homes = homes & usual
        elif not anywhere:
            homes = homes & (usual | beside) or homes
        found = [module for home in homes if (module := self.at(posixpath.join(home, name)))]
        return [module for module in found if module.file] or ([] if is_installed(name) else found)

    def relative(self, importer: str, level: int) -> Module | None:
        """Returns the package that the dots of a relative import name, or None if that is above the submission."""
        folders = list(folders_above(importer))
        if level > len(folders):
            return None
        folder = folders[level - 1]
        return self.at(folder) if self.is_package(folder) else Module(folder, "", True)
