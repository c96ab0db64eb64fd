"""JSON, JSON Lines and Parquet."""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from engine import SortieError, parse_table, run, sheet_names
from engine.tables.choices import Choices
from engine.tables.layout.sheets import reread
from tests.engine.tables.files import grid, parquet_bytes

FRAME = pd.DataFrame({"Town": ["Évry", "Ayr", "Rye"], "Rain": [12.5, None, 1.234]})
ROWS = [["Town", "Rain"], ["Évry", "12.5"], ["Ayr", ""], ["Rye", "1.234"]]
RECORDS = json.loads(FRAME.to_json(orient="records"))
ARRAYS = [list(record.values()) for record in RECORDS]


@pytest.mark.parametrize(
    "content",
    [
        *(FRAME.to_json(orient=orient) for orient in ("records", "split", "index", "columns")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\n").encode("utf-16"),
        json.dumps(FRAME.to_dict("list"), indent=2),
        json.dumps([ROWS[0], *ARRAYS]),
        "\n".join(map(json.dumps, [ROWS[0], *ARRAYS])),
        json.dumps({"headers": [{"name": "Town"}, {"name": "Rain"}], "rows": ARRAYS}),
        json.dumps({"status": "ok", "result": {"count": 3, "links": [{"to": "x"}], "items": RECORDS}}),
        json.dumps({"data": RECORDS}),
        '[{"Town": "Évry", "Rain": 12.5}, {"Town": "Ayr"}, {"Rain": 1.234, "Town": "Rye"}]',
        f"```json\n{json.dumps(RECORDS, indent=1)}\n```",
        FRAME.to_parquet(),
        FRAME.set_index("Town").to_parquet(compression="zstd"),
        FRAME.set_axis([7, 0, 3]).astype({"Town": "category", "Rain": "float32"}).to_parquet(),
    ],
    ids=lambda content: repr(content)[:40],
)
def test_one_table_in_every_layout(content):
    table = parse_table(content)
    assert (grid(table), table.doubts) == (ROWS, [])


@pytest.mark.parametrize("orient", ["index", "columns", "split"])
def test_named_rows_keep_their_names(orient):
    frame = pd.DataFrame({"Coast": ["west", "south", "east"], "Rain": [7, 9, 4]}, ["Ayr", "Rye", "Ely"])
    assert grid(parse_table(frame.to_json(orient=orient)))[:2] == [["column 1", "Coast", "Rain"], ["Ayr", "west", "7"]]


NESTED = [
    {"id": 12345678901234567, "at": {"town": "Ayr", "spot": {"m": 7}}, "tags": ["wet", "cold"], "open": True},
    {"id": 2, "at": None, "tags": [], "open": False},
]


@pytest.mark.parametrize(
    "content", [json.dumps(NESTED), parquet_bytes(pa.Table.from_pylist(NESTED))], ids=["json", "pq"]
)
def test_nested_values(content):
    assert grid(parse_table(content)) == [
        ["id", "at town", "at spot m", "tags", "open"],
        ["12345678901234567", "Ayr", "7", "wet, cold", "TRUE"],
        ["2", "", "", "", "FALSE"],
    ]


def test_keys_are_the_header_whatever_they_look_like_and_no_record_is_a_note():
    table = parse_table('[{"10": 5, "7": 1.234}, {"10": 9, "7": 987}, {}, {"10": 4}]')
    for read in (table, reread(table, Choices())):
        assert (grid(read)[0], run(read, "TOTAL(<10>)").value, read.doubts) == (["10", "7"], 18, [])


def test_each_list_of_records_is_a_sheet():
    content = json.dumps({"title": "Gauges", "staff": [{"name": "Al"}], "rain": RECORDS})
    assert (sheet_names(content), parse_table(content).title) == (["staff", "rain"], "Gauges")
    assert grid(parse_table(content, sheet="staff")) == [["name"], ["Al"]]


def test_half_a_character_is_replaced():
    assert parse_table('[{"a": "x\\ud800"}, {"a": "\\ud83d\\ude42"}]').columns[0].texts == ["x?", "🙂"]


def test_parquet_types():
    values = [date(2021, 3, 4), datetime(2021, 3, 4, 9, 30), timedelta(seconds=61), Decimal("1.50"), b"ab", 1e-7]
    table = parse_table(parquet_bytes({f"c{at}": [value] for at, value in enumerate(values)}))
    assert table.row(0) == ["2021-03-04", "2021-03-04 09:30:00", "1:01", "1.50", "ab", "0.0000001"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n{"a": 2,}\n', "not valid JSON at line 2"),
        ('[{"a": 1}, {"a": 2', "not valid JSON at line 1"),
        ('[{"a": 1}, 5]', "entry 2 is not like the first"),
        ('{"a": [1, 2], "b": [3]}', "“a” has 2 values, but “b” has 1"),
        ('{"columns": ["a"], "data": [[1], [2, 3]]}', "row 2 has 2 values for 1 columns"),
        ("[]", "is empty"),
        ('{"a":' * 50_000, "nested too deeply"),
        (FRAME.to_parquet()[:-9], "not a Parquet file"),
    ],
    ids=lambda part: repr(part)[:30],
)
def test_bad_files_name_their_cause(content, cause):
    with pytest.raises(SortieError, match=cause):
        parse_table(content)


def test_records_after_their_metadata():
    table = parse_table(json.dumps([{"page": 1, "pages": 4}, RECORDS]))
    assert (grid(table), table.notes) == (ROWS, ("Left out, before the records: page 1, pages 4",))
