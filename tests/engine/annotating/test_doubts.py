import pytest

from engine import parse_table
from engine.annotating.annotation import Annotation, Suggestion
from engine.annotating.doubts import doubts
from engine.annotating.soundness import review

DEPOTS = parse_table(
    "Depot,Vans,Parcels,Opened\nAyr,9,700,2001\nRye,4,700,1995\nEly,2,150,2019\nLooe,5,90,2010", "Depots"
)


@pytest.mark.parametrize(
    ("template", "programme", "doubted"),
    [
        ("[ENT1] has the most vans.", "SELECT(<Depot>, ARGMAX(<Vans>))", []),
        ("[ENT1] is our veteran.", "SELECT(<Depot>, ARGMIN(<Opened>))", []),
        ("[ENT1] has the fewest parcels.", "SELECT(<Depot>, NTH_ARGMIN(<Parcels>, 1))", []),
        ("[ENT1] has the most parcels.", "SELECT(<Depot>, ARGMAX(<Vans>))", ["tie", "rests on “Vans”"]),
        ("[ENT1] handled the fewest parcels.", "SELECT(<Depot>, 3)", ["is false"]),
    ],
)
def test_ties_likely_falsehoods_and_unnamed_columns_are_doubted(template, programme, doubted):
    found = review(DEPOTS, Annotation(template, {"ENT1": programme}, ("ENT1",)))
    assert not found.problems and len(raised := doubts(found)) == len(doubted)
    assert all(part in doubt.message for part, doubt in zip(doubted, raised, strict=True))


@pytest.mark.parametrize("template", ["Our biggest loss was [ENT1].", "One depot shrank by [ENT1]."])
def test_the_size_of_a_negative_cell_is_sound_and_beyond_doubt(template):
    table = parse_table("Depot,Net\nAyr,-4300\nRye,900\nEly,-20")
    found = review(table, Annotation(template, {"ENT1": "DIFF(0, MIN(<Net>))"}, ("ENT1",)))
    assert (found.problems, doubts(found)) == ([], [])


@pytest.mark.parametrize(
    ("suggested", "template", "stated", "is_doubted"),
    [
        ("[ENT1] vans the of most.", "[ENT1] vans the of most.", {}, True),
        ("[ENT1] vans the of most.", "[ENT1] is our hub for vans.", {}, False),
        ("[ENT1] is our hub for vans.", "[ENT1] is our hub for vans.", {"ENT1": "Ayr"}, False),
        ("[ENT1] has the most vans.", "[ENT1] has the most vans.", {}, False),
    ],
)
def test_a_models_own_unreadable_words_are_doubted(suggested, template, stated, is_doubted):
    programmes = {"ENT1": "SELECT(<Depot>, ARGMAX(<Vans>))"}
    suggestion = Suggestion(Annotation(suggested, programmes, ("ENT1",), stated=stated), suggested, "sortie")
    raised = doubts(review(DEPOTS, Annotation(template, programmes, ("ENT1",), stated=stated)), suggestion)
    assert any("cannot read" in doubt.message for doubt in raised) == is_doubted
