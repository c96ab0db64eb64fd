import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import engine
from engine import SortieError, parse_table
from engine.models.generators.design import ABLATIONS, Design
from engine.models.generators.folder import base_class, load_generator, save_generator
from engine.models.generators.infusing import Chooser
from engine.models.generators.layers import DecoderLayer
from engine.models.generators.network import Gaussian, GeneratorNetwork
from engine.models.generators.selector import Selector, SmallEncoder
from engine.models.generators.words import (
    END,
    SEPARATOR,
    UNKNOWN,
    Vocabulary,
    as_a_sentence,
    fields_of,
    ids_of,
    split,
    text_of,
)
from train.cuda_check.bench import FAMILIES, write_random_backbone

SENTENCES = [["the orchard with the most tree is in the valley"]]
NATIONS = parse_table("Nation,Medals\nUnited States,12\nSão Tomé,3\n", "The Games")


def network_of(tmp_path, family="field-infusing", system="dcved", ablation=""):
    torch.manual_seed(0)
    if family in FAMILIES:
        base = base_class("pretrained").create(
            [], name=str(write_random_backbone(tmp_path / family, family)), context=64
        )
    else:
        switches = dict.fromkeys(family.split()[1:], True)
        base = base_class("field-infusing").create(SENTENCES, width=32, layers=1, **switches)
    return GeneratorNetwork(base, Design(system, ablation, 4)).eval()


def test_words_are_split_as_the_data_sets_have_them_and_joined_again():
    assert split("Bo's 1,200 goals, in [ENT], 3,4") == ["Bo", "'s", "1,200", "goals", ",", "in", "[ENT]", ",", "3,4"]
    assert as_a_sentence("bo 's goals , in all") == "Bo's goals, in all."


def test_unknown_words_are_copied_with_their_capitals_and_as_lemmas():
    vocabulary = Vocabulary.build([["the", "has", "medal"]], 10)
    fields = fields_of(NATIONS, vocabulary, 100)
    ids = ids_of("the united state has 12 medal são tomé", fields, vocabulary)
    assert text_of(ids, fields, vocabulary) == "the United State has 12 medal São Tomé"
    assert ids_of("narnia", fields, vocabulary) == [UNKNOWN]


def test_a_cell_is_never_taken_for_a_mark():
    fields = fields_of(parse_table("A,B\n[SEP],<end>\n[ENT],x\n"), vocabulary := Vocabulary.build([], 0), 100)
    assert min(fields.array[:, 1]) >= len(vocabulary)


def test_a_long_table_is_cut_at_a_row():
    table = parse_table("Name,Size\n" + "".join(f"item {n},{n}\n" for n in range(500)))
    assert len(fields_of(table, Vocabulary.build([], 0), 21).array) == 2 + 6 * 3


def test_the_divergence_is_that_of_torch():
    mean, log_variance = torch.randn(3, 5), torch.randn(3, 5)
    normal = torch.distributions.Normal
    wanted = torch.distributions.kl_divergence(normal(mean, (log_variance / 2).exp()), normal(0, 1)).sum(1)
    assert torch.allclose(Gaussian(mean, log_variance).divergence(), wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("system", "ablation", "terms"),
    [
        ("plain", "", {"sentence"}),
        ("cvae", "", {"sentence", "divergence"}),
        ("dcved", ABLATIONS[2], {"sentence", "divergence"}),
        ("dcved", "mediator", {"sentence", "divergence", "confounders"}),
        ("dcved", "confounders", {"sentence", "divergence", "mediators"}),
        ("dcved", "", {"sentence", "divergence", "mediators", "confounders"}),
    ],
)
def test_each_design_has_just_its_terms_and_trains_all_its_weights(tmp_path, orchards, system, ablation, terms):
    network = network_of(tmp_path, system=system, ablation=ablation).train()
    found = network.terms(
        network.collate([network.pair(orchards, "the most tree is 300", "", ["300"], ["valley"])])
    )._asdict()
    assert {name for name, term in found.items() if name != "right" and term > 0} == terms
    sum(found[name] for name in terms).sum().backward()
    assert [name for name, weights in network.named_parameters() if weights.grad is None] == []


def test_only_a_cvaes_posterior_sees_the_table(tmp_path, orchards):
    def divergences(system):
        network = network_of(tmp_path, system=system)
        return network.terms(
            network.collate([network.pair(t, "the most", "", [], []) for t in (orchards, NATIONS)])
        ).divergence.tolist()

    (a, b), (c, d) = divergences("dcved"), divergences("cvae")
    assert a == pytest.approx(b) and c != pytest.approx(d)


@pytest.mark.parametrize("family", ["field-infusing", "field-infusing gating", "field-infusing lstm", *FAMILIES])
def test_padding_changes_no_loss(tmp_path, orchards, family):
    base = network_of(tmp_path, family).backbone
    sources, latents = [base.source(NATIONS), base.source(orchards)], torch.randn(2, base.width)
    lists = [base.target(sources[0], "the most"), base.target(sources[1], "the most tree is in the valley")]

    def losses(count):
        targets = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, lists[:count])), True, -1)
        read = base.read(base.collate(sources[:count], lists[:count]), True)
        return base.decode(read, targets.clamp(min=0), targets >= 0, latents[:count]).losses

    assert losses(1)[0].item() == pytest.approx(losses(2)[0].item(), rel=1e-4)


@pytest.mark.parametrize("family", ["field-infusing", "field-infusing gating", "field-infusing lstm", *FAMILIES])
def test_a_latent_that_was_learnt_decides_what_is_written(tmp_path, family):
    base = network_of(tmp_path, family).backbone
    texts, latents = ["the most tree", "in the valley"], 3 * torch.randn(2, base.width)
    sources = [base.source(NATIONS)] * 2
    lists = [base.target(sources[0], text) for text in texts]
    targets, batch = (
        torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, lists)), True, -1),
        base.collate(sources, lists),
    )
    optimiser = torch.optim.Adam(base.parameters(), 5e-3)
    for _ in range(200):
        optimiser.zero_grad()
        loss = base.decode(base.read(batch, False), targets.clamp(min=0), targets >= 0, latents).losses.sum()
        if loss < 0.5:  # then each token is likelier than all others together
            break
        loss.backward()
        optimiser.step()
    with torch.inference_mode():
        read = base.read(base.collate(sources[:1]), False)
        assert base.write(sources[:1], read, latents[None], 2, [torch.Generator()]) == [texts]


def test_gpt2_takes_the_latent_at_its_last_layer_and_not_on_the_table(tmp_path):
    folder = write_random_backbone(tmp_path / "deep", "gpt2", layers=2)
    base, seen = base_class("pretrained").create([], name=str(folder), context=64).eval(), []
    for block in base.backbone.model.transformer.h:
        block.ln_1.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0]))
    prompt, targets = base.source(NATIONS), torch.tensor([[5, 6, 7]])
    for latents in (None, torch.ones(1, base.width)):
        base.decode(base.read(base.collate([prompt], targets.tolist()), False), targets, targets > 0, latents)
    assert torch.equal(seen[0], seen[2])
    assert (seen[3] - seen[1]).mean(1).round().tolist()[: len(prompt) + 2] == [0] * (len(prompt) - 1) + [1] * 3


def test_checkpointed_gradients_are_the_same(tmp_path, orchards):
    def gradient(checkpoints):
        network = network_of(tmp_path / str(checkpoints), "gpt2").train()
        network.backbone.prepare_to_train(torch.device("cpu"), checkpointing=checkpoints)
        network.terms(network.collate([network.pair(orchards, "the most", "", [], [])])).sentence.sum().backward()
        return network.join.weight.grad

    assert gradient(False).any() and torch.allclose(gradient(False), gradient(True), atol=1e-6)


def test_no_three_words_recur_but_after_the_separator():
    def written(wishes):
        chooser = Chooser([torch.Generator()], 1, False, 20, [UNKNOWN], torch.device("cpu"))
        for wish in wishes:
            shares = torch.zeros(1, 1, 12)
            shares[..., [UNKNOWN, wish, 11]] = torch.tensor([0.5, 0.3, 0.2])
            chooser.choose(shares)
        return chooser.written()[0][0]

    assert written([7, 8, 9, 7, 8, 9, END, 7]) == [7, 8, 9, 7, 8, 11]
    assert written([7, 8, 9, SEPARATOR, 7, 8, 9]) == [7, 8, 9, SEPARATOR, 7, 8, 9]
    assert written([END]) == [11]


def test_a_tables_sentences_depend_on_its_seed_and_not_on_its_neighbours_or_other_threads(tmp_path, orchards):
    network = network_of(tmp_path)
    network.join.weight.data *= 20
    alone = network.write([NATIONS], 3, [1], False)[0]
    assert (
        network.write([orchards, NATIONS], 3, [5, 1], False)[1] == alone != network.write([NATIONS], 3, [2], False)[0]
    )
    pretrained = network_of(tmp_path, "gpt2")
    pretrained.join.weight.data *= 20
    with ThreadPoolExecutor(2) as pool:
        at_once = list(pool.map(lambda seed: pretrained.write([NATIONS], 2, [seed], False), (1, 2)))
    assert at_once == [pretrained.write([NATIONS], 2, [seed], False) for seed in (1, 2)]


def test_a_saved_generator_describes_under_its_own_name_and_fills_nothing(tmp_path, orchards):
    folder = tmp_path / "mine"
    save_generator(network_of(tmp_path), Selector(SmallEncoder.create(SENTENCES)), folder, {})
    found = engine.describe(orchards, 1, model=folder)
    assert [(each.system, each.status, each.slots) for each in found] == [("dcved:mine", "unchecked", [])]
    for asked in ({"template": "[ENT] is first."}, {"logic": "count"}):
        with pytest.raises(SortieError, match="fills no template|kind of sentence"):
            engine.describe(orchards, model=folder, **asked)
    settings = json.loads((folder / "sortie.json").read_text())
    (folder / "sortie.json").write_text(json.dumps({**settings, "generator": {"system": "other"}}))
    with pytest.raises(SortieError, match="damaged or incomplete: its system"):
        load_generator(folder)


def test_the_shipped_dcved_draws_ten_scored_candidates_and_offers_the_best():
    table = parse_table("Nation,Gold,Silver\nFrance,3,1\nJapan,1,4\nCanada,0,2\nItaly,2,2\n", "Winter games")
    (drawn,) = engine.load_model("dcved").draw([table], 10, [0], explains=True)
    assert len(drawn.sentences) == 10 and len(drawn.offered) >= 5
    cells = {text for column in table.columns for text in column.texts}
    assert drawn.mediators and {*drawn.mediators, *drawn.sentences[0].confounders} <= cells
    assert engine.describe(table, 1, model="dcved")[0] == max(drawn.sentences, key=lambda each: each.score).description
    assert all(0 < each.score < 1 and math.isfinite(each.score) for each in drawn.sentences)


@pytest.mark.parametrize(
    "content", ["A\nx\n", "A,B\n,\n1,\n", "名前,値\n猫,1\n犬,2\n", "A,B\n" + "word " * 999 + ",[ENT1]\n"]
)
@pytest.mark.parametrize("model", ["dcved", "sortie+dcved", "pattern"])
def test_odd_tables_are_described_or_left_alone(model, content):
    assert all(found.text and found.status != "failed" for found in engine.describe(parse_table(content), model=model))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt-tabgen", "sortie train --recipe gpt-tabgen --name gpt-tabgen"),
        ("sortie+cvae", "sortie train --recipe cvae"),
        ("dcved+sortie", "Before the plus goes a SORTIE"),
        ("instruct:a/b", r"sortie\+instruct:a/b"),
    ],
)
def test_a_system_that_cannot_be_had_says_what_to_do(name, message):
    with pytest.raises(SortieError, match=message):
        engine.load_model(name)


def test_field_gating_with_an_lstm_has_no_transformer_reads_the_headers_and_is_saved_as_it_is(tmp_path):
    network = network_of(tmp_path, "field-infusing gating lstm", "plain")
    assert not any(isinstance(module, torch.nn.TransformerEncoder | DecoderLayer) for module in network.modules())
    base = network.backbone
    batch = base.collate([base.source(NATIONS)])
    moved = batch.clone()
    moved[0, -1, 4] = 1  # the last word is put under the first header
    before, after = (base.read(own, True).states[0] for own in (batch, moved))
    assert torch.equal(before[:-1], after[:-1]) and not torch.allclose(before[-1], after[-1], atol=1e-3)
    save_generator(network, None, tmp_path / "saved", {})
    assert load_generator(tmp_path / "saved")[0].backbone.sizes == base.sizes
