"""From a system's words for a finding to a sentence about the table, with its figures fit to print."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.descriptions.description import Description, fill
from engine.descriptions.summaries.findings import Finding, Worded
from engine.errors import SortieError
from engine.language.execution.executor import evaluate
from engine.language.kinds import Cells
from engine.language.operators.printing import MEAN, OPENING, PLACE, PLAIN, RATIO, SHARE, WORD, Manner, manner, printed
from engine.language.syntax import Call, Constant, Node, call, is_choice, number, walk
from engine.lexicon.concepts import word_list
from engine.lexicon.numbers import has_fraction
from engine.lexicon.words import fold, words_of
from engine.phrasebook.grammar.notation import Tier
from engine.phrasebook.grammar.terms import DEED
from engine.phrasebook.grammar.traits import traits
from engine.phrasebook.matching.literals import POINTS, is_a_count, is_a_percentage, unit_column, unit_of
from engine.phrasebook.matching.mentions import is_a_nickname, takes_the
from engine.phrasebook.matching.reader import read_clause
from engine.phrasebook.meanings.claims import resolved
from engine.profile.layout.roles import roles
from engine.profile.naming.headers import headers, speak
from engine.tables.table import Table
from engine.tables.values import Value, text_value
from engine.text.template import Template

ANSWERS = frozenset("yes no true false won lost win loss draw winner nominated".split())
_NO_NOUN_FOLLOWS = re.compile(r"\s*(?:[.,;]|$|(?:higher|lower|above|below|more than|less than|from|between)\b)")
_MANY = re.compile(r"(?: (?:more|fewer)\b|(?: [a-z]+){0,2}? (?!is\b|was\b|has\b|as\b)[a-z]+[^su\W]s\b)")
_BEFORE_A_PLACE = (" starting ", " finishing ", " and finished ")
_DAY = re.compile(r"\b\d\d?(?:st|nd|rd|th)? [^\W\d]{3}|[^\W\d]{3} \d\d?\b")
_ONE = ("1", "one", "One")
_PLURAL_VERBS = {" has ": " have ", " is ": " are ", " was ": " were ", " ranks ": " rank ", " appears ": " appear "}
_SINGULAR_VERB = re.compile(f"^(?:{'|'.join(_PLURAL_VERBS)})")
_PLACEHOLDER = re.compile(
    r"tb[adc]|unknown|none|various|n/?a|nan|null|others?|vacant"
    r"|(?:no|(?:prefer )?not|(?:did|could) not|unaired|unreleased|all other) .*"
)


def sentence_for(finding: Finding, worded: Worded, table: Table) -> Description | None:
    """None if it does not fit the finding, or does not run."""
    programmes = {name: finding.written_out(tree) for name, tree in worded.programmes.items()}
    choosing = [name for name in Template(worded.template).slots if is_choice(worded.programmes.get(name, number(0)))]
    if len(choosing) != len(finding.choices) or _has_a_slip(worded, finding):
        return None
    template = _with_own_verb(_without_stray_article(worded.template, finding), finding)
    try:
        programmes |= {
            name: _choosing(programmes[name], own, table) for name, own in zip(choosing, finding.choices, strict=True)
        }
        description = polished(fill(table, template, programmes, list(programmes), worded.system), spells_counts=True)
    except SortieError:
        return None
    chances = {slot.name: slot for slot in worded.slots}
    slots = [
        replace(slot, schedule=own.schedule, probability=own.probability) if (own := chances.get(slot.name)) else slot
        for slot in description.slots
    ]
    is_fit = is_well_formed(description) and not _miscalls_a_place(description, table)
    return replace(description, slots=slots) if is_fit else None


def _has_a_slip(worded: Worded, finding: Finding) -> bool:
    """The verifier lets "3 different type" and "the longest density" pass, since their meaning is clear.

    They are the finding's own wording with a word that does not agree. Any other wording is a model's own affair.
    """
    if not worded.slots:
        return False  # the phrasebook's
    phrases = read_clause(worded.template, finding.pivot.table, Tier.WRITE)
    tiers = {phrase.tier for phrase in phrases if phrase.rule is finding.family}
    return bool(tiers) and Tier.WRITE not in tiers


def _without_stray_article(template: str, finding: Finding) -> str:
    """A sentence opens with "Employment fell", and with "The price fell"."""
    at, pivot = finding.variables.get("M"), finding.pivot.table
    if (
        at is None
        or "bare_name" not in traits(pivot)[at]
        or not template.startswith(f"The {headers(pivot)[at].spoken} ")
    ):
        return template
    rest = template.removeprefix("The ")
    return rest[0].upper() + rest[1:]


def _with_own_verb(template: str, finding: Finding) -> str:
    """A club "conceded the most goals" and a nation "won 5 medals", where a template has them have those."""
    if (at := finding.variables.get("M")) is None:
        return template
    header = headers(finding.pivot.table)[at]
    if re.fullmatch(r"(?:\w+ )?money", header.spoken) and re.match(r"\[ENT1\] ha[sd] the [a-z]+est ", template):
        is_won = "prize" in header.spoken and finding.noun in word_list("people")
        template = re.sub(r" ha[sd](?= the (highest|lowest) )", " won", template) if is_won else template
        return template.replace(" the highest ", " the most ", 1).replace(" the lowest ", " the least ", 1)
    if "count" not in traits(finding.pivot.table)[at]:
        return template
    if deed := DEED.fullmatch(header.spoken):
        things, verb = deed[1], deed[2] if deed[2].endswith("ed") or deed[2] in ("won", "lost", "sold") else ""
    else:
        things, is_earned = header.spoken, header.concept.name in ("goals", "medals", "votes", "viewers")
        verb = header.concept.wordings["verb"].split("|")[0] if is_earned else ""
    if things != header.spoken and any(own.spoken == things for own in headers(finding.source.table)):
        return template  # "points scored" are not the points that a club took
    had = rf" (?:has|have|had) (the most|the fewest|no|\[ENT\d+\](?= .* between them)) {re.escape(header.spoken)}\b"
    return re.sub(had, lambda found: f" {verb} {found[1]} {things}", template) if verb else template


def _choosing(choice: Node, wanted: Value, table: Table) -> Node:
    assert isinstance(choice, Call)
    cells = evaluate(choice.arguments[0], table, {})
    if not isinstance(cells, Cells) or not len(
        places := np.flatnonzero(cells.codes == cells.column.code_of(wanted.key))
    ):
        raise SortieError("empty", f"“{wanted.text}” is not among the choices.")
    return call("SELECT", choice.arguments[0], number(int(places[0]) + 1))


def polished(description: Description, spells_counts: bool = False) -> Description:
    """With each value as a report prints it, and "the" before the Netherlands."""
    outcomes = {slot.name: slot.outcome for slot in description.slots if slot.outcome}
    if not outcomes or len(outcomes) < len(description.slots):
        return description
    table, trees = next(iter(outcomes.values())).table, {name: outcome.tree for name, outcome in outcomes.items()}
    pieces = Template(description.template).pieces()
    template, units, follows_many = "", {}, False
    for (text, name), (after, _) in pairwise([*pieces, ("", None)]):
        text = _SINGULAR_VERB.sub(lambda verb: _PLURAL_VERBS[verb[0]], text) if follows_many else text
        if name and isinstance(value := outcomes[name].result, Value):
            tree, opens = resolved(trees[name], trees), not template
            unit = _unit(tree, value, table, template, after)
            is_spelt = spells_counts and _is_spelt(tree, value, table, opens)
            if (is_spelt or _manner(value) == "common") and not template.endswith(("“", "(")):
                unit = OPENING if opens else WORD
            elif opens and _manner(value) == "label":
                unit = OPENING
            shown = printed(value, text_value(unit)).text if unit else value.text
            if shown != value.text:
                units[name] = unit
            if spells_counts and value.type == "date" and template.lower().endswith((" in ", " on ")):
                template = template[:-3] + ("on " if _DAY.search(shown) else "in ")  # a column may mix days and months
            is_many = value.type == "text" and value.column is not None and is_a_nickname(shown, value.column)
            follows_many = is_many and (not template or template.endswith(", "))
            if (is_many or _needs_the(shown, value)) and not template.lower().endswith(("the ", "“")):
                text = f"{'the' if template else 'The'} {text}"
            elif _is_a_label(shown, value) and not template.endswith("“"):
                text = f"“{text}”"
        template += text
    if template == description.template and not units:
        return description
    printing = {name: call("PRINTED", trees[name], Constant(unit)) for name, unit in units.items()}
    fresh = fill(table, template, trees | printing, description.order, description.system)
    slots = [
        replace(new, schedule=old.schedule, probability=old.probability)
        for old, new in zip(description.slots, fresh.slots, strict=True)
    ]
    return replace(fresh, slots=slots)


def _unit(tree: Node, value: Value, table: Table, before: str, after: str) -> str:
    """For PRINTED. Empty for a year or a code, which stay as they are."""
    if value.type != "number":
        return PLAIN
    if before.endswith(_BEFORE_A_PLACE):
        return PLACE
    operator = tree.operator if isinstance(tree, Call) else ""
    if is_a_percentage(tree) or operator == "DIV":
        return RATIO if operator == "DIV" else SHARE
    position = unit_column(tree, table)
    if position is None:
        return PLAIN if is_a_count(tree) else ""
    unit = unit_of(position, table)
    if roles(table)[position] == "rank" and before.endswith(", ") and operator in ("MIN", "MAX"):
        return PLACE
    if roles(table)[position] != "measure":
        return ""
    if unit.name == "%" and operator == "DIFF":
        return POINTS if _NO_NOUN_FOLLOWS.match(after) else ""
    is_a_mean = any(isinstance(node, Call) and node.operator in ("AVG", "AVG_BY") for node in walk(tree))
    return f"{str(unit) or PLAIN} {MEAN}" if is_a_mean else str(unit) or PLAIN


def _needs_the(name: str, value: Value) -> bool:
    """Under Service, USA is the army, and under Title, "Rugby League" is a film."""
    if value.type != "text" or value.column is None or not takes_the(name) or _manner(value) == "label":
        return False
    header = speak(value.column.name)
    if name.isupper():
        return header.concept.name in ("country", "opponent", "team", "place", "winner")
    if header.concept.name == "team":
        return fold(name) in word_list("with_the")
    return word_list("happenings").intersection(words_of(header.spoken)) <= {"race", "event", "tournament", "match"}


def _is_spelt(tree: Node, value: Value, table: Table, opens: bool) -> bool:
    """A count is a word below ten, and where it opens the sentence."""
    if value.type != "number" or value.amount < 0 or has_fraction(value.amount) or (value.amount >= 10 and not opens):
        return False
    at = unit_column(tree, table)
    is_of_things = at is not None and "count" in traits(table)[at] and not any(unit_of(at, table))
    return is_of_things or is_a_count(tree) or (isinstance(tree, Call) and tree.operator == "STREAK")


def _manner(value: Value) -> Manner | None:
    return manner(value.column) if value.type == "text" and value.column else None


def _is_a_label(shown: str, value: Value) -> bool:
    """Such as "D", "Yes" or "Fully denied", which name a group only in quotation marks."""
    if value.type != "text" or shown.startswith('"') or (_manner(value) == "common" and len(shown) > 1):
        return False
    is_a_word = shown.lower() in ANSWERS or len(shown) == 1 or (shown.islower() and shown.isalpha())
    return is_a_word or _manner(value) == "label"


def is_well_formed(description: Description) -> bool:
    """This needs no proof, so it is asked first."""
    results = [slot.outcome.result for slot in description.slots if slot.outcome]
    template, pieces = description.template, description.pieces()
    return (
        len(results) == len(description.slots)
        and all(isinstance(result, Value) and can_be_said(result) for result in results)
        and all(template.count(opening) == template.count(closing) for opening, closing in ("()", "“”"))
        and not any(name and text in _ONE and _MANY.match(after) for (text, name), (after, _) in pairwise(pieces))
    )


def repeats_a_value(description: Description) -> bool:
    values = [slot.outcome.text for slot in description.slots if slot.outcome]
    return len(set(values)) < len(values)


def blurs_two_figures(description: Description) -> bool:
    """As in "from 4.19 million to 4.19 million"."""
    values = [own.result for slot in description.slots if (own := slot.outcome) and isinstance(own.result, Value)]
    return len({value.text for value in values}) < len({value.key for value in values})


def _miscalls_a_place(description: Description, table: Table) -> bool:
    """The District of Columbia is listed with the states, but it is not one, and there are not 51."""
    if not re.search(r"\bstates?\b", description.template):
        return False
    listed = (own for own in table.columns if own.type == "text" and "state" in own.name.lower())
    strangers = {word for own in listed for word in own.words if word in word_list("no_states")}
    said = {own.result.key for slot in description.slots if (own := slot.outcome) and isinstance(own.result, Value)}
    return bool(strangers) and ("] states" in description.template or not strangers.isdisjoint(said))


def can_be_said(value: Value) -> bool:
    # A word among numbers, such as "DNF", is no figure.
    stray = value.type == "text" and value.column is not None and value.column.type != "text"
    return (
        not stray
        and not (value.column and fold(value.column.name) == value.key)
        and not re.fullmatch(r"1 [a-z]{3,}s", value.text)
        and len(value.text) <= 80
        and not value.text.endswith(("-", "–", "TBD"))
        and not _PLACEHOLDER.fullmatch(fold(value.text))
        and bool(words_of(value.text))
    )
