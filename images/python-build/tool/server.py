"""The resident compiler. internal/toolchain/kit describes its frames. It runs nothing of what it is given."""

import gc
import json
import struct
import sys
import traceback
from typing import Any, BinaryIO

import names
import syntax
from findings import Finding
from layout import Layout, use_trees

MAX_FINDINGS = 2000
# The exit codes that tell the gate why this tool gave up.
OUT_OF_MEMORY = 3
OWN_FAULT = 70


def read_files(body: bytes) -> dict[str, bytes]:
    fields, at = [], 0
    while at < len(body):
        (size,) = struct.unpack_from(">I", body, at)
        fields.append(body[at + 4 : at + 4 + size])
        at += 4 + size
    return {path.decode(): content for path, content in zip(fields[::2], fields[1::2], strict=True)}


def build(options: dict[str, Any], files: dict[str, bytes]) -> dict[str, Any]:
    sources = {path: files[path] for path in options.get("sources", files)}
    use_trees(options.get("trees", []))
    findings: list[Finding] = []
    for path, source in sources.items():
        findings += syntax.check(path, source)
    depth, layout = options.get("depth") or "names", Layout(files)
    more: dict[str, Any] = {"roots": layout.roots, "python_path": layout.python_path(), "modules": layout.top_names()}
    answer: dict[str, Any] = {"compiled": list(sources), "reached": "bodies", "more": more}
    if depth != "syntax" and any(finding["severity"] == "error" for finding in findings):
        answer["reached"] = "syntax"  # no file's names are checked, since they can depend on the broken one
    elif depth != "syntax":
        report = names.check(sources, layout, options.get("hidden", []), options.get("names_warn", False))
        more["late_imports"] = report.late_imports[:MAX_FINDINGS]
        if depth == "types":
            import typecheck  # it is slow to load, and most builds do without

            found, unchecked = typecheck.check(sources | {path: content for path, content in files.items() if path.endswith(".pyi")})
            report.findings = names.merge(report.findings, found)
            answer["compiled"] = [path for path in sources if path not in unchecked]
        findings += report.findings
    findings.sort(key=lambda finding: finding["severity"])
    omitted = [finding["severity"] for finding in findings[MAX_FINDINGS:]]
    answer["omitted"] = {"errors": omitted.count("error"), "warnings": omitted.count("warning")}
    answer["diagnostics"] = findings[:MAX_FINDINGS]
    return answer


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    while sizes := requests.read(8):
        header_size, body_size = struct.unpack(">II", sizes)
        options = json.loads(requests.read(header_size))
        gc.disable()  # the syntax trees live until the answer is made, so collecting before then only costs time
        answer = json.dumps(build(options, read_files(requests.read(body_size)))).encode()
        answers.write(struct.pack(">II", len(answer), 0) + answer)
        answers.flush()
        gc.enable()
        gc.collect(0)


def run(requests: BinaryIO, answers: BinaryIO) -> int:
    try:
        serve(requests, answers)
    except MemoryError:
        return OUT_OF_MEMORY
    except Exception:
        traceback.print_exc(limit=-5)
        return OWN_FAULT
    return 0


if __name__ == "__main__":
    with open(3, "rb") as request_pipe, open(4, "wb") as answer_pipe:
        sys.exit(run(request_pipe, answer_pipe))
