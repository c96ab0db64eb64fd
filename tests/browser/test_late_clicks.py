"""A click that leaves the browser before the last answer has arrived carries the values of widgets that are gone."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.steps import FERRIES, choose, described, fill, press, settle


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def late(page, open_with):
    """Opens Describe. In `with late(action):` the server has answered the action, and the page has yet to hear it."""
    held, is_holding = [], False

    def relay(socket):
        socket.connect_to_server().on_message(
            lambda frame: held.append((socket, frame)) if is_holding else socket.send(frame)
        )

    @contextmanager
    def lagging(action):
        nonlocal is_holding
        settle(page)
        is_holding = True
        with sockets[-1].expect_event("framereceived", lambda f: ForwardMsg.FromString(f).HasField("script_finished")):
            action()
        with sockets[-1].expect_event("framesent"):
            yield
        while held:
            socket, frame = held.pop(0)
            socket.send(frame)
        is_holding = False
        settle(page)

    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    page.route_web_socket(re.compile("/stream"), relay)
    described(open_with(model="phrasebook", **FERRIES))
    return lagging


def test_a_sentence_that_has_left_the_list_does_not_come_back_as_edited(page, late):
    fill(page, "Your own template", "[ENT] has the most passengers.", exact=True)
    choose(page, "Kind of sentence", "count")
    with late(page.get_by_role("button", name="Back to all sentences").click):
        page.get_by_role("button", name="Fill it in").click()
    expect(page.locator(".sentences .words")).to_have_text(["Marram has the most passengers."])


def test_an_example_is_not_opened_afresh_by_its_vanished_list(page, late):
    fill(page, "Title", "My boats", "Enter")
    with late(page.get_by_role("radio", name="Paste").click):
        page.get_by_role("button", name="Other sentences").click()
    expect(page.locator(".st-key-heading")).to_have_text("My boats")


def test_pasted_text_is_not_read_again_by_its_vanished_box(page, late):
    press(page, "Paste", "radio")
    fill(page, "Pasted table", "Pet,Age\nRex,3\nTom,9\n")
    press(page, "Example", "radio")
    choose(page, "Example", "One week at a bakery")
    press(page, "Paste", "radio")
    with late(page.get_by_role("radio", name="Example").click):
        page.get_by_role("button", name="Other sentences").click()
    expect(page.locator(".stepper table")).to_contain_text("Croissant")
