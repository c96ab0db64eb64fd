import json

import openpyxl
import pandas as pd
import pytest
import xlwt
from openpyxl.styles import Font

from engine import SortieError, Table, check, parse_table, run
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread
from tests.engine.tables.files import grid, ods_bytes, ods_cell, ods_row, saved, unzipped, workbook_bytes, zipped

ROWS = [["Boat", "Crew", "Catch"], ["Tern", 4, 31], ["Skua", 9, 80], ["Gull", 2, 17], ["Puffin", 6, 55]]
MOST = "Skua had the highest catch."


def xlsx(row=None, column=None, struck=()):
    """The table begins at B3, so that the file's places are not the table's."""
    book = openpyxl.Workbook()
    for top, cells in enumerate(ROWS):
        for left, value in enumerate(cells):
            book.active.cell(top + 3, left + 2, value).font = Font(strike=(top, left) in struck)
    if row:
        book.active.row_dimensions[row + 3].hidden = True
    if column:
        book.active.column_dimensions["BCD"[column]].hidden = True
    return saved(book)


def xls(row=None, column=None, struck=()):
    sheet = (book := xlwt.Workbook()).add_sheet("Boats")
    for top, cells in enumerate(ROWS):
        for left, value in enumerate(cells):
            sheet.write(top, left, value, xlwt.easyxf("font: struck_out on" * ((top, left) in struck)))
    if row:
        sheet.row(row).hidden = True
    if column:
        sheet.col(column).hidden = True
    return saved(book)


def ods(row=None, column=None, struck=()):
    columns = [
        f'<table:table-column table:visibility="{"collapse" if at == column else "visible"}"/>' for at in range(3)
    ]
    rows = [
        ods_row(
            *(ods_cell(str(own), table__style_name="s" * ((top, left) in struck)) for left, own in enumerate(cells))
        )
        for top, cells in enumerate(ROWS)
    ]
    if row:
        rows[row] = rows[row].replace(">", ' table:visibility="filter">', 1)
    parts = unzipped(ods_bytes(Boats=columns + rows))
    style = '<style:style style:name="s"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    return zipped({**parts, "content.xml": parts["content.xml"].replace("<office:body>", style + "<office:body>")})


def marked(struck, mark):
    return [
        [mark.format(own) if (top, left) in struck else str(own) for left, own in enumerate(cells)]
        for top, cells in enumerate(ROWS)
    ]


def html(struck):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in marked(struck, "<del>{}</del>")) + "</table>"


def markdown(struck):
    header, *body = ("| " + " | ".join(row) + " |" for row in marked(struck, "~~{}~~"))
    return "\n".join([header, "|---|---|---|", *body])


WORKBOOKS = (xlsx, xls, ods)
STRIKING = (*WORKBOOKS, html, markdown)


@pytest.mark.parametrize(
    ("write", "hiding"),
    [
        *((write, {"row": 2}) for write in WORKBOOKS),
        *((write, {"struck": cells}) for write in STRIKING for cells in ([(2, 0)], [(2, 0), (2, 1), (2, 2)])),
    ],
)
def test_a_hidden_or_struck_row_stops_a_proof_until_one_choice(write, hiding):
    content = write(**hiding)
    table, kept, skipped = (parse_table(content, hidden=choice) for choice in (None, "keep", "skip"))
    assert [run(own, "TOTAL(<Catch>)").value for own in (table, kept, skipped)] == [183, 183, 103]
    assert check(table, MOST).verdict == "unknown" and "1 row" in table.doubt
    assert check(kept, MOST).verdict == check(skipped, "Puffin had the highest catch.").verdict == "supported"
    stored = Table.from_json(json.loads(json.dumps(skipped.to_json())))
    assert reread(stored, Choices()).digest == table.digest != kept.digest


@pytest.mark.parametrize(
    ("write", "hiding"),
    [
        *((write, {"column": 1}) for write in WORKBOOKS),
        *((write, {"struck": [(top, 1) for top in range(5)]}) for write in STRIKING),
    ],
)
def test_a_hidden_or_struck_column_is_in_doubt_alone(write, hiding):
    table = parse_table(content := write(**hiding))
    assert [column.name for column in table.columns if column.doubt] == ["Crew"] and not table.doubt
    assert [check(table, own).verdict for own in (MOST, "Tern had a crew of 4.")] == ["supported", "unknown"]
    assert grid(parse_table(content, hidden="skip"))[:2] == [["Boat", "Catch"], ["Tern", "31"]]


@pytest.mark.parametrize("write", STRIKING)
def test_a_struck_figure(write):
    content = write(struck=[(2, 2)])
    assert "struck-out cell" in parse_table(content).column("Catch").doubt
    assert parse_table(content, hidden="skip").row(1) == ["Skua", "9", ""]


@pytest.mark.parametrize("content", [xlsx(), xls(), ods(), xlsx(row=9), xls(column=7)], ids=range(5))
def test_hiding_what_is_blank_is_no_doubt(content):
    assert parse_table(content).doubts == []


def test_indents_are_read_beside_a_skipped_column():
    book = openpyxl.Workbook()
    for key, row in enumerate([["Use", "Ha"], ["Farm", 9], ["  Crops", 4], ["  Grass", 5], ["Wood", 3]]):
        book.active.append([f"k{key}", *row])
    book.active.column_dimensions["A"].hidden = True
    assert run(parse_table(saved(book), hidden="skip"), "TOTAL(<Ha>)").value == 12


def test_choices_for_a_column_go_with_it():
    table = parse_table(xlsx(column=1), types={"Crew": "text"})
    assert reread(table, Choices.of({**table.choices, "hidden": "skip"})).choices == {"hidden": "skip"}


def with_formulas(value, calculation='calcId="1" fullCalcOnLoad="1"'):
    rows = [["Boat", "Crew", "Pay"], ["Tern", 4, "=B2*10"], ["Skua", 9, "=B3*10"], ["Gull", 2, 25], ["Puffin", 6, 70]]
    parts = unzipped(workbook_bytes(rows))
    sheet, book = "xl/worksheets/sheet1.xml", "xl/workbook.xml"
    parts[sheet] = parts[sheet].replace("<v></v>", f"<v>{value}</v>").replace("<v/>", f"<v>{value}</v>")
    parts[book] = parts[book].replace('calcId="124519" fullCalcOnLoad="1"', calculation)
    return zipped(parts)


UNSAVED_ODS = [["Boat", "Pay"], ["Tern", ods_cell(table__formula="of:=[.B3]*2")], ["Gull", 25], ["Puffin", 70]]


@pytest.mark.parametrize(
    ("content", "counted"),
    [(with_formulas(""), 2), (with_formulas(0), 4), (with_formulas(0, ""), 4), (ods_bytes(Pay=UNSAVED_ODS), 2)],
    ids=["none", "zeros", "zeros, unmarked", "ods"],
)
def test_a_formula_that_was_never_worked_out_is_in_no_sum(content, counted):
    table = parse_table(content)
    with pytest.raises(SortieError, match="formula"):
        run(table, "TOTAL(<Pay>)")
    assert table.column("Pay").texts[0].startswith("=B") and check(table, "Tern had a pay of 40.").verdict == "unknown"
    kept, skipped = (parse_table(content, hidden=choice) for choice in ("keep", "skip"))
    assert [len(own.column("Pay").rows) for own in (kept, skipped)] == [counted, 2]
    assert run(skipped, "TOTAL(<Pay>)").value == 95 and kept.doubts == skipped.doubts == []


def test_formulas_that_are_no_doubt():
    assert run(parse_table(with_formulas(0, 'calcId="191029"')), "MIN(<Pay>)").value == 0
    assert run(parse_table(with_formulas(5)), "TOTAL(<Pay>)").value == 105
    totalled = parse_table(workbook_bytes([*ROWS, ["Total", "=SUM(B2:B5)", "=SUM(C2:C5)"]]))
    assert (run(totalled, "TOTAL(<Crew>)").value, totalled.doubts) == (21, [])


def test_formulas_beyond_the_last_value_and_in_text():
    beyond = parse_table(workbook_bytes([*ROWS, [None, "=SUM(B2:B5)", "=C5", "=1+1"]]))
    assert "formula" in beyond.column("Crew").doubt
    assert "formula" in parse_table("Boat,Pay\nTern,=C2*2\nGull,5\nSkua,6\nAuk,7\nShag,8\n").column("Pay").doubt


SHOPS = pd.DataFrame({"shop": [f"S{at}" for at in range(100)], "sales": [at * 7 % 53 for at in range(100)]})
BOX = "┌──────┬───────┐\n│ shop ┆ sales │\n{}╞══════╪═══════╡\n│ A    ┆ 4     │\n│ B    ┆ 9     │\n{}└──────┴───────┘\n"
POLARS = BOX.format("│ ---  ┆ ---   │\n│ str  ┆ i64   │\n", "")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (repr(SHOPS), 10),
        (repr(SHOPS.set_index("shop").sales), 10),
        (SHOPS._repr_html_(), 10),
        (repr(SHOPS.set_index("shop").sales.rename_axis(None)), 10),
        (
            "  shop sales\n1    A     4\n2    B     9\n3    C     1\n [ reached max -- omitted 97 rows ]",
            3,
        ),
        ("shop,sales\nA,4\nB,9\n...\nZ,1\n", 3),
        ("shop\tsales\nA\t4\nB\t9\n\nShowing 1 to 2 of 100 entries\n", 2),
        ("shape: (1_000, 2)\n" + POLARS, 2),
        (BOX.format("│ varchar ┆ int64 │\n", "│ ·    ┆ ·     │\n"), 2),
        (
            "+----+-----+\n|shop|sales|\n+----+-----+\n|   A|    4|\n|   B|    9|\nonly showing top 2 rows",
            2,
        ),
        ("# A tibble: 100 × 2\n  shop  sales\n  <chr> <int>\n1 A         4\n2 B         9\n# … with 98 more rows", 2),
        ("       shop sales\n     <char> <int>\n  1:      A     4\n ---\n100:      D     7", 2),
    ],
    ids=range(12),
)
def test_a_shortened_print_refutes_no_count(text, shown):
    table = parse_table(text)
    assert (table.data_row_count, table.column("sales").type) == (shown, "number")
    assert check(table, "There are 100 rows.").verdict == "unknown" and "Only some" in table.doubt
    assert check(parse_table(text, hidden="skip"), f"There are {shown} rows.").verdict == "supported"


@pytest.mark.parametrize(
    "text",
    [
        "shape: (2, 2)\n" + POLARS,
        SHOPS.head(4).to_string(show_dimensions=True),
        "shop,sales\nA,4\nB,...\nC,1\n",
        "job,note\nknit,add 5 more rows\nsew,hem\n",
        "rod,size\nA,Length: 250\nB,Length: 300\n",
    ],
)
def test_a_whole_print_is_no_doubt(text):
    assert "Only some" not in parse_table(text).doubt
