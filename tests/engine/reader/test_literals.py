from datetime import date
from decimal import Decimal

import pytest

from engine.lexicon.words import tokenise
from engine.reader.scenes.literals import literals_in


def read(text):
    return literals_in(text, tokenise(text))


@pytest.mark.parametrize(
    ("words", "kind", "first", "last"),
    [
        ("2019", "year", date(2019, 1, 1), date(2019, 12, 31)),
        ("FY2019", "year", date(2019, 1, 1), date(2019, 12, 31)),
        ("2004–05", "season", date(2004, 1, 1), date(2004, 12, 31)),
        ("1990s", "span", date(1990, 1, 1), date(1999, 12, 31)),
        ("second half of 2020", "span", date(2020, 7, 1), date(2020, 12, 31)),
        ("Sept. 2019", "month", date(2019, 9, 1), date(2019, 9, 30)),
        ("February of 2020", "month", date(2020, 2, 1), date(2020, 2, 29)),
        ("2019-03", "month", date(2019, 3, 1), date(2019, 3, 31)),
        ("2019 Q2", "quarter", date(2019, 4, 1), date(2019, 6, 30)),
        ("third quarter of 2019", "quarter", date(2019, 7, 1), date(2019, 9, 30)),
        ("March 4, 2019", "day", date(2019, 3, 4), date(2019, 3, 4)),
    ],
)
def test_a_time_in_any_spelling_covers_its_days(words, kind, first, last):
    (found,) = read(f"It fell in {words}.")
    assert (found.text, found.kind, found.days) == (words, kind, (first, last))


@pytest.mark.parametrize(
    ("words", "kind", "amount", "step"),
    [
        ("4.19 million", "number", "4190000", "10000"),
        ("1,250.50", "number", "1250.5", "0.01"),
        ("sixty", "number", "60", "1"),
        ("-3.5", "number", "-3.5", "0.1"),
        ("one in five", "proportion", "0.2", "1"),
        ("three quarters", "proportion", "0.75", "1"),
        ("halved", "multiple", "0.5", "1"),
        ("tenfold", "multiple", "10", "1"),
        ("3rd", "ordinal", "3", "1"),
    ],
)
def test_a_figure_knows_how_exactly_it_was_written(words, kind, amount, step):
    (found,) = read(f"It was {words} then.")
    assert (found.text, found.kind, found.amount, found.step) == (words, kind, Decimal(amount), Decimal(step))


def test_what_only_looks_like_a_time_or_a_share_is_none():
    assert [own.kind for own in read("In 2010-2015, 3 out of 14 men may march.")] == [
        "year",
        "year",
        "number",
        "number",
    ]
    assert [own.name for own in read("Mondays in May, or the final quarter")] == ["Monday", "May", "Q4"]


@pytest.mark.parametrize(("words", "first"), [("February and August 2010", 2010), ("Nov to March 2010", 2009)])
def test_a_month_takes_its_year_from_the_one_that_it_is_paired_with(words, first):
    assert [own.days[0].year for own in read(f"It rose from {words}.")] == [first, 2010]
