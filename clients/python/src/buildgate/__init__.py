"""A client for buildgate, which builds and tests model-written code in a sandbox."""

from .clients import AsyncGate, Gate
from .errors import GateError, Refused, Unreachable
from .replies import files_in
from .rounds import AsyncRounds, Rounds
from .types import Batch, BatchResult, Build, Case, Checker, File, Submission, Tests
from .verdicts import bad_checker

__all__ = [
    "AsyncGate",
    "AsyncRounds",
    "Batch",
    "BatchResult",
    "Build",
    "Case",
    "Checker",
    "File",
    "Gate",
    "GateError",
    "Refused",
    "Rounds",
    "Submission",
    "Tests",
    "Unreachable",
    "bad_checker",
    "files_in",
]
