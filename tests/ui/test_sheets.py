import json

import pytest

from engine.studies.plan import TableSource
from store.database import Database
from store.workbench.collections import find_items, named_collection
from store.workbench.records import View
from tests.engine.tables.files import workbook_bytes
from ui.workflows.study_sources import load_pool


@pytest.fixture
def gauges(tmp_path):
    sheets = {
        name: [["Town", name], ["Ayr", most], ["Rye", 2], ["Ely", 4]] for name, most in (("Rain", 7), ("Sun", 30))
    }
    (path := tmp_path / "gauges.xlsx").write_bytes(workbook_bytes(**sheets))
    return path


def titles():
    database = Database()
    return {item.title for item in find_items(database, named_collection(database, "c").id, View(), most=99)[0]}


def test_a_command_says_which_sheet_it_read_and_takes_another(sortie, gauges):
    code, shown, notes = sortie("run", gauges, "MAX(<Rain>)")
    assert (code, shown.splitlines()[0], "Sheet “Rain” is read, of 2" in notes) == (0, "7", True)
    answer = json.loads(sortie("read", gauges, "--sheet", 2, "--json")[1])
    assert (answer["sheet"], answer["sheets"], answer["choices"]) == ("Sun", ["Rain", "Sun"], {"sheet": "2"})
    code, _, notes = sortie("read", gauges, "--sheet", "Snow")
    assert (code, "no sheet “Snow”" in notes) == (2, True)


def test_each_line_of_a_batch_has_its_own_sheet(sortie, gauges):
    lines = [{"table": gauges.name, "sheet": sheet} for sheet in ("Sun", 1, [1])]
    (batch := gauges.with_name("batch.jsonl")).write_text("\n".join(map(json.dumps, lines)))
    sun, rain, wrong = map(json.loads, sortie("read", "--batch", batch)[1].splitlines())
    assert (sun["sheet"], rain["sheet"], wrong["error"]["kind"]) == ("Sun", "Rain", "usage")


@pytest.mark.parametrize(
    ("options", "expected"),
    [((), {"Rain"}), (("--sheet", "sun"), {"Sun"}), (("--every-sheet",), {"Rain", "Sun"})],
)
def test_collecting_sheets(sortie, gauges, options, expected):
    assert sortie("collect", "c", gauges, "--per-table", 1, "--model", "phrasebook", *options)[0] == 0
    assert titles() == {f"gauges: {name}" for name in expected}


def test_a_sentence_names_its_sheet(sortie, gauges):
    (pairs := gauges.with_name("pairs.csv")).write_text("table,sheet,sentence\ngauges.xlsx,Sun,Ayr has the most sun.\n")
    assert sortie("collect", "c", "--pairs", pairs, "--model", "phrasebook")[0] == 0
    assert titles() == {"gauges: Sun"}


def test_a_studys_folder_has_every_format_and_a_sheet(gauges):
    gauges.with_name("pets.md").write_text("|Pet|Age|\n|-|-|\n|Rex|3|\n")
    pool = load_pool(TableSource(folder=str(gauges.parent)))
    assert [candidate.title for candidate in pool.candidates] == ["gauges: Rain", "pets"]
    assert load_pool(TableSource(folder=str(gauges.parent), sheet="Sun")).candidates[0].title == "gauges: Sun"
