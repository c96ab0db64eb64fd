import gzip
import json
import zipfile
from random import Random

import pytest

from engine import SortieError, fill
from engine.descriptions.training_data import read_snapshot
from engine.models.common.scene import Scene
from engine.models.symbolic.grammar import ALL_SYMBOLS, Grammar
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.writer import Writer
from train import Recipe
from train.datasets import load
from train.examples.corpus import labelled_corpus
from train.examples.generated import generate, typed_families
from train.examples.invented import invent_table
from train.examples.weak_labels import weak_examples
from train.loop.training_set import batches
from train.recipes import load_recipe
from train.sortie.objective import parsed

GRID = [["club", "goals"], ["reds", "9"], ["blues", "4"], ["greens", "6"]]
SENTENCE = "reds had the most goal"


def write_data(folder, packed):
    (nlg := folder / "logicnlg" / "all_csv").mkdir(parents=True)
    ids = {"train": ["1.html.csv", "2.html.csv"], "val": ["3.html.csv"], "test": ["4.html.csv"]}
    with zipfile.ZipFile(nlg.with_suffix(".zip"), "w") as archive:
        for split, names in ids.items():
            (nlg.parent / f"{split}_lm.json").write_text(
                json.dumps({name: [[SENTENCE, [0], "cup", ""]] for name in names})
            )
            for name in names:
                (nlg / name).write_text(text := "\n".join(map("#".join, GRID)))
                archive.writestr(f"all_csv/{name}", text)
    if packed:
        nlg.rename(folder / "unused")
    (folder / "logic2text").mkdir()
    for split, names in {"train": ["3", "5", "5"], "valid": ["2"], "test": ["6"]}.items():
        common = {"topic": "cup", "sent": SENTENCE, "logic_str": "f", "table_header": GRID[0], "table_cont": GRID[1:]}
        content = json.dumps([{"url": f"all_csv/{name}.html.csv", **common} for name in names]).encode()
        (folder / "logic2text" / f"{split}.json{'.gz' * packed}").write_bytes(
            gzip.compress(content) if packed else content
        )


@pytest.mark.parametrize("packed", [False, True])
def test_loaders_read_the_publishers_formats(tmp_path, packed):
    write_data(tmp_path, packed)
    (entry,) = load("logicnlg", tmp_path, "validation")
    assert (entry.table_id, entry.title, entry.grid, entry.sentences) == ("3.html.csv", "cup", GRID, [SENTENCE])
    assert [(entry.table_id, entry.forms) for entry in load("logic2text", tmp_path, "train")] == [
        ("3.html.csv", ["f"]),
        ("5.html.csv", ["f", "f"]),
    ]
    assert load("logic2text", tmp_path, "test")[0].table().column("goals").type == "number"


def test_missing_and_malformed_data_are_named(tmp_path):
    with pytest.raises(SortieError, match="train_lm.json is missing"):
        load("logicnlg", tmp_path, "train")
    write_data(tmp_path, False)
    (tmp_path / "logic2text" / "train.json").write_text("[{}]")
    with pytest.raises(SortieError, match="not in Logic2Text's format: it lacks 'url'"):
        load("logic2text", tmp_path, "train")


def test_no_data_sets_held_out_tables_are_trained_on(tmp_path):
    write_data(tmp_path, False)
    corpus = read_snapshot(labelled_corpus(Recipe(datasets=["logicnlg", "logic2text"]), tmp_path, lambda *_: None))
    assert set(corpus.tables) == {"logicnlg/1.html.csv", "logic2text/5.html.csv"}
    assert not read_snapshot(
        labelled_corpus(Recipe(datasets=["logicnlg"], exclude_titles=["cup"]), tmp_path, lambda *_: None)
    ).examples


def test_a_subject_is_sometimes_left_as_words(orchards):
    masked, typed = weak_examples("t", orchards, "Elm Rise has 80 trees.", "logicnlg", 5, Random(0))
    assert (masked.template, masked.style) == ("[ENT1] has [ENT2] trees.", "logicnlg")
    assert (typed.template, typed.style) == ("Elm Rise has [ENT1] trees.", None)
    assert typed.suites == [{"ENT1": 'SELECT(<Trees>, ARGWHERE(<Orchard>, EQ("Elm Rise")))'}]


def test_a_sentence_whose_logic_no_programme_explains_is_left_out(orchards):
    assert list(weak_examples("t", orchards, "Ash Farm has the best view.", "logicnlg", 5, Random(0))) == []


def test_generated_examples_run_and_can_be_learnt():
    random, grammar, count = Random(0), Grammar(ALL_SYMBOLS), 0
    for table in (invent_table(random) for _ in range(40)):
        for example in generate("t", table, 15, random):
            description = fill(table, example.template, example.suites[0], list(example.suites[0]))
            assert {slot.name: slot.outcome.text for slot in description.slots} == example.entities
            assert description.order == list(example.suites[0])
            assert all(
                grammar.is_writable(parsed(text), Scene.of(table, example.template))
                for text in example.suites[0].values()
            )
            count += 1
    assert count > 500


@pytest.mark.parametrize("family", typed_families(), ids=lambda family: family.name)
def test_every_typed_wording_gives_a_template(family):
    random = Random(0)
    tables = [invent_table(random) for _ in range(60)]
    for wording in family.wordings:
        drafts = (Writer(table, random, Tier.LOOSE).draft(family, wording) for table in tables * 10)
        assert any(draft and draft.programmes for draft in drafts), wording.text


def test_batches_cover_each_example_once_a_pass():
    stream = batches(range(12), [n % 5 for n in range(12)], 4, "seed")
    assert sorted(index for _ in range(3) for index in next(stream)) == list(range(12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stepz = 1", "no setting"),
        ('steps = "many"', "type int"),
        ("steps = 0", "at least 1"),
        ("steps = 1", "needs a `base`"),
        ("=", "not valid TOML"),
    ],
)
def test_bad_recipes(tmp_path, text, cause):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(SortieError, match=cause):
        load_recipe(tmp_path / "recipe.toml")
