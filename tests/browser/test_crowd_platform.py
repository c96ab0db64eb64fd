"""A crowd platform's round trip: from its page to the study, and back with the completion code."""

from dataclasses import replace
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from engine.studies.design import Crowd
from engine.studies.plan import PRESETS
from engine.studies.pool import Pool, Written, candidate_of
from engine.studies.sampling import draw_sample
from store.studies.managing import create_study
from store.studies.results import study_ratings
from tests.browser.steps import click, press
from tests.made_models import league

FINISHES, COMES_LATE = "5F3A9c0de1b2a3c4d5e6f708", "60bb11aa22cc33dd44ee55ff"


class Platform(BaseHTTPRequestHandler):
    """It fills in the link's placeholder, adds parameters of its own, and approves those who bring the code."""

    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        asked = dict(parse_qsl(address.query))
        if address.path == "/go":
            link = server.link.replace("{{%PROLIFIC_PID%}}", asked["who"])
            self.send_response(302)
            self.send_header("Location", f"{link}&STUDY_ID=77&SESSION_ID=abc")
            return self.end_headers()
        who = escape(asked.get("who", ""))
        if is_right := asked.get("code") == server.code:
            server.approved.append(asked["who"])
        body = f"""<a href="/go?who={who}">Take part</a>
            <form><input type=hidden name=who value="{who}"><input name=code aria-label=Code></form>
            <p>{"Approved" if is_right else "Waiting"}</p>"""
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        return self.wfile.write(body.encode())


@pytest.fixture
def platform():
    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as server:
        server.approved, server.address = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def rate(page, place):
    expect(page.locator(".place")).to_have_text(place)
    for key in ("2", "1", "Enter"):
        expect(page.locator(".rating[aria-busy=true]")).to_have_count(0)
        page.keyboard.press(key)


def test_a_participant_comes_from_the_platform_rates_and_is_approved_there(shared, platform):
    design = replace(PRESETS["sortie"], raters=1, practice=0, crowd=Crowd(2))
    pool = Pool("leagues", [candidate_of(f"l{at}", league(at)) for at in range(2)])
    sample = draw_sample(design, pool, [Written("one", {"l0": ["Ash is old."], "l1": ["Elm is old."]})])
    study = create_study(shared.database, "Crowd", sample)

    # The owner gives the platform only what the page shows.
    owner = shared.owner("studies")
    press(owner, "Open the study")
    platform.link = owner.locator(".st-key-new-links [data-testid=stCode]").inner_text().strip()
    press(owner, "Links", "tab")
    platform.code = owner.get_by_text("Completion code:").inner_text().split()[-1]

    page = shared.new_page()

    def take_part(who):
        page.goto(f"{platform.address}/?who={who}")
        page.get_by_role("link", name="Take part").click()

    take_part(FINISHES)
    press(page, "I agree")
    press(page, "Start rating")
    rate(page, "1 of 2")
    expect(page.locator(".saving")).to_have_text("Saved")
    assert platform.code not in page.content()
    take_part(COMES_LATE)
    expect(page.get_by_text("All places are taken")).to_be_visible()
    take_part(FINISHES)
    rate(page, "2 of 2")
    expect(page.locator(".code")).to_have_text(platform.code)
    code = page.locator(".code").inner_text()
    page.goto(f"{platform.address}/?who={FINISHES}")
    page.get_by_label("Code").fill(code)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Approved")).to_be_visible()

    found = study_ratings(shared.database, study.id)
    assert [rater.name for rater in found.raters] == [who.lower() for who in platform.approved] == [FINISHES.lower()]
    assert [rating.scores for rating in found.ratings] == [(2, 1), (2, 1)]

    # Revoking asks first, and then the platform's link leads nowhere.
    press(owner, "Revoke")
    expect(owner.get_by_text("The open link works")).to_be_visible()
    click(owner.get_by_role("button", name="Revoke the link"))
    expect(owner.get_by_text("The open link is revoked")).to_be_visible()
    expect(owner.get_by_role("button", name="Revoke the link")).to_be_hidden()
    take_part(COMES_LATE)
    expect(page.get_by_text("has been withdrawn")).to_be_visible()
