"""A base with DCVED's latents on it, or some of them, or none. Equations are those of Chen et al. (2021)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.common.tensors import bf16_if, full_precision, moved, padded
from engine.models.generators.base import Base
from engine.models.generators.design import COARSE_TO_FINE, CVAE, Design
from engine.models.generators.layers import encoder, mean_of
from engine.models.generators.words import SEPARATOR_MARK
from engine.tables.table import Table

_POSITIONS = 128
_SPELLING_WIDTH = 128

_ENTITY_TOKENS = 5
_ENTITIES_RANKED, _ENTITIES_NAMED = 60, 3


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()

    def divergence(self) -> Tensor:
        """KL from the prior N(0, I), in nats."""
        return (self.mean**2 + self.log_variance.exp() - 1 - self.log_variance).sum(-1) / 2


class Posterior(nn.Module):
    """q(z_c | y), Eq. 11. A CVAE's is q(z | x, y), so it `sees_table`."""

    def __init__(self, width: int, latent: int, sees_table: bool) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(_POSITIONS, width) * 0.3)
        self.encoder = encoder(width, 2, 0.1)
        self.moments = nn.Linear(width * (1 + sees_table), 2 * latent)

    def forward(self, embedded: Tensor, present: Tensor, table: Tensor | None) -> Gaussian:
        states = self.encoder(embedded + self.positions[: embedded.shape[1]], src_key_padding_mask=~present)
        pooled = mean_of(states, present)
        mean, log_variance = self.moments(pooled if table is None else torch.cat([pooled, table], -1)).chunk(2, -1)
        return Gaussian(mean.float(), log_variance.float().clamp(-8, 4))


class Entities(NamedTuple):
    tokens: Tensor  # [entities, tokens], and -1 after the end
    owners: Tensor  # [entities]: the place of each one's latent

    @classmethod
    def of(cls, lists: Sequence[Sequence[list[int]]]) -> "Entities":
        """A batch with none gets one of no tokens."""
        owners = np.repeat(np.arange(len(lists)), [len(own) for own in lists]).tolist() or [0]
        return cls(padded([ids for own in lists for ids in own] or [[]], fill=-1), torch.tensor(owners))


class Speller(nn.Module):
    """Spells entities from a latent (Eqs. 9 and 10)."""

    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.begin = nn.Linear(latent, _SPELLING_WIDTH)
        self.words = nn.Linear(width, _SPELLING_WIDTH)
        self.gru = nn.GRU(_SPELLING_WIDTH, _SPELLING_WIDTH, batch_first=True)
        self.out = nn.Linear(_SPELLING_WIDTH, width)

    def forward(self, latents: Tensor, entities: Entities, embeddings: Tensor) -> Tensor:
        """[entities]: negative log-likelihoods. Tokens are scored against the base's own `embeddings`."""
        tokens, given = entities.tokens.clamp(min=0), self.begin(latents).index_select(0, entities.owners)[:, None]
        before = nn.functional.layer_norm(nn.functional.embedding(tokens[:, :-1], embeddings), embeddings.shape[1:])
        inputs = nn.functional.pad(self.words(before), (0, 0, 1, 0)) + given
        with full_precision(inputs.device):
            states = self.gru(inputs.float())[0]
        logits = nn.functional.linear(self.out(states + given), embeddings).float()
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten(), reduction="none")
        return (losses.view_as(tokens) * (entities.tokens >= 0)).sum(1)


class Pair(NamedTuple):
    """A table and a sentence, as tokens."""

    source: Any
    target: list[int]
    mediators: Sequence[list[int]]
    confounders: Sequence[list[int]]


class PairBatch(NamedTuple):
    inputs: Any  # as the base collates them
    targets: Tensor  # padded with -1
    mediators: Entities
    confounders: Entities


class Terms(NamedTuple):
    """Of Eq. 8, each [pairs] and in nats, and the tokens that were predicted."""

    sentence: Tensor
    divergence: Tensor
    mediators: Tensor
    confounders: Tensor
    right: Tensor


class Writing(NamedTuple):
    sentences: list[str]
    # The table's entities that z_m finds likeliest, and those of each sentence's z_c.
    mediators: list[str]
    confounders: list[list[str]]


class GeneratorNetwork(nn.Module):
    def __init__(self, backbone: Base, design: Design) -> None:
        super().__init__()
        self.backbone, self.design, width = backbone, design, backbone.width
        self.bf16 = False
        self.posterior = Posterior(width, design.latent, design.system == CVAE) if design.has_latent else None
        self.mediator = nn.Sequential(nn.Linear(width, width), nn.Tanh()) if design.has_mediator else None
        self.mediator_speller = Speller(width, width) if design.has_mediator else None
        self.confounder_speller = Speller(design.latent, width) if design.predicts_confounders else None
        self.join = nn.Linear(design.latent + width * design.has_mediator, width) if design.has_latent else None

    @property
    def device(self) -> torch.device:
        return self.backbone.embeddings.device

    def pair(
        self, table: Table, sentence: str, template: str, mediators: Sequence[str], confounders: Sequence[str]
    ) -> Pair:
        source, design = self.backbone.source(table), self.design
        text = f"{template} {SEPARATOR_MARK} {sentence}" if design.system == COARSE_TO_FINE else sentence
        return Pair(
            source,
            self.backbone.target(source, text),
            [self.backbone.entity(entity)[0][:_ENTITY_TOKENS] for entity in mediators if design.has_mediator],
            [self.backbone.entity(entity)[0][:_ENTITY_TOKENS] for entity in confounders if design.predicts_confounders],
        )

    def collate(self, pairs: Sequence[Pair]) -> PairBatch:
        sources, targets, mediators, confounders = zip(*pairs, strict=True)
        inputs = self.backbone.collate(sources, targets)
        return PairBatch(inputs, padded(targets, fill=-1), Entities.of(mediators), Entities.of(confounders))

    def terms(self, pairs: PairBatch) -> Terms:
        inputs, targets, mediators, confounders = pairs
        present, targets = targets >= 0, targets.clamp(min=0)
        nothing = torch.zeros(len(targets), device=self.device)

        def spelt(speller: Speller | None, latents: Tensor | None, entities: Entities) -> Tensor:
            if speller is None:
                return nothing
            return nothing.index_add(0, entities.owners, speller(latents, entities, self.backbone.embeddings))

        with bf16_if(self.bf16, self.device):
            read = self.backbone.read(inputs, self.design.has_mediator or self.design.system == CVAE)
            z_m, z_c, divergence = self._z_m(read), None, nothing
            if self.posterior:
                table = mean_of(read.states, read.mask) if self.design.system == CVAE else None
                posterior = self.posterior(self.backbone.embed(targets), present, table)
                z_c, divergence = posterior.sample(), posterior.divergence()
            losses, right = self.backbone.decode(read, targets, present, self._joined(z_m, z_c))
            return Terms(
                losses,
                divergence,
                spelt(self.mediator_speller, z_m, mediators),
                spelt(self.confounder_speller, z_c, confounders),
                right,
            )

    @torch.inference_mode()
    def write(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool, spread: float = 1.0
    ) -> list[Writing]:
        """Each sentence's z_c is from the prior (4.4), times `spread`. Entities are predicted if it `explains`."""
        generators = [torch.Generator().manual_seed(seed % 2**63) for seed in seeds]
        sources = [self.backbone.source(table) for table in tables]
        read = self.backbone.read(moved(self.backbone.collate(sources), self.device), self.design.has_mediator)
        z_m, z_c = self._z_m(read), None
        if self.design.has_latent:
            z_c = torch.stack([torch.randn(count, self.design.latent, generator=own) for own in generators])
            z_c = spread * z_c.to(self.device)
        latents = self._joined(None if z_m is None else z_m[:, None].expand(-1, count, -1), z_c)
        found = []
        for at, texts in enumerate(self.backbone.write(sources, read, latents, count, generators)):
            entities = self._entities(tables[at]) if explains else {}
            (mediators,) = self._likeliest(self.mediator_speller, None if z_m is None else z_m[at, None], entities, 1)
            confounders = self._likeliest(self.confounder_speller, None if z_c is None else z_c[at], entities, count)
            sentences = [text.rpartition(SEPARATOR_MARK)[2].strip() for text in texts]
            found.append(Writing(sentences, mediators, confounders))
        return found

    def _z_m(self, read: Any) -> Tensor | None:
        return mean_of(self.mediator(read.states), read.mask).float() if self.mediator else None

    def _joined(self, z_m: Tensor | None, z_c: Tensor | None) -> Tensor | None:
        if self.join is None or z_c is None:
            return None
        joined: Tensor = self.join(z_c if z_m is None else torch.cat([z_m, z_c], -1))
        return joined

    def _entities(self, table: Table) -> dict[str, list[int]]:
        """The first cells that the base can spell."""
        rows = range(min(table.row_count, _ENTITIES_RANKED))
        cells = dict.fromkeys(column.texts[row][:100] for row in rows for column in table.columns[:24])
        spelt = ((cell, self.backbone.entity(cell)) for cell in cells if any(map(str.isalnum, cell)))
        return dict([(cell, ids[:_ENTITY_TOKENS]) for cell, (ids, is_known) in spelt if is_known][:_ENTITIES_RANKED])

    def _likeliest(
        self, speller: Speller | None, latents: Tensor | None, entities: dict[str, list[int]], count: int
    ) -> list[list[str]]:
        """For each latent, by the mean log-likelihood of a token."""
        if speller is None or latents is None or not entities:
            return [[] for _ in range(count)]
        own, names, found = moved(Entities.of([list(entities.values())]), self.device), list(entities), []
        for latent in latents:
            losses = speller(latent[None], own, self.backbone.embeddings) / (own.tokens >= 0).sum(1)
            found.append([names[at] for at in losses.argsort(stable=True)[:_ENTITIES_NAMED].tolist()])
        return found
