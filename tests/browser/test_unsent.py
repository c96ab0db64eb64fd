"""Every form is filled and left. After a reload each is visited again, and some from another browser."""

import re
from dataclasses import replace
from typing import NamedTuple

from playwright.sync_api import expect
from sqlalchemy import select

from engine.annotating.annotation import Annotation, Suggestion
from engine.studies.plan import PRESETS
from engine.studies.pool import Pool, Written, candidate_of
from engine.studies.sampling import draw_sample
from store import Store
from store.database.schema import drafts
from store.studies.managing import create_study, open_study
from store.workbench.answers import save_answer
from store.workbench.collections import add_items, create_collection
from store.workbench.queue import claim
from store.workbench.records import OWNER
from tests.browser.steps import choose, click, fill, go_to, settle, upload
from tests.made_models import best, league
from tests.published import logicnlg, logicnlg_tables, write_files
from tests.records import keep_draft

SECRET = "never to be kept"


class Form(NamedTuple):
    # What leads to it from the form before: links, buttons and tabs by role and name, and lists by label and option.
    way: list[tuple[str, str]]
    label: str
    text: str


def link(name):
    return [("page", name)]


FORMS = [
    Form(link("Collections"), "Name", "Renamed"),
    Form([], "Sentences for each table", "7"),
    Form([("button", "New collection")], "Name of the new collection", "Next"),
    Form([*link("Annotate"), ("button", "Filter")], "Words in the sentence or title", "old"),
    Form(link("My work"), "Search", "mine"),
    Form([*link("Review"), ("tab", "Browse")], "Search", "theirs"),
    Form([*link("Data"), ("panel", "Use a copy")], "Folder, zip or URL", "/a/copy"),
    Form(link("Describe"), "Your own template", "[ENT] is the oldest."),
    Form([], "Title", "My fleet"),
    Form([*link("Train"), ("panel", "Data sets, settings")], "Other settings of the recipe, one on a line", "beta=2"),
    Form([("panel", "Import a run")], "Import it as", "arrival"),
    Form([*link("Models"), ("radio", "Add")], "Folder, or model on the Hugging Face hub", "/some/where"),
    Form([("radio", "Compare")], "Gold", "/a/snapshot"),
    Form([*link("Compare"), ("radio", "Add a system")], "Name in the table", "Rival"),
    Form([*link("Studies"), ("Study", "Draft")], "Raters' names, if you like: the panel has 6", "ann, bo"),
    Form([("tab", "Change the design")], "Instructions", "Take your time."),
    Form([("Study", "Running"), ("tab", "Links")], "One more rater, as when another drops out", "dee"),
    Form([("tab", "Results"), ("tab", "Coverage and raters")], "Reason, for the report", "too fast"),
    Form([("button", "New study")], "Name of the study", "Half done"),
    Form(link("People"), "Name", "Ann"),
    Form(link("Check"), "Text to check", "Marram is the fastest."),
]


def prepare_work(database, home):
    """What makes each form appear."""
    write_files(home / "data/logicnlg", {"all_csv.zip": logicnlg_tables([1]), "test_lm.json": logicnlg([1])})
    pool, design = Pool("leagues", [candidate_of("l", league(0))]), replace(PRESETS["sortie"], practice=0)
    sample = draw_sample(design, pool, [Written("one", {"l": ["Ash is old."]})])
    create_study(database, "Draft", sample)
    open_study(database, create_study(database, "Running", sample).id)
    collection, sentence = create_collection(database, "Leagues"), best(league(1))
    annotation = Annotation.of(sentence)
    add_items(database, collection.id, league(1), [Suggestion(annotation, sentence.text, "sortie")], "l.csv")
    save_answer(database, claim(database, collection.id, OWNER), league(1), annotation)


def box_of(page, form):
    if page.get_by_test_id("stPopoverBody").filter(visible=True).count():  # it may lie over the way
        page.locator(".st-key-visitor").get_by_text("Owner").click()
    for kind, name in form.way:
        if kind == "page":
            go_to(page, name)
        elif kind == "panel":
            click(page.locator("summary", has_text=name).first)
        elif kind[0].isupper():
            choose(page, kind, name)
        else:
            click(page.get_by_role(kind, name=re.compile(f"(^|\\s){name}($|\\s)")).first)
    settle(page)
    return page.get_by_label(form.label, exact=True).filter(visible=True).first


def test_every_form_outlasts_another_page_a_reload_and_its_browser(shared, shared_home):
    prepare_work(shared.database, shared_home)
    keep_draft(Store(shared_home / "sortie.db"), "quick", {"model": "phrasebook"})
    page = shared.owner("check?w=quick")
    for form in FORMS:
        box_of(page, form).fill(form.text)
        if form.label == "Name of the study":
            upload(page.locator(".st-key-study-outputs"), {"rival.csv": b"table,sentence\nx,Yes.\n"})
        elif form.text == "Ann":
            fill(page, "New password", SECRET, exact=True)
            assert SECRET not in page.evaluate("JSON.stringify([sessionStorage, localStorage, document.cookie])")
    page.reload()  # the last box still has the cursor, and has sent nothing
    expect(page.locator(".said")).to_have_text("Marram is the fastest.")
    for form in FORMS:
        expect(box_of(page, form)).to_have_value(form.text)

    elsewhere = shared.owner("studies?id=new")
    expect(elsewhere.get_by_label("Name of the study", exact=True)).to_have_value("Half done")
    expect(elsewhere.get_by_text("Given earlier: rival.csv")).to_be_visible()
    name = box_of(elsewhere, FORMS[-2])
    expect(name).to_have_value("Ann")

    # Enter sends a form, which is then kept no longer.
    name.fill("Anna")
    name.press("Enter")
    expect(elsewhere.locator(".st-key-new-links")).to_contain_text("Anna")
    expect(name).to_have_value("")
    with shared.database.reading() as connection:
        stored = str(connection.scalars(select(drafts.c.content)).all())
    assert [text in stored for text in ("too fast", "Ann", SECRET, shared.password)] == [True, False, False, False]
