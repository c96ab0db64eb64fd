"""Progress bars on standard error, one for each stage of a long job."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn


@contextmanager
def bars(stages: Container[str] | None = None) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a listener for (stage, done, total). Only `stages` get a bar, if they are named."""
    columns = TextColumn("{task.description:<10}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    tasks: dict[str, TaskID] = {}
    with Progress(*columns, console=Console(stderr=True)) as progress:

        def advance(stage: str, done: int, total: int) -> None:
            if stages is None or stage in stages:
                if stage not in tasks:  # the steps from before a resume must not count towards its pace
                    tasks[stage] = progress.add_task(stage, completed=done, total=total)
                progress.update(tasks[stage], completed=done, total=total)

        yield advance
