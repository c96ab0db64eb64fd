import json
from datetime import date, datetime

import openpyxl
import pytest
import xlwt

from engine import SortieError, Table, parse_table, run, sheet_names
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread
from tests.engine.tables.files import grid, ods_bytes, ods_cell, ods_row, saved, workbook_bytes, xls_bytes, zipped

SHEETS = {
    "Cover": [["Our gauges"]],
    "Rain": [["Town", "mm"], ["Ayr", 7.5], ["Rye", 9]],
    "2": [["Town", "Days"], ["Ayr", 30], ["Rye", 12]],
}
COVERED = "<table:covered-table-cell/>"
each_format = pytest.mark.parametrize("write", [workbook_bytes, xls_bytes, ods_bytes])


@each_format
def test_the_first_sheet_with_a_table_is_read_and_the_others_are_named(write):
    table = parse_table(content := write(**SHEETS))
    assert grid(table) == [["Town", "mm"], ["Ayr", "7.5"], ["Rye", "9"]]
    assert table.notes == ("Sheet “Rain” is read, of 3 sheets: 1 “Cover”, 2 “Rain”, 3 “2”.",)
    assert sheet_names(content) == list(SHEETS)


@each_format
@pytest.mark.parametrize(("sheet", "column"), [("rain", "mm"), (2, "mm"), ("2", "Days"), ("3", "Days")])
def test_a_sheet_is_chosen_by_name_or_else_by_number(write, sheet, column):
    assert parse_table(write(**SHEETS), sheet=sheet).columns[1].name == column


@pytest.mark.parametrize(
    ("sheet", "cause"), [("Sun", "no sheet “Sun”. It has 1 “Cover”"), (0, "no sheet"), (1, "“Cover” of .* no rows")]
)
def test_a_wrong_sheet_is_named(sheet, cause):
    with pytest.raises(SortieError, match=cause):
        parse_table(workbook_bytes(**SHEETS), sheet=sheet)


def test_the_sheet_is_stored_and_outlasts_other_choices_but_the_same_cells_are_the_same_table():
    content = workbook_bytes(**SHEETS)
    stored = Table.from_json(json.loads(json.dumps(parse_table(content, sheet=3).to_json())))
    again = reread(stored, Choices.of({"types": {"Days": "text"}}))
    assert (again.choices, again.source.name) == ({"types": {"Days": "text"}, "sheet": 3}, "2")
    assert parse_table(content, **again.choices).digest == again.digest
    assert parse_table(content, sheet="Rain").digest == parse_table(content).digest


def test_hidden_sheets_are_not_offered():
    book = openpyxl.Workbook()
    book.active.sheet_state, sheet = "hidden", book.create_sheet("Rain")
    for row in (["Town", "mm"], ["Ayr", 7], ["Rye", 14]):
        sheet.append(row)
    book.active = sheet
    assert sheet_names(saved(book)) == ["Rain"]


@pytest.mark.parametrize("from_1904", [False, True])
def test_xls_formats_dates_and_merges(from_1904):
    book = xlwt.Workbook()
    book.dates_1904, sheet = from_1904, book.add_sheet("Rain")
    cells = {
        "0%": 0.456,
        '"$"#,##0.00': -12.5,
        "000": 7,
        "D-MMM-YY": date(2021, 3, 4),
        "M/D/YY h:mm": datetime(2021, 3, 4, 9, 30),
        "[h]:mm:ss": 1.5,
        "General": True,
    }
    sheet.write(0, 0, "Town")
    sheet.write_merge(1, 2, 0, 0, "Ayr")
    for left, (code, value) in enumerate(cells.items(), 1):
        sheet.write(0, left, "abcdefgh"[left])
        for top in (1, 2):
            sheet.write(top, left, value, xlwt.easyxf(num_format_str=code))
    expected = ["Ayr", "45.6%", "-$12.50", "007", "2021-03-04", "2021-03-04 09:30:00", "36:00:00", "TRUE"]
    assert grid(parse_table(saved(book), header=1))[1:] == [expected, expected]


@pytest.mark.parametrize(
    ("shown", "attributes", "text"),
    [
        ("46 %", {"value_type": "percentage", "value": 0.456}, "45.6%"),
        ("-1.212,50 €", {"value_type": "currency", "value": -1212.5, "currency": "EUR"}, "-€1,212.50"),
        ("007", {"value_type": "float", "value": 7}, "007"),
        ("0", {"value_type": "float", "value": 0.25}, "0.25"),
        ("3.0 kg", {"value_type": "float", "value": 3}, "3 kg"),
        ("2.5M", {"value_type": "float", "value": 2500000}, "2500000"),
        ("04.03.21", {"value_type": "date", "date_value": "2021-03-04"}, "2021-03-04"),
        ("01:01", {"value_type": "time", "time_value": "PT00H01M01.2S"}, "1:01.2"),
        ("WAHR", {"value_type": "boolean", "boolean_value": "true"}, "TRUE"),
        ("a<text:s/>b<office:annotation><text:p>Ask Bo</text:p></office:annotation>", {}, "a b"),
    ],
)
def test_ods_cells(shown, attributes, text):
    cell = ods_cell(shown, **{f"office__{key}": value for key, value in attributes.items()})
    assert parse_table(ods_bytes(Rain=[["Town", "x"], ["Ayr", cell]]), header=1).row(0) == ["Ayr", text]


def test_ods_merges_and_repeats():
    rest = ods_cell(table__number_columns_repeated=16_000)
    sevens = ods_cell("7", office__value_type="float", office__value=7, table__number_columns_repeated=2)
    rows = [
        ods_row(rest, repeats=2),
        [
            ods_cell("Valley", table__number_rows_spanned=2),
            ods_cell("Apples", table__number_columns_spanned=2),
            COVERED,
        ],
        [COVERED, 2020, 2021, rest],
        [ods_cell("East", table__number_rows_spanned=2), 5, 6],
        [COVERED, sevens],
        ods_row("West", 9, 1, repeats=2),
        ods_row(rest, repeats=1_048_000),
    ]
    table = parse_table(ods_bytes(Harvest=rows))
    assert grid(table)[:3] == [["Valley", "Apples 2020", "Apples 2021"], ["East", "5", "6"], ["East", "7", "7"]]
    assert (table.source.header_rows, run(table, "TOTAL(<Apples 2020>)").value) == ((3, 4), 30)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"xl/workbook.bin": ""}), "Save it as xlsx"),
        (zipped({"content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "declares entities"),
        (xls_bytes(**SHEETS)[:900], "not a workbook"),
        (workbook_bytes(**SHEETS)[:-50], "not a workbook"),
    ],
    ids=["xlsb", "entities", "cut xls", "cut xlsx"],
)
def test_workbooks_that_cannot_be_opened(content, cause):
    with pytest.raises(SortieError, match=cause):
        parse_table(content)


@pytest.mark.parametrize(
    ("code", "amounts", "texts"),
    [
        ("£#,##0", [412_500, 1_250], ["£412,500", "£1,250"]),
        ("£0.00", [2.4, 3, 1250.125], ["£2.40", "£3.00", "£1250.125"]),
    ],
)
def test_money_is_written_as_the_sheet_shows_it_and_keeps_its_value(code, amounts, texts):
    book = openpyxl.Workbook()
    book.active.append(["Stall", "Takings"])
    for top, amount in enumerate(amounts, 2):
        book.active.append([f"Stall {'ABC'[top - 2]}", amount])
        book.active.cell(top, 2).number_format = code
    table = parse_table(saved(book))
    assert (list(table.columns[1].texts), list(map(float, table.columns[1].amounts))) == (texts, sorted(amounts))
    assert not table.doubts


@pytest.mark.parametrize(
    ("code", "text"),
    [("h:mm", "0:45:00"), ("hh:mm", "0:45:00"), ("[h]:mm", "0:45:00"), ("h:mm AM/PM", "0:45:00"), ("mm:ss", "45:00")],
)
def test_a_time_has_an_hours_part_where_its_format_has(code, text):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    new.active.append(["Break"])
    new.active.cell(2, 1, 0.75 / 24).number_format = code
    sheet = old.add_sheet("Times")
    sheet.write(0, 0, "Break")
    sheet.write(1, 0, 0.75 / 24, xlwt.easyxf(num_format_str=code))
    shown = ods_cell("45:00" if code == "mm:ss" else "00:45", office__value_type="time", office__time_value="PT45M")
    for content in (saved(new), saved(old), ods_bytes(Times=[["Break"], [shown]])):
        assert parse_table(content).row(0) == [text]
