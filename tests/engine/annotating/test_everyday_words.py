"""Sentences as people write them at work, from their arrival to gold."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import parse_table, run
from engine.annotating.annotation import Annotation
from engine.annotating.candidates import slot_options
from engine.annotating.soundness import review
from engine.annotating.suggestions import suggest_for_sentence
from engine.text.forms import gives
from engine.text.template import Template

DEPOTS = parse_table(
    """Depot,Zone,Turnover,Growth,Vans,Opened,Profit,Round,Break (min)
Alder,Coast,"$2,400,000",6.5%,21,2011-04-18,"$5,200",1:45:00,30
Beech,Coast,"$730,500",-4.8%,12,2017-08-02,-$310,1:47:35,45
Cedar,Hills,"$2,400,000",1.9%,16,2009-11-23,"$9,100",2:00:00,90
Damson,Coast,"$48,000",,8,2020-03-09,"-$1,450",0:55:00,20
Elder,Hills,"$395,000",17.3%,3,2020-03-26,$640,1:30:00,75
Fir,Plain,"$1,118,400",2.2%,24,2022-12-31,"$2,075",1:12:10,60
"""
)
ROTA = parse_table("Name,Start,End,Lap\nann,06:00,14:30,8:30\nbob,09:15,13:00,7:05\ncy,18:20,23:00,9:40\n")
YEARLESS = parse_table("Match,Day\nA,3 May\nB,9 June\nC,1 July\n")


def of(column, row="[ENT1]", key="Depot"):
    return f"SELECT(<{column}>, ARGWHERE(<{key}>, EQ({row})))"


@pytest.mark.parametrize(
    ("table", "programme", "right", "wrong"),
    [
        (
            DEPOTS,
            "DIFF(NTH_MAX(<Round>, 2), NTH_MAX(<Round>, 3))",
            ["2 minutes 35 seconds", "2 min 35 s", "2m35s", "two minutes and thirty-five seconds", "155 seconds"],
            ["2 minutes", "35 seconds", "2 hours 35 minutes", "35 seconds 2 minutes", "2"],
        ),
        (DEPOTS, "NTH_MIN(<Round>, 3)", ["90 minutes", "an hour and a half", "1.5 hours"], ["90 m", "90", "an hour"]),
        (DEPOTS, "MAX(<Break (min)>)", ["90 minutes", "1 hour 30 minutes"], ["1 minute 30 seconds"]),
        (DEPOTS, "MAX(<Vans>)", ["two dozen", "twenty-four"], ["a dozen", "24 dozen", "0 minutes 24 seconds"]),
        (
            DEPOTS,
            "MIN(<Opened>)",
            ["2009", "November 2009", "Nov. 2009", "Q4 2009", "fourth quarter of 2009"],
            ["23", "November", "2010", "October 2009", "November 2010", "Q3 2009", "09"],
        ),
        (DEPOTS, "MIN(<Growth>)", ["-4.8%"], ["4.8", "4.8%"]),
        (DEPOTS, "MAX(<Turnover>)", ["$2.4m", "2.4 million", "2,400k"], ["2.4", "$2.4k", "$2.5m", "-$2.4m"]),
        (DEPOTS, "DIV(COUNT(FILTER(<Vans>, GT(20))), 6)", ["a third", "one-third"], ["third", "half", "two thirds"]),
        (DEPOTS, "DIV(MAX(<Vans>), 12)", ["twice", "double"], ["half", "a second"]),
        (YEARLESS, "MIN(<Day>)", ["May 3"], ["2000", "2004", "May 2004", "May 2000"]),
        (YEARLESS, "SUM(MIN(<Day>), 1)", [], ["2000", "2004"]),
        (ROTA, "DIFF(NTH_MAX(<End>, 2), MIN(<Start>))", ["8 hours 30 minutes"], ["8 hours"]),
        (ROTA, "MAX(<Start>)", ["6:20pm", "6.20 p.m."], ["6:20am"]),
        (ROTA, "NTH_MAX(<Lap>, 2)", ["8 minutes 30 seconds"], ["8 hours 30 minutes", "8:30am"]),
    ],
)
def test_a_value_is_given_in_everyday_words(table, programme, right, wrong):
    outcome = run(table, programme)
    assert [words for words in right + wrong if gives(outcome, words)] == right


def count(column, condition):
    return f"COUNT(FILTER(<{column}>, {condition}))"


ARRIVALS = [
    (
        "Alder finished its round 2 minutes 35 seconds ahead of Beech.",
        {"2 minutes 35 seconds": f"DIFF({of('Round', '[ENT3]')}, {of('Round')})"},
    ),
    ("The longest round takes two hours.", {"two hours": "MAX(<Round>)"}),
    ("Elder needs 90 minutes for its round.", {"90 minutes": of("Round")}),
    ("A round takes about 92 minutes on average.", {"92 minutes": "MUL(ROUND(DIV(AVG(<Round>), 60), 0), 60)"}),
    ("Cedar was the first depot to open, in 2009.", {"Cedar": "SELECT(<Depot>, ARGMIN(<Opened>))"}),
    ("The first depot opened in November 2009.", {"November 2009": "MIN(<Opened>)"}),
    ("Beech opened in 2017.", {"2017": of("Opened")}),
    ("Beech lost $310.", {"310": f"DIFF(0, {of('Profit')})"}),
    ("Beech shrank by 4.8%.", {"4.8": f"DIFF(0, {of('Growth')})"}),
    ("Alder has the highest turnover.", {"Alder": "SELECT(SELECT(<Depot>, ARGMAX(<Turnover>)), 1)"}),
    ("Elder grew fastest, at 17.3%.", {"17.3": of("Growth")}),
    ("Damson had a turnover of $48k.", {"48k": of("Turnover")}),
    ("Beech runs a dozen vans.", {"a dozen": of("Vans")}),
    ("Fir has twice as many vans as Beech.", {"twice": f"DIV({of('Vans')}, {of('Vans', '[ENT3]')})"}),
    ("Half of the depots are in the Coast zone.", {"Half": f"DIV({count('Zone', 'EQ([ENT2])')}, COUNT(<Depot>))"}),
]


@pytest.mark.parametrize(("sentence", "expected"), ARRIVALS)
def test_a_sentence_arrives_as_gold(sentence, expected):
    annotation = suggest_for_sentence(DEPOTS, sentence).annotation
    programmes = {words: annotation.programmes[name] for name, words in annotation.stated.items()}
    assert {words: programmes.get(words) for words in expected} == expected
    reviewed = review(DEPOTS, annotation)
    assert (reviewed.text, reviewed.problems) == (sentence, [])


@pytest.mark.parametrize(
    ("result", "rest", "parts"),
    [
        ("Four", "depots opened after 2016.", ["<Opened>", '"201']),
        ("Three", "depots opened before March 2020.", ['<Opened>, LT("2020-03-01")']),
        ("Two", "depots opened in March 2020.", ['GEQ("2020-03-01")', 'LEQ("2020-03-31")']),
        ("Two", "depots opened in Q1 2020.", ['GEQ("2020-01-01")', 'LEQ("2020-03-31")']),
        ("Two", "depots opened in 2020.", ["<Opened>", "2020"]),
        ("Two", "depots have more than 20 vans.", ["<Vans>, GT(20)"]),
        ("Two", "depots made a profit of at least $5,000.", ["<Profit>, GEQ(5000)"]),
        ("Three", "depots have a turnover above $1m.", ["<Turnover>, GT(1000000)"]),
        ("Two", "depots take a break of over an hour.", ["<Break (min)>, GT(60)"]),
        ("Two", "depots made a loss.", ["<Profit>, LT(0)"]),
        ("61", "vans belong to the top 3 depots.", ["TOTAL(TOP(<Vans>, 3))"]),
    ],
)
def test_a_condition_stays_plain_words(result, rest, parts):
    annotation = suggest_for_sentence(DEPOTS, f"{result} {rest}").annotation
    assert annotation.template == f"[ENT1] {rest}"
    assert all(part in annotation.programmes["ENT1"] for part in parts)
    assert review(DEPOTS, annotation).problems == []


@pytest.mark.parametrize(
    ("sentence", "slots"),
    [
        ("Vans ranged between 3 and 24.", ["3", "24"]),
        ("Vans go from 3 to 24.", ["3", "24"]),
        ("Fir has 24 vans, more than the 21 of Alder.", ["Fir", "24", "21", "Alder"]),
        ("In the first half of the day Fir sent a third van.", ["Fir"]),
    ],
)
def test_results_are_told_from_conditions_and_idioms(sentence, slots):
    assert list(suggest_for_sentence(DEPOTS, sentence).annotation.stated.values()) == slots


def blank(template, *words):
    names = Template(template).slots
    return Annotation(template, dict.fromkeys(names, ""), tuple(names), dict(zip(names, words, strict=True)))


@pytest.mark.parametrize(
    ("template", "words", "first"),
    [
        ("[ENT1] depots opened after [ENT2].", ("Four", "2016"), count("Opened", 'GT("2016-12-31")')),
        ("[ENT1] depots opened before [ENT2].", ("Three", "March 2020"), count("Opened", 'LT("2020-03-01")')),
        ("[ENT1] depots have over [ENT2] vans.", ("Two", "20"), count("Vans", "GT(20)")),
        ("[ENT1] depots made at least $[ENT2] profit.", ("Two", "5k"), count("Profit", "GEQ(5000)")),
    ],
)
def test_a_count_is_listed_and_runs_while_its_threshold_is_a_blank_slot(template, words, first):
    annotation = blank(template, *words)
    options = [option.programme for option in slot_options(review(DEPOTS, annotation), "ENT1")]
    assert first in options[:2]
    assert [problem.place for problem in review(DEPOTS, annotation.with_programme("ENT1", first)).problems] == ["ENT2"]


def test_a_year_still_means_the_whole_year_once_its_slot_gives_one_day():
    annotation = blank("[ENT1] depots opened in [ENT2].", "Two", "2020").with_programme("ENT2", "SELECT(<Opened>, 4)")
    assert slot_options(review(DEPOTS, annotation), "ENT1")[0].programme == count("Opened", "CONTAINS(2020)")


@pytest.mark.parametrize("sentence", ["Fir has the highest turnover.", "Three depots have more than 900 vans."])
def test_a_false_sentence_is_not_explained_by_a_coincidence(sentence):
    found = suggest_for_sentence(DEPOTS, sentence)
    assert found.lesson == "failure"
    assert not any(operator in found.annotation.programmes["ENT1"] for operator in ("ARGMAX(<Vans>", "COUNT"))


WORDS = "a an half and 0 1 2.5 90 2020 9999 two sixty - hour minutes s m k dozen third quarter of as Q1 May pm over $ ,"


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5), st.sampled_from([" ", ""]))
def test_any_jumble_of_such_words_is_searched_soundly(parts, gap):
    words = gap.join(parts)
    for annotation in (blank("Fir took [ENT1].", words), blank(f"[ENT1] took {words} of [ENT2].", "Two", words)):
        for option in slot_options(review(DEPOTS, annotation), "ENT1", most=2):
            assert gives(option.outcome, annotation.stated["ENT1"])
