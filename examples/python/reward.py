from buildgate import Case, Gate, files_in


def reward(gate: Gate, reply: str, cases: list[Case], path: str = "main.py") -> float | None:
    """Return the share of the cases that a reply's code passes, or None if the gate gave no verdict.

    A package that the gate lacks is a failure like any other, or a made-up import would escape every zero.
    """
    if not (files := files_in(reply, path)):
        return 0.0
    build = gate.build({"files": files, "tests": {"cases": cases}})
    passed = build["tests"]["counts"]["passed"] if "tests" in build else 0
    return passed / len(cases) if build["status"] in ("passed", "failed") else None
