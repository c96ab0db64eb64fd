"""The operators for groups and time on random tables, each written a second time in SQL."""

from datetime import date, timedelta
from random import Random

import duckdb
import pytest

from engine import SortieError, parse_table, run
from engine.language.execution.trace import reading
from engine.language.parser import parse
from engine.tables.layout.sheets import table_from_rows

FIRST = "ORDER BY min(row)"
BY_YEAR = "(SELECT y, sum(n) AS v, min(row) AS row FROM data WHERE n IS NOT NULL GROUP BY y)"
STEPS = f"(SELECT row, y, v, lag(v) OVER (ORDER BY y) AS before FROM {BY_YEAR})"
CUBE = "(SELECT k, y, sum(n) AS v, min(row) AS row FROM data WHERE n IS NOT NULL GROUP BY k, y)"
ENDS = f"{CUBE} a JOIN {CUBE} b USING (k) WHERE a.y = 2018 AND b.y = 2021"
WIDE = "(UNPIVOT data ON a, b, c INTO NAME h VALUE v)"
YEAR = "CASE h WHEN 'a' THEN 2001 WHEN 'b' THEN 2002 ELSE 2003 END"
ACROSS, HEADERS = "ACROSS(<Sales 2001>, <Sales 2003>)", "HEADERS(<Sales 2001>, <Sales 2003>)"
BOTH = "FROM data WHERE n IS NOT NULL AND x IS NOT NULL"
ORACLES = {
    "COUNT_BY(<k>)": f"SELECT count(*) FROM data GROUP BY k {FIRST}",
    "TOTAL_BY(<n>, PAIRS(<k>, <y>))": f"SELECT v FROM {CUBE} ORDER BY row",
    "COUNT_BY(PAIRS(PAIRS(<k>, <y>), <m>))": f"SELECT count(*) FROM data GROUP BY k, y, m {FIRST}",
    "COUNT_BY(YEARS(<d>))": f"SELECT count(*) FROM data GROUP BY year(d) {FIRST}",
    "COUNT_BY(QUARTERS(<d>))": f"SELECT count(*) FROM data GROUP BY date_trunc('quarter', d) {FIRST}",
    "UNIQUE(MONTHS(<d>))": f"SELECT strftime(min(d), '%B %Y') FROM data GROUP BY date_trunc('month', d) {FIRST}",
    "WEEKDAYS(<d>)": "SELECT dayname(d) FROM data ORDER BY row",
    "MONTH_NAMES(<d>)": "SELECT monthname(d) FROM data ORDER BY row",
    "MAX(DECADES(<y>))": "SELECT max(y) // 10 * 10 FROM data",
    "MAX(PERIODS(<m>))": "SELECT monthname(make_date(2000, max(m), 1)) FROM data",
    "MAX(YEAR_MONTH(<y>, <m>))": "SELECT strftime(max(make_date(y, m, 1)), '%B %Y') FROM data",
    "MIN(ON_DAY(YEAR_MONTH(<y>, <m>), <Sales 2001>))": "SELECT strftime(min(make_date(y, m, a)), '%-d %B %Y') "
    "FROM data",
    "MEDIAN(<x>)": "SELECT median(x::DOUBLE) FROM data",
    "SHARE(TOTAL(TOP(<n>, 3)), TOTAL(<n>))": "SELECT 100 * list_sum(max(n, 3)) / sum(n) FROM data",
    "TOTAL(BOTTOM(<x>, 4))": "SELECT list_sum(min(x, 4)) FROM data",
    "RANK(<n>, 5)": "SELECT 1 + count(*) FROM data WHERE n > 5",
    "RANK_LOW(<n>, 5)": "SELECT 1 + count(*) FROM data WHERE n < 5",
    "SUM_EACH(<n>, <x>)": f"SELECT n + x {BOTH} ORDER BY row",
    "DIFF_EACH(<n>, <x>)": f"SELECT n - x {BOTH} ORDER BY row",
    "MUL_EACH(<n>, <x>)": f"SELECT n * x {BOTH} ORDER BY row",
    "DIV_EACH(<n>, <x>)": f"SELECT n / x {BOTH} AND x <> 0 ORDER BY row",
    "CORRELATION(<n>, <x>)": "SELECT corr(n, x) FROM data",
    "ABS(GROWTH(MAX(<n>), MIN(<n>)))": "SELECT 100 * (max(n) - min(n)) / max(n) FROM data",
    "PREVIOUS(TOTAL_BY(<n>, <y>), <y>)": f"SELECT before FROM {STEPS} WHERE before IS NOT NULL ORDER BY row",
    "CHANGES(TOTAL_BY(<n>, <y>), <y>)": f"SELECT v - before FROM {STEPS} WHERE before IS NOT NULL ORDER BY row",
    "CHANGE_BY(TOTAL_BY(<n>, PAIRS(<k>, <y>)), <k>, <y>)": f"SELECT b.v - a.v FROM {ENDS} ORDER BY b.row",
    "GROWTH_BY(TOTAL_BY(<n>, PAIRS(<k>, <y>)), <k>, <y>)": f"SELECT 100 * (b.v / a.v - 1) FROM {ENDS} ORDER BY b.row",
    "STREAK(<n>, <id>, GT(4))": "SELECT max(run) FROM (SELECT count(*) AS run FROM "
    "(SELECT row - row_number() OVER (ORDER BY row) AS island FROM data WHERE n > 4) GROUP BY island)",
    'COUNT(FILTER(OUTCOMES(<r>), EQ("win")))': "SELECT count(*) FROM data WHERE r IN ('W 3–1', 'Won')",
    "TOTAL(MARGINS(<r>))": "SELECT 2 * count(*) FROM data WHERE r IN ('W 3–1', 'L 0–2 (OT)')",
    f"TOTAL_BY({ACROSS}, {HEADERS})": f"SELECT sum(v) FROM {WIDE} GROUP BY h ORDER BY h",
    f"SELECT({ACROSS}, ARGWHERE(<id>, EQ(2)))": f"SELECT v FROM {WIDE} WHERE row = 2 ORDER BY h",
    f"MAX(SELECT({HEADERS}, ARGMAX({ACROSS})))": f"SELECT {YEAR} FROM {WIDE} ORDER BY v DESC, h DESC LIMIT 1",
    f"TOTAL_BY({ACROSS}, <k>)": f"SELECT sum(v) FROM {WIDE} GROUP BY k {FIRST}",
    'PRINTED(TOTAL(<n>), "$ million")': "SELECT sum(n) FROM data",
}


@pytest.mark.parametrize("seed", range(6))
def test_the_executor_agrees_with_sql(seed):
    random = Random(seed)
    rows = [
        [
            row,
            random.choice(["red", "blue", "green"]),
            random.randint(2018, 2021),
            random.randint(1, 12),
            date(2019, 1, 1) + timedelta(random.randrange(900)),
            random.randint(1, 9) if random.random() > 0.1 else None,
            random.randint(-4, 12) / 4 if random.random() > 0.1 else None,
            random.choice(["W 3–1", "Won", "L 0–2 (OT)", "Drew", "Wet pitch, no play"]),
            *random.sample(range(1, 28), 3),
        ]
        for row in range(40)
    ]
    names = ["id", *"kymdnxr", "Sales 2001", "Sales 2002", "Sales 2003"]
    table = table_from_rows(names, [["" if cell is None else str(cell) for cell in row] for row in rows], "")
    database = duckdb.connect(config={"threads": 1})
    database.execute(
        "CREATE TABLE data (row INT, k TEXT, y INT, m INT, d DATE, n INT, x DECIMAL(9, 2), r TEXT, a INT, b INT, c INT)"
    )
    database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * 11)})", rows)
    for programme, sql in ORACLES.items():
        expected = [v if isinstance(v, str) else pytest.approx(float(v)) for (v,) in database.execute(sql).fetchall()]
        outcome = run(table, programme)
        assert outcome.value in (expected, *expected[:1] * all(own == expected[0] for own in expected)), programme
        assert all(step["reading"] and "{" not in step["reading"] for step in outcome.trace)


WIDE_TABLE = "Source,2007,2008,2009,Note\nTolls,5,7,12,a\nFees,9,8,3,b\nFines,1,2,2,c\nTotal,15,17,17,"


def test_a_trace_across_columns_lights_the_tables_own_cells():
    programme = 'MAX(SELECT(ACROSS(<2007>, <2009>), ARGWHERE(<Source>, EQ("Fees"))))'
    *_, row, peak = run(parse_table(WIDE_TABLE), programme).trace
    assert [(cells["column"], cells["rows"]) for cells in row["kept"]] == [(y, [1]) for y in ("2007", "2008", "2009")]
    assert [(cells["column"], cells["rows"]) for cells in peak["kept"]] == [("2007", [1])]


def test_a_step_that_groups_lists_its_groups(orchards):
    (step,) = run(orchards, "TOTAL_BY(<Trees>, <Valley>)").trace
    assert [tuple(group.values()) for group in step["groups"]] == [
        ("East", "500", 3),
        ("West", "300", 1),
        ("North", "45", 1),
    ]


@pytest.mark.parametrize(
    ("programme", "kind"),
    [
        ("TOTAL(ACROSS(<2009>, <2007>))", "range"),
        ("TOTAL(ACROSS(FILTER(<2007>, GT(1)), <2009>))", "type"),
        ("TOTAL_BY(ACROSS(<2007>, <2009>), HEADERS(<2007>, <2008>))", "type"),
        ("CHANGES(ACROSS(<2007>, <2009>), HEADERS(<2007>, <2009>))", "ambiguous"),
        ("GROWTH(0, 5)", "range"),
        ("TOP(<2007>, 4)", "range"),
    ],
)
def test_what_has_no_meaning_is_an_error(programme, kind):
    with pytest.raises(SortieError) as error:
        run(parse_table(WIDE_TABLE), programme)
    assert error.value.kind == kind


@pytest.mark.parametrize(
    ("cell", "unit", "text"),
    [
        ("4186863", "plain", "4.19 million"),
        ("999700", "plain", "1 million"),
        ("12345.67", "plain", "12,346"),
        ("8.955", "m", "8.955 m"),
        ("0.071", "fraction", "7.1%"),
        ("0.018380527", "fraction", "1.8%"),
        ("46.153", "share", "46%"),
        ("99.7", "share", "99.7%"),
        ("1394568000", "$ thousand", "$1.39 trillion"),
        ("-802", "thousand", "-802,000"),
        ("21933", "thousand MWh", "21.9 million MWh"),
        ("$3.5", "plain", "$3.50"),
        ("2020-03-04", "plain", "4 March 2020"),
        ("MINING AND MINERAL ENGINEERING", "plain", "Mining and Mineral Engineering"),
        ("UEFA", "plain", "UEFA"),
        ("Oslo[2]", "plain", "Oslo"),
    ],
)
def test_a_value_is_printed_and_stays_the_same(cell, unit, text):
    table = table_from_rows(["x"], [[cell]], "")
    outcome = run(table, f'PRINTED(<x>, "{unit}")')
    assert (outcome.text, outcome.result.key) == (text, run(table, "<x>").result.key)


@pytest.mark.parametrize("season", ["2004-05", "2004–05", "2004/05", "2004"])
def test_a_season_is_printed_as_a_season(season):
    table = parse_table(f"Season,Goals\n{season},9\n1998-99,2\n")
    assert run(table, 'PRINTED(MAX(PERIODS(<Season>)), "plain")').text == season


def test_a_span_of_columns_is_read_out_once():
    tree = parse("SELECT(ACROSS(<2019>, <2021>), ARGWHERE(HEADERS(<2019>, <2021>), EQ(2020)))")
    assert reading(tree) == "the figure in the rows where header is 2020, over the columns from 2019 to 2021"
