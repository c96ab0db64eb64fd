"""Run folders: making one, starting its process, and reading how far it is. Needs no torch."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from engine.descriptions.training_data import read_snapshot
from engine.errors import SortieError
from engine.files import new_folder, write_atomically, write_json
from engine.models.catalogue import RUN_MODEL, find_model, real_name, require_free_name, runs_folder
from train.datasets import at_hand, data_folder, data_set
from train.recipes import Recipe
from train.runs.processes import (
    RUN_LOCK,
    Process,
    changing_queue,
    is_one_of_several,
    is_training,
    rank,
    take_ticket,
    ticket_of,
    tickets,
)
from train.runs.records import (
    PROGRESS_FILE,
    RUN_FILE,
    Input,
    RunSettings,
    cause_of_vanishing,
    logger,
    logging_to,
    read_progress,
    read_settings,
)

Listener = Callable[[str, int, int], None]
State = Literal["queued", "running", "finished", "failed", "stopped"]
# Windows has no sessions. There, a console of its own keeps a run from this one's Ctrl-C and from its closing.
_APART = 0


if sys.platform == "win32":
    _APART = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def create(
        cls, recipe: Recipe, *, snapshot: Path | None = None, data: Path | None = None, name: str | None = None
    ) -> Run:
        """Checks the inputs and makes the folder. `snapshot` holds corrections, and `data` the public data sets."""
        recipe = replace(recipe, base=real_name(recipe.base))
        inputs = checked_inputs(recipe, snapshot, data)
        with changing_queue():
            name = name or _unused_name()
            require_free_name(name, "run")
            with new_folder(runs_folder() / name) as scratch:
                RunSettings(asdict(recipe), **inputs, id=uuid.uuid4().hex, name=name).write(scratch)
        return cls(runs_folder() / name)

    @classmethod
    def open(cls, name: str | Path) -> Run:
        """`name` is a run's name or its folder."""
        if listed := [run for run in cls.all() if run.name == name]:
            return listed[0]
        if os.path.isfile(Path(name) / RUN_FILE):  # noqa: PTH113, since Path's raises for a name that is too long
            return cls(Path(name).resolve())
        raise SortieError("run", f"There is no run “{name}”.")

    @classmethod
    def all(cls) -> list[Run]:
        """Damaged ones too, beginning with the last to change."""
        return sorted(map(cls, runs_folder().glob("[!.]*/")), key=lambda run: (run._changed(), run.name), reverse=True)

    @property
    def name(self) -> str:
        return self.folder.name

    def _changed(self) -> float:
        for name in (PROGRESS_FILE, RUN_FILE):
            with suppress(OSError):
                return (self.folder / name).stat().st_mtime
        return 0

    @property
    def model(self) -> Path:
        return self.folder / RUN_MODEL

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def settings(self) -> RunSettings:
        return read_settings(self.folder)

    @property
    def recipe(self) -> Recipe:
        recipe, backbone = Recipe.from_settings(self.settings.recipe), self.path("backbone")
        if not backbone:
            return recipe
        # A copy that came with an export is deleted at the end, so the model must hold it.
        whole = {"merge": True} if backbone.is_relative_to(self.folder) and "merge" in recipe.backbone else {}
        return replace(recipe, backbone={**recipe.backbone, "name": str(backbone), **whole})

    def path(self, setting: Input) -> Path | None:
        return self.folder / found if (found := getattr(self.settings, setting)) else None

    def lock(self, timeout: float = 0) -> FileLock:
        """Held by the process that trains. The system lets go of it if that process dies."""
        return FileLock(self.folder / RUN_LOCK, timeout=timeout)

    @property
    def progress(self) -> dict[str, Any]:
        """`stage`, `done` and `total`; `losses` so far; then `corrections` and `validation`, or an `error`."""
        progress = read_progress(self.folder)
        # When one of several processes fails, the others only learn that it is gone, so the earliest counts.
        with suppress(OSError, ValueError):
            earliest = min(self._failures(), key=lambda path: path.stat().st_mtime_ns)
            progress["error"] = earliest.read_text(encoding="utf-8")
        return progress

    def report(self, **changes: Any) -> None:
        if not rank():
            write_json(self.folder / PROGRESS_FILE, {**read_progress(self.folder), **changes})

    def report_failure(self, cause: str) -> None:
        """If the disk is too full even for this, the run is later found to have vanished."""
        with suppress(OSError):
            write_atomically(self.folder / f"failure-{rank()}.txt", cause.encode(errors="replace"))
            self.report(error=cause, process=None)

    def _failures(self) -> list[Path]:
        return list(self.folder.glob("failure-*.txt"))

    def forget_ending(self) -> None:
        # A process that was started with this one may have failed already.
        since = Process.of().started if is_one_of_several() else float("inf")
        for path in self._failures():
            if path.stat().st_mtime < since:
                path.unlink()
        (self.folder / "stop").unlink(missing_ok=True)

    @property
    def is_live(self) -> bool:
        """Whether it is queued or running."""
        return is_training(self.folder) or (not self.model.exists() and ticket_of(self.folder) is not None)

    @property
    def runs_ahead(self) -> int:
        queue = [ticket.run for ticket in tickets()]
        return queue.index(self.folder.resolve()) if self.folder.resolve() in queue else 0

    @property
    def state(self) -> State:
        if not self.is_live:
            ended: State = "finished" if self.model.exists() else "failed" if self.cause else "stopped"
            if not self.is_live:  # or else it began while it was being looked at
                return ended
        return "queued" if self.runs_ahead and not is_training(self.folder) else "running"

    @property
    def cause(self) -> str | None:
        """Why it failed, if it is not live."""
        try:
            Recipe.from_settings(self.settings.recipe)
        except SortieError as damage:
            return damage.message
        error: str | None = self.progress.get("error")
        if not error and not self.is_asked_to_stop and (process := self.process):
            return cause_of_vanishing(process, self.log)
        return error

    @property
    def process(self) -> Process | None:
        """The one that last took the run up, unless it has said how that ended."""
        stored = read_progress(self.folder).get("process")
        return Process(*(stored[name] for name in Process._fields)) if stored else None

    @property
    def is_asked_to_stop(self) -> bool:
        """The loop then writes a checkpoint and returns."""
        return (self.folder / "stop").exists()

    def ask_to_stop(self) -> None:
        (self.folder / "stop").touch()

    def launch(self, labels_only: bool = False) -> None:
        """Trains, or resumes, in a process of its own that outlives this one, after the runs launched before it."""
        if self.model.exists():
            return
        packages = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        with changing_queue(), self.log.open("ab") as log:
            self.require_idle()
            process = subprocess.Popen(
                # -P keeps a train.py in the user's folder from shadowing this package.
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "train.runs.supervisor",
                    str(self.folder),
                    *["--labels-only"] * labels_only,
                ],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(packages)},
                start_new_session=True,
                creationflags=_APART,
            )
            self.join_queue(Process.of(process.pid))
        threading.Thread(target=process.wait, daemon=True).start()

    def require_idle(self) -> None:
        if self.is_live:
            raise SortieError("run", f"The run “{self.name}” is queued or in progress already.")

    def join_queue(self, holder: Process) -> None:
        with changing_queue(), logging_to(self.log):
            self.require_idle()
            self.forget_ending()
            take_ticket(self.folder, holder)
            self.report(stage="Starting", done=0, total=1, error=None, process=holder._asdict())
            logger.info("Joined the queue at place %d.", self.runs_ahead + 1)


def _unused_name() -> str:
    stem = datetime.now().strftime("run-%Y%m%d-%H%M")
    names = (stem if copy == 1 else f"{stem}-{copy}" for copy in range(1, 10_000))
    return next(name for name in names if not (runs_folder() / name).exists())


def checked_inputs(recipe: Recipe, snapshot: Path | None, data: Path | None) -> dict[str, str | None]:
    """Their absolute paths, as run.json has them."""
    base = find_model(recipe.base) if recipe.base else None
    if data is not None and not data.is_dir():
        raise SortieError("data", f"There is no folder {data}.")
    if recipe.datasets:
        require_at_hand(recipe.datasets, data := data or data_folder())
    if snapshot is not None:
        whole = read_snapshot(snapshot)
        if recipe.base and not (
            recipe.datasets or whole.to_fill("train").examples or whole.rejected("train").rejections
        ):
            raise SortieError("data", "The snapshot has no training example: each is for validation, or has no slot.")
    pretrained = Path(os.path.expanduser(str(recipe.backbone.get("name", ""))))  # noqa: PTH111
    is_folder = not base and recipe.backbone.get("name") and os.path.isdir(pretrained)  # noqa: PTH112
    paths = {"snapshot": snapshot, "data": data, "base": base, "backbone": pretrained if is_folder else None}
    return {key: str(path.absolute()) if path else None for key, path in paths.items()}


def require_at_hand(datasets: Sequence[str], data: Path) -> None:
    if missing := [name for name in datasets if data_set(str(name)).name not in at_hand(data)]:
        getting = " && ".join(f"sortie data get {name}" for name in missing)
        raise SortieError("data", f"This run needs {' and '.join(missing)}, which {data} lacks. Run: {getting}")
