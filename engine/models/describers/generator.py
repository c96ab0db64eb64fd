"""A generator as a describing system: it draws candidates, and its selector scores them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from engine.descriptions.description import Description
from engine.descriptions.sampling import Candidates, FreeText, SampledSentence
from engine.models.common.tensors import on_gpu_if_free
from engine.models.generators.folder import load_generator
from engine.models.generators.infusing import FieldInfusing
from engine.models.generators.network import GeneratorNetwork
from engine.models.generators.selector import Selector
from engine.models.generators.words import as_a_sentence
from engine.tables.table import Table
from engine.text.template import without_slot_marks


class Generator(FreeText):
    def __init__(self, network: GeneratorNetwork, selector: Selector | None, name: str, spread: float = 1.0) -> None:
        self.network, self.selector, self.name, self.spread = network.eval(), selector, name, spread

    @classmethod
    def load(cls, folder: Path, name: str) -> Generator:
        """One table is written faster by Field-Infusing than CUDA starts."""
        generator = cls(*load_generator(folder), name)
        generator.network.backbone.prepare_to_describe()
        if not isinstance(generator.network.backbone, FieldInfusing):
            generator._take_gpu()
        return generator

    @property
    def is_on_gpu(self) -> bool:
        return self.network.device.type == "cuda"

    def with_spread(self, spread: float) -> Generator | None:
        return Generator(self.network, self.selector, self.name, spread) if self.network.design.has_latent else None

    def prepare_for_many(self) -> None:
        self._take_gpu()
        if not self.network.design.has_latent:  # whose parts share the base's embeddings, in 32 bits
            self.network.backbone.prepare_for_many()

    def _take_gpu(self) -> None:
        for module in filter(None, (self.network, self.selector)):
            on_gpu_if_free(module)

    def draw(
        self, tables: Sequence[Table], count: int, seeds: Sequence[int], explains: bool = False
    ) -> list[Candidates]:
        writings = self.network.write(tables, count, seeds, explains, self.spread)
        texts = [[as_a_sentence(without_slot_marks(text)) for text in writing.sentences] for writing in writings]
        return [
            Candidates(
                [
                    SampledSentence(Description(text, [], [], self.name), score, confounders)
                    for text, score, confounders in zip(own, scores, writing.confounders, strict=False)
                    if text
                ],
                writing.mediators,
            )
            for own, scores, writing in zip(texts, self.rate(tables, texts), writings, strict=True)
        ]

    def rate(self, tables: Sequence[Table], sentences: Sequence[Sequence[str]]) -> Sequence[Sequence[float | None]]:
        return self.selector.rate(tables, sentences) if self.selector else super().rate(tables, sentences)
