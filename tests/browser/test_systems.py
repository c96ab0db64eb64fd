"""DCVED's candidates on the Describe page, and the Compare page."""

import json

from playwright.sync_api import expect

from tests.browser.steps import choose, fill, press, upload
from tests.published import logicnlg, logicnlg_tables, write_files

PLANTED = "![x](/planted) <img src=/planted> $x$"


def test_dcved_shows_its_candidates_and_joined_to_sortie_has_programmes(open_with):
    page = open_with(model="phrasebook")
    choose(page, "Model", "cvae (not trained)")
    expect(page.get_by_text("sortie train --recipe cvae --name cvae")).to_be_visible()
    expect(page.locator(".sentences .pick")).to_have_count(0)

    choose(page, "Model", "dcved")
    expect(page.get_by_text("All 10 candidates")).to_be_visible()
    expect(page.locator(".sentences .pick").first).to_contain_text("unchecked")
    expect(page.locator(".st-key-drawn").get_by_test_id("stDataFrame")).to_contain_text("Fact-checker")
    expect(page.locator(".st-key-editor")).to_have_count(0)

    choose(page, "Model", "sortie+dcved")
    expect(page.get_by_label("Programme for ENT1")).to_be_visible()


def test_a_file_and_a_system_are_scored_and_set_side_by_side(page, address, app_home):
    page.goto(f"{address}/compare")
    expect(page.get_by_test_id("stDataFrame").first).to_contain_text("Fixed pattern")
    expect(page.get_by_text("sentences that people labelled").first).to_be_visible()
    press(page, "Add a system", "radio")
    expect(page.get_by_role("link", name="Get a data set")).to_be_visible()

    write_files(app_home / "data/logicnlg", {"all_csv.zip": logicnlg_tables([1, 2]), "test_lm.json": logicnlg([1, 2])})
    page.reload()
    press(page, "Add a system", "radio")
    upload(page, {"mine.json": json.dumps({"1.csv": ["blues had the most goals", PLANTED]}).encode()})
    fill(page, "Name in the table", PLANTED, "Enter")
    press(page, "Score it")
    expect(page.locator(".st-key-quiet-judges")).to_contain_text(f"{PLANTED}: 1 table with no output")
    expect(page.locator(".st-key-chart-parser_fidelity-1")).to_contain_text(PLANTED)

    press(page, "Add a system", "radio")
    page.get_by_text("A system here").click()
    choose(page, "System", "phrasebook")
    press(page, "Score it")
    expect(page.get_by_test_id("stDataFrame").first).to_contain_text("phrasebook")
    press(page, "Sentences", "radio")
    expect(page.locator(".st-key-sentence-system-1")).to_have_text(PLANTED)
    expect(page.locator(".st-key-quiet-verdict-1-0")).to_have_text("refuted")
    expect(page.locator(".st-key-sentence-system-2")).to_have_text("phrasebook")

    press(page, "Add a system", "radio")
    page.get_by_role("button", name="Remove").first.click()
    press(page, "Delete its scores")
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)
