"""In a table with wholes and sections, a figure is more likely one of its cells than a sum of some."""

from collections.abc import Iterator
from math import prod

from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells
from engine.language.syntax import ColumnRef, Constant, Node, call
from engine.lexicon.words import fold, words_of
from engine.profile.layout.timeline import timeline
from engine.reader.scenes.literals import Literal
from engine.reader.scopes import Scope, rows_of, within
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table, per_table

_MOST_CELLS, _MOST_LABELS = 60, 500
# That a figure is of one part, which the words name in a way that the reader missed.
_UNNAMED = 0.02
_ALL_QUOTED = 0.97


def is_laid_out_in_tiers(table: Table) -> bool:
    """As a statistical office's table is, whose figures are quoted more often than they are combined."""
    return len(quotable(table)) > 1 or any(own.outline or own.path for own in table.columns)


@per_table
def label_words(table: Table) -> frozenset[str]:
    """Those of the title, the headers and the rows' labels."""
    labelling = (own for at, own in enumerate(table.columns) if own.type == "text" or at in timeline(table).positions)
    labels = (text for own in labelling for text in own.texts[:_MOST_LABELS])
    return frozenset(words_of(" ; ".join([table.title, *(own.name for own in table.columns), *labels])))


def quotations(scope: Scope) -> Iterator[tuple[Node, float, str]]:
    """Each cell that the filters leave, with how likely it is meant and the labels that the words did not give."""
    table = scope.scene.table
    if not (quotable(table) or is_laid_out_in_tiers(table)) or scope.gaps:
        return
    whole = with_wholes(table)
    cells = evaluate(scope.figures, whole, {})
    assert isinstance(cells, Cells)
    if len(cells.column.codes) > table.row_count or not len(cells.rows):
        return
    named = (scope.scene.terms[own.term] for own in scope.filters if own.test == "EQ")
    given = {term.columns[0]: fold(term.text) for term in named if term.kind == "member"}
    before = table.columns[: min(scope.scene.terms[scope.measure].columns, default=0)]
    # That a cell's label in each open column is the one meant. A section, such as "percent", is seldom spelt out.
    shares = {
        at: 1 / count if column.outline == "section" or count == 1 else _UNNAMED
        for at, column in enumerate(before)
        if column.type == "text" and at not in given
        for count in [len(set(whole.columns[at].codes[cells.rows].tolist()))]
    }
    found = []
    for row in sorted(cells.rows.tolist(), key=lambda row: row not in quotable(table))[:_MOST_CELLS]:
        labels = {at: text for at in shares if (text := table.columns[at].texts[row])}
        implied = {*given.values(), *(fold(table.columns[at].texts[row]) for at in quotable(table).get(row, ()))}
        unsaid = {fold(text): shares[at] for at, text in labels.items() if fold(text) not in implied}
        tests = [(ColumnRef(table.columns[at].name), call("EQ", Constant(text))) for at, text in labels.items()]
        rows = rows_of([*scope.tests, *(tests if len(cells.rows) > 1 or row in quotable(table) else ())])
        found.append((within(scope.amounts(scope.measure), rows), prod(unsaid.values()), " ".join(unsaid)))
    is_mean = scope.point.how in ("avg", "median") and not (scope.known and scope.known.combine == "average")
    scale = min(1, _ALL_QUOTED / sum(weight for _, weight, _ in found)) / (2 if is_mean and found[1:] else 1)
    yield from ((programme, weight * scale, name) for programme, weight, name in found)


def cells_holding(table: Table, literal: Literal) -> Iterator[tuple[int, int]]:
    """The row and column of each that rounds to this figure, at any scale that the table might count in."""
    assert literal.amount is not None
    amount, slack = (literal.amount * 100, 2) if literal.kind == "proportion" else (literal.amount, literal.step / 2)
    scales = literal.scales
    for at, column in enumerate(with_wholes(table).columns):
        for row in column.rows.tolist() if column.type == "number" else ():
            if (value := column.value(row)).type == "number":
                if any(abs(abs(value.amount) * own - abs(amount)) <= slack for own in scales):
                    yield row, at
