"""Ties a widget to one field of the workspace, which outlives the widget."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ui.workspace import Workspace


def bound(work: Workspace, name: str, then: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """Arguments for the widget."""
    key = f"field-{name}"
    if key not in st.session_state or st.session_state[key] != getattr(work, name):
        st.session_state[key] = getattr(work, name)

    def changed() -> None:
        setattr(work, name, st.session_state[key])
        then()

    return {"key": key, "on_change": changed}
