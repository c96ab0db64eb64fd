"""The current model, every model's card, and promoting, adding and removing one. Each button leaves a notice."""

from collections.abc import Callable, Sequence

import streamlit as st

from engine import SortieError
from engine.evaluation import curating
from engine.evaluation.cards import ModelCard
from engine.evaluation.curating import current_name
from engine.models.catalogue import CURRENT, SHIPPED_MODEL, find_model
from engine.models.promotions import read_promotions
from ui.app.access import require
from ui.app.elements import leave_notice, reporting, show_error, show_quiet, show_strong
from ui.app.navigation import TRAIN
from ui.widgets.binding import enter, entered, forget, kept, kept_form
from ui.workflows.training.runs import remove_model

CARDS, COMPARE, SIDE_BY_SIDE, ADD = VIEWS = ("List", "Compare", "Side by side", "Add")

_SHOWN = 10


def promote(name: str) -> None:
    _act("Trying the model…", lambda: curating.promote(name).message)


def roll_back(leaving: str | None) -> None:
    _act("Rolling back…", lambda: curating.roll_back(leaving).message)


def remove(name: str) -> None:
    def removing() -> str:
        remove_model(name)
        st.session_state.pop("comparison", None)
        return f"{name} is removed."

    _act("Removing…", removing)


def add() -> None:
    def adding() -> str:
        if not (source := entered("adding-model-source").strip()):
            raise SortieError("usage", "Give a folder, or a model on the hub as hf:OWNER/NAME.")
        name = curating.add_model(source, entered("adding-model-name").strip())
        forget("adding-model-", "models-view")
        return f"{name} is added. Compare it, or promote it."

    _act("Fetching and trying the model…", adding)


def compare_with(first: str, second: str) -> None:
    require("owner")
    for name, value in {"view": COMPARE, "baseline": first, "candidate": second}.items():
        enter(f"models-{name}", value)
    st.session_state.to_compare = "held out"


def _act(waiting: str, action: Callable[[], str]) -> None:
    require("owner")
    with st.spinner(waiting), reporting("models"):
        leave_notice("models", action())


def show_current() -> str | None:
    """Returns its name, if that is known."""
    current = current_name()
    standing = read_promotions().standing if current else []
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="current"):
        show_strong(f"Current model: {current or 'unknown'}", "current", gap=None)
        if standing or not current:
            show_quiet(f"Before it: {[SHIPPED_MODEL, *standing[:-1]][-1]}", "earlier", width="content")
            key = f"roll-back-{len(standing)}"  # a double click goes back once
            st.button("Roll back", icon=":material/undo:", key=key, on_click=roll_back, args=(current,))
    try:
        find_model(CURRENT)
    except SortieError as error:
        show_error(error.message, "current")
    return current


def show_cards(cards: Sequence[ModelCard], current: str | None) -> None:
    cards = sorted(cards, key=lambda card: card.name != current)
    shows_all = len(cards) > _SHOWN and st.toggle(f"Show all {len(cards)}")
    for card in cards if shows_all else cards[:_SHOWN]:
        _show_card(card, current)
    if all(card.kind == "shipped" for card in cards):
        st.page_link(TRAIN, label="Train a model on your corrections", icon=":material/model_training:")
    if changes := read_promotions().changes if current else []:
        with st.expander("History"):
            st.text("\n".join(map(str, reversed(changes))))


def _show_card(card: ModelCard, current: str | None) -> None:
    name = card.name
    with st.container(border=True, key=f"card-{name}", gap="small"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_strong(name, f"card-{name}", width="content")
            badges = {":green-badge[current]": name == current, f":gray-badge[{card.kind}]": True}
            badges[":red-badge[damaged]"] = bool(card.fault)
            st.markdown(" ".join(badge for badge, applies in badges.items() if applies), width="stretch")
            if name != current and not card.fault and not card.writes_free_text:
                pair = (current or SHIPPED_MODEL, name)
                st.button("Compare", key=f"compare-{name}", on_click=compare_with, args=pair)
                st.button("Promote", key=f"promote-{name}", on_click=promote, args=(name,))
            if name != current and card.kind != "shipped":
                _show_removal(card)
        show_quiet(card.summary, f"card-{name}")
        with st.expander("Card"):
            st.code("\n".join(f"{label}: {text}" for label, text in card.facts.items()), None, wrap_lines=True)
            if card.recipe_lines:
                st.caption("Settings")
                st.code("\n".join(card.recipe_lines), None, wrap_lines=True)


def _show_removal(card: ModelCard) -> None:
    with st.popover("Remove"):
        what = "the run, with its model and its log" if card.kind == "run" else "Sortie's copy of the model"
        st.write(f"This deletes {what}. It cannot be undone.")
        st.button("Delete it", type="primary", key=f"remove-{card.name}", on_click=remove, args=(card.name,))


def show_adding() -> None:
    with kept_form("adding", width=720):
        st.write(
            "Add a model that Sortie trained elsewhere. It is tried on a small table, and then copied. "
            "Only JSON, tokenizer and safetensors files are read."
        )
        st.text_input(
            "Folder, or model on the Hugging Face hub",
            placeholder="/path/to/model   or   hf:owner/name@revision",
            help="A model's or a run's folder on the machine where Sortie runs. The revision may be left out.",
            **kept("adding-model-source"),
        )
        st.text_input("Name", placeholder="Its own, unless you give one", max_chars=80, **kept("adding-model-name"))
        st.button("Add the model", type="primary", on_click=add)
