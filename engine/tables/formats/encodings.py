"""From bytes to text."""

import codecs

from engine.errors import SortieError

# The usual ones before UTF-8, by the names that the app gives them.
ENCODINGS = {
    "Western (Windows)": "cp1252",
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
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Each rarer one would win on a few Western signs, as Big5 does on °C, so those are left to a person's choice.
_GUESSES = (*(f"cp125{at}" for at in range(7)), *"mac-roman koi8-r gb18030 cp932 euc_jis_2004 cp949".split())


def decode(data: bytes, name: str) -> str:
    return decode_noting(data, name)[0].replace("\0", "")


def _likeliest(data: bytes) -> str | None:
    import chardet  # a bare GPU image lacks it, and reads no files

    guesses = chardet.detect_all(
        data.replace(b"\x1b", b" ").replace(b"\x1a", b" "),  # a terminal's colours and DOS's last byte are no binary
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, *_GUESSES),
    )
    # A lone £ says nothing of a language, and most such files are Western.
    return max(guesses, key=lambda own: own["confidence"] * (1.8 if own["encoding"] == "Windows-1252" else 1))[
        "encoding"
    ]


def decode_noting(data: bytes, name: str, chosen: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding is a guess."""
    found = chosen or _likeliest(data)
    if found is None:
        raise SortieError(
            "table",
            f"{name} is not a text file, a workbook or Parquet. Save it as CSV or xlsx, or choose its encoding.",
        )
    encoding = codecs.lookup(found).name
    try:
        text = data.decode(encoding).rstrip("\x1a")  # the end-of-file mark of DOS
    except UnicodeError as error:
        raise SortieError("table", f"{name} is damaged, or is not text in {encoding}.") from error
    is_guess = not chosen and encoding not in _UNICODE
    return text, [f"{GUESSED}, and is read as {encoding}. If letters look wrong, choose its encoding."] * is_guess
