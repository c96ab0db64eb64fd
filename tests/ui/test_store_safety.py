"""The store and its copies, as commands in processes of their own leave them."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from sqlalchemy import create_engine, inspect, make_url

from engine import fill, parse_table
from engine.files import home as sortie_home
from engine.files import scratch_folder
from store import Store
from store.database import Database
from store.transfer.backup import back_up
from tests.released import RELEASED
from tests.train.running import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Modes, signals and limits are Linux's")
EXPORT, BACKUP = RELEASED / "files" / "full.jsonl", RELEASED / "files" / "backup.db"
MAIN = "from ui.cli.main import main; main()"
# The command stops for good once its copy has every row.
STALLING = f"""
import time
from store.transfer import backup
copy = backup._copy
backup._copy = lambda *both: (copy(*both), print("copied", flush=True), time.sleep(600))
{MAIN}"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The commands' temporary folder. They run beside it, under the usual umask."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(RELEASED.parents[2]))
    monkeypatch.chdir(tmp_path)
    earlier = os.umask(0o022)
    yield folder
    os.umask(earlier)


def command(*arguments, script=MAIN, **options):
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], **piped | options)


def ended(process):
    _, notes = process.communicate(timeout=300)
    return process.returncode, notes


def count_in_a_copy(file, table):
    with closing(sqlite3.connect(shutil.copy(file, "copy.db"))) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def sqlite_files(folder):
    return {path.name for path in folder.glob("*.db*") if path.suffix != ".lock"}


@pytest.mark.parametrize("arguments", [("restore", BACKUP), ("import", EXPORT)], ids=lambda given: given[0])
def test_a_command_leaves_the_store_as_one_whole_file(home, arguments):
    assert ended(command(*arguments))[0] == 0
    assert (sqlite_files(home), count_in_a_copy(home / "sortie.db", "answers")) == ({"sortie.db"}, 17)


def test_a_script_that_never_closes_its_store_leaves_one_whole_file(home):
    script = "import engine, store; kept = store.Store(); kept.add_table(engine.parse_table('a,b\\n1,2'))"
    assert ended(command(script=script)) == (0, "")
    assert (sqlite_files(home), count_in_a_copy(home / "sortie.db", "tables")) == ({"sortie.db"}, 1)


def test_any_command_makes_a_released_store_whole_and_its_home_private(home):
    shutil.copytree(RELEASED / "home", home)
    assert ended(command("holds"))[0] == 0
    assert (sqlite_files(home), count_in_a_copy(home / "sortie.db", "annotators")) == ({"sortie.db"}, 4)
    assert [path for path in (home, *home.iterdir()) if path.stat().st_mode & 0o077] == []


READERS = [
    "backup nightly.db --force",
    "export nightly.db --force",
    "snapshot",
    "holds",
    "collections",
    "agreement Pilot",
    "people list",
    "people revoke ann",
    "study list",
    "study export Panel out",
    "models compare sortie",
    "train",
]


@pytest.mark.parametrize("line", READERS)
def test_a_command_that_adds_nothing_makes_no_store(sortie, line, home, tmp_path, monkeypatch):
    nightly = shutil.copy(BACKUP, tmp_path / "nightly.db")
    code, _, _ = sortie(*line.split())
    assert code == (0 if line in ("holds", "collections", "people list", "study list") else 2)
    monkeypatch.setenv("SORTIE_DB", str(tmp_path / "mistyped" / "sortie.db"))
    code, _, notes = sortie(*line.split())
    assert code == 2 and "There is no store at" in notes
    assert not list(tmp_path.rglob("sortie.db*")) and nightly.read_bytes() == BACKUP.read_bytes()


def test_a_database_that_is_no_store_is_left_as_it_is(sortie, either_database):
    location = os.environ["SORTIE_DB"]
    if either_database == "sqlite":
        os.environ["SORTIE_DB"] = location = "other.db"
    url = make_url(location).set(drivername="postgresql+psycopg") if "://" in location else f"sqlite:///{location}"
    with (other := create_engine(url)).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE mine (a integer)")
    assert "There is no store at" in sortie("backup", "nightly.db")[2]
    assert inspect(other).get_table_names() == ["mine"]
    other.dispose()


def test_an_empty_store_replaces_no_backup(sortie, tmp_path):
    nightly = shutil.copy(BACKUP, tmp_path / "nightly.db")
    Store().close()
    code, _, notes = sortie("backup", nightly, "--force")
    assert (code, "is empty, so" in notes, nightly.read_bytes()) == (2, True, BACKUP.read_bytes())


def test_all_that_sortie_makes_is_private(sortie, home, tmp_path, scratch):
    for line in (
        f"restore {BACKUP}",
        "export all.jsonl",
        "backup backup.db",
        "snapshot",
        "snapshot --into made/snapshots",
        "study export Panel made/study",
        "study export Panel study.zip",
    ):
        assert sortie(*line.split())[0] == 0, line
    with closing(Store()):
        made = set(tmp_path.rglob("*")) - {scratch}
        assert home / "sortie.db-wal" in made and [path for path in made if path.stat().st_mode & 0o077] == []


def test_a_home_that_has_other_uses_keeps_its_mode(home, tmp_path):
    shutil.copytree(RELEASED / "home", home, ignore=shutil.ignore_patterns("data"))
    (home / "notes.txt").write_text("mine")
    (home / "data").symlink_to(shared := shutil.copytree(RELEASED / "home" / "data", tmp_path / "shared"))
    for path in (shared, home, *home.iterdir()):
        path.chmod(0o755)
    assert sortie_home() == home
    readable = {path.name for path in (home, *home.iterdir()) if path.stat().st_mode & 0o077}
    assert readable == {"home", "notes.txt", "data"}


def test_a_store_outside_the_home_becomes_private(tmp_path):
    (file := shutil.copy(BACKUP, tmp_path / "elsewhere.db")).chmod(0o644)
    Store(file).close()
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("line", ["export", "holds", "collections --json"])
def test_output_that_cannot_be_written_is_one_message(sortie, line):
    sortie("import", EXPORT)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert ended(command(*line.split(), stdout=full)) == (
            2,
            "Error (system): A write failed: No space left on device.\n",
        )


def test_a_reader_that_leaves_early_causes_no_traceback(sortie):
    sortie("import", EXPORT)
    (process := command("export")).stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.fixture
def large_backup(tmp_path):
    with closing(Store(tmp_path / "large" / "sortie.db")) as store:
        store.add_table(parse_table("Name,Size\n" + "".join(f"Name {at},{at}\n" for at in range(20_000))))
        back_up(store._database, file := tmp_path / "large" / "backup.db")
    return file


@pytest.mark.parametrize("line", ["restore large/backup.db", "backup nightly.db --force"])
def test_a_failed_write_blames_no_sound_file_and_leaves_nothing(line, large_backup, tmp_path, scratch, monkeypatch):
    nightly = shutil.copy(BACKUP, tmp_path / "nightly.db")
    if line.startswith("backup"):
        monkeypatch.setenv("SORTIE_DB", "large/sortie.db")
    most = large_backup.stat().st_size // 2
    limited = command(*line.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)))
    code, notes = ended(limited)
    assert code == 2 and "Cannot write" in notes and "size of files limited" in notes, notes
    assert "damaged" not in notes and "scratch-" not in notes
    assert not list(tmp_path.rglob(".*")) and nightly.read_bytes() == BACKUP.read_bytes()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
@pytest.mark.parametrize("line", ["backup nightly.db", f"restore {BACKUP}"], ids=["backup", "restore"])
def test_a_killed_backup_or_restore_leaves_no_copy(sortie, line, ending, tmp_path):
    if line.startswith("backup"):
        sortie("import", EXPORT)
    process = command(*line.split(), script=STALLING, start_new_session=True)
    assert process.stdout.readline() == "copied\n" and list(tmp_path.rglob(".sortie-scratch-*/*.*"))
    os.killpg(process.pid, ending)
    assert "Traceback" not in ended(process)[1]
    until(lambda: not list(tmp_path.rglob(".sortie-scratch-*")))
    assert not (tmp_path / "nightly.db").exists() and sortie(*line.split())[0] == 0


def test_what_a_power_cut_left_goes_with_the_next_backup_but_not_what_is_in_use(tmp_path):
    (left := tmp_path / ".sortie-scratch-left").mkdir()
    (left / "copy").write_text("data")
    with scratch_folder(tmp_path) as busy:
        for folder in (left, busy):
            os.utime(folder, (time.time() - 3600,) * 2)
        back_up(Database(), tmp_path / "nightly.db")
        assert (left.exists(), busy.exists()) == (False, True)


@pytest.mark.parametrize("form", ["results", "answers", "gold"])
def test_an_export_to_a_terminal_cannot_drive_it(sortie, form):
    table = parse_table("Pet,Age\nRex,3\nTom,9\n", "Pets \x1b]0;planted\x07 \x9b2J")
    Store().save(table, fill(table, "The highest age is [ENT1].", {"ENT1": "MAX(<Age>)"}))
    ours, theirs = os.openpty()
    assert ended(command("export", "--format", form, stdout=theirs))[0] == 0
    shown = os.read(ours, 4000).decode()
    os.close(ours), os.close(theirs)
    assert "planted" in shown and not set(shown) & set("\x1b\x07\x9b")
    assert ("\x1b" if form != "gold" else json.dumps("\x1b")[1:-1]) in sortie("export", "--format", form)[1]


def test_read_shortens_a_long_cell_for_people_and_not_in_json(sortie, tmp_path):
    (tmp_path / "long.csv").write_text(f"Name,Notes\nAnn,{'ab ' * 30_000}end\nBo,none\n")
    assert len(sortie("read", "long.csv")[1]) < 5000
    assert json.loads(sortie("read", "long.csv", "--json")[1])["rows"][0][1].endswith("ab end")
