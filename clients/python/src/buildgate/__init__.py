"""A client for buildgate, which builds and tests model-written code in a sandbox."""

from .clients import AsyncGate, Gate
from .errors import GateError, Refused, Unreachable
from .replies import files_in
from .rounds import AsyncRounds, Rounds
from .types import Batch, BatchResult, Build, Case, File, Submission

__all__ = [
    "AsyncGate",
    "AsyncRounds",
    "Batch",
    "BatchResult",
    "Build",
    "Case",
    "File",
    "Gate",
    "GateError",
    "Refused",
    "Rounds",
    "Submission",
    "Unreachable",
    "files_in",
]
