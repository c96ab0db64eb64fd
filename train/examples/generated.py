"""Training examples from the phrasebook, whose programmes and orders are exact."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from engine.descriptions.finders import findings_of
from engine.descriptions.summaries.findings import Finding
from engine.descriptions.training_data import Example
from engine.language.execution.choices import draw_choices
from engine.language.syntax import Call, Constant, Node, SlotRef, is_choice, rewrite
from engine.models.symbolic.grammar import ALL_SYMBOLS
from engine.phrasebook.grammar.book import Family, book, family_from
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.writer import Draft, Writer
from engine.tables.table import Table
from engine.tables.values import Value
from engine.text.linking import link

# The model learns to write the first kind, and only to fill the others.
_TIERS = {Tier.WRITE: 0.42, Tier.READ: 0.15, Tier.LOOSE: 0.43}
_TYPED_SHARE = 0.7
_JOINED_SHARE = 0.12
_LONGEST_JOINED = 130
_UNTYPED_SHARE = 0.4
_TRIES = 8
_LONGEST_ENTITY = 60


@cache
def typed_families() -> list[Family]:
    entries = tomllib.loads((Path(__file__).parent / "typed.toml").read_text(encoding="utf-8"))

    def spelt_out(text: str) -> str:
        return re.sub(r"%([a-z]\w*)", lambda name: f"({spelt_out(entries['phrases'][name[1]])})", text)

    return [
        family_from(name, "look-up", {**entry, "loose": list(map(spelt_out, entry["loose"]))})
        for name, entry in entries["families"].items()
    ]


def generate(table_id: str, table: Table, count: int, random: Random) -> Iterator[Example]:
    """Up to `count` different examples. Each has been executed on the table."""
    seen: set[str] = set()
    for tier in random.choices(list(_TIERS), list(_TIERS.values()), k=count * _TRIES):
        draft = _draft(table, tier, random)
        if draft and tier and random.random() < _JOINED_SHARE:
            draft = _joined(draft, _draft(table, tier, random), random)
        if draft and draft.template not in seen and _can_be_learnt(draft, table):
            seen.add(draft.template)
            style = None if tier else "plain" if random.random() < _UNTYPED_SHARE else draft.family.logic
            template = draft.template[:-1] if tier and random.random() < 0.2 else draft.template
            yield Example(table_id, template, draft.entities, [{n: str(p) for n, p in draft.programmes.items()}], style)
            if len(seen) == count:
                return


def varied_findings(table: Table, random: Random) -> list[Finding]:
    """In a random order that favours the good ones, with each style once before any comes again."""
    ranked = sorted(findings_of(table), key=lambda own: random.expovariate(own.score + 0.1))
    first = {own.style: own for own in reversed(ranked)}
    return sorted(ranked, key=lambda own: first[own.style] is not own)


def planned_example(table_id: str, finding: Finding, random: Random) -> Example | None:
    """On the finding's pivot, where its programmes have been run."""
    table = finding.pivot.table
    draft = Writer(table, random).worded(finding.family, finding.variables, finding.low) if table.row_count else None
    if draft is None:
        return None
    draw = draw_choices(table, draft.programmes, random, tries=2)
    entities = {name: result.text for name, result in draw.results.items() if isinstance(result, Value)}
    if len(entities) < len(draft.programmes):
        return None
    return Example(table_id, draft.template, entities, [{n: str(p) for n, p in draw.programmes.items()}], finding.style)


def _draft(table: Table, tier: Tier, random: Random) -> Draft | None:
    families = typed_families() if tier == Tier.LOOSE and random.random() < _TYPED_SHARE else book().families
    (family,) = random.choices(families, [family.weight for family in families])
    return Writer(table, random, tier).draft(family)


def _joined(a: Draft, b: Draft | None, random: Random) -> Draft:
    """Two clauses in one sentence, if both are short."""
    if b is None or len(a.template + b.template) > _LONGEST_JOINED:
        return a
    names = {name: f"ENT{int(name[3:]) + len(a.programmes)}" for name in b.programmes}
    second = re.sub(r"\[(ENT\d+)\]", lambda slot: f"[{names[slot[1]]}]", b.template)
    programmes = {
        names[name]: rewrite(tree, lambda node: SlotRef(names[node.name]) if isinstance(node, SlotRef) else node)
        for name, tree in b.programmes.items()
    }
    entities = {names[name]: text for name, text in b.entities.items()}
    template = a.template[:-1] + random.choice((" and ", ", and ", ", while ", "; ", ", but ")) + second
    return Draft(a.family, template, a.programmes | programmes, a.entities | entities)


def _can_be_learnt(draft: Draft, table: Table) -> bool:
    """A literal that the linker does not find again could not be pointed at."""
    if not draft.programmes or max(map(len, draft.entities.values())) > _LONGEST_ENTITY:
        return False
    literals = {str(node) for tree in draft.programmes.values() for node in constants(tree)} - set(ALL_SYMBOLS)
    linked = (
        {str(mention.literal).casefold() for mention in link(draft.template, table).operands} if literals else set()
    )
    return all(text.casefold() in linked for text in literals)


def constants(node: Node) -> list[Constant]:
    """Those that a programmer has to write, which the place of a free choice is not."""
    if isinstance(node, Call):
        return [found for argument in node.arguments[: 1 if is_choice(node) else None] for found in constants(argument)]
    return [node] if isinstance(node, Constant) else []
