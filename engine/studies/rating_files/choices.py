"""What a person says about a file of ratings, and the refusal that asks for it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from engine.errors import SortieError

ROLES = ("item", "system", "rater", "criterion")
# What one row holds: a rater's scores for an item, an item's scores, a rater's scores, or an item's counts.
Rows = Literal["ratings", "items", "raters", "counts"]
# The part of a header such as ann_fluency that names the criterion.
Part = Literal["first", "last", "none"]
# The options that settle each reading, by its description.
Readings = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class KappaOptions:
    """The options of `sortie kappa`. None leaves a choice to the file, and "" says that no column has the role."""

    rows: Rows | None = None
    item: str | None = None
    system: str | None = None
    rater: str | None = None
    criterion: str | None = None
    score: list[str] = field(default_factory=list)
    criterion_in: Part | None = None
    missing: list[str] = field(default_factory=list)
    scale: list[str] = field(default_factory=list)

    def command(self, path: str) -> str:
        words = ["sortie", "kappa", path]
        for name, given in vars(self).items():
            for value in given if isinstance(given, list) else [given] * (given is not None):
                words += [f"--{name.replace('_', '-')}", value]
        return shlex.join(words)


class OpenReading(SortieError):
    """The file can be read in ways that give different figures."""

    def __init__(self, cause: str, readings: Readings) -> None:
        super().__init__("ratings", cause)
        self.readings = readings

    def with_commands(self, path: str, choices: KappaOptions) -> SortieError:
        commands = (f"{about}:\n  {replace(choices, **more).command(path)}" for about, more in self.readings.items())
        return SortieError(self.kind, "\n".join([self.message, *commands]))
