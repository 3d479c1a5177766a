"""Runs a script's assertions, and has each call made in the submission's sandbox. Usage: script.py FILE NAME native|foreign

It writes each call to descriptor 4, and reads the answer from descriptor 3. Its last line there is its report.
"""

import builtins
import os
import sys
from _thread import allocate_lock

import plain
from leftovers import Leftovers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

SHOWN = 300


class Ended(BaseException):
    """No more calls can be made. It is no Exception, so that few scripts catch it; one that does still fails."""


class Sequence(list[object]):
    """A list from a language that does not tell lists from tuples, and so equals either."""

    def __eq__(self, other: object) -> bool:
        return list.__eq__(self, list(other)) if isinstance(other, (list, tuple)) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self == other


def loosened(value: object) -> object:
    if isinstance(value, (list, tuple)):
        return Sequence(map(loosened, value))
    return {key: loosened(item) for key, item in value.items()} if isinstance(value, dict) else value


def shown(value: object) -> str:
    text = plain.with_any_digits(repr, value)
    return str(text if len(text) <= SHOWN else text[:SHOWN] + "…")


def exception_of(names: list[str], message: str) -> Exception:
    """StopIteration crosses only as a name, since the real one would quietly end a loop of the script's."""
    known = [getattr(builtins, name, None) for name in names if not name.startswith("Stop")]
    base = next((kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)), Exception)
    kind: type[Exception] = base if base.__name__ == names[0] else type(names[0], (base,), {})
    try:
        return kind(message)
    except TypeError:  # it takes other arguments
        return kind.__new__(kind, message)


class Boundary:
    """Makes the calls, and remembers what the report needs of them."""

    def __init__(self, name: str, is_native: bool, calls: BinaryIO, answers: BinaryIO) -> None:
        self.name, self.is_native, self.calls, self.answers = name, is_native, calls, answers
        self.lock = allocate_lock()
        self.last: tuple[tuple[object, ...], dict[str, object], dict[str, Any]] | None = None
        self.raised: Exception | None = None
        self.end: tuple[str, str] | None = None

    def stop(self, end: str, message: str = "") -> Ended:
        self.end = self.end or (end, message)
        return Ended()

    def call(self, positional: tuple[object, ...], named: dict[str, object]) -> object:
        try:
            line = plain.line_of([plain.tagged(list(positional)), plain.tagged(named)])
        except plain.NotPlain as error:
            raise self.stop("broken", f"it passes a value of the type {error}, and only plain data reaches the function") from None
        with self.lock:
            if self.end:
                raise Ended
            self.calls.write(line)
            self.calls.flush()
            line = self.answers.readline()
        if not line.endswith(b"\n"):
            raise self.stop("gone")
        try:
            answer = dict(plain.read(line))
            self.last = positional, named, answer
            if "value" in answer:
                return answer["value"] if self.is_native else loosened(answer["value"])
            if "raised" not in answer:
                raise self.stop("missing" if "missing" in answer else "unfit", str(answer.get("unfit")))
            self.raised = exception_of(answer["raised"], answer["message"])
        except Exception:
            raise self.stop("unfit", "its answer is not plain data") from None
        raise self.raised

    def describe_last(self) -> str:
        if self.last is None:
            return ""
        positional, named, answer = self.last
        call = f"{self.name}({', '.join([*map(shown, positional), *(f'{name}={shown(value)}' for name, value in named.items())])})"
        return f"\nThe last call was {call}" + (f", which returned {shown(answer['value'])}." if "value" in answer else ".")


def place_of(error: BaseException, file: str, source: bytes) -> str:
    """The innermost line of the script that was running."""
    number, step = 0, error.__traceback__
    while step:
        number, step = step.tb_lineno if step.tb_frame.f_code.co_filename == file else number, step.tb_next
    return f"\nline {number}: {source.splitlines()[number - 1].decode(errors='replace').strip()[:SHOWN]}" if number else ""


def run(file: str, boundary: Boundary) -> tuple[str, str]:
    def candidate(*positional: object, **named: object) -> object:
        return boundary.call(positional, named)

    candidate.__name__ = candidate.__qualname__ = boundary.name
    script = sys.modules["__main__"] = type(sys)("__main__")
    names = vars(script)
    names.update({"__file__": file, "candidate": candidate, boundary.name: candidate})
    with open(file, "rb") as opened:
        source = opened.read()
    leftovers = Leftovers(source)
    try:
        try:
            exec(compile(source, file, "exec", dont_inherit=True), names)
        except SystemExit as leaving:
            leftovers.raise_failure()
            if leaving.code:
                raise
        leftovers.run(names, candidate, boundary.last is not None)
    except BaseException as error:
        what = f"{type(error).__name__}: {str(error)[:SHOWN]}".removesuffix(": ")
        is_broken = isinstance(error, (NameError, ImportError)) or boundary.last is None
        end, what = boundary.end or ("raised" if error is boundary.raised else "broken" if is_broken else "failed", what)
        return end, what + place_of(error, file, source) + boundary.describe_last()
    return boundary.end or (("passed", "") if boundary.last else ("broken", "it made no call, which proves nothing"))


def main() -> None:
    file, name, kind = sys.argv[1:]
    sys.argv, sys.path[0] = [file], os.path.dirname(file)
    with open(3, "rb") as answers, open(4, "wb") as calls:
        end, message = run(file, Boundary(name, kind == "native", calls, answers))
        calls.write(plain.line_of({"end": end, "message": message}))
    os._exit(0)


main()
