"""Tells a failure that the code expects, or that is for another Python or platform, from a mistake."""

import ast
import builtins
import re
from collections.abc import Iterator

from scopes import Function, Source, end, last_name, start

# Calls, context managers and decorators under which a failure is expected, or the code may never run.
EXPECTING = re.compile(r"(?i)raises|suppress|ignor|expect|xfail|skip|swallow|catch_?(ex|err)")
ENVIRONMENT = re.compile(
    r"(?i:^_*(sys_?|py(thon)?_?)?(hex)?version(_info|_tuple)?_*$|platform|implementation"
    r"|^_*(is_?|on_?|ms_?)?(py\d+|pypy|cpython|jython|win(dows|32)?|linux|darwin|macos|posix)(_|$))"
    r"|^_*(HAS|HAVE)_|^(TYPE_CHECKING|MYPY|system|uname|hasattr|getattr|dir|vars|locals|globals|find_spec|signature|get_ipython)$"
)
EXITS = {"exit", "_exit", "skip", "skipTest", "xfail"}
MAX_STEPS = 4


def is_excused(source: Source, node: ast.AST, error: type[Exception]) -> bool:
    for parent, child in source.ancestors(node):
        if expects(source, parent, child, error, broadly=True):
            return True
        if any(is_about_environment(source, test) for test in conditions(parent, child)) or follows_exit(source, parent, child, error):
            return True
        if is_fallback(source, parent, child, error):
            return True
        if isinstance(parent, Function) and is_called_to_fail(source, parent, error):
            return True
    return False


def expects(source: Source, parent: ast.AST, child: ast.AST, error: type[Exception], broadly: bool) -> bool:
    if isinstance(parent, ast.Try | ast.TryStar):
        return child in parent.body and any(catches(source, handler.type, error, broadly) for handler in parent.handlers)
    if isinstance(parent, ast.With | ast.AsyncWith):
        return child in parent.body and any(is_expecting(source, item.context_expr, error) for item in parent.items)
    if isinstance(parent, Function | ast.ClassDef):
        return child in parent.body and any(EXPECTING.search(last_name(decorator)) for decorator in parent.decorator_list)
    is_deferred = isinstance(child, ast.Lambda) or (not broadly and isinstance(child, ast.Name))
    return isinstance(parent, ast.Call) and is_deferred and child is not parent.func and is_expecting(source, parent, error)


def is_fallback(source: Source, parent: ast.AST, child: ast.AST, error: type[Exception]) -> bool:
    """Reports code that runs only if a `try` has found that this Python has, or lacks, something."""
    if isinstance(parent, ast.ExceptHandler):
        return last_name(parent.type) in ("ImportError", "ModuleNotFoundError", "NameError")
    is_else = isinstance(parent, ast.Try) and child in parent.orelse
    return is_else and any(catches(source, handler.type, error, False) for handler in getattr(parent, "handlers", []))


def is_expecting(source: Source, call: ast.expr, error: type[Exception]) -> bool:
    if isinstance(call, ast.Name):  # as in `with expectation:`, which a test is given as a parameter
        return bool(EXPECTING.search(call.id)) or any(isinstance(bound, ast.arg) for bound in source.bindings(call))
    if not EXPECTING.search(last_name(call)):
        return False
    if isinstance(call, ast.Call) and call.args and last_name(call) in ("raises", "assertRaises", "suppress"):
        return any(catches(source, argument, error, True) for argument in (call.args if last_name(call) == "suppress" else call.args[:1]))
    return True


def catches(source: Source, caught: ast.expr | None, error: type[Exception], broadly: bool) -> bool:
    if isinstance(caught, ast.Tuple):
        return any(catches(source, element, error, broadly) for element in caught.elts)
    name = last_name(caught)
    if caught is None or name in ("Exception", "BaseException"):
        return broadly
    known = getattr(builtins, name, None)
    if isinstance(known, type):
        return issubclass(error, known)
    is_variable = isinstance(caught, ast.Name) and any(isinstance(bound, ast.Name | ast.arg) for bound in source.bindings(caught))
    return is_variable or not re.fullmatch(r"[A-Z]\w*[a-z]\w*", name)  # a class of its own is no base of a builtin error


def is_called_to_fail(source: Source, function: Function, error: type[Exception]) -> bool:
    """A caller's `except Exception` is no sign that a mistake was meant, but one that names the error is."""
    for use in source.uses.get(function.name, []):
        if any(expects(source, parent, child, error, broadly=False) for parent, child in until_function(source, use)):
            return True
    return False


def until_function(source: Source, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    for parent, child in source.ancestors(node):
        if isinstance(parent, Function):
            return
        yield parent, child


def conditions(parent: ast.AST, child: ast.AST) -> list[ast.expr]:
    """Returns the tests in a node that decide whether its child is evaluated."""
    if isinstance(parent, ast.If | ast.IfExp | ast.While):
        is_endless = isinstance(parent, ast.While) and isinstance(parent.test, ast.Constant) and parent.test.value
        return [] if child is parent.test or is_endless else [parent.test]
    if isinstance(parent, ast.BoolOp):
        return [value for value in parent.values if start(value) < start(child)]
    if isinstance(parent, ast.Match):
        return [] if child is parent.subject else [parent.subject]
    if isinstance(child, ast.expr):
        return [test for generator in getattr(parent, "generators", []) for test in generator.ifs]
    return []


def is_about_environment(source: Source, test: ast.AST, steps: int = MAX_STEPS) -> bool:
    if isinstance(test, ast.Constant):
        return steps == MAX_STEPS or not test.value  # `if 0:`, or a switch that is off
    for node in ast.walk(test):
        if ENVIRONMENT.search(last_name(node)) or (
            isinstance(node, ast.Attribute) and (last_name(node.value), node.attr) == ("os", "name")
        ):
            return True
        if isinstance(node, ast.Compare) and {last_name(node.left), last_name(node.comparators[0])} == {"str", "bytes"}:
            return True
        if steps and isinstance(node, ast.Name) and is_switch(source, node, steps - 1):
            return True
    return False


def is_switch(source: Source, name: ast.Name, steps: int) -> bool:
    """Reports a variable that is set from the environment, or by whether an import worked."""
    bindings = source.bindings(name)
    for bound in bindings[:8]:
        parent = source.parents.get(bound)
        if not isinstance(parent, ast.Assign | ast.AnnAssign) or not parent.value:
            continue
        around = source.parents[parent]
        if isinstance(around, ast.ExceptHandler) and source.scopes[around] is source.top:
            return True
        if isinstance(around, ast.If) and is_about_environment(source, around.test, 0):
            return True
        if isinstance(parent.value, ast.Constant):
            if len(bindings) == 1 and parent.value.value is False:
                return True
        elif is_about_environment(source, parent.value, steps):
            return True
    return False


def follows_exit(source: Source, parent: ast.AST, child: ast.AST, error: type[Exception]) -> bool:
    """Reports an earlier statement that leaves the block always, or in some environments."""
    blocks = (getattr(parent, field, []) for field in ("body", "orelse", "finalbody")) if isinstance(child, ast.stmt) else ()
    for earlier in next((block for block in blocks if child in block), []):
        if end(earlier) > start(child):
            break
        if issubclass(error, ImportError) and last_name(getattr(earlier, "value", None)) == "importorskip":
            return True
        if not isinstance(parent, ast.Module) and ends_block(source, earlier, error):
            return True
        if not isinstance(earlier, ast.If | ast.Assert) or (isinstance(earlier, ast.If) and not leaves(earlier.body[-1])):
            continue
        # A file often starts by refusing an old Python, which says nothing about the rest of it.
        if isinstance(parent, ast.Module) and not (issubclass(error, ImportError) and "version" not in ast.dump(earlier.test)):
            continue
        if is_about_environment(source, earlier.test):
            return True
    return False


def ends_block(source: Source, statement: ast.stmt, error: type[Exception]) -> bool:
    """Reports a statement that always leaves, or a `try` that leaves on this very error."""
    if not isinstance(statement, ast.Try):
        return leaves(statement)
    leaving = [handler for handler in statement.handlers if leaves(handler.body[-1])]
    always = leaves(statement.body[-1]) and leaving == statement.handlers
    return always or any(catches(source, handler.type, error, broadly=False) for handler in leaving)


def leaves(statement: ast.stmt) -> bool:
    is_exit = isinstance(statement, ast.Expr) and last_name(statement.value) in EXITS
    return is_exit or isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break)
