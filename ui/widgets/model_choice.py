"""The model that Describe and Check share."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress

import streamlit as st

from engine import SortieError, load_model
from engine.models.catalogue import BUILT_IN, COMPACT, CURRENT, SHIPPED_MODEL, UNTRAINED, real_name, system_names
from ui.app.navigation import MODELS
from ui.app.notices import show_doubt, show_error
from ui.app.serving import is_demo
from ui.app.workspace import Workspace
from ui.widgets.binding import bound
from ui.workflows.readers import FETCHING, lacks_encoder, why_compact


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


def fetching_encoder(model: str) -> AbstractContextManager[object]:
    """Around work that may need the model's reader."""
    return st.spinner(FETCHING, show_time=True) if lacks_encoder(model) else nullcontext()


def show_if_compact(model: str, systems: Iterable[str]) -> None:
    if reason := why_compact(model, systems):
        show_doubt(reason, "compact")
