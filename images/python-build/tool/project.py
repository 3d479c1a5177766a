"""The submitted files together: what each module has, and what an expression is sure to be."""

import ast
import posixpath
import sys
from collections.abc import Iterable
from dataclasses import dataclass

import standard
from layout import Layout, Module
from scopes import Function, Source, last_name, string_of

# With any of these, a file can make names that its text does not show.
MAKES_NAMES = {"globals", "exec", "global_enum", "_convert_", "f_globals", "__globals__", "meta_path", "__path__", "__builtins__"}
# How many imports and assignments are followed from one name. It also ends cycles.
MAX_STEPS = 24


@dataclass(frozen=True)
class Definition:
    source: Source
    node: Function | ast.ClassDef


Value = Module | Definition


class Project:
    def __init__(self, sources: dict[str, bytes], layout: Layout, hidden: Iterable[str] = ()) -> None:
        self.layout, self.hidden = layout, set(hidden)
        self.sources = {path: Source(path, content) for path, content in sources.items()}
        self.changes_path = any(uses_sys(source, "path") or "syspath_prepend" in source.words for source in self.sources.values())
        self.adds_finder = any(uses_sys(source, "meta_path") for source in self.sources.values())
        self.dynamic = {path for path, source in self.sources.items() if makes_names(source)}
        self._starred: dict[str, frozenset[str] | None] = {}

    def top_module(self, source: Source, name: str) -> Module | None:
        """Returns None unless the import is sure to mean one submitted module."""
        found = self.layout.candidates(name, source.path, self.changes_path)
        if len(found) != 1 or name in sys.stdlib_module_names or (found[0].file == source.path and not found[0].is_package):
            return None
        # Inside a package, `yaml.py` is not what `import yaml` means, except to a script beside it.
        home = posixpath.dirname(found[0].path)
        if home and self.layout.is_package(home) and home not in self.layout.roots:
            return found[0] if home == posixpath.dirname(source.path) and is_script(source) else None
        return found[0]

    def follow(self, source: Source, level: int, dotted: str | None) -> tuple[Module | None, list[str]]:
        """Returns the last submitted module on an import's way, and the parts of the name that are left."""
        parts = dotted.split(".") if dotted else []
        module = self.layout.relative(source.path, level) if level else self.top_module(source, parts.pop(0))
        while module and parts and (child := self.layout.child(module, parts[0])):
            module, parts = child, parts[1:]
        return module, parts

    def module(self, source: Source, level: int, dotted: str | None) -> Module | None:
        module, left = self.follow(source, level, dotted)
        return None if left else module

    def starred(self, source: Source) -> frozenset[str] | None:
        """Returns all that a file's star imports may bring, or None if that is not known."""
        if source.path not in self._starred:
            self._starred[source.path] = None  # which is what a cycle finds
            each = [self._brought_by(source, star) for star in source.stars]
            known = [names for names in each if names is not None]
            self._starred[source.path] = frozenset().union(*known) if len(known) == len(each) else None
        return self._starred[source.path]

    def _brought_by(self, source: Source, star: ast.ImportFrom) -> frozenset[str] | None:
        if not (module := self.module(source, star.level, star.module)):
            is_outside = star.module and not star.level and not self.layout.candidates(star.module.split(".")[0], source.path, True)
            return standard.star_names(star.module or "") if is_outside else None
        names = self.names_in(module)
        if names is None or not module.file:
            return names
        listed = listed_names(self.sources[module.file])
        if listed is None and "__all__" not in names:
            return frozenset(name for name in names if not name.startswith("_"))
        return names if listed is None else listed

    def names_in(self, module: Module) -> frozenset[str] | None:
        """Returns all that a module may have, or None if that is not known."""
        children = frozenset(self.layout.children.get(module.path, ()) if module.is_package else ())
        if not module.file:
            return children
        source = self.sources.get(module.file)
        if not source or source.path in self.dynamic or "__getattr__" in source.top.bindings:
            return None
        starred = self.starred(source)
        return None if starred is None or "__getattr__" in starred else children.union(starred, source.top.bindings)

    def value(self, source: Source, node: ast.AST, steps: int = MAX_STEPS) -> Value | None:
        """Returns what a name or an attribute of a module stands for, if it is only ever bound to one thing."""
        if steps and isinstance(node, ast.Attribute):
            base = self.value(source, node.value, steps - 1)
            return self.member(base, node.attr, steps - 1) if isinstance(base, Module) else None
        if not steps or not isinstance(node, ast.Name):
            return None
        owner = source.owner(node.id, source.scopes[node])
        if owner is None or owner is source.top:
            return self._global(source, node.id, steps - 1)
        # Until a class has bound a name, its body gets the one from outside.
        return None if isinstance(owner.node, ast.ClassDef) else self._bound(source, owner.bindings[node.id], steps - 1)

    def member(self, module: Module, name: str, steps: int = MAX_STEPS) -> Value | None:
        source, child = self.sources.get(module.file), self.layout.child(module, name)
        if not source:
            return None if module.file else child
        if not child:
            return self._global(source, name, steps)
        # A package often binds a function to the name of the submodule that has it.
        starred = self.starred(source)
        others = [bound for bound in source.top.bindings.get(name, []) if not imports_submodule(source, bound)]
        return None if others or starred is None or name in starred or self.names_in(module) is None else child

    def _global(self, source: Source, name: str, steps: int) -> Value | None:
        starred = self.starred(source)
        if not steps or source.path in self.dynamic or starred is None:
            return None
        if name not in starred:
            return self._bound(source, source.top.bindings.get(name, []), steps)
        stars = [star for star in source.stars if name in (self._brought_by(source, star) or ())]
        if len(stars) != 1 or name in source.top.bindings:
            return None
        module = self.module(source, stars[0].level, stars[0].module)
        return self.member(module, name, steps - 1) if module else None

    def _bound(self, source: Source, bindings: list[ast.AST], steps: int) -> Value | None:
        # `import a.b` and `import a.c` both bind `a`, to the same thing.
        if not steps or (len(bindings) > 1 and not all(isinstance(source.parents.get(bound), ast.Import) for bound in bindings)):
            return None
        values = {self._binding(source, bound, steps) for bound in bindings}
        return values.pop() if len(values) == 1 else None

    def _binding(self, source: Source, bound: ast.AST, steps: int) -> Value | None:
        parent = source.parents.get(bound)
        if isinstance(bound, Function | ast.ClassDef):
            return Definition(source, bound)
        if isinstance(bound, ast.alias) and isinstance(parent, ast.ImportFrom):
            module = self.module(source, parent.level, parent.module)
            return self.member(module, bound.name, steps - 1) if module else None
        if isinstance(bound, ast.alias):
            package, _, name = bound.name.rpartition(".")
            if not bound.asname or not package:
                return self.top_module(source, bound.name.partition(".")[0])
            module = self.module(source, 0, package)
            return self.member(module, name, steps - 1) if module else None
        return self.value(source, parent.value, steps - 1) if isinstance(parent, ast.Assign) else None


def is_script(source: Source) -> bool:
    """Reports a file that is started by its path, which rules out relative imports."""
    return b"__main__" in source.content and not any(getattr(statement, "level", 0) for statement in source.imports)


def imports_submodule(source: Source, bound: ast.AST) -> bool:
    """Reports `from . import name`."""
    parent = source.parents.get(bound)
    return isinstance(parent, ast.ImportFrom) and parent.level == 1 and not parent.module and not getattr(bound, "asname", None)


def uses_sys(source: Source, name: str) -> bool:
    if name not in source.words:
        return False
    from_sys = (statement for statement in source.imports if isinstance(statement, ast.ImportFrom) and statement.module == "sys")
    is_imported = any(alias.name == name for statement in from_sys for alias in statement.names)
    return is_imported or any(node.attr == name and last_name(node.value).endswith("sys") for node in source.attributes)


def makes_names(source: Source) -> bool:
    if not source.is_parsed or not MAKES_NAMES.isdisjoint(source.words) or uses_sys(source, "modules"):
        return True
    return any(last_name(call) in ("vars", "locals") and not call.args and source.scopes[call] is source.top for call in source.calls)


def listed_names(source: Source) -> frozenset[str] | None:
    """Returns a file's `__all__`, if it is one plain list that nothing changes."""
    uses = [name for name in source.names if name.id == "__all__"]
    value = getattr(source.parents[uses[0]], "value", None) if len(uses) == len(source.top.bindings.get("__all__", [])) == 1 else None
    if not isinstance(value, ast.List | ast.Tuple):
        return None
    names = [string_of(element) for element in value.elts]
    return frozenset(name for name in names if name) if all(names) else None
