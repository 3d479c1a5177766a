"""The name check. It reports only what is sure to fail when it is reached, and imports nothing that was submitted."""

import contextlib
import gc
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

import imports
import undefined
from calls import Calls
from findings import Finding
from layout import Layout
from patches import Patches
from project import Project

# pyflakes takes a few frames for each level of the code, and Python's own frames do not use the C stack.
RECURSION_LIMIT = 50_000
# Syntax trees take some 40 times the size of their sources.
MAX_BATCH_BYTES = 8 << 20
# Each error costs a search of its file, so a flood of them in one file is cut short.
MAX_OF_A_KIND = 1000
# What mypy calls the mistakes that this check also finds.
MYPY_CODES = {
    "NameError": {"name-defined", "used-before-def"},
    "UnboundLocalError": {"name-defined", "used-before-def"},
    "ImportError": {"attr-defined"},
    "ModuleNotFoundError": {"import-not-found", "import-untyped"},
    "AttributeError": {"attr-defined"},
    "TypeError": {"call-arg", "misc"},
}


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    # Imports below a file's top level of packages that are nowhere. Code can have these for a feature that is never
    # used, so the driver reports only those that are misspelt.
    late_imports: list[Finding] = field(default_factory=list)


def check(sources: dict[str, bytes], layout: Layout, hidden: list[str], as_warnings: bool) -> Report:
    report, limit = Report(), sys.getrecursionlimit()
    sys.setrecursionlimit(RECURSION_LIMIT)
    try:
        for count, batch in enumerate(batches(sources)):
            if count:
                gc.collect()
            check_all(Project(batch, layout, hidden), {"severity": "warning"} if as_warnings else {}, report)
    finally:
        sys.setrecursionlimit(limit)
    return report


def batches(sources: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
    """Splits a submission whose syntax trees would not fit in memory together. A module in another batch may have any name."""
    batch: dict[str, bytes] = {}
    size = 0
    for path in sorted(sources):
        if batch and size + len(sources[path]) > MAX_BATCH_BYTES:
            yield batch
            batch, size = {}, 0
        batch[path], size = sources[path], size + len(sources[path])
    yield batch


def check_all(project: Project, severity: Finding, report: Report) -> None:
    patches = Patches(project)
    calls = Calls(project, patches)
    for source in project.sources.values():
        found: list[Finding] = []
        for finding, is_at_top in imports.missing_packages(project, patches, source):
            if is_at_top:
                found.append(finding)
            else:
                report.late_imports.append(finding | severity)
        for findings in (imports.check(project, patches, source), undefined.check(project, patches, source), calls.check(source)):
            with contextlib.suppress(RecursionError):  # the limit is the gate's, so the code is not blamed for it
                found.extend(finding | severity for finding in itertools.islice(findings, MAX_OF_A_KIND))
        report.findings += sorted(found, key=lambda finding: (finding["line"], finding["column"]))


def merge(own: list[Finding], from_mypy: list[Finding]) -> list[Finding]:
    """Keeps mypy's report of a mistake that both found, since that is an error even in a program, with this check's advice."""
    by_line: dict[tuple[str, int], list[Finding]] = {}
    for finding in from_mypy:
        by_line.setdefault((finding.get("path", ""), finding.get("line", 0)), []).append(finding)
    kept = []
    for finding in own:
        first = finding.get("statement_line", finding["line"])
        rivals = [other for line in {first, finding["line"]} for other in by_line.get((finding["path"], line), [])]
        same = [other for other in rivals if other["code"] in MYPY_CODES.get(finding["code"], ())]
        if not same or "missing_package" in finding:
            kept.append(finding)
            continue
        name = finding["message"].partition("'")[2].partition("'")[0] if finding["code"] != "AttributeError" else ""
        twin = min(same, key=lambda other: (f'"{name}"' not in other["message"], abs(other.get("column", 0) - finding["column"])))
        twin.update({key: finding[key] for key in ("hint", "related") if finding.get(key)})
    return kept + from_mypy
