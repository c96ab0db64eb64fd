"""A rater's way through a study. The link is their only credential, and the store checks it on every call.

The page shares no script or style with the others, since theirs name systems and statuses.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from engine import SortieError
from engine.display import counted
from engine.studies.design import Design
from store.people import secret_hash
from store.studies.visits import (
    RaterAnswer,
    Ticket,
    Visit,
    Window,
    consent,
    marks_of,
    practice,
    save_answers,
    visit,
    window,
)
from ui.app.access import open_database
from ui.app.elements import BROWSER, show_doubt, show_error
from ui.app.serving import PARTICIPANT_KEY, STUDY_KEY
from ui.app.unsent import watch_tab
from ui.widgets.binding import forget, kept, kept_form
from ui.widgets.rating import instructions, options, sent_by, show_screens

_OFFLINE = "An answer that had not arrived in time, such as one given while offline, is not among them."
_MARKING = (
    "Click or drag over the wrong words, or tap the first and the last of them. Then choose the kind of error. "
    "If there is none, choose “No errors”. Next saves the answer."
)
_TURNED_AWAY = {
    "full": ("All places are taken", "One may come free if someone else stops, so you can try this link again later."),
    "closed": ("This study is closed", "It takes no more ratings."),
    "timed out": (
        "Your time ran out",
        "After the pause, your unrated sentences went to other people. There is no completion code for part of a "
        "share, so write to the organiser, who can see your stored answers under your id.",
    ),
    "finished": ("You have finished. Thank you.", "Your completion code is:"),
}


def show_sitting(ticket: Ticket) -> None:
    database, state = open_database(), st.session_state
    if state.pop("agreed", False):
        consent(database, ticket)
    sent = sent_by("rating")
    outcome = _save(ticket, sent.get("answers", []))
    found = visit(database, ticket)
    if found.stage != "rating":
        # The screen that sent them is gone after this run.
        state.too_late = max(state.get("too_late", 0), len(outcome.get("refused", ())))
        show_door(found, state.too_late)
        return
    state.pop("too_late", None)
    near = window(database, ticket, sent["at"] if type(sent.get("at")) is int else None)
    if near.rated or sent or sent_by("practice").get("finished"):
        state.step = "rating"
    if state.get("step") == "rating":
        # Tells apart two raters who take turns in one tab.
        key = secret_hash(f"outbox {ticket.secret} {ticket.participant_id}")[:16]
        show_screens(
            found.design,
            near,
            "rating",
            "rating",
            outbox=key,
            on_stopping=_on_stopping(found.design),
            # A crowd visitor's forgotten tab would be dealt new sentences each time that its lease ran out.
            keeps_fresh=found.design.crowd is None,
            **outcome,
        )
    elif state.get("step") == "practice":
        screens, truths = zip(*practice(database, ticket), strict=True)
        feedback = [_feedback(found.design, is_true) for is_true in truths]
        show_screens(found.design, Window(screens, len(screens)), "practice", "practice", feedback)
        st.button("Skip the practice", type="tertiary", on_click=_go_to, args=("rating",))
    else:
        show_instructions(found, _go_to)


def _feedback(design: Design, is_true: bool) -> str:
    if design.protocol == "pairs":
        truth = "supports A and contradicts B" if is_true else "supports B and contradicts A"
    else:
        truth = f"{'supports' if is_true else 'contradicts'} this {design.unit}"
    return f"The table {truth}. Choose Next to go on."


def _go_to(step: str) -> None:
    st.session_state.step = step


def _save(ticket: Ticket, sent: Any) -> dict[str, list[str]]:
    """The submissions that the browser may forget."""
    try:
        answers = [_answer(each) for each in sent]
    except (KeyError, TypeError, ValueError) as error:
        raise SortieError("rating", "An answer arrived damaged. Open your link in a new tab.") from error
    try:
        refused = save_answers(open_database(), ticket, answers) if answers else []
    except SortieError as error:
        if error.kind != "store":
            raise
        return {}  # the browser keeps them, says so, and tries again
    saved = [answer for answer in answers if answer not in refused]
    return {"saved": [each.submission for each in saved], "refused": [each.submission for each in refused]}


def _answer(sent: Any) -> RaterAnswer:
    given = list(sent["scores"]), str(sent["comment"]), float(sent["seconds"])
    return RaterAnswer(str(sent["token"]), str(sent["submission"]), *given, marks_of(sent.get("marks")))


def _on_stopping(design: Design) -> str:
    again = "Open the same link on any device to go on."
    if design.crowd is None:
        return again
    return f"{again} After {design.crowd.lease_minutes} minutes, your remaining {design.units} may go to someone else."


def show_door(visit: Visit, too_late: int) -> None:
    """Every stage but the rating itself. `too_late` answers came from this tab, and were not stored."""
    with st.container(key="welcome"):
        if visit.stage == "identify":
            _ask_for_id()
        elif visit.stage == "consent":
            st.subheader("Rating sentences about tables", anchor=False)
            st.text(visit.design.consent)
            st.caption(
                f"There are up to {visit.design.counted(visit.sentences)}. If you do not agree, close this page."
            )
            st.button("I agree", type="primary", on_click=lambda: st.session_state.update(agreed=True))
        else:
            heading, message = _TURNED_AWAY[visit.stage]
            st.subheader(heading, anchor=False)
            st.text(message)
            if visit.stage == "finished" and visit.design.crowd:
                st.code(visit.design.crowd.completion_code, language=None)
            if too_late:
                show_doubt(f"Not stored: {counted(too_late, 'answer')} of yours that arrived too late.", "late")
            if visit.stage in ("closed", "timed out"):
                st.text(f"Stored: your answers on {visit.design.counted(visit.stored)}. {_OFFLINE}")


def _ask_for_id() -> None:
    st.subheader("Rating sentences about tables", anchor=False)
    watch_tab()
    with kept_form("participant"):
        hint = "On Prolific, your Prolific ID. It lets you resume later."
        typed = st.text_input("Your participant id", help=hint, **kept("participant"))
        if not st.button("Continue", type="primary"):
            return
    if participant := Ticket("", typed).participant_id:
        st.query_params[PARTICIPANT_KEY] = participant
        forget("participant")
        st.rerun()
    show_error("An id has up to 80 letters, digits, full stops, hyphens and underscores, and no spaces.", "id")


def show_instructions(visit: Visit, go_to: Callable[[str], None]) -> None:
    with st.container(key="welcome"):
        st.subheader("What to do", anchor=False)
        st.text(instructions(visit.design))
        if visit.design.protocol == "spans":
            st.caption(_MARKING)
        else:
            for criterion in visit.design.criteria:
                scale = ", ".join(f"{digit} {label}" for digit, _, label in options(visit.design, criterion))
                st.text(f"{criterion.name}: {criterion.question} ({scale})")
            st.caption("Type one digit for each question and then Enter, or use the buttons. Enter saves the answer.")
        with st.container(horizontal=True):
            if visit.design.practice:
                st.button("Practise first", type="primary", on_click=go_to, args=("practice",))
            st.button(
                "Start rating",
                type="secondary" if visit.design.practice else "primary",
                on_click=go_to,
                args=("rating",),
            )


st.set_page_config(page_title="Rating sentences")
st.html(BROWSER / "rater.css")
show_sitting(Ticket(st.query_params.get(STUDY_KEY, ""), st.query_params.get(PARTICIPANT_KEY, "")))
