"""What wordings may ask of a column, and which columns each variable may stand for."""

import re
from collections.abc import Iterable

import numpy as np

from engine.language.kinds import Cells
from engine.language.operators.printing import CODES, KINDS, manner
from engine.language.operators.series import margins, outcomes
from engine.lexicon.concepts import unit_spellings, word_list
from engine.lexicon.numbers import SCALES, has_fraction
from engine.lexicon.times import MONTHS
from engine.lexicon.words import fold, singular, words_of
from engine.phrasebook.grammar.notation import Tier
from engine.profile.layout.roles import PLACINGS, can_own, distinct_share, roles, subject
from engine.profile.layout.timeline import TIME_WORDS, holds_periods, timeline
from engine.profile.measures import measures
from engine.profile.naming.headers import PARTICIPLE, SERIES, Header, headers
from engine.profile.naming.outlines import has_tiers
from engine.profile.naming.rows import ENTRY, row_noun
from engine.profile.pivots import DECADE, added
from engine.tables.cells import read_date
from engine.tables.column import Column, floats
from engine.tables.table import Table, per_table

_OCCASIONS = (TIME_WORDS - {"time"}) | frozenset("game round episode match race stage leg heat edition".split())
YES = frozenset("yes y true ✓ ✔ 1".split())
_YES_OR_NO = YES | frozenset("no n false ✗ 0".split())
_DERIVED = re.compile(r"\b(average|mean|median|total|overall|cumulative)\b")
_LOWER_IS_BETTER = ("faults", "delay", "losses", "time", "score", "price")
_AGENTS = ("country", "place", "team", "school", "maker", "artist", "operator", "owner", "supplier")
_WINNING = re.compile(r"(?:winner|champion|gold medalist|^winning (?!score|time|margin)\w+)$")
_ADJECTIVE = re.compile(r"\w+(?:tic|can|ral|ive|ist|ent)")
_VISITORS = ("away", "away team", "visitor", "visiting team", "team 2", "team #2")
_OUTGOING = re.compile(r"outgoing [\w ]+|vacator|vacated by|predecessor")
_INCOMING = re.compile(r"incoming [\w ]+|replaced by|successor")
_SAMPLE = 50


@per_table
def traits(table: Table) -> list[frozenset[str]]:
    found = [_traits(table, position) for position in range(len(table.columns))]
    for role in ("measure", "rank", "time"):
        alike = [its for at, its in enumerate(found) if role in its and at not in added(table)]
        # A bare "in 2019" can mean the year column, and never the year in which something was founded.
        named = [its for its in alike if role != "time" or "plain" in its]
        for trait, group in (("only", alike), ("sole", named)):
            if len(group) == 1:
                group[0].add(trait)
    return [frozenset(its) for its in found]


def has_trait(table: Table, position: int, wanted: Iterable[str]) -> bool:
    its = traits(table)[position]
    return any(trait[1:] not in its if trait[0] == "!" else trait in its for trait in wanted)


@per_table
def candidates(table: Table) -> dict[str, dict[int, Tier]]:
    """For each kind of variable, the columns that it may stand for, and whether they are fit to write about."""
    found: dict[str, dict[int, Tier]] = {kind: {} for kind in "LMCXKTSR"}
    is_series = row_noun(table).spoken in (*TIME_WORDS, "entry")
    for position, its in enumerate(traits(table)):
        fits = {
            "L": ("owner" in its or "occasion" in its or "text" in its, "subject" in its and "nameable" in its),
            "M": (
                "measure" in its or {"constant", "number"} <= its,
                {"measure", "full"} <= its and "running" not in its and position not in added(table),
            ),
            "C": ("measure" not in its, {"category", "nameable", "full"} <= its and "subject" not in its),
            "X": (True, {"nameable"} <= its and not its.isdisjoint(("category", "label", "time"))),
            "K": (not its.isdisjoint(("time", "identifier", "code", "rank", "period")), False),
            "T": ("time" in its, "full" in its and "subject" not in its),
            "S": ("occasion" in its, {"subject", "time"} <= its and "moment" not in its and is_series),
            "R": ("rank" in its, "full" in its),
        }
        for kind, (readable, writable) in fits.items():
            if readable and "empty" not in its:
                found[kind][position] = Tier.WRITE if writable else Tier.READ
    return found


def participle(header: Header) -> str:
    """ "directed by" or "founded", from the header itself."""
    found = re.fullmatch(
        rf"(?:(?:year|date) )?((?:first )?{PARTICIPLE}(?: by)?)(?: (?:year|date|on|in))?", header.spoken
    )
    return found[1] if found else ""


def _traits(table: Table, position: int) -> set[str]:
    column, header, role = table.columns[position], headers(table)[position], roles(table)[position]
    sample = [column.texts[row] for row in column.first_rows[:_SAMPLE]]
    words, wordings = set(words_of(header.spoken)), header.concept.wordings
    owner = column.type == "text" and role != "note" and can_own(table, position)
    period = bool(words & TIME_WORDS) and holds_periods(column)
    dates_the_row = header.spoken in (f"{noun} date" for noun in (*word_list("happenings"), "sale", "transaction"))
    dates_the_row = dates_the_row and not header.concept.name  # a release date has a verb of its own
    is_the_year = timeline(table).positions == (position,) and column.type == "number"
    is_the_year = is_the_year and subject(table) in (None, position)
    plain = bool(words) and (words <= TIME_WORDS or dates_the_row or is_the_year)
    occasion = period or (role == "time" and plain) or (role == "identifier" and header.spoken in _OCCASIONS)
    done = wordings.get("done") or participle(header)
    is_long = header.concept.name in ("length", "duration")
    is_the_date = timeline(table).positions == (position,) and column.type == "date"
    is_demonym = 2 * sum(text.endswith(("ish", "ian", "can", "lan", "ese", "nch")) for text in sample) > len(sample)
    facts = {
        "subject": position == subject(table),
        "owner": owner or (role == "identifier" and header.form != "unspeakable"),
        "grouping": owner and distinct_share(column) < 1,
        "label": role == "label"
        and not period
        or (role == "identifier" and not occasion and header.form == "noun" and not plain),
        "occasion": occasion or is_the_date,
        "period": period,
        "plain": plain,
        "empty": not len(column.rows),
        "full": len(column.rows) - _stray_words(column) >= max(3, 0.8 * table.data_row_count),
        "nameable": column.type != "text" or period or _are_names(sample) or manner(column) in CODES,
        "familiar": header.familiar,
        "group": header.concept.group and not any(words & set(words_of(text)) for text in sample),
        "bare": not done and wordings.get("prep", "{").startswith("{") and not header.concept.group,
        # The cell plays a part in its row, so "in Chicago" would misreport "against Chicago".
        "role": bool(done)
        or wordings.get("prep", "").startswith(("against", "to", "by"))
        or _is_party(table, position),
        "flag": len(sample) == 2 and all(text.lower() in _YES_OR_NO for text in sample) and _has_one_yes(sample),
        # "The breads" are rows, and "the Italies" are not.
        "kind": column.type == "text"
        and role == "category"
        and not wordings.get("prep", "{").startswith(("from", "in", "at")),
        # Years are not "from Italy" or "won by Smith".
        "fitting": row_noun(table).spoken not in TIME_WORDS,
        "within": header.concept.name in ("group", "place", "venue", "country", "team", "school", "language"),
        "dating": row_noun(table).spoken in word_list("happenings"),
        "demonym": is_demonym,
        # Its cells can follow "are", as "female" and "Danish" can.
        "predicate": header.concept.name == "sex"
        or (is_demonym and header.concept.name == "country")
        or (header.spoken.endswith("party") and column.type == "text" and _are_adjectives(column, sample)),
        "status": header.concept.name == "status",
        "passive": bool(done) and done.split("|")[0].split()[-1] not in word_list("active"),
        "counted": row_noun(table) is not ENTRY,
        "place": header.concept.name in ("country", "place"),
        # It can be said to have things, as a team or a town can and a colour cannot.
        "agent": header.concept.name in _AGENTS
        or header.spoken.removesuffix(" name").rpartition(" ")[2] in word_list("agents"),
        "done": done.split("|")[0].endswith(" by"),
        "origin": header.concept.name in ("country", "school", "team"),
        "sized": header.concept.name in ("area", "capacity", "budget") or header.spoken.endswith((" size", "diameter")),
        "linked": column.type == "text" and (bool(done) or not wordings.get("prep", "{").startswith("{")),
        # A thrower's distance makes her no longer.
        "adjective": not wordings.get("est", "{").startswith("{") and (not is_long or _is_of_things(table, header)),
        "long": is_long,
        "nameless": role == "measure" and header.form == "unspeakable" and roles(table).count("measure") == 1,
        "cryptic": role == "measure" and header.form == "other" and roles(table).count("measure") == 1,
        "winning": column.type == "text" and _WINNING.search(header.spoken) is not None,
        "picked": role == "rank" and bool(words & {"pick", "selection"}),
        "outcomes": column.type == "text" and _holds_outcomes(column, words),
        "scores": column.type == "text" and _holds_scores(column, words),
        "running_record": column.type == "text" and _is_a_running_record(header, sample),
        "starting": role == "rank" and header.spoken in ("grid", "grid position", "starting position"),
        "laps": header.spoken == "laps",
        "decades": role == "category" and header.spoken == DECADE and column.type == "number",
        "holder": row_noun(table).spoken == "term" and header.spoken == "name",
        "contest": column.type == "text" and header.spoken in ("competition", "tournament"),
        "home": column.type == "text" and header.spoken in ("home", "home team", "team 1", "team #1"),
        "away": column.type == "text" and header.spoken in _VISITORS,
        "start": role == "time" and not words.isdisjoint(word_list("starts")),
        "end": role == "time" and not words.isdisjoint(word_list("ends")),
        "concluded": role == "time" and not words.isdisjoint(word_list("ends")) and _lacks_only_today(table, column),
        "outgoing": column.type == "text" and _OUTGOING.fullmatch(header.spoken) is not None,
        "incoming": column.type == "text" and _INCOMING.fullmatch(header.spoken) is not None,
        # It was put to the people who are the rows.
        "question": column.type == "text" and _is_a_question(column.name),
        "office": not words.isdisjoint(("office", "term", "appointed")) or row_noun(table).spoken in ("person", "term"),
        # It is the order in which the rows came out, and not where they started or how high they got.
        "leading": position == _placing(table),
        "unsorted": not _is_sorted(column),
        # A season's points so far, after each game.
        "running": (row_noun(table).spoken in ("game", "match") and len(column.rows) > 5 and _is_sorted(column))
        or (role == "measure" and (_counts_up(table, column) or _is_along_a_route(column, header))),
    }
    # Its cells are somebody or somewhere, and no kinds. Clay can be the most common surface, but nobody is common.
    is_somebody = facts["agent"] or facts["linked"] or facts["contest"] or not words.isdisjoint(word_list("people"))
    facts["proper"] = column.type == "text" and is_somebody and not facts["predicate"] and manner(column) not in KINDS
    found = {name for name, holds in facts.items() if holds} | {column.type, f"?{header.concept.name}"}
    found |= set() if role == "label" else {role}
    if role == "time":
        found |= _time_traits(column, sample)
    return found | _measure_traits(table, position) if position in measures(table) else found


@per_table
def _placing(table: Table) -> int | None:
    ranks = (at for at, role in enumerate(roles(table)) if role == "rank")
    names = [re.sub(r"\(.*\)", "", headers(table)[0].spoken), *(header.spoken for header in headers(table)[1:])]
    return next((at for at in ranks if PLACINGS.issuperset(words_of(names[at]))), None)


def _measure_traits(table: Table, position: int) -> set[str]:
    column, header, measure = table.columns[position], headers(table)[position], measures(table)[position]
    unit = str(measure.unit)
    whole = not any(map(has_fraction, column.amounts[:200]))
    percent = measure.unit.is_percentage
    countable = header.form == "plural" and column.type == "number" and not percent
    whole = whole or header.spoken.endswith("points")  # a diver too scores the most, and not the highest
    count = countable and (unit in SCALES or (whole and not unit)) and header.concept.name not in ("income", "spending")
    count = count and not re.search(r"\b(sales|earnings|ratings|odds|costs|wages|assets|average|mean)\b", header.spoken)
    # Under "All families" stands some figure for them, and expenditures are money.
    is_of_all = has_tiers(table) and column.name.lower().startswith("all ")
    count = count and not is_of_all and singular(header.spoken.split()[-1]) not in word_list("money")
    facts = {
        "count": count,
        "mass": header.form == "plural" and not count,
        "additive": measure.combine == "total" or (measure.combine == "level" and not timeline(table).axes),
        "summed": measure.combine in ("total", "level"),
        "unsummed": measure.combine not in ("total", "level"),
        # It takes no "the".
        "bare_name": not header.spoken.startswith((SERIES, "level of", "number of", *"0123456789"))
        and (
            (measure.combine in ("total", "level") and header.spoken != "total")
            or not word_list("uncounted").isdisjoint(header.spoken.split()[-1:])
            or (header.spoken[:1].isupper() and " " not in header.spoken)
        ),
        "absolute": not percent,
        "united": bool(unit),
        "raw": not _DERIVED.search(header.spoken),
        "upwards": column.type == "number" and header.concept.name not in _LOWER_IS_BETTER,
    }
    return {name for name, holds in facts.items() if holds}


def _time_traits(column: Column, sample: list[str]) -> set[str]:
    if column.type != "date":
        return {"year"}
    parts = [found for text in sample if (found := read_date(text, column.style.day_first))]
    facts = {
        "day": bool(parts) and all(part.day for part in parts),
        "moment": any(part.seconds for part in parts) or ":" in sample[0],
        "dated": all(re.search(r"\b\d{4}\b", text) for text in sample),
        "worded": all(
            any(len(word) > 3 or word == "may" for word in MONTHS.keys() & words_of(text)) for text in sample
        ),
    }
    return {name for name, holds in facts.items() if holds}


def _is_of_things(table: Table, header: Header) -> bool:
    noun = row_noun(table).spoken
    if "distance" in header.spoken:
        return noun in word_list("happenings")  # a race is long, and a star is far
    return header.spoken == "length" or noun not in ("entry", "person", *word_list("people"))


def _holds_outcomes(column: Column, header: set[str]) -> bool:
    """Wins and losses. Elsewhere than under such a header, L and W may be sizes or compass points."""
    if header.isdisjoint(("result", "results", "outcome", "score", "res", "w")) or len(column.rows) > 5000:
        return False
    read = outcomes(Cells(column, column.rows))
    return len(read.rows) >= 0.8 * len(column.rows) and len(read.column.words) > 1


def _holds_scores(column: Column, header: set[str]) -> bool:
    if header.isdisjoint(("result", "score", "agg", "aggregate")) or len(column.rows) > 5000:
        return False
    return len(margins(Cells(column, column.rows)).rows) >= 0.85 * len(column.rows) > 0


def _is_a_running_record(header: Header, sample: list[str]) -> bool:
    are_tallies = 2 * sum(bool(re.fullmatch(r"\d+(?: ?[-–] ?\d+){1,3}", text)) for text in sample) > len(sample)
    return header.spoken in ("record", "overall record") and are_tallies


def _lacks_only_today(table: Table, end: Column) -> bool:
    """Whether every term has both its dates, but for the latest and for rows that only tell of a vacancy."""
    named = zip(table.columns, headers(table), strict=True)
    starts = [own for own, name in named if own.amounts and word_list("starts").intersection(words_of(name.spoken))]
    if len(starts) != 1 or table.row_count > 5000:
        return False
    began, ended = floats(starts[0]), floats(end)
    unknown = np.flatnonzero(np.isnan(began + ended) & (began != np.nanmax(began))).tolist()
    return not any(re.search(r"\d|\?", starts[0].texts[row] or end.texts[row]) for row in unknown)


def _counts_up(table: Table, column: Column) -> bool:
    """By one from each row to the next, for as long as the first column stays the same."""
    owners = table.columns[0].codes[:_SAMPLE]
    steps = np.diff(floats(column, _SAMPLE))[np.diff(owners) == 0]
    return len(steps) >= 20 and bool((steps == 1).mean() >= 0.9)


def _is_along_a_route(column: Column, header: Header) -> bool:
    """Distances that rise from nought say where each stop is, and not how long it is."""
    is_a_distance = header.concept.name == "length" or fold(header.spoken) in unit_spellings()
    return is_a_distance and column.amounts[0] == 0 and _is_sorted(column)


def _is_a_question(name: str) -> bool:
    return name.endswith("?") and len(name) <= 160 and not {"you", "your"}.isdisjoint(words_of(name))


def _has_one_yes(sample: list[str]) -> bool:
    return sum(text.lower() in YES for text in sample) == 1


def _stray_words(column: Column) -> int:
    return 0 if column.type == "text" else int((column.codes >= len(column.amounts)).sum())


def _are_names(sample: list[str]) -> bool:
    """Whether the cells can stand in a sentence: "Yes" and "W 3–1" cannot."""
    wordy = [text for text in sample if sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)) and len(text) < 50]
    return len(wordy) >= 0.7 * len(sample) and not {text.lower() for text in sample} <= _YES_OR_NO


def _are_adjectives(column: Column, sample: list[str]) -> bool:
    """ "Republican" has nothing, but a candidate can be it."""
    return manner(column) == "party" or 2 * sum(bool(_ADJECTIVE.fullmatch(text)) for text in sample) >= len(sample)


def _is_party(table: Table, position: int) -> bool:
    sides = r"\b(home|away|visitor|winner|loser|winning|losing|runner\S*.up"
    sides += r"|champion|coach|manager|captain|from|to|origin)\b"
    return re.search(sides, headers(table)[position].spoken) is not None


def _is_sorted(column: Column) -> bool:
    codes = column.codes[column.rows]
    return bool((codes[1:] >= codes[:-1]).all())
