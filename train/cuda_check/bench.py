"""What the checks run on and measure with: tiny random backbones, a small corpus, and a count of transfers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from engine.descriptions.training_data import Snapshot, read_snapshot
from engine.errors import SortieError
from engine.models.folder import backbone_class
from engine.models.symbolic.network import SortieNetwork
from train.examples.corpus import labelled_corpus
from train.loop.training_set import TrainingSet
from train.recipes import Recipe
from train.sortie.objective import Lesson, Lessons

# Each family's special tokens, in the order of their ids, and how it frames a text.
_SPECIAL = {
    "gpt2": ({"eos_token": "<|endoftext|>"}, "$A"),
    "bart": ({"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>"}, "<s> $A </s>"),
    "t5": ({"pad_token": "<pad>", "eos_token": "</s>"}, "$A </s>"),
}
FAMILIES = tuple(_SPECIAL)
BART_LARGE = {"width": 1024, "layers": 12, "heads": 16, "vocabulary": 50265, "dropout": 0.1}
_LINEARISED = "Given the table titled it, in row 1, the columns are; the name is it. Start Describing: [ENT] [ENT1]"
_MOST_TOKENS = 8000

_MAKERS = ("to", "tensor", "as_tensor")
_READERS = ("item", "tolist", "numpy", "cpu", "__bool__", "__int__", "__float__", "__index__", "equal")
# Their results' sizes depend on their inputs' values.
_SIZED_BY_VALUE = ("nonzero", "bincount", "masked_select", "unique")
_INDEXERS = ("__getitem__", "__setitem__", "index_put", "index_put_")


class _Sizes(NamedTuple):
    width: int = 32
    # Of the encoder, and as many again of the decoder.
    layers: int = 1
    heads: int = 2
    positions: int = 1024
    # Rows of the embedding, if it is to have more than the tokenizer needs.
    vocabulary: int = 0
    dropout: float = 0.0


def write_random_backbone(folder: Path, family: str, texts: Iterable[str] = (), **sizes: Any) -> Path:
    """Fills `folder` as the hub would, and returns it. The same arguments give the same weights.

    The tokenizer reads any text as bytes, and has whole tokens for the words of `texts`.
    """
    if family not in FAMILIES:
        raise SortieError("model", f"There is no family “{family}”. Choose from {', '.join(FAMILIES)}.")
    tokenizer = _tokenizer(family, texts)
    chosen = _Sizes(**sizes)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        model = _model(family, chosen._replace(vocabulary=max(chosen.vocabulary, len(tokenizer))))
        if family != "t5":  # their embeddings start too small to be sure of any token, and LoRA cannot enlarge them
            torch.nn.init.normal_(model.get_input_embeddings().weight, std=chosen.width**-0.5)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _tokenizer(family: str, texts: Iterable[str]) -> Any:
    special, frame = _SPECIAL[family]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=_MOST_TOKENS,
        special_tokens=list(special.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([_LINEARISED, *(f" {text}" for text in texts)], trainer)
    ids = [(token, at) for at, token in enumerate(special.values())]
    tokenizer.post_processor = processors.TemplateProcessing(single=frame, special_tokens=ids)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)  # type: ignore[no-untyped-call]


def _model(family: str, sizes: _Sizes) -> Any:
    width, layers, heads, positions, vocabulary, dropout = sizes
    settings: dict[str, Any]
    if family == "gpt2":
        settings = {"n_embd": width, "n_layer": layers, "n_head": heads, "n_positions": positions}
        settings |= {f"{part}_pdrop": dropout for part in ("resid", "embd", "attn")}
        settings |= {"bos_token_id": 0, "eos_token_id": 0}
    elif family == "bart":
        settings = {"d_model": width, "max_position_embeddings": positions, "dropout": dropout}
        for side in ("encoder", "decoder"):
            settings |= {f"{side}_layers": layers, f"{side}_attention_heads": heads, f"{side}_ffn_dim": 4 * width}
    else:
        settings = {"d_model": width, "num_layers": layers, "num_heads": heads, "d_kv": width // heads}
        settings |= {"d_ff": 4 * width, "dropout_rate": dropout, "decoder_start_token_id": 0}
    config = transformers.AutoConfig.for_model(family, vocab_size=vocabulary, **settings)
    builder: Any = transformers.AutoModelForCausalLM if family == "gpt2" else transformers.AutoModelForSeq2SeqLM
    return builder.from_config(config)


@dataclass
class Bench:
    folder: Path
    device: torch.device

    @property
    def is_rehearsal(self) -> bool:
        return self.device.type == "cpu"

    @cached_property
    def data(self) -> Recipe:
        return Recipe(invented_tables=4 if self.is_rehearsal else 60, generated_per_table=6)

    @cached_property
    def training_set(self) -> TrainingSet:
        corpus = read_snapshot(labelled_corpus(self.data, None, lambda done, total: None))
        return TrainingSet(corpus, Snapshot({}, []), Snapshot({}, []))

    def recipe(self, family: str, sizes: dict[str, Any] | None = None, **backbone: Any) -> Recipe:
        """For a new model of that family. With no `sizes` it is tiny, and has no dropout."""
        folder = self.folder / "-".join(map(str, [family, *(sizes or {}).values()]))
        if not folder.exists():
            cells = [text for table in self.training_set.tables.values() for own in table.columns for text in own.texts]
            write_random_backbone(
                folder, family, [*cells, *(e.template for e in self.training_set.examples)], **sizes or {}
            )
        settings = {"kind": "pretrained", "name": str(folder), "context": 256, **backbone}
        return replace(self.data, backbone=settings, width=32, batch_size=8, learning_rate=3e-3)

    def network(self, recipe: Recipe) -> SortieNetwork:
        torch.manual_seed(0)
        settings = dict(recipe.backbone)
        return SortieNetwork(backbone_class(settings.pop("kind")).create([], **settings), recipe.width)

    def lessons(self, network: SortieNetwork) -> Lessons:
        return Lessons(network, self.training_set.tables, self.training_set.examples, self.data.beta)

    def batch(self, network: SortieNetwork, size: int = 12) -> list[Lesson]:
        lessons = self.lessons(network)
        return [lesson for index in range(min(size, len(lessons.examples))) if (lesson := lessons[index])]


class Transfers(TorchFunctionMode):
    """Counts what would keep a GPU waiting. It follows which tensors a GPU would hold, and so needs none.

    It sees calls from Python, and not what torch does inside one, such as a backward pass.
    """

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()
        for tensor in (*network.parameters(), *network.buffers()):
            vars(tensor)["is_placed"] = True

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        given, name = list(_leaves((args, tuple((kwargs or {}).values())))), getattr(function, "__name__", "")
        names_device = any(isinstance(part, torch.device) for part in given)
        is_on_device = any(map(_is_placed, given))
        found = function(*args, **kwargs or {})
        if name in _MAKERS and names_device and not _is_placed(args[0]):
            self.counts["copies"] += 1
        elif is_on_device and name in (*_READERS, *_SIZED_BY_VALUE):
            self.counts["synchronisations"] += 1
        elif is_on_device and name in _INDEXERS:
            self._count_indices(args[1] if isinstance(args[1], tuple) else (args[1],))
        if name == "cpu":
            return found.detach()
        if names_device or is_on_device:
            # A packed sequence keeps its sizes on the CPU.
            for tensor in _leaves(found[:1] if name.endswith(("_padded_sequence", "_packed_sequence")) else found):
                if isinstance(tensor, Tensor):
                    vars(tensor)["is_placed"] = True
        return found

    def _count_indices(self, indices: tuple[Any, ...]) -> None:
        for index in indices:
            if isinstance(index, list | np.ndarray | Tensor) and not _is_placed(index):
                self.counts["copies"] += 1
            elif isinstance(index, Tensor) and index.dtype == torch.bool:
                self.counts["synchronisations"] += 1


def _is_placed(part: object) -> bool:
    return isinstance(part, Tensor) and "is_placed" in vars(part)


def _leaves(tree: object) -> Iterator[object]:
    if isinstance(tree, tuple | list):
        for part in tree:
            yield from _leaves(part)
    else:
        yield tree
