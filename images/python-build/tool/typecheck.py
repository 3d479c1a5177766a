"""Runs mypy. Started by itself, it makes the image's cache of the standard library's types."""

import gc
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import mypy.main
from findings import Finding, Text

IMAGE_CACHE = "/opt/gate/mypy"
USUAL_IMPORTS = (
    "abc, argparse, asyncio, bisect, collections, copy, csv, dataclasses, datetime, decimal, enum, fractions, functools, hashlib, "
    "heapq, io, itertools, json, logging, math, os, pathlib, random, re, statistics, string, sys, time, typing, unittest, pytest"
)
# No submitted settings are read, since they can name plugins, which mypy would run.
FLAGS = [
    "--config-file=",
    "--output=json",
    "--no-error-summary",
    "--no-sqlite-cache",
    "--check-untyped-defs",
    "--explicit-package-bases",
    "--ignore-missing-imports",
    "--soft-error-limit=-1",
]
# Before the first statement, this comment is about the whole file.
IGNORES_FILE = re.compile(rb"\A(?:\xef\xbb\xbf)?(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))*?[ \t\f]*#[ \t]*type:[ \t]*ignore")
SWITCHES_OFF = re.compile(rb"#\s*mypy:[^\r\n]*(ignore[-_]errors|disable[-_]error[-_]code)")
# A line of JSON is a diagnostic, which can quote these words from the code.
INTERNAL_ERROR = re.compile(r"^(?!\{).*error: INTERNAL ERROR", re.MULTILINE)
CRASHED = 70


def run_mypy(folder: Path, arguments: list[str], report: Path) -> int:
    """Runs it in a child, so that nothing of one build stays in this process."""
    child = os.fork()
    if child == 0:
        status = CRASHED
        try:
            gc.enable()
            os.chdir(folder)
            os.environ["MYPYPATH"] = "src" if (folder / "src").is_dir() and not (folder / "src/__init__.py").exists() else ""
            with report.open("w") as printed:
                mypy.main.main(args=FLAGS + arguments, stdout=printed, stderr=printed, clean_exit=True)
            status = 0
        except SystemExit as stop:
            status = stop.code if isinstance(stop.code, int) else 2
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def check(files: dict[str, bytes]) -> tuple[list[Finding], set[str]]:
    """Returns what mypy finds, and the files that tell it to find nothing."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for path, content in files.items():
            (scratch / "work" / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "work" / path).write_bytes(content)
        subprocess.run(["cp", "-rs", IMAGE_CACHE, scratch / "cache"], check=True)
        # A stub beside a source would stand in for it, and leave it unchecked.
        for stub in [path for path in files if path.endswith(".pyi") and path[:-1] in files]:
            (scratch / "work" / stub).unlink()
        sources = ["./" + path for path in files if not path.endswith(".pyi")]
        status = run_mypy(scratch / "work", [f"--cache-dir={scratch}/cache", *sources], scratch / "report")
        printed = (scratch / "report").read_text(errors="replace").replace(f"{scratch}/work/", "")
    findings = read_report(printed, files)
    if status == -signal.SIGKILL:  # the gate can tell whether that was for a limit
        sys.exit("mypy was killed")
    if status < 0 or status == CRASHED or INTERNAL_ERROR.search(printed):
        raise RuntimeError(f"mypy failed by itself, with status {status}")
    if status != 0 and not findings:
        findings.append({"severity": "error", "code": "mypy", "message": printed.strip()[-2000:] or "mypy failed"})
    return findings, {path for path, content in files.items() if IGNORES_FILE.match(content) or SWITCHES_OFF.search(content)}


def read_report(printed: str, files: dict[str, bytes]) -> list[Finding]:
    findings, texts = [], {path: Text(path, content) for path, content in files.items()}
    for said in (json.loads(line) for line in printed.splitlines() if line.startswith("{")):
        if said["severity"] != "error":
            continue
        text = texts.get(os.path.normpath(said["file"]), Text("", b""))
        finding = text.finding("error", said["code"] or "mypy", said["message"], said["line"])
        if said["column"] >= 0:
            finding["column"] = text.column(said["line"], said["column"], True)
        findings.append(finding | {"hint": (said["hint"] or "")[:2000]})
    return findings


def bake() -> None:
    folder = Path(tempfile.mkdtemp())
    (folder / "sample_for_the_cache.py").write_text(f"import {USUAL_IMPORTS}\n")
    if run_mypy(folder, [f"--cache-dir={IMAGE_CACHE}", "sample_for_the_cache.py"], folder / "report") != 0:
        sys.exit((folder / "report").read_text())
    shutil.rmtree(folder)


if __name__ == "__main__":
    bake()
