import shutil

from playwright.sync_api import expect

from engine.tables.table import fingerprint
from store import Store
from store.database import Database
from store.tables import VALIDATION, hold_tables
from tests.browser.steps import FERRIES, choose, fill, press, unfold
from tests.made_models import BEST, best, copy_model, league, spoil
from tests.records import keep_draft

MARKUP = "![x](/planted.png) **b**"


def test_add_compare_promote_lose_and_recover(page, address, app_home, tmp_path):
    store, tables = Store(app_home / "sortie.db"), [league(number).with_title(MARKUP) for number in range(6)]
    for table in tables:
        store.save(table, best(table))
    with Database(app_home / "sortie.db").writing() as connection:
        hold_tables(connection, map(fingerprint, tables), VALIDATION)
    source = spoil(copy_model(tmp_path / "poor", card={"recipe": {"base": MARKUP}, "device": MARKUP}))

    page.goto(f"{address}/models?candidate=nobody")
    expect(page.locator(".st-key-error-models")).to_contain_text("There is no model “nobody”")
    press(page, "Add", "radio")
    fill(page, "Folder, or model on the Hugging Face hub", str(source), exact=True)
    press(page, "Add the model")
    expect(card := page.locator(".st-key-card-poor")).to_contain_text(f"continues {MARKUP}")

    press(card, "Compare")
    expect(page.locator(".st-key-error-verdict")).to_contain_text("poor is worse than sortie")
    expect(page.locator(".st-key-difference-0")).to_contain_text(f"Gold: {MARKUP}")

    press(page, "Side by side", "radio")
    fill(page, "A template for both to fill", BEST, "Enter", exact=True)
    unfold(page, "choose another")
    choose(page, "Or a stored table", tables[1].digest[:6], is_kept=False)
    expect(page.locator(".st-key-side-0")).to_contain_text(best(tables[1]).text)
    expect(page.locator(".st-key-side-1")).to_contain_text("[ENT2] =")
    expect(page.locator(".st-key-side-1")).not_to_contain_text(best(tables[1]).text)
    press(page, "Promote the candidate")
    expect(page.locator(".st-key-current")).to_contain_text("Current model: poor")

    keep_draft(store, "old", {"template": "[ENT] has the most passengers.", **FERRIES})
    shutil.move(app_home / "models" / "poor", tmp_path / "away")
    page.goto(f"{address}/?w=old")
    expect(page.locator(".st-key-error-current")).to_contain_text("The promoted model “poor” is gone")
    expect(page.locator(".sentences .words")).to_have_text(["Marram has the most passengers."])
    press(page, "Go to Models", "link")
    press(page, "Roll back")
    expect(page.locator(".st-key-current")).to_have_text("Current model: sortie")

    shutil.move(tmp_path / "away", app_home / "models" / "poor")
    press(page, "List", "radio")
    press(card, "Remove")
    press(page, "Delete it")
    expect(page.locator(".st-key-note-models")).to_have_text("poor is removed.")
    assert list((app_home / "models").iterdir()) == []
