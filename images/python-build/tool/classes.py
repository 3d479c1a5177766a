"""Works out what a submitted class has, as far as that is sure."""

import ast
import builtins

from patches import Patches
from project import Definition, Project
from scopes import Function, last_name
from signatures import Signature

# These leave a class's constructor and methods alone.
PLAIN_BASES = {"object", "ABC", "Generic"}
PLAIN_DECORATORS = {"dataclass", "total_ordering", "final"}
# With any of these, a class decides for itself what its attributes are, or what calling it makes.
HOOKS = ("__new__", "__init_subclass__", "__getattribute__")
MAX_DEPTH = 24


class Lineage:
    """A class and its submitted bases, nearest first, for as long as each has one base and nothing changes it."""

    def __init__(self, project: Project, patches: Patches, first: Definition) -> None:
        self.classes: list[Definition] = []
        self.is_whole = False  # no base is left out
        self.is_plain = False  # a base that is left out is a builtin, and so has no metaclass
        current = first
        while isinstance(current.node, ast.ClassDef) and len(self.classes) < MAX_DEPTH:
            if is_changed(patches, current, current.node):
                self.classes = []
                return
            self.classes.append(current)
            bases = [base.value if isinstance(base, ast.Subscript) else base for base in current.node.bases]
            bases = [base for base in bases if last_name(base) not in PLAIN_BASES or project.value(current.source, base)]
            base = project.value(current.source, bases[0]) if len(bases) == 1 else None
            if not isinstance(base, Definition):
                self.is_whole = not bases
                self.is_plain = all(is_builtin_error(current, base) for base in bases)
                return
            current = base

    def find(self, name: str) -> tuple[Definition, list[ast.AST]] | None:
        """Returns the nearest class that binds a name, with the bindings."""
        for owner in self.classes:
            if bindings := owner.source.bodies[owner.node].bindings.get(name):
                return owner, bindings
        return None

    def method(self, name: str) -> Definition | None:
        found = self.find(name)
        if found and len(found[1]) == 1 and isinstance(function := found[1][0], Function):
            return Definition(found[0].source, function)
        return None

    def made_constructor(self) -> Signature | None:
        """Returns the constructor that `object` or `@dataclass` gives to classes that have none of their own."""
        if not self.is_whole or self.find("__init__"):
            return None
        made = Signature()
        for owner in reversed(self.classes):
            for decorator in (each for each in owner.node.decorator_list if last_name(each) == "dataclass"):
                if {keyword.arg for keyword in getattr(decorator, "keywords", [])} & {"init", "kw_only", None}:
                    return None
                if not self._add_fields(made, owner):
                    return None
        made.by_keyword = made.positional
        return made

    def _add_fields(self, made: Signature, owner: Definition) -> bool:
        for statement in owner.node.body:
            if isinstance(statement, ast.If | ast.Try):
                return False
            if not isinstance(statement, ast.AnnAssign) or not isinstance(statement.target, ast.Name):
                continue
            name, annotation, value = statement.target.id, ast.dump(statement.annotation), statement.value
            options = {keyword.arg for keyword in value.keywords} if isinstance(value, ast.Call) else set()
            is_field = isinstance(value, ast.Call) and last_name(value) == "field"
            if "KW_ONLY" in annotation or options & {"init", "kw_only", None} or name.startswith("__"):
                return False
            if "ClassVar" in annotation:
                continue
            made.positional += [name] * (name not in made.positional)
            is_bound_again = sum(len(each.source.bodies[each.node].bindings.get(name, [])) for each in self.classes) > 1
            if is_bound_again or (options & {"default", "default_factory"} if is_field else value):
                made.optional.add(name)
        return True


def is_dataclass(owner: Definition) -> bool:
    return any(last_name(decorator) == "dataclass" for decorator in owner.node.decorator_list)


def is_changed(patches: Patches, owner: Definition, node: ast.ClassDef) -> bool:
    if node in patches.changed or any(last_name(keyword.value) != "ABCMeta" for keyword in node.keywords):
        return True
    if not all(is_standard(owner, decorator, PLAIN_DECORATORS) for decorator in node.decorator_list):
        return True
    return any(hook in owner.source.bodies[node].bindings for hook in HOOKS)


def is_standard(owner: Definition, decorator: ast.expr, names: set[str]) -> bool:
    """Reports a decorator with one of these names that is the standard library's, and no namesake."""
    root = decorator.func if isinstance(decorator, ast.Call) else decorator
    root = root.value if isinstance(root, ast.Attribute) else root
    if last_name(decorator) not in names or not isinstance(root, ast.Name):
        return False
    origins = {getattr(owner.source.parents[b], "module", getattr(b, "name", "")) for b in owner.source.bindings(root)}
    return origins <= {"dataclasses", "functools", "typing"}


def is_builtin_error(owner: Definition, base: ast.expr) -> bool:
    known = getattr(builtins, base.id, None) if isinstance(base, ast.Name) and not owner.source.bindings(base) else None
    return isinstance(known, type) and issubclass(known, BaseException)
