"""Lessons from Logic2Text's gold forms, on Wikipedia's tables and in its crowd workers' words."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from random import Random

from engine.errors import SortieError
from engine.language.logic2text import Form, parse_form
from engine.lexicon.words import fold, match_key
from engine.reader.points import FIGURES, NAMES, Filter, Point
from engine.reader.scenes.terms import NOTHING, ROWS, TIME, Scene, Vectors, scene_of
from engine.tables.derived.embedded import embedded_number
from engine.tables.table import Table
from train.reader.lessons import Lesson, Unteachable, column_or_time, ranked_by

_TESTS = {"eq": "EQ", "not_eq": "NEQ", "greater": "GT", "less": "LT", "greater_eq": "GEQ", "less_eq": "LEQ"}
# The word that makes each kind of claim, which the forms do not mark.
_ANCHORS = {
    "all": r"all|every|each|always|both|none",
    "most": r"most|majority|mostly|usually|mainly",
    "only": r"only|one|sole",
    "more": r"more|less|fewer|before|after|prior|better|worse|earlier|later|\w{3,}er|\w{3,}ed",
    "same": r"same|both|equal\w*",
}
_HEDGES = {"~": r"about|around|approximately|roughly|nearly|almost", "GT": r"over|than", "GEQ": "least"}


def formed_lesson(table: Table, sentence: str, form: str, vectors: Vectors, random: Random) -> Lesson:
    """At times its figures and names become gaps."""
    try:
        tree = parse_form(form)
        scene = scene_of(table, sentence, vectors)
        points = _Translation(scene).points(tree)
    except (SortieError, ValueError) as error:
        raise Unteachable("the form does not fit the table") from error
    points = list({point.anchor: point for point in points}.values())
    return with_a_gap(Lesson(scene, points), random) if random.random() < 0.25 else Lesson(scene, points)


def with_a_gap(lesson: Lesson, random: Random) -> Lesson:
    """In place of one point's answer, if it has only one point."""
    scene, point = lesson.scene, lesson.points[0]
    answer = point.stated or scene.literal_at.get(point.anchor, NOTHING)
    tokens = [at for at in scene.terms[answer].tokens if at >= point.anchor]
    is_asked = point.operation in (*FIGURES, *NAMES) and not (point.denied or point.hedge not in ("", "~"))
    if len(lesson.points) > 1 or not (is_asked and tokens) or tokens != list(range(point.anchor, tokens[-1] + 1)):
        return lesson
    text = f"{scene.text[: scene.tokens[tokens[0]].start]}[ENT1]{scene.text[scene.tokens[tokens[-1]].end :]}"
    gapped = scene_of(scene.table, text, scene.vectors)
    places = {(term.kind, term.columns, term.text): at for at, term in enumerate(gapped.terms)}

    def moved(at: int) -> int:
        return places[scene.terms[at].kind, scene.terms[at].columns, scene.terms[at].text]

    try:
        filters = tuple(own._replace(term=moved(own.term), column=moved(own.column)) for own in point.filters)
        stated = gapped.literal_at[point.anchor] if point.stated else NOTHING
        measure, other, by = map(moved, (point.measure, point.other, point.by))
    except KeyError:
        return lesson
    point = point._replace(measure=measure, other=other, by=by, stated=stated, filters=filters)
    return lesson._replace(scene=gapped, points=[point])


@dataclass
class _Translation:
    scene: Scene

    def points(self, form: Form) -> list[Point]:
        name, (first, *others) = form.name, form.arguments
        if name == "and":
            return self._joined(first, others[0])
        if name == "only":
            return [Point(self._word("only"), "count", filters=self._filters(first))]
        family, _, test = name.partition("_")
        if family in ("all", "most"):
            tested = self._filter(others[0], test, others[1], "+")
            return [Point(self._word(family), family, filters=(*self._filters(first), tested))]
        second = others[0]
        if first.arguments and second.arguments and name in ("greater", "less", "eq"):
            operation = "same" if name == "eq" else "more"
            return [self._sides(Point(self._word(operation), operation, low=name == "less"), first, second)]
        if name not in ("eq", "round_eq") or not first.arguments or second.arguments:
            raise Unteachable("the form is of no kind that is taught")
        return [self._stating(first, second.name)]

    def _joined(self, first: Form, second: Form) -> list[Point]:
        if first.name == "only":
            points = self.points(second)
            if any(own.operation == "which" for own in points):
                return [own._replace(operation="only") if own.operation == "which" else own for own in points]
            return [*self.points(first), *points]
        points = self.points(first)
        try:
            return [*points, *self.points(second)]
        except Unteachable:
            if points[0].operation in ("more", "same", "difference"):
                return points  # its form gives the two figures, which the words need not
            raise

    def _stating(self, form: Form, stated: str) -> Point:
        name, (rows, *rest) = form.name, form.arguments
        if name == "hop":
            return self._hop(rows, rest[0], stated)
        if name == "diff":
            point = self._figure(stated.lstrip("-"), "difference")._replace(low=stated.startswith("-"))
            return self._sides(point, rows, rest[0])
        if name == "count":
            return self._figure(stated, "count")._replace(filters=self._filters(rows))
        measure, filters = self._column(rest[0]), self._filters(rows)
        if name in ("sum", "avg"):
            how = "avg" if name == "avg" else "total"
            return self._figure(stated, "figure")._replace(measure=measure, filters=filters, how=how)
        if not name.endswith(("max", "min")):
            raise Unteachable("the form is of no kind that is taught")
        place, low = min(20, int(rest[1].name)) if rest[1:] else 1, name.endswith("min")
        point = (
            self._named(rest[0], stated, "name") if measure == TIME else self._figure(stated, "best")._replace(by=ROWS)
        )
        return point._replace(measure=measure, filters=filters, place=place, low=low)

    def _hop(self, rows: Form, column: Form, stated: str) -> Point:
        if "arg" in rows.name:
            scope, measure, *place = rows.arguments
            return self._named(column, stated, "name")._replace(
                measure=self._column(measure),
                filters=self._filters(scope),
                low=rows.name.endswith("min"),
                place=min(20, int(place[0].name)) if place else 1,
            )
        if self.scene.table.column(column.name).type in ("number", "duration") and self._column(column) != TIME:
            return self._figure(stated, "figure")._replace(measure=self._column(column), filters=self._filters(rows))
        return self._named(column, stated, "which")._replace(filters=self._filters(rows))

    def _named(self, column: Form, stated: str, operation: str) -> Point:
        term, by = self._term(column, stated), ranked_by(self.scene, self.scene.table.position(column.name))
        if not self.scene.terms[term].tokens:
            raise Unteachable("a name is not spelt out")
        return Point(self.scene.terms[term].tokens[0], operation, by=by, stated=term)

    def _figure(self, stated: str, operation: str) -> Point:
        anchor = self.scene.terms[self._literal(stated, 0.03)].tokens[0]
        before = self.scene.tokens[max(0, anchor - 1)].text
        return Point(
            anchor, operation, hedge=next((h for h, words in _HEDGES.items() if re.fullmatch(words, before)), "")
        )

    def _sides(self, point: Point, first: Form, second: Form) -> Point:
        if first.name != second.name or first.name not in ("hop", "count"):
            raise Unteachable("the sides are unlike")
        measures = [self._column(own.arguments[1]) if own.name == "hop" else ROWS for own in (first, second)]
        plus, minus = (self._filters(own.arguments[0]) for own in (first, second))
        filters = [own._replace(side="both" if own in minus else "+") for own in plus]
        filters += [own._replace(side="-") for own in minus if own not in plus]
        other = NOTHING if measures[0] == measures[1] else measures[1]
        return point._replace(measure=measures[0], other=other, filters=tuple(filters))

    def _word(self, kind: str) -> int:
        for pattern in _ANCHORS[kind].split("|"):
            for at, token in enumerate(self.scene.tokens):
                if re.fullmatch(pattern, token.text):
                    return at
        raise Unteachable("no word makes the claim")

    def _column(self, name: Form) -> int:
        return column_or_time(self.scene, self.scene.table.position(name.name))

    def _filters(self, rows: Form) -> tuple[Filter, ...]:
        if rows.name == "all_rows":
            return ()
        if not rows.name.startswith("filter_"):
            raise Unteachable("the rows are not filtered")
        scope, *tested = rows.arguments
        own = () if rows.name == "filter_all" else (self._filter(tested[0], rows.name[7:], tested[1], "both"),)
        return (*self._filters(scope), *own)

    def _filter(self, column: Form, test: str, operand: Form, side: str) -> Filter:
        if operand.arguments:
            raise Unteachable("a filter is nested")
        term = self._term(column, operand.name, is_ordered="eq" not in test.removeprefix("not_")[:2])
        return Filter(term, side, _TESTS[test], self._column(column) if self.scene.terms[term].literal else NOTHING)

    def _term(self, column: Form, text: str, is_ordered: bool = False) -> int:
        position, key = self.scene.table.position(column.name), match_key(text)
        alike = [
            (SequenceMatcher(None, key, match_key(term.text)).ratio() + bool(term.tokens) / 2, at)
            for at, term in enumerate(self.scene.terms)
            if term.kind in ("member", "part") and position in term.columns and not is_ordered
        ]
        if alike and max(alike)[0] >= 0.9:
            return max(alike)[1]
        return self._literal(text, 0)

    def _literal(self, text: str, slack: float) -> int:
        amount, key = embedded_number(text), set(match_key(text))
        for is_loose in (False, True):
            for at, term in enumerate(self.scene.terms):
                if not (own := term.literal):
                    continue
                if fold(own.text) == fold(text) or (own.amount is None and key == set(match_key(own.text))):
                    return at
                if is_loose and own.amount is None and set(match_key(own.text)) <= key:
                    return at
                if own.amount is not None and amount is not None and len(key) < 4:
                    gaps = (abs(float(own.amount - amount)), abs(float(own.amount / own.step - amount)))
                    if min(gaps) <= is_loose * slack * abs(float(amount)):
                        return at
        raise Unteachable("a value is not in the words")
