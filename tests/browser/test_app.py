from playwright.sync_api import expect

from engine import PROMISES
from store import Store
from store.unsent import load_entries
from tests.browser.steps import (
    choose,
    click,
    described,
    export,
    fill,
    go_to,
    options,
    press,
    settle,
    unfold,
    upload,
)

TEMPLATE = "[ENT] orchards share the highest number of trees, [ENT]."


def open_file(page, name, content):
    press(page, "Upload", "radio")
    upload(page, {name: content})


def type_template(page, template):
    fill(page, "Your own template", template, exact=True)
    press(page, "Fill it in")


def set_programme(page, slot, programme):
    fill(page, f"Programme for {slot}", programme, "Enter")


def chosen(page):
    return page.locator(".sentences [aria-pressed=true] .words")


def test_upload_step_correct_and_reload(app, app_home, orchards_file):
    open_file(app, "orchards.csv", orchards_file.read_bytes())
    expect(app.locator(".stepper tr.summary")).to_contain_text("Total")
    described(app)
    type_template(app, TEMPLATE)
    expect(chosen(app)).to_have_text("2 orchards share the highest number of trees, 300.")
    expect(app.locator(".graph .edge")).to_have_count(2)

    press(app, "Step through")
    expect(app.locator(".template .active")).to_have_text("[ENT2]")
    expect(app.locator(".stepper code")).to_have_text("MAX(<Trees>)")
    app.keyboard.press("ArrowRight")
    expect(app.locator(".stepper td.kept")).to_have_text(["300", "300"])
    expect(app.locator(".stepper td.read")).to_have_text(["120", "45", "80"])
    expect(app.locator(".template")).to_have_text("[ENT1] orchards share the highest number of trees, 300.")
    app.keyboard.press("ArrowLeft")
    expect(app.locator(".position")).to_have_text("Step 1 of 6")

    set_programme(app, "ENT2", "MIN(<Trees>)")
    expect(chosen(app)).to_have_text("1 orchards share the highest number of trees, 45.")
    press(app.locator(".st-key-editor"), "Save")
    expect(app.locator(".sentences .saved")).to_be_visible()

    app.reload()
    expect(chosen(app)).to_have_text("1 orchards share the highest number of trees, 45.")
    expect(app.get_by_label("Programme for ENT2")).to_have_value("MIN(<Trees>)")
    expect(app.locator(".sentences .saved")).to_be_visible()
    assert Store(app_home / "sortie.db").corrections()[0].suggestion["ENT2"] == "MAX(<Trees>)"

    # A new visit, with nothing in the address, finds it too.
    app.goto(app.url.partition("?")[0] + "corrections")
    click(app.get_by_role("button", name="Open").first)
    expect(chosen(app)).to_have_text("1 orchards share the highest number of trees, 45.")
    go_to(app, "Corrections")
    press(app, "Withdraw")
    expect(app.get_by_role("heading", name="Withdrawn")).to_be_visible()
    app.reload()
    press(app, "Restore")
    expect(app.get_by_text("revision 3")).to_be_visible()
    press(app, "Withdraw")
    expect(app.get_by_text("Nothing is saved.")).to_be_visible()


def test_choices_settle_how_the_table_is_read_and_survive_a_reload(app, app_home):
    planted = "![x](/planted.png)"
    rows = f"Town,Day,{planted}\nAyr,03/04/2021,100\nRye,01/05/2021,200\nEly,02/02/2021,50\n,,340\n"
    open_file(app, "visits.csv", rows.encode())
    doubts, panel = app.locator(".st-key-doubt-reading"), app.locator(".st-key-reading")
    expect(doubts).to_contain_text("Row 5 is read as a total")
    expect(doubts).to_contain_text("“03/04/2021” is read with the month first")
    unfold(panel, "How the table was read")

    choose(panel, "Order of dates", "Day first")
    expect(doubts).not_to_contain_text("03/04/2021")
    press(panel, "These rows are right")
    expect(doubts).to_have_count(0)
    choose(panel, "Totals and subheadings", "4: Ely")
    expect(app.locator(".stepper tr.summary")).to_have_count(2)

    choose(panel, "Type", "number", is_kept=False)
    expect(app.locator(".st-key-error-choosing")).to_contain_text("“Town” cannot have the type number")
    choose(panel, "Column", planted)
    choose(panel, "Type", "text")
    expect(app.locator(".stepper td.number")).to_have_count(0)
    choose(panel, "Role", "identifier")
    expect(panel.locator("td", has_text="identifier")).to_have_count(1)

    app.reload()
    expect(app.locator(".stepper tr.summary")).to_have_count(2)
    store = Store(app_home / "sortie.db")
    assert store.table(load_entries(store._database, "owner owner")["work table"]["table_id"]).choices == {
        "header": [1],
        "totals": [4, 5],
        "types": {planted: "text"},
        "roles": {planted: "identifier"},
        "dates": "day-first",
    }

    unfold(panel, "How the table was read")
    choose(panel, "Header row", "No header")
    expect(app.locator(".stepper thead")).to_contain_text("column 1")
    press(panel, "Undo my choices")
    expect(doubts).to_contain_text("03/04/2021")


def test_one_choice_settles_a_struck_out_row(app):
    open_file(app, "boats.md", b"| Boat | Catch |\n|---|---|\n| Tern | 31 |\n| ~~Skua~~ | 80 |\n| Gull | 17 |\n")
    doubts, panel = app.locator(".st-key-doubt-reading"), app.locator(".st-key-reading")
    expect(doubts).to_contain_text("strikes out 1 row (3)")
    unfold(panel, "How the table was read")
    choose(panel, "What the file hides", "Skip")
    expect(doubts).to_have_count(0)
    expect(app.locator(".stepper")).not_to_contain_text("Skua")


def test_bad_input_gets_one_message_and_nothing_typed_is_lost(app):
    errors = app.locator("[class*=st-key-error-]")
    open_file(app, "empty.csv", b"Name,Age\n")
    expect(errors).to_have_text(["empty.csv has a header but no rows."])
    expect(app.locator(".stepper table")).to_contain_text("Storm Petrel")
    press(app, "Example", "radio")

    type_template(app, "No slot here")
    expect(errors).to_contain_text(["A template needs a slot"])
    type_template(app, "The most common fuel is [ENT], which appears [ENT] times.")
    expect(chosen(app)).to_have_text("The most common fuel is diesel, which appears 4 times.")
    set_programme(app, "ENT1", "[ENT2]")
    expect(errors).to_have_text(["Slots depend on each other: ENT1 → ENT2 → ENT1."])
    expect(app.locator(".sentences .failed")).to_be_visible()
    set_programme(app, "ENT1", "MODE(<Fuel")
    expect(errors).to_contain_text(["no closing >"])
    expect(errors).to_have_count(1)

    app.reload()
    expect(app.get_by_label("Programme for ENT1")).to_have_value("MODE(<Fuel")
    press(app, "Discard edits")
    expect(app.get_by_label("Programme for ENT1")).to_have_value("MODE(<Fuel>)")


def test_edits_and_templates_stay_with_their_table(app):
    type_template(app, "The longest is [ENT].")
    expect(app.locator(".template")).to_have_text("The longest is [ENT1].")
    set_programme(app, "ENT1", "MAX(<Built>)")
    expect(chosen(app)).to_have_text("The longest is 2023.")
    choose(app, "Example", "Spring regatta final")
    described(app)
    choose(app, "Example", "Island ferry fleet")
    expect(app.get_by_label("Your own template", exact=True)).to_have_value("The longest is [ENT].")
    fill(app, "Title", "My boats")
    press(app, "Clear", exact=True)
    described(app)
    expect(app.locator(".sentences .words").last).to_have_text("The longest is 2023.")


def test_choosing_an_example_columns_and_a_sentence(app):
    choose(app, "Example", "One week at a bakery")
    expect(app.locator(".stepper table")).to_contain_text("Croissant")
    choose(app, "Columns to speak of", "Orders")
    expect(app.locator(".sentences .words").filter(has_not_text="order")).to_have_count(0)
    click(app.locator(".sentences .pick").nth(1))
    expect(app.locator(".sentences .pick").nth(1)).to_have_attribute("aria-pressed", "true")


def test_pasted_markup_stays_text_on_every_page(app):
    markup = "![a](/planted.png) <img src=/planted> $x$ **b**"
    press(app, "Paste", "radio")
    fill(app, "Pasted table", f"{markup}\tScore\n{markup} one\t5\ntwo\t3\n")
    press(app, "Read the table")
    expect(app.locator(".stepper th").nth(1)).to_contain_text(markup)
    fill(app, "Title", markup)
    type_template(app, f"[ENT] has the highest score {markup}")
    expect(app.locator(".st-key-heading")).to_have_text(markup)
    expect(app.locator(".sentences .pick")).to_have_count(1)
    expect(options(app, "Columns to speak of").filter(has_text=markup)).to_be_visible()
    app.keyboard.press("Escape")
    set_programme(app, "ENT1", "<nope>")
    expect(app.locator("[class*=st-key-error-]")).to_contain_text("There is no column “nope”")
    column = markup.replace(">", "\\>")
    set_programme(app, "ENT1", f"SELECT(<{column}>, ARGMAX(<Score>))")
    expect(chosen(app)).to_have_text(f"{markup} one has the highest score {markup}")
    press(app.locator(".st-key-editor"), "Save")
    expect(app.locator(".sentences .saved")).to_be_visible()
    go_to(app, "Corrections")
    expect(app.get_by_text(f"{markup} one has the highest score {markup}")).to_be_visible()
    click(app.get_by_role("button", name="Withdraw").first)
    expect(app.get_by_text("Nothing is saved.")).to_be_visible()


def test_the_shipped_model_shows_its_scheduler_and_the_phrasebook_is_no_base(app):
    choose(app, "Model", "sortie")
    type_template(app, "[ENT] has the most passengers, [ENT].")
    expect(app.locator(".sentences .pick")).to_have_count(1)
    expect(app.locator(".sentences .phrasebook")).to_have_count(0)
    press(app, "Step through")
    expect(app.locator(".bar")).to_have_count(2)
    go_to(app, "Train")
    expect(options(app, "Start from")).to_have_text(["sortie"])


def test_a_status_leads_to_its_claim_and_follows_an_edit(app):
    for badge in ("verified", "phrasebook"):
        expect(app.locator(f".sentences .{badge}")).to_have_count(described(app))
    type_template(app, "[ENT] has the most passengers.")
    expect(chosen(app)).to_have_text("Marram has the most passengers.")
    assert export(app, "Text") == "Marram has the most passengers. [phrasebook]\n"
    expect(app.locator(".promise")).to_contain_text(PROMISES["verified"])

    click(app.locator(".sentences .verified"))
    expect(app.locator(".stepper code")).to_have_text('IS(SELECT(<Ferry>, ARGMAX(<Passengers>)), EQ("Marram"))')
    expect(app.locator(".stepper td.kept")).to_have_text(["Marram", "128,450"])
    app.keyboard.press("ArrowRight")
    expect(app.locator(".stepper mark")).to_have_text("ARGMAX(<Passengers>)")
    expect(app.locator(".stepper td.kept")).to_have_text(["128,450"])
    expect(app.locator(".stepper td.read")).to_have_count(7)

    set_programme(app, "ENT1", '"Nobody"')
    expect(app.locator(".promise")).to_contain_text(PROMISES["computed"])
    expect(app.locator(".objection")).to_have_count(1)
    set_programme(app, "ENT1", "SELECT(<Ferry>, ARGMIN(<Passengers>))")
    expect(app.locator(".sentences .refuted")).to_be_visible()
    expect(app.locator(".objection")).to_have_text("The table gives “Marram”, not “Kittiwake”.")
    expect(app.locator(".st-key-doubt-refuted")).to_contain_text("You can save it")
    assert export(app, "Text").startswith("Kittiwake has the most passengers. [REFUTED")

    press(app, "Save as a draft")
    expect(app.locator(".sentences .saved")).to_be_visible()
    go_to(app, "Corrections")
    expect(app.get_by_role("heading", name="Corrections")).to_be_visible()
    expect(app.locator(".stMarkdownBadge").filter(visible=True)).to_have_text(["refuted"])
    expect(app.locator("[class*=st-key-doubt-draft]")).to_contain_text("Kept as a draft, out of training. The table")
    press(app, "Withdraw")
    expect(app.get_by_text("Nothing is saved.")).to_be_visible()


def expect_kind(page, logic):
    for row in (1, 0):
        settle(page)
        words = page.locator(".sentences .words").nth(row).text_content()
        click(page.locator(".sentences .verified").nth(row))
        expect(page.locator(".template")).to_have_text(words)
        expect(page.locator(".stepper h4").last).to_have_text(f"Claim ({logic})")


def test_a_kind_a_likeness_and_a_template_replace_each_other_and_survive_a_reload(app):
    settle(app)
    asked, usual = app.locator(".st-key-note-asked"), app.locator(".sentences .words").all_text_contents()
    template = "[ENT] has the most passengers."
    type_template(app, template)
    expect(app.locator(".sentences .pick")).to_have_count(1)

    choose(app, "Kind of sentence", "count")
    expect(asked).to_contain_text("Only this kind: count")
    app.reload()
    expect(asked).to_contain_text("Only this kind: count")
    expect_kind(app, "count")
    choose(app, "Kind of sentence", "range")
    expect(asked).to_contain_text("Only this kind: range")

    expect(app.get_by_label("Your own template", exact=True)).to_have_value(template)
    press(app, "Fill it in")
    expect(app.locator(".sentences .words")).to_have_text(["Marram has the most passengers."])
    expect(app.get_by_role("combobox", name="Kind of sentence")).to_have_value("")
    press(app, "More like this")
    expect(asked).to_contain_text("More like: Marram has the most passengers.")
    app.reload()
    described(app)
    expect(app.locator(".sentences .words").filter(has_text="Marram has the most passengers.")).to_have_count(0)
    expect_kind(app, "superlative")

    press(app, "Back to all sentences")
    expect(app.locator(".sentences .words")).to_have_text(usual)
    expect(asked).to_have_count(0)


def test_a_kind_that_the_table_lacks_says_what_it_needs(app):
    open_file(app, "pets.csv", b"Pet,Kind\nRex,dog\nTom,cat\nPip,dog\n")
    expect(app.locator(".stepper table")).to_contain_text("Rex")
    choose(app, "Kind of sentence", "aggregation")
    expect(app.locator(".st-key-note-nothing")).to_contain_text("It needs a column of amounts")
    expect(app.get_by_role("button", name="Back to all sentences")).to_be_visible()


def second_tab(app, address):
    tab = app.context.new_page()
    tab.goto(address)
    return tab


def test_two_tabs_keep_their_own_edits_and_a_stale_one_overwrites_nothing_unseen(app, app_home):
    template, store = "Gulls follow [ENT1].", Store(app_home / "sortie.db")

    def saved():
        return [(found.revision, found.text) for found in store.corrections() if found.template == template]

    type_template(app, template)
    expect(app.locator(".template")).to_have_text(template)
    tab = second_tab(app, app.url)
    expect(tab.locator(".template")).to_have_text(template)
    edits = {
        app: ("MAX(<Built>)", "Gulls follow 2023."),
        tab: ("SELECT(<Ferry>, ARGMIN(<Passengers>))", "Gulls follow Kittiwake."),
    }
    for page, (programme, text) in edits.items():
        set_programme(page, "ENT1", programme)
        expect(chosen(page)).to_have_text(text)
    for page, (programme, _) in edits.items():
        page.reload()
        expect(page.get_by_label("Programme for ENT1")).to_have_value(programme)

    for page, outcome in ((app, ".sentences .saved"), (tab, ".st-key-doubt-newer")):
        press(page.locator(".st-key-editor"), "Save")
        expect(page.locator(outcome)).to_be_visible()
    tab.reload()
    expect(tab.locator(".st-key-doubt-newer")).to_contain_text("[ENT1] = MAX(<Built>)")
    expect(chosen(tab)).to_have_text("Gulls follow Kittiwake.")
    assert saved() == [(1, "Gulls follow 2023.")]
    press(tab, "Replace it with mine")
    expect(tab.locator(".st-key-quiet-standing")).to_contain_text("Saved.")
    assert saved() == [(2, "Gulls follow Kittiwake.")]

    # The first tab still shows its own version, unedited. Confirming that is stale too.
    press(app.locator(".st-key-editor"), "Save")
    press(app, "Keep that, and drop mine")
    expect(chosen(app)).to_have_text("Gulls follow Kittiwake.")
    assert saved() == [(2, "Gulls follow Kittiwake.")]
    store.withdraw(store.corrections()[0].id)
