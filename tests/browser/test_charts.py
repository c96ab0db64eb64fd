import pytest
from playwright.sync_api import expect

from tests.browser.steps import choose, click, export, fill, press, unfold

YEARS = "ACROSS(<2017>, <2024>), HEADERS(<2017>, <2024>)"


@pytest.fixture
def app(open_with):
    page = open_with(model="phrasebook")
    expect(page.locator(".st-key-heading")).to_contain_text("electricity")
    return page


def ask(page, programme):
    fill(page, "Your own template", "Gulls like [ENT].", exact=True)
    press(page, "Fill it in")
    expect(page.locator(".template")).to_have_text("Gulls like [ENT1].")
    fill(page, "Programme for ENT1", programme, "Enter")


def test_the_chart_follows_an_edit_and_a_step_shows_its_groups_and_their_cells(app):
    chart = app.locator(".st-key-chart")
    choose(app, "Example", "Council spending")
    ask(app, f'PRINTED(MAX(TOTAL_BY({YEARS})), "$ thousand")')
    expect(chart.locator(".annotation-text")).to_have_text("2024: $144 million")
    expect(chart.locator(".ytitle")).to_have_text("Council spending ($)")
    last_year = ["51400", "40300", "11900", "16900", "9800", "7500", "4350", "2150"]
    expect(app.locator(".stepper td.kept")).to_have_text(last_year)

    press(app, "Step through")
    for _ in range(2):
        app.keyboard.press("ArrowRight")
    expect(app.locator(".stepper th.kept")).to_have_count(8)
    expect(app.locator(".stepper td.kept")).to_have_count(0)
    app.keyboard.press("ArrowRight")
    expect(app.locator(".groups tbody tr")).to_have_count(8)
    expect(app.locator(".groups tbody tr").first.locator("td")).to_have_text(["2017", "109,100", "8"])

    fill(app, "Programme for ENT1", "COUNT(<Service>)", "Enter")
    expect(chart).to_have_count(0)


def test_markup_stays_text_in_the_chart_and_in_the_exported_page(app, new_page):
    markup = "<a href=/planted>x</a>"
    press(app, "Paste", "radio")
    fill(app, "Pasted table", f"Name\tScore\n{markup}\t5\nBo\t3\nCy\t1\n")
    press(app, "Read the table")
    expect(app.locator(".stepper table")).to_contain_text(markup)
    ask(app, "SELECT(<Name>, ARGMAX(<Score>))")
    expect(app.locator(".st-key-chart .ytick")).to_have_text([markup, "Bo", "Cy"])

    assert "[ENT1] = SELECT(<Name>, ARGMAX(<Score>))" in export(app, "Markdown")
    (exported := new_page()).set_content(export(app, "Web page"))  # any request fails the test
    expect(exported.locator(".ytick")).to_have_text([markup, "Bo", "Cy"])
    expect(exported.locator("h2")).to_have_text(f"Gulls like {markup}.")

    press(app, "Check", "link")
    fill(app, "Text to check", "Bo has the highest score.")
    click(app.get_by_test_id("stBaseButton-primary"))
    expect(app.locator(".st-key-chart")).to_contain_text("Orange is what the sentence names.")


def test_a_name_and_a_unit_reach_the_summary_and_the_chart_and_survive_a_reload(app):
    ask(app, "MAX(TOTAL_BY(<Generation>, <Year>))")
    panel, summary = app.locator(".st-key-reading"), app.locator(".st-key-quiet-profile")
    expect(summary).to_have_text("One row is a source in a year. Generation adds up, in GWh.")
    unfold(panel, "How the table was read")
    press(panel, "Meaning", "tab")
    fill(panel, "Call it", "net output", "Enter")
    fill(panel, "Unit", "thousand MWh", "Enter", exact=True)
    expect(summary).to_contain_text("Net output adds up, in thousand MWh.")
    choose(panel, "Header", "Source")
    expect(panel.get_by_label("Call it")).to_have_value("")
    app.reload()
    expect(app.locator(".st-key-chart .ytitle")).to_have_text("Net output (MWh)")
    expect(app.locator(".st-key-chart .annotation-text")).to_have_text("2024: 857,000 MWh")
