"""Table in, descriptions out. The names below are the public interface; every submodule is private."""

from engine.description import Description, Slot, fill
from engine.errors import SortieError
from engine.language.executor import Outcome
from engine.running import run
from engine.search.labelling import Labels, label
from engine.systems import describe, load_model
from engine.tables.reader import parse_table, read_table
from engine.tables.table import Table

__all__ = [
    "Description",
    "Labels",
    "Outcome",
    "Slot",
    "SortieError",
    "Table",
    "describe",
    "fill",
    "label",
    "load_model",
    "parse_table",
    "read_table",
    "run",
]
