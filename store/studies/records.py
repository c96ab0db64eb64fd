"""A study as the store returns it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Row, select

from engine.errors import SortieError
from engine.studies.design import Design, Workload, giveaways, workload, workload_text
from store.database.schema import studies

# A released study is closed for good, and its tables may be trained on.
State = Literal["draft", "open", "closed", "released"]
LONGEST_NAME = 80
_STANDING = {"draft": "a draft", "open": "open", "closed": "closed", "released": "closed and released"}


@dataclass(frozen=True)
class Study:
    id: int
    name: str
    state: State
    design: Design
    systems: Sequence[str]
    source: str
    population: int
    sampling_notes: Sequence[str]
    selection: str
    has_open_link: bool

    @classmethod
    def of(cls, row: Row[Any]) -> Study:
        design, has_link = Design.from_json(row.design), row.secret_hash is not None
        sample = row.source, row.population, [*row.notes, *row.surface_notes], row.selection
        return cls(row.id, row.name, row.state, design, row.systems, *sample, has_link)

    @property
    def workload(self) -> Workload:
        return workload(self.design, len(self.systems))

    @property
    def notes(self) -> list[str]:
        return [*self.sampling_notes, *giveaways(self.design, self.systems)]

    @property
    def summary(self) -> str:
        return (
            f"{self.design.tables:,} of {self.population:,} tables from {self.source}, "
            f"drawn with seed {self.design.seed}. Systems: {', '.join(self.systems)}.\n"
            + workload_text(self.design, len(self.systems))
        )

    def require(self, *states: State, otherwise: str) -> None:
        if self.state not in states:
            raise SortieError("study", f"“{self.name}” is {_STANDING[self.state]}. {otherwise}")


def load_study(connection: Connection, study_id: int) -> Study:
    row = connection.execute(select(studies).where(studies.c.id == study_id)).first()
    if row is None:
        raise SortieError("study", "That study is not in the store.")
    return Study.of(row)


def tidy_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise SortieError("usage", f"{what} needs a name, of at most {LONGEST_NAME} characters.")
    return name
