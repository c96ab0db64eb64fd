from dataclasses import replace

import pytest

from engine import parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.differences import (
    claim_difference,
    claims_alike,
    classes,
    slot_difference,
    slots_alike,
)
from engine.annotating.soundness import review

RIDERS = parse_table("""Rider,Nation,Points,Wins,Podiums
Anna,Italy,90,5,5
Berit,Norway,72,3,3
Carla,Italy,55,3,3
Dina,Spain,41,1,1
Elsa,Italy,20,0,0
Fay,Norway,12,0,0
""")
BEST, TOP = "SELECT(<Rider>, ARGMAX(<Points>))", "MAX(<Points>)"
HERS = "SELECT(<Points>, ARGWHERE(<Rider>, EQ([ENT1])))"
ITALIAN = 'ARGWHERE(<Nation>, EQ("Italy"))'


def behave_alike(table, first, second):
    return slots_alike(table, first, second) and claims_alike(table, first, second)


def gold(*programmes, claim=""):
    names = [f"ENT{n + 1}" for n in range(len(programmes))]
    template = " and ".join(["Bees", *(f"[{name}]" for name in names)])
    draft = Annotation(template, dict(zip(names, programmes, strict=True)), tuple(names), claim=claim)
    found = review(RIDERS, replace(draft, order=tuple(review(RIDERS, draft).description.order)))
    assert not found.faults
    return found.finished


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([BEST, TOP], [BEST, HERS]),
        ([BEST, TOP], ["SELECT(<Rider>, ARGWHERE(<Points>, EQ([ENT2])))", "NTH_MAX(<Points>, 1)"]),
        (['COUNT(FILTER(<Nation>, EQ("Italy")))'], [f"COUNT(SELECT(<Rider>, {ITALIAN}))"]),
        (["COUNT(<Rider>)"], ["COUNT(<Points>)"]),
        (["COUNT(FILTER(<Wins>, GT(2)))"], ["COUNT(FILTER(<Wins>, GEQ(3)))"]),
        (["AVG(<Wins>)"], ["DIV(TOTAL(<Wins>), COUNT(<Wins>))"]),
        (["SELECT(<Nation>, 1)"], ["SELECT(<Nation>, 5)"]),
        (["SELECT(<Nation>, 4)"], ["SELECT(UNIQUE(<Nation>), 3)"]),
        (
            ["SELECT(<Rider>, 1)", "SELECT(<Rider>, 3)"],
            ["SELECT(<Rider>, 1)", "SELECT(FILTER(<Rider>, NEQ([ENT1])), 2)"],
        ),
    ],
)
def test_other_ways_of_saying_the_same_behave_alike(ours, theirs):
    assert behave_alike(RIDERS, gold(*ours), gold(*theirs)) and behave_alike(RIDERS, gold(*theirs), gold(*ours))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([BEST], ["SELECT(<Rider>, ARGMAX(<Wins>))"]),
        ([BEST], ["SELECT(<Rider>, 1)"]),
        ([BEST], ["SELECT(<Rider>, ARGWHERE(<Points>, EQ(90)))"]),
        (["TOTAL(<Wins>)"], ["TOTAL(<Podiums>)"]),
        ([TOP], [f"MAX(SELECT(<Points>, {ITALIAN}))"]),
        (["COUNT(FILTER(<Points>, GT(50)))"], ["COUNT(FILTER(<Points>, GEQ(50)))"]),
        (["COUNT(<Rider>)"], ["COUNT(UNIQUE(<Rider>))"]),
        (["NTH_MAX(<Points>, 2)"], ["NTH_MAX(UNIQUE(<Points>), 2)"]),
        (["SELECT(<Rider>, ARGWHERE(<Points>, EQ(90)))"], ["SELECT(<Rider>, ARGWHERE(<Points>, GEQ(90)))"]),
        (["SELECT(<Rider>, 3)"], [f"SELECT(SELECT(<Rider>, {ITALIAN}), 2)"]),
        (["SELECT(<Rider>, 3)", HERS], ["SELECT(<Rider>, 3)", "SELECT(<Points>, 3)"]),
        (["SELECT(<Rider>, 3)", HERS], ["SELECT(<Rider>, 3)", HERS.replace("[ENT1]", '"Carla"')]),
    ],
)
def test_a_coincidence_is_found_out(ours, theirs):
    first, second = gold(*ours), gold(*theirs)
    assert first.stated == second.stated
    for pair in ((first, second), (second, first)):
        found = slot_difference(RIDERS, *pair)
        assert found.changes or found.rows or found.chosen
        assert found.texts and all(one != other for one, other in found.texts.values())
        assert not behave_alike(RIDERS, *pair)


def test_the_reported_values_are_those_of_the_reported_table():
    pair = gold(BEST, "TOTAL(<Wins>)"), gold(BEST, "TOTAL(<Podiums>)")
    found = slot_difference(RIDERS, *pair)
    there = [review(found.table, replace(annotation, stated={})).words["ENT2"] for annotation in pair]
    assert found.texts == {"ENT2": tuple(there)} and len(found.changes) == 1


@pytest.mark.parametrize(
    ("ours", "theirs", "are_alike"),
    [
        (f"IS({TOP}, EQ([ENT1]))", f"IS({TOP}, EQ(90))", True),
        ("ALL(<Points>, GT(10))", "IS(MIN(<Points>), GT(10))", True),
        ('ONLY(FILTER(<Nation>, EQ("Spain")))', 'IS(COUNT(FILTER(<Nation>, EQ("Spain"))), EQ(1))', True),
        ("ALL(<Points>, GT(10))", "MOST(<Points>, GT(10))", False),
        ("MOST(<Points>, GT(10))", "MOST(<Points>, GEQ(10))", False),
        ("IS(COUNT(<Rider>), EQ(6))", "IS(COUNT(<Rider>), GT(3))", False),
    ],
)
def test_claims_are_compared_by_when_they_are_true(ours, theirs, are_alike):
    pair = gold(TOP, claim=ours), gold(TOP, claim=theirs)
    assert (claim_difference(RIDERS, *pair) is None) == behave_alike(RIDERS, *pair) == are_alike


def test_a_claim_counts_but_the_order_does_not():
    first = gold(BEST, TOP)
    assert behave_alike(RIDERS, first, replace(first, order=("ENT2", "ENT1")))
    assert not behave_alike(RIDERS, first, replace(first, claim=f"IS({TOP}, EQ(90))"))
    assert not behave_alike(RIDERS, first, first.with_programme("ENT2", "MAX("))
    assert not behave_alike(RIDERS, first.with_programme("ENT2", ""), first.with_programme("ENT2", "MAX("))


def test_answers_fall_into_classes_with_the_largest_first():
    answers = [gold(BEST, "SELECT(<Points>, 1)"), gold(BEST, TOP), gold(BEST, HERS)]
    found = classes(answers, lambda first, second: behave_alike(RIDERS, first, second))
    assert found == [answers[1:], answers[:1]]
