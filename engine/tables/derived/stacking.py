"""Columns put under each other. Row r of the k-th becomes row k × the table's rows + r."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from os.path import commonprefix
from typing import Any

import numpy as np

from engine.tables.column import ABSENT, Column, Style
from engine.tables.values import Key, fold

_MARKS = " _,;:()[]/-–"


class _StackedTexts(Sequence[str]):
    def __init__(self, parts: Sequence[Sequence[str]]) -> None:
        self.parts = parts

    def __len__(self) -> int:
        return len(self.parts) * len(self.parts[0])

    def __getitem__(self, row: Any) -> Any:
        part, within = divmod(row, len(self.parts[0]))
        return self.parts[part][within]


def stacked(columns: Sequence[Column]) -> Column:
    amounts = sorted({amount for column in columns for amount in column.amounts})
    words = sorted({word for column in columns for word in column.words})
    code_of = {key: code for code, key in enumerate([*amounts, *words])}
    codes = [
        np.array([*(code_of[key] for key in (*column.amounts, *column.words)), ABSENT], np.int32)[column.codes]
        for column in columns
    ]
    return replace(
        columns[0],
        texts=_StackedTexts([column.texts for column in columns]),
        amounts=amounts,
        words=words,
        codes=np.concatenate(codes),
        doubt=next((column.doubt for column in columns if column.doubt), ""),
        stack=tuple(column.name for column in columns),
    )


def repeated(column: Column, times: int) -> Column:
    return replace(column, texts=_StackedTexts([column.texts] * times), codes=np.tile(column.codes, times))


def stacked_headers(columns: Sequence[Column], parts: Sequence[str], summary_rows: Sequence[int]) -> Column:
    """Each column's part in all of its rows."""
    rows = len(columns[0].codes)
    are_years = all(re.fullmatch(r"[0-9]{4}", part) for part in parts)
    keys: dict[str, Key] = {part: Decimal(part) if are_years else fold(part) for part in parts}
    one_each = Column.from_keys(columns[0].name, "number" if are_years else "text", parts, keys, (), Style())
    codes = np.repeat(one_each.codes, rows).reshape(len(parts), rows)
    codes[:, list(summary_rows)] = ABSENT
    texts = _StackedTexts([[part] * rows for part in parts])
    return replace(one_each, texts=texts, codes=codes.ravel(), stack=tuple(column.name for column in columns))


def header_parts(names: Sequence[str]) -> tuple[str, list[str]]:
    """The words that the headers share, and what is left of each: "Sales", and "2004" and "2013"."""
    split = [re.findall(r"[^\W\d_]+|\d+(?:[-–/]\d+)?|.", name) for name in names]
    start = len(commonprefix(split))
    end = len(commonprefix([words[start:][::-1] for words in split]))
    shared = ["".join(split[0][:start]).rstrip(_MARKS), "".join(split[0][len(split[0]) - end :]).lstrip(" _,;:)]-–")]
    parts = ["".join(words[start : len(words) - end]).strip(_MARKS) for words in split]
    return (" ".join(filter(None, shared)), parts) if all(parts) else ("", list(names))
