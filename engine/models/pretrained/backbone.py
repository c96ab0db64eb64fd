"""A pretrained language model behind the common interface."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from engine.errors import SortieError, Span
from engine.models.common.backbone import Backbone, Encoding
from engine.models.common.scene import Scene
from engine.models.common.tensors import has_bf16, has_vnni, length_mask, padded, take
from engine.models.pretrained.adapters import Adapted, IntegerLinear, attach_adapters, merge_adapters
from engine.models.pretrained.families import LENGTH_STEP, Decoder, EncoderDecoder, Teaching, Texts
from engine.models.pretrained.files import load_all_but_weights, load_pretrained, save_all_but_weights
from engine.models.pretrained.prompts import LONGEST_CELL, TEMPLATE_TOKENS, Reader, Tokeniser
from engine.models.pretrained.settings import Settings
from engine.models.pretrained.writer import Writer
from engine.tables.table import Table
from engine.text.template import MAX_CHARACTERS

# The version of the input's wording and of the scaling of states, on which saved weights depend.
LAYOUT = 2
_FOLDER = "backbone"
_TOKENS_AT_ONCE = 4096
# A template's own length would not do as the divisor: the writer would learn to prefer short ones.
_TYPICAL_TOKENS = 16
# T5's positions are relative and so have no end, but memory has.
_POSITIONS_PAST_THE_CONTEXT = 1024

# These names work in every transformers 5, and a user can do nothing about the warning.
warnings.filterwarnings("ignore", "`(past_key_values|gradient_checkpointing_enable)` is deprecated", FutureWarning)


class _Scenes(NamedTuple):
    # An input that recurs is read only once, so each scene has its row among them.
    texts: Texts
    rows: Tensor
    templates: tuple[Tensor, Tensor]
    # [scenes, slots or operands, 2]: ranges of tokens.
    slots: Tensor
    operands: Tensor
    # The scene and the operand of each cell whose row was cut, and its words.
    cut_places: Tensor
    cut_cells: Texts | None


class PretrainedBackbone(Backbone):
    kind = "pretrained"

    def __init__(self, model: Any, tokeniser: Tokeniser, settings: Settings) -> None:
        super().__init__()
        self.model, self.tokeniser, self.settings = model, tokeniser, settings
        config = model.config
        self.width = config.hidden_size
        positions = getattr(config, "max_position_embeddings", settings.context + _POSITIONS_PAST_THE_CONTEXT)
        positions -= positions % LENGTH_STEP
        self.reader = Reader(tokeniser, settings, positions)
        self.family = (EncoderDecoder if config.is_encoder_decoder else Decoder)(model, tokeniser, settings.terse)
        self.writer = Writer(self.family, stops_early=settings.terse)
        self.hindsight = None if config.is_encoder_decoder else Hindsight(self.width, config.num_attention_heads)
        self._has_adapters = False
        self.register_state_dict_post_hook(_without_frozen)  # type: ignore[no-untyped-call]

    @property
    def keeps_adapters(self) -> bool:
        return self._has_adapters and not self.settings.merge

    @property
    def is_stored_in_half(self) -> bool:
        return self.keeps_adapters

    @classmethod
    def create(cls, scenes: Iterable[tuple[Scene, bool]], /, **settings: Any) -> PretrainedBackbone:
        checked = Settings.checked(settings)
        backbone = cls(*load_pretrained(checked), checked)
        if checked.lora:
            attach_adapters(backbone.model, checked.lora)
            backbone._has_adapters = True
        return backbone.train()

    def save_settings(self, folder: Path) -> dict[str, Any]:
        if not self.keeps_adapters:
            save_all_but_weights(self.model, self.tokeniser, folder / _FOLDER)
        return {"layout": LAYOUT, **asdict(self.settings)}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], folder: Path) -> PretrainedBackbone:
        rest = dict(settings)
        if (layout := rest.pop("layout")) != LAYOUT:
            raise SortieError("model", f"{folder} has a backbone of layout {layout}. Upgrade Sortie to load it.")
        if not Settings.checked(rest).merge:
            return cls.create([], **rest)
        return cls(*load_all_but_weights(folder / _FOLDER), Settings.checked(rest))

    def prepare_to_train(
        self, device: torch.device, *, bf16: bool = False, int8: bool = False, checkpointing: bool = False
    ) -> None:
        for tensor in self.model.parameters() if bf16 else ():
            if not tensor.requires_grad:  # autocast would convert it anew at every use
                tensor.data = tensor.data.bfloat16()
        if bf16 and device.type == "cpu":  # where the fused kind's backward pass takes a third of a step
            self.model.set_attn_implementation("eager")
        for layer in self.model.modules() if int8 else ():
            if isinstance(layer, Adapted):
                layer.train_in_integers()
        if checkpointing:
            # The reentrant kind passes no gradient to adapters above frozen embeddings, and breaks DDP.
            self.model.gradient_checkpointing_enable({"use_reentrant": False})

    def finish_training(self) -> None:
        if self._has_adapters and self.settings.merge:
            merge_adapters(self.model)
            self._has_adapters = False

    def prepare_to_describe(self) -> None:
        self.settings = replace(self.settings, merge=True)
        self.finish_training()

    def prepare_for_many(self) -> None:
        if has_bf16(self.model.device):
            self.model.bfloat16()
        # The other families' states have outliers, on which rounding has not been tried.
        elif self.model.device.type == "cpu" and has_vnni() and self.model.config.model_type == "bart":
            for name, layer in list(self.model.named_modules()):
                if isinstance(layer, nn.Linear):
                    self.model.set_submodule(name, IntegerLinear(layer))

    def collate_scenes(self, scenes: Sequence[Scene]) -> _Scenes:
        readings = [self.reader.read(scene) for scene in scenes]
        distinct = {ids: at for at, ids in enumerate(dict.fromkeys(tuple(own.ids) for own in readings))}
        templates = [range(*own.template) for own in readings]
        cut = [(row, *cell) for row, own in enumerate(readings) for cell in own.cut_cells.items()]
        return _Scenes(
            Texts.of(list(map(list, distinct))),
            torch.tensor([distinct[tuple(own.ids)] for own in readings]),
            (padded(templates), length_mask(list(map(len, templates)))),
            _spans([own.slots for own in readings]),
            _spans([own.operands for own in readings]),
            torch.tensor([cell[:2] for cell in cut]),
            self.collate_entities([cell[2] for cell in cut]) if cut else None,
        )

    def read(self, scenes: _Scenes) -> Encoding:
        states, mask = self._states(scenes.texts).index_select(0, scenes.rows), scenes.texts.mask[scenes.rows]
        if self.hindsight:
            states = self.hindsight(states, mask, *scenes.templates)
        states = self._scaled(states)
        operands = _pool(states, scenes.operands)
        if scenes.cut_cells:
            operands = operands.index_put(scenes.cut_places.unbind(1), self.embed(scenes.cut_cells), accumulate=True)
        return Encoding(states, mask, _pool(states, scenes.slots), operands)

    def _states(self, texts: Texts) -> Tensor:
        """When describing, only a few are read at a time."""
        at_once = len(texts.ids) if torch.is_grad_enabled() else max(1, _TOKENS_AT_ONCE // texts.ids.shape[1])
        parts = map(Texts, torch.split(texts.ids, at_once), torch.split(texts.mask, at_once))
        return torch.cat([self.family.states(part).float() for part in parts])

    def _scaled(self, vectors: Tensor) -> Tensor:
        """The scheduler adds embeddings to states, and T5's differ in size a hundredfold."""
        return nn.functional.layer_norm(vectors, (self.width,))

    def collate_entities(self, texts: Sequence[str]) -> Texts:
        return Texts.of([self.tokeniser.encode(text[:LONGEST_CELL] or "-").ids for text in texts])

    def embed(self, entities: Texts) -> Tensor:
        words, mask = self.model.get_input_embeddings()(entities.ids).float(), entities.mask[..., None]
        return self._scaled((words * mask).sum(1) / mask.sum(1).clamp(min=1))

    def can_write(self, scene: Scene) -> bool:
        """T5 has no token for some characters, such as "<" and "{"."""
        *words, _ = target = self._target(scene)
        return len(target) <= TEMPLATE_TOKENS and self.tokeniser.special.isdisjoint(words)

    def collate_templates(self, scenes: Sequence[Scene], styles: Sequence[str]) -> Teaching:
        prompts = [self.reader.prompt(scene.table, style) for scene, style in zip(scenes, styles, strict=True)]
        targets = [self._target(scene)[:TEMPLATE_TOKENS] for scene in scenes]
        return self.family.teaching(prompts, targets)

    def losses(self, templates: Teaching) -> Tensor:
        return self.family.scores(templates)[0] / _TYPICAL_TOKENS

    def _target(self, scene: Scene) -> list[int]:
        return self.family.target(self.reader.spelt(scene.links.text))

    def search_templates(self, tables: Sequence[Table], beams: int, style: str) -> list[list[str]]:
        found = self.writer.search([self.reader.prompt(table, style) for table in tables], beams)
        return [list(map(self.reader.unspelt, own)) for own in found]

    def sample_templates(self, table: Table, styles: Sequence[str], generator: torch.Generator) -> list[str]:
        prompts = {style: tuple(self.reader.prompt(table, style)) for style in set(styles)}
        counts = Counter(prompts[style] for style in styles)
        written = (own for ids, count in counts.items() for own in self.writer.sample(list(ids), count, generator))
        return list(map(self.reader.unspelt, written))

    def length_of(self, table: Table, text: str) -> int:
        """Most tables are cut to about one length, and among those the template decides."""
        cells = (cell for column in table.columns for cell in (column.name, *column.texts[: self.settings.context]))
        tokens = len(table.title) // 4 + sum(len(cell) // 4 + (2 if self.settings.terse else 6) for cell in cells)
        return min(tokens, self.settings.context) * 6 // self.settings.context * MAX_CHARACTERS + len(text)


def _spans(ranges: Sequence[Sequence[Span]]) -> Tensor:
    return torch.stack([padded([[span[side] for span in row] for row in ranges]) for side in (0, 1)], -1)


def _pool(states: Tensor, spans: Tensor) -> Tensor:
    """The mean state over each range of tokens."""
    places = torch.arange(states.shape[1], device=states.device)
    inside = ((places >= spans[..., :1]) & (places < spans[..., 1:])).to(states.dtype)
    return (inside / inside.sum(-1, keepdim=True).clamp(min=1) @ states).to(states.dtype)


def _without_frozen(backbone: PretrainedBackbone, state: dict[str, Tensor], prefix: str, _: object) -> None:
    """Adapters that stay apart are stored alone."""
    if backbone.keeps_adapters:
        for name in [name for name in state if name.startswith(f"{prefix}model.") and ".lora_" not in name]:
            del state[name]


class Hindsight(nn.Module):
    """One bidirectional layer over the template's tokens.

    Under GPT-2 a token sees only those before it, but "[ENT] has the most wins" says what its slot is afterwards.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.queries_keys_values = nn.Linear(width, 3 * width)
        self.mix = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, states: Tensor, mask: Tensor, places: Tensor, present: Tensor) -> Tensor:
        """`places` are the templates' tokens, where `present`."""
        states = _standardised(states, mask)
        words = take(states, places)
        parts = self.queries_keys_values(words).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        seen = nn.functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], present[:, None, None])
        change = self.mix(torch.cat([words, seen.transpose(1, 2).flatten(2)], -1)) * present[..., None]
        return states.scatter_add(1, places[..., None].expand_as(change), change.to(states.dtype))


def _standardised(states: Tensor, mask: Tensor) -> Tensor:
    """Each dimension over each text's tokens. A few of GPT-2's are so large that all its states look alike."""
    shares = (mask / mask.sum(1, keepdim=True))[..., None]
    centred = states - (states * shares).sum(1, keepdim=True)
    return centred * ((centred.square() * shares).sum(1, keepdim=True) + 1e-5).rsqrt()
