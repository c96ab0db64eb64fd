import pytest
from playwright.sync_api import expect

from store import Store
from tests.browser.steps import FERRIES, choose, click, fill, press, settle, unfold, upload
from tests.forking import ForkedCommand
from tests.word_files import docx, paragraph, run

REPORT = "Marram has the most passengers. There are **3** diesel\nferries.\n\n- Gulls follow them out to sea."
IN_OWN_WORDS = "Between them, the boats carried a total of 777,777 passengers."


@pytest.fixture
def app(open_with):
    page = open_with("check", **FERRIES)
    expect(page.locator(".stepper table")).to_contain_text("Storm Petrel")
    return page


def check(page, text):
    fill(page, "Text to check", text)
    click(page.get_by_test_id("stBaseButton-primary"))


def test_a_paragraph_is_checked_corrected_and_kept_over_a_reload(app):
    verdicts, box = app.locator(".finding .badge"), app.get_by_label("Text to check")
    check(app, REPORT)
    expect(verdicts).to_have_text(["supported", "refuted", "unknown"])
    expect(app.locator(".tally")).to_have_text("3 sentences: 1 supported, 1 refuted, 1 unknown")
    expect(app.locator(".fix")).to_contain_text("The table gives “4”, not “3”.")
    expect(app.locator(".stepper td.kept")).to_have_text(["diesel"] * 4)  # the refuted one is open

    click(app.locator(".finding .pick").first)
    expect(app.locator(".stepper td.kept")).to_have_text(["Marram", "128,450"])
    press(app, "Step through")
    expect(app.locator(".stepper mark")).to_have_text("ARGMAX(<Passengers>)")

    press(app, "Use the right value")
    expect(box).to_have_value(REPORT.replace("3", "4"))
    expect(verdicts).to_have_text(["supported", "supported", "unknown"])
    app.reload()
    expect(box).to_have_value(REPORT.replace("3", "4"))
    expect(verdicts).to_have_text(["supported", "supported", "unknown"])
    click(app.locator(".st-key-undo-text").get_by_role("button"))
    expect(box).to_have_value(REPORT)


def test_an_estimate_does_not_look_like_a_proof(app):
    check(app, "Storm Petrel is the longest boat.")
    expect(app.locator(".finding .estimate")).to_contain_text("estimate: probably true")
    expect(app.locator(".promise")).to_contain_text("no proof")
    expect(app.locator(".supported")).to_have_count(0)


def test_a_newcomer_gets_an_example_on_the_table_that_describe_shares(app):
    choose(app, "Example", "One week at a bakery")
    expect(app.locator(".stepper table")).to_contain_text("Croissant")
    press(app, "Try an example")
    expect(app.locator(".finding .supported")).to_have_count(3)
    press(app, "Use the right value")
    expect(app.locator(".finding .supported")).to_have_count(4)

    press(app, "Describe", "link")
    expect(app.get_by_role("tab", name="Slots")).to_be_visible()
    expect(app.locator(".stepper table")).to_contain_text("Croissant")
    press(app, "Check", "link")
    expect(app.locator(".finding .supported")).to_have_count(4)


def test_a_choice_about_the_table_changes_the_verdict(app):
    check(app, "There are 7 ferries.")
    expect(app.locator(".finding .badge")).to_have_text("refuted")
    unfold(app, "How the table was read")
    choose(app, "Totals and subheadings", "Sea Thrift")
    expect(app.locator(".finding .badge")).to_have_text("supported")


def test_markup_in_cells_and_in_the_text_stays_text(app):
    markup = "![a](/planted.png) <img src=/planted> $x$"
    press(app, "Paste", "radio")
    fill(app, "Pasted table", f"Name\tScore\n{markup}\t5\nBo\t3\nCy\t1\n")
    press(app, "Read the table")
    expect(app.locator(".stepper table")).to_contain_text(markup)
    check(app, f"Bo has the highest score.\nSee {markup} here.")
    expect(app.locator(".said")).to_have_text(["Bo has the highest score.", f"See {markup} here."])
    expect(app.locator(".fix")).to_contain_text(f"The table gives “{markup}”, not “Bo”.")
    press(app, "Use the right value")
    expect(app.locator(".said").first).to_have_text(f"{markup} has the highest score.")
    expect(app.locator(".read-as")).to_contain_text(markup)
    expect(app.get_by_test_id("stMain").locator("img, .katex")).to_have_count(0)


def test_a_word_file_is_marked_in_place_and_another_kind_of_file_loses_nothing(app):
    sentences = ["Marram has 128,450 passengers.", "There are 3 diesel ferries."]
    upload(app, {"fleet.docx": docx(*(paragraph(run(text)) for text in sentences))})
    expect(app.locator(".said")).to_have_text(sentences)
    expect(app.locator("mark.is-supported")).to_have_text(["Marram", "128,450"])
    expect(wrong := app.locator("mark.is-refuted")).to_have_text(["3"])
    expect(wrong).to_have_css("text-decoration-style", "wavy")
    expect(wrong).to_have_attribute("data-right", "4")

    upload(app, {"fleet.pdf": b"%PDF-1.7"})
    expect(app.locator(".st-key-error-report")).to_contain_text("fleet.pdf is not Markdown, text or docx.")
    expect(app.locator(".said")).to_have_text(sentences)


def pick_the_total(page):
    check(page, IN_OWN_WORDS)
    click(page.locator(".option", has_text=": the total of Passengers → 502,970"))
    expect(page.locator(".finding .badge")).to_have_text("settled as false")
    expect(page.locator(".fix")).to_contain_text("The table gives “502,970”, not “777,777”.")
    settle(page)
    page.reload()
    expect(page.locator(".tally")).to_have_text("1 sentence: 1 settled as false")


def test_a_picked_reading_settles_the_sentence_and_is_saved_until_it_is_undone(app, app_home):
    store = Store(app_home / "sortie.db")
    pick_the_total(app)
    expect(app.locator(".settlement")).to_contain_text("Saved as a correction")
    assert [(own.template, own.programmes, own.draft_reason) for own in store.corrections()] == [
        (IN_OWN_WORDS.replace("777,777", "[ENT1]"), {"ENT1": "TOTAL(<Passengers>)"}, "")
    ]
    press(app, "Undo this reading")
    expect(app.locator(".option").first).to_be_visible()
    assert store.corrections() == []
    store.close()

    pick_the_total(app)
    press(app, "Use the right value")
    expect(app.get_by_label("Text to check")).to_have_value(IN_OWN_WORDS.replace("777,777", "502,970"))


def test_a_guest_settles_and_saves_nothing(serve, page, home, tmp_path):
    with serve(["sortie", "app", "--demo", "--no-browser", "--port"], home, tmp_path, ForkedCommand) as address:
        page.goto(f"{address}/check")
        choose(page, "Example", "Island ferry fleet")
        pick_the_total(page)
        expect(page.locator(".settlement small")).to_have_text("You picked this reading.")
        press(page, "Undo this reading")
        expect(page.locator(".option").first).to_be_visible()
    assert not home.exists()


def test_the_model_is_the_one_that_describe_has(app):
    check(app, "Storm Petrel is the longest boat.")
    choose(app, "Model", "phrasebook")
    expect(app.locator(".finding .badge")).to_have_text("unknown")
    press(app, "Describe", "link")
    expect(app.get_by_label("Your own template", exact=True)).to_be_visible()
    expect(app.get_by_role("combobox", name="Model")).to_have_value("phrasebook")


def test_a_slot_that_the_reader_declines_is_filled_with_one_click(app):
    press(app, "Describe", "link")
    fill(app, "Your own template", "Marram carried [ENT] passengers to Zanzibar.", exact=True)
    press(app, "Fill it in")
    expect(app.locator(".declined")).to_contain_text("[ENT1] is left open.")
    value = app.locator(".option b").first.text_content()
    click(app.locator(".option").first)
    expect(app.locator(".sentences .words").first).to_contain_text(f"Marram carried {value} passengers to")
    expect(app.locator(".columns").first).to_contain_text("From the column")
    expect(app.locator(".sentences .edited")).to_have_count(1)
    expect(app.locator(".declined")).to_have_count(0)
