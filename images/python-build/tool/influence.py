"""Decides whether the unguarded submitted code has any say in a value of a guarded file, or in reaching one of its lines.

Of the unguarded files it reads only what they set in the process. Where it cannot tell, the answer is that it has.
"""

import ast
import functools
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator

from flow import SKIPPING, Place, effect, history, is_changed
from layout import Layout, is_installed
from scopes import Function, Source, last_name, string_of

# These reach a value without naming it.
INDIRECT = {"globals", "locals", "vars", "eval", "exec", "modules", "getfixturevalue", "funcargs"}
PYTEST_FIXTURES = {"request", "pytestconfig", "tmp_path", "tmp_path_factory", "tmpdir", "monkeypatch", "subtests", "capsys", "capfd"}
CONDITIONAL = {"skipif", "skipIf", "skipUnless"}

# These take a module's name, and tell whether it is there.
LOADING = {"importorskip", "find_spec", "import_module", "__import__"}
# What code can set for the whole process: a variable of the environment, or an attribute such as sys.platform.
SETTING = re.compile(
    r"""environ\[["'](\w+)["']\]\s*=(?!=)|(?:environ\.setdefault|putenv)\(["'](\w+)|\b((?:sys|os|platform)\.\w+)\s*=(?!=)"""
)


def settings_in(code: str) -> set[str]:
    return {name for match in SETTING.findall(code) for name in match if name}


class Unguarded(Exception):
    """The search has come to something of the unguarded code."""


class Influence:
    def __init__(self, guarded: dict[str, bytes], unguarded: Iterable[str], packages: Iterable[str], settings: set[str]) -> None:
        self.packages, self.settings = set(packages), settings
        self.contents, self.unguarded = guarded, set(unguarded)
        self.layout = Layout([*guarded, *self.unguarded])
        self.parse = functools.cache(lambda path: Source(path, guarded[path]))

    def sources_with(self, word: str) -> list[Source]:
        return [self.parse(path) for path, content in self.contents.items() if word.encode() in content]

    def is_free(self, places: Iterable[Place]) -> bool:
        """Reports whether these, and all that they depend on, are free of the unguarded code."""
        seen: set[ast.AST] = set()
        try:
            pending = list(places)
            while pending:
                source, node = pending.pop()
                if node not in seen:
                    seen.add(node)
                    pending += self._inputs(source, node)
        except Unguarded:
            return False
        return True

    def _inputs(self, source: Source, node: ast.AST) -> Iterator[Place]:
        if isinstance(node, ast.Name):
            yield from self._variable(source, node)
        elif isinstance(node, ast.Attribute):
            yield from self._attribute(source, node)
        elif isinstance(node, ast.Call):
            yield from self._call(source, node)
        elif isinstance(node, ast.alias):
            yield from self._import(source, node)
        elif isinstance(node, ast.arg):
            yield from self._parameter(source, node)
        elif text := string_of(node):
            self._refuse_mention(source, text)
        else:
            yield from ((source, child) for child in ast.iter_child_nodes(node) if child in source.parents)

    def _call(self, source: Source, call: ast.Call) -> Iterator[Place]:
        name = last_name(call.func)
        if name == "dir" and not call.args:
            raise Unguarded
        if name in LOADING and call.args:
            self._refuse_absent(string_of(call.args[0]) or "")
        is_conditional = name in CONDITIONAL or (name == "xfail" and last_name(getattr(call.func, "value", None)) == "mark")
        arguments = call.args[:1] if name in ("skipIf", "skipUnless") else [] if name in SKIPPING and not is_conditional else call.args
        yield source, call.func
        for argument in [*arguments, *(keyword.value for keyword in call.keywords if keyword.arg != "reason")]:
            yield source, argument
            for word in re.findall(r"\w+", string_of(argument) or "") if is_conditional else ():  # pytest evaluates such text
                yield from self._global(source, word)

    def _variable(self, source: Source, name: ast.Name) -> Iterator[Place]:
        owner = source.owner(name.id, source.scopes.get(name, source.top))
        if owner is None or owner is source.top:
            yield from self._global(source, name.id)
        else:
            yield from history(source, name.id, owner.bindings[name.id])

    def _global(self, source: Source, name: str) -> Iterator[Place]:
        if name in source.top.bindings:
            yield from history(source, name, source.top.bindings[name])
        elif name in INDIRECT:
            raise Unguarded
        else:
            yield from ((source, star.names[0]) for star in source.stars)

    def _attribute(self, source: Source, node: ast.Attribute) -> Iterator[Place]:
        holder = last_name(node.value)
        if node.attr in INDIRECT or f"{holder}.{node.attr}" in self.settings:
            raise Unguarded
        is_own = holder in ("self", "cls")
        classes = [parent.name for parent, _ in source.ancestors(node) if isinstance(parent, ast.ClassDef)]
        for other in self.sources_with(node.attr):
            if is_own and other is not source and other.words.isdisjoint(classes):  # it has no subclass of this one
                continue
            for stored in (each for each in other.attributes if each.attr == node.attr and is_changed(other, each)):
                if is_own or last_name(stored.value) in (holder, "self", "cls"):
                    yield from effect(other, stored)
            for scope in other.bodies.values() if is_own or holder == "instance" else ():
                if isinstance(scope.node, ast.ClassDef) and node.attr in scope.bindings:
                    yield from history(other, node.attr, scope.bindings[node.attr])
            if holder == "module" and node.attr in other.top.bindings:  # as in request.module
                yield from self._global(other, node.attr)
        yield source, node.value

    def _import(self, source: Source, alias: ast.alias) -> Iterator[Place]:
        statement = source.parents[alias]
        is_from = isinstance(statement, ast.ImportFrom)
        dotted = ".".join(filter(None, [getattr(statement, "module", None), alias.name]))
        if not getattr(statement, "level", 0):
            self._refuse_absent(dotted)
        for file in self._files(source, getattr(statement, "level", 0), dotted):
            if file not in self.contents:
                raise Unguarded
            other = self.parse(file)
            if is_from and alias.name in other.top.bindings:
                yield from self._global(other, alias.name)
            else:
                yield other, other.tree
        if is_from and alias.name in INDIRECT:
            raise Unguarded

    def _refuse_absent(self, dotted: str) -> None:
        """A module that is nowhere, and is no known package, may be the very one that should have been submitted."""
        name = dotted.partition(".")[0]
        is_known = name in sys.stdlib_module_names or name.lower() in self.packages
        if name and not is_known and not self.layout.has_name(name) and not is_installed(name):
            raise Unguarded

    def _files(self, source: Source, level: int, dotted: str) -> Iterator[str]:
        """Yields the files of the last submitted module that a dotted name leads to."""
        parts = dotted.split(".")
        first = [self.layout.relative(source.path, level)] if level else self.layout.candidates(parts.pop(0), source.path, True)
        for module in filter(None, first):
            left = list(parts)
            while left and (child := self.layout.child(module, left[0])):
                module, left = child, left[1:]
            is_open = not module.file or (module.is_package and left and left[0] not in self._own_names(module.file))
            if is_open and any(path.startswith(posixpath.join(module.path, "")) for path in self.unguarded):
                raise Unguarded  # what the folder has depends on what was submitted
            if module.file:
                yield module.file

    def _own_names(self, file: str) -> Iterable[str]:
        return self.parse(file).top.bindings if file in self.contents else ()

    def _refuse_mention(self, source: Source, text: str) -> None:
        """Text can name a module or a file, as in importorskip("solution") or exists("solution.py")."""
        if text in self.settings or any(f"/{path}".endswith("/" + text.removeprefix("./")) for path in self.unguarded):
            raise Unguarded
        dotted = text.partition(":")[0]
        if re.fullmatch(r"\w+(\.\w+)*", dotted) and any(file not in self.contents for file in self._files(source, 0, dotted)):
            raise Unguarded

    def _parameter(self, source: Source, parameter: ast.arg) -> Iterator[Place]:
        arguments = source.parents[parameter]
        function = source.parents[arguments]
        yield from ((source, default) for default in ast.iter_child_nodes(arguments) if isinstance(default, ast.expr))
        if not isinstance(function, Function):
            return
        around = [parent for parent, _ in source.ancestors(function) if isinstance(parent, ast.ClassDef)]
        decorators = [*function.decorator_list, *(decorator for owner in around for decorator in owner.decorator_list)]
        if parameter.arg in ("self", "cls"):
            yield from (
                (source, base) for owner in around for base in owner.bases if not isinstance(base, ast.Name) or not is_local(source, base)
            )
        elif function.name.startswith("test") or any(last_name(decorator) == "fixture" for decorator in decorators):
            yield from self._fixture(source, parameter.arg, decorators)
        else:
            for other in self.sources_with(function.name):
                for call in (call for call in other.calls if may_call(other, call, function)):
                    yield from ((other, argument) for argument in [*call.args, *call.keywords])

    def _fixture(self, source: Source, name: str, decorators: list[ast.expr]) -> Iterator[Place]:
        rows = [each for each in decorators if last_name(each) == "parametrize" and isinstance(each, ast.Call)]
        rows = [each for each in rows if name == "request" or re.search(rf"\b{name}\b", ast.unparse(each.args[0] if each.args else each))]
        yield from ((source, each) for each in rows)
        if name == "request":
            yield from ((source, each) for each in decorators if last_name(each) == "fixture")
        is_imported = source.stars or any(isinstance(bound, ast.alias) for bound in source.top.bindings.get(name, []))
        is_shared = is_imported or source.path.endswith("conftest.py")
        homes = [other for other in self.sources_with(name) if other is source or other.path.endswith("conftest.py") or is_shared]
        fixtures = [(other, node) for other in homes for node in other.bodies if is_fixture(node, name)]
        yield from fixtures
        if not rows and not fixtures and name not in PYTEST_FIXTURES:
            raise Unguarded


def is_local(source: Source, base: ast.Name) -> bool:
    """Reports a base class in this file that has only plain bases itself. Its attributes are found by their names."""
    bindings = source.bindings(base)
    return bool(bindings) and all(isinstance(b, ast.ClassDef) and {last_name(each) for each in b.bases} <= {"TestCase"} for b in bindings)


def may_call(source: Source, call: ast.Call, function: Function) -> bool:
    bindings = source.bindings(call.func) if isinstance(call.func, ast.Name) else []
    is_namesake = bool(bindings) and function not in bindings and all(isinstance(bound, Function) for bound in bindings)
    return last_name(call.func) == function.name and not is_namesake


def is_fixture(node: ast.AST, name: str) -> bool:
    for decorator in (each for each in getattr(node, "decorator_list", []) if last_name(each) == "fixture"):
        names = [string_of(keyword.value) for keyword in getattr(decorator, "keywords", []) if keyword.arg == "name"]
        return name in (names or [getattr(node, "name", "")])
    return False
