"""Choosing a collection, a data set or a model. Each choice follows a person between pages."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

import streamlit as st

from engine import SortieError, load_model
from engine.models.catalogue import (
    BUILT_IN,
    COMPACT,
    CURRENT,
    SHIPPED_BART,
    SHIPPED_MODEL,
    UNTRAINED,
    real_name,
    system_names,
)
from store.workbench.records import Collection
from train.datasets import DATA_SETS, SPLITS, Split, at_hand, data_folder
from ui.app.elements import show_doubt, show_error
from ui.app.navigation import MODELS
from ui.app.serving import is_demo
from ui.app.workspace import Workspace
from ui.widgets.binding import bound, kept, tied
from ui.workflows.sentences.verdicts import FETCHING, lacks_encoder, why_compact


def address_number(name: str) -> int | None:
    text = st.query_params.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def choose_collection(collections: Sequence[Collection], asked: int | None = None) -> Collection:
    """`asked` comes before the address."""
    by_id = {collection.id: collection for collection in collections}
    usual = next((collection for collection in collections if collection.settings.is_open), collections[0])
    wanted = (asked, address_number("collection"), st.session_state.get("last_collection"), usual.id)
    chosen = next(at for at in wanted if at is not None and at in by_id)
    # The browser holds a choice by its label, so a renaming needs a new widget.
    key = f"collection-{hash(tuple(collection.name for collection in collections))}"
    st.session_state.last_collection = chosen

    def change(collection_id: int) -> None:
        st.query_params["collection"] = str(collection_id)
        st.query_params.pop("item", None)

    st.selectbox(
        "Collection",
        list(by_id),
        format_func=lambda at: by_id[at].name,
        label_visibility="collapsed",
        width=320,
        **tied(key, chosen, change),
    )
    if address_number("collection") != chosen:
        st.query_params["collection"] = str(chosen)
    return by_id[chosen]


def choose_data_set(first: Split, key: str = "data-set") -> tuple[str, Split, str]:
    """Gives its name, the split, and the folder if the person typed one. It starts on one that is at hand."""
    names, present = list(DATA_SETS), at_hand(data_folder(), first)
    with st.container(horizontal=True):
        start = kept(f"{key}-name", (present or names)[0], names)
        name = st.selectbox("Data set", names, format_func=lambda name: DATA_SETS[name].title, **start)
        splits = list(filter(DATA_SETS[name].files_of, SPLITS))
        split = st.selectbox("Split", splits, **kept(f"{key}-split", first if first in splits else splits[0], splits))
    folder = st.text_input(
        "Folder",
        placeholder="Where the Data page puts it",
        help="For a copy elsewhere on the machine where Sortie runs: the folder that holds logicnlg/ and so on.",
        **kept(f"{key}-folder"),
    )
    return name, split, folder.strip()


def show_model_choice(work: Workspace) -> None:
    others = BUILT_IN if is_demo() else [*system_names(), *UNTRAINED]
    models = list(dict.fromkeys([*[CURRENT] * (not is_demo()), SHIPPED_MODEL, COMPACT, *others]))
    untrained = set(UNTRAINED).difference(system_names())
    if work.model not in models:
        show_error(f"The model “{work.model}” is gone, so the current one is used.", "model")
        work.model = models[0]
    st.selectbox(
        "Model",
        models,
        format_func=lambda name: f"{name} (not trained)" if name in untrained else name,
        help="Current is the model that was last promoted, and sortie the shipped one. "
        "sortie-compact reads your words less well, and needs no download. "
        "sortie-bart is the paper's model, and fetches 560 MB. Most of its sentences are not verified. "
        "The phrasebook is a fixed grammar, with no network. DCVED writes free text, and in sortie+dcved "
        "SORTIE computes its names and numbers.",
        **bound(work, "model"),
    )
    if work.model == CURRENT:
        with suppress(SortieError), st.container(key="quiet-current"):  # the page says what is wrong
            st.text(f"The current model is {real_name(CURRENT)}.")


def answering_model(work: Workspace) -> str:
    """The tab's model. If that is a promoted one that no longer loads, the shipped one stands in, and says so."""
    if work.model != CURRENT:
        return work.model
    try:
        if (name := real_name(CURRENT)) != SHIPPED_MODEL:
            with st.spinner("Loading the model…"):
                load_model(CURRENT)
        return name
    except SortieError as error:
        show_error(f"{error.message}\nUntil then, the shipped model answers here.", "current")
        st.page_link(MODELS, label="Go to Models", icon=":material/deployed_code:")
        return SHIPPED_MODEL


def fetch_if_large(model: str) -> None:
    """Before work that would otherwise wait for the download in silence."""
    if model == SHIPPED_BART:
        with st.spinner("Loading BART-base. It is 560 MB, and is fetched once…", show_time=True):
            load_model(model)


def fetching_encoder(model: str) -> AbstractContextManager[object]:
    """Around work that may need the model's reader."""
    return st.spinner(FETCHING, show_time=True) if lacks_encoder(model) else nullcontext()


def show_if_compact(model: str, systems: Iterable[str]) -> None:
    if reason := why_compact(model, systems):
        show_doubt(reason, "compact")
