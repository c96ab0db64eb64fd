import json
from pathlib import Path

import pytest

import engine.models
from engine import SortieError
from tests.published import scigen, scigen_record, write_files
from train.datasets import at_hand, data_set, held_out_tables, load
from train.datasets.formats import sentences_of
from train.recipes import load_recipe


def loaded(folder, *records):
    write_files(folder, {"scigen/train.json": json.dumps(dict(enumerate(records))).encode()})
    return load("scigen", folder, "train")


@pytest.mark.parametrize(
    "paragraph",
    [
        "It beats Ito et al. (2019) by 1.5 points.|So does ours, e.g. on Tab. 3 and Fig. 2.",
        "We follow Ito et al.|Their score is 61.5.|71 runs were made.",
        "It is Base vs. Wide, i.e. Row 2.|Acc. (dev) is lower in no. 3.",
        'We call it "wide."|fastText is worse (see below. It is small).|Is it so?|It is so.',
    ],
)
def test_a_paragraph_is_split_only_where_a_sentence_ends(paragraph):
    assert sentences_of(paragraph.replace("|", " ")) == paragraph.split("|")


def test_a_gap_ends_a_sentence_unless_it_goes_on():
    text = "[CONTINUE] Once the cues [CONTINUE] are gone, it learns. [CONTINUE] and it is fast [CONTINUE] Wide is best."
    assert sentences_of(f"{text} [CONTINUE] For") == [
        "Once the cues are gone, it learns.",
        "and it is fast",
        "Wide is best.",
    ]


def test_markup_goes_and_the_caption_is_the_title(tmp_path):
    (entry,) = loaded(
        tmp_path,
        scigen_record(
            1,
            table_caption="TABLE IV: <italic>F</italic>1 on the  [BOLD] test set.",
            table_column_names=["[EMPTY]", "Test  [ITALIC] F1"],
            table_content_values=[["<bold>Base</bold> <ref id='b8'>8</ref>", 61.5], ["<unk>", None]],
            text="<bold>Base</bold> gets [BOLD] 61.5 here.",
        ),
    )
    assert (entry.title, entry.sentences) == ("F1 on the test set.", ["Base gets 61.5 here."])
    assert entry.grid == [["", "Test F1"], ["Base 8", "61.5"], ["<unk>", ""]]


def test_a_header_of_two_rows_is_joined_and_a_row_of_figures_is_not(tmp_path):
    header, rows = ["Model", "Dev", "Dev"], [["Base", "1", "2"], ["Wide", "3", "4"]]
    joined, plain = loaded(
        tmp_path,
        scigen_record(1, table_column_names=header, table_content_values=[["Model", "P", "R"], *rows]),
        scigen_record(2, table_column_names=header, table_content_values=rows),
    )
    assert (joined.grid, plain.grid) == ([["Model", "Dev P", "Dev R"], *rows], [header, *rows])


def test_a_table_is_known_in_another_split_whatever_its_number_version_and_markup(tmp_path):
    first, second = loaded(tmp_path, scigen_record(1), scigen_record(2), scigen_record(1, text="Base is the worst."))
    assert first.sentences[1:] == ["Wide has the highest score, 71.2.", "Base is the worst."]
    again = scigen_record(2, paper_id="1901.00002v3", table_column_names=["<bold>Model</bold>", "Score"])
    write_files(tmp_path, {"scigen/test-Other.json": json.dumps({"0": again}).encode()})
    assert held_out_tables(tmp_path) == {second.table_id}


def test_sizes_and_domains_have_names(tmp_path):
    files = {"train-large.json": range(3), "test-CL.json": [4], "test-Other.json": [5, 6]}
    write_files(tmp_path / "scigen", {name: scigen(numbers) for name, numbers in files.items()})
    assert (at_hand(tmp_path), len(load("scigen-large", tmp_path, "train"))) == (["scigen-large"], 3)
    assert [len(load(name, tmp_path, "test")) for name in ("SciGen", "scigen-cl", "scigen-other")] == [3, 1, 2]
    with pytest.raises(SortieError, match="train.json is missing.*sortie data get scigen"):
        load("scigen", tmp_path, "train")
    with pytest.raises(SortieError, match="has no train split, only test"):
        load("scigen-cl", tmp_path, "train")


def test_the_shipped_weights_learn_from_no_data_set_that_restricts_their_use():
    card = json.loads((Path(engine.models.__file__).parent / "shipped" / "sortie.json").read_bytes())["card"]
    names, recipes = load_recipe("compact").datasets, [card]
    while recipes:  # the card holds those of the models that it continued
        part = recipes.pop()
        names += part.get("datasets", [])
        recipes += [inner for inner in part.values() if isinstance(inner, dict)]
    assert {data_set(name).publication.licence for name in names} == {"MIT"}
