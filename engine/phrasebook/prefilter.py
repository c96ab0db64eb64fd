"""Words that a wording cannot do without, so that the reader tries few wordings. This only saves time."""

from collections.abc import Sequence

from engine.phrasebook.book import book
from engine.phrasebook.notation import Choice, Named, Piece, Words
from engine.text.words import STOP_WORDS

# A sentence must have a word of each set.
Needs = tuple[frozenset[str], ...]


def needs(choice: Choice) -> Sequence[Sequence[Needs]]:
    """For each option and direction."""
    if "each" not in choice.memo:
        choice.memo["each"] = [[_of_sequence(sequence) for sequence in option] for option in choice.options]
    found: Sequence[Sequence[Needs]] = choice.memo["each"]
    return found


def needs_of_any(choice: Choice) -> Needs:
    if "any" not in choice.memo:
        ways = [found for option in needs(choice) for found in option]
        rarest = (min(found, key=_commonness) for found in ways)
        choice.memo["any"] = ways[0] if len(ways) == 1 else (frozenset[str]().union(*rarest),) if all(ways) else ()
    found: Needs = choice.memo["any"]
    return found


def _of_sequence(sequence: Sequence[Piece]) -> Needs:
    found: list[frozenset[str]] = []
    for piece in sequence:
        if isinstance(piece, Words):
            found += [frozenset([key]) for key in piece.keys]
        elif isinstance(piece, (Choice, Named)):
            found += needs_of_any(piece if isinstance(piece, Choice) else book().phrases[piece.phrase])
    return tuple(sorted(set(found), key=_commonness))


def _commonness(words: frozenset[str]) -> tuple[int, int, list[str]]:
    return len(words & STOP_WORDS), len(words), sorted(words)
