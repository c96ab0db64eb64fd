"""The compact backbone: its encoder and its writer behind the common interface."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from engine.models.common.backbone import STYLES, Backbone, Encoding
from engine.models.common.scene import Scene
from engine.models.common.tensors import length_mask, moved, padded
from engine.models.compact.encoder import Columns, Encoder, Phrases, SceneBatch, TableBatch, cell_words
from engine.models.compact.vocabulary import TITLE, Pointer, TemplateToken, Vocabulary, render, template_tokens
from engine.models.compact.writer import MAX_TOKENS, Writer
from engine.profile.naming.headers import headers
from engine.tables.table import Table

_VOCABULARY_FILE = "vocabulary.json"


class _Templates(NamedTuple):
    tables: TableBatch
    styles: Tensor
    targets: Tensor
    present: Tensor


class CompactBackbone(Backbone):
    kind = "compact"

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int, writer_width: int) -> None:
        super().__init__()
        self.width = width
        self.vocabulary = vocabulary
        self.sizes = {"width": width, "layers": layers, "writer_width": writer_width}
        self.encoder = Encoder(vocabulary, width, layers)
        self.writer = Writer(len(vocabulary.outputs), len(vocabulary.styles), width, writer_width)

    @classmethod
    def create(cls, scenes: Iterable[tuple[Scene, bool]], /, **settings: Any) -> CompactBackbone:
        return cls(Vocabulary.build(scenes, settings.pop("words"), settings.pop("outputs")), **settings)

    def collate_scenes(self, scenes: Sequence[Scene]) -> SceneBatch:
        return self.encoder.collate(scenes)

    def read(self, scenes: SceneBatch) -> Encoding:
        return self.encoder.read(scenes)

    def collate_entities(self, texts: Sequence[str]) -> Phrases:
        return self.encoder.phrases([cell_words(text) for text in texts])

    def embed(self, entities: Phrases) -> Tensor:
        return self.encoder.pool(entities, dropout=0.5)

    def length_of(self, table: Table, text: str) -> int:
        return text.count(" ") + len(table.columns)

    def can_write(self, scene: Scene) -> bool:
        tokens = template_tokens(scene)
        known = all(isinstance(token, Pointer) or token in self.vocabulary.output_ids for token in tokens)
        return known and len(tokens) <= MAX_TOKENS

    def collate_templates(self, scenes: Sequence[Scene], styles: Sequence[str]) -> _Templates:
        targets = [[self._id(token) for token in template_tokens(scene)] for scene in scenes]
        numbers, present = (
            torch.tensor(list(map(self.styles.index, styles))),
            length_mask([len(ids) for ids in targets]),
        )
        return _Templates(self.encoder.collate_tables(scenes), numbers, padded(targets), present)

    def losses(self, templates: _Templates) -> Tensor:
        tables, styles, targets, present = templates
        return self.writer.losses(self.encoder.read_table(tables), styles, targets, present)

    def search_templates(self, tables: Sequence[Table], beams: int, style: str) -> list[list[str]]:
        found = []
        for scene in (Scene.of(table, "") for table in tables):
            drafts = self.writer.search(self._read_tables([scene]), self._styles([style]), self._allowed(scene), beams)
            found.append([self._written(draft, scene) for draft in drafts])
        return found

    def sample_templates(self, table: Table, styles: Sequence[str], generator: torch.Generator) -> list[str]:
        scene = Scene.of(table, "")
        drafts = self.writer.sample(self._read_tables([scene]), self._styles(styles), self._allowed(scene), generator)
        return [self._written(draft, scene) for draft in drafts if draft]

    def sample_for(self, tables: Sequence[Table], styles: Sequence[str], generator: torch.Generator) -> list[str]:
        scenes = [Scene.of(table, "") for table in tables]
        allowed = torch.nn.utils.rnn.pad_sequence(list(map(self._allowed, scenes)), batch_first=True)
        # A finding has few right wordings, so the unlikely words are slips.
        drafts = self.writer.sample(self._read_tables(scenes), self._styles(styles), allowed, generator, top_p=0.5)
        return [self._written(own, scene) if own else "" for own, scene in zip(drafts, scenes, strict=True)]

    @property
    def styles(self) -> Sequence[str]:
        return self.vocabulary.styles

    def learn_styles(self, scenes: Iterable[tuple[Scene, str]]) -> None:
        self.vocabulary.extend(scenes)
        self.writer.grow(len(self.vocabulary.outputs), len(self.styles))
        if len(self.styles) > len(STYLES):
            self.encoder.read_plan_features()

    def save_settings(self, folder: Path) -> dict[str, Any]:
        words = {"words": self.vocabulary.words, "outputs": self.vocabulary.outputs, "styles": self.styles}
        (folder / _VOCABULARY_FILE).write_text(json.dumps(words), encoding="utf-8")
        return dict(self.sizes)

    @classmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path) -> CompactBackbone:
        return cls(Vocabulary(**json.loads((folder / _VOCABULARY_FILE).read_text(encoding="utf-8"))), **settings)

    def _read_tables(self, scenes: Sequence[Scene]) -> Columns:
        return self.encoder.read_table(moved(self.encoder.collate_tables(scenes), self.encoder.device))

    def _styles(self, styles: Sequence[str]) -> Tensor:
        return torch.tensor([self.styles.index(style) for style in styles], device=self.encoder.device)

    def _id(self, token: TemplateToken) -> int:
        if isinstance(token, Pointer):
            return len(self.vocabulary.outputs) + 2 * token.column + token.plural
        return self.vocabulary.output_ids[token]

    def _allowed(self, scene: Scene) -> Tensor:
        """Everything but a title that the table lacks, and headers with no spoken or plural form."""
        allowed = [word != TITLE or bool(scene.table.title) for word in self.vocabulary.outputs]
        for position in scene.columns:
            form = headers(scene.table)[position].form
            allowed += [form != "unspeakable", form == "noun"]
        return torch.tensor(allowed, device=self.encoder.device)

    def _written(self, draft: list[int], scene: Scene) -> str:
        words = self.vocabulary.outputs
        tokens: list[TemplateToken] = [
            words[at] if at < len(words) else Pointer((at - len(words)) // 2, (at - len(words)) % 2 == 1)
            for at in draft[:-1]
        ]
        return render(tokens, scene.table, scene.columns)
