"""The models' cards, and two of them compared on gold or side by side on the open table."""

import json
import os
from collections.abc import Hashable, Sequence
from pathlib import Path

import streamlit as st

from engine import Description, SortieError, Table
from engine.evaluation.cards import all_cards
from engine.evaluation.comparison import ModelComparison
from engine.evaluation.curating import answers
from engine.models.catalogue import PHRASEBOOK, SHIPPED_MODEL
from engine.systems.loading import edition
from store.tables import recent_tables
from ui.app import workspace
from ui.app.access import open_database, open_store, require
from ui.app.elements import leave_notice, show_doubt, show_error, show_left_notice, show_note, show_quiet, show_strong
from ui.app.memory import cached_with_table
from ui.app.navigation import COLLECTIONS
from ui.app.workspace import Workspace
from ui.pages.models.managing import (
    ADD,
    CARDS,
    COMPARE,
    VIEWS,
    compare_with,
    promote,
    show_adding,
    show_cards,
    show_current,
)
from ui.widgets.binding import kept, tied
from ui.widgets.reasoning import show_badges
from ui.widgets.table_chooser import show_table_chooser
from ui.workflows.training import comparing as wording
from ui.workflows.training.comparing import NoHeldOutGold, compare_on_gold, programme_lines

_DIFFERENCES_SHOWN = 20


def choose_pair(names: Sequence[str], current: str | None) -> tuple[str, str]:
    names = [*names, PHRASEBOOK]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = current if current in names else SHIPPED_MODEL
        first = st.selectbox("Baseline", names, width=260, **kept("models-baseline", usual, names))
        other = next(name for name in names if name != usual)
        second = st.selectbox("Candidate", names, width=260, **kept("models-candidate", other, names))
        st.button(
            "Promote the candidate",
            icon=":material/upgrade:",
            disabled=second in (current, PHRASEBOOK),
            key=f"promote-candidate-{second}",
            on_click=promote,
            args=(second,),
        )
    return first, second


def show_gold_comparison(first: str, second: str) -> None:
    state = st.session_state
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folder = st.text_input(
            "Gold", placeholder="The store's, or a snapshot's folder", width=536, **kept("gold-folder")
        ).strip()
        st.button("Compare on held-out gold", type="primary", on_click=state.update, kwargs={"to_compare": "held out"})
    with st.container():
        if "to_compare" in state:
            state.comparison = (first, second, folder), _compare(first, second, folder, state.to_compare == "training")
            del state.to_compare
    asked, found = state.get("comparison", (None, None))
    if asked != (first, second, folder):
        st.caption(wording.METHOD)
    elif isinstance(found, ModelComparison):
        _show_comparison(found)
    elif found.kind == "data":
        show_note(found.message, "no-gold")
        with st.container(horizontal=True, vertical_alignment="center"):
            if isinstance(found, NoHeldOutGold):
                _offer_training_fit()
            st.page_link(COLLECTIONS, label="Go to Collections", icon=":material/inventory_2:")
    else:
        show_error(found.message, "comparison")


def _compare(first: str, second: str, folder: str, on_training: bool) -> ModelComparison | SortieError:
    bar = st.progress(0.0, "Gathering the gold…")

    def report(done: int, total: int) -> None:
        bar.progress(done / total, f"Filling templates: {done:,} of {total:,}")

    try:
        source = Path(os.path.expanduser(folder)) if folder else open_database()  # noqa: PTH111, which may raise
        return compare_on_gold(first, second, source, on_training, report)
    except SortieError as error:
        return error
    finally:
        bar.empty()


def _offer_training_fit() -> None:
    st.button("Show the fit on the training gold", on_click=st.session_state.update, kwargs={"to_compare": "training"})


def _show_comparison(found: ModelComparison) -> None:
    show = {"better": show_note, "worse": show_error}.get(found.verdict, show_doubt)
    show(wording.verdict_text(found), "verdict")
    for column, (name, label) in zip(st.columns(3, border=True), wording.MEASURES.items(), strict=True):
        column.markdown(f"**{label}**")
        column.text("\n".join(f"{whose}: {figure}" for whose, figure in wording.figures(found, name)))
    if found.gold.notes:
        show_quiet("\n".join(found.gold.notes), "gold-notes")
    st.caption(wording.METHOD)
    differences = found.differences
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**They score differently on {len(differences):,} of {len(found.pairs):,}**", width="stretch")
        if found.gold.is_held_out:
            _offer_training_fit()
        st.download_button("JSON", json.dumps(found.to_json(), indent=1), "comparison.json", icon=":material/download:")
    for at, (one, other) in enumerate(differences[:_DIFFERENCES_SHOWN]):
        with st.container(border=True, key=f"difference-{at}"):
            labels = [f"Gold: {found.title(one) or 'untitled table'}"]
            labels += [f"{found.first}: {wording.standing(one)}", f"{found.second}: {wording.standing(other)}"]
            for side, column in enumerate(st.columns(3)):
                with column:
                    _show_written(labels[side], (one.gold, one.written, other.written)[side], f"{at}-{side}")
    if len(differences) > _DIFFERENCES_SHOWN:
        st.caption(f"These are the first {_DIFFERENCES_SHOWN}, the candidate's losses first. The JSON file has all.")


def _show_written(label: str, written: Description | None, key: str) -> None:
    show_quiet(label, f"whose-{key}")
    st.text(written.text if written else "It wrote nothing.")
    if written:
        st.code("\n".join(wording.programme_lines(written)), None, wrap_lines=True)


@cached_with_table("Describing…")
def _answers(models_edition: Hashable, name: str, table: Table, template: str, seed: int) -> list[Description]:
    return answers(name, table, template or None, seed=seed)


def show_side_by_side(pair: tuple[str, str], work: Workspace) -> None:
    show_strong(work.table.title or "Untitled table", "table")
    with st.expander("See the table, or choose another"):
        choosing, cells = st.columns([1, 2])
        with choosing:
            show_table_chooser(work)
            _show_stored_tables(work)
        cells.dataframe({column.name: column.texts[:200] for column in work.table.columns}, hide_index=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        template = st.text_input(
            "A template for both to fill",
            placeholder="[ENT] has the highest …   or leave it empty for their own sentences",
            help="Each model gives its own likeliest programmes, with no help from the phrasebook or the verifier.",
            **kept("models-template", work.asked_template or ""),
        ).strip()
        st.button(
            "Other choices" if template else "Other sentences",
            icon=":material/refresh:",
            on_click=setattr,
            args=(work, "seed", work.seed + 1),
        )
    for side, (column, name) in enumerate(zip(st.columns(2, border=True), pair, strict=True)):
        with column, st.container(key=f"side-{side}"):
            show_strong(name, f"side-{side}")
            try:
                _show_answers(_answers(edition(name), name, work.table, template, work.seed), side)
            except SortieError as error:
                show_error(error.message, f"side-{side}")


def _show_answers(found: list[Description], side: int) -> None:
    if not found:
        show_note("It found nothing to say about this table.", f"side-{side}")
    for description in found:
        with st.container(gap="xsmall"):
            with st.container(horizontal=True):
                st.text(description.text, width="stretch")
                show_badges(description)
            st.code("\n".join(programme_lines(description)), None, wrap_lines=True)


def _show_stored_tables(work: Workspace) -> None:
    def opened(table_id: str | None) -> None:
        require("owner")
        if table_id:
            work.open_table(open_store().table(table_id).with_title(stored[table_id]))

    if stored := recent_tables(open_database()):
        st.selectbox(
            "Or a stored table",
            list(stored),
            index=None,
            format_func=lambda table_id: f"{stored[table_id] or 'Untitled table'} ({table_id[:6]})",
            **tied("stored_table", None, opened),
        )


require("owner")
work, cards = workspace.current(), all_cards()
workspace.keep()  # the table chooser is on this page too
names = [card.name for card in cards if not card.writes_free_text]

st.subheader("Models", anchor=False)
st.write("The current model answers on the Describe page and in the commands, and suggests for collections.")
current = show_current()
if (candidate := st.query_params.pop("candidate", None)) in names:
    compare_with(current if current and current != candidate else SHIPPED_MODEL, str(candidate))
elif candidate:
    leave_notice("models", f"There is no model “{candidate[:80]}”. A run has one once it has finished.", show_error)
with st.container():  # always there, so that what follows keeps its place
    show_left_notice("models")

shown = kept("models-view", CARDS, VIEWS)
view = st.segmented_control("View", VIEWS, required=True, label_visibility="collapsed", **shown)
if view == CARDS:
    show_cards(cards, current)
elif view == ADD:
    show_adding()
elif view == COMPARE:
    show_gold_comparison(*choose_pair(names, current))
else:
    show_side_by_side(choose_pair(names, current), work)
