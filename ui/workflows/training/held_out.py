"""Why work on a table does not train, and the way out."""

from collections.abc import Collection

from engine import Table
from engine.display import counted
from store import Correction
from store.database import Database
from store.studies.managing import all_studies
from store.tables import IMPORTED, TEST, VALIDATION, holders_of, study_holder
from store.transfer.snapshots import count_held_work

_WAYS_OUT = {
    "draft": "delete that draft on the Studies page",
    "open": "close the study on the Studies page, and release its tables",
    "closed": "release its tables on the Studies page",
}


def kept_as_draft(correction: Correction) -> str:
    return f"Kept as a draft, out of training. {correction.draft_reason}"


def why_table_is_held(database: Database, table: Table) -> str:
    """Nothing if work on it trains."""
    holders = holders_of(database, table)
    return f"Work on this table does not train. {_reasons(database, holders)}" if holders else ""


def why_work_is_held(database: Database) -> str:
    """Nothing unless a study holds a table that has gold or rejections."""
    count, holders = count_held_work(database)
    if not count:
        return ""
    return f"Left out of training: {counted(count, 'saved or rejected sentence')}. {_reasons(database, holders, count)}"


def _reasons(database: Database, holders: Collection[str], count: int = 0) -> str:
    table = "their tables" if count > 1 else "the table"
    if split := next((split for split in (TEST, VALIDATION) if split in holders), None):
        return f"It is in a data set's {split} split."
    states = {study_holder(study.name): study.state for study in all_studies(database)}
    reasons = []
    for holder in sorted(holders):
        way_out = _WAYS_OUT.get(states.get(holder, ""), "release that hold with: sortie holds --release NAME")
        name = f"imported {holder.removeprefix(IMPORTED)}" if holder.startswith(IMPORTED) else holder
        reasons.append(f"The {name} holds {table} out. To train all the same, {way_out}.")
    return " ".join(reasons)
