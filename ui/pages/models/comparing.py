"""Choosing two models, and comparing them on gold."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from engine import Description, SortieError
from engine.evaluation.comparison import ModelComparison
from engine.models.catalogue import PHRASEBOOK, SHIPPED_MODEL
from ui.app.navigation import COLLECTIONS
from ui.app.notices import show_doubt, show_error, show_note
from ui.app.storage import open_database
from ui.pages.models import actions
from ui.widgets.binding import kept
from ui.workflows import comparison_wording as wording
from ui.workflows.model_comparison import NoHeldOutGold, compare_on_gold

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
            on_click=actions.promote,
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
        with st.container(key="quiet-gold-notes"):
            st.text("\n".join(found.gold.notes))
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
    with st.container(key=f"quiet-whose-{key}"):
        st.text(label)
    st.text(written.text if written else "It wrote nothing.")
    if written:
        st.code("\n".join(wording.programme_lines(written)), None, wrap_lines=True)
