from random import Random

import pytest

from engine import PROMISES, Description, SortieError, fill, parse_table
from engine.language.execution.choices import draw_choices
from engine.language.parser import parse

TEMPLATE = "[ENT1] orchards have [ENT2] trees."
PROGRAMMES = {"ENT1": "COUNT(FILTER(<Trees>, EQ([ENT2])))", "ENT2": "MAX(<Trees>)"}


def test_slots_run_in_dependency_order(orchards):
    description = fill(orchards, TEMPLATE, PROGRAMMES, ["ENT1", "ENT2"])
    assert (description.text, description.order, description.status) == (
        "2 orchards have 300 trees.",
        ["ENT2", "ENT1"],
        "verified",
    )


@pytest.mark.parametrize(
    ("template", "column", "text"),
    [
        ("It costs $[ENT1].", "Price", "It costs $24.00."),
        ("It costs [ENT1].", "Price", "It costs $24.00."),
        ("Up [ENT1]%, or [ENT1] per cent, or [ENT1].", "Growth", "Up 12.5%, or 12.5 per cent, or 12.5%."),
        ("[ENT1] m long, [ENT1] more.", "Length", "9 m long, 9 m more."),
        ("[ENT1] wins", "Name", "[ENT2] \\1 wins"),
    ],
)
def test_a_unit_is_said_once_and_a_value_stays_text(template, column, text):
    table = parse_table("Name,Price,Growth,Length\n[ENT2] \\1,$24.00,12.5%,9 m\nb,$3,1%,2 m\n")
    assert fill(table, template, {"ENT1": f"SELECT(<{column}>, 1)"}).text == text


def test_an_edit_recomputes_the_slots_that_depend_on_it(orchards):
    assert (
        fill(orchards, TEMPLATE, PROGRAMMES).edited(orchards, {"ENT2": "min(<trees>)"}).text
        == "1 orchards have 45 trees."
    )


def test_a_broken_programme_is_kept_as_typed_and_fails_its_dependants(orchards):
    description = fill(orchards, TEMPLATE, {**PROGRAMMES, "ENT2": "MAX(<Trees"})
    assert (description.status, description.text, description.programmes["ENT2"]) == ("failed", TEMPLATE, "MAX(<Trees")
    assert [slot.error.kind for slot in description.slots] == ["empty", "syntax"]


def test_a_slot_with_several_values_is_ambiguous_as_an_operand(orchards):
    description = fill(orchards, TEMPLATE, {**PROGRAMMES, "ENT2": "<Trees>"})
    assert description.slots[0].error.kind == "ambiguous"


@pytest.mark.parametrize(("programme", "cycle"), [("SUM([ENT1], 1)", "ENT1 → ENT2 → ENT1"), ("[ent2]", "ENT2 → ENT2")])
def test_a_cycle_raises(orchards, programme, cycle):
    with pytest.raises(SortieError, match=cycle):
        fill(orchards, TEMPLATE, {**PROGRAMMES, "ENT2": programme})


@pytest.mark.parametrize("seed", range(5))
def test_free_choices_are_drawn_so_that_a_difference_is_positive(orchards, seed):
    trees = "SELECT(<Trees>, ARGWHERE(<Orchard>, EQ([{}])))"
    programmes = {
        "A": "SELECT(<Orchard>, 0)",
        "B": "SELECT(<Orchard>, 0)",
        "D": f"DIFF({trees.format('A')}, {trees.format('B')})",
    }
    draw = draw_choices(orchards, {name: parse(text) for name, text in programmes.items()}, Random(seed))
    assert draw.results["D"].amount > 0


HIGHEST = "SELECT(<Orchard>, ARGMAX(<Yield>))"


@pytest.mark.parametrize(
    ("template", "programme", "status"),
    [
        ("[ENT1] has the highest yield.", HIGHEST, "verified"),
        # The words decide, whichever programme gave the name.
        ("[ENT1] has the highest yield.", "SELECT(<Orchard>, 3)", "verified"),
        ("[ENT1] has the lowest yield.", HIGHEST, "refuted"),
        ("[ENT1] has the highest yield, thanks to its soil.", HIGHEST, "computed"),
        ("[ENT1] has the most trees.", "SELECT(<Orchard>, 2)", "computed"),
        ("Sadly, [ENT1] limped in with the lowest yield.", HIGHEST, "refuted"),
        ("Growers picked [ENT1] on average.", "TOTAL(<Yield>)", "refuted"),
        ("Growers picked a total of [ENT1], a fine average.", "TOTAL(<Yield>)", "computed"),
        ("Pickers found the biggest yield at [ENT1].", "SELECT(<Orchard>, NTH_ARGMAX(<Yield>, 4))", "refuted"),
        ("[ENT1] has the highest yield.", "MAX(<Orchard>)", "failed"),
    ],
)
def test_the_status_comes_from_the_words(orchards, template, programme, status):
    description = fill(orchards, template, {"ENT1": programme})
    assert description.status == description.to_json()["status"] == status
    assert PROMISES[status]


def test_a_verified_description_carries_a_claim_that_runs(orchards):
    answer = fill(orchards, "[ENT1] has the highest yield.", {"ENT1": HIGHEST}).to_json()
    assert answer["claim"] == f'IS({HIGHEST}, EQ("Cold Comfort"))'
    assert answer["proof"]["trace"][-1]["result"] == "true"
    assert fill(orchards, "[ENT1] is a delight.", {"ENT1": HIGHEST}).to_json()["claim"] is None


def test_free_text_is_unchecked():
    assert Description("Cold Comfort has the highest yield.", [], [], "another").status == "unchecked"
