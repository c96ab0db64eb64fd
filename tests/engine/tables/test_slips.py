"""Marks, merges and slips that would make a true programme a false sentence."""

import openpyxl
import pytest
import xlwt

from engine import Table, parse_table
from engine.descriptions.finders import findings_of
from engine.factcheck.proof import prove
from engine.profile.naming.headers import headers
from tests.engine.tables.files import ods_bytes, ods_cell, saved


def read(text, **choices):
    return parse_table(text.replace(" / ", "\n"), **choices)


def is_proved(table, sentence):
    return prove(table, sentence).verdict == "supported"


@pytest.mark.parametrize(
    "marked",
    [
        "Coast ^",
        "Coast^",
        "Coast #",
        "Coast#",
        "Coast ~",
        "Coast ♦",
        "Coast °",
        "*Coast",
        "Coast²",
        "Coast2",
        "Coast b",
    ],
)
def test_a_mark_does_not_split_a_category_unseen(marked):
    def table(third):
        zones = ["Hill"] * 3 + ["Coast"] * 2 + [third] * 2
        return read("Farm,Zone / " + " / ".join(f"Farm {name},{zone}" for name, zone in zip("ABCDEFG", zones)))  # noqa: B905

    assert is_proved(table("Coastal"), "The most common zone is Hill.")
    assert prove(table(marked), "The most common zone is Hill.").verdict == "unknown"


def test_a_figure_keeps_its_value_beside_a_caret():
    table = read("Farm,Goats / Ash,55 ^ / Elm,41 / Oak,24♦")
    assert list(table.column("Goats").amounts) == [24, 41, 55] and not table.doubts


HERDS = "Farm,Goats,Share / Ash,500,50.0 / Elm,250,25.0 / Oak,{} / Yew,80,8.0 / Fir,49,4.9 / Box,30,3.0"


@pytest.mark.parametrize(
    ("cells", "is_doubt"), [("91,9.1", False), ('91,"9,1"', False), ("91,91", True), ("910,9.1", True)]
)
def test_a_share_that_is_ten_times_off_its_count_is_a_doubt(cells, is_doubt):
    table = read(HERDS.format(cells))
    assert bool(table.doubts) == is_doubt
    assert is_proved(table, "Ash has the highest share.") != is_doubt
    assert not is_proved(table, "Oak has the highest share.")
    assert not read(HERDS.format(cells), types={"Share": "number"}).doubts


GAMES = (
    "Club,League games,League goals,Cup games,Cup goals,Other games,Other goals,Total games,Total goals"
    " / Ash,30,4,3,1,2,0,35,5 / Elm,{} / Oak,12,1,5,2,1,1,18,4"
)


@pytest.mark.parametrize(
    ("row", "doubted"),
    [
        ("26,2,-,-,-,-,26,2", 0),
        ("26,2,1,0,4,1,,", 0),
        ("26,2,-,-,26,2,,", 6),
        ("26,2,1,0,27,2,none,none", 4),
    ],
)
def test_totals_that_slid_to_the_left_are_no_other_columns_figures(row, doubted):
    table = read(GAMES.format(row))
    assert [bool(column.doubt) for column in table.columns] == [False] * (9 - doubted) + [True] * doubted
    assert is_proved(table, "Ash has the most league games.")
    assert not (doubted and is_proved(table, "Elm has the most other games."))


ROWS = [["Farm", "Goats", "Sheep"], ["Ash", 90, 5], ["Elm", None, 7], ["Oak", 24, 12], ["Yew", 31, 3]]


def merged_xlsx(cells, rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active.merge_cells(cells)
    return saved(book)


def merged_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Farms")
    for top, row in enumerate(ROWS):
        for left, cell in enumerate(row):
            if cell:
                sheet.write_merge(top, top + (cell == 90), left, left, cell)
    return saved(book)


def merged_ods():
    figure = ods_cell("90", office__value_type="float", office__value=90, table__number_rows_spanned=2)
    return ods_bytes(Farms=[ROWS[0], ["Ash", figure, 5], ["Elm", "", 7], *ROWS[3:]])


@pytest.mark.parametrize("write", [lambda: merged_xlsx("B2:B3"), merged_xls, merged_ods])
def test_a_figure_merged_over_two_names_is_not_the_first_ones(write):
    table = parse_table(content := write())
    for own in (table, Table.from_json(table.to_json())):
        assert not is_proved(own, "Ash has the most goats.") and not is_proved(own, "Ash has 90 goats.")
        assert is_proved(own, "Oak has the most sheep.")
    assert is_proved(parse_table(content, types={"Goats": "number"}), "Ash has the most goats.")
    assert parse_table(content, hidden="keep").doubts == table.doubts


def test_a_figure_merged_over_columns_is_not_each_ones():
    table = parse_table(merged_xlsx("B2:C2"))
    assert [bool(column.doubt) for column in table.columns] == [False, True, True]


def test_a_figure_merged_within_one_name_is_no_doubt():
    assert not parse_table(merged_xlsx("B2:B3", [*ROWS[:2], ["Ash", None, 7], *ROWS[3:]])).doubts


CLUBS = "Club,Season,Goals / {}Elm,2001-02,31 / Elm,2002-03,25 / Elm,Total,56 / Oak,2003-04,22 / Oak,2004-05,11"
CLUBS += " / Oak,Total,33 / Yew,2005-06,9 / Yew,2006-07,2 / Yew,Total,11"


@pytest.mark.parametrize("foot", ["", " / Career total,,{}"])
def test_a_name_that_has_only_a_total_is_not_left_out_unseen(foot):
    sentence = "Elm had the most goals of any club, with 56."
    assert is_proved(read(CLUBS.format("") + foot.format(100)), sentence)
    assert not is_proved(read(CLUBS.format("Ash,Total,80 / ") + foot.format(180)), sentence)


def test_a_total_that_the_rows_lack_of_a_larger_one_is_a_part():
    text = "Kind,Hectares / Wheat,4100 / Barley,2700 / Oats,900 / Total crops,7700"
    assert is_proved(read(text), "Wheat has the most hectares.")
    table = read(f"{text} / Total forest,9150 / Total,16850")
    assert not is_proved(table, "Wheat has the most hectares.")
    assert is_proved(table, "Oats has the fewest hectares.")


@pytest.mark.parametrize("stated", [100, 103, 130])
def test_a_groups_share_is_of_the_stated_total(stated):
    table = read(CLUBS.format("") + f" / Career total,,{stated}")
    assert is_proved(table, "Elm had the most goals of any club, with 56, or 56% of the total.") == (stated == 100)


@pytest.mark.parametrize(("header", "proved"), [("Club,Season", True), ("Season,Club", False)])
def test_headers_that_changed_places_are_a_doubt(header, proved):
    table = read(f"{header},Goals / Elm,2001-02,31 / Elm,2002-03,25 / Elm,2003-04,2 / Oak,2004-05,22")
    assert is_proved(table, f"The most common {header.partition(',')[0].lower()} was Elm.") == proved


@pytest.mark.parametrize(
    ("headings", "is_ranked"), [(("Men", "Women"), True), (("Owns a car", "Can cover a sudden large expense"), False)]
)
def test_rates_of_different_things_are_not_ranked_together(headings, is_ranked):
    text = "Household,Rate (%) / {}, /   Couple,75.7 /   Single,63.1 /   Shared,69.6"
    text += " / {}, /   Couple,77.1 /   Single,38.8 /   Shared,52.7"
    assert any(own.kind == "leader" for own in findings_of(read(text.format(*headings)))) == is_ranked


@pytest.mark.parametrize(("others", "is_doubt"), [(("33,5", "27,2", "17,3"), True), (("33,5", "2,2", "7,0"), False)])
def test_a_last_column_that_adds_up_the_rest_is_no_other(others, is_doubt):
    text = "Club,League games,League goals,Cup games,Cup goals,Other games,Other goals"
    table = read(f"{text} / Ash,30,4,3,1,{{}} / Elm,26,2,1,0,{{}} / Oak,12,1,5,2,{{}}".format(*others))
    assert [bool(column.doubt) for column in table.columns] == [False] * 5 + [is_doubt] * 2


@pytest.mark.parametrize(("last", "summaries"), [("Elm,29,1410", (4, 5, 6)), ("Elm,20,900", (4,))])
def test_a_total_that_is_split_again_below_adds_no_rows(last, summaries):
    text = "Year,Team,Games,Yards / 1990,Ash,16,937 / 1991,Ash,15,1563 / 1992,Elm,14,713 / 1993,Elm,15,697"
    assert read(f"{text} / Career,,60,3910 / 2 yrs,Ash,31,2500 / 2 yrs,{last}").summary_rows == summaries


@pytest.mark.parametrize(("years", "summaries"), [((2010, 2011, 2012, 2013), ()), ((2010,) * 4, (0,))])
def test_a_row_in_one_of_several_years_is_no_whole(years, summaries):
    text = "Year,Name,Score / {},all that glitters,37 / {},honey,46 / {},over,13 / {},neon,22".format(*years)
    assert read(text).summary_rows == summaries


def test_a_note_beside_a_placeholder_is_no_row():
    note = "A dash marks a song that did not chart"
    table = read(f"Year,Song,UK,US / 1990,Honey,4,9 / 1991,Over,12,- / 1993,Neon,7,31 / none,{note},{note},{note}")
    assert table.row_count == 3 and any(note in own for own in table.notes)


@pytest.mark.parametrize(("last", "proved"), [("Fir", True), ("Others", False), ("Other farms", False)])
def test_the_rest_is_not_counted_as_one(last, proved):
    assert is_proved(read(f"Farm,Goats / Ash,55 / Elm,41 / Oak,24 / {last},9"), "There are 4 farms.") == proved


@pytest.mark.parametrize(("tier", "unit"), [("G,W,L", ""), ("g,oz,lb", " g")])
def test_an_initial_beside_others_is_no_unit(tier, unit):
    table = read(f"Team,Record,Record,Record / Team,{tier} / Ash,30,21,9 / Elm,28,11,17 / Oak,12,5,7")
    assert headers(table)[1].unit[1] == unit


@pytest.mark.parametrize(
    ("names", "proved"),
    [(("Ash", "Elm", "Oak"), True), (("Vacancy rate", "Average wage", "Proportion of permanent jobs"), False)],
)
def test_different_kinds_of_figure_are_not_ranked_together(names, proved):
    table = read("Name,Score / Jobs,2154 / {},4.2 / {},930 / {},82.7".format(*names))
    assert is_proved(table, "Jobs has the highest score.") == proved


@pytest.mark.parametrize(("dated", "verdict"), [("Date", "supported"), ("Date joined", "unknown")])
def test_a_count_of_beginnings_is_no_level(dated, verdict):
    years = [2001] * 9 + [2002] * 21 + [2003] * 12 + [2004] * 3
    names = [f"{tree} {letter}" for letter in "ABCDEFGHIJKLMNO" for tree in ("Ash", "Elm", "Oak")]
    rows = " / ".join(f"{names[at]},{('North', 'South')[at % 2]},{year}-04-17" for at, year in enumerate(years))
    found = prove(read(f"Club,Zone,{dated} / {rows}"), "The number of clubs peaked at 21 in 2002.")
    assert found.claim and found.verdict == verdict
