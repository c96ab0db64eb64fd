"""What is done to a run from outside: giving it its turn, stopping it and deleting it."""

import os
import shutil
import signal
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from engine.errors import SortieError
from engine.models.catalogue import CURRENT, real_name, runs_folder
from train.runs.processes import Process, changing_queue, is_training, rank, ticket_of, tickets
from train.runs.records import EARLY_STAGES, logger, logging_to
from train.runs.run import Run

_SECONDS_BETWEEN_LOOKS = 0.5

# The exit code of a command whose run was stopped, as a shell gives after Ctrl-C.
STOPPED = 130
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_ANSWER_EARLY = 3
_SECONDS_TO_DIE = 30


def queued_runs() -> list[Run]:
    """In order, beginning with the one whose turn it is."""
    return [Run(ticket.run) for ticket in tickets()]


@contextmanager
def in_turn(run: Run, waiting: Callable[[int], None] | None = None) -> Iterator[bool]:
    """Enters once the runs ahead have ended, or with False if this one is cancelled first.

    `waiting` hears how many are ahead.
    """
    with changing_queue():
        # Whoever launched this process took a ticket for it.
        if not ((ticket := ticket_of(run.folder)) and ticket.holder.pid == Process.of().pid):
            run.join_queue(Process.of())
    try:
        while (ahead := run.runs_ahead) and not run.is_asked_to_stop:
            if waiting:
                waiting(ahead)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        if run.is_asked_to_stop:
            with logging_to(run.log):
                logger.info("Cancelled in the queue.")
        yield not run.is_asked_to_stop
    except KeyboardInterrupt:
        if not is_training(run.folder):
            run.ask_to_stop()
        raise
    finally:
        with suppress(OSError):
            if ticket := ticket_of(run.folder):
                ticket.path.unlink()


@contextmanager
def handling_signals(handle: Callable[[int], None]) -> Iterator[None]:
    """Those that ask a process to end, but for any that is being ignored, as under nohup."""
    earlier = {number: found for number in _SIGNALS if (found := signal.getsignal(number)) != signal.SIG_IGN}
    for number in earlier:
        signal.signal(number, lambda number, _: handle(number))
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def stopping_on_signals(run: Run) -> AbstractContextManager[None]:
    """The run stops after its step, with a checkpoint. Before it trains, or on a second Ctrl-C, it is interrupted."""
    heard: list[int] = []

    def stop(number: int) -> None:
        heard.append(number)
        run.ask_to_stop()
        if heard.count(signal.SIGINT) > 1 or run.progress["stage"] in EARLY_STAGES:
            raise KeyboardInterrupt
        if number == signal.SIGINT and not rank():
            with suppress(OSError):  # not print, which this handler may have interrupted
                os.write(2, b"\nStopping after this step, with a checkpoint. Press Ctrl-C again to stop at once.\n")

    return handling_signals(stop)


def cancel(run: Run, patience: float | None = None) -> bool:
    """Asks the run to stop, and kills it if it has not within `patience` seconds. Returns whether it was killed.

    With no `patience`, it does not wait for a run that is training. One that is not has nothing to lose.
    """
    if not run.is_live:
        raise SortieError("run", f"The run “{run.name}” is not queued or running. It is {run.state}.")
    try:
        run.ask_to_stop()
    except OSError as error:
        raise SortieError("run", f"Cannot write in {run.folder}: {error.strerror}.") from error
    if patience != 0 and run.progress["stage"] in EARLY_STAGES:
        if _ends_within(run, _SECONDS_TO_ANSWER_EARLY):
            return False
        if run.progress["stage"] in EARLY_STAGES:
            patience = 0
    if patience is None or _ends_within(run, patience):
        return False
    for process in (run.process, ticket.holder if (ticket := ticket_of(run.folder)) else None):
        if process:
            process.kill()
    if not _ends_within(run, _SECONDS_TO_DIE):
        raise SortieError("run", f"The run “{run.name}” is asked to stop, but its process cannot be ended from here.")
    with logging_to(run.log):
        logger.info("Stopped by force.")
    return True


def _ends_within(run: Run, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while (is_live := run.is_live) and time.monotonic() < deadline:
        time.sleep(0.1)
    return not is_live


def delete_run(run: Run) -> None:
    """With its model, unless that is in use."""
    if run.folder.parent != runs_folder():
        raise SortieError("run", f"{run.folder} is not among Sortie's runs. Give a name that `sortie runs` lists.")
    with changing_queue():
        if reason := why_kept(run):
            raise SortieError("run", reason)
        remove_folder(run)


def why_kept(run: Run) -> str | None:
    if run.is_live:
        return f"The run “{run.name}” is {run.state}. Cancel it first."
    if run.model.exists() and real_name(CURRENT) == run.name:
        return f"“{run.name}” is the promoted model. Promote another or roll back first."
    return why_needed(run.model)


def why_needed(model: Path) -> str | None:
    for run in Run.all():
        with suppress(SortieError):  # a damaged run needs nothing
            base = run.path("base")
            if base and base.resolve() == model.resolve() and not run.model.exists():
                return f"The unfinished run “{run.name}” starts from this model. Finish or delete that one first."
    return None


def remove_folder(run: Run) -> None:
    """It leaves the list at once, however long its files take."""
    hidden = run.folder.rename(run.folder.with_name(f".deleted-{uuid.uuid4().hex}"))
    if hidden.is_symlink():
        hidden.unlink()
    else:
        shutil.rmtree(hidden, ignore_errors=True)
