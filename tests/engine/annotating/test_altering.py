import pytest

from engine import parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.behaviour import telling_table
from engine.annotating.soundness import review
from engine.language.execution.executor import execute

LEAGUE = """Team,Region,Points,Goals,Shots,Prize,Founded,Best lap,Record
Ash,East,31,40,40,"$1,200.00",3 May 1921,1:05,w 21 - 7
Brook,West,28,33,33,$950.50,14 June 1930,1:12,l 3 - 10
Cold,East,22,29,29,$400.00,2 March 1911,1:09,w 14 - 0
Dove,North,19,12,12,$150.25,30 July 1950,1:31,l 7 - 9
Elm,East,12,18,18,$90.00,9 October 1902,1:20,w 10 - 3
Fen,West,7,9,9,$10.00,1 April 1960,1:44,l 0 - 28
"""
EAST = 'ARGWHERE(<Region>, EQ("East"))'
NORTH = 'SELECT(<Points>, ARGWHERE(<Region>, EQ("North")))'
COINCIDENCES = [
    ("COUNT(FILTER(<Points>, GT(20)))", "COUNT(FILTER(<Points>, GEQ(20)))"),
    ("COUNT(FILTER(<Prize>, LT(500)))", "COUNT(FILTER(<Prize>, LEQ(500)))"),
    ('COUNT(FILTER(<Founded>, GT("1 May 1925")))', 'COUNT(FILTER(<Founded>, GEQ("1 May 1925")))'),
    ('COUNT(FILTER(<Best lap>, LT("1:15")))', 'COUNT(FILTER(<Best lap>, LEQ("1:15")))'),
    ("COUNT(FILTER(NUMBERS(<Record>), GT(12)))", "COUNT(FILTER(NUMBERS(<Record>), GEQ(12)))"),
    (f"COUNT(FILTER(SELECT(<Points>, {EAST}), GT(20)))", f"COUNT(FILTER(SELECT(<Points>, {EAST}), GEQ(20)))"),
    ("MAX(<Points>)", 'SELECT(<Points>, ARGWHERE(<Team>, EQ("Ash")))'),
    ("MAX(<Points>)", "SELECT(<Points>, 1)"),
    (f"TOTAL({NORTH})", f"MAX({NORTH})"),
    (f"MAX(SELECT(<Points>, {EAST}))", "MAX(<Points>)"),
    ("MAX(<Goals>)", "MAX(<Shots>)"),
    ("SELECT(<Team>, ARGMAX(<Goals>))", "SELECT(<Team>, ARGMAX(<Points>))"),
    ("COUNT(<Team>)", "COUNT(UNIQUE(<Team>))"),
    ('COUNT(FILTER(<Region>, EQ("East")))', 'COUNT(FILTER(<Region>, CONTAINS("East")))'),
    ("SELECT(<Team>, ARGWHERE(<Points>, EQ([ENT2])))", "SELECT(<Team>, ARGWHERE(<Points>, EQ(31)))"),
    ("MODE(<Region>)", "SELECT(<Region>, ARGMAX(TOTAL_BY(<Points>, <Region>)))"),
]


@pytest.fixture(scope="module")
def league():
    return parse_table(LEAGUE)


def reviewed(table, second="MAX(<Points>)", **stated):
    return review(table, Annotation("[ENT1] has [ENT2].", {"ENT1": "", "ENT2": second}, ("ENT2", "ENT1"), stated))


@pytest.mark.parametrize("pair", COINCIDENCES)
def test_a_coincidence_is_shown_by_a_cell_or_two(league, pair):
    real = reviewed(league)
    assert len({execute(programme, league, real.results).text for programme in pair}) == 1
    telling = telling_table(real, "ENT1", pair)
    assert 1 <= len(telling.changes) <= 2
    assert telling.changes == telling_table(real, "ENT1", pair).changes

    # The table that a person would type from the listed changes gives the same values.
    grid = [league.row(row) for row in range(league.row_count)]
    for row, position, old, new in telling.changes:
        assert grid[row][position] == old != new
        grid[row][position] = new
    typed = parse_table("\n".join("\t".join(row) for row in [[column.name for column in league.columns], *grid]))
    assert [(c.type, c.style, c.amounts, c.words, c.codes.tolist()) for c in typed.columns] == [
        (c.type, c.style, c.amounts, c.words, c.codes.tolist()) for c in telling.table.columns
    ]
    texts = {programme: execute(programme, typed, reviewed(typed).results).text for programme in pair}
    assert texts == telling.texts and len(set(texts.values())) == 2


def test_the_first_programme_is_parted_from_all_the_others(league):
    programmes = ["MAX(<Goals>)", "MAX(<Shots>)", "SELECT(<Goals>, 1)", f"MAX(SELECT(<Goals>, {EAST}))", "MAX("]
    first, *others, broken = telling_table(reviewed(league), "ENT1", programmes).texts.values()
    assert first not in others and None not in others and broken is None


@pytest.mark.parametrize(
    "programmes",
    [
        ["MAX(<Points>)", "NTH_MAX(<Points>, 1)", "SELECT(<Points>, ARGMAX(<Points>))"],
        ["COUNT(FILTER(<Points>, GT(20)))", "COUNT(ARGWHERE(<Points>, GT(20)))"],
        ["MAX(<Points>)", "[ENT2]"],
        ["MAX(<Points>)", "MAX(<nothing>)", ""],
        ["31", "SUM(30, 1)"],
        [],
    ],
)
def test_nothing_parts_programmes_that_mean_the_same(league, programmes):
    assert telling_table(reviewed(league), "ENT1", programmes) is None


@pytest.mark.parametrize("second", ["", "MAX(", "SUM([ENT1], 1)"])
def test_a_slot_without_a_value_stands_for_its_words(league, second):
    pair = ["SELECT(<Team>, ARGWHERE(<Points>, EQ([ENT2])))", "SELECT(<Team>, ARGMAX(<Points>))"]
    telling = telling_table(reviewed(league, second, ENT2="31"), "ENT1", pair)
    assert telling.texts[pair[0]] == "Ash" and telling.texts[pair[1]] not in ("Ash", None)


def test_new_cells_are_written_like_their_neighbours_and_a_summary_row_is_left():
    table = parse_table("Shop;Sales\nA;1.250,50 €\nB;980,00 €\nC;2.100,25 €\nTotal;4.330,75 €\n")
    pair = ["COUNT(FILTER(<Sales>, GT(1500)))", "COUNT(FILTER(<Sales>, GEQ(1500)))"]
    [change] = telling_table(reviewed(table, ""), "ENT1", pair).changes
    assert change.new == "1.500,00 €" and change.row < 3


def test_claims_are_told_apart_with_the_slots_as_they_stand(league):
    spelt, by_slot, weaker = (f"IS(MAX(<Points>), {test})" for test in ("EQ(31)", "EQ([ENT2])", "GEQ(31)"))
    assert telling_table(reviewed(league), "claim", [spelt, by_slot]) is None
    assert telling_table(reviewed(league), "claim", [by_slot, weaker]).texts == {by_slot: "false", weaker: "true"}


def test_a_large_table():
    rows = "\n".join(f"n{n},g{n % 7},{n * 7919 % 100_003}" for n in range(50_000))
    table = parse_table(f"Name,Group,Score\n{rows}")
    pair = ["COUNT(FILTER(<Score>, GT(200000)))", "COUNT(FILTER(<Score>, GEQ(200000)))"]
    assert list(telling_table(reviewed(table, ""), "ENT1", pair).texts.values()) == ["0", "1"]
