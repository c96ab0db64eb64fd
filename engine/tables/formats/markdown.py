"""Markdown's tables, and the boxes that database shells draw."""

import io
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import SortieError
from engine.tables.formats.book import Book, hidden_in, left_out
from engine.tables.formats.cell_texts import Shown
from engine.tables.grids.limits import check_cells, check_extent
from engine.tables.grids.sheet import Grid, Sheet

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_BARS = str.maketrans("│┃║┆", "||||")
_RULE = re.compile(r"(?=.*[-=─━═╌])(?=.*[|+┼╪╇╬┬┳╦┴╧┡╞├┌└╭╰])[-=:|+ \t\u2500-\u257f]+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_HEADING = re.compile(r"#{1,6} (.*)|Table: (.*)|\*\*(.*)\*\*$")
# "Table 1. Rain", but not "Table 1 shows".
_CAPTION = re.compile(
    r"[*_]*(?:Table|TABLE|Tab\.|Tabelle|Tableau|Tabell?a|Tabla|Tabel)"
    r" [A-Z]?[\dIVX.]*[\dIVX][*_]*(?:[.:]| [-–—:A-Z]|$)"
)
_HAS_MARKUP = re.compile(r"[*_`\[<\\&~$]")
_TAG = re.compile(
    r"<(/?)(br|su[bp]|[abiusp]|em|strong|span|code|small|mark|font|div|img|kbd|ins|del|strike)\b", re.IGNORECASE
)
_FORMULA = re.compile(r"\$([^$]*\\[^$]*)\$")
_STRUCK = re.compile(r"~~[^~]+~~|<(?:s|del|strike)>.+</", re.IGNORECASE)
# As Polars and DuckDB print them below the names.
_TYPE = re.compile(
    r"(?:[iuf]|u?int)\d+|str|varchar|bool(?:ean)?|cat|enum|double|float|(?:date|time|duration|decimal).*"
)
_LONGEST_MARKED_CELL = 2000


class _Block(NamedTuple):
    """A run of lines with bars in them."""

    heading: str
    lines: list[str]
    # How many of them stand above the first rule that has any above it.
    header_lines: int
    # Drawn by a program, and so free of markup.
    is_box: bool
    # The line of text just above, unless it is the heading.
    lead: str


def has_pipe_table(text: str) -> bool:
    return next(_blocks(text), None) is not None


def open_markdown(text: str, name: str) -> Book:
    check_cells(name, text.count("|") - text.count("\n"))
    return Book.of(name, [(_plain(block.heading), partial(_sheet, block, name)) for block in _blocks(text)])


def _blocks(text: str) -> Iterator[_Block]:
    heading, lines, header_lines, is_box = "", list[str](), 0, False
    lead, awaits_caption = "", False
    for raw in io.StringIO(text + "\n\n", newline=None):
        line = raw.strip().lstrip("> ")
        is_first_rule = not header_lines and len(lines) <= 1
        is_ruled = bool(lines) and lines[-1].startswith("|") and line == "-" * len(lines[-1])  # as SAP draws its lists
        # Further down, a row of dashes between bars is a row of missing values.
        if is_ruled or (_RULE.fullmatch(line) and (is_first_rule or "|" not in line or "--" in line)):
            header_lines = header_lines or len(lines)
            is_box = is_box or is_ruled or "+" in line or not line.isascii()
        elif "|" in (line := line if line.isascii() else line.translate(_BARS)):
            lines.append(line)
        else:
            if header_lines:
                yield _Block(heading, lines, header_lines, is_box, lead)
                lead, awaits_caption = "", not _CAPTION.match(heading)
                heading = heading if awaits_caption else ""
            lines, header_lines, is_box = [], 0, False
            if found := _HEADING.match(line):
                heading, lead = "".join(found.groups("")).strip("# "), ""
            elif _CAPTION.match(line) and not awaits_caption:  # or else it may be that of the table above it
                heading, lead = line, ""
            elif line and not line.startswith(("```", "<")):
                lead = line
            awaits_caption = awaits_caption and not line


def _sheet(block: _Block, name: str) -> Sheet:
    check_extent(name, len(block.lines), block.lines[0].count("|") - 1)
    has_left, has_right = block.lines[0].startswith("|"), block.lines[0].endswith("|")
    grid: Grid = []
    struck: list[tuple[int, int]] = []
    for line in block.lines:
        # Without outer bars in the header, one that opens a row follows an empty cell.
        inner = line.removeprefix("|" if has_left or not block.is_box else "")
        inner = inner.removesuffix("|" if has_right and not inner.endswith("\\|") else "")
        cells = [cell.strip() for cell in _CELL_BORDER.split(inner)]
        width = len(grid[0] if grid else cells)
        if any(cells[width:]):
            raise SortieError(
                "table",
                f"{name}: row {len(grid) + 1} has {len(cells)} cells, but the header has {width}. "
                "Write a bar inside a cell as \\|.",
            )
        if not block.is_box and ("~~" in line or "</" in line):
            struck += [(len(grid), at) for at, cell in enumerate(cells) if _STRUCK.search(cell[:_LONGEST_MARKED_CELL])]
        grid.append(cells[:width] if block.is_box else [_plain(cell.replace("\\|", "|")) for cell in cells[:width]])
    is_typed = block.is_box and block.header_lines > 1 and all(map(_TYPE.fullmatch, grid[block.header_lines - 1]))
    if is_typed:
        grid[1 : block.header_lines] = [[] for _ in range(1, block.header_lines)]
    header = (1,) if (block.header_lines == 1 or is_typed) and any(grid[0]) else ()
    notes = left_out("above the header", [_plain(block.lead)])
    hidden = hidden_in(grid, struck=struck)
    return Sheet(grid=grid, caption=_plain(block.heading), marked_header=header, notes=notes, hidden=hidden)


def _plain(cell: str) -> str:
    """What the cell shows. Text in angle brackets that is no common tag, such as <unk>, stays."""
    if len(cell) > _LONGEST_MARKED_CELL or not _HAS_MARKUP.search(cell):
        return cell
    if "\\" in cell and _FORMULA.search(cell):
        from engine.tables.formats.latex import latex_text

        cell = _FORMULA.sub(lambda found: latex_text(found[0]), cell)
    shown, picture = Shown(), ""
    for token in _parser().parseInline(cell)[0].children or ():
        if token.type == "image":
            picture = picture or token.content
        elif token.type == "html_inline" and (tag := _TAG.match(token.content)):
            shown.end(tag[2].lower()) if tag[1] else shown.start(tag[2].lower(), {})
        elif not token.content.startswith("<!--"):
            shown.data(token.content)
    return re.sub(r"\[\^(?=\w+\])", "[", shown.text or picture)  # a footnote's mark


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")
