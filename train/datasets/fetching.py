"""Putting a publication in the data folder from a folder, a zip or an address, listing it, and removing it."""

import gzip
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from engine.display import counted
from engine.errors import SortieError
from engine.files import make_folder
from train.datasets.catalogue import DAMAGED, Publication, read
from train.datasets.formats import find

# Hears what is being done, how much of it is, and of how much if that is known.
Listener = Callable[[str, int, int | None], None]
TIMEOUT_SECONDS = 30.0
_CHUNK = 2**16
_BY_HAND = "You can download the data set yourself, and give its zip or folder as the source."


@dataclass(frozen=True)
class Fetched:
    folder: Path
    # Each file's tables and sentences.
    counts: dict[str, dict[str, int]]
    # Files that the source lacks: those that were there already and stay, and those that are still absent.
    kept: list[str]
    absent: list[str]

    @property
    def summary(self) -> str:
        return "\n".join(
            f"{name}: {counted(count['tables'], 'table')}, {counted(count['sentences'], 'sentence')}"
            for name, count in self.counts.items()
        )

    @property
    def doubts(self) -> str:
        kept = [f"The source lacks {', '.join(self.kept)}, so the earlier copy stays."] if self.kept else []
        absent = [f"The source lacks {', '.join(self.absent)}."] if self.absent else []
        return " ".join([*kept, *absent])


def fetch(publication: Publication, data: Path, source: str | None, report: Listener) -> Fetched:
    """From a folder, a zip or an address, or else from the publisher. Nothing is replaced until all has loaded."""
    source, folder = source or publication.archive, data / publication.name
    with _changing(publication, data) as scratch:
        try:
            origin = shown(source) if is_address(source) else source
            found = find_files(publication, source, scratch / "source", report)
        except ValueError as error:
            raise SortieError("data", "The source is neither a valid address nor a valid path.") from error
        _refuse_lack(publication, found, origin)
        (staged := scratch / "staged").mkdir()
        for name, path in found.items():
            _unpack(path, staged / name, f"{path.name} of {origin}")
        counts = {}
        for done, name in enumerate(files := [name for name in publication.files if name in found]):
            report("Checking", done, len(files))
            counts[name] = _count(publication, staged, name, f"{found[name].name} of {origin}")
        report("Checking", len(files), len(files))
        folder.mkdir(exist_ok=True)
        for name in found:
            shutil.move(staged / name, folder / name)
            (folder / f"{name}.gz").unlink(missing_ok=True)
    lacking = [name for name in publication.files if name not in found]
    kept = [name for name in lacking if find(folder, name)]
    return Fetched(folder, counts, kept, [name for name in lacking if name not in kept])


def held_files(publication: Publication, data: Path) -> list[Path]:
    names = (*publication.files, *publication.companions, *publication.extras)
    paths = (data / publication.name / f"{name}{suffix}" for name in names for suffix in ("", ".gz"))
    return [path for path in paths if path.is_file()]


def remove(publication: Publication, data: Path) -> None:
    """Only the files that `fetch` puts there, since the folder may be a person's own."""
    folder = data / publication.name
    if not (paths := held_files(publication, data)):
        raise SortieError("data", f"{publication.title} is not in {data}.")
    with _changing(publication, data):
        if folder.is_symlink():
            folder.unlink()
            return
        for path in paths:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _changing(publication: Publication, data: Path) -> Iterator[Path]:
    """Gives a scratch folder on the same disk. One that a killed process left is cleared."""
    scratch = data / f".partial-{publication.name}"
    try:
        make_folder(data)
        with FileLock(data / f".{publication.name}.lock", timeout=0):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except Timeout as error:
        raise SortieError("data", f"{publication.title} is being fetched already. Wait until that is done.") from error
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        cause = f"{error.strerror or error}{where}"
        raise SortieError("data", f"{publication.title} cannot be changed in {data}: {cause}.") from error


def _refuse_lack(publication: Publication, found: dict[str, Path], origin: str) -> None:
    if not found.keys() & publication.files:
        name, file = next(iter(publication.files.items()))
        raise SortieError(
            "data",
            f"{origin} has none of {publication.title}'s files, such as {file.published} or {name}. "
            f"Give a copy of {publication.address}: a folder, a zip, or the address of either.",
        )
    for name in publication.companions.keys() - found:
        raise SortieError("data", f"{origin} lacks {name}, which every split of {publication.title} needs.")


def _unpack(path: Path, target: Path, name: str) -> None:
    if path.is_dir():
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in sorted(path.iterdir()):
                archive.write(file, f"{path.name}/{file.name}")
        return
    refuse_stand_in(path, name)
    try:
        with path.open("rb") as packed:
            # By its content, since a server or a browser may have unpacked it and kept the name.
            is_gzipped = packed.read(2) == b"\x1f\x8b"
        if path.suffix == ".zip" and target.suffix == ".json":
            with zipfile.ZipFile(path) as archive:
                target.write_bytes(archive.read(max(archive.infolist(), key=lambda member: member.file_size)))
        elif is_gzipped:
            target.write_bytes(gzip.decompress(path.read_bytes()))
        else:
            shutil.copyfile(path, target)
        if target.suffix == ".zip":
            zipfile.ZipFile(target).close()
    except (*DAMAGED, gzip.BadGzipFile, ValueError) as error:
        raise SortieError("data", f"{name} is damaged or cut short ({error}).") from error


def _count(publication: Publication, folder: Path, file: str, name: str) -> dict[str, int]:
    every = read(publication, folder, file, name)
    entries = [entry for entry in every if (entry.is_usable if publication.has_tables else entry.sentences)]
    if not entries:
        raise SortieError("data", f"{name} has no table with a sentence.")
    return {"tables": len(entries), "sentences": sum(len(entry.sentences) for entry in entries)}


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def find_files(publication: Publication, source: str, scratch: Path, report: Listener) -> dict[str, Path]:
    """What the source has, by the names that it gets in the data folder. It may still be packed."""
    if not is_address(source):
        path = Path(source).expanduser().absolute()
        if not path.exists():
            raise SortieError("data", f"There is no folder or zip at {path}.")
        return _in_folder(publication, path if path.is_dir() else _unpacked(path, source, scratch))
    if not urlsplit(source).path.lower().endswith(".zip"):
        return _at_mirror(publication, source, scratch, report)
    if not download(source, scratch / "archive", report):
        raise SortieError("data", f"{shown(source)} was not found (404). Give another address, a folder or a zip.")
    return _in_folder(publication, _unpacked(scratch / "archive", shown(source), scratch))


def refuse_stand_in(path: Path, name: str) -> None:
    """For what a server or a clone may give in a file's place."""
    with path.open("rb") as file:
        start = file.read(200).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"version https://git-lfs"):
        raise SortieError("data", f"{name} is a Git LFS pointer, not the file. In a clone, run: git lfs pull")
    if start.startswith(b"<"):
        raise SortieError("data", f"{name} is a web page, not the file. It may be a sign-in or an error page.")
    if not start:
        raise SortieError("data", f"{name} is empty.")


def _places(publication: Publication) -> Iterator[tuple[str, list[str]]]:
    """Where each file may be: as in the publisher's repository, in a folder of its own, or in a data folder."""
    published = {name: [file.published] for name, file in publication.files.items()}
    for name, paths in {**published, **publication.companions, **publication.extras}.items():
        places = list(dict.fromkeys([*paths, name, f"{publication.name}/{name}"]))
        if name.endswith(".json"):
            zipped = [f"{stem}.zip" for path in paths for stem in (path, path.removesuffix(".json"))]
            places += [*(f"{place}.gz" for place in places), *zipped]
        yield name, places


def _in_folder(publication: Publication, folder: Path) -> dict[str, Path]:
    """An archive has its repository one level down, and a person may name the repository's folder of data."""
    inner = {PurePosixPath(file.published).parts[0] for file in publication.files.values()}
    roots = [folder, *[folder.parent] * (folder.name in inner), *sorted(folder.glob("*/"))]

    def under(root: Path) -> dict[str, Path]:
        return {
            name: path
            for name, places in _places(publication)
            if (path := next(filter(None, (_existing(root / place) for place in places)), None))
        }

    # Two publications have a train.json, so the folder that has the most files is taken.
    return max(map(under, roots), key=len)


def _existing(path: Path) -> Path | None:
    """The file, or the folder that the tables' zip was unpacked to."""
    try:
        if path.is_file():
            return path
        return path.with_suffix("") if path.stem == "all_csv" and path.with_suffix("").is_dir() else None
    except OSError:  # a folder beside the one that is meant may be closed to this user
        return None


def _at_mirror(publication: Publication, address: str, scratch: Path, report: Listener) -> dict[str, Path]:
    found, base = {}, urlsplit(address)
    for name, places in _places(publication):
        for place in places:
            if download(base._replace(path=f"{base.path.rstrip('/')}/{place}").geturl(), scratch / place, report):
                refuse_stand_in(scratch / place, f"{shown(address).rstrip('/')}/{place}")
                found[name] = scratch / place
                break
    return found


def _unpacked(path: Path, name: str, scratch: Path) -> Path:
    """A repository holds much else, which is left in the zip."""
    refuse_stand_in(path, name)
    try:
        with zipfile.ZipFile(path) as archive:
            wanted = [member for member in archive.namelist() if member.endswith((".json", ".gz", ".zip", ".csv"))]
            archive.extractall(scratch / "unpacked", wanted)
    except (*DAMAGED, RuntimeError) as error:  # a password, or an unknown way of packing, is a RuntimeError
        raise SortieError("data", f"{name} is not a whole zip that can be opened ({error}).") from error
    return scratch / "unpacked"


def shown(address: str) -> str:
    """Without the password or the token that an address may hold."""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def download(address: str, path: Path, report: Listener) -> bool:
    """False if the server has no such file."""
    import requests  # late, since every command imports this module

    name, is_answered = shown(address), False
    try:
        with requests.get(address, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if response.status_code == 404:
                return False
            if not response.ok:
                raise SortieError("data", f"{name} answered {response.status_code} {response.reason}. {_BY_HAND}")
            is_answered, length = True, response.headers.get("Content-Length", "")
            # The length of what is sent packed is not the file's.
            total = int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else None
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                for chunk in response.iter_content(_CHUNK):
                    file.write(chunk)
                    report("Downloading", file.tell(), total)
    except requests.RequestException as error:
        if is_answered:
            raise SortieError("data", f"The download of {name} broke off before its end. Try again.") from error
        if isinstance(error, requests.Timeout):
            cause = f"did not answer in {TIMEOUT_SECONDS:g} seconds"
        elif isinstance(error, requests.exceptions.SSLError):
            cause = "cannot be reached securely. Check its certificate, and any proxy"
        elif isinstance(error, ValueError):
            cause = "is not a valid address"
        else:
            cause = "cannot be reached. Check the address, the network and any proxy"
        raise SortieError("data", f"{name} {cause}. {_BY_HAND}") from error
    return True
