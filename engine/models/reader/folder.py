"""A reader's folder: its settings and the weights that were trained. The encoder beneath them comes from the hub."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from engine.errors import SortieError
from engine.models.catalogue import ENCODER_FOLDER, READER_FILE
from engine.models.common.weights import WEIGHTS_FILE, load_weights, save_weights
from engine.models.folder import MODEL_FORMAT, opening
from engine.models.reader.compact import CompactEncoder
from engine.models.reader.encoder import Encoder
from engine.models.reader.network import ReaderNetwork

_MINILM = {
    "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}


class EncoderOutOfReach(SortieError):  # noqa: N818
    """It is not on this machine, and the hub does not answer."""


@dataclass(frozen=True)
class Settings:
    # On the hub. With none, the encoder is the compact one.
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    # The SHA-256 of each of its files.
    checksums: Mapping[str, str] = field(default_factory=_MINILM.copy)
    tuned_layers: int = 3
    width: int = 192
    depth: int = 3


COMPACT = Settings("", "", {}, 0, 120, 3)


def new_network(settings: Settings) -> ReaderNetwork:
    return ReaderNetwork(
        _pretrained(settings) if settings.encoder else CompactEncoder(), settings.width, settings.depth
    )


def _pretrained(settings: Settings) -> Encoder:
    config, tokenizer, weights = (_checked(settings, name) for name in _MINILM)
    return Encoder.of(json.loads(config.read_bytes()), tokenizer, weights, settings.tuned_layers)


def _checked(settings: Settings, name: str) -> Path:
    folder = os.environ.get(ENCODER_FOLDER)
    path = Path(folder, name).expanduser() if folder else _fetched(settings, name)
    if not path.is_file():
        raise SortieError("model", f"{ENCODER_FOLDER} names {folder}, which has no {name} of {settings.encoder}.")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != settings.checksums[name]:
            advice = f"Put that of {settings.encoder} there." if folder else "Delete it, and it will be fetched again."
            raise SortieError("model", f"{path} is not the file that the reader was trained with. {advice}")
    return path


def _fetched(settings: Settings, name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache  # slow

    if isinstance(cached := try_to_load_from_cache(settings.encoder, name, revision=settings.revision), str):
        return Path(cached)
    try:
        # This fails at once with no network, where a download would try again for half a minute.
        get_hf_file_metadata(hf_hub_url(settings.encoder, name, revision=settings.revision))
        return Path(hf_hub_download(settings.encoder, name, revision=settings.revision))
    except Exception as error:  # its HTTP client's errors come through as they are
        raise EncoderOutOfReach("model", f"{settings.encoder} could not be fetched from the hub.") from error


def save_reader(network: ReaderNetwork, settings: Settings, card: Mapping[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_weights(network, folder / WEIGHTS_FILE, half=True)
    stored = {"format": MODEL_FORMAT, "settings": asdict(settings), "card": card}
    (folder / READER_FILE).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def load_network(folder: Path) -> tuple[ReaderNetwork, Settings]:
    with opening(folder, READER_FILE) as stored:
        settings = Settings(**stored["settings"])
        network = new_network(settings)
        load_weights(network, folder / WEIGHTS_FILE)
    return network.eval(), settings
