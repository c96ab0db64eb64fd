"""The open table's title, above a page."""

import streamlit as st

from engine import Table


def show_heading(table: Table, caption: str) -> None:
    with st.container(gap=None, key="title"):
        with st.container(key="heading"):
            st.text(table.title or "Untitled table")
        st.caption(caption)
