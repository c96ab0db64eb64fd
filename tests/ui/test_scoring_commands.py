import gzip
import json
import math
import subprocess
import sys

import pytest
import tokenizers
import torch
import transformers

from engine import SortieError, load_model, parse_table
from engine.evaluation.comparison import compare_models
from engine.evaluation.judging import Parser, load_judge
from engine.metrics.bleu import corpus_bleu, distinct_2, self_bleu
from engine.models.judges.clues import CLUES, Grid, amount_of, tokens_of
from tests.conftest import ORCHARDS
from tests.published import grid, logic2text, logicnlg, logicnlg_tables, scigen, sentences, write_files
from train.cuda_check.bench import write_random_backbone
from train.datasets import Entry, data_set
from train.judge import train_judge
from train.scoring.benchmark import Benchmark, aligned, in_style
from train.scoring.scores import measured_rows, saved_rows, trusted

RIGHT = {f"{n}.csv": sentences(n) for n in (1, 2, 3)}


def pairs(numbers):
    return {
        f"{n}.csv": [{"pos": ["reds had the most goals", [], "cup"], "neg": ["blues had the most goals", [], "cup"]}]
        for n in numbers
    }


@pytest.fixture(autouse=True)
def data(home):
    records = json.loads(logic2text([1, 2]))
    files = {
        "logicnlg/all_csv.zip": logicnlg_tables(range(40)),
        "logicnlg/test_lm.json": logicnlg([1, 2, 3]),
        "logicnlg/val_lm.json": logicnlg([4, 5]).replace(b"[0]", b"[1]"),
        "logicnlg/val_lm_pos_neg.json": json.dumps(pairs(range(4, 12))).encode(),
        "logic2text/valid.json": json.dumps([records[at] for at in (0, 2, 1, 3)]).encode(),
        "scigen/test-CL.json": scigen([1, 2]),
    }
    return write_files(home / "data", files)


@pytest.fixture
def score(sortie, tmp_path):
    def scored(outputs, *options, name="outputs.json"):
        (tmp_path / name).write_bytes(outputs if isinstance(outputs, bytes) else json.dumps(outputs).encode())
        code, out, err = sortie("score", tmp_path / name, "--json", "--workers", 1, *options)
        return code or json.loads(out), err

    return scored


def test_diversity_by_hand():
    assert distinct_2(["a b c", "A b d"]) == 3 / 4 and distinct_2(["a"]) is None
    assert self_bleu(["a b c d", "a b c d", "e f g h"]) == pytest.approx(2 / 3) and self_bleu(["a b", ""]) is None


def test_sentences_take_each_data_sets_form():
    sentence = "“Bo’s” 2nd-best, 16,150 (5%)."
    assert in_style(sentence, "logicnlg") == "Bo 's 2nd - best , 16150 (5%)"
    assert in_style(sentence, "logic2text") == "Bo 's 2nd - best , 16150 ( 5 % ) ."
    assert in_style(sentence, "plain") == sentence


def test_references_score_100_and_each_fidelity_comes_with_its_judges_accuracy(score):
    found, _ = score(RIGHT)
    assert [found[f"bleu{n}"] for n in (1, 2, 3)] == [100] * 3 and (found["tables"], found["sentences"]) == (3, 6)
    assert found["parser_fidelity"] == 100 and 0 <= found["entailment_fidelity"] <= 100
    assert [50 < judge["accuracy"] < 100 for judge in found["judges"].values()] == [True, True]


def test_the_parser_counts_false_and_unread_sentences_against_a_system(score):
    found, _ = score({"1.csv": ["reds had the most goals", "blues had the most goals"], "2.csv": ["zip zap", ""]})
    assert (found["parser_fidelity"], found["parsed"]) == (25, 50)


def test_missing_unknown_misaligned_and_blank_outputs_are_named(score):
    found, err = score(
        {"1.csv": sentences(1)[:1], "2.csv": [sentences(2)[0], None], "x.csv": ["a"]}, "--metrics", "bleu"
    )
    named = {"missing": ["3.csv"], "unknown": ["x.csv"], "misaligned": ["1.csv"], "empty": ["2.csv"]}
    assert {key: found[key] for key in named} == named and all(ids[0] in err for ids in named.values())
    assert found["bleu1"] == pytest.approx(200 / 3, abs=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_logic2text_is_matched_by_the_order_of_its_file_and_pools_a_tables_references(score, encoding):
    lines = "\r\n".join([sentences(1)[1], sentences(2)[0], sentences(1)[0], sentences(2)[0], ""]).encode(encoding)
    found, _ = score(lines, "--dataset", "logic2text", "--split", "valid", "--metrics", "bleu", name="out.txt")
    assert (found["bleu3"], found["sentences"]) == (100, 4)


@pytest.mark.parametrize(("newline", "ending"), [("\n", ""), ("\r", "\r"), ("\n", "\n\n \n")])
def test_blank_lines_after_the_last_output_are_no_outputs(score, newline, ending):
    lines = [*sentences(1), *sentences(2), sentences(3)[0], " "]
    found, _ = score((newline.join(lines) + ending).encode(), "--metrics", "bleu", name="out.txt")
    assert (found["sentences"], found["empty"], found["bleu1"]) == (6, ["3.csv"], pytest.approx(500 / 6, abs=1e-3))


def test_scigen_is_scored_by_the_paragraph_and_judged_by_the_sentence(score):
    paragraphs = {str(n - 1): f"Table 2 has the results. Wide has the highest score, 7{n}.2." for n in (1, 2)}
    found, _ = score(paragraphs, "--dataset", "scigen", "--metrics", "bleu,parser")
    assert (found["bleu3"], found["sentences"], found["parser_fidelity"]) == (100, 4, 50)


def test_a_table_with_two_paragraphs_takes_one_written_as_sentences():
    entry = Entry("t", "", grid(1), paragraphs=["One.", "Two."])
    found = aligned({"t": ["A.", "B.", "C."]}, Benchmark(data_set("scigen"), "test", None, {"t": entry}))
    assert (found.sentences["t"], found.misaligned) == (["A. B. C."] * 2, [])


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        ({"9.csv": ["a"]}, (), "No output is for a table of LogicNLG's test split"),
        (["a"] * 5, (), "has 5 outputs, and LogicNLG's test split has 6"),
        ({"1.csv": [["a"]]}, (), "where a sentence belongs"),
        (b'{"1.csv": ["a"], "1.csv": ["b"]}', (), "“1.csv” twice"),
        (b'{"1.csv": ["a"', (), "not valid JSON"),
        (b"", (), "is empty"),
        (7, (), "holds no outputs"),
        (RIGHT, ("--metrics", "rouge"), "The metrics are"),
        (RIGHT, ("--split", "all"), "There is no split"),
        (RIGHT, ("--dataset", "logic2text"), "sortie data get logic2text"),
        (RIGHT, ("--save", " "), "a name of 1 to 80"),
    ],
)
def test_bad_input_gets_one_message(score, outputs, options, message):
    code, err = score(outputs, *options)
    assert code == 2 and message in err


def test_bleu_needs_no_torch(tmp_path):
    (path := tmp_path / "out.json").write_text(json.dumps(RIGHT))
    script = "import sys, atexit; atexit.register(lambda: print('torch' in sys.modules))"
    script += "; from ui.cli.main import main; main()"
    out = subprocess.check_output([sys.executable, "-c", script, "score", path, "--metrics", "bleu"], text=True)
    assert "100.00" in out and out.split()[-1] == "False"


def test_saved_scores_replace_their_namesake_and_a_damaged_file_is_named(score, home):
    for outputs in ({"1.csv": ["Blues had 4 goals."]}, {"1.csv": ["Reds had the most goals, with 10."]}):
        score(outputs, "--metrics", "bleu", "--save", "Mine", "--retokenise")
    (home / "scores" / "later.json").write_text('{"format": 2}')
    (row,), (fault,) = saved_rows()
    assert (row.system, row.scores["bleu3"], row.sentences["1.csv"]) == (
        "Mine",
        100,
        ["Reds had the most goals , with 10"],
    )
    assert "later.json" in fault and "Upgrade Sortie" in fault


def test_outputs_are_written_from_the_given_columns_or_from_the_table(sortie, tmp_path):
    def written(name, *options):
        assert sortie("outputs", tmp_path / name, "--workers", 1, *options)[0] == 0
        return json.loads((tmp_path / name).read_text())

    assert written("a", "--model", "pattern")["4.csv"] == ["13 had the highest goals in the cup"] * 2
    assert written("b", "--model", "pattern", "--table-only", "--tables", 1) == {
        "4.csv": ["reds had the highest goals in the cup"] * 2
    }
    assert not any("reds" in text for text in written("c", "--model", "sortie")["4.csv"])
    assert len(set(written("d", "--model", "sortie", "--table-only")["5.csv"])) == 2
    assert sortie("outputs", tmp_path / "d")[0] == sortie("outputs", tmp_path / "e", "--pick", "oracle-bleu")[0] == 2


def test_each_oracle_is_at_least_as_good_as_any_pick_by_its_own_measure(sortie, score, tmp_path):
    found = {}
    for pick in ("first", "offered", "oracle-bleu", "oracle-entailment"):
        assert sortie("outputs", tmp_path / pick, "--model", "dcved", "--split", "test", "--pick", pick)[0] == 0
        found[pick] = score((tmp_path / pick).read_bytes(), "--metrics", "bleu,entailment")[0]
    for pick, figure in (("oracle-bleu", "bleu3"), ("oracle-entailment", "entailment_fidelity")):
        assert found[pick][figure] == max(own[figure] for own in found.values())


def test_a_joined_system_passes_the_spread_to_its_writer():
    table = parse_table("Team,Goals\nReds,3\nBlues,9\nGreens,5")
    joined = load_model("sortie+dcved")
    assert len(joined.with_spread(0).draw([table], 20, [0])[0].sentences) == 1
    assert len(joined.draw([table], 20, [0])[0].sentences) > 1


def test_without_spread_the_seed_changes_nothing_and_the_shared_model_keeps_its_own(sortie, tmp_path):
    def written(*options):
        (file := tmp_path / "out.json").unlink(missing_ok=True)
        assert sortie("outputs", file, "--model", "dcved", "--split", "test", *options)[0] == 0
        return file.read_bytes()

    assert written("--spread", "0") == written("--spread", "0", "--seed", "1")
    assert written() != written("--seed", "1")


@pytest.mark.parametrize(
    ("model", "spread", "message"),
    [("sortie", "0.5", "takes no spread"), ("pattern", "0", "takes no spread"), ("dcved", "nan", "between 0 and 2")],
)
def test_a_spread_that_cannot_be_used_is_refused(sortie, tmp_path, model, spread, message):
    code, _, error = sortie("outputs", tmp_path / "out.json", "--model", model, "--split", "test", "--spread", spread)
    assert code and message in error


def test_describe_lists_every_candidate_with_its_score_and_verdict(sortie, orchards_file):
    found = json.loads(sortie("describe", orchards_file, "--model", "dcved", "--candidates", "--json")[1])
    scores = [candidate["score"] for candidate in found["candidates"]]
    assert len(scores) == 10 and scores == sorted(scores, reverse=True)
    assert (
        found["candidates"][0]["text"]
        == found["descriptions"][0]["text"]
        == found["candidates"][0]["check"]["sentence"]
    )
    assert f"{scores[0]:.2f}  " in sortie("describe", orchards_file, "--model", "dcved", "--candidates")[1]


def test_what_has_no_programmes_is_refused_where_they_are_wanted(sortie, orchards_file):
    code, _, err = sortie("collect", "free", orchards_file, "--model", "dcved")
    assert code == 2 and "name sortie+dcved" in err
    assert sortie("collect", "joined", orchards_file, "--model", "sortie+dcved")[0] == 0
    with pytest.raises(SortieError, match="has no programmes"):
        compare_models("sortie", "dcved", None)


def test_both_judges_tell_plain_truths_from_plain_falsehoods():
    orchards = parse_table(ORCHARDS.partition("Total")[0], "Orchard survey")
    true = ["cold comfort has the highest yield", "3 orchards are in the east valley", "elm rise has 80 trees"]
    false = ["elm rise has the highest yield", "9 orchards are in the east valley", "elm rise has 120 trees"]
    for judge in (Parser(), load_judge()):
        beliefs = judge.beliefs([(orchards, text) for text in true + false])
        assert all(a > (b or 0) for a, b in zip(beliefs[:3], beliefs[3:], strict=True))


def test_the_judges_clues_stay_within_their_embeddings():
    assert [amount_of(text) for text in ("70 + 68 = 138", "1:05.5", "- 3", "w 1,200", "n/a")] == [
        138,
        65.5,
        -3,
        1200,
        None,
    ]
    for rows in (grid(1), [["a"], []], [["", "b"], ["9" * 400, "may 5"], ["1e5", "", "more"]]):
        for sentence in ("", "reds had 10 goals , 6 more than blues", "9" * 400 + " may 5 b " * 40):
            for token in tokens_of(Grid("cup", rows), sentence):
                first = 0
                for clue, size in zip(token.clues, CLUES.values(), strict=True):
                    assert first <= clue < (first := first + size)


def test_a_judge_is_trained_on_tabfact_without_the_tables_that_it_is_measured_on(data, tmp_path, score):
    labelled = {f"{n}.csv": [["reds had the most goals", "blues had the most goals"], [1, 0], "cup"] for n in range(20)}
    files = {"train_examples.json.gz": gzip.compress(json.dumps(labelled).encode()), "train_pairs.json": b"[]"}
    write_files(data / "tabfact", files)
    train_judge(data, tmp_path / "judge", 30)
    assert json.loads((tmp_path / "judge" / "judge.json").read_text())["card"]["tables"] == 20 - 11
    found, _ = score({"1.csv": labelled["1.csv"][0]}, "--metrics", "entailment", "--judge", tmp_path / "judge")
    assert (found["entailment_fidelity"], found["judges"]["entailment"]["accuracy"]) == (50, 100)


def classifier(folder, family, labels, favourite):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "id2label": dict(enumerate(labels))}
    if family == "tapas":
        folder.mkdir()
        (folder / "vocab.txt").write_text("\n".join("[PAD] [UNK] [CLS] [SEP] [MASK] [EMPTY] reds goals had".split()))
        transformers.TapasTokenizer(str(folder / "vocab.txt")).save_pretrained(folder)
    else:
        write_random_backbone(folder, "bart")
    model = transformers.AutoModelForSequenceClassification.from_config(
        transformers.AutoConfig.for_model(family, **sizes)
    )
    with torch.no_grad():
        model.classifier.bias[favourite] = 9
    model.save_pretrained(folder)
    return folder


@pytest.mark.parametrize(("family", "favourite", "fidelity"), [("tapas", 1, 100), ("bert", 0, 0)])
def test_anothers_judge_is_measured_on_peoples_labels_too(score, tmp_path, family, favourite, fidelity):
    folder = classifier(tmp_path / family, family, ["Refuted", "Entailed"], favourite)
    found, _ = score(RIGHT, "--metrics", "entailment", "--judge", folder)
    assert (found["entailment_fidelity"], found["judges"]["entailment"]["accuracy"]) == (fidelity, 50)


def test_tapex_judges_though_transformers_has_lost_its_tokenizer(orchards, tmp_path):
    folder = write_random_backbone(tmp_path / "judge", "bart")
    tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "TapexTokenizer"}))
    config = transformers.AutoConfig.from_pretrained(folder, id2label={0: "Refused", 1: "Entailed"})
    config.vocab_size += 2  # for <unk> and <mask>
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    with torch.no_grad():
        model.classification_head.out_proj.bias[1] = 9
    model.save_pretrained(folder)
    judge = load_judge(str(folder))
    assert judge.beliefs([(orchards, "It has </s> trees.")])[0] > 0.99
    assert judge.tokenizer.decode(judge._inputs(orchards, "it is so").input_ids[0]).startswith("<s> it is so col : ")


def test_corpus_bleu_pools_the_counts_that_the_papers_bleu_averages():
    pairs = [("a b c d", ["a b c d e f"]), ("x y", ["x z", "q"])]
    assert corpus_bleu(pairs, 2) == pytest.approx(math.exp(1 - 8 / 6) * (5 / 6 * 3 / 4) ** 0.5)


def test_our_entailment_judge_is_shown_only_when_it_is_asked_for(sortie, score, tmp_path):
    found, _ = score(RIGHT)
    assert found["corpus_bleu3"] == 100
    assert trusted(found).keys() == found.keys() - {"entailment_fidelity"}
    theirs = {**found, "judges": {"entailment": {"name": "tapas"}}}
    assert trusted(theirs) == theirs
    (path := tmp_path / "right.json").write_text(json.dumps(RIGHT))
    assert ["Entailment" in sortie("score", path, *more)[1] for more in ((), ("--metrics", "all"))] == [False, True]


def test_a_classifier_of_something_else_is_no_judge(tmp_path):
    with pytest.raises(SortieError, match="unclear which of the labels"):
        load_judge(str(classifier(tmp_path / "moods", "bert", ["sad", "glad"], 0)))


def test_every_row_of_ours_has_its_budget_its_command_and_a_fidelity_beside_its_bleu():
    ours = [row for row in measured_rows() if row.source == "ours"]
    assert ours and all(row.budget and row.command for row in ours)
    assert all(row.scores["parser_fidelity"] is not None and "unknown" not in row.note for row in measured_rows())
