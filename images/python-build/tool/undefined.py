"""Finds names that are not defined where they are used.

pyflakes also reports what only may fail, such as a name that a loop binds further down. So a name is an error only if
pyflakes reports it and no binding can have come first. That second test is cheap, and spares most files the first.
"""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterator

import guards
import nearest
import standard
from findings import Finding
from patches import Patches
from project import Project
from pyflakes import checker, messages  # type: ignore[import-untyped,import-not-found,unused-ignore]
from scopes import Comprehension, Function, Scope, Source, end, start

BUILTINS = frozenset(dir(builtins))
USUAL_MODULES = ("typing", "collections", "itertools", "functools", "math", "heapq", "bisect", "dataclasses", "pathlib", "enum", "abc")
MAX_HINTS = 50


def check(project: Project, patches: Patches, source: Source) -> Iterator[Finding]:
    suspects = [(name, error) for name in source.names if (error := failure(project, patches, source, name))]
    reported = reported_by_pyflakes(source) if suspects else set()
    suspects.sort(key=lambda suspect: start(suspect[0]))
    sure = ((name, error) for name, error in suspects if start(name) in reported and not guards.is_excused(source, name, error))
    for count, (name, error) in enumerate(sure):
        if error is UnboundLocalError:
            advice = "Give it a value first, or declare it global or nonlocal to use the one outside."
            yield source.error(name, error.__name__, f"local variable {name.id!r} is used before it has a value", advice)
        else:
            advice = hint(project, source, name) if count < MAX_HINTS else ""
            yield source.error(name, error.__name__, f"name {name.id!r} is not defined", advice)


def failure(project: Project, patches: Patches, source: Source, name: ast.Name) -> type[NameError] | None:
    if not isinstance(name.ctx, ast.Load) and not isinstance(source.parents[name], ast.AugAssign):
        return None
    scope = source.scopes[name]
    owner = source.owner(name.id, scope)
    if owner and (not runs_at_once(scope, owner) or may_be_bound(source, name, owner)):
        return None
    if owner and isinstance(owner.node, Function | ast.Lambda):
        return UnboundLocalError
    if name.id in BUILTINS or source.path in project.dynamic or patches.may_be_global(source, name.id):
        return None
    if source.path.endswith("__init__.py") and project.layout.at(source.path.removesuffix("__init__.py") + name.id):
        return None  # importing a submodule binds its name in the package
    starred = project.starred(source)
    return None if starred is None or name.id in starred else NameError


def runs_at_once(scope: Scope, owner: Scope) -> bool:
    """Reports whether code in a scope runs in the order of the owner's text."""
    if isinstance(owner.node, ast.ClassDef | Comprehension):
        return False
    while scope is not owner and scope.parent and isinstance(scope.node, ast.ClassDef):
        scope = scope.parent
    return scope is owner


def may_be_bound(source: Source, name: ast.Name, owner: Scope) -> bool:
    if name.id in owner.shared:
        return True
    times = [time for bound in owner.bindings[name.id] if (time := bound_at(source, bound))]
    if not times or min(times) <= start(name):
        return bool(times)
    loops = (parent for parent, _ in source.ancestors(name) if isinstance(parent, ast.For | ast.AsyncFor | ast.While))
    return any(min(times) <= end(loop) for loop in loops if source.scopes[loop] is owner)


def bound_at(source: Source, bound: ast.AST) -> tuple[int, int] | None:
    """Returns the earliest place at which a binding has taken effect. `n += 1` can never be the first."""
    parent = source.parents.get(bound)
    if isinstance(parent, ast.AugAssign):
        return None
    if isinstance(parent, ast.NamedExpr):
        return (0, 0)
    if isinstance(parent, ast.Assign) and len(parent.targets) == 1:
        return end(parent)
    return end(bound) if isinstance(bound, ast.ClassDef) else start(bound)


def reported_by_pyflakes(source: Source) -> set[tuple[int, int]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = checker.Checker(source.tree, source.path, withDoctest=False).messages
    except (RecursionError, MemoryError, ValueError):  # from deep code, or from a string that it took for an annotation
        return set()
    kinds = (messages.UndefinedName, messages.UndefinedLocal, messages.ImportStarUsage)
    return {(message.lineno, message.col) for message in found if isinstance(message, kinds)}


def hint(project: Project, source: Source, name: ast.Name) -> str:
    if name.id in source.top.bindings:
        return "It is defined further down, and this line runs before that."
    own = {other for scope in source.scopes[name].visible() for other in scope.bindings}
    if near := nearest.misspelt(name.id, own, cutoff=0.85):
        return nearest.did_you_mean(near)
    if name.id in sys.stdlib_module_names:
        return f"Add 'import {name.id}'."
    for other in project.sources.values():
        if other.path not in project.hidden and any(isinstance(b, Function | ast.ClassDef) for b in other.top.bindings.get(name.id, [])):
            return f"It is defined in {other.path}. Import it from there."
    for module in USUAL_MODULES:
        if len(name.id) > 2 and name.id in (standard.star_names(module) or ()):
            return f"Add 'from {module} import {name.id}'."
    stars = (standard.star_names(star.module or "") or () for star in source.stars) if project.hidden else [project.starred(source) or ()]
    return nearest.did_you_mean(nearest.misspelt(name.id, own.union(BUILTINS, *stars)) or nearest.renamed(name.id, own))
