import io
import json
import sys

import pytest

import engine
from engine import Check
from tests.word_files import docx, paragraph, run
from ui.workflows.sentences.verdicts import checks_json

TRUE, FALSE, UNREAD = "There are 5 orchards.", "Ash Farm has the highest yield.", "Rain spoilt the blossom."


def test_one_sentence_gets_the_engines_answer(sortie, orchards_file):
    code, shown, _ = sortie("check", orchards_file, FALSE, "--json")
    answer = json.loads(shown)
    assert (code, answer) == (0, engine.check(engine.read_table(orchards_file), FALSE).to_json())
    assert (answer["verdict"], answer["estimate"], answer["trace"][-1]["result"]) == ("refuted", False, "false")
    assert answer["corrections"] == [{"written": "Ash Farm", "right": "Cold Comfort"}]


def test_a_paragraph_from_standard_input_is_shown_sentence_by_sentence(sortie, orchards_file, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{TRUE} {FALSE}\n\n- {UNREAD}".encode())))
    code, shown, notes = sortie("check", orchards_file, "-")
    assert code == 0 and f"1. {TRUE}\n   supported\n" in shown and f"3. {UNREAD}\n   unknown\n" in shown
    assert f"2. {FALSE}\n   refuted\n   The table gives “Cold Comfort”, not “Ash Farm”.\n" in shown
    assert "highest Yield → Cold Comfort" in shown and "1 supported, 1 refuted, 1 unknown." in shown
    assert "unknown: The table does not settle it" in notes


@pytest.mark.parametrize(
    ("parts", "whole"),
    [
        ("supported supported", ("supported", False)),
        ("supported supported?", ("supported", True)),
        ("supported? unknown", ("unknown", False)),
        ("supported? refuted unknown", ("refuted", False)),
        ("refuted? refuted", ("refuted", False)),
        ("supported refuted?", ("refuted", True)),
    ],
)
def test_several_sentences_have_one_verdict(parts, whole):
    answer = checks_json([Check("", part.rstrip("?"), estimate="?" in part) for part in parts.split()])
    assert (answer["verdict"], answer["estimate"]) == whole
    assert set(answer) == {"verdict", "estimate", "claim", "trace", "system", "sentences"}
    assert len(answer["sentences"]) == len(parts.split())


def test_an_estimate_never_reads_as_a_proof(sortie, orchards_file, monkeypatch):
    monkeypatch.setattr(
        engine, "check_text", lambda *_, **__: [Check(TRUE, "supported", estimate=True, confidence=0.998)]
    )
    _, shown, notes = sortie("check", orchards_file, TRUE)
    assert "estimate: probably true (99%)" in shown and "supported" not in shown + notes and "no proof" in notes


def test_a_batch_takes_paragraphs_and_choices(sortie, orchards_file):
    lines = [{"sentence": TRUE}, {"sentence": f"{TRUE} {FALSE}"}, {"sentence": TRUE, "totals": [6, 7]}, {}]
    batch = orchards_file.with_name("batch.jsonl")
    batch.write_text("".join(json.dumps({"table": "orchards.csv", **line}) + "\n" for line in lines))
    one, two, fewer, none = map(json.loads, sortie("check", "--batch", batch)[1].splitlines())
    assert (one["verdict"], two["verdict"], two["claim"]) == ("supported", "refuted", two["sentences"][1]["claim"])
    assert (fewer["corrections"], none["error"]["kind"]) == ([{"written": "5", "right": "4"}], "usage")


def test_a_report_file_is_checked_and_may_fail_the_command(sortie, orchards_file):
    word, text = orchards_file.with_name("report.docx"), orchards_file.with_name("report.md")
    word.write_bytes(docx(paragraph(run(TRUE)), paragraph(run(FALSE))))
    text.write_text(f"# Survey\n\n{TRUE}\n\n| Orchard | Trees |\n|---|---|\n| Ash Farm | 120 |\n", encoding="utf-16")
    code, shown, _ = sortie("check", orchards_file, "--file", word, "--json")
    assert (code, [own["verdict"] for own in json.loads(shown)["sentences"]]) == (0, ["supported", "refuted"])
    assert sortie("check", orchards_file, "--file", word, "--json", "--fail-on-refuted")[:2] == (1, shown)
    code, shown, _ = sortie("check", orchards_file, "--file", text, "--json", "--fail-on-refuted")
    assert (code, json.loads(shown)["sentence"]) == (0, TRUE)

    batch = orchards_file.with_name("batch.jsonl")
    batch.write_text("".join(json.dumps({"table": "orchards.csv", "file": own.name}) + "\n" for own in (word, text)))
    code, shown, _ = sortie("check", "--batch", batch, "--fail-on-refuted")
    assert (code, [json.loads(line)["verdict"] for line in shown.splitlines()]) == (1, ["refuted", "supported"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--file", "missing.md"], "Cannot read missing.md"),
        ([TRUE, "--file", "missing.md"], "either a sentence or a file"),
        ([TRUE, "--model", "nobody"], "There is no model “nobody”"),
        ([TRUE, "--model", "dcved"], "writes free text"),
    ],
)
def test_bad_input_is_no_refutation(sortie, orchards_file, arguments, message):
    code, _, notes = sortie("check", orchards_file, *arguments, "--fail-on-refuted")
    assert code == 2 and message in notes


@pytest.mark.parametrize("model", ["phrasebook", "sortie", "sortie-compact"])
def test_the_answer_names_what_read_it(sortie, orchards_file, model):
    answer = json.loads(sortie("check", orchards_file, f"{TRUE} {UNREAD}", "--model", model, "--json")[1])
    assert [answer["system"], *(own["system"] for own in answer["sentences"])] == [model, "phrasebook", model]
