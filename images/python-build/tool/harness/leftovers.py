"""Runs the assertions that a script defines and never runs, and notices those of unittest that fail without ending it."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

TOOL = 4


class Leftovers:
    def __init__(self, source: bytes) -> None:
        self.started: set[CodeType] = set()
        self.failures: list[BaseException] = []
        monitoring: Any = sys.monitoring  # type: ignore[attr-defined, unused-ignore]

        def note_start(code: CodeType, _offset: int) -> object:
            self.started.add(code)
            return monitoring.DISABLE

        monitoring.use_tool_id(TOOL, "gate")
        monitoring.register_callback(TOOL, monitoring.events.PY_START, note_start)
        monitoring.set_events(TOOL, monitoring.events.PY_START)
        if b"unittest" in source:
            for method in ("addError", "addFailure", "addSubTest"):
                self.listen(__import__("unittest").TestResult, method)

    def listen(self, results: type, method: str) -> None:
        original = getattr(results, method)

        def note_failure(*given: Any) -> None:
            if given[-1] is not None:
                self.failures.append(given[-1][1])
            original(*given)

        setattr(results, method, note_failure)

    def is_unrun(self, function: object, parameters: int) -> bool:
        code = getattr(function, "__code__", None)
        return code is not None and code not in self.started and code.co_argcount == parameters

    def run(self, names: dict[str, Any], candidate: Callable[..., object], has_called: bool) -> None:
        """Raise the first failure, if there is one."""
        check = names.get("check", candidate)
        if check is not candidate and (not has_called or (self.is_unrun(check, 1) and check.__code__.co_varnames[0] == "candidate")):
            check(candidate)
        unittest = sys.modules.get("unittest")
        for name, value in list(names.items()):
            if name.startswith("test") and value is not candidate and self.is_unrun(value, 0):
                value()
            elif unittest and isinstance(value, type) and issubclass(value, unittest.TestCase):
                for method in unittest.defaultTestLoader.getTestCaseNames(value):
                    if self.is_unrun(getattr(value, method), 1):
                        value(method).run(unittest.TestResult())
        self.raise_failure()

    def raise_failure(self) -> None:
        if self.failures:
            raise self.failures[0]
