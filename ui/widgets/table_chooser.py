"""Choosing the table: an example, a file or pasted text with its sheets, or an earlier upload."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from itertools import islice
from typing import Any

import streamlit as st

from engine import SortieError, Table, parse_table, sheet_names
from engine.tables.formats.detection import FORMATS
from engine.tables.formats.encodings import ENCODINGS, GUESSED
from engine.tables.reader import fallback_title
from ui.app.access import open_database, open_store, require
from ui.app.elements import leave_notice, show_error, show_left_notice
from ui.app.serving import is_demo
from ui.app.unsent import shelve_file, shelved_file
from ui.app.workspace import Workspace, current, keep
from ui.examples import examples
from ui.widgets.binding import bound, kept, tied
from ui.workflows.uploads import Upload, consequences, delete_uploads, earlier_uploads, without

_AUTOMATIC = "Automatic"
_ROWS_COMPARED = 200
_PASTABLE = "Cells from a spreadsheet or a web page, or CSV, Markdown, LaTeX, HTML or JSON"


@dataclass(frozen=True)
class GivenFile:
    # The sidebar's tab that it came through.
    source: str
    name: str
    content: bytes | str
    sheet: str | None = None
    encoding: str | None = None
    sheets: Sequence[str] = ()
    has_open_encoding: bool = False
    error: str = ""

    def table(self) -> Table:
        """An upload with no title of its own is called after its file."""
        table = parse_table(self.content, name=self.name, sheet=self.sheet, encoding=self.encoding)
        is_pasted = isinstance(self.content, str)
        return table if table.title or is_pasted else table.with_title(fallback_title(self.name, table))


def open_file(work: Workspace, file: GivenFile) -> None:
    """A file that cannot be read leaves the open table in place, and still offers its other sheets."""
    earlier = work.file
    is_same_file = earlier is not None and (earlier["source"], earlier["name"]) == (file.source, file.name)
    title, sheet = (earlier["title"], earlier["read_sheet"]) if earlier and is_same_file else (None, None)
    try:
        if sheet and file.sheet is None and not file.encoding and sheet in sheet_names(file.content, file.name):
            file = replace(file, sheet=sheet)
        table = file.table()
        read = table.as_read
        if title is not None and sheet == (read.name or None) and _is_amended(table, work.table):
            work.open_amended(table, title)
        else:
            work.open_given(table)
        is_open = file.has_open_encoding or any(note.startswith(GUESSED) for note in read.notes)
        title, sheet = table.title, read.name or None
        file = replace(file, sheet=sheet, sheets=read.sheet_names, has_open_encoding=is_open, error="")
    except SortieError as error:
        file = replace(file, error=error.message)
        with suppress(SortieError):
            file = replace(file, sheets=file.sheets or sheet_names(file.content, file.name))
    # Pasted text is in the workspace already, and a file that offers no choice is not needed again.
    is_needed = len(file.sheets) > 1 or file.has_open_encoding
    held = file.content if is_needed and isinstance(file.content, bytes) else None
    is_held = earlier is not None and held is not None and shelved_file(earlier["content"]) == held
    key = earlier["content"] if earlier and is_held else shelve_file(held) if held else ""
    work.file = {**vars(file), "sheets": list(file.sheets), "content": key, "title": title, "read_sheet": sheet}
    st.session_state.given_content = (key, held)


def _is_amended(table: Table, earlier: Table) -> bool:
    """Whether most of the cells near the top are the same."""
    new, old = (
        {cell for row in islice(each.as_read.grid, _ROWS_COMPARED) for cell in row if cell} for each in (table, earlier)
    )
    return 2 * len(new & old) >= min(len(new), len(old))


def forget_file() -> None:
    current().file = None
    st.session_state.pop("given_content", None)


def _given_file(work: Workspace) -> GivenFile | None:
    if work.file is None or work.file["source"] != work.source:
        return None
    key, held = st.session_state.get("given_content", (None, None))
    content = held if key == work.file["content"] else shelved_file(work.file["content"])
    known = {known.name: work.file[known.name] for known in fields(GivenFile)}
    return replace(GivenFile(**known), content=work.pasted if work.source == "Paste" else content or b"")


def show_file_choices(work: Workspace) -> None:
    if (file := _given_file(work)) is None:
        return
    if not file.content and (len(file.sheets) > 1 or file.has_open_encoding):
        st.caption("Upload the file again to choose another sheet or encoding.")
        return

    def read_with(encoding: str) -> None:
        open_file(work, replace(file, encoding=ENCODINGS.get(encoding), sheet=None))

    if len(file.sheets) > 1:
        chosen = tied("sheet", file.sheet, lambda sheet: open_file(work, replace(file, sheet=sheet)))
        st.selectbox("Sheet", file.sheets, index=None if file.sheet is None else 0, **chosen)
    if file.has_open_encoding:
        shown = next((label for label, encoding in ENCODINGS.items() if encoding == file.encoding), _AUTOMATIC)
        explanation = "The file is not UTF-8. If letters look wrong, choose its language."
        st.selectbox("Encoding", [_AUTOMATIC, *ENCODINGS], help=explanation, **tied("encoding", shown, read_with))
    if file.error:
        show_error(file.error, "reading")


def choose_sheet(key: str, disabled: bool = False) -> str | None:
    """For many files at once, whose sheets cannot be listed."""
    explanation = "A name or a number, for workbooks and for pages with several tables."
    typed = st.text_input("Sheet", placeholder="Automatic", help=explanation, disabled=disabled, width=220, **kept(key))
    return typed.strip() or None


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


def show_table_chooser(work: Workspace) -> None:
    sources = ("Example", "Upload", "Paste", *["Earlier"] * (not is_demo()))
    st.segmented_control("Table", sources, required=True, width="stretch", **bound(work, "source"))
    _show_source(work)
    st.text_input("Title", placeholder="What the table is about", **bound(work, "title"))


def _show_source(work: Workspace) -> None:
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    if work.source == "Example":
        st.selectbox(
            "Example",
            list(examples()),
            index=None if work.example is None else 0,
            placeholder="Choose an example",
            **hidden,
            **tied("example", work.example, lambda title: _open_example(work, title)),
        )
        return
    if work.source == "Earlier":
        show_earlier_uploads(work)
        return
    if work.source == "Upload":
        st.file_uploader(FORMATS, key="upload", on_change=_read_upload, args=(work,))
    else:
        pasted = bound(work, "pasted", then=lambda: _read_pasted(work))
        st.text_area(
            "Pasted table",
            placeholder=_PASTABLE,
            height=150,
            **hidden,
            **pasted,
        )
        st.button("Read the table", width="stretch", on_click=_read_pasted, args=(work,))
    show_file_choices(work)


def _open_example(work: Workspace, title: str | None) -> None:
    if title:
        forget_file()
        work.open_example(title)


def _read_upload(work: Workspace) -> None:
    if upload := st.session_state.upload:
        open_file(work, GivenFile("Upload", upload.name, upload.getvalue()))
    else:
        forget_file()


def _read_pasted(work: Workspace) -> None:
    open_file(work, GivenFile("Paste", "The pasted text", work.pasted))


def show_heading(table: Table, caption: str) -> None:
    with st.container(gap=None, key="title"):
        with st.container(key="heading"):
            st.text(table.title or "Untitled table")
        st.caption(caption)
