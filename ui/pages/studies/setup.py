"""The form for a new study, and its fields for what is asked and of whom, whose names begin with `key`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any
from zlib import crc32

import streamlit as st

from engine import SortieError
from engine.display import counted
from engine.models.catalogue import system_names
from engine.studies.design import (
    LIMITS,
    MAX_CATEGORIES,
    MAX_CRITERIA,
    Category,
    Criterion,
    Crowd,
    Design,
    preference,
    workload_text,
)
from engine.studies.plan import TITLES, TableSource, preset, ready_criteria
from engine.studies.pool import IF_TRAINED, IfTrained, Pool, Written, pool_of_files, read_outputs
from engine.studies.sampling import Model, draw_sample, survey
from engine.tables.formats.detection import FORMATS
from store.studies.managing import check_name, create_study
from ui.app.access import open_database, require
from ui.app.elements import show_doubt, show_error, show_note
from ui.app.shelves import CACHED_FOR
from ui.widgets.binding import forget, kept, kept_files
from ui.widgets.choosers import choose_data_set, fetch_if_large
from ui.widgets.table_chooser import choose_sheet
from ui.workflows.study_sources import load_pool, training_of

_IF_TRAINED: dict[IfTrained, str] = {
    "refuse": "Refuse the study",
    "skip": "Skip those tables",
    "keep": "Keep them, and say so in the report",
}
# Begins the names of the form's fields. A field that was not touched follows the protocol.
_FORM = "study-"
Systems = list[Model | Written]

_PANEL, _CROWD = "A fixed panel", "A crowd"
_CRITERION_FIELDS = (
    ("Name", 190, None),
    ("Question", 430, None),
    ("Scale", 280, "From worst to best: `0 No; 1 Yes`."),
    ("Scores that mean wrong", 190, "For the one criterion that asks whether the table supports the sentence."),
)


_CATEGORY_FIELDS = (("Category", 190, None), ("What it means", 630, None))

# In the address, so that a reload keeps the study. "study" is taken by raters' links.
CHOSEN = "id"


def show_setup() -> None:
    st.write(
        "People rate sentences from several systems without knowing which wrote what. "
        "You get a draft to preview, and nothing is fixed until you open it."
    )
    with st.container(horizontal=True):
        name = st.text_input(
            "Name of the study", max_chars=80, width=396, help="Raters do not see it.", **kept("study-name")
        )
        presets = list(TITLES)
        protocol = st.selectbox(
            "Protocol to start from",
            presets,
            format_func=TITLES.__getitem__,
            width=396,
            help="It fills the fields that you have not changed.",
            **kept("study-protocol", presets[0], presets),
        )
        summaries = "Above 1, each system is judged on a summary of up to this many sentences."
        length = number_field("Sentences in a text", "length", preset(protocol), _FORM, summaries)
    start = preset(protocol, length)
    tables, systems = st.columns(2, border=True)
    with tables:
        pool = _guarded(_choose_tables, "tables")
    with systems:
        chosen = _guarded(partial(_choose_systems, pool), "systems")
        if_trained = st.selectbox(
            "If one of our models was trained on a sampled table",
            IF_TRAINED,
            format_func=_IF_TRAINED.__getitem__,
            **kept("study-if-trained", "refuse", IF_TRAINED),
        )
    with st.container(border=True):
        fields = sample_fields(start, _FORM) | rater_fields(start, _FORM)
    with st.expander(f"{'Categories' if start.categories else 'Criteria'}, instructions and consent text"):
        fields |= wording_fields(start, _FORM)
    design = _guarded(partial(_review, start, fields, pool, chosen), "design")
    with st.container(horizontal=True):
        is_asked = st.button("Create the draft", type="primary", disabled=design is None)
        with st.popover("Clear the form"):
            st.button("Clear every field", on_click=forget, args=(_FORM,))
    if is_asked and design and pool and chosen:
        _guarded(partial(_create, name, design, pool, chosen, if_trained), "creating")


def _guarded(step: Callable[[], Any], key: str) -> Any:
    """A fault in one part of the form leaves the others, and what was typed in them, on the page."""
    with st.container():
        try:
            return step()
        except SortieError as error:
            show_error(error.message, key)
            return None


def _choose_tables() -> Pool | None:
    kinds = ("Examples", "Upload", "Folder", "Data set")
    kind = st.segmented_control("Tables", kinds, required=True, **kept("study-source", kinds[0], kinds))
    pool = None
    if kind == "Examples":
        pool = load_pool(TableSource(examples=True))
    elif kind == "Upload":
        if files := kept_files(f"{FORMATS} files", "study-tables", many=True):
            pool = _uploaded(tuple(files), choose_sheet("study-sheet"))
    elif kind == "Folder":
        if folder := st.text_input(
            "A folder of tables, on the machine that runs Sortie", **kept("study-folder")
        ).strip():
            pool = _pool(TableSource(folder=folder, sheet=choose_sheet("study-sheet") or ""))
    else:
        dataset, split, data = choose_data_set("test", "study-set")
        pool = _pool(TableSource(dataset=dataset, data=data, split=split))
    if pool:
        with st.container(key="quiet-pool"):
            names = ", ".join(candidate.name for candidate in pool.candidates[:5])
            st.text(f"{counted(len(pool.candidates), 'table')}: {names}{', …' * (len(pool.candidates) > 5)}")
    return pool


@st.cache_resource(max_entries=2, ttl=60, show_spinner="Reading the tables…")
def _pool(source: TableSource) -> Pool:
    return load_pool(source)


@st.cache_resource(max_entries=2, ttl=CACHED_FOR, show_spinner="Reading the tables…")
def _uploaded(files: Sequence[tuple[str, bytes]], sheet: str | None) -> Pool:
    return pool_of_files("the uploaded files", files, sheet)


def _choose_systems(pool: Pool | None) -> Systems:
    names = system_names()
    ours = st.multiselect("Our systems", names, **kept("study-systems", names[:2], names))
    systems: Systems = [Model(name, name) for name in ours]
    has_references = pool is not None and any(candidate.references for candidate in pool.candidates)
    takes_references = st.checkbox(
        "The data set's human references", disabled=not has_references, **kept("study-references", False)
    )
    if takes_references and pool and has_references:
        systems.append(pool.references())
    formats = "CSV or JSONL with `table`, `sentence` and perhaps `system`, or LogicNLG's JSON."
    for place, (title, content) in enumerate(
        kept_files(f"Other systems' outputs: {formats}", "study-outputs", many=True)
    ):
        for at, written in enumerate(read_outputs(content, title)):
            field = kept(f"study-system-{place}-{at}-{crc32(content)}", written.name)
            typed = st.text_input("Name in the results", max_chars=80, **field)
            systems.append(replace(written, name=" ".join(typed.split()) or written.name))
    return systems


def _review(start: Design, fields: dict[str, Any], pool: Pool | None, systems: Systems | None) -> Design | None:
    design = designed(start, fields)
    if not pool or not systems:
        st.caption("Choose the tables and at least one system.")
        return None
    found = survey(design, pool, systems)
    tables = min(design.tables, len(found.shared))
    too_few = f"Only {counted(tables, 'table')} can be drawn, not {design.tables:,}."
    show_notes([*found.notes, *[too_few] * (tables < design.tables)], "survey")
    design = replace(design, tables=tables)
    show_note(workload_text(design, len(systems)), "workload")
    return design


def _create(name: str, design: Design, pool: Pool, systems: Systems, if_trained: IfTrained) -> None:
    require("owner")
    check_name(open_database(), name)
    for system in systems:
        if isinstance(system, Model):
            fetch_if_large(system.model)
    bar = st.progress(0.0, "Drawing the sample…")
    sample = draw_sample(
        design,
        pool,
        [each._replace(training=training_of(each.model)) if isinstance(each, Model) else each for each in systems],
        lambda done, total: bar.progress(done / total, f"Table {done} of {total}. Changing the form stops this."),
        if_trained,
    )
    choose(create_study(open_database(), name, sample).id)
    forget(_FORM)
    st.rerun()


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


def choose(study_id: object) -> None:
    st.query_params[CHOSEN] = str(study_id or "new")


def show_notes(notes: Iterable[str], key: str) -> None:
    if text := "\n".join(notes):
        show_doubt(text, key)
