"""Why a run failed, in words."""

import errno
import os
import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

from engine.errors import SortieError
from train.runs.processes import Process
from train.runs.records import last_lines

_FULL_DISK = "The disk is full. Free some space, then resume the run."
_LEAST_FREE_BYTES = 2**20
_EXCEPTION = re.compile(r"[\w.]+(Error|Exception)(: .*)?")


def cause_of_error(error: BaseException) -> str:
    # Libraries that are written in other languages pass on the system's words, and not its number.
    if any(os.strerror(code) in f"{error} {error.__cause__}" for code in (errno.ENOSPC, errno.EDQUOT)):
        return _FULL_DISK
    return error.message if isinstance(error, SortieError) else f"{type(error).__name__}: {error}".removesuffix(": ")


def cause_of_exit(status: int, log: Path) -> str:
    """Of a process that could not say it itself. A negative status is the signal that ended it."""
    if status >= 0:
        return _evident_cause(log) or f"Its process ended with exit code {status}. The log may say why."
    name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
    if name == "SIGKILL":
        return (
            "Its process was killed (SIGKILL). The system does that when memory runs out: "
            "close other applications and resume, or start a run with a lower micro_batch_size."
        )
    return f"Its process was ended by {name} ({signal.strsignal(-status)})."


def cause_of_vanishing(process: Process, log: Path) -> str:
    """Of a run that no process saw the end of."""
    if process.is_from_before_a_restart:
        return "The machine was restarted while the run was in progress."
    return _evident_cause(log) or (
        "Its process ended unexpectedly. It may have been killed, by someone or for want of memory."
    )


def _evident_cause(log: Path) -> str | None:
    with suppress(OSError):
        if shutil.disk_usage(log.parent).free < _LEAST_FREE_BYTES:
            return _FULL_DISK
    last = last_lines(log, 1)
    return last if _EXCEPTION.fullmatch(last) else None
