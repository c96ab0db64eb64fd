"""The words in which a sentence may write a value, and the cells that such words stand for."""

import re
from bisect import bisect_left
from decimal import Decimal

from engine.language.checker import columns_used
from engine.language.execution.executor import Outcome
from engine.language.syntax import Call, walk
from engine.lexicon.numbers import amount_of
from engine.lexicon.times import SECONDS_IN
from engine.lexicon.words import fold, match_key, words_of
from engine.profile.naming.headers import headers
from engine.tables.cells import read_date
from engine.tables.column import Column, Style, read_as
from engine.tables.derived.embedded import embedded_date
from engine.tables.table import Table, per_table
from engine.tables.values import Key, Value, computed, text_value
from engine.text.figures import spoken_amount, spoken_duration, spoken_fraction, spoken_period, written_amount

# Under such a header 8:30 may be hours and minutes, though the table reads it as minutes and seconds.
_CLOCK = re.compile(r"\b(?:start|begin|end|depart|arriv|open|clos|shift|clock|hour|hrs?\b|h+:mm\b|from$|to$|in$|out$)")
_SAMPLE = 50


def gives(outcome: Outcome, words: str) -> bool:
    """Whether a sentence may write this result in these words: "two" for 2, or "3 May 2021" for 2021-05-03."""
    if fold(outcome.text) == fold(words):
        return True
    value = outcome.result
    if isinstance(value, Value) and value.type != "text":
        return _is_written_as(value, words, outcome)
    if isinstance(value, Value) and value.column and value.column.code_of(fold(words)) is not None:
        return fold(words) == value.key  # the words are a cell, so "A-" is not "A+"
    return bool(match_key(words)) and _name_key(words) == _name_key(outcome.text)


def _name_key(text: str) -> tuple[tuple[str, ...], bool]:
    """A name's words, whatever their case, number or punctuation, and whether a minus sign leads them."""
    return match_key(text), bool(re.match(r"\s*[-−]\s*\d", text))


def _is_written_as(value: Value, words: str, outcome: Outcome) -> bool:
    """`value` is the outcome's result, and is not text."""
    style = value.column.style if value.column else Style()
    if value.type == "number":
        return _is_number(value, words, style) or _is_duration(value, words, outcome)
    if match_key(words) == match_key(value.text) or read_as(value.type, words, style) == value.key:
        return True
    return _is_period(value, words) if value.type == "date" else _is_duration(value, words, outcome)


@per_table
def time_units(table: Table) -> list[tuple[int, ...]]:
    """For each column, the seconds that 1 may stand for in it. Nothing, if it does not hold times."""
    found: list[tuple[int, ...]] = []
    for column, header in zip(table.columns, headers(table), strict=True):
        if column.type == "duration":
            is_short = all(column.texts[row].count(":") < 2 for row in column.rows[:_SAMPLE].tolist())
            found.append((1, 60) if is_short and _CLOCK.search(fold(column.name)) else (1,))
        else:
            said = [*words_of(column.style.unit[1] or header.unit[1]), *words_of(header.spoken)[:1]]
            is_time = column.type == "number" and said and said[0] in SECONDS_IN and said[0] not in ("m", "second")
            found.append((SECONDS_IN[said[0]],) if is_time else ())
    return found


def _is_number(value: Value, words: str, style: Style) -> bool:
    spelt = words_of(words)
    amounts = {amount_of(spelt[0])} if len(spelt) == 1 and spelt[0].isalpha() else {read_as("number", words, style)}
    if len(spelt) == 1 and re.fullmatch(r"\d+(?:st|nd|rd|th)", fold(words)):
        amounts.add(amount_of(spelt[0]))
    if spelt[-1:] in (["dozen"], ["hundred"]):
        amounts.clear()  # these are no unit
    if duration := spoken_duration(words):
        amounts.add(duration.figure)
    if (amount := spoken_amount(words)) is not None and not (value.unit[1].strip() == spelt[-1] == "m"):
        amounts.add(amount * 100 if spoken_fraction(words) and "%" in value.unit[1] else amount)
    # A computed number is written rounded.
    shown = value.key if value.column else read_as("number", value.text, style)
    return bool((amounts - {None}) & {value.key, shown})


def _is_duration(value: Value, words: str, outcome: Outcome) -> bool:
    if not (duration := spoken_duration(words)):
        return False
    table = outcome.table
    used = [table.position(value.column.name)] if value.column else columns_used(outcome.tree, table)
    units = {unit for at in used if table.columns[at].type == value.type for unit in time_units(table)[at]}
    if value.type == "duration":
        units.add(1)
    elif not value.column and any(isinstance(n, Call) and n.operator in ("COUNT", "DIV") for n in walk(outcome.tree)):
        return False  # a count or a ratio of minutes is no time
    return any(abs(value.amount * unit - duration.seconds) < Decimal("0.0005") for unit in units)


def _is_period(value: Value, words: str) -> bool:
    """By the cell's own text, since a date without a year is held with one that stands in."""
    if not (value.column and (period := spoken_period(words))):
        return False
    parts = read_date(value.text, value.column.style.day_first) or embedded_date(value.text)
    return parts is not None and parts.year == period.year and parts.month in period.months


def key_in(column: Column, value: Value) -> Key | None:
    """As `Column.read`, which would index every cell's text when given text, and so is slow on a long table."""
    if column.type == "text" or value.type != "text":
        return column.read(value)
    return fold(value.text) if (key := read_as(column.type, value.text.strip(), column.style)) is None else key


def code_in(column: Column, words: str) -> int | None:
    """The level of the column that these words name."""
    spelt = amount_of(fold(words)) if column.type == "number" and words.isalpha() else None
    key = key_in(column, text_value(words)) if spelt is None else spelt
    return None if key is None else column.code_of(key)


def keys_in(table: Table, position: int, words: str) -> list[Decimal]:
    """The amounts of the column that words such as "$2.4m", "90 minutes" or "March 2020" stand for."""
    column = table.columns[position]
    if duration := spoken_duration(words):
        return [duration.seconds / unit for unit in time_units(table)[position]]
    if column.type == "date" and not column.style.season and (period := spoken_period(words)):
        first = bisect_left(column.amounts, period.first.toordinal())
        beyond = bisect_left(column.amounts, period.last.toordinal() + 1)
        return list(column.amounts[first:beyond])
    return [amount] if column.type == "number" and (amount := spoken_amount(words)) is not None else []


def value_of(words: str, table: Table) -> Value:
    """What a slot with these words would hold."""
    if (duration := spoken_duration(words)) and any(column.type == "duration" for column in table.columns):
        return computed("duration", duration.seconds)
    if (amount := written_amount(words)) is not None and not any(
        column.type == "text" and code_in(column, words) is not None and not words.isdigit() for column in table.columns
    ):
        return Value("number", amount, words)
    for column in table.columns:
        if (code := code_in(column, words)) is not None and (held := column.codes == code).any():
            return column.value(int(held.argmax()))
    return text_value(words)
