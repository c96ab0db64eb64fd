import csv
import io

import openpyxl
from playwright.sync_api import expect

from tests.browser.steps import (
    choose,
    download,
    fill,
    go_to,
    look_at_item,
    press,
    settle,
    unfold,
    upload,
)
from tests.engine.tables.files import saved, workbook_bytes

MARKUP = "=cmd() ![a](/planted.png) <img src=/planted> $x$ <u>u</u>"
# A sheet's name is short, and has no brackets or slashes.
SHEET = "=cmd() <u>u<u> $x$ _i_"
RAIN = [["Town", "Rain"], ["Ayr", 7], ["Rye", 9], ["Ely", 4]]


def planted_workbook():
    book = openpyxl.Workbook()
    book.active.title, planted = "Rain", book.create_sheet(SHEET)
    for row in RAIN:
        book.active.append(row)
    for row in ([f"{MARKUP} title"], [], [MARKUP, "Score"], [f"{MARKUP} one", 5], ["two", 3], ["three", 1]):
        planted.append(row)
    for cell in planted["A"]:
        cell.data_type = "s"  # and no formula
    return saved(book)


def expect_only_text(page, shown):
    """A fetched picture fails any browser test. This looks for what would be drawn without a request."""
    expect(page.get_by_text(shown).filter(visible=True).first).to_be_visible()
    settle(page)
    expect(page.locator(".katex, u, img[src*=planted], em:text-is('i')")).to_have_count(0)


def test_a_workbooks_text_stays_text_from_the_upload_to_the_export(app, address):
    press(app, "Upload", "radio")
    upload(app, {"gauges.xlsx": planted_workbook()})
    expect(app.locator(".st-key-heading")).to_have_text("gauges: Rain")
    choose(app, "Sheet", SHEET)
    expect(app.locator(".st-key-heading")).to_have_text(f"{MARKUP} title")
    unfold(app, "How the table was read")
    expect(app.get_by_role("button", name="Undo my choices")).to_be_disabled()
    expect_only_text(app, f"Sheet “{SHEET}” is read")

    fill(app, "Your own template", "[ENT] has the highest score.", exact=True)
    press(app, "Fill it in")
    expect(app.locator(".sentences .words")).to_have_text([f"{MARKUP} one has the highest score."])
    press(app.locator(".st-key-editor"), "Save")
    expect(app.locator(".sentences .saved")).to_be_visible()
    for link, shown in (("Check", f"{MARKUP} title"), ("Corrections", f"{MARKUP} one has the highest score.")):
        go_to(app, link)
        expect_only_text(app, shown)

    app.goto(f"{address}/collections")
    fill(app, "Name of the new collection", "Gauges")
    press(app, "Create")
    upload(app.get_by_test_id("stFileUploader"), {"gauges.xlsx": planted_workbook()})
    fill(app, "Sheet", SHEET, "Enter", exact=True)
    press(app, "Add to the collection")
    expect(app.locator(".st-key-note-fill")).to_contain_text("from 1 table")
    press(app.get_by_test_id("stMain"), "Annotate")
    look_at_item(app)
    expect_only_text(app, f"{MARKUP} one")

    app.goto(f"{address}/studies?id=new")
    press(app, "Upload", "radio")
    upload(app.locator(".st-key-study-tables"), {"gauges.xlsx": planted_workbook()})
    fill(app, "Sheet", MARKUP, "Enter", exact=True)
    expect_only_text(app, f"no sheet “{MARKUP}”")

    app.goto(f"{address}/data")
    exported = download(app, "Results (CSV)").read_text(encoding="utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(exported)) for cell in row]
    assert f"'{MARKUP} title" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_sheet_that_cannot_be_read_leaves_the_others_on_offer(app):
    press(app, "Upload", "radio")
    upload(app, {"gauges.xlsx": workbook_bytes(Wide=[[1] * 2001] * 2, Rain=RAIN)})
    expect(app.locator(".st-key-error-reading")).to_contain_text("2,000 columns")
    choose(app, "Sheet", "Rain")
    expect(app.locator(".stepper table")).to_contain_text("Rye")
    expect(app.locator(".st-key-error-reading")).to_have_count(0)
    app.reload()
    expect(app.locator(".stepper table")).to_contain_text("Rye")


def test_a_wrong_guess_at_the_encoding_is_put_right(app):
    press(app, "Upload", "radio")
    upload(app, {"rain.csv": "Town,Rain\nBrněnec,7\nAyr,9\n".encode("cp1250")})
    choose(app, "Encoding", "Cyrillic (Windows)")
    expect(app.locator(".stepper table")).to_contain_text("Brnмnec")
    choose(app, "Encoding", "Central European (Windows)")
    expect(app.locator(".stepper table")).to_contain_text("Brněnec")


def test_a_pasted_document_offers_its_tables(app):
    press(app, "Paste", "radio")
    fill(app, "Pasted table", "# Wet\n|Town|Rain|\n|-|-|\n|Ayr|**7**|\n\n# Dry\n|Town|Sun|\n|-|-|\n|Rye|9|\n")
    press(app, "Read the table")
    expect(app.locator(".st-key-heading")).to_have_text("Wet")
    choose(app, "Sheet", "Dry")
    expect(app.locator(".stepper table")).to_contain_text("Rye")
