"""Says, within one file, what a variable's value can come from and what decides whether a line is reached."""

import ast
from collections.abc import Iterator

import guards
from scopes import Function, Source, last_name, start

# What a call of these is given as text is only shown to people.
SKIPPING = {"skip", "skipTest", "SkipTest", "xfail", "Exception"}

Place = tuple[Source, ast.AST]


def history(source: Source, name: str, bindings: list[ast.AST]) -> Iterator[Place]:
    """Yields what a variable's value can come from: its bindings, and the statements that change it in place."""
    for bound in bindings:
        if isinstance(bound, ast.arg | ast.alias | Function | ast.ClassDef):
            yield source, bound
            yield from control(source, bound)
        else:
            yield from effect(source, bound)
    is_imported = all(isinstance(bound, ast.alias) for bound in bindings)
    for use in source.uses.get(name, []) if name not in ("self", "cls") else ():
        if source.bindings(use) is bindings and is_changed(source, use, by_methods=not is_imported):
            yield from effect(source, use)


def is_changed(source: Source, node: ast.AST, by_methods: bool = True) -> bool:
    """Reports `x = 1`, `x.a = 1`, `x[0] = 1` and a statement such as `x.append(1)`."""
    top = node
    while isinstance(parent := source.parents[top], ast.Attribute | ast.Subscript) and parent.value is top:
        top = parent
    if isinstance(getattr(top, "ctx", None), ast.Store | ast.Del):
        return True
    is_method = top is not node and isinstance(parent, ast.Call) and parent.func is top and isinstance(source.parents[parent], ast.Expr)
    return by_methods and is_method and last_name(top) not in SKIPPING


def effect(source: Source, target: ast.AST) -> Iterator[Place]:
    """Yields what a statement gives to its target, and what decides whether it runs."""
    yield from control(source, target)
    for parent, _ in source.ancestors(target):
        if isinstance(parent, ast.For | ast.AsyncFor | ast.comprehension):
            yield source, parent.iter
        elif isinstance(parent, ast.withitem):
            yield source, parent.context_expr
        elif isinstance(parent, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr | ast.Expr) and parent.value:
            yield source, parent.value
        elif not isinstance(parent, ast.stmt):
            continue
        return


def control(source: Source, node: ast.AST) -> Iterator[Place]:
    """Yields what decides whether a node is reached: the conditions around it, and those of earlier ways out."""
    yield from surroundings(source, node)
    function = next((parent for parent, _ in source.ancestors(node) if isinstance(parent, Function)), source.tree)
    for earlier in source.exits.get(function, []):
        if not hasattr(node, "lineno") or start(earlier) < start(node):
            yield from surroundings(source, earlier)


def surroundings(source: Source, node: ast.AST) -> Iterator[Place]:
    for parent, child in source.ancestors(node):
        deciding: list[ast.AST] = [*guards.conditions(parent, child)]
        if isinstance(parent, ast.Try | ast.TryStar) and parent.handlers:
            deciding += [*parent.body, *(handler.type for handler in parent.handlers if handler.type)]
        elif isinstance(parent, ast.With | ast.AsyncWith) and any(guards.EXPECTING.search(last_name(i.context_expr)) for i in parent.items):
            deciding += [*parent.items, *parent.body]
        elif isinstance(parent, ast.For | ast.AsyncFor) and child is not parent.iter:
            deciding.append(parent.iter)
        elif isinstance(parent, ast.Match):
            deciding += [part for case in parent.cases for part in (case.pattern, case.guard) if part]
        elif isinstance(child, ast.expr):
            deciding += [generator.iter for generator in getattr(parent, "generators", [])]
        yield from ((source, each) for each in deciding)
