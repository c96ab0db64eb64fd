"""Spreadsheet files."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from engine.errors import SortieError
from engine.tables.cells import shape
from engine.tables.number_formats import NumberFormat, cell_formats
from engine.tables.source import Grid, Origin
from engine.tables.values import computed

MAX_UNPACKED_BYTES = 500_000_000
_GENERAL = NumberFormat()
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_workbook(data: bytes, name: str) -> tuple[Grid, list[str], Origin]:
    """The cells of one visible sheet, notes on which, and what they say of the decimal mark."""
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise SortieError("limit", f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if sheet := _table_sheet(map(workbook.get_sheet_by_name, sheets)):
            notes = [f"Sheet “{sheet.name}” is read, of {len(sheets)} sheets."] if len(sheets) > 1 else []
            cells = sheet.to_python()
            # Figures that are held as text may have either mark.
            has_points = any(isinstance(cell, float) and cell % 1 for row in cells for cell in row)
            return _grid(sheet, cells, data), notes, "workbook" if has_points else "text"
    except (CalamineError, zipfile.BadZipFile, OSError, ParseError, KeyError, ValueError) as error:
        raise SortieError("table", f"{name} is not a workbook that can be opened ({error}).") from error
    return [], [], "text"


def _table_sheet(sheets: Iterable[CalamineSheet]) -> CalamineSheet | None:
    """The first with two rows and two columns, which passes over a cover sheet, or else the longest."""
    narrow = []
    for sheet in sheets:
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        narrow.append(sheet)
    return max(narrow, key=lambda sheet: sheet.height, default=None)


def _grid(sheet: CalamineSheet, cells: Sequence[Sequence[object]], data: bytes) -> Grid:
    """Rows keep the numbers that the sheet gives them."""
    if not cells:
        return []
    top, left = sheet.start or (0, 0)
    formats = {}
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            formats = cell_formats(archive, sheet.name)
    grid = [
        [_cell_text(cell, formats.get((row, column), _GENERAL)) for column, cell in enumerate(line, left)]
        for row, line in enumerate(cells, top)
    ]
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges or ():
        row, column = first_row - top, first_column - left
        if 0 <= row < len(grid) and 0 <= column < len(grid[0]):
            text, width = grid[row][column], len(grid[row][column : last_column - left + 1])
            # An amount that is merged over several rows counts once. A year or a first column labels each of them.
            is_amount = column > 0 and shape(text).startswith("number")
            for line in grid[row : row + 1 if is_amount else last_row - top + 1]:
                line[column : column + width] = [text] * width
    return [*([] for _ in range(top)), *grid]


def _cell_text(cell: object, number_format: NumberFormat) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int):
        return number_format.text(Decimal(f"{cell:.15g}"))  # 15 digits, as spreadsheets show, hide binary noise
    if isinstance(cell, datetime):
        return cell.date().isoformat() if cell.time() == time() else cell.isoformat(" ", "seconds")
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        return computed("duration", Decimal(str(cell.total_seconds()))).text
    return str(cell)
