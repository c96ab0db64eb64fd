"""A generator on disk: `sortie.json`, `model.safetensors`, its base's files, and a `selector` folder if it has one."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from engine.errors import SortieError
from engine.files import new_folder
from engine.models.common.weights import WEIGHTS_FILE, load_weights, save_weights
from engine.models.folder import opening, save_contents
from engine.models.generators.base import Base
from engine.models.generators.design import Design
from engine.models.generators.infusing import FieldInfusing
from engine.models.generators.network import GeneratorNetwork
from engine.models.generators.selector import Selector, SmallEncoder, TextEncoder
from engine.models.generators.words import Vocabulary

_SELECTOR = "selector"


def base_class(kind: str) -> type[Base]:
    if kind == FieldInfusing.kind:
        return FieldInfusing
    if kind == "pretrained":
        from engine.models.generators.pretrained import Pretrained  # transformers takes seconds to import

        return Pretrained
    raise SortieError("model", f"This system has no backbone “{kind}”. Choose field-infusing or pretrained.")


def save_generator(network: GeneratorNetwork, selector: Selector | None, folder: Path, card: dict[str, Any]) -> None:
    """What was trained from nothing is stored in 16 bits."""
    with new_folder(folder) as scratch:
        if selector:
            (scratch / _SELECTOR).mkdir()
            selector.backbone.save(scratch / _SELECTOR)
            save_weights(selector, scratch / _SELECTOR / WEIGHTS_FILE, half=not selector.backbone.name)
        settings = {
            "generator": asdict(network.design),
            "backbone": network.backbone.kind,
            "backbone_settings": network.backbone.save_settings(scratch),
            "selector": {"encoder": selector.backbone.name} if selector else None,
            "card": card,
        }
        save_contents(network, scratch, settings, half=network.backbone.is_stored_in_half)


def load_generator(folder: Path) -> tuple[GeneratorNetwork, Selector | None]:
    with opening(folder) as settings:
        if "generator" not in settings:
            raise SortieError("model", f"The model in {folder} is a SORTIE, and does not write free text.")
        base = base_class(settings["backbone"]).from_settings(settings["backbone_settings"], folder)
        network, selector = GeneratorNetwork(base, Design(**settings["generator"])), None
        load_weights(network, folder / WEIGHTS_FILE)
        if settings["selector"]:
            selector = Selector(_encoder(settings["selector"]["encoder"], folder / _SELECTOR)).eval()
            load_weights(selector, folder / _SELECTOR / WEIGHTS_FILE)
        return network.eval(), selector


def _encoder(name: str, folder: Path) -> TextEncoder:
    if not name:
        return SmallEncoder(Vocabulary.load(folder))
    from engine.models.generators.pretrained import HubEncoder

    return HubEncoder.load(name, folder)
