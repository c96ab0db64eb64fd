"""Lessons from crowd workers' sentences about Wikipedia's tables, with the points in `train/reader/labels`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from random import Random
from typing import Any
from zlib import crc32

from engine.lexicon.words import STOP_WORDS, fold, match_key, singular, words_of
from engine.reader.points import FIGURES, NAMES, OPERATIONS, Filter, Point
from engine.reader.scenes.terms import FIXED, NOTHING, ROWS, Scene, Vectors, scene_of
from engine.tables.table import Table
from train.datasets.catalogue import load
from train.datasets.entry import Entry
from train.datasets.formats import read_pairs
from train.reader.lessons import (
    SETTINGS,
    TESTS,
    Lesson,
    Unteachable,
    anchor_at,
    column_or_time,
    member_term,
    ranked_by,
    tokens_in,
)

LABELS = Path(__file__).parents[1] / "labels" / "points.txt"
_FILTER = re.compile(r"([+-]?)([A-Z])(!=|>=|<=|[=<>^])([w#])(\d+)")
_NAMED = re.compile(r"is:([A-Z])(?:([=^])([w#])(\d+))?")
_LEAST_LIKENESS = 0.6


def key_of(table_id: str, sentence: str) -> str:
    return f"{crc32(' '.join([table_id, *sentence.lower().split()]).encode()):08x}"


def labelled(data: Path) -> Iterator[tuple[Entry, dict[str, str]]]:
    """Each table with its sentences' labels."""
    labels = dict(line.split(" ", 1) for line in LABELS.read_text(encoding="utf-8").splitlines())
    entries = {own.table_id: own for own in load("logicnlg", data, "train")}
    false: dict[str, list[str]] = {}
    for table_id, _, sentence in read_pairs(data / "tabfact"):
        false.setdefault(table_id, []).append(sentence)
    for table_id, entry in entries.items():
        keys = {own: key_of(table_id, own) for own in (*entry.sentences, *false.get(table_id, ()))}
        if found := {sentence: labels[key] for sentence, key in keys.items() if key in labels}:
            yield entry, found


def capitalised(sentence: str, table: Table, random: Random) -> str:
    """The training split is in lower case, where people give names capitals, and LogicNLG gives them to headers too."""
    texts = [text for own in table.columns if own.type == "text" for text in own.words[:60]]
    texts += [table.title, *(own.name for own in table.columns if random.random() < 0.5)]
    known = set(match_key(" ".join(texts))) - STOP_WORDS
    return " ".join(own[0].upper() + own[1:] if singular(own) in known else own for own in sentence.split())


def crowd_lesson(table: Table, sentence: str, label: str, vectors: Vectors) -> Lesson:
    scene = scene_of(table, sentence, vectors)
    labelling = _Labelling(scene, [own.span() for own in re.finditer(r"\S+", sentence)])
    try:
        points = [labelling.point(own.split()) for own in label.split("::")]
    except (IndexError, ValueError) as error:
        raise Unteachable("the label does not fit the sentence") from error
    points = sorted({own.anchor: own for own in reversed(points)}.values())
    return Lesson(scene, points, None if any(own.operation == "lacks" for own in points) else ())


@dataclass
class _Labelling:
    scene: Scene
    words: Sequence[tuple[int, int]]

    def point(self, parts: list[str]) -> Point:
        word, operation, *rest = parts
        if operation not in OPERATIONS:
            raise Unteachable(f"“{operation}” is no operation")
        point = Point(anchor_at(self.scene, self.words[int(word) - 1]), operation)
        if operation == "lacks":
            return point
        if operation in FIGURES and operation != "count" and point.anchor not in self.scene.literal_at:
            raise Unteachable("the figure is not read as one")
        settings: dict[str, Any] = {}
        filters = []
        for part in rest:
            side, name = (part[0], part[1:]) if part[0] in "+-" else ("both", part)
            if part in SETTINGS:
                settings.update([SETTINGS[part]])
            elif part in ("~", ">", ">=", "<", "<="):
                settings["hedge"] = TESTS.get(part, part)
            elif part.startswith("n="):
                settings["place"] = min(20, max(1, int(part[2:])))
            elif part.startswith("by:"):
                settings["by"] = ranked_by(self.scene, self._position(part[3:]))
            elif name in FIXED:
                filters.append(Filter(FIXED.index(name), side))
            elif name == "rows" or len(name) == 1:
                measure = ROWS if name == "rows" else column_or_time(self.scene, self._position(name))
                settings["other" if side == "-" or "measure" in settings else "measure"] = measure
            elif found := _NAMED.fullmatch(part):
                position = self._position(found[1])
                settings["by"] = ranked_by(self.scene, position)
                settings["stated"] = self._term(position, found[2] or "=", found[3] or "w", int(found[4] or word))
            elif found := _FILTER.fullmatch(part):
                term = self._term(position := self._position(found[2]), found[3], found[4], int(found[5]))
                column = column_or_time(self.scene, position) if self.scene.terms[term].literal else NOTHING
                filters.append(Filter(term, side, TESTS.get(found[3], "EQ"), column))
            else:
                raise Unteachable(f"“{part}” is no part of a point")
        if len({own.term for own in filters}) < len(filters):
            raise Unteachable("one term is in two filters")
        return self._as_taught(point._replace(filters=tuple(filters), **settings))

    def _as_taught(self, point: Point) -> Point:
        """As the other lessons have it, where the notation leaves a choice."""
        if point.operation in NAMES and not point.stated:
            raise Unteachable("nothing is named")
        point = point._replace(**{name: Point._field_defaults[name] for name in Point._fields if not point.has(name)})
        if point.operation in ("count", "all", "some") and point.measure == ROWS:
            point = point._replace(measure=NOTHING)
        if point.operation in ("best", "top") and not point.by:
            point = point._replace(by=ROWS)
        return point._replace(other=NOTHING) if point.other == point.measure else point

    def _position(self, letter: str) -> int:
        added = sum(bool(own.outline) for own in self.scene.table.columns)
        return range(added, len(self.scene.table.columns))[ord(letter) - ord("A")]

    def _term(self, position: int, test: str, source: str, number: int) -> int:
        names = {
            at: own
            for at, own in enumerate(self.scene.terms)
            if own.kind in ("member", "part") and position in own.columns
        }
        if source == "#":
            cell = self.scene.table.columns[position].texts[number - 1]
            opening = [at for at, own in names.items() if test == "^" and [fold(own.text)] == words_of(cell)[:1]]
            zeros = [at for at, own in enumerate(self.scene.terms) if own.literal and own.literal.amount == 0]
            found = zeros if cell == "0" else opening
            return found[0] if found else member_term(self.scene, position, cell)
        # A sign may stand apart from its figure.
        number += self.scene.text[slice(*self.words[number - 1])] in ("+", "-")
        tokens = set(tokens_in(self.scene, self.words[number - 1]))
        literal = next((self.scene.literal_at[at] for at in sorted(tokens) if at in self.scene.literal_at), NOTHING)
        if test not in ("=", "!=", "^"):
            names = {}
        if spelt := [at for at, own in names.items() if not tokens.isdisjoint(own.tokens)]:
            return max(spelt, key=lambda at: (len(names[at].tokens), names[at].kind == "member"))
        said = match_key(self.scene.text[self.words[number - 1][0] :])
        alike = [
            (max(_likeness(said[: len(key)], key), 0.9 * (said[0] in map(singular, own.words)) * (not literal)), at)
            for at, own in names.items()
            for key in [match_key(own.text)]
        ]
        best = max(alike, key=lambda pair: pair[0], default=(0, NOTHING))
        if best[0] >= (0.85 if literal else _LEAST_LIKENESS):
            return best[1]
        if not literal:
            raise Unteachable("a name was not retrieved")
        return literal


def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    return SequenceMatcher(None, " ".join(first), " ".join(second)).ratio()
