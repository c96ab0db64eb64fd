import csv
import json
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from streamlit.testing.v1 import AppTest

from store.database import Database
from store.studies.visits import RaterAnswer, Ticket, consent, save_answers, window
from ui.app.navigation import STUDIES

STUDY = """name = "Farms"
preset = "dcved"
raters = 2
practice = 0
[source]
dataset = "logicnlg"
data = "data"
[[systems]]
references = true
[[systems]]
file = "rival.json"
name = "Rival"
"""


@pytest.fixture
def study_file(tmp_path):
    (tables := tmp_path / "data" / "logicnlg" / "all_csv").mkdir(parents=True)
    names = [f"2-{at}.html.csv" for at in range(3)]
    for at, name in enumerate(names):
        (tables / name).write_text(f"farm#trees\nash#{at + 5}\nelm#2\n")
    references = {name: [["ash had the most trees", [0, 1], "farms", ""]] for name in names}
    (tables.parent / "test_lm.json").write_text(json.dumps(references))
    (tmp_path / "rival.json").write_text(json.dumps({name: ["elm had the most trees"] for name in [*names[:2], "x"]}))
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def rate_all(link):
    database, ticket = Database(), Ticket(parse_qs(urlsplit(link).query)["study"][0])
    consent(database, ticket)
    screens = window(database, ticket).screens
    save_answers(database, ticket, [RaterAnswer(each.token, "a", [1, int("ash" in each.sentence)]) for each in screens])


def test_a_whole_study_from_one_file(sortie, study_file, tmp_path):
    code, out, err = sortie("study", "create", study_file, "--json")
    assert code == 0 and json.loads(out)["ratings"] == 8
    assert "no sentence for 1 table (2-2.html.csv)" in err and "1 name (x)" in err
    assert "no sentence has been rated" in sortie("study", "export", "Farms", tmp_path / "out")[2]
    _, out, _ = sortie("study", "open", "Farms", "--rater", "ann", "--address", "example.org:8080")
    links = dict(line.split("\t") for line in out.splitlines())
    assert links["ann"].startswith("http://example.org:8080/?study=")
    rate_all(links["ann"])
    rate_all(json.loads(sortie("study", "links", "Farms", "Panellist 2", "--renew", "--json")[1])[0]["link"])
    assert "ann: 4 of 4 rated, finished" in sortie("study", "links", "Farms")[1]
    assert "Added 2 sentences" in sortie("study", "queue", "Farms")[1]
    assert sortie("study", "release", "Farms")[0] == 2
    assert [sortie("study", step, "Farms")[0] for step in ("close", "release")] == [0, 0]
    assert sortie("study", "list")[1] == "Farms: released, 8 of 8 ratings\n"

    sortie("study", "exclude", "Farms", "ann", "--reason", "A trial")
    assert "8 stored, 4 excluded, 4 exported" in sortie("study", "export", "Farms", tmp_path / "all.zip")[1]
    assert "report.html" in zipfile.ZipFile(tmp_path / "all.zip").namelist()
    sortie("study", "exclude", "Farms", "ann", "--undo")
    assert "exists already" in sortie("study", "export", "Farms", tmp_path / "out")[2]
    sortie("study", "export", "Farms", tmp_path / "out", "--force")
    with (tmp_path / "out" / "ratings.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["criterion"] == "Logical Fidelity"]
    assert sorted((row["system"], row["score"]) for row in rows) == [("Human", "1")] * 4 + [("Rival", "0")] * 4


def test_a_crowd_has_one_link_for_prolific(sortie, study_file):
    study_file.write_text(STUDY + '[crowd]\ncompletion_code = "THANKS"\n')
    sortie("study", "create", study_file)
    _, out, err = sortie("study", "open", "Farms")
    assert out.endswith("&PROLIFIC_PID={{%PROLIFIC_PID%}}\n") and out.count("\n") == 1 and "THANKS" in err


def test_bad_input_exits_with_a_message(sortie, study_file, tmp_path):
    sortie("study", "create", study_file)
    (tmp_path / "other.toml").write_text(STUDY.replace("Farms", "Other").replace('file = "rival.json"', 'model = "x"'))
    for arguments, message in {
        ("create", study_file): "already a study",
        ("create", tmp_path / "absent.toml"): "Cannot read",
        ("create", tmp_path / "other.toml"): "no model",
        ("preset", "other"): "no preset",
        ("close", "Farm"): "The studies are “Farms”",
        ("close", "Farms"): "is a draft",
        ("open", "Farms", "--rater", "ann", "--rater", "ann"): "already a rater",
        ("open", "Farms", "--address", "ftp://x"): "not a web address",
        ("links", "Farms", "ann", "--renew"): "when it is opened",
        ("export", "Farms", study_file): "Cannot write",
    }.items():
        code, _, err = sortie("study", *arguments)
        assert code == 2 and message in err, arguments
    assert sortie("study", "delete", "Farms")[0] == 0


def test_a_raters_page_runs_without_torch(sortie, study_file):
    sortie("study", "create", study_file)
    link = json.loads(sortie("study", "open", "Farms", "--json")[1])[0]["link"]
    visit = f"""
import sys
from importlib.util import find_spec
from streamlit.testing.v1 import AppTest
app = AppTest.from_file(find_spec("streamlit_app").origin, default_timeout=120)
app.query_params["study"] = "{link.partition("=")[2]}"
for label in ("I agree", "Start rating"):
    next(button for button in app.run().button if button.label == label).click()
assert not app.run().exception and not app.button and not app.text
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", visit], check=True, cwd=Path(__file__).parents[2])


def test_a_draft_from_a_file_opens_on_the_page_unchanged_and_a_bad_scale_blocks_it(sortie, study_file):
    criterion = 'name = "Truth"\nquestion = "True?"\nscores = [1, 5]\nlabels = ["No; never", "Yes"]\n'
    study_file.write_text(f"{STUDY}[[criteria]]\n{criterion}")
    sortie("study", "create", study_file)
    page = AppTest.from_file(STUDIES, default_timeout=120).run()

    def opening():
        return next(button for button in page.button if button.label == "Open the study")

    assert not page.exception and not opening().disabled
    next(field for field in page.text_input if field.label == "Scale").set_value("bad; good").run()
    assert opening().disabled and any("like 0 Bad" in text.value for text in page.text)


@pytest.mark.parametrize(("name", "file"), [("worth", "kappa.csv"), ("spans", "marks.csv"), ("pairs", "choices.csv")])
def test_each_protocol_runs_on_summaries_from_its_printed_file(sortie, tmp_path, name, file):
    printed = sortie("study", "preset", name, "--length", "3")[1]
    (plan := tmp_path / "study.toml").write_text(printed.replace("tables = 100", "tables = 1"), encoding="utf-8")
    for words in (("create", plan), ("open", "My study"), ("export", "My study", tmp_path / "out")):
        assert sortie("study", *words)[0] == 0
    methods = (tmp_path / "out" / "methods.txt").read_text("utf-8")
    assert "which system wrote a summary" in methods and (tmp_path / "out" / file).exists()
    assert ("do not say which sentence is wrong" in sortie("study", "queue", "My study")[2]) == (name != "spans")
