import json
import zipfile
from dataclasses import replace

from playwright.sync_api import expect

from benchmarks.studies import scripted_study
from engine.studies.sample import Sample, StudyItem
from engine.tables.layout.sheets import table_from_rows
from store.database import Database
from store.studies.managing import create_study, open_study
from store.studies.visits import RaterAnswer, Ticket, consent, save_answers, window
from tests.browser.steps import choose, download, fill, press

PLANTED = "![](/planted)<img src=/planted>"


def store_study(database, scripted):
    """Each rater gives their scripted ratings through their own link."""
    items = [
        StudyItem("output", each.table, table_named(each.table), each.sentence, each.status, each.system)
        for each in scripted.outputs
    ]
    design = replace(scripted.design, practice=0, normalise=False)
    study = create_study(database, scripted.name, Sample(design, scripted.systems, items, "a script", design.tables))
    sentences = {output.id: output.sentence for output in scripted.outputs}
    given = {(rating.rater, sentences[rating.output]): rating for rating in scripted.ratings}
    for name, secret in open_study(database, study.id, [rater.name for rater in scripted.raters]):
        ticket = Ticket(secret)
        consent(database, ticket)
        while unrated := [screen for screen in window(database, ticket).screens if screen.scores is None]:
            ratings = [(screen.token, given[name, screen.sentence]) for screen in unrated]
            answers = [RaterAnswer(token, token, each.scores, each.comment, each.seconds) for token, each in ratings]
            save_answers(database, ticket, answers)


def table_named(name):
    return table_from_rows(["Name", "Size"], [[name, "1"], ["Other", "2"]], name)


def test_an_owner_excludes_exports_undoes_and_queues(page, address, app_home, tmp_path):
    study = scripted_study(tables=3, qualities=(-9, 9), raters=3)
    criteria = (replace(study.design.criteria[0], name=PLANTED, labels=(PLANTED, "b", "c")), study.design.criteria[1])
    outputs = [each._replace(system=each.system.replace("system 1", PLANTED)) for each in study.outputs]
    study = replace(
        study, design=replace(study.design, criteria=criteria), outputs=outputs, systems=[PLANTED, "system 2"]
    )
    database = Database(app_home / "sortie.db")
    store_study(database, study)
    database.engine.dispose()

    page.goto(f"{address}/studies")
    expect(page.get_by_text("18 stored, 0 excluded, 18 exported")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(6)

    press(page, "Coverage and raters", "tab")
    press(page, "Exclude")
    expect(page.get_by_text("Choose a rater and give a reason")).to_be_visible()
    choose(page, "Rater to exclude", "scripted-2")
    fill(page, "Reason, for the report", PLANTED)
    press(page, "Exclude")
    expect(page.get_by_text("18 stored, 6 excluded, 12 exported")).to_be_visible()

    zipfile.ZipFile(download(page, "Export")).extractall(tmp_path)
    assert json.loads((tmp_path / "kappa.json").read_text())["counts"] == {"stored": 18, "excluded": 6, "exported": 12}

    press(page, "Undo")
    expect(page.get_by_text("18 stored, 0 excluded, 18 exported")).to_be_visible()
    press(page, "Sentences", "tab")
    press(page, "Send 3 to the annotation queue")
    expect(page.get_by_text("Added 3 sentences")).to_be_visible()

    page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
    expect(page.get_by_role("heading", name=PLANTED)).to_be_visible()
