"""The Kattis format's default output validator: INPUT ANSWER FEEDBACK_FOLDER [FLAG...] < OUTPUT."""

import re
import sys
from itertools import zip_longest
from pathlib import Path

ACCEPTED, REJECTED = 42, 43
NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def tolerance(flags: list[str], kind: str) -> float:
    """A tolerance that is not given is negative, so that no difference is within it."""
    given = [flags[i + 1] for i, flag in enumerate(flags) if flag in ("float_tolerance", f"float_{kind}_tolerance")]
    return float(given[-1]) if given else -1.0


def difference(answer: bytes, output: bytes, flags: list[str]) -> str:
    absolute, relative = tolerance(flags, "absolute"), tolerance(flags, "relative")
    token = re.compile(rb"\S+|\s+" if "space_change_sensitive" in flags else rb"\S+")
    for number, (want, got) in enumerate(zip_longest(token.findall(answer), token.findall(output), fillvalue=b""), 1):
        if want == got or ("case_sensitive" not in flags and want.lower() == got.lower()):
            continue
        if NUMBER.fullmatch(want) and NUMBER.fullmatch(got):
            apart = abs(float(want) - float(got))
            if apart <= absolute or apart <= relative * abs(float(want)):
                continue
        return f"token {number}: expected {shown(want)}, got {shown(got)}"
    return ""


def shown(token: bytes) -> str:
    return repr(token[:60].decode(errors="replace")) if token else "the end of the output"


if __name__ == "__main__":
    message = difference(Path(sys.argv[2]).read_bytes(), sys.stdin.buffer.read(), sys.argv[4:])
    Path(sys.argv[3], "judgemessage.txt").write_text(message, encoding="utf-8")
    sys.exit(REJECTED if message else ACCEPTED)
