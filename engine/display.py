"""How counts and results show in messages, at a prompt and in a notebook, where anyone's text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeVar

# A notebook would set what lies between two dollar signs as a formula.
_NO_FORMULAS = 'class="tex2jax_ignore mathjax_ignore"'
_LEFT = 'style="text-align: left"'


def joined(names: Iterable[str]) -> str:
    """As in “Ann, Bo and Cy”."""
    *first, last = [*names] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Displayed:
    """A result that is shown as one row of a table."""

    def _shown(self) -> dict[str, str]:
        """Its cells, by their headings."""
        raise NotImplementedError

    def __repr__(self) -> str:
        parts = (f"{heading.lower()}={text!r}" for heading, text in self._shown().items() if text)
        return f"{type(self).__name__}({', '.join(parts)})"

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()


Result = TypeVar("Result", bound=Displayed)


class Results(list[Result]):
    """A list that a notebook shows as one table."""

    def _repr_html_(self) -> str:
        rows = [result._shown() for result in self]
        header = [heading for heading in (rows[0] if rows else ()) if any(row[heading] for row in rows)]
        return html_table(header, ([row[heading] for heading in header] for row in rows), below=["None."] * (not rows))


def html_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "", below: Sequence[str] = ()
) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        texts = ("<br>".join(map(escape, cell.splitlines())) for cell in cells)
        return "<tr>" + "".join(f"<{tag} {_LEFT}>{text}</{tag}>" for text in texts) + "</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    body = "".join(line("td", row) for row in rows)
    notes = "".join(f"<p>{escape(note)}</p>" for note in below)
    table = f"<table>{title}<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    return f"<div {_NO_FORMULAS}>{table}{notes}</div>"
