"""What a call can raise. A failed build is a result, not an error."""

from .types import Refusal


class GateError(Exception):
    """A call got no answer that it could return."""

    key: str | None = None
    """After `build` or `batch`, the idempotency key. The same call with it finds what may still be running."""


class Refused(GateError):
    """The gate did not take the request. `refusal` has its whole answer."""

    def __init__(self, refusal: Refusal) -> None:
        # The one argument lets the error be pickled, as a pool of processes does.
        super().__init__(refusal)
        self.refusal = refusal
        self.reason = refusal["reason"]

    def __str__(self) -> str:
        return f"{self.reason}: {self.refusal['detail']}"


class Unreachable(GateError):
    """The gate could not be reached, or the answer was another service's or to another request. A submission may have been taken."""
