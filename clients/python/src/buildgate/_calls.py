"""The gate's calls, each written once for both clients."""

import inspect
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, cast
from urllib.parse import quote

from ._requests import Session, Steps, decode, encode, send, stray
from .errors import GateError, Refused
from .types import Batch, BatchResult, Build, Feedback, File, Grade, Submission, Toolchains

Kind = Literal["builds", "batches"]
Progress = Callable[[Batch], object]

LONG_POLL = 25.0  # short enough for the idle limits of common proxies
PROGRESS_POLL = 1.0
LEAST_POLL = 0.1  # a gate that is shutting down answers a wait at once
GRACE = 10.0  # how long an interrupted call may still take over each step of its cancel
RESULTS_PAGE = 500


def build(session: Session, submission: Submission, *, timeout: float | None = None, key: str | None = None) -> Steps[Build]:
    """Submit, and return the ended build. An interrupt, a cancelled task or the end of `timeout` seconds cancels it."""
    with _keyed(key) as key:
        return _build_of(submission, (yield from _run(session, "builds", encode(submission), key, timeout, None)))


def submit(session: Session, submission: Submission, *, key: str | None = None) -> Steps[Build]:
    """Queue a build, and return at once."""
    return _build_of(submission, (yield from _start(session, "builds", encode(submission), key or _new_key())))


def get(session: Session, build_id: str) -> Steps[Build]:
    """Return a build as it is now."""
    return cast(Build, (yield from _read(session, "builds", build_id)))


def wait(session: Session, build_id: str, *, timeout: float | None = None) -> Steps[Build]:
    """Return a build once it has ended. It goes on whatever happens to the call."""
    return cast(Build, (yield from _follow(session, "builds", build_id, _deadline(timeout), None)))


def cancel(session: Session, build_id: str) -> Steps[Build]:
    """Stop a build. An ended one is returned as it is."""
    return cast(Build, (yield from _cancel(session, "builds", build_id)))


def feedback(session: Session, build_id: str, *, author: str | None = None, max_chars: int | None = None) -> Steps[str]:
    """Return a build's verdict as text for a model's next prompt."""
    response = yield from send(session, "GET", _path("builds", build_id) + "/feedback", {"author": author, "max_chars": max_chars})
    return response.text


def feedback_by_author(session: Session, build_id: str, *, max_chars: int | None = None) -> Steps[Feedback]:
    """Return the whole build's feedback, and every author's."""
    path = _path("builds", build_id) + "/feedback"
    response = yield from send(session, "GET", path, {"max_chars": max_chars}, headers={"Accept": "application/json"})
    return cast(Feedback, decode(response.content, "authors"))


def files(session: Session, build_id: str) -> Steps[list[File]]:
    """Return a build's files, those of its base too."""
    response = yield from send(session, "GET", _path("builds", build_id) + "/files")
    return cast(list[File], decode(response.content, "files")["files"])


def toolchains(session: Session) -> Steps[Toolchains]:
    """Return what the gate can build with, and its limits."""
    response = yield from send(session, "GET", "toolchains")
    return cast(Toolchains, decode(response.content, "toolchains"))


def batch(
    session: Session,
    submissions: Iterable[Submission],
    *,
    progress: Progress | None = None,
    timeout: float | None = None,
    key: str | None = None,
) -> Steps[list[BatchResult]]:
    """Build them all, and return a build or a refusal for each, in order. It is cancelled as `build` is.

    `progress` gets the batch when it is taken, about once a second after that, and when it has ended.
    """
    lines = b"".join(map(encode, submissions))
    if not lines:
        return []
    if inspect.iscoroutinefunction(progress):
        raise TypeError("progress is called and never awaited, so it cannot be async")
    with _keyed(key) as key:
        ended = yield from _run(session, "batches", lines, key, timeout, progress)
        return (yield from batch_results(session, ended["id"]))


def batch_results(session: Session, batch_id: str) -> Steps[list[BatchResult]]:
    """Return a batch's lines as they stand. Those that ended before a cancel have their verdicts."""
    results: list[BatchResult] = []
    while True:
        response = yield from send(session, "GET", _path("batches", batch_id) + "/results", {"offset": len(results), "limit": RESULTS_PAGE})
        page = [decode(line, "line") for line in response.content.splitlines()]
        if any(line.get("build", {}).get("batch", batch_id) != batch_id for line in page):
            raise stray("batch")
        results += page
        if len(page) < RESULTS_PAGE:
            return results


def grade(session: Session, batch_id: str, group_by: str, k: Sequence[int] = (1,)) -> Steps[Grade]:
    """Return a batch's pass@k. Lines with the same value of the label `group_by` are the samples of one problem."""
    response = yield from send(session, "GET", _path("batches", batch_id), {"group_by": group_by, "k": ",".join(map(str, k))})
    return cast(Grade, _with_id(batch_id, decode(response.content, "id", "grade"))["grade"])


@contextmanager
def _keyed(key: str | None) -> Iterator[str]:
    key = key or _new_key()
    try:
        yield key
    except GateError as error:
        error.key = key
        raise


def _run(session: Session, kind: Kind, body: bytes, key: str, timeout: float | None, progress: Progress | None) -> Steps[Any]:
    """Start something and wait for its end. Whatever else ends the wait cancels it, unless the gate itself has failed."""
    deadline, record = _deadline(timeout), None
    try:
        record = yield from _start(session, kind, body, key, 0 if progress else _left(deadline, LONG_POLL))
        if progress:
            progress(record)
        return record if _has_ended(record) else (yield from _follow(session, kind, record["id"], deadline, progress))
    except (GateError, GeneratorExit):
        raise
    except BaseException as interruption:
        hurried = replace(session, retry_for=0, silence=GRACE)
        try:
            # With the answer still on its way, the key gives the id.
            record = record or (yield from _start(hurried, kind, body, key))
            yield from _cancel(hurried, kind, record["id"])
            interruption.add_note(f"buildgate: {record['id']} was cancelled")
        except GateError as failure:
            if record or not isinstance(failure, Refused):
                interruption.add_note(f"buildgate: it could not be cancelled, and may still be running: {failure}")
        raise


def _follow(session: Session, kind: Kind, record_id: str, deadline: float | None, progress: Progress | None) -> Steps[Any]:
    while True:
        asked = time.monotonic()
        record = yield from _read(session, kind, record_id, _left(deadline, PROGRESS_POLL if progress else LONG_POLL))
        if progress:
            progress(record)
        if _has_ended(record):
            return record
        if _left(deadline, LONG_POLL) == 0:
            raise TimeoutError(f"{record_id} did not end in time")
        yield max(asked + LEAST_POLL - time.monotonic(), 0)


def _start(session: Session, kind: Kind, body: bytes, key: str, wait: float = 0) -> Steps[Any]:
    headers = {"Idempotency-Key": key, "Content-Type": "application/json" if kind == "builds" else "application/jsonl"}
    return _record(kind, (yield from send(session, "POST", kind, {"wait": wait}, body, headers)).content)


def _read(session: Session, kind: Kind, record_id: str, wait: float | None = None) -> Steps[Any]:
    response = yield from send(session, "GET", _path(kind, record_id), {"wait": wait})
    return _with_id(record_id, _record(kind, response.content))


def _cancel(session: Session, kind: Kind, record_id: str) -> Steps[Any]:
    response = yield from send(session, "POST", _path(kind, record_id) + "/cancel")
    return _with_id(record_id, _record(kind, response.content))


def _record(kind: Kind, text: bytes) -> Any:
    return decode(text, "id", "status") if kind == "builds" else decode(text, "id", "done", "total")


def _with_id(record_id: str, record: Any) -> Any:
    if record["id"] != record_id:
        raise stray("id")
    return record


def _build_of(submission: Submission, build: Any) -> Build:
    """Check what a build repeats of its submission, which is all that shows whose it is if the gate echoes no request id."""
    for field in ("ref", "base"):
        if submission.get(field) and encode(submission.get(field)) != encode(build.get(field)):
            raise stray(field)
    labels = {encode(label) for label in build.get("labels", {}).items()}
    if any(value and encode((str(name), value)) not in labels for name, value in (submission.get("labels") or {}).items()):
        raise stray("label")
    return cast(Build, build)


def _has_ended(record: Any) -> bool:
    return bool(record["done"] >= record["total"] if "total" in record else record["status"] not in ("queued", "running"))


def _path(kind: Kind, record_id: str) -> str:
    """An id is one segment, whatever it holds."""
    return f"{kind}/{quote(record_id, safe='').replace('.', '%2E')}"


def _new_key() -> str:
    return uuid.uuid4().hex


def _deadline(timeout: float | None) -> float | None:
    return None if timeout is None else time.monotonic() + timeout


def _left(deadline: float | None, most: float) -> float:
    return most if deadline is None else round(min(max(deadline - time.monotonic(), 0), most), 3)
