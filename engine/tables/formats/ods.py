"""OpenDocument spreadsheets. The libraries that read them drop formats and merges, and repeat rows without bound."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache

from engine.tables.formats.archive import Attributes, walk
from engine.tables.formats.book import Book, Span, fill_spans, hidden_in
from engine.tables.formats.cell_texts import GENERAL, NumberFormat, cell_text, number_format
from engine.tables.grids.limits import MAX_COLUMNS, check_cells, check_characters, check_extent
from engine.tables.grids.nesting import INDENT, MOST_INDENTS, indent_groups
from engine.tables.grids.sheet import Grid, Sheet

_CELLS = ("table:table-cell", "table:covered-table-cell")
_SPACES = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
# Comments and drawings lie inside cells, with paragraphs of their own.
_ASIDES = ("office:annotation", "draw:frame", "draw:custom-shape", "table:shapes", "table:dde-links")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_POINTS, _POINTS_A_STEP = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835}, 10
_LENGTH = re.compile(r"(\d{1,4}(?:\.\d+)?)(pt|in|cm|mm)")
_DIGITS = re.compile(r"\d(?:[\d.,'’\s]*\d)?(?:E[-+]?\d+)?")


@dataclass
class _Table:
    name: str
    place: str
    is_hidden: bool
    grid: Grid = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    has_points: bool = False
    hidden_rows: list[int] = field(default_factory=list)
    # The depth of each row that lies in a group.
    levels: dict[int, int] = field(default_factory=dict)
    # The attributes of each column, which give its cells their style unless they have their own.
    columns: list[Attributes] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)
    formulas: list[tuple[int, int, str]] = field(default_factory=list)

    def sheet(self) -> Sheet:
        grid = fill_spans([list(row) for row in self.grid], self.spans, self.place, amounts_once=True)
        for row, column, _ in self.formulas:
            grid[row][column] = ""
        columns = [at for at, column in enumerate(self.columns) if _is_hidden(column)]
        rows = indent_groups(grid, self.levels, self.hidden_rows)
        hidden = hidden_in(grid, rows, columns, self.struck, self.formulas, self.spans)
        return Sheet(grid=grid, origin="workbook" if self.has_points else "text", hidden=hidden)


def open_ods(xml: Iterable[bytes], name: str) -> Book:
    reader = _Reader(name)
    walk(xml, reader.start, reader.text, reader.end)
    return Book.of(name, [(table.name, table.sheet) for table in reader.tables if not table.is_hidden])


class _Reader:
    """Blank rows and cells are only counted until something follows them, as a sheet ends with a million."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tables: list[_Table] = []
        self.hidden_styles: set[str] = set()
        self.struck_styles: set[str] = set()
        self.indents: dict[str, int] = {}
        self.style = ""
        self.row: list[str] = []
        self.row_attributes: Attributes = {}
        self.cell: Attributes = {}
        self.parts: list[str] = []
        self.has_paragraph = False
        self.row_number = self.column = self.repeats = self.asides = self.paragraphs = 0
        self.cells = self.characters = self.level = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if self.asides or tag in _ASIDES:
            self.asides += 1
        elif tag in _CELLS:
            self.cell, self.parts, self.has_paragraph = attributes, [], False
        elif tag == "text:p":
            self.paragraphs, self.has_paragraph = self.paragraphs + 1, True
            self.parts += ["\n"] * bool(self.parts)
        elif tag in _SPACES:
            self.parts.append(_SPACES[tag] * min(_count(attributes, "text:c"), MOST_INDENTS))
        elif tag == "table:table-row":
            self.row, self.column, self.repeats = [], 0, _count(attributes, "table:number-rows-repeated")
            self.row_attributes = attributes
        elif tag == "table:table-row-group":
            self.level += 1
        elif tag == "table:table-column":
            columns = self.tables[-1].columns
            columns += [attributes] * min(
                _count(attributes, "table:number-columns-repeated"), MAX_COLUMNS - len(columns)
            )
        elif tag == "style:text-properties" and attributes.get("style:text-line-through-style", "none") != "none":
            self.struck_styles.add(self.style)
        elif tag == "text:span" and attributes.get("text:style-name") in self.struck_styles:
            self.cell = {**self.cell, "table:style-name": attributes["text:style-name"]}
        elif tag == "table:table":
            name, is_hidden = attributes.get("table:name", ""), attributes.get("table:style-name") in self.hidden_styles
            self.tables.append(_Table(name, f"Sheet “{name}” of {self.name}", is_hidden))
            self.row_number = 0
        elif tag == "style:style":
            self.style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self.hidden_styles.add(self.style)
        elif tag == "style:paragraph-properties" and (
            margin := _LENGTH.fullmatch(attributes.get("fo:margin-left", ""))
        ):
            self.indents[self.style] = min(round(float(margin[1]) * _POINTS[margin[2]] / _POINTS_A_STEP), MOST_INDENTS)

    def text(self, part: str) -> None:
        if self.paragraphs and not self.asides:
            self.parts.append(part)
            self.characters += len(part)
            check_characters(self.name, self.characters)

    def end(self, tag: str) -> None:
        if self.asides:
            self.asides -= 1
        elif tag == "text:p":
            self.paragraphs -= 1
        elif tag in _CELLS:
            self._add_cell(self.tables[-1], self.cell)
        elif tag == "table:table-row":
            self._add_row(self.tables[-1])
        elif tag == "table:table-row-group":
            self.level -= 1

    def _add_cell(self, table: _Table, cell: Attributes) -> None:
        left, text = self.column, _cell_text(cell, "".join(self.parts))
        self.column += _count(cell, "table:number-columns-repeated")
        is_unsaved = not text and "table:formula" in cell and not any(key.endswith("value-type") for key in cell)
        # An empty paragraph is the value of a formula that gives no text.
        if is_unsaved and not self.has_paragraph:
            text = "="
            table.formulas.append((self.row_number, left, re.sub(r"^\w+:|\[\.|(?<=:)\.|\]", "", cell["table:formula"])))
        if text:
            check_extent(table.place, 1, self.column)
            if self.struck_styles:
                table.struck += [(self.row_number, at) for at in range(left, self.column) if self._is_struck(table, at)]
            text = INDENT * self.indents.get(cell.get("table:style-name", ""), 0) + text
            self.row += [""] * (left - len(self.row)) + [text] * (self.column - left)
            table.has_points = table.has_points or ("office:value" in cell and ("." in text or "," in text))
            down, across = _count(cell, "table:number-rows-spanned"), _count(cell, "table:number-columns-spanned")
            if down > 1 or across > 1:
                # A row that is repeated repeats its merges.
                check_cells(table.place, len(table.spans) + self.repeats)
                tops = range(self.row_number, self.row_number + self.repeats)
                table.spans += [Span(top, left, top + down, left + across) for top in tops]

    def _is_struck(self, table: _Table, column: int) -> bool:
        lines = (self.row_attributes, *table.columns[column : column + 1])
        styles = (self.cell.get("table:style-name"), *(line.get("table:default-cell-style-name") for line in lines))
        return next(filter(None, styles), "") in self.struck_styles

    def _add_row(self, table: _Table) -> None:
        top, self.row_number = self.row_number, self.row_number + self.repeats
        if self.row:
            check_extent(f"{table.place}, which reaches row {self.row_number:,},", self.row_number, len(self.row))
            self.cells += top - len(table.grid) + self.repeats * len(self.row)
            check_cells(self.name, self.cells)
            table.grid += [[]] * (top - len(table.grid)) + [self.row] * self.repeats
            if self.level:
                table.levels |= dict.fromkeys(range(top, self.row_number), self.level)
            if _is_hidden(self.row_attributes):
                table.hidden_rows += range(top, self.row_number)


def _is_hidden(line: Attributes) -> bool:
    return line.get("table:visibility") in ("collapse", "filter")


def _count(attributes: Attributes, name: str) -> int:
    return max(1, int(attributes[name])) if name in attributes else 1


def _cell_text(cell: Attributes, shown: str) -> str:
    kind = cell.get("office:value-type")
    if cell.get("calcext:value-type") == "error":
        return ""
    if kind in ("float", "percentage", "currency"):
        value = float(cell["office:value"])
        return cell_text(value, _shown_format(kind, shown[:60], value))
    if kind == "date":
        return cell_text(datetime.fromisoformat(cell["office:date-value"]))
    if kind == "time" and (found := _DURATION.fullmatch(cell["office:time-value"])):
        days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
        length = timedelta(days, seconds, minutes=minutes, hours=hours)
        return cell_text(-length if found[1] else length, NumberFormat(has_hours=_shows_hours(shown, length)))
    if kind == "boolean":
        return cell["office:boolean-value"].upper()
    return shown or cell.get("office:string-value", "")


def _shows_hours(shown: str, length: timedelta) -> bool:
    """Whether the minutes come second, as in 00:45 for three quarters of an hour."""
    parts = shown.split(":")
    minutes = length.seconds // 60 % 60
    is_minutes_first = parts[0].lstrip("-0") == str(minutes).lstrip("0") and length.seconds % 60 > 0
    return len(parts) > 2 or (len(parts) == 2 and parts[1][:2] == f"{minutes:02}" and not is_minutes_first)


def _shown_format(kind: str, shown: str, value: float) -> NumberFormat:
    """The format that the cell's own text betrays."""
    if kind == "percentage":
        return _format("0%")
    if shown.isdigit():
        return NumberFormat(width=len(shown)) if shown.startswith("0") else GENERAL
    literal = _DIGITS.sub("", shown).strip("()-−+ \u00a0\u202f")
    # A word may name a scale, as in 2.5M for 2500000.
    is_scale = abs(value) >= 10 ** sum(map(str.isdigit, shown))
    pattern = "#,##" * bool(re.search(r"\d\W\d{3}\b", shown)) + "0" + ".00" * bool(re.search(r"[.,]\d\d\b", shown))
    return _format(f'{pattern}"{literal}"') if literal and not is_scale else GENERAL


_format = lru_cache(maxsize=256)(number_format)
