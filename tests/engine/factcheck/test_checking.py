import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.factcheck.reports import split_sentences

PORTS = engine.parse_table(
    "Port,Coast,Ships,Turnover\nSt. Ives,West,12,300\nDover,South,40,950\nWhitby,East,9,120\nRye,South,5,80"
)


def test_a_proof_is_no_estimate():
    found = engine.check(PORTS, "Dover has the most ships.")
    assert (found.verdict, found.estimate, found.logic) == ("supported", False, "superlative")
    assert engine.run(PORTS, found.claim).value is True
    assert found.trace[0]["kept"][0]["rows"] == [1]


@pytest.mark.parametrize("sentence", ["Dover boasts the most vessels.", "Two harbours are on the South coast."])
def test_a_guess_at_a_word_is_an_estimate_and_never_verified(sentence):
    found = engine.check(PORTS, sentence)
    assert (found.verdict, found.estimate) == ("supported", True)
    template = sentence.replace("Dover", "[ENT1]").replace("Two", "[ENT1]")
    programme = "SELECT(<Port>, 2)" if "Dover" in sentence else 'COUNT(FILTER(<Coast>, EQ("South")))'
    assert engine.fill(PORTS, template, {"ENT1": programme}).status == "computed"


def test_other_wordings_go_to_the_reader():
    found = engine.check(PORTS, "Dover is a port on the South coast with 40 ships and a turnover of 950")
    assert (found.verdict, found.estimate) == ("supported", True)
    assert 0.5 < found.confidence <= 1
    assert found.outcome.value is True


GAMES = "Home team,Away team,Away goals,Share\nEly,Rye,4,10%\nRye,Hoo,1,13%\nHoo,Ely,0,7%\nEly,Hoo,2,9%"
KIOSKS = """Kiosk,Area,Takings ($),Staff,Spent,Wait (min)
Ash,North,500,10,90,48
Elm,North,300,12,70,26
Fir,South,700,12,60,31
Oak,South,200,4,95,55
Yew,East,100,7,20,19"""


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (KIOSKS, "Ash, in the North, had the highest takings."),
        (KIOSKS, "Ash has $10 staff."),
        (KIOSKS, "Ash had a wait of 48 seconds."),
        (KIOSKS, "Fir has most of the takings."),
        (KIOSKS, "Fir spent the highest takings."),
        (GAMES, "Ely played only two games."),
    ],
)
def test_an_estimate_is_withheld_where_the_words_say_something_else(text, sentence):
    assert engine.check(engine.parse_table(text), sentence).verdict == "unknown"


@pytest.mark.parametrize(
    ("sentence", "of_areas", "of_kiosks"),
    [("{} areas had takings above $250.", "Two", "Three"), ("The average takings per area were ${}.", 600, 360)],
)
def test_a_figure_of_groups_is_not_that_of_their_rows(sentence, of_areas, of_kiosks):
    verdicts = [engine.check(engine.parse_table(KIOSKS), sentence.format(own)).verdict for own in (of_areas, of_kiosks)]
    assert verdicts[0] == "supported" != verdicts[1]


def test_away_goals_are_the_away_teams():
    found = engine.check(engine.parse_table(GAMES), "Ely had the most away goals.")
    assert (found.verdict, found.corrections) == ("refuted", [("Ely", "Rye")])


def test_the_slowest_is_not_taken_for_the_winner():
    race = engine.parse_table("Rank,Crew,Time\n1,Ash,6:02.41\n2,Elm,6:03.18\n3,Fir,6:09.77")
    assert engine.check(race, "Ash won with a time of 6:02.41.").verdict != "refuted"


@pytest.mark.parametrize(
    "sentence",
    ["Dover has the highest profit.", "Dover has the most ships because it is near France.", "x" * 5000, "<b>$x$</b>"],
)
def test_unknown_is_preferred_to_a_guess(sentence):
    assert engine.check(PORTS, sentence).verdict == "unknown"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "St. Ives has 12 ships. The mean is 16.5. Rye has 5!",
            ["St. Ives has 12 ships.", "The mean is 16.5.", "Rye has 5!"],
        ),
        ("Findings:\n- **Dover** leads\n- Rye trails\n\n1. Done", ["Findings:", "Dover leads", "Rye trails", "Done"]),
        ("# Port report\nships are many.\n## 2. Results ##\nRye trails.", ["ships are many.", "Rye trails."]),
        ("Port report\n===\n**Key findings:**\n> Rye trails.\n---\n__Notes__", ["Rye trails."]),
        ("```markdown\n### Summary\n- **Dover leads**\n```", ["Dover leads"]),
        ("## Rye has the most ships\n#1 is Dover.", ["Rye has the most ships", "#1 is Dover."]),
        ("It is 99 m. J. Ross agrees.", ["It is 99 m.", "J. Ross agrees."]),
        ("Dover has the\nmost ships. 2 ports are small.", ["Dover has the most ships.", "2 ports are small."]),
    ],
)
def test_a_text_is_split_into_sentences(text, sentences):
    assert split_sentences(text, PORTS) == sentences


def test_each_sentence_of_a_paragraph_gets_its_verdict():
    found = engine.check_text(PORTS, "St. Ives has 12 ships. Rye has the most ships. Trade is booming.")
    assert [check.verdict for check in found] == ["supported", "refuted", "unknown"]
    assert found[1].to_json()["corrections"] == [{"written": "Rye", "right": "Dover"}]


@pytest.mark.parametrize(("text", "kind"), [(" \n", "usage"), ("Rye is small. " * 201, "limit")])
def test_nothing_and_too_much_are_refused(text, kind):
    with pytest.raises(engine.SortieError) as raised:
        engine.check_text(PORTS, text)
    assert raised.value.kind == kind


WORDS = """the a of in on is had most highest lowest average total only more than not all and between from to by second
ships turnover coast port ports Dover Rye South 0 2 40 -5 1e9 0.00 3:10 2020-01-01 May million % $ ( ) ,
[ENT1]""".split()


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join) | st.text(min_size=1).filter(str.strip))
def test_any_text_gets_a_verdict_that_its_claim_bears_out(sentence):
    found = engine.check(PORTS, sentence)
    assert found.verdict == "unknown" or found.outcome.value is (found.verdict == "supported")
    assert json.dumps(found.to_json())


def test_a_figure_of_more_digits_than_a_decimal_holds_is_described_and_checked():
    stars = engine.parse_table("Star,Mass,Price\nAsh,2e30,(1e40)\nElm,9e31,5e33\nFir,4e29,7e35")
    assert engine.describe(stars, model="phrasebook")
    assert engine.check(stars, "Elm has the highest mass.", model="phrasebook").verdict == "supported"
