"""Files past the limits, and small ones that describe something huge, read in a process with 2 GB of memory."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from engine import parse_table
from engine.tables.grids.limits import MAX_BYTES, MAX_COLUMNS
from tests.engine.tables.files import ods_bytes, ods_cell, ods_row, parquet_bytes, unzipped, workbook_bytes, zipped

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["Town", "Rain"], ["Ayr", 7]]
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from ui.cli.main import main
main()
"""


def xlsx_with(rows, strings=None):
    parts = unzipped(workbook_bytes(ROWS))
    parts[SHEET] = parts[SHEET].replace("</sheetData>", f"{rows}</sheetData>")
    return zipped(parts | ({"xl/sharedStrings.xml": strings} if strings else {}))


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in unzipped(workbook_bytes(ROWS)).items():
            archive.writestr(name, part + " " * 60_000_000 * (name == SHEET))
    return path.read_bytes()


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [text])


LONG_TEXT = "x" * 30_000
SHARED = '<row><c t="s"><v>0</v></c></row>'
NUMBER = "<row><c><v>1</v></c></row>"
HUGE = {
    "bytes.csv": (lambda _: b"a,b\n" * (MAX_BYTES // 4 + 1), "50 MB"),
    "cells.csv": (lambda _: b"1,2,3,4,5,6,7,8,9,0\n" * 600_000, "5,000,000 cells"),
    "blank.csv": (lambda _: b"a,b\n1,2" + b"\n" * 40_000_000, "1,000,000 rows"),
    "ragged.csv": (lambda _: b"a," * 1900 + b"\n1,2" * 900_000, "5,000,000 cells"),
    "cell.csv": (lambda _: b"a,b\n1," + b"ab cd " * 1_700_000, "100,000 characters in one cell"),
    "cell.json": (lambda _: json.dumps([{"a": 1, "b": "x" * 100_001}]).encode(), "in one cell"),
    "cell-of-many.csv": (lambda _: b"a,b\n" + b"1,x\n" * 90_000 + b"1," + b"x" * 100_001, "in one cell"),
    "wide.csv": (lambda _: b"a," * 10_000_000, "2,000 columns"),
    "bomb.xlsx": (zip_bomb, "unpacks to 60 MB"),
    "far.xlsx": (lambda _: xlsx_with('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "row 1,048,576"),
    "unnumbered.xlsx": (lambda _: xlsx_with(f"<row>{'<c/>' * 1500}<c><v>1</v></c></row>{NUMBER * 9000}"), "cells"),
    "strings.xlsx": (lambda _: xlsx_with(SHARED * 90_000, f"<sst><si><t>{LONG_TEXT}</t></si></sst>"), "characters"),
    "rows.ods": (lambda _: ods_bytes(Rain=[ods_row("a", 1, repeats=10**9)]), "1,000,000 rows"),
    "columns.ods": (lambda _: ods_bytes(Rain=[[ods_cell("a", table__number_columns_repeated=10**9)]]), "columns"),
    "far.ods": (lambda _: ods_bytes(Rain=[["a"] * 900, ods_row("", repeats=900_000), ["b"]]), "cells"),
    "text.ods": (lambda _: ods_bytes(Rain=[ods_row(LONG_TEXT, repeats=900_000)]), "characters"),
    "rows.parquet": (lambda _: parquet_bytes({"a": pa.nulls(20_000_000, pa.int8())}), "1,000,000 rows"),
    "text.parquet": (lambda _: parquet_bytes({"a": repeated(LONG_TEXT * 10, 90_000)}, store_schema=False), "charac"),
    "list.parquet": (
        lambda _: parquet_bytes({"a": pa.ListArray.from_arrays([0, 10**7], np.zeros(10**7, bool))}),
        "cel",
    ),
    "colspan.html": (lambda _: b"<table><tr><td colspan=999999999>a<td>b</table>", "2,000 columns"),
    "spans.html": (lambda _: b"<table><tr><td colspan=1900 rowspan=0>a" + b"<tr><td>b" * 90_000, "cells"),
    "text.html": (lambda _: f"<table><tr><td rowspan=0>{LONG_TEXT}{'<tr><td>b' * 9000}".encode(), "characters"),
    "span.tex": (lambda _: rb"\begin{tabular}{l}\multicolumn{999999999}{c}{a} & b\end{tabular}", "2,000 columns"),
    "keys.json": (lambda _: json.dumps([{f"k{at}": 1} for at in range(90_000)]).encode(), "cells"),
    "lists.json": (lambda _: b"[" + b"[]," * 15_000_000 + b"[]]", "cells"),
    "ragged.md": (lambda _: b"|a" * 1900 + b"|\n|-|-|\n" + b"|1\n" * 90_000, "cells"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap")
def test_what_is_past_a_limit_is_refused_by_name_and_what_is_within_is_read(tmp_path):
    for name, (write, _) in HUGE.items():
        (tmp_path / name).write_bytes(write(tmp_path / name))
    header = ",".join(f"c{at}" for at in range(25))
    (tmp_path / "fits.csv").write_text(header + "\n" + f"{'ab,' * 24}1\n{'cd,' * 24}2\n" * 100_000)
    lines = (json.dumps({"table": name, "programme": "TOTAL(<c24>)"}) for name in (*HUGE, "fits.csv"))
    (batch := tmp_path / "batch.jsonl").write_text("\n".join(lines))
    command = [sys.executable, "-c", CAPPED, "run", "--batch", batch]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[3], check=True)
    *refusals, fits = map(json.loads, done.stdout.splitlines())
    errors = {name: refusal["error"] for name, refusal in zip(HUGE, refusals, strict=True)}
    assert {n: e for n, e in errors.items() if e["kind"] != "limit" or HUGE[n][1] not in e["message"]} == {}
    assert fits["value"] == 300_000


def test_the_widest_table_and_a_spreadsheets_empty_columns_fit():
    table = parse_table("x," * (MAX_COLUMNS - 1) + "x" + "," * 9000 + "\n" + "1," * MAX_COLUMNS + "\n")
    assert table.columns[-1].name == f"x ({MAX_COLUMNS})"


def test_a_span_past_the_last_column_only_reaches_it():
    page = "<table><tr><th>a<th>b<tr><td>x<td>1<tr><td>y<td colspan=999999999 rowspan=999999999>2</table>"
    assert parse_table(page).columns[1].texts == ["1", "2"]
