"""Trains the scorer of cells' paths on HiTab's tables: python -m train.reader.paths DATA FILE"""

import argparse
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

import torch
from safetensors.numpy import save_file

from engine.errors import SortieError
from engine.models.reader.folder import Settings, new_network
from engine.reader.scenes.terms import Floats, Scene, Vectors, scene_of
from engine.reader.tiers.paths import Evidence, evidence_for, grid_of
from train.datasets.hitab import Place, raw_tables, samples_by_table, table_from
from train.reader.lessons import Unteachable
from train.reader.published.hierarchies import Quotation, quoted_cells, with_figures, written_sentences

Example = tuple[Evidence, Place]
_OF_PEOPLE = 2
_SCORERS, _WIDTH, _STEPS, _RATE, _DECAY = 2, 32, 200, 0.05, 0.0003


def examples(data: Path, left_out: Collection[str], vectors: Vectors) -> Iterator[Example]:
    """People's sentences are fewer than the model-written ones, so each counts several times."""
    samples, sentences, random = (
        samples_by_table(data / "hitab" / "dev_samples.jsonl.gz"),
        written_sentences(),
        Random(0),
    )
    names = {*samples, *sentences}.difference(left_out)
    for raw in (own for own in raw_tables(data / "hitab" / "tables.zip") if own["id"] in names):
        with suppress(SortieError):
            table = table_from(raw)
            for sample in samples.get(raw["id"], ()):
                scene = scene_of(table, sample["sub_sentence"], vectors)
                yield from examples_in(scene, quoted_cells(scene, sample)) * _OF_PEOPLE
            for sentence in sentences.get(raw["id"], ()):
                with suppress(Unteachable):
                    yield from examples_in(*with_figures(table, sentence, vectors, random))


def examples_in(scene: Scene, quotations: Iterable[Quotation]) -> list[Example]:
    grid = grid_of(scene.table)
    found = [(evidence_for(scene, literal, grid), cell) for literal, cell in quotations] if grid else []
    return [(evidence, cell) for evidence, cell in found if evidence.is_figure[cell]]


def fitted(taught: Sequence[Example]) -> dict[str, Floats]:
    """The weights, as `cell_shares` takes them. All the examples are one batch, and only cells with figures count."""
    torch.manual_seed(0)
    bearings = [own for evidence, _ in taught for own in evidence[:2]]
    labels, paths = (torch.cat([torch.from_numpy(own[part]) for own in bearings]) for part in (0, 1))
    axes = torch.cat([torch.full((len(own.labels),), at % 2) for at, own in enumerate(bearings)])
    members, cells, places, owners, right = [], [], [], [], []
    start = torch.zeros(2, dtype=torch.long)
    for at, (evidence, cell) in enumerate(taught):
        firsts = []
        for own in evidence[:2]:
            members.append(torch.from_numpy(own.members).nonzero() + start)
            firsts.append(int(start[0]))
            start = start + torch.tensor(own.members.shape)
        filled = torch.from_numpy(evidence.is_figure).nonzero()
        cells.append(torch.from_numpy(evidence.cells[evidence.is_figure]))
        places.append(filled + torch.tensor(firsts))
        owners.append(torch.full((len(filled),), at))
        right.append((filled == torch.tensor(cell)).all(1))
    on_path, label = torch.cat(members).T
    (row, column), owner, is_right, of_cells = torch.cat(places).T, *map(torch.cat, (owners, right, cells))
    weights = {
        "hidden": torch.randn(_SCORERS, labels.shape[1], _WIDTH) / 5,
        "bias": torch.zeros(_SCORERS, 2, _WIDTH),
        "labels": torch.zeros(_SCORERS, _WIDTH + labels.shape[1], 1),
        "paths": torch.zeros(_SCORERS, paths.shape[1], 1),
        "cells": torch.zeros(of_cells.shape[1], _SCORERS),
    }
    optimiser = torch.optim.Adam([own.requires_grad_() for own in weights.values()], _RATE)
    for _ in range(_STEPS):
        hidden = (labels @ weights["hidden"] + weights["bias"][:, axes]).tanh()
        each = (hidden @ weights["labels"][:, :_WIDTH] + labels @ weights["labels"][:, _WIDTH:])[..., 0].T
        by_path = (paths @ weights["paths"])[..., 0].T.index_add(0, on_path, each[label])
        scores = by_path[row] + by_path[column] + of_cells @ weights["cells"]
        shares = (scores - scores[is_right][owner]).clamp(max=50).exp()
        loss = torch.zeros(len(taught), _SCORERS).index_add(0, owner, shares).log().mean(0).sum()
        optimiser.zero_grad()
        torch.autograd.backward(loss + _DECAY * sum(own.square().sum() for own in weights.values()))
        optimiser.step()
    return {name: own.detach().numpy() for name, own in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser("python -m train.reader.paths", description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with hitab/")
    parser.add_argument("file", type=Path, help="for the weights")
    parser.add_argument("--leave-out", type=Path, help="a folder whose files are named for HiTab tables to leave out")
    given = parser.parse_args()
    left_out = {own.stem for own in given.leave_out.iterdir()} if given.leave_out else set()
    save_file(fitted(list(examples(given.data, left_out, new_network(Settings()).backbone.vectors))), given.file)


if __name__ == "__main__":
    main()
