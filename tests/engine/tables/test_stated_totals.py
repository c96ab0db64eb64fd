"""Sums and lowest figures that a table's own totals and gaps put in doubt."""

import pytest

from engine import parse_table
from engine.factcheck.proof import prove


def verdict(text, sentence, **choices):
    return prove(parse_table(text.replace(" / ", "\n"), **choices), sentence).verdict


@pytest.mark.parametrize(("stated", "is_proved"), [(120, True), (121, False), (119, False), (90, False)])
def test_a_count_must_be_the_stated_total(stated, is_proved):
    table = f"Farm,Goats / Ash,55 / Elm,41 / Oak,24 / Total,{stated}"
    assert (verdict(table, "There are 120 goats in total.") == "supported") == is_proved


@pytest.mark.parametrize(
    ("stated", "total", "share"),
    [("12.0", "supported", "supported"), ("12.1", "unknown", "supported"), ("12.4", "unknown", "unknown")],
)
def test_a_sum_of_rounded_amounts_gives_a_share_but_is_not_their_total(stated, total, share):
    table = f"Farm,Revenue / Ash,5.5 / Elm,4.1 / Oak,2.4 / Total,{stated}"
    assert verdict(table, "The total revenue is 12.") == verdict(table, f"The total revenue is {stated}.") == total
    assert verdict(table, "Ash has the highest revenue, at 5.5, or 46% of the total.") == share


@pytest.mark.parametrize(("stated", "is_proved"), [(96, True), (97, False)])
def test_a_groups_count_must_be_its_subtotal(stated, is_proved):
    table = f"Region,Farm,Goats / North,Ash,55 / North,Elm,41 / North,Total,{stated}"
    table += " / South,Oak,24 / South,Yew,13 / South,Total,37"
    assert (verdict(table, "North has the most goats of any region, with 96.") == "supported") == is_proved


HERDS = ",Goats,Goats,Sheep,Sheep / Farm,Young,Old,Young,Old / Ash,55,7,31,8 / Elm,41,9,12,3 / Oak,24,5,17,6"


def test_rows_under_tiers_are_added_only_with_evidence_or_a_choice():
    sentence = "The total goats young is 120."
    assert verdict(HERDS, sentence) != "supported"
    assert verdict(f"{HERDS} / Total,120,21,60,17", sentence) == "supported"
    assert verdict(HERDS, sentence, combine={"Goats Young": "total"}) == "supported"


@pytest.mark.parametrize("cell", ["..", "x", "F", "", "30"])
def test_a_withheld_figure_may_be_the_lowest(cell):
    table = f"{HERDS} / Fir,33,2,14,9 / Yew,{cell},4,11,2"
    assert (verdict(table, "Oak has the lowest goats young.") == "supported") == (cell == "30")
    assert verdict(table, "Ash has the highest goats young.") == "supported"
