"""Tables that a rated model has trained on, which would flatter it."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, get_args

from engine.errors import SortieError
from engine.studies.pool import Pool, listed
from engine.tables.table import Table, fingerprint

IfTrained = Literal["refuse", "skip", "keep"]
IF_TRAINED: tuple[IfTrained, ...] = get_args(IfTrained)


class Training(NamedTuple):
    """What a model has learnt from."""

    # Fingerprints.
    tables: frozenset[str] = frozenset()
    # Those whose training split it saw.
    data_sets: frozenset[str] = frozenset()
    # False if it may have seen other tables too.
    is_whole: bool = True


class Exposure(NamedTuple):
    pool: Pool
    # By the system's name.
    trainings: Mapping[str, Training]

    @property
    def is_possible(self) -> bool:
        return any(own.tables or self.pool.trains in own.data_sets for own in self.trainings.values())

    def systems(self, table: Table) -> list[str]:
        """Those that trained on it."""
        return [
            name
            for name, own in self.trainings.items()
            if self.pool.trains in own.data_sets or (own.tables and fingerprint(table) in own.tables)
        ]

    def lines(self, tables: Iterable[tuple[str, Table]]) -> list[str]:
        found: dict[str, list[str]] = {}
        for name, table in tables:
            for system in self.systems(table):
                found.setdefault(system, []).append(name)
        return [f"{system} was trained on {listed(names, 'sampled table')}." for system, names in found.items()]

    def refuse(self, tables: Iterable[tuple[str, Table]]) -> None:
        if lines := self.lines(tables):
            advice = (
                "Its ratings there would say nothing of new tables. Choose other tables, or choose to skip such tables "
                "or to keep them, which the report then states (the command's option is --if-trained)."
            )
            raise SortieError("study", " ".join([*lines, advice]))

    def notes(self, tables: Iterable[tuple[str, Table]]) -> list[str]:
        """For the report."""
        kept = [f"{line} Those were not held out from it, which may raise its scores." for line in self.lines(tables)]
        unknown = (name for name, own in self.trainings.items() if not own.is_whole)
        return [*kept, *(f"It is not known which tables {name} was trained on." for name in unknown)]
