"""The reader's shortcuts lose no reading."""

from random import Random

import pytest

import engine
from engine.factcheck.proof import prove
from engine.phrasebook.grammar.book import book
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.traits import candidates
from engine.phrasebook.matching import reader
from engine.phrasebook.matching.prefilter import clauses
from engine.phrasebook.writer import Writer
from ui.examples import examples


class Unfiltered:
    def __init__(self, keys, hard, mentions, table, furthest):
        self.table, self.furthest = table, furthest

    def wordings(self, reported):
        return range(len(clauses(self.furthest, reported)[1]))

    def sequences(self, choice, places):
        return range(len(choice.sequences))

    def columns(self, piece, at):
        return candidates(self.table)[piece.variable[0]]


def readings(text, table, tier):
    def plain(phrase):
        said = [(name, mention.start, mention.end, mention.text) for name, mention in phrase.said]
        return phrase._replace(said=said, parts=[(role, plain(part)) for role, part in phrase.parts])

    return list(map(plain, reader.read_clause(text, table, tier)))


@pytest.mark.parametrize("tier", [Tier.READ, Tier.LOOSE])
def test_the_reader_finds_the_same_without_the_prefilter(tier, monkeypatch):
    random, asked = Random(tier), []
    for family in book().families:
        table = random.choice(list(examples().values()))
        if draft := Writer(table, random, tier).draft(family):
            asked += [(draft.template, table), (engine.fill(table, draft.template, draft.programmes).text, table)]
    filtered = [readings(text, table, tier) for text, table in asked]
    monkeypatch.setattr(reader, "Prefilter", Unfiltered)
    assert filtered == [readings(text, table, tier) for text, table in asked]
    assert sum(map(bool, filtered)) > 30


@pytest.mark.parametrize("name", ["Caf\u00e9 Nord", "Cafe\u0301 Nord"])
def test_a_cell_is_found_however_its_accent_is_typed(name):
    table = engine.parse_table("Shop,Sales\nCaf\u00e9 Nord,9\nBay,4\nCove,6")
    assert prove(table, f"{name} has the highest sales.").verdict == "supported"
