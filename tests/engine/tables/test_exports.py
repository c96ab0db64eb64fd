"""Files as databases, banks, statistical offices and survey tools save them."""

import json
from datetime import datetime

import openpyxl
import pytest
import xlwt

from engine import parse_table, run
from tests.engine.tables.files import grid, saved

SQL_SERVER = """\
Depot                Parcels     Weight
-------------------- ----------- ----------
Leith                        412     903.50
Fort William                NULL     120.00
Oban                          97     211.25

(3 rows affected)
"""
ORACLE = """\
Depot           Parcels     Weight
------------ ---------- ----------
Leith               412      903.5
Fort William                   120

Depot           Parcels     Weight
------------ ---------- ----------
Oban                 97     211.25

3 rows selected.
"""
SAP = """\
14.03.2024     List Display       1
-------------------------------------
| Depot        | Parcels |   Weight |
-------------------------------------
| Leith        |     412 |   903,50 |
| Fort William |         |   120,00 |
| Oban         |      97 |   211,25 |
-------------------------------------
"""


def read(text, **choices):
    """Lines are written with slashes between them."""
    return parse_table(text.replace(" / ", "\n"), **choices)


def total(table, column):
    return run(table, f"TOTAL(<{column}>)").value


@pytest.mark.parametrize("text", [SQL_SERVER, ORACLE, SAP])
def test_rules_of_dashes_give_a_prints_columns(text):
    table = parse_table(text)
    assert (grid(table)[0], table.columns[0].texts) == (
        ["Depot", "Parcels", "Weight"],
        ["Leith", "Fort William", "Oban"],
    )
    assert (total(table, "Parcels"), total(table, "Weight"), table.doubts) == (509, 1234.75, [])


def test_a_rollups_nulls_mark_its_totals():
    table = read(
        "region,product,units / East,Nails,140 / East,Screws,75 / East,NULL,215 / West,Nails,62 / West,Screws,90"
        " / West,NULL,152 / NULL,NULL,367"
    )
    assert (table.summary_rows, total(table, "units"), table.doubts) == ((2, 5, 6), 367, [])


@pytest.mark.parametrize("times", [1, 8000])
def test_null_is_no_category_but_null_may_be_a_name(times):
    table = read("Name,N" + " / Null,1 / NULL,2 / NULL,3 / Ames,4" * times)
    assert (list(table.columns[0].words), len(table.columns[0].rows)) == (["ames", "null"], 2 * times)


def test_mongodbs_types_do_not_split_a_field():
    records = [{"shop": "Ayr", "sales": {"$numberInt": "41"}}, {"shop": "Rye", "sales": {"$numberDouble": "17.5"}}]
    assert grid(parse_table(json.dumps(records))) == [["shop", "sales"], ["Ayr", "41"], ["Rye", "17.5"]]


def test_a_ledgers_packed_dates_and_padded_amounts():
    rows = "20240131,008.45,-0000088.10 / 20240201,011.20,+0001900.00 / 20240215,003.10,0000750.25"
    table = read(f"PostDate,Code,Amount / {rows}")
    assert [column.type for column in table.columns] == ["date", "text", "number"]
    assert (table.columns[0].texts[0], total(table, "Amount")) == ("2024-01-31", 2562.15)
    assert read(f"Batch,Code,Amount / {rows}").columns[0].type == "number"
    assert read(f"Batch,Code,Amount / {rows}", types={"Batch": "date"}).columns[0].type == "date"


@pytest.mark.parametrize(
    ("day", "others", "is_doubt"),
    [("9999-12-31", 2021, True), ("1900-01-01", 2021, True), ("1900-01-01", 1903, False), ("0000-00-00", 2021, False)],
)
def test_a_date_that_stands_for_none(day, others, is_doubt):
    text = f"Member,Left / Ames,{others}-03-04 / Bell,{day} / Cole,{others}-11-20"
    column = read(text).columns[1]
    assert (column.type, day in column.doubt, len(column.rows)) == ("date", is_doubt, 2 + (day[0] != "0"))
    assert not read(text, types={"Left": "date"}).doubts


@pytest.mark.parametrize(
    ("name", "sides", "is_doubt"),
    [
        ("Type", "Credit Debit", True),
        ("Soll/Haben", "H S", True),
        ("Card", "Credit Debit", False),
        ("Size", "H S", False),
    ],
)
def test_money_in_and_out_with_one_sign_is_a_doubt(name, sides, is_doubt):
    one, other = sides.split()
    table = read(f"Payee,Amount,{name} / Wages,1900,{one} / Rent,750,{other} / Gas,88,{other}")
    assert bool(table.column("Amount").doubt) == is_doubt


@pytest.mark.parametrize(("label", "is_doubt"), [("% growth", True), ("Margin (%)", True), ("Top 10%", False)])
def test_a_row_of_percentages_among_amounts_is_a_doubt(label, is_doubt):
    assert bool(read(f"Line,Q1 / Revenue,1200 / {label},4.1 / Costs,800").doubts) == is_doubt


def test_a_ditto_mark_is_a_doubt():
    text = 'County\tTown\tMills / Kent\tDeal\t4 / "\tDover\t7 / Essex\tMaldon\t5'
    assert "cell above" in read(text).column("County").doubt
    assert not read(text, types={"County": "text"}).doubts


def test_a_surveys_nets_are_not_ranked_with_its_answers():
    table = read("Answer,Share / Very,18% / Fairly,37% / Not very,30% / Not at all,15% / NET: Keen,55%")
    assert (table.summary_rows, total(table, "Share")) == ((4,), 100)


def test_a_row_that_explains_a_censuss_codes_is_no_data():
    table = read(
        "NAME,B01_E,B01_M / Area Name,Median income,Margin of error / Adams,46234,3120 / Allen,58976,1800"
        " / Athens,(X),(X) / Brown,62254,2711"
    )
    assert (table.summary_rows, table.columns[1].path, total(table, "B01_M")) == (
        (0,),
        ("B01_E", "Median income"),
        7631,
    )


def test_fields_above_a_series_are_no_data():
    table = read("Title,Rate / CDID,MGSX / Unit,% / Release date,13-02-2024 / Notes, / 2020,4.6 / 2021,4.5 / 2022,3.9")
    assert (table.summary_rows, total(table, "Rate"), table.doubts) == ((0, 1, 2, 3), 13, [])


def test_years_listed_above_their_quarters_are_a_doubt():
    table = read("Period,Rate / 2021,4.5 / 2022,3.9 / 2021 Q1,4.9 / 2021 Q2,4.7 / 2022 Q1,3.8 / 2022 Q2,3.7")
    assert (table.summary_rows, "could be data" in table.doubt) == ((0, 1), True)
    table = read("Period,Rate / 2019,4.1 / 2020,4.5 / 2021,3.9 / 2022 Q1,3.8 / 2022 Q2,3.7")
    assert (table.summary_rows, table.doubt) == ((), "")


@pytest.mark.parametrize("foot", ["Record count: 3", " / Symbol legend: / E,use with caution / r,revised"])
def test_a_trailer_or_a_legend_is_no_row(foot):
    assert read(f"Staff,Hours / Ames,120 / Bell,96 / Cole,140 / {foot}").columns[0].texts == ["Ames", "Bell", "Cole"]


def test_a_preamble_may_be_longer_than_its_table():
    fields = (
        "Station,Leith / Latitude,55.97 / Height,12 / Owner,Port / Sensor,B2 / Rate,60 / Batch,7 / Units,SI / Kind,Tide"
    )
    assert grid(read(f"{fields} /  / Time,Level,Temp / 10:00,1.2,8 / 11:00,1.9,8.4"))[0] == ["Time", "Level", "Temp"]


def test_a_subtotal_of_one_row_is_known_by_its_name():
    assert read("Item,Cost / Hall,4 / Kitchen,2 / Rooms subtotal,6 / Vans,9 / Travel subtotal,9").summary_rows == (2, 4)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (datetime(2024, 2, 1), "mmm-yy", "February 2024"),
        (datetime(2024, 2, 1), "[$-409]mmmm\\ yyyy;@", "February 2024"),
        (datetime(2024, 2, 9), "mmm-yy", "2024-02-09"),
        (datetime(2024, 2, 1), "d-mmm-yy", "2024-02-01"),
        (950, '#,##0 "sq ft"', "950 sq ft"),
    ],
)
def test_a_format_says_that_a_date_is_a_month_or_gives_a_unit(value, code, text):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Lets")
    for top, row in enumerate([["Shop", "Let"], ["Ayr", value]]):
        for left, cell in enumerate(row):
            new.active.cell(top + 1, left + 1, cell).number_format = code
            sheet.write(top, left, cell, xlwt.easyxf(num_format_str=code))
    assert [parse_table(saved(book)).row(0) for book in (new, old)] == [["Ayr", text]] * 2
