"""One request with its retries.

A call is written once, as a generator that yields what is to be done: a request to send, or a pause. The blocking client
and the asynchronous one each carry those out, and send back the response or throw in the exception.
"""

import json
import random
import time
import uuid
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx

from .errors import GateError, Refused, Unreachable

T = TypeVar("T")
Pause = float
Steps = Generator[httpx.Request | Pause, Any, T]

PASSING_STATUSES = (429, 502, 503, 504)
REQUEST_ID = "Gate-Request-Id"  # not X-Request-Id, which proxies rewrite
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 3.0


@dataclass(frozen=True, repr=False)
class Session:
    """Where the gate is, and how patient to be with it."""

    url: str
    token: str
    retry_for: float
    silence: float = 60
    """How long a connection may be silent. It is well above the longest wait that a call asks for."""


def send(
    session: Session,
    method: str,
    path: str,
    query: Mapping[str, str | float | None] | None = None,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> Steps[httpx.Response]:
    """Send a request until it succeeds, fails for good, or has failed for `retry_for` seconds."""
    request_id = uuid.uuid4().hex
    request = httpx.Request(
        method,
        f"{session.url}/v1/{path}",
        params={name: value for name, value in (query or {}).items() if value is not None},
        content=body,
        headers={"Authorization": f"Bearer {session.token}", "User-Agent": "buildgate-python", REQUEST_ID: request_id, **(headers or {})},
        extensions={"timeout": httpx.Timeout(session.silence).as_dict()},
    )
    backoff, deadline, may_have_started = FIRST_PAUSE, None, False
    while True:
        pause = backoff * random.uniform(0.5, 1.5)
        try:
            response: httpx.Response = yield request
        except httpx.RequestError as cause:
            failure: GateError = Unreachable(f"the gate at {request.url.netloc.decode()} cannot be reached: {cause!r}")
            failure.__cause__ = cause
        else:
            # An older gate echoes no id, and neither does a proxy that answers by itself.
            is_own = response.headers.get(REQUEST_ID, request_id) == request_id
            if is_own and response.is_success:
                return response
            failure = failure_of(response) if is_own else stray(REQUEST_ID)
            if is_own and response.status_code not in PASSING_STATUSES:
                raise failure
            asked = response.headers.get("Retry-After", "")
            pause = max(pause, int(asked) if asked.isdecimal() else 0)
        # A refusal speaks for its own attempt. It must not promise that an earlier one, whose answer was lost, did nothing.
        if not isinstance(failure, Refused) or failure.refusal["execution_state"] == "unknown":
            may_have_started = True
        elif may_have_started:
            failure.refusal["execution_state"] = "unknown"
        # The clock starts at the first failure, so that a long wait which is cut off at its end is still tried again.
        deadline = deadline or time.monotonic() + session.retry_for
        if time.monotonic() + pause > deadline:
            raise failure
        yield pause
        backoff = min(backoff * 2, LONGEST_PAUSE)


def failure_of(response: httpx.Response) -> GateError:
    try:
        return Refused(decode(response.content, "reason", "detail", "execution_state"))
    except Unreachable:
        return Unreachable(f"the answer is not the gate's: HTTP {response.status_code}: {response.content[:200]!r}")


def stray(field: str) -> Unreachable:
    return Unreachable(f"the answer is to another request: its {field} is not the one that was sent")


def decode(text: bytes, *fields: str) -> Any:
    """Return a JSON object that has these fields, so that no other service's answer passes for the gate's."""
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict) or not all(field in value for field in fields):
        raise Unreachable(f"the answer is not the gate's: {text[:200]!r}")
    return value


def encode(value: object) -> bytes:
    """Return one line of JSON. Half of a surrogate pair, which a model can write and UTF-8 cannot hold, becomes "?"."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"
