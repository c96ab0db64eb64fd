from pathlib import Path

import pytest

import engine
import ui.examples
from engine.annotating.annotation import Annotation
from engine.annotating.soundness import review
from engine.annotating.suggestions import most_instructive, suggest_for_sentence, suggest_for_table, suggestion_of

TEAMS = engine.parse_table("Team,Wins,City\nOwls,12,Leeds\nFoxes,9,York\nHares,4,Leeds\nMoles,7,Hull\nStoats,1,Bath\n")
EXAMPLES = [engine.read_table(path) for path in sorted(Path(ui.examples.__file__).parent.glob("*.csv"))]


def test_a_models_suggestions_hold_its_mistakes_and_follow_their_programmes():
    lessons = set()
    for table in EXAMPLES:
        suggestions = suggest_for_table(table, 6)
        assert len({found.annotation.template for found in suggestions}) == 6
        for found in suggestions:
            reviewed = review(table, Annotation.from_json(found.annotation.to_json()))
            assert (reviewed.text, found.annotation.stated, found.annotation.claim) == (found.sentence, {}, "")
            assert (found.lesson == "failure") == bool(reviewed.problems)
            lessons.add(found.lesson)
    assert {"failure", "confident"} <= lessons


@pytest.mark.parametrize("model", ["sortie", "phrasebook"])
def test_the_seed_decides_the_suggestions(model):
    first, again, other = (suggest_for_table(TEAMS, 3, model, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert {found.model for found in first} == {model}


def test_mistakes_that_can_be_mended_are_picked_before_right_sentences_and_nonsense():
    most, several = "SELECT(<Team>, ARGMAX(<Wins>))", 'FILTER(<Team>, NEQ("Owls"))'
    written = [
        ("The of between [ENT1] wins.", "AVG(<City>)"),
        ("The had a wins was, while [ENT1].", "MAX(<Wins>)"),
        ("[ENT1] is the best team.", several),
        ("[ENT1] has the most wins.", most),
        ("[ENT1] had the most wins.", most),
        ("The teams have [ENT1] wins in total.", "TOTAL(<City>)"),
    ]
    descriptions = [engine.fill(TEAMS, template, {"ENT1": programme}) for template, programme in written]
    assert [found.text for found in most_instructive(TEAMS, descriptions, 6)] == [
        "The teams have [ENT1] wins in total.",
        "The Owls had the most wins.",
        "The had a wins was, while 12.",
    ]


def test_a_described_sentence_can_be_corrected():
    wrong = engine.fill(TEAMS, "[ENT1] have the most wins.", {"ENT1": "SELECT(<Team>, ARGMIN(<Wins>))"})
    found = suggestion_of(TEAMS, wrong)
    assert found.lesson == "failure"
    corrected = review(TEAMS, found.annotation.with_programme("ENT1", "SELECT(<Team>, ARGMAX(<Wins>))"))
    assert (corrected.text, corrected.problems) == ("Owls have the most wins.", [])


def test_a_proved_sentence_arrives_sound_with_its_claim():
    found = suggest_for_sentence(TEAMS, "Foxes have 5 more wins than Hares.")
    assert found.annotation.stated == {"ENT1": "Foxes", "ENT2": "5", "ENT3": "Hares"}
    assert found.annotation.programmes["ENT2"].startswith("DIFF")
    assert engine.run(TEAMS, found.annotation.claim).value is True
    assert (found.lesson, found.logic, review(TEAMS, found.annotation).problems) == ("confident", "comparative", [])


def test_an_unexplained_entity_is_a_blank_slot_and_the_others_keep_their_programmes():
    found = suggest_for_sentence(TEAMS, "With 8131 fans, Foxes won 9 games.")
    assert found.annotation.stated == {"ENT1": "8131", "ENT2": "Foxes", "ENT3": "9"}
    assert [problem.place for problem in review(TEAMS, found.annotation).problems] == ["ENT1"]
    assert (found.annotation.programmes["ENT1"], found.annotation.claim, found.lesson) == ("", "", "failure")


def test_a_nearly_right_sentence_comes_before_a_right_one_and_a_hopeless_one():
    sentences = ("With 8131 fans, Owls won 12.", "Owls have the most wins.", "8131, 9277, 6553 and 7717 fans came.")
    nearly, right, hopeless = (suggest_for_sentence(TEAMS, sentence).priority for sentence in sentences)
    assert nearly > max(right, hopeless)


@pytest.mark.parametrize(
    "sentence",
    ["It rained.", "?", "[ENT1] beat [ENT] 9 times", " ".join(map(str, range(40))), "Owls\x00 😀 1e999 -0", "[ENT9"],
)
def test_an_odd_sentence_gives_an_annotation_that_can_be_stored(sentence):
    annotation = suggest_for_sentence(TEAMS, sentence).annotation
    assert Annotation.from_json(annotation.to_json()) == annotation
    assert set(annotation.stated) == set(annotation.slots)
    assert review(TEAMS, annotation).text.replace("(", "[").replace(")", "]") == sentence


@pytest.mark.parametrize("sentence", [" ", "Owls " * 200])
def test_an_empty_or_endless_sentence_is_refused(sentence):
    with pytest.raises(engine.SortieError):
        suggest_for_sentence(TEAMS, sentence)
