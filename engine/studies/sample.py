"""The sentences that a study shows: in one case and spacing, since habits give a system away, and what still could."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.descriptions.description import Status
from engine.display import counted
from engine.factcheck.proof import Verdict
from engine.studies.design import Design
from engine.studies.pool import listed
from engine.tables.table import Table

Kind = Literal["output", "check", "practice"]
_PLAIN = str.maketrans(dict.fromkeys("‘’", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("‐‑–−", "-"))
_ESCAPES = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": '"', "''": '"'}
# After one of these words, a hyphen before a number is its sign.
_BEFORE_A_SIGN = "and|are|at|between|by|from|had|has|is|of|scored|than|to|was|were|with"
_PREFIXES = "anti|co|ex|mid|non|pre|re|semi|vice|runners?(?= - up)"
THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[,\u2009\u202f]\d{3})+(?!,?\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(?:0,\d+|\d+,\d\d?|\d+,\d{4,}|\d+\.\d{3},\d+)(?![\d,])")
_SPACED = re.compile(r"\b(\w+) ([-.:]) (?=(\w+))")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r'(?<!\w)"([^"]*)"(?!\w)', r"\1"),
        (r" ,(?=\d)", ", "),
        (r"\s+", " "),
        # A spaced point or colon between digits may or may not be part of a number, so it stays as it is.
        (r"(?!(?<=\d) [.:] \d) (?=[,;:!?%)\]]|\.(?!\d)|'s\b|n't\b)", ""),
        (r"(?<=[(\[$€£#]) ", ""),
        (rf"\b({_BEFORE_A_SIGN}) - (?=\d)", r"\1 -"),
        (rf"\b({_PREFIXES}) - (?=[a-z])", r"\1-"),
        (r" / ", "/"),
        (r"(?<=\w)\(", " ("),
    )
]
_PLACEHOLDER = re.compile(r"</?[\w|]{1,20}>|\[[^\W\d]{3,12}\d*\]|\bunk\b|##|@@|\ufffd", re.IGNORECASE)
_HABITS = {
    "a thousands separator": THOUSANDS,
    "a space before punctuation": re.compile(r" [,;:.!?%)](?!\d)| 's\b"),
    "a spaced hyphen": re.compile(" - "),
    "no full stop": re.compile(r"(?<![.?!])$"),
    "a capital at the start": re.compile("^[A-Z]"),
    "a capital after the start": re.compile(r" [A-Z]"),
}
_SYMBOL = re.compile(r"[^\w\s.]|_")
# A bracket or a comma in a rare sentence tells a rater nothing.
_FEWEST_SYMBOLS, _LEAST_SHARE = 2, 0.02


class StudyItem(NamedTuple):
    kind: Kind
    table_name: str
    table: Table
    sentence: str
    status: Status
    system: str | None = None
    # The other text of a pair.
    rival: StudyItem | None = None
    # Our checker's, in a study of error spans.
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Sample:
    # With the numbers of tables, checks and practice sentences that could be had.
    design: Design
    systems: Sequence[str]
    items: Sequence[StudyItem]
    source: str
    # How many tables it could have drawn.
    population: int
    # What the owner should know before opening the study.
    notes: Sequence[str] = ()
    # How each system's one sentence about a table was chosen.
    selection: str = ""


def normalised(sentence: str, table: Table) -> str:
    """In lower case, without quotation marks or thousands separators, spaced as in print, and with one full stop.

    No word or value changes: "3 - 1" and "3 . 5" are closed up only if the table has them as one thing.
    """
    text = _plain(sentence)
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    if THOUSANDS.search(text) and not _DECIMAL_COMMA.search(_words_of(table)):
        text = THOUSANDS.sub(lambda found: re.sub(r"\D", "", found[0]), text)
    if _SPACED.search(text := " ".join(text.split())):
        joined = {"".join(parts) for parts in re.findall(r"\b(\w+) ?([-.:]) ?(?=(\w+))", _words_of(table))}
        text = _SPACED.sub(lambda found: found[1] + found[2] if "".join(found.groups()) in joined else found[0], text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    text = text.strip().rstrip(". ")
    return text if text.endswith(("?", "!")) else f"{text}."


def sentences_of(text: str, length: int) -> list[str]:
    """A summary has a sentence on each line, as written and as shown."""
    return [text] if length == 1 else text.split("\n")


def as_shown(text: str, table: Table, design: Design) -> str:
    sentences = sentences_of(text, design.length)
    return "\n".join(normalised(each, table) if design.normalise else " ".join(each.split()) for each in sentences)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().translate(_PLAIN)


def _words_of(table: Table) -> str:
    cells = (text for column in table.columns for text in (column.name, *column.texts))
    return _plain("\n".join([table.title, *cells]))


class Shown(NamedTuple):
    table: str
    system: str
    text: str


def surface_notes(outputs: Sequence[Shown]) -> list[str]:
    return [*_copies(outputs), *_telltales(outputs)]


def _copies(outputs: Sequence[Shown]) -> list[str]:
    counts = Counter((output.table, output.text) for output in outputs)
    tables = sorted({name for (name, _), count in counts.items() if count > 1})
    copied = f"Two or more systems wrote the same sentence about {listed(tables, 'table')}."
    return [f"{copied} Each copy is rated like any other."] if tables else []


def _telltales(outputs: Sequence[Shown]) -> list[str]:
    sizes = Counter(output.system for output in outputs)
    # By the mark and the number of one system's sentences that makes it worth telling.
    holders: dict[tuple[str, float], Counter[str]] = defaultdict(Counter)
    for _, system, text in outputs:
        habits = [f"“{found}”" for found in sorted(set(_PLACEHOLDER.findall(text)))]
        habits += [name for name, pattern in _HABITS.items() if pattern.search(text)]
        for habit in habits:
            holders[habit, 1][system] += 1
        for symbol in sorted(set(_SYMBOL.findall(_PLACEHOLDER.sub("", text)))):
            holders[f"“{symbol}”", max(_FEWEST_SYMBOLS, _LEAST_SHARE * sizes[system])][system] += 1
    marks: dict[str, list[str]] = defaultdict(list)
    for (mark, fewest), found in holders.items():
        if len(found) < len(sizes) and max(found.values()) >= fewest:
            systems = ", ".join(system for system in sizes if system in found)
            marks[systems].append(f"{mark} ({counted(found.total(), 'sentence')})")
    return [
        f"Only the sentences of {systems} have {', '.join(found)}, which raters could notice."
        for systems, found in marks.items()
    ]
