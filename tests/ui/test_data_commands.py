import errno
import gzip
import json
import socket
import threading
from pathlib import Path

import pytest
from filelock import FileLock

from engine.studies.plan import TableSource
from engine.tables.table import fingerprint
from store.tables import TEST
from tests.published import archive_of, logic2text, logicnlg, logicnlg_tables, repository, serving, write_files, zipped
from train.datasets import at_hand, data_folder, fetching, load
from train.datasets.catalogue import PUBLICATIONS, Publication
from train.datasets.statements import training_entries
from ui.workflows.filling import data_set_supply
from ui.workflows.study_sources import load_pool

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
PAGE = b"\n<!DOCTYPE html><html>Sign in</html>"
WHOLE = archive_of("logic2text")


@pytest.fixture(autouse=True)
def publisher(monkeypatch):
    """The files of a local server, which stands in for every publisher."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(files := {}) as address:
        monkeypatch.setattr(Publication, "address", property(lambda known: f"{address}/{known.repository}"))
        yield files, address


def counts(answer):
    return [count["tables"] for count in json.loads(answer)["counts"].values()]


def contents():
    return {path: path.read_bytes() for path in data_folder().rglob("*") if path.is_file() and path.suffix != ".lock"}


@pytest.mark.parametrize("name", ["logicnlg", "logic2text", "scigen"])
def test_each_data_set_comes_from_its_publishers_archive(sortie, publisher, name):
    def redirect(request):
        request.send_response(302)
        request.send_header("Location", "/elsewhere")
        request.end_headers()

    known, (files, _) = PUBLICATIONS[name], publisher
    files |= {f"{known.repository}/archive/{known.commit}.zip": redirect, "elsewhere": archive_of(name)}
    assert f"sortie data get {name}" in sortie("data")[1]
    code, out, err = sortie("data", "get", name, "--json")
    assert (code, counts(out)) == (0, list(range(1, len(known.files) + 1)))
    assert known.licence in err and ("No commercial use" in err) == (name == "scigen")
    assert f"{name}: train, validation, test" in sortie("data")[1]
    assert len(load(name, data_folder(), "validation")) == 2


@pytest.mark.parametrize("name", ["logicnlg", "logic2text", "scigen"])
@pytest.mark.parametrize("form", ["clone", "inner folder", "zip", "flat", "data folder", "mirror", "flat mirror"])
def test_a_copy_is_taken_in_any_layout(sortie, publisher, tmp_path, name, form):
    known, cloned, (files, address) = PUBLICATIONS[name], repository(name), publisher
    flat = {f"{own}.gz": gzip.compress(cloned[file.published]) for own, file in known.files.items()}
    flat |= {own: cloned[own] for own in known.companions}
    other = {"another/train.json": b"[]"}
    write_files(tmp_path / "clone", cloned)
    write_files(tmp_path / "all", {f"{name}/{own}": content for own, content in flat.items()} | other)
    write_files(tmp_path, {"copy.zip": archive_of(name)})
    files |= {f"raw/{path}": content for path, content in cloned.items()} | {f"{name}/{k}": v for k, v in flat.items()}
    source = {
        "clone": tmp_path / "clone",
        "inner folder": tmp_path / "clone" / ("data" if name == "logicnlg" else "dataset"),
        "zip": tmp_path / "copy.zip",
        "flat": tmp_path / "all" / name,
        "data folder": tmp_path / "all",
        "mirror": f"{address}/raw/",
        "flat mirror": address,
    }[form]
    code, out, _ = sortie("data", "get", name, "--from", source, "--json")
    assert (code, counts(out)) == (0, list(range(1, len(known.files) + 1)))


def test_unpacked_tables_and_a_zipped_split_are_taken(sortie, tmp_path):
    files = {
        "data/train_lm.zip": zipped({"train_lm.json": logicnlg([1])}),
        "data/all_csv/1.csv": b"\xef\xbb\xbfa#b\n1#2",
    }
    assert sortie("data", "get", "logicnlg", "--from", write_files(tmp_path / "clone", files))[0] == 0
    assert load("logicnlg", data_folder(), "train")[0].grid == [["a", "b"], ["1", "2"]]


def test_a_partial_copy_replaces_only_what_it_has(sortie, tmp_path):
    write_files(
        data_folder() / "logic2text", {"train.json.gz": gzip.compress(logic2text([1])), "test.json": logic2text([2])}
    )
    code, _, err = sortie(
        "data", "get", "logic2text", "--from", write_files(tmp_path / "a", {"train.json": logic2text([3])})
    )
    assert (code, sorted(path.name for path in contents())) == (0, ["test.json", "train.json"])
    assert "lacks test.json, so the earlier copy stays. The source lacks valid.json." in err
    assert load("logic2text", data_folder(), "train")[0].table_id == "3.csv"


@pytest.fixture
def refused(sortie):
    """Asks for a source that must fail, and gives the message. The earlier copy must be untouched."""
    write_files(data_folder() / "logic2text", {"train.json": logic2text([7]), "valid.json": logic2text([8])})
    before = contents()

    def ask(source, name="logic2text"):
        code, out, err = sortie("data", "get", name, "--from", source)
        assert (code, out, contents()) == (2, "", before)
        return err

    return ask


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (None, "was not found (404)"),
        (lambda request: request.send_error(503), "answered 503"),
        (lambda request: request.answer(WHOLE[:500], len(WHOLE)), "broke off"),
        (WHOLE[:500], "not a whole zip"),
        (PAGE, "is a web page"),
        (POINTER, "Git LFS pointer"),
        (b"", "is empty"),
        (archive_of("scigen"), "has none of Logic2Text's files"),
    ],
    ids=range(8),
)
def test_a_bad_download_changes_nothing(refused, publisher, served, cause):
    files, address = publisher
    files["a.zip"] = served
    message = refused(f"{address.replace('//', '//ann:secret@')}/a.zip?token=secret")
    assert cause in message and "secret" not in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (POINTER, "git lfs pull"),
        (PAGE, "is a web page"),
        (logic2text([1])[:-5], "not valid JSON"),
        (gzip.compress(logic2text([1]))[:-9], "damaged or cut short"),
        (logicnlg([1]), "stands where a list belongs"),
        (b"[]", "has no table with a sentence"),
    ],
    ids=range(6),
)
def test_one_bad_file_keeps_the_others_out(refused, tmp_path, content, cause):
    message = refused(write_files(tmp_path / "a", {"train.json": logic2text([1]), "valid.json": content}))
    assert cause in message and "valid.json of" in message


def test_sources_that_lead_nowhere(refused, publisher, tmp_path):
    assert "There is no folder or zip" in refused(tmp_path / "absent")
    assert "has none of Logic2Text's files" in refused(publisher[1])
    assert "valid address" in refused("http://") and "valid address" in refused("http://[/a.zip")
    assert "lacks all_csv.zip" in refused(write_files(tmp_path / "a", {"val_lm.json": logicnlg([1])}), "logicnlg")
    assert "“1.csv”, which is not in" in refused(write_files(tmp_path / "a", {"all_csv.zip": zipped({})}), "logicnlg")
    assert "Choose from logicnlg" in refused(tmp_path, "webnlg")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "cannot be reached" in refused(f"http://127.0.0.1:{closed.getsockname()[1]}/a.zip")


def test_a_silent_server_is_given_up_on(refused, publisher, monkeypatch):
    (files, address), over = publisher, threading.Event()
    files["a.zip"] = lambda request: over.wait()
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.2)
    try:
        assert "did not answer in 0.2 seconds" in refused(f"{address}/a.zip")
    finally:
        over.set()


def test_a_full_disk_is_named(refused, publisher, monkeypatch):
    def fill(path, *arguments, **named):
        if path.name == "archive":
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, *arguments, **named)

    (files, address), opened = publisher, Path.open
    files["a.zip"] = WHOLE
    monkeypatch.setattr(Path, "open", fill)
    assert f"{data_folder()}: No space left on device" in refused(f"{address}/a.zip")


def test_one_data_set_is_fetched_once_at_a_time(refused, tmp_path):
    with FileLock(data_folder() / ".logic2text.lock"):
        assert "being fetched already" in refused(tmp_path)


def test_removing_leaves_a_persons_own_files(sortie, tmp_path):
    own = write_files(tmp_path / "own", {"logic2text/train.json": logic2text([1]), "logic2text/notes.txt": b"mine"})
    listed = json.loads(sortie("data", "--data", own, "list", "--json")[1])
    assert [known["at_hand"] for known in listed["data_sets"]] == [{}, {"logic2text": ["train"]}, {}, {}]
    assert [sortie("data", "remove", "logic2text", "--data", own)[0] for _ in range(2)] == [0, 2]
    assert (at_hand(own), (own / "logic2text" / "notes.txt").exists()) == ([], True)
    assert "removed as a whole" in sortie("data", "remove", "scigen-large")[2]


def test_labels_are_counted_and_cleared(sortie, home):
    write_files(home / "labels", {"journals-0/search": b"x" * 2000})
    assert json.loads(sortie("data", "--json")[1])["labels"]["bytes"] == 2000
    assert [sortie("data", "clear-labels")[1] for _ in range(2)] == ["Freed 2.0 kB.\n", "Freed 0 bytes.\n"]


def test_scigen_fills_collections_and_studies_with_its_test_tables_held(sortie, tmp_path):
    sortie("data", "get", "scigen", "--from", write_files(tmp_path / "clone", repository("scigen")))
    pool = load_pool(TableSource(dataset="scigen"))
    tested = {fingerprint(entry.table()) for entry in load("scigen", data_folder(), "test")}
    assert (len(pool.candidates), data_set_supply("scigen", None, "train").held[TEST]) == (15, tested)
    code, out, _ = sortie("collect", "papers", "--data-set", "scigen", "--model", "phrasebook", "--json")
    assert (code, json.loads(out)["items"]) == (0, 2)


def test_tabfact_comes_from_its_publisher_and_gives_true_and_false_sentences(sortie, publisher):
    known, (files, _) = PUBLICATIONS["tabfact"], publisher
    examples = {"1.csv": [["reds won", "blues won"], [1, 0], "cup"]}
    pairs = [["1.csv", "reds scored", "blues scored"], ["1.csv", "greens lost", "junk"], ["9.csv", "a b", "c d"]]
    published = {
        "tokenized_data/train_examples.json": examples,
        "pairwise_data/all_positive_negative_pairs.json": pairs,
    }
    archive = zipped({f"main/{path}": json.dumps(content) for path, content in published.items()})
    files[f"{known.repository}/archive/{known.commit}.zip"] = archive
    code, out, _ = sortie("data", "get", "tabfact", "--json")
    assert (code, counts(out)) == (0, [1])
    assert "tabfact: train" in sortie("data")[1]
    write_files(data_folder() / "logicnlg", {"all_csv.zip": logicnlg_tables([1]), "val_lm_pos_neg.json": b"{}"})
    ((_, labels),) = training_entries(data_folder())
    assert labels == {"reds won": True, "blues won": False, "reds scored": True, "blues scored": False}
