"""A run's record in run.json, progress.json and log.txt, and why it failed, in words."""

import errno
import json
import logging
import os
import re
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from engine.errors import SortieError, check_format
from engine.files import write_json
from train.runs.processes import Process, rank

RUN_FORMAT = 2
RUN_FILE = "run.json"
Input = Literal["snapshot", "data", "base", "backbone"]
INPUTS: tuple[Input, ...] = ("snapshot", "data", "base", "backbone")

PROGRESS_FILE = "progress.json"
CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE = "checkpoint.safetensors", "selector-checkpoint.safetensors"
# A run that ends in one of these loses nothing, and may be slow to answer.
EARLY_STAGES = ("Starting", "Preparing", "Labelling")
# The stage of a run that was asked for its labels alone.
LABELLED = "Labelled"

_NUMBER = (int, float)
_WRITTEN = {"text": str, "agrees": bool}
# A step, and a number for each of the losses that its system has.
_POINT = {"step": _NUMBER, ...: _NUMBER}
_CHECK = {"step": int, "loss": _NUMBER, "right": int, "slots": int}
_SHAPES: dict[str, Any] = {
    **dict.fromkeys(("stage", "error", "device", "checked_on", "counted"), str),
    **dict.fromkeys(("done", "total", "step", "steps", "kept_step", "dropped"), int),
    **dict.fromkeys(("seconds_a_step", "examples_a_second"), _NUMBER),
    **{part: [{"before": _WRITTEN, "after": _WRITTEN}] for part in ("corrections", "validation")},
    "losses": [_POINT],
    "selector_losses": [_POINT],
    "checks": [_CHECK],
    "selector_checks": [_CHECK],
    "variety": dict.fromkeys(("distinct", "of", "tables"), _NUMBER),
    "selector": dict.fromkeys(("rejected", "checked", "offered_before", "offered_after"), int),
    "process": {"pid": int, "started": _NUMBER, "booted": _NUMBER, "host": str},
}

logger = logging.getLogger("train")
_MOST_BYTES_READ = 200_000

_FULL_DISK = "The disk is full. Free some space, then resume the run."
_LEAST_FREE_BYTES = 2**20
_EXCEPTION = re.compile(r"[\w.]+(Error|Exception)(: .*)?")


@dataclass(frozen=True)
class RunSettings:
    recipe: dict[str, Any]
    # Each is absolute, or lies in the run's folder. `backbone` is a pretrained model's folder that the recipe names.
    snapshot: str | None = None
    data: str | None = None
    base: str | None = None
    backbone: str | None = None
    # Both stay with a run that travels.
    id: str | None = None
    name: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {"format": RUN_FORMAT, **asdict(self)}

    def write(self, folder: Path) -> None:
        write_json(folder / RUN_FILE, self.to_json())


def read_settings(folder: Path) -> RunSettings:
    try:
        return parse_settings((folder / RUN_FILE).read_bytes())
    except OSError as error:
        raise SortieError("run", f"The run is damaged: its {RUN_FILE} cannot be read ({error.strerror}).") from error


def parse_settings(content: bytes) -> RunSettings:
    try:
        stored = json.loads(content)
        check_format(stored["format"], RUN_FORMAT, "This run", "run")
        texts = {key: stored.get(key) for key in (*INPUTS, "id", "name")}
        if not isinstance(stored["recipe"], dict) or not all(isinstance(text, str | None) for text in texts.values()):
            raise TypeError
        return RunSettings(stored["recipe"], **texts)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise SortieError("run", f"The run is damaged: its {RUN_FILE} is not as Sortie writes it.") from error


def leads_outside(path: str) -> bool:
    """Whether a path could leave the folder that it is read in, on any system."""
    strictest = PureWindowsPath(path)
    return bool(strictest.anchor) or ".." in strictest.parts or path.startswith("~")


def read_progress(folder: Path) -> dict[str, Any]:
    """Whatever is damaged is left out."""
    try:
        stored = dict(json.loads((folder / PROGRESS_FILE).read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        stored = {}
    sound = {key: value for key, value in stored.items() if _fits(value, _SHAPES.get(key, object))}
    return {"stage": "Waiting", "done": 0, "total": 1, "losses": [], **sound}


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(entry, shape[0]) for entry in value)
    if isinstance(shape, dict):
        if not isinstance(value, dict):
            return False
        shapes = {**dict.fromkeys(value, shape.get(..., object)), **shape}
        return all(_fits(value.get(key), part) for key, part in shapes.items() if key is not ...)
    return isinstance(value, shape)


def last_lines(log: Path, count: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _MOST_BYTES_READ))
            lines = file.read().decode(errors="replace").rstrip().split("\n")
    except OSError:
        return ""
    # A download's progress bar writes over its own line.
    return "\n".join(line.rstrip().rpartition("\r")[2] for line in lines[-count:])


@contextmanager
def logging_to(log: Path) -> Iterator[None]:
    """Every process appends to the one file, and all but the first only say what went wrong."""
    with _handling(logging.FileHandler(log, encoding="utf-8", errors="backslashreplace")):
        yield


@contextmanager
def echoing(log: Path) -> Iterator[None]:
    """Prints the lines too, unless standard output is the log already."""
    is_log = log.exists() and os.path.samestat(log.stat(), os.fstat(sys.stdout.fileno()))
    with _handling(logging.NullHandler() if is_log else logging.StreamHandler(sys.stdout)):
        yield


@contextmanager
def _handling(handler: logging.Handler) -> Iterator[None]:
    speaker = f"process {rank()}: " if rank() else ""
    handler.setFormatter(logging.Formatter(f"%(asctime)s {speaker}%(message)s", "%Y-%m-%d %H:%M:%S"))
    handler.setLevel(logging.WARNING if rank() else logging.INFO)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        with suppress(OSError):  # the disk may be full
            handler.close()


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
