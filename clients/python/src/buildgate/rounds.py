"""A coordinator's loop: each round starts from the last, and each author is told what to mend."""

from . import _calls
from ._requests import Session, Steps
from .clients import AsyncGate, Gate
from .replies import files_in, unread_diff
from .types import Build, Run, Submission


class _Rounds:
    def __init__(self, max_chars: int | None) -> None:
        self.last: Build | None = None
        """The latest round, which is the base of the next."""
        self.feedback: dict[str, str] = {}
        """For each author who has something to mend, the text for their next prompt. If no file has an author, the name is ""."""
        self._max_chars = max_chars
        self._run: Run | None = None

    def _submit(self, session: Session, changes: Submission | str, author: str | None, timeout: float | None) -> Steps[Build]:
        if author is not None and not isinstance(changes, str):
            raise TypeError("author is for a reply; in a submission, each file has its own")
        submission: Submission = {"files": files_in(changes, author=author)} if isinstance(changes, str) else changes.copy()
        # The gate says what is wrong with it. In a first round there is nothing to patch, and whole files are all that count.
        if isinstance(changes, str) and (self.last or not submission["files"]) and (unread := unread_diff(changes)):
            submission["patch"] = unread
            if author is not None:
                submission["patch_author"] = author
        if self.last:
            submission.setdefault("base", self.last["id"])
        # The gate does not carry a run over, and a round that only compiled must not pass for one that ran.
        if self._run is not None and "tests" not in submission:
            submission.setdefault("run", self._run)
        build = yield from _calls.build(session, submission, timeout=timeout)
        self.last, self._run, self.feedback = build, submission.get("run"), {}
        if build["status"] == "failed":
            told = yield from _calls.feedback_by_author(session, build["id"], max_chars=self._max_chars)
            self.feedback = {name: told["authors"][name] for name in told.get("concerned", [])}
            # An old error in a protected file is in nobody's feedback, but if nothing else is left, somebody must mend it.
            self.feedback = self.feedback or dict.fromkeys(told["authors"] or [""], told["text"])
        return build


class Rounds(_Rounds):
    """The rounds of one piece of work. `max_chars` bounds each author's feedback."""

    def __init__(self, gate: Gate, *, max_chars: int | None = None) -> None:
        super().__init__(max_chars)
        self._gate = gate

    def submit(self, changes: Submission | str, *, author: str | None = None, timeout: float | None = None) -> Build:
        """Build the last round with these changes, or with the files or the diff in a reply of that author's.

        A round that is refused or interrupted does not become the base.
        """
        return self._gate._run(self._submit(self._gate._session, changes, author, timeout))


class AsyncRounds(_Rounds):
    """`Rounds` for asyncio."""

    def __init__(self, gate: AsyncGate, *, max_chars: int | None = None) -> None:
        super().__init__(max_chars)
        self._gate = gate

    async def submit(self, changes: Submission | str, *, author: str | None = None, timeout: float | None = None) -> Build:
        """Build the last round with these changes, or with the files or the diff in a reply of that author's.

        A round that is refused or interrupted does not become the base.
        """
        return await self._gate._run(self._submit(self._gate._session, changes, author, timeout))
