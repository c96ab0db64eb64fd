"""The published data sets, read in their publishers' formats."""

from train.datasets.catalogue import (
    DATA_SETS,
    at_hand,
    data_folder,
    data_folder_for,
    data_set,
    held_out_tables,
    load,
    load_at_hand,
)
from train.datasets.entry import SPLITS, Entry, Split
from train.datasets.formats import grids, read_json

__all__ = [
    "DATA_SETS",
    "SPLITS",
    "Entry",
    "Split",
    "at_hand",
    "data_folder",
    "data_folder_for",
    "data_set",
    "grids",
    "held_out_tables",
    "load",
    "load_at_hand",
    "read_json",
]
