import pytest
from playwright.sync_api import expect

REPORT = "Marram has the most passengers. There are **3** diesel\nferries.\n\n- Gulls follow them out to sea."


@pytest.fixture
def app(page, address):
    page.goto(f"{address}/check")
    expect(page.locator(".stepper table")).to_contain_text("Storm Petrel")
    return page


def check(page, text):
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.get_by_label("Text to check").fill(text)
    page.get_by_test_id("stBaseButton-primary").click()


def test_a_paragraph_is_checked_corrected_and_kept_over_a_reload(app):
    verdicts, box = app.locator(".finding .badge"), app.get_by_label("Text to check")
    check(app, REPORT)
    expect(verdicts).to_have_text(["supported", "refuted", "unknown"])
    expect(app.locator(".tally")).to_have_text("3 sentences: 1 supported, 1 refuted, 1 unknown")
    expect(app.locator(".fix")).to_contain_text("The table gives “4”, not “3”.")
    expect(app.locator(".stepper td.kept")).to_have_text(["diesel"] * 4)  # the refuted one is open

    app.locator(".finding .pick").first.click()
    expect(app.locator(".stepper td.kept")).to_have_text(["Marram", "128,450"])
    app.get_by_role("button", name="Step through").click()
    expect(app.locator(".stepper mark")).to_have_text("ARGMAX(<Passengers>)")

    app.get_by_role("button", name="Use the right value").click()
    expect(box).to_have_value(REPORT.replace("3", "4"))
    expect(verdicts).to_have_text(["supported", "supported", "unknown"])
    app.reload()
    expect(box).to_have_value(REPORT.replace("3", "4"))
    expect(verdicts).to_have_text(["supported", "supported", "unknown"])
    app.locator(".st-key-undo-text").get_by_role("button").click()
    expect(box).to_have_value(REPORT)


def test_an_estimate_does_not_look_like_a_proof(app):
    check(app, "Storm Petrel is the longest boat.")
    expect(app.locator(".finding .estimate")).to_contain_text("estimate: probably true")
    expect(app.locator(".promise")).to_contain_text("no proof")
    expect(app.locator(".supported")).to_have_count(0)


def test_a_newcomer_gets_an_example_on_the_table_that_describe_shares(app):
    app.get_by_role("combobox", name="Example").click()
    app.get_by_role("option", name="One week at a bakery").click()
    expect(app.locator(".stepper table")).to_contain_text("Croissant")
    app.get_by_role("button", name="Try an example").click()
    expect(app.locator(".finding .supported")).to_have_count(3)
    app.get_by_role("button", name="Use the right value").click()
    expect(app.locator(".finding .supported")).to_have_count(4)

    app.get_by_role("link", name="Describe").click()
    expect(app.get_by_role("tab", name="Slots")).to_be_visible()
    expect(app.locator(".stepper table")).to_contain_text("Croissant")
    app.get_by_role("link", name="Check").click()
    expect(app.locator(".finding .supported")).to_have_count(4)


def test_a_choice_about_the_table_changes_the_verdict(app):
    check(app, "There are 7 ferries.")
    expect(app.locator(".finding .badge")).to_have_text("refuted")
    app.get_by_text("How the table was read").click()
    totals = app.get_by_role("combobox", name="Totals and subheadings")
    # A list that opens while the panel is still unfolding closes again.
    expect(totals).to_be_visible()
    app.wait_for_function("document.getAnimations().every((animation) => animation.playState !== 'running')")
    app.locator("[data-test-script-state=notRunning]").wait_for()
    totals.click()
    app.get_by_role("option", name="Sea Thrift").click()
    expect(app.locator(".finding .badge")).to_have_text("supported")


def test_markup_in_cells_and_in_the_text_stays_text(app):
    markup = "![a](/planted.png) <img src=/planted> $x$"
    app.get_by_role("radio", name="Paste").click()
    app.get_by_label("Pasted table").fill(f"Name\tScore\n{markup}\t5\nBo\t3\nCy\t1\n")
    app.get_by_role("button", name="Read the table").click()
    expect(app.locator(".stepper table")).to_contain_text(markup)
    check(app, f"Bo has the highest score.\nSee {markup} here.")
    expect(app.locator(".said")).to_have_text(["Bo has the highest score.", f"See {markup} here."])
    expect(app.locator(".fix")).to_contain_text(f"The table gives “{markup}”, not “Bo”.")
    app.get_by_role("button", name="Use the right value").click()
    expect(app.locator(".said").first).to_have_text(f"{markup} has the highest score.")
    expect(app.locator(".read-as")).to_contain_text(markup)
    expect(app.get_by_test_id("stMain").locator("img, .katex")).to_have_count(0)
