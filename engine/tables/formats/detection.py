"""Which format a file is in. Its content decides, since many an .xls is a web page, and its name breaks ties."""

import io
import json
import re
from dataclasses import replace
from pathlib import PurePath
from zipfile import ZipFile

from engine.errors import SortieError
from engine.tables.formats.aligned import aligned_grid, console_sheet, listed_grid
from engine.tables.formats.archive import check_unpacked, chunks
from engine.tables.formats.book import Book, refusing, stated_size, whole_characters
from engine.tables.formats.delimited import read_delimited, with_flags_as_marks
from engine.tables.formats.encodings import decode_noting
from engine.tables.formats.json_tables import open_json
from engine.tables.formats.latex import ENVIRONMENTS, open_latex
from engine.tables.formats.markdown import has_pipe_table, open_markdown
from engine.tables.formats.ods import open_ods
from engine.tables.grids.limits import check_bytes
from engine.tables.grids.sheet import Sheet

FORMATS = "CSV, TSV, xlsx, xls, ods, JSON, Parquet, Markdown, HTML or LaTeX"
_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_JSON = (".json", ".jsonl", ".ndjson")
_DOCUMENTS = (".md", ".markdown", ".html", ".htm", ".xhtml", ".tex")
# By which tables are picked from a folder.
SUFFIXES = (*_DELIMITED, ".xlsx", ".xlsm", ".xls", ".ods", ".fods", *_JSON, ".parquet", ".pq", *_DOCUMENTS)

_FENCED = re.compile(r"\s*```[\w+-]*[ \t]*\r?\n(.*\n)```\s*", re.DOTALL)
_CONTROLS = re.compile(r"\x00+|\x1b\[[\d;]*m")
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)*\{\s*["}]|\s*\[\s*\[\s*["\d\-n\]]')
_PAGE_OPENING = re.compile(r"\s*<(?:!doctype|\?xml|html|head|meta|body)\b", re.IGNORECASE)
_HTML_TABLE = re.compile(r"<table[\s>]", re.IGNORECASE)
_TABULAR = re.compile(rf"\\begin\s*\{{(?:{ENVIRONMENTS})\}}")
_LATEX_ROW = re.compile(r"\\\\[ \t]*(?:\\[a-z]+ *)?$")
_OPENING = 4000

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def open_book(content: bytes | str, name: str, encoding: str | None = None, header_row: int | None = None) -> Book:
    """`header_row` is the last row of a header that a person chose."""
    check_bytes(name, len(content))
    if isinstance(content, str):
        text, notes = whole_characters(content), list[str]()
    elif is_workbook(content):
        return open_workbook(content, name)
    elif content.startswith(b"PAR1") and b"\0" in content:
        from engine.tables.formats.parquet import open_parquet

        return open_parquet(content, name)
    else:
        text, notes = decode_noting(content, name, encoding)
    text = _without_controls(text)
    if fenced := _FENCED.fullmatch(text):  # as pasted from a chat
        text = fenced[1]
    return replace(_marked_up(text, name) or _plain(text, name, header_row), notes=notes, size=stated_size(text))


def _without_controls(text: str) -> str:
    """Fixed-width exports pad cells with NUL, and terminals colour them."""
    if "\0" in text or "\x1b" in text:
        text = _CONTROLS.sub("", text)
    return text.removeprefix("\ufeff")


def _marked_up(text: str, name: str) -> Book | None:
    suffix, opening = PurePath(name).suffix.lower(), text[:_OPENING].lstrip()
    if suffix in _JSON or _is_json(text, opening):
        return open_json(text, name)
    if opening.startswith("<") and "<office:document " in opening:
        with refusing(name, "a workbook"):
            return open_ods([text.encode()], name)
    # The cells of a CSV or of a pasted sheet may themselves hold markup, and a document's table may be anywhere.
    is_document = suffix in _DOCUMENTS or (suffix not in _DELIMITED and not _has_columns(opening))
    is_markup = opening.startswith("<") and text[-_OPENING:].rstrip().endswith(">")
    if (is_document and _TABULAR.search(text) and not is_markup and suffix != ".md") or _is_latex(opening):
        return open_latex(text, name)
    if suffix not in _DOCUMENTS and not is_markup and _may_be_print(opening) and (sheet := console_sheet(text, name)):
        return Book.single(name, sheet)
    first_lines = "\n".join(opening.splitlines()[: 3 if opening.startswith(("+", "┌")) else 2])
    if not is_markup and has_pipe_table(text if is_document else first_lines):
        return open_markdown(text, name)
    if _PAGE_OPENING.match(opening) or ((is_document or is_markup) and _HTML_TABLE.search(text)):
        from engine.tables.formats.html_tables import open_html

        return open_html(text, name)
    return open_latex(text, name) if suffix in _DOCUMENTS and _TABULAR.search(text) else None


def _is_json(text: str, opening: str) -> bool:
    if _JSON_OPENING.match(opening):
        return True
    try:
        # "[BOLD] Model" and "[1],a" open as a list does.
        first_line = opening.partition("\n")[0]
        return opening.startswith("[") and (first_line.strip() == "[" or isinstance(json.loads(first_line), list))
    except (ValueError, RecursionError):
        return False


def _is_latex(opening: str) -> bool:
    rows = [line for line in opening.splitlines() if "&" in line][:3]
    is_rows = len(rows) > 1 and all(_LATEX_ROW.search(row) for row in rows[:2])
    return opening.startswith(("\\begin{", "\\documentclass")) or (is_rows and not _has_columns(opening))


def _has_columns(opening: str) -> bool:
    lines = [line.strip() for line in opening.splitlines() if line.strip()][:2]
    if len(lines) < 2 or lines[0].startswith(("|", "%", "\\")) or "&" in lines[0] and "\\\\" in lines[0]:
        return False
    return all("\t" in line for line in lines) or re.search(r"[,;](?! )", lines[0]) is not None


def _may_be_print(opening: str) -> bool:
    return "# A tibble" in opening[:20] or not _has_columns(opening)  # a tibble's size may have a comma


def _plain(text: str, name: str, header_row: int | None) -> Book:
    if PurePath(name).suffix.lower() in _DOCUMENTS:
        return Book.of(name, [])
    if PurePath(name).suffix.lower() not in _DELIMITED and (listed := listed_grid(text, name)):
        return Book.single(name, Sheet(grid=listed))
    if "\t" not in text[:_OPENING] and not _has_columns(text[:_OPENING]) and (lined := aligned_grid(text, name)):
        return Book.single(name, Sheet(grid=lined))
    grid, separator = read_delimited(text, name, header_row)
    sheet = Sheet(grid=grid, origin="semicolons" if separator == ";" else "text")
    return Book.single(name, with_flags_as_marks(sheet))


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND))


def open_workbook(data: bytes, name: str) -> Book:
    """Its visible sheets. Each format's library is loaded only for that format."""
    with refusing(name, "a workbook"):
        if data.startswith(_COMPOUND):
            from engine.tables.formats.xls import open_xls

            return open_xls(data, name)
        archive = ZipFile(io.BytesIO(data))
        check_unpacked(archive, len(data), name)
        parts = {path.lower().replace("\\", "/") for path in archive.namelist()}
        if "xl/workbook.xml" in parts:
            from engine.tables.formats.xlsx import open_xlsx

            return open_xlsx(archive, data, name)
        if "content.xml" in parts:
            return open_ods(chunks(archive, "content.xml"), name)
    if "xl/workbook.bin" in parts:
        raise SortieError("table", f"{name} is a binary workbook (xlsb). Save it as xlsx.")
    raise SortieError("table", f"{name} is a zip file, but not a workbook. Unpack it, or save the table as xlsx.")
