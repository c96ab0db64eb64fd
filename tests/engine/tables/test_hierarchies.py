"""Sections, indents and wholes, and several tables on a sheet."""

import io
import random
import re

import openpyxl
import pytest
from openpyxl.styles import Alignment

from engine import SortieError, Table, describe, parse_table, run
from engine.factcheck.proof import prove
from engine.profile.profile import profile
from engine.tables.choices import Choices
from engine.tables.derived.quoting import quotable, with_wholes
from engine.tables.layout.sheets import reread
from ui.widgets.reasoning import table_window


def read(text, **choices):
    """Lines are written with slashes between them."""
    return parse_table(text.replace(" / ", "\n"), **choices)


def names(table):
    return "|".join(column.name for column in table.columns)


def paths(table):
    width = sum(bool(column.outline) for column in table.columns) + 1
    return [
        ">".join(dict.fromkeys(table.row(at)[:width])) for at in range(table.row_count) if at not in table.summary_rows
    ]


def value(table, programme):
    return run(table, programme).value


def of(column, **labels):
    """The programme for a column's cells in the rows that have these labels."""
    rows = ""
    for name, label in labels.items():
        rows = f'ARGWHERE({f"SELECT(<{name}>, {rows})" if rows else f"<{name}>"}, EQ("{label}"))'
    return f"SELECT(<{column}>, {rows})"


FLEET = "Craft,Hulls / Sail,73 /   Sloop,41 /   Ketch,32 / Motor,58 /   Launch,19 /   Tug,14 /   Ferry,25 / Raft,6"
SHOP = "Item,Sold,Left / Spring,, / Hats,82,14 / Boots,31,7 / Autumn,, / Hats,64,9 / Boots,95,4"


@pytest.mark.parametrize("indent", ["  ", "    ", "\xa0\xa0", " "])
def test_indented_rows_are_the_parts_of_the_row_above(indent):
    table = read(FLEET.replace(" /   ", f" / {indent}"))
    assert paths(table) == ["Sail>Sloop", "Sail>Ketch", "Motor>Launch", "Motor>Tug", "Motor>Ferry", "Raft"]
    assert (names(table), value(table, "TOTAL(<Hulls>)"), table.doubt) == ("group|Craft|Hulls", 137, "")


@pytest.mark.parametrize(
    "rows", ["Ayr,40 /  Rye,7 / Ely,31", "   Ayr,4 / Forfar,7 /   Bude,31", "  9,4 /  10,7 / 100,31"]
)
def test_a_stray_space_or_an_alignment_is_no_indent(rows):
    table = read(f"Name,N / {rows}")
    assert (names(table), table.summary_rows) == ("Name|N", ())


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_indents_outlast_any_line_ending(ending):
    assert paths(parse_table(FLEET.replace(" / ", ending))) == paths(read(FLEET))


def test_indents_outlast_a_line_break_in_a_cell():
    assert paths(read(FLEET.replace("Hulls", '"Hulls\nafloat"'))) == paths(read(FLEET))


def test_a_workbooks_tiers_lines_and_indents_give_each_cell_its_path():
    book, file = openpyxl.Workbook(), io.BytesIO()
    rows = [
        ["Age", "Cyclists"],
        [None, "Women", None, "Men"],
        [None, 2016, 2021, 2016, 2021],
        [None, "number"],
        ["Town"],
        ["Young", 2010, 1990, 1800, 2300],
        ["Old", 1720, 1980, 2040, 1700],
        [None, "percent"],
        ["Town"],
        ["Young", 12.5, 14.1, 22.4, 21.7],
        ["Old", 3.2, 4.4, 7.5, 8.3],
    ]
    for row in rows:
        book.active.append(row)
    for cells in ("A1:A3", "B1:E1", "B2:C2", "D2:E2", "B4:E4", "B8:E8"):
        book.active.merge_cells(cells)
    for number in (6, 7, 10, 11):
        book.active.cell(number, 1).alignment = Alignment(indent=1)
    book.save(file)
    table = parse_table(file.getvalue(), name="cyclists.xlsx")
    assert paths(table) == ["number>Town>Young", "number>Town>Old", "percent>Town>Young", "percent>Town>Old"]
    assert table.columns[4].path == ("Cyclists", "Women", "2021")
    assert value(table, of("Cyclists Women 2021", section="percent", Age="Old")) == 4.4
    for again in (Table.from_json(table.to_json()), reread(Table.from_json(table.to_json()), Choices())):
        assert again.to_json() == table.to_json()


@pytest.mark.parametrize(
    "header", ["Town,Homes,,Flats, / ,2019,2020,2019,2020", ",Homes,Homes,Flats,Flats / Town,2019,2020,2019,2020"]
)
def test_years_under_parents_are_a_header_above_figures_that_look_like_years(header):
    table = read(f"{header} / Ayr,1850,1910,2011,640 / Rye,700,2044,1999,1730 / Ely,1620,1700,380,2001")
    assert (names(table), table.row_count) == ("Town|Homes 2019|Homes 2020|Flats 2019|Flats 2020", 3)


def test_two_years_are_a_header_above_some_figures_that_look_like_years():
    table = read("Line,2022,2023 / Fees,8412,9130 / Wages,1811,1902 / Rent,407,415")
    assert (names(table), table.doubt) == ("Line|2022|2023", "")


def test_a_year_runs_on_over_its_quarters():
    table = read("Year,Quarter,Starts / 2022,Q1,390 / ,Q2,442 / ,Q3,431 / 2023,Q1,341 / ,Q2,410 / ,Q3,348")
    assert value(table, "TOTAL(SELECT(<Starts>, ARGWHERE(<Year>, EQ(2023))))") == 1099


def test_a_heading_holds_until_the_next_and_a_grand_total_is_under_none():
    table = read(f"{SHOP} / Total,272,34")
    assert paths(table) == ["Spring>Hats", "Spring>Boots", "Autumn>Hats", "Autumn>Boots"]
    assert table.row(6)[:2] == ["Total", "Total"]
    assert names(read(SHOP, totals="none")) == "Item|Sold|Left"


def test_added_columns_never_take_a_name_of_the_sheets():
    assert names(read(FLEET.replace("Craft", "Group"))) == "row group|Group|Hulls"


@pytest.mark.parametrize(("north", "south"), [("", ""), (300, 95)])
def test_groups_that_have_a_column_to_themselves_fill_it(north, south):
    table = read(f"Region,Shop,N / North,,{north} / ,Ayr,120 / ,Rye,180 / South,,{south} / ,Ely,40 / ,Wye,55")
    assert (names(table), table.doubt, table.data_row_count) == ("Region|Shop|N", "", 4)
    assert value(table, f"TOTAL({of('N', Region='South')})") == 95


def test_a_label_runs_on_over_the_blanks_below_it():
    table = read("Club,Year,Goals / Ayr,2001,4 / ,2002,9 / ,Total,13 / Rye,2003,2 / ,2004,5 / ,Total,7")
    assert (value(table, f"TOTAL({of('Goals', Club='Rye')})"), value(table, "TOTAL(<Goals>)")) == (7, 20)
    assert value(table, of("Goals", Club="Ayr", Year="Total")) == 13
    assert read("Name,Town,N / Al,Ayr,1 / ,Rye,2 / Bo,Ely,3 / Cy,Wye,4").row(1)[0] == ""


@pytest.mark.parametrize(
    "part", ["Davon Bahn,45", "  darunter: Bahn,45", "of which rail,45", "dont train,45", "  Bahn,45"]
)
def test_some_of_a_row_is_not_added_to_it(part):
    table = read(f"Art,N / Verkehr,120 / {part} / Bau,80 / Handel,33")
    assert (value(table, "TOTAL(<N>)"), value(table, "COUNT(<Art>)")) == (233, 3)
    assert value(table, of("N", Art=part.split(",")[0].strip())) == 45


def test_a_whole_is_quoted_and_never_counted_or_ranked():
    table = read(FLEET)
    assert value(table, of("Hulls", Craft="Sail")) == value(table, f"TOTAL({of('Hulls', group='Sail')})") == 73
    assert value(table, f"SHARE({of('Hulls', Craft='Sail')}, TOTAL(<Hulls>))") == pytest.approx(7300 / 137)
    assert value(table, f"COUNT(FILTER(<Hulls>, LT({of('Hulls', Craft='Sail')})))") == 6
    assert (value(table, "MAX(<Hulls>)"), value(table, 'COUNT(FILTER(<Craft>, EQ("Sail")))')) == (41, 0)


def crossed(both="Both sexes", every="All ages"):
    cells = {"Young": (215, 170), "Middle": (340, 395), "Old": (125, 160)}
    cells[every] = (680, 725)
    rows = [f"{age},{both},{m + w} / {age},Men,{m} / {age},Women,{w}" for age, (m, w) in cells.items()]
    return read(" / ".join(["Age,Sex,N", *rows]))


@pytest.mark.parametrize(
    ("both", "every"), [("Both sexes", "All ages"), ("Persons", "15 and over"), ("Yhteensä", "Kaikki")]
)
def test_a_category_that_sums_the_others_is_found_under_any_name(both, every):
    table = crossed(both, every)
    assert (value(table, "TOTAL(<N>)"), value(table, f"TOTAL({of('N', Sex='Women')})")) == (1405, 725)
    assert value(table, of("N", Sex="Men", Age=every)) == value(table, of("N", Age=every, Sex="Men")) == 680
    assert value(table, of("N", Age=every, Sex=both)) == value(table, f"TOTAL({of('N', Age=every)})") == 1405
    assert value(table, f"SELECT(<Age>, ARGMAX({of('N', Sex=both)}))") == "Middle"


@pytest.mark.parametrize(("label", "rows"), [("Both sexes", 4), ("All Saints", 6)])
def test_a_whole_among_rates_is_known_by_its_label_and_by_lying_between(label, rows):
    text = f"Year,Who,Rate / 2020,{label},5.1 / 2020,A,4.2 / 2020,B,6.3 / 2021,{label},7 / 2021,A,7.4 / 2021,B,6.1"
    assert read(text).data_row_count == rows


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Figs,14 / Limes,37 / Plums,6 / Fruit,57 / Kale,23 / Peas,8 / Leeks,12 / Greens,43 / Eggs,19", 119),
        ("Fruit,57 / Figs,14 / Limes,37 / Plums,6 / Greens,43 / Kale,23 / Peas,8 / Leeks,12 / Eggs,19", 119),
        (
            "Rent,400 / Van,60 / Fuel,90.5 / Total for Van,150.5 / Power,54 / Gas,11 / Total for Bills,65 / Postage,7",
            622.5,
        ),
    ],
)
def test_subtotals_are_left_out_and_an_ordinary_row_after_them_stays(rows, total):
    table = read(f"Item,N / {rows}")
    assert (value(table, "TOTAL(<N>)"), table.doubt) == (total, "")


def test_one_sum_in_few_digits_is_a_doubt_that_a_choice_settles():
    text = "Item,N / Figs,141 / Limes,372 / Plums,68 / Fruit,581 / Eggs,19 / Milk,905"
    assert read(text).doubt.startswith("Row 5 is read as data")
    assert (read(text, totals=5).doubt, value(read(text, totals=5), "TOTAL(<N>)")) == ("", 1505)


SURVEY = "Who,Voters / Sex, /   Men,480 /   Women,520 / Age, /   Young,390 /   Old,610"
POOLED = "Ward,Kind,Value / Ash,Number,412 / Ash,Percent,61 / Elm,Number,288 / Elm,Percent,74"


@pytest.mark.parametrize(
    ("text", "sentence", "verdict"),
    [
        (FLEET, "The total hulls is 137.", "supported"),
        (FLEET, "Sail had 73 hulls.", "supported"),
        (FLEET, "Sail had 74 hulls.", "refuted"),
        (FLEET, "Sloop had the most hulls.", "supported"),
        (
            "Area,Rate / North,5.9 /   Ayr,5.1 /   Rye,7.3 / South,4 /   Ely,3 /   Wye,6",
            "North had a rate of 5.9.",
            "supported",
        ),
        ("Town,Homes / Ayr,12 / Rye,30 / Ely,9 / All towns,51", "All towns had 51 homes.", "supported"),
        ("Town,Homes / Ayr,12 / Rye,30 / Ely,9 / All towns,51", "All towns had the most homes.", "unknown"),
        (SURVEY, "The total voters is 2000.", "unknown"),
        (SURVEY, "Old had 610 voters.", "supported"),
        (SHOP, "Boots, Autumn had the highest sold.", "supported"),
        (SHOP, "The total sold is 272.", "unknown"),
        (SHOP, "The total sold for Spring is 113.", "supported"),
        ("Town,Homes / All towns,900 /   Ayr,12 /   Rye,30 /   Ely,9", "The total homes is 51.", "unknown"),
        ("Art,Jobs / Bau,120 / Davon Holz,9 / Post,80 / Handel,33", "Handel had the fewest jobs.", "unknown"),
        ("Art,Jobs / Bau,120 / Davon Holz,9 / Post,80 / Handel,33", "Bau had the most jobs.", "supported"),
        (POOLED, "The total value is 835.", "unknown"),
        (
            "Bun,Sold,Left / Rye,14,6 / Oat,21,1 / Mill,Bills,Owed / Hill,3,82 / Vale,5,46",
            "Hill had the highest left.",
            "unknown",
        ),
        (POOLED, "Ash had the lowest value.", "unknown"),
    ],
)
def test_what_is_proved(text, sentence, verdict):
    assert prove(read(text), sentence).verdict == verdict


@pytest.mark.parametrize(
    ("text", "wholes"),
    [
        ("Who,Rate / Adults,5.1 / Sex, /   Men,4.2 /   Women,6.3 / Age, /   Young,7 /   Old,3", ["Adults"]),
        ("Province,Rate / Azuay,4.2 / Loja,6.3 / Manabí,7 / Ecuador,5.1", ["Ecuador"]),
        ("Region,Rate / Peru,4.2 / Chile,6.3 / Manabí,7 / Ecuador,5.1", []),
        ("Pupil,Mark / Al,4.2 / Bo,6.3 / Cy,7 / Jordan,5.1", []),
    ],
)
def test_a_whole_among_rates_is_known_by_its_place(text, wholes):
    assert [read(text).columns[-2].texts[row] for row in quotable(read(text))] == wholes


def test_a_line_across_the_figures_gives_their_unit_and_a_name():
    said = profile(read("Age,Women,Men / ,percent, / Young,12.5,22.4 / Middle,9,8 / Old,3.2,7.5")).to_json()
    assert (said["units"], said["names"]["Men"]) == ({"Women": "%", "Men": "%"}, "percentage for Men")


@pytest.mark.parametrize("header", ["1990s %,2000s %", "Change 2009 to 2019,Change 2018 to 2019"])
def test_decades_and_spans_of_years_are_no_series(header):
    assert not any(own.is_dated for own in profile(read(f"Area,{header} / Ayr,4,9 / Rye,6,2")).spreads)


def test_a_tier_is_spoken_as_its_neighbours_suggest():
    said = profile(read("Year,Rushing, / ,Att,Yds / 2003,20,85 / 2004,120,581")).to_json()
    assert said["names"]["Rushing Att"] == "rushing attempts"


def test_a_description_speaks_of_rows_by_their_paths_and_never_adds_up_sections():
    rows = "Spring,, / Hats,82,14 / Boots,31,7 / Socks,45,2 / Autumn,, / Hats,64,9 / Boots,95,4 / Socks,12,21"
    said = [own.text for own in describe(read(f"Item,Sales,Returns / {rows}"), model="phrasebook")]
    assert any("Boots, Autumn" in text for text in said)
    assert not any(re.search(r"329|\bgroup\b|average", text) for text in said)


FRUIT, DRIVERS = ["Fruit,Crates", "Fig,14", "Pear,37", "Lime,6"], ["Driver,Miles,Stops", "Al,220,3", "Bo,31,8"]
SHEETS = {
    "below": "\n".join([*FRUIT, "", *DRIVERS]),
    "titled": "\n".join(["Stock", *FRUIT, "", "Trips", *DRIVERS]),
    "beside": "\n".join(f"{left},,{right}" for left, right in zip(FRUIT, [*DRIVERS, ",,"], strict=True)),
    "level": "\n".join(f"{left},,{right}" for left, right in zip(FRUIT, [*DRIVERS, "Cy,0,0"], strict=True)),
    "touching": "\n".join([*(f"{row}," for row in FRUIT), "Name,Miles,Total stops", *DRIVERS[1:]]),
}


@pytest.mark.parametrize("text", SHEETS.values(), ids=SHEETS)
def test_several_tables_on_a_sheet_are_offered_as_sheets(text):
    first = parse_table(text)
    assert (names(first), value(first, "TOTAL(<Crates>)")) == ("Fruit|Crates", 57)
    assert first.as_read.sheet_names == ["Table 1", "Table 2", "All tables as one"]
    for sheet in (2, "2", "Table 2"):
        second = parse_table(text, sheet=sheet)
        assert (value(second, "TOTAL(<Miles>)"), second.title) == (251, "Trips" * ("Trips" in text))
    assert reread(Table.from_json(second.to_json()), second.source.choices).to_json() == second.to_json()
    assert len(parse_table(text, sheet="All tables as one").columns) > 2
    with pytest.raises(SortieError, match="It has 2 tables"):
        parse_table(text, sheet=3)


def test_a_workbooks_sheets_keep_their_numbers_beside_the_tables_on_them():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Depot"
    for line in SHEETS["below"].split("\n"):
        book.active.append(line.split(","))
    for line in ("Day,Rain", "Mon,3", "Tue,5"):
        (book["Weather"] if "Weather" in book else book.create_sheet("Weather")).append(line.split(","))
    book.save(file)
    listed = parse_table(file.getvalue()).as_read.sheet_names
    assert listed == ["Depot", "Depot, table 2", "Depot, all tables as one", "Weather"]
    assert names(parse_table(file.getvalue(), sheet=listed[1])) == "Driver|Miles|Stops"
    assert names(parse_table(file.getvalue(), sheet=2)) == "Day|Rain"


def test_the_two_sides_of_a_balance_sheet_are_two_tables():
    text = "Assets,2024,,Debts,2024 / Cash,611,,Loans,2400 / Stock,1190,,Bills,1315 / Land,5210,,Equity,3296"
    assert (names(read(text)), names(read(text, sheet=2))) == ("Assets|2024", "Debts|2024")


def test_a_chosen_header_finds_its_table():
    assert names(parse_table(SHEETS["below"], header=6)) == "Driver|Miles|Stops"


@pytest.mark.parametrize("below", [["Kiwi,9", "Plum,3"], ["Fruit,Crates", "Kiwi,9", "Plum,3"], ["Kiwi,n/a", "Plum,12"]])
def test_a_gap_within_a_table_does_not_split_it(below):
    table = parse_table("\n".join([*FRUIT, "", *below]))
    assert (value(table, "TOTAL(<Crates>)"), table.as_read.sheet_names) == (69, ())


@pytest.mark.parametrize(
    "text",
    [
        "# Gauge 4, weekly / # Columns: week, mm, days / Week,mm,Days / A,31,7 / # moved, see log, p. 2, top / B,12,6",
        "# Gauge 4 / # Week,mm,Days / A,31,7 / B,12,6",
        "Owner,Rowing club / Kind,Current / Opened,2020-05-01 / Balance,812.40 /  / Week,mm,Days / A,31,7 / B,12,6",
        "Source,Our gauges /  / Updated,2024-06-28 /  / Week,mm,Days / A,31,7 / B,12,6",
        "Week,mm,Days / A,31,7 / B,12,6",
    ],
)
def test_comments_and_preambles_are_no_data(text):
    table = read(text)
    assert (table.row_count, value(table, "TOTAL(<mm>)"), len(table.columns)) == (2, 43, 3)


@pytest.mark.parametrize("header", ["#", "# of wins", "#tag"])
def test_a_header_may_begin_with_a_hash(header):
    assert names(read(f"{header},Name / 1,Al / 2,Bo")) == f"{header}|Name"


@pytest.mark.parametrize(
    "tiers",
    ["Start time,Progress,Which meal? / {id: start},{id: progress},{id: QID1}", "TS,%,name / ,Avg,Smp", ",%,"],
)
def test_further_header_rows_of_a_survey_or_a_logger_are_no_data(tiers):
    rows = " / ".join(f"2024-03-1{day} 09:10,{day}0,Lunch" for day in range(1, 5))
    table = read(f"Start,Progress,Q1 / {tiers} / {rows}")
    assert (len(table.columns), table.data_row_count, table.columns[0].type) == (3, 4, "date")


def test_a_list_of_words_has_no_total_and_may_have_no_header():
    assert read("Word / basket / total / yacht / rhythm").data_row_count == 4
    assert "Choose the header row" in read("salt / rye flour / rice / oats").doubt


@pytest.mark.parametrize("seed", range(4))
def test_any_sheet_gives_a_table_or_a_refusal_and_is_stored_whole(seed):
    draw = random.Random(seed)
    labels = ["", "", "Ayr", "  Rye", "    Ely", "Total", "All ages", "of which rail", "Name", "# note", "2019", "Peru"]
    cells = ["", "", "4", "7", "11", "22", "2019", "2020", "percent", "Total", "n/a", "1.5"]
    for _ in range(40):
        width = draw.randint(1, 5)
        lines = [
            [
                draw.choice(labels),
                *(draw.choices(cells, k=width) if draw.random() < 0.7 else [draw.choice(cells)] * width),
            ]
            for _ in range(draw.randint(1, 14))
        ]
        try:
            table = parse_table("\n".join(map(",".join, lines)))
        except SortieError:
            continue
        again = reread(Table.from_json(table.to_json()), Choices())
        assert (again.digest, table.data_row_count > 0) == (table.digest, True)
        assert len(table_window(table, [])["rows"]) == table.row_count
        assert all(len(column.texts) == table.row_count for column in with_wholes(table).columns)
        assert prove(table, f"Total had the highest {table.columns[-1].name}.").verdict
