"""Finds what the code changes from outside as it runs: monkeypatches, mocks and additions to the builtins."""

import ast
import posixpath

from layout import Module
from project import Definition, Project, uses_sys
from scopes import Source, last_name, string_of

ANY = "*"
SETTERS = {"setattr", "delattr", "setitem", "patch", "object", "multiple", "__setattr__"}
LOADERS = {"import_module", "__import__", "importorskip", "module_from_spec", "getmodule"}
# Setting one of these on a function changes which calls fit it.
SIGNATURE_PARTS = {"__defaults__", "__kwdefaults__", "__code__"}
GETTEXT_NAMES = {"_", "gettext", "ngettext", "pgettext", "npgettext"}


class Patches:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.builtins: set[str] = set()
        self.in_file: dict[str, set[str]] = {}
        self.on_self: set[str] = set()
        self.on_others: set[str] = set()  # set on something that may be any module, class or object
        self.by_string: set[str] = set()  # as in patch("shop.price")
        self.changed: set[ast.AST] = set()  # functions and classes that are changed in ways not known
        self.escaped: set[str] = set()  # the files of modules that are passed around as values
        sources = project.sources.values()
        self.stubbers = [source for source in sources if uses_sys(source, "modules") or "meta_path" in source.words]
        self.runners = [source for source in sources if not source.words.isdisjoint({"exec", "run_path", "run_module"})]
        self.loads_modules = bool(self.stubbers) or any(not LOADERS.isdisjoint(source.words) for source in sources)
        for source in sources:
            self._read(source)
        for source in sources if self.on_others else ():
            self._find_escapes(source)

    def may_add(self, file: str, name: str) -> bool:
        """Reports whether other code may give the module in this file a name, or replace one."""
        if name in self.by_string or not self.in_file.get(file, set()).isdisjoint({name, ANY}):
            return True
        if file in self.escaped and ANY in self.on_others:
            return True
        return name in self.on_others and (self.loads_modules or file in self.escaped)

    def may_be_global(self, source: Source, name: str) -> bool:
        if name in self.builtins or ANY in self.builtins or self.may_add(source.path, name):
            return True
        file = posixpath.basename(source.path).encode()
        return any(file in runner.content for runner in self.runners)  # which can give it any globals

    def may_stub(self, name: str) -> bool:
        """Reports whether a file that changes how modules are found mentions this one."""
        forms = [f"{before}{name}{after}".encode() for before in "'\"." for after in "'\"."]
        return any(form in source.content for source in self.stubbers for form in forms if form[:1] + form[-1:] != b"..")

    def may_replace(self, name: str) -> bool:
        return name in self.on_others or name in self.by_string or any(name in names for names in self.in_file.values())

    def _read(self, source: Source) -> None:
        if "__builtins__" in source.words:
            self.builtins.add(ANY)
        if "install" in source.words and b"gettext" in source.content:
            self.builtins |= GETTEXT_NAMES
        for node in source.attributes:
            if not isinstance(node.ctx, ast.Load):
                self._note(source, node.value, ANY if node.attr in SIGNATURE_PARTS or node.attr == "__class__" else node.attr)
            elif node.attr == "__dict__":
                self._note(source, node.value, ANY)
        for call in source.calls:
            if call.args and last_name(call) == "vars":
                self._note(source, call.args[0], ANY)
            elif call.args and last_name(call) in SETTERS:
                self._read_setter(source, call)

    def _read_setter(self, source: Source, call: ast.Call) -> None:
        if target := string_of(call.args[0]):
            self.by_string.add(target.rpartition(".")[2])
            self.by_string.update(keyword.arg for keyword in call.keywords if keyword.arg and last_name(call) == "multiple")
        elif len(call.args) > 1 or last_name(call) == "multiple":
            self._note(source, call.args[0], string_of(call.args[1] if len(call.args) > 1 else None) or ANY)

    def _note(self, source: Source, target: ast.expr, name: str) -> None:
        value = self.project.value(source, target)
        if isinstance(value, Module):
            self.in_file.setdefault(value.file or value.path, set()).add(name)
        elif is_builtins(source, target):
            self.builtins.add(name)
        elif isinstance(value, Definition) and name == ANY:
            self.changed.add(value.node)
        elif isinstance(target, ast.Name) and target.id in ("self", "cls"):
            self.on_self.add(name)
        else:
            self.on_others.add(name)

    def _find_escapes(self, source: Source) -> None:
        for node in [*source.names, *source.attributes]:
            parent = source.parents[node]
            if isinstance(parent, ast.Attribute) or (isinstance(parent, ast.Call) and last_name(parent) in SETTERS):
                continue
            if isinstance(value := self.project.value(source, node), Module):
                self.escaped.add(value.file or value.path)


def is_builtins(source: Source, node: ast.expr) -> bool:
    if isinstance(node, ast.Name):
        return any(isinstance(bound, ast.alias) and bound.name in ("builtins", "__builtin__") for bound in source.bindings(node))
    return any(string_of(inner) == "builtins" or last_name(inner) == "builtins" for inner in ast.walk(node))
