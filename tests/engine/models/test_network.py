from random import Random

import numpy as np
import pytest
import torch

from engine import SortieError, parse_table
from engine.language.checker import check
from engine.language.execution.choices import opened
from engine.language.parser import parse
from engine.models.common.scene import MAX_CELLS, MAX_COLUMNS, Scene
from engine.models.compact.backbone import CompactBackbone
from engine.models.compact.vocabulary import Vocabulary, render, template_tokens
from engine.models.compact.writer import _from_nucleus
from engine.models.folder import load_network, save_network
from engine.models.symbolic.filling import fill_scenes
from engine.models.symbolic.grammar import ALL_SYMBOLS, NEED_NUMBERS, Grammar, Partial
from engine.models.symbolic.heads import Context, Programmer
from engine.models.symbolic.network import SortieNetwork
from engine.models.symbolic.scripts import Resolved

TEMPLATE = "[ENT1] orchards in the East have over 100 trees, like [ENT2]."
STEPS = [
    Resolved(1, parse("SELECT(<Orchard>, 3)"), "Cold Comfort"),
    Resolved(0, parse('COUNT(FILTER(SELECT(<Trees>, ARGWHERE(<Valley>, EQ("East"))), GT(100)))'), "2"),
]


@pytest.fixture
def network(orchards):
    torch.manual_seed(0)
    vocabulary = Vocabulary.build([(Scene.of(orchards, TEMPLATE), True)], 100, 100)
    return SortieNetwork(CompactBackbone(vocabulary, 16, 1, 16), 24).eval()


@pytest.mark.parametrize(
    "programme",
    [str(STEPS[1].programme), "SELECT(<Orchard>, 3)", 'ONLY(FILTER(<Valley>, NEQ("North")))', "ROUND([ENT2], 2)"],
)
def test_programmes_round_trip_through_symbols_that_the_mask_allows(orchards, programme):
    grammar, scene, partial = Grammar(ALL_SYMBOLS), Scene.of(orchards, TEMPLATE), Partial()
    for action, need in grammar.actions(parse(programme), scene):
        assert action.source or grammar.masks[NEED_NUMBERS[need], action.at]
        partial = grammar.advance(partial, action, scene)
    assert partial.tree == opened(parse(programme))


def likelihoods(network, *pairs, temperature=0):
    """Each pair is a scene and its suites."""
    scenes = [scene for scene, _ in pairs]
    scripts = network.collate_scripts(scenes, [network.script(*pair) for pair in pairs])
    return torch.stack(network.log_likelihoods(network.encode(scenes), scripts, temperature))


@pytest.mark.parametrize("programme", ["MAX(<Valley>)", "MAX(UNIQUE(<Valley>))", "FILTER(<Valley>, GT(1))"])
def test_the_mask_forbids_ordering_text(network, orchards, programme):
    scene = Scene.of(orchards, TEMPLATE)
    assert not network.grammar.is_writable(parse(programme), scene)
    encoded, steps = network.encode([scene]), network.grammar.actions(parse(programme), scene)
    needs = torch.tensor([[NEED_NUMBERS[need] for _, need in steps]])
    allowed = network.allowed(encoded, torch.tensor([0]), torch.ones(1, 2, dtype=torch.bool), needs)[0]
    assert not all(allowed[at, network.offsets(encoded)[a.source] + a.at] for at, (a, _) in enumerate(steps))


def test_the_mask_forbids_unresolved_slots(network, orchards):
    suite = [Resolved(1, parse("SUM([ENT1], 1)"), "")]
    assert likelihoods(network, (Scene.of(orchards, TEMPLATE), [suite]))[1].item() < -5000


@pytest.mark.parametrize("seed", range(6))
def test_even_an_untrained_programmer_writes_only_well_formed_programmes(network, orchards, seed):
    torch.manual_seed(seed)
    torch.nn.init.normal_(network.programmer.reserved, std=2)
    description = fill_scenes(network, [Scene.of(orchards, TEMPLATE)], Random(0), 8, "test")[0].description
    written = [slot for slot in description.slots if slot.programme]
    assert written
    for slot in written:
        check(parse(slot.programme), orchards, dict.fromkeys(description.order[: description.order.index(slot.name)]))
        assert sum(slot.schedule.values()) == pytest.approx(1)


@pytest.mark.parametrize("ablation", ["", "symbolic", "scheduling", "both"])
def test_a_batch_scores_each_suite_as_it_would_alone(network, orchards, ablation):
    network = SortieNetwork(network.backbone, 24, ablation=ablation).eval()
    other = Scene.of(parse_table("Pet,Age\nRex,3\nTom,5\n"), "The oldest is [ENT1].")
    pairs = [(other, [[Resolved(0, parse("MAX(<Age>)"), "5")]]), (Scene.of(orchards, TEMPLATE), [STEPS, STEPS[::-1]])]
    alone = [likelihoods(network, (scene, [suite])) for scene, suites in pairs for suite in suites]
    assert torch.allclose(likelihoods(network, *pairs), torch.cat(alone, 1), atol=1e-4)


@pytest.mark.parametrize(("temperature", "reaches_the_scheduler"), [(0, False), (1.0, True)])
def test_gumbel_passes_the_programmers_gradient_to_the_schedulers_choice(
    network, orchards, temperature, reaches_the_scheduler
):
    likelihoods(network.train(), (Scene.of(orchards, TEMPLATE), [STEPS]), temperature=temperature)[1].sum().backward()
    gradient = network.scheduler.query.weight.grad
    assert (gradient is not None and bool(gradient.any())) is reaches_the_scheduler


def test_columns_and_the_title_are_pointers_that_carry_to_another_table(orchards):
    tokens = template_tokens(Scene.of(orchards, "in orchard survey, [ENT1] orchards share a valley"))
    other = parse_table("Ferry,Owner\na,b\nc,d\n", "The Fleet")
    assert render(tokens[:-1], other, [0, 1]) == "In The Fleet, [ENT] ferries share an owner."


def test_a_scene_is_bounded_and_keeps_the_columns_that_are_named():
    header = ",".join(f"field{'x' * n}" for n in range(60)) + ",Rainfall"
    table = parse_table("\n".join([header, *(",".join([f"word {row}"] * 60) + f",{row}" for row in range(300))]))
    scene = Scene.of(table, "The highest rainfall is [ENT1].")
    assert 60 in scene.columns
    assert len(scene.operands) <= MAX_COLUMNS + MAX_CELLS


def test_a_saved_model_scores_the_same(network, orchards, tmp_path):
    network.add_symbols(['"gale"'])
    save_network(network, tmp_path / "m", {"steps": 1})
    loaded, card = load_network(tmp_path / "m")
    arguments = Scene.of(orchards, TEMPLATE), [STEPS]
    assert card == {"steps": 1}
    assert torch.equal(likelihoods(loaded, arguments), likelihoods(network, arguments))


@pytest.mark.parametrize("name", ["sortie.json", "vocabulary.json", "model.safetensors"])
def test_a_damaged_folder_gets_one_message(network, tmp_path, name):
    save_network(network, tmp_path / "m", {})
    (tmp_path / "m" / name).write_text("{}")
    with pytest.raises(SortieError, match="damaged or incomplete"):
        load_network(tmp_path / "m")


def test_a_programme_written_a_symbol_at_a_time_gets_the_scores_that_training_gives():
    torch.manual_seed(0)
    programmer, written = Programmer(8, 5), torch.randint(9, (3, 4))
    context = Context(torch.randn(3, 8), torch.randn(3, 6, 8), torch.rand(3, 6) < 0.8, torch.randn(3, 4, 8))
    allowed = torch.rand(3, 5, 9) < 0.7
    whole, progress, kept = programmer(context, written, allowed), programmer.start(context), torch.tensor([2, 0])
    assert torch.allclose(programmer.following(progress, allowed[:, :1]), whole[:, 0], atol=1e-5)
    progress = progress.rows(kept)
    for at in range(1, 5):
        progress = programmer.advance(progress, written[kept, at - 1])
        assert torch.allclose(programmer.following(progress, allowed[kept, at, None]), whole[kept, at], atol=1e-5)


def test_tokens_are_drawn_in_proportion_and_only_from_the_nucleus():
    probabilities = np.tile(np.float32([0.01, 0.24, 0, 0.6, 0.03, 0.12]), (960, 1))
    drawn = _from_nucleus(probabilities, np.linspace(0, 1, 960, endpoint=False, dtype=np.float32))
    assert np.bincount(drawn, minlength=6).tolist() == pytest.approx([0, 240, 0, 600, 0, 120], abs=1)
    assert set(drawn.tolist()) == {1, 3, 5}
