import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from safetensors.torch import load_file, save_file

from engine import SortieError, describe, load_model, parse_table, run
from engine.models.catalogue import SHIPPED
from ui.examples import examples


@pytest.mark.parametrize("title", examples())
def test_each_example_gets_a_verified_summary_mostly_by_the_model(title):
    found = describe(examples()[title])
    assert len({description.text for description in found}) == len(found) >= 4
    assert {description.status for description in found} == {"verified"}
    assert sum(description.system != "sortie" for description in found) <= 1
    assert len({description.proof.logic for description in found}) >= 2


@pytest.mark.parametrize("logic", ["count", "superlative", "ordinal", "majority", "aggregation", "range"])
def test_the_model_writes_the_logic_type_that_is_asked_for(logic):
    table = examples()["Island ferry fleet"]
    found = describe(table, 2, logic=logic)
    assert [description.proof.logic for description in found] == [logic] * 2
    # The phrasebook takes over a sentence in which the model slips.
    assert "sortie" in {description.system for description in found}


def test_threads_that_ask_at_once_share_one_copy_and_get_the_same_sentences(tmp_path, orchards):
    shutil.copytree(SHIPPED, folder := tmp_path / "copy")

    def ask(_):
        model = load_model(folder)
        return model, tuple(description.text for description in describe(orchards, model=model))

    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(ask, range(4)))
    assert answers == {ask(0)}


def test_a_model_with_fewer_features_and_styles_still_loads(tmp_path, orchards):
    shutil.copytree(SHIPPED, folder := tmp_path / "older")
    weights = load_file(folder / "model.safetensors")
    weights["backbone.encoder.features.weight"] = weights["backbone.encoder.features.weight"][:, :-2].contiguous()
    weights["backbone.writer.style.weight"] = weights["backbone.writer.style.weight"][:3].contiguous()
    save_file(weights, folder / "model.safetensors")
    (found,) = describe(orchards, template="The lowest yield is [ENT].", model=folder)
    assert (found.text, found.system) == ("The lowest yield is 410.25.", "sortie:older")


@pytest.mark.parametrize(
    ("template", "values", "order"),
    [
        ("[ENT] has the lowest yield.", ["Elm Rise"], ["ENT1"]),
        ("[ENT] orchards share the highest number of trees, [ENT].", [2, 300], ["ENT2", "ENT1"]),
        ("Dove Cote has [ENT] fewer trees than Ash Farm.", [75], ["ENT1"]),
        ("The most common valley is [ENT], which appears [ENT] times.", ["East", 3], ["ENT1", "ENT2"]),
        ("[ENT] orchards have more than 100 trees.", [3], ["ENT1"]),
    ],
)
def test_typed_templates(orchards, template, values, order):
    (description,) = describe(orchards, template=template)
    assert ([slot.outcome.value for slot in description.slots], description.order) == (values, order)


def test_the_seed_decides_the_output(orchards):
    def texts(seed):
        return [description.text for description in describe(orchards, seed=seed)]

    assert texts(1) == texts(1) != texts(2)


def test_chosen_columns_limit_what_is_said_and_traces_point_into_the_whole_table(orchards):
    found = describe(orchards, columns=["yield", "Orchard"])
    read = {
        (cells["column"], cells["position"])
        for d in found
        for slot in d.slots
        for step in slot.outcome.trace
        for cells in step["read"]
    }
    assert read == {("Orchard", 0), ("Yield", 3)}


def test_a_template_may_name_a_column_that_was_not_chosen(orchards):
    assert (
        describe(orchards, template="The lowest yield is [ENT].", columns=["Trees"])[0].text
        == "The lowest yield is 410.25."
    )


def test_beam_search_and_sampling_both_write_templates(orchards):
    backbone = load_model().network.backbone
    with torch.inference_mode():
        (searched,) = backbone.search_templates([orchards], 5, "plain")
        sampled = backbone.sample_templates(orchards, ["plain"] * 20, torch.Generator().manual_seed(0))
    assert len({written for written in searched if "[ENT]" in written}) == 5
    assert len(set(sampled)) > 10


@pytest.mark.parametrize(
    "text", ["a\nb\n", "x,y\n1,2\n", "[ENT1],<b>\n[ENT2],1\n$x$,2\n", "名前,点\n太郎,3\n花子,5\n", "a,b\n-,-\n-,-\n"]
)
def test_odd_tables_give_only_what_runs(text):
    table = parse_table(text)
    for description in describe(table):
        assert description.status in ("verified", "computed")
        assert all(
            slot.depends_on or run(table, slot.programme).text == slot.outcome.text for slot in description.slots
        )
    assert len(describe(table, template="The highest is [ENT].")) == 1


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"model": "nowhere"}, "model"),
        ({"logic": "poetry"}, "usage"),
        ({"logic": "count", "template": "[ENT]"}, "usage"),
        ({"like": "What a harvest."}, "usage"),
        ({"n": 0}, "limit"),
        ({"columns": ["Pears"]}, "name"),
        ({"template": ""}, "template"),
    ],
)
def test_bad_requests(orchards, options, kind):
    with pytest.raises(SortieError) as raised:
        describe(orchards, **options)
    assert raised.value.kind == kind


def test_the_weights_fit_their_budget():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 20 * 10**6


def test_rows_in_different_units_are_never_compared():
    found = describe(parse_table("Nutrient,Oats,Rice\nEnergy,1650,1500\nFat,8.5,0.6\nSugar,1.1,0.2\nFibre,9,1.4"), 8)
    programmes = " ".join(slot.outcome.programme for each in found for slot in each.slots)
    assert found and not any(operator in programmes for operator in ("MAX", "MIN", "AVG", "TOTAL", "DIFF", "GT", "LT"))


def test_a_row_that_may_be_no_peer_is_not_spoken_of():
    found = describe(parse_table("Shop,Visitors\nEly,120\nRye,90\nKew,150\nBow,142\nTarget,160"), 8)
    assert found and not any("Target" in each.text for each in found)
