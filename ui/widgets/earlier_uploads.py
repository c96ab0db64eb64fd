"""Reopening and deleting the tables that the owner uploaded or pasted before."""

from collections.abc import Mapping

import streamlit as st

from engine import SortieError
from ui.app.access import require
from ui.app.notices import leave_notice, show_error, show_left_notice
from ui.app.storage import open_database, open_store
from ui.app.workspace import Workspace, keep
from ui.widgets.binding import tied
from ui.widgets.given_file import forget_file
from ui.workflows.uploads import Upload, consequences, delete_uploads, earlier_uploads, without


def show_earlier_uploads(work: Workspace) -> None:
    with st.spinner("Listing your tables…"):
        uploads = {upload.id: upload for upload in earlier_uploads(open_database())}
    show_left_notice("uploads")
    if not uploads:
        st.caption("Tables that you upload or paste are kept here until you delete them.")
        return
    opened = next((upload.id for upload in uploads.values() if work.table_id in upload.readings), None)
    st.selectbox(
        "Earlier table",
        list(uploads),
        index=None,
        format_func=lambda key: uploads[key].label,
        placeholder="Choose a table",
        label_visibility="collapsed",
        **tied("earlier-upload", opened, lambda key: _open(work, uploads.get(key))),
    )
    if st.button("Delete…", icon=":material/delete:", width="stretch"):
        _ask_to_delete(work, uploads, opened)


def _open(work: Workspace, upload: Upload | None) -> None:
    """With the title and the reading choices that it was left with, or else as it was last read."""
    require("owner")
    if upload:
        forget_file()
        if origin := next((reading for reading in upload.readings if reading in work.readings), None):
            work.open_given(open_store().table(origin))
        else:
            work.open_table(open_store().table(upload.readings[-1]))


@st.dialog("Delete tables", width="medium")
def _ask_to_delete(work: Workspace, uploads: Mapping[str, Upload], opened: str | None) -> None:
    require("owner")
    keys = st.multiselect("Tables", list(uploads), opened, lambda key: uploads[key].label)
    chosen = [uploads[key] for key in keys]
    needed = [f"{upload.label} is in {' and '.join(upload.used_by)}." for upload in chosen if upload.used_by]
    if needed:
        show_error("\n".join([*needed, "A table stays for as long as a collection or a study has it."]), "needed")
    elif chosen:
        st.text(consequences(chosen))
    if st.button("Delete for good", type="primary", disabled=bool(needed) or not chosen):
        try:
            with st.spinner("Deleting…"):
                _delete(work, chosen)
        except SortieError as error:
            show_error(error.message, "deleting")
        else:
            st.rerun()


def _delete(work: Workspace, uploads: list[Upload]) -> None:
    delete_uploads(open_database(), uploads)
    vars(work).update(vars(Workspace(**without(vars(work), uploads))))
    keep()
    leave_notice("uploads", f"Deleted: {', '.join(upload.title or 'Untitled' for upload in uploads)[:200]}")
