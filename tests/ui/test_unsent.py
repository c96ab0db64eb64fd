"""Unsent input, without a browser. A new AppTest is a new tab, and one that is given the old tab's cookie a reload."""

from datetime import timedelta

import pytest
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from store import unsent as stored
from store.database import Database, now
from store.people import add_annotator, revoke_link
from store.unsent import keep_entries, load_draft, load_entries
from tests.engine.tables.files import workbook_bytes
from tests.records import keep_draft
from ui.app import access, unsent
from ui.app.access import open_store
from ui.app.navigation import CHECK
from ui.app.shelves import Shelf

FORM = """
import streamlit as st
from ui.widgets.binding import entered, forget, kept, kept_files

def send():
    st.session_state.sent = entered("form-name")
    forget("form-")

sizes = st.session_state.get("sizes", [("s", 1), ("m", 2)])
st.text_input("Name", **kept("form-name"))
st.selectbox("Size", sizes, **kept("form-size", sizes[0], sizes))
st.session_state.files = kept_files("File", "form-file")
st.button("Send", key="send", on_click=send)
"""
CHOOSER = """
from ui.app import workspace
from ui.widgets.table_reading import show_reading
from ui.widgets.table_chooser import show_table_chooser

show_table_chooser(workspace.current())
show_reading(workspace.current())
workspace.keep()
"""
PASTED = "Town,Rain,Sun\nAyr,7,1\nRye,9,2\nEly,4,3\n"


@pytest.fixture
def tab(monkeypatch):
    monkeypatch.setattr(access, "needs_login", lambda: False)

    def opened(script=FORM, reloading=None, **query):
        cookies = {"tab": reloading.session_state.unsent_input.tab} if reloading else {}
        monkeypatch.setattr(ContextProxy, "cookies", cookies)
        monkeypatch.setattr(unsent, "cookie_name", lambda kind: kind)
        app = AppTest.from_string(script, default_timeout=120)
        app.query_params.update(query)
        assert not app.run().exception
        return app

    return opened


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_a_form_is_kept_until_it_is_sent(tab):
    first = tab()
    first.text_input[0].input("Ann").run().selectbox[0].select(("m", 2)).run()
    first.file_uploader[0].upload("a.csv", b"a,b").run()
    second = tab()
    assert (second.text_input[0].value, second.selectbox[0].value) == ("Ann", ("m", 2))
    assert second.session_state.files == [("a.csv", b"a,b")]
    second.text_input[0].input("Anna")  # the last keystrokes come with the click
    second.button(key="send").click().run()
    assert second.session_state.sent == "Anna"
    for app in (second, tab()):
        assert (app.text_input[0].value, app.selectbox[0].value, app.session_state.files) == ("", ("s", 1), [])
    assert first.button(key="send").click().run().session_state.files == []
    assert second.text_input[0].input("Anna").run() and tab().text_input[0].value == "Anna"


def test_a_kept_option_that_is_gone_gives_way_to_the_default(tab):
    app = tab()
    app.selectbox[0].select(("m", 2)).run()
    app.session_state.sizes = [("l", 3)]
    assert app.run().selectbox[0].value == ("l", 3)


def test_two_tabs_reload_as_they_were_and_a_new_one_has_the_latest_of_both(tab):
    first, second = tab(), tab()
    first.text_input[0].input("Ann").run().selectbox[0].select(("m", 2)).run()
    second.text_input[0].input("Bo").run()
    assert [tab(reloading=app).text_input[0].value for app in (first, second)] == ["Ann", "Bo"]
    assert (tab().text_input[0].value, tab().selectbox[0].value) == ("Bo", ("m", 2))


def test_each_person_has_their_own_even_with_anothers_cookie(tab):
    ann, bo = (add_annotator(Database(), name)[1] for name in ("ann", "bo"))
    anns = tab(annotator=ann).text_input[0].input("private").run()
    assert tab(annotator=ann).text_input[0].value == "private"
    assert [tab(reloading=anns, **query).text_input[0].value for query in ({}, {"annotator": bo})] == ["", ""]
    revoke_link(Database(), "ann")
    anns.text_input[0].input("too late").run()
    assert list(load_entries(Database(), "annotator ann").values()) == [["private"]]


def test_a_guest_keeps_a_table_over_a_reload_with_no_store_and_no_other_guest_sees_it(tab, monkeypatch, home):
    monkeypatch.setenv("SORTIE_DEMO", "1")
    guest = pasted(tab(CHOOSER), PASTED)
    assert tab(CHOOSER, reloading=guest).session_state.guests_table.columns[0].name == "Town"
    assert (tab(CHOOSER).session_state.workspace.pasted, home.exists()) == ("", False)
    monkeypatch.setattr(unsent, "_files", Shelf(0, 0))
    assert tab(CHOOSER, reloading=guest).session_state.workspace.table_id is None


def test_entries_are_bounded_in_number_size_and_age(store, monkeypatch):
    database = store._database
    monkeypatch.setattr(stored, "now", lambda: now() - stored.KEPT_FOR - timedelta(days=1))
    keep_entries(database, "gone", {"old": 1})
    keep_draft(store, "released", {"text": "kept"})
    monkeypatch.setattr(stored, "now", now)
    for name in "abcd":
        keep_entries(database, "ann", {name: name * 100})
    monkeypatch.setattr(stored, "MOST_ENTRIES", 3)
    assert list(load_entries(database, "ann")) == ["b", "c", "d"]
    monkeypatch.setattr(stored, "MOST_SIZE", 300)
    assert list(load_entries(database, "ann")) == ["c", "d"]
    monkeypatch.setattr(stored, "KEPT_FOR", timedelta(days=9999))
    assert (load_entries(database, "gone"), load_draft(store, "released")) == ({}, {"text": "kept"})


def test_the_shelf_is_bounded_in_size_and_age():
    shelf, brief = Shelf(10, 3600), Shelf(10, 0)
    for key, size in (("a", 4), ("b", 4), ("a", 4), ("c", 4), ("huge", 11)):
        shelf.put(key, key, size)
    brief.put("a", "a", 1)
    assert ([shelf.get(key) for key in ("a", "b", "c", "huge")], brief.get("a")) == (["a", None, "c", None], None)


def test_a_released_versions_bookmark_opens_its_draft_and_later_the_newer_work(tab):
    check = CHECK.read_text("utf-8")
    tab(check).text_area(key="field-text").input("Typed today.").run()
    keep_draft(
        open_store(), "key", {"text": "From before.", "title": "Mine", "edits": {"t": {"[ENT1].": {"ENT1": "1"}}}}
    )
    app = tab(check, w="key")
    assert app.session_state.workspace.earlier_texts == [("Typed today.", "person")]
    app.text_area(key="field-text").input("From before, and more.").run()
    work = tab(check, w="key").session_state.workspace
    assert (work.text, work.title, work.edits["t"]) == ("From before, and more.", "Mine", {"[ENT1].": {"ENT1": "1"}})


def test_no_number_of_examples_loses_the_pasted_report(tab):
    app = tab(CHECK.read_text("utf-8"))
    app.text_area(key="field-text").input("My report.").run()
    for _ in range(2):
        labelled(app.button, "Try an example").click().run()
    assert app.button(key="undo-text").click().run().text_area(key="field-text").value == "My report."
    labelled(app.button, "Try an example").click().run()
    app.text_area(key="field-text").input("Typed over it.").run()
    undone = [app.button(key="undo-text").click().run().text_area(key="field-text").value for _ in range(2)]
    assert undone == ["My report.", "Typed over it."]


def pasted(app, text):
    app.segmented_control(key="field-source").set_value("Paste").run()
    assert not app.text_area(key="field-pasted").input(text).run().exception
    return app


def retitled_and_chosen(app):
    app.text_input(key="field-title").input("My title").run()
    return labelled(app.selectbox, "Role").select("identifier").run()


def shown(app):
    return app.text_input(key="field-title").value, labelled(app.selectbox, "Role").value


def test_a_sheet_keeps_its_title_and_choices_and_the_sheet_box_outlasts_a_reload(tab):
    app, rows = tab(CHOOSER), [line.split(",") for line in PASTED.splitlines()]
    app.segmented_control(key="field-source").set_value("Upload").run()
    app.file_uploader[0].upload("rain.xlsx", workbook_bytes(May=rows, June=[*rows[:3], ["Ely", 5, 3]])).run()
    retitled_and_chosen(app).selectbox(key="sheet").select("June").run()
    assert shown(app) == ("rain: June", "Automatic")
    assert shown(tab(CHOOSER, reloading=app).selectbox(key="sheet").select("May").run()) == ("My title", "identifier")


def test_an_edited_paste_keeps_its_title_choices_and_edits_and_another_table_takes_none(tab):
    app = retitled_and_chosen(pasted(tab(CHOOSER), PASTED))
    work = app.session_state.workspace
    work.table_edits["[ENT1] is wet."] = {"ENT1": "SELECT(<Town>, 2)"}
    pasted(app, "Town,Rain\n")  # half way through an edit
    assert shown(pasted(app, PASTED.replace("9", "8"))) == ("My title", "identifier")
    assert (work.table.row(1)[1], list(work.table_edits)) == ("8", ["[ENT1] is wet."])
    assert (shown(pasted(app, "Cat,Age\nTom,11\nKit,12\n")), work.table_edits) == (("", "Automatic"), {})


def test_unsaved_edits_follow_a_reading_choice_and_an_example_keeps_its_title(tab):
    app = tab(CHOOSER)
    work, (first, second, *_) = app.session_state.workspace, app.selectbox(key="example").options
    work.table_edits["[ENT1] sails."], work.selected = {"ENT1": "SELECT(<Source>, 2)"}, "[ENT1] sails."
    retitled_and_chosen(app)
    assert (list(work.table_edits), work.selected) == (["[ENT1] sails."], "[ENT1] sails.")
    assert shown(app.selectbox(key="example").select(second).run()) == (second, "Automatic")
    again = tab(CHOOSER).selectbox(key="example").select(first).run()
    assert (shown(again), list(again.session_state.workspace.table_edits)) == (
        ("My title", "identifier"),
        ["[ENT1] sails."],
    )
