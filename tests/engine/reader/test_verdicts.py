"""The shipped reader, on sentences that it was not trained on."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.reader.filling import filled
from engine.reader.verdicts import estimate
from engine.systems.loading import reader_of
from engine.text.template import Template


def read(table, sentence, before=""):
    """Without the grammar, which would prove some of these."""
    return estimate(table, sentence, reader_of("sortie"), before)


@pytest.mark.parametrize(
    ("true", "false", "operator"),
    [
        ("Birch carried the most passengers.", "Elder carried the most passengers.", "ARGMAX"),
        ("Damson had the second most passengers.", "Birch had the second most passengers.", "NTH_ARGMAX"),
        ("Three trams are on the Coast line.", "Four trams are on the Coast line.", "COUNT"),
        ("Two trams were built after 2020.", "Three trams were built after 2020.", "GT"),
        ("Cedar had more passengers than Alder.", "Alder had more passengers than Cedar.", "GT"),
        ("Cedar is 8 m longer than Alder.", "Cedar is 5 m longer than Alder.", "DIFF"),
        ("The average length is 28.7 m.", "The average length is 25.1 m.", "AVG"),
        ("The trams had a total of 421,340 passengers.", "The trams had a total of 400,340 passengers.", "IS"),
        ("Damson is the only tram on the Valley line.", "Birch is the only tram on the Hill line.", "ONLY"),
        ("All Coast trams use the North depot.", "All South trams use the Hill line.", "COUNT"),
        ("Most trams were built after 2000.", "Most trams are on the Coast line.", "DIV"),
        ("Birch carried about 128,000 riders.", "Birch carried about 96,000 riders.", "GEQ"),
        ("Birch accounted for 30% of all passengers.", "Birch accounted for 40% of all passengers.", "SHARE"),
        ("Birch carried 3.1 times as many people as Alder.", "Birch carried twice as many people as Alder.", "DIV"),
    ],
)
def test_a_sentence_and_its_false_twin_get_their_claims_values(trams, true, false, operator):
    for sentence, truth in ((true, True), (false, False)):
        found = read(trams, sentence)
        assert (found.verdict, found.estimate) == ("supported" if truth else "refuted", True), sentence
        assert engine.run(trams, found.claim).value is truth
        assert f"{operator}(" in found.claim


@pytest.mark.parametrize(
    ("sentence", "corrections"),
    [
        ("Elder had the most passengers.", [("Elder", "Birch")]),
        ("Birch led on passengers, with 96,100.", [("96,100", "128,450")]),
        ("Four trams are on the Coast line.", [("Four", "3")]),
        ("Alder had more passengers than Cedar.", []),
    ],
)
def test_a_wrong_entity_is_marked_and_corrected(trams, sentence, corrections):
    found = read(trams, sentence)
    assert (found.verdict, found.corrections) == ("refuted", corrections)
    wrong = [sentence[own.start : own.end] for own in found.marks if own.verdict == "refuted"]
    assert wrong == ([written for written, _ in corrections] or ["more"])


@pytest.mark.parametrize(
    "sentence",
    [
        "Birch had the most passengers because it is on the Hill line.",
        "Birch should have the most passengers.",
        "Cedar is the longest tram in the world.",
        "Cedar is the longest tram ever built.",
        "Birch had the highest profit.",
        "Alder had the highest profit.",
        "The average speed is 28.7.",
        "Birch is the shortest tram.",
        "Total had the most passengers.",
        "Birch had the most passengers and is painted blue.",
        "Alder crashed in 1998.",
        "Birch and Zephyr are on the Hill line.",
        "Zephyr carried 128,450 passengers.",
        "Spruce carried 22,710 passengers.",
        "Birch is 22 feet long.",
        "Birch has 22 players.",
        "Birch had 128,450 passengers in 1950.",
        "Birch had 128,450 passengers per day.",
        "Was Birch built in 2021?",
    ],
)
def test_what_the_table_cannot_settle_is_unknown(trams, sentence):
    found = engine.check(trams, sentence)
    assert (found.verdict, bool(found.reason)) == ("unknown", True)


@pytest.mark.parametrize(
    "sentence",
    [
        "Birch had 22 passengers and a length of 128,450.",
        "Cedar, a Coast tram, had the most passengers.",
        "Cedar is on the Coast line and had the most passengers.",
        "Birch is the only one on the Hill line.",
        "All trams are on the Coast line and in the North depot.",
        "Compared with Birch, Alder had more passengers.",
        "Birch did not have the most passengers.",
        "Birch had the most passengers and is the longest.",
        "The Coast trams were built in 1998.",
    ],
)
def test_a_kinder_reading_does_not_support_a_false_sentence(trams, sentence):
    assert read(trams, sentence).verdict != "supported"


def test_a_pronoun_points_to_the_sentence_before(trams):
    found = engine.check_text(trams, "Damson is a busy tram. It carried 96,100 passengers.")[1]
    assert (found.verdict, "Damson" in found.claim) == ("supported", True)
    assert [found.sentence[own.start : own.end] for own in found.marks] == ["96,100"]


def test_a_doubt_about_the_table_or_a_used_column_stops_the_estimate(trams):
    def doubting(name):
        columns = [replace(c, doubt="a guess") if c.name == name else c for c in trams.columns]
        return replace(trams, columns=columns, _derived={})

    sentence = "Birch had the most passengers."
    assert read(doubting("Built"), sentence).verdict == "supported"
    assert read(doubting("Passengers"), sentence).reason == "a guess"
    assert read(replace(trams, doubt="a guess"), sentence).verdict == "unknown"


def test_a_template_is_filled_in_a_persons_words_or_declined(trams):
    (found,) = engine.describe(trams, template="Riders on the Hill line added up to [ENT].")
    assert (found.status, found.slots[0].outcome.value) == ("computed", 128_450 + 74_960)
    (found,) = engine.describe(trams, template="Zephyr carried [ENT] passengers.")
    assert (found.status, found.slots[0].error.kind) == ("failed", "lacking")


def test_a_name_is_found_in_a_long_table():
    rows = ["Name,Red,Green,Blue,Price", *(f"item{n},{n % 7},{n % 5},{n % 9},{n}" for n in range(100_000))]
    assert read(engine.parse_table("\n".join(rows)), "item99999 has the highest price.").verdict == "supported"


WORDS = (
    "Ash Farm,East,trees,yield,planted,picking time,Total,300,2,2004,1:05:00,March 15,31 February 2004,0000,3 - 1,"
    f"{'9' * 30},million,1st,second,most,highest,more,than,before,not,no,only,all,same,average,difference,between,"
    "and,of,about,half,times,%,.,(,0,rose,from,to,May,Q1,1990s,doubled,share,every,year"
).split(",")
ODD = engine.parse_table(
    "Orchard,Valley,Trees,Yield,Planted,Picking time,Notes\nAsh Farm,East,300,n/a,2004-03-15,1:05:00,\n"
    "Brook End,West,0,980,1998-11-02,2:10:30,\nElm Rise,East,300,1,2001-10-09,1:05:00,\nTotal,,600,981,,,\n"
)


@settings(max_examples=120)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), st.integers(0, 9))
def test_any_words_give_no_verdict_or_a_claim_with_that_value(words, place):
    found = read(ODD, " ".join(words))
    assert found.verdict == "unknown" or engine.run(ODD, found.claim).value is (found.verdict == "supported")
    template = Template.parse(" ".join([*words[:place], "[ENT]", *words[place:]]))
    (slot,) = filled(ODD, template, reader_of("sortie")).slots
    assert bool(slot.outcome) != bool(slot.error)
