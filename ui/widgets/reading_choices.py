"""Widgets whose values are choices about how the open table is read."""

from collections.abc import Callable, Mapping
from typing import Any

from engine import Table
from ui.app.notices import reporting
from ui.app.workspace import Workspace
from ui.widgets.binding import tied


def choose(work: Workspace, changes: Mapping[str, Any] | None) -> None:
    """A choice that does not fit leaves the table as it is. None undoes them all."""
    with reporting("choosing"):
        work.choose({} if changes is None else {**work.table.choices, **changes})


def choosing(work: Workspace, name: str, value: object, changes: Callable[[Any], Mapping[str, Any]]) -> dict[str, Any]:
    """Arguments for a widget that always shows the table's own state, and so springs back from a refused choice."""
    return tied(f"reading-{name}", value, lambda chosen: choose(work, changes(chosen)))


def by_column(table: Table, choice: str) -> dict[str, str]:
    """A choice made in Python may spell a column's name in another case."""
    return {table.column(given).name: value for given, value in table.choices.get(choice, {}).items()}


def for_column(table: Table, choice: str, column: str, value: str | None) -> dict[str, Any]:
    """The change that gives one column this value, or with none leaves it to the reader."""
    return {choice: {name: own for name, own in {**by_column(table, choice), column: value}.items() if own}}
