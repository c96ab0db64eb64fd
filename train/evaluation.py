"""What a model predicts for known templates."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from engine.description import Description
from engine.language.choices import opened
from engine.language.parser import parse
from engine.models.decoding import fill_templates
from engine.models.network import SortieNetwork
from engine.training_data import Snapshot

_MOST_COMPARED = 200


def predictions(network: SortieNetwork, snapshot: Snapshot) -> list[Description]:
    network.eval()
    return [
        fill_templates(network, snapshot.tables[example.table_id], [example.template], Random(0), 4, "sortie")[
            0
        ].description
        for example in snapshot.examples[:_MOST_COMPARED]
    ]


def same_programmes(predicted: Description, gold: Mapping[str, str]) -> bool:
    """Which row a free choice falls on is chance, so it does not count."""
    return all(
        slot.programme and opened(parse(slot.programme)) == opened(parse(gold[slot.name])) for slot in predicted.slots
    )


def compare_on_corrections(
    corrections: Snapshot, before: Sequence[Description], after: Sequence[Description]
) -> list[dict[str, Any]]:
    return [
        {
            "template": example.template,
            "gold": dict(example.suites[0]),
            **{
                moment: {
                    "text": found.text,
                    "programmes": found.programmes,
                    "agrees": same_programmes(found, example.suites[0]),
                }
                for moment, found in (("before", old), ("after", new))
            },
        }
        for example, old, new in zip(corrections.examples, before, after, strict=False)
    ]
