from dataclasses import replace

import pytest

from engine import fill
from engine.evaluation.accuracy import score
from engine.evaluation.cards import read_card
from engine.evaluation.comparison import ComparedGold, ModelComparison, compare_models, held_out_gold, training_gold
from engine.tables.table import fingerprint
from tests.made_models import BEST, best, finished_run, gold_snapshot, league, spoil


def scripted(outcomes, repeats=1):
    """Each outcome is a table's: whether the first model is right, and whether the second is."""
    gold, pairs = gold_snapshot(len(outcomes)), []
    for example, outcome in zip(gold.examples, outcomes, strict=True):
        table = gold.tables[example.table_id]
        wrong = fill(table, BEST, {"ENT1": "SELECT(<Team>, ARGMIN(<Score>))", "ENT2": "MAX(<Score>)"})
        pairs += [tuple(score(table, example, best(table) if right else wrong) for right in outcome)] * repeats
    return ModelComparison("old", "new", ComparedGold(gold, True), pairs)


@pytest.mark.parametrize(
    ("outcomes", "repeats", "verdict", "p"),
    [
        ([(0, 1)] * 6, 1, "better", 2 / 64),
        ([(1, 0)] * 7 + [(1, 1)] * 3, 1, "worse", 2 / 128),
        # Many sentences of a few tables are still few tables.
        ([(0, 1)] * 5, 40, "too few to tell", 2 / 32),
        ([(1, 1)], 1, "too few to tell", 1),
        ([(0, 1), (1, 0), (1, 1), (0, 0)] * 5, 1, "no clear difference", 1),
    ],
)
def test_the_verdict_rests_on_tables(outcomes, repeats, verdict, p):
    found = scripted(outcomes, repeats)
    assert (found.verdict, found.measures["entities"].p) == (verdict, pytest.approx(p))


def test_the_figures_and_the_differences():
    found = scripted([(0, 1)] * 6 + [(1, 0)] + [(1, 1)] * 3)
    entities, sentences = found.measures["entities"], found.measures["sentences"]
    assert (entities.total, entities.right, sentences.total, sentences.right) == (20, (14, 19), 10, (4, 9))
    low, high = entities.gain.interval
    assert -0.1 < low < entities.gain.value == 0.25 < high <= 0.5
    assert [entry["table"] for entry in found.to_json()["differences"]] == [f"League {n}" for n in (6, *range(6))]


def test_a_spoilt_model_is_found_worse(home):
    spoil(finished_run(home, "poor"))
    found = compare_models("sortie", "poor", ComparedGold(gold_snapshot(7), True))
    assert (found.verdict, found.measures["entities"].right[0]) == ("worse", 14)
    assert compare_models("sortie", "poor", training_gold(gold_snapshot(1, "train"))).verdict == "training fit"


def test_held_out_gold_is_on_tables_that_neither_model_trained_on(home):
    figures = {"checked_on": "gold", "kept_best": True}
    finished_run(home, "one", card={"gold_tables": [fingerprint(league(0))], "figures": figures})
    finished_run(home, "two", card={"gold_tables": [fingerprint(league(n).with_title("Other")) for n in (1, 3)]})
    finished_run(home, "old", card={})
    snapshot = gold_snapshot(5)
    snapshot.examples[3:] = [replace(example, split="train") for example in snapshot.examples[3:]]

    def held_out(*names, any_split=False):
        gold = held_out_gold(snapshot, [read_card(name) for name in names], any_split)
        return "".join(example.table_id for example in gold.snapshot.examples), " ".join(gold.notes)

    assert held_out("sortie") == ("012", "")
    assert held_out("one", "two")[0] == "2"
    assert "2 sentences" in (notes := held_out("one", "two")[1]) and "favours it" in notes
    assert held_out("one", "two", any_split=True)[0] == "24"
    tables, notes = held_out("sortie", "old", any_split=True)
    assert tables == "012" and "old does not list" in notes
