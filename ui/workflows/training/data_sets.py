"""What the Data page and `sortie data` say of the data sets."""

from pathlib import Path
from typing import Any

from rich.filesize import decimal

from train.datasets import DATA_SETS, SPLITS, at_hand
from train.datasets.catalogue import Publication
from train.datasets.fetching import held_files


def overview(publication: Publication, data: Path) -> dict[str, Any]:
    """`at_hand` has the splits in the folder, for each data set of the publication that has any."""
    present = {split: at_hand(data, split) for split in SPLITS}
    splits = {
        name: [split for split in SPLITS if name in present[split]]
        for name, known in DATA_SETS.items()
        if known.publication is publication
    } or {publication.name: ["train"] if held_files(publication, data) else []}
    return {
        "name": publication.name,
        "title": publication.title,
        "credit": publication.credit,
        "source": publication.address,
        "commit": publication.commit,
        "licence": publication.licence,
        "terms": publication.terms,
        "at_hand": {name: found for name, found in splits.items() if found},
        "bytes": sum(path.stat().st_size for path in held_files(publication, data)),
    }


def holding(answer: dict[str, Any]) -> list[str]:
    return [f"{name}: {', '.join(splits)}" for name, splits in answer["at_hand"].items()]


def licence_of(publication: Publication) -> str:
    return f"Licence: {publication.licence}. {publication.terms}".strip()


def progress_of(stage: str, done: int, total: int | None) -> str:
    if stage == "Downloading":
        return f"{stage}: {decimal(done)}" + (f" of {decimal(total)}" if total else "")
    return f"{stage}: {done} of {total} files"
