import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.candidates import claim_options, slot_options
from engine.annotating.soundness import review
from engine.language.parser import parse
from engine.search.solving import meaning
from engine.search.space.sentence import Sentence
from engine.text.forms import gives
from engine.text.template import Template

CLUBS = parse_table(
    """Club,Country,Wins,Goals,Budget,Founded,Lap,Last result
Ajax,Holland,14,61,"2,450,000",1900-03-18,1:05.2,W 3-1
Bari,Italy,9,37,"1,310,000",1908-01-15,1:11.0,L 0-2
Como,Italy,17,58,"870,000",1907-05-25,1:02.9,W 4-0
Dijon,France,9,23,"640,000",1998-07-01,1:20.4,L 1-5
Empoli,Italy,3,44,"1,925,000",1920-08-09,1:08.8,W 2-0
Fulham,England,11,70,"3,180,000",1879-11-30,1:15.1,D 6-6
Genoa,Italy,12,29,,1893-09-07,1:09.5,W 8-7
Havre,France,6,52,"415,000",1872-02-02,1:31.6,L 5-9
""",
    "A league",
)


def reviewed(template, stated=(), programmes=(), table=CLUBS):
    """`stated` and `programmes` are in the order of the slots. None leaves a slot's words unstated."""
    names = Template(template).slots
    typed = dict.fromkeys(names, "") | dict(zip(names, programmes, strict=False))
    words = {name: text for name, text in zip(names, stated, strict=False) if text is not None}
    return review(table, Annotation(template, typed, tuple(names), words))


def listed(found, slot="ENT1", **options):
    return [option.programme for option in slot_options(found, slot, **options)]


def of(column, club):
    return f'SELECT(<{column}>, ARGWHERE(<Club>, EQ("{club}")))'


ITALIAN = 'ARGWHERE(<Country>, EQ("Italy"))'
LIKELIEST = [
    ("[ENT1] scored the most goals.", "Fulham", "SELECT(<Club>, ARGMAX(<Goals>))"),
    ("[ENT1] came third for goals.", "Como", "SELECT(<Club>, NTH_ARGMAX(<Goals>, 3))"),
    ("Of the Italian sides, [ENT1] got the most goals.", "Como", f"SELECT(<Club>, ARGMAX(SELECT(<Goals>, {ITALIAN})))"),
    ("The earliest was founded on [ENT1].", "2 February 1872", "MIN(<Founded>)"),
    ("The fastest lap took [ENT1].", "1:02.9", "MIN(<Lap>)"),
    ("Bari managed [ENT1] goals.", "37", of("Goals", "Bari")),
    ("[ENT1] is the usual country for most.", "Italy", "MODE(<Country>)"),
    (
        "[ENT1] has the highest average of goals by country.",
        "England",
        "SELECT(<Country>, ARGMAX(AVG_BY(<Goals>, <Country>)))",
    ),
    ("The best country scored [ENT1] goals in total.", "168", "MAX(TOTAL_BY(<Goals>, <Country>))"),
    ("[ENT1] clubs are Italian.", "Four", 'COUNT(FILTER(<Country>, EQ("Italy")))'),
    ("[ENT1] clubs lost last time out.", "3", 'COUNT(FILTER(<Last result>, CONTAINS("l")))'),
    ("[ENT1] clubs from Italy scored over 30 goals.", "3", f"COUNT(FILTER(SELECT(<Goals>, {ITALIAN}), GT(30)))"),
    (
        "[ENT1] clubs scored between 25 and 55 goals.",
        "4",
        "COUNT(FILTER(SELECT(<Goals>, ARGWHERE(<Goals>, GEQ(25))), LEQ(55)))",
    ),
    ("[ENT1] clubs were founded before 1900.", "3", 'COUNT(FILTER(<Founded>, LT("1900-01-01")))'),
    ("[ENT1] clubs have a budget of more than 1.5 million.", "3", "COUNT(FILTER(<Budget>, GT(1500000)))"),
    ("[ENT1] clubs got more goals than Havre.", "3", f"COUNT(FILTER(<Goals>, GT({of('Goals', 'Havre')})))"),
    ("[ENT1] clubs are above average in goals.", "4", "COUNT(FILTER(<Goals>, GT(AVG(<Goals>))))"),
    ("The clubs come from [ENT1] countries.", "4", "COUNT(UNIQUE(<Country>))"),
    ("[ENT1] club has no budget.", "One", "DIFF(COUNT(<Club>), COUNT(<Budget>))"),
    ("Fans saw [ENT1].", "374", "TOTAL(<Goals>)"),
    ("A side typically gets [ENT1].", "46.8", "ROUND(AVG(<Goals>), 1)"),
    ("The mean budget is about [ENT1].", "1,500,000", "ROUND(AVG(<Budget>), -5)"),
    ("Ajax has a budget of [ENT1] million.", "2.45", f"DIV({of('Budget', 'Ajax')}, 1000000)"),
    (
        "[ENT1] of the clubs play in France.",
        "25%",
        'SHARE(COUNT(FILTER(<Country>, EQ("France"))), COUNT(<Club>))',
    ),
    (
        "Fulham got [ENT1] per cent of all goals.",
        "19",
        f"ROUND(SHARE({of('Goals', 'Fulham')}, TOTAL(<Goals>)), 0)",
    ),
    ("Ajax outscored Bari by [ENT1].", "24", f"DIFF({of('Goals', 'Ajax')}, {of('Goals', 'Bari')})"),
    ("Bari is [ENT1] days younger than Como.", "235", f"DIFF({of('Founded', 'Bari')}, {of('Founded', 'Como')})"),
    ("Havre's lap was [ENT1] slower than Bari's.", "0:20.6", f"DIFF({of('Lap', 'Havre')}, {of('Lap', 'Bari')})"),
    ("Ajax and Bari got [ENT1] between them.", "98", f"SUM({of('Goals', 'Ajax')}, {of('Goals', 'Bari')})"),
    ("Genoa won [ENT1] times as often as Empoli.", "4", f"DIV({of('Wins', 'Genoa')}, {of('Wins', 'Empoli')})"),
    ("Goals span [ENT1].", "47", "DIFF(MAX(<Goals>), MIN(<Goals>))"),
    ("The last result of [ENT1] shows the highest score.", "Genoa", "SELECT(<Club>, ARGMAX(NUMBERS(<Last result>)))"),
    ("The clubs of France are [ENT1].", "Dijon and Havre", 'SELECT(<Club>, ARGWHERE(<Country>, EQ("France")))'),
    ("Then there is [ENT1].", "Bari", "SELECT(<Club>, 2)"),
]


@pytest.mark.parametrize(("template", "words", "programme"), LIKELIEST)
def test_typing_the_value_finds_the_programme(template, words, programme):
    options = slot_options(reviewed(template, [words]), "ENT1")
    assert options[0].programme == programme
    for option in options:
        assert not reviewed(template, [words], [option.programme]).faults
    assert len({meaning(option.outcome.tree, CLUBS) for option in options}) == len(options)


def test_a_group_that_no_word_resembles_is_still_found():
    assert 'TOTAL(SELECT(<Goals>, ARGWHERE(<Country>, EQ("France"))))' in listed(
        reviewed("Gallic sides got [ENT1].", ["75"])
    )


def test_one_of_the_rows_that_tie_is_a_choice_among_them():
    table = parse_table("Name,Score\nann,5\nbob,9\ncy,9\ndee,1")
    found = reviewed("[ENT1] shares the highest score.", ["cy"], table=table)
    assert listed(found)[0] == "SELECT(SELECT(<Name>, ARGMAX(<Score>)), 2)"


def test_coincidences_never_crowd_out_the_free_choice():
    found = reviewed("[ENT1] had the most wins and the fastest lap in Italy.", ["Como"])
    assert listed(found, most=2)[1] == "SELECT(<Club>, 3)"


def test_a_value_that_nothing_gives_has_no_options():
    assert listed(reviewed("[ENT1] scored the most goals.", ["Zwolle"])) == []


def test_the_slots_of_a_blind_item_can_be_filled_in_either_order():
    template, words = "[ENT1] got [ENT2] goals.", ["Bari", "37"]
    for order in (["ENT1", "ENT2"], ["ENT2", "ENT1"]):
        found = reviewed(template, words)
        for slot in order:
            found = review(CLUBS, found.annotation.with_programme(slot, listed(found, slot)[0]))
        assert not found.problems
        assert found.annotation.programmes["ENT2"] == "SELECT(<Goals>, ARGWHERE(<Club>, EQ([ENT1])))"


def test_another_slot_that_is_wrong_counts_as_its_stated_words():
    found = reviewed("[ENT1] got [ENT2] goals.", ["Bari", "37"], ["SELECT(<Club>, 1)"])
    assert listed(found, "ENT2")[0] == "SELECT(<Goals>, ARGWHERE(<Club>, EQ([ENT1])))"


def test_no_option_makes_a_cycle_even_through_a_third_slot():
    programmes = ["", "SELECT(<Wins>, ARGWHERE(<Club>, EQ([ENT1])))", "SELECT(<Goals>, ARGWHERE(<Wins>, EQ([ENT2])))"]
    found = reviewed("[ENT1] had [ENT2] wins and [ENT3] goals.", ["Como", "17", "58"], programmes)
    options = listed(found, rivals=["SELECT(<Club>, ARGWHERE(<Goals>, EQ([ENT3])))"])
    assert options and not any("[ENT" in programme for programme in options)


def test_a_cycle_can_be_picked_out_of():
    programmes = ["SELECT(<Club>, ARGWHERE(<Goals>, EQ([ENT2])))", "SELECT(<Goals>, ARGWHERE(<Club>, EQ([ENT1])))"]
    assert listed(reviewed("[ENT1] had the most goals, with [ENT2].", (), programmes), "ENT2")[0] == "MAX(<Goals>)"


def test_a_literal_that_repeats_a_slot_becomes_a_reference():
    found = reviewed("Zap [ENT1] zip [ENT2].", (), ["SELECT(<Club>, 2)"])
    options = listed(found, "ENT2", rivals=[of("Lap", "bari")])
    assert "SELECT(<Lap>, ARGWHERE(<Club>, EQ([ENT1])))" in options
    assert not any("bari" in programme.lower() for programme in options)


def test_the_templates_own_number_is_not_taken_for_a_slot_that_equals_it():
    found = reviewed("Out of [ENT1], a mere [ENT2] had more than 8 wins.", ["8", "6"], ["COUNT(<Club>)"])
    assert listed(found, "ENT2")[0] == "COUNT(FILTER(<Wins>, GT(8)))"


def test_with_a_value_the_list_does_not_depend_on_the_present_programme():
    template, words = "[ENT1] led on goals, with [ENT2].", ["Fulham", "70"]
    follower = "SELECT(<Goals>, ARGWHERE(<Club>, EQ([ENT1])))"
    lists = [listed(reviewed(template, words, [now, follower])) for now in ("", "SELECT(<Club>, 1)", "MAX(", "[ENT2]")]
    assert lists[0] and all(found == lists[0] for found in lists)


def test_without_a_value_the_programme_that_verifies_the_sentence_is_first():
    wrong = "SELECT(<Club>, ARGMIN(<Wins>))"
    found = reviewed("[ENT1] had the most goals.", (), [wrong])
    assert listed(found, rivals=[wrong, "SELECT(<Club>, ARGMAX(<Wins>))"])[0] == "SELECT(<Club>, ARGMAX(<Goals>))"


def test_without_a_value_neighbours_and_sound_rivals_are_offered():
    found = reviewed("Zap zip [ENT1].", (), [f"MAX(SELECT(<Goals>, {ITALIAN}))"])
    options = listed(found, rivals=["MAX(", "MAX(<Gone>)", "7", "ONLY(<Club>)", "[ENT1]", "NTH_MIN(<Lap>, 3)"], most=20)
    assert options[0] == "NTH_MIN(<Lap>, 3)"
    assert {"MAX(<Goals>)", f"MIN(SELECT(<Goals>, {ITALIAN}))", f"MAX(SELECT(<Wins>, {ITALIAN}))"} <= set(options)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("COUNT(FILTER(<Wins>, GT(9)))", "COUNT(ARGWHERE(<Wins>, GT(9)))", True),
        ("COUNT(FILTER(<Wins>, GT(9)))", "COUNT(SELECT(<Club>, ARGWHERE(<Wins>, GT(9))))", True),
        ("COUNT(FILTER(<Wins>, GT(9)))", "COUNT(FILTER(<Wins>, GEQ(9)))", False),
        ("SELECT(<Wins>, NTH_ARGMAX(<Wins>, 1))", "MAX(<Wins>)", True),
        ("SELECT(<Wins>, ARGMAX(<Goals>))", "MAX(<Wins>)", False),
        ("COUNT(<Club>)", "COUNT(<Wins>)", True),
        ("COUNT(<Club>)", "COUNT(<Budget>)", False),
        (
            f"COUNT(FILTER(SELECT(<Wins>, {ITALIAN}), GT(9)))",
            'COUNT(FILTER(SELECT(<Country>, ARGWHERE(<Wins>, GT(9))), EQ("Italy")))',
            True,
        ),
    ],
)
def test_spellings_of_one_meaning(a, b, same):
    assert (meaning(parse(a), CLUBS) == meaning(parse(b), CLUBS)) == same


def claims(found):
    return [option.programme for option in claim_options(found)]


def test_the_verifiers_claim_is_first():
    found = reviewed("Fulham had the most goals.")
    assert claims(found)[0] == found.proof.claim


def test_the_fact_checker_offers_a_claim_for_words_beyond_the_verifier():
    found = reviewed("Ajax was a club that managed a higher number of goals than Bari.")
    assert found.proof.claim is None
    assert claims(found)[0] == f"IS({of('Goals', 'Ajax')}, GT({of('Goals', 'Bari')}))"


def test_a_refuted_sentence_has_no_claim():
    assert claims(reviewed("Bari had the most goals.")) == []


def test_a_claim_is_built_from_the_slots():
    programmes = ["SELECT(<Club>, 2)", "DIV(SELECT(<Goals>, ARGWHERE(<Club>, EQ([ENT1]))), 9)"]
    found = reviewed("Zap [ENT1] zip [ENT2].", (), programmes)
    claim = f"IS(ROUND(DIV({of('Goals', 'Bari')}, 9), 2), EQ(4.11))"
    assert claim in claims(found)
    assert not review(CLUBS, replace(found.annotation, claim=claim)).faults
    assert claims(reviewed("Zap [ENT1] zip [ENT2].", ["Bari", "5"], programmes)) == []


def test_a_long_table_gets_less_work_and_still_the_right_programme(monkeypatch):
    rows = "\n".join(f"g{n % 7},{n * 7919 % 20011},{n % 5}" for n in range(40_000))
    table, runs, run = parse_table(f"Group,Score,Level\n{rows}"), [], Sentence.run
    monkeypatch.setattr(Sentence, "run", lambda self, tree: runs.append(str(tree)) or run(self, tree))
    found = reviewed("[ENT1] entries in g3 have a level above 2.", ["2,286"], table=table)
    assert listed(found)[0] == 'COUNT(FILTER(SELECT(<Level>, ARGWHERE(<Group>, EQ("g3"))), GT(2)))'
    found = reviewed("The highest total score of a group is [ENT1].", (), ["MIN(TOTAL_BY(<Score>, <Group>))"], table)
    assert "MAX(TOTAL_BY(<Score>, <Group>))" in listed(found)
    assert 0 < sum("_BY" in programme for programme in runs) <= 3


CELLS = [
    "",
    "0",
    "1",
    "2",
    "-3.5",
    "1e99",
    "n/a",
    "a",
    "b c",
    "W 2-1",
    "2020-01-02",
    "1:05",
    "5%",
    "May 3",
    "é]",
    "Total",
]
WORDS = "[ENT1] [ENT2] [ENT3] the most average than between and 2 second 1990 million % not a A B 1:05 only , .".split()
PROGRAMMES = [
    "",
    "MAX(",
    "MAX(<A>)",
    "<B>",
    "[ENT1]",
    "[ENT2]",
    "SELECT(<A>, 1)",
    "ONLY(<A>)",
    "DIV([ENT3], 0)",
    "AVG(<B>)",
]


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=6),
    st.lists(st.sampled_from(WORDS), max_size=12),
    st.lists(st.none() | st.sampled_from([*CELLS, " ", "9" * 400, "0.000", "two"]) | st.text(max_size=5), max_size=3),
    st.lists(st.sampled_from(PROGRAMMES), max_size=3),
)
def test_any_review_gets_sound_options_and_no_error(rows, words, stated, programmes):
    table = parse_table("\n".join(map(",".join, [["A", "B", "C"], ["a", "1", "2"], *rows])))
    found = reviewed(" ".join(words), stated, programmes, table)
    for slot in [*found.annotation.slots, "ENT9"]:
        wanted = found.annotation.stated.get(slot)
        for option in slot_options(found, slot, rivals=PROGRAMMES):
            assert wanted is None or gives(option.outcome, wanted)
            assert f"[{slot}]" not in option.programme and option.outcome.reading
    assert all(option.outcome.result is True for option in claim_options(found))


def test_neither_torch_nor_spacy_is_loaded_but_to_read_a_claim_beyond_the_grammar():
    script = """
import sys
from engine import parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.candidates import claim_options, slot_options
from engine.annotating.soundness import review
table = parse_table("Name,Score\\nann,5\\nbob,9")
for stated in ({}, {"ENT1": "9"}):
    found = review(table, Annotation("Well, bob got a score of [ENT1].", {"ENT1": "MAX(<Score>)"}, ("ENT1",), stated))
    assert slot_options(found, "ENT1")
assert claim_options(review(table, Annotation("The highest score is [ENT1].", {"ENT1": "MAX(<Score>)"}, ("ENT1",))))
assert not {"torch", "spacy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
