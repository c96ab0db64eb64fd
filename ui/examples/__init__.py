"""Example tables. Their names and figures are invented."""

from functools import cache
from pathlib import Path

from engine import Table, read_table


@cache
def examples() -> dict[str, Table]:
    """By title."""
    tables = map(read_table, sorted(Path(__file__).parent.glob("*.csv")))
    return {table.title: table for table in tables}
