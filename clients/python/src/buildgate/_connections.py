"""Gives each process its own connections.

A forked child shares its parent's sockets. If both used one, each could read the answer that was meant for the other.
"""

import asyncio
import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import httpx

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)
Process = tuple[int, int]
Loop = asyncio.AbstractEventLoop | None

_ADVICE = "pass as http a function that makes the client, or make the gate's client in the process that uses it"

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_count_fork)


def _this_process() -> Process:
    """An id alone is not enough, since a descendant can be given that of a process which has ended."""
    return os.getpid(), _forks


class PerProcess(Generic[Http]):
    """Makes an httpx client for each process, and for each event loop, when it is first needed there."""

    def __init__(self, make: Callable[[], Http]) -> None:
        self._make: Callable[[], Http] = make
        # A parent's clients stay here unused, so that no finalizer in the child touches their sockets.
        self._made: dict[tuple[Process, Loop], Http] = {}

    def get(self, loop: Loop = None) -> Http:
        process = _this_process()
        if client := self._made.get((process, loop)):
            return client
        for owner, earlier in list(self._made):
            if owner == process and earlier and earlier.is_closed():
                self._made.pop((owner, earlier), None)
        # Of two threads that get here at once, both use the first one's client. A lock could be held at a fork.
        return self._made.setdefault((process, loop), self._make())

    def to_close(self, loop: Loop = None) -> Http | None:
        return self._made.get((_this_process(), loop))

    def __reduce__(self) -> tuple[Any, ...]:
        return PerProcess, (self._make,)


class Borrowed(Generic[Http]):
    """A caller's own httpx client. Its settings cannot be copied, so it serves only the process that gave it."""

    def __init__(self, client: Http) -> None:
        self._client: Http = client
        self._owner = _this_process()

    def get(self, loop: Loop = None) -> Http:
        if self._owner != _this_process():
            raise RuntimeError(f"this client's http belongs to the process that it was forked from: {_ADVICE}")
        return self._client

    def to_close(self, loop: Loop = None) -> Http | None:
        return self._client if self._owner == _this_process() else None

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a client with its own http cannot be pickled: {_ADVICE}")


def connections(http: Http | Callable[[], Http]) -> PerProcess[Http] | Borrowed[Http]:
    return PerProcess(http) if callable(http) else Borrowed(http)
