#!/usr/bin/env python3
"""Take three authors whose contract has drifted to a green build.

pip install ./clients/python
GATE_URL=http://127.0.0.1:8080 GATE_TOKEN=... python3 examples/python/coordinator.py examples/shop
"""

import sys
from pathlib import Path

from buildgate import File, Gate, Rounds, Submission, files_in

AUTHORS = {"design-agent": "Contracts.cs", "pricing-agent": "Pricing.cs", "checkout-agent": "Checkout.cs"}
MAX_ROUNDS = 5


def ask_model(drafts: Path, path: str, feedback: str) -> str:
    """Stand for a call to a model, with the feedback in its prompt."""
    code = (drafts / ("mended" if feedback else "drifted") / path).read_text(encoding="utf-8")
    return f"Here it is:\n\n```csharp\n{code}```\n"


def write(drafts: Path, author: str, feedback: str = "") -> list[File]:
    return files_in(ask_model(drafts, AUTHORS[author], feedback), AUTHORS[author], author=author)


def coordinate(gate: Gate, drafts: Path) -> None:
    rounds = Rounds(gate, max_chars=4000)
    files = [file for author in AUTHORS for file in write(drafts, author)]
    # With the contract protected, no author can get a green build by changing it.
    changes: Submission = {"files": files, "protect": ["Contracts.cs"], "options": {"all_errors": True}}
    for number in range(1, MAX_ROUNDS + 1):
        build = rounds.submit(changes)
        print(f"round {number}: {build['status']}, errors: {build['counts']['errors']}")
        if build["status"] == "passed":
            return
        if build.get("cause") != "code":
            sys.exit(f"build {build['id']} did not end on the code, so no author can mend it")
        changes = {"files": []}
        for author in AUTHORS:
            if feedback := rounds.feedback.get(author):
                print(f"\nto {author}:\n{feedback}")
                changes["files"] += write(drafts, author, feedback)
    sys.exit("the build is still red")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with Gate() as gate:
        coordinate(gate, Path(sys.argv[1]))
