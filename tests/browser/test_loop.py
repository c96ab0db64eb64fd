"""The whole loop: correct, train, compare, promote, and roll back."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import FERRIES, choose, fill, press, unfold
from tests.train.running import kill_queued_runs

TEMPLATE = "Gulls follow [ENT] all summer."
CORRECTION = "SELECT(<Ferry>, NTH_ARGMAX(<Passengers>, 2))"
TRAINING = 900_000


@pytest.fixture(autouse=True)
def home(app_home, monkeypatch):
    monkeypatch.setenv("SORTIE_HOME", str(app_home))
    yield app_home
    kill_queued_runs()


def describing(page):
    expect(page.locator(".sentences .words")).to_contain_text(["Gulls follow"])
    expect(page.locator(".sentences .pick")).to_have_count(1)
    return page


def expect_answer(page, current, is_corrected):
    """Asks again with the same seed, so that a stale cache would show."""
    press(page, "Fill it in")
    expect(page.locator(".st-key-quiet-current")).to_have_text([f"The current model is {current}."] if current else [])
    said = "This model writes the same programmes." if is_corrected else "This model writes: Gulls follow"
    expect(page.locator(".st-key-quiet-standing")).to_contain_text(said)


def test_a_correction_is_learnt_compared_promoted_and_rolled_back(open_with, new_page, address):
    open_tab = describing(open_with(template=TEMPLATE, **FERRIES))
    fill(open_tab, "Programme for ENT1", CORRECTION, "Enter")
    expect(open_tab.locator(".sentences .edited")).to_be_visible()
    press(open_tab.locator(".st-key-editor"), "Save")
    expect_answer(open_tab, "sortie", is_corrected=False)
    corrected = open_tab.locator(".sentences .words").text_content()
    (choosy_tab := new_page()).goto(address)  # it begins where its person left off
    describing(choosy_tab)
    choose(choosy_tab, "Model", "sortie")

    page = new_page()
    page.goto(f"{address}/training")
    unfold(page, "Data sets, settings and export")
    fill(page, "Other settings", "invented_tables=10\nbatch_size=8")
    fill(page, "Name", "gulls", exact=True)
    fill(page, "Steps", "60", "Enter", exact=True)
    press(page, "Train on 1 correction")
    expect(page.get_by_role("button", name="Compare and promote")).to_be_visible(timeout=TRAINING)
    expect_answer(open_tab, "sortie", is_corrected=False)

    press(page, "Compare and promote")
    expect(page.locator(".st-key-note-no-gold")).to_contain_text("There is no held-out gold")
    press(page, "Show the fit on the training gold")
    expect(page.locator(".st-key-doubt-verdict")).to_contain_text("gulls gets 1 of 1 entities right, and sortie 0")
    expect(page.locator(".st-key-difference-0")).to_contain_text(f"gulls: right, with the gold's programmes{corrected}")

    press(page, "Promote the candidate")
    expect(page.locator(".st-key-current")).to_contain_text("Current model: gulls")
    expect_answer(open_tab, "gulls", is_corrected=True)
    expect_answer(choosy_tab, None, is_corrected=False)
    choosy_tab.reload()
    expect_answer(choosy_tab, None, is_corrected=False)

    press(page, "Roll back")
    expect(page.locator(".st-key-current")).to_have_text("Current model: sortie")
    expect_answer(open_tab, "sortie", is_corrected=False)
