"""A report's file, as the text to check."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import PurePath
from zipfile import ZipFile

from engine import SortieError
from engine.tables.formats.encodings import decode_noting

FORMATS = "Markdown, text or docx"
# In MB. A Word file's size is mostly its pictures, which are not read.
LARGEST_FILE, LARGEST_TEXT, _LARGEST_XML = 20, 1, 10
_TEXTS = ("", ".txt", ".text", ".md", ".markdown")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TITLES = "\n".join(f"p[style-name='{style}'] => h1:fresh" for style in ("Title", "Subtitle", "Caption"))


def report_text(content: bytes, name: str) -> tuple[str, str]:
    """The text, and a note if its encoding is a guess."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in (*_TEXTS, ".docx") or content.startswith((b"%PDF-", b"{\\rtf")):
        raise _other_format(name)
    is_word = suffix == ".docx" or content.startswith(b"PK\x03\x04")
    if len(content) > (largest := LARGEST_FILE if is_word else LARGEST_TEXT) * 10**6:
        raise SortieError("limit", f"{name} is larger than {largest} MB. Check it a part at a time.")
    try:
        text, guesses = (_from_word(content, name), []) if is_word else decode_noting(content, name)
    except SortieError as error:
        raise error if is_word else _other_format(name) from None
    if not (text := "\n".join(text.replace("\0", "").splitlines()).lstrip("\ufeff").strip()):
        raise SortieError("usage", f"{name} has no text.")
    return text, f"{name} is not UTF-8. If letters look wrong, save it as UTF-8." if guesses else ""


def _other_format(name: str) -> SortieError:
    return SortieError("usage", f"{name} is not {FORMATS}. Save it as one of those, or paste its text.")


def _from_word(content: bytes, name: str) -> str:
    """As Markdown, with tracked changes accepted."""
    import mammoth  # only Word files wait for these
    from lxml import html

    try:
        parts = (part for part in ZipFile(BytesIO(content)).infolist() if "/media/" not in part.filename)
        if sum(part.file_size for part in parts if "/embeddings/" not in part.filename) > _LARGEST_XML * 10**6:
            raise SortieError("limit", f"{name} unpacks to more than {_LARGEST_XML} MB. Check it a part at a time.")
        written = mammoth.convert_to_html(BytesIO(content), style_map=_TITLES, convert_image=lambda _: []).value
    except SortieError:
        raise
    except Exception as error:  # a damaged file can fail in any way
        raise SortieError("usage", f"{name} is damaged, has a password, or is not a Word document.") from error
    page = html.fragment_fromstring(written, create_parent="div")
    # A footnote's number would join the figure before it.
    for reference in page.xpath("//a[contains(@href, 'note-')][starts-with(@href, '#')]"):
        reference.drop_tree()
    for ending in page.xpath("//br | //tr//p | //tr//li"):
        ending.tail = f" {ending.tail or ''}"
    lines = []
    for block in page.xpath("//*[not(ancestor::tr)]"):
        if block.tag == "table":
            rows = ([_words(cell.itertext()) for cell in row] for row in block.xpath("tr | */tr"))
            lines.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        elif block.tag in ("p", "li", *_HEADINGS):
            words = _words(block.xpath("text() | *[not(self::ul | self::ol | self::p)]//text()"))
            lines += [("# " if block.tag in _HEADINGS else "- " * (block.tag == "li")) + words] * bool(words)
    return "\n\n".join(lines)


def _words(texts: Iterable[str]) -> str:
    return " ".join("".join(texts).split())
