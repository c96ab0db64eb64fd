from random import Random

import pytest
import torch

from engine import fill
from engine.language.execution.choices import draw_choices, opened
from engine.language.parser import parse
from engine.models.folder import backbone_class
from engine.models.symbolic.network import SortieNetwork
from engine.tables.reader import parse_table
from train import Recipe, load_recipe
from train.cuda_check.bench import write_random_backbone
from train.datasets import Entry
from train.examples.jobs import Search
from train.examples.weak_labels import whole_example
from train.loop.team import Team
from train.recipes import built_in_recipes
from train.sortie.objective import Lessons, Trainer

GRID = [
    ["club", "town", "goals"],
    ["reds", "ely", "19"],
    ["blues", "ely", "12"],
    ["greens", "rye", "31"],
    ["tans", "rye", "26"],
]
CLUBS = parse_table("\n".join(map(",".join, GRID)), "cup")


def example(sentence):
    return whole_example("t", CLUBS, sentence, "logicnlg", 5, None)


def sentences_of(found):
    """What its first suite can come to, whichever rows are chosen."""
    trees = {name: opened(parse(text)) for name, text in found.suites[0].items()}
    return {fill(CLUBS, found.template, draw_choices(CLUBS, trees, Random(seed)).programmes).text for seed in range(40)}


def test_a_number_that_no_programme_gives_is_a_slot_in_no_suite():
    found = example("after 777 fans came , greens had the most goals")
    assert (found.template, found.style) == ("after [ENT1] fans came , [ENT2] had the most goals", "logicnlg")
    assert found.suites[0] == {"ENT2": "SELECT(<club>, ARGMAX(<goals>))"}


def test_a_number_that_a_programme_tests_against_stays():
    found = example("3 clubs had more than 15 goals")
    assert found.template == "[ENT1] clubs had more than 15 goals"
    assert fill(CLUBS, found.template, found.suites[0]).text == "3 clubs had more than 15 goals"


@pytest.mark.parametrize("sentence", ["every club scored", "reds had the loudest fans"])
def test_a_sentence_with_no_usable_suite_still_teaches_the_writer(sentence):
    assert (example(sentence).style, example(sentence).suites) == ("logicnlg", [])


def test_a_comparison_is_true_whichever_rows_are_chosen():
    goals, written = {row[0]: int(row[2]) for row in GRID[1:]}, sentences_of(example("tans had more goals than blues"))
    assert len(written) > 3
    assert all(goals[text.split()[0]] > goals[text.split()[-1]] for text in written)


def test_subjects_that_share_a_value_are_chosen_among_its_rows():
    pairs = {"ely": {"reds", "blues"}, "rye": {"greens", "tans"}}
    written = [text.split() for text in sentences_of(example("reds and blues are both from the town ely"))]
    assert len(written) > 1
    assert all({words[0], words[2]} == pairs[words[-1]] for words in written)


def test_every_sentence_is_learnt_on_its_own_columns(tmp_path):
    texts = ["greens had the most goals", "every town has a club", "the cup drew 777 fans"]
    entry = Entry("t", "cup", GRID, texts, columns=[[], [1], []])
    table, examples = Search("t", entry, "logicnlg", "train", 5, "", every_sentence=True, given_columns=True).run()
    folder = write_random_backbone(tmp_path, "bart", texts)
    network = SortieNetwork(backbone_class("pretrained").create([], name=str(folder)), 16)
    lessons = Lessons(network, {"t": table}, examples, 5, teaches_every_template=True)
    seen = [([column.name for column in lessons[at].scene.table.columns], bool(lessons[at].script)) for at in range(3)]
    assert seen == [(["club", "goals"], True), (["town"], False), (GRID[0], False)]
    trainer = Trainer(network, lessons, Recipe(batch_size=3, micro_batch_size=2), Team("fp32"))
    template, _, programme = trainer.step(trainer[[1, 2, 0]], 1, 1)
    assert template > 1 and programme > 1
    assert torch.equal(trainer.suite_weights.sum(1).round(), torch.tensor([1.0, 0, 0]))


def test_the_papers_recipes_teach_every_sentence_and_the_baseline_has_as_large_a_budget():
    recipes = {name: load_recipe(name) for name in built_in_recipes()}
    papers = [own for own in recipes.values() if own.system == "sortie" and own.backbone.get("kind") == "pretrained"]
    assert len(papers) == 10 and all(own.every_sentence and own.given_columns for own in papers)
    sortie, plain = recipes["bart-base-logicnlg"], recipes["plain-bart-base"]
    differences = {name for name, _ in sortie.backbone.items() ^ plain.backbone.items()}
    assert differences == {"context", "filling_context", "beams"}
    assert sortie.backbone["context"] + sortie.backbone["filling_context"] <= plain.backbone["context"]
    assert all(getattr(sortie, name) == getattr(plain, name) for name in ("steps", "batch_size", "learning_rate"))
