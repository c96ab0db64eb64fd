import pytest

from engine import Check, check
from engine.factcheck.proof import Mark
from engine.language.syntax import number
from ui.examples import examples
from ui.pages.check import checking
from ui.pages.check.checking import edited, findings, rewritten, right_values
from ui.pages.check.text_box import sample_text

FERRIES, BAKERY = examples()["Island ferry fleet"], examples()["One week at a bakery"]
REGATTA = examples()["Spring regatta final"]


@pytest.mark.parametrize(
    ("table", "wrong", "right"),
    [
        (FERRIES, "Sea Thrift has the highest length, 87.", "Storm Petrel has the highest length, 99."),
        (
            FERRIES,
            "Marram has a length of 42 and has 42 passengers.",
            "Marram has a length of 42 and has 128,450 passengers.",
        ),
        (FERRIES, "The total number of passengers is 1.2 million.", "The total number of passengers is 502,970."),
        (FERRIES, "Marram has a length of more than 50 m.", "Marram has a length of 42 m."),
        (FERRIES, "Hybrid is the most common fuel.", "Diesel is the most common fuel."),
        (REGATTA, "Tideway finished second.", "Tideway finished fourth."),
        (REGATTA, "Heron Reach finished 1st.", "Heron Reach finished 3rd."),
        (BAKERY, "The highest price is $5.50.", "The highest price is $24.00."),
    ],
)
def test_the_right_value_takes_the_wrong_ones_place(table, wrong, right):
    assert edited(wrong, right_values(table, check(table, wrong))) == right


def test_a_rewriting_that_is_still_false_is_not_offered():
    found = Check("Kittiwake has the most passengers.", "refuted", corrections=[("Kittiwake", "Samphire")])
    assert right_values(FERRIES, found) == []


def test_an_estimate_is_put_right_in_the_marked_place_and_with_the_sentence_before(monkeypatch):
    asked, sentence = [], "Its 42 metres took 42 people."
    monkeypatch.setattr(checking, "check", lambda *_, **how: asked.append(how) or Check("", "supported", number(1)))
    marks = [Mark(4, 6, "supported", "MIN(<Length (m)>)", "42"), Mark(19, 21, "refuted", "MAX(<Passengers>)", "9")]
    found = Check(sentence, "refuted", estimate=True, corrections=[("42", "9")], marks=marks)
    assert edited(sentence, right_values(FERRIES, found, "mine", "Marram is new.")) == "Its 42 metres took 9 people."
    assert asked == [{"model": "mine", "before": "Marram is new."}]


def test_only_that_sentence_changes_and_the_layout_stays():
    wrong = "Sea Thrift has the most passengers."
    text = f"# Fleet\n\n1. I hear that {wrong}\n2. **Sea Thrift** has the most\n   passengers.  Sea Thrift is old.\n"
    edits = right_values(FERRIES, check(FERRIES, wrong))
    assert rewritten(FERRIES, text, wrong, edits) == text.replace("**Sea Thrift**", "**Marram**")
    assert rewritten(FERRIES, "Other text.", wrong, edits) == "Other text."


@pytest.mark.parametrize("name", ["*{}*", "_{}_", "__{}__", "***{}***", "[{}](fleet/2)", "**[{}](fleet/2)**"])
def test_italics_and_links_are_read_through_and_stay(name):
    text = f"There are 8 ferries. {name} has the most passengers."
    _, (found, edits, *_) = findings(FERRIES, text.format("Sea Thrift"), "phrasebook")
    assert found.sentence == "Sea Thrift has the most passengers."
    assert rewritten(FERRIES, text.format("Sea Thrift"), found.sentence, edits) == text.format("Marram")


@pytest.mark.parametrize("title", examples())
def test_the_sample_has_true_sentences_and_one_that_can_be_put_right(title):
    *listed, last = findings(table := examples()[title], sample_text(table, 0))
    assert sorted((found.verdict, bool(edits)) for found, edits, *_ in listed) == [
        ("refuted", True),
        *[("supported", False)] * 3,
    ]
    assert last.check.verdict == "unknown"
