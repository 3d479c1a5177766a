"""Finds calls that cannot fit a submitted function, constructor or method."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

import guards
from classes import Lineage, is_dataclass, is_standard
from findings import Finding
from patches import ANY, Patches
from project import Definition, Project
from scopes import Function, Source, last_name
from signatures import Signature

# These pass a call's arguments on as they are.
PLAIN_DECORATORS = {"staticmethod", "classmethod", "cache", "lru_cache", "override", "final"}


class Callee(NamedTuple):
    name: str
    definition: Definition
    signature: Signature
    implicit: int


class Calls:
    def __init__(self, project: Project, patches: Patches) -> None:
        self.project, self.patches = project, patches
        self.classes = [(s, node) for s in project.sources.values() for node in s.bodies if isinstance(node, ast.ClassDef)]
        self.base_names = {last_name(inner) for _, node in self.classes for base in node.bases for inner in ast.walk(base)}
        self.base_names |= {base.node.name for s, node in self.classes for each in node.bases if (base := self._class(s, each))}
        self.lineages: dict[Definition, Lineage] = {}

    def check(self, source: Source) -> Iterator[Finding]:
        for call in source.calls:
            callee = self._callee(source, call.func)
            misfit = callee.signature.misfit(call, callee.implicit) if callee else None
            if not callee or not misfit or self._may_be_replaced(source, call, callee) or guards.is_excused(source, call, TypeError):
                continue
            shown = f"{callee.name}({callee.signature.show(callee.implicit)})"[:500]
            finding = source.error(call, "TypeError", f"{callee.name}() {misfit[0]}", f"{misfit[1]} Its signature is {shown}.".strip())
            place = callee.definition.source.place(callee.definition.node)
            yield finding | {"related": [place | {"message": f"{shown} is defined here"}]}

    def _may_be_replaced(self, source: Source, call: ast.Call, callee: Callee) -> bool:
        patches, node = self.patches, callee.definition.node
        if node in patches.changed or any(patches.may_replace(name) for name in (last_name(call.func), node.name)):
            return True
        if patches.may_add(callee.definition.source.path, node.name) or patches.may_add(source.path, last_name(call.func)):
            return True
        owner = callee.definition.source.scopes[node].node
        if isinstance(owner, ast.ClassDef):
            sets_anything = ANY in patches.on_self and any(last_name(inner) in ("setattr", "__dict__") for inner in ast.walk(owner))
            return node.name in patches.on_self or (sets_anything and node.name != "__init__")
        return isinstance(node, ast.ClassDef) and (patches.may_replace("__init__") or "__init__" in patches.on_self)

    def _callee(self, source: Source, func: ast.expr) -> Callee | None:
        value = self.project.value(source, func)
        if isinstance(value, Definition):
            return self._constructor(value) if isinstance(value.node, ast.ClassDef) else function(value, value.node.name, 0)
        if not isinstance(func, ast.Attribute):
            return None
        if owner := self._class(source, func.value):
            return self._method(owner, func.attr, on_instance=False)
        if (owner := self._made_from(source, func.value)) and self._lineage(owner).is_plain:
            return self._method(owner, func.attr, on_instance=True)
        if owner := class_of_self(source, func.value):
            callee = self._method(owner, func.attr, on_instance=True)
            return None if not callee or self._may_be_overridden(owner, callee.definition) else callee
        return None

    def _class(self, source: Source, node: ast.expr) -> Definition | None:
        value = self.project.value(source, node)
        return value if isinstance(value, Definition) and isinstance(value.node, ast.ClassDef) else None

    def _made_from(self, source: Source, node: ast.expr) -> Definition | None:
        """Returns the class of `Cart()`, or of a variable that is only ever bound to that."""
        if isinstance(node, ast.Name) and len(bindings := source.bindings(node)) == 1:
            parent = source.parents.get(bindings[0])
            is_global = source.scopes.get(bindings[0]) is source.top
            may_change = source.path in self.project.dynamic or self.patches.may_replace(node.id) or (is_global and source.stars)
            if isinstance(parent, ast.Assign | ast.AnnAssign) and parent.value and not may_change:
                node = parent.value
        return self._class(source, node.func) if isinstance(node, ast.Call) else None

    def _lineage(self, owner: Definition) -> Lineage:
        if owner not in self.lineages:
            self.lineages[owner] = Lineage(self.project, self.patches, owner)
        return self.lineages[owner]

    def _constructor(self, owner: Definition) -> Callee | None:
        lineage = self._lineage(owner)
        if made := lineage.made_constructor():
            return Callee(owner.node.name, owner, made, 0)
        found, method = lineage.find("__init__"), lineage.method("__init__")
        if not lineage.is_plain or not found or not method:
            return None
        is_replaced = any(is_dataclass(each) for each in lineage.classes[: lineage.classes.index(found[0]) + 1])
        return None if is_replaced else function(method, owner.node.name, 1)

    def _method(self, owner: Definition, name: str, on_instance: bool) -> Callee | None:
        method = None if name.startswith("__") and name.endswith("__") else self._lineage(owner).method(name)
        if not method:
            return None
        decorators = {last_name(decorator) for decorator in method.node.decorator_list}
        is_bound = "classmethod" in decorators or (on_instance and "staticmethod" not in decorators)
        return function(method, f"{owner.node.name}.{name}", int(is_bound))

    def _may_be_overridden(self, owner: Definition, method: Definition) -> bool:
        """`self` can be of a subclass, which can have the method with other parameters."""
        last = method.node.body[-1]
        if isinstance(last, ast.Raise) and last_name(last.exc) == "NotImplementedError":
            return True
        if owner.node.name not in self.base_names:
            return False
        own = {each.node for each in self._lineage(owner).classes}
        return any(node not in own and method.node.name in source.bodies[node].bindings for source, node in self.classes)


def function(definition: Definition, name: str, implicit: int) -> Callee | None:
    node = definition.node
    if isinstance(node, ast.ClassDef) or not all(is_standard(definition, each, PLAIN_DECORATORS) for each in node.decorator_list):
        return None
    return Callee(name, definition, Signature.of(node.args), implicit)


def class_of_self(source: Source, node: ast.expr) -> Definition | None:
    bindings = source.bindings(node) if isinstance(node, ast.Name) and node.id == "self" else []
    if len(bindings) != 1 or not isinstance(bindings[0], ast.arg):
        return None
    method = source.parents[source.parents[bindings[0]]]
    owner = source.parents[method]
    if not isinstance(method, Function) or not isinstance(owner, ast.ClassDef):
        return None
    is_first = (method.args.posonlyargs + method.args.args)[:1] == bindings
    is_plain = method.name != "__new__" and not {last_name(each) for each in method.decorator_list} & {"staticmethod", "classmethod"}
    return Definition(source, owner) if is_first and is_plain else None
