"""From a grid of text to a table, by the reader's guesses and a person's choices."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from engine.display import counted
from engine.errors import SortieError
from engine.tables.assembly.columns import listed_rows, typed_table
from engine.tables.assembly.hidden import as_chosen, kept_columns, skipped_rows, with_doubts
from engine.tables.cells.shapes import clean
from engine.tables.choices import NO_CHOICES, Choices
from engine.tables.grids.rows import Rows
from engine.tables.grids.source import ALL_PARTS, Sheet, Source, part_name
from engine.tables.layout.blocks import Block, table_blocks, whole_block, without_side_box
from engine.tables.layout.headers import column_names, header_depth, header_tiers
from engine.tables.layout.margins import caption_count, comment_rows, line_text, table_end
from engine.tables.layout.outline import MOST_OUTLINED, Outline, indent_of, read_outline
from engine.tables.layout.worded_rows import unit_rows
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
