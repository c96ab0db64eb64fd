"""Everything that decides what a run does: its settings, their TOML files, and changes typed as key=value."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from engine.errors import SortieError
from engine.models.generators import design

ABLATIONS = ("symbolic", "scheduling", "both", "self")
SORTIE, SELECTOR = "sortie", "selector"
_CHOICES = {
    "precision": ("auto", "fastest", "bf16", "fp32"),
    "system": (SORTIE, *design.SYSTEMS, SELECTOR),
}
_ABLATIONS_OF = {SORTIE: ABLATIONS, design.DCVED: design.ABLATIONS}
_AT_LEAST_ONE = ("steps", "batch_size", "checkpoint_every", "beta", "width", "latent", "selector_examples")

_BUILT_IN = Path(__file__).parent


@dataclass(frozen=True)
class Recipe:
    system: str = SORTIE
    # A model to continue, or else the backbone and the width of a new one.
    base: str = ""
    backbone: dict[str, Any] = field(default_factory=dict)
    width: int = 160

    steps: int = 100
    # The first of the steps see only the phrasebook's sentences.
    pretraining_steps: int = 0
    steps_per_correction: int = 0
    # However many corrections there are. 0 is no limit.
    most_steps: int = 0
    batch_size: int = 32
    learning_rate: float = 1e-3
    warmup_steps: int = 0
    weight_decay: float = 0.01
    adam_beta2: float = 0.98
    # The scheduler's and the programmer's, which start untrained beside a pretrained backbone. 0 is `learning_rate`.
    head_learning_rate: float = 0.0
    # Whether only a compact model's template writer learns. It then fills templates exactly as its base does.
    only_writer: bool = False
    seed: int = 0
    checkpoint_every: int = 250

    # The most examples that one process holds at once. Gradients accumulate until the batch is done. 0 is no limit.
    micro_batch_size: int = 0
    # "auto" is bf16 on a GPU that has it, and otherwise fp32. "fastest" also takes a CPU's bf16 or int8.
    precision: str = "auto"
    gradient_checkpointing: bool = False

    # Steps between checks on validation, the most examples checked, and the checks without gain that end a run.
    validate_every: int = 0
    validation_examples: int = 200
    patience: int = 0

    # Self-adaptive training (Algorithm 1): the momentum α, the most suites β, and the step M0 at which weights move.
    alpha: float = 0.9
    beta: int = 5
    m0: int = 500
    # Above 0, the scheduler's choice passes gradient by straight-through Gumbel (Eq. 5).
    gumbel_temperature: float = 0.0
    # The part that is left out, as in SORTIE's Table 5 or DCVED's Table 4.
    ablation: str = ""

    # The width of z_c. KL has no weight for the share `kl_hold` of the steps, and gains it over the next `kl_ramp`.
    latent: int = 32
    kl_hold: float = 2 / 15
    kl_ramp: float = 5 / 15
    # So much KL costs a sentence nothing, which keeps the posterior from collapsing.
    free_nats: float = 0.0
    # Of five times that a sentence is seen, how many are with its whole table, and not with its columns alone.
    whole_table_fifths: int = 1

    # The selector is trained after the generator, on its candidates for so many sentences' tables.
    selector_steps: int = 0
    selector_examples: int = 8000
    selector_encoder: str = ""
    selector_learning_rate: float = 1e-3
    judge: str = ""

    datasets: list[str] = field(default_factory=list)
    exclude_titles: list[str] = field(default_factory=list)
    # Of each data set's training split. 0 is all of them.
    most_tables: int = 0
    # A trained spaCy pipeline to find entities with.
    spacy: str = ""
    real_repeats: int = 1
    # Whether SORTIE also learns each of people's sentences on a table of that sentence's columns alone.
    column_views: bool = False
    # Whether it learns them so and no other way, where the data set is one that gives columns.
    given_columns: bool = False
    # Whether the writer learns every sentence, as in the paper, and not only those whose programmes are trusted.
    every_sentence: bool = False
    generated_per_table: int = 0
    # Findings, each worded by the phrasebook on its pivot, from which a compact model learns to say a plan.
    plans_per_table: int = 0
    invented_tables: int = 0
    correction_share: float = 0.25

    def steps_for(self, corrections: int) -> int:
        steps = self.steps + self.steps_per_correction * corrections
        return max(self.steps, min(steps, self.most_steps or steps))

    @property
    def writes_free_text(self) -> bool:
        return self.system != SORTIE

    @property
    def examples_at_once(self) -> int:
        return min(self.micro_batch_size or self.batch_size, self.batch_size)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Recipe:
        """Checked without pydantic, which a GPU image may lack."""
        defaults = cls()
        for name, setting in settings.items():
            if name not in {known.name for known in fields(cls)}:
                raise SortieError("recipe", f"A recipe has no setting “{name}”.")
            wanted = type(getattr(defaults, name))
            if not isinstance(setting, (int, float) if wanted is float else wanted):
                raise SortieError("recipe", f"“{name}” must be of type {wanted.__name__}.")
            least = int(name in _AT_LEAST_ONE)
            if isinstance(setting, (int, float)) and setting < least:
                raise SortieError("recipe", f"“{name}” must be at least {least}.")
        recipe = cls(**settings)
        if not recipe.base and "kind" not in recipe.backbone:
            raise SortieError("recipe", "A recipe needs a `base` model to continue, or a `backbone` with a `kind`.")
        if recipe.alpha > 1 or not 0 < recipe.correction_share < 1:
            raise SortieError("recipe", "“alpha” and “correction_share” lie between 0 and 1.")
        for name, allowed in _CHOICES.items():
            if getattr(recipe, name) not in allowed:
                raise SortieError("recipe", f"“{name}” is one of {', '.join(allowed)}.")
        if recipe.ablation not in ("", *(ablations := _ABLATIONS_OF.get(recipe.system, ()))):
            choices = f"is one of {', '.join(ablations)}" if ablations else f"does not apply to {recipe.system}"
            raise SortieError("recipe", f"“ablation” {choices}.")
        if recipe.system == SELECTOR and not (recipe.base and recipe.selector_steps):
            raise SortieError("recipe", "A selector needs `selector_steps`, and the generator to select for as `base`.")
        if recipe.whole_table_fifths > 5:
            raise SortieError("recipe", "“whole_table_fifths” is at most 5.")
        return recipe


def load_recipe(name: str | Path, **overrides: Any) -> Recipe:
    """`name` is a built-in recipe or a TOML file. Overrides that are None are ignored."""
    settings = recipe_settings(name)
    return Recipe.from_settings(settings | {key: value for key, value in overrides.items() if value is not None})


def built_in_recipes() -> dict[str, str]:
    """Each one's name, and the line of comment that opens its file."""
    return {name: path.read_text(encoding="utf-8").splitlines()[0].lstrip("# ") for name, path in _built_in().items()}


def recipe_settings(name: str | Path) -> dict[str, Any]:
    """`name` is a built-in recipe or a TOML file."""
    return _settings(str(name), Path(), ())


def _built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}


def _settings(name: str, beside: Path, extending: tuple[Path, ...]) -> dict[str, Any]:
    path = _built_in().get(name, beside / name)
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SortieError(
            "recipe", f"There is no recipe “{name}”. Give a TOML file, or one of {', '.join(_built_in())}."
        ) from error
    except ValueError as error:
        raise SortieError("recipe", f"{name} is not valid TOML: {error}") from error
    if path.resolve() in extending:
        raise SortieError("recipe", f"The recipe {name} extends itself.")
    if "extends" not in settings:
        return settings
    parent = settings.pop("extends")
    if not isinstance(parent, str):
        raise SortieError("recipe", "“extends” must be the name of a built-in recipe or of a TOML file.")
    return _merged(_settings(parent, path.parent, (*extending, path.resolve())), settings)


def _merged(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The backbone's settings are inherited one by one, unless it is of another kind."""
    old, new = inherited.get("backbone"), own.get("backbone")
    if isinstance(old, dict) and isinstance(new, dict) and new.get("kind") in (None, old.get("kind")):
        return inherited | own | {"backbone": old | new}
    return inherited | own


def overridden(settings: Mapping[str, Any], changes: Iterable[str]) -> dict[str, Any]:
    """A value is TOML, but text needs no quotes and a list no brackets. `backbone.context` is one of the backbone's."""
    changed, defaults = dict(settings), asdict(Recipe())
    for change in changes:
        key, equals, text = (part.strip() for part in change.partition("="))
        if not key or not equals:
            raise SortieError("recipe", f"“{change}” is not a setting. Write key=value, such as batch_size=8.")
        name, _, inner = key.partition(".")
        if inner and isinstance(defaults.get(name), dict) and isinstance(changed.get(name, {}), dict):
            changed[name] = {**changed.get(name, {}), inner: _value(key, text, None)}
        else:
            changed[key] = _value(key, text, defaults.get(key))
    return changed


def _value(key: str, text: str, default: Any) -> Any:
    value: Any = text
    with suppress(ValueError):
        value = float(text)  # TOML has no .5
    with suppress(ValueError):
        value = tomllib.loads(f"value = {text.lower() if text.lower() in ('true', 'false') else text}")["value"]
    if isinstance(default, str) and not isinstance(value, str):
        return text
    if isinstance(default, list) and not isinstance(value, list):
        return [part.strip() for part in (value if isinstance(value, str) else text).split(",") if part.strip()]
    if isinstance(value, float) and not math.isfinite(value):
        raise SortieError("recipe", f"“{key}” must be a finite number.")
    return value
