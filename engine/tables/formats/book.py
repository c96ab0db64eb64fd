"""A file's sheets, and the choice among them. The tables of a page, a paper or a JSON file are its sheets too."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice

from engine.errors import SortieError
from engine.tables.formats.marks import numbered_header, with_gaps
from engine.tables.grids.source import ALL_PARTS, Sheet
from engine.tables.values import fold

_PART = re.compile(r"(?:(.+), )?(?:table ([1-9][0-9]{0,5})|all tables as one)")
_NAMES_LISTED = 12
_LONGEST_NAME = 80
_SHEETS_TRIED = 20


@dataclass(frozen=True)
class Book:
    # The file's, for messages.
    name: str
    # A sheet is read only when it is wanted.
    sheets: Mapping[str, Callable[[], Sheet]]
    # The place of the sheet to read when none is chosen, where the format has a rule of its own.
    usual: int | None = None
    notes: Sequence[str] = ()
    # The words around a print that give its length.
    size: str = ""

    @classmethod
    def of(cls, name: str, sheets: Iterable[tuple[str, Callable[[], Sheet]]], usual: int | None = None) -> Book:
        """Sheets that lack a name, or share one, get their number."""
        named: dict[str, Callable[[], Sheet]] = {}
        for number, (given, read) in enumerate(sheets, 1):
            own = whole_characters(given[:_LONGEST_NAME]) or f"Table {number}"
            while own in named:
                own = f"{own} ({number})"
            named[own] = read
        if not named:
            raise SortieError("table", f"{name} has no table in it.")
        return cls(name, named, usual)

    @classmethod
    def single(cls, name: str, sheet: Sheet) -> Book:
        return cls.of(name, [("", lambda: sheet)])

    def sheet(self, wanted: str | int | None = None) -> Sheet:
        names = list(self.sheets)
        wanted, part = self._part(wanted)
        if wanted is None and self.usual is None:
            name, found = self._first_table()
        else:
            name = names[self.usual or 0] if wanted is None else self._named(wanted)
            found = self.sheets[name]()
        found = replace(found, part=part, marked_header=found.marked_header or numbered_header(found.grid))
        found = with_gaps(found, self.size if len(names) == 1 else "")
        notes = [*self.notes, *found.notes]
        if len(names) == 1:
            return replace(found, notes=notes)
        which = f"Sheet “{name}” is read, of {len(names)} sheets: {_listed(names)}."
        return replace(found, name=name, sheet_names=names, notes=[which, *notes])

    def _part(self, wanted: str | int | None) -> tuple[str | int | None, int]:
        """The sheet, and which of the tables on it, as `part_name` calls them. On the only sheet a number will do."""
        text = fold(str(wanted))
        found = _PART.fullmatch(f"table {text}" if text.isdigit() and len(self.sheets) == 1 else text)
        is_a_sheet = text in map(fold, self.sheets) and (len(self.sheets) > 1 or not found)
        if wanted is None or not found or is_a_sheet or (not found[1] and len(self.sheets) > 1):
            return wanted, 0
        if len(self.sheets) == 1 and not isinstance(wanted, int) and text in map(fold, self.sheets):
            return wanted, 0
        return found[1] or 1, int(found[2] or ALL_PARTS)

    def _named(self, wanted: str | int) -> str:
        """A name comes before a number, since a sheet may be called 2021."""
        names, text = list(self.sheets), str(wanted)
        by_name = [text] if text in names else [name for name in names if fold(name) == fold(text)]
        by_number = [name for number, name in enumerate(names, 1) if str(number) == text.strip()]
        if found := (by_number + by_name if isinstance(wanted, int) else by_name + by_number):
            return found[0]
        raise SortieError("usage", f"{self.name} has no sheet “{wanted}”. It has {_listed(names)}.")

    def _first_table(self) -> tuple[str, Sheet]:
        """The first with two rows and two columns, which passes over a cover sheet, or else the longest."""
        narrow = []
        for name, read in islice(self.sheets.items(), _SHEETS_TRIED):
            sheet = read()
            if len(self.sheets) == 1 or _is_table(sheet):
                return name, sheet
            narrow.append((name, sheet))
            narrow = [max(narrow, key=lambda pair: sum(map(any, pair[1].grid)))]
        return narrow[0]


def whole_characters(text: str) -> str:
    """Some formats can spell half a character, which nothing can print or store."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@contextmanager
def refusing(name: str, kind: str) -> Iterator[None]:
    """Around another library's parser, which may raise anything at all for a damaged file."""
    try:
        yield
    except (SortieError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        raise SortieError("table", f"{name} is not {kind} that can be opened ({cause}).") from error


def _is_table(sheet: Sheet) -> bool:
    wide = (row for row in sheet.grid if len(set(row) - {""}) > 1)
    return len(list(islice(wide, 2))) == 2


def _listed(names: Sequence[str]) -> str:
    listed = [f"{number} “{name}”" for number, name in enumerate(names[:_NAMES_LISTED], 1)]
    return ", ".join(listed) + ", …" * (len(names) > _NAMES_LISTED)
