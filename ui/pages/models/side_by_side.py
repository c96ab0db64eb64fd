"""Two models' sentences about the tab's open table."""

from collections.abc import Hashable

import streamlit as st

from engine import Description, SortieError, Table
from engine.evaluation.curating import answers
from engine.systems.loading import edition
from store.recent_tables import recent_tables
from ui.app import workspace
from ui.app.access import require
from ui.app.memory import cached_with_table
from ui.app.notices import show_error, show_note
from ui.app.storage import open_database
from ui.app.workspace import Workspace
from ui.widgets.binding import kept, tied
from ui.widgets.standings import show_badges
from ui.widgets.table_chooser import show_table_chooser
from ui.workflows.comparison_wording import programme_lines


@cached_with_table("Describing…")
def _answers(models_edition: Hashable, name: str, table: Table, template: str, seed: int) -> list[Description]:
    return answers(name, table, template or None, seed=seed)


def show_side_by_side(pair: tuple[str, str], work: Workspace) -> None:
    with st.container(key="sentence-table"):
        st.text(work.table.title or "Untitled table")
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
            with st.container(key=f"sentence-side-{side}"):
                st.text(name)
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
            work.open_table(workspace.open_store().table(table_id).with_title(stored[table_id]))

    if stored := recent_tables(open_database()):
        st.selectbox(
            "Or a stored table",
            list(stored),
            index=None,
            format_func=lambda table_id: f"{stored[table_id] or 'Untitled table'} ({table_id[:6]})",
            **tied("stored_table", None, opened),
        )
