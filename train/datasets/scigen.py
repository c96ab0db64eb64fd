"""SciGen: {number: a table from a paper, with its caption and the paragraph that describes it}."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from engine.tables.layout.headers import column_names
from train.datasets.entry import Entry
from train.datasets.formats import items, read_json, text

# A paper's own tokens, such as <unk>, are no markup.
_MARKUP = re.compile(r"\[(?:BOLD|ITALIC|EMPTY)\]|</?(?:bold|italic|underline|sub|sup|ref|cite)\b[^<>]*>")
_CAPTION_LABEL = re.compile(r"^(?:table|tab\.) ?(?:[a-z]?\.?\d+(?:\.\d+)*|[ivxlc]+)\b[:.]? *", re.IGNORECASE)
_FIGURE = re.compile(r"\W*\d")

# SciGen's mark for a place where its annotator left text out, or where a page or a figure came between.
GAP = "[CONTINUE]"
_CLOSERS = "\"'”’)]"
_STOP = re.compile(rf"[.!?][{re.escape(_CLOSERS)}]*(?= )")
_NEVER_LAST = frozenset("e.g i.e cf vs v.s w.r.t viz resp approx ca incl sec sect fig figs tab eq eqs eqn".split())
# These do end a sentence if a capitalised word follows: "as Ito et al. We", but not "Ito et al. (2019)" or "no. 3".
_SELDOM_LAST = frozenset("al etc no acc avg max min std dev".split())
_FEWEST_WORDS = 3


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


def sentences_of(paragraph: str) -> list[str]:
    """Without spaCy, which a machine that only trains may lack."""
    sentences = (sentence.strip() for passage in _passages(paragraph) for sentence in _split(passage))
    return [sentence for sentence in sentences if len(sentence.split()) >= _FEWEST_WORDS]


def _passages(paragraph: str) -> list[str]:
    """A gap ends a passage, unless the sentence before it is unfinished and goes on after it."""
    passages: list[str] = []
    for piece in filter(None, map(str.strip, paragraph.split(GAP))):
        if passages and not passages[-1].rstrip(_CLOSERS).endswith((".", "!", "?")) and not piece[0].isupper():
            passages[-1] += f" {piece}"
        else:
            passages.append(piece)
    return passages


def _split(passage: str) -> list[str]:
    sentences, start = [], 0
    for stop in _STOP.finditer(passage):
        if _ends_sentence(passage[start : stop.start()], passage[stop.end() :].lstrip()):
            sentences.append(passage[start : stop.end()])
            start = stop.end()
    return [*sentences, passage[start:]]


def _ends_sentence(before: str, after: str) -> bool:
    word = before.rpartition(" ")[2].lstrip("([").lower()
    is_in_brackets = before.count("(") > before.count(")") and ")" in after.partition("(")[0]
    if word in _NEVER_LAST or is_in_brackets:
        return False
    # A model's name, such as "fastText", may open a sentence.
    following = after.partition(" ")[0]
    return following.istitle() and following[0].isalpha() if word in _SELDOM_LAST else not following.islower()
