"""Training examples from the phrasebook, whose programmes and orders are exact."""

from collections.abc import Iterator
from random import Random

from engine.language.syntax import Call, Constant, Node, is_choice
from engine.models.grammar import DEFAULT_SYMBOLS
from engine.phrasebook.book import book
from engine.phrasebook.notation import Tier
from engine.phrasebook.writer import Draft, Writer
from engine.tables.table import Table
from engine.text.linking import link
from engine.training_data import Example

# The model learns to write the first kind, and only to fill the others.
_TIERS = {Tier.WRITE: 0.5, Tier.READ: 0.2, Tier.LOOSE: 0.3}
_UNTYPED_SHARE = 0.4
_TRIES = 8
_LONGEST_ENTITY = 60


def generate(table_id: str, table: Table, count: int, random: Random) -> Iterator[Example]:
    """Up to `count` different examples. Each has been executed on the table."""
    families = book().families
    seen: set[str] = set()
    for family in random.choices(families, [family.weight for family in families], k=count * _TRIES):
        (tier,) = random.choices(list(_TIERS), list(_TIERS.values()))
        draft = Writer(table, random, tier).draft(family)
        if draft and draft.template not in seen and _can_be_learnt(draft, table):
            seen.add(draft.template)
            style = None if tier else "plain" if random.random() < _UNTYPED_SHARE else family.logic
            template = draft.template[:-1] if tier and random.random() < 0.2 else draft.template
            yield Example(table_id, template, draft.entities, [{n: str(p) for n, p in draft.programmes.items()}], style)
            if len(seen) == count:
                return


def _can_be_learnt(draft: Draft, table: Table) -> bool:
    """A literal that the linker does not find again could not be pointed at."""
    if not draft.programmes or max(map(len, draft.entities.values())) > _LONGEST_ENTITY:
        return False
    literals = {str(node) for tree in draft.programmes.values() for node in constants(tree)} - set(DEFAULT_SYMBOLS)
    linked = (
        {str(mention.literal).casefold() for mention in link(draft.template, table).operands} if literals else set()
    )
    return all(text.casefold() in linked for text in literals)


def constants(node: Node) -> list[Constant]:
    """Those that a programmer has to write, which the place of a free choice is not."""
    if isinstance(node, Call):
        return [found for argument in node.arguments[: 1 if is_choice(node) else None] for found in constants(argument)]
    return [node] if isinstance(node, Constant) else []
