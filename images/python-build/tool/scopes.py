"""Indexes one file: its scopes, what binds each name, and the nodes that the checks look at."""

import ast
import functools
import warnings
from collections.abc import Iterator
from typing import Any

from findings import Finding, Text

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# Python evaluates annotations and type parameters only when something asks for them. The others hold no names.
UNREAD_FIELDS = {"annotation", "returns", "type_params", "ctx", "op", "ops"}


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None") -> None:
        self.node, self.parent = node, parent
        self.bindings: dict[str, list[ast.AST]] = {}
        self.declared: dict[str, ast.Global | ast.Nonlocal] = {}
        # The names that an inner scope binds, which it can do at any time.
        self.shared: set[str] = set()

    def visible(self) -> Iterator["Scope"]:
        """Yields the scopes in which a name is looked up from this one. A class's names are not visible in its methods."""
        scope: Scope | None = self
        while scope:
            if scope is self or not isinstance(scope.node, ast.ClassDef):
                yield scope
            scope = scope.parent


class Source:
    """A parsed file. It is walked without recursion, since code can nest more deeply than Python's stack allows."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content = path, content
        tree = parse(content)
        self.is_parsed, self.tree = tree is not None, tree or ast.Module([], [])
        self.top = Scope(self.tree, None)
        self.parents: dict[ast.AST, ast.AST] = {}
        self.scopes: dict[ast.AST, Scope] = {}  # the one in which each node is evaluated
        self.bodies: dict[ast.AST, Scope] = {}  # the one that a function or class opens
        self.names: list[ast.Name] = []
        self.attributes: list[ast.Attribute] = []
        self.calls: list[ast.Call] = []
        self.imports: list[ast.Import | ast.ImportFrom] = []
        self.stars: list[ast.ImportFrom] = []
        self._walk()
        self._move_declared()

    @functools.cached_property
    def text(self) -> Text:
        return Text(self.path, self.content)

    @functools.cached_property
    def words(self) -> set[str]:
        """All the names and attributes that the file uses or imports."""
        imported = {alias.name for statement in self.imports for alias in statement.names}
        return {name.id for name in self.names} | {attribute.attr for attribute in self.attributes} | imported

    @functools.cached_property
    def uses(self) -> dict[str, list[ast.Name]]:
        found: dict[str, list[ast.Name]] = {}
        for name in self.names:
            found.setdefault(name.id, []).append(name)
        return found

    @functools.cached_property
    def exits(self) -> dict[ast.AST, list[ast.stmt]]:
        """The statements that leave a block early, by the function or module that they are in."""
        found: dict[ast.AST, list[ast.stmt]] = {}
        for node, scope in self.scopes.items():
            if isinstance(node, ast.Return | ast.Continue | ast.Break):
                found.setdefault(scope.node, []).append(node)
        return found

    def place(self, node: Any) -> Finding:
        return {"path": self.path, "line": node.lineno, "column": self.text.column(node.lineno, node.col_offset, True)}

    def error(self, node: Any, code: str, message: str, hint: str = "") -> Finding:
        return self.text.finding("error", code, message, node.lineno) | self.place(node) | {"hint": hint}

    def ancestors(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yields each node around this one, from the inside, with the child that leads to it."""
        while parent := self.parents.get(node):
            yield parent, node
            node = parent

    def owner(self, name: str, scope: Scope) -> Scope | None:
        """Returns the scope that binds a name which is used in this one."""
        for outer in scope.visible():
            if isinstance(outer.declared.get(name), ast.Global):
                return self.top if name in self.top.bindings else None
            if name in outer.bindings:
                return outer
        return None

    def bindings(self, name: ast.Name) -> list[ast.AST]:
        owner = self.owner(name.id, self.scopes.get(name, self.top))
        return owner.bindings[name.id] if owner else []

    def _walk(self) -> None:
        pending: list[tuple[ast.AST, Scope]] = [(self.tree, self.top)]
        while pending:
            node, scope = pending.pop()
            self.scopes[node] = scope
            if isinstance(node, ast.Name):
                self._note_name(node, scope)
            elif not isinstance(node, ast.Constant):
                self._note(node, scope)
                for child, inner in self._children(node, scope):
                    self.parents[child] = node
                    pending.append((child, inner))

    def _children(self, node: ast.AST, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
        inner = self.bodies.get(node, scope)
        for field in node._fields:
            if field in UNREAD_FIELDS or (field == "value" and type(node).__name__ == "TypeAlias"):
                continue
            within = inner if field == "body" or isinstance(node, Comprehension) else scope
            if field == "iter" and isinstance(node, ast.comprehension) and getattr(scope.node, "generators", [None])[0] is node:
                within = scope.parent or scope
            value = getattr(node, field, None)
            if isinstance(value, list):
                yield from ((child, within) for child in value if isinstance(child, ast.AST))
            elif isinstance(value, ast.AST):
                yield value, within

    def _note_name(self, node: ast.Name, scope: Scope) -> None:
        self.names.append(node)
        if isinstance(node.ctx, ast.Load):
            return
        if isinstance(self.parents[node], ast.NamedExpr):
            while scope.parent and isinstance(scope.node, Comprehension):
                scope = scope.parent
        scope.bindings.setdefault(node.id, []).append(node)

    def _note(self, node: ast.AST, scope: Scope) -> None:
        name = None
        if isinstance(node, ast.Attribute):
            self.attributes.append(node)
        elif isinstance(node, ast.Call):
            self.calls.append(node)
        elif isinstance(node, ast.arg):
            name, scope = node.arg, self.bodies[self.parents[self.parents[node]]]
        elif isinstance(node, Function | ast.ClassDef | ast.Lambda | Comprehension):
            name, self.bodies[node] = getattr(node, "name", None), Scope(node, with_type_parameters(node, scope))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self.imports.append(node)
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                self.stars.append(node)
        elif isinstance(node, ast.alias) and node.name != "*":
            name = node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Global | ast.Nonlocal):
            scope.declared.update(dict.fromkeys(node.names, node))
        elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
            name = node.name
        elif isinstance(node, ast.MatchMapping):
            name = node.rest
        if name:
            scope.bindings.setdefault(name, []).append(node)

    def _move_declared(self) -> None:
        """Gives what is bound under `global` or `nonlocal` to the scope that has the variable."""
        for scope in self.bodies.values():
            for name, declaration in scope.declared.items():
                if bound := scope.bindings.pop(name, None):
                    owner = (None if isinstance(declaration, ast.Global) else self.owner(name, scope)) or self.top
                    owner.bindings.setdefault(name, []).extend(bound)
                    owner.shared.add(name)


def with_type_parameters(node: ast.AST, scope: Scope) -> Scope:
    if not (parameters := getattr(node, "type_params", None)):
        return scope
    between = Scope(parameters[0], scope)
    between.bindings = {parameter.name: [parameter] for parameter in parameters}
    return between


def parse(content: bytes) -> ast.Module | None:
    """Returns None for what is wrong, and for a file that compiles but is too deep to be turned into objects."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(content)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def last_name(node: ast.AST | None) -> str:
    """Returns `raises` for `raises`, `pytest.raises` and `pytest.raises(E)`."""
    while isinstance(node, ast.Call):
        node = node.func
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def start(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def end(node: Any) -> tuple[int, int]:
    return node.end_lineno, node.end_col_offset
