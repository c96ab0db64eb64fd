"""Summary rows are in no list, but a programme that names one may quote its figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from engine.tables.cells import is_gap, word_key
from engine.tables.column import ABSENT, Column, Key, read_as
from engine.tables.table import Table, per_table

_MOST_VIEWS = 32
# To quote a row, every column is made again.
_MOST_CELLS = 200_000


@per_table
def quotable(table: Table) -> Mapping[int, Sequence[int]]:
    """Each summary row that has figures, with the columns whose labels set it apart from the data: "All ages"."""
    if not table.summary_rows or table.row_count * len(table.columns) > _MOST_CELLS:
        return {}
    found = {}
    for row in table.summary_rows:
        keys = [_key(column, row) for column in table.columns]
        amounts = [at for at, key in enumerate(keys) if key is not None and not isinstance(key, str)]
        if not amounts or len({table.columns[at].texts[row] for at in range(len(keys))} - {""}) < 2:
            continue
        words = [at for at, key in enumerate(keys[: amounts[-1]]) if isinstance(key, str)]
        own = [at for at in words if table.columns[at].code_of(keys[at] or "") is None]
        # A label that runs over several columns is named in any one of them, and so is a parent's own label.
        labels = list({keys[at]: at for at in own}.values())
        if not labels and table.columns[0].outline:
            labels = [sum(bool(column.outline) for column in table.columns)]
        if labels:
            found[row] = labels
    return found


def named_wholes(table: Table, named: Collection[tuple[int, str]]) -> frozenset[int]:
    """The quotable rows whose every label is among these pairs of a column and a word's key."""

    def is_named(row: int, place: int) -> bool:
        label = word_key(table.columns[place].texts[row])
        # The same label in an added column stands for the rows under it.
        places = (at for at, word in named if word == label and (at == place or not table.columns[at].outline))
        return any(word_key(table.columns[at].texts[row]) == label for at in places)

    wholes = quotable(table) if named else {}
    return frozenset(row for row, places in wholes.items() if all(is_named(row, place) for place in places))


def with_wholes(table: Table, rows: frozenset[int] | None = None) -> Table:
    """The table with these quotable rows as data, or with all of them."""
    rows = frozenset(quotable(table)) if rows is None else rows
    if not rows:
        return table
    views = _views(table)
    if (view := views.get(rows)) is None:
        skipped = tuple(row for row in table.summary_rows if row not in rows)
        columns = [_with_rows(column, rows) for column in table.columns]
        if len(views) >= _MOST_VIEWS:
            views.clear()
        view = views[rows] = replace(table, columns=columns, summary_rows=skipped, _derived={})
    return view


@per_table
def _views(table: Table) -> dict[frozenset[int], Table]:
    return {}


def _key(column: Column, row: int) -> Key | None:
    text = column.texts[row]
    if is_gap(text):
        return None
    amount = read_as(column.type, text, column.style) if column.type != "text" else None
    return word_key(text) if amount is None else amount


def _with_rows(column: Column, rows: Collection[int]) -> Column:
    keys = {column.texts[row]: key for row in rows if (key := _key(column, row)) is not None}
    keys |= {column.texts[row]: column.value(row).key for row in column.rows.tolist()}
    absent = [row for row, code in enumerate(column.codes.tolist()) if code == ABSENT and row not in rows]
    made = Column.from_keys(column.name, column.type, column.texts, keys, absent, column.style)
    return replace(column, amounts=made.amounts, words=made.words, codes=made.codes)
