"""A description: a template whose slots were computed by programmes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from engine.display import Displayed
from engine.errors import SortieError
from engine.factcheck.contradictions import contradiction
from engine.factcheck.proof import Check, Verdict, prove
from engine.language.execution.executor import Outcome, execute
from engine.language.kinds import Result
from engine.language.parser import parse
from engine.language.syntax import Node, is_choice, slots_used, topological_order, unprinted
from engine.tables.reader import TableOrFrame, as_table
from engine.tables.table import Table
from engine.tables.values import NO_UNIT, Value
from engine.text.template import Template

Status = Literal["verified", "computed", "refuted", "failed", "unchecked"]
PROMISES: dict[Status, str] = {
    "verified": "Every word was read back into a claim, and that claim is true of the table.",
    "computed": "Every name and number came from a programme that ran. The words around them are not checked.",
    "refuted": "The words say something that the table contradicts, or that the programmes did not compute.",
    "failed": "A slot has no programme that runs.",
    "unchecked": "This is free text from a system that has no programmes.",
}
PERSON = "person"


@dataclass(frozen=True)
class Slot:
    """Has an `outcome`, or the `error` that kept it from one."""

    name: str
    programme: str
    depends_on: Sequence[str] = ()
    outcome: Outcome | None = None
    error: SortieError | None = None
    # The scheduler's probability for each open slot, at the step where it took this one.
    schedule: Mapping[str, float] = field(default_factory=dict)
    # The programmer's probability for this programme.
    probability: float | None = None
    # Where the reader declined: the programmes that came nearest, for a person to pick from.
    nearest: Sequence[str] = ()

    @property
    def is_choice(self) -> bool:
        return self.outcome is not None and is_choice(unprinted(self.outcome.tree))

    def to_json(self) -> dict[str, Any]:
        result = self.outcome.to_json() if self.outcome else {"value": None, "text": None, "reading": None, "trace": []}
        return {
            "name": self.name,
            "programme": self.programme,
            **result,
            "depends_on": list(self.depends_on),
            "choice": self.is_choice,
            "schedule": {name: round(share, 4) for name, share in self.schedule.items()},
            "probability": None if self.probability is None else round(self.probability, 4),
            "nearest": list(self.nearest),
            "error": self.error.to_json() if self.error else None,
        }


@dataclass(frozen=True, repr=False)
class Description(Displayed):
    template: str
    order: Sequence[str]
    slots: Sequence[Slot]
    system: str
    # What the reader that filled it found wrong with its words.
    objection: str = ""

    @cached_property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces())

    def pieces(self) -> list[tuple[str, str | None]]:
        """The sentence as (text, slot name or None). A slot leaves out a unit that the template spells beside it."""
        outcomes = {slot.name: slot.outcome for slot in self.slots}
        pieces = Template(self.template).pieces()
        words = ["", *(text for text, _ in pieces), ""]
        filled = [
            (_without_units(own, words[at], words[at + 2]) if name and (own := outcomes.get(name)) else text, name)
            for at, (text, name) in enumerate(pieces)
        ]
        if len(filled) > 1 and filled[-1][0] == "." and filled[-2][0].endswith("."):
            filled[-1] = ("", None)  # "Acme Inc." ends its own sentence
        return filled

    @property
    def status(self) -> Status:
        if not self.slots:
            return "unchecked"
        if self.proof is None:
            return "failed"
        statuses: dict[Verdict, Status] = {"supported": "verified", "refuted": "refuted", "unknown": "computed"}
        return statuses[self.proof.verdict]

    @cached_property
    def proof(self) -> Check | None:
        """What reading the finished words back found. None until every slot has a value."""
        outcomes = [slot.outcome for slot in self.slots if slot.outcome]
        if not outcomes or len(outcomes) < len(self.slots):
            return None
        found = prove(outcomes[0].table, self.text)
        # The programmes can only count against a sentence.
        if found.claim is None and (reason := contradiction(self.template, outcomes)):
            return Check(self.text, "refuted", reason=reason)
        if found.claim is None and self.objection:
            return Check(self.text, "refuted", reason=self.objection, estimate=True, system=self.system)
        return found

    @property
    def programmes(self) -> dict[str, str]:
        return {slot.name: slot.programme for slot in self.slots}

    def on(self, table: Table) -> Description:
        """The same programmes, run on a table that has the same columns and more."""
        fresh = fill(table, self.template, self.programmes, self.order)
        slots = [
            replace(old, outcome=new.outcome, error=new.error) for old, new in zip(self.slots, fresh.slots, strict=True)
        ]
        return replace(self, slots=slots)

    def edited(self, table: TableOrFrame, programmes: Mapping[str, str]) -> Description:
        """With these slots' programmes replaced, and every slot computed again."""
        fresh = fill(as_table(table), self.template, {**self.programmes, **programmes}, self.order)
        if fresh.programmes == self.programmes:
            return self
        same_order = list(fresh.order) == list(self.order)
        slots = [
            replace(
                new,
                schedule=old.schedule if same_order else {},
                probability=old.probability if new.programme == old.programme else None,
            )
            for old, new in zip(self.slots, fresh.slots, strict=True)
        ]
        return replace(fresh, slots=slots)

    def _shown(self) -> dict[str, str]:
        return {
            "Text": self.text,
            "Status": self.status,
            "Programmes": "\n".join(f"[{slot.name}] = {slot.programme}" for slot in self.slots),
            "Reason": self.proof.reason if self.proof else " ".join(str(s.error) for s in self.slots if s.error),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "template": self.template,
            "order": list(self.order),
            "slots": [slot.to_json() for slot in self.slots],
            "claim": self.proof.claim if self.proof and self.status != "computed" else None,
            "status": self.status,
            "proof": self.proof.to_json() if self.proof else None,
            "system": self.system,
        }


def _without_units(outcome: Outcome, before: str, after: str) -> str:
    prefix, suffix = outcome.result.unit if isinstance(outcome.result, Value) else NO_UNIT
    text = outcome.text
    if prefix and before.rstrip().endswith(prefix.strip()):
        text = text.replace(prefix, "", 1)
    spelt = "%|per ?cent" if suffix.strip() == "%" else re.escape(suffix.strip())
    return text.removesuffix(suffix) if suffix and re.match(rf" ?(?:{spelt})s?(?![a-z])", after) else text


def fill(
    table: Table,
    template: str,
    programmes: Mapping[str, str | Node],
    order: Sequence[str] = (),
    system: str = PERSON,
) -> Description:
    """Runs each slot's programme, in `order` as far as their dependencies allow.

    A programme that fails leaves its error on its slot. Only a cycle raises.
    """
    names = Template(template).slots
    trees: dict[str, Node] = {}
    slots: dict[str, Slot] = {}
    for name in names:
        programme = programmes.get(name, "")
        try:
            trees[name] = parse(programme) if isinstance(programme, str) else programme
            slots[name] = Slot(name, str(programme), slots_used(trees[name]))
        except SortieError as error:
            slots[name] = Slot(name, str(programme), error=error)
    preferred = dict.fromkeys([*(name for name in order if name in slots), *names])
    schedule = topological_order({name: slots[name].depends_on for name in preferred})
    results: dict[str, Result] = {}
    for name in schedule:
        if name in trees:
            slots[name] = slot = _computed(slots[name], trees[name], table, results, names)
            if slot.outcome:
                results[name] = slot.outcome.result
    return Description(template, schedule, [slots[name] for name in names], system)


def _computed(slot: Slot, tree: Node, table: Table, results: Mapping[str, Result], names: Sequence[str]) -> Slot:
    if failed := [name for name in slot.depends_on if name in names and name not in results]:
        return replace(slot, error=SortieError("empty", f"This needs [{failed[0]}], which has no value."))
    try:
        outcome = execute(tree, table, results)
    except SortieError as error:
        return replace(slot, error=error)
    return replace(slot, programme=outcome.programme, outcome=outcome)
