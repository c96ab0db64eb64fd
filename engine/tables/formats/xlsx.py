"""Excel's present format. Calamine gives the values, and a survey their formats."""

import io
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.tables.formats.archive import Attributes, chunks, elements, walk
from engine.tables.formats.book import Book, Span, fill_spans, hidden_in, refusing
from engine.tables.formats.cell_texts import GENERAL, NumberFormat, cell_text, number_format
from engine.tables.grids.limits import check_cells, check_characters, check_extent
from engine.tables.grids.nesting import MOST_INDENTS, indent_groups
from engine.tables.grids.sheet import Grid, Sheet

_BUILT_IN = {
    "9": "0%",
    "10": "0.00%",
    "17": "mmm-yy",
    **dict.fromkeys("56", "$#,##0"),
    **dict.fromkeys("78", "$#,##0.00"),
    **dict.fromkeys(("18", "19", "20", "21", "46"), "h:mm"),
}

_ROWS_BETWEEN_CHECKS = 1000
_MOST_COLUMNS = 16_384


class Survey:
    """A pass over a sheet before Calamine reads it.

    Calamine gives no number formats. It also builds the whole rectangle around the cells, with a copy of each shared
    string, and ends the process if that does not fit in memory.
    """

    def __init__(self, styles: Mapping[str, NumberFormat], string_lengths: Sequence[int], name: str) -> None:
        # By column and then row, from 0.
        self.formats: dict[int, dict[int, NumberFormat]] = {}
        self.hidden_rows: list[int] = []
        # The depth of each row that lies in a group, and whether the file says that groups follow their summaries.
        self.levels: dict[int, int] = {}
        self.is_headed = False
        self.hidden_columns: set[int] = set()
        # By row and column, the formulas whose saved value is none, and those whose value is zero.
        self.unsaved: dict[tuple[int, int], str] = {}
        self.zeros: dict[tuple[int, int], str] = {}
        # The columns in which a formula has another value.
        self.worked_out: set[int] = set()
        self._styles, self._lengths, self._name = styles, string_lengths, name
        self._row = self._column = self._last_row = self._last_column = -1
        self._first_column = 2**31
        self._cells = self._characters = 0
        self._tag, self._awaits_value = "", False
        self._cell: Attributes = {}

    def take(self, xml: Iterable[bytes]) -> None:
        walk(xml, self._start, self._text)
        self._check()

    def _start(self, tag: str, attributes: Attributes) -> None:
        self._tag = tag = tag.rpartition(":")[2] if ":" in tag else tag
        if tag == "c":
            self._cell, self._awaits_value = attributes, False
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                self._row, self._column = int(reference[len(letters) :]) - 1, _column_number(letters)
            else:
                self._column += 1
        elif tag in ("v", "is") and not self._awaits_value:
            self._count_cell()
        elif tag == "f" and self._cell.get("t") != "str":
            self._count_cell()
            self.unsaved[self._row, self._column], self._awaits_value = "", True
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if self._row % _ROWS_BETWEEN_CHECKS == 0:
                self._check()
            if _is_hidden(attributes, "ht"):
                self.hidden_rows.append(self._row)
            if level := int(attributes.get("outlineLevel", 0)):
                self.levels[self._row] = level
        elif tag == "outlinePr":
            self.is_headed = attributes.get("summaryBelow") in ("0", "false")
        elif tag == "col" and _is_hidden(attributes, "width"):
            first, last = (int(attributes.get(end, 0)) for end in ("min", "max"))
            self.hidden_columns.update(range(max(first - 1, 0), min(last, _MOST_COLUMNS)))

    def _count_cell(self) -> None:
        row, column = self._row, self._column
        if row < 0 or column < 0:
            raise ValueError("a cell lies outside its sheet")
        self._cells += 1
        if row > self._last_row:
            self._last_row = row
        if not self._first_column <= column <= self._last_column:
            self._first_column, self._last_column = min(column, self._first_column), max(column, self._last_column)
        if style := self._styles.get(self._cell.get("s", "0")):
            self.formats.setdefault(column, {})[row] = style

    def _text(self, text: str) -> None:
        if self._tag == "t":
            self._characters += len(text)
        elif self._tag == "v":
            is_shared = self._cell.get("t") == "s" and text.strip()
            self._characters += self._lengths[int(text)] if is_shared else len(text)
            if self._awaits_value and text.strip():
                formula, self._awaits_value = self.unsaved.pop((self._row, self._column), ""), False
                if text.strip() in ("0", "0.0") and self._cell.get("t") != "b":
                    self.zeros[self._row, self._column] = formula
                else:
                    self.worked_out.add(self._column)
        elif self._tag == "f" and self._awaits_value and text.strip():
            self.unsaved[self._row, self._column] = text

    def _check(self) -> None:
        reach = f"{self._name}, which reaches row {self._last_row + 1:,} and column {self._last_column + 1:,},"
        check_extent(reach, self._last_row + 1, max(0, self._last_column - self._first_column + 1))
        check_cells(self._name, self._cells)
        check_characters(self._name, self._characters)


def open_xlsx(archive: ZipFile, data: bytes, name: str) -> Book:
    paths = {path.lower().replace("\\", "/"): path for path in archive.namelist()}
    strings = paths.get("xl/sharedstrings.xml")
    lengths = _string_lengths(chunks(archive, strings), name) if strings else []
    styles = _styles(archive, paths["xl/styles.xml"]) if "xl/styles.xml" in paths else {}
    sheet_paths = _sheet_paths(archive, paths)
    calculation = dict(elements(archive, paths["xl/workbook.xml"])).get("calcPr", {})
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def read(sheet_name: str) -> Sheet:
        place = f"Sheet “{sheet_name}” of {name}"
        with refusing(name, "a workbook"):
            path = paths[sheet_paths[sheet_name]]
            # Counting is far quicker than parsing.
            check_cells(place, sum(chunk.count(b"</c>") for chunk in chunks(archive, path)))
            survey = Survey(styles, lengths, place)
            survey.take(chunks(archive, path))
            return _sheet(workbook, sheet_name, survey, _never_worked_out(survey, calculation), place)

    shown = (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
    names = [sheet.name for sheet in workbook.sheets_metadata if (sheet.visible, sheet.typ) == shown]
    return Book.of(name, [(sheet_name, partial(read, sheet_name)) for sheet_name in names])


def _never_worked_out(survey: Survey, calculation: Attributes) -> dict[tuple[int, int], str]:
    """Some writers save a zero for each formula, and leave the work to the spreadsheet that opens the file."""
    is_left = calculation.get("fullCalcOnLoad") in ("1", "true") or not (survey.worked_out or "calcId" in calculation)
    zeros = {at: formula for at, formula in survey.zeros.items() if is_left and at[1] not in survey.worked_out}
    return survey.unsaved | zeros


def _sheet(
    workbook: CalamineWorkbook, sheet_name: str, survey: Survey, formulas: Mapping[tuple[int, int], str], place: str
) -> Sheet:
    """Rows keep the numbers that the sheet gives them."""
    sheet = workbook.get_sheet_by_name(sheet_name)
    top, first_filled = sheet.start or (0, 0)
    cells = sheet.to_python()
    formats = [survey.formats.get(column, {}) for column in range(first_filled, first_filled + sheet.width)]
    # Calamine's rectangle leaves out the formulas that have no value.
    left = min([first_filled, *(column for _, column in formulas)])
    margin = [""] * (first_filled - left)
    grid: Grid = [[] for _ in range(top)]
    grid += (
        margin + [cell_text(cell, styled.get(row, GENERAL)) for cell, styled in zip(line, formats, strict=True)]
        for row, line in enumerate(cells, top)
    )
    for row, column in formulas:
        grid += [[] for _ in range(row + 1 - len(grid))]
        grid[row] += [""] * (column - left + 1 - len(grid[row]))
    spans = [
        Span(first[0], first[1] - left, last[0] + 1, last[1] - left + 1)
        for first, last in sheet.merged_cell_ranges or ()
    ]
    # Figures that are held as text may have either mark.
    has_points = any(isinstance(cell, float) and cell % 1 for line in cells for cell in line)
    has_points = has_points or any(own.writes_marks for line in survey.formats.values() for own in line.values())
    hidden = hidden_in(
        fill_spans(grid, spans, place, amounts_once=True),
        indent_groups(grid, survey.levels, survey.hidden_rows, survey.is_headed),
        (column - left for column in survey.hidden_columns),
        ((row, at - left) for at, line in survey.formats.items() for row, own in line.items() if own.is_struck),
        ((row, column - left, formula) for (row, column), formula in sorted(formulas.items())),
        spans,
    )
    return Sheet(grid=grid, origin="workbook" if has_points else "text", hidden=hidden)


def _styles(archive: ZipFile, path: str) -> dict[str, NumberFormat]:
    """By the number that cells know them by."""
    codes, section, listed = dict(_BUILT_IN), "", []
    indents: dict[int, int] = {}
    fonts, struck = 0, set()
    for tag, attributes in elements(archive, path):
        if tag in ("numFmts", "fonts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            listed.append((attributes.get("numFmtId", ""), attributes.get("fontId")))
        elif (section, tag) == ("fonts", "font"):
            fonts += 1
        elif (section, tag) == ("fonts", "strike") and attributes.get("val") not in ("0", "false"):
            struck.add(str(fonts - 1))
        elif (section, tag) == ("cellXfs", "alignment") and attributes.get("horizontal") != "right":
            indents[len(listed) - 1] = min(int(attributes.get("indent", 0)), MOST_INDENTS)
    formats = {number: number_format(codes.get(number, "")) for number in dict(listed)}
    styles = (
        formats[number]._replace(indent=indents.get(at, 0), is_struck=font in struck)
        for at, (number, font) in enumerate(listed)
    )
    return {str(at): style for at, style in enumerate(styles) if style != GENERAL}


def _sheet_paths(archive: ZipFile, paths: Mapping[str, str]) -> dict[str, str]:
    relations = elements(archive, paths["xl/_rels/workbook.xml.rels"])
    targets = {attributes.get("Id"): attributes.get("Target", "").removeprefix("xl/") for _, attributes in relations}
    return {
        attributes["name"]: posixpath.normpath(posixpath.join("/xl", targets.get(link, ""))).lstrip("/").lower()
        for tag, attributes in reversed(elements(archive, paths["xl/workbook.xml"]))
        for key, link in attributes.items()
        if tag == "sheet" and key.endswith(":id")
    }


def _is_hidden(attributes: Attributes, size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or attributes.get(size) in ("0", "0.0")


def _string_lengths(xml: Iterable[bytes], name: str) -> list[int]:
    """Of the workbook's shared strings."""
    lengths: list[int] = []

    def start(tag: str, attributes: Attributes) -> None:
        if tag == "si" or tag.endswith(":si"):
            lengths.append(0)
            check_cells(name, len(lengths))
        elif "uniqueCount" in attributes:
            check_cells(name, int(attributes["uniqueCount"]))

    def text(part: str) -> None:
        if lengths:
            lengths[-1] += len(part)
            check_characters(name, lengths[-1])

    walk(xml, start, text)
    check_characters(name, sum(lengths))
    return lengths


@lru_cache(maxsize=4096)
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.replace("$", "").upper()[:8]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
