"""Writers of small files in each format."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt


def grid(table):
    return [[column.name for column in table.columns], *(table.row(at) for at in range(table.row_count))]


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def workbook_bytes(*sheets, **named):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (*((None, rows) for rows in sheets), *named.items()):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def xls_bytes(**named):
    book = xlwt.Workbook()
    for name, rows in named.items():
        sheet = book.add_sheet(name)
        for top, row in enumerate(rows):
            for left, cell in enumerate(row):
                sheet.write(top, left, cell)
    return saved(book)


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for path, part in parts.items():
            archive.writestr(path, part)
    return content.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {path: archive.read(path).decode() for path in archive.namelist()}


def ods_cell(shown="", **attributes):
    """Attributes are written with _ for - and __ for the prefix's colon."""
    written = "".join(f' {key.replace("__", ":").replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<table:table-cell{written}>{f'<text:p>{shown}</text:p>' * bool(shown)}</table:table-cell>"


def ods_row(*cells, repeats=1):
    """A cell is XML, a text or a number."""

    def xml(cell):
        if isinstance(cell, str):
            return cell if cell.startswith("<table:") else ods_cell(cell)
        return ods_cell(str(cell), office__value_type="float", office__value=cell)

    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(map(xml, cells))}</table:table-row>'


def ods_bytes(**named):
    """A row is XML, or a list of cells."""
    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(row if isinstance(row, str) else ods_row(*row) for row in rows)
        + "</table:table>"
        for name, rows in named.items()
    )
    spaces = "".join(f' xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{p}:1.0"' for p in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    content = f"<office:document-content{spaces}>{body}</office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def parquet_bytes(columns, **options):
    pq.write_table(pa.table(columns), content := io.BytesIO(), **options)
    return content.getvalue()
