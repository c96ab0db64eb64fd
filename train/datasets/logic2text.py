"""Logic2Text: a list of sentences, each with its logical form and its table."""

import re
from collections.abc import Iterator
from pathlib import Path

from train.datasets.entry import Entry
from train.datasets.files import items, read_json, text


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
