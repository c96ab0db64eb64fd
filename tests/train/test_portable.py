"""Runs that go to another machine and come back."""

import io
import json
import os
import pickle
import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from engine import SortieError, describe
from engine.descriptions.training_data import Rejection, read_snapshot, write_snapshot
from tests.train.running import snapshot_of, tiny_run
from train import train_run
from train.cuda_check.bench import write_random_backbone
from train.examples.label_cache import clear_cache
from train.execution import label_run
from train.loop.training_set import load_training_set
from train.runs.portable import export_run, import_run, unpack_beside

ROOT = Path(__file__).parents[2]


def exported(run, target):
    label_run(run)
    export_run(run, target)
    return target


def files_of(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content


def with_settings(files, **changes):
    return {**files, "away/run.json": json.dumps(json.loads(files["away/run.json"]) | changes)}


def weights(run):
    return (run.model / "model.safetensors").read_bytes()


def stop_at(run, step):
    train_run(run, lambda stage, done, total: run.ask_to_stop() if (stage, done) == ("Training", step) else None)


def data_sets(folder):
    (folder / "logic2text").mkdir(parents=True)
    for name, age in (("train", "3"), ("valid", "4"), ("test", "5")):
        cells = {"table_header": ["pet", "age"], "table_cont": [["rex", "1"], ["tom", age]]}
        record = {"url": name, "topic": "pets", "sent": "tom has the highest age .", "logic_str": "", **cells}
        (folder / "logic2text" / f"{name}.json").write_text(json.dumps([record]))
    return folder


def test_an_export_trains_with_no_app_database_spacy_or_data_and_comes_back(orchards, home, tmp_path, monkeypatch):
    train_run(tiny_run("parent"))
    gold = read_snapshot(snapshot_of(orchards))
    rejection = Rejection(gold.examples[0].table_id, "Dove Cote has the fewest trees.", "dull")
    snapshot = write_snapshot(gold._replace(rejections=[rejection]), home / "snapshots")
    data = data_sets(home / "data")
    run = tiny_run("away", snapshot, data, base="parent", datasets=["logic2text"], validate_every=2)
    files = files_of(exported(run, tmp_path / "away.zip"))
    assert [name for name, content in files.items() if str(tmp_path).encode() in content] == []

    (elsewhere := tmp_path / "elsewhere").mkdir()
    shutil.move(tmp_path / "away.zip", elsewhere / "job.zip")
    home.rename(tmp_path / "out of reach")
    absent = ("streamlit", "sqlalchemy", "alembic", "spacy", "typer", "plotly", "pandas")
    environment = {**os.environ, "SORTIE_HOME": str(elsewhere / "home"), "PYTHONPATH": str(ROOT)}
    script = (
        f"import runpy, sys; sys.modules |= dict.fromkeys({absent}); runpy.run_module('train', run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "job.zip"], cwd=elsewhere, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "1 logic2text" in done.stdout and "sortie runs import" in done.stdout
    assert not (elsewhere / "home").exists()
    assert not {"labels", "base"} & {path.name for path in (elsewhere / "job").iterdir()}

    (tmp_path / "out of reach").rename(home)
    back = import_run(elsewhere / "job")
    assert (back, back.state, back.progress["selector"]["rejected"]) == (run, "finished", 1)
    assert json.loads((back.model / "sortie.json").read_bytes())["card"]["snapshot_sha256"].startswith(snapshot.name)
    assert describe(orchards, template="Lowest: [ENT].", model="away")[0].system == "sortie:away"
    with pytest.raises(SortieError, match="“away” already"):
        import_run(elsewhere / "job")
    assert weights(import_run(elsewhere / "job", "again")) == weights(back)


def test_a_run_that_travels_half_done_ends_as_one_that_stayed(orchards, tmp_path):
    stayed, away = (tiny_run(name, snapshot_of(orchards), steps=8) for name in ("stayed", "away"))
    train_run(stayed)
    stop_at(away, 1)
    export_run(away, tmp_path / "away.zip")
    with pytest.raises(SortieError, match="already"):  # it is no further than the one that is here
        import_run(tmp_path / "away.zip")
    stop_at(unpack_beside(tmp_path / "away.zip"), 4)
    assert unpack_beside(tmp_path / "away.zip").progress["step"] == 5

    back = import_run(Path(shutil.make_archive(tmp_path / "back", "zip", tmp_path / "away")))
    assert (back, back.state, back.progress["step"]) == (away, "stopped", 5)
    train_run(back)
    assert weights(back) == weights(stayed)


def test_a_pretrained_backbone_in_a_folder_travels_without_its_pickles(tmp_path):
    folder = write_random_backbone(tmp_path / "bart", "bart")
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps({}))
    exported(
        tiny_run("away", backbone={"kind": "seq2seq", "name": str(folder), "context": 64}, steps=1), tmp_path / "a.zip"
    )
    shutil.rmtree(folder)
    train_run(run := unpack_beside(tmp_path / "a.zip"))
    assert run.state == "finished"


def test_a_run_keeps_its_labels_until_it_has_finished(orchards, monkeypatch):
    run = tiny_run("kept", snapshot := snapshot_of(orchards))
    stop_at(run, 1)
    before = load_training_set(run, lambda done, total: None)
    clear_cache()
    shutil.rmtree(snapshot)
    monkeypatch.setattr("train.runs.labels.labelled_corpus", None)
    assert load_training_set(run, lambda done, total: None).examples == before.examples
    train_run(run)
    assert [path.name for path in run.folder.iterdir() if path.is_dir()] == ["model"]


@pytest.fixture
def files(orchards, tmp_path, monkeypatch):
    """Of an export, from another home."""
    with monkeypatch.context() as other:
        other.setenv("SORTIE_HOME", str(tmp_path / "other"))
        return files_of(exported(tiny_run("away", snapshot_of(orchards)), tmp_path / "away.zip"))


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def without(files, part):
    return {name: content for name, content in files.items() if part not in name}


def test_what_is_not_a_sound_run_is_refused_and_leaves_nothing(files, home, tmp_path):
    recipe = json.loads(files["away/run.json"])["recipe"]
    examples = next(name for name in files if name.endswith("examples.jsonl"))
    faults = [
        ("leads outside", {**files, "away/labels/../../../out.json": ""}),
        ("leads outside", {**files, f"{tmp_path}/out.json": ""}),
        ("leads outside", {**files, "away\\..\\..\\out.json": ""}),
        ("leads outside", {**files, "C:/out.json": ""}),
        ("is a link", {**files, link("away/model/sortie.json"): str(tmp_path / "away.zip")}),
        ("100 times its size", {**without(files, "dictionary"), "away/log.txt": bytes(2**25)}),
        ("2,000 files", {**files, **{f"away/{number}": "" for number in range(2001)}}),
        ("pickle", {**files, "away/model/pytorch_model.BIN": pickle.dumps({})}),
        ("not safetensors", {**files, "away/checkpoint.safetensors": pickle.dumps({})}),
        ("same name", {**files, "away/LOG.txt": ""}),
        ("several runs", {**files, "other/run.json": files["away/run.json"]}),
        ("no run.json", without(files, "run.json")),
        ("damaged", {**files, "away/run.json": "{"}),
        ("format 3. Upgrade", with_settings(files, format=3)),
        ("format 9. Upgrade", {**files, "away/model/sortie.json": '{"format": 9}'}),
        ("damaged or incomplete", {**files, "away/model/sortie.json": '{"format": 1}'}),
        ("was changed", {**files, examples: files[examples] * 2}),
        ("cannot name a run", with_settings(files, name="../up")),
        ("cannot name a run", with_settings(files, name="current")),
        ("no setting", with_settings(files, recipe={**recipe, "command": "x"})),
        ("without its labels", without(files, "labels/")),
        ("without its base model", with_settings(files, base=str(ROOT / "engine/models/shipped"))),
        ("without its corrections", with_settings(without(files, "gold/"), snapshot=str(tmp_path))),
        ("without its backbone", with_settings(files, recipe={**recipe, "backbone": {"kind": "x", "name": str(home)}})),
    ]
    for reason, changed in faults:
        with pytest.raises(SortieError, match=reason):
            import_run(zipped(changed))
        assert {path.name for path in home.glob("runs/*")} <= {".queue"}, reason
    for content in (b"", b"PK", zipped(files).getvalue()[:-200]):
        with pytest.raises(SortieError, match="sound zip file"):
            import_run(io.BytesIO(content))
    assert list(tmp_path.rglob("out.json")) == []


def test_a_folder_with_a_link_is_refused(files, tmp_path):
    run = unpack_beside(tmp_path / "away.zip")
    (run.folder / "base").symlink_to(tmp_path / "other")
    with pytest.raises(SortieError, match="is a link"):
        import_run(run.folder)


def test_an_import_takes_no_path_process_or_stray_file_along(files, tmp_path):
    progress = {"process": {"pid": os.getpid(), "started": 0, "booted": 0, "host": ""}, "losses": "none"}
    changed = with_settings(files, data=str(tmp_path), snapshot=str(tmp_path))
    changed |= {"away/progress.json": json.dumps(progress), "away/labels/run.py": "", "__MACOSX/away/._run.json": ""}
    run = import_run(zipped({name.replace("/", "\\"): content for name, content in changed.items()}))
    assert (run.state, run.path("data"), run.path("snapshot"), run.process) == ("stopped", None, None, None)
    assert list(run.folder.rglob("*.py")) == []


def test_a_zip_file_is_not_unpacked_over_something_else(files, tmp_path):
    (tmp_path / "away").mkdir()
    with pytest.raises(SortieError, match="in the way"):
        unpack_beside(tmp_path / "away.zip")
