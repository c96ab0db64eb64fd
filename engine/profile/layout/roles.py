"""What each column is for. The networks read this as a feature, so that nobody averages an id."""

import re
from typing import cast

import numpy as np

from engine.lexicon.numbers import has_fraction
from engine.profile.layout.spreads import spreads
from engine.tables.choices import Role
from engine.tables.column import Column
from engine.tables.table import Table, per_table

_RANK = re.compile(r"\b(rank(ing)?|rk|pos(ition)?|place|placing|pl|finish|grid|seed|standing|peak|chart|pick)\b")
# Words of a header that gives the order in which the rows came out.
PLACINGS = frozenset("rank ranking rk position place placing pl finish final overall result".split())
_IDENTIFIER = re.compile(
    r"(^|\b)(id|no|nr|num|number|code|zip|postcode|index|key"
    r"|sku|isbn|phone|fips|serial|ref|rownames?|unnamed: \d+)$|^(no|№) (?!of)"
    r"|#(?! ?of| ?[a-z]{3,}s$)|№|^n[°º]|^column \d+$"
    r"|^(game|week|round|rd|rnd|match|episode|ep|lane|heat|draw|order|track|stage|leg|race|district|series|season|tie"
    r"|month|day|quarter|hour|class|level|tier|division|channel|car|type|group|grade|version|model|route|line"
    r"|div|grp|wk|gm"
    r"|period|edition|volume no|chapter|floor|platform|bib|jersey|shirt|cap|goal|exit|ward|zone|region|state)$"
    r"|\b(lat|latitude|lon|lng|long|longitude|dir|direction|bearing|heading|azimuth)$|^(table|seat|room|bin|aisle|port)$"
    r"|\bstatus$"
)
_TIME = re.compile(r"\b(years?|yr|season|date|since|from|to|until|start|end|born|built|birth|death|office|\w+ed)\b")
_NOTE = re.compile(r"^(notes?|comments?|remarks?|refs?|references?|description|details|source|link|url|image|photo)\b")
COUNTED = re.compile(
    r"\w\w[^su\W]s\b|\b(attendance|crowd|population|revenue|profit|income|cost|budget|amount|quantity|count|total|gold"
    r"|silver|bronze|won|lost|drawn|played|enrol+ment|capacity|area|gross|turnover|spend|staff|stock|output|volume)\b"
)
_NAMES = ("name", "title", "designation")
_ATTRIBUTE = re.compile(
    r"\b(venue|location|site|type|result|score|nat|nationality|opponents?|record|format|status|fate|by|gold|silver|bronze"
    r"|director|writer|producer|role|character|coach|manager|captain|sponsor|capital|address|circuit|stadium|ground|label"
    r"|co-?(driver|star)s?|competition|reason|margin|term|tenure|years|nickname|host|partner)\b"
)
_ONE_SIDE = re.compile(
    r"\b(home|away|visit(or|ing)|winn(ers?|ing)|los(er|ing|s)|win|runner\S*.up|champions?|outgoing|incoming|pole"
    r"|high(?! school)|favou?rite|underdog|opponents?|opposition|against|versus|vs|men's|women's)\b"
    r"|(team|player) ?#?[12ab]$|^(1st|2nd) "
)
_CLOCK = re.compile(r"\b(finish|end|in|out|from|to|until|open|clos(e|ing)|sunrise|sunset)s?$|\b(finish|end) time")
_SAMPLE = 200


@per_table
def roles(table: Table) -> list[Role]:
    chosen = table.chosen
    named = (chosen.main, *(name for name, _ in (*chosen.units, *chosen.combine)))
    measures = {table.position(name) for name in named if name} | {
        at for own in spreads(table) for at in own.positions if own.is_dated
    }
    return [
        cast(Role, column.role) or ("measure" if at in measures else _role(column))
        for at, column in enumerate(table.columns)
    ]


@per_table
def subject(table: Table) -> int | None:
    """The column that names the rows: the first label, or failing that a date or a number that never repeats."""
    ranked = []
    for position, (column, role) in enumerate(zip(table.columns, roles(table), strict=True)):
        name, share = plain_name(column), distinct_share(column)
        if len(column.rows) < 0.7 * table.data_row_count or column.outline:
            continue
        if role == "label" and column.role:
            ranked.append((-1, position))
        elif role == "label" and can_own(table, position):
            # A label far to the right, such as a game's top scorer, does not name its row.
            if name in _NAMES or position < 3 or all(other.type != "text" for other in table.columns[:position]):
                # A draft lists players, though each has another team.
                ranked.append(
                    (0 if name in (*_NAMES, "player") else 1 if position < 3 and share >= 0.9 else 3, position)
                )
        elif role in ("time", "identifier") and share == 1:
            ranked.append((5 if role == "identifier" else 2 if position < 3 else 4, position))
    return min(ranked)[1] if ranked else None


def can_own(table: Table, position: int) -> bool:
    """Whether a row's figures can be said to be those of this column's cell. A score is not its venue's."""
    name = plain_name(table.columns[position])
    return not _ONE_SIDE.search(name) and (position == 0 or not _ATTRIBUTE.search(name))


def distinct_share(column: Column) -> float:
    return len(column.first_rows) / max(1, len(column.rows))


def plain_name(column: Column) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", column.name).lower()
    return " ".join(re.sub(r"\(.*\)", "", name).split())


def _role(column: Column) -> Role:
    name = plain_name(column)
    if len(column.first_rows) < 2:
        return "constant"
    if _NOTE.search(name) and not (name.startswith(("source", "description")) and _holds_names(column)):
        return "note"
    if column.type == "text":
        return _text_role(column, name)
    if column.type == "date":
        return "time"
    if column.type == "duration":
        # 19:30 and 20:00 are times of day.
        on_the_clock = column.amounts[-1] <= 24 * 60 and not any(amount % 5 for amount in column.amounts[:_SAMPLE])
        is_round = column.amounts[-1] < 86_400 and not any(amount % 60 for amount in column.amounts[:_SAMPLE])
        on_the_clock = on_the_clock or (is_round and bool(_CLOCK.search(name)))
        return "code" if on_the_clock or re.search(r"\b(kick-?off|start|depart|arriv)", name) else "measure"
    amounts = column.amounts[:: max(1, len(column.amounts) // _SAMPLE)]
    whole = not any(map(has_fraction, amounts))
    sample = [column.texts[row] for row in column.rows[: _SAMPLE * whole]]
    if whole and not any(column.style.unit) and amounts[0] >= 1000 and column.amounts[-1] <= 2100:
        if not any("," in text for text in sample) and (_TIME.search(name) or amounts[0] >= 1800):
            return "time"
    if list(column.amounts[:3]) == [0, 1] and (len(column.rows) > 30 or not COUNTED.search(name)):
        return "code"  # yes or no
    if not whole and name in ("time", "year", "date") and 1000 < amounts[0] < column.amounts[-1] < 2100:
        return "code"  # 1960.25
    if whole and (_RANK.search(name) or all(text.endswith(("st", "nd", "rd", "th")) for text in sample[:3])):
        return "rank"
    counts_up = (
        whole
        and len(column.amounts) == len(column.rows) > 3
        and (column.codes[column.rows[1:]] > column.codes[column.rows[:-1]]).all()
    )
    if _IDENTIFIER.search(name) or (counts_up and column.amounts[-1] - column.amounts[0] == len(column.amounts) - 1):
        return "identifier"
    return "identifier" if whole and _numbers_groups(column) and not COUNTED.search(name) else "measure"


def _holds_names(column: Column) -> bool:
    """A source may be a citation, or a source of power."""
    sample = [column.texts[row] for row in column.first_rows[:_SAMPLE]]
    return all(re.fullmatch(r"[^\d\[/]{2,50}", text) for text in sample)


def _numbers_groups(column: Column) -> bool:
    """1, 1, 1, 2, 2, 2 or 1, 2, 3, 1, 2, 3: a subject, a litter or a visit."""
    amounts, codes = column.amounts, column.codes[column.rows]
    if len(codes) < max(20, 2 * len(amounts)) or amounts[0] not in (0, 1) or amounts[-1] - amounts[0] >= len(amounts):
        return False
    return bool((codes[1:] >= codes[:-1]).all() or np.ptp(np.bincount(codes)) == 0)


def _text_role(column: Column, name: str) -> Role:
    sample = [column.texts[row] for row in column.rows[:_SAMPLE]]
    if sum(map(len, sample)) > (70 if name in _NAMES else 45) * len(sample):
        return "note"
    if distinct_share(column) < 0.75:
        return "category"
    if re.search(r"\b(id|sku|code|key|no|number|ref)$", name):
        return "identifier"
    joined = "".join(sample)
    if sum(map(str.isdigit, joined)) * 2 > sum(map(str.isalpha, joined)) and name not in (*_NAMES, "season", "year"):
        return "code"
    return "label"
