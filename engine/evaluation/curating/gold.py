"""The gold on which two models can be compared."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.counting import counted
from engine.descriptions.training_data import Example, Snapshot
from engine.evaluation.curating.cards import Card
from engine.tables.table import fingerprint

HOW_TO_GET_SOME = (
    "Corrections from the Describe page are always trained on. Held-out gold comes from collections: answer items "
    "from a data set's validation split, or on ten or more tables of your own, of which about a tenth are held out. "
    "A snapshot of gold that neither model trained on will do too."
)


class Gold(NamedTuple):
    snapshot: Snapshot
    is_held_out: bool
    # What a reader of the figures should know.
    notes: Sequence[str] = ()


def held_out_gold(snapshot: Snapshot, cards: Sequence[Card], any_split: bool = False) -> Gold:
    """Less the tables that a card lists. `any_split` takes the training split too, if every card has its list."""
    silent = [card.name for card in cards if card.gold_tables is None]
    seen = frozenset().union(*(card.gold_tables or () for card in cards))
    offered = [e for e in snapshot.examples if e.entities and (e.split == "validation" or (any_split and not silent))]
    kept = [example for example in offered if fingerprint(snapshot.tables[example.table_id]) not in seen]
    notes = [
        f"The card of {name} does not list the tables that it trained on. It may have seen these." for name in silent
    ]
    if any(example.split == "validation" for example in kept):
        notes += [
            f"The run of {card.name} kept the step that did best on validation gold, which favours it a little here."
            for card in cards
            if card.was_stopped_by_gold
        ]
    left_out = f"Left out, since a model trained on their tables: {counted(len(offered) - len(kept), 'sentence')}."
    return Gold(_with(snapshot, kept), True, [left_out] * (len(kept) < len(offered)) + notes * bool(kept))


def training_gold(snapshot: Snapshot) -> Gold:
    return Gold(snapshot.to_fill("train"), False)


def _with(snapshot: Snapshot, examples: Sequence[Example]) -> Snapshot:
    return Snapshot(snapshot.tables, examples, snapshot.digest)
