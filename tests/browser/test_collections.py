import re

import pytest
from playwright.sync_api import expect

from store.database import Database
from store.tables import holders
from store.workbench.collections import count_states, create_collection, named_collection
from store.workbench.records import Settings
from tests.browser.steps import choose, click, fill, press, settle, upload

NAME = "**Teams** ![](/planted.png)"
TEAMS = "Team,Wins,City\nOwls,12,Leeds\nFoxes,9,York\nHares,4,Leeds\nMoles,7,Hull\n"


@pytest.fixture
def database(address, app_home):
    return Database(app_home / "sortie.db")


def give(page, label, files):
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    upload(uploader, {name: text.encode() for name, text in files.items()})


def test_an_owner_goes_from_nothing_to_annotating_and_fills_a_collection_of_their_own(page, address, database):
    page.goto(f"{address}/collections")
    press(page, "Start with the example tables")
    expect(page.get_by_text("Add items", exact=True)).to_be_visible()
    page.reload()
    expect(page.locator(".st-key-note-fill")).to_have_text("Added 40 items from 8 tables.", timeout=180_000)
    press(page.get_by_test_id("stMain"), "Annotate")
    expect(page).to_have_url(re.compile(rf"/annotate\?.*collection={named_collection(database, 'Examples').id}"))

    page.goto(f"{address}/collections")
    press(page, "New collection")
    fill(page, "Name of the new collection", "Examples")
    press(page, "Create")
    expect(page.locator(".st-key-error-naming")).to_contain_text("already a collection")
    fill(page, "Name of the new collection", NAME)
    press(page, "Create")
    expect(page.locator(".st-key-note-empty")).to_be_visible()
    give(page, "The tables", {"teams.csv": TEAMS, "*empty*.csv": "\n"})
    click(page.get_by_text("These tables are a test split"))
    press(page, "Add to the collection")
    expect(page.locator(".st-key-note-fill")).to_have_text("Added 5 items from 1 table.")
    expect(page.locator(".st-key-error-left-out")).to_have_text("*empty*.csv is empty.")
    with database.reading() as connection:
        assert list(holders(connection).values()) == [{"test"}]

    press(page, "Sentences", "radio")
    expect(page.get_by_role("checkbox", name="These tables are a test split")).not_to_be_checked()
    give(page, "The tables", {"teams.csv": TEAMS})
    give(page, "The sentences", {"headless.csv": "teams.csv,Everyone feared the Owls.\n"})
    page.set_viewport_size({"width": 1280, "height": 640})
    press(page, "Add to the collection")
    expect(page.locator(".st-key-error-fill")).to_contain_text("needs a header")
    expect(page.locator(".st-key-error-fill")).to_be_in_viewport()
    give(page, "The sentences", {"mine.csv": "table,sentence\nteams.csv,Everyone feared the Owls.\n"})
    press(page, "Add to the collection")
    expect(page.locator(".st-key-note-fill")).to_have_text("Added 1 item from 1 table.")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("6")

    settle(page)
    page.get_by_role("spinbutton", name="Overlap").fill("2")
    page.get_by_role("textbox", name="Name", exact=True).fill(f"{NAME} 2")
    click(page.get_by_text("Hand out items"))
    press(page, "Save settings")
    expect(page.get_by_text("It is paused")).to_be_visible()
    expect(page.get_by_role("combobox", name="Collection")).to_have_value(f"{NAME} 2")
    assert named_collection(database, f"{NAME} 2").settings == Settings(overlap=2, is_open=False)


def test_sentences_go_from_the_describe_page_to_a_collection_that_is_named_there(page, address, database):
    create_collection(database, "Earlier")
    page.goto(address)
    press(page, "Add to a collection")
    popover = page.get_by_test_id("stPopoverBody")
    listed = int(popover.get_by_role("button", name="Add all").inner_text().split()[-1])
    assert listed == page.locator(".sentences .words").count() > 2
    choose(popover, "Collection", "New collection…")
    fill(popover, "Name of the new collection", "Described")
    press(page, "Add the open sentence")
    expect(popover).to_contain_text("Added 1 item from 1 table.")
    press(page, "Add all")
    expect(popover).to_contain_text(f"Added {listed - 1} items from 1 table. Already there: 1.")
    assert count_states(database, named_collection(database, "Described").id) == {"open": listed}
