"""SciGen: {number: a table from a paper, with its caption and the paragraph that describes it}."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from engine.tables.layout.headers import column_names
from train.datasets.entry import Entry
from train.datasets.files import items, read_json, text
from train.datasets.paragraphs import GAP, sentences_of

# A paper's own tokens, such as <unk>, are no markup.
_MARKUP = re.compile(r"\[(?:BOLD|ITALIC|EMPTY)\]|</?(?:bold|italic|underline|sub|sup|ref|cite)\b[^<>]*>")
_CAPTION_LABEL = re.compile(r"^(?:table|tab\.) ?(?:[a-z]?\.?\d+(?:\.\d+)*|[ivxlc]+)\b[:.]? *", re.IGNORECASE)
_FIGURE = re.compile(r"\W*\d")


def read_scigen(folder: Path, file: str) -> Iterator[Entry]:
    records = read_json(folder, file)
    entries: dict[str, Entry] = {}
    for place, record in enumerate(records.values() if isinstance(records, dict) else items(records)):
        rows = (record["table_column_names"], *items(record["table_content_values"]))
        grid = [[_plain(text(cell)) for cell in items(row)] for row in rows]
        table_id = _table_id(text(record["paper_id"]), grid)
        title = _CAPTION_LABEL.sub("", _plain(text(record["table_caption"])))
        entry = entries.setdefault(table_id, Entry(table_id, title, _with_one_header(grid)))
        paragraph = _plain(text(record["text"]))
        entry.sentences = list(dict.fromkeys([*entry.sentences, *sentences_of(paragraph)]))
        entry.paragraphs.append(" ".join(paragraph.replace(GAP, " ").split()))
        entry.places.append(place)
    return iter(entries.values())


def _plain(marked: str) -> str:
    return " ".join(_MARKUP.sub("", marked).split())


def _table_id(paper: str, grid: list[list[str]]) -> str:
    """Records are numbered afresh in each file, and a table may be in two splits with its markup written two ways."""
    cells = re.sub(r"\W", "", unicodedata.normalize("NFKC", "".join(map("".join, grid))))
    return f"{re.sub(r'v[0-9]+$', '', paper)}-{hashlib.sha256(cells.encode()).hexdigest()[:8]}"


def _with_one_header(grid: list[list[str]]) -> list[list[str]]:
    """A name that spans columns is repeated, and the names below it may have been left as the first row."""
    if len(grid) < 3 or len(grid[0]) != len(grid[1]):
        return grid
    header, first, *rest = grid
    spanned = [at for at, (left, right) in enumerate(pairwise(header)) if left and left == right]
    below = [first[column] for at in spanned for column in (at, at + 1)]
    if below and all(below) and not any(map(_FIGURE.match, below)):
        return [column_names([header, first], len(header)), *rest]
    return grid
