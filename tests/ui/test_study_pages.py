"""The Studies and Rate pages, and what a study knows of its models' training."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from engine.descriptions.training_data import Rejection, Snapshot, write_snapshot
from engine.errors import SortieError
from engine.studies.plan import PRESETS, TableSource
from engine.studies.pool import Pool, Written, candidate_of
from engine.studies.sampling import Model, draw_sample
from engine.tables.table import fingerprint
from store.database import Database
from store.studies.managing import all_studies, close_study, create_study, open_study, progress
from store.studies.visits import RaterAnswer, Ticket, consent, save_answers, visit, window
from tests.made_models import finished_run, league
from tests.published import logicnlg, logicnlg_tables, write_files
from ui.app.navigation import RATE, STUDIES
from ui.examples import examples
from ui.workflows.study_sources import load_pool, training_of

FERRIES, BAKERY = "Island ferry fleet", "One week at a bakery"
PLAN = 'name = "Seen"\ntables = 300\npractice = 0\n[source]\nexamples = true\n[[systems]]\nmodel = "mine"\n'


def opened(page=STUDIES, **query):
    app = AppTest.from_file(page, default_timeout=300)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def the(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def said(app):
    assert not app.exception
    return "\n".join(text.value for text in app.text)


@pytest.fixture
def draft():
    pool = Pool("leagues", [candidate_of(f"l{at}", league(at)) for at in range(3)])
    systems = [Written("one", {f"l{at}": ["Ash is old."] for at in range(3)})]
    return create_study(Database(), "Pilot", draw_sample(replace(PRESETS["sortie"], practice=0), pool, systems))


def test_a_table_that_a_rated_model_trained_on_is_refused_skipped_or_stated(sortie, home, tmp_path):
    finished_run(home, "mine", card={"gold_tables": [fingerprint(examples()[FERRIES])]})
    (plan := tmp_path / "study.toml").write_text(PLAN)
    code, _, message = sortie("study", "create", plan)
    assert (code, all_studies(Database())) == (2, []) and "mine was trained on 1 sampled table" in message

    page = opened()
    the(page.multiselect, "Our systems").set_value(["mine"])
    the(page.text_input, "Name of the study").input("Skipped").run()
    assert f"mine was trained on 1 sampled table ({FERRIES})" in said(
        the(page.button, "Create the draft").click().run()
    )
    the(page.selectbox, "If one of our models").select("skip").run()
    the(page.button, "Create the draft").click().run()
    assert [study.design.tables for study in all_studies(Database())] == [len(examples()) - 1]
    assert the(opened(id="new").text_input, "Name of the study").value == ""

    for words in (("create", plan, "--if-trained", "keep"), ("open", "Seen"), ("export", "Seen", tmp_path / "out")):
        assert sortie("study", *words)[0] == 0
    for name in ("methods.txt", "report.html", "kappa.json"):
        assert "mine was trained on 1 sampled table" in (tmp_path / "out" / name).read_text("utf-8")


def test_training_is_found_in_a_runs_snapshot_a_joined_system_and_a_data_sets_split(home):
    run = finished_run(home, "mine", card={"gold_tables": ["listed"]}).parent
    write_snapshot(
        Snapshot({"t": league(1)}, [], rejections=[Rejection("t", "Ash is old.", "Trivial", "", {})]), run / "gold"
    )
    finished_run(home, "silent", card={})
    assert training_of("mine+dcved") == ({"listed", fingerprint(league(1))}, {"logicnlg"}, True)
    assert (training_of("silent").is_whole, training_of("phrasebook")) == (False, (set(), set(), True))

    write_files(home / "data/logicnlg", {"all_csv.zip": logicnlg_tables([1]), "train_lm.json": logicnlg([1])})
    pool = load_pool(TableSource(dataset="logicnlg", split="train"))
    with pytest.raises(SortieError, match="sortie was trained on 1 sampled table"):
        draw_sample(PRESETS["sortie"], pool, [Model("sortie", "sortie", training_of("sortie"))])


def test_what_was_typed_outlasts_another_protocol_and_the_rest_follows_it():
    page = opened()
    the(page.text_area, "Consent text").input("Our board's words.")
    the(page.number_input, "Raters of each").set_value(3).run()
    the(page.selectbox, "Protocol").select("dcved").run()
    for app in (page, opened()):
        fields = [the(app.text_area, "Consent"), the(app.number_input, "Raters of"), the(app.number_input, "Tables to")]
        assert [field.value for field in fields] == ["Our board's words.", 3, PRESETS["dcved"].tables]
    assert the(the(page.button, "Clear every field").click().run().number_input, "Raters of each").value == 6


@pytest.mark.parametrize(("steps", "places"), [(["Make it a panel of 3", "Open the study"], 3), (["Open with 3"], 6)])
def test_three_names_do_not_open_a_panel_of_six_unasked(draft, steps, places):
    page = opened()
    the(page.text_input, "Raters' names").input("ann, bo, cy")  # sent together with the click
    assert "3 names for a panel of 6" in said(the(page.button, "Open the study").click().run())
    assert all_studies(Database())[0].state == "draft"
    for step in steps:
        the(page.button, step).click().run()
    names = [person.name for person in progress(Database(), draft.id)]
    assert (names[:3], len(names), all_studies(Database())[0].design.raters) == (["ann", "bo", "cy"], places, places)


def test_a_link_stops_only_by_a_button_inside_a_question(draft):
    links = open_study(Database(), draft.id)
    page = opened()
    assert not {"Revoke", "New link"} & {button.label for button in page.button}
    for label, link in zip(("Revoke the link", "Make a new link"), links, strict=False):
        assert visit(Database(), Ticket(link.secret)).stage == "consent"
        asking = [button for popover in page.get("popover") for button in popover.button if button.label == label]
        asking[links.index(link)].click().run()
        with pytest.raises(SortieError, match="withdrawn"):
            visit(Database(), Ticket(link.secret))


def test_a_closed_study_tells_a_rater_what_was_stored_and_what_came_too_late(draft, monkeypatch):
    database = Database()
    ticket = Ticket(open_study(database, draft.id)[0].secret)
    consent(database, ticket)
    first, *others = (screen.token for screen in window(database, ticket).screens)
    save_answers(database, ticket, [RaterAnswer(first, "a", [1, 1])])
    close_study(database, draft.id)
    offline = [{"token": token, "submission": token, "scores": [2, 2], "comment": "", "seconds": 1} for token in others]
    with monkeypatch.context() as reconnected:
        reconnected.setattr("ui.widgets.rating.sent_by", lambda key: {"answers": offline})
        page = opened(RATE, study=ticket.secret)
    text = said(page.run())
    assert "Not stored: 2 answers" in text and "Stored: your answers on 1 sentence." in text and "kept" not in text


def test_a_third_criterion_is_worth_saying_and_each_protocol_keeps_its_own_wording():
    page = opened()
    the(page.number_input, "Criteria").set_value(3).run()
    the(page.text_input, "Question").input("Does it read well?")
    the(page.number_input, "Sentences in a text").set_value(4).run()
    questions = [field.value for field in page.text_input if field.label == "Question"]
    assert "does the summary say what matters most" in questions[2]
    the(page.selectbox, "Protocol").select("pairs").run()
    assert the(page.text_input, "Question").value == "Which summary reads more fluently?"
    the(page.selectbox, "Protocol").select("spans").run()
    assert the(page.text_input, "Category").value == "Wrong number"
    the(page.selectbox, "Protocol").select("sortie").run()
    assert the(page.text_input, "Question").value == "Does it read well?"
