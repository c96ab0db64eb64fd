"""Lessons that quote cells of HiTab's tables: in their authors' sentences, and in ones made from the cells' paths."""

import re
from collections.abc import Sequence
from random import Random

from engine.lexicon.words import STOP_WORDS, fold, stem, words_of
from engine.profile.layout.timeline import timeline
from engine.reader.points import Filter, Point
from engine.reader.scenes.literals import TIMES
from engine.reader.scenes.terms import TIME, Scene, Vectors, content_words, scene_of
from engine.reader.tiers.wholes import cells_holding
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.table import Table
from train.datasets.hitab import Place, Raw
from train.reader.lessons import Lesson, Unteachable, anchor_at, column_term, member_term

# A row's words, its column's and the figure. With capitals, those of a second cell.
_FRAMES = (
    "among {r}, {c} was {f}|{f} of {r} were {c}|{f} of {c} were in {r}|for {c}, {r} accounted for {f}|"
    "the {c} for {r} stood at {f}|in {c}, {r} reached {f}|{r} ({f}) stood out among {c}|"
    "{f} of {c} reported {r}|at {f}, {r} was notable for {c}|there were {f} {r} among {c}|"
    "the proportion of {r} who were {c} was {f}|{r} had {c} of {f}|the rate of {r} among {c} was {f}|"
    "{f} of {r} were {c}, compared with {F} of {R}|among {r}, {f} were {c} and {F} were {C}|"
    "for {c}, {r} ({f}) was followed by {R} ({F})|the figure for {r} was {f} for {c} and {F} for {C}|"
    "{r} and {R} had {c} of {f} and {F}, respectively|{r} differed between {c} and {C} ({f} versus {F})"
).split("|")
_HEDGES = {
    "~": r"about|around|approximately|roughly|nearly|almost|close to|just \w+",
    "GT": "over|more than",
    "LT": "less than|under",
}


def authored(table: Table, sample: Raw, vectors: Vectors) -> Lesson:
    """Only the figures that stand in a cell are taught, so the sentence may have other points."""
    scene, links = scene_of(table, sample["sub_sentence"], vectors), sample["linked_cells"]
    linked = {fold(str(text)) for own in links["entity_link"].values() for one in own.values() for text in one.values()}
    marked = {place for own in links["quantity_link"].values() for key in own if (place := _place(table, key))}
    points = []
    for term in scene.terms:
        if term.literal and term.literal.kind in ("number", "proportion"):
            cells = list(cells_holding(table, term.literal))
            cells = [own for own in cells if own in marked] or (cells if sum(map(str.isdigit, term.text)) > 1 else [])
            if len(cells) == 1:
                before = scene.text[: scene.tokens[term.tokens[0]].start]
                hedge = next((own for own, words in _HEDGES.items() if re.search(rf"\b(?:{words}) \$?$", before)), "")
                points.append(_quoting(scene, term.tokens[0], cells[0], linked)._replace(hedge=hedge))
    if not points:
        raise Unteachable("it quotes no cell")
    return Lesson(scene, points, is_whole=False)


def made_up(table: Table, vectors: Vectors, random: Random) -> Lesson:
    whole, frame = with_wholes(table), random.choice(_FRAMES)
    figures = [at for at, own in enumerate(whole.columns) if at > _labels(table)[-1] and own.type == "number"]
    figures = [at for at in figures if len(whole.columns[at].rows) > 1 and at not in timeline(table).positions]
    if len(figures) < 2:
        raise Unteachable("the table has too few figures")
    column, other = random.sample(figures, 2)
    row = random.choice(whole.columns[column].rows.tolist())
    near = random.choice(
        [own for own in whole.columns[column].rows.tolist() if own != row and abs(own - row) < 4] or [row]
    )
    cells = {"f": (row, column), "F": (near, column) if "{R}" in frame else (row, other)}
    paths = {
        "r": _row_path(table, row),
        "R": _row_path(table, near),
        **{key: table.columns[at].path or [table.columns[at].name] for key, at in (("c", column), ("C", other))},
    }
    for first, second in ("rR", "cC"):
        paths[second] = [own for own in paths[second] if own not in paths[first]] or paths[second][-1:]
    words = {key: _spoken(path, random) for key, path in paths.items()}
    text, spans = "", {}
    for piece, key in re.findall(r"([^{]*)(?:\{(\w)\})?", frame):
        text += piece
        if key in cells:
            spans[key] = (len(text), len(text) + 1)
        text += _figure(whole, cells[key], random) if key in cells else words.get(key, "")
    scene = scene_of(table, text.capitalize() if random.random() < 0.4 else text, vectors)
    return Lesson(scene, [_quoting(scene, anchor_at(scene, span), cells[key], set()) for key, span in spans.items()])


def _figure(table: Table, cell: Place, random: Random) -> str:
    """Of about the cell's size."""
    column = table.columns[cell[1]]
    is_figure = cell[0] in column.rows and column.value(cell[0]).type == "number"
    amount = abs(float(column.value(cell[0]).amount)) * random.uniform(0.5, 1.5) if is_figure else random.uniform(2, 95)
    return f"{amount:,.0f}" if amount > 100 else f"{amount:.{random.randint(0, 1)}f}{random.choice(('%', ''))}"


def _labels(table: Table) -> Sequence[int]:
    """The columns before the figures."""
    count = next((at for at, own in enumerate(table.columns) if own.type != "text"), 0)
    return range(max(1, count))


def _row_path(table: Table, row: int) -> list[str]:
    own = (table.columns[at] for at in _labels(table) if table.columns[at].outline != "section")
    return list(dict.fromkeys(filter(None, (column.texts[row] for column in own))))


def _spoken(path: Sequence[str], random: Random) -> str:
    """As people do, it leaves out brackets, some outer labels and some words."""
    kept = [own for own in path[:-1] if random.random() < 0.75] + list(path[-1:])
    kept = [re.sub(r" ?\(.*?\)", "", own) or own for own in random.sample(kept, len(kept))]
    kept = [" ".join([word for word in own.split() if len(own) < 20 or random.random() < 0.8][:8]) for own in kept]
    return random.choice((" ", " in ", " for ", " with ")).join(kept)


def _place(table: Table, key: str) -> Place | None:
    """Of a cell that HiTab gives as "(18, 1)"."""
    row, column = map(int, re.findall(r"\d+", key))
    source, added = table.as_read, sum(bool(own.outline) for own in table.columns)
    used = [at for at in range(max(map(len, source.grid))) if any(any(own[at : at + 1]) for own in source.grid)]
    return (
        (source.rows.index(row + 1), added + used.index(column)) if row + 1 in source.rows and column in used else None
    )


def _quoting(scene: Scene, anchor: int, cell: Place, linked: set[str]) -> Point:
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
        is_said = fold(text) in linked or 2 * sum(stem(word) in said for word in words) >= max(1, len(words))
        is_needed = at == labels[-1] and row not in quotable(table)
        if text and (is_said or is_needed) and table.columns[at].outline != "section":
            filters[fold(text)] = Filter(member_term(scene, at, text))
    return Point(anchor, "figure", measure, filters=tuple(filters.values()))
