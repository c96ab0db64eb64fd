"""Excel's format until 2003."""

import io
import re
from datetime import timedelta
from functools import cache, partial

import olefile
import xlrd

from engine.errors import SortieError
from engine.tables.formats.book import Book, Span, fill_spans, hidden_in, refusing
from engine.tables.formats.cell_texts import NumberFormat, cell_text, number_format
from engine.tables.grids.limits import check_extent
from engine.tables.grids.nesting import indent_groups
from engine.tables.grids.sheet import Grid, Sheet

_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]", re.IGNORECASE)


def open_xls(data: bytes, name: str) -> Book:
    # xlrd would follow a damaged container's chain of sectors for ever.
    container = olefile.OleFileIO(io.BytesIO(data))
    if container.exists("EncryptedPackage"):
        raise SortieError("table", f"{name} is protected by a password. Save a copy without one.")
    stream = container.openstream("Book" if not container.exists("Workbook") else "Workbook").read()
    workbook = xlrd.open_workbook(file_contents=stream, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    shown = [sheet for sheet in workbook.sheets() if not sheet.visibility]
    return Book.of(name, [(sheet.name, partial(_sheet, workbook, sheet, name)) for sheet in shown])


def _sheet(workbook: xlrd.Book, sheet: xlrd.sheet.Sheet, name: str) -> Sheet:
    @cache
    def style(index: int) -> tuple[NumberFormat, bool]:
        found = workbook.format_map.get(workbook.xf_list[index].format_key)
        code = (found and found.format_str) or ""
        indent = workbook.xf_list[index].alignment.indent_level
        is_struck = bool(workbook.font_list[workbook.xf_list[index].font_index].struck_out)
        return number_format(code)._replace(indent=indent, is_struck=is_struck), bool(_ELAPSED.search(code))

    def text(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            if cell.value < 1 or style(cell.xf_index)[1]:
                return cell_text(timedelta(cell.value), style(cell.xf_index)[0])
            return cell_text(xlrd.xldate_as_datetime(cell.value, workbook.datemode), style(cell.xf_index)[0])
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            return cell_text(cell.value, style(cell.xf_index)[0])
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return cell_text(bool(cell.value))
        return cell_text(cell.value, style(cell.xf_index)[0]) if cell.ctype == xlrd.XL_CELL_TEXT else ""

    def is_marked(cell: xlrd.sheet.Cell) -> bool:
        return cell.ctype == xlrd.XL_CELL_NUMBER and bool(cell.value % 1 or style(cell.xf_index)[0].writes_marks)

    place, has_points = f"Sheet “{sheet.name}” of {name}", False
    grid: Grid = []
    struck: list[tuple[int, int]] = []
    with refusing(name, "a workbook"):
        for cells in sheet.get_rows():
            while cells and cells[-1].value == "":  # blank, with a border or a colour
                cells.pop()
            if cells:
                check_extent(place, len(grid) + 1, len(cells))
            struck += [(len(grid), at) for at, cell in enumerate(cells) if style(cell.xf_index)[0].is_struck]
            grid.append([text(cell) for cell in cells])
            has_points = has_points or any(map(is_marked, cells))
    while grid and not grid[-1]:
        grid.pop()
    spans = [Span(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells]
    rows, columns = (
        [at for at, own in lines.items() if own.hidden] for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    levels = {at: own.outline_level for at, own in sheet.rowinfo_map.items() if own.outline_level}
    fill_spans(grid, spans, place, amounts_once=True)
    hidden = hidden_in(grid, indent_groups(grid, levels, rows), columns, struck, spans=spans)
    return Sheet(grid=grid, origin="workbook" if has_points else "text", hidden=hidden)
