"""Anyone's sentences, checked against the open table. A person picks a reading or takes the right value."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import streamlit as st

from engine import SortieError, Table
from engine.display import counted
from engine.phrasebook.sentences import LONGEST_SENTENCE
from engine.systems.loading import edition
from ui.app import workspace
from ui.app.access import open_database, open_store, require
from ui.app.elements import cut, mount, show_error
from ui.app.memory import cached_with_table
from ui.app.workspace import Workspace
from ui.pages.check.checking import (
    CheckedSentence,
    Settlement,
    edited,
    findings,
    in_words,
    lesson,
    marked,
    offered,
    opened,
    rewritten,
    right_values,
    save_lesson,
    settled,
    settlement_of,
    withdraw_lesson,
)
from ui.pages.check.text_box import show_pasted_text
from ui.widgets.choosers import answering_model, fetching_encoder, show_if_compact, show_model_choice
from ui.widgets.reasoning import beside_chart, show_claim_stepper, show_meanings, verdict_badge
from ui.widgets.table_chooser import show_heading, show_table_chooser
from ui.widgets.table_reading import show_reading
from ui.workflows.sentences.verdicts import checking_model, not_understood, right_value, tally
from ui.workflows.training.held_out import why_table_is_held


@cached_with_table("Checking…")
def _checked(models_edition: Hashable, table: Table, text: str, model: str) -> list[CheckedSentence]:
    return findings(table, text, model)


@cached_with_table()
def _settled(
    models_edition: Hashable, table: Table, sentence: str, before: str, key: str, settlement: Settlement, model: str
) -> CheckedSentence:
    found = settled(table, sentence, settlement)
    return CheckedSentence(found, right_values(table, found, model, before), before, key)


def findings_of(work: Workspace, model: str) -> list[CheckedSentence]:
    """With the readings that were picked."""
    table, picked, own = work.table, work.table_settlements, edition(model)
    return [
        _settled(own, table, each.check.sentence, each.before, each.key, picked[each.key], model)
        if each.key in picked
        else each
        for each in _checked(own, table, work.text, model)
    ]


def show_findings(listed: Sequence[CheckedSentence], chosen: int, work: Workspace) -> None:
    table, settlements = work.table, work.table_settlements
    # A click names its sentence by its words, not its place: it may arrive together with new text.
    places = {finding.key: at for at, finding in enumerate(listed)}

    def picked() -> None:
        if (at := st.session_state.findings.get("picked")) is not None:
            work.finding = at

    def fixed() -> None:
        if (at := places.get(st.session_state.findings.get("fixed"))) is not None:
            work.replace_text(rewritten(work.table, work.text, listed[at].check.sentence, listed[at].edits), at)

    def settle() -> None:
        key, claim = st.session_state.findings.get("settled") or ("", "")
        if key in places and key not in settlements:
            work.finding = places[key]
            if settlement := _settlement(table, listed[places[key]], claim):
                settlements[key] = settlement

    def undo() -> None:
        if (key := st.session_state.findings.get("undone")) in settlements:
            if (visitor := require("owner", "guest")).role == "owner":
                withdraw_lesson(open_store(), table, settlements[key], visitor.name)
            del settlements[key]
            work.finding = places.get(key)

    rows = [_row(finding, at == chosen, settlements.get(finding.key)) for at, finding in enumerate(listed)]
    verdicts = [(row["badge"]["name"], row["verdict"]) for row in rows]
    data = {"rows": rows, "tally": f"{counted(len(rows), 'sentence')}: {tally(verdicts)}"}
    changes = {"picked": picked, "fixed": fixed, "settled": settle, "undone": undo}
    callbacks = {f"on_{name}_change": change for name, change in changes.items()}
    mount("findings", "sentences.css", "readings.js", "findings.js", data=data, **callbacks)


def _settlement(table: Table, finding: CheckedSentence, claim: str) -> Settlement | None:
    """The owner's is saved as a correction too."""
    if (rival := next((own for own in offered(finding.check) if str(own.tree) == claim), None)) is None:
        return None
    settlement, visitor = settlement_of(rival), require("owner", "guest")
    if visitor.role != "owner":
        return settlement
    try:
        taught = lesson(table, finding.check.sentence, rival, finding.before)
        settlement |= save_lesson(open_store(), table, taught, visitor.name)
    except SortieError as error:
        return settlement | {"note": f"Not saved as a correction. {error.message}"}
    return settlement | {"note": f"{settlement['note']} {why_table_is_held(open_database(), table)}".strip()}


def _row(finding: CheckedSentence, chosen: bool, settlement: Mapping[str, Any] | None) -> dict[str, Any]:
    check = finding.check
    readings = [
        {
            "value": [finding.key, str(rival.tree)],
            "lines": [cut(line, LONGEST_SENTENCE) for line in in_words(check.sentence, rival)],
            "result": "true" if rival.holds else "false",
            "is_taken": rival.tree == check.tree,
        }
        for rival in (offered(check) if chosen else ())
    ]
    # The badge and the line below the list say what an estimate is.
    reason = "" if check.estimate else check.reason
    return {
        "key": finding.key,
        "pieces": [piece._replace(text=cut(piece.text, LONGEST_SENTENCE))._asdict() for piece in marked(finding)],
        "chosen": chosen,
        "verdict": check.verdict,
        "badge": verdict_badge(check),
        "reading": "; ".join(in_words(check.sentence, check)),
        "reason": f"{reason} {not_understood(check.to_json()) if check.tree is None else ''}".strip(),
        "corrections": [cut(right_value(*correction, check.estimate)) for correction in check.corrections],
        "rewritten": edited(check.sentence, finding.edits) if finding.edits else None,
        "readings": readings,
        "settled": settlement and (settlement["note"] or "You picked this reading."),
    }


require("owner", "guest")
work = workspace.current()
with st.sidebar:
    show_table_chooser(work)
    show_model_choice(work)
workspace.keep()
table = work.table

show_heading(table, "Paste or upload a report. Each sentence is checked against this table.")
show_reading(work)
show_pasted_text(work)

listed: list[CheckedSentence] = []
with st.container():  # what is below keeps its place, whatever is said here
    try:
        if work.text.strip():
            model = checking_model(answering_model(work))
            with fetching_encoder(model):
                listed = findings_of(work, model)
            show_if_compact(model, [finding.check.system for finding in listed])
    except SortieError as error:
        show_error(error.message, "check")
chosen = opened(listed, work.finding)
if listed:
    with beside_chart(listed[chosen].check, (7, 5)):
        show_findings(listed, chosen, work)
show_claim_stepper(table, listed[chosen].check if listed else None)
show_meanings()
