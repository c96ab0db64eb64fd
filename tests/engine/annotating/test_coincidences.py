from random import Random

import pytest

from engine import parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.doubts import coincidences
from engine.annotating.editing import set_programme
from engine.annotating.soundness import review
from engine.annotating.suggestions import suggest_for_sentence
from engine.systems.baseline import Phrasebook
from ui.examples import examples

CLUBS = parse_table(
    "Club,Played,Won,Lost,Points\n"
    "Rovers,10,8,2,24\nUnited,10,7,3,21\nAthletic,10,5,5,15\nCity,10,4,6,12\nTown,10,1,9,3",
    "League",
)
THIRD, WINNER_OF = "SELECT(<Club>, 3)", "SELECT(<Club>, ARGWHERE(<Won>, EQ([ENT2])))"
WON, LOST = (f"SELECT(<{name}>, ARGWHERE(<Club>, EQ([ENT1])))" for name in ("Won", "Lost"))
READ, UNREAD = "[ENT1] won [ENT2] games.", "Plucky [ENT1] somehow won [ENT2] before the thaw."


def doubted(template, *programmes):
    slots = tuple(f"ENT{n}" for n in range(1, len(programmes) + 1))
    annotation = Annotation(template, dict.fromkeys(slots, ""), slots)
    for name, programme in zip(slots, programmes, strict=True):
        annotation = set_programme(annotation, name, programme)
    found = review(CLUBS, annotation)
    assert not found.problems
    return list(coincidences(found))


@pytest.mark.parametrize(
    ("template", "programmes", "slot"),
    [
        (READ, [WINNER_OF, "COUNT(<Club>)"], "ENT2"),
        (READ, [THIRD, "COUNT(<Won>)"], "ENT2"),
        (READ, [THIRD, "AVG(<Won>)"], "ENT2"),
        (READ, [THIRD, LOST], "ENT2"),
        (READ, [THIRD, "SELECT(<Won>, 3)"], "ENT2"),
        (READ, ["SELECT(<Club>, ARGMAX(<Points>))", WON], "ENT1"),
        ("[ENT1] has the most points.", ["SELECT(<Club>, ARGMAX(<Won>))"], "ENT1"),
        ("[ENT1] has the most points.", ["SELECT(<Club>, 1)"], "ENT1"),
        ("[ENT1] has the most points.", ["SELECT(<Club>, ARGWHERE(<Points>, EQ(24)))"], "ENT1"),
        (UNREAD, [WINNER_OF, "COUNT(<Club>)"], "ENT2"),
        (UNREAD, [THIRD, "AVG(<Won>)"], "ENT2"),
    ],
)
def test_a_programme_that_gives_the_words_for_another_reason_is_found(template, programmes, slot):
    assert doubted(template, *programmes) == [slot]


@pytest.mark.parametrize(
    ("template", "programmes"),
    [
        (READ, [THIRD, WON]),
        (READ, [WINNER_OF, "SELECT(<Won>, 3)"]),
        (UNREAD, [THIRD, WON]),
        ("There are [ENT1] clubs.", ["COUNT(<Points>)"]),
        ("The most points are [ENT1].", ["SELECT(<Points>, ARGMAX(<Points>))"]),
        ("Plucky [ENT1] is but one of [ENT2] clubs.", [THIRD, "COUNT(<Club>)"]),
    ],
)
def test_other_ways_of_saying_the_same_are_no_coincidence(template, programmes):
    assert doubted(template, *programmes) == []


@pytest.mark.parametrize("template", [READ, UNREAD])
def test_a_look_up_is_not_suggested_as_a_count_of_the_rows(template):
    suggestion = suggest_for_sentence(
        CLUBS, template.replace("[ENT1]", "Athletic").replace("[ENT2]", "5"), "phrasebook"
    )
    assert suggestion.annotation.programmes == {"ENT1": THIRD, "ENT2": WON}


def test_the_phrasebooks_own_programmes_are_no_coincidence():
    for table in examples().values():
        for attempt in Phrasebook().attempts(table, 30, Random(0)):
            assert coincidences(review(table, Annotation.of(attempt))) == {}, attempt.text
