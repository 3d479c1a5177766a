"""Runs pytest, and writes the report that internal/toolchain/kit describes.

Usage: suite.py REPORT FILES [PYTEST'S ARGUMENTS]. FILES, with colons between, hold tests whatever their names.
"""

import glob
import json
import os
import sys
from collections.abc import Generator
from typing import Any, TextIO

import pytest

MAX_TEXT = 16384


class Reporter:
    """A pytest plugin."""

    def __init__(self, report: TextIO, expected: list[str]) -> None:
        self.report, self.expected = report, expected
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

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A file that cannot be imported, or that is skipped as a whole, stands for its tests."""
        if not report.passed:
            said = str(report.longrepr[2]) if isinstance(report.longrepr, tuple) else report.longreprtext
            path = report.nodeid.partition("::")[0]
            self.write(id=report.nodeid, name=report.nodeid, outcome=report.outcome, message=said[-MAX_TEXT:], path=path)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.write(id=nodeid, name=self.names.get(nodeid, nodeid))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        place = {"path": str(item.path), "line": (item.location[1] or 0) + 1}
        for entry in call.excinfo.traceback if call.excinfo else []:
            if str(entry.path).startswith(self.work):
                place = {"path": str(entry.path), "line": entry.lineno + 1}
        self.places[item.nodeid] = place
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
        self.write(id=nodeid, name=self.names.get(nodeid, nodeid), **self.results.pop(nodeid, {}))


def explain(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}"
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message) if crash else report.longreprtext


def main() -> int:
    sys.path[0] = os.getcwd()  # as with `python -m pytest`, but only now that pytest is loaded
    if os.path.isdir("src"):
        sys.path.append(os.path.abspath("src"))
    with open(sys.argv[1], "w") as report:
        reporter = Reporter(report, [path for path in sys.argv[2].split(":") if path])
        flags = ["-p", "no:cacheprovider", "--tb=short", "-qq", "--no-header", "--continue-on-collection-errors"]
        status = pytest.main(flags + sys.argv[3:], plugins=[reporter])
        if status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
            reporter.write(end=True)
    return 0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else status


if __name__ == "__main__":
    sys.exit(main())
