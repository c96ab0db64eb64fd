import io
import zipfile
from contextlib import suppress
from datetime import date, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import SortieError, parse_table, read_table, run
from engine.tables import limits

ROWS = [["Town", "Rain"], ["Évry", "12.5"], ["Ayr", "7"]]


def joined(separator, newline="\n"):
    return newline.join(separator.join(row) for row in ROWS) + newline


def grid(table):
    return [[column.name for column in table.columns], *(table.row(at) for at in range(table.row_count))]


def workbook_bytes(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(joined(separator).encode() for separator in ",;\t#|"),
        joined(",", "\r\n").encode("utf-8-sig"),
        joined(",", "\r").encode(),
        joined("\t").encode("utf-16"),
        joined("\t").encode("utf-16-le"),
        joined(";").encode("cp1252"),
        ("sep=;\n" + joined(";")).encode(),
        joined(" , ").encode(),
        f"```csv\n{joined(',')}```\n",
        b",,,\n,Town,Rain,\n,\xc3\x89vry,12.5,\n,,,\n,Ayr,7,\n",
        "Town,Rain\nÉvry,12.5\nTown,Rain\nAyr,7\n\nSource: our gauge\n".encode(),
        workbook_bytes([], [["Read me"], ["Our gauges"]], [["Town", "Rain"], ["Évry", 12.5], ["Ayr", 7]]),
    ],
)
def test_one_table_saved_in_many_ways(content):
    assert grid(parse_table(content)) == ROWS


def test_a_line_above_the_header_is_the_title():
    assert parse_table("Rainfall, by town\n\n" + joined("\t")).title == "Rainfall, by town"
    table = parse_table("Rainfall,\n" + joined(","), title="Mine")
    assert (table.title, grid(table)) == ("Mine", ROWS)
    assert "Rainfall" in table.notes[0]


def test_commas_inside_cells_do_not_outvote_the_separator():
    assert grid(parse_table("name#place\nAda, A#Rome, Italy\nBo, B#Oslo, Norway\n"))[1] == ["Ada, A", "Rome, Italy"]
    assert grid(parse_table("Town;Rain, mm\nAyr;7,5\nHull;8,25\n"))[1] == ["Ayr", "7,5"]


def test_a_hash_in_a_header_is_no_separator():
    assert grid(parse_table("#,Song\n1,Blue\n2,Red #2\n")) == [["#", "Song"], ["1", "Blue"], ["2", "Red #2"]]


def test_a_single_column():
    assert run(parse_table("Sales\n1,200\n3,400\n"), "TOTAL(<Sales>)").value == 4600


def test_a_stray_quotation_mark_swallows_no_rows():
    assert parse_table('Item,Size\n"Pipe,12\nRod,7\nBar,9\n').row_count == 3


def test_headers_are_made_distinct():
    table = parse_table(",Pts,pts,Pts (2)\na,1,2,3\nb,4,5,6\n")
    assert [column.name for column in table.columns] == ["column 1", "Pts", "pts (3)", "Pts (2)"]


def test_a_workbooks_formats_are_part_of_its_cells():
    book = openpyxl.Workbook()
    formats = ["0%", '0.0"%"', "[$€-407]#,##0.00", "000", '0.0 "kg"', '0.0,,"M"']
    for column, (code, amount) in enumerate(zip(formats, [0.456, 45, -12.5, 7, 3, 2_500_000], strict=True), 2):
        book.active.cell(3, column, f"c{column}")
        book.active.cell(4, column, amount).number_format = code
    book.save(content := io.BytesIO())
    table = parse_table(content.getvalue())
    assert table.row(0) == ["45.6%", "45%", "-€12.5", "007", "3 kg", "2500000"]
    assert run(table, "MAX(<c2>)").value == 45.6
    assert table.source.header_rows == (3,)


def test_a_workbooks_merged_cells():
    book = openpyxl.Workbook()
    rows = [["Harvest"], ["Valley", "Apples", None, "Rent"], [None, 2020, 2021], ["East", 5, 6, 70], [None, 7, 8]]
    for row in [*rows, ["West", 9, 1, 20], ["Counted in the autumn of each year"]]:
        book.active.append(row)
    for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D4:D5", "A7:D7"):
        book.active.merge_cells(cells)
    book.save(content := io.BytesIO())
    table = parse_table(content.getvalue())
    assert table.title == "Harvest"
    assert grid(table) == [
        ["Valley", "Apples 2020", "Apples 2021", "Rent"],
        ["East", "5", "6", "70"],
        ["East", "7", "8", ""],
        ["West", "9", "1", "20"],
    ]


def test_a_workbooks_numbers_keep_their_point_beside_text_with_commas():
    table = parse_table(workbook_bytes([["Town", "Rain", "Sun"], ["Ayr", 1.234, "3,5"], ["Rye", 2.125, "4,5"]]))
    assert (run(table, "MAX(<Rain>)").value, run(table, "MAX(<Sun>)").value) == (2.125, 4.5)


def test_figures_that_a_workbook_holds_as_text_follow_each_other():
    table = parse_table(workbook_bytes([["Town", "Rain", "Sun"], ["Ayr", "3.000", "3,5"], ["Rye", 120, "4,5"]]))
    assert run(table, "MAX(<Rain>)").value == 3000


def test_a_workbooks_dates_durations_and_floats():
    rows = [
        ["Day", "Lap", "Sum"],
        [date(2021, 3, 1), timedelta(seconds=61), 0.1 + 0.2],
        [date(2021, 3, 9), timedelta(seconds=75), 3],
    ]
    table = parse_table(workbook_bytes(rows))
    assert table.row(0) == ["2021-03-01", "1:01", "0.3"]
    assert [column.type for column in table.columns] == ["date", "duration", "number"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (b"a,b\n", "a header but no rows"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00", "not a text file"),
        (b"%PDF-1.7\nabc\n", "not a text file"),
        (b"PK\x03\x04broken", "not a workbook"),
        (b'[{"a": 1},\n{"a": 2}]', "looks like JSON"),
        (b"| a | b |\n|---|---|\n| 1 | 2 |\n", "looks like Markdown"),
        (b"Town,Rain\nAyr,7\nHull,1,200\nRye,3\n", "row 3 has 3 cells"),
    ],
)
def test_bad_files_name_their_cause(content, cause):
    with pytest.raises(SortieError, match=cause) as raised:
        parse_table(content)
    assert raised.value.kind == "table"


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(SortieError, match="Cannot read"):
            read_table(path)


@pytest.mark.parametrize(("module", "limit"), [(limits, "MAX_BYTES")])
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(SortieError) as raised:
        parse_table(workbook_bytes(ROWS))
    assert raised.value.kind == "limit"


def test_a_zip_file_that_is_no_workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "hello")
    with pytest.raises(SortieError, match="not a workbook"):
        parse_table(content.getvalue())


PIECES = [*',;\t#"\n\r -.:/%$()', "1", "00", "31", "2020", "May", "Total", "é", "٣", "²", "e9", "n/a", "\n"]


@settings(max_examples=400)
@given(st.one_of(st.binary(max_size=60), st.lists(st.sampled_from(PIECES), max_size=40).map("".join)))
def test_any_content_gives_a_whole_table_or_our_error(content):
    with suppress(SortieError):
        table = parse_table(content)
        assert {len(column.texts) for column in table.columns} == {table.row_count}
        assert all(len(column.codes) == table.row_count > 0 for column in table.columns)
