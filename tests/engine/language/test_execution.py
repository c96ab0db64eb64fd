from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import SortieError, parse_table, run
from engine.language.operators import OPERATORS
from engine.language.parser import parse
from tests.engine.language.test_report_operators import ORACLES

EAST = 'ARGWHERE(<Valley>, EQ("east"))'
ANSWERS = [
    ("TOTAL_BY(<Trees>, <Valley>)", [500, 300, 45]),
    ("AVG_BY(<Yield>, <Valley>)", [pytest.approx(1253.5833333), 980]),
    ("SELECT(<Valley>, ARGMAX(TOTAL_BY(<Trees>, <Valley>)))", "East"),
    ("SELECT(<Valley>, ARGMAX(AVG_BY(<Trees>, <Valley>)))", "West"),
    ("MIN(AVG_BY(FILTER(<Trees>, GT(50)), <Valley>))", pytest.approx(166.6666667)),
    ("ROUGHLY(5213)", 5000),
    ("ROUGHLY(1370)", 1400),
    ("ROUGHLY(-0.0192)", -0.02),
    ("ROUGHLY(0)", 0),
    ("SUM(MAX(<Trees>), 0.5)", 300.5),
    ("SUM(0.1, 0.2)", 0.3),
    ("SUM(MIN(<Planted>), 29)", "1998-12-01"),
    ("DIFF(MAX(<Planted>), MIN(<Planted>))", 7424),
    ("DIFF(MAX(<Picking time>), MIN(<Picking time>))", "1:40:15"),
    ("DIV(1, 8)", 0.125),
    ("MUL(MIN(<Trees>), -2)", -90),
    ("ROUND(2.5, 0)", 3),
    ("ROUND(-0.125, 2)", -0.13),
    ("ROUND(1250, -2)", 1300),
    ("COUNT(<Orchard>)", 5),
    ("COUNT(<Yield>)", 4),
    ("COUNT(ARGMAX(<Trees>))", 2),
    ("COUNT(FILTER(<Trees>, GT(999)))", 0),
    ("COUNT(UNIQUE(<Valley>))", 3),
    ("TOTAL(<Yield>)", 4740.75),
    ("AVG(<Trees>)", 169),
    ("MAX(<Planted>)", "2019-03-01"),
    ("NTH_MAX(<Trees>, 2)", 300),
    ("NTH_MAX(<Trees>, 3)", 120),
    ("NTH_MIN(<Trees>, 2)", 80),
    ("SELECT(<Orchard>, ARGMAX(<Trees>))", ["Brook End", "Cold Comfort"]),
    ("SELECT(<Trees>, ARGMAX(<Trees>))", 300),
    ("SELECT(<Orchard>, ARGMIN(<Yield>))", "Elm Rise"),
    ("SELECT(<Orchard>, NTH_ARGMAX(<Trees>, 3))", "Ash Farm"),
    ("SELECT(<Orchard>, NTH_ARGMIN(<Picking time>, 3))", ["Ash Farm", "Elm Rise"]),
    ("SELECT(<Yield>, 4)", 410.25),
    (f"SELECT(<Orchard>, ARGMAX(SELECT(<Trees>, {EAST})))", "Cold Comfort"),
    ("FILTER(<Trees>, GEQ(120))", [120, 300, 300]),
    ("FILTER(<Trees>, LEQ(80))", [45, 80]),
    ("FILTER(<Trees>, LT(80))", 45),
    ('FILTER(<Valley>, NEQ(" EAST "))', ["West", "North"]),
    ('FILTER(<Planted>, GT("1 April 2011"))', ["2011-04-20", "2019-03-01"]),
    ('COUNT(FILTER(<Picking time>, EQ("65:00")))', 2),
    ('COUNT(FILTER(<Yield>, EQ("1,250.50")))', 1),
    ('COUNT(FILTER(<Orchard>, EQ("Ash")))', 0),
    ('FILTER(<Orchard>, CONTAINS("end"))', "Brook End"),
    ('COUNT(FILTER(<Orchard>, CONTAINS("Co")))', 0),
    ("COUNT(FILTER(<Yield>, CONTAINS(410)))", 0),
    ("MODE(<Valley>)", "East"),
    ("MAX(NUMBERS(<Planted>))", 2019),
    ("MIN(DATES(<Planted>))", "1998-11-02"),
    ("IS(AVG(<Trees>), EQ(169))", True),
    ('IS(MIN(<Planted>), LT("2000-01-01"))', True),
    ("ALL(<Trees>, GT(45))", False),
    ('MOST(<Valley>, EQ("East"))', True),
    ("MOST(<Yield>, GT(1000))", False),
    ("ONLY(ARGMAX(<Trees>))", False),
    ("ONLY(FILTER(<Trees>, GT(999)))", False),
    ("AND(ONLY(ARGMIN(<Trees>)), NOT(OR(IS(1, EQ(2)), IS(1, GT(1)))))", True),
]


@pytest.mark.parametrize(("programme", "value"), ANSWERS)
def test_value(orchards, programme, value):
    outcome = run(orchards, programme)
    assert (outcome.value, isinstance(outcome.value, bool)) == (value, isinstance(value, bool))
    assert outcome.programme == programme
    assert all(step["reading"] and "{" not in step["reading"] for step in outcome.trace)


def test_every_operator_has_an_answer():
    programmes = [*dict(ANSWERS), *ORACLES]
    assert [name for name in OPERATORS if not any(f"{name}(" in programme for programme in programmes)] == []


@pytest.mark.parametrize(
    ("programme", "kind", "at_fault"),
    [
        ("COUNT(<Trees>", "syntax", "COUNT(<Trees>"),
        ("MAX(<Trees>, 2)", "syntax", "MAX(<Trees>, 2)"),
        ("MAX(Trees)", "syntax", "Trees"),
        ("MAX(<Trees>) 3", "syntax", "3"),
        ('EQ("\\ud800")', "syntax", '"\\ud800"'),
        ("", "syntax", ""),
        ("COUNT(MXA(<Trees>))", "name", "MXA"),
        ("MAX(<Tree>)", "name", "<Tree>"),
        ("SUM([ENT9], 1)", "name", "[ENT9]"),
        ("MAX(<Orchard>)", "type", "<Orchard>"),
        ("MAX(FILTER(<Orchard>, EQ(1)))", "type", "FILTER(<Orchard>, EQ(1))"),
        ('FILTER(<Valley>, GT("a"))', "type", 'FILTER(<Valley>, GT("a"))'),
        ('FILTER(<Trees>, EQ("many"))', "type", 'FILTER(<Trees>, EQ("many"))'),
        ("COUNT(EQ(1))", "type", "EQ(1)"),
        ("ARGMAX(<Trees>)", "type", "ARGMAX(<Trees>)"),
        ("GT(1)", "type", "GT(1)"),
        ("TOTAL(<Planted>)", "type", "TOTAL(<Planted>)"),
        ("SELECT(<Trees>, 1.5)", "type", "SELECT(<Trees>, 1.5)"),
        ("SUM(1, MAX(FILTER(<Trees>, GT(999))))", "empty", "MAX(FILTER(<Trees>, GT(999)))"),
        ("ALL(FILTER(<Trees>, GT(999)), GT(1))", "empty", "ALL(FILTER(<Trees>, GT(999)), GT(1))"),
        ("SELECT(<Yield>, ARGMIN(<Trees>))", "empty", "SELECT(<Yield>, ARGMIN(<Trees>))"),
        (f"SUM(SELECT(<Trees>, {EAST}), 1)", "ambiguous", f"SELECT(<Trees>, {EAST})"),
        ("SELECT(<Trees>, 0)", "range", "SELECT(<Trees>, 0)"),
        ("NTH_MIN(<Trees>, 6)", "range", "NTH_MIN(<Trees>, 6)"),
        ("SUM(1, DIV(1, 0))", "range", "DIV(1, 0)"),
        ("SUM(MAX(<Planted>), 99999999)", "range", "SUM(MAX(<Planted>), 99999999)"),
        ("9" * 400, "range", "9" * 400),
        ("UNIQUE(" * 51 + "<Trees>" + ")" * 51, "limit", "UNIQUE"),
        (" " * 10_000 + "1", "limit", "1"),
    ],
    ids=lambda value: value[:40],
)
def test_error(orchards, programme, kind, at_fault):
    with pytest.raises(SortieError) as raised:
        run(orchards, programme)
    assert (raised.value.kind, programme[slice(*raised.value.span)]) == (kind, at_fault)


def test_the_deepest_programme_runs(orchards):
    outcome = run(orchards, "SELECT(" * 49 + "<Trees>" + ", ARGMIN(<Trees>))" * 49)
    assert (outcome.value, len(outcome.trace)) == (45, 98)


@pytest.mark.parametrize(("programme", "nearest"), [("MXA(<Trees>)", "MAX"), ("MAX(<tress>)", "Trees")])
def test_an_unknown_name_suggests_the_nearest(orchards, programme, nearest):
    with pytest.raises(SortieError, match=f"nearest is .?{nearest}"):
        run(orchards, programme)


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("count( filter(< picking  TIME >,eq,60))", "COUNT(FILTER(<Picking time>, EQ(60)))"),
        ("COUNT(FILTER(<trees>, GE, 120.0))", "COUNT(FILTER(<Trees>, GT(120)))"),
        ("COUNT(ARGWHERE(<trees>, le(+80)))", "COUNT(ARGWHERE(<Trees>, LT(80)))"),
    ],
)
def test_canonical_form(orchards, typed, canonical):
    assert run(orchards, typed).programme == canonical


def test_escapes_round_trip():
    programme = r'COUNT(FILTER(<a \> b\\c>, EQ("say \"hi\"")))'
    assert str(parse(programme)) == programme
    assert run(parse_table('a > b\\c,n\n"say ""hi""",1\nno,2\n'), programme).value == 1


def test_text_is_compared_after_normalising():
    assert run(parse_table("Town,n\nE\u0301VRY,1\nStraße,2\n"), 'COUNT(FILTER(<Town>, EQ("évry")))').value == 1


@pytest.mark.parametrize(
    ("programme", "text"),
    [("MAX(<Cost>)", "$12,000.5"), ("TOTAL(<Cost>)", "$12,003.50"), ("DIV(2, 3)", "0.667"), ("DIV(200, 3)", "66.67"),
     ("ROUND(DIV(200, 3), 4)", "66.6667"), ("<Item>", "a and b")],
)  # fmt: skip
def test_text_in_a_sentence(programme, text):
    assert run(parse_table('Item,Cost\na,"$12,000.5"\nb,$3\n'), programme).text == text


def test_the_trace_goes_inside_out_and_down_to_cells(orchards):
    first, second = run(orchards, "SELECT(<Yield>, ARGMAX(<Trees>))").trace
    assert (first["programme"], first["reading"], first["result"]) == (
        "ARGMAX(<Trees>)",
        "rows with the highest Trees",
        "rows 2 and 3",
    )
    assert (first["read"][0]["rows"], first["kept"][0]["rows"]) == ([0, 1, 2, 3, 4], [1, 2])
    assert first["notes"] == ["Skipped 1 summary row.", "2 rows tie."]
    assert second["kept"] == [{"column": "Yield", "position": 3, "rows": [1, 2], "count": 2}]
    assert "Skipped 1 missing cell in “Yield”." in second["notes"]


def test_a_numeric_reading_shows_in_the_trace():
    outcome = run(parse_table("Golfer,Score\na,73 + 74 = 147\nb,t7\nc,cut\n"), "TOTAL(NUMBERS(<Score>))")
    assert outcome.value == 154
    assert outcome.trace[0]["notes"] == [
        "“73 + 74 = 147” is read as 147.",
        "“t7” is read as 7.",
        "Skipped 1 cell with no number.",
    ]


LEAVES = st.sampled_from(
    ["<Trees>", "<Valley>", "<Yield>", "<Planted>", "<Picking time>", "0", "2", "-1.5", '"East"', '""', '"1:00"']
)


VALLEYS = parse_table("Valley,Trees,Yield,Planted,Picking time\nEast,1,,2004-03-15,1:05\nWest,2,,1998-11-02,0:30\n")


def calls(inner):
    def taking(count):
        names = sorted(name for name, overloads in OPERATORS.items() if len(overloads[0].parameters) == count)
        return st.tuples(st.sampled_from(names), *[inner] * count).map(lambda own: f"{own[0]}({', '.join(own[1:])})")

    return st.one_of(*map(taking, sorted({len(overloads[0].parameters) for overloads in OPERATORS.values()})))


@settings(max_examples=1500)
@given(st.one_of(st.recursive(LEAVES, calls, max_leaves=5), st.text('MAX(<Trees>), "\\[]1.', max_size=20)))
def test_any_programme_gives_an_outcome_or_our_error(programme):
    with suppress(SortieError):
        outcome = run(VALLEYS, programme)
        assert parse(outcome.to_json()["programme"]) == outcome.tree


@pytest.mark.parametrize("operator", ["TOTAL_BY", "AVG_BY"])
def test_the_trace_of_a_group_has_all_of_its_rows(operator):
    table = parse_table("Valley,Trees\nEast,9\nWest,1\nEast,8\nWest,2\nEast,\n")
    grouping, highest = run(table, f"MAX({operator}(<Trees>, <Valley>))").trace
    assert [cells["rows"] for cells in grouping["kept"]] == [[0, 1, 2, 3]] * 2
    assert (highest["read"][0]["rows"], highest["kept"][0]["rows"], highest["notes"]) == ([0, 1, 2, 3], [0, 2], [])
