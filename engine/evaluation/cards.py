"""What a model says of itself. A card may be old or a stranger's, so no key is relied on. Needs no torch."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.display import counted
from engine.models.catalogue import (
    SETTINGS_FILE,
    SHIPPED_FOLDERS,
    find_model,
    own_models,
    real_name,
    runs_folder,
)

# Beside an added model's own files.
ORIGIN_FILE = "origin.json"
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class ModelCard:
    name: str
    folder: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    origin: Mapping[str, Any] = field(default_factory=dict)
    # Why it cannot load, as far as can be told without trying.
    fault: str = ""

    @property
    def kind(self) -> str:
        if self.folder in SHIPPED_FOLDERS.values():
            return "shipped"
        return "run" if self.folder.parent.parent == runs_folder() else "added" if self.origin else "folder"

    @property
    def writes_free_text(self) -> bool:
        return "generator" in self.settings

    @property
    def content(self) -> Mapping[str, Any]:
        return _mapping(self.settings.get("card"))

    @property
    def recipe(self) -> Mapping[str, Any]:
        return _mapping(self.content.get("recipe"))

    @property
    def gold_tables(self) -> frozenset[str] | None:
        """Fingerprints of the tables whose gold it trained on. None if it may have, and does not say which."""
        listed = self.content.get("gold_tables")
        return frozenset(map(str, listed)) if isinstance(listed, list) else None

    @property
    def was_stopped_by_gold(self) -> bool:
        figures = _mapping(self.content.get("figures"))
        return figures.get("checked_on") == "gold" and figures.get("kept_best") is True

    @property
    def facts(self) -> dict[str, str]:
        """In words, by label. What the card lacks is left out."""
        card, recipe = self.content, self.recipe
        pretrained = None if recipe.get("base") else _mapping(recipe.get("backbone")).get("name")
        found = {
            "Made": card.get("made"),
            "Added from": self.origin.get("source"),
            "Continues": recipe.get("base"),
            "System": [*map(_mapping(self.settings.get("generator")).get, ("system", "ablation"))],
            "Backbone": [self.settings.get("backbone"), pretrained],
            "Ablation": self.settings.get("ablation"),
            "Parameters": card.get("parameters"),
            "Examples": card.get("examples"),
            "Steps": card.get("steps"),
            "Seed": None if recipe.get("seed") is None else str(recipe["seed"]),
            "Validation": self._figures,
            "Tables of gold": len(self.gold_tables or ()) or None,
            "Snapshot SHA-256": card.get("snapshot_sha256"),
            "Labels SHA-256": card.get("labels_sha256"),
            "Code": card.get("code"),
            "Device": card.get("device"),
            "Folder": str(self.folder),
        }
        return {label: text for label, value in found.items() if (text := _words(value))}

    @property
    def recipe_lines(self) -> list[str]:
        return [_words(f"{name} = {json.dumps(value, ensure_ascii=False)}") for name, value in self.recipe.items()]

    @property
    def summary(self) -> str:
        if self.fault:
            return self.fault
        facts, corrections = self.facts, _mapping(self.content.get("examples")).get("corrections")
        parts = [
            facts.get("Made", "")[:16].replace("T", " "),
            facts.get("System"),
            facts.get("Backbone"),
            "Continues" in facts and self.kind != "shipped" and f"continues {facts['Continues']}",
            _is_count(corrections) and corrections and counted(corrections, "correction"),
            "Steps" in facts and f"{facts['Steps']} steps",
            facts.get("Validation"),
        ]
        return " · ".join(str(part) for part in parts if part)

    @property
    def _figures(self) -> str:
        figures = _mapping(self.content.get("figures"))
        slots, right, before = (figures.get(name, "") for name in ("slots", "right", "right_before"))
        if not (_is_count(slots) and _is_count(right) and 0 < slots >= right):
            return ""
        earlier = f", from {before / slots:.1%}" if _is_count(before) and before <= slots else ""
        basis = _words(figures.get("checked_on")) or "unstated data"
        things = counted(slots, "word" if self.writes_free_text else "slot")
        return f"{right / slots:.1%} of {things} right on {basis}{earlier}"

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "folder": str(self.folder),
            "system": _mapping(self.settings.get("generator")).get("system", "sortie"),
            "backbone": self.settings.get("backbone"),
            "ablation": self.settings.get("ablation") or None,
            "source": self.origin.get("source"),
            "card": self.content,
            "fault": self.fault or None,
        }


def read_card(name: str) -> ModelCard:
    folder = find_model(name)
    return _card(real_name(name), folder)


def all_cards() -> list[ModelCard]:
    """Newest first, and so the shipped ones last."""
    own = own_models()
    return [_card(name, own.get(name, folder)) for name, folder in (own | SHIPPED_FOLDERS).items()]


def _card(name: str, folder: Path) -> ModelCard:
    settings = _read(folder / SETTINGS_FILE)
    fault = "" if settings else f"Its {SETTINGS_FILE} cannot be read."
    if not any(folder.glob("*.safetensors")):
        fault = "It has no weights as safetensors."
    return ModelCard(name, folder, settings, _read(folder / ORIGIN_FILE), fault)


def _read(path: Path) -> Mapping[str, Any]:
    def finite(text: str) -> float | None:
        return float(text) if math.isfinite(float(text)) else None

    try:
        return _mapping(json.loads(path.read_bytes(), parse_float=finite, parse_constant=finite))
    except (OSError, ValueError, RecursionError):
        return {}


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def _words(value: object, depth: int = 2) -> str:
    """One short line that any page or terminal can show."""
    if isinstance(value, dict) and depth:
        text = ", ".join(f"{name} {said}" for name, part in value.items() if (said := _words(part, depth - 1)))
    elif isinstance(value, list) and depth:
        text = ", ".join(filter(None, (_words(part, depth - 1) for part in value)))
    else:
        text = f"{value:,}" if _is_count(value) else str(value) if isinstance(value, (str, int, float)) else ""
    text = " ".join(text.split()).encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
