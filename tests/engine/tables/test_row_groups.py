"""A spreadsheet's row groups, and sums that stand below their parts."""

import openpyxl
import pytest
import xlwt

from engine import Table, parse_table, run
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread
from tests.engine.tables.files import grid, ods_bytes, ods_row, saved
from tests.engine.tables.test_hierarchies import paths

HEADER = (0, "Item", "Cost")
# Each row's level, and its cells.
ABOVE = [(0, "Rooms", 68), (1, "Hall", 41), (1, "Kitchen", 27), (0, "Travel", 25), (1, "Vans", 17), (1, "Fuel", 8)]
BELOW = [*ABOVE[1:3], ABOVE[0], *ABOVE[4:], ABOVE[3]]
HEADED = [(level, label, cost if level else "") for level, label, cost in ABOVE]
PATHS = ["Rooms>Hall", "Rooms>Kitchen", "Travel>Vans", "Travel>Fuel"]


def xlsx(rows, hidden=(), is_below=True):
    book = openpyxl.Workbook()
    book.active.sheet_properties.outlinePr.summaryBelow = is_below
    for number, (level, *cells) in enumerate(rows, 1):
        book.active.append(cells)
        book.active.row_dimensions[number].outlineLevel = level
        book.active.row_dimensions[number].hidden = cells[0] in hidden
    return saved(book)


def xls(rows, hidden=()):
    sheet = (book := xlwt.Workbook()).add_sheet("Costs")
    for top, (level, *cells) in enumerate(rows):
        for left, cell in enumerate(cells):
            sheet.write(top, left, cell)
        sheet.row(top).level, sheet.row(top).hidden = level, cells[0] in hidden
    return saved(book)


def ods(rows, hidden=()):
    def xml(level, *cells):
        row = ods_row(*cells)
        if cells[0] in hidden:
            row = row.replace("<table:table-row ", '<table:table-row table:visibility="collapse" ')
        return "<table:table-row-group>" * level + row + "</table:table-row-group>" * level

    return ods_bytes(Costs=[xml(*row) for row in rows])


@pytest.mark.parametrize("write", [xlsx, xls, ods])
@pytest.mark.parametrize("rows", [ABOVE, BELOW, HEADED])
@pytest.mark.parametrize("hidden", [(), ("Hall", "Kitchen")])
def test_groups_give_the_hierarchy_whether_open_or_collapsed(write, rows, hidden):
    table = parse_table(write([HEADER, *rows], hidden))
    assert (paths(table), run(table, "TOTAL(<Cost>)").value, table.doubts) == (PATHS, 93, [])
    assert reread(Table.from_json(table.to_json()), Choices()).to_json() == table.to_json()


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_a_row_that_is_hidden_in_an_open_group_is_still_a_doubt(write):
    table = parse_table(write([HEADER, *ABOVE], ["Fuel"]))
    assert (paths(table), "1 row (7)" in table.doubt) == (PATHS, True)


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_rows_that_are_grouped_only_to_hide_them_have_no_parent(write):
    months = [(0, "Jan", 50), (1, "Feb", 27), (1, "Mar", 19), (0, "Apr", 33), (0, "May", 52)]
    table = parse_table(write([HEADER, *months], ["Feb", "Mar"]))
    assert (grid(table)[0], table.summary_rows, "2 rows" in table.doubt) == (["Item", "Cost"], (), True)


def test_rates_are_parents_where_the_file_says_that_they_head_their_groups():
    rates = [(level, label, rate) for (level, label, _), rate in zip(ABOVE, (4.2, 3.1, 5.6, 6, 7.2, 4.9), strict=True)]
    assert paths(parse_table(xlsx([HEADER, *rates], is_below=False))) == PATHS


def test_numbered_accounts_nest():
    accounts = [(0, "4000 Income", 900), (1, "4100 Fees", 610), (2, "4110 Adults", 450), (2, "4120 Juniors", 160)]
    table = parse_table(xlsx([HEADER, *accounts, (1, "4200 Bar", 290)]))
    assert paths(table) == [
        f"4000 Income>{own}" for own in ("4100 Fees>4110 Adults", "4100 Fees>4120 Juniors", "4200 Bar")
    ]


def test_excels_own_subtotals_leave_the_cells_as_they_are():
    rows = [
        (0, "Rep", "Region", "Sales"),
        *[(2, "Ames", "North", 410), (2, "Bell", "North", 275), (1, "", "North Total", 685)],
        *[(2, "Cole", "South", 190), (2, "Dunn", "South", 333), (1, "", "South Total", 523)],
        (0, "", "Grand Total", 1208),
    ]
    table = parse_table(xlsx(rows, ["Ames", "Bell"]))
    assert (grid(table), table.summary_rows, table.doubts) == ([list(map(str, row[1:])) for row in rows], (2, 5, 6), [])


@pytest.mark.parametrize("heading", ["", "Overheads,\n"])
def test_a_sum_below_indented_rows_does_not_head_the_next_ones(heading):
    rows = "".join(f"{'  ' * level}{label},{cost}\n" for level, label, cost in BELOW)
    assert paths(parse_table(f"Item,Cost\n{heading}{rows}")) == PATHS
