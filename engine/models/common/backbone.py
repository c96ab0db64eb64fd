"""What the scheduler and the programmer need from a language model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from engine.models.common.scene import Scene
from engine.phrasebook.grammar.book import LOGIC_TYPES
from engine.tables.table import Table


class Encoding(NamedTuple):
    states: Tensor  # [scenes, tokens, width]: the paper's H
    mask: Tensor  # [scenes, tokens], true where there is a token
    slots: Tensor  # [scenes, slots, width]
    operands: Tensor  # [scenes, operands, width]


# What a template is written to be: of any kind, in a data set's manner (LogicNLG is lemmatised, and Logic2Text is
# long-winded), or of one logic type. Weights depend on the order.
STYLES = ("plain", "logic2text", "logicnlg", *LOGIC_TYPES)


class Trainable(nn.Module, ABC):
    """What training, saving and loading ask of SORTIE's backbone and of a generator's alike."""

    kind: str
    width: int

    @property
    def is_stored_in_half(self) -> bool:
        """Whether 16 bits are enough for the weights that it saves."""
        return True

    @abstractmethod
    def save_settings(self, folder: Path) -> dict[str, Any]:
        """Writes all but the weights, and returns what `from_settings` needs besides."""

    @classmethod
    @abstractmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path) -> Self:
        """The same network, with untrained weights."""

    def prepare_to_train(
        self, device: torch.device, *, bf16: bool = False, int8: bool = False, checkpointing: bool = False
    ) -> None:
        """Where it can: under bf16's autocast, with frozen weights as integers, and trading time for memory."""

    def finish_training(self) -> None:
        """Folds in whatever was attached only for training, before the model is saved."""

    def prepare_to_describe(self) -> None:
        """It will be neither trained nor saved."""

    def prepare_for_many(self) -> None:
        """Trades the last digits of its scores for speed, where it can."""

    def length_of(self, table: Table, text: str) -> int:
        """Roughly how long its input is, in any unit. Examples of like length are batched together."""
        return table.row_count * len(table.columns)


class Backbone(Trainable):
    @classmethod
    @abstractmethod
    def create(cls, scenes: Iterable[tuple[Scene, bool]], /, **settings: Any) -> Backbone:
        """A new one from a recipe's settings. Each training scene comes with whether its template is to be written."""

    # Each of these three pairs is cut in two, so that a loader can do the first half, which needs no device.

    @abstractmethod
    def collate_scenes(self, scenes: Sequence[Scene]) -> Any: ...

    @abstractmethod
    def read(self, scenes: Any) -> Encoding:
        """Reads each table together with its template."""

    @abstractmethod
    def collate_entities(self, texts: Sequence[str]) -> Any: ...

    @abstractmethod
    def embed(self, entities: Any) -> Tensor:
        """[texts, width]: the mean of each text's word embeddings (B.2)."""

    @abstractmethod
    def collate_templates(self, scenes: Sequence[Scene], styles: Sequence[str]) -> Any: ...

    @abstractmethod
    def losses(self, templates: Any) -> Tensor:
        """[scenes]: each template's negative log-likelihood given the table, on the scale of one token's."""

    @abstractmethod
    def search_templates(self, tables: Sequence[Table], beams: int, style: str) -> list[list[str]]:
        """Each table's likeliest templates, by beam search."""

    @abstractmethod
    def sample_templates(self, table: Table, styles: Sequence[str], generator: torch.Generator) -> list[str]:
        """Up to one template for each entry of `styles`."""

    @property
    def styles(self) -> Sequence[str]:
        """Those that it can be asked for. One that has learnt plans has a style for each kind of finding."""
        return STYLES

    def learn_styles(self, scenes: Iterable[tuple[Scene, str]]) -> None:  # noqa: B027
        """Makes room for these further styles and their templates' words, if it can."""

    def sample_for(self, tables: Sequence[Table], styles: Sequence[str], generator: torch.Generator) -> list[str]:
        """A template for each table in its style. It is empty where none came."""
        found = (self.sample_templates(table, [style], generator) for table, style in zip(tables, styles, strict=True))
        return [own[0] if own else "" for own in found]

    def can_write(self, scene: Scene) -> bool:
        """Whether the template is one that this backbone could produce."""
        return True
