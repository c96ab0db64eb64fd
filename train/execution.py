"""Carrying out a run in this process."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial

from filelock import Timeout

from engine.errors import SortieError
from train.runs.labels import discard_copies, keep_labels
from train.runs.processes import Process, rank, ticket_of
from train.runs.records import EARLY_STAGES, LABELLED, cause_of_error, logger, logging_to
from train.runs.run import Listener, Run

_SECONDS_BETWEEN_REPORTS = 0.5
_STEPS_TO_TELL_THE_PACE = 3


class _Stopped(BaseException):
    """Asked for before training began, so there is nothing to save."""


def train_run(run: Run, listener: Listener | None = None) -> None:
    """Trains, or resumes, and leaves the model in `run.model`. `listener` hears (stage, done, total).

    It does not wait for the queue. A run that is cancelled meanwhile returns with no model.
    """
    _carry_out(run, _train, listener)


def label_run(run: Run, listener: Listener | None = None) -> None:
    """Goes only as far as the labels, which is what an export needs."""
    _carry_out(run, _label, listener)


def _train(run: Run, report: Listener) -> None:
    """Goes on from the last checkpoint, if there is one. A run that is asked to stop leaves one, and no model."""
    from train.generators.course import train_generator  # torch takes seconds to import
    from train.loop.team import Team, explaining_memory
    from train.loop.training_set import load_training_set
    from train.sortie.course import train_sortie

    team = Team(run.recipe.precision)
    with explaining_memory(run.recipe, run.path("base")):
        with team.leader_first():
            training_set = load_training_set(run, partial(report, "Labelling"))
        (train_generator if run.recipe.writes_free_text else train_sortie)(run, training_set, team, report)
    team.disband_at_exit()
    if not rank() and run.model.exists():
        discard_copies(run)
        logger.info("Finished.")


def _label(run: Run, report: Listener) -> None:
    keep_labels(run, partial(report, "Labelling"))
    run.report(stage=LABELLED)
    logger.info("The labels are ready.")


def _carry_out(run: Run, work: Callable[[Run, Listener], None], listener: Listener | None) -> None:
    with _held(run), logging_to(run.log):
        try:
            if not run.model.exists():
                _begin(run)
                report = _Reporter(run, listener)
                report("Preparing", 0, 1)
                work(run, report)
        except (_Stopped, KeyboardInterrupt) as interruption:
            logger.info("Stopped.")
            run.report(process=None)
            if isinstance(interruption, KeyboardInterrupt):
                raise
        except Exception as error:
            cause = cause_of_error(error)
            if not (rank() and run.is_asked_to_stop):  # then it has only lost the first process
                run.report_failure(cause)
            logger.error("Failed: %s", cause, exc_info=not isinstance(error, SortieError))
            raise
        else:
            run.report(process=None)


def _held(run: Run) -> AbstractContextManager[object]:
    try:
        return nullcontext() if rank() else run.lock(timeout=2).acquire()
    except Timeout:
        raise SortieError("run", f"The run “{run.name}” is in progress in another process.") from None
    except OSError as error:
        raise SortieError("run", f"Cannot write in {run.folder}: {error.strerror}.") from error


def _begin(run: Run) -> None:
    if rank():
        return
    # Joining the queue has done this already, and a cancel since then must stand.
    if not ((ticket := ticket_of(run.folder)) and ticket.holder.is_alive):
        run.forget_ending()
    run.report(error=None, process=Process.of()._asdict())
    with suppress(SortieError):  # the loop will say what is wrong with the recipe
        logger.info("Starting from %s.", run.recipe.base or "a new model")


class _Reporter:
    """Passes on how far the run is, and times its steps."""

    def __init__(self, run: Run, listener: Listener | None) -> None:
        self.run, self.listener = run, listener
        self.stage, self.written = "", 0.0
        self.first_step: tuple[int, float] | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        changes: dict[str, object] = {"stage": stage, "done": done, "total": total}
        if stage == "Training":
            changes |= {"step": done, "steps": total, **self._pace(done)}
        elif stage == "Labelling" and done == total:  # the model is loaded next, which may mean a download
            changes = {"stage": "Preparing", "done": 0, "total": 1}
        is_due = time.monotonic() - self.written > _SECONDS_BETWEEN_REPORTS
        if is_due or stage != self.stage or done == total or self.run.is_asked_to_stop:
            self.stage, self.written = stage, time.monotonic()
            self.run.report(**changes)
        if self.listener:
            self.listener(stage, done, total)
        if stage in EARLY_STAGES and not rank() and self.run.is_asked_to_stop:
            raise _Stopped

    def _pace(self, step: int) -> dict[str, float]:
        """Of this process's steps alone. Until it has some, the pace from before a resume stands."""
        first, since = self.first_step = self.first_step or (step, time.monotonic())
        is_known = step - first >= _STEPS_TO_TELL_THE_PACE
        return {"seconds_a_step": (time.monotonic() - since) / (step - first)} if is_known else {}
