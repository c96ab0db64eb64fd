"""JSON and JSON Lines: records, columns, arrays, and the layouts that pandas and web services write."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from engine.errors import SortieError
from engine.tables.cells import WORD, shape
from engine.tables.formats.book import Book, left_out, whole_characters
from engine.tables.formats.cell_texts import is_nested, value_text
from engine.tables.grids.limits import check_cells, check_characters, check_extent
from engine.tables.grids.sheet import Grid, Sheet

_HEADER_KEYS = ("columns", "header", "headers", "fields", "cols", "column_names")
_BODY_KEYS = ("data", "rows", "values", "records")
_SPACE = re.compile(r"[\s,\x1e]*")
_HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")
# MongoDB wraps each value in its type, which would split one field into several columns.
_MONGO_TYPE = re.compile(r"\$(?:oid|date|number[A-Z]\w+)")
_DEEPEST_TABLE = 6
_SAMPLE = 50


class _Found(NamedTuple):
    path: str
    rows: int
    read: Callable[[], Sheet]


def open_json(text: str, name: str) -> Book:
    """Each list of records in a larger object is a sheet, and the longest is the usual one."""
    values, has_points = _values(text, name)
    root = values[0] if len(values) == 1 else values
    found = list(_tables(root, (), name)) or [_Found("", 1, partial(_listed, [root], name))]
    title = root.get("title") if isinstance(root, dict) and (found[0].path or "data" in root) else None

    def read(table: _Found) -> Sheet:
        sheet = table.read()
        if _HALF_CHARACTER.search(text):
            sheet = replace(sheet, grid=[list(map(whole_characters, row)) for row in sheet.grid])
        caption = whole_characters(title) if isinstance(title, str) else ""
        return replace(sheet, origin="workbook" if has_points else "text", caption=caption)

    longest = max(range(len(found)), key=lambda at: found[at].rows)
    return Book.of(name, [(table.path, partial(read, table)) for table in found], longest)


def _values(text: str, name: str) -> tuple[list[Any], bool]:
    """One value, or one for each line. Numbers stay as they are written, so that no digit is lost."""
    check_cells(name, text.count("[") + text.count("{"))
    has_points = False

    def fraction(digits: str) -> str:
        nonlocal has_points
        has_points = True
        return digits

    decoder = json.JSONDecoder(parse_float=fraction, parse_int=str, strict=False)
    values: list[Any] = []
    at = len(text) - len(text.lstrip())
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            check_extent(name, len(values), 1)
            at = space.end() if (space := _SPACE.match(text, at)) else at
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise SortieError("table", f"{name} is not valid JSON at {place}: {error.msg.removesuffix(' at')}.") from error
    return values, has_points


def _tables(value: Any, path: tuple[str, ...], name: str) -> Iterator[_Found]:
    label = ".".join(key[:40] for key in path)
    if isinstance(value, list) and _is_page(value):
        yield _Found(label, len(value[1]), partial(_page, value[0], value[1], name))
    elif isinstance(value, list) and (not path or (value and is_nested(value[0]))):
        yield _Found(label, len(value), partial(_listed, value, name))
    if not isinstance(value, dict) or not value or len(path) > _DEEPEST_TABLE:
        return
    members = list(value.values())
    header, body = (next((value[key] for key in keys if key in value), None) for keys in (_HEADER_KEYS, _BODY_KEYS))
    if isinstance(header, list) and isinstance(body, list) and all(isinstance(row, list) for row in body):
        yield _Found(label, len(body), partial(_split, header, body, value.get("index"), name))
    elif all(map(_is_column, members)) and (not path or len(members) > 1):
        yield _Found(label, len(members[0]), partial(_columns, value, name))
    elif _is_keyed(members):
        yield _Found(label, max(len(members), len(members[0])), partial(_keyed, value, name))
    else:
        for key, member in value.items():
            if key != "schema":
                yield from _tables(member, (*path, key), name)


def _is_page(items: list[Any]) -> bool:
    """[metadata, [records]], as the World Bank answers."""
    kinds = list(map(type, items[:3]))
    return kinds == [dict, list] and bool(items[1]) and isinstance(items[1][0], dict)


def _page(metadata: Mapping[str, Any], records: Sequence[Any], name: str) -> Sheet:
    """The note shows where there are more pages than this one."""
    stated = ", ".join(f"{key} {value_text(value)}" for key, value in metadata.items() if not is_nested(value))
    return replace(_listed(records, name), notes=left_out("before the records", [whole_characters(stated)]))


def _is_column(value: object) -> bool:
    return isinstance(value, list) and bool(value) and not any(map(is_nested, value[:_SAMPLE]))


def _is_keyed(members: Sequence[Any]) -> bool:
    """Objects that share keys, and that do not hold tables of their own."""
    if not all(isinstance(member, dict) and member for member in members):
        return False
    first = list(islice(members[0].values(), _SAMPLE))
    if all(map(is_nested, first)):
        return False
    if len(members) == 1:
        return not any(map(is_nested, first))
    return all(member.keys() & members[0].keys() for member in members[1:_SAMPLE])


def _headed(grid: Grid, notes: Sequence[str] = ()) -> Sheet:
    return Sheet(grid=grid, marked_header=(1,), is_records=True, notes=notes)


def _listed(items: Sequence[Any], name: str) -> Sheet:
    check_extent(name, len(items), 1)
    items = [item for item in items if item is not None]
    kinds = [type(item) if is_nested(item) else str for item in items]
    if odd := next((number for number, kind in enumerate(kinds, 1) if kind is not kinds[0]), None):
        raise SortieError("table", f"{name}: entry {odd} is not like the first. Rows must be all objects or all lists.")
    if not items or kinds[0] is list:
        check_extent(name, len(items), max(map(len, items), default=0))
        return Sheet(grid=list(map(_row_texts, items)))
    return _headed(_record_grid(items, name) if kinds[0] is dict else [["value"], *([value_text(v)] for v in items)])


def _split(header: Sequence[Any], body: Sequence[list[Any]], index: object, name: str) -> Sheet:
    check_extent(name, len(body), len(header))
    if odd := next((number for number, row in enumerate(body, 1) if len(row) > len(header)), None):
        raise SortieError("table", f"{name}: row {odd} has {len(body[odd - 1])} values for {len(header)} columns.")
    grid = [list(map(_column_name, header)), *map(_row_texts, body)]
    if isinstance(index, list) and len(index) == len(body) and not _is_numbering(labels := _row_texts(index)):
        grid = [[label, *row] for label, row in zip(["", *labels], grid, strict=True)]
    return _headed(grid)


def _column_name(column: object) -> str:
    if isinstance(column, dict):
        column = next((column[key] for key in ("name", "label", "title", "id") if key in column), "")
    return " ".join(_row_texts(column)) if isinstance(column, list) else value_text(column)


def _columns(columns: Mapping[str, list[Any]], name: str) -> Sheet:
    short, long = (pick(columns, key=lambda key: len(columns[key])) for pick in (min, max))
    check_extent(name, len(columns[long]), len(columns))
    if len(columns[short]) < len(columns[long]):
        lengths = f"“{long}” has {len(columns[long])} values, but “{short}” has {len(columns[short])}"
        raise SortieError("table", whole_characters(f"{name}: column {lengths}."))
    return _headed([list(columns), *map(_row_texts, zip(*columns.values(), strict=True))])


def _keyed(outer: Mapping[str, dict[str, Any]], name: str) -> Sheet:
    """An object of objects, either level of which may be the columns."""
    inner = list(dict.fromkeys(key for member in outer.values() for key in member))
    check_cells(name, len(outer) * len(inner))
    labels, records, notes = list(outer), list(outer.values()), []
    is_by_column = _is_by_column(outer, inner)
    if is_by_column:
        labels, records = inner, [{column: cells.get(key) for column, cells in outer.items()} for key in inner]
    grid = _record_grid(records, name)
    if not _is_numbering(labels):
        grid = [[label, *row] for label, row in zip(["", *labels], grid, strict=True)]
        notes = [f"The {'inner' if is_by_column else 'outer'} keys are read as the rows' names."]
    return _headed(grid, notes)


def _is_by_column(outer: Mapping[str, dict[str, Any]], inner: Sequence[str]) -> bool:
    """Rows are numbered from 0, or else it is a column whose cells are alike."""
    if _is_numbering(list(outer)) != _is_numbering(inner):
        return _is_numbering(inner)
    members = islice(outer.values(), _SAMPLE)
    shapes = [[shape(value_text(member.get(key)))[:4] for key in inner[:_SAMPLE]] for member in members]

    def mixed(lines: Sequence[Sequence[str]]) -> float:
        return sum(WORD in line and len(set(line) - {""}) > 1 for line in lines) / len(lines)

    by_column, by_row = mixed(shapes), mixed(list(zip(*shapes, strict=True)))
    return by_column < by_row if by_column != by_row else len(inner) > len(outer) and inner[0].isdigit()


def _is_numbering(labels: Sequence[str]) -> bool:
    """The index that pandas writes, which is no data."""
    return "0" in labels and all(map(str.isdigit, labels))


def _record_grid(records: Sequence[Mapping[str, Any]], name: str) -> Grid:
    """The keys, in the order in which they first appear, and then a row for each record."""
    check_extent(name, len(records), 1)
    places: dict[tuple[str, ...], int] = {}
    rows, key_characters = [], 0
    for record in records:
        row = [""] * len(places)
        for path, value in _leaves(record, ()):
            if path not in places:
                places[path] = len(row)
                row.append("")
                check_extent(name, len(records), len(places))
                check_characters(name, key_characters := key_characters + sum(map(len, path)))
            row[places[path]] = value_text(value)
        rows.append(row)
    # A null where other records have an object is no column of its own.
    parents = {path[:end] for path in places for end in range(1, len(path))}
    kept = {
        path: at for path, at in places.items() if path not in parents or any(any(row[at : at + 1]) for row in rows)
    }
    if len(kept) < len(places):
        rows = [[row[at] for at in kept.values() if at < len(row)] for row in rows]
    return [[" ".join(path) for path in kept], *rows]


def _leaves(record: Mapping[str, Any], parents: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    """An object's members are named with their parents, as the cells of a tall header are."""
    for key, value in record.items():
        if isinstance(value, dict) and len(value) == 1 and _MONGO_TYPE.fullmatch(kind := next(iter(value))):
            yield from _leaves({key: value[kind]}, parents)
        elif isinstance(value, dict) and value:
            yield from _leaves(value, (*parents, key))
        else:
            yield (*parents, key), value


def _row_texts(values: Iterable[object]) -> list[str]:
    return list(map(value_text, values))
