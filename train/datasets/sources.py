"""Finding a publication's files in a folder or a zip, or at an address."""

import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from engine.errors import SortieError
from train.datasets.catalogue import Publication
from train.datasets.downloads import Listener, download, shown
from train.datasets.loading import DAMAGED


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
