"""From a grid of text to a table, by the reader's guesses and a person's choices."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import zip_longest

from engine.display import counted
from engine.errors import SortieError
from engine.tables.cells import clean
from engine.tables.choices import NO_CHOICES, ROLES, TYPES, Choices, one_of
from engine.tables.column import Column
from engine.tables.column_types import type_column
from engine.tables.column_types.conventions import conventions_of
from engine.tables.column_types.doubts import slip_doubts
from engine.tables.column_types.units import row_unit_doubts
from engine.tables.derived.periods import gives_dates
from engine.tables.grids.nesting import MOST_OUTLINED
from engine.tables.grids.sheet import ALL_PARTS, Rows, Sheet, Source, part_name
from engine.tables.layout.blocks import (
    Block,
    caption_count,
    comment_rows,
    line_text,
    table_blocks,
    table_end,
    whole_block,
    without_side_box,
)
from engine.tables.layout.headers import column_names, header_depth, header_tiers
from engine.tables.layout.hidden import as_chosen, kept_columns, skipped_rows, with_doubts
from engine.tables.layout.outline import Outline, indent_of, read_outline, unit_rows, worded_summaries
from engine.tables.layout.totals import find_totals
from engine.tables.table import Table
from engine.tables.values import fold

# The rows that titles and the header are judged by.
_OPENING = 100
# The columns in which an indent is looked for.
_LABELS = 12
_COMMENTS_NOTED = 10
_NO_HEADER = "There is no header. Few sentences can be written until the columns have names: add a row of them."


def table_from_sheet(
    given: Sheet, title: str | None = None, name: str = "The table", choices: Choices = NO_CHOICES
) -> Table:
    """Finds the table in a sheet as people keep it. `name` is for messages."""
    whole = Rows.of(given.grid)
    shown = as_chosen(whole, given.hidden, choices.hidden)
    given, block = _chosen_block(given, shown, choices, name)
    width, box = (len(block.columns), []) if given.is_records else without_side_box(block.of(shown))
    block = block._replace(columns=block.columns[:width])
    sheet, start = Rows(shown.columns[block.columns.start : block.columns.stop]), block.rows.start
    end = block.rows.stop if given.is_records else start + table_end(block.of(shown))
    places = _without(range(start, end), sheet.rows_of([""] * len(sheet.columns)) if sheet else ())
    comments = [] if given.is_records else comment_rows(sheet, places, choices.header or given.marked_header)
    places = _without(places, comments)
    places = _without(places, skipped_rows(given.hidden, choices.hidden))
    if not places:
        raise SortieError("table", f"{name} is empty.")
    marked = [number for number in given.marked_header if number - 1 in places[:_OPENING]]
    stated = marked or None if choices.header is None else choices.header
    top = _top(sheet, places, stated, name)
    captions = [*filter(None, [clean(given.caption)]), *(line_text(sheet[place]) for place in places[:top])]
    places = places[top:]
    rows, numbers = sheet.taken(places).without_empty_columns(), _numbered(places[:_OPENING])

    opening = rows[:_OPENING]
    depth, is_guess = header_depth(opening) if stated is None else (len({*stated} & {*numbers}), False)
    if marked and choices.header is None and not given.is_records:
        depth = max(depth, header_depth(opening).rows)  # Markdown can mark only one row
    header = opening[:depth]
    repeats = [at for row in header for at in rows.rows_of(row) if at >= depth]
    kept = _without(range(depth, len(rows)), repeats)
    if not kept:
        raise SortieError("table", f"{name} has a header but no rows.")

    notes = [*given.notes, *(f"Left out, above the header: {caption}" for caption in captions[title is None :])]
    notes += [f"Left out, below the table: {line_text(row)}" for row in sheet[end : block.rows.stop] if any(row)]
    notes += [f"Left out, as a comment: {line_text(sheet[place])}" for place in comments[:_COMMENTS_NOTED]]
    notes += [f"Left out, beside the table: {line}" for line in box]
    if repeats:
        notes.append("Rows that repeat the header are left out.")
    if depth != 1:
        notes.append(f"The header is rows {listed_rows(numbers[:depth])}." if depth else _NO_HEADER)
    doubts = []
    if is_guess:
        doubts.append(
            f"Row {numbers[0]} is read as {'the header' if depth else 'data'}, but could be "
            f"{'data' if depth else 'the header'}. Choose the header row, or none, to settle it."
        )
    body = _without(places[depth:], [places[at] for at in repeats])
    outline = flat = Outline(rows.taken(kept))
    grid: Sequence[Sequence[str]] = whole
    if len(body) <= MOST_OUTLINED and not given.is_records:
        grid = _indented(given.grid, whole)
        labels = [at for at in block.columns if any(shown.columns[at].taken(places[:_OPENING]))][:2]
        in_file = kept_columns(whole, given.hidden, choices.hidden)
        indents = [[indent_of(grid[place][in_file[at]]) for place in body] for at in labels if grid is not whole]
        outline = read_outline(header[-1][0] if header else "", flat.body, indents)
    given = replace(given, grid=grid if outline.levels or outline.headings or outline.parents else whole)
    source = Source.within(given, tuple(numbers[:depth]), _numbered(body), choices)
    title = "".join(captions[:1]) if title is None else title
    tiers = header_tiers(header)
    if choices.totals != ():
        tiers += [outline.body[at] for at in range(unit_rows(outline.body)) if at not in outline.headings]
    elif outline.headings or outline.parents:
        outline = flat
    paths = list(zip(*tiers, strict=True)) if depth and tiers[1:] else []
    table = typed_table(column_names(header, len(rows.columns)), outline, title, source, notes, doubts, paths)
    return with_doubts(replace(table, source=source))


def _chosen_block(given: Sheet, cells: Rows, choices: Choices, name: str) -> tuple[Sheet, Block]:
    """The table that is meant, and the sheet with its tables among the file's sheets."""
    is_one = given.is_records or bool(given.marked_header)
    blocks = [whole_block(cells)] if is_one else table_blocks(cells)
    if given.part > len(blocks):
        raise SortieError(
            "usage", f"{name} has no sheet or table “{choices.sheet}”. It has {counted(len(blocks), 'table')}."
        )
    if len(blocks) == 1:
        return given, blocks[0]
    part = given.part or 1
    if part != ALL_PARTS and choices.header and choices.header[-1] - 1 not in blocks[part - 1].rows:
        part = next((at for at, own in enumerate(blocks, 1) if choices.header[-1] - 1 in own.rows), part)
    block = whole_block(cells) if part == ALL_PARTS else blocks[part - 1]
    if not isinstance(given, Source):  # which names them already
        names = [part_name(given.name, at) for at in (*range(1, len(blocks) + 1), ALL_PARTS)]
        own = part_name(given.name, part)
        note = f"The sheet holds {len(blocks)} tables, and “{own}” is read. "
        note += f"Choose another as a sheet, such as “{names[part == 1]}”."
        listed = [each for sheet in given.sheet_names or [""] for each in (names if sheet == given.name else [sheet])]
        notes = [*given.notes[:1], note, *given.notes[1:]] if given.name else [note, *given.notes]
        given = replace(given, name=own, sheet_names=listed, notes=notes)
    return replace(given, part=part), block


def _indented(raw: Sequence[Sequence[str]], cleaned: Rows) -> Sequence[Sequence[str]]:
    """The clean cells with their indents, which a table needs when it is read again."""
    if len(raw) > 2 * MOST_OUTLINED or not any(cell[:1].isspace() for row in raw for cell in row[:_LABELS]):
        return cleaned
    grid = list(cleaned)
    for row, given in zip(grid, raw, strict=True):
        row[:_LABELS] = [
            cell and " " * indent_of(own) + cell
            for cell, own in zip_longest(row[:_LABELS], given[:_LABELS], fillvalue="")
        ]
    return grid


def table_from_rows(
    header: Sequence[str], body: Sequence[Sequence[str]], title: str, notes: Sequence[str] = ()
) -> Table:
    """Types a table whose header is known and whose rows are as wide as it."""
    names = column_names([list(map(clean, header))], len(header))
    rows = Rows.of(body)
    source = Source(grid=(), header_rows=(1,), rows=range(2, len(rows) + 2))
    return typed_table(names, Outline(rows), title, source, notes, ())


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

    if (choices.header, choices.hidden) != (source.choices.header, source.choices.hidden) and (
        choices.types or choices.roles or choices.totals or choices.profile.columns
    ):
        bare = read(Choices(choices.header, hidden=choices.hidden))
        names, rows = {fold(column.name) for column in bare.columns}, set(bare.as_read.rows)
        choices = replace(
            choices,
            totals=choices.totals and tuple(row for row in choices.totals if row in rows),
            types=tuple(pair for pair in choices.types if fold(pair[0]) in names),
            roles=tuple(pair for pair in choices.roles if fold(pair[0]) in names),
            profile=choices.profile.within(names),
        )
    return read(choices).with_title(table.title)


def _top(sheet: Rows, places: Sequence[int], header: Sequence[int] | None, name: str) -> int:
    """How many of the rows that are not blank stand above the table."""
    if not header:
        return caption_count(list(sheet.taken(places[:_OPENING]).without_empty_columns()), places[:_OPENING])
    for number in (header[0], header[-1]):
        if number - 1 not in places:
            cause = "is blank" if number <= places[-1] else f"is past the table's last row, {places[-1] + 1}"
            raise SortieError("usage", f"{name}: row {number} cannot be the header, as it {cause}.")
    return places.index(header[0] - 1)


def _without(places: Sequence[int], dropped: Sequence[int]) -> Sequence[int]:
    """A run stays a range, which costs nothing however long it is."""
    gone = set(dropped)
    kept = [place for place in places if place not in gone] if gone else places
    return range(kept[0], kept[-1] + 1) if kept and kept[-1] - kept[0] < len(kept) else kept


def _numbered(places: Sequence[int]) -> Sequence[int]:
    return range(places.start + 1, places.stop + 1) if isinstance(places, range) else [place + 1 for place in places]


def typed_table(
    own_names: Sequence[str],
    outline: Outline,
    title: str,
    source: Source,
    notes: Sequence[str],
    doubts: Sequence[str],
    paths: Sequence[tuple[str, ...]] = (),
) -> Table:
    choices, added = source.choices, len(outline.levels)
    names = [*_level_names(outline, own_names), *own_names]
    body = Rows([*(level.texts for level in outline.levels), *outline.body.columns])
    cells, kinds = body.columns, [*(level.kind for level in outline.levels), *[""] * len(own_names)]
    types = _by_position(choices.types, names, "type", TYPES)
    roles = _by_position(choices.roles, names, "role", ROLES)

    as_text = dict.fromkeys(range(added), "text") | types

    def columns_without(skipped: Sequence[int]) -> list[tuple[Column, list[str]]]:
        conventions = conventions_of(cells, skipped, choices, source.origin)
        typed = body.for_each_column(
            lambda at, texts: type_column(names[at], texts, skipped, conventions, as_text.get(at))
        )
        return [(replace(own, outline=kind), notes) for (own, notes), kind in zip(typed, kinds, strict=True)]

    if choices.totals is None:
        summary_rows = sorted({*worded_summaries(own_names, outline.body), *outline.headings})
    else:
        summary_rows = _chosen_totals(source)
    typed = columns_without(summary_rows)
    if choices.totals is None:
        columns = [column for column, _ in typed]
        sums, guesses = find_totals(outline, columns, summary_rows)
        if sums and len(sums) + len(summary_rows) < len(body):
            summary_rows = sorted([*summary_rows, *sums])
            typed = columns_without(summary_rows)
        for row in guesses[:3]:
            reading = "a total, but could be data" if row in sums else "data, but could be a total"
            doubts = [*doubts, f"Row {source.rows[row]} is read as {reading}. Choose the rows of totals to settle it."]

    notes = [*doubts, *notes]
    if summary_rows:
        listed = listed_rows([source.rows[row] for row in summary_rows])
        notes.append(f"Totals and subheadings take no part in programmes: row {listed} of the file.")
    notes += [note for _, column_notes in typed for note in column_notes]
    columns = [replace(column, role=roles[at]) if at in roles else column for at, (column, _) in enumerate(typed)]
    for at, path in enumerate(paths, added):
        columns[at] = replace(columns[at], path=path)
    among_columns = slip_doubts(columns[added:], source.rows) | row_unit_doubts(columns[added:])
    for at, doubt in ((at + added, doubt) for at, doubt in among_columns.items()):
        if at not in types and not columns[at].doubt:
            notes.append(f"Column “{names[at]}” {doubt}")
            columns[at] = replace(columns[at], doubt=notes[-1])
    table = Table(title, columns, tuple(summary_rows), tuple(notes), " ".join(doubts), chosen=choices.profile)
    _check_profile(table)
    return table


def _level_names(outline: Outline, taken: Sequence[str]) -> list[str]:
    """The sheet's own columns keep theirs."""
    groups = sum(level.kind == "group" for level in outline.levels)
    wanted = ["section"] * (len(outline.levels) - groups) + ["group", *["subgroup"] * groups][:groups]
    names: list[str] = []
    for name in wanted:
        options = (name, f"row {name}", *(f"{name} {copy}" for copy in range(2, len(taken) + len(wanted) + 2)))
        options = options if name not in names else options[2:]
        names.append(next(own for own in options if own not in (*names, *map(fold, taken))))
    return names


def _check_profile(table: Table) -> None:
    chosen = table.chosen
    for name in chosen.columns:
        table.position(name)
    figures = (*(name for name, _ in (*chosen.units, *chosen.combine)), *(chosen.spread or ()), chosen.main)
    for name in filter(None, figures):
        if table.column(name).type not in ("number", "duration"):
            raise SortieError("usage", f"“{name}” holds no figures, so it is no measure. Choose its type first.")
    if chosen.time and not gives_dates([table.column(name) for name in chosen.time]):
        raise SortieError(
            "usage",
            "The columns that were chosen to date the rows do not give a date. Name a date, or a year, month and day.",
        )
    if chosen.spread:
        first, last = map(table.position, chosen.spread)
        if first >= last or len({column.type for column in table.columns[first : last + 1]}) > 1:
            raise SortieError("usage", "“spread” must be a run of columns of figures, from left to right.")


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


def listed_rows(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
