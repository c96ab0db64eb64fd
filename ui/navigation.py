"""The app's pages, and what surrounds each."""

from pathlib import Path

import streamlit as st

from engine import SortieError
from ui.widgets.notices import show_error

_HERE = Path(__file__).parent
DESCRIBE, CHECK, CORRECTIONS, TRAIN = (
    _HERE / "pages" / f"{name}.py" for name in ("describe", "check", "corrections", "training")
)


def run_app() -> None:
    st.set_page_config(page_title="Sortie", page_icon=_HERE / "widgets" / "icon.svg", layout="wide")
    st.logo(_HERE / "widgets" / "logo.svg", size="large")
    st.html(_HERE / "widgets" / "page.css")
    pages = [
        st.Page(DESCRIBE, title="Describe", icon=":material/table_eye:", default=True),
        st.Page(CHECK, title="Check", icon=":material/fact_check:"),
        st.Page(CORRECTIONS, title="Corrections", icon=":material/edit_note:"),
        st.Page(TRAIN, title="Train", icon=":material/model_training:"),
    ]
    try:
        st.navigation(pages, position="top").run()
    except SortieError as error:
        show_error(error.message, "page")
