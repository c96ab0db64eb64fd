from playwright.sync_api import expect

from engine.annotating.annotation import Annotation, Suggestion
from store.people import revoke_link
from store.store import Store
from store.workbench.collections import add_items, create_collection
from store.workbench.queue import claim
from tests.browser.steps import MENUS, choose, click, fill, look_at_item, options, press, upload
from tests.forking import ForkedCommand
from tests.records import current_answers, keep_draft

OWNERS_PAGES = ("describe", "check", "corrections", "training", "studies", "collections", "review", "people", "data")


def visitor(page):
    return page.locator(".st-key-visitor")


def menu(page):
    return page.get_by_test_id("stTopNavLink").filter(visible=True).locator("p")


def main(page):
    return page.get_by_test_id("stMain")


def test_the_owner_logs_in_reloads_and_logs_out(shared, page, new_page):
    page.goto(f"{shared.address}/people")
    shared.log_in(page, "not the password")
    expect(page.locator(".st-key-error-login")).to_have_text("That is not the owner's password.")
    expect(menu(page)).to_have_count(0)
    shared.log_in(page)
    expect(page.get_by_role("heading", name="People")).to_be_visible()
    shared.settle(page)
    page.reload()
    expect(page.get_by_role("heading", name="People")).to_be_visible()
    expect(page).to_have_url(f"{shared.address}/people")
    expect(menu(page)).to_have_text(["Describe", "Check"])
    expect(page.get_by_test_id("stTopNavSection").filter(visible=True)).to_contain_text(list(MENUS))

    cookies = page.context.cookies()
    shared.settle(page)
    press(page, "Log out")
    expect(page.get_by_label("Owner's password")).to_be_visible()
    copy = new_page()
    copy.context.add_cookies(cookies)
    copy.goto(f"{shared.address}/people")
    expect(copy.get_by_text("Your login has ended.")).to_be_visible()


def test_a_link_from_the_people_page_opens_no_owners_page_and_stops_when_revoked(shared, shared_home, page):
    owner, name = shared.owner("people"), "![a](/planted.png) **ann**"
    fill(owner, "Name", name, exact=True)
    press(owner, "Add")
    link = owner.locator(".st-key-new-links code").text_content()

    page.goto(link)
    expect(visitor(page)).to_contain_text(name)
    expect(menu(page)).to_have_text(["Annotate", "My work"])
    expect(page).to_have_url(f"{shared.address}/")
    for path in OWNERS_PAGES:
        page.goto(f"{shared.address}/{path}")
        expect(main(page).get_by_role("status")).to_have_text("That page is the owner's.")
        expect(main(page).locator("input, textarea, h3, table")).to_have_count(0)
    press(page, "My work", "link")
    expect(page).to_have_url(f"{shared.address}/my_work")
    page.reload()
    expect(visitor(page)).to_contain_text(name)

    stored = b"".join(path.read_bytes() for path in shared_home.glob("sortie.db*"))
    (login,) = (cookie["value"] for cookie in owner.context.cookies() if cookie["name"].startswith("sortie_"))
    assert name.encode() in stored
    for secret in (link.partition("=")[2], login.partition(".")[2], shared.password):
        assert secret.encode() not in stored

    owner.reload()
    row = owner.locator("[class*=st-key-annotator-]").filter(has_text=name)
    expect(row).to_contain_text("link works")
    expect(owner.locator(".st-key-new-links")).to_have_count(0)
    shared.settle(owner)
    press(row, "Revoke")
    expect(owner.get_by_text("Their link stops")).to_be_visible()
    expect(row).to_contain_text("link works")
    press(owner, "Revoke the link")
    expect(row).to_contain_text("link revoked")
    click(page.get_by_role("link", name="Annotate").first)
    expect(page.get_by_text("This link does not work.")).to_be_visible()
    expect(menu(page)).to_have_count(0)

    press(row, "New link")
    press(owner, "Make a new link")
    page.goto(owner.locator(".st-key-new-links code").text_content())
    expect(visitor(page)).to_contain_text(name)


def test_an_open_editor_saves_nothing_once_its_link_is_revoked(shared, orchards):
    collection = create_collection(shared.database, "Orchards").id
    best = Annotation("[ENT1] has the highest yield.", {"ENT1": "SELECT(<Orchard>, ARGMAX(<Yield>))"}, ("ENT1",))
    add_items(shared.database, collection, orchards, [Suggestion(best, best.template, "sortie")], "orchards.csv")
    page = shared.annotator("di")
    expect(page).to_have_url(f"{shared.address}/?collection={collection}")
    page.goto(f"{shared.address}/annotate?collection={collection}")
    look_at_item(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert claim(shared.database, collection, "ed") is None
    revoke_link(shared.database, "di")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This link does not work.")).to_be_visible()
    assert (len(current_answers(shared.database, collection)), bool(claim(shared.database, collection, "ed"))) == (
        0,
        True,
    )


def test_a_link_in_the_owners_browser_holds_for_its_tab_only(shared):
    owner = shared.owner("people")
    tab = owner.context.new_page()
    tab.goto(shared.link("bob"))
    click(tab.get_by_role("link", name="My work").first)
    tab.wait_for_url("**/my_work?annotator=*")
    tab.reload()
    expect(visitor(tab)).to_contain_text("bob")
    owner.reload()
    expect(visitor(owner)).to_contain_text("Owner")
    revoke_link(shared.database, "bob")
    tab.reload()
    expect(tab.get_by_text("This link does not work.")).to_be_visible()


def test_a_drafts_address_gives_it_to_the_owner_alone(shared, shared_home, page):
    keep_draft(Store(shared_home / "sortie.db"), "mine", {"title": "Private figures"})
    annotator = shared.annotator("cy")
    for other, shown in ((page, "Owner's password"), (annotator, "That page is the owner's.")):
        other.goto(f"{shared.address}/check?w=mine")
        expect(other.get_by_text(shown)).to_be_visible()
        assert "Private figures" not in other.content()
    shared.log_in(page)
    expect(page.locator(".st-key-heading")).to_have_text("Private figures")


def test_a_new_password_ends_other_logins_before_their_next_action(shared):
    here, elsewhere = shared.owner("people"), shared.owner("people")
    for current, outcome in (("a wrong guess", "Not changed."), (shared.password, "The password is set.")):
        shared.settle(here)
        fill(here, "Current password", current)
        fill(here, "New password", shared.password, exact=True)
        fill(here, "New password again", shared.password)
        press(here, "Change the password")
        expect(here.get_by_text(outcome)).to_be_visible()
    fill(elsewhere, "Name", "late", exact=True)
    press(elsewhere, "Add")
    expect(elsewhere.get_by_text("Your login has ended.")).to_be_visible()
    shared.settle(here)
    here.reload()
    expect(here.get_by_role("button", name="Change the password")).to_be_visible()
    expect(here.get_by_text("late", exact=True)).to_have_count(0)


def test_the_demo_stores_nothing_and_guests_share_nothing(serve, new_page, home, tmp_path, orchards_file):
    with serve(["sortie", "app", "--demo", "--no-browser", "--port"], home, tmp_path, ForkedCommand) as address:
        page, other = new_page(), new_page()
        page.goto(f"{address}/?study=any")
        expect(menu(page)).to_have_text(["Describe", "Check"])
        expect(options(page, "Model")).to_have_text(["sortie", "sortie-compact", "phrasebook", "dcved", "sortie+dcved"])
        choose(page, "Model", "phrasebook")
        press(page, "Upload", "radio")
        upload(page, {orchards_file.name: orchards_file.read_bytes()})
        expect(page.locator(".stepper table")).to_contain_text("Brook End")
        fill(page, "Your own template", "[ENT] has the highest yield.", exact=True)
        press(page, "Fill it in")
        expect(page.locator(".sentences .words")).to_have_text(["Cold Comfort has the highest yield."])
        fill(page, "Programme for ENT1", "SELECT(<Orchard>, 1)")
        expect(page.locator(".sentences .words")).to_have_text(["Ash Farm has the highest yield."])
        expect(page.locator(".st-key-editor").get_by_role("button")).to_have_text(["Discard edits"])
        press(page, "Check", "link")
        expect(page.get_by_label("Text to check")).to_be_visible()
        expect(page.locator(".stepper table")).to_contain_text("Brook End")

        other.goto(page.url)
        expect(other.locator(".stepper table")).to_contain_text("Hydro")
        other.goto(f"{address}/corrections")
        expect(other.get_by_text("The demo describes and checks only.")).to_be_visible()
    assert not home.exists()
    assert list(tmp_path.iterdir()) == [orchards_file]
