"""A language model's files, on the hub or in a folder. Nothing is unpickled, and no code of theirs is run."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers.initialization import no_init_weights
from transformers.utils.hub import cached_file

from engine.errors import SortieError
from engine.models.pretrained.prompts import Tokeniser
from engine.models.pretrained.settings import Settings

_CONFIG, _TOKENIZER = "config.json", "tokenizer.json"
# Keys of a configuration that make transformers fetch code, or read weights from elsewhere.
_REFUSED = {
    "auto_map": "custom code",
    "attn_implementation": "custom code",
    "_attn_implementation": "custom code",
    "_attn_implementation_internal": "custom code",
    "quantization_config": "quantised weights",
    "transformers_weights": "weights under another name",
}
# `no_init_weights` patches torch for all threads, and two at once would leave it patched.
_BUILDING = threading.Lock()


class Purpose(NamedTuple):
    """What a model is wanted for."""

    noun: str
    suits: Callable[[Any], bool]
    advice: str
    # The names of transformers' classes for an encoder-decoder, and for any other model.
    builders: tuple[str, str]


_WRITERS = ("AutoModelForSeq2SeqLM", "AutoModelForCausalLM")
BACKBONE = Purpose(
    "backbone",
    lambda config: config.model_type == "gpt2" or config.is_encoder_decoder,
    "Choose GPT-2, or an encoder-decoder such as BART or T5.",
    _WRITERS,
)
ENCODER = Purpose(
    "encoder",
    lambda config: type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not config.is_encoder_decoder,
    "Choose an encoder such as BERT.",
    ("AutoModel", "AutoModel"),
)
INSTRUCTED = Purpose(
    "instruction model",
    lambda config: config.is_encoder_decoder or type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING,
    "Choose a model that writes text.",
    _WRITERS,
)
JUDGE = Purpose(
    "judge",
    lambda config: type(config) in transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING,
    "Choose a classifier that was trained on TabFact.",
    ("AutoModelForSequenceClassification",) * 2,
)


def load_pretrained(settings: Settings, purpose: Purpose = BACKBONE) -> tuple[Any, Tokeniser]:
    model, tokenizer = load_with_tokenizer(settings, purpose)
    with _explaining(settings, purpose):
        if not tokenizer.is_fast:
            raise ValueError(f"it has no {_TOKENIZER}.")
        return model, Tokeniser(tokenizer.backend_tokenizer.to_str())


def load_with_tokenizer(settings: Settings, purpose: Purpose) -> tuple[Any, Any]:
    """With transformers' own tokenizer."""
    if not settings.name:
        raise SortieError("recipe", f"The {purpose.noun} needs a “name”: a model on the hub, or a folder.")
    # The bars would fill a run's log.
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    with _explaining(settings, purpose):
        return _load(settings, purpose)


@contextmanager
def _explaining(settings: Settings, purpose: Purpose) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, ImportError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SortieError("model", f"Cannot load the {purpose.noun} “{settings.name}”: {reason}") from error


def _load(settings: Settings, purpose: Purpose) -> tuple[Any, Any]:
    name = str(Path(settings.name).expanduser()) if settings.name.startswith("~") else settings.name

    def optional(file: str) -> Any:
        path = cached_file(name, file, revision=settings.revision, _raise_exceptions_for_missing_entries=False)
        return path and json.loads(Path(path).read_bytes())

    if name.startswith(("/", ".")) and not Path(name).is_dir():
        raise ValueError("there is no such folder.")
    if (stored := optional(_CONFIG)) is None:
        raise ValueError(f"no {_CONFIG} was found. Check the name, and that the hub can be reached.")
    config = _config(stored, purpose)
    if optional("adapter_config.json"):
        raise ValueError("it is an adapter. Give a model that it was merged into.")
    shards = (optional("model.safetensors.index.json") or {"weight_map": {}})["weight_map"].values()
    is_lacking = Path(name).is_dir() and not shards and not Path(name, "model.safetensors").is_file()
    if is_lacking or not all(shard.endswith(".safetensors") for shard in shards):
        raise ValueError("its weights are not in model.safetensors. Sortie never reads a pickle, such as a .bin file.")
    if not settings.dropout:
        rates = [key for key, rate in config.to_dict().items() if "drop" in key and isinstance(rate, float)]
        config.update(dict.fromkeys(rates, 0.0))
    options = {"revision": settings.revision, "trust_remote_code": False, "config": config}
    # transformers no longer has TAPEX's tokenizer, whose files are BART's.
    is_tapex = (optional("tokenizer_config.json") or {}).get("tokenizer_class") == "TapexTokenizer"
    tokenizer = (transformers.BartTokenizer if is_tapex else transformers.AutoTokenizer).from_pretrained(
        name, **options
    )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ValueError(f"it has no {_TOKENIZER}.")
    if converted := _converted(name, settings.revision):  # of which only the weights were fetched
        options |= {"revision": converted, "generation_config": transformers.GenerationConfig.from_model_config(config)}
    # On CUDA, kernels would be fetched from the hub: code, and a failure where there is no network.
    model, loading = _builder(config, purpose).from_pretrained(
        name, use_safetensors=True, use_kernels=False, dtype=torch.float32, output_loading_info=True, **options
    )
    # An encoder's pooler is never used, and one that was saved from a masked language model has none.
    if missing := [key for key in loading["missing_keys"] if purpose is not ENCODER or "pooler" not in key]:
        raise ValueError(f"its weights lack {min(missing)}.")
    return model, tokenizer


def _converted(name: str, revision: str) -> str | None:
    """The hub offers safetensors for a model that has none as a pull request, which transformers finds only online."""
    config = None if Path(name).is_dir() or revision != "main" else try_to_load_from_cache(name, _CONFIG)
    if not isinstance(config, str) or any(Path(config).parent.glob("model*.safetensors*")):
        return None
    requests = (f"refs/pr/{path.name}" for path in Path(config).parents[2].glob("refs/refs/pr/*"))
    return next((own for own in requests if try_to_load_from_cache(name, "model.safetensors", revision=own)), None)


def save_all_but_weights(model: Any, tokeniser: Tokeniser, folder: Path) -> None:
    model.config.save_pretrained(folder)
    tokeniser.save(folder / _TOKENIZER)


def load_all_but_weights(folder: Path, purpose: Purpose = BACKBONE) -> tuple[Any, Tokeniser]:
    """The weights are whatever the memory held."""
    config = _config(json.loads((folder / _CONFIG).read_bytes()), purpose)
    tokeniser = Tokeniser((folder / _TOKENIZER).read_text(encoding="utf-8"))
    with _BUILDING, no_init_weights():
        model = _builder(config, purpose).from_config(config, dtype=torch.float32, trust_remote_code=False)
    model.tie_weights()
    return model, tokeniser


def _config(stored: Any, purpose: Purpose) -> Any:
    if not isinstance(stored, dict):
        raise ValueError(f"its {_CONFIG} is not an object.")
    for key, what in _REFUSED.items():
        if stored.get(key) and stored[key] not in ("eager", "sdpa"):
            raise SortieError(
                "model", f"The {purpose.noun}'s {_CONFIG} asks for {what} (“{key}”), which Sortie refuses."
            )
    family = str(stored.get("model_type"))
    known = transformers.CONFIG_MAPPING
    try:
        config = known[family].from_dict(stored) if family in known else None
    except StrictDataclassError as error:
        raise ValueError(f"its {_CONFIG} is not valid: {error.__cause__}") from error
    if config is None or not purpose.suits(config):
        raise ValueError(f"its type is “{family}”. {purpose.advice}")
    return config


def _builder(config: Any, purpose: Purpose) -> Any:
    return getattr(transformers, purpose.builders[not config.is_encoder_decoder])
