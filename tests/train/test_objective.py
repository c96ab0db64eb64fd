from dataclasses import replace

import pytest
import torch

from engine import SortieError, describe, fill, load_model
from engine.descriptions.training_data import Example, Snapshot, write_snapshot
from engine.evaluation.accuracy import entity_accuracy
from engine.language.parser import parse
from engine.models.common.scene import Scene
from engine.models.compact.backbone import CompactBackbone
from engine.models.symbolic.network import SortieNetwork
from train import Recipe, Run, train_run
from train.sortie.objective import Lessons, Objective, moved_weights, self_contained

SIZES = {"width": 32, "layers": 1, "writer_width": 16, "words": 200, "outputs": 200}
TEMPLATE = "[ENT1] is the orchard with [ENT2] trees, the fewest."
SUITES = [
    {"ENT2": "MIN(<Trees>)", "ENT1": "SELECT(<Orchard>, ARGWHERE(<Trees>, EQ([ENT2])))"},
    {"ENT1": "SELECT(<Orchard>, ARGMIN(<Trees>))", "ENT2": "MIN(<Trees>)"},
]


@pytest.fixture
def example(orchards):
    return replace(Example.gold("t", fill(orchards, TEMPLATE, SUITES[0]), "plain"), suites=SUITES)


@pytest.fixture
def network(orchards):
    torch.manual_seed(0)
    return SortieNetwork(CompactBackbone.create([(Scene.of(orchards, TEMPLATE), True)], **SIZES), 16).eval()


def test_suite_weights_start_equal_wait_for_m0_and_then_move_towards_the_likelier_suite():
    recipe, likelihoods = Recipe(alpha=0.9, m0=3), torch.tensor([[0.03, 0.01, 0], [0.5, 0, 0]]).log()
    first = moved_weights(torch.zeros(2, 3), likelihoods, recipe, step=2)
    assert first.tolist() == [[0.5, 0.5, 0], [1, 0, 0]]
    second = moved_weights(first, likelihoods, recipe, step=3)
    assert second[0].tolist() == pytest.approx([0.9 * 0.5 + 0.1 * 0.75, 0.9 * 0.5 + 0.1 * 0.25, 0])
    assert moved_weights(second, likelihoods, recipe, step=4)[0, 0] == pytest.approx(0.9 * 0.525 + 0.075)


def test_without_self_adaptive_training_the_gradient_is_that_of_the_marginal_likelihood(network, orchards, example):
    lesson = Lessons(network, {"t": orchards}, [example], 5)[0]
    losses, _ = (objective := Objective(network, Recipe(ablation="self")))(
        objective.collate([lesson]), torch.zeros(1, 5), 1
    )
    scripts = network.collate_scripts([lesson.scene], [lesson.script])
    marginal = sum(network.log_likelihoods(network.encode([lesson.scene]), scripts)).logsumexp(0)
    watched = [network.scheduler.query.weight, network.programmer.reserved]
    for found, wanted in zip(
        torch.autograd.grad(losses.schedule + losses.programme, watched),
        torch.autograd.grad(-marginal, watched),
        strict=True,
    ):
        assert torch.allclose(found, wanted, atol=1e-6)


def test_a_suite_that_cannot_be_written_is_dropped_and_beta_bounds_the_rest(network, orchards, example):
    unwritable = {"ENT1": '"nowhere to be seen"', "ENT2": "1"}
    examples = [replace(example, suites=suites) for suites in ([unwritable], [unwritable, *SUITES], SUITES * 4)]
    lessons = Lessons(network, {"t": orchards}, examples, 5)
    assert (lessons[0], lessons[1].script.order.suites, lessons[2].script.order.suites) == (None, 2, 5)


def test_suites_that_begin_alike_share_turns_and_score_as_they_would_alone(network, orchards, example):
    least, named = SUITES[0].values()
    suites = [
        SUITES[0],
        {"ENT2": least, "ENT1": SUITES[1]["ENT1"]},
        {"ENT2": "SELECT(<Trees>, ARGMIN(<Trees>))", "ENT1": named},  # the same value from the same column
        {"ENT2": "COUNT(<Trees>)", "ENT1": named},
        SUITES[1],
    ]

    def scored(*groups):
        lessons = Lessons(network, {"t": orchards}, [replace(example, suites=group) for group in groups], 5)
        scenes, scripts, _ = zip(*(lessons[at] for at in range(len(groups))), strict=True)
        return scripts, torch.stack(
            network.log_likelihoods(network.encode(scenes), network.collate_scripts(scenes, scripts))
        )

    (script, _), together = scored(suites, suites[::-1])
    assert script.turns.tolist() == [0, 1, 0, 2, 3, 1, 4, 5, 6, 7]
    alone = torch.cat([scored([suite])[1] for suite in (*suites, *suites[::-1])], 1)
    assert torch.allclose(together, alone, atol=1e-4)


def test_the_number_of_tensor_operations_does_not_grow_with_the_batch(network, orchards, example):
    lesson = Lessons(network, {"t": orchards}, [example], 5)[0]

    class Counting(torch.overrides.TorchFunctionMode):
        calls = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            self.calls += 1
            return function(*args, **kwargs or {})

    def calls(size):
        with Counting() as mode:
            (objective := Objective(network, Recipe()))(objective.collate([lesson] * size), torch.zeros(size, 5), 1)
        return mode.calls

    assert calls(40) == calls(2) > 0


def test_without_scheduling_computed_slots_are_written_out_and_choices_are_not():
    programmes = {"ENT3": "SELECT(<A>, 2)", "ENT2": "MAX(<B>)", "ENT1": "DIFF([ENT2], SUM([ENT3], [ENT2]))"}
    found = self_contained({name: parse(text) for name, text in programmes.items()})
    assert str(found["ENT1"]) == "DIFF(MAX(<B>), SUM([ENT3], MAX(<B>)))"


@pytest.mark.parametrize(
    ("ablation", "order", "programme"),
    [
        ("", ["ENT2", "ENT1"], SUITES[0]["ENT1"]),
        ("self", ["ENT2", "ENT1"], SUITES[0]["ENT1"]),
        ("scheduling", ["ENT1", "ENT2"], "SELECT(<Orchard>, ARGWHERE(<Trees>, EQ(MIN(<Trees>))))"),
        ("symbolic", ["ENT2", "ENT1"], None),
        ("both", ["ENT1", "ENT2"], None),
    ],
)
def test_each_ablation_learns_saves_and_describes_in_its_own_way(
    orchards, example, tmp_path, ablation, order, programme
):
    snapshot = write_snapshot(Snapshot({"t": orchards}, [replace(example, suites=SUITES[:1])]), tmp_path)
    backbone = {"kind": "compact", **SIZES}
    recipe = Recipe(backbone=backbone, width=32, steps=70, batch_size=2, learning_rate=1e-2, ablation=ablation)
    train_run(Run.create(recipe, snapshot=snapshot, name="trial"))
    found = describe(orchards, template=TEMPLATE, model="trial")[0]
    assert (found.text, list(found.order)) == (fill(orchards, TEMPLATE, SUITES[0]).text, order)
    assert found.programmes["ENT1"] == programme if programme else found.slots[0].is_choice
    assert load_model("trial").name.startswith("sortie") is (ablation in ("", "self"))
    (scored,) = entity_accuracy(load_model("trial"), Snapshot({"t": orchards}, [example]))
    assert (scored.right, scored.slots) == (2, 2)


def test_a_part_cannot_be_taken_out_of_a_trained_model():
    run = Run.create(Recipe(base="sortie", ablation="symbolic", invented_tables=1, generated_per_table=2))
    with pytest.raises(SortieError, match="needs a new model"):
        train_run(run)
