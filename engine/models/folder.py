"""A model on disk: `sortie.json`, `model.safetensors` and the backbone's own files. Nothing is unpickled."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from torch import nn

from engine.errors import SortieError, check_format
from engine.files import new_folder, write_json
from engine.models.catalogue import SETTINGS_FILE
from engine.models.common.backbone import Backbone
from engine.models.common.weights import WEIGHTS_FILE, load_weights, save_weights
from engine.models.compact.backbone import CompactBackbone
from engine.models.symbolic.network import SortieNetwork

MODEL_FORMAT = 1


def backbone_class(kind: str) -> type[Backbone]:
    if kind == CompactBackbone.kind:
        return CompactBackbone
    if kind in ("pretrained", "seq2seq"):  # stored recipes may have either name
        from engine.models.pretrained.backbone import PretrainedBackbone  # transformers takes seconds to import

        return PretrainedBackbone
    raise SortieError("model", f"There is no backbone “{kind}”. Choose compact or pretrained.")


def save_network(
    network: SortieNetwork,
    folder: Path,
    card: dict[str, Any],
    half: bool = False,
    files: Mapping[str, bytes] | None = None,
) -> None:
    """`half` stores 16-bit weights, which are half the size and load as 32-bit. `files` are stored beside them."""
    with new_folder(folder) as scratch:
        for name, content in (files or {}).items():
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_bytes(content)
        settings = {
            "backbone": network.backbone.kind,
            "backbone_settings": network.backbone.save_settings(scratch),
            "width": network.width,
            "symbols": network.grammar.symbols,
            "ablation": network.ablation,
            "card": card,
        }
        save_contents(network, scratch, settings, half)


def save_contents(network: nn.Module, folder: Path, settings: Mapping[str, Any], half: bool) -> None:
    write_json(folder / SETTINGS_FILE, {"format": MODEL_FORMAT, **settings})
    save_weights(network, folder / WEIGHTS_FILE, half)


def load_network(folder: Path) -> tuple[SortieNetwork, dict[str, Any]]:
    """The network, ready to describe, and its card."""
    with opening(folder) as settings:
        if "generator" in settings:
            raise SortieError("model", f"The model in {folder} writes free text, and has no programmes.")
        backbone = backbone_class(settings["backbone"]).from_settings(settings["backbone_settings"], folder)
        network = SortieNetwork(backbone, settings["width"], settings["symbols"], settings.get("ablation", ""))
        load_weights(network, folder / WEIGHTS_FILE)
        return network.eval(), settings["card"]


@contextmanager
def opening(folder: Path, file: str = SETTINGS_FILE) -> Iterator[dict[str, Any]]:
    """Gives the settings. Whatever fails in the block is put down to the folder."""
    try:
        settings = json.loads((folder / file).read_text(encoding="utf-8"))
        check_format(settings["format"], MODEL_FORMAT, folder, "model")
        yield settings
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SortieError("model", f"The model in {folder} is damaged or incomplete: {reason}") from error
