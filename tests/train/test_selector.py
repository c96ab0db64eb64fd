import json
import math
import shutil
from dataclasses import replace
from itertools import cycle

import pytest

from engine import SortieError, describe, fill, load_model, parse_table
from engine.annotating.annotation import FALSE, TRIVIAL
from engine.descriptions.rejections import RejectionSelector, load_selector, mark
from engine.descriptions.training_data import Example, Rejection, Snapshot, write_snapshot
from engine.models.catalogue import SHIPPED
from engine.systems.baseline import Phrasebook
from train import Recipe, Run, train_run
from train.sortie import rejections as fitting
from train.sortie.rejections import learn_selector

NOTHING = Snapshot({}, [])
SUBJECTS = ("Shop", "Farm", "Hotel", "School", "Club", "Museum")


def table_of(subject):
    rows = "Ash,30,4,120\nBirch,42,9,310\nCedar,18,6,95\nElm,25,2,480\nFir,61,7,205"
    return parse_table(f"{subject},Price,Age,Visitors\n{rows}")


TABLES = {subject: table_of(subject) for subject in SUBJECTS}
UNSEEN = table_of("Park")


def average(table, column="Price", word="average"):
    return fill(table, f"The {word} {column.lower()} is [ENT1].", {"ENT1": f"AVG(<{column}>)"})


def highest(table, column="Price", word="highest"):
    programme = f"SELECT(<{table.columns[0].name}>, ARGMAX(<{column}>))"
    return fill(table, f"[ENT1] has the {word} {column.lower()}.", {"ENT1": programme})


def rejecting(write, subjects=SUBJECTS, reason=TRIVIAL):
    texts = {key: write(TABLES[key]) for key in subjects}
    return Snapshot(TABLES, [], "", [Rejection(key, getattr(t, "text", t), reason) for key, t in texts.items()])


def accepting(*writers):
    return Snapshot(TABLES, [Example.gold(key, write(table)) for key, table in TABLES.items() for write in writers])


def merit(selector, write, table=UNSEEN):
    assert (description := write(table)).status == "verified"
    return selector.merit(table, description)


@pytest.fixture(autouse=True)
def small_background(monkeypatch):
    monkeypatch.setattr(fitting, "_BACKGROUND_TABLES", 4)


def test_a_kind_that_is_rejected_loses_merit_on_other_tables_and_no_other_kind_does():
    # In one wording alone, it might be the words that people dislike.
    wordings = cycle(["The average price is [ENT1].", "The mean price is [ENT1].", "On average, the price is [ENT1]."])
    selector = learn_selector(
        None, rejecting(lambda table: fill(table, next(wordings), {"ENT1": "AVG(<Price>)"})), NOTHING
    )
    assert -math.inf < merit(selector, average) < -2
    assert merit(selector, lambda table: highest(table, "Age")) == 0

    class Selective(Phrasebook):
        selectors = (selector,)

    def averages(model):
        found = describe(UNSEEN, 8, model=model)
        assert {description.status for description in found} == {"verified"} and len(found) >= 3
        return sum("AVG(<Price>)" in description.proof.claim for description in found)

    assert (averages(Selective()), averages(Phrasebook())) == (0, 1)
    asked = describe(UNSEEN, 3, columns=["Park", "Price"], logic="aggregation", model=Selective())
    assert any("AVG" in description.proof.claim for description in asked)


def test_gold_narrows_a_dislike_to_the_column_or_the_wording_that_earned_it():
    gold = accepting(lambda table: average(table, "Age"), highest)
    selector = learn_selector(None, rejecting(average), gold)
    assert merit(selector, average) < -2 and merit(selector, lambda table: average(table, "Age")) > -0.5
    selector = learn_selector(None, rejecting(lambda table: highest(table, "Age", "greatest")), accepting(highest))
    assert merit(selector, lambda table: highest(table, "Age", "greatest")) < -2 and merit(selector, highest) == 0


def test_one_rejection_bars_its_fact_in_any_words_and_nothing_else():
    shop, one = TABLES["Shop"], rejecting(average, ["Shop"])

    def mean(table):
        return average(table, word="mean")

    selector = learn_selector(None, one, NOTHING)
    assert (selector.weights, merit(selector, average, shop), merit(selector, mean, shop)) == ({}, -math.inf, -math.inf)
    assert merit(selector, average) == merit(selector, highest, shop) == 0
    selector = learn_selector(None, one, accepting(mean))
    assert (merit(selector, average, shop), merit(selector, mean, shop)) == (-math.inf, 0)


@pytest.mark.parametrize("text", ["The average price is 99.", "Prices tend to be about 99 on average, they say."])
def test_a_false_sentence_says_nothing_against_its_kind(text):
    assert learn_selector(None, rejecting(lambda table: text, reason=FALSE), NOTHING).weights == {}


def test_a_later_run_adds_to_a_selector_counts_nothing_twice_and_forgets_what_was_retracted(tmp_path):
    first = rejecting(average, SUBJECTS[:3])
    for name, content in (selector := learn_selector(None, first, NOTHING)).files().items():
        (tmp_path / name).write_bytes(content)
        assert b"price" not in content.lower()
    base = load_selector(tmp_path)
    assert (base.weights, base.tolerance, base.evidence) == (selector.weights, selector.tolerance, selector.evidence)
    assert (
        learn_selector(base, first, NOTHING).weights == learn_selector(base, NOTHING, NOTHING).weights == base.weights
    )
    assert merit(learn_selector(base, rejecting(average, SUBJECTS[3:]), NOTHING), average) < merit(base, average) < 0
    marks = [mark(TABLES[found.table_id], found.text) for found in first.rejections]
    fewer = learn_selector(base, NOTHING._replace(retracted=marks[:2]), NOTHING)
    assert [merit(fewer, average, TABLES[key]) for key in SUBJECTS[:3]] == [0, 0, -math.inf]
    assert learn_selector(base, NOTHING._replace(retracted=marks), NOTHING) is None
    assert learn_selector(base, NOTHING, accepting(average)) is None


def test_a_run_on_one_rejection_takes_that_sentence_away_and_hands_its_selector_on(tmp_path, brief_teaching):
    shop = TABLES["Shop"]
    before = [description.text for description in describe(shop)]
    recipe = Recipe(base="sortie", steps=3, batch_size=2, invented_tables=1, generated_per_table=4)
    snapshot = write_snapshot(rejecting(lambda table: before[1], ["Shop"]), tmp_path)
    train_run(run := Run.create(recipe, snapshot=snapshot, name="picky"))
    figures = {"rejected": 1, "checked": 1, "offered_before": 1, "offered_after": 0, "known": 1}
    assert run.progress["selector"] == figures
    assert json.loads((run.model / "sortie.json").read_bytes())["card"]["selector"] == figures
    after = describe(shop, model="picky")
    assert {description.status for description in after} == {"verified"}
    texts = {description.text for description in after}
    assert before[1] not in texts and len(texts & set(before)) >= 2
    assert [found.text for found in describe(UNSEEN, model="picky")] == [found.text for found in describe(UNSEEN)]

    gold = write_snapshot(Snapshot({"park": UNSEEN}, [Example.gold("park", highest(UNSEEN))]), tmp_path)
    train_run(later := Run.create(replace(recipe, base="picky"), snapshot=gold, name="later"))
    assert (later.progress["selector"]["rejected"], later.progress["selector"]["known"]) == (0, 1)
    assert before[1] not in [description.text for description in describe(shop, model="later")]
    train_run(plain := Run.create(recipe, snapshot=gold, name="plain"))
    assert load_selector(plain.model) is None and "selector" not in plain.progress


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("taste.json", b'{"format": 2}', "Upgrade"),
        ("taste.json", b'{"format": 1, "tolerance": NaN}', "damaged"),
        ("taste.json", b"[]", "damaged"),
        ("taste.json", None, "damaged"),
        ("taste.safetensors", b"\x80\x04pickled", "damaged"),
        ("taste.safetensors", (SHIPPED / "model.safetensors"), "damaged"),
    ],
    ids=["newer", "no number", "no object", "missing", "pickle", "other weights"],
)
def test_a_damaged_or_newer_selector_is_refused(tmp_path, name, content, message):
    shutil.copytree(SHIPPED, folder := tmp_path / "model")
    files = RejectionSelector({1: 0.5}, 0.2, {}).files()
    for file, written in {**files, name: content}.items():
        if written:
            (folder / file).write_bytes(written if isinstance(written, bytes) else written.read_bytes())
    with pytest.raises(SortieError, match=message):
        load_model(folder)
