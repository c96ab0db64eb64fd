"""Spreadsheet files."""

import io
import zipfile
from datetime import datetime, time, timedelta
from decimal import Decimal

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from engine.errors import SortieError
from engine.tables.layout import Grid
from engine.tables.values import computed, plain

MAX_UNPACKED_BYTES = 500_000_000
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_workbook(data: bytes, name: str) -> tuple[Grid, list[str]]:
    """The first visible sheet that holds anything, and notes on the choice."""
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise SortieError("limit", f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for sheet in sheets:
            if cells := workbook.get_sheet_by_name(sheet).to_python():
                notes = [f"Sheet “{sheet}” is read, of {len(sheets)} sheets."] if len(sheets) > 1 else []
                return [[_cell_text(cell) for cell in row] for row in cells], notes
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise SortieError("table", f"{name} is not a workbook that can be opened ({error}).") from error
    return [], []


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return plain(Decimal(f"{cell:.15g}"))  # spreadsheets show 15 digits, which hides binary noise
    if isinstance(cell, datetime):
        return cell.date().isoformat() if cell.time() == time() else cell.isoformat(" ", "seconds")
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        return computed("duration", Decimal(str(cell.total_seconds()))).text
    return str(cell)
