"""Every wording is generated and read back. That cannot catch a wrong wording: test_truth.py is for those."""

import re
from dataclasses import replace
from random import Random

import pytest

import engine
from engine.factcheck.proof import prove
from engine.lexicon.concepts import entries
from engine.phrasebook.grammar.book import FORMS, Wording, book
from engine.phrasebook.grammar.notation import Tier, parse_wording
from engine.phrasebook.writer import Writer

TABLES = [
    engine.parse_table(text, title="Spring survey")
    for text in (
        """Ferry,Region,Builder,Country,Status,Length (m),Price,Passengers,Tickets sold,Launched,Rank,Electric
Alder,North,Kvist,Norway,active,61,$12.50,400,9100,1998,3,yes
Birch,North,Kvist,Norway,active,48,$9.00,220,5200,2004,1,no
Cedar,South,Moro,Italy,retired,75,$14.25,610,12400,1987,6,no
Damson,North,Moro,Norway,active,52,$9.00,310,4300,2011,2,yes
Elm,East,Kvist,Greece,active,90,$21.00,800,15800,2015,5,no
Fir,South,Moro,Italy,retired,39,$7.75,150,2600,1979,8,no
Gean,North,Kvist,Norway,active,66,$21.00,440,8600,2001,4,yes
Hazel,South,Lund,Norway,active,58,$11.00,380,7000,1993,7,no""",
        """Year,Visitors,Budget,Revenue,Host,Position,Stalls
2015,4100,250,90,Hughes,4,Jam
2016,4600,240,120,Hughes,2,Jam
2017,3900,300,180,Okafor,5,Tea
2018,8500,520,150,Hughes,1,Pies
2019,7800,480,260,Tanaka,3,Jam
2020,1200,110,45,Okafor,7,Tea""",
        """Week,Date,Opponent,Venue,Attendance
1,4 March 2020,Otters,Dock Road,5200
2,11 March 2020,Herons,Mill Field,4100
3,8 April 2020,Otters,Dock Road,6900
4,15 April 2021,Swifts,Dock Road,3800
5,2 May 2021,Larks,Mill Field,7300
6,9 May 2022,Otters,Dock Road,4400""",
        """Player,Team,Age,Goals,Assists,Sales,Born
Ana,Reds,24,12,3,10.5,2001-05-02
Bo,Reds,31,6,9,21,1994-01-17
Cy,Blues,19,3,2,7.25,2006-08-30
Di,Reds,27,9,11,14,1998-11-05
Ed,Blues,22,15,4,3.5,2003-02-21
Flo,Blues,35,1,7,9,1990-07-09""",
        """Book,Genre,Language,Pages,Date
Salt,Crime,Welsh,320,2020-01-05
Thaw,Crime,Welsh,210,2020-06-11
Umber,Poetry,Welsh,96,2021-03-09
Vane,Crime,Welsh,505,2022-09-23
Wick,Poetry,Welsh,140,2023-12-01""",
        """Peak,Height (m),Region,Town,Survey year,Rk
Ask,910,West,Airth,1951,3
Ben,1220,West,Bute,1949,1
Carn,640,East,Crail,1960,5
Dun,1045,West,Doune,1977,2
Eagle,780,East,Elie,1955,4""",
    )
]
# A sentence of the count family that puts each form of a test to use.
CARRIERS = {
    "vp": "[n] {N:s} <test.vp>",
    "mod": "there are [n] {N:s} <test.mod>",
    "adj": "there are [n] <test.adj> {N:s}",
    "noun": "there are [n] <test.noun>",
    "lead": "<test.lead>, there are [n] {N:s}",
}
FAMILIES = {family.name: family for family in book().families}


def sentences(family, wording, tier, tests=(), wanted=4):
    random, found = Random(wording.text), 0
    for attempt in range(900):
        table = TABLES[attempt % len(TABLES)]
        draft = Writer(table, random, tier, any_column=attempt > 300, tests=tests).draft(family, wording)
        if draft:
            yield table, engine.fill(table, draft.template, draft.programmes).text
            found += 1
        if found == wanted:
            return


def verdicts(family, wording, tier, tests=()):
    return {
        text: prove(table, text, max(tier, Tier.READ)).verdict
        for table, text in sentences(family, wording, tier, tests)
    }


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_reads_back_each_of_its_wordings(name):
    for wording in FAMILIES[name].wordings:
        found = verdicts(FAMILIES[name], wording, wording.tier)
        assert "supported" in found.values(), (wording.text, found)
        assert wording.tier == Tier.LOOSE or "refuted" not in found.values(), (wording.text, found)


@pytest.mark.parametrize("test", book().tests, ids=lambda test: test.name)
def test_a_test_reads_back_each_of_its_wordings(test):
    for form in FORMS:
        for wording in test.forms[form]:
            tier = Tier.LOOSE if wording.text.startswith("{loose}") else Tier.READ
            carrier = Wording(wording.text, parse_wording(CARRIERS[form]), tier)
            found = verdicts(FAMILIES["count"], carrier, tier, [replace(test, forms={**test.forms, form: [wording]})])
            assert "supported" in found.values(), (wording.text, found)
            assert tier == Tier.LOOSE or "refuted" not in found.values(), (wording.text, found)


OPPOSITES = {"highest": "lowest", "fewest": "most", "higher": "lower", "more": "fewer", "rose": "fell", "best": "worst"}
OPPOSITES |= {low: high for high, low in OPPOSITES.items() if low != "most"}


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.is_written])
def test_no_written_sentence_survives_a_wrong_entity_or_an_extra_word(name):
    family, tried = FAMILIES[name], 0
    for wording in (wording for wording in family.wordings if wording.tier == Tier.WRITE):
        for table, text in sentences(family, wording, Tier.WRITE, wanted=2):
            changed = [f"{text[:-1]} because of the weather.", f"It is false that {text}", f"{text[:-1]}?"]
            changed += [f"{text[: at.start()]} allegedly{text[at.start() :]}" for at in re.finditer(" ", text)]
            # A bound that is moved may leave a count true, so only sentences without one are falsified.
            if not re.search(r"than \S*\d|above|below|over|under|least|at most|after|before", text):
                changed += [f"{text[: at.start()]}9{text[at.start() :]}" for at in re.finditer(r"(?<![\d,.])\d", text)]
                if name in ("superlative", "extreme_value", "difference", "comparison", "change", "best_rank"):
                    changed += [text.replace(f" {a} ", f" {b} ") for a, b in OPPOSITES.items() if f" {a} " in text]
            assert [other for other in changed if prove(table, other).verdict == "supported"] == []
            tried += len(changed)
    assert tried


def test_the_lexicon_is_in_the_notation():
    for concept in entries()["concepts"].values():
        for key in ("est", "er"):
            assert key not in concept or "~" in concept[key]
            assert parse_wording(concept.get(key, "")).options
