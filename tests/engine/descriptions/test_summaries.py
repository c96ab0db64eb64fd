import re
from collections import defaultdict
from datetime import date, timedelta
from functools import cache
from random import Random

import pytest

from engine import LOGIC_TYPES, describe, parse_table
from engine.descriptions.finders import findings_of
from engine.descriptions.summaries.findings import Worded
from engine.descriptions.summaries.wording import sentence_for
from engine.factcheck.proof import prove
from engine.language.parser import parse
from engine.phrasebook.grammar.book import book
from engine.systems.baseline import Phrasebook
from engine.systems.loading import load_model
from train.examples.invented import invent_report_table, invent_table

OUTPUT = {
    "Rivers": (900, 910, 920, 930, 940),
    "Wells": (400, 600, 800, 1000, 1200),
    "Rain tanks": (35, 60, 90, 70, 130),
}
WATER = "year,source,net_output\n" + "".join(
    f"{year}-01-01,{source},{figure}\n" for source, own in OUTPUT.items() for year, figure in enumerate(own, 2001)
)
OPPOSITES = {"highest": "lowest", "fewest": "most", "rose": "fell", "best": "worst", "peaked": "hit a low"}
OPPOSITES |= {low: high for high, low in OPPOSITES.items() if low != "most"}
SPELT = re.compile(r"(?i)(?<!top[ -])\b(?:two|three|four|five|six|seven|eight|nine)\b")
# For the kinds that invented tables seldom have.
RARE = (
    "Rank,Crew,Country,Points\n1,Ash,Chad,30\n2,Bay,Chad,24\n3,Cob,Chad,21\n4,Dun,Peru,9\n5,Elm,Chad,4",
    "Year,Position\n2001,4\n2002,1\n2003,7\n2004,3",
    "Year,Competition,Position\n2001,Harbour Cup,4\n2002,Island Games,1\n2003,Coast Open,7\n2004,Harbour Cup,3",
    "id,Do you own a boat?\n" + "".join(f"{700 + n},{'No' if n % 3 else 'Yes'}\n" for n in range(30)),
    "Year,Competition,Venue,Position\n2001,Harbour Cup,Ayr,1st\n2001,Coast Open,Wick,3rd\n2003,Harbour Cup,Oban,1st",
    "Album,Chart position\nAsh,40\nBay,7\nCob,12\nDun,93",
    "Place,Crew,Score\n1,Ash,70-66\n2,Bay,68-69\n2,Cob,69-68\n4,Dun,71-70",
    "Date,Opponent,Result\n1 May 2021,Ash,W 3–1\n8 May 2021,Bay,W 2–0\n9 June 2021,Cob,W 1–0\n2 July 2021,Dun,W 4–3",
    "Year,Goals\n2001,4\n2002,19\n2003,7\n2004,19\n2005,12",
    "Name,Took office,Left office\nAsh,1901,1905\nBay,1905,1916\nCob,1916,1918",
    "Shop,Sales 2001,Sales 2002\nAsh,1,2\nBay,3,5\nCob,4,9\nDun,8,17",
    "Boat,Built\nAsh,1950\nBay,1961\nCob,1961\nDun,1955",
    "Year,Depth,Warmth\n" + "".join(f"{1990 + n},{n + n * 7 % 9}.5,{40 - n + n * 5 % 8}.5\n" for n in range(20)),
)
BIRDS = parse_table(
    """Bird,Country,Habitat,body_mass_g,Eggs,ring_id,Year ringed
Auk,Norway,coast,950,1,7731,2011
Bittern,Netherlands,marsh,1300,5,1204,2015
Curlew,Norway,marsh,800,4,5518,2009
Dunlin,Iceland,coast,48,3,9042,2019
Eider,Norway,coast,2200,6,3377,2013
Fulmar,Iceland,coast,760,2,6120,2021
Godwit,Norway,marsh,310,4,2289,2017"""
)


@pytest.mark.parametrize("seed", range(3))
def test_the_phrasebook_speaks_under_its_own_name_and_never_of_an_id(seed):
    found = describe(BIRDS, 8, model="phrasebook", seed=seed)
    assert {(description.status, description.system) for description in found} == {("verified", "phrasebook")}
    assert len({description.text for description in found}) == 8
    assert len({description.proof.logic for description in found}) >= (4 if seed < 2 else 3)
    assert not any("ring_id" in description.proof.claim or "_" in description.text for description in found)


@pytest.mark.parametrize("logic", LOGIC_TYPES)
def test_a_logic_type_can_be_asked_for(logic):
    years = parse_table("Year,Nests,Chicks\n2019,14,31\n2020,19,25\n2021,11,40\n2022,23,52")
    found = describe(years if logic == "change" else BIRDS, 2, logic=logic, model="phrasebook")
    assert {description.proof.logic for description in found} == {logic}


def test_more_like_this_gives_other_facts_of_the_same_type():
    found = describe(BIRDS, 3, like="Eider has the most eggs.", model="phrasebook")
    assert [description.proof.logic for description in found] == ["superlative"] * 3
    assert "<Eggs>" in found[0].proof.claim
    assert not any("SELECT(<Bird>, ARGMAX(<Eggs>))" in description.programmes.values() for description in found)


def test_the_phrasebook_words_what_a_model_gets_wrong():
    class Mistaken:
        """It says of every finding that its leader has the most eggs."""

        name = "sortie:mistaken"

        def say(self, findings, random):
            leaders = (f"SELECT(<{own.pivot.table.columns[0].name}>, ARGMAX(<eggs>))" for own in findings)
            return [[Worded("[ENT1] has the most eggs.", {"ENT1": parse(own)}, self.name)] for own in leaders]

    table = parse_table(
        "Bird,Eggs,Habitat\nAuk,1,coast\nBittern,5,marsh\nCurlew,4,marsh\nDunlin,3,coast\nEider,9,coast"
    )
    found = describe(table, 3, model=Mistaken())
    assert all(own.text.endswith(" has the most eggs.") == (own.system != "phrasebook") for own in found)
    assert sum(own.system == "phrasebook" for own in found) >= 2
    assert len(found) >= 3 and {own.status for own in found} == {"verified"}


def said(text, title=None, n=5, **asked):
    found = describe(parse_table(text, title), n, model="phrasebook", **asked)
    assert {own.status for own in found} == {"verified"}
    return found


def values(description):
    return [slot.outcome.text for slot in description.slots]


def test_a_grid_leads_with_its_course_and_its_leader_in_the_latest_year():
    found = said(WATER, "Island water by source (thousands of litres)")
    assert {"1.34 million litres", "2001", "2.27 million litres", "2005"} <= set(values(found[0]))
    assert ["Wells", "2005", "1.2 million litres", "53%"] in map(values, found)
    assert ["Wells", "Rivers", "2004", "1 million litres", "930,000 litres"] in map(values, found)


def test_years_in_the_headers_say_what_the_same_figures_say_in_rows():
    lines = [f"{source},{','.join(map(str, figures))}" for source, figures in OUTPUT.items()]
    wide = said("\n".join(["source,2001,2002,2003,2004,2005", *lines]), "Net output by source (thousands of litres)")
    long = said(WATER, "Island water by source (thousands of litres)")
    assert [sorted(values(own)) for own in wide[:3]] == [sorted(values(own)) for own in long[:3]]
    assert all("ACROSS(<2001>, <2005>)" in own.proof.claim for own in wide)


def test_a_share_depends_on_the_leaders_figure():
    (leader,) = [own for own in said(WATER) if "of the total" in own.text]
    assert leader.slots[3].depends_on[0] == "ENT3" and leader.slots[2].depends_on == ["ENT2"]


def test_days_are_summed_to_years_and_a_part_of_a_year_is_left_out_of_the_change():
    days = (date(2018, 1, 1) + timedelta(day) for day in range(0, 365 * 3 + 90, 3))
    text = "date,hatchings\n" + "".join(f"{day},{day.year - 2000 + day.month % 2}\n" for day in days)
    change = next(own for own in said(text) if own.proof.logic == "change")
    assert {"2018", "2020"} <= set(values(change)) and "2021" not in change.text


def test_transactions_give_their_total_and_name_the_leading_group():
    shops = ["Quay"] * 3 + ["Mill", "Green"]
    rows = (f"{900 + 7 * n},{shops[n % 5]},${10 + n % 7}.50\n" for n in range(100))
    found = said("invoice id,shop,revenue\n" + "".join(rows))
    assert {
        "The 100 invoices had a total revenue of $1,345.",
        "Quay had the highest revenue of any shop, at $810, leading Mill by $542.",
    } <= {own.text for own in found[:3]}


def test_a_season_gives_its_record_its_biggest_win_and_its_crowds():
    results = ["W 3–1", "L 0–2", "W 7–0", "W 2–1", "W 4–3", "D 1–1"]
    rows = (
        f"{n + 1} May 2021,{'at ' * (n % 2)}{BIRDS.row(n)[0]}s,{own},{900 + n * 37 % 100}\n"
        for n, own in enumerate(results)
    )
    assert [own.text for own in said("Date,Opponent,Result,Attendance\n" + "".join(rows))][:3] == [
        "Four of the six games ended in a win, including three in a row.",
        "Attendance peaked at 985 against the Fulmars on 6 May 2021.",
        "The biggest win came against the Curlews, by a margin of 7.",
    ]


def test_a_survey_gives_its_commonest_answers():
    (found,) = said(RARE[3])
    assert found.text == "Asked “Do you own a boat?”, 20 of 30 respondents, or 67%, answered “No”."


def test_those_who_gave_no_answer_are_no_respondents():
    (found,) = said(RARE[3] + "".join(f"{800 + n},\n" for n in range(15)))
    assert "20 of 30 respondents" in found.text


def test_awards_are_no_games():
    text = "Year,Group,Prize,Result\n2001,Ash,Lead,Won\n2002,Bay,Lead,Nominated\n2003,Cob,Song,Won\n2004,Dun,Cast,Won"
    assert not any("games" in own.text for own in said(text, n=20))


def test_a_running_count_is_not_added_up():
    rows = (
        f"{name},{1950 + n}-03-0{at + 1},{n + 1}\n"
        for at, name in enumerate(("Al", "Bo", "Cy"))
        for n in range(12 + at)
    )
    assert not any("<wins>" in own.proof.claim for own in said("name,date,wins\n" + "".join(rows), n=20))


def test_series_that_lack_an_end_are_not_left_out_of_a_count():
    table = parse_table("Shop,2001,2002\nAsh,1,2\nBay,3,5\nCob,4,9\nDun,8,7\nElm,,6", "Sales by shop")
    assert prove(table, "Between 2001 and 2002, sales rose for 3 of the 4 shops.").verdict != "supported"
    whole = parse_table("Shop,2001,2002\nAsh,1,2\nBay,3,5\nCob,4,9\nDun,8,7", "Sales by shop")
    assert prove(whole, "Between 2001 and 2002, sales rose for 3 of the 4 shops.").verdict == "supported"


def test_an_abbreviation_among_names_keeps_its_capitals():
    assert "USA" in said("Country,Goals\nUSA,9\nGermany,4\nFrance,3\nSweden,1")[0].text


def test_a_distance_makes_nothing_long_but_an_event():
    found = said("Star,Distance\nVega,25\nDeneb,2600\nAltair,17\nRigel,860", n=9)
    assert not any("longest star" in own.text for own in found)


def test_a_dull_table_gets_three_sentences_and_no_padding():
    assert (
        len(said("Shed,Colour\n" + "".join(f"{name},{name[::-1].title()}\n" for name in BIRDS.columns[0].texts))) == 3
    )


def test_other_seeds_give_other_facts():
    first, second = ({own.proof.claim for own in said(WATER, seed=seed)} for seed in (0, 1))
    assert second and first.isdisjoint(second)


@cache
def invented_findings():
    tables = [make(Random(seed)) for seed in range(160) for make in (invent_report_table, invent_table)]
    found = defaultdict(list)
    for table in (*tables, *map(parse_table, RARE)):
        for finding in findings_of(table):
            found[finding.kind].append((table, finding))
    return found


@pytest.mark.parametrize("kind", book().findings)
def test_each_kind_of_finding_is_proved_and_survives_no_change(kind):
    proved = 0
    for table, finding in invented_findings()[kind][:40]:
        (wordings,) = Phrasebook().say([finding], Random(proved))
        description = sentence_for(finding, wordings[0], table) if wordings else None
        if description is None or description.status != "verified":
            continue
        text = description.text
        assert not re.search(r"\b(entry|entries|values?|columns?|table)\b|_", description.template), text
        changed = [f"{text[:-1]} because of the weather."]
        changed += [f"{text[: at.start()]}9{text[at.start() :]}" for at in re.finditer(r"(?<![\d,.:Q–])\d", text)]
        changed += [f"{text[: at.start()]}ninety{text[at.end() :]}" for at in SPELT.finditer(text)]
        changed += [text.replace(f" {a} ", f" {b} ") for a, b in OPPOSITES.items() if f" {a} " in text]
        assert [other for other in changed if prove(table, other).verdict == "supported"] == []
        if (proved := proved + 1) == 3:
            break
    assert proved


@pytest.mark.parametrize(
    ("template", "text", "status"),
    [
        ("[ENT] is the heaviest bird, at [ENT] g.", "Eider is the heaviest bird, at 2200 g.", "verified"),
        (
            "[ENT] of the birds from Norway have more than 3 eggs.",
            "3 of the birds from Norway have more than 3 eggs.",
            "verified",
        ),
        ("[ENT] sings best.", "[ENT1] sings best.", "failed"),
    ],
)
def test_the_phrasebook_fills_the_templates_that_it_can_read(template, text, status):
    (found,) = describe(BIRDS, template=template, model=load_model("phrasebook"))
    assert (found.text, found.status, found.system) == (text, status, "phrasebook")
