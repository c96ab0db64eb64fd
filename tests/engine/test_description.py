from random import Random

import pytest

from engine import SortieError, fill, parse_table
from engine.language.choices import draw_choices
from engine.language.parser import parse
from engine.selection import Proposal, select

TEMPLATE = "[ENT1] orchards have [ENT2] trees."
PROGRAMMES = {"ENT1": "COUNT(FILTER(<Trees>, EQ([ENT2])))", "ENT2": "MAX(<Trees>)"}


def test_slots_run_in_dependency_order(orchards):
    description = fill(orchards, TEMPLATE, PROGRAMMES, ["ENT1", "ENT2"])
    assert (description.text, description.order, description.status) == (
        "2 orchards have 300 trees.",
        ["ENT2", "ENT1"],
        "computed",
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


def selected(table, *candidates):
    proposals = [Proposal(fill(table, template, {"ENT1": programme}), 0, 0.0) for template, programme in candidates]
    return [description.text for description in select(proposals, table, 5)]


@pytest.mark.parametrize(
    "candidate",
    [
        ("The highest yield is [ENT1].", "MAX(<Trees>)"),
        ("The highest is [ENT1].", "MAX(<Trees>)"),
        ("The most “trees is [ENT1].", "MAX(<Trees>)"),
        ("There are [ENT1] orchards.", "COUNT(<Yield>)"),
        ("In the West valley the mean yield is [ENT1].", 'AVG(SELECT(<Yield>, ARGWHERE(<Valley>, EQ("West"))))'),
        ("[ENT1] orchards have an orchard.", "COUNT(<Orchard>)"),
        ("[ENT1] is an orchard.", "SELECT(<Orchard>, 2)"),
        ("The highest valley is [ENT1].", "MAX(<Valley>)"),
        ("The gap in planted is [ENT1].", "DIFF(MAX(<Planted>), MIN(<Planted>))"),
    ],
)
def test_selection_drops_what_is_ungrounded_free_or_failed(orchards, candidate):
    assert selected(orchards, candidate, ("The highest yield is [ENT1]!", "MAX(<Yield>)")) == [
        "The highest yield is 2100!"
    ]


@pytest.mark.parametrize("again", ["Al", "Al (2)", "Al*"])
def test_rows_are_not_counted_by_a_name_that_repeats(again):
    table = parse_table(f"Pitcher,Runs\nAl,1\nBo,5\nCy,7\nDi,4\n{again},9\n")
    count = "COUNT(FILTER(<Runs>, GT(1)))"
    candidates = [("[ENT1] pitchers have over 1 runs.", count), ("[ENT1] entries have over 1 runs.", count)]
    assert selected(table, *candidates) == ["4 entries have over 1 runs."]


def test_selection_says_a_fact_once_and_spreads_over_kinds(orchards):
    candidates = [
        ("The top yield is [ENT1].", "MAX(<Yield>)"),
        ("The highest yield is [ENT1].", "MAX(<Yield>)"),
        ("The lowest yield is [ENT1].", "MIN(<Yield>)"),
        ("There are [ENT1] valleys.", "COUNT(UNIQUE(<Valley>))"),
    ]
    assert selected(orchards, *candidates) == [
        "The top yield is 2100.",
        "There are 3 valleys.",
        "The lowest yield is 410.25.",
    ]
