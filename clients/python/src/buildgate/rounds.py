"""A coordinator's loop: each round starts from the last, and each author is told what to mend."""

from . import _calls
from ._requests import Session, Steps
from .clients import AsyncGate, Gate
from .types import Build, Run, Submission


class _Rounds:
    def __init__(self, max_chars: int | None) -> None:
        self.last: Build | None = None
        """The latest round, which is the base of the next."""
        self.feedback: dict[str, str] = {}
        """For each author who has something to mend, the text for their next prompt. If no file has an author, the name is ""."""
        self._max_chars = max_chars
        self._run: Run | None = None

    def _submit(self, session: Session, changes: Submission, timeout: float | None) -> Steps[Build]:
        submission = changes.copy()
        if self.last:
            submission.setdefault("base", self.last["id"])
        # The gate does not carry a run over, and a round that only compiled must not pass for one that ran.
        if self._run is not None and "tests" not in submission:
            submission.setdefault("run", self._run)
        build = yield from _calls.build(session, submission, timeout=timeout)
        self.last, self._run, self.feedback = build, submission.get("run"), {}
        if build["status"] == "failed":
            told = yield from _calls.feedback_by_author(session, build["id"], max_chars=self._max_chars)
            self.feedback = {author: text for author, text in told["authors"].items() if _concerns(build, author)} or {"": told["text"]}
        return build


def _concerns(build: Build, author: str) -> bool:
    """A failed test, a crash, and an error that is nobody's or is not listed could be anyone's to mend."""
    blamed = {d.get("author") for d in build["diagnostics"] if d["severity"] == "error"}
    listed = sum(d["severity"] == "error" for d in build["diagnostics"])
    return build.get("cause") in ("tests", "run") or listed < build["counts"]["errors"] or None in blamed or author in blamed


class Rounds(_Rounds):
    """The rounds of one piece of work. `max_chars` bounds each author's feedback."""

    def __init__(self, gate: Gate, *, max_chars: int | None = None) -> None:
        super().__init__(max_chars)
        self._gate = gate

    def submit(self, changes: Submission, *, timeout: float | None = None) -> Build:
        """Build the last round with these changes. One that is refused or interrupted does not become the base."""
        return self._gate._run(self._submit(self._gate._session, changes, timeout))


class AsyncRounds(_Rounds):
    """`Rounds` for asyncio."""

    def __init__(self, gate: AsyncGate, *, max_chars: int | None = None) -> None:
        super().__init__(max_chars)
        self._gate = gate

    async def submit(self, changes: Submission, *, timeout: float | None = None) -> Build:
        """Build the last round with these changes. One that is refused or interrupted does not become the base."""
        return await self._gate._run(self._submit(self._gate._session, changes, timeout))
