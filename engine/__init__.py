"""Table in, descriptions out. The names below are the public interface; every submodule is private."""

from engine.descriptions.description import PROMISES, Description, Slot
from engine.errors import SortieError
from engine.factcheck.proof import Check
from engine.interface import check, check_text, describe, fill, label, run
from engine.language.execution.executor import Outcome
from engine.phrasebook.grammar.book import LOGIC_TYPES
from engine.search.labelling import Labels
from engine.systems.loading import load_model
from engine.tables.reader import parse_table, read_table, sheet_names
from engine.tables.table import Table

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
