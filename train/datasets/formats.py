"""The JSON files of four data sets, which may be gzipped.

LogicNLG is {table: [[sentence, linked columns, title, template]]}, with TabFact's tables beside it. Logic2Text is a
list of sentences, each with its logical form and its table. TabFact is {table: [sentences, labels, title]}.
SciGen is {number: a table from a paper, with its caption and the paragraph that describes it}.
"""

import gzip
import hashlib
import json
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from engine.errors import SortieError
from engine.tables.layout.headers import column_names
from train.datasets.entry import Entry

LOGICNLG_TABLES = "all_csv.zip"
# Validation sentences in pairs, of which one is true and one false.
LOGICNLG_PAIRS = "val_lm_pos_neg.json"

TABFACT_EXAMPLES = "train_examples.json"
# [table, true sentence, false sentence], not lemmatised, and of every split.
TABFACT_PAIRS = "all_positive_negative_pairs.json"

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


def find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)


def read_json(folder: Path, name: str) -> Any:
    path = find(folder, name)
    if path is None:
        raise SortieError("data", f"{folder / name} is missing. Get it with: sortie data get {folder.name}")
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def items(found: Any) -> list[Any]:
    if not isinstance(found, list):
        raise TypeError(f"{json.dumps(found)[:40]} stands where a list belongs")
    return found


def text(found: Any) -> str:
    """A program that wrote the file again may have made numbers and nulls of some cells."""
    if isinstance(found, (list, dict)):
        raise TypeError(f"{json.dumps(found)[:40]} stands where text belongs")
    return "" if found is None else str(found)


def read_logicnlg(folder: Path, file: str) -> Iterator[Entry]:
    statements = read_json(folder, file)
    if not isinstance(statements, dict):
        raise TypeError("it does not map tables to their sentences")
    places = count()
    for table_id, grid in grids(folder, list(statements)):
        rows = [items(row) for row in items(statements[table_id])]
        title, sentences = text(rows[0][2]) if rows else "", [text(row[0]) for row in rows]
        columns = [[at for at in range(max(map(len, grid), default=0)) if at in (row[1] or ())] for row in rows]
        yield Entry(table_id, title, grid, sentences, columns=columns, places=[next(places) for _ in rows])


def grids(folder: Path, table_ids: Sequence[str]) -> Iterator[tuple[str, list[list[str]]]]:
    """From `all_csv.zip`, or else from the folder that it unpacks to."""
    for table_id, content in zip(table_ids, _contents(folder, table_ids), strict=True):
        lines = content.decode("utf-8-sig").split("\n")
        yield table_id, [[cell.strip() for cell in line.split("#")] for line in lines if line.strip()]


def _contents(folder: Path, table_ids: Sequence[str]) -> Iterator[bytes]:
    packed = folder / LOGICNLG_TABLES
    if packed.is_file():
        with zipfile.ZipFile(packed) as archive:
            members = {name.rpartition("/")[2]: name for name in archive.namelist()}
            yield from (archive.read(members[name]) for name in _checked(table_ids, set(members)))
    elif (unpacked := packed.with_suffix("")).is_dir():
        present = {path.name for path in unpacked.iterdir()}
        yield from ((unpacked / name).read_bytes() for name in _checked(table_ids, present))
    else:
        raise SortieError("data", f"{packed} is missing. It holds LogicNLG's tables.")


def _checked(table_ids: Sequence[str], present: set[str]) -> Sequence[str]:
    if absent := [name for name in table_ids if name not in present]:
        raise ValueError(f"it names the table “{absent[0]}”, which is not in all_csv")
    return table_ids


def read_logic2text(folder: Path, file: str) -> Iterator[Entry]:
    entries: dict[str, Entry] = {}
    for place, record in enumerate(items(read_json(folder, file))):
        table_id = text(record["url"]).rpartition("/")[2]
        if table_id not in entries:
            grid = [list(map(text, items(row))) for row in (record["table_header"], *items(record["table_cont"]))]
            entries[table_id] = Entry(table_id, text(record["topic"]), grid)
        entry, form = entries[table_id], text(record["logic_str"])
        arguments = {argument.strip() for argument in re.split(r"[{};]", form)}
        entry.sentences.append(text(record["sent"]))
        entry.forms.append(form)
        entry.columns.append([at for at, name in enumerate(entry.grid[0]) if name and name.strip() in arguments])
        entry.places.append(place)
    return iter(entries.values())


def read_tabfact(folder: Path, file: str) -> Iterator[Entry]:
    """True and false sentences alike, with no grid."""
    for table_id, (sentences, _, title) in read_json(folder, file).items():
        yield Entry(table_id, text(title), [], list(map(text, items(sentences))))


def read_pairs(folder: Path) -> Iterator[tuple[str, str, str]]:
    """From every file of pairs in the folder. Some crowd workers typed one word in place of a false sentence."""
    for name in sorted({path.name.removesuffix(".gz") for path in folder.glob("*_pairs.json*")}):
        for table_id, true, false in read_json(folder, name):
            if true != false and " " in false:
                yield table_id, true, false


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
