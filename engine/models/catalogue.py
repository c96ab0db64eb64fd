"""Finding model folders by name, here or on the hub, without loading torch."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from engine.errors import SortieError
from engine.files import home
from engine.models.promotions import WAY_BACK, read_promotions

SHIPPED_MODEL = "sortie"
# Stands for the promoted model, or else the shipped one.
CURRENT = "current"
PHRASEBOOK = "phrasebook"
SHIPPED_DCVED, PATTERN = "dcved", "pattern"
RESERVED = (SHIPPED_MODEL, CURRENT, PHRASEBOOK, SHIPPED_DCVED, PATTERN)
# In FILLER+WRITER, a SORTIE fills the templates of a generator or of "instruct:OWNER/NAME".
JOINER, INSTRUCT = "+", "instruct:"
BUILT_IN = (SHIPPED_MODEL, PHRASEBOOK, SHIPPED_DCVED, f"{SHIPPED_MODEL}{JOINER}{SHIPPED_DCVED}")
# Systems of which no weights are shipped. Each is also the name of its recipe.
UNTRAINED = (
    *("field-infusing", "field-gating", "cvae", "coarse-to-fine"),
    *("gpt-tabgen", "gpt-dcved", "gpt-coarse-to-fine", "plain-bart", "plain-t5"),
)
SETTINGS_FILE = "sortie.json"
SHIPPED = Path(__file__).parent / "shipped"
# The paper's model on BART-base. The name is not reserved, so a user's own model keeps it.
SHIPPED_BART = "sortie-bart"
SHIPPED_FOLDERS = {
    SHIPPED_MODEL: SHIPPED,
    SHIPPED_BART: SHIPPED.parent / "pretrained" / "shipped",
    SHIPPED_DCVED: SHIPPED.parent / "generators" / "shipped",
}
# The shipped model with the compact reader, which needs no download.
COMPACT = "sortie-compact"
# A model that was trained on corrections holds its own reader in this subfolder.
OWN_READER, READER_FILE = "reader", "reader.json"
SHIPPED_READER = SHIPPED.parent / "reader" / "shipped"
COMPACT_READER = SHIPPED_READER / "compact"
# The variable that names a folder with the reader's encoder.
ENCODER_FOLDER = "SORTIE_ENCODER"
# A finished run holds its model in this subfolder.
RUN_MODEL = "model"

# A model on the Hugging Face hub is hf:OWNER/NAME or hf:OWNER/NAME@REVISION.
HUB_PREFIX = "hf:"
# Settings, weights and tokenizers. None of them holds code or a pickle.
SAFE_FILES = ("*.json", "*.safetensors", "*merges.txt", "*vocab.txt", "*spiece.model")
_ADDRESS = re.compile(rf"{HUB_PREFIX}(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w./-]*))?", re.ASCII)


def runs_folder() -> Path:
    return home() / "runs"


def added_folder() -> Path:
    return home() / "models"


def own_models() -> dict[str, Path]:
    """The folders of finished runs' models and of added ones, by name, newest first."""
    found = {path.parent.name: path for path in added_folder().glob(f"[!.]*/{SETTINGS_FILE}")}
    found |= {path.parents[1].name: path for path in runs_folder().glob(f"[!.]*/{RUN_MODEL}/{SETTINGS_FILE}")}
    newest_first = sorted(found, key=lambda name: -_modified(found[name]))
    return {name: found[name].parent for name in newest_first if name not in RESERVED}


def model_names() -> list[str]:
    """Those that write programmes: the shipped model, the phrasebook, then runs and added models, newest first."""
    return [SHIPPED_MODEL, PHRASEBOOK, *(name for name, folder in own_models().items() if not is_generator(folder))]


def generator_names() -> list[str]:
    """Those that write free text."""
    return [SHIPPED_DCVED, *(name for name, folder in own_models().items() if is_generator(folder))]


def system_names() -> list[str]:
    """All that describe a table. Each generator is also there with the shipped model to fill its templates."""
    joined = (each for name in generator_names() for each in (name, f"{SHIPPED_MODEL}{JOINER}{name}"))
    return list(dict.fromkeys([*model_names(), SHIPPED_BART, *joined]))


def _setting(folder: Path, *keys: str) -> Any:
    """What its sortie.json has under these keys. None if it lacks them or is damaged, which loading it reports."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        return reduce(getitem, keys, json.loads((folder / SETTINGS_FILE).read_bytes()))
    return None


def is_generator(folder: Path) -> bool:
    return _setting(folder, "generator") is not None


def follows_the_paper(folder: Path) -> bool:
    """Whether it is a language model that has learnt people's sentences from their columns, and no findings."""
    return _setting(folder, "backbone") == "pretrained" and _setting(folder, "card", "recipe", "given_columns") is True


def reader_folder(model: Path) -> Path | None:
    """That of the reader which fills its typed templates. A model that was trained apart from any has none."""
    if (model / OWN_READER).is_dir():
        return model / OWN_READER
    return SHIPPED_READER if model.resolve() == SHIPPED.resolve() or left_to_programmer(model) is not None else None


def template_mark(template: str) -> str:
    """A card names a corrected template without giving its words away."""
    return hashlib.sha256(template.casefold().encode()).hexdigest()[:16]


def left_to_programmer(model: Path) -> set[str] | None:
    """The marks of the corrected templates, whose very programmes only the programmer learns. None without a reader."""
    marks = _setting(model, "card", "reader", "leaves")
    return set(map(str, marks)) if isinstance(marks, list) else None


def parts_of(name: str | Path) -> list[str]:
    """A joined system's filler and writer, or else the one name. A folder may have a plus in its path."""
    is_joined = isinstance(name, str) and JOINER in name and not os.path.isdir(os.path.expanduser(name))  # noqa: PTH111, PTH112
    return str(name).split(JOINER, 1) if is_joined else [str(name)]


def require_system(name: str) -> None:
    """Raises unless each of its parts is at hand. An instruction model is looked for only when it is loaded."""
    for part in parts_of(name):
        if part not in (PHRASEBOOK, PATTERN) and not part.startswith(INSTRUCT):
            find_model(part)


def require_programmes(name: str) -> None:
    """The same, for work that needs slots filled."""
    require_system(name)
    filler = parts_of(name)[0]
    if filler != PHRASEBOOK and (filler.startswith(INSTRUCT) or is_generator(find_model(filler))):
        advice = f"To have them written for its sentences, name {SHIPPED_MODEL}{JOINER}{filler}."
        raise SortieError("model", f"{filler} writes free text, and has no programmes. {advice}")


def real_name(name: str) -> str:
    """The name to record, since what "current" stands for changes."""
    return [SHIPPED_MODEL, *read_promotions().standing][-1] if name == CURRENT else name


def require_free_name(name: str, of: str = "model") -> None:
    """Runs and added models share their names. `of` is "run" or "model"."""
    if not re.fullmatch(r"\w[\w.-]{0,79}", name) or name in RESERVED:
        advice = f"Use letters, digits and hyphens, and none of: {', '.join(RESERVED)}."
        raise SortieError(of, f"“{name}” cannot name a {of}. {advice}")
    for kind, parent in (("run", runs_folder()), ("model", added_folder())):
        if os.path.lexists(parent / name):
            raise SortieError(of, f"There is a {kind} “{name}” already. Choose another name.")


def find_model(name: str | Path) -> Path:
    """`name` is "current", "sortie", a run's or an added model's name, a model or run folder, or "hf:OWNER/NAME"."""
    if name == CURRENT:
        promoted = real_name(CURRENT)
        if folder := {SHIPPED_MODEL: SHIPPED, **own_models()}.get(promoted):
            return folder
        raise SortieError("model", f"The promoted model “{promoted}” is gone. {WAY_BACK}")
    if name in SHIPPED_FOLDERS and (name in RESERVED or name not in own_models()):
        return SHIPPED_FOLDERS[str(name)]
    if name in (PHRASEBOOK, PATTERN):
        what = "a grammar" if name == PHRASEBOOK else "one fixed sentence"
        raise SortieError("model", f"The {name} is {what}, and has no weights to load or to train.")
    if isinstance(name, str) and name.startswith(HUB_PREFIX):
        return _downloaded(name, home())
    path = Path(os.path.expanduser(name))  # noqa: PTH111, since Path's raises for "~nobody"
    for folder in (runs_folder() / path / RUN_MODEL, added_folder() / path, path, path / RUN_MODEL):
        if os.path.isfile(folder / SETTINGS_FILE):  # noqa: PTH113, since Path's raises for a name that is too long
            return folder
    if name == COMPACT:
        return SHIPPED
    if name in UNTRAINED:
        raise SortieError("model", f"No weights of {name} are shipped. To train it: {training_command(str(name))}")
    raise SortieError(
        "model",
        f"There is no model “{name}”. Give a folder with a {SETTINGS_FILE}, a model on the hub as "
        f"{HUB_PREFIX}OWNER/NAME, or one of: {', '.join(system_names())}.",
    )


def training_command(system: str) -> str:
    return f"sortie data get logicnlg && sortie train --recipe {system} --name {system}"


@cache
def _downloaded(address: str, _home: Path) -> Path:
    """A process asks the hub once, so a branch that moves changes no batch half-way."""
    return download(address, SETTINGS_FILE)


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # it was removed a moment ago
        return 0


def download(address: str, needed: str) -> Path:
    """The folder of its safe files. Nothing more is fetched from a repository that lacks the file `needed`."""
    found = _ADDRESS.fullmatch(address)
    if found is None or ".." in address:
        raise SortieError("model", f"A model on the hub is {HUB_PREFIX}OWNER/NAME[@REVISION], not “{address}”.")
    folder = _fetch(found[1], found[2], [needed])
    if not (folder / needed).is_file():
        raise SortieError("model", f"{address} has no {needed}, so it is not a model that Sortie trained.")
    return _fetch(found[1], folder.name, SAFE_FILES)


def hub_address_of(folder: Path) -> str | None:
    """With its commit, if the folder is a download."""
    if folder.resolve().parents[2:3] != (_hub_cache().resolve(),):
        return None
    return f"{HUB_PREFIX}{folder.parents[1].name.removeprefix('models--').replace('--', '/')}@{folder.name}"


def _fetch(repository: str, revision: str | None, patterns: Sequence[str]) -> Path:
    from huggingface_hub import errors, snapshot_download  # slow to import

    try:
        return Path(
            snapshot_download(repository, revision=revision, allow_patterns=[*patterns], cache_dir=_hub_cache())
        )
    except errors.RevisionNotFoundError as error:
        raise SortieError("model", f"{repository} has no revision “{revision}” on the hub.") from error
    except errors.RepositoryNotFoundError as error:
        advice = "Check its name. A private or gated one needs HF_TOKEN."
        raise SortieError("model", f"The hub has no model “{repository}” that you may read. {advice}") from error
    except Exception as error:  # its HTTP client's errors come through as they are
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise SortieError("model", f"Cannot download {repository} from the hub. {reason}") from error


def _hub_cache() -> Path:
    return home() / "hub"
