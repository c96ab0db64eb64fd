"""The main job, behind one interface for every system that writes descriptions."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from engine.description import Description
from engine.errors import SortieError
from engine.models.catalogue import DEFAULT_MODEL, RUN_MODEL, SETTINGS_FILE, SHIPPED, find_model
from engine.tables.table import Table
from engine.text.linking import link
from engine.text.template import Template

MOST_DESCRIPTIONS = 50


class System(Protocol):
    name: str

    def describe(self, table: Table, count: int, seed: int) -> list[Description]:
        """Up to `count` different descriptions."""

    def fill(self, table: Table, template: Template, seed: int) -> Description:
        """The template with a programme for each slot."""


def load_model(name: str | Path = DEFAULT_MODEL) -> System:
    """`name` is "sortie", a run's name, or a folder. A model is loaded once and shared."""
    folder = find_model(name).absolute()
    return _load(folder, (folder / SETTINGS_FILE).stat().st_mtime_ns if (folder / SETTINGS_FILE).exists() else 0)


@lru_cache(maxsize=3)
def _load(folder: Path, _modified: int) -> System:
    from engine.models.sortie import Sortie  # torch takes seconds to import

    own_name = folder.parent.name if folder.name == RUN_MODEL else folder.name
    return Sortie.load(folder, DEFAULT_MODEL if folder == SHIPPED else f"{DEFAULT_MODEL}:{own_name}")


def describe(
    table: Table,
    n: int = 5,
    *,
    template: str | None = None,
    columns: Sequence[str] | None = None,
    model: str | Path | System = DEFAULT_MODEL,
    seed: int = 0,
) -> list[Description]:
    """Up to `n` descriptions of the table, or the one that fills `template`.

    `columns` limits what they speak of, apart from columns that the template names.
    """
    if not 1 <= n <= MOST_DESCRIPTIONS:
        raise SortieError("limit", f"The number of descriptions must be between 1 and {MOST_DESCRIPTIONS}.")
    typed = None if template is None else Template.parse(template)
    view = table.with_columns([*columns, *_named_columns(typed, table)]) if columns else table
    system = load_model(model) if isinstance(model, (str, Path)) else model
    found = [system.fill(view, typed, seed)] if typed else system.describe(view, n, seed)
    # Traces count columns as the whole table does.
    return found if view is table else [description.on(table) for description in found]


def _named_columns(template: Template | None, table: Table) -> list[str]:
    mentions = link(template.text, table).mentions if template else []
    return [
        table.columns[at].name for mention in mentions if mention.kind in ("header", "cell") for at in mention.columns
    ]
