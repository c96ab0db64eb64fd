"""What DCVED needs from the encoder and decoder beneath it (4.3)."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from engine.models.common.backbone import Trainable
from engine.tables.table import Table


class Memory(NamedTuple):
    states: Tensor  # [tables, tokens, width]: the paper's H^x
    mask: Tensor


class Decoded(NamedTuple):
    losses: Tensor  # [sentences]: negative log-likelihoods
    right: Tensor  # [sentences]: the tokens that were the likeliest, given those before them


class Base(Trainable):
    """A `source` is one table as the base has prepared it."""

    @classmethod
    @abstractmethod
    def create(cls, sentences: Iterable[Sequence[str]], /, **settings: Any) -> Base:
        """A new one from a recipe's settings. The training sentences come table by table."""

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
