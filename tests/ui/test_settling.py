"""Readings are written out here, so that these hold whatever the reader would offer."""

import json
from dataclasses import replace

import pytest

from engine import Check, SortieError, fill
from engine.factcheck.proof import Mark, Rival
from engine.language.parser import parse
from store import Store
from ui.pages.check.checking import (
    Piece,
    findings,
    in_words,
    lesson,
    marked,
    offered,
    save_lesson,
    settled,
    settlement_of,
    withdraw_lesson,
)
from ui.pages.describe.entries import entries
from ui.workflows.sentences.verdicts import (
    checking_model,
    columns_named,
    lacks_encoder,
    not_understood,
    tally,
    why_compact,
)

TREES, BEST = "TOTAL(<Trees>)", "SELECT(<Orchard>, ARGMAX(<Yield>))"
OF_ASH_FARM = 'SELECT(<Trees>, ARGWHERE(<Orchard>, EQ("Ash Farm")))'


def reading_of(sentence, words, programme, value, claim="IS({}, EQ(999))"):
    mark = Mark(at := sentence.index(words), at + len(words), "refuted", programme, value)
    return Rival(parse(claim.format(programme)), False, 0.3, [mark])


def test_a_picked_reading_gives_its_verdict_and_the_right_value(orchards):
    rival = reading_of(sentence := "We tend 999 plants.", "999", TREES, "845")
    assert in_words(sentence, rival) == ["“999”: the total of Trees → 845"]
    found = settled(orchards, sentence, json.loads(json.dumps(settlement_of(rival))))
    assert (found.verdict, found.corrections, found.trace[-1]["result"]) == ("refuted", [("999", "845")], "false")


def test_its_correction_is_true_of_the_table(orchards):
    rival = reading_of(sentence := "We tend more than 999 plants.", "999", TREES, "845", "IS({}, GT(999))")
    taught = lesson(orchards, sentence, rival)
    assert (taught.template, taught.text) == ("We tend [ENT1] plants.", "We tend 845 plants.")


@pytest.mark.parametrize(
    ("sentence", "reading", "reason"),
    [
        (
            "Elm Rise did not do best.",
            ("Elm Rise", BEST, "Cold Comfort", 'NOT(IS({}, EQ("Elm Rise")))'),
            "needs a name",
        ),
        ("We tend lots.", ("lots", f"IS({TREES}, GT(999))", "", "{}"), "needs a name"),
        ("It has 999 plants.", ("999", OF_ASH_FARM, "120"), "the sentence before"),
    ],
)
def test_a_correction_that_would_mislead_is_not_made(orchards, sentence, reading, reason):
    with pytest.raises(SortieError, match=reason):
        lesson(orchards, sentence, reading_of(sentence, *reading), before="Ash Farm is old.")


def test_undo_withdraws_only_what_its_own_click_saved(orchards):
    store, taught = Store(), fill(orchards, "We tend [ENT1] plants.", {"ENT1": TREES})
    other = taught.edited(orchards, {"ENT1": "MAX(<Trees>)"})
    first, again = (save_lesson(store, orchards, taught, "me") for _ in range(2))
    with pytest.raises(SortieError, match="another correction"):
        save_lesson(store, orchards, other, "me")
    withdraw_lesson(store, orchards, again, "me")
    assert [own.text for own in store.corrections()] == ["We tend 845 plants."]
    withdraw_lesson(store, orchards, first, "me")
    assert store.corrections() == []

    last = save_lesson(store, orchards, taught, "me")
    store.save(orchards, other)
    withdraw_lesson(store, orchards, last, "me")
    assert [own.text for own in store.corrections()] == ["We tend 300 plants."]
    store.close()


def test_a_figure_is_marked_only_where_it_is_wrong(orchards):
    (finding,) = findings(orchards, "Ash Farm has 120 trees and has a yield of 120.", "phrasebook")
    assert marked(finding) == [
        Piece("Ash Farm has 120 trees and has a yield of "),
        Piece("120", "refuted", "1,250.5"),
        Piece("."),
    ]


def test_no_reading_overrules_a_doubt_about_the_table():
    rival = reading_of(sentence := "We tend 999 plants.", "999", TREES, "845")
    assert offered(Check(sentence, "unknown", rivals=[rival])) == [rival]
    assert not offered(Check(sentence, "unknown", rival.tree, rivals=[rival]))


def test_an_unknown_names_its_words_once_and_the_tally_says_which_way_each_went():
    found = Check("We tend 999 plants.", "unknown", reason="Not sure.", marks=[Mark(8, 11)])
    assert not_understood(found.to_json()) == "Not understood: “999”."
    assert not_understood(replace(found, reason="Nothing was found for “999”.").to_json()) == ""
    verdicts = [("settled", "refuted"), ("estimate", "refuted"), ("estimate", "supported"), ("unknown", "unknown")]
    assert tally(verdicts) == "1 unknown, 1 probably true, 1 probably false, 1 settled as false"


def test_a_declined_slot_offers_its_readings_as_soon_as_they_can_run(orchards):
    blank = fill(orchards, template := "[ENT1] leads with [ENT2].", {})
    nearest = [BEST, "SELECT(<Yield>, ARGWHERE(<Orchard>, EQ([ENT1])))"]
    unsure = SortieError("unsure", "Not sure.")
    slots = [replace(slot, error=unsure, nearest=[own]) for slot, own in zip(blank.slots, nearest, strict=True)]

    def offers(**edits):
        (entry,) = entries(orchards, [replace(blank, slots=slots)], [], {template: edits})
        return {own.slot: [each.value for each in own.nearest] for own in entry.declined}, columns_named(entry.shown)

    assert offers() == ({"ENT1": ["Cold Comfort"], "ENT2": []}, "")
    assert offers(ENT1=BEST) == ({"ENT2": ["2100"]}, "From the columns “Orchard”, “Yield”.")


def test_what_is_said_of_the_reader(monkeypatch, tmp_path):
    assert [checking_model(name) for name in ("dcved", "phrasebook", "gone")] == ["sortie", "phrasebook", "sortie"]
    assert "could not be fetched" in why_compact("sortie", ["phrasebook", "sortie-compact"])
    assert why_compact("sortie-compact", ["sortie-compact"]) == why_compact("sortie", ["sortie"]) == ""
    monkeypatch.delenv("SORTIE_ENCODER", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert [lacks_encoder(name) for name in ("sortie", "sortie-compact", "phrasebook")] == [True, False, False]
