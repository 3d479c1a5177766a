"""Runs pytest, and writes the report that internal/toolchain/kit describes.

Usage: suite.py REPORT PLAN [PYTEST'S ARGUMENTS]. PLAN is a JSON file, which internal/toolchain/python describes.
Standard input has the hidden sources that are kept off the disk: a JSON object of their contents in Base64, by path.
"""

import binascii
import contextlib
import glob
import json
import os
import re
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, TextIO

import pytest

if TYPE_CHECKING:
    from referee import Referee
    from skips import Skips

MAX_TEXT = 16384
MAX_FRAMES = 50
MAY_SKIP = re.compile(rb"skip|xfail|expectedFailure", re.IGNORECASE)


class Reporter:
    """A pytest plugin."""

    def __init__(self, report: TextIO, expected: list[str], skips: "Skips | None", referee: "Referee | None") -> None:
        self.report, self.expected, self.skips, self.referee = report, expected, skips, referee
        self.declared: dict[str, bool] = {}
        self.origins: dict[str, dict[str, str]] = {}
        self.work = os.getcwd() + os.sep
        self.names: dict[str, str] = {}
        self.places: dict[str, dict[str, Any]] = {}
        self.results: dict[str, dict[str, Any]] = {}

    def write(self, **event: Any) -> None:
        origin = self.origins.get(event.get("id", ""), {"file": event.get("path", "")})
        print(json.dumps(event | origin), file=self.report, flush=True)

    def pytest_configure(self, config: pytest.Config) -> None:
        for path in self.expected:
            config.addinivalue_line("python_files", glob.escape(self.work + path))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            self.names[item.nodeid] = item.name
            self.origins[item.nodeid] = {"file": str(item.reportinfo()[0]), "module": str(item.path)}
            self.write(id=item.nodeid, name=item.name, outcome="not_run")

    def pytest_collectstart(self) -> None:
        if self.skips:
            self.skips.raised.clear()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A file that cannot be imported, or that is skipped as a whole, stands for its tests."""
        if not report.passed:
            said = str(report.longrepr[2]) if isinstance(report.longrepr, tuple) else report.longreprtext
            path = report.nodeid.partition("::")[0]
            declared = bool(report.skipped and self.skips and self.skips.are_declared(self.skips.raised))
            self.write(id=report.nodeid, name=report.nodeid, outcome=report.outcome, message=said[-MAX_TEXT:], path=path, declared=declared)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self.skips:
            self.skips.raised.clear()
        self.write(id=nodeid, name=self.names.get(nodeid, nodeid))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        error = call.excinfo.value if call.excinfo else None  # before pytest puts its own in the place of unittest's
        report = yield
        place: dict[str, Any] = {"path": str(item.path), "line": (item.location[1] or 0) + 1}
        trace = [
            {"path": str(entry.path), "line": entry.lineno + 1, "message": f"in {entry.name}"}
            for entry in (reversed(call.excinfo.traceback) if call.excinfo else [])
            if str(entry.path).startswith(self.work)
        ]
        if trace:
            place = {"path": trace[0]["path"], "line": trace[0]["line"], "trace": trace[:MAX_FRAMES]}
        self.places[item.nodeid] = place
        if report.skipped and self.skips:
            allowed = self.skips.allows(item, error)
            self.declared[item.nodeid] = allowed and self.declared.get(item.nodeid, True)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Set-up, the call, each subtest and tear-down have a report each. The worst one counts."""
        result = self.results.setdefault(report.nodeid, {"outcome": ""})
        order = ["", "passed", "skipped", "failed"]
        is_news = report.when == "call" or not report.passed
        if is_news and order.index(report.outcome) > order.index(result["outcome"]):
            result.update(outcome=report.outcome, duration_ms=int(report.duration * 1000))
            if not report.passed:
                result.update(self.places.get(report.nodeid, {}), message=explain(report)[:MAX_TEXT])
        result.update(stdout=report.capstdout[:MAX_TEXT], stderr=report.capstderr[:MAX_TEXT])

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        result = self.results.pop(nodeid, {})
        if result.get("outcome") == "passed" and self.referee and (objection := self.referee.objection(nodeid)):
            result.update(self.places.get(nodeid, {}), outcome="failed", message=objection)
        declared = self.declared.pop(nodeid, False) and result.get("outcome") == "skipped"
        self.write(id=nodeid, name=self.names.get(nodeid, nodeid), declared=declared, **result)


def explain(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}"
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message) if crash else report.longreprtext


def take_hidden() -> dict[str, bytes]:
    """Standard input is a file in memory, and nothing is left in it."""
    with open(0, "rb", closefd=False) as given:
        sources = json.loads(given.read())
    with contextlib.suppress(OSError):  # a pipe is empty already
        os.ftruncate(0, 0)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return {path: binascii.a2b_base64(content or "") for path, content in sources.items()}


def watch(plan: dict[str, list[str]]) -> tuple["Skips | None", "Referee | None"]:
    """Reads the guarded sources now, before any submitted code can change them."""
    if not plan["guarded"]:
        return None, None
    from guarded import Guarded  # most suites do without
    from referee import Referee

    sources = take_hidden() if plan["sealed"] else {}
    for path in set(plan["guarded"]) - set(sources):
        with open(path, "rb") as file:
            sources[path] = file.read()
    skips = None
    if any(map(MAY_SKIP.search, sources.values())):  # otherwise no skip is declared, and no source need stay in memory
        from skips import Skips

        skips = Skips(sources, plan["unguarded"], plan["packages"])
        skips.watch()
    return skips, Referee(Guarded(sources, plan["sealed"], plan["tests"]))


def main() -> int:
    import own_first  # not above: multiprocessing runs this file again, where the tool's modules cannot be imported
    from layout import use_trees

    with open(sys.argv[2]) as file:
        plan = {key: value or [] for key, value in json.load(file).items()}
    use_trees(plan["trees"])
    skips, referee = watch(plan)
    if plan["python_path"]:  # for the programs that the tests start
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, plan["python_path"]))
    own_first.arrange(plan["roots"] + plan["trees"], set(plan["modules"]))
    with open(sys.argv[1], "w") as report:
        reporter = Reporter(report, plan["expected"], skips, referee)
        flags = ["-p", "no:cacheprovider", "--tb=short", "-qq", "--no-header", "--continue-on-collection-errors"]
        status = pytest.main(flags + sys.argv[3:], plugins=[reporter, referee] if referee else [reporter])
        if status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
            reporter.write(end=True)
    return 0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else status


if __name__ == "__main__":
    sys.exit(main())
