"""Writing a run as one zip file that needs nothing else of this machine."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from engine.errors import SortieError
from engine.files import replacing, scratch_folder
from engine.lexicon.concepts import dictionary
from engine.models.catalogue import RUN_MODEL
from train.runs.portable.labels import GOLD, WEAK, has_labels
from train.runs.records import (
    CHECKPOINT_FILE,
    PROGRESS_FILE,
    RUN_FILE,
    SELECTOR_CHECKPOINT_FILE,
    Input,
    RunSettings,
    leads_outside,
)
from train.runs.run import Run

# The inputs that are copied into a folder of their own name.
CARRIED: tuple[Input, ...] = ("base", "backbone")
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".bin", ".ckpt", ".npy", ".npz", ".joblib", ".dill")
DICTIONARY_FILE = "dictionary.txt"

_FILES = (DICTIONARY_FILE, RUN_FILE, PROGRESS_FILE, "log.txt", CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE)
_FOLDERS = (RUN_MODEL, WEAK, GOLD, *CARRIED)
_SUFFIXES = (".json", ".jsonl", ".safetensors", ".txt", ".md", ".model")


def travels(path: PurePosixPath) -> bool:
    """`path` is within the run's folder. Locks, half-written files and whatever else lies there stay behind."""
    if len(path.parts) == 1:
        return path.name in _FILES
    is_hidden = any(part.startswith(".") for part in path.parts)
    return path.parts[0] in _FOLDERS and path.suffix in _SUFFIXES and not is_hidden


def can_export(run: Run) -> bool:
    """False while it lacks its labels, which `label_run` makes."""
    return run.model.exists() or has_labels(run)


def exported_bytes(run: Run) -> int:
    """Before compression."""
    return sum(path.stat().st_size for path in _files(run).values())


def require_new_file(target: Path) -> None:
    if target.exists():
        raise SortieError("run", f"{target} exists already. Choose another name for the export.")
    if target.suffix.lower() != ".zip" or not target.parent.is_dir():
        raise SortieError("run", f"Cannot export to {target}. Give a file that ends in .zip, in a folder that exists.")


def export_run(run: Run, target: Path) -> None:
    require_new_file(target)
    try:
        with (
            scratch_folder(target.parent) as scratch,
            replacing(target, scratch) as partial,
            partial.open("wb") as file,
        ):
            write_export(run, file)
    except OSError as error:
        raise SortieError("run", f"Cannot export to {target}: {error.strerror}.") from error


def write_export(run: Run, file: IO[bytes]) -> None:
    if run.is_live:
        raise SortieError("run", f"The run “{run.name}” is {run.state}. Let it finish, or cancel it first.")
    if not can_export(run):
        raise SortieError("run", f"The run “{run.name}” has no labels yet.")
    progress = {**run.progress, "process": None, "error": None if run.model.exists() else run.cause}
    written = {RUN_FILE: _portable_settings(run).to_json(), PROGRESS_FILE: progress}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, content in written.items():
            archive.writestr(f"{run.name}/{name}", json.dumps(content, indent=1))
        if not run.model.exists():
            archive.writestr(f"{run.name}/{DICTIONARY_FILE}", "\n".join(sorted(dictionary())))
        for inner, path in _files(run).items():
            if str(inner) not in (*written, DICTIONARY_FILE):  # weights hardly shrink
                archive.write(
                    path, f"{run.name}/{inner}", zipfile.ZIP_STORED if path.suffix == ".safetensors" else None
                )


def _portable_settings(run: Run) -> RunSettings:
    settings, recipe = run.settings, run.recipe
    carried = {key: key for key, _ in _carried(run)}
    # Where a recipe names a folder of this machine, the last part of the path is left as a name.
    names = {"base": _name(recipe.base), "spacy": _name(recipe.spacy)}
    backbone = {key: _name(value) if key == "name" else value for key, value in recipe.backbone.items()}
    return replace(
        RunSettings({**settings.recipe, **names, "backbone": backbone}, **carried),
        id=settings.id,
        name=run.name,
    )


def _name(path: str) -> str:
    return Path(path).name if leads_outside(str(path)) else path


def _carried(run: Run) -> Iterator[tuple[str, Path]]:
    for key in () if run.model.exists() else CARRIED:
        if folder := run.path(key):
            if not folder.is_dir():
                raise SortieError("run", f"The {key} of the run “{run.name}” is gone from {folder}.")
            yield key, folder


def _files(run: Run) -> dict[PurePosixPath, Path]:
    found = {
        PurePosixPath(prefix, *path.relative_to(folder).parts): path
        for prefix, folder in (("", run.folder), *_carried(run))
        for path in sorted(folder.rglob("*"))
    }
    return {inner: path for inner, path in found.items() if travels(inner) and path.is_file()}
