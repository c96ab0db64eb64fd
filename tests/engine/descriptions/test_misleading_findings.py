"""Findings that a programme bears out, and that would still mislead or bore a reader."""

import pytest

from engine import parse_table
from engine.descriptions.finders import findings_of
from engine.descriptions.summaries.planning import GOOD
from engine.factcheck.proof import prove
from engine.profile.naming.rows import row_noun
from tests.engine.descriptions.test_report_english import NAMES, rows, said

PEOPLE = [f"{first} {last}" for last in ("Orr", "Pym", "Roe", "Sim") for first in NAMES]
DAYS = [f"{day} May 2021" for day in range(1, 21)]


def best(text, kind, title=None):
    return max((own.score for own in findings_of(parse_table(text, title)) if own.kind == kind), default=0)


def test_people_who_are_listed_twice_do_not_make_their_group_the_largest():
    districts = ["Oban"] * 8 + ["Wick"] * 6 + ["Troon", "Largs", "Ayr"] * 3
    found = said(rows("Candidate,District", PEOPLE[:4] + PEOPLE, districts), "Council candidates", 10)
    assert not any("candidates" in own or own.startswith("Oban") for own in found)
    assert said(rows("Candidate,District", PEOPLE, districts), "Council candidates")[0].startswith("Oban has the most")


def test_a_group_without_repeats_is_still_counted():
    districts = ["Oban"] * 2 + ["Wick"] * 9 + ["Troon", "Largs", "Ayr"] * 3
    found = said(rows("Candidate,District", PEOPLE[:1] + PEOPLE, districts), "Council candidates", 10)
    assert "Wick has the most candidates of any district, with nine." in found
    assert not any("20 candidates" in own or "of the total" in own for own in found)


def test_a_row_of_two_names_is_not_one_thing_and_figures_win_nothing():
    clubs, wins = ['"Oban\nLorn"', '"Wick\nThurso"', *NAMES[:4]], ['"4\n1"', '"2\n1"', 2, 3, 1, 0]
    text = rows("Club,Winners,Town", clubs, wins, NAMES[6:])
    assert not any("in all" in own or "won by" in own for own in said(text, n=10))
    assert prove(parse_table(text), "There are 6 clubs in all.").verdict not in ("supported", "refuted")
    assert prove(parse_table(rows("Club,Winners", NAMES, range(6))), "There are 6 clubs in all.").verdict == "supported"


def test_a_second_line_in_a_few_names_may_be_a_second_name():
    assert not best(rows("Club,Town", ['"Oban\nLorn"', *NAMES[:5]], NAMES[6:]), "how_many")
    assert best(rows("Club,Town", NAMES[:6], NAMES[6:]), "how_many")


@pytest.mark.parametrize("more", ["", ",Runners-up"])
def test_numbers_of_winners_are_ranked(more):
    columns = [[3, 9, 2, 1, 0], *[[4, 1, 2, 6, 3]] * bool(more)]
    assert any(own.startswith("Bay ") and " most " in own for own in said(rows(f"Club,Winners{more}", NAMES, *columns)))


@pytest.mark.parametrize(("header", "is_said"), [("seasons_pct", False), ("inflation_pct", True), ("Errors %", True)])
def test_small_whole_numbers_under_a_plural_may_be_no_percentage(header, is_said):
    text = rows(f"Town,{header}", NAMES, [1, 2, 1, 14, 3, 1, 2.5, 6])
    assert any("14%" in own for own in said(text)) == is_said


def test_a_tie_at_a_ceiling_is_no_news():
    assert (
        best(rows("Student,Attendance rate", PEOPLE, ["100%"] * 14 + [f"{n}%" for n in range(60, 90)]), "crowded_lead")
        < 0.05
    )
    assert best(rows("Player,Goals", NAMES, [9, 9, 9, 4, 3, 2, 1, 0]), "crowded_lead") > GOOD


def test_a_rare_commonest_value_is_chance():
    towns = ["Oban"] * 3 + [f"{name}ton" for name in PEOPLE[:24]] * 2
    assert 0 < best(rows("Ref,Town", range(100, 200), towns), "commonest") < 0.02


def test_a_few_kinds_are_not_counted_beside_their_commonest():
    text = rows("Name,Habitat,Diet", NAMES, ["Marsh"] * 8 + ["Heath", "Wood"] * 2, ["Seeds"] * 7 + ["Fish"] * 5)
    assert 0 < best(text, "variety") < 0.06


def test_a_bare_percentage_has_no_range_worth_telling_and_one_beside_a_record_is_of_wins():
    shares = [".556", ".444", ".477", ".612", ".680"]
    assert best(rows("Coach,Pct.", NAMES, shares), "span_of_figures") < 0.02
    records = ["5–4", "4–5", "21–23", "30–19", "17–8"]
    assert "win percentage" in said(rows("Coach,Record,Pct.", NAMES, records, shares))[0]


def test_the_ends_of_a_spiky_daily_series_are_no_growth():
    spiky = [20, 25, 22, 30, 900, 700, 300, 90, 40, 35, 30, 28, 33, 31, 45]
    assert best(rows("Date,Calls", DAYS, spiky), "growth") < 0.05
    assert best(rows("Date,Calls", DAYS, range(20, 50, 2)), "growth") > GOOD


def test_figures_are_not_compared_by_the_outcome_that_they_decide():
    shares = [f"{n + 40 * (n % 2)}%" for n in range(10, 50)]
    for header, kinds, is_compared in (
        ("Stage", ["Lost", "Advanced"], False),
        ("Region", ["North", "South"], True),
    ):
        table = parse_table(rows(f"Candidate,{header},Vote share", PEOPLE, kinds * 20, shares))
        assert any("AVG_BY" in str(own.fields) for own in findings_of(table)) == is_compared


def test_finals_are_no_games_their_class_is_no_measure_and_their_dates_are_no_news():
    results, prizes = ["Winner", "Runner-up", "Runner-up"] * 2, [f"${n}000" for n in (50, 75, 250, 50, 100, 75)]
    text = rows("Result,Date,Category,Opponent", results, DAYS, prizes, PEOPLE)
    assert said(text)[0] == "Two of the six finals ended in a win."
    assert not any("$" in own for own in said(text, n=10))
    assert best(text, "period_covered") < GOOD / 2
    assert row_noun(parse_table(text.replace("Runner-up", "Loss"))).spoken == "game"


def test_a_year_of_joining_is_not_the_year_of_its_row():
    found = said(rows("High School,Join Year", NAMES, [1954, 1960, 1940, 1950, 1977, 1960]))
    assert not any(own.startswith("In 19") or "first high school" in own for own in found)
    assert "There are six high schools in all." in found


def test_quoted_headers_name_their_series():
    header = 'Day,"""Storm Ada"": (Wales)","""flood warning"": (Wales)"'
    found = " ".join(said(rows(header, DAYS, [0, 2, 44, 9, 3, 1], [1, 1, 20, 100, 31, 2])))
    assert "The figure for Storm Ada peaked" in found
    assert "The figure for flood warning peaked" in found
