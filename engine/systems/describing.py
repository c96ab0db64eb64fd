"""The main job, for every system that writes descriptions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random
from typing import Protocol, runtime_checkable

from engine.descriptions.description import Description
from engine.descriptions.finders import findings_of
from engine.descriptions.sampling import Candidates, Sampler
from engine.descriptions.summaries.findings import Finding
from engine.descriptions.summaries.planning import columns_of, page_of
from engine.descriptions.summaries.summary import Selector, Summary
from engine.errors import SortieError
from engine.factcheck.proof import Check, prove
from engine.language.checker import columns_used
from engine.lexicon.words import fold
from engine.models.catalogue import COMPACT, CURRENT, PHRASEBOOK, SHIPPED_MODEL
from engine.phrasebook.grammar.book import LOGIC_TYPES
from engine.profile.layout.roles import subject
from engine.profile.pivots import narrowed
from engine.reader.verdicts import LACKING
from engine.systems.baseline import Phrasebook
from engine.systems.checking import check
from engine.systems.loading import System, is_in_service, load_model
from engine.tables.table import Table
from engine.text.linking import link
from engine.text.template import Template

MOST_DESCRIPTIONS = 50
# Against findings about other columns than those of the sentence that more are to be like.
_ELSEWHERE = 0.4
_MOST_CHECKED = 4
_MOST_DOUBT = 0.15


@runtime_checkable
class _Selecting(Protocol):
    """A system that brings its own selectors. They judge the phrasebook's sentences too."""

    selectors: Sequence[Selector]


@runtime_checkable
class _Reading(Protocol):
    """A system whose reader may fill a template, beside its programmer."""

    def read(self, table: Table, template: Template, second: Description | None) -> Description | None: ...

    def programmed(self, table: Table, template: Template, seed: int) -> Iterator[Description]: ...


def describe(
    table: Table,
    n: int = 5,
    *,
    template: str | None = None,
    columns: Sequence[str] | None = None,
    logic: str | None = None,
    like: str | None = None,
    model: str | Path | System = CURRENT,
    seed: int = 0,
) -> list[Description]:
    """Up to `n` descriptions of the table, verified ones first, or the one that fills `template`.

    `columns` limits what they speak of, apart from columns that the template names. `logic` asks for one of
    LOGIC_TYPES, and `like` for other sentences of the same type as this one, about its columns where possible.
    Each further `seed` gives the findings that the earlier ones left.
    """
    _require_count(n)
    if logic is not None and logic not in LOGIC_TYPES:
        raise SortieError("usage", f"There is no logic type “{logic}”. Choose from {', '.join(LOGIC_TYPES)}.")
    if sum(asked is not None for asked in (template, logic, like)) > 1:
        raise SortieError("usage", "Ask for a template, a logic type or sentences like another: one at a time.")
    typed = None if template is None else Template.parse(template)
    view = narrowed(table, [*columns, *_named_columns(typed, table)]) if columns else table
    likeness = None if like is None else _read(like, table)
    system = load_model(model) if isinstance(model, (str, Path)) else model
    if typed:
        return [_on(_fill(system, view, typed, seed), view, table)]
    if isinstance(system, Sampler):
        if logic or like:
            raise SortieError("usage", f"{system.name} cannot be asked for a kind of sentence.")
        return candidates_for(system, table, n, columns, seed)[0][:n]
    speakers = [system] if system.name == PHRASEBOOK else [system, Phrasebook()]
    summary = Summary(table, speakers, Random(seed), system.selectors if isinstance(system, _Selecting) else ())
    findings = [own for own in findings_of(view) if logic in (None, own.family.logic)]
    if likeness:
        findings = _like(likeness, findings, table)
        summary.is_wanted = lambda own: own.text != like and own.proof is not None and own.proof.claim != likeness.claim
    page = page_of(findings, n, seed)
    return summary.of(page, n, is_choosy=page is findings and not (logic or like))


def candidates_for(
    system: Sampler, table: Table, n: int, columns: Sequence[str] | None, seed: int, explains: bool = False
) -> tuple[list[Description], Candidates]:
    """All that it offers, of which `describe` takes the first `n`, and the candidates that those are among."""
    _require_count(n)
    view = narrowed(table, columns) if columns else table
    (drawn,) = system.draw([view], system.count_for(n), [seed], explains)
    return [_on(found, view, table) for found in drawn.offered], drawn


def _require_count(n: int) -> None:
    if not 1 <= n <= MOST_DESCRIPTIONS:
        raise SortieError("limit", f"The number of descriptions must be between 1 and {MOST_DESCRIPTIONS}.")


def _fill(system: System, table: Table, template: Template, seed: int) -> Description:
    """A filling that is proved, or else the reader's, which may decline.

    A system with no reader never declines: it gives a filling that the checker supports, or else its likeliest.
    """
    own = (
        system.programmed(table, template, seed)
        if isinstance(system, _Reading)
        else system.fillings(table, template, seed)
    )
    likeliest = next(own)
    # A model that is being tried out gets no help, since it was trained to see what it does.
    helping = Phrasebook().fillings(table, template, seed) if is_in_service(system) else ()
    others, proved = [], None
    for found in chain([likeliest], own, helping):
        if found.status == "verified":
            proved = found
            break
        others += [found] * (found.status == "computed")
    # A free choice can make nearly any sentence true, so a reading that computes its slots is the likelier one.
    if proved and not _chooses(proved):
        return proved
    read = system.read(table, template, likeliest) if isinstance(system, _Reading) else None
    if read and read.status != "failed" and not (proved and (_chooses(read) or read.status == "refuted")):
        return read
    if proved:
        return proved
    # What the reader was only unsure of may be settled by a filling that it supports as a sentence.
    if read and any(slot.error and slot.error.kind == LACKING for slot in read.slots):
        return read
    checker = system.name if system.name in (PHRASEBOOK, COMPACT) else SHIPPED_MODEL
    supported = (own for own in others[:_MOST_CHECKED] if _is_plainly_true(check(table, own.text, model=checker), own))
    return next(supported, read or likeliest)


def _is_plainly_true(found: Check, filling: Description) -> bool:
    """On the likeliest reading of every slot, since a computed value fits some unlikely one too easily."""
    is_doubted = any(not own.holds and own.probability > _MOST_DOUBT for own in found.rivals)
    return found.verdict == "supported" and not is_doubted and len(found.marks) >= len(filling.slots)


def _chooses(description: Description) -> bool:
    return any(slot.is_choice for slot in description.slots)


def _on(description: Description, view: Table, table: Table) -> Description:
    """Proofs and traces are of the whole table."""
    return description if view is table else description.on(table)


def _read(sentence: str, table: Table) -> Check:
    found = prove(table, sentence)
    if found.tree is None:
        raise SortieError("usage", f"There can be no more like “{sentence[:200]}”: it cannot be read into a claim.")
    return found


def _like(sentence: Check, findings: Sequence[Finding], table: Table) -> list[Finding]:
    """Those of its logic type, less those that it has said, and those about its columns first."""
    assert sentence.tree is not None
    columns = {table.columns[at].name for at in columns_used(sentence.tree, table) - {subject(table)}}
    alike = [own for own in findings if own.family.logic == sentence.logic]
    is_about = {own: not columns.isdisjoint(columns_of(own)) for own in alike}
    told = [
        own
        for own in alike
        if is_about[own] and own.names and all(fold(name) in fold(sentence.sentence) for name in own.names)
    ]
    said = {fact for own in told if columns <= columns_of(own) for fact in own.facts}
    return [
        replace(own, score=own.score * (1 if is_about[own] else _ELSEWHERE))
        for own in alike
        if said.isdisjoint(own.facts)
    ]


def _named_columns(template: Template | None, table: Table) -> list[str]:
    mentions = link(template.text, table).mentions if template else []
    return [
        table.columns[at].name for mention in mentions if mention.kind in ("header", "cell") for at in mention.columns
    ]
