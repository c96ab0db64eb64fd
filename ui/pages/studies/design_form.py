"""The fields for what a study asks, and of whom. `key` begins the names under which they are kept."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any

import streamlit as st

from engine import SortieError
from engine.studies.design import LIMITS, MAX_CATEGORIES, MAX_CRITERIA, Category, Criterion, Crowd, Design, preference
from engine.studies.plan import ready_criteria
from ui.widgets.binding import kept

_PANEL, _CROWD = "A fixed panel", "A crowd"
_CRITERION_FIELDS = (
    ("Name", 190, None),
    ("Question", 430, None),
    ("Scale", 280, "From worst to best: `0 No; 1 Yes`."),
    ("Scores that mean wrong", 190, "For the one criterion that asks whether the table supports the sentence."),
)


_CATEGORY_FIELDS = (("Category", 190, None), ("What it means", 630, None))


def number_field(label: str, name: str, start: object, key: str, explanation: str | None = None) -> int:
    least, most = LIMITS[name]
    value: int = getattr(start, name)
    number: int = st.number_input(label, least, most, help=explanation, width=190, **kept(f"{key}number-{name}", value))
    return number


def sample_fields(start: Design, key: str) -> dict[str, Any]:
    """The settings that the sample is drawn with."""
    checks = "Verified sentences that are made false, and mixed in for each rater. They never count in the results."
    with st.container(horizontal=True):
        return {
            "tables": number_field("Tables to sample", "tables", start, key),
            "seed": number_field("Seed", "seed", start, key),
            "practice": number_field("Practice sentences", "practice", start, key),
            "checks": number_field("Attention checks", "checks", start, key, checks),
        }


def rater_fields(start: Design, key: str) -> dict[str, Any]:
    captions = (
        "Each rater has a personal link, and rates everything.",
        "One open link, as on Prolific, and short visits.",
    )
    usual = kept(f"{key}who", _CROWD if start.crowd else _PANEL, (_PANEL, _CROWD))
    kind = st.radio("Who rates", (_PANEL, _CROWD), captions=captions, horizontal=True, **usual)
    crowd = None
    with st.container(horizontal=True):
        raters = number_field(f"Raters of each {start.unit}", "raters", start, key)
        if kind == _CROWD:
            crowd = start.crowd or Crowd()
            lease = "After this long without an answer, a visitor's unrated sentences may go to others."
            crowd = Crowd(
                number_field(f"{start.units.capitalize()} a visitor", "quota", crowd, key),
                number_field("Lease, in minutes", "lease_minutes", crowd, key, lease),
                st.text_input(
                    "Completion code",
                    max_chars=100,
                    placeholder="Made for you",
                    width=190,
                    **kept(f"{key}code", crowd.completion_code),
                ),
            )
    normalise = st.checkbox(
        "Normalise case and tokenisation",
        help="Shows every sentence in lower case with the same spacing, so that its habits do not give a system away.",
        **kept(f"{key}normalise", start.normalise),
    )
    return {"raters": raters, "crowd": crowd, "normalise": normalise}


def wording_fields(start: Design, key: str) -> dict[str, Any]:
    """Criteria or categories come back as typed, for `designed` to read."""
    # What was typed for one protocol does not fit another.
    own = key if start.protocol == "scores" else f"{key}{start.protocol}-"
    if start.protocol == "spans":
        known = [*map(astuple, start.categories), *[("", "")] * MAX_CATEGORIES]
        asked = _rows("categories", len(start.categories), known[:MAX_CATEGORIES], _CATEGORY_FIELDS, own)
    else:
        # A criterion that is added begins as the last ready one that the study lacks.
        names = {criterion.name for criterion in start.criteria}
        ready = [each for each in ready_criteria(start.protocol, start.length)[::-1] if each.name not in names][:1]
        known = [*map(_as_typed, [*start.criteria, *ready]), *[("", "", "0 No; 1 Yes", "")] * MAX_CRITERIA]
        fields = _CRITERION_FIELDS[:2] if start.protocol == "pairs" else _CRITERION_FIELDS
        asked = _rows("criteria", len(start.criteria), known[:MAX_CRITERIA], fields, own)
    return {
        **asked,
        "instructions": st.text_area("Instructions", **kept(f"{key}instructions", start.instructions)),
        "consent": st.text_area("Consent text", **kept(f"{key}consent", start.consent)),
    }


def _rows(
    name: str, usual: int, known: Sequence[Sequence[str]], fields: Sequence[tuple[str, int, str | None]], key: str
) -> dict[str, list[tuple[str, ...]]]:
    count = st.number_input(name.capitalize(), 1, len(known), width=190, **kept(f"{key}{name}", usual))
    rows = []
    for at in range(count):
        with st.container(horizontal=True):
            typed = tuple(
                st.text_input(label, help=explanation, width=width, **kept(f"{key}{label}-{at}", text))
                for (label, width, explanation), text in zip(fields, known[at], strict=False)
            )
        rows.append(typed)
    return {name: rows}


def designed(start: Design, fields: dict[str, Any]) -> Design:
    if start.protocol != "scores":
        name, kind = ("categories", Category) if start.protocol == "spans" else ("criteria", preference)
        return replace(start, **{**fields, name: tuple(kind(*map(str.strip, typed)) for typed in fields[name])})
    # One from a file stays as it is while untouched, though a label of it may hold a semicolon.
    untouched = {_as_typed(criterion): criterion for criterion in start.criteria}
    criteria = tuple(untouched.get(typed) or _criterion(*typed) for typed in fields["criteria"])
    return replace(start, **{**fields, "criteria": criteria})


def _as_typed(criterion: Criterion) -> tuple[str, str, str, str]:
    scale = "; ".join(f"{score} {label}" for score, label in zip(criterion.scores, criterion.labels, strict=True))
    return criterion.name, criterion.question, scale, " ".join(map(str, criterion.wrong))


def _criterion(name: str, question: str, scale: str, wrong: str) -> Criterion:
    steps = [step.strip().partition(" ") for step in scale.split(";") if step.strip()]
    try:
        scores = tuple(int(score) for score, _, _ in steps)
        meaning_wrong = tuple(int(score) for score in wrong.replace(",", " ").replace(";", " ").split())
    except ValueError as error:
        message = f"Write the scale of “{name}” like 0 Bad; 1 Fair; 2 Good, and the scores that mean wrong like 0 1."
        raise SortieError("design", message) from error
    labels = tuple(label.strip() or score for score, _, label in steps)
    return Criterion(name.strip(), question.strip(), scores, labels, meaning_wrong)
