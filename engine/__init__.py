"""Table in, descriptions out. The names below are the public interface; every submodule is private."""

from engine.checking import check, check_text
from engine.description import PROMISES, Description, Slot, fill
from engine.errors import SortieError
from engine.language.executor import Outcome
from engine.loading import load_model
from engine.phrasebook.book import LOGIC_TYPES
from engine.running import run
from engine.search.labelling import Labels, label
from engine.systems import describe
from engine.tables.reader import parse_table, read_table, sheet_names
from engine.tables.table import Table
from engine.verification import Check

__all__ = [
    "LOGIC_TYPES",
    "PROMISES",
    "Check",
    "Description",
    "Labels",
    "Outcome",
    "Slot",
    "SortieError",
    "Table",
    "check",
    "check_text",
    "describe",
    "fill",
    "label",
    "load_model",
    "parse_table",
    "read_table",
    "run",
    "sheet_names",
]
