"""The verifier, the weak labels and the editor read figures and comparisons alike."""

from decimal import Decimal

import pytest

from engine import label, parse_table
from engine.annotating.annotation import Annotation
from engine.annotating.candidates import slot_options
from engine.annotating.soundness import review
from engine.factcheck.proof import prove
from engine.lexicon.cues import comparison_at, is_superlative
from engine.lexicon.words import tokenise
from engine.phrasebook.matching.mentions import find_mentions
from engine.text.linking import link

SHOPS = parse_table(
    "Shop,Staff,Takings\nAsh,50,2400000\nElm,60,1200\nFir,21,310000\nOak,75,120\nYew,12,87000\nBay,61,5400\nBox,24,900\n"
)


def first_option(template, words):
    found = review(SHOPS, Annotation(template, {"ENT1": ""}, ("ENT1",), {"ENT1": words}))
    return slot_options(found, "ENT1")[0].programme


@pytest.mark.parametrize(
    ("words", "comparison", "count"),
    [
        ("no greater than 50", "LEQ(50)", "4"),
        ("not more than 50", "LEQ(50)", "4"),
        ("no lower than 60", "GEQ(60)", "3"),
        ("greater than 50", "GT(50)", "3"),
        ("at least sixty", "GEQ(60)", "3"),
        ("sixty-one or more", "GEQ(61)", "2"),
        ("under two dozen", "LT(24)", "2"),
    ],
)
def test_labels_options_and_proofs_agree_on_a_comparison(words, comparison, count):
    sentence, programme = f"{count} shops have a staff of {words}.", f"COUNT(FILTER(<Staff>, {comparison}))"
    labels = label(SHOPS, sentence)
    assert (labels.template, str(labels.suites[0].programmes["ENT1"])) == ("[ENT1]" + sentence[1:], programme)
    assert first_option(labels.template, count) == programme
    proof = prove(SHOPS, sentence)
    assert proof.verdict == "supported" and comparison in proof.claim


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("sixty", 60),
        ("Sixty-one", 61),
        ("seventy five", 75),
        ("a hundred and twenty", 120),
        ("five thousand four hundred", 5400),
        ("two dozen", 24),
        ("2.4 million", 2_400_000),
        ("87k", 87_000),
        ("-7", -7),
        (".5", Decimal("0.5")),
    ],
)
def test_the_linker_and_the_phrasebook_read_one_amount(words, amount):
    text = f"It was {words} today"
    links, tokens = link(text, SHOPS), tokenise(text)
    assert [(links.words(mention), mention.literal.value) for mention in links.operands] == [(words, amount)]
    whole = [mention for mention in find_mentions(text, tokens, SHOPS)[2] if mention.end == len(tokens) - 1]
    assert {mention.amount.scaleb(mention.power) for mention in whole} == {amount}


def test_sixty_is_a_slots_value_everywhere():
    look_up = 'SELECT(<Staff>, ARGWHERE(<Shop>, EQ("Elm")))'
    assert first_option("Elm has a staff of [ENT1].", "sixty") == look_up
    assert str(label(SHOPS, "Elm has a staff of sixty.").suites[0].programmes["ENT2"]) == look_up.replace(
        '"Elm"', "[ENT1]"
    )
    assert [prove(SHOPS, f"{shop} has a staff of sixty.").verdict for shop in ("Elm", "Ash")] == [
        "supported",
        "refuted",
    ]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("between one hundred and two hundred", [100, 200]),
        ("a 3-5 defeat", [3, 5]),
        ("in 1971 two times", [1971, 2]),
        ("İstanbul had sixty two", [62]),
    ],
)
def test_neighbouring_figures_stay_apart(text, amounts):
    assert [mention.literal.value for mention in link(text, SHOPS).operands] == amounts


@pytest.mark.parametrize(
    ("text", "comparison"),
    [
        ("did not exceed X", "LEQ"),
        ("didn't score more than X", "LEQ"),
        ("never fell below X", "GEQ"),
        ("no later than X", "LEQ"),
        ("no older than X", "LEQ"),
        ("no club had more than X", "GT"),
        ("not only scored over X", "GT"),
        ("did not win, but had over X", "GT"),
        ("more than $X", "GT"),
        ("X points or fewer", "LEQ"),
        ("scored X", None),
    ],
)
def test_a_denial_turns_only_its_own_comparison(text, comparison):
    words = [token.text for token in tokenise(text)]
    assert comparison_at(words, words.index("x"), words.index("x") + 1) == comparison


def test_not_every_word_that_ends_in_est_is_a_superlative():
    words = "priciest fastest latest fewest lowest hottest most interest west request harvest contest".split()
    assert list(filter(is_superlative, words)) == words[:7]


@pytest.mark.parametrize(
    ("words", "amount"), [("8 m", 8), ("$8m", 8_000_000), ("2 billion", 2), ("two billion", 2), ("3 thousand", 3000)]
)
def test_a_scale_that_may_be_a_columns_unit_is_left_to_the_column(words, amount):
    table = parse_table("Line,Length (m),Riders,Cost ($bn)\nAsh,31,9400000,1.5\nElm,23,5200000,2.5\n")
    assert [mention.literal.value for mention in link(f"over {words}", table).operands] == [amount]
