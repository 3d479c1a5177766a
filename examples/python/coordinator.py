#!/usr/bin/env python3
"""Take three authors whose contract has drifted to a green build, with only the standard library.

GATE_URL=http://127.0.0.1:8080 GATE_TOKEN=... python3 examples/python/coordinator.py examples/shop
"""

import json
import os
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]

AUTHORS = {"design-agent": "Contracts.cs", "pricing-agent": "Pricing.cs", "checkout-agent": "Checkout.cs"}
MAX_ROUNDS = 5


def call(path: str, body: Json | None = None) -> str:
    """Call the gate. However often a submission is sent, its Idempotency-Key makes it one build."""
    headers = {"Authorization": f"Bearer {os.environ['GATE_TOKEN']}", "Idempotency-Key": str(uuid.uuid4())}
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"{os.environ['GATE_URL'].rstrip('/')}/v1/{path}", data, headers)
    for pause in (0, 1, 2, 4):
        time.sleep(pause)
        try:
            with urllib.request.urlopen(request, timeout=60) as answer:
                return str(answer.read(), "utf-8")
        except urllib.error.HTTPError as refusal:
            trouble = f"the gate refused: {refusal.read().decode()}"
            if refusal.code not in (429, 503):
                break
        except OSError as error:
            trouble = f"the gate cannot be reached: {error}"
    sys.exit(trouble)


def build(submission: Json) -> Json:
    answer: Json = json.loads(call("builds?wait=30", submission))
    while answer["status"] in ("queued", "running"):
        answer = json.loads(call(f"builds/{answer['id']}?wait=30"))
    return answer


def write(drafts: Path, author: str, feedback: str = "") -> Json:
    """Stand for a call to a model, with the feedback in its prompt."""
    draft = drafts / ("mended" if feedback else "drifted") / AUTHORS[author]
    return {"path": AUTHORS[author], "content": draft.read_text(encoding="utf-8"), "author": author}


def coordinate(drafts: Path) -> None:
    # With the contract protected, no author can get a green build by changing it.
    submission: Json = {
        "files": [write(drafts, author) for author in AUTHORS],
        "protect": ["Contracts.cs"],
        "options": {"all_errors": True},
    }
    for number in range(1, MAX_ROUNDS + 1):
        result = build({**submission, "ref": f"round-{number}"})
        print(f"round {number}: {result['status']}, errors: {result['counts']['errors']}")
        if result["status"] == "passed":
            return
        if result.get("cause") != "code":
            sys.exit(f"build {result['id']} did not end on the code, so no author can mend it")
        submission = {"base": result["id"], "files": []}
        for author in AUTHORS:
            if any(d.get("author") == author and d["severity"] == "error" for d in result["diagnostics"]):
                feedback = call(f"builds/{result['id']}/feedback?" + urllib.parse.urlencode({"author": author, "max_chars": 4000}))
                print(f"\nto {author}:\n{feedback}")
                submission["files"].append(write(drafts, author, feedback))
    sys.exit("the build is still red")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not {"GATE_URL", "GATE_TOKEN"} <= os.environ.keys():
        sys.exit(__doc__)
    coordinate(Path(sys.argv[1]))
