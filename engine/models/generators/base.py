"""What DCVED needs from the encoder and decoder beneath it (4.3)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from engine.tables.table import Table


class Memory(NamedTuple):
    states: Tensor  # [tables, tokens, width]: the paper's H^x
    mask: Tensor


class Decoded(NamedTuple):
    losses: Tensor  # [sentences]: negative log-likelihoods
    right: Tensor  # [sentences]: the tokens that were the likeliest, given those before them


class Base(nn.Module, ABC):
    """A `source` is one table as the base has prepared it."""

    kind: str
    width: int

    @classmethod
    @abstractmethod
    def create(cls, sentences: Iterable[Sequence[str]], /, **settings: Any) -> Base:
        """A new one from a recipe's settings. The training sentences come table by table."""

    @abstractmethod
    def save_settings(self, folder: Path) -> dict[str, Any]:
        """Writes all but the weights, and returns what `from_settings` needs besides."""

    @classmethod
    @abstractmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path) -> Base:
        """The same network, with untrained weights."""

    @property
    @abstractmethod
    def embeddings(self) -> Tensor:
        """[tokens, width]"""

    @abstractmethod
    def source(self, table: Table) -> Any: ...

    @abstractmethod
    def target(self, source: Any, text: str) -> list[int]:
        """The tokens to write, with their end."""

    @abstractmethod
    def entity(self, text: str) -> tuple[list[int], bool]:
        """Rows of `embeddings`, with an end, and whether they spell the text out."""

    @abstractmethod
    def embed(self, targets: Tensor) -> Tensor:
        """The paper's E^y."""

    @abstractmethod
    def collate(self, sources: Sequence[Any], targets: Sequence[list[int]] = ()) -> Any:
        """Needs no device. Without `targets` it is for writing."""

    @abstractmethod
    def read(self, batch: Any, needs_states: bool) -> Any:
        """Has `Memory`'s attributes if `needs_states`."""

    @abstractmethod
    def decode(self, read: Any, targets: Tensor, present: Tensor, latents: Tensor | None) -> Decoded:
        """`latents` is [tables, width]."""

    @abstractmethod
    def write(
        self,
        sources: Sequence[Any],
        read: Any,
        latents: Tensor | None,
        count: int,
        generators: Sequence[torch.Generator],
    ) -> list[list[str]]:
        """`count` texts for each table. With `latents` [tables, count, width] each is greedy.

        Without them the first is greedy, and the others are sampled.
        """

    @property
    def is_stored_in_half(self) -> bool:
        """Whether 16 bits are enough for the weights that it saves."""
        return True

    def prepare_to_describe(self) -> None:
        """It will be neither trained nor saved."""

    def prepare_for_many(self) -> None:
        """Trades the last digits of its scores for speed, where it can."""

    def length_of(self, table: Table, sentence: str) -> int:
        """Roughly, in any unit. Examples of like length are batched together."""
        return table.row_count * len(table.columns)

    def suit_bf16(self, device: torch.device) -> None:
        """From now on it runs under bf16's autocast, on this device."""

    def suit_int8(self) -> None:
        """Frozen weights, if it has any, are to be multiplied as integers in training."""

    def checkpoint_gradients(self) -> None:
        """From now on, trades time for memory where it can."""

    def finish_training(self) -> None:
        """Folds in whatever was attached only for training, before the model is saved."""
