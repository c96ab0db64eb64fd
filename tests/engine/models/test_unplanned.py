"""The shipped BART, whose base comes from the hub."""

import shutil

import pytest

from engine import SortieError, describe, load_model, run
from engine.evaluation.cards import all_cards
from engine.models.catalogue import SHIPPED, SHIPPED_BART, SHIPPED_FOLDERS, added_folder, find_model, system_names


@pytest.fixture
def bart():
    try:
        return load_model(SHIPPED_BART)
    except SortieError as error:
        if "Cannot load the backbone" not in error.message:
            raise
        pytest.skip(error.message)


def test_it_writes_its_own_sentences_and_computes_their_slots_on_the_whole_table(bart, orchards):
    found = describe(orchards, 3, model=bart)
    assert len({own.text for own in found}) == 3
    assert {own.system for own in found} == {SHIPPED_BART}
    assert {own.status for own in found} <= {"verified", "computed"}
    assert all(own.text[0] == own.text[0].upper() and own.text.endswith(".") for own in found)
    slots = [slot for own in found for slot in own.slots if not slot.depends_on]
    assert slots and all(run(orchards, slot.programme).text == slot.outcome.text for slot in slots)
    assert all(slot.outcome.table is orchards and slot.probability for slot in slots)


def test_it_programmes_a_template(bart, orchards):
    (found,) = describe(orchards, template="[ENT] had the lowest yield", model=bart)
    assert (found.text, found.system) == ("Elm Rise had the lowest yield", SHIPPED_BART)


def test_only_adapters_and_heads_are_in_the_package():
    assert 0 < sum(path.stat().st_size for path in SHIPPED_FOLDERS[SHIPPED_BART].iterdir()) <= 12e6


def test_a_users_own_model_of_that_name_keeps_it():
    assert find_model(SHIPPED_BART) == SHIPPED_FOLDERS[SHIPPED_BART]
    shutil.copytree(SHIPPED, own := added_folder() / SHIPPED_BART)
    assert find_model(SHIPPED_BART) == own
    assert [card.folder for card in all_cards() if card.name == SHIPPED_BART] == [own]
    assert system_names().count(SHIPPED_BART) == 1
