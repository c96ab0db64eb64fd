"""The number formats of an xlsx sheet that change what a cell means: 45%, €12 and 007. Calamine gives only values."""

import posixpath
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from engine.tables.values import plain

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|CNY|SEK|NOK|DKK|PLN|kr")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥₹₩₽])')


class NumberFormat(NamedTuple):
    prefix: str = ""
    suffix: str = ""
    is_percentage: bool = False
    width: int = 0

    def text(self, amount: Decimal) -> str:
        """With every digit of the value, however few the sheet shows."""
        digits = plain(abs(amount) * (100 if self.is_percentage else 1))
        return f"{'-' * (amount < 0)}{self.prefix}{digits.zfill(self.width)}{self.suffix}"


def number_format(code: str) -> NumberFormat:
    positive = code.split(";")[0]
    pattern = _LITERAL.sub("", positive).strip()
    literal = "".join("".join(parts) for parts in _LITERAL.findall(positive)).strip(" ()+-")
    if "%" in pattern or literal == "%":
        return NumberFormat(suffix="%", is_percentage="%" in pattern)
    if _CURRENCY.fullmatch(literal):
        return NumberFormat(suffix=f" {literal}") if literal.isalpha() else NumberFormat(prefix=literal)
    # A comma at the end scales what is shown, and the word after it names that scale.
    if re.fullmatch(r"[A-Za-z°/²³]{1,10}", literal) and not pattern.endswith(","):
        return NumberFormat(suffix=f" {literal}")
    return NumberFormat(width=len(pattern)) if re.fullmatch("0{2,20}", positive) else NumberFormat()


def cell_formats(archive: ZipFile, sheet: str) -> dict[tuple[int, int], NumberFormat]:
    """By row and column, from 0."""
    if not {"xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return {}
    listed = _elements(archive, "xl/styles.xml", "numFmts")
    codes = _BUILT_IN | {e.get("numFmtId", ""): e.get("formatCode", "") for group in listed for e in group}
    styles = {
        str(at): found
        for group in _elements(archive, "xl/styles.xml", "cellXfs")
        for at, style in enumerate(group)
        if (found := number_format(codes.get(style.get("numFmtId", ""), ""))) != NumberFormat()
    }
    formats, row = {}, -1
    for cells in _elements(archive, _sheet_path(archive, sheet), "row") if styles else ():
        row, column = int(cells.get("r", row + 2)) - 1, -1
        for cell in cells:
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if len(cell) and (style := styles.get(cell.get("s", "0"))):
                formats[row, column] = style
    return formats


def _elements(archive: ZipFile, path: str, tag: str) -> Iterator[Element]:
    with archive.open(path) as file:
        for _, element in iterparse(file):
            if element.tag.rpartition("}")[2] == tag:
                yield element
                element.clear()


def _sheet_path(archive: ZipFile, sheet: str) -> str:
    links = {
        element.get("name"): link
        for element in _elements(archive, "xl/workbook.xml", "sheet")
        for key, link in element.items()
        if key.endswith("}id")
    }
    relations = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    target = {element.get("Id"): element.get("Target", "") for element in relations}[links[sheet]]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
