"""Rows that are no peers of the others: footers, wholes, and figures in other units."""

import pytest

from engine import parse_table, run
from engine.profile.layout.roles import roles
from engine.profile.naming.headers import speak


def read(text, **choices):
    """Lines are written with slashes between them."""
    return parse_table(text.replace(" / ", "\n"), **choices)


def left_out(table):
    return [next(filter(None, table.row(row))) for row in table.summary_rows]


ITEMS = "Item,Cost / Doors,410 / Paint,65 / Sales tax,38"


@pytest.mark.parametrize(
    ("foot", "expected"),
    [
        ("Total,513 / Deposit paid,100 / Balance due,413", ["Total", "Deposit paid", "Balance due"]),
        ("Subtotal,513 / Shipping,20 / Total,533", ["Subtotal", "Shipping", "Total"]),
        ("Total,513 / Your daily goal,600 / Remaining,87", ["Total", "Your daily goal", "Remaining"]),
        ("Left over,87", ["Left over"]),
        ("Answered,513 / Skipped,4", ["Answered", "Skipped"]),
        ("Class average,171", ["Class average"]),
        ("Shipping,20 / Deposit,100", []),
        ("Skipped,4", []),
        ("Above average,4", []),
        ("Total,513 / Hinges,12", ["Total"]),
    ],
)
def test_what_is_worked_out_below_the_items_is_no_item(foot, expected):
    assert left_out(read(f"{ITEMS} / {foot}")) == expected


def test_an_invoices_labels_stand_beside_its_amounts():
    table = read("Work,Qty,Price,Amount / Visit,1,65,65 / Pipe,4,7,28 / Tap,1,89,89 / ,,Subtotal,182 / ,,VAT 20%,36.4")
    assert (run(table, "TOTAL(<Amount>)").value, run(table, "MAX(<Price>)").value) == (182, 89)


def test_an_item_below_a_subheading_stays():
    assert left_out(read("Item,Cost / Doors,410 / Paint,65 / Nails,3 / Extras:, / Delivery,20")) == ["Extras:"]


def test_the_counts_under_a_register_are_no_pupil():
    assert left_out(read("Pupil,Mon,Tue / Al,x,x / Bo,x, / Cy,,x / Di,x, / Present,3,2")) == ["Present"]


def test_a_pivot_tables_header_and_parents_are_found():
    rows = "Fruit,530,610 / Apples,300,320 / Pears,230,290 / Veg,415,385 / Leeks,190,140 / Kale,225,245 / Nuts,7,9"
    table = read(f"Sum of Amount,Column Labels, / Row Labels,2022,2023 / {rows} / Pecans,7,9 / Grand Total,952,1004")
    assert left_out(table) == ["Fruit", "Veg", "Nuts", "Grand Total"]
    assert run(table, "TOTAL(<2022>)").value == 952


@pytest.mark.parametrize("blank", ["", "NULL"])
def test_the_sums_of_a_rollup_are_found(blank):
    rows = "East,Chairs,412 / East,Desks,17 / East,?,429 / West,Chairs,166 / West,Desks,12 / West,?,178 / ?,?,607"
    assert run(read(f"Region,Product,Orders / {rows}".replace("?", blank)), "TOTAL(<Orders>)").value == 607


@pytest.mark.parametrize("pattern", [[1, 0, 0, 0], [2, 1, 1], [120, 120], [100, 50, 50]])
def test_a_pattern_that_happens_to_add_up_makes_no_groups(pattern):
    rows = " / ".join(f"p{at},{amount}" for at, amount in enumerate(pattern * 8))
    assert not read(f"Name,Dose / {rows}").summary_rows


def test_a_parent_among_lone_rows_is_found_where_every_column_adds_up():
    rows = "Nuclear,62,70,51 / Fossil,291,{},187 / Coal,111,76,12 / Gas,180,99,175 / Wind,14,40,75"
    assert left_out(read(f"Source,2010,2015,2020 / {rows.format(175)}")) == ["Fossil"]
    assert left_out(read(f"Source,2010,2015,2020 / {rows.format(176)}")) == ["Fossil"]
    assert left_out(read(f"Source,2010,2015,2020 / {rows.format(195)}")) == []
    assert left_out(read(f"Line,2010,2015,2020 / {rows.format(175).replace('Gas', 'Gross profit')}")) == []


SHOPS = "Filiale,Umsatz,Kunden / Nord,412,1830 / Süd,377,1544 / Ost,298,1210 / West,505,2116 / Mitte,331,1475"


@pytest.mark.parametrize(
    ("foot", "expected"),
    [
        ("Mittelwert,384.6,1635 / Kleinster,298,1210 / Anzahl,5,5", ["Mittelwert", "Kleinster", "Anzahl"]),
        ("Min,298,1210 / Max,505,2116 / Mean,384.6,1635", ["Min", "Max", "Mean"]),
        ("Hafen,505,2116 / Mean,404.7,1715", ["Mean"]),
        ("Average,384.6,1635 / Hafen,90,411", []),
        ("Hafen,385,900", []),
    ],
)
def test_statistics_at_the_foot_are_known_by_their_figures(foot, expected):
    assert left_out(read(f"{SHOPS} / {foot}")) == expected


def test_a_last_figure_that_happens_to_be_the_mean_is_data():
    assert not read("Depth / 10 / 90 / 20 / 80 / 50").summary_rows
    assert not read("Mast,Built,Sold / A,2002,2002 / B,n/a,n/a / C,2003,2003 / D,2001,2001 / E,2002,2002").summary_rows


@pytest.mark.parametrize(
    ("rows", "wholes"),
    [
        (
            "Science,1245,1110 / Biology,310,545 / Chemistry,405,360 / Physics,525,210"
            " / Arts,690,1015 / History,385,420 / Music,165,440 / Drama,145,150 / Law,480,615",
            ["Science", "Arts"],
        ),
        ("Private,4213,61480 / Farms,383,2150 / Mines,12,x / Mills,1105,9870 / Shops,2713,48250", ["Private"]),
        (
            "Al,1200,31 / Al,450,14 / Al Σ,1650,45 / Bo,980,7 / Bo Σ,980, / Cy,311,52 / Cy,720,9 / Cy Σ,1031,61",
            ["Al Σ", "Bo Σ", "Cy Σ"],
        ),
        (
            "Sales,8412,9130 / Goods,-5120,-5488 / Gross profit,3292,3642 / Wages,-811,-902 / Rent,-1407,-1515"
            " / Result,1074,1225 / Tax,-205,-284 / Net profit,869,941",
            ["Gross profit", "Result", "Net profit"],
        ),
    ],
    ids=["rounded to five", "withheld", "a group of one", "signed"],
)
def test_a_whole_that_is_set_like_its_parts_is_known_by_its_sums(rows, wholes):
    table = read(f"Name,Ash,Elm / {rows}")
    assert (left_out(table), table.doubt) == (wholes, "")


def test_numbered_footnotes_are_no_rows():
    notes = ' /  / Footnotes: / 1,"Includes all farms." / E,use with caution'
    table = read(f"Farm,Ash,Elm / Cattle,4046,3812 / Hogs,208,245 / Hay,97,60{notes}")
    assert (table.row_count, table.notes[-1]) == (3, "Left out, below the table: E use with caution")
    assert read("No,Task / 1,Feed the hens / 2,Mend the gate /  / 3,Cut the hay / 4,Go to town").row_count == 4


@pytest.mark.parametrize("scale", ["Out of", "Points Possible", "Unweighted base"])
def test_what_the_figures_are_out_of_is_no_row_of_them(scale):
    assert left_out(read(f"Name,Quiz / {scale},20 / Al,11 / Bo,19 / Cy,14")) == [scale]


def test_rs_row_names_need_no_header():
    table = read("mean\tp / BRCA1\t12.5\t0.01 / TP53\t3.5\t0.2")
    assert [column.name for column in table.columns] == ["column 1", "mean", "p"]


@pytest.mark.parametrize(("finish", "role"), [("17:15:00", "code"), ("17:15:09", "measure")])
def test_a_shifts_finish_is_a_time_of_day_and_a_races_is_not(finish, role):
    assert roles(read(f"Name,Finish / Al,{finish} / Bo,0:45:00 / Cy,22:30:00"))[1] == role


AREAS = "1,Ain,6630,3100,5.6 / 2,Var,1600,800,6.1 / 3,Lot,20500,9000,8.7 / 4,Aube,1150,600,7.3"


@pytest.mark.parametrize(
    ("rows", "whole"),
    [
        (f"{AREAS} / ,Gaul,655000,1000,7.2", ["Gaul"]),
        (f"{AREAS} / 5,Gaul,655000,310000,7.2", ["5"]),
        (f"0,ALBION,655000,310000,7.2 / {AREAS}", ["0"]),
        (f"0,Giant,655000,310000,7.2 / {AREAS}", []),
        (f"{AREAS} / 5,Giant,655000,310000,9.9", []),
    ],
)
def test_a_whole_beside_some_of_its_parts_is_a_doubt(rows, whole):
    table = read(f"No,Area,People,Homes,Jobless / {rows}")
    assert (left_out(table), bool(table.doubt)) == (whole, bool(whole))


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("Deal,Amount,Currency,Seats / A,900,JPY,3 / B,48,USD,5", ["Amount"]),
        ("Deal,Amount,Currency,Amount (USD) / A,900,JPY,6 / B,48,USD,48", ["Amount"]),
        ("Deal,Amount,Currency / A,900,USD / B,48,USD", []),
        ("Inn,Paid in,Single,Rooms / Oak,Swiss francs,90,12 / Elm,Yen,9000,30", ["Single"]),
        ("Inn,Ccy,Year,Deposit / Oak,MNT,2020,9000 / Elm,LAK,2021,30", ["Deposit"]),
        ("Country,Currency,People / Japan,JPY,124 / Chile,USD,19", []),
        ("Item,On hand,Unit,Unit cost,Shelf / Flour,25,kg,1,2 / Eggs,180,each,2,4", ["On hand", "Unit cost"]),
        ("Tenant,Rent,Unit / Al,900,Loft / Bo,750,Annex", []),
        ("Service,Cost,Billed / Films,$15,Monthly / Shop,$139,Yearly", ["Cost"]),
        ("Service,Monthly cost,Billed / Films,$15,Monthly / Shop,$12,Yearly", []),
        ("Entry,Amount,Side / Pay,900,CR / Rent,300,DR", ["Amount"]),
        ("Per 100 g,Oats,Rice / Energy (kJ),1650,1500 / Fat (g),8.5,0.6", ["Oats", "Rice"]),
        ("Per 100 g,Oats / Sugar (g),1 / Fat (g),8.5", []),
        (",Ash,Elm / Price,£900,£700 / Deposit,£90,£70 / Rating,3.8,4.2 / Crew,2,3", ["Ash", "Elm"]),
        (",2023,2024 / Sales,£900,£700 / Rent,90,70 / Wages,38,42 / Other,£2,£3", []),
        ("Metric,May / Visitors,1200 / Orders,31", ["May"]),
        ("Runner,Points / Al (USA),12 / Bo (GBR),31", []),
    ],
)
def test_figures_whose_unit_differs_by_row_are_a_doubt(text, doubted):
    table = read(text)
    assert [column.name for column in table.columns if column.doubt] == doubted
    assert not read(text, types=dict.fromkeys(doubted, "number")).doubts


@pytest.mark.parametrize(
    ("name", "odd", "is_doubt"),
    [
        ("Rent", "-666666666", True),
        ("Rent", "-999.9", True),
        ("Rent", "-777", False),
        ("Age", "-9", True),
        ("Age", "999", True),
        ("hours_worked", "-9", True),
        ("Salary", "999", False),
        ("Temperature", "-9", False),
    ],
)
def test_a_code_for_a_missing_value_is_a_doubt(name, odd, is_doubt):
    assert bool(read(f"Name,{name} / Al,34 / Bo,{odd} / Cy,51").doubts) == is_doubt


@pytest.mark.parametrize("note", [", / Last updated,2024-08-14", "__________,", "P : preliminary,"])
def test_a_note_below_is_no_row(note):
    assert read(f"Name,Days / Al,25 / Bo,15 / {note}").row_count == 2


def test_a_header_that_is_one_unit_is_not_split_into_a_name_and_another():
    assert speak("Sq Ft").unit == ("", "") and speak("Area sq ft").unit == ("", " sq ft")


def test_a_point_in_a_count_of_people_may_mark_thousands():
    rows = "Al,41.300 / Bo,128.450"
    assert "could be 41300" in read(f"Ferry,Passengers / {rows}").columns[1].doubt
    assert not read(f"Ferry,Knots / {rows}").doubts and not read("Ferry,Passengers / Al,41.3 / Bo,128.450").doubts
    assert run(read(f"Ferry,Passengers / {rows}", decimal="comma"), "MAX(<Passengers>)").value == 128_450
    assert not read(f"Ferry,Passengers / {rows}", decimal="point").doubts
