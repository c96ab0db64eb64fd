"""From a grid of text to a table, by the reader's guesses and a person's choices."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import compress

from engine.errors import SortieError
from engine.tables.cells import clean, clean_rows
from engine.tables.choices import MAX_HEADER_ROWS, TYPES, Choices, one_of
from engine.tables.column import Column
from engine.tables.column_types import type_column
from engine.tables.conventions import conventions_of
from engine.tables.headers import column_names, header_depth
from engine.tables.margins import caption_count, line_text, table_end
from engine.tables.roles import ROLES
from engine.tables.source import Grid, Sheet, Source
from engine.tables.summaries import worded_summaries
from engine.tables.sums import summed_rows
from engine.tables.table import Table
from engine.tables.values import fold

NO_CHOICES = Choices()


def table_from_sheet(
    given: Sheet, title: str | None = None, name: str = "The table", choices: Choices = NO_CHOICES
) -> Table:
    """Finds the table in a sheet as people keep it. `name` is for messages."""
    sheet = clean_rows(given.grid)
    end = len(sheet) if given.is_records else table_end(sheet)
    numbers = list(compress(range(1, end + 1), map(any, sheet)))
    if not numbers:
        raise SortieError("table", f"{name} is empty.")
    marked = [number for number in given.marked_header if number <= end and any(sheet[number - 1])]
    stated = marked or None if choices.header is None else choices.header
    top = _top(sheet, numbers, stated, name)
    captions = [*filter(None, [clean(given.caption)]), *(line_text(sheet[number - 1]) for number in numbers[:top])]
    numbers = numbers[top:]
    rows = _without_empty_columns(list(filter(any, sheet[numbers[0] - 1 : end])))

    depth, is_guess = header_depth(rows) if stated is None else (len({*stated} & {*numbers[:MAX_HEADER_ROWS]}), False)
    if marked and choices.header is None and not given.is_records:
        depth = max(depth, header_depth(rows).rows)  # Markdown can mark only one row
    header, body, body_numbers = rows[:depth], rows[depth:], numbers[depth:]
    if any(row in body for row in header):
        kept = [row not in header for row in body]
        body, body_numbers = list(compress(body, kept)), list(compress(body_numbers, kept))
    if not body:
        raise SortieError("table", f"{name} has a header but no rows.")

    notes = [*given.notes, *(f"Left out, above the header: {caption}" for caption in captions[title is None :])]
    notes += [f"Left out, below the table: {line_text(row)}" for row in sheet[end:] if any(row)]
    if len(body) < len(rows) - depth:
        notes.append("Rows that repeat the header are left out.")
    if depth != 1:
        notes.append(f"The header is rows {_listed(numbers[:depth])}." if depth else "There is no header.")
    doubts = []
    if is_guess:
        doubts.append(
            f"Row {numbers[0]} is read as {'the header' if depth else 'data'}, but could be "
            f"{'data' if depth else 'the header'}. Choose the header row, or none, to settle it."
        )
    source = Source.within(replace(given, grid=sheet), tuple(numbers[:depth]), body_numbers, choices)
    title = "".join(captions[:1]) if title is None else title
    table = _typed(column_names(header, len(rows[0])), body, title, source, notes, doubts)
    return replace(table, source=source)


def table_from_rows(
    header: Sequence[str], body: Sequence[Sequence[str]], title: str, notes: Sequence[str] = ()
) -> Table:
    """Types a table whose header is known and whose rows are as wide as it."""
    names = column_names([list(map(clean, header))], len(header))
    rows = [list(map(clean, row)) for row in body]
    return _typed(names, rows, title, Source(grid=(), header_rows=(1,), rows=range(2, len(rows) + 2)), notes, ())


def reread(table: Table, choices: Choices) -> Table:
    """The table's sheet under these choices, which replace the earlier ones.

    A new header renames columns and moves rows, so choices for those that are gone are dropped.
    """
    source = table.as_read
    choices = replace(choices, sheet=source.choices.sheet, encoding=source.choices.encoding)
    if table.source is None and choices.header is None:
        choices = replace(choices, header=(1,))  # its header was known, and is no matter for guessing

    def read(chosen: Choices) -> Table:
        return table_from_sheet(source, choices=chosen)

    if choices.header != source.choices.header and (choices.types or choices.roles or choices.totals):
        bare = read(Choices(choices.header))
        names, rows = {fold(column.name) for column in bare.columns}, set(bare.as_read.rows)
        choices = replace(
            choices,
            totals=choices.totals and tuple(row for row in choices.totals if row in rows),
            types=tuple(pair for pair in choices.types if fold(pair[0]) in names),
            roles=tuple(pair for pair in choices.roles if fold(pair[0]) in names),
        )
    return read(choices).with_title(table.title)


def _top(sheet: Grid, numbers: Sequence[int], header: Sequence[int] | None, name: str) -> int:
    """How many of the rows that are not blank stand above the table."""
    if not header:
        opening = numbers[:100]
        return caption_count(_without_empty_columns([sheet[number - 1] for number in opening]), opening)
    for number in (header[0], header[-1]):
        if number not in numbers:
            cause = "is blank" if number < numbers[-1] else f"is past the table's last row, {numbers[-1]}"
            raise SortieError("usage", f"{name}: row {number} cannot be the header, as it {cause}.")
    return numbers.index(header[0])


def _without_empty_columns(rows: Grid) -> Grid:
    used = [at for at in range(len(rows[0])) if any(row[at] for row in rows)]
    return rows if len(used) == len(rows[0]) else [[row[at] for at in used] for row in rows]


def _columns(rows: Grid) -> Grid:
    """A few rows at a time, while their cells are in the processor's cache."""
    columns: Grid = [[] for _ in rows[0]] if rows else []
    for start in range(0, len(rows), 256):
        for column, texts in zip(columns, zip(*rows[start : start + 256], strict=True), strict=True):
            column += texts
    return columns


def _typed(
    names: Sequence[str], body: Grid, title: str, source: Source, notes: Sequence[str], doubts: Sequence[str]
) -> Table:
    choices = source.choices
    cells = _columns(body)
    types = _by_position(choices.types, names, "type", TYPES)
    roles = _by_position(choices.roles, names, "role", ROLES)

    def columns_without(skipped: Sequence[int]) -> list[tuple[Column, list[str]]]:
        conventions = conventions_of(cells, skipped, choices, source.origin)
        return [
            type_column(name, texts, skipped, conventions, types.get(at))
            for at, (name, texts) in enumerate(zip(names, cells, strict=True))
        ]

    summary_rows = worded_summaries(names, body, cells) if choices.totals is None else _chosen_totals(source)
    typed = columns_without(summary_rows)
    if choices.totals is None:
        sums, guesses = summed_rows([column for column, _ in typed], summary_rows)
        if sums:
            summary_rows = sorted([*summary_rows, *sums])
            typed = columns_without(summary_rows)
        for row in guesses[:3]:
            reading = "a total, but could be data" if row in sums else "data, but could be a total"
            doubts = [*doubts, f"Row {source.rows[row]} is read as {reading}. Choose the rows of totals to settle it."]

    notes = [*doubts, *notes]
    if summary_rows:
        listed = _listed([source.rows[row] for row in summary_rows])
        notes.append(f"Totals and subheadings take no part in programmes: row {listed} of the file.")
    notes += [note for _, column_notes in typed for note in column_notes]
    columns = [replace(column, role=roles[at]) if at in roles else column for at, (column, _) in enumerate(typed)]
    return Table(title, columns, tuple(summary_rows), tuple(notes), " ".join(doubts))


def _chosen_totals(source: Source) -> list[int]:
    row_of = {number: at for at, number in enumerate(source.rows)}
    totals = source.choices.totals or ()
    for number in totals:
        if number not in row_of:
            extent = f"{source.rows[0]} to {source.rows[-1]}"
            raise SortieError("usage", f"Row {number} cannot be a total: it is not among the table's rows, {extent}.")
    if len(totals) == len(row_of):
        raise SortieError("usage", "Every row is marked as a total, which leaves no data.")
    return [row_of[number] for number in totals]


def _by_position(
    chosen: Sequence[tuple[str, str]], names: Sequence[str], what: str, allowed: Sequence[str]
) -> dict[int, str]:
    positions = {fold(name): at for at, name in enumerate(names)}
    found = {}
    for name, choice in chosen:
        if fold(name) not in positions:
            nearest = names[positions[get_close_matches(fold(name), positions, n=1, cutoff=0)[0]]]
            raise SortieError("name", f"There is no column “{name}” to give a {what}. The nearest is “{nearest}”.")
        found[positions[fold(name)]] = one_of(f"The {what} of “{name}”", choice, allowed)
    return found


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
