import subprocess

from playwright.sync_api import expect

from engine.annotating.annotation import Annotation, Suggestion
from store.database import Database
from store.workbench.collections import add_items, all_collections, count_states, create_collection
from tests.browser.steps import choose, download, fill, look_at_item, options, press, settle, upload


def test_earlier_tables_are_reopened_and_deleted_without_a_trace(page, new_page, address, app_home):
    page.goto(f"{address}/check")
    press(page, "Upload", "radio")
    upload(page, {"pets.csv": b"Pet,Age\nRex,3\nTom,9\n"})
    fill(page, "Title", "Our pets", "Enter", exact=True)
    press(page, "Paste", "radio")
    fill(page, "Pasted table", "Hush ![](/planted)\nPerson,Wage\nHush One,30\nHush Two,40")
    press(page, "Read the table")
    expect(page.locator(".stepper table")).to_contain_text("Hush One")
    (other := new_page()).goto(f"{address}/check")
    expect(other.locator(".stepper table")).to_contain_text("Hush One")

    press(page, "Earlier", "radio")
    expect(options(page, "Earlier table")).to_contain_text(["Hush ![](/planted) · 2 × 2", "pets · 2 × 2"])
    choose(page, "Earlier table", "pets")
    expect(page.locator(".stepper table")).to_contain_text("Rex")
    expect(page.get_by_label("Title", exact=True)).to_have_value("Our pets")
    choose(page, "Earlier table", "Hush")
    press(page, "Delete…")
    expect(page.get_by_role("dialog")).to_contain_text("This deletes 1 table for good.")
    press(page, "Delete for good")
    expect(page.locator(".st-key-note-uploads")).to_contain_text("Deleted: Hush")
    expect(page.locator(".stepper table")).not_to_contain_text("Hush")
    expect(options(page, "Earlier table")).to_have_count(1)

    press(other, "Example", "radio")
    expect(other.locator(".stepper table")).not_to_contain_text("Hush")
    page.goto(f"{address}/data")
    assert b"Hush" not in download(page, "Download a backup").read_bytes()
    stored = subprocess.check_output(["cat", *app_home.glob("sortie.db*")])
    assert b"Rex" in stored and b"Hush" not in stored


def test_the_owner_removes_an_item_that_someone_has_open_and_then_the_collection(
    page, new_page, address, app_home, orchards
):
    database = Database(app_home / "sortie.db")
    collection = create_collection(database, "Orchards ![](/planted)").id
    suggestions = [
        Suggestion(Annotation(f"{word} is [ENT1]", {"ENT1": "MAX(<Trees>)"}, ("ENT1",)), word, None, priority=p)
        for word, p in (("Wrong", 1), ("Right", 0))
    ]
    add_items(database, collection, orchards, suggestions, "orchards.csv")
    (working := new_page()).goto(f"{address}/annotate")
    expect(working.locator(".annotator")).to_contain_text("Wrong is")

    page.goto(f"{address}/collections")
    settle(page)
    press(page, "Remove items…")
    fill(dialog := page.get_by_role("dialog"), "Words in the sentence or title", "wrong", "Enter")
    settle(page)
    dialog.get_by_test_id("stDataFrame").click(position={"x": 17, "y": 52})
    expect(dialog).to_contain_text("This deletes 1 item and 0 answers")
    press(dialog, "Remove 1 item")
    expect(page.locator(".st-key-note-removed")).to_have_text("Removed 1 item.")

    look_at_item(working)
    working.keyboard.press("Enter")
    expect(working.locator(".annotator")).to_contain_text("Right is")
    expect(working.locator(".annotator")).to_contain_text("The owner may have removed it.")
    assert count_states(database, collection) == {"open": 1}

    press(page, "Remove the collection…")
    expect(dialog).to_contain_text("its 1 item and 0 answers")
    press(dialog, "Remove for good")
    expect(page.get_by_role("button", name="Start with the example tables")).to_be_visible()
    assert all_collections(database) == []
