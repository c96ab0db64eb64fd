import json
import socket
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import engine
from engine import PROMISES, SortieError, fill, read_table
from engine.factcheck.proof import prove
from store import Store
from ui.app.serving import STREAMLIT_OPTIONS


def test_read(sortie, orchards_file):
    answer = json.loads(sortie("read", orchards_file, "--json", "--title", "T")[1])
    assert (answer["title"], answer["columns"][3], answer["rows"][0][3]) == (
        "T",
        {"name": "Yield", "type": "number", "role": "measure", "doubt": ""},
        "1,250.5",
    )
    code, shown, notes = sortie("read", orchards_file)
    assert (code, "Ash Farm" in shown, "row 7" in notes) == (0, True, True)


@pytest.fixture
def visits(tmp_path):
    (path := tmp_path / "visits.csv").write_text("Day;Guests;a=b\n03/04/2021;1.250;07\n01/05/2021;2.500;08\n")
    return path


def test_doubts_are_stated_and_options_settle_them(sortie, visits):
    code, shown, notes = sortie("run", visits, "MAX(<Day>)")
    assert (code, shown.splitlines()[0], notes.count("is ambiguous")) == (0, "03/04/2021", 2)
    assert sortie("read", visits)[2].count("is ambiguous") == 2
    code, shown, notes = sortie("run", visits, "MAX(<Day>)", "--dates", "day-first", "--decimal", "comma")
    assert (code, shown.splitlines()[0], notes) == (0, "01/05/2021", "")

    options = ["--header", 1, "--totals", 3, "--type", "a=b=number", "--role", "Guests=rank", "--role", "day=label"]
    answer = json.loads(sortie("read", visits, "--json", *options)[1])
    assert [(column["type"], column["role"]) for column in answer["columns"]][:2] == [
        ("date", "label"),
        ("number", "rank"),
    ]
    assert (answer["summary_rows"], answer["rows_in_file"], answer["columns"][2]["type"]) == ([1], [2, 3], "number")
    assert answer["choices"]["types"] == {"a=b": "number"}


@pytest.mark.parametrize("command", ["read", "run", "describe", "check", "label"])
@pytest.mark.parametrize(("option", "cause"), [(["--type", "number"], "COLUMN=TYPE"), (["--header", "9"], "row 9")])
def test_every_table_command_checks_the_choices(sortie, visits, command, option, cause):
    code, shown, message = sortie(command, visits, *option)
    assert (code, shown, cause in message) == (2, "", True)


def test_a_batch_lines_choices_replace_the_options(sortie, visits):
    lines = [{}, {"decimal": "point"}, {"totals": [3]}, {"types": {"Guests": "text"}}, {"header": {}}]
    batch = visits.with_name("batch.jsonl")
    request = {"table": visits.name, "programme": "TOTAL(<Guests>)"}
    batch.write_text("".join(json.dumps(request | line) + "\n" for line in lines))
    answers = map(json.loads, sortie("run", "--batch", batch, "--decimal", "comma")[1].splitlines())
    assert [answer.get("value") or answer["error"]["kind"] for answer in answers] == [3750, 3.75, 1250, "type", "usage"]


def test_run(sortie, orchards_file):
    answer = json.loads(sortie("run", orchards_file, "div(1,3)", "--json")[1])
    assert (answer["programme"], answer["value"], answer["text"], len(answer["trace"])) == (
        "DIV(1, 3)",
        1 / 3,
        "0.333",
        1,
    )
    assert sortie("run", orchards_file, "count { all_rows }", "--syntax", "logic2text")[1].startswith("5\n")


def test_describe(sortie, orchards_file):
    found = json.loads(sortie("describe", orchards_file, "-n", 2, "--json")[1])["descriptions"]
    assert len(found) == 2
    assert set(found[0]) == {"text", "template", "order", "slots", "claim", "status", "proof", "system"}
    assert set(found[0]["slots"][0]) >= {"name", "programme", "value", "text", "depends_on", "trace"}
    options = ["--template", "The highest yield is [ENT].", "--columns", "Yield", "--model", "phrasebook"]
    shown = sortie("describe", orchards_file, *options)[1]
    assert "The highest yield is 2100.\n   verified" in shown and "[ENT1] = MAX(<Yield>)" in shown


def test_the_phrasebook_is_labelled_and_statuses_are_explained(sortie, orchards_file):
    code, shown, notes = sortie("describe", orchards_file, "--model", "phrasebook", "-n", 3)
    assert (code, shown.count("verified, from the phrasebook"), shown.count("Claim: ")) == (0, 3, 3)
    assert PROMISES["verified"] in notes and "phrasebook: " in notes and PROMISES["refuted"] not in notes


def test_a_tie_is_only_computed_and_says_why(sortie, orchards_file):
    template = "[ENT] is the orchard with the most trees."
    lines = sortie("describe", orchards_file, "--model", "phrasebook", "--template", template)[1].splitlines()
    reason = prove(read_table(orchards_file), lines[0].removeprefix("1. ")).reason
    assert lines[1:3] == ["   computed, from the phrasebook", f"   {reason}"]


def test_a_logic_type_or_a_likeness_is_asked_for_by_option_or_batch_key(sortie, orchards_file):
    def kinds(answer):
        return {description["proof"]["logic"] for description in json.loads(answer)["descriptions"]}

    describe, liked = ("describe", "--model", "phrasebook", "-n", 2), "Cold Comfort has the highest yield."
    assert kinds(sortie(*describe, orchards_file, "--json", "--logic", "count")[1]) == {"count"}
    alike = sortie(*describe, orchards_file, "--json", "--like", liked)[1]
    assert kinds(alike) == {"superlative"} and f'"text": "{liked}"' not in alike
    lines = [{"table": "orchards.csv", "logic": "range"}, {"table": "orchards.csv", "like": liked}]
    (batch := orchards_file.with_name("batch.jsonl")).write_text("\n".join(map(json.dumps, lines)))
    _, shown, notes = sortie(*describe, "--batch", batch)
    assert (list(map(kinds, shown.splitlines())), notes) == ([{"range"}, {"superlative"}], "")


def test_a_kind_that_the_table_lacks_says_what_it_needs(sortie, tmp_path):
    (path := tmp_path / "pets.csv").write_text("Pet,Kind\nRex,dog\nTom,cat\nPip,dog\n")
    code, shown, notes = sortie("describe", path, "--model", "phrasebook", "--logic", "aggregation")
    assert (code, shown, "It needs a column of amounts" in notes) == (0, "", True)


def test_label(sortie, orchards_file):
    answer = json.loads(sortie("label", orchards_file, "2 orchards have 300 trees, the most.", "--json")[1])
    assert answer["template"] == "[ENT1] orchards have [ENT2] trees, the most."
    assert (answer["suites"][0]["order"], [slot["value"] for slot in answer["suites"][0]["slots"]]) == (
        ["ENT2", "ENT1"],
        [2, 300],
    )


def test_train_uses_the_store_and_leaves_a_model(sortie, orchards, orchards_file, brief_teaching):
    Store().save(orchards, fill(orchards, "Lowest: [ENT1].", {"ENT1": "MIN(<Trees>)"}))
    code, shown, progress = sortie("train", "--steps", 2, "--set", "invented_tables=2", "--name", "mine")
    assert (code, "of 1 corrections" in shown, "Training" in progress and "2/2" in progress) == (0, True, True)
    filled = sortie("describe", orchards_file, "--model", "mine", "--template", "Lowest: [ENT].", "--json")[1]
    assert json.loads(filled)["descriptions"][0]["system"] == "sortie:mine"


def test_a_batch_answers_every_line_in_order(sortie, orchards_file):
    lines = [
        {"table": "orchards.csv", "programme": "MAX(<Trees>)"},
        {"table": "none.csv", "programme": "1"},
        {"table": str(orchards_file), "programme": "MAX(<Valley>)"},
        {"table": "orchards.csv"},
        {"table": 3, "programme": "1"},
        [],
        {"table": "orchards.csv", "programme": "only { all_rows }", "syntax": "logic2text"},
    ]
    (batch := orchards_file.parent / "batch.jsonl").write_text("\n".join([*map(json.dumps, lines), "{oops"]))
    code, shown, _ = sortie("run", "--batch", batch)
    answers = [
        answer["error"]["kind"] if "error" in answer else answer["value"]
        for answer in map(json.loads, shown.splitlines())
    ]
    assert (code, answers) == (0, [300, "table", "type", "usage", "usage", "usage", False, "usage"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["read", "none.csv"], "Cannot read none.csv"),
        (["read"], "either a table or --batch"),
        (["run", "TABLE", "MAX(<Tree>)"], "    ^^^^^^"),
        (["run", "TABLE", "1", "--syntax", "sql"], "no syntax"),
        (["describe", "TABLE", "--model", "gone"], "no model “gone”"),
        (["describe", "TABLE", "--template", "Nothing"], "needs a slot"),
        (["describe", "TABLE", "--model", "phrasebook", "--logic", "best"], "Choose from superlative"),
        (["describe", "TABLE", "--model", "phrasebook", "--logic", "count", "--like", "x"], "one at a time"),
        (["describe", "TABLE", "--model", "phrasebook", "--like", "It rained."], "cannot be read into a claim"),
        (["check", "TABLE"], "“sentence” is missing"),
        (["check", "TABLE", " "], "no sentence"),
        (["label", "TABLE", " "], "empty"),
        (["train"], "no corrections"),
        (["train", "--recipe", "compact"], "sortie data get logicnlg"),
        (["train", "--resume", "gone"], "no run “gone”"),
    ],
)
def test_bad_input_exits_2_with_one_message(sortie, orchards_file, arguments, cause):
    code, shown, message = sortie(*(orchards_file if argument == "TABLE" else argument for argument in arguments))
    assert (code, shown, message.count("Error")) == (2, "", 1)
    assert cause in message


def test_a_busy_port_is_named(sortie):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, message = sortie("app", "--port", taken.getsockname()[1])
    assert (code, "cannot listen" in message) == (2, True)


def test_cells_cannot_drive_the_terminal(sortie, tmp_path):
    (tmp_path / "t.csv").write_text("Name,N\n\x1b[2J[bold]x,1\nb,2\n")
    assert sortie("run", tmp_path / "t.csv", "SELECT(<Name>, 1)")[1].startswith("\ufffd[2J[bold]x\n")


@pytest.mark.parametrize(
    ("command", "argument", "expected"),
    [("run", "1", "1\n"), ("check", "There are 5 orchards. Cold Comfort has the highest yield.", "supported")],
)
def test_run_and_check_do_without_the_heavy_packages(orchards_file, command, argument, expected):
    script = (
        "import sys\nfrom ui.cli.main import main\ntry: main()\n"
        "finally: print({'torch', 'spacy', 'streamlit', 'sqlalchemy'} & set(sys.modules))"
    )
    arguments = [sys.executable, "-c", script, command, orchards_file, argument]
    shown = subprocess.run(arguments, capture_output=True, text=True).stdout
    assert expected in shown and shown.endswith("set()\n")


def test_streamlit_run_gets_the_launchers_options():
    def flat(settings, prefix=""):
        for name, value in settings.items():
            yield from flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]

    config = Path(__file__).parents[2] / ".streamlit" / "config.toml"
    assert dict(flat(tomllib.loads(config.read_text()))) == STREAMLIT_OPTIONS


def test_a_filled_template_names_its_columns_and_a_declined_slot_its_nearest_readings(
    sortie, orchards_file, monkeypatch
):
    def describe(table, *_, **__):
        found = engine.fill(table, "We tend [ENT1] plants on [ENT2] plots.", {"ENT1": "TOTAL(<Trees>)"})
        declined = replace(found.slots[1], error=SortieError("unsure", "Not sure."), nearest=["MAX(<Trees>)"])
        return [replace(found, slots=[found.slots[0], declined])]

    monkeypatch.setattr(engine, "describe", describe)
    shown = sortie("describe", orchards_file, "--model", "phrasebook")[1]
    assert "   From the column “Trees”.\n" in shown
    assert "[ENT2] is left open. Not sure. The nearest readings:\n      the highest Trees → 300\n" in shown
