"""From bytes to text."""

import codecs
import re
from contextlib import suppress

from engine.errors import SortieError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_DECLARED = re.compile(rb"\s*<.*?\b(?:charset|encoding) ?= ?[\"']?([\w-]{3,20})", re.DOTALL | re.IGNORECASE)
_WESTERN = "cp1252"
# The usual ones before UTF-8, by the names that the app gives them.
ENCODINGS = {
    "Western (Windows)": _WESTERN,
    "Western (Mac)": "mac-roman",
    "Western (DOS)": "cp850",
    "Central European (Windows)": "cp1250",
    "Central European (ISO)": "iso8859-2",
    "Baltic": "cp1257",
    "Cyrillic (Windows)": "cp1251",
    "Cyrillic (KOI8-R)": "koi8-r",
    "Cyrillic (DOS)": "cp866",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Thai": "cp874",
    "Vietnamese": "cp1258",
    "Chinese, simplified": "gb18030",
    "Chinese, traditional": "big5hkscs",
    "Japanese (Shift JIS)": "cp932",
    "Japanese (EUC)": "euc_jis_2004",
    "Korean": "cp949",
}
GUESSED = "The file is not UTF-8"
# Windows' Western signs, such as £, °, ± and curly quotation marks, are no evidence of a language.
_FOREIGN_BYTE = re.compile(
    rb"[\x81-\x84\x88-\x90\x98-\x9f\xa1\xc0-\xd6\xd8-\xff]|[a-z][\x80\x86\x87\xb1-\xb3\xb5-\xbf][a-z]|[\xa1-\xbf]{3}"
)
# Text may have NUL in it, but not where a binary file has its signature.
_NUL_FREE = 12
_SAMPLE = 20_000


def decode(data: bytes, name: str) -> str:
    return decode_noting(data, name)[0].replace("\0", "")


def decode_noting(data: bytes, name: str, chosen: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding is a guess."""
    encoding = chosen or next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    notes = []
    try:
        text = data.decode(encoding or _unmarked_wide(data) or "utf-8")
    except UnicodeError as error:
        if encoding:
            raise SortieError("table", f"{name} is damaged, or is not text in {encoding}.") from error
        text, guess = _decode_legacy(data)
        notes = [f"{GUESSED}, and is read as {guess}. If letters look wrong, choose its encoding."]
    if len(_CONTROL.findall(text[:4000])) > 3 or "\0" in text[:_NUL_FREE] or text.startswith("%PDF"):
        raise SortieError("table", f"{name} is not a text file, a workbook or Parquet. Save it as CSV or xlsx.")
    return text.rstrip("\x1a"), notes  # the end-of-file mark of DOS


def _unmarked_wide(data: bytes) -> str | None:
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        high_bytes, low_bytes = data[start:400:2], data[1 - start : 400 : 2]
        if len(high_bytes) > 3 and high_bytes.count(0) > 0.2 * len(high_bytes) + 4 * low_bytes.count(0):
            return encoding
    return None


def _decode_legacy(data: bytes) -> tuple[str, str]:
    if declared := _DECLARED.match(data[:2000]):
        with suppress(LookupError, UnicodeError):
            # As in browsers, Latin-1 stands for its Windows superset.
            encoding = codecs.lookup(declared[1].decode()).name.replace("iso8859-1", _WESTERN)
            return data.decode(encoding), encoding
    encoding = _guess(data)
    return data.decode(encoding, "replace"), encoding


def _guess(data: bytes) -> str:
    first = _FOREIGN_BYTE.search(data)
    if first is None:
        return _WESTERN
    import chardet

    start = max(data.rfind(b"\n", 0, first.start()), data.rfind(b"\r", 0, first.start())) + 1
    lines = [line for line in data[start : start + 50 * _SAMPLE].splitlines() if not line.isascii()]
    found = chardet.detect_all(b"\n".join(lines)[:_SAMPLE], ignore_threshold=True, include_encodings=ENCODINGS.values())
    scores = {codecs.lookup(guess["encoding"]).name: guess["confidence"] for guess in found if guess["encoding"]}
    best = max(scores, key=scores.__getitem__, default=_WESTERN)
    # Detection is unreliable on a few accents, and those are nearly always Western.
    return best if scores.get(best, 0) > 1.8 * scores.get(_WESTERN, 0) else _WESTERN
