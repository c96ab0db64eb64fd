"""The tables of a web page. Nothing that it links to is fetched, and no tree is built."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from engine.tables.formats.book import Book, Span, fill_spans, hidden_in, marked_header, refusing
from engine.tables.formats.cell_texts import Shown, is_struck, is_unseen
from engine.tables.grids.limits import MAX_COLUMNS, MAX_ROWS, check_cells, check_extent
from engine.tables.grids.sheet import Grid, Sheet

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CELL_TAG = re.compile(r"<t[dh][\s>]", re.IGNORECASE)
_LONGEST_INSET = 500


@dataclass
class _Group:
    """A table's head, body or foot. No span leaves its group."""

    tag: str
    rows: Grid = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    # For each column, the first row that no span from above covers.
    free_from: list[int] = field(default_factory=list)
    is_heading: list[bool] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class _Table:
    name: str
    heading: str
    caption: str = ""
    groups: list[_Group] = field(default_factory=lambda: [_Group("tbody")])
    cells: int = 0
    column: int = 0
    is_row_struck: bool = False
    # The cell or caption that is being read, with its tag's attributes.
    open_text: Shown | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)

    def add_row(self) -> None:
        group, self.column = self.groups[-1], 0
        group.rows.append([])
        group.is_heading.append(True)
        check_extent(self.name, len(group.rows), 1)

    def add_cell(self, tag: str, shown: Shown) -> int:
        """Gives the number of cells that the row grew by."""
        if not (group := self.groups[-1]).rows:
            self.add_row()
        top, row, left = len(group.rows) - 1, group.rows[-1], self.column
        while left < len(group.free_from) and group.free_from[left] > top:
            left += 1
        check_extent(self.name, top + 1, left + 1)
        if shown.is_struck or self.is_row_struck or is_struck(tag, self.attributes):
            group.struck.append((top, left))
        text, added = shown.text, left + 1 - len(row)
        row += [*[""] * (added - 1), text]
        self.cells, self.column = self.cells + bool(text), left + 1
        group.is_heading[-1] &= tag == "th" or not text
        if self.attributes:
            self.column = right = left + (self._span("colspan", MAX_COLUMNS) or 1)
            bottom = top + (self._span("rowspan", MAX_ROWS) or MAX_ROWS)  # 0 runs to the end of the group
            if bottom > top + 1:
                group.free_from += [0] * (right - len(group.free_from))
                group.free_from[left:right] = [bottom] * (right - left)
            if bottom > top + 1 or right > left + 1:
                group.spans.append(Span(top, left, bottom, right))
        return added

    def _span(self, attribute: str, most: int) -> int:
        found = re.match(r"\s*([0-9]{1,20})", self.attributes.get(attribute, ""))
        return min(int(found[1]), most) if found else 1

    def sheet(self) -> Sheet:
        grid: Grid = []
        spans, headings, struck = [], [], []
        for group in sorted(self.groups, key=lambda group: ("thead", "tbody", "tfoot").index(group.tag)):
            start = len(grid)
            grid += map(list, group.rows)
            spans += [Span(start + s.top, s.left, min(start + s.bottom, len(grid)), s.right) for s in group.spans]
            struck += [(start + row, column) for row, column in group.struck]
            headings += [is_heading or group.tag == "thead" for is_heading in group.is_heading]
        fill_spans(grid, spans, self.name, amounts_once=False)
        header = marked_header(grid, headings.index(False) if False in headings else 0)
        hidden = hidden_in(grid, struck=struck)
        return Sheet(grid=grid, caption=self.caption or self.heading, marked_header=header, hidden=hidden)


def open_html(text: str, name: str) -> Book:
    """The usual table is the fullest, since the first is often a menu."""
    check_cells(name, sum(1 for _ in _CELL_TAG.finditer(text)) if text.count("<") > MAX_ROWS else 0)
    page = _Page(name)
    with refusing(name, "a web page"):
        parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)
        etree.fromstring(text.encode(), parser)
    tables = [table for table in page.tables if table.cells]
    fullest = max(range(len(tables)), key=lambda at: tables[at].cells, default=0)
    return Book.of(name, [(table.caption or table.heading, table.sheet) for table in tables], fullest)


class _Page:
    """Takes lxml's events, which close whatever the page left open."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tables: list[_Table] = []
        self._open: list[_Table] = []
        self._heading: Shown | None = None
        self._is_in_heading = False
        self._unseen = self._cells = 0

    @property
    def _shown(self) -> Shown | None:
        return self._open[-1].open_text if self._open else None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        table = self._open[-1] if self._open else None
        # A whole table may be hidden only until its tab is chosen.
        if self._unseen or ((table or self._is_in_heading) and is_unseen(tag, attributes)):
            self._unseen += 1
        elif tag == "table":
            self._open.append(_Table(self.name, self._heading.text if self._heading else ""))
            self.tables.append(self._open[-1])
            self._count(100)  # a table weighs as much as many cells
        elif table and tag in ("td", "th", "caption"):
            table.open_text, table.attributes = Shown(), attributes
        elif table and tag == "tr":
            table.add_row()
            table.is_row_struck = is_struck(tag, attributes)
            self._count(0 if table.cells else 1)
        elif table and tag in ("thead", "tbody", "tfoot"):
            table.groups.append(_Group(tag))
        elif shown := self._shown:
            shown.start(tag, attributes)
        elif tag in _HEADINGS:
            self._heading, self._is_in_heading = Shown(), True

    def data(self, text: str) -> None:
        if not self._unseen and (shown := self._shown or (self._is_in_heading and self._heading)):
            shown.data(text)

    def end(self, tag: str) -> None:
        table = self._open[-1] if self._open else None
        if self._unseen:
            self._unseen -= 1
        elif table is None:
            self._is_in_heading &= tag not in _HEADINGS
        elif tag == "table":
            self._close_table()
        elif tag in ("thead", "tbody", "tfoot"):
            table.groups.append(_Group("tbody"))
        elif table.open_text and tag == "caption":
            table.caption, table.open_text = table.open_text.text, None
        elif table.open_text and tag in ("td", "th"):
            self._count(table.add_cell(tag, table.open_text))
            table.open_text = None
        elif table.open_text:
            table.open_text.end(tag)

    def close(self) -> None:
        while self._open:
            self._close_table()

    def _close_table(self) -> None:
        """A small table inside a cell is also that cell's text."""
        inner, self._is_in_heading = self._open.pop(), False
        if (shown := self._shown) and inner.cells < _LONGEST_INSET:
            texts = [text for group in inner.groups for row in group.rows for text in row if text]
            if sum(map(len, texts)) < _LONGEST_INSET:
                shown.data(f" {'; '.join(texts)} ")

    def _count(self, cells: int) -> None:
        self._cells += cells
        check_cells(self.name, self._cells)
