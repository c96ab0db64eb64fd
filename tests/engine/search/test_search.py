from collections import defaultdict
from decimal import Decimal
from itertools import product
from random import Random

import pytest

from engine import SortieError, fill, label
from engine.language.execution.executor import execute
from engine.language.kinds import ORDERINGS
from engine.language.syntax import ColumnRef, call, slots_used, topological_order
from engine.search.printed import _literals, _numbers, find_candidates
from engine.tables.layout.sheets import table_from_rows
from engine.tables.values import Value

CELLS = {
    "name": ["ada", "Ada", "bo", "cy", "3", "2020-01-02"],
    "n": ["0", "1", "2", "3", "3", "4", "6", "-2"],
    "x": ["0.5", "1.5", "2", "2.0", "3", "12", "7", "8", "void"],
    "day": ["2020-01-02", "2 January 2020", "2020-03-01", "2021-01-01"],
    "time": ["0:03", "1:00", "59.5", "0:02"],
}


def every_programme(table):
    columns = [ColumnRef(column.name) for column in table.columns]
    conditions = [call(name, literal) for name in ("EQ", *ORDERINGS) for literal in _literals(table)]
    for column in columns:
        yield from (
            call("MAX", column),
            call("MIN", column),
            call("COUNT", column),
            call("COUNT", call("UNIQUE", column)),
        )
        yield from (call("COUNT", call("FILTER", column, condition)) for condition in conditions)
    for shown, tested in product(columns, repeat=2):
        yield from (call("SELECT", shown, call(name, tested)) for name in ("ARGMAX", "ARGMIN"))
        yield from (call("SELECT", shown, call("ARGWHERE", tested, condition)) for condition in conditions)
    for a, b in product(_numbers(table).values(), repeat=2):
        yield from (call(name, a, b) for name in ("SUM", "DIFF", "DIV"))


def enumerate_candidates(table):
    """Runs the whole set once, and files each programme under its result."""
    by_result = defaultdict(list)
    for programme in every_programme(table):
        try:
            result = execute(programme, table).result
        except SortieError:
            continue
        if isinstance(result, Value):
            by_result[result.type, result.key].append(programme)
    return by_result


@pytest.mark.parametrize("seed", range(20))
def test_the_index_finds_exactly_what_enumeration_finds(seed):
    random = Random(seed)
    names = random.sample(list(CELLS), random.randint(2, 5))
    rows = [[random.choice([*CELLS[name], ""]) for name in names] for _ in range(random.randint(2, 9))]
    table = table_from_rows(names, [*rows, ["Total", *["9"] * (len(names) - 1)]], "")
    by_result = enumerate_candidates(table)
    # A quotient that never ends is no number that a sentence could state.
    reachable = [(kind, key) for kind, key in by_result if kind != "number" or len(str(key)) < 20]
    assert len(reachable) > 3
    for target in [*reachable, ("number", Decimal(977)), ("text", "nobody")]:
        assert sorted(map(str, find_candidates(table, target))) == sorted(map(str, by_result[target])), target


def look_up(column, key):
    return f"SELECT(<{column}>, ARGWHERE(<Orchard>, EQ({key})))"


@pytest.mark.parametrize(
    ("sentence", "best"),
    [
        (
            "2 orchards have 300 trees, the most.",
            {"ENT2": "MAX(<Trees>)", "ENT1": "COUNT(FILTER(<Trees>, EQ([ENT2])))"},
        ),
        ("Cold Comfort had the highest yield.", {"ENT1": "SELECT(<Orchard>, ARGMAX(<Yield>))"}),
        ("Ash Farm had the second highest yield.", {"ENT1": "SELECT(<Orchard>, NTH_ARGMAX(<Yield>, 2))"}),
        ("The orchards lie in three different valleys.", {"ENT1": "COUNT(UNIQUE(<Valley>))"}),
        ("The average yield was 1185.2.", {"ENT1": "ROUND(AVG(<Yield>), 1)"}),
        ("4 orchards have more than 50 trees.", {"ENT1": "COUNT(FILTER(<Trees>, GT(50)))"}),
        (
            "The East valley has 500 trees in total.",
            {"ENT1": "SELECT(<Valley>, 1)", "ENT2": "TOTAL(SELECT(<Trees>, ARGWHERE(<Valley>, EQ([ENT1]))))"},
        ),
        (
            "Ash Farm has 75 more trees than Dove Cote.",
            {
                "ENT1": "SELECT(<Orchard>, 1)",
                "ENT3": "SELECT(<Orchard>, 4)",
                "ENT2": f"DIFF({look_up('Trees', '[ENT1]')}, {look_up('Trees', '[ENT3]')})",
            },
        ),
    ],
)
def test_the_best_suite_is_the_sentences_meaning(orchards, sentence, best):
    labels = label(orchards, sentence)
    first = labels.suites[0]
    assert [(name, str(first.programmes[name])) for name in first.order] == list(best.items())


@pytest.mark.parametrize("heuristics", ["extended", "printed"])
def test_every_suite_gives_the_sentence_back_in_a_valid_order(orchards, heuristics):
    sentence = "Elm Rise in the East has 80 trees, and 3 orchards have over 80."
    labels = label(orchards, sentence, beta=4, heuristics=heuristics)
    assert 1 <= len(labels.suites) <= 4
    for suite in labels.suites:
        assert fill(orchards, labels.template, suite.programmes).text == sentence
        assert all(
            set(slots_used(suite.programmes[name])) <= set(suite.order[:at]) for at, name in enumerate(suite.order)
        )


def test_numbers_that_only_explain_each_other_are_not_all_slots(orchards):
    labels = label(orchards, "The difference between 7001 and 9003 is 2002 in total.")
    assert len(labels.entities) < 3
    assert len(labels.entities) + len(labels.unexplained) == 3


def test_an_entity_without_a_programme_stays_a_word(orchards):
    assert label(orchards, "They sold 7777 pears.").to_json() == {
        "template": "They sold 7777 pears.",
        "suites": [],
        "unexplained": ["7777"],
    }


def test_kahns_order_keeps_free_slots_left_to_right():
    assert topological_order({"a": ["c"], "b": [], "c": [], "d": ["a"]}) == ["b", "c", "a", "d"]


def test_a_cycle_is_named_without_its_bystanders():
    with pytest.raises(SortieError, match="other: b → c → b") as raised:
        topological_order({"a": ["b"], "b": ["c"], "c": ["b"]})
    assert raised.value.kind == "cycle"
