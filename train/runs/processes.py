"""The processes behind runs, and their queue: a numbered ticket each, which lapses with its process."""

from __future__ import annotations

import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from filelock import FileLock, Timeout

from engine.errors import SortieError
from engine.files import make_folder, write_json
from engine.models.catalogue import runs_folder

_SAME_MOMENT = 0.005

RUN_LOCK = "run.lock"


def rank() -> int:
    """This process's number under `accelerate launch` or `torchrun`. Number 0 speaks for them all."""
    given = os.environ.get("RANK", "")
    return int(given) if given.isdecimal() else 0


def is_one_of_several() -> bool:
    return "RANK" in os.environ


class Process(NamedTuple):
    """The system gives a dead process's id to a new one, so a process is known by when it began, too."""

    pid: int
    started: float
    booted: float
    host: str

    @classmethod
    def of(cls, pid: int | None = None) -> Process:
        """This one, unless another is named."""
        found = psutil.Process(pid or os.getpid())
        return cls(found.pid, found.create_time(), psutil.boot_time(), socket.gethostname())

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.Error, TypeError, ValueError, OverflowError):
            now = Process.of(self.pid)
            # Setting the clock moves both times on Linux, and only that of the boot elsewhere.
            shift = now.started - self.started
            is_same = min(abs(shift), abs(shift - now.booted + self.booted)) < _SAME_MOMENT
            return is_same and psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def is_from_before_a_restart(self) -> bool:
        return self.host == socket.gethostname() and self.started < psutil.boot_time()

    def kill(self) -> None:
        """With all that it started."""
        if self.pid != os.getpid() and self.is_alive:
            with suppress(psutil.Error):
                found = psutil.Process(self.pid)
                for process in (found, *found.children(recursive=True)):
                    with suppress(psutil.Error):
                        process.kill()


class QueueTicket(NamedTuple):
    path: Path
    run: Path
    holder: Process


def is_training(run: Path) -> bool:
    """Whether a process holds this run folder's lock."""
    if not (run / RUN_LOCK).exists():
        return False
    try:
        # Looking takes the lock for a moment, so two must not look at once.
        with FileLock(run / "look.lock", timeout=10), FileLock(run / RUN_LOCK, timeout=0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def tickets() -> list[QueueTicket]:
    """In order. The first one's run has its turn."""
    found = []
    for path in _paths():
        with suppress(OSError, ValueError, KeyError, TypeError):  # it was given back a moment ago, or is damaged
            stored = json.loads(path.read_bytes())
            ticket = QueueTicket(path, Path(stored["run"]), Process(**stored["holder"]))
            if ticket.holder.is_alive or is_training(ticket.run):
                found.append(ticket)
    return found


def ticket_of(run: Path) -> QueueTicket | None:
    return next((ticket for ticket in tickets() if ticket.run == run.resolve()), None)


@contextmanager
def changing_queue() -> Iterator[None]:
    """One thread of one process at a time, which may enter again."""
    try:
        make_folder(_folder())
        with FileLock(_folder() / "lock", is_singleton=True):
            yield
    except OSError as error:
        raise SortieError("run", f"Cannot write in {runs_folder()}: {error.strerror}.") from error


def take_ticket(run: Path, holder: Process) -> None:
    """For use while `changing_queue`."""
    standing = [ticket.path for ticket in tickets()]
    for path in set(_paths()) - set(standing):
        path.unlink(missing_ok=True)
    number = int(standing[-1].stem) + 1 if standing else 1
    write_json(_folder() / f"{number:09}.json", {"run": str(run.resolve()), "holder": holder._asdict()})


def _paths() -> list[Path]:
    return sorted(_folder().glob(f"{'[0-9]' * 9}.json"))


def _folder() -> Path:
    return runs_folder() / ".queue"
