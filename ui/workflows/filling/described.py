"""Items from the sentences on the Describe page."""

from collections.abc import Sequence
from typing import NamedTuple

from engine import Description, Table
from engine.annotating.suggesting.suggestions import suggestion_of
from store.database import Database
from store.workbench.items import add_items
from store.workbench.preparing import prepare_collection
from store.workbench.records import Collection
from ui.workflows.filling.fill import Tally


class Collected(NamedTuple):
    collection: Collection
    tally: Tally


def add_descriptions(database: Database, name: str, table: Table, descriptions: Sequence[Description]) -> Collected:
    """The collection is made if it is new."""
    suggestions = [suggestion_of(table, description) for description in descriptions]
    collection = prepare_collection(database, name)
    added = add_items(database, collection.id, table, suggestions, "Describe page")
    return Collected(collection, Tally(added=added, already_there=len(suggestions) - added, tables=1))
