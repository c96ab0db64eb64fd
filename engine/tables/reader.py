"""The one way in for users' tables."""

import re
from pathlib import Path
from typing import Unpack

from engine.errors import SortieError
from engine.tables.choices import ChoiceArguments, Choices
from engine.tables.delimited import decode, read_delimited
from engine.tables.layout import table_from_grid
from engine.tables.table import Table
from engine.tables.workbook import is_workbook, read_workbook

MAX_BYTES = 50 * 2**20
MAX_CELLS = 5_000_000
_OTHER_FORMATS = {
    "JSON": re.compile(r'\s*(?:\[\s*[\[{]|\{\s*")'),
    "HTML or XML": re.compile(r"\s*<(?:!doctype|\?xml|html|head|meta|table|body|div)", re.IGNORECASE),
    "LaTeX": re.compile(r"\s*\\(?:begin|documentclass)"),
    "Markdown": re.compile(r".{0,2000}?^\|? *:?-{3,}:? *\|[-:| ]*\r?$", re.DOTALL | re.MULTILINE),
}


def read_table(path: str | Path, title: str | None = None, **choices: Unpack[ChoiceArguments]) -> Table:
    """Reads a CSV, TSV or xlsx file. Without `title`, a line above the header gives it.

    `choices` replace the reader's guesses, and are stored with the table.
    """
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SortieError("table", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    return parse_table(data, title, path.name, **choices)


def parse_table(
    content: bytes | str, title: str | None = None, name: str = "The table", **choices: Unpack[ChoiceArguments]
) -> Table:
    """Reads a file's bytes, or pasted text. `name` is for messages."""
    if len(content) > MAX_BYTES:
        raise SortieError("limit", f"{name} is larger than {MAX_BYTES // 2**20} MB.")
    chosen = Choices.of(choices)
    notes: list[str] = []
    if isinstance(content, bytes) and is_workbook(content):
        grid, notes, origin = read_workbook(content, name)
    else:
        text = decode(content if isinstance(content, bytes) else content.encode(errors="replace"), name)
        for other_format, opening in _OTHER_FORMATS.items():
            if opening.match(text):
                raise SortieError("table", f"{name} looks like {other_format}. Save it as CSV, TSV or xlsx.")
        grid, separator = read_delimited(text, name, chosen.header[-1] if chosen.header else None)
        origin = "semicolons" if separator == ";" else "text"
    if len(grid) * max(map(len, grid), default=0) > MAX_CELLS:
        raise SortieError("limit", f"{name} has more than {MAX_CELLS:,} cells.")
    return table_from_grid(grid, title, name, chosen, origin, notes)
