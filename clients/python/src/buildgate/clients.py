"""The blocking client and the asynchronous one, which have the same calls."""

import asyncio
import functools
import os
import time
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

import httpx

from . import _calls
from ._connections import connections
from ._requests import Pause, Session, Steps

P = ParamSpec("P")
T = TypeVar("T")

# Each waiting call holds a connection, so a bound on them would keep a cancel waiting behind the builds.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=100)


def _new_http() -> httpx.Client:
    return httpx.Client(limits=_LIMITS)


def _new_async_http() -> httpx.AsyncClient:
    return httpx.AsyncClient(limits=_LIMITS)


def _open_session(url: str | None, token: str | None, retry_for: float) -> Session:
    url = (url or os.environ.get("GATE_URL", "")).strip().rstrip("/")
    token = (token or os.environ.get("GATE_TOKEN", "")).strip()
    if not url.lower().startswith(("http://", "https://")):
        raise ValueError("the gate's URL must start with http:// or https://: pass url, or set GATE_URL")
    if not token or not token.isascii() or not token.isprintable():
        raise ValueError("the gate needs a token of one line: pass token, or set GATE_TOKEN")
    return Session(url, token, retry_for)


def _blocking(call: Callable[Concatenate[Session, P], Steps[T]]) -> Callable[Concatenate["Gate", P], T]:
    @functools.wraps(call)
    def method(gate: "Gate", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return gate._run(call(gate._session, *args, **kwargs))

    return method


def _awaitable(call: Callable[Concatenate[Session, P], Steps[T]]) -> Callable[Concatenate["AsyncGate", P], Coroutine[Any, Any, T]]:
    @functools.wraps(call)
    async def method(gate: "AsyncGate", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await gate._run(call(gate._session, *args, **kwargs))

    return method


class Gate:
    """A blocking client, which threads may share. It can be pickled, and each process has its own connections.

    `url` and `token` default to GATE_URL and GATE_TOKEN. A lost connection or a busy gate is tried again for `retry_for`
    seconds. Pass `http` for settings of your own, such as certificates; it is closed with the client. It is an httpx
    client, which serves only this process, or a function that makes one for each process.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retry_for: float = 30,
        http: httpx.Client | Callable[[], httpx.Client] | None = None,
    ):
        self._session = _open_session(url, token, retry_for)
        self._connections = connections(http or _new_http)

    build = _blocking(_calls.build)
    submit = _blocking(_calls.submit)
    get = _blocking(_calls.get)
    wait = _blocking(_calls.wait)
    cancel = _blocking(_calls.cancel)
    feedback = _blocking(_calls.feedback)
    feedback_by_author = _blocking(_calls.feedback_by_author)
    files = _blocking(_calls.files)
    toolchains = _blocking(_calls.toolchains)
    batch = _blocking(_calls.batch)
    batch_results = _blocking(_calls.batch_results)
    grade = _blocking(_calls.grade)

    def close(self) -> None:
        if http := self._connections.to_close():
            http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _do(self, http: httpx.Client, step: httpx.Request | Pause) -> httpx.Response | None:
        if isinstance(step, httpx.Request):
            return http.send(step)
        time.sleep(step)
        return None

    def _run(self, steps: Steps[T]) -> T:
        http = self._connections.get()
        try:
            step = next(steps)
            while True:
                try:
                    outcome = self._do(http, step)
                except BaseException as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(outcome)
        except StopIteration as end:
            return cast(T, end.value)


class AsyncGate:
    """`Gate` for asyncio. Tasks may share it, and each event loop has its own connections."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retry_for: float = 30,
        http: httpx.AsyncClient | Callable[[], httpx.AsyncClient] | None = None,
    ):
        self._session = _open_session(url, token, retry_for)
        self._connections = connections(http or _new_async_http)

    build = _awaitable(_calls.build)
    submit = _awaitable(_calls.submit)
    get = _awaitable(_calls.get)
    wait = _awaitable(_calls.wait)
    cancel = _awaitable(_calls.cancel)
    feedback = _awaitable(_calls.feedback)
    feedback_by_author = _awaitable(_calls.feedback_by_author)
    files = _awaitable(_calls.files)
    toolchains = _awaitable(_calls.toolchains)
    batch = _awaitable(_calls.batch)
    batch_results = _awaitable(_calls.batch_results)
    grade = _awaitable(_calls.grade)

    async def aclose(self) -> None:
        if http := self._connections.to_close(asyncio.get_running_loop()):
            await http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _do(self, http: httpx.AsyncClient, step: httpx.Request | Pause) -> httpx.Response | None:
        if isinstance(step, httpx.Request):
            return await http.send(step)
        await asyncio.sleep(step)
        return None

    async def _run(self, steps: Steps[T]) -> T:
        http = self._connections.get(asyncio.get_running_loop())
        try:
            step = next(steps)
            while True:
                try:
                    outcome = await self._do(http, step)
                except GeneratorExit:  # the coroutine is being dropped, and may wait for nothing more
                    raise
                except BaseException as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(outcome)
        except StopIteration as end:
            return cast(T, end.value)
