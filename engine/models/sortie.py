"""SORTIE as a describing system: write templates, fill them, and select."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

import torch

from engine.description import Description
from engine.errors import SortieError
from engine.models.backbone import Written
from engine.models.decoding import fill_templates
from engine.models.folder import load_network
from engine.models.network import SortieNetwork
from engine.selection import Proposal, select
from engine.tables.table import Table
from engine.text.template import Template

BEAMS = 5
_SAMPLES_A_DESCRIPTION = 10
_ROUNDS = 3
_FILLED_AT_ONCE = 64


class Sortie:
    def __init__(self, network: SortieNetwork, name: str) -> None:
        self.network = network.eval()
        self.name = name

    @classmethod
    def load(cls, folder: Path, name: str) -> Sortie:
        return cls(load_network(folder)[0], name)

    def fill(self, table: Table, template: Template, seed: int) -> Description:
        return fill_templates(self.network, table, [template.text], Random(seed), BEAMS, self.name)[0].description

    @torch.inference_mode()
    def describe(self, table: Table, count: int, seed: int) -> list[Description]:
        backbone, random = self.network.backbone, Random(seed)
        generator = torch.Generator().manual_seed(seed % 2**63)
        written = backbone.search_templates(table, BEAMS, "plain")
        proposals: list[Proposal] = []
        for _ in range(_ROUNDS):
            written += backbone.sample_templates(table, ["plain"] * (_SAMPLES_A_DESCRIPTION * max(count, 4)), generator)
            proposals += self._propose(table, written, random)
            chosen, written = select(proposals, table, count), []
            if len(chosen) == count:
                break
        return chosen

    def _propose(self, table: Table, written: Sequence[Written], random: Random) -> list[Proposal]:
        likelihoods = {}
        for template, log_probability in written:
            with suppress(SortieError):  # one with no slot, or too long
                likelihoods[Template.parse(template).text] = log_probability
        templates = list(likelihoods)
        # The model's own template is worth nothing if its likeliest programme fails, so there is no second try.
        return [
            Proposal(description, awkwardness, likelihoods[description.template])
            for start in range(0, len(templates), _FILLED_AT_ONCE)
            for description, awkwardness in fill_templates(
                self.network, table, templates[start : start + _FILLED_AT_ONCE], random, 1, self.name
            )
        ]
