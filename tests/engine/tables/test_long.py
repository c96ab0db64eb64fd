"""A long table is read in bulk, and must come out exactly as it would a cell at a time."""

import csv
import io
import pickle
from datetime import datetime, timedelta
from random import Random

import pytest

from engine import SortieError, parse_table, run
from engine.tables.grids import sheet
from engine.tables.grids.packed import Late

COUNT = 600


def moment(draw):
    return datetime(1995, 1, 1) + timedelta(seconds=draw.randrange(10**9))


def word(draw):
    return "".join(draw.choices("abAB ", k=draw.randrange(5, 14))).strip()


KINDS = {
    "whole": lambda draw: str(draw.randrange(-50, 10**5)),
    "recurring": lambda draw: str(draw.randrange(200)),
    "float": lambda draw: repr(draw.gauss(0, 1) * 10 ** draw.randrange(-6, 3)),
    "ids": lambda draw: str(10**17 + draw.randrange(10**4)),
    "dollars": lambda draw: f"${draw.uniform(0, 10**5):,.2f}",
    "commas": lambda draw: f"{draw.uniform(0, 10**4):,.2f} kg".translate(str.maketrans(",.", ".,")),
    "per cent": lambda draw: f"{draw.uniform(0, 100):.1f}%",
    "iso": lambda draw: f"{moment(draw):%Y-%m-%d}",
    "stamp": lambda draw: str(moment(draw)),
    "day first": lambda draw: "{0.day}/{0.month}/{0.year} {0.hour}:{0:%M}".format(moment(draw)),
    "month first": lambda draw: f"{moment(draw):%m/%d/%Y}",
    "word": word,
    "code": lambda draw: f"r-{draw.getrandbits(30):x}-1",
}
ODD = ["", "n/a", "—", "NA", "closed", "007", "-999", "1.234", "1,234", "5%", "(12)", "12*", "1.50", "-", ".5", "1-2"]
ODD += [
    "2021-02-30",
    "0000-01-01",
    "3 May 2020",
    "13/13/2020",
    "Été  [1]",
    "\u00a0x\u200b",
    "[BOLD] 7",
    "a\nb",
    "Total",
]


def as_csv(lines, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(lines)
    return text.getvalue()


def both_ways(monkeypatch, text):
    found = []
    for long in (10**9, 100):
        monkeypatch.setattr(sheet, "LONG_ROWS", long)
        monkeypatch.setattr(sheet, "LONG_CELLS", long)
        try:
            found.append(parse_table(text).to_json())
        except SortieError as error:
            found.append(error.message)
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_column_with_each_odd_cell(monkeypatch, kind):
    draw = Random(kind)
    columns = [[KINDS[kind](draw) for _ in range(COUNT)] for _ in range(len(ODD) + 1)]
    for column, odd in zip(columns, ODD, strict=False):
        column[draw.randrange(250, 400)] = odd
    header = [f"Name {chr(65 + at)}" for at in range(len(columns))]
    singly, in_bulk = both_ways(monkeypatch, as_csv([header, *zip(*columns, strict=True)]))
    assert in_bulk["columns"] == singly["columns"]
    assert in_bulk["summary_rows"] == singly["summary_rows"]


@pytest.mark.parametrize(
    "line",
    [
        "",
        ",,",
        "Name,Town,N",
        "Subtotal,,9",
        "North:,,",
        "-,-,-",
        "a,b",
        "a,b,1,2",
        '"a,b,1',
        'a, "b,c",1',
        'a,"b\\"c",1',
    ]
    + ['a,"b\nc",1', 'a,5" b,1', '"a"b,c,1', "a,b,1\ra,c,2", " a , b , 1 "],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_odd_line_in_the_middle(monkeypatch, line, newline):
    draw = Random(0)
    body = [f"{word(draw)},{draw.choice('xyz')},{draw.randrange(1000)}" for _ in range(COUNT)]
    lines = ["Our survey", "", "Name,Town,N", *body[:300], line, *body[300:], "Total,,5", "", "Source: us"]
    singly, in_bulk = both_ways(monkeypatch, newline.join(lines))
    assert in_bulk == singly


def test_a_long_table_is_read_in_bulk_and_stays_exact():
    count = sheet.LONG_CELLS
    table = parse_table("Name,Price\n" + "".join(f"item {at:x}z,{at}.10\n" for at in range(count)))
    assert isinstance(table.columns[0].words, Late) and isinstance(table.columns[1].amounts, Late)
    for read in (pickle.loads(pickle.dumps(table)), table):
        assert run(read, "SELECT(<Name>, ARGMAX(<Price>))").value == f"item {count - 1:x}z"
        assert run(read, 'COUNT(FILTER(<Name>, EQ("ITEM FFZ")))').value == 1
        assert run(read, "TOTAL(<Price>)").value == count * (count - 1) // 2 + count // 10


def test_a_long_columns_equal_cells_are_one_string():
    regions = ["North", "South", "North", "East"] * sheet.LONG_CELLS
    table = parse_table("Region,N\n" + "".join(f"{region},{at}\n" for at, region in enumerate(regions)))
    texts = table.columns[0].texts
    assert isinstance(texts, Late) and texts[1:4] == regions[1:4] and texts[:0] == []
    assert list(texts) == regions and len(set(map(id, texts))) == 3


def test_dates_whose_order_only_the_middle_leaves_open(monkeypatch):
    days = ["01/01"] * 300 + ["02/01", "01/02"] * 50 + ["02/02"] * 200
    lines = (f"x,{day}/2021 {at // 60}:{at % 60:02}" for at, day in enumerate(days))
    singly, in_bulk = both_ways(monkeypatch, "\n".join(["Name,When", *lines]))
    assert in_bulk == singly and "ambiguous" in singly["columns"][1]["doubt"]
