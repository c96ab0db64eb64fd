"""Raised text, lowered text and line breaks inside a cell. None may join its digits to those before it."""

import re

_RAISED = str.maketrans("0123456789()-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻⁻⁻")
_STAYS = re.compile(r"st|nd|rd|th|er|e|\[.*\]|[*†‡§¶°™®′+-]*|±.*", re.DOTALL)
_BREAK_IN_FIGURES = re.compile(r"(?<=\d) ?\n[ \n]*(?=\d{3})")
_SPACES = re.compile(r"[ \t\r\n\f]+")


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
