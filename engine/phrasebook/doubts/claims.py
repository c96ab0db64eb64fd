"""Reasons why a claim's value may not be the truth of its words."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations
from weakref import WeakKeyDictionary

import numpy as np

from engine.language.execution.trace import EXTREMES, Step
from engine.language.kinds import ORDERINGS, Cells, Condition, Rows
from engine.phrasebook.doubts.likely_summaries import likely_summaries
from engine.phrasebook.doubts.unlike_rows import unlike_rows
from engine.phrasebook.grammar.traits import traits
from engine.profile.layout.roles import subject
from engine.profile.layout.timeline import TIME_WORDS, timeline
from engine.profile.naming.outlines import has_tiers
from engine.tables.cells import without_footnotes
from engine.tables.column import ABSENT, Column
from engine.tables.column_types.doubts import is_about_a_slip
from engine.tables.layout.hidden import is_about_hidden
from engine.tables.table import Table, per_table
from engine.tables.values import Value

# These see only whether cells are the same, so it does not matter how the cells were read.
_BLIND = ("SELECT", "COUNT", "ONLY", "UNIQUE", "MODE", "EQ", "NEQ", "COUNT_BY", "PAIRS")
_LOW = ("MIN", "ARGMIN", "NTH_MIN", "NTH_ARGMIN", "AVG", "AVG_BY", "MEDIAN")
_SEPARATOR = re.compile(r"\s*(?:[/;&+,()\[\]]|\band\b|\bor\b)\s*")
# "at #4 Denver" is Denver again.
_FIXTURE_MARKS = re.compile(r"^(?:(?:at|vs?\.?) |@ ?)?(?:(?:#|no\. )\d+ )?")
_QUALIFIER = re.compile(r" ?\(\d{1,2}\)$|, [^,]+$|(?<=\d(?:st|nd|rd|th)) .*")
# Any sign may send the reader to a note. Those that touch a letter may be part of a name, as in C# or A-.
_SIGNS = re.compile(r"^(?:[*†‡§^♦◊•] ?)+(?=\w)|(?<=\S) [^\w\s]+$|(?<=\w\w\w)[^\w\s.)\]'’\"%]+$")
# So may a figure or a letter that was raised in print: "Coast2", "Coast²" or "Coast b".
_KEYED = re.compile(r"(.*[^\W\d]{3})(?: ?[\d⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉ]{1,2}| [a-e])")
_SEVERAL = re.compile(r"\w ?[/;&] ?\w|\w and \w|,.*,")
_PLACEHOLDERS = frozenset(("tba", "tbd", "tbc", "unknown", "none", "various", "?", "na", "nan", "null", "other"))
_REST = re.compile(r"(?i:others?|unknown|not stated|unspecified)|[Oo]ther [a-z ]+")
_LINES_OF_FIGURES = re.compile(r"[\d,.]+(?: *\n *[\d,.]+)+")
_BEGINNING = re.compile(
    r"\b(?:incorporat|found(?:ed|ing|ation)|establish|formed|formation|built|join|accession|born|birth|since)",
    re.IGNORECASE,
)
_SHORT_ANSWERS = {"yes": "y", "no": "n", "male": "m", "female": "f"}
OVER_ROWS = (
    *EXTREMES,
    "COUNT",
    "TOTAL",
    "AVG",
    "MOST",
    "ALL",
    "TOTAL_BY",
    "AVG_BY",
    "MODE",
    "UNIQUE",
    "COUNT_BY",
    "MEDIAN",
    "TOP",
    "CORRELATION",
    "GROWTH_BY",
    "CHANGE_BY",
)
_YEARS = re.compile(r"\b(\d{4}) ?[-–—/] ?(\d{4}|\d{2})$")
_MOST_BLANK = 0.25
_MOST_PAIRS = 500_000
_tangles: WeakKeyDictionary[Column, dict[str, str]] = WeakKeyDictionary()


def doubts(steps: Sequence[Step], table: Table) -> Iterator[str]:
    if table.doubt:
        yield table.doubt
    if is_folded(table):
        yield "The headers repeat, as if one list were folded into blocks. Put the blocks under each other."
    for step in steps:
        first, last, operator = step.inputs[0], step.inputs[-1], step.node.operator
        comparison = last.comparison if isinstance(last, Condition) else None
        is_blind = operator in _BLIND or comparison in ("EQ", "NEQ")
        columns = [given.column for given in step.inputs if isinstance(given, (Cells, Value))]
        for doubt in (own.doubt for own in columns if own and own.doubt):
            if not is_blind or is_about_hidden(doubt) or is_about_a_slip(doubt):
                yield doubt
        if (swapped := _swapped_headers(table)) and any(own and own.name in swapped for own in columns):
            yield "The headers “{}” and “{}” may have changed places. Correct them to settle it.".format(*swapped)
        if not isinstance(first, Cells):
            continue
        if operator in OVER_ROWS or (operator == "FILTER" and comparison in ORDERINGS):
            yield from unlike_rows(step, steps, table)
            for name in (name for row, name in likely_summaries(table).items() if row in first.rows):
                yield f"The row “{name}” may sum up other rows. Mark it as a total, or choose that there are none."
        if first.column.style.season and (operator in EXTREMES or comparison in ORDERINGS):
            if "unsorted" in _traits(first.column, table):
                yield f"The dates of “{first.column.name}” have no years and are not in order."
        if operator in _LOW or comparison in ("LT", "LEQ"):
            yield from _blank_may_be_zero(first.column, table)
            yield from _withheld(first.column, table)
        if operator != "SELECT" and (cell := _bracketed_count(first.column, table)):
            yield f"“{cell}” in “{first.column.name}” is read as negative, but a count in brackets may be a remark."
        if comparison == "EQ" and isinstance(step.result, (Cells, Rows)) and _runs_on(first.column, step.result, table):
            yield f"A blank in “{first.column.name}” may stand for the cell above it."
        if operator.startswith("AVG") and (first.column.codes[first.rows] >= len(first.column.amounts)).any():
            yield f"“{first.column.name}” holds words, such as “{first.column.words[0]}”, which may stand for a number."
        if operator in EXTREMES or operator.startswith("AVG") or (operator == "FILTER" and comparison in ORDERINGS):
            # Where only the first few score points, the rest have none. Nor has the unplaced a good place.
            end = {"GT": "MAX", "LEQ": "MIN"}.get(comparison or "", operator[-3:])
            if {"MAX": "?points", "MIN": "rank"}.get(end) not in _traits(first.column, table):
                yield from _few_figures(first.column, table)
        if first.column.words and first.column.type != "text" and (word := word_beyond(first, operator, comparison)):
            yield f"“{word}” in “{first.column.name}” stands for an amount that would count. Write it in figures."
        if operator in ("COUNT", "ONLY", "MOST", "MODE") and (span := _several_seasons(table)):
            yield f"The row “{span}” stands for several seasons, so the seasons cannot be counted by their rows."
        if operator == "COUNT" and len(first.rows) == table.data_row_count and (rest := _remainder(table)):
            yield f"The row “{rest}” stands for several things, so they cannot be counted by their rows."
        if operator == "AVG" and len(first.rows) < 2:
            yield f"Only one cell of “{first.column.name}” would be averaged."
        if operator.startswith("NTH_"):
            yield from _tie_above(first, step)
        if operator in ("MAX", "ARGMAX") and first.column.words and "rank" in _traits(first.column, table):
            yield f"“{first.column.name}” also holds words, such as “{first.column.words[0]}”, which may be worse."
        if operator == "CHANGES" and isinstance(last, Cells) and not evenly_spaced(last):
            yield "The periods are not evenly spaced, so the steps between them cannot be compared."
        if operator in ("MODE", "UNIQUE") and isinstance(step.result, Cells):
            shared = namesakes(first.column, table)
            for code in np.unique(step.result.codes).tolist() if shared else ():
                if (name := first.column.words[code]) in shared:
                    yield f"“{name}” in “{first.column.name}” is the name of several places."
        if operator == "MODE" and isinstance(step.result, Cells) and is_clear_of_tangles(first, step.result):
            yield from _mostly_blank(first.column, table)
        elif operator in ("MODE", "UNIQUE", "PAIRS") or operator.endswith("_BY"):
            keys = step.inputs if operator == "PAIRS" else step.inputs[:2][-1:]
            for key in (key for key in keys if isinstance(key, Cells) and key.column.type == "text"):
                yield from _unclear_groups(table.column(key.column.name), operator, table)
        elif (operator, comparison) == ("IS", "EQ") and step.result is True:
            continue  # the one cell says just that, whatever the others say
        elif isinstance(last, Condition) and comparison not in (*ORDERINGS, "CONTAINS") and first.column.type == "text":
            yield from _unclear_match(first.column, last, operator, table)


def namesakes(column: Column, table: Table) -> frozenset[str]:
    """Names of several places, as a column of states or countries shows: Portland in Maine, and in Oregon."""
    return _namesakes(table).get(column.name, frozenset())


@per_table
def _namesakes(table: Table) -> dict[str, frozenset[str]]:
    places = [own for own, its in zip(table.columns, traits(table), strict=True) if {"place", "text"} <= its]
    found = {}
    for inner, outer in permutations(places[:4], 2):
        if len(outer.words) < len(inner.words) < len(inner.rows):
            rows = np.intersect1d(inner.rows, outer.rows, assume_unique=True)
            pairs = np.unique(inner.codes[rows].astype(np.int64) * len(outer.words) + outer.codes[rows])
            shared = np.flatnonzero(np.bincount(pairs // len(outer.words)) > 1).tolist()
            # Otherwise the one does not lie within the other, as a race's city is not in its winner's country.
            if 0 < 3 * len(shared) <= (np.bincount(inner.codes[rows]) > 1).sum() + 2:
                found[inner.name] = frozenset(inner.words[code] for code in shared)
    return found


def counts_beginnings(steps: Sequence[Step], table: Table) -> bool:
    """Whether lasting things are counted by the date at which each began, as members are by when they joined."""
    is_counted = any(step.node.operator == "COUNT_BY" for step in steps)
    return is_counted and any(_BEGINNING.search(table.columns[at].name) for at in timeline(table).positions)


def evenly_spaced(periods: Cells) -> bool:
    """Months differ a little in length."""
    amounts = periods.column.amounts
    steps = np.diff([float(amounts[code]) for code in np.unique(periods.codes).tolist() if code < len(amounts)])
    return not len(steps) or bool(steps.max() <= 1.15 * steps.min())


def _traits(column: Column, table: Table) -> frozenset[str]:
    return traits(table)[table.position(column.name)]


@per_table
def _several_seasons(table: Table) -> str:
    """A cell such as 1950–97 among single seasons."""
    for column in (column for column in table.columns if column.name.lower() == "season"):
        texts: list[str] = [column.texts[row] for row in column.first_rows[:500]]
        spans = ((text, _YEARS.search(text)) for text in texts)
        long = [text for text, years in spans if years and (int(years[2]) - int(years[1])) % 100 > 1]
        if long and 2 * len(long) < len(texts):
            return long[0]
    return ""


@per_table
def _remainder(table: Table) -> str:
    """A row such as Others, at the foot of a list of names, or one with a line of figures for each of its names."""
    if (at := subject(table)) is None or len((names := table.columns[at]).words) < len(names.rows):
        return ""
    for row in (row for row in names.rows[:500].tolist() if "\n" in names.texts[row].strip()):
        if any(_LINES_OF_FIGURES.fullmatch(column.texts[row]) for column in table.columns):
            return " / ".join(map(str.strip, names.texts[row].splitlines()))
    return next((names.texts[row] for row in names.rows[-3:].tolist() if _REST.fullmatch(names.texts[row])), "")


def _runs_on(column: Column, found: Cells | Rows, table: Table) -> bool:
    """Whether the first column is blank below one of these rows, as it is under a cell that was merged."""
    if column is not table.columns[0] or len(column.rows) == table.data_row_count:
        return False
    below = np.setdiff1d(found.rows + 1, [*table.summary_rows, table.row_count])
    return any(not column.texts[row] for row in below[:1000].tolist())


@per_table
def is_folded(table: Table) -> bool:
    names = [column.name for column in table.columns]
    repeats = sum(bool(re.search(r" \(\d+\)$", name)) for name in names)
    unnamed = sum(bool(re.fullmatch(r"column \d+", name)) for name in names)
    return f"{names[0]} (2)" in names[2:] and 2 * repeats >= len(names) - unnamed


@per_table
def _swapped_headers(table: Table) -> tuple[str, ...]:
    """Names under Season, beside seasons under Club."""
    for one, other in permutations(table.columns[:3], 2):
        if one.name.lower() in ("season", "year") and one.type == "text" and other.type == "text":
            names, periods = one.words[:200], other.words[:200]
            is_dated = bool(periods) and all(map(_YEARS.match, periods))
            if (
                is_dated
                and TIME_WORDS.isdisjoint(other.name.lower().split())
                and not re.search(r"\d{4}", "".join(names))
            ):
                return one.name, other.name
    return ()


def _bracketed_count(column: Column, table: Table) -> str:
    if not column.amounts or column.amounts[0] >= 0 or "count" not in _traits(column, table):
        return ""
    lowest = column.texts[int((column.codes == 0).argmax())]
    return lowest if lowest.startswith("(") else ""


def _blank_may_be_zero(column: Column, table: Table) -> Iterator[str]:
    whole = table.column(column.name)
    if len(whole.rows) == table.data_row_count or whole.type != "number":
        return
    if "count" in _traits(column, table) and whole.amounts[0] > 0:
        yield f"“{column.name}” has blank cells and no zeros, so a blank may mean none."
    if any(whole.texts[row].lower() == "nil" for row in np.flatnonzero(whole.codes == ABSENT)[:1000].tolist()):
        yield f"“Nil” in “{column.name}” is read as missing, but may mean none. Write it in figures."


def _withheld(column: Column, table: Table) -> Iterator[str]:
    """Published tables leave out the figures that are nil or too small to print."""
    if column.type == "number" and has_tiers(table) and "rank" not in _traits(column, table):
        whole = table.column(column.name)
        if (whole.codes[whole.rows] < len(whole.amounts)).sum() < table.data_row_count:
            yield f"Some figures of “{column.name}” are withheld or blank, and they may be the lowest."


def _few_figures(column: Column, table: Table) -> Iterator[str]:
    if column.type == "number" and 2 * len(table.column(column.name).rows) < table.data_row_count:
        yield f"Most of “{column.name}” is blank, so its figures may not speak for all the rows."


def _tie_above(cells: Cells, step: Step) -> Iterator[str]:
    """After 10 and 10, is 8 the second highest or the third?"""
    place = step.inputs[1]
    assert isinstance(place, Value)
    codes = np.sort(cells.column.codes[cells.rows])
    codes = codes[codes < len(cells.column.amounts)]
    leading = (codes[::-1] if "MAX" in step.node.operator else codes)[: int(place.amount)]
    if len(set(leading.tolist())) < len(leading):
        yield f"Rows tie in “{cells.column.name}”, so places can be counted in two ways."


def is_clear_of_tangles(cells: Cells, commonest: Cells) -> bool:
    """Any value could take in all that overlap with it, and it would still not be the commonest."""
    column = cells.column
    tangled = tangles(column) if column.type == "text" else {}
    if len(tangled) * len(column.words) > _MOST_PAIRS:
        return False
    sizes, most = np.bincount(cells.codes, minlength=len(column.words)), int(np.bincount(commonest.codes).max())
    for part, whole in tangled.items():
        alike = [
            part in word or whole in (word, tangled.get(word)) or tangled.get(word) == part for word in column.words
        ]
        if sizes[alike].sum() >= most:
            return False
    return True


def _unclear_groups(column: Column, operator: str, table: Table) -> Iterator[str]:
    if column.type != "text":
        return
    for part, whole in tangles(column).items():
        yield f"“{part}” and “{whole}” overlap, so the values of “{column.name}” cannot be told apart."
        return
    if operator == "UNIQUE":
        odd = next((word for word in column.words if word in _PLACEHOLDERS or _SEVERAL.search(word)), None)
        if odd or any("\n" in column.texts[row] for row in column.first_rows[:500]):
            yield f"A cell of “{column.name}” holds several values or none, so the different ones cannot be counted."
    yield from _mostly_blank(column, table)


def _unclear_match(column: Column, condition: Condition, operator: str, table: Table) -> Iterator[str]:
    wanted = str(column.read(condition.operand))
    # A row's own name is found whole, whatever other names hold it.
    if not (operator == "ARGWHERE" and "subject" in _traits(column, table)) and wanted in tangles(column):
        yield f"“{condition.operand.text}” overlaps with “{tangles(column)[wanted]}”, which may count too."
    if operator != "ARGWHERE":
        yield from _mostly_blank(column, table)


def _mostly_blank(column: Column, table: Table) -> Iterator[str]:
    if "question" in _traits(column, table):
        return  # whoever left it blank is no respondent
    # A published table merges its repeated labels, and a copy keeps only the first.
    if table.data_row_count - len(column.rows) > (0 if has_tiers(table) else _MOST_BLANK * table.data_row_count):
        yield f"Some of “{column.name}” is blank, and a blank may stand for the cell above it."


def tangles(column: Column) -> dict[str, str]:
    """Values that another cell lists or annotates, each with that cell: "Italy" in "Italy / France" or "Italy (2)"."""
    if column not in _tangles:
        found: dict[str, str] = {}
        cells = {word: word for word in column.words}
        for row in column.first_rows[:5000].tolist():
            if "\n" in column.texts[row]:
                cells[str(column.value(row).key)] = column.texts[row].lower().replace("\n", ";")
        by_first: dict[str, str] = {}
        by_letters: dict[str, str] = {}
        for word, text in cells.items():
            # "Ash-Elm" and "Ash – Elm" differ only in their marks.
            if (letters := re.sub(r"[-–—\s.,'’]", "", word)).isalpha() and by_letters.setdefault(letters, word) != word:
                found |= {word: by_letters[letters], by_letters[letters]: word}
            if (short := _SHORT_ANSWERS.get(word, "")) in cells:
                found |= {word: short, short: word}
            bare = _FIXTURE_MARKS.sub("", _SIGNS.sub("", without_footnotes(text)) if len(text) < 200 else text)
            if (keyed := _KEYED.fullmatch(bare[:200])) and keyed[1] in cells:
                found.setdefault(keyed[1], word)
            marks = list(_SEPARATOR.finditer(bare))[:12]
            starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(bare)]
            for part in (bare[start:end] for start in starts for end in ends if start < end):
                if part != word and part in cells:
                    found.setdefault(part, word)
            # "Al (2)" and "Al (3)" are one name, though no cell is a bare "Al". So may two spellings of a place be.
            if (name := _QUALIFIER.sub("", bare)) != text:
                other = by_first.setdefault(name, word)
                found |= {} if other == word else {word: other, other: word}
        _tangles[column] = found
    return _tangles[column]


_ENDLESS = Decimal("Infinity")
_AMOUNTS = (
    (re.compile(r"free\b.*|gratis|no (?:charge|cost|fee)|included|zero|studio|bedsit|ground|e|even|level"), Decimal(0)),
    # Too little for a laboratory to measure.
    (re.compile(r"trace|tr?|negligible|not detected|bdl|< ?(?:lo[dq]|dl)|below .*"), Decimal(0)),
    (
        re.compile(r"\+?(?:inf|infinity|∞)|infinite|unlimited\b.*|uncapped|no (?:limit|cap)|life(?:time)?|tntc"),
        _ENDLESS,
    ),
    (re.compile(r"[-−](?:inf|infinity|∞)"), -_ENDLESS),
)


def word_beyond(cells: Cells, operator: str, comparison: str | None) -> str:
    """One of these cells' words whose amount could change the operator's result, if there is one."""
    column = cells.column
    codes = np.unique(cells.codes)
    figures, words = codes[codes < len(column.amounts)], codes[codes >= len(column.amounts)] - len(column.amounts)
    if not len(figures):
        return ""
    lowest, highest = column.amounts[int(figures[0])], column.amounts[int(figures[-1])]

    def counts(amount: Decimal) -> bool:
        if operator in ("MIN", "ARGMIN"):
            return amount <= lowest
        if operator in ("MAX", "ARGMAX"):
            return amount >= highest
        if "MIN" in operator or comparison in ("LT", "LEQ"):
            return amount != _ENDLESS
        if "MAX" in operator or comparison in ("GT", "GEQ"):
            return amount >= lowest
        return operator.startswith("TOTAL") and amount != 0

    for word in (column.words[int(at)] for at in words):
        if any(pattern.fullmatch(word) and counts(amount) for pattern, amount in _AMOUNTS):
            return word
    return ""
