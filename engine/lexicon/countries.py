"""The names of countries, as the time zone database lists them."""

from functools import cache
from importlib.resources import files

_ALSO = {"united kingdom", "great britain", "uk", "u.k.", "us", "u.s.", "usa"}


@cache
def countries() -> frozenset[str]:
    """In lower case. Georgia is as often a state."""
    lines = (files("tzdata.zoneinfo") / "iso3166.tab").read_text(encoding="utf-8").splitlines()
    names = {line.split("\t")[1].lower().partition(" (")[0] for line in lines if "\t" in line and line[0] != "#"}
    return frozenset(names - {"georgia"} | _ALSO)
