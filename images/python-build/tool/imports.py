"""Finds imports that lead nowhere, and names that a submitted module lacks."""

import ast
import sys
import types
from collections.abc import Iterator

import guards
import nearest
import standard
from findings import Finding
from layout import Module, is_installed
from patches import Patches
from project import Project
from scopes import Source

EVERY_MODULE_HAS = {*dir(types.ModuleType), *dir(types.ModuleType("")), "__file__", "__path__", "__cached__", "__builtins__"}
ARCHIVES = (".zip", ".whl", ".egg")


def imported(statement: ast.Import | ast.ImportFrom) -> list[tuple[int, str | None]]:
    if isinstance(statement, ast.Import):
        return [(0, alias.name) for alias in statement.names]
    return [(statement.level, statement.module)]


def missing_packages(project: Project, patches: Patches, source: Source) -> Iterator[tuple[Finding, bool]]:
    """Finds imports of what is neither submitted nor in the image. With each, it says whether it is at the file's top level."""
    for statement in source.imports:
        for name in (dotted.partition(".")[0] for level, dotted in imported(statement) if dotted and not level):
            if name == "__main__" or is_installed(name) or project.layout.has_name(name) or patches.may_stub(name):
                continue
            if project.changes_path and any(path.endswith(ARCHIVES) for path in project.layout.paths):
                continue
            if guards.is_excused(source, statement, ModuleNotFoundError):
                continue
            finding = source.error(statement, "ModuleNotFoundError", f"No module named {name!r}")
            is_at_top = source.parents[statement] is source.tree
            if name not in sys.stdlib_module_names:
                yield finding | {"missing_package": name}, is_at_top
            elif is_at_top:  # the file itself may be imported only where the module exists
                hint = "This part of the standard library is for another platform, or left out of the gate's Linux image."
                yield finding | {"severity": "warning", "hint": hint}, True


def check(project: Project, patches: Patches, source: Source) -> Iterator[Finding]:
    for statement in source.imports:
        yield from missing_submodules(project, patches, source, statement)
        yield from missing_standard(project, patches, source, statement)
        if isinstance(statement, ast.ImportFrom) and (module := project.module(source, statement.level, statement.module)):
            written = "." * statement.level + (statement.module or "")
            for alias in statement.names:
                if alias.name != "*" and lacks(project, patches, module, alias.name) and not guards.is_excused(source, alias, ImportError):
                    message = f"cannot import name {alias.name!r} from {written!r}"
                    finding = source.error(alias, "ImportError", message, hint(project, module, alias.name))
                    finding["statement_line"] = statement.lineno  # which is where mypy has it
                    yield finding | related(project, module, alias.name)
    for node in source.attributes:
        base = project.value(source, node.value) if isinstance(node.ctx, ast.Load) else None
        if isinstance(base, Module) and lacks(project, patches, base, node.attr) and not guards.is_excused(source, node, AttributeError):
            message = f"module {base.name!r} has no attribute {node.attr!r}"
            yield source.error(node, "AttributeError", message, hint(project, base, node.attr)) | related(project, base, node.attr)


def missing_submodules(project: Project, patches: Patches, source: Source, statement: ast.Import | ast.ImportFrom) -> Iterator[Finding]:
    for level, dotted in imported(statement):
        module, left = project.follow(source, level, dotted)
        if not module or not left or project.names_in(module) is None or patches.may_stub(left[0]) or project.adds_finder:
            continue
        if not guards.is_excused(source, statement, ModuleNotFoundError):
            parts = (dotted or "").split(".")
            written = "." * level + ".".join(parts[: len(parts) - len(left) + 1])
            advice = f"'{module.name}' is a module, and has no submodules."
            if module.is_package:
                advice = nearest.hint(left[0], module.name, submodules(project, module) - {source.path.rpartition("/")[2][:-3]})
            yield source.error(statement, "ModuleNotFoundError", f"No module named {written!r}", advice)


def missing_standard(project: Project, patches: Patches, source: Source, statement: ast.Import | ast.ImportFrom) -> Iterator[Finding]:
    for dotted in (dotted for level, dotted in imported(statement) if dotted and not level):
        top = dotted.partition(".")[0]
        if top not in standard.PORTABLE | {"os"} or project.layout.has_name(top) or patches.may_stub(dotted.rpartition(".")[2]):
            continue
        if not (module := standard.load(dotted)):
            if not guards.is_excused(source, statement, ModuleNotFoundError):
                advice = nearest.did_you_mean(nearest.misspelt(dotted, [name for name in sys.modules if name.startswith(top + ".")]))
                yield source.error(statement, "ModuleNotFoundError", f"No module named {dotted!r}", advice)
            continue
        for alias in statement.names if isinstance(statement, ast.ImportFrom) and top != "os" else ():
            if alias.name == "*" or hasattr(module, alias.name) or standard.load(f"{dotted}.{alias.name}") or is_added(project, alias.name):
                continue
            if not guards.is_excused(source, alias, ImportError):
                advice = nearest.did_you_mean(nearest.misspelt(alias.name, dir(module)))
                finding = source.error(alias, "ImportError", f"cannot import name {alias.name!r} from {dotted!r}", advice)
                yield finding | {"statement_line": statement.lineno}


def is_added(project: Project, name: str) -> bool:
    """Reports a name that some file may put into a module, as in `collections.Mapping = collections.abc.Mapping`."""
    stores = (node for source in project.sources.values() for node in source.attributes if isinstance(node.ctx, ast.Store))
    return any(node.attr == name for node in stores) or any("setattr" in source.words for source in project.sources.values())


def lacks(project: Project, patches: Patches, module: Module, name: str) -> bool:
    source = project.sources.get(module.file)
    if name in EVERY_MODULE_HAS or (source and name in source.top.bindings) or project.layout.child(module, name):
        return False
    names = None if project.adds_finder and module.is_package else project.names_in(module)
    return names is not None and name not in names and not patches.may_add(module.file or module.path, name) and not patches.may_stub(name)


def submodules(project: Project, module: Module) -> set[str]:
    children = (project.layout.child(module, name) for name in project.layout.children.get(module.path, ()))
    return {child.name for child in children if child and child.file not in project.hidden and child.name != "__init__"}


def related(project: Project, module: Module, name: str) -> Finding:
    """Points at the module, so that its author hears of the error too."""
    if not module.file or module.file in project.hidden:
        return {}
    return {"related": [{"path": module.file, "line": 1, "message": f"this module has no {name!r}"}]}


def hint(project: Project, module: Module, name: str) -> str:
    offered = submodules(project, module)
    if (source := project.sources.get(module.file)) and source.path not in project.hidden:
        # What a plain module imports is there for its own use, but a package imports what it offers.
        kinds = ast.Import if module.is_package else ast.Import | ast.ImportFrom
        offered |= {own for own, bound in source.top.bindings.items() if not isinstance(source.parents.get(bound[0]), kinds)}
        offered |= set() if project.hidden or not module.is_package else project.starred(source) or set()
    return nearest.hint(name, module.name, offered)
