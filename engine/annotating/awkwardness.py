"""How badly a model's own attempt reads. The workbench offers those that a person can read."""

import re

from engine.descriptions.description import Description
from engine.descriptions.wording import repeats_a_value
from engine.language.checker import columns_used
from engine.language.executor import Outcome
from engine.phrasebook.traits import participle, traits
from engine.profile.headers import headers
from engine.tables.cells.numbers import without_footnotes
from engine.tables.table import Table
from engine.tables.values import Value, fold

_CLUMSY = re.compile(
    r"\b2 times"
    r"|\bonly \w+ whose|is the (?:year|type) for|more miles|\bonly entry\b|(?:temperature|rate|price) grew"
    r"|number of total|number of [\w ]+ of the"
    r"|\b(?:years|months|weeks|seasons) had\b|\b(\w+) \1\b|\b2 of the \d\d|\bonly .* as their|\) \(|\)\)"
    r"| at [A-Z][a-z]+, [A-Z]|\b0:\d\d\S* (?:higher|lower)|\bof (?:more|less) than [-+]"
    r"|among the \d+ (?:years|seasons)"
)
# English has its own adjectives for these.
_ILL_MATCHED = re.compile(
    r"\b(?:high|low)e(?:st|r) (?:height|age|length|size|time)\b|\b(?:length|height|age|total) of .* than that"
)


def awkwardness(description: Description, table: Table) -> float:
    """0 for a sentence whose headers and cells all read as ordinary words."""
    outcomes = [slot.outcome for slot in description.slots if slot.outcome]
    template, text = fold(description.template), description.text
    total = 0.4 * len(re.findall(r"\bentr(?:y|ies)\b", template)) + 0.5 * template.count(" figure")
    total += 1.0 * bool(re.search(r"\bas (their|its)\b|\bwhose\b", template))
    total += 0.7 * len(_CLUMSY.findall(text)) + 0.7 * text.lstrip("“")[0].islower() + max(0, len(text) - 110) / 30
    total += 1.5 * bool(_ILL_MATCHED.search(text))
    total += sum(_awkward_column(table, position, template) for position in _columns_of(description, table))
    total += 1.0 * repeats_a_value(description)
    return total + sum(map(_awkward_value, outcomes))


def _awkward_column(table: Table, position: int, template: str) -> float:
    column, header, its = table.columns[position], headers(table)[position], traits(table)[position]
    # A few small whole numbers in many rows are more often codes than amounts.
    is_coded = "measure" in its and "count" not in its and len(column.amounts) * 4 < min(len(column.rows), 32)
    total = 1.5 * ("nameable" not in its or "code" in its or "running" in its and "measure" in its) + 1.3 * is_coded
    if f"“{fold(column.name)}”" in template:
        return total + 0.9 + 1.5 * column.name.endswith(("(2)", "(3)")) + max(0, len(column.name) - 25) / 15
    if "subject" in its or not (fold(header.spoken) in template or fold(header.plural) in template):
        return total
    if header.form == "other" or (header.form == "plural" and "text" in its):
        return total + (0 if header.concept.name or participle(header) else 3.0)
    return total + 1.0 * ("(" in header.spoken) + (0 if header.familiar or header.concept.name else 1.8)


def _columns_of(description: Description, table: Table) -> set[int]:
    return {at for slot in description.slots if slot.outcome for at in columns_used(slot.outcome.tree, table)}


def _awkward_value(outcome: Outcome) -> float:
    result, text = outcome.result, outcome.text
    assert isinstance(result, Value)
    total = 1.5 * (without_footnotes(text) != text) + 2.0 * ("\n" in result.text) + 0.5 * ("(" in text)
    if result.type == "text":
        return (
            total
            + 0.8 * (len(text) > 35) * len(text) / 35
            + 0.5 * (len(text) < 3)
            + 0.7 * bool(re.search(r"[/;•]|,.*,|^(at |@|vs)", text))
        )
    return total + 1.0 * bool(re.search(r"\.\d{4}|\de[-+]?\d", text)) + 0.5 * bool(re.search(r"\d{7}", text))
