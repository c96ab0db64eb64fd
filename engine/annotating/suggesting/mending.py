"""A second look at a suggestion, by the editor's candidates: coincidences go, and blanks get an evident programme."""

from collections.abc import Sequence
from dataclasses import replace

from engine.annotating.annotation import Annotation
from engine.annotating.editing import remove_slot, set_programme
from engine.annotating.options.slots import costed_options, parsed, sentence_for
from engine.annotating.soundness import review
from engine.language.checker import columns_used, source_column
from engine.language.execution.choices import opened
from engine.language.kinds import ORDERINGS
from engine.language.syntax import Call, Node, is_choice, slots_used, walk
from engine.lexicon.words import words_of
from engine.profile.layout.roles import subject
from engine.search.solving import meaning
from engine.tables.table import Table
from engine.text.entities import is_condition, is_part_of_dates
from engine.text.figures import spoken_duration, spoken_fraction, spoken_period, written_amount

# A candidate that costs no more than this is suggested unasked.
_EVIDENT = 3.0
# Or than this, for words so precise that few programmes give them by chance.
_TELLING = 6.0
# A programme gives way to an evident candidate that costs this much less.
_MARGIN = 2.0
_MOST_SLOTS = 6
_COMPARED = 4
_SUMMING_UP = ("MAX", "MIN", "TOTAL", "AVG")


def mended(table: Table, annotation: Annotation) -> Annotation:
    """Every slot of the annotation has its words stated."""
    groundless = [name for name in annotation.slots if _is_groundless(table, annotation, name)]
    annotation = replace(annotation, programmes={**annotation.programmes, **dict.fromkeys(groundless, "")})
    if len(annotation.slots) > _MOST_SLOTS:
        return annotation
    for name in annotation.order:
        annotation = _improved(table, annotation, name)
    for name in reversed(annotation.slots):
        if _only_limits_rows(table, annotation, name):
            annotation = remove_slot(review(table, annotation), name)
    return annotation


def _improved(table: Table, annotation: Annotation, slot: str) -> Annotation:
    options = [
        found
        for found in costed_options(review(table, annotation), slot, _COMPARED)
        if all(annotation.programmes[name] for name in slots_used(found.outcome.tree))
    ]
    if not options or options[0].cost > (_TELLING if _is_precise(annotation.stated[slot]) else _EVIDENT):
        return annotation
    best, present = options[0].outcome.tree, parsed(annotation.programmes[slot])
    if present and is_choice(present) and not _is_ranked(present):
        if not _explains_a_choice(table, annotation, slot, best):
            return annotation
    elif present:
        near = (found.outcome.tree for found in options if found.cost < options[0].cost + _MARGIN)
        if _gist(present, table) in (_gist(tree, table) for tree in near):
            return annotation
    changed = set_programme(annotation, slot, str(best))
    return annotation if _is_groundless(table, changed, slot) else changed


def _explains_a_choice(table: Table, annotation: Annotation, slot: str, tree: Node) -> bool:
    """What another slot starts from, or is compared with, is often an extreme by chance. A tie is no chance."""
    others = [found for name in annotation.slots if name != slot and (found := parsed(annotation.programmes[name]))]
    if _is_ranked(tree) and is_choice(tree) and opened(tree) in map(opened, others):
        return True
    words, source = words_of(annotation.template), source_column(tree)
    is_name = source is not None and table.position(source) == subject(table)
    if (is_choice(tree) and not _is_ranked(tree)) or (is_name and "than" in words):
        return False
    return (is_name and "only" in words) or not any(slot in slots_used(other) for other in others)


def _is_precise(words: str) -> bool:
    if duration := spoken_duration(words):
        return duration.figure is None
    amount = None if spoken_fraction(words) or spoken_period(words) else written_amount(words)
    return amount is not None and len(amount.normalize().as_tuple().digits) > 3


def _gist(tree: Node, table: Table) -> str:
    return meaning(opened(tree), table)


def _is_groundless(table: Table, annotation: Annotation, slot: str) -> bool:
    """Whether it orders by a column that the sentence gives no reason for, or counts without its threshold."""
    if not (tree := parsed(annotation.programmes[slot])):
        return False
    bounded = [node for node in _calls(tree, ("FILTER", "ARGWHERE")) if _is_ordering(node.arguments[1])]
    ordered = [name for node in (*_calls(tree, _SUMMING_UP), *bounded) if (name := source_column(node.arguments[0]))]
    is_unbounded_count = len(annotation.slots) == 1 and not bounded and _calls(tree, ("COUNT",))
    if not (ordered or is_unbounded_count):
        return False
    blank = replace(annotation, programmes=dict.fromkeys(annotation.slots, ""))
    sentence = sentence_for(review(table, blank), slot)
    if is_unbounded_count and any(is_condition(sentence.links, mention, table) for mention in sentence.links.operands):
        return True
    return any(sentence.grounds.passes_over(table.position(name)) for name in ordered)


def _is_ordering(condition: Node) -> bool:
    return isinstance(condition, Call) and condition.operator in ORDERINGS


def _is_ranked(tree: Node) -> bool:
    return bool(_calls(tree, ("MAX", "MIN")))


def _calls(tree: Node, kinds: Sequence[str]) -> list[Call]:
    """Those of these operators and their relatives, such as NTH_ARGMAX for MAX."""
    return [node for node in walk(tree) if isinstance(node, Call) and any(kind in node.operator for kind in kinds)]


def _only_limits_rows(table: Table, annotation: Annotation, slot: str) -> bool:
    """As the year does in "Two shops opened in 2021", once the count tests for it."""
    trees = {name: parsed(programme) for name, programme in annotation.programmes.items()}
    if not is_part_of_dates(annotation.stated[slot], table) or ((own := trees.pop(slot)) and not is_choice(own)):
        return False
    return any(table.columns[at].type == "date" for tree in trees.values() if tree for at in columns_used(tree, table))
