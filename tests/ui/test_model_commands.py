import hashlib
import json
import os
import pickle
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from engine.descriptions.training_data import write_snapshot
from engine.tables.table import fingerprint
from store import Store
from store.database import Database
from store.tables import VALIDATION, hold_tables, recent_tables
from tests.made_models import best, copy_model, finished_run, gold_snapshot, league, spoil

COMMIT = "c0ffee" * 6 + "0123"
JUNK = [
    None,
    "text",
    {"recipe": [], "figures": {"slots": 0, "right": 0}, "examples": 3, "gold_tables": "abc", "made": 7},
    {"recipe": {"seed": [[[1]]], "backbone": 1}, "figures": {"slots": 5, "right": "all"}, "steps": float("nan")},
    {"made": "\x1b[2J\ud800" + "x" * 9_000, "gold_tables": [{}], "code": {"version": {"a": {"b": 1}}}},
]


def answer(sortie, *arguments):
    code, out, error = sortie("models", *arguments, "--json")
    assert code == 0, error
    return json.loads(out, parse_constant=pytest.fail)


def refusal(sortie, *arguments):
    code, out, error = sortie(*arguments)
    assert (code, out) == (2, "")
    return error


def plant_pickles(folder, trace):
    class Planted:
        def __reduce__(self):
            return trace.touch, ()

    for name in ("pytorch_model.bin", "model.pt", "checkpoint.pt", "vocabulary.pkl"):
        (folder / name).write_bytes(pickle.dumps(Planted()))
    return folder


def test_cards_are_listed_and_shown_whatever_they_hold(sortie, home):
    figures = {"checked_on": "gold", "slots": 40, "right_before": 20, "right": 30}
    card = {"recipe": {"seed": 0, "base": "sortie"}, "snapshot_sha256": "ab12", "figures": figures}
    finished_run(home, "good", card={**card, "code": {"version": "0.1.0", "commit": "f00d"}})
    for at, junk in enumerate(JUNK):
        finished_run(home, f"junk{at}", card=junk)
    (finished_run(home, "torn") / "sortie.json").write_text("{")
    listed = answer(sortie)
    assert (listed["current"], len(listed["models"]), listed["models"][-1]["kind"]) == ("sortie", 10, "shipped")
    for model in listed["models"]:
        code, out, _ = sortie("models", "show", model["name"])
        assert code == 0 and "\x1b" not in out and len(out) < 3_000
    shown = " ".join(sortie("models", "show", "good")[1].split())
    for fact in ("Seed 0", "ab12", "version 0.1.0, commit f00d", "75.0% of 40 slots right on gold, from 50.0%"):
        assert fact in shown
    script = "import sys; from ui.cli.models import *; list_(); show(); sys.exit('torch' in sys.modules)"
    assert "sortie.json cannot be read" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_promote_describe_and_roll_back(sortie, home, orchards_file, tmp_path):
    def system():
        out = sortie("describe", orchards_file, "--template", "Bees love [ENT].", "--json")[1]
        return json.loads(out)["descriptions"][0]["system"]

    source = copy_model(tmp_path / "theirs")
    assert "Add it first" in refusal(sortie, "models", "promote", source)
    assert answer(sortie, "add", source, "--name", "model")["source"] == str(source)
    for name, reason in [("model", "already"), ("current", "cannot name"), ("../up", "cannot name")]:
        assert reason in refusal(sortie, "models", "add", source, "--name", name)
    assert (answer(sortie, "promote", "model")["current"], system()) == ("model", "sortie:model")
    assert (answer(sortie, "rollback")["current"], system()) == ("sortie", "sortie")
    assert [change["action"] for change in answer(sortie, "history")["changes"]] == ["promoted", "rolled back to"]
    assert sortie("models", "remove", "model", "--yes")[0] == 0
    assert (len(answer(sortie, "list")["models"]), (source / "sortie.json").exists()) == (3, True)


def test_comparing_on_the_stores_gold_a_snapshot_and_a_table(sortie, home, tmp_path, orchards_file):
    spoil(finished_run(home, "poor", card={"gold_tables": [fingerprint(league(0))]}))
    assert "--training" not in (error := refusal(sortie, "models", "compare", "poor")) and "collections" in error
    for number in range(3):
        Store().save(league(number), best(league(number)))
    assert "--training" in refusal(sortie, "models", "compare", "poor")
    assert "fit on the training gold, 3 sentences" in sortie("models", "compare", "poor", "--training")[1]
    with Database().writing() as connection:
        hold_tables(connection, [fingerprint(league(0)), fingerprint(league(1))], VALIDATION)
    found = answer(sortie, "compare", "poor")
    assert (found["first"], found["tables"], found["verdict"]) == ("sortie", 1, "too few to tell")
    assert not (home / "snapshots").exists()

    snapshot = write_snapshot(gold_snapshot(8, "train"), tmp_path)
    out = sortie("models", "compare", "poor", "current", "--snapshot", snapshot)[1]
    assert out.startswith("sortie is better than poor. On held-out gold, 7 sentences on 7 tables")

    found = answer(sortie, "compare", "poor", "--table", orchards_file, "--template", "[ENT] has the highest yield.")
    first, second = (found[side]["descriptions"][0] for side in ("first", "second"))
    assert (first["text"], second["system"]) == ("Cold Comfort has the highest yield.", "sortie:poor")


def test_stored_tables_are_offered_by_title(store):
    ids = [store.add_table(table) for table in (league(1), league(2).with_title(""))]
    assert recent_tables(Database()) == {ids[0]: "League 1", ids[1]: ""}


def test_no_pickle_is_read_or_copied(sortie, home, tmp_path):
    trace = tmp_path / "trace"
    source = plant_pickles(copy_model(tmp_path / "theirs"), trace)
    answer(sortie, "add", source)
    copied = {path.name for path in (home / "models" / "theirs").iterdir()}
    assert copied == {"sortie.json", "model.safetensors", "vocabulary.json", "origin.json"}
    (source / "model.pt").replace(source / "model.safetensors")
    assert "damaged" in refusal(sortie, "models", "add", source, "--name", "disguised")
    (source / "model.safetensors").unlink()
    assert "Pickled ones" in refusal(sortie, "models", "add", source, "--name", "pickled")
    assert (trace.exists(), [path.name for path in (home / "models").iterdir()]) == (False, ["theirs"])
    pickle.loads((source / "pytorch_model.bin").read_bytes())
    assert trace.exists()


@pytest.fixture
def hub(tmp_path):
    """Serves ann/tables, and ann/plain which is no Sortie model. Gives its address and the paths asked of it."""
    files = {
        path.name: path.read_bytes()
        for path in plant_pickles(copy_model(tmp_path / "up"), tmp_path / "trace").iterdir()
    }
    repositories, asked = {"ann/tables": files, "ann/plain": {"model.safetensors": b"large"}}, []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(path := urlsplit(self.path).path)
            parts = path.removeprefix("/api/models").split("/")[1:]
            name, (action, revision, *rest) = "/".join(parts[:2]), [*parts[2:], "main", "main"]
            if name not in repositories or revision not in ("main", "v1", COMMIT):
                return self.reply(b"", 404, "RevisionNotFound" if name in repositories else "RepoNotFound")
            if action == "resolve":
                return self.reply(repositories[name][rest[0]])
            tree = [
                {"type": "file", "path": file, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for file, content in repositories[name].items()
            ]
            siblings = [{"rfilename": file} for file in repositories[name]]
            return self.reply(
                json.dumps(tree if action == "tree" else {"id": name, "sha": COMMIT, "siblings": siblings}).encode()
            )

        do_HEAD = do_GET

        def reply(self, body, status=200, error=""):
            self.send_response(status)
            headers = {"Content-Length": len(body), "ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": COMMIT}
            for name, value in {**headers, "X-Error-Code": error}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_models_come_from_the_hub_only_when_asked_and_without_their_pickles(hub, home, tmp_path):
    """In a process of its own, since the hub's client reads HF_ENDPOINT as it is imported."""
    address, asked = hub
    script = """
from engine import SortieError, load_model
from engine.evaluation.cards import read_card
from engine.evaluation.curating import add_model
for source in ("ann/mistyped", "hf:ann", "hf:ann/nothing", "hf:ann/tables@v9", "hf:ann/plain", "hf:ann/tables@v1"):
    try:
        print(name := add_model(source), read_card(name).facts["Added from"], load_model(name).name)
    except SortieError as error:
        print(error)
print(load_model("hf:ann/tables").name)
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    lines = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).splitlines()
    wanted = ["There is no model", "hf:OWNER/NAME", "has no model", "no revision “v9”", "has no sortie.json"]
    wanted += [f"tables hf:ann/tables@{COMMIT} sortie:tables", f"sortie:hf:ann/tables@{COMMIT}"]
    assert [line for part, line in zip(wanted, lines, strict=True) if part not in line] == []
    fetched = {path.replace(f"/resolve/{COMMIT}", "") for path in asked if "/resolve/" in path}
    assert fetched == {f"/ann/tables/{name}" for name in ("sortie.json", "model.safetensors", "vocabulary.json")}
    assert not any("mistyped" in path for path in asked) and not (tmp_path / "trace").exists()
