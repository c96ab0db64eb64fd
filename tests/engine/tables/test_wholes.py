"""Wholes that no arithmetic shows, and what a description may say beside them."""

import pytest

from engine import parse_table, run
from engine.descriptions.finders import findings_of
from engine.factcheck.proof import prove
from engine.phrasebook.doubts.likely_summaries import likely_summaries
from engine.profile.profile import profile


def read(text, title=None):
    """Lines are written with slashes between them."""
    return parse_table(text.replace(" / ", "\n"), title)


def kinds(text):
    return {finding.kind for finding in findings_of(read(text))}


@pytest.mark.parametrize(
    ("text", "wholes"),
    [
        ("Age,Rate / 18 and over,14.2 / 18 to 39,11 / 40 to 64,17.1 / 65 or older,8.3", [0]),
        ("Age,People / 0-14,410 / 15-64,1320 / 15-24,300 / 25-64,1020 / 65+,390", [1]),
        ("Years,Growth / 2015 to 2017,1.6 / 2015,0.7 / 2016,1.1 / 2017,3", [0]),
        ("Age,Rate / 18 to 64,14.2 / 18 to 29,11 / 40 to 64,17.1", []),
        ("Years,Role / 2006-2008,Nurse / 2006,Spy / 2007,Cook / 2008,Judge", []),
        ("Area,Rate / UK,4.1 / Kent,4 / Fife,4.4 / Gwent,3.9", [0]),
        ("Sex,Age,Rate / Persons,A,5 / Persons,B,7.1 / Men,A,4.1 / Men,B,6 / Women,A,6.2 / Women,B,8", [0, 1]),
        ("Isle,Rank,Area / Ash,1,660 / Elm,2,270 / Oak,3,160 / Fir,4,20 / Inner isles,Total,450", [4]),
        ("Club,Season,Caps / Ayr,2001-02,4 / Ayr,2002-03,9 / Ayr,Total,44 / Rye,2003-04,2 / Rye,2004-05,5", [2]),
        ("Item,Rate / Food,3.1 / - Bread,2.2 / - Meat,4 / Travel,1.5 / - Bus,0.5 / - Rail,2.5", [0, 3]),
        ("Item,Rate / Food,3.1 / ..Bread,2.2 / ..Meat,4 / Travel,1.5 / ..Bus,0.5 / ..Rail,2.5", [0, 3]),
        ("Item,Rate / - Food,3.1 / - Bread,2.2 / - Meat,4 / Travel,1.5", []),
        ("Line,Sum / 1 Income,900 / 1.1 Fees,700 / 1.2 Gifts,200 / 2 Costs,640 / 2.1 Pay,500 / 2.2 Rent,140", [0, 3]),
    ],
)
def test_a_whole_is_known_by_its_label_where_its_figures_agree(text, wholes):
    table = read(text)
    assert (list(table.summary_rows), table.doubt) == (wholes, "")


def test_a_heading_whose_ages_span_the_others_holds_their_wholes():
    sections = {"20 and over": (62, 64), "20 to 54": (56, 61), "55 and over": (69, 67)}
    rows = " / ".join(f"{age}, /   Men,{men} /   Women,{women}" for age, (men, women) in sections.items())
    assert run(read(f"Who,Rate / {rows}"), "COUNT(<Rate>)").value == 4


@pytest.mark.parametrize(
    ("rows", "is_doubt"),
    [
        ("NORTH,5.9 / Ayr,5.1 / Rye,7.3 / SOUTH,4 / Ely,3 / Wye,6", True),
        ("NORTH,1.9 / Ayr,5.1 / Rye,7.3 / SOUTH,4 / Ely,3 / Wye,6", False),
        ("2022,101.2 / 2022 Q1,99.1 / 2022 Q2,103.3 / 2023,105 / 2023 Q1,104.1 / 2023 Q2,105.9", True),
        ("Works,110 / Plant,40 / Depot,70 / Office,90 / Desk,20 / Post,70", True),
    ],
)
def test_rows_that_are_only_written_like_wholes_are_a_doubt(rows, is_doubt):
    assert ("Choose the rows of totals" in read(f"Name,Figure / {rows}").doubt) == is_doubt


@pytest.mark.parametrize(
    ("first", "title", "is_doubt"),
    [
        ("Statewide,61", "", True),
        ("Whole island,61", "", True),
        ("Jutland,61", "Voting in Jutland, by ward", True),
        ("Jutland,61", "Voting by ward", False),
        ("Jutland,91", "Voting in Jutland and other wards", False),
        ("All Saints,61", "", False),
    ],
)
def test_a_row_at_an_end_that_may_be_the_whole_is_not_ranked(first, title, is_doubt):
    table = read(f"Ward,Rate / {first} / Ash,55 / Elm,70 / Oak,59 / Fir,66", title)
    assert bool(likely_summaries(table)) == is_doubt
    assert prove(table, "Ash has the lowest rate.").verdict == ("unknown" if is_doubt else "supported")


@pytest.mark.parametrize(
    ("rows", "is_ranked"),
    [
        ("Fruit, /   Figs,14 /   Limes,37 / Greens, /   Kale,23 /   Peas,8", True),
        ("Sex, /   Men,480 /   Women,520 / Age, /   Young,390 /   Old,610", False),
        ("Spring, /   Hats,82 /   Boots,31 / Autumn, /   Hats,64 /   Boots,95", True),
        ("Number, /   Hats,82 /   Boots,31 / Percent, /   Hats,73 /   Boots,27", False),
        (
            "Hats,146 / Boots,126 / Spring, /   Hats,82 /   Boots,31 /   Caps,4 / Autumn, /   Hats,64 /   Boots,95",
            False,
        ),
    ],
)
def test_rows_under_different_headings_are_ranked_only_as_things_of_one_kind(rows, is_ranked):
    assert ("leader" in kinds(f"Item,Sales / {rows}")) == is_ranked


ANSWERS = "Unions,12,21 / Parties,3,3 / Sports,51,36 / Choirs,28,25 / Churches,15,11"


@pytest.mark.parametrize(
    ("rows", "suspect"),
    [
        (f"Member,74%,64% / {ANSWERS}", "Member"),
        (f"Member,44%,30% / {ANSWERS}", None),
        ("Sports,74%,64% / Choirs,51,36 / Unions,28,25 / Churches,15,11 / Parties,3,3", None),
        ("Ayr,74%,64% / Rye,51,56 / Ely,62,55 / Wye,45,49 / Lee,58,60", None),
        ("Pay,10264,10699 / Rents,5260,5732 / Dues,2444,2567 / Tolls,905,955 / Output,18851,19977", "Output"),
        ("Isles,11571,12332 / Ash,10264,10985 / Elm,4130,4175 / Oak,3010,3155 / Fir,1307,1347", "Isles"),
        ("Managers,912,955 / Clerks,541,571 / Drivers,602,633 / Cleaners,388,417 / Gap,524,538", "Gap"),
        ("Ash,150000,2 / Elm,50000,1 / Oak,100000,1 / Fir,1370,9 / Yew,3207,4", None),
        ("Peru,33,34 / Arab states,456,464 / Chile,19,20 / Kenya,53,54 / Rich,940,944 / Spain,47,48", "Arab states"),
    ],
)
def test_a_row_whose_figures_may_hold_the_others_is_not_ranked_until_it_is_settled(rows, suspect):
    text = f"Name,Young,Old / {rows}".replace("%", "")
    text = text.replace("Young,Old", "Young (%),Old (%)") if "%" in rows else text
    table = read(text)
    assert (next(iter(likely_summaries(table).values()), None), table.summary_rows) == (suspect, ())
    leader = max(range(table.row_count), key=lambda row: int(table.row(row)[1]))
    sentence = f"{table.row(leader)[0]} has the highest young."
    assert prove(table, sentence).verdict == ("unknown" if suspect else "supported")
    assert prove(parse_table(text.replace(" / ", "\n"), totals="none"), sentence).verdict == "supported"


def test_the_gap_between_two_totals_is_no_item():
    rows = "Fees,8421.5 / Gifts,613.25 / Total income,9034.75 / Pay,7010.1 / Rent,942.2 / Total costs,7952.3"
    assert list(likely_summaries(read(f"Line,Amount / {rows} / Kept,1082.45")).values()) == ["Kept"]


@pytest.mark.parametrize(("name", "verdict"), [("Median", "unknown"), ("Wye", "supported")])
def test_a_likely_whole_is_not_counted_over_the_years_either(name, verdict):
    table = read(f"Place,2022,2023 / Ayr,40,44 / {name},50,90 / Rye,30,31 / Ely,20,25", "Visitors by place")
    assert prove(table, "Between 2022 and 2023, the number of visitors rose for all four places.").verdict == verdict


def test_rates_are_not_averaged_beside_their_stated_whole():
    rows = "Shop,Price / Ash,4.5 / Elm,7.25 / Oak,3.1 / Fir,5"
    assert "mean" in kinds(rows) - kinds(f"{rows} / Overall,5.4")


@pytest.mark.parametrize(("stated", "verdict"), [("32.2", "supported"), ("32.3", "unknown")])
def test_groups_are_not_ranked_by_sums_that_differ_from_their_stated_figures(stated, verdict):
    rows = f"North,Ash,23.3 / North,Elm,8.9 / North,Total,{stated} / South,Oak,20.1 / South,Fir,12.2 / South,Total,32.3"
    table = read(f"Region,Farm,Revenue / {rows}")
    assert prove(table, "South has the highest total revenue.").verdict == verdict


@pytest.mark.parametrize(("stated", "verdict"), [(75, "supported"), (76, "unknown")])
def test_a_years_sum_must_be_its_stated_total(stated, verdict):
    table = read(f"Port,2019,2020 / Ash,21,30 / Elm,14,20 / Oak,15,25 / Total,50,{stated}", "Visitors by port")
    assert prove(table, "Visitors rose from 50 in 2019 to 75 in 2020.").verdict == verdict


def test_periods_that_begin_together_and_distances_are_no_series():
    assert not profile(read("Season,Caps / 2015,21 / 2016,5 / 2016-17,30 / 2017-18,9")).time.axes
    assert not any(
        own.is_dated for own in profile(read("Gun,500 m,1500 m,2000 m / Ash,79,49,38 / Elm,98,48,32")).spreads
    )


def test_counts_and_percentages_under_headings_are_not_added():
    table = read("Who,Value / Men, / n,412 / %,48.2 / Women, / n,443 / %,51.8")
    assert (table.summary_rows, prove(table, "The total value is 955.").verdict) == ((0, 3), "unknown")


def test_a_list_of_words_above_another_table_is_its_own():
    table = read("Name,Town / Al,Ayr / Bo,Rye / Cy,Ely /  / Product,Price / Pen,2 / Ink,9")
    assert (table.row_count, len(table.as_read.sheet_names)) == (3, 3)


@pytest.mark.parametrize(("foot", "verdict"), [("Change since 2012,-29", "unknown"), ("2015 (est.),510", "supported")])
def test_a_row_of_words_below_the_years_is_not_ranked_with_them(foot, verdict):
    table = read(f"Year,Rate / 2012,730 / 2013,690 / 2014,560 / {foot}")
    assert prove(table, "The highest rate is 730.").verdict == verdict


def test_a_folded_list_is_not_counted_though_some_columns_have_no_name():
    table = read("Town,Homes,,Town,Homes, / Ayr,15,e,Ely,31, / Rye,7,,Wye,12,e / Lee,9,,Ash,4,")
    assert "folded" in prove(table, "There are 3 towns.").reason


@pytest.mark.parametrize("cells", ["NORTH / Ayr / Rye / SOUTH / Ely / Wye", "15 to 64 / 15 to 24 / 25 to 64 / 65+ / 3"])
def test_a_list_with_no_figures_has_no_wholes(cells):
    assert not read(f"Name / {cells}").summary_rows


def test_capitals_far_down_a_list_are_names_and_no_headings():
    rows = [
        f"Cart {letter},{count}" for letter, count in zip("abcdefgh", (31, 17, 55, 23, 47, 12, 38, 61), strict=True)
    ]
    groups = ["TRX-LB,40", "Wagon,19", "Barrow,73", "HAULER,29", "Trolley,13", "Sledge,67"]
    listed, headed = (read(" / ".join(["Model,Sold", *own])) for own in ([*rows, *groups], groups))
    assert (listed.data_row_count, listed.doubt) == (14, "")
    assert headed.data_row_count == 4
