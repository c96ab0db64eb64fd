import random
from itertools import zip_longest

import pytest

from engine import SortieError, Table, parse_table, run


def read(text):
    """Lines are written with slashes between them."""
    return parse_table(text.replace(" / ", "\n"))


def names(table):
    return "|".join(column.name for column in table.columns)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Shop,Sales,Sales,Cost / Shop,Q1,Q2,Cost", "Shop|Sales Q1|Sales Q2|Cost"),
        ("Shop,Sales,,Cost / ,Q1,Q2,", "Shop|Sales Q1|Sales Q2|Cost"),
        ("Shop,Sales,, / ,Jan,Feb,Mar", "Shop|Sales Jan|Sales Feb|Sales Mar"),
        ("Shop,Sales / ,Jan,Feb,Mar", "Shop|Sales Jan|Sales Feb|Sales Mar"),
        (",Sales,, / Shop,Jan,Feb,Mar", "Shop|Sales Jan|Sales Feb|Sales Mar"),
        (",2020,,2021 / Shop,Won,Lost,Won", "Shop|2020 Won|2020 Lost|2021 Won"),
        ("Shop,Staff,, / ,2019,2020,2021", "Shop|Staff 2019|Staff 2020|Staff 2021"),
        ("Shop,Round,Round,Round / Shop,1,2,3", "Shop|Round 1|Round 2|Round 3"),
        ("[EMPTY],[BOLD] dev,dev,test / [EMPTY],EM,F1,EM", "column 1|dev EM|dev F1|test EM"),
        ("Report,,, / Shop,Sales,,Cost / ,Q1,Q2,", "Shop|Sales Q1|Sales Q2|Cost"),
        ("Shop,UK,UK,UK / Shop,Men,Men,All / Shop,Old,Young,All", "Shop|UK Men Old|UK Men Young|UK All"),
        ("Shop,2019,2020,2021", "Shop|2019|2020|2021"),
        ("Lap,1,2,3", "Lap|1|2|3"),
        (",10,20,50", "column 1|10|20|50"),
        ("Cup,1st leg,2nd leg,100s", "Cup|1st leg|2nd leg|100s"),
        (",,Annual report, / Shop,A,B,C", "Shop|A|B|C"),
        ("Region,North,, / Shop,2019,2020,2021", "Shop|2019|2020|2021"),
        ("Region,North,, / Shop,Current,30 days,60 days", "Shop|Current|30 days|60 days"),
        ("Region,North,, / Exported:,3 May,, / Shop,A,B,C", "Shop|A|B|C"),
    ],
)
def test_headers(text, expected):
    table = read(f"{text} / Ayr,15,9,4 / Rye,7,12,6 / Ely,31,8,2")
    assert (names(table), table.row(0), table.row_count) == (expected, ["Ayr", "15", "9", "4"], 3)
    assert not table.doubt


def test_a_header_of_two_rows_over_words_and_its_repeats():
    header = "Name,Address, / ,Street,Town"
    table = read(f"{header} / Al,High St,Ayr / {header} / Bo,Low Rd,Rye")
    assert (names(table), table.row_count) == ("Name|Address Street|Address Town", 2)


@pytest.mark.parametrize(
    "text",
    [
        "Day,Winner,Winner / 3 May,Ayr,14 / 4 May,Rye,9 / 5 May,Ely,7",
        "Name,Lap,Lap / Al,DNF,DNS / Bo,61,62 / Cy,63,64",
        "Year,Team,Report / 1992,Reds,Report / 1993,Blues,Report / 1994,Reds,Report",
        "Name,Town / Al,Ayr / Bo,Rye / Cy,Ely",
    ],
)
def test_a_first_row_of_data_stays_data(text):
    assert read(text).row_count == 3


@pytest.mark.parametrize(
    "text",
    [
        "Ayr,15 / Rye,7 / Ely,31",
        "2021-03-01,$5,Ayr / 2021-03-02,$7,Rye / 2021-03-05,$6,Ely",
        "1,Al,1950 / 2,Bo,300 / 3,Cy,2500",
        "5.1,3.5,1.4 / 4.9,3.0,1.4 / 4.7,3.2,1.3",
        "Al,red,yes / Bo,red,no / Cy,blue,yes",
        "12 / 7 / 9",
    ],
)
def test_no_header(text):
    table = read(text)
    assert (table.columns[0].name, table.row_count, table.doubt) == ("column 1", 3, "")
    assert any(note.startswith("There is no header.") for note in table.notes)


@pytest.mark.parametrize("text", ["Ayr,1950 / Rye,1200 / Ely,2400", "Dose,10,20,50 / Al,7,3,5 / Bo,9,12,4"])
def test_a_first_row_that_could_be_either_is_a_doubt(text):
    assert "Choose the header row" in read(text).doubt


@pytest.mark.parametrize(
    "note", ["Source:,our gauge", "Figures are rounded to the nearest millimetre,", "† estimated,", "[1] Estimated,"]
)
def test_notes_right_below_the_table(note):
    assert read(f"Town,Rain / Ayr,7 / Rye,9 / {note}").row_count == 2


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        ("Ayr,10 / Rye,20 / North total,30 / Ely,5 / Wye,7 / South total,12 / All,42", [2, 5, 6]),
        ("Ayr,10 / Rye,20 / Total North,30 / Ely,5 / Wye,7 / Total South,12", [2, 5]),
        ("Ayr,10 / North total,10 / Ely,5 / Wye,7 / South total,12", [1, 4]),
        ("Ayr,10 / Rye,20 / Ely,5 / Total (3 towns),35", [3]),
        ("Ayr,10 / Rye,20 / Ely,5 / All towns,35", [3]),
        ("All towns,35 / Ayr,10 / Rye,20 / Ely,5", [0]),
        ("Ayr,10% / Rye,20% / Ely,5% / Overall,14%", [3]),
        ("Ayr,10 / Rye,20 / Ely,5 / ,35", [3]),
        ("Ayr,10 / Rye,20 / ,30 / Ely,5 / Wye,7 / Lee,2 / ,14", [2, 6]),
        ("Ayr,33.3 / Rye,33.3 / Ely,33.3 / ,100.0", [3]),
        ("Ayr,1204 / Rye,877 / Ely,2310 / Britain,4391", [3]),
        ("Britain,4391 / Ayr,1204 / Rye,877 / Ely,2310", [0]),
        ("Ghost,505 / Home Alone,476 / Total Recall,261", []),
        ("Ghost,105 / Home Alone,76 / Total Recall,261", []),
        ("Ghost,505 / All Dogs,27 / Home Alone,476 / All That Jazz,38", []),
        ("Ayr,10 / Rye,20 / Ely,30 / Wye,60", []),
        ("Ayr,10 / Rye,20 / ,7 / Ely,5", []),
        ("Ayr,10 / Rye,20 / Ely,6 / Mean,12 / Number of towns,3", [3, 4]),
        ("Ayr,10 / Rye,20 / Ely,6 / Mean,12 / Std. dev.,7.2 / Max,20 / Median,10", [3, 4, 5, 6]),
        ("Al,10 / Bo,20 / Max,6 / Mean,12", [3]),
        ("Al,10 / Bo,20 / Cy,7 / Max,6", []),
        ("Min,1 / Max,9 / Mean,4 / Median,3", []),
        ("Staff,12 / Total assets,900 / Shops,3 / Total debt,200", []),
    ],
)
def test_totals(rows, totals):
    table = read(f"Name,N / {rows}")
    assert (list(table.summary_rows), table.doubt) == (totals, "")


@pytest.mark.parametrize("seed", range(5))
def test_among_many_blank_labels_no_row_is_a_total_by_chance(seed):
    draw = random.Random(seed)
    rows = [f"{draw.choice(['', 'All stars', *'abcdefg'])},{draw.randrange(1, 30)}" for _ in range(2000)]
    table = read(" / ".join(["Name,N", "a,5", *rows, "b,7"]))
    assert (table.summary_rows, table.doubt) == ((), "")


def test_every_subtotal_of_a_long_table_is_found():
    rows = [f"a,{n} / b,{n + 3} / c,7 / ,{2 * n + 10}" for n in range(1, 301)]
    assert read(" / ".join(["Name,N", *rows])).summary_rows == tuple(range(3, 1200, 4))


def test_a_kind_called_total_stays_data_though_it_is_near_a_sum():
    assert not read("Place,Eclipse,Seconds / Oslo,Partial,110 / Pune,Annular,95 / Lima,Total,214").summary_rows


def test_subtotals_of_groups_in_a_column_of_their_own():
    rows = "North,Ayr,10 / North,Rye,21 / North,,31 / South,Ely,5 / South,Wye,7 / South,Total,12"
    assert run(read(f"Region,Town,N / {rows}"), "TOTAL(<N>)").value == 43


def test_a_label_that_is_left_out_no_longer_makes_its_column_text():
    table = read("Year,Wins / 2019,4 / 2020,9 / Career,13")
    assert (table.columns[0].type, run(table, "MAX(<Wins>)").value) == ("number", 9)


@pytest.mark.parametrize(
    "rows",
    [
        "Ayr,100 / Rye,200 / Ely,50 / ,340",
        "Ayr,100 / Rye,200 / Ely,50 / Total rain,340",
        "Ayr,121 / Rye,87 / Ely,230 / Wye,438",
    ],
)
def test_a_row_that_could_be_a_total_is_a_doubt(rows):
    assert read(f"Name,N / {rows}").doubt.startswith("Row 5 is read as")


@pytest.mark.parametrize(
    ("rows", "headings"),
    [
        ("West,, / Ayr,1,5 / Rye,2,9 / East,, / Ely,3,4 / Wye,4,7", [0, 3]),
        ("1990s,1990s,1990s / Ayr,1,5 / Rye,2,9", [0]),
        ("1,Ayr,5 / Relegated,, / 2,Rye,9", [1]),
        ("Ayr,1,5 / Name,A,Rank / Rye,2,9", [1]),
        ("---,-, / Ayr,1,5 / Rye,2,9", [0]),
        ("Ayr,1,5 / Rye,, / Ely,3,4", []),
        ("true,true,true / false,true,true / true,false,false", []),
    ],
)
def test_subheadings(rows, headings):
    assert list(read(f"Name,A,B / {rows}").summary_rows) == headings


def test_one_column_settles_the_dates_and_decimals_of_another():
    table = read("From;To;A;B / 03/04/2021;25/04/2021;1.234;2,5 / 01/05/2021;02/05/2021;2.500;3")
    assert (run(table, "MAX(<From>)").value, run(table, "MAX(<A>)").value) == ("01/05/2021", 2500)
    assert not any(column.doubt for column in table.columns)


@pytest.mark.parametrize(
    "text",
    [
        "Bell,U+0007,BEL / Tab,U+0009,TAB / Escape,U+001B,ESC",
        "Ann Roe,Wales,1 July 2012,Present / Bo Li,Wales,3 May 2010,2 June 2012 / Cy Dee,Peru,4 May 2008,1 May 2010",
        "Rye Spring Fair,Ann Roe,Cup / Ayr Spring Fair,Bo Li,Plate / Ely Summer Show,Cy Dee,Shield",
    ],
)
def test_a_first_row_that_is_like_the_rest_in_its_words_is_not_lost_silently(text):
    table = read(text)
    assert table.row_count == 3 or "Choose the header row" in table.doubt


@pytest.mark.parametrize(
    "text",
    [
        "Heat,Lane / Heat 1,Lane 4 / Heat 2,Lane 5",
        "Q1 answer,Q2 answer / yes,no / no,no",
        "Ort,Fluss / Ulm,Donau / Hof,Saale",
    ],
)
def test_headings_over_words_raise_no_doubt(text):
    table = read(text)
    assert (table.row_count, table.doubt) == (2, "")


@pytest.mark.parametrize("gap", ["", ","])
def test_short_rows_after_a_gap_under_the_header_are_data_and_a_source_is_not(gap):
    table = parse_table(f"Town,Rain\n{gap}\nAyr,\nEly,\n\nSource: our gauge\n")
    assert list(table.column("Town").texts) == ["Ayr", "Ely"]
    with pytest.raises(SortieError, match="a header but no rows"):
        parse_table(f"Town,Rain\n{gap}\nSource: our gauge\n")


@pytest.mark.parametrize("above", ["", "Ferry fleet / ", "Ferry fleet /  / From the harbour office / "])
@pytest.mark.parametrize("first", ["", "950 / ", "n/a / "])
def test_one_column_keeps_its_thousands_and_its_name(above, first):
    table = read(f"{above}Passengers / {first}41,300 / n/a / 128,450 / 9,000")
    assert (names(table), table.title) == ("Passengers", "Ferry fleet" * bool(above))
    assert run(table, "MAX(<Passengers>)").value == 128_450


def test_a_word_that_opens_a_column_of_results_is_no_header():
    assert names(read("Lap time / DNF / 61 / 64 / 59")) == "Lap time"


def test_a_title_is_not_the_header_of_a_header_with_no_rows():
    with pytest.raises(SortieError, match="a header but no rows"):
        read("Ferry fleet / Ferry,Route,Built")


def with_beside(cells):
    rows = ["Item,Cost", "Pen,2", "Ink,9", "Pad,4", "Clip,1", "Tape,5"]
    return parse_table("\n".join(f"{row},,{own}" for row, own in zip_longest(rows, cells, fillvalue=",")))


@pytest.mark.parametrize("above", [[], [","], ["Summary,"], ["Summary,Summary"], [",", ",", "Summary,"]])
def test_a_box_beside_the_table_is_left_out_and_noted(above):
    table = with_beside([*above, "Spent,21", "Budget,50"])
    assert (names(table), list(table.column("Item").texts)) == ("Item|Cost", ["Pen", "Ink", "Pad", "Clip", "Tape"])
    assert "Left out, beside the table: Budget 50" in table.notes
    assert any("Budget" in row for row in Table.from_json(table.to_json()).source.grid)


@pytest.mark.parametrize(
    "cells",
    [["Tax,Paid", "1,2", "3,9"], ["Buyer,", "Ann,2", "Bo,9", "Cy,4", "Di,1", "Ed,5"], ["Sales,", "3,4", "5,6"]],
)
def test_columns_past_an_empty_one_are_the_tables_own(cells):
    assert len(with_beside(cells).columns) == 4
