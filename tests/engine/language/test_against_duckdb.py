"""Random programmes on random tables, each written a second time in SQL."""

from datetime import date, timedelta
from random import Random

import duckdb
import pytest

from engine import SortieError, run
from engine.tables.layout.sheets import table_from_rows

SIGNS = {"EQ": "=", "NEQ": "<>", "GT": ">", "GEQ": ">=", "LT": "<", "LEQ": "<="}
WORDS = ["red", "Red", "dark red", "blue", "green"]
ORDERED = ["n", "x", "d"]


class Writer:
    """Lists are queries for (row, v), and rows are queries for (row)."""

    def __init__(self, random):
        self.random = random

    def cell(self, column):
        return {
            "n": lambda: str(self.random.randint(-2, 5)),
            "x": lambda: f"{self.random.randint(0, 12) / 4:.2f}",
            "d": lambda: str(date(2020, 2, 25) + timedelta(self.random.randint(0, 8))),
            "t": lambda: self.random.choice(WORDS),
        }[column]()

    def condition(self, column):
        cell = self.cell(column)
        if column == "t" and self.random.random() < 0.3:
            return 'CONTAINS("red")', "list_contains(string_split(v, ' '), 'red')"
        name = self.random.choice(["EQ", "NEQ"] if column == "t" else list(SIGNS))
        if column in "td":
            return f'{name}("{cell}")', f"v {SIGNS[name]} '{cell.lower()}'"
        return f"{name}({cell})", f"v {SIGNS[name]} {cell}"

    def cells(self, column, depth):
        form = self.random.choice(["whole", "filter", "select", "select", "unique"]) if depth else "whole"
        if form == "whole":
            value = "lower(t)" if column == "t" else column
            return f"<{column}>", f"(SELECT row, {value} AS v FROM data WHERE {column} IS NOT NULL)"
        inner, inner_sql = self.cells(column, depth - 1)
        if form == "unique":
            return f"UNIQUE({inner})", f"(SELECT min(row) AS row, v FROM {inner_sql} GROUP BY v)"
        other, other_sql = self.condition(column) if form == "filter" else self.rows(depth - 1)
        where = other_sql if form == "filter" else f"row IN {other_sql}"
        return f"{form.upper()}({inner}, {other})", f"(SELECT * FROM {inner_sql} WHERE {where})"

    def extreme(self, prefix, depth, columns=ORDERED):
        cells, sql = self.cells(self.random.choice(columns), depth)
        end, place = self.random.choice(["MAX", "MIN"]), self.random.choice([None, 1, 2, 3])
        programme = f"NTH_{prefix}{end}({cells}, {place})" if place else f"{prefix}{end}({cells})"
        order = f"ORDER BY v {'DESC' if end == 'MAX' else ''} LIMIT 1 OFFSET {(place or 1) - 1}"
        self.needed.append(value := f"(SELECT v FROM {sql} {order})")
        return programme, sql, value

    def rows(self, depth):
        if self.random.random() < 0.4:
            programme, sql, value = self.extreme("ARG", depth)
            return programme, f"(SELECT row FROM {sql} WHERE v = {value})"
        column = self.random.choice("nxdt")
        (cells, sql), (condition, test) = self.cells(column, depth), self.condition(column)
        return f"ARGWHERE({cells}, {condition})", f"(SELECT row FROM {sql} WHERE {test})"

    def number(self, depth):
        form = self.random.choice(["COUNT", "TOTAL", "AVG", "extreme", "choice", "single", "SUM", "DIFF", "MUL", "DIV"])
        if form == "extreme":
            programme, _, value = self.extreme("", depth, "nx")
            return programme, value
        if form in ("SUM", "DIFF", "MUL", "DIV") and depth:
            (a, a_sql), (b, b_sql) = self.number(depth - 1), self.number(depth - 1)
            sign = {"SUM": "+", "DIFF": "-", "MUL": "*", "DIV": "/"}[form]
            b_sql = f"nullif(round({b_sql}::DOUBLE, 12), 0)" if form == "DIV" else b_sql
            return f"{form}({a}, {b})", f"({a_sql}::DOUBLE {sign} {b_sql})"
        cells, sql = self.cells(self.random.choice("nx"), depth)
        if form == "choice":
            return f"SELECT({cells}, 2)", f"(SELECT v FROM {sql} ORDER BY row LIMIT 1 OFFSET 1)"
        if form == "single":
            return f"SUM({cells}, 0)", f"(SELECT min(v) FROM {sql} HAVING count(DISTINCT v) = 1)"
        form = form if form in ("TOTAL", "AVG") else "COUNT"
        return f"{form}({cells})", f"(SELECT {form.replace('TOTAL', 'sum')}(v) FROM {sql})"

    def truth(self, depth):
        form, column = self.random.choice(["ALL", "MOST", "ONLY", "NOT", "AND", "OR"]), self.random.choice("nxdt")
        if form in ("NOT", "AND", "OR") and depth:
            (a, a_sql), (b, b_sql) = self.truth(depth - 1), self.truth(depth - 1) if form != "NOT" else ("", "")
            return (
                (f"NOT({a})", f"(NOT {a_sql})") if form == "NOT" else (f"{form}({a}, {b})", f"({a_sql} {form} {b_sql})")
            )
        if form not in ("ALL", "MOST"):
            rows, sql = self.rows(depth)
            return f"ONLY({rows})", f"(SELECT count(*) = 1 FROM {sql})"
        (cells, sql), (condition, test) = self.cells(column, depth), self.condition(column)
        self.needed.append(value := f"(SELECT avg(({test})::INT) {'= 1' if form == 'ALL' else '> 0.5'} FROM {sql})")
        return f"{form}({cells}, {condition})", value

    def texts(self, depth):
        cells, sql = self.cells("d", depth)
        values = "CASE count(DISTINCT v) WHEN 1 THEN [min(v)::TEXT] ELSE list(v::TEXT ORDER BY row) END"
        return cells, f"(SELECT {values} FROM {sql})"

    def programme(self):
        """With the query for its value, which is NULL where the language has an error."""
        self.needed = []
        programme, sql = self.random.choice([self.number, self.number, self.truth, self.texts])(2)
        return (
            programme,
            f"SELECT CASE WHEN {' AND '.join([f'{v} IS NOT NULL' for v in self.needed] or ['true'])} THEN {sql} END",
        )


@pytest.mark.parametrize("seed", range(25))
def test_the_executor_agrees_with_sql(seed):
    writer = Writer(random := Random(seed))
    rows = [
        [writer.cell(c) if row < 2 or random.random() > 0.15 else "" for c in "nxdt"]
        for row in range(random.randint(3, 14))
    ]
    labelled = [[f"row {n}", *row] for n, row in enumerate(rows)]
    table = table_from_rows(["label", *"nxdt"], [*labelled, ["Total", "99", "99", "", ""]], "")
    database = duckdb.connect(config={"threads": 1})
    database.execute("CREATE TABLE data (row INT, n INT, x DECIMAL(9, 2), d DATE, t TEXT)")
    database.executemany(
        "INSERT INTO data VALUES (?, ?, ?, ?, ?)", [[n, *(cell or None for cell in row)] for n, row in enumerate(rows)]
    )

    answered = 0
    for _ in range(40):
        programme, sql = writer.programme()
        expected = database.execute(sql).fetchone()[0]
        try:
            value = run(table, programme).value
        except SortieError as error:
            assert (expected, error.kind in ("empty", "range", "ambiguous")) == (None, True), programme
            continue
        answered += 1
        if isinstance(expected, list):
            assert value == (expected if len(expected) > 1 else expected[0]), programme
        else:
            assert expected is not None, programme
            assert value == (expected if isinstance(expected, bool) else pytest.approx(float(expected))), programme
    assert answered >= 15
