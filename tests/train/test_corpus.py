import ast
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from filelock import FileLock

from engine import SortieError
from engine.descriptions.training_data import read_snapshot
from tests.published import logic2text, logicnlg, logicnlg_tables, scigen, write_files
from train import Recipe
from train.examples import label_cache
from train.examples.corpus import labelled_corpus, source_of
from train.examples.jobs import Generation, Search
from train.examples.weak_labels import weak_examples

ROOT = Path(__file__).parents[2]
RECIPE = Recipe(datasets=["logicnlg"])


@pytest.fixture
def data(home):
    """Table 5 is for training in one data set and validation in the other, and 23 for validation and test."""
    files = {
        "logicnlg/all_csv.zip": logicnlg_tables(range(30)),
        "logicnlg/train_lm.json": logicnlg(range(6)),
        "logicnlg/val_lm.json": logicnlg(range(20, 26)),
        "logic2text/train.json": logic2text([10, 11]),
        "logic2text/valid.json": logic2text([5]),
        "logic2text/test.json": logic2text([23]),
        "scigen/train.json": scigen([1]),
    }
    return write_files(home / "data", files)


@pytest.fixture
def searched(monkeypatch):
    """The tables that this process has searched."""
    tables, run = [], Search.run
    monkeypatch.setattr(Search, "run", lambda search: tables.append(search.table_id) or run(search))
    return tables


def corpus(**settings):
    return labelled_corpus(replace(RECIPE, **settings), None, lambda done, total: None)


def tables_of(folder, split):
    return {example.table_id for example in read_snapshot(folder).examples if example.split == split}


def test_runs_that_would_have_the_same_labels_share_a_corpus(data, searched):
    first = corpus(generated_per_table=2)
    assert corpus(generated_per_table=2, seed=7, steps=9, beta=1, ablation="self", validation_examples=3) == first
    assert sorted(searched) == [f"logicnlg/{n}.csv" for n in range(5)]


def test_only_what_is_new_is_searched(data, searched):
    corpus()
    searched.clear()
    wider = read_snapshot(corpus(datasets=["logicnlg", "scigen"], generated_per_table=2, invented_tables=1))
    assert [name.partition("/")[0] for name in searched] == ["scigen"]
    assert set(map(source_of, wider.examples)) == {"logicnlg", "scigen", "generated"}
    assert {example.style for example in wider.examples if source_of(example) == "scigen"} == {"plain"}

    searched.clear()
    write_files(data, {"logicnlg/train_lm.json": logicnlg(range(6)).replace(b"with 11", b"11 in all")})
    assert "[ENT1] had the most goals , [ENT2] in all" in {e.template for e in read_snapshot(corpus()).examples}
    assert searched == ["logicnlg/2.csv"]


def test_a_larger_beta_or_other_code_is_searched_again(data, searched, monkeypatch):
    corpus(most_tables=1)
    corpus(most_tables=1, beta=6)
    monkeypatch.setattr(label_cache, "_code", lambda kind: "changed")
    corpus(most_tables=1)
    assert len(searched) == 3


@pytest.mark.parametrize(
    ("kind", "module"), [(Search, "train/examples/weak_labels.py"), (Generation, "train/examples/generated.py")]
)
def test_the_key_covers_the_code_that_labelling_imports(kind, module):
    # These decide no label, or are in the key by value.
    aside = (
        "engine/errors",
        "engine/display",
        "engine/descriptions/training_data",
        "engine/descriptions/description",
        "engine/models/symbolic/grammar",
    )
    seen, paths = set(), [module]
    while paths:
        if (path := paths.pop()) not in seen and not path.startswith(aside) and (ROOT / path).is_file():
            seen.add(path)
            imports = (n for n in ast.walk(ast.parse((ROOT / path).read_bytes())) if isinstance(n, ast.ImportFrom))
            paths += [f"{node.module.replace('.', '/')}.py" for node in imports]
    assert len(seen) > 20
    assert [path for path in seen if not path.startswith(label_cache.CODE[kind])] == []


def test_a_smaller_beta_gives_the_first_suites_of_a_larger(orchards):
    def suites(beta):
        return next(
            weak_examples("t", orchards, "2 orchards have 300 trees, the most.", "plain", beta, Random(0))
        ).suites

    assert len(suites(5)) > 1
    assert [suites(beta) for beta in (1, 2, 3)] == [suites(5)[:beta] for beta in (1, 2, 3)]


def test_a_smaller_sample_is_part_of_a_larger(data):
    few, more = (tables_of(corpus(most_tables=count), "train") for count in (2, 4))
    assert (len(few), len(more), few < more) == (2, 4, True)


def test_validation_tables_are_sampled_and_never_trained_on(data):
    assert not tables_of(corpus(), "validation")
    every = corpus(validate_every=5, generated_per_table=1)
    assert tables_of(every, "validation") == {f"logicnlg/{n}.csv" for n in (20, 21, 22, 24, 25)}
    assert {name.rpartition("/")[2] for name in tables_of(every, "train")} == {f"{n}.csv" for n in range(5)}
    some = [e for e in read_snapshot(corpus(validate_every=5, validation_examples=3)).examples if e.split != "train"]
    assert len(some) == 4  # two whole tables
    assert {example.template for example in some if "4" in example.entities.values()} == {"blues had [ENT1] goals"}


def test_a_recipe_may_name_a_trained_pipeline(data, trained_pipeline):
    write_files(data, {"logicnlg/train_lm.json": logicnlg([0]).replace(b"blues had", b"blues was the only one with")})
    ruled, trained = (corpus(spacy=name) for name in ("", trained_pipeline))
    assert ruled != trained
    assert "[ENT1] was the only one with [ENT2] goals" in {e.template for e in read_snapshot(trained).examples}
    with pytest.raises(SortieError, match="spacy download absent"):
        corpus(spacy="absent")


def test_damage_is_mended_by_searching_only_what_was_lost(data, searched):
    whole = read_snapshot(folder := corpus())
    searched.clear()
    (folder / "examples.jsonl").write_text("")
    (journal,) = label_cache.cache_folder().glob("journals*/*")
    journal.write_bytes(journal.read_bytes().replace(b"reds", b"\xff", 1)[:-9])
    assert (read_snapshot(corpus()).digest, len(searched)) == (whole.digest, 2)
    (folder / "snapshot.json").unlink()
    assert (read_snapshot(corpus()).digest, len(searched)) == (whole.digest, 2)


def test_a_stopped_search_goes_on_where_it_was(data, searched):
    def stop(done, total):
        if (done, total) == (3, 5):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        labelled_corpus(RECIPE, data, stop)
    assert (len(tables_of(corpus(), "train")), len(searched)) == (5, 5)


def test_workers_give_what_one_process_gives(data, searched, monkeypatch):
    alone = read_snapshot(corpus(generated_per_table=3, invented_tables=3)).digest
    assert label_cache.clear_cache() > 0 == label_cache.cached_bytes()
    searched.clear()
    monkeypatch.setattr(label_cache, "JOBS_WORTH_A_WORKER", 1)
    monkeypatch.setattr(label_cache, "usable_cores", lambda: 2)
    assert (read_snapshot(corpus(generated_per_table=3, invented_tables=3)).digest, searched) == (alone, [])


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Linux only")
def test_only_the_allowed_cores_count():
    allowed = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {min(allowed)})
        assert label_cache.usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_two_processes_search_once_between_them(data):
    script = (
        "from train import Recipe; from train.examples.corpus import labelled_corpus;"
        "print(labelled_corpus(Recipe(datasets=['logicnlg']), None, lambda *_: print('asked', flush=True)))"
    )
    label_cache.cache_folder().mkdir()
    with FileLock(label_cache.cache_folder() / ".lock"):
        both = [subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE) for _ in range(2)]
        assert [process.stdout.readline().strip() for process in both] == [b"asked"] * 2  # both wait
        with pytest.raises(SortieError, match="labelling now"):
            label_cache.clear_cache()
    assert {process.communicate()[0].decode().splitlines()[-1] for process in both} == {str(corpus())}
    (journal,) = label_cache.cache_folder().glob("journals*/*")
    assert len(journal.read_text().strip().splitlines()) == 5
