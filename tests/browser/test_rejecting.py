from playwright.sync_api import expect

from engine.annotating.annotation import UNWANTED
from engine.descriptions.training_data import read_snapshot
from store import Store
from tests.browser.steps import click, export, go_to, press


def test_a_sentence_is_rejected_where_it_is_offered_and_the_rejection_is_listed_and_undone(app, app_home):
    page, store = app, Store(app_home / "sortie.db")
    sentences, marks = page.locator(".sentences .pick"), page.locator(".sentences .rejected")
    texts = sentences.locator(".words").all_text_contents()

    def reject(at):
        click(sentences.nth(at))
        expect(sentences.nth(at)).to_have_attribute("aria-pressed", "true")
        press(page, "Reject this sentence")
        press(page, UNWANTED)
        expect(page.get_by_role("button", name="Undo the rejection")).to_be_visible()

    reject(1)
    expect(marks).to_have_count(1)
    press(page, "Undo the rejection")
    expect(marks).to_have_count(0)
    reject(2)
    expect(marks).to_have_count(1)
    kept = export(page, "Text")
    assert texts[1] in kept and texts[2] not in kept
    assert [(found.text, found.reason) for found in read_snapshot(store.snapshot()).rejections] == [
        (texts[2], UNWANTED)
    ]

    go_to(page, "Corrections")
    expect(page.get_by_role("heading", name="Rejected sentences")).to_be_visible()
    expect(page.get_by_text(texts[2], exact=True)).to_be_visible()
    press(page, "Undo the rejection")
    expect(page.get_by_text("Nothing is saved yet")).to_be_visible()
