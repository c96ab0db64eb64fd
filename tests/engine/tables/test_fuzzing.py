"""Any input gives a whole table or our own error."""

import json
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import SortieError, Table, parse_table
from tests.engine.tables.files import ods_bytes, parquet_bytes, unzipped, workbook_bytes, xls_bytes, zipped

ROWS = [["Town", "Rain"], ["Ayr", 7.5], ["Rye", 9]]
CELLS = ["1", "00", "31", "2020", "May", "Total", "é", "٣", "²", "e9", "n/a", "a", " ", "\n", "\ud800", "\0"]
PIECES = {
    "csv": [*",;\t#\"'\\\n\r -.:/%$()", "  ", "sep=", "[BOLD]"],
    "md": [*"|||\n\n-:*`[]()<>\\$+│", "\n|-|-|\n", "<sup>", "</sup>", "# ", "\\pm", "&#0;"],
    "html": [
        *(
            f"<{end}{tag}>"
            for tag in "table tr td th thead tfoot caption sup sub h1 script".split()
            for end in ("", "/")
        ),
        *(
            "<td colspan=2>",
            "<th rowspan=0>",
            "<td rowspan=3 colspan=x>",
            "<tr hidden>",
            "<!--",
            "&#xD800;",
            "<tr><td>",
        ),
    ],
    "tex": [
        *"&&{}$^_%[]\\",
        *r"\\ \\ \midrule \multicolumn{2}{c} \multirow{-2}{*} \multirow{3} \textbf \' \caption \endhead \sqrt".split(),
        *r"\begin{tabular}{l} \end{tabular} \end{table} \newcommand{\a}[1]{\a\a#1} \a \cmidrule( \frac \item".split(),
    ],
}
OPENINGS = {"csv": "", "md": "|a|b|\n|-|-|\n", "html": "<table>", "tex": "\\begin{tabular}{ll}"}
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(CELLS),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["a", "0", "", "data", "columns", "index", "title", "\ud800"]), inner)
    ),
    max_leaves=12,
)
BINARY = {
    "xlsx": workbook_bytes(Rain=[*ROWS, [date(2021, 3, 4), True]]),
    "ods": ods_bytes(Rain=ROWS),
    "xls": xls_bytes(Rain=ROWS),
    "parquet": parquet_bytes({"Town": ["Ayr", "Rye"], "Rain": [7.5, None], "Days": [[1], []]}),
}
PARTS = {kind: unzipped(BINARY[kind]) for kind in ("xlsx", "ods")}


def check(content, name="The table"):
    try:
        table = parse_table(content, name=name)
    except SortieError as error:
        error.message.encode()
        return
    assert all(len(column.texts) == len(column.codes) == table.row_count > 0 for column in table.columns)
    stored = json.dumps(table.to_json(), ensure_ascii=False).encode()
    assert Table.from_json(json.loads(stored)).digest == table.digest


@settings(max_examples=200)
@given(st.binary(max_size=60))
def test_any_bytes(content):
    check(content)


@pytest.mark.parametrize("kind", PIECES)
@settings(max_examples=200)
@given(data=st.data())
def test_any_text(kind, data):
    text = "".join(data.draw(st.lists(st.sampled_from(PIECES[kind] + CELLS), max_size=40)))
    check(text)
    check(OPENINGS[kind] + text + "\\end{tabular}" * (kind == "tex"), f"a.{kind}")


@settings(max_examples=200)
@given(st.lists(JSON, min_size=1, max_size=2))
def test_any_json(values):
    check("\n".join(map(json.dumps, values)), "a.json")


@pytest.mark.parametrize("kind", BINARY)
@settings(max_examples=100)
@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file(kind, changes):
    content = bytearray(BINARY[kind])
    for place, byte in changes:
        content[int(place * len(content))] = byte
    check(bytes(content))


@pytest.mark.parametrize("kind", PARTS)
@settings(max_examples=100)
@given(data=st.data())
def test_a_workbook_with_any_value_in_an_attribute(kind, data):
    path = data.draw(st.sampled_from([path for path in PARTS[kind] if "sheet1" in path or path == "content.xml"]))
    pieces = PARTS[kind][path].split('"')
    values = ["", "0", "-1", "9" * 30, "1e999", "nan", "A0", "ZZZZZZ9", "s", "d", "b", "date", "time", "percentage"]
    with suppress(IndexError):
        pieces[2 * data.draw(st.integers(0, len(pieces) // 2)) + 1] = data.draw(st.sampled_from(values))
    check(zipped(PARTS[kind] | {path: '"'.join(pieces)}))
