import csv
import io
import re
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, select, update

from engine.studies.design import Crowd
from engine.studies.plan import PRESETS
from engine.studies.pool import Written, pool_of_files
from engine.studies.sampling import draw_sample
from store.database import now
from store.database.schema import raters, ratings
from store.studies.managing import create_study, named_study, open_study, revoke_link
from store.studies.results import study_ratings
from store.studies.visits import Ticket, consent
from tests.browser.steps import at_once, download, fill, press, settle, upload
from ui.app.serving import full_link

PLANTED = "![x](/planted) <img src=/planted> **b**"
TABLES = {
    f"farms-{at}.csv": f"Farm,Trees,Note\nAsh,{10 + at},old\nBirch,{50 + at},{PLANTED}\nCedar,{90 + at},new\n".encode()
    for at in range(10)
}
SYSTEMS = ["Quokka", "Wombat", "phrasebook"]


def outputs(count):
    lines = [f"Quokka,farms-{at},Cedar had the most Trees ( {90 + at} )" for at in range(count)]
    lines += [f"Wombat,farms-{at},Ash had the most trees {PLANTED}." for at in range(count)]
    return "\n".join(["system,table,sentence", *lines]).encode()


def record(page):
    """Everything that the server sends, apart from Streamlit's own scripts, which are the same for any app."""
    frames, responses = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.on("requestfinished", lambda request: "/static/" in request.url or responses.append(request.response()))

    def received():
        bodies = [frame if isinstance(frame, bytes) else frame.encode() for frame in frames]
        for response in responses:
            bodies += [str(response.headers).encode(), response.body() if response.status == 200 else b""]
        frames.clear(), responses.clear()
        return b"\n".join(bodies).decode(errors="replace")

    return received


def giveaways(received):
    words = [
        *SYSTEMS,
        "Sortie",
        "sortie",
        "verified",
        "refuted",
        "unchecked",
        '"check"',
        '"output"',
        "Blind trial",
        "most Trees",
    ]
    return [word for word in words if word in received or (word in SYSTEMS and word.lower() in received.lower())]


def begin(page, link):
    page.goto(link)
    press(page, "I agree")
    press(page, "Start rating")
    expect(page.locator(".place")).to_have_text(re.compile(r"^1 of "))


def type_keys(page, keys):
    for key in keys.split():
        expect(page.locator(".rating[aria-busy=true]")).to_have_count(0)
        page.keyboard.press(key)


def expect_place(page, place):
    expect(page.locator(".place")).to_have_text(place)
    expect(page.locator(".saving")).to_have_text("Saved")


def stored_answers(shared):
    with shared.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(ratings))


@pytest.fixture
def opened(shared, request):
    def opening(**settings):
        design = replace(PRESETS["sortie"], **{"tables": 10, "raters": 1, "practice": 0, **settings})
        systems = [Written(name, {table: [f"{word} {table[6]}"] for table in TABLES}) for name, word in ("Aa", "Bb")]
        sample = draw_sample(design, pool_of_files("files", TABLES.items()), systems)
        study = create_study(shared.database, request.node.name[:80], sample)
        return study, full_link(shared.address, open_study(shared.database, study.id)[0])

    return opening


def test_a_half_filled_form_outlives_a_first_study_made_elsewhere(shared, opened):
    owner = shared.owner("studies")
    name = owner.get_by_label("Name of the study", exact=True)
    name.press_sequentially("Half done")
    opened(tables=1)
    owner.keyboard.press("Enter")
    expect(owner.get_by_role("button", name="New study")).to_be_disabled()
    expect(name).to_have_value("Half done")


def test_create_rate_as_two_raters_and_export(shared):
    owner = shared.new_page()
    to_owner = record(owner)
    owner.goto(f"{shared.address}/studies?id=new")
    shared.log_in(owner)
    expect(owner.get_by_label("Name of the study", exact=True)).to_be_visible()
    shared.settle(owner)
    press(owner, "Upload", "radio")
    upload(owner.locator(".st-key-study-tables"), dict(list(TABLES.items())[:3]))
    expect(owner.locator(".st-key-quiet-pool")).to_contain_text("3 tables")
    upload(owner.locator(".st-key-study-outputs"), {"all.csv": outputs(2)})
    expect(owner.locator(".st-key-doubt-survey")).to_contain_text("Quokka has no sentence for 1 table (farms-2.csv)")
    press(owner, "Remove sortie")
    for label, text in {
        "Name of the study": "Blind trial",
        "Raters of each sentence": "2",
        "Attention checks": "1",
    }.items():
        fill(owner, label, text, "Enter", exact=True)
    expect(owner.locator(".st-key-note-workload")).to_contain_text(
        "12 ratings for each criterion. That takes 2 raters who see 7"
    )
    press(owner, "Create the draft")
    expect(owner.locator(".rating .sentence")).to_contain_text(".")
    press(owner, "Change the design", "tab")
    settle(owner)
    owner.get_by_label("Question", exact=True).first.fill("Does it read well?")
    owner.keyboard.press("Enter")
    expect(owner.get_by_role("button", name="Open the study")).to_be_disabled()
    press(owner, "Save the changes")
    expect(owner.locator(".rating")).to_contain_text("Does it read well?")
    press(owner, "What a rater sees", "tab")
    expect(owner.locator(".rating")).to_be_visible()
    settle(owner)
    type_keys(owner, "2 1")
    expect(owner.locator(".score[aria-pressed=true]")).to_have_count(2)
    owner.get_by_label("Raters' names").press_sequentially("ann 1, cy")
    shared.settle(owner)
    owner.get_by_role("button", name="Open the study").dblclick()
    expect(owner.locator(".st-key-new-links [data-testid=stCode]")).to_have_count(2)
    settle(owner)
    links = owner.locator(".st-key-new-links [data-testid=stCode]").all_inner_texts()

    ann = shared.new_page()
    to_ann = record(ann)
    ann.goto(links[0])
    press(ann, "I agree")
    press(ann, "Practise first")
    for place, feedback in ((1, "supports"), (2, "contradicts")):
        expect(ann.locator(".place")).to_have_text(f"Practice {place} of 2")
        type_keys(ann, "2 2 Enter")
        expect(ann.locator(".notice")).to_contain_text(feedback)
        type_keys(ann, "Enter")
    expect(ann.locator(".place")).to_have_text("1 of 7")
    type_keys(ann, "2 0 Enter " * 3)
    expect_place(ann, "4 of 7")
    sentence, received = ann.locator(".sentence").inner_text(), to_ann()
    ann.reload()
    expect(ann.locator(".sentence")).to_have_text(sentence)
    type_keys(ann, "2 0 Enter " * 4)
    expect(ann.locator(".heading")).to_contain_text("You have finished")

    cy = shared.new_page()
    to_cy = record(cy)
    cy.set_viewport_size({"width": 390, "height": 700})
    begin(cy, links[1])
    for place in range(1, 8):
        expect(cy.locator(".place")).to_have_text(f"{place} of 7")
        expect(cy.get_by_role("button", name="Next")).to_be_in_viewport(ratio=1)
        for question in cy.locator(".question").all():
            question.get_by_role("button", name="Fair").dblclick()
        cy.get_by_role("button", name="Next").dblclick()
    expect(cy.locator(".heading")).to_contain_text("You have finished")

    received += to_ann() + to_cy()
    assert "cedar had the most trees (90)." in received
    assert giveaways(received) == []
    # The same search finds the names in what the owner's page was sent.
    assert set(SYSTEMS) < set(giveaways(to_owner()))

    press(owner, "Close the study")
    expect(owner.get_by_text("12 stored, 0 excluded, 12 exported")).to_be_visible()
    exported = zipfile.ZipFile(download(owner, "Export")).read("ratings.csv").decode("utf-8-sig")
    assert sorted(row["score"] for row in csv.DictReader(io.StringIO(exported))) == ["0"] * 6 + ["1"] * 12 + ["2"] * 6
    found = study_ratings(shared.database, named_study(shared.database, "Blind trial").id)
    assert [(rater.name, rater.checks_passed) for rater in found.raters] == [("ann 1", 1), ("cy", 0)]
    assert all(rating.seconds > 0 for rating in found.ratings if rating.rater == "cy")


def test_fast_keys_are_all_kept_and_held_keys_rate_nothing(shared, opened):
    study, link = opened()
    page = shared.new_page()
    begin(page, link)
    for key in ("2", "Enter"):
        for _ in range(6):
            page.keyboard.down(key)
        page.keyboard.up(key)
    expect(page.locator(".notice")).to_have_text("Answer every question first.")
    type_keys(page, "7 Backspace")
    typed = [(at % 3, at // 3 % 3) for at in range(12)]
    type_keys(page, " ".join(f"{first} {second} Enter" for first, second in typed))
    expect_place(page, "13 of 20")
    assert [rating.scores for rating in study_ratings(shared.database, study.id).ratings] == typed

    type_keys(page, "ArrowLeft 0 0")
    expect_place(page, "12 of 20")
    page.wait_for_timeout(500)  # a least time, which parts the scores from the words
    # One burst of keys, however slow the machine is: an event's time is when it was made.
    page.evaluate(
        """() => [..."2 "].map((key) => new KeyboardEvent("keydown", { key }))
          .forEach((event) => document.body.dispatchEvent(event))"""
    )
    page.keyboard.press("Escape")
    page.keyboard.type("rc 12, odd")
    type_keys(page, "Escape ArrowLeft Enter Enter")
    press(page, "Stop")
    expect(page.locator(".heading")).to_have_text("Your answers are saved")
    last = study_ratings(shared.database, study.id).ratings[-1]
    assert (last.scores, last.comment) == ((0, 0), "2 rc 12, odd")
    before = stored_answers(shared)

    other_device = shared.new_page()
    other_device.goto(link)
    expect_place(other_device, "13 of 20")
    revoke_link(shared.database, study.id, "Panellist 1")
    type_keys(other_device, "1 1 Enter")
    expect(other_device.get_by_text("has been withdrawn")).to_be_visible()
    assert stored_answers(shared) == before


def test_a_change_is_stored_without_leaving_the_sentence_and_nothing_unsaved_is_called_saved(shared, opened):
    study, link = opened(tables=1)
    page = shared.new_page()
    begin(page, link)

    def stored():
        expect(page.locator(".saving")).to_have_text("Saved")
        return [(rating.scores, rating.comment) for rating in study_ratings(shared.database, study.id).ratings]

    type_keys(page, "2 2 Enter ArrowLeft")
    for question in page.locator(".question").all():
        question.get_by_role("button", name="Bad").click()
    assert stored() == [((0, 0), "")]
    page.keyboard.type("too ")
    assert stored() == [((0, 0), "too")]
    page.keyboard.type("odd")
    assert stored() == [((0, 0), "too odd")]
    type_keys(page, "Enter 1 1")
    expect(page.locator(".saving")).to_have_text("Not saved yet")
    type_keys(page, "Enter")
    press(page, "Change an answer")
    type_keys(page, "Backspace")
    expect(page.locator(".saving")).to_have_text("Not saved yet")
    type_keys(page, "2")
    assert stored() == [((0, 0), "too odd"), ((1, 2), "")]


def test_a_page_left_open_catches_up_with_another_device(shared, opened):
    _, link = opened()
    stale, other = shared.new_page(), shared.new_page()
    begin(stale, link)
    type_keys(stale, "2 2 Enter")
    expect_place(stale, "2 of 20")
    other.goto(link)
    expect_place(other, "2 of 20")
    type_keys(other, "1 1 Enter " * 3)
    expect_place(other, "5 of 20")
    expect_place(stale, "5 of 20")
    expect(stale.locator(".notice")).to_contain_text("another device")


def test_an_answer_that_never_left_the_browser_outlives_a_reload(shared, opened):
    study, link = opened()
    page, is_cut = shared.new_page(), []

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: is_cut or server.send(message))

    page.route_web_socket(re.compile("/stream"), relay)
    page.on("dialog", lambda dialog: dialog.accept())
    begin(page, link)
    is_cut.append(True)
    type_keys(page, "2 1 Enter 0")
    expect(page.locator(".saving")).to_contain_text("Not saved yet")
    page.goto("about:blank")
    assert study_ratings(shared.database, study.id).ratings == []
    is_cut.clear()
    page.goto(link)
    press(page, "Start rating")
    expect(page.locator(".place")).to_have_text("2 of 20")
    expect(page.locator(".saving")).to_have_text("Not saved yet")
    type_keys(page, "2 Enter")
    expect_place(page, "3 of 20")
    assert [rating.scores for rating in study_ratings(shared.database, study.id).ratings] == [(2, 1), (0, 2)]


def test_a_crowd_visitor_gives_an_id_and_gets_the_code_at_the_end(shared, opened):
    _, link = opened(tables=1, crowd=Crowd(2, 30, "C0DE99"))
    page = shared.new_page()
    sent = record(page)
    page.goto(link)
    fill(page, "Your participant id", "5F3A", exact=True)
    assert giveaways(sent()) == []
    page.reload()
    expect(page.get_by_label("Your participant id", exact=True)).to_have_value("5F3A")
    for step in ("Continue", "I agree", "Start rating"):
        press(page, step)
    expect(page.locator(".place")).to_have_text("1 of 2")
    type_keys(page, "2 2 Enter")
    expect_place(page, "2 of 2")
    assert "C0DE99" not in sent()
    type_keys(page, "2 2 Enter")
    expect(page.locator(".code")).to_have_text("C0DE99")
    page.goto(link.replace("{{%PROLIFIC_PID%}}", "late"))
    expect(page.get_by_text("All places are taken")).to_be_visible()


def test_a_visitor_whose_lease_ran_out_is_told_and_goes_on_with_other_sentences(shared, opened):
    study, link = opened(crowd=Crowd(3))
    page = shared.new_page()
    begin(page, link.replace("{{%PROLIFIC_PID%}}", "slow"))
    type_keys(page, "2 2 Enter")
    expect_place(page, "2 of 3")
    with shared.database.writing() as connection:
        connection.execute(update(raters).values(lease_until=now()))
    consent(shared.database, Ticket(re.search("study=(\\w+)", link)[1], "next"))
    with at_once(page, 600):  # the rater is still typing when another sentence appears
        type_keys(page, "0 0 Enter")
        expect(page.locator(".notice")).to_contain_text("went to other people")
        page.keyboard.type("00\n")
    expect_place(page, "2 of 3")
    type_keys(page, "1 1 Enter 1 1 Enter")
    expect(page.locator(".code")).to_have_text(study.design.crowd.completion_code)
    assert [rating.scores for rating in study_ratings(shared.database, study.id).ratings] == [(2, 2), (1, 1), (1, 1)]
