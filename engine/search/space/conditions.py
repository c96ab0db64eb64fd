"""The tests of rows that a sentence's values and words allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from engine.language.syntax import Call, Constant, Node, call, number
from engine.lexicon.comparisons import NEGATIONS, direction
from engine.lexicon.cues import FALLING, RISING
from engine.lexicon.times import BEFORE_A_MONTH, MONTHS
from engine.lexicon.words import STOP_WORDS, match_key, singular, words_of
from engine.profile.layout.roles import subject
from engine.search.space.fields import Field, vocabularies
from engine.search.space.sentence import Operand, Sentence
from engine.tables.cells.dates import read_duration
from engine.tables.column import read_as
from engine.tables.values import Value, computed
from engine.text.figures import Period, spoken_duration, spoken_period
from engine.text.forms import key_in, time_units

_ORDERINGS = ("GT", "GEQ", "LT", "LEQ")
_NEARLY = {"GT": "GEQ", "GEQ": "GT", "LT": "LEQ", "LEQ": "LT"}
_MOST_THRESHOLD_FIELDS = 6


class Test(NamedTuple):
    cost: float
    field: Field
    condition: Call
    # The tokens that it accounts for. One scope uses none of them twice.
    tokens: range

    @property
    def comparison(self) -> str:
        return self.condition.operator

    @property
    def is_match(self) -> bool:
        return self.comparison in ("EQ", "CONTAINS")


def spoken_tests(sentence: Sentence, fields: Sequence[Field]) -> list[Test]:
    """The likeliest first."""
    ordered = [field for field in fields if field.column.type != "text"]
    found = [test for operand in sentence.operands for test in _matches(sentence, operand, fields)]
    found += [test for operand in sentence.operands for test in _thresholds(sentence, operand, ordered)]
    found += [*_by_period(sentence, ordered), *_by_sign(sentence, ordered), *_by_place(sentence, ordered[:3])]
    found += _loose_matches(sentence, fields)
    found += _relative(sentence, ordered[:3], fields)
    return sorted(found, key=lambda test: test.cost)


def _matches(sentence: Sentence, operand: Operand, fields: Sequence[Field]) -> Iterator[Test]:
    value, tokens = operand.value, operand.tokens
    is_number, words = value.type == "number", match_key(value.text)
    denied = bool(NEGATIONS.intersection(sentence.around(operand.start, operand.end, 4, 0)))
    doubt = 1.5 * bool(sentence.comparison_at(operand.tokens)) + 1.0 * (operand in sentence.places)
    doubt += 1.3 * (set(words) <= set(match_key(sentence.table.title)))
    for field in fields:
        near = sentence.nearness(field.position, operand.start, operand.end)
        # A name tells its column. A small number could be in any.
        tells = not is_number or abs(value.amount) > 100
        cost = doubt - 1.2 + (0.15 * field.cost if tells else 0.9 + 0.7 * field.cost) - 0.6 * near
        cost += 0.5 * (value.column is not None and value.column.name != field.column.name)
        key = key_in(field.column, value) if is_number or not field.is_inside_text else None
        is_cell = key is not None and field.column.code_of(key) is not None
        if is_cell:
            yield Test(cost + denied * 0.3, field, call("EQ", operand.node), tokens)
            yield Test(cost + (0 if denied else 5), field, call("NEQ", operand.node), tokens)
        elif is_number and key is not None and near and field.column.type == "number":
            yield Test(cost + 2, field, call("EQ", operand.node), tokens)  # "no team had 5 wins"
        held = vocabularies(sentence.table)[field.position].words
        if words and not field.is_inside_text and all(word in held for word in words):
            yield Test(cost + 0.3 + (not tells) * 0.7, field, call("CONTAINS", operand.node), tokens)


def _doubts(sentence: Sentence, tokens: range) -> Iterator[tuple[str, float]]:
    """Each ordering, and how far it is from the one that is said."""
    said = sentence.comparison_at(tokens)
    # "Older than" is above an age and below a year of birth.
    turned = 1.5 if "than" in sentence.around(tokens.start, tokens.stop, 3, 0) else 3
    for name in _ORDERINGS:
        yield name, 0 if name == said else 1.2 if _NEARLY[name] == said else turned if name in ("GT", "LT") else 3


def _ordering_cost(sentence: Sentence, field: Field, tokens: range) -> float:
    return 0.6 * field.cost - 0.9 - 0.6 * sentence.nearness(field.position, tokens.start, tokens.stop)


def _thresholds(sentence: Sentence, operand: Operand, ordered: Sequence[Field]) -> Iterator[Test]:
    value, tokens = operand.value, operand.tokens
    doubts = list(_doubts(sentence, tokens))
    for field in ordered[: _MOST_THRESHOLD_FIELDS * (2 if sentence.comparison_at(operand.tokens) else 1)]:
        if field.column.type == "date" and spoken_period(value.text):
            continue
        if edge := _time_in(sentence, operand, field) or (_is_ordered_against(value, field) and operand.node):
            cost = _ordering_cost(sentence, field, tokens)
            yield from (Test(cost + doubt, field, call(name, edge), tokens) for name, doubt in doubts)


def _time_in(sentence: Sentence, operand: Operand, field: Field) -> Node | None:
    """A time as the field holds it: in seconds inside text, and in minutes under a header that says so."""
    spoken = spoken_duration(" ".join(sentence.words[operand.start : operand.end]))
    unit = max(time_units(sentence.table)[field.position], default=0) if spoken else 0
    if spoken and unit > 1:
        amount = spoken.seconds / unit
        return Constant(amount if field.column.type == "number" else computed("duration", amount).text)
    seconds = read_duration(operand.value.text) if ":" in operand.value.text and field.is_inside_text else None
    return Constant(seconds) if seconds else None


def _by_period(sentence: Sentence, ordered: Sequence[Field]) -> Iterator[Test]:
    for field in ordered:
        for period, tokens in periods_named(sentence, field):
            # A year tells its column.
            cost = _ordering_cost(sentence, field, tokens) - 0.3 * field.cost
            for name, doubt in _doubts(sentence, tokens):
                yield Test(cost + doubt, field, against(period, name, field), tokens)


def _by_sign(sentence: Sentence, ordered: Sequence[Field]) -> Iterator[Test]:
    """In a column that goes below zero, "shrank" and "made a loss" are there. "Out of stock" is zero."""
    for field in (field for field in ordered if field.column.type == "number" and field.column.amounts):
        least = field.column.amounts[0]
        for at, word in enumerate(sentence.words):
            name = "LT" if word in FALLING else "GT" if word in RISING else None
            if name and least < 0:
                yield Test(0.6 * field.cost - 1.2, field, call(name, number(0)), range(at, at + 1))
            elif word == "out" and least == 0 and sentence.nearness(field.position, at, at + 1):
                yield Test(0.6 * field.cost - 1.2, field, call("EQ", number(0)), range(at, at + 1))


def _by_place(sentence: Sentence, ordered: Sequence[Field]) -> Iterator[Test]:
    """For "the top 3" and "the 3 largest", where no column holds the places."""
    for operand in (o for o in sentence.operands if o.value.type == "number" and o not in sentence.places):
        end = sentence.end_beside(operand)
        name, nth = "GEQ" if end == "MAX" else "LEQ", f"NTH_{end}"
        for field in ordered if end else ():
            if 1 < operand.value.amount < len(field.column.rows):
                condition = call(name, call(nth, field.node, operand.node))
                yield Test(0.6 * field.cost - 0.7, field, condition, operand.tokens)


def _is_ordered_against(value: Value, field: Field) -> bool:
    column = field.column
    if value.type == "text":
        return column.type != "number" and read_as(column.type, value.text, column.style) is not None
    return value.type == column.type or (value.type, column.type) == ("number", "duration")


def _relative(sentence: Sentence, ordered: Sequence[Field], fields: Sequence[Field]) -> Iterator[Test]:
    """Against the mean, or against a row that the sentence names: "above average" and "more than Italy"."""
    for at, word in enumerate(sentence.words):
        if word in ("average", "mean") and (name := direction(sentence.words[max(0, at - 5) : at])):
            for field in ordered:
                yield Test(field.cost - 1, field, call(name, call("AVG", field.node)), range(at, at + 1))
    key = next((field for field in fields if field.position == subject(sentence.table)), None)
    for operand in sentence.operands:
        before = sentence.around(operand.start, operand.end, 6, 0)
        name = "EQ" if "same" in before else direction(before)
        if (
            key
            and name
            and (held := key_in(key.column, operand.value)) is not None
            and key.column.code_of(held) is not None
        ):
            row = call("ARGWHERE", key.node, call("EQ", operand.node))
            for field in (field for field in ordered if field is not key):
                condition = call(name, call("SELECT", field.node, row))
                yield Test(field.cost - 0.5, field, condition, operand.tokens)


def _loose_matches(sentence: Sentence, fields: Sequence[Field]) -> Iterator[Test]:
    """Single words that are in a cell, or resemble one that is."""
    in_title = set(words_of(sentence.table.title))
    for at, word in enumerate(sentence.words):
        if word in STOP_WORDS or not word.isalpha():
            continue
        doubt = 0.8 * (word in in_title) + 0.5 * bool(sentence.links.similar_headers[at])
        doubt += 0.8 * any(operand.start <= at < operand.end for operand in sentence.operands)
        for field in (field for field in fields if not field.is_inside_text):
            for cost, like in vocabularies(sentence.table)[field.position].like(singular(word)):
                code = field.column.code_of(like)
                text = like if code is None else field.column.texts[int((field.column.codes == code).argmax())]
                for name in ("CONTAINS",) if code is None else ("EQ", "CONTAINS"):
                    total = cost + doubt + 0.15 * field.cost + 0.2 * (name != "EQ")
                    yield Test(total, field, call(name, Constant(text)), range(at, at + 1))


def periods_named(sentence: Sentence, field: Field) -> Iterator[tuple[Period, range]]:
    """Years, quarters and months, with their tokens, where the cells hold days. A month alone is in the only year."""
    column, taken = field.column, set[int]()
    if column.type != "date" or column.style.season or not column.amounts:
        return
    for operand in sentence.operands:
        taken.update(operand.tokens)
        if period := spoken_period(operand.value.text):
            yield period, operand.tokens
    first, last = (date.fromordinal(max(1, int(column.amounts[at]))).year for at in (0, -1))
    for at, word in enumerate(sentence.words if first == last else ()):
        is_alone = at not in taken or any((o.start, o.end) == (at, at + 1) for o in sentence.operands)
        if word in MONTHS and is_alone and BEFORE_A_MONTH.intersection(sentence.around(at, at, 1, 0)):
            yield Period(first, range(MONTHS[word], MONTHS[word] + 1)), range(at, at + 1)


def against(period: Period, comparison: str, field: Field) -> Call:
    """Later than a year is later than its last day."""
    if comparison in ("GEQ", "LT"):
        return call(comparison, Constant(period.first.isoformat()))
    has_times = any(amount % 1 for amount in field.column.amounts[:50])
    return call(comparison, Constant(period.last.isoformat() + " 23:59:59" * has_times))
