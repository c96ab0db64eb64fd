import csv
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import ui.workflows.filling
from engine import SortieError, parse_table
from engine.tables.table import fingerprint, grid_fingerprint
from store.database import Database
from store.tables import holders
from store.workbench.collections import all_collections, create_collection, find_items, named_collection
from store.workbench.records import Settings, View
from train.datasets import Entry
from ui.workflows.filling import Fill, data_set_supply, latest_fill, start_fill
from ui.workflows.supply import File, files_at, pairs_supply, tables_supply, uploaded_files

SENTENCES = ["Owls have the most wins.", "Foxes have 9 wins.", "There are 3 teams, in all."]


def grid(wins=12):
    return [["Team", "Wins", "City"], ["Owls", str(wins), "Leeds"], ["Foxes", "9", "York"], ["Hares", "4", "Leeds"]]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def items(name="c"):
    database = Database()
    return find_items(database, named_collection(database, name).id, View(), most=1000)[0]


def held():
    with Database().reading() as connection:
        return holders(connection)


def own_sentences(sentences):
    pairs = as_csv([["table", "sentence"], *(["teams.csv", sentence] for sentence in sentences)])
    return pairs_supply(File("pairs.csv", lambda: pairs), uploaded_files([("teams.csv", as_csv(grid()))]))


@pytest.fixture
def data(tmp_path):
    """Table 2 is in Logic2Text's training split and LogicNLG's test split."""
    (tmp_path / "logicnlg" / "all_csv").mkdir(parents=True)
    (tmp_path / "logic2text").mkdir()
    (tmp_path / "logicnlg" / "all_csv" / "2.csv").write_text("\n".join(map("#".join, grid(22))))
    (tmp_path / "logicnlg" / "test_lm.json").write_text(json.dumps({"2.csv": [[SENTENCES[0], [], "league", ""]]}))
    for split, numbers in {"train": (1, 2, 4, 5), "valid": (3,)}.items():
        tables = [
            {"url": f"a/{n}.csv", "topic": "league", "table_header": grid()[0], "table_cont": grid(20 + n)[1:]}
            for n in numbers
        ]
        records = [{**table, "sent": sentence, "logic_str": ""} for table in tables for sentence in SENTENCES]
        (tmp_path / "logic2text" / f"{split}.json").write_text(json.dumps(records))
    return tmp_path


def test_bad_files_are_named_and_the_rest_go_in(sortie, tmp_path, either_database):
    folder = tmp_path / "season"
    (folder / "north").mkdir(parents=True)
    (folder / "north" / "first_league.csv").write_bytes(as_csv(grid(13)))
    (folder / "empty.csv").write_text("")
    (folder / "notes.txt").write_text("no table")
    (folder / ".hidden.csv").write_text("")
    members = {"a/b.tsv": as_csv(grid(14)).replace(b",", b"\t"), "__MACOSX/a/._b.tsv": b"\0", "c.xlsx": b"PK\3\4"}
    (tmp_path / "more.zip").write_bytes(zipped(members))
    (tmp_path / "cut.zip").write_bytes(zipped(members)[:50])
    paths = [folder, *(tmp_path / name for name in ("more.zip", "cut.zip", "absent.csv"))]

    code, out, err = sortie("collect", "c", *paths, "--per-table", 2, "--json")

    fill = json.loads(out)["fill"]
    assert (code, fill["added"], fill["tables"], len(fill["problems"])) == (0, 4, 2, 4)
    assert all(name in err for name in ("empty.csv", "c.xlsx", "cut.zip", "absent.csv", "notes.txt"))
    assert {(item.source, item.title) for item in items()} == {("season", "first league"), ("more.zip", "b")}


def test_tables_are_topped_up_and_not_described_twice(sortie, orchards_file, monkeypatch):
    sortie("collect", "c", orchards_file, "--per-table", 2)
    assert "Added 1 item from 1 table. Already there: 2." in sortie("collect", "c", orchards_file, "--per-table", 3)[1]
    monkeypatch.setattr(ui.workflows.filling, "suggest_for_table", None)
    assert "Nothing was added. Already there: 3." in sortie("collect", "c", orchards_file, "--per-table", 3)[1]


def test_an_interrupted_fill_labels_only_what_is_left(either_database, monkeypatch):
    database, labelled, suggest = Database(), [], ui.workflows.filling.suggest_for_sentence
    collection = create_collection(database, "c")
    monkeypatch.setattr(ui.workflows.filling, "_AT_ONCE", 2)
    monkeypatch.setattr(ui.workflows.filling, "suggest_for_sentence", lambda *a: labelled.append(a[1]) or suggest(*a))
    next(Fill(database, collection.id).steps(own_sentences(SENTENCES)))
    assert len(items()) == 2
    *_, tally = Fill(database, collection.id).steps(own_sentences(SENTENCES))
    assert labelled == [item.suggestion.sentence for item in items()] == SENTENCES
    assert (tally.added, tally.already_there, tally.done) == (1, 2, 3)


@pytest.mark.parametrize(
    "content",
    [
        as_csv([["Sentence", "note", "TABLE"], *([sentence, "", "teams.csv"] for sentence in SENTENCES)]),
        "\n".join(["My sentences;", "table;sentence", *(f"Teams;{s}" for s in SENTENCES), ";"]).encode("utf-16"),
        "\r\n".join(json.dumps({"table": "in\\teams.csv", "sentence": s}) for s in SENTENCES).encode("utf-8-sig"),
    ],
)
def test_pairs_are_read_as_people_save_them(content):
    tables = uploaded_files([("all.zip", zipped({"in/teams.csv": as_csv(grid())}))])
    supply = pairs_supply(File("pairs", lambda: content), tables)
    assert ([batch.sentences for batch in supply.batches], supply.problems) == ([SENTENCES], [])
    assert supply.batches[0].read().row_count == 3


@pytest.mark.parametrize("layout", ["{table},{sentence}", "{sentence},{table}", "{table},{sentence},,"])
@pytest.mark.parametrize("plain", [[], ["Owls won."] * 3])
def test_a_sentence_with_unquoted_commas_is_read_whole(layout, plain):
    sentences = ["Owls, Foxes, Hares, and Moles won 1,200.", '"Big" Owls, it seems, won.', *plain]
    lines = [layout.format(table="teams.csv", sentence=sentence) for sentence in [*sentences, '"Owls, again."']]
    content = "\r\n".join([layout.format(table="table", sentence="sentence"), *lines]).encode()
    supply = pairs_supply(File("pairs.csv", lambda: content), uploaded_files([("teams.csv", as_csv(grid()))]))
    assert ([batch.sentences for batch in supply.batches], supply.problems) == ([[*sentences, "Owls, again."]], [])


def test_a_comma_that_may_be_the_titles_leaves_out_its_row_alone():
    content = b"table,sentence,title\nteams.csv,Owls won, easily.,League\nteams.csv,Owls won.,League\n"
    supply = pairs_supply(File("pairs.csv", lambda: content), uploaded_files([("teams.csv", as_csv(grid()))]))
    (problem,) = supply.problems
    assert [batch.sentences for batch in supply.batches] == [["Owls won."]]
    assert "row 2" in problem and "quotation marks" in problem


def test_bad_pairs_are_named_and_the_rest_go_in(sortie, tmp_path):
    (tmp_path / "teams.csv").write_bytes(as_csv(grid()))
    lines = [
        {"table": "teams.csv", "sentence": SENTENCES[0], "title": "League"},
        {"table": "teams.csv", "sentence": "Owls \ud83d\x00 won."},
        {"table": "teams.csv", "sentence": "Owls " * 200},
        {"table": "teams.csv"},
        {"table": "absent.csv", "sentence": "Owls won."},
    ]
    (tmp_path / "pairs.jsonl").write_text("\n".join([*map(json.dumps, lines), "{oops"]))
    code, _, err = sortie("collect", "c", "--pairs", tmp_path / "pairs.jsonl")
    assert (code, [item.title for item in items()]) == (0, ["League", "League"])
    assert all(words in err for words in ("at most 600", "line 4", "absent.csv", "line 6"))


def test_a_table_name_that_is_ambiguous_or_not_uploaded_is_not_guessed(orchards_file):
    tables = uploaded_files([("all.zip", zipped({"a/t.csv": as_csv(grid()), "b/t.csv": as_csv(grid(13))}))])
    pairs = as_csv([["table", "sentence"], *([name, "Owls won."] for name in ("t.csv", "b/t.csv", orchards_file))])
    supply = pairs_supply(File("pairs.csv", lambda: pairs), tables)
    assert [batch.read().row(0)[1] for batch in supply.batches] == ["13"]
    assert "a/t.csv or b/t.csv" in supply.problems[0] and "not among the tables" in supply.problems[1]


def test_a_data_set_holds_its_held_out_tables_and_its_training_split_leaves_them_out(sortie, data):
    code, _, err = sortie("collect", "c", "--data-set", "logic2text", "--data", data / "logic2text")
    assert (code, len(items()), {item.source for item in items()}) == (0, 9, {"Logic2Text train"})
    assert "has them too: 1." in err
    uploaded = {wins: fingerprint(parse_table(as_csv(grid(wins)))) for wins in (22, 23)}
    assert held() == {uploaded[22]: {"test"}, uploaded[23]: {"validation"}}


def test_a_sample_is_exact_follows_its_seed_and_grows_with_its_limit(data):
    def sample(limit, seed):
        batches = data_set_supply("logic2text", data, "train").sample(limit, seed).batches
        return [(batch.name, sentence) for batch in batches for sentence in batch.sentences]

    assert len(sample(4, 0)) == 4
    assert sample(4, 0) == sample(8, 0)[:4]
    assert len({tuple(sample(4, seed)) for seed in range(6)}) > 1


@pytest.mark.parametrize(
    "rows",
    [
        grid(),
        [["", "Wins", "City"], *grid()[1:]],
        [["Team", "Wins", "Team"], *grid()[1:]],
        [*grid()[:2], grid()[0], *grid()[2:]],
        [*grid(), ["Total", "25", ""]],
        [*grid(), ["Moles[a]", "2", "Hull<br>( east )"]],
    ],
)
def test_a_table_has_one_fingerprint_from_a_data_set_or_a_file(rows):
    expected = fingerprint(Entry("", "", rows).table())
    assert fingerprint(parse_table(as_csv([cell.upper() for cell in row] for row in rows))) == expected
    assert grid_fingerprint(rows) == expected != grid_fingerprint([*rows, ["Voles", "1", "York"]])


def test_tables_that_are_already_there_can_be_marked_as_a_test_split(sortie, orchards_file, orchards):
    arguments = ("collect", "c", orchards_file, "--per-table", 1, "--model", "phrasebook")
    sortie(*arguments)
    assert held() == {}
    sortie(*arguments, "--test-split")
    assert held() == {fingerprint(orchards): {"test"}}


def test_settings_change_only_where_they_are_given(sortie):
    sortie("collect", "c", "--overlap", 3, "--hidden", 0.2, "--paused")
    sortie("collect", "c", "--order", "random", "--lease", 5, "--rename", "[b]d")
    assert named_collection(Database(), "[b]d").settings == Settings(3, "random", 5, 0.2, False)
    assert sortie("collections")[1] == "[b]d: empty (overlap 3, random order, paused)\n"
    [listed] = json.loads(sortie("collections", "--json")[1])["collections"]
    assert (listed["items"], listed["states"]["gold"], listed["settings"]["overlap"]) == (0, 0, 3)


@pytest.mark.parametrize(
    "arguments",
    [
        "--overlap 0",
        "--hidden 20",
        "--lease nan",
        "--order best",
        "--rename d",
        "--test-split",
        "--limit 5",
        "--data-set logic2text",
        "--data .",
        "--data-set webnlg --data .",
        "--data-set logicnlg --data .",
        "--data-set logic2text --data . --split dev",
        "--pairs orchards.csv",
        "orchards.csv --per-table 0",
        "orchards.csv --limit 0",
        "orchards.csv --model absent",
        "absent.csv",
    ],
)
def test_a_wrong_command_leaves_no_collection(sortie, data, orchards_file, monkeypatch, arguments):
    monkeypatch.chdir(data)
    code, out, err = sortie("collect", "c", *arguments.split())
    assert (code, out, "Error (" in err, all_collections(Database())) == (2, "", True, [])


def test_a_job_reports_why_it_could_not_go_on(tmp_path):
    database = Database()
    collection = create_collection(database, "c")
    start_fill(Fill(database, collection.id), lambda: data_set_supply("logic2text", tmp_path, "train"))
    job = latest_fill(database, collection.id)
    job.join()
    assert "train.json is missing" in job.error


def test_a_folder_with_no_tables_says_so(tmp_path):
    (tmp_path / "notes.txt").write_text("no table")
    with pytest.raises(SortieError, match="no CSV, TSV, xlsx"):
        tables_supply(files_at([tmp_path]), 5)


def test_listing_collections_needs_no_torch():
    script = "import sys, ui.cli.main; assert not {'torch', 'sqlalchemy'} & set(sys.modules); "
    script += "ui.cli.main.workbench.collections(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
