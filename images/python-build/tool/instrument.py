"""Rewrites a guarded file so that its comparisons and its uses of an assertion library go through `checks.Checks`."""

import ast
import unittest
from collections.abc import Iterator

# The built-in name of the checks. No source can spell it.
CHECKS = "@gate"

OF_UNITTEST = {name for name in dir(unittest.TestCase) if name.startswith("assert")} | {"fail"}
OF_PYTEST = {"raises", "approx", "fail", "warns"}
OF_MOCK = {"assert_called_with", "assert_called_once_with", "assert_any_call"}

EQUALITY = {ast.Eq: "equal", ast.NotEq: "unequal", ast.In: "within", ast.NotIn: "outside"}
ORDER = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}

Span = tuple[int | None, ...]


class Watcher(ast.NodeTransformer):
    """Make it before pytest rewrites the file's assertions, and visit the file after that, so pytest's messages stay as they are."""

    def __init__(self, tree: ast.Module) -> None:
        self.asserted: set[int | None] = set()  # the lines of the assertions
        self.deciding: set[Span] = set()  # the comparisons that are taken as true or false
        self.wildcards = {"ANY"}
        for node in ast.walk(tree):
            if isinstance(node, ast.Assert | ast.If | ast.IfExp):
                self.deciding.update(map(span_of, conditions(node.test)))
            if isinstance(node, ast.Assert) or (isinstance(node, ast.Call) and getattr(node.func, "attr", "") in OF_UNITTEST):
                self.asserted.update(range(node.lineno, (node.end_lineno or 0) + 1))
            if isinstance(node, ast.alias) and node.name == "ANY" and node.asname:
                self.wildcards.add(node.asname)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        kinds = [type(op) for op in node.ops]
        # Order is left alone outside assertions, where it is mostly a reference solution's, and must stay fast.
        is_watched = any(kind in EQUALITY or (kind in ORDER and node.lineno in self.asserted) for kind in kinds)
        if not is_watched or ast.Is in kinds or ast.IsNot in kinds:
            return node
        if len(kinds) > 1:
            node.left, *node.comparators = (call("link", each, each) for each in (node.left, *node.comparators))
            return node
        if kinds[0] in ORDER:
            return call("ordered", node, ast.Constant(ORDER[kinds[0]]), node.left, *node.comparators)
        return call(EQUALITY[kinds[0]], node, node.left, *node.comparators, ast.Constant(span_of(node) in self.deciding))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return call("minus", node, node.left, node.right) if isinstance(node.op, ast.Sub) and node.lineno in self.asserted else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return call("own", node, node) if node.id in self.wildcards and isinstance(node.ctx, ast.Load) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        if node.attr in OF_PYTEST and isinstance(node.value, ast.Name) and node.value.id == "pytest":
            return call("of_pytest", node, node.value, ast.Constant(node.attr))
        if node.attr in OF_UNITTEST or node.attr in OF_MOCK:
            return call("assertion", node, node.value, ast.Constant(node.attr))
        return call("own", node, node) if node.attr == "ANY" else node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        """A pattern cannot hold a call."""
        node.guard, node.body = node.guard and self.visit(node.guard), [self.visit(each) for each in node.body]
        return node


def conditions(test: ast.expr) -> Iterator[ast.expr]:
    yield test
    if isinstance(test, ast.BoolOp):
        for value in test.values:
            yield from conditions(value)
    elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from conditions(test.operand)


def span_of(node: ast.expr) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def call(method: str, place: ast.expr, *arguments: ast.expr) -> ast.expr:
    checks = ast.Name(CHECKS, ast.Load())
    function = ast.Attribute(checks, method, ast.Load())
    made = ast.Call(function, list(arguments), [])
    for node in (checks, function, made, *(each for each in arguments if not hasattr(each, "lineno"))):
        ast.copy_location(node, place)
    return made
