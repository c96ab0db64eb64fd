"""Pretrained models as a generator's base and as its selector's encoder."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from engine.models.common.tensors import length_mask, padded
from engine.models.generators.base import Base, Decoded
from engine.models.generators.layers import mean_of
from engine.models.generators.selector import TextEncoder
from engine.models.generators.words import without_full_stop
from engine.models.pretrained.backbone import PretrainedBackbone
from engine.models.pretrained.families import Ids, Teaching, Texts
from engine.models.pretrained.files import ENCODER, load_all_but_weights, load_pretrained, save_all_but_weights
from engine.models.pretrained.prompts import TEMPLATE_TOKENS, Tokeniser, linearise
from engine.models.pretrained.settings import Settings
from engine.tables.table import Table

# The app's threads share one model. It is [sequences, tokens or 1, width].
_latents: ContextVar[Tensor | None] = ContextVar("latents", default=None)

_MOST_TOKENS, _MOST_ROWS, _MOST_COLUMNS = 254, 20, 24


class _Read(NamedTuple):
    states: Tensor | None
    mask: Tensor | None
    teaching: Teaching | None


class Pretrained(Base):
    """GPT-TabGen, and the same with BART or T5. A latent is added to the input of the decoder's last layer (4.3)."""

    kind = PretrainedBackbone.kind

    def __init__(self, backbone: PretrainedBackbone) -> None:
        super().__init__()
        backbone.hindsight = None  # it serves slots alone
        self.backbone, self.width, self.family = backbone, backbone.width, backbone.family
        self._last_layer().register_forward_pre_hook(_add_latents)

    @classmethod
    def create(cls, sentences: Iterable[Sequence[str]], /, **settings: Any) -> Pretrained:
        return cls(PretrainedBackbone.create([], **settings))

    def save_settings(self, folder: Path) -> dict[str, Any]:
        return self.backbone.save_settings(folder)

    @classmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path) -> Pretrained:
        return cls(PretrainedBackbone.from_settings(settings, folder))

    def prepare_to_train(
        self, device: torch.device, *, bf16: bool = False, int8: bool = False, checkpointing: bool = False
    ) -> None:
        self.backbone.prepare_to_train(device, bf16=bf16, int8=int8, checkpointing=checkpointing)
        self._last_layer().gradient_checkpointing = False  # its second pass would come without the latents

    def finish_training(self) -> None:
        self.backbone.finish_training()

    def prepare_to_describe(self) -> None:
        self.backbone.prepare_to_describe()

    def prepare_for_many(self) -> None:
        self.backbone.prepare_for_many()

    @property
    def is_stored_in_half(self) -> bool:
        return self.backbone.is_stored_in_half

    @property
    def embeddings(self) -> Tensor:
        weights: Tensor = self.backbone.model.get_input_embeddings().weight
        return weights

    def source(self, table: Table) -> list[int]:
        return self.backbone.reader.prompt(table, "plain")

    def target(self, source: list[int], text: str) -> list[int]:
        return self.family.target(text)[:TEMPLATE_TOKENS]

    def entity(self, text: str) -> tuple[list[int], bool]:
        return self.family.target(text), True

    def embed(self, targets: Tensor) -> Tensor:
        return nn.functional.layer_norm(nn.functional.embedding(targets, self.embeddings).float(), (self.width,))

    def length_of(self, table: Table, text: str) -> int:
        return self.backbone.length_of(table, text)

    def collate(self, sources: Ids, targets: Ids = ()) -> tuple[Texts, Teaching | None]:
        return Texts.of(sources), self.family.teaching(sources, targets) if targets else None

    def read(self, batch: tuple[Texts, Teaching | None], needs_states: bool) -> _Read:
        prompts, teaching = batch
        if not needs_states:
            return _Read(None, None, teaching)
        states = nn.functional.layer_norm(self.family.states(prompts).float(), (self.width,))
        return _Read(states, prompts.mask, teaching)

    def decode(self, read: _Read, targets: Tensor, present: Tensor, latents: Tensor | None) -> Decoded:
        assert read.teaching
        with _adding(None if latents is None else _placed(latents, read.teaching)):
            return Decoded(*self.family.scores(read.teaching))

    def write(
        self, sources: Ids, read: _Read, latents: Tensor | None, count: int, generators: Sequence[torch.Generator]
    ) -> list[list[str]]:
        writer = self.backbone.writer
        if latents is not None:
            return [self._greedy(prompt, own) for prompt, own in zip(sources, latents, strict=True)]
        firsts = writer.search(sources, self.backbone.settings.beams)
        return [
            [next(iter(first), ""), *writer.sample(prompt, count - 1, generator)]
            for prompt, first, generator in zip(sources, firsts, generators, strict=True)
        ]

    def _greedy(self, prompt: list[int], latents: Tensor) -> list[str]:
        start = self.family.start(prompt)
        with _adding(latents[:, None]):
            return self.backbone.writer.greedy(start, len(latents))

    def _last_layer(self) -> Any:
        model = self.backbone.model
        decoder = model.get_decoder() if model.config.is_encoder_decoder else model.base_model
        return next(child for child in decoder.children() if isinstance(child, nn.ModuleList))[-1]


def _placed(latents: Tensor, teaching: Teaching) -> Tensor:
    """GPT-2's table is read without them, as it is when writing."""
    if teaching.prompts:
        return latents[:, None]
    is_writing = latents.new_zeros(teaching.given.numel()).index_fill(0, teaching.places, 1)
    return latents[:, None] * is_writing.view(*teaching.given.shape, 1)


@contextmanager
def _adding(latents: Tensor | None) -> Iterator[None]:
    token = _latents.set(latents)
    try:
        yield
    finally:
        _latents.reset(token)


def _add_latents(_layer: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...] | None:
    latents = _latents.get()
    return None if latents is None else (arguments[0] + latents.to(arguments[0].dtype), *arguments[1:])


class HubEncoder(TextEncoder):
    """For the selector. The paper's is BERT."""

    def __init__(self, name: str, model: Any, tokeniser: Tokeniser) -> None:
        super().__init__()
        self.name, self.model, self.tokeniser, self.width = name, model, tokeniser, model.config.hidden_size

    @classmethod
    def create(cls, name: str) -> HubEncoder:
        return cls(name, *load_pretrained(Settings(name), ENCODER))

    @classmethod
    def load(cls, name: str, folder: Path) -> HubEncoder:
        return cls(name, *load_all_but_weights(folder, ENCODER))

    def table(self, table: Table) -> list[int]:
        columns, rows = range(min(len(table.columns), _MOST_COLUMNS)), range(min(table.row_count, _MOST_ROWS))
        return self._ids(linearise(table, columns, rows).text)

    def sentence(self, table: Table, text: str) -> list[int]:
        return self._ids(without_full_stop(text).lower())

    def forward(self, texts: Sequence[list[int]]) -> Tensor:
        mask = length_mask([len(ids) for ids in texts], self.model.device)
        found = self.model(input_ids=padded(texts, self.model.device), attention_mask=mask.long())
        return mean_of(found.last_hidden_state, mask)

    def save(self, folder: Path) -> None:
        save_all_but_weights(self.model, self.tokeniser, folder)

    def _ids(self, text: str) -> list[int]:
        return self.tokeniser.opening + self.tokeniser.encode(text).ids[:_MOST_TOKENS] + self.tokeniser.closing
