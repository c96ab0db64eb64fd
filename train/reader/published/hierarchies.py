"""Figures that quote cells of HiTab's tables: in their authors' sentences, and in `train/reader/labels`."""

import re
from ast import literal_eval
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from random import Random

from engine.lexicon.words import STOP_WORDS, fold, stem, words_of
from engine.profile.layout.timeline import timeline
from engine.reader.points import Filter, Point
from engine.reader.scenes.literals import TIMES, Literal
from engine.reader.scenes.terms import TIME, Scene, Vectors, content_words, scene_of
from engine.reader.tiers.wholes import cells_holding
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table
from train.datasets.hitab import Place, Raw
from train.reader.lessons import Lesson, Unteachable, column_term, member_term

Quotation = tuple[Literal, Place]
QUOTATIONS = Path(__file__).parents[1] / "labels" / "quotations.txt"
_ADDRESS = re.compile(r"\{([A-Z])(\d+)\}")
# So many sentences have a wrong figure, or its size would be trusted too far.
_MISQUOTED = 0.4
_HEDGES = {
    "~": r"about|around|approximately|roughly|nearly|almost|close to|just \w+",
    "GT": "over|more than",
    "LT": "less than|under",
}


def quoted_cells(scene: Scene, sample: Raw) -> Iterator[Quotation]:
    """The figures that stand in one linked cell, or in just one cell and have too many digits to do so by chance."""
    links = sample["linked_cells"]["quantity_link"]
    marked = {place for own in links.values() for key in own if (place := _place(scene.table, *literal_eval(key)))}
    for literal in (own.literal for own in scene.terms if own.literal):
        if literal.kind in ("number", "proportion") and literal.amount:
            cells = list(cells_holding(scene.table, literal))
            is_telling = sum(map(str.isdigit, literal.text)) > 2 - literal.is_percentage
            cells = [own for own in cells if own in marked] or cells * is_telling
            if len(cells) == 1:
                yield literal, cells[0]


def written_sentences() -> dict[str, list[str]]:
    """By the id of their table."""
    tables = (own.splitlines() for own in QUOTATIONS.read_text(encoding="utf-8").split("== ")[1:])
    return {lines[0]: lines[1:] for lines in tables}


def with_figures(table: Table, sentence: str, vectors: Vectors, random: Random) -> tuple[Scene, list[Quotation]]:
    """A figure is put in for each address, at times that of another cell in its row or column."""
    whole, text, cells = with_wholes(table), "", {}
    words, *rest = _ADDRESS.split(sentence)
    for letter, row, following in zip(*[iter(rest)] * 3, strict=True):
        cell = _place(table, int(row) - 1, ord(letter) - ord("A"))
        if not cell or (amount := _amount(whole, cell)) is None:
            raise Unteachable("an address has no figure")
        if random.random() < _MISQUOTED / sentence.count("{"):
            other = (random.randrange(table.row_count), cell[1])
            other = other if random.random() < 0.75 else (cell[0], random.randrange(len(table.columns)))
            amount = _amount(whole, other) or amount
        text += words
        cells[len(text)], words = cell, following
        text += f"{abs(amount):,.0f}" if abs(amount) > 10 and random.random() < 0.25 else f"{abs(amount):,f}"
    scene = scene_of(table, text + words if random.random() < 0.6 else (text + words).lower(), vectors)
    literals = {scene.tokens[own.literal.start].start: own.literal for own in scene.terms if own.literal}
    if not all(start in literals and literals[start].kind == "number" for start in cells):
        raise Unteachable("a figure is not read as one")
    return scene, [(literals[start], cell) for start, cell in cells.items()]


def written(table: Table, sentence: str, vectors: Vectors, random: Random) -> Lesson:
    """Its words may compare or rank as well, but its other numbers claim nothing."""
    scene, quotations = with_figures(table, sentence, vectors, random)
    unclaimed = [at for at in scene.literal_at if scene.tokens[at].text[0].isdigit()]
    return Lesson(scene, [_quoting(scene, *own) for own in quotations], is_whole=False, unclaimed=unclaimed)


def _amount(table: Table, cell: Place) -> Decimal | None:
    column = table.columns[cell[1]]
    is_figure = column.type == "number" and cell[0] in column.rows and column.value(cell[0]).type == "number"
    return column.value(cell[0]).amount if is_figure else None


def _labels(table: Table) -> Sequence[int]:
    """The columns before the figures."""
    count = next((at for at, own in enumerate(table.columns) if own.type != "text"), 0)
    return range(max(1, count))


def _place(table: Table, row: int, column: int) -> Place | None:
    """Of a cell of the sheet."""
    source, added = table.as_read, sum(bool(own.outline) for own in table.columns)
    used = [at for at in range(max(map(len, source.grid))) if any(any(own[at : at + 1]) for own in source.grid)]
    return (
        (source.rows.index(row + 1), added + used.index(column)) if row + 1 in source.rows and column in used else None
    )


def _quoting(scene: Scene, literal: Literal, cell: Place) -> Point:
    table, (row, column) = scene.table, cell
    said = {stem(token.text) for token in scene.tokens if token.text not in STOP_WORDS}
    measure, filters = column_term(scene, column), dict[str, Filter]()
    times = [table.columns[at].texts[row] for at in timeline(table).positions]
    times += [table.columns[column].name] * (scene.terms[measure].kind == "spread")
    for at, term in enumerate(scene.terms):
        if (
            term.literal
            and term.literal.kind in TIMES
            and any(words_of(term.text)[0] in words_of(own) for own in times)
        ):
            filters["time"] = Filter(at, column=TIME)
    labels = [at for at in _labels(table) if table.columns[at].type == "text" and at not in timeline(table).positions]
    for at in labels:
        text, words = table.columns[at].texts[row], content_words(re.sub(r"\(.*?\)", "", table.columns[at].texts[row]))
        is_said = 2 * sum(stem(word) in said for word in words) >= max(1, len(words))
        is_needed = at == labels[-1] and row not in quotable(table)
        if text and (is_said or is_needed) and table.columns[at].outline != "section":
            filters[fold(text)] = Filter(member_term(scene, at, text))
    before = scene.text[: scene.tokens[literal.start].start].lower()
    hedge = next((own for own, words in _HEDGES.items() if re.search(rf"\b(?:{words}) \$?$", before)), "")
    return Point(literal.start, "figure", measure, filters=tuple(filters.values()), hedge=hedge)
