"""Overrules the pass of a guarded test that did not run to its end, or whose checks the submitted code has switched off."""

import builtins
import sys
from collections.abc import Iterator
from types import CodeType

import pytest
from checks import Checks
from guarded import Guarded
from instrument import CHECKS
from tampering import Snapshot
from wildcards import Wildcards

# sys.monitoring keeps the lower numbers for debuggers, coverage and profilers.
TOOL = 4
# With one of these, the tests decide for themselves how a test is run, or what counts as its passing.
OWN_RUNNING = {
    *("pytest_pyfunc_call", "pytest_runtest_call", "pytest_runtest_protocol", "pytest_runtest_makereport"),
    *("pytest_collection_modifyitems", "pytest_pycollect_makeitem", ".run", "_callTestMethod", "__init_subclass__"),
}


class Referee:
    """A pytest plugin."""

    def __init__(self, guarded: Guarded) -> None:
        self.guarded, self.checks = guarded, Checks(guarded)
        self.snapshot: Snapshot | None = None
        self.tests: dict[str, tuple[str, str]] = {}  # the file and the qualified name of each guarded one
        self.returned: set[tuple[str, str]] = set()
        self.witnessed: set[tuple[str, str]] = set()
        vars(builtins)[CHECKS] = self.checks
        guarded.serve()
        if sys.version_info >= (3, 12) and not guarded.defined & OWN_RUNNING:
            sys.monitoring.use_tool_id(TOOL, "gate")
            sys.monitoring.register_callback(TOOL, sys.monitoring.events.PY_RETURN, self._note_return)
            for code in (code for module in guarded.codes.values() for code in nested(module)):
                if (code.co_filename, code.co_qualname) in guarded.plain_tests and code.co_name.startswith("test"):
                    sys.monitoring.set_local_events(TOOL, code, sys.monitoring.events.PY_RETURN)
                    self.witnessed.add((code.co_filename, code.co_qualname))

    def _note_return(self, code: CodeType, *_: object) -> None:
        self.returned.add((code.co_filename, code.co_qualname))

    def pytest_load_initial_conftests(self) -> None:
        """pytest's own plugins are loaded by now, and nothing of the submission is."""
        self.snapshot = Snapshot(self.guarded, Checks, Wildcards, Referee, Snapshot)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if str(item.path) in self.guarded.codes or str(item.reportinfo()[0]) in self.guarded.codes:
            classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
            self.tests[item.nodeid] = str(item.path), ".".join([*classes, getattr(item, "originalname", "")])
            code = getattr(getattr(item, "function", None), "__code__", None)
            if code and code.co_filename in self.guarded.codes:  # the tests may have bound the name to another of their functions
                self.tests[item.nodeid] = code.co_filename, code.co_qualname

    def pytest_runtest_logstart(self) -> None:
        self.returned.clear()
        self.checks.refused = ""

    def objection(self, nodeid: str) -> str:
        """Returns why a test that has just passed must fail, if it must."""
        test = self.tests.get(nodeid)
        if not test or not self.snapshot:
            return ""
        if name := self.snapshot.replaced():
            return f"The submitted code replaced {name}, so this test proves nothing."
        if test in self.witnessed and test not in self.returned:
            return "The runner reported a pass, but the test did not run to its end."
        return self.checks.refused


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)
