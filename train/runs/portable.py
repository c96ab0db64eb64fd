"""A run as one zip file that needs nothing else of its machine: writing it, and taking it in whole or not at all."""

import json
import os
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, NoReturn

from filelock import FileLock
from safetensors import SafetensorError, safe_open

from engine.descriptions.training_data import read_snapshot
from engine.errors import SortieError
from engine.files import new_folder, replacing, scratch_folder
from engine.lexicon.concepts import dictionary
from engine.models.catalogue import RUN_MODEL, is_generator, require_free_name, runs_folder
from train.runs.control import remove_folder
from train.runs.labels import GOLD, WEAK, discard_copies, has_labels, kept_labels
from train.runs.processes import changing_queue
from train.runs.records import (
    CHECKPOINT_FILE,
    PROGRESS_FILE,
    RUN_FILE,
    SELECTOR_CHECKPOINT_FILE,
    Input,
    RunSettings,
    leads_outside,
    parse_settings,
)
from train.runs.run import Run

# The inputs that are copied into a folder of their own name.
CARRIED: tuple[Input, ...] = ("base", "backbone")
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".bin", ".ckpt", ".npy", ".npz", ".joblib", ".dill")
DICTIONARY_FILE = "dictionary.txt"

_FILES = (DICTIONARY_FILE, RUN_FILE, PROGRESS_FILE, "log.txt", CHECKPOINT_FILE, SELECTOR_CHECKPOINT_FILE)
_FOLDERS = (RUN_MODEL, WEAK, GOLD, *CARRIED)
_SUFFIXES = (".json", ".jsonl", ".safetensors", ".txt", ".md", ".model")

_MOST_FILES = 2000
# Labels shrink to about a tenth.
_MOST_GROWTH, _HARMLESS_BYTES = 100, 2**25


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


class _Member(NamedTuple):
    name: str
    mode: int
    size: int
    open: Callable[[], IO[bytes]]


class RunParcel:
    """A folder or a zip file that anyone may have made."""

    def __init__(self, name: str, members: list[_Member]) -> None:
        """`name` is the run's, unless the parcel has a better one."""
        files = {_checked_path(member): member for member in members}
        if len({str(path).casefold() for path in files}) < len(members):
            _refuse("it has two files of the same name")
        roots = [path.parent for path in files if path.name == RUN_FILE and len(path.parts) <= 2]
        if len(roots) != 1:
            _refuse("it holds several runs" if roots else f"it has no {RUN_FILE}")
        inner = {path.relative_to(roots[0]): files[path] for path in files if roots[0] in path.parents}
        self._files = {path: member for path, member in inner.items() if travels(path)}
        with self._files[PurePosixPath(RUN_FILE)].open() as file:
            self.settings: RunSettings = parse_settings(file.read(_HARMLESS_BYTES))
        self.name = self.settings.name or roots[0].name or name

    def copy_to(self, folder: Path) -> None:
        if (size := sum(member.size for member in self._files.values())) > shutil.disk_usage(folder).free:
            _refuse(f"it needs {size / 1e6:,.0f} MB, which is more than the disk has free")
        for path, member in self._files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with member.open() as source, (folder / path).open("xb") as target:
                shutil.copyfileobj(source, target)


@contextmanager
def open_parcel(source: Path | IO[bytes]) -> Iterator[RunParcel]:
    """Faults of reading and of writing within the block become messages."""
    try:
        if isinstance(source, Path) and source.is_dir():
            if not (source / RUN_FILE).exists() and not any(source.glob(f"*/{RUN_FILE}")):
                _refuse(f"it has no {RUN_FILE}")
            yield RunParcel(source.resolve().name, _limited(_in_folder(source)))
        else:
            with zipfile.ZipFile(source) as archive:
                members = _limited(_in_zip(archive))
                size = source.stat().st_size if isinstance(source, Path) else source.seek(0, os.SEEK_END)
                if sum(member.size for member in members) > max(_HARMLESS_BYTES, _MOST_GROWTH * size):
                    _refuse(f"it would unpack to more than {_MOST_GROWTH} times its size")
                yield RunParcel(source.stem if isinstance(source, Path) else "imported", members)
    except (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError, UnicodeDecodeError):
        _refuse("it is neither a run's folder nor a sound zip file")
    except OSError as error:
        _refuse(f"{error.strerror or error} ({error.filename})" if error.filename else str(error.strerror or error))


def _in_folder(folder: Path) -> Iterator[_Member]:
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            found = path.lstat()
            if not stat.S_ISDIR(found.st_mode):
                yield _Member(path.relative_to(folder).as_posix(), found.st_mode, found.st_size, partial(_read, path))


def _read(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")  # as Windows PowerShell writes them
        if entry.flag_bits & 1:
            _refuse("it has a password")
        if not name.endswith("/") and not name.startswith("__MACOSX/"):
            yield _Member(name, entry.external_attr >> 16, entry.file_size, partial(archive.open, entry))


def _limited(members: Iterator[_Member]) -> list[_Member]:
    found = [member for member, _ in zip(members, range(_MOST_FILES + 1), strict=False)]
    if len(found) > _MOST_FILES:
        _refuse(f"it has more than {_MOST_FILES:,} files")
    return found


def _checked_path(member: _Member) -> PurePosixPath:
    path = PurePosixPath(member.name)
    if any(map(leads_outside, (member.name, *path.parts))):
        _refuse(f"the path “{member.name}” leads outside it")
    if stat.S_IFMT(member.mode) not in (0, stat.S_IFREG):
        _refuse(f"“{member.name}” is a link, or not a plain file")
    if path.suffix.lower() in PICKLES:
        _refuse(f"“{member.name}” may be a pickle, which can run code. Weights are read only as safetensors")
    return path


def _refuse(reason: str) -> NoReturn:
    raise SortieError("run", f"This run cannot be read in: {reason}.")


def import_run(source: Path | IO[bytes], name: str | None = None) -> Run:
    """From a folder or a zip file. It replaces only an earlier, unfinished state of the same run."""
    with open_parcel(source) as parcel:
        name = name or parcel.name
        earlier = next((run for run in Run.all() if run.name == name and _is_same(run, parcel)), None)
        if not earlier:
            require_free_name(name, "run")
        with changing_queue():  # makes the folder of runs
            run = Run(runs_folder() / name)
        with new_folder(run.folder) as scratch:
            arrived = _unpack(parcel, scratch, name)
            _check_contents(arrived)
            with changing_queue():
                if earlier and _is_behind(earlier, arrived):
                    remove_folder(earlier)
                require_free_name(name, "run")
    return run


def unpack_beside(file: Path) -> Run:
    """Into a folder of the file's name. If the run is there already, it goes on there."""
    run = Run(file.resolve().with_name(file.stem if file.suffix else f"{file.name}-run"))
    # Under a launcher, every process comes here.
    with open_parcel(file) as parcel, FileLock(file.with_name(f".{file.name}.lock")):
        if not run.folder.exists():
            with new_folder(run.folder) as scratch:
                _unpack(parcel, scratch, parcel.name)
        elif not _is_same(run, parcel):
            raise SortieError(
                "run", f"{run.folder} is in the way, and is not this run. Move it, or rename {file.name}."
            )
    return run


def settle_in(run: Run) -> None:
    """Has this process take from an unpacked export what a bare machine lacks."""
    os.environ.setdefault("SORTIE_HOME", str(run.folder / ".home"))
    if (words := run.folder / DICTIONARY_FILE).exists():
        os.environ["SORTIE_DICTIONARY"] = str(words)


def _is_same(run: Run, parcel: RunParcel) -> bool:
    try:
        return bool(parcel.settings.id) and run.settings.id == parcel.settings.id
    except SortieError:
        return False


def _is_behind(earlier: Run, arrived: Run) -> bool:
    if earlier.is_live or earlier.model.exists():
        return False
    return arrived.model.exists() or arrived.progress.get("step", 0) > earlier.progress.get("step", 0)


def _unpack(parcel: RunParcel, folder: Path, name: str) -> Run:
    """What run.json says of paths is never followed: an input is in its own subfolder, or it is missing."""
    parcel.copy_to(folder)
    run, given = Run(folder), parcel.settings
    is_finished = run.model.exists()
    carried = {key: key for key in CARRIED if getattr(given, key) and (folder / key).is_dir() and not is_finished}
    replace(RunSettings(given.recipe, **carried), id=given.id, name=name).write(folder)
    run.report(process=None)
    recipe = run.recipe
    if is_finished:
        discard_copies(run)
        return run
    needs = {
        "labels": not kept_labels(run, WEAK),
        "corrections": given.snapshot and not kept_labels(run, GOLD),
        "base model": (given.base or recipe.base) and "base" not in carried,
        "backbone": not recipe.base
        and "backbone" not in carried
        and (given.backbone or leads_outside(str(recipe.backbone.get("name", "")))),
    }
    if missing := [part for part, is_missing in needs.items() if is_missing]:
        advice = "On the machine that it came from, run: sortie runs export NAME FILE.zip"
        raise SortieError("run", f"This run is unfinished, and came without its {' and '.join(missing)}. {advice}")
    return run


def _check_contents(run: Run) -> None:
    try:
        for path in run.folder.rglob("*.safetensors"):
            try:
                with safe_open(path, "np"):
                    pass
            except SafetensorError as error:
                raise SortieError("run", f"{path} is damaged, or is not safetensors.") from error
        for folder in filter(None, (kept_labels(run, WEAK), kept_labels(run, GOLD))):
            read_snapshot(folder)
        if model := run.model if run.model.exists() else run.path("base"):
            from engine.models.folder import load_network  # torch takes seconds to import
            from engine.models.generators.folder import load_generator

            (load_generator if is_generator(model) else load_network)(model)
    except SortieError as error:  # the scratch folder's name would only puzzle
        raise SortieError("run", error.message.replace(str(run.folder), "the run")) from error
