"""What is found in the commonest kinds of table, and what is no finding."""

import pytest

from engine import describe, parse_table
from engine.factcheck.proof import prove
from tests.engine.descriptions.test_report_english import NAMES, rows, said


def test_a_race_tells_who_climbed_and_who_went_the_distance():
    places, grid = [1, 2, 3, 4, 5, "Ret"], [2, 6, 1, 3, 4, 5]
    found = said(
        rows("Pos,Driver,Laps,Grid,Points", places, NAMES, [60, 60, 60, 59, 58, 7], grid, [9, 6, *[""] * 4]), n=9
    )
    assert {
        "Bay gained the most places, starting 6th and finishing 2nd.",
        "Cob started from pole and finished 3rd.",
        "Three of the six drivers completed all 60 laps.",
        "Two of the six drivers scored points.",
    } <= set(found)


@pytest.mark.parametrize(("second_end", "is_said"), [("1910", True), ("unknown", False)])
def test_the_longest_term_is_known_while_only_the_incumbents_is_open(second_end, is_said):
    table = rows("Name,Took office,Left office", NAMES, [1890, 1901, 1910, 1912], [1901, second_end, 1912, "Incumbent"])
    sentence = "Ash served the longest completed term, from 1890 to 1901."
    assert (prove(parse_table(table), sentence).verdict == "supported") == is_said
    assert not is_said or sentence in said(table)


def test_a_roll_of_winners_has_its_run():
    found = said(rows("Year,Champion", range(2001, 2008), ["Ash", "Bay", "Bay", "Bay", "Cob", "Ash", "Bay"]))
    assert {"Bay was the champion three times in a row.", "There were three different champions in all."} <= set(found)


def test_a_shared_credit_counts():
    writers = ["Al Moss", "Al Moss & Bo Reed", "Cy Dunn", "Bo Reed & Al Moss", "Di Holt"]
    sentence = "Three of the five films were written by Al Moss, alone or with others."
    assert sentence in said(rows("Film,Writer", NAMES, writers))


def test_a_long_list_has_its_decade():
    found = said(rows("Bridge,Built", NAMES, [1902, 1921, 1923, 1927, 1928, 1944, 1951, 1975]))
    assert "Four of the eight bridges date from the 1920s, more than from any other decade." in found


def test_two_sides_of_one_measure_are_compared():
    found = said(rows("Town,Urban income,Rural income", NAMES, [50, 61, 44, 70, 52], [41, 65, 40, 55, 50]), n=9)
    assert any(own.endswith("rural income in four of the five towns.") for own in found)


@pytest.mark.parametrize(
    ("header", "cells"),
    [("GL acct", [41200, 41350, 41010, 52200, 41990, 43000]), ("Age", [63, 53, 43, 33, 23, 13])],
)
def test_codes_and_the_steps_of_an_axis_are_no_amounts(header, cells):
    found = said(rows(f"Product,{header}", NAMES, cells), n=20)
    assert not any(str(max(cells)) in own.replace(",", "") for own in found)


@pytest.mark.parametrize(
    ("periods", "first"),
    [
        ("FY2021,FY2022,FY2023", "2021"),
        ("Jan 2024,Feb 2024,Mar 2024", "January"),
        ("Dec 2023,Jan 2024,Feb 2024", "December 2023"),
    ],
)
def test_periods_in_the_headers_are_no_name_for_their_figures(periods, first):
    (found, *_) = said(f"Division,{periods}\nRetail,410,465,520\nOnline,80,150,290", "Revenue by division")
    assert found.startswith("Revenue ") and f" {first}" in found and "490" in found and "810" in found


def test_a_balance_that_is_carried_forward_is_not_ranked_with_flows():
    table = "Item,2021,2022,2023\nFunds in,500,532,519\nFees,210,185,260\nWages,120,140,150\nFunds out,532,519,584"
    assert not any("Funds" in own for own in said(table, "Club spending", n=20))


def test_a_notes_letters_are_no_part_of_a_name():
    clubs = ["Ayr UnitedTH", "Wick AcademyP", *(f"{own} Town" for own in NAMES[:4])]
    assert said(rows("Club,Capacity", clubs, [900, 100, 200, 350, 400, 520]))[0].startswith("Ayr United has ")
    assert said(rows("Club,Capacity", clubs[::2], [900, 100, 200]))[0].startswith("Ayr UnitedTH has ")


def test_two_cities_of_one_name_are_not_one():
    cities = ["Portland", "Portland", "Portland", "Salem", "Salem", "Bangor", "Eugene"]
    table = parse_table(rows("Shop,City,State", NAMES, cities, ["Maine", *["Oregon"] * 4, "Maine", "Oregon"]))
    assert prove(table, "The seven shops are spread across four cities.").verdict == "unknown"
    assert not any("Portland" in own.text for own in describe(table, 20, model="phrasebook"))


def test_a_census_does_not_rise_every_year():
    table = rows("Year,Population", range(1980, 2030, 10), [100, 120, 150, 160, 190])
    assert not any("every" in own for own in said(table, n=20))
    sentence = "Population rose every year, from 100 in 1980 to 190 in 2020."
    assert prove(parse_table(table), sentence).verdict == "unknown"


def test_a_level_is_not_added_up_over_numbered_quarters():
    table = parse_table(rows("year,quarter,population", [2001] * 4 + [2002] * 4, [1, 2, 3, 4] * 2, range(100, 140, 5)))
    assert prove(table, "Population rose from 430 in 2001 to 510 in 2002.").verdict != "supported"


def test_a_date_has_its_own_preposition_among_others():
    table = rows("Album,Release date", NAMES, ["8 October 2006", "May 2008", "9 June 2009", "January 2013"])
    assert "Ash was the first to be released, on 8 October 2006, and Dun the last, in January 2013." in said(table)


def test_a_figure_with_no_period_may_be_one_periods():
    table = parse_table("Shop,2001,2002\nAsh,10,20\nBay,30,50\nCob,40,90", "Sales by shop")
    verdicts = {figure: prove(table, f"Ash had sales of {figure}.").verdict for figure in (10, 20, 30, 25)}
    assert verdicts == {10: "unknown", 20: "unknown", 30: "supported", 25: "refuted"}


def test_the_highest_donations_are_not_the_most():
    owners, gifts = ["Al"] * 4 + ["Bo"] * 3 + ["Cy"] * 2 + ["Di"], [1] * 4 + [2] * 3 + [900] * 2 + [5000]
    table = parse_table(rows("donation id,Owner,Amount", range(50, 60), owners, gifts))
    assert prove(table, "Cy had the third-highest donations.").verdict == "unknown"
    assert prove(table, "Cy had the third-most donations.").verdict == "supported"


def test_a_density_is_no_population():
    table = parse_table("Country,pop_km2\nAsh,400\nBay,30\nCob,90")
    assert prove(table, "Ash has the highest population.").verdict == "unknown"
    assert prove(table, "Ash has the highest population density, at 400 per km².").verdict == "supported"
