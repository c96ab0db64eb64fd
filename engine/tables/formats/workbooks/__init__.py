"""Spreadsheet files, told apart by their content."""

import io
from zipfile import ZipFile

from engine.errors import SortieError
from engine.tables.formats.book import Book, refusing
from engine.tables.formats.workbooks.archive import check_unpacked, chunks
from engine.tables.formats.workbooks.ods import open_ods

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND))


def open_workbook(data: bytes, name: str) -> Book:
    """Its visible sheets. Each format's library is loaded only for that format."""
    with refusing(name, "a workbook"):
        if data.startswith(_COMPOUND):
            from engine.tables.formats.workbooks.xls import open_xls

            return open_xls(data, name)
        archive = ZipFile(io.BytesIO(data))
        check_unpacked(archive, len(data), name)
        parts = {path.lower().replace("\\", "/") for path in archive.namelist()}
        if "xl/workbook.xml" in parts:
            from engine.tables.formats.workbooks.xlsx import open_xlsx

            return open_xlsx(archive, data, name)
        if "content.xml" in parts:
            return open_ods(chunks(archive, "content.xml"), name)
    if "xl/workbook.bin" in parts:
        raise SortieError("table", f"{name} is a binary workbook (xlsb). Save it as xlsx.")
    raise SortieError("table", f"{name} is a zip file, but not a workbook. Unpack it, or save the table as xlsx.")
