"""Reasons to look twice at a sound annotation. Each may be mistaken, so none keeps it from being gold."""

from collections.abc import Iterator
from itertools import starmap

from engine.annotating.annotation import Suggestion
from engine.annotating.soundness import SENTENCE, Problem, Review
from engine.annotating.suggesting.coincidences import coincidences
from engine.language.checker import columns_used
from engine.profile.layout.roles import roles
from engine.search.space.sentence import Grounds
from engine.systems.checking import check
from engine.text.linking import link


def doubts(found: Review, suggestion: Suggestion | None = None) -> list[Problem]:
    """Those about a slot are about its programme."""
    if found.problems:
        return []
    words = [Problem(SENTENCE, doubt) for doubt in _about_the_words(found, _has_a_models_words(found, suggestion))]
    return [*words, *programme_doubts(found)]


def programme_doubts(found: Review) -> list[Problem]:
    """At most one for each slot."""
    if found.problems:
        return []
    return list(starmap(Problem, (coincidences(found) | dict(_about_the_columns(found))).items()))


def _has_a_models_words(found: Review, suggestion: Suggestion | None) -> bool:
    """A person's sentence arrives with the words that its slots must give."""
    if suggestion is None or suggestion.annotation.stated or not suggestion.annotation.slots:
        return False
    return found.annotation.template == suggestion.annotation.template


def _about_the_words(found: Review, are_a_models: bool) -> Iterator[str]:
    checked = found.proof if found.proof and found.proof.claim else check(found.table, found.text)
    if checked.verdict == "refuted":
        right = "".join(f" It has {right} in place of {written}." for written, right in checked.corrections)
        yield f"The fact-checker estimates that the sentence is false.{right}"
    elif checked.verdict == "unknown" and checked.claim:
        yield checked.reason
    elif are_a_models and not (found.proof and found.proof.claim):
        yield "A model wrote these words, and Sortie cannot read them. Reject the sentence if it makes no sense."


def _about_the_columns(found: Review) -> Iterator[tuple[str, str]]:
    """A sentence seldom names the column that orders its rows in time or rank, so those raise no doubt."""
    table, links = found.table, link(found.text, found.table)
    spoken = {at for mention in links.mentions for at in mention.columns}
    grounds = Grounds(table, links, found.words.values(), is_signless=True)
    spoken |= grounds.hinted | grounds.shown
    spoken.update(at for at, role in enumerate(roles(table)) if role in ("time", "rank"))
    if found.proof and found.proof.tree:
        spoken |= columns_used(found.proof.tree, table)
    for slot in found.description.slots:
        unspoken = sorted(columns_used(slot.outcome.tree, table) - spoken) if slot.outcome else []
        if measures := [table.columns[at].name for at in unspoken if table.columns[at].type != "text"]:
            yield slot.name, f"[{slot.name}] rests on “{measures[0]}”, which the sentence does not name."
