import pytest

from engine import check, parse_table
from engine.descriptions.description import Slot, fill
from engine.descriptions.finders import findings_of
from engine.descriptions.summaries.findings import Worded
from engine.descriptions.summaries.wording import polished, sentence_for
from engine.language.parser import parse

GAP = "The gap between the highest and lowest turnout is [ENT1]"


@pytest.mark.parametrize(
    ("cells", "template", "ending"),
    [
        ("Turnout\nAyr,71%\nOban,38%\nWick,50%", f"{GAP}.", "is 33 percentage points."),
        ("Turnout\nAyr,71%\nOban,38%\nWick,50%", f"{GAP} percentage points.", "is 33 percentage points."),
        ("Turnout\nAyr,710\nOban,380\nWick,500", f"{GAP}.", "is 330."),
    ],
)
def test_a_difference_of_percentages_is_in_points(cells, template, ending):
    table = parse_table(f"Ward,{cells}\n")
    text = polished(fill(table, template, {"ENT1": "DIFF(MAX(<Turnout>), MIN(<Turnout>))"})).text
    assert text.endswith(ending)
    assert check(table, text).verdict == "supported"


@pytest.mark.parametrize(("measure", "opening"), [("employment", "Employment"), ("price", "The price")])
def test_a_measure_that_takes_no_article_loses_it(measure, opening):
    table = parse_table(f"Year,{measure}\n2001,40\n2002,70\n2003,50")
    peak = next(own for own in findings_of(table) if own.kind == "peak" and not own.low)
    worded = Worded(f"The {measure} peaked at [ENT1].", {"ENT1": parse(f"MAX(<{measure}>)")}, "test")
    assert sentence_for(peak, worded, table).text == f"{opening} peaked at 70."


@pytest.mark.parametrize(
    ("words", "is_kept"), [("different types are", True), ("different type are", False), ("distinct types are", True)]
)
def test_a_models_slip_of_agreement_is_struck_and_its_own_wording_is_not(words, is_kept):
    table = parse_table("Name,Type\nAsh,Tug\nBay,Tug\nCob,Ferry\nDun,Barge\nElm,Tug")
    variety = next(own for own in findings_of(table) if own.kind == "variety")
    worded = Worded(
        f"[ENT1] {words} represented.", {"ENT1": parse("COUNT(UNIQUE(<type>))")}, "test", [Slot("ENT1", "")]
    )
    assert (sentence_for(variety, worded, table) is not None) == is_kept
