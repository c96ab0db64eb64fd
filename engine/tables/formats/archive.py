"""The zipped XML of xlsx and ods files, read as a stream."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from xml.parsers import expat
from zipfile import ZipFile

from engine.errors import SortieError
from engine.tables.grids import limits

Attributes = Mapping[str, str]
# Real workbooks unpack to between 5 and 100 times their size.
_MOST_PACKING = 250
_HARMLESS_BYTES = 20_000_000


def check_unpacked(archive: ZipFile, packed: int, name: str) -> None:
    size = sum(member.file_size for member in archive.infolist())
    allowed = min(limits.MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, _MOST_PACKING * packed))
    if size > allowed:
        raise SortieError(
            "limit", f"{name} unpacks to {size // 10**6:,} MB. The limit for its size is {allowed // 10**6:,} MB."
        )


def chunks(archive: ZipFile, path: str) -> Iterator[bytes]:
    with archive.open(path) as file:
        yield from iter(lambda: file.read(2**20), b"")


def walk(
    xml: Iterable[bytes],
    start: Callable[[str, Attributes], None],
    text: Callable[[str], None] | None = None,
    end: Callable[[str], None] | None = None,
) -> None:
    """Calls back with tags as they are written, prefix and all."""

    def refuse_entities(*_: object) -> None:
        raise ValueError("it declares entities")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler, parser.EndElementHandler = start, text, end
    parser.EntityDeclHandler = refuse_entities
    for chunk in xml:
        parser.Parse(chunk)
    parser.Parse(b"", True)


def elements(archive: ZipFile, path: str) -> list[tuple[str, Attributes]]:
    """Of a short part, in order, and with no prefixes on their tags."""
    found: list[tuple[str, Attributes]] = []
    if archive.getinfo(path).file_size > 2 * _HARMLESS_BYTES:
        raise ValueError(f"{path} is too large")
    walk(chunks(archive, path), lambda tag, attributes: found.append((tag.rpartition(":")[2], attributes)))
    return found
