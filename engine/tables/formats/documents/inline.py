"""The text that a cell with markup shows. Raised text, lowered text and line breaks never join two figures."""

import re
from collections.abc import Mapping

_RAISED = str.maketrans("0123456789()-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻⁻⁻")
_STAYS = re.compile(r"st|nd|rd|th|er|e|\[.*\]|[*†‡§¶°™®′+-]*|±.*", re.DOTALL)
_BREAK_IN_FIGURES = re.compile(r"(?<=\d) ?\n[ \n]*(?=\d{3})")
_SPACES = re.compile(r"[ \t\r\n\f]+")

_UNSEEN_TAGS = ("script", "style", "template", "noscript", "title", "select", "svg", "annotation", "comment")
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_UNSEEN_CLASS = re.compile(r"\b(?:sortkey|sr-only|visually-hidden|mw-editsection)\b")
_BLOCKS = {"br", "p", "div", "li", "hr", "dd", "dt", "tr", "td", "th", "table"}
_SOURCE_BREAKS = str.maketrans("\r\n\t", "   ", "\u00ad")


def raised(text: str) -> str:
    """A power or a footnote mark, written as the reader of cells knows them."""
    text = text.strip().replace("∗", "*").replace("⋆", "*").replace("∘", "°")
    if re.fullmatch(r"\(?[0-9]+\)?|[-−–][0-9]+", text):
        return text.translate(_RAISED)
    return text if _STAYS.fullmatch(text) else f"[{text.replace(',', ' ').strip('()')}]"


def lowered(text: str, before: str) -> str:
    """F₁ is F1, and the 0.7 under 74.5 is a remark on it."""
    text = text.strip()
    return f" ({text})" if before[-1:].isdigit() and text and not text.startswith(("±", "(")) else text


def one_line(text: str) -> str:
    """12 above 345 is not 12 345."""
    return _SPACES.sub(" ", _BREAK_IN_FIGURES.sub("; ", text)).strip()


def is_unseen(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in _UNSEEN_TAGS or "hidden" in attributes:
        return True
    return bool(attributes) and bool(
        _UNSEEN_STYLE.search(attributes.get("style", "")) or _UNSEEN_CLASS.search(attributes.get("class", ""))
    )


def is_struck(tag: str, attributes: Mapping[str, str]) -> bool:
    return tag in ("s", "del", "strike") or (bool(attributes) and "line-through" in attributes.get("style", ""))


class Shown:
    """Takes a parser's events for one cell, caption or heading."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._scripts: list[int] = []
        self._picture = ""
        self.is_struck = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.is_struck |= is_struck(tag, attributes)
        if tag in ("sup", "sub"):
            self._scripts.append(len(self._parts))
        elif tag == "img":
            self._picture = self._picture or attributes.get("alt", "")
        elif tag in _BLOCKS:
            self._parts.append("\n")

    def data(self, text: str) -> None:
        self._parts.append(text.translate(_SOURCE_BREAKS))

    def end(self, tag: str) -> None:
        if tag in ("sup", "sub") and self._scripts:
            at = self._scripts.pop()
            text, before = "".join(self._parts[at:]), self._parts[at - 1] if at else ""
            self._parts[at:] = [raised(text) if tag == "sup" else lowered(text, before)]
        elif tag in _BLOCKS:
            self._parts.append("\n")

    @property
    def text(self) -> str:
        """A picture's description counts only where there is nothing else, as for a tick."""
        return one_line("".join(self._parts)) or one_line(self._picture)
