"""The Compare page, and the words of the Models page's comparison."""

import json

from streamlit.testing.v1 import AppTest

from engine import fill
from engine.descriptions.training_data import Example
from engine.evaluation.accuracy import score
from tests.made_models import BEST, best, league
from tests.published import logicnlg, logicnlg_tables, write_files
from train.scoring.scores import GIVEN, SAVED, Row, measured_rows, save_row, saved_rows
from ui.app.navigation import COMPARE
from ui.pages.compare import adding
from ui.pages.compare.results import chart
from ui.workflows.training.comparing import METHOD, standing

LONG = "A system whose name is long enough to need a second line, and <b>more</b> besides"[:80]


def test_a_file_of_the_same_name_takes_no_saved_scores_place(home, monkeypatch):
    monkeypatch.setattr(adding, "TRUSTED_METRICS", ["bleu"])
    write_files(home / "data/logicnlg", {"all_csv.zip": logicnlg_tables([1]), "test_lm.json": logicnlg([1])})
    page = AppTest.from_file(COMPARE, default_timeout=120).run()
    for sentence in ("first", "second", "second"):
        page.segmented_control[0].set_value("Add a system").run()
        page.file_uploader[0].upload("outputs.json", json.dumps({"1.csv": [sentence]}).encode()).run()
        next(button for button in page.button if button.label == "Score it").click().run()
        assert not page.exception
    assert {row.system: row.sentences["1.csv"] for row in saved_rows()[0]} == {
        "outputs": ["first"],
        "outputs (2)": ["second"],
    }
    assert any("Saved as “outputs (2)”" in text.value for text in page.text)


def test_charts_rank_only_systems_that_were_scored_on_as_many_tables():
    scores = {"dataset": "logicnlg", "split": "test", "tables": 4, "bleu3": 99, "parser_fidelity": 100}
    save_row(Row("Lucky", SAVED, GIVEN, scores))
    page = AppTest.from_file(COMPARE, default_timeout=120).run()
    labels = [json.loads(drawn.proto.spec)["layout"]["yaxis"]["ticktext"] for drawn in page.get("plotly_chart")]
    assert len(labels) > 1 and [own for own in labels if "Lucky" in own] == [labels[-1]] == [["Lucky"]]
    assert list(page.dataframe[0].value["System"])[-1] == "Lucky"


def test_a_charts_legend_names_each_colour_and_its_labels_are_whole():
    rows = [*measured_rows(), Row(LONG, SAVED, GIVEN, {"bleu3": 1, "parser_fidelity": 101})]
    figure = chart(rows, "parser_fidelity")
    assert [trace.name for trace in figure.data] == ["Ours", "Released outputs", "Saved here", "BLEU-3"]
    assert len({trace.marker.color for trace in figure.data}) == 4 and figure.data[2].x == (101,)
    assert figure.layout.yaxis.ticktext[-1].replace("<br>", " ") == LONG.replace("<", "&lt;").replace(">", "&gt;")


def test_the_comparison_explains_a_free_choice_as_it_scores_it():
    table = league(0)
    gold = best(table)
    lucky = fill(table, BEST, {**gold.programmes, "ENT1": "SELECT(<Team>, 3)"})
    found = score(table, Example.gold("t", gold, None), lucky)
    assert (lucky.text, standing(found)) == (gold.text, "1 of 2 right: it chooses freely where the gold computes")
    assert "free choice of row is wrong even if it falls on that value" in METHOD
