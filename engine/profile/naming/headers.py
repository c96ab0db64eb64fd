"""Column names as they stand in a sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from engine.lexicon.concepts import (
    NO_CONCEPT,
    Concept,
    concept_of,
    entries,
    is_english,
    listed,
    unit_spellings,
    word_list,
)
from engine.lexicon.numbers import SCALES, has_fraction
from engine.lexicon.words import STOP_WORDS, singular, words_of
from engine.profile.layout.roles import roles
from engine.profile.layout.spreads import spreads
from engine.profile.layout.timeline import timeline
from engine.profile.naming.outlines import kind_and_owner
from engine.profile.naming.title import CURRENCIES, read_title
from engine.tables.column import Column
from engine.tables.column_types.units import KIND_OF_FIGURE
from engine.tables.table import Table, per_table
from engine.tables.values import NO_UNIT, Unit, fold

# "revenue", "points", "won" or "GF", and "#".
HeaderForm = Literal["noun", "plural", "other", "unspeakable"]
HEADER_FORMS: tuple[HeaderForm, ...] = get_args(HeaderForm)
PARTICIPLE = (
    r"(?:\w{2,}[^e\W]ed|built|won|born|held|sold|spent|made|paid|lost|drawn|withdrawn|written|taken|given|run|laid|led)"
)
SERIES = "figure for "

_NOT_NOUNS = frozenset(
    "left against away home high low overall other first last best men women male female active current previous next "
    "long new old english notes till until via former start finish end begin open close final extra "
    "what who why how done fourth fifth sixth seventh eighth ninth tenth unsure secure mature future".split()
)
_SHORT_NOUNS = frozenset(
    "age day fee tax tip job sex car map era gas fat pay law bus set cup lap leg rim gap tie".split()
)
_IRREGULAR = {"person": "people", "man": "men", "woman": "women", "child": "children", "half": "halves"}
_SAME_IN_PLURAL = frozenset(("aircraft", "series", "species", "sheep", "fish", "chassis"))
_PLURAL_WITHOUT_S = frozenset(("people", "children", "staff"))
_ABSTRACT = re.compile(r"\w\w(?:ity|tion|sion|ness|ance|ence|ency|ment|ure|ship|[dglpw]th)$")
_ADJECTIVE = re.compile(r"(?:ic|[inrt]al|ive|ous|ary|[ir]an|ble)$")
_PEOPLE = re.compile(
    r"(?!civil|pedestr|librar|guard|vegetar|histor|comed)\w{3,}[^c]ians"
    r"|germans|serbs|croats|czechs|slovaks|slovenes|turks|greeks|jews"
)
_FINISH = re.compile(
    r"\d+(?:st|nd|rd|th)(?: place| round)?|champions?|winners?|runners?-up"
    r"|(?:\w+[- ]?)?final(?:s|ists?)?|last \d+|round .*"
)
_BRACKETED = re.compile(r"(.+?) ?(?:\((?:in )?([^()]+)\)|, (?:in )?([^,()]+))")
# Bare after a header these are something else as often: "vitamin c", "temp min", "checked in".
_UNITS_ONLY_IN_BRACKETS = frozenset("in c f t w s l h min years days weeks months hours minutes mil tons ct".split())
_COUNTS = ("votes", "wins", "students", "staff", "members")
_A_NAME = re.compile(r'"?([A-Z][a-z]{2,}(?: [A-Z][a-z]+| \d)?|(?<=")\w[\w ]*(?="))"?:?(?:\s*\(.*\))?', re.DOTALL)
_METRIC = re.compile(r"height|length|depth|width|elevation|altitude|distance|span|diameter|ascent|gain|drop|climb")
_AREA = re.compile(r" (?:per )?(km²|sq mi)")
_TIMED = re.compile(r"time|duration|length|delay|wait")
_COUNTED = re.compile(r"(?:(?:total )?(?:number|no\.?|#|№) of|number|n|#) (\D+)|(\D+s) count", re.IGNORECASE)


class Header(NamedTuple):
    spoken: str
    plural: str
    form: HeaderForm
    # What the header says its numbers are in: `body_mass_g` is a body mass, in ("", " g").
    unit: Unit = NO_UNIT
    concept: Concept = NO_CONCEPT
    # Whether its main noun is known to read well. "The highest slalom" does not.
    familiar: bool = False


@per_table
def headers(table: Table) -> list[Header]:
    """Each column's header. Its neighbours tell that "W" is wins."""
    names = [fold(column.name).rstrip(".:") for column in table.columns]
    said: dict[tuple[str, str], str] = {}
    for context in entries()["contexts"]:
        if any(set(listed(beside)) <= set(names) for beside in context["beside"]):
            for kind, key in (("number", "say"), ("text", "say_of_names")):
                said |= {(kind, name): words for name, words in context.get(key, {}).items() if words not in names}
    if any(re.search(r"\b(yds|yards)$", name) for name in names):  # under any parent, as in "Rushing att"
        said |= {("number", name): f"{name}empts" for name in names if re.search(r"\batt$", name)}
    found = [
        speak(said.get((column.type, name), column.name), column.type != "text" and not _is_initial(column, table))
        for name, column in zip(names, table.columns, strict=True)
    ]
    # "The average smoke" is no English, and "the average “smoke” value" is.
    found = [
        header._replace(form="other", plural=header.spoken, familiar=False, concept=NO_CONCEPT)
        if (role == "measure" and _is_no_quantity(header, column))
        or _names_a_contest(header, column)
        or _counts_winners(header, column)
        else header
        for header, role, column in zip(found, roles(table), table.columns, strict=True)
    ]
    for at, (header, column) in enumerate(zip(found, table.columns, strict=True)):
        are_counted = header.form == "plural" and (
            header.concept.name in _COUNTS or _PEOPLE.fullmatch(fold(header.spoken))
        )
        if roles(table)[at] == "measure" and (name := _in_full(header, column)):
            found[at] = speak(name)._replace(unit=header.unit)
        elif are_counted and "%" in (header.unit[1], column.style.unit[1]):
            found[at] = named(f"percentage of {header.spoken}")._replace(unit=header.unit)
        elif header.unit[1] == "%" and not _can_be_in_percent(header):
            found[at] = named(f"{header.spoken} percentage")._replace(unit=header.unit)
    for at, name in _names_from_the_title(table, found).items():
        found[at] = named(name)._replace(unit=found[at].unit)
    dated = {at for own in spreads(table) if own.is_dated for at in own.positions}
    for at in (at for at, role in enumerate(roles(table)) if role == "measure" and at not in dated):
        kind, owner = kind_and_owner(table, at)
        if kind and not _is_a_quantity(_head(fold(owner))) and not KIND_OF_FIGURE.search(fold(owner)):
            found[at] = Header(name := f"{kind} for {owner}", name, "noun", found[at].unit, familiar=True)
    for at in _named_series(table, found):
        found[at] = Header(name := SERIES + _A_NAME.sub(r"\1", table.columns[at].name), name, "noun", found[at].unit)
    for column_name, name in table.chosen.names:
        at = table.position(column_name)
        found[at] = named(name)._replace(unit=found[at].unit)
    return found


def _in_full(header: Header, column: Column) -> str:
    """What a header leaves to its figures: a "Total" of 1:48.64 is a time, and an "Appearance" of 27 is many."""
    name = header.spoken
    if column.type == "duration" and name in ("total", "overall"):
        return f"{name} time"
    if header.unit[1] in (" hours", " minutes", " seconds", " days") and header.form == "noun":
        is_an_act = re.search(r"(?:tion|sion|ment|ing|nse|ery)$", name) and not header.concept.name
        return f"{name} time" if is_an_act and not _is_a_quantity(name) else ""
    is_whole = all(own == int(own) for own in column.amounts[:200]) and not any(column.style.unit + header.unit)
    is_tallied = header.concept.name in (*_COUNTS, "games", "goals", "points", "medals")
    return header.plural if is_whole and is_tallied and header.plural in set(header.concept.headers) - {name} else ""


def named(name: str) -> Header:
    """A name that is known to read well, since a person or the title gave it."""
    header, words = speak(name, False), words_of(_head(name))
    if header.form == "plural" or (header.form != "noun" and words and _is_plural(words[-1])):
        return Header(name, name, "plural", NO_UNIT, header.concept, True)
    return Header(name, _plural(_head(name)) + name[len(_head(name)) :], "noun", NO_UNIT, header.concept, True)


def topic(table: Table) -> str:
    """What the title says that the figures are, if that is a quantity: "unemployment", or "federal receipts"."""
    words = [word if word.isupper() else word.lower() for word in read_title(table.title).topic.split()]
    if words[1:] and (words[0].isupper() or words[0] in word_list("neutral") or not _is_common(words[0])):
        words = words[1:]
    return " ".join(words) if _is_a_quantity(" ".join(words)) else ""


def _is_a_quantity(phrase: str) -> bool:
    for noun in words_of(phrase)[-1:]:
        if any(singular(noun) in word_list(name) for name in ("quantities", "flows", "levels", "money")):
            return True
        return bool(concept_of(noun).wordings.keys() & {"est", "verb", "means"})
    return False


def _can_be_in_percent(header: Header) -> bool:
    """Turnout can, but "Primary %" is no primary and "Conference %" no conference."""
    is_a_thing = header.concept.group or (header.form == "plural" and not header.concept.name)
    return header.familiar and (_is_a_quantity(header.spoken) or not is_a_thing)


def _is_common(word: str) -> bool:
    return is_english(word) and word not in word_list("proper")


def _names_from_the_title(table: Table, spoken: Sequence[Header]) -> dict[int, str]:
    """For headers that do not say what their figures are: "2014", "Median", "rate" or "Value"."""
    # Under several lines across the figures, the title is of only some of the rows.
    subject = "" if table.columns[0].outline == "section" and table.columns[0].words[1:] else topic(table)
    found: dict[int, str] = {}
    places = [at for at, role in enumerate(roles(table)) if role == "measure"]
    for spread in (own for own in spreads(table) if own.is_dated and subject and not own.shared):
        found |= {at: f"{subject} in {part}" for at, part in zip(spread.positions, spread.parts, strict=True)}
    texts = [at for at, role in enumerate(roles(table)) if role in ("label", "category")]
    if (by := read_title(table.title).by) and len(texts) == 1 and spoken[texts[0]].spoken in word_list("vague"):
        found[texts[0]] = by
    # Under "Employment by sector (thousands)", the headers name sectors.
    kinds = [at for at in places if not _is_a_quantity(spoken[at].spoken)]
    are_kinds = bool(read_title(table.title).units) and len(kinds) >= max(2, 0.6 * len(places))
    for at in places if subject else ():
        word, noun = spoken[at].spoken, subject.split()[-1]
        is_money = singular(noun) in word_list("money") and any(map(has_fraction, table.columns[at].amounts[:20]))
        if word in ("median", "average", "mean"):
            found[at] = f"{word} {noun}"
        elif word in ("rate", "index") and noun != word:
            found[at] = f"{singular(noun)} {word}"
        elif word in word_list("vague") and (len(places) == 1 or is_money or (word == "count" and len(places) == 2)):
            found[at] = noun if is_money else subject
        elif len(places) == 1 and subject.startswith(f"{word} "):
            found[at] = subject
        elif are_kinds and at not in found and noun not in word and not _is_a_quantity(word):
            found[at] = f"{word} {noun}"
    return {at: name for at, name in found.items() if list(found.values()).count(name) == 1}


def _named_series(table: Table, spoken: Sequence[Header]) -> list[int]:
    """Beside a date, "Texas" and "Florida" say whose the figures are, and not what."""
    places = [at for at, role in enumerate(roles(table)) if role == "measure"]
    names = [at for at in places if spoken[at].form == "other" and _A_NAME.fullmatch(table.columns[at].name)]
    return names if len(names) > 1 and len(names) == len(places) and timeline(table).axes else []


def _names_a_contest(header: Header, column: Column) -> bool:
    """Under "Greek League" stand finishes, not leagues."""
    words = column.words[:100] if column.type == "text" else []
    is_outcome = re.search(r"result|position|place|placing|finish|outcome|round|stage|status|rank", header.spoken)
    return not is_outcome and 2 * sum(bool(_FINISH.fullmatch(word)) for word in words) > len(words)


def _counts_winners(header: Header, column: Column) -> bool:
    """Figures say how often, and not who, even where a few odd cells have them read as text."""
    words = column.words[:100] if column.type == "text" and header.concept.name == "winner" else []
    return 2 * sum(not any(map(str.isalpha, word)) for word in words) > len(words)


def _is_no_quantity(header: Header, column: Column) -> bool:
    if header.form == "plural" and not any((*header.unit, *column.style.unit, header.concept.name)):
        # Nobody has "affairs of 0.7", but one may have ratings or assets of 0.7.
        is_mass = re.search(r"ings\b|assets|profits|exports|imports|emissions|odds|rates|prices|costs", header.spoken)
        return not is_mass and " per " not in header.spoken and any(map(has_fraction, column.amounts[:200]))
    if header.form != "noun" or any(header.unit):
        return False
    noun = words_of(_head(re.sub(r"\s*\(.*\)", "", header.spoken)))[-1]
    is_abstract = _ABSTRACT.search(noun) and noun not in word_list("attributes")  # an occupation of 3 is a code
    # "Accidents" is a quantity, and "accident" is not.
    is_named = any(
        phrase.split()[-1] == noun for found in (header.concept, concept_of(noun)) for phrase in found.headers
    )
    return not (noun in word_list("quantities") or is_named or is_abstract)


@lru_cache(maxsize=50_000)
def speak(name: str, has_amounts: bool = True) -> Header:
    text = " ".join(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|_|(?<=[a-z]{2})\.(?=[A-Za-z]{2})", " ", name).split())
    text = re.sub(r"\[([^\]]+)\]$", lambda found: f"({found[1]})" if _unit(found[1], text) else "", text)
    text = re.sub(r"\s*(?:\[[^\]]*\]|[*†:]+$)|(?<=[a-z])\( ?s ?\)|(?<=[a-z])#$", "", text).strip()
    text = re.sub(r"\bU\.([SK])\.(?= )", r"U\1", text)
    text, unit = _split_unit(text) if has_amounts else (text, NO_UNIT)
    if (found := re.fullmatch(r"(\w{4}.*) \((\w{2,4})\.?\)", text)) and _abbreviates(found[2], found[1]):
        text = found[1]  # "Points (Pts.)"
    shouted = text.isupper() and (
        len(text) > 4
        or (len(text) == 4 and is_english(fold(text)))
        or fold(text) in word_list("quantities")
        or concept_of(text).name != ""
    )
    spoken = _in_spoken_order(re.sub(r"[^\W\d_]+(?:\.(?= |$))?", lambda word: _word(word[0], shouted), text))
    spoken = re.sub(r"^us (?=\w)", "US ", re.sub(r"^the (?=\w+$)", "", spoken))
    if concept_of(spoken).name == "population" and (area := _AREA.fullmatch(unit[1])):
        spoken, unit = "population density", ("", f" per {area[1]}")  # people are not counted in km²
    core = re.sub(r"\s*\(.*\)", "", spoken)
    form, head = _form(core, spoken), _head(core)
    if form in ("noun", "plural") and not _is_made_of_words(head, form):
        form = "other"
    plural = _plural(head) + spoken[len(head) :] if form == "noun" else spoken
    bare = " ".join(word for word in core.split() if word not in word_list("neutral") and not word.isdigit())
    concept = concept_of(core) if concept_of(core).name else concept_of(bare)
    return Header(spoken, plural, form, unit, concept, core == spoken and _is_familiar(head, form))


def with_article(following: str) -> str:
    if re.match(r"[B-DF-HJ-NP-TV-Z]{1,3}[AEIOU][A-Z]{2}", following):
        return "a"  # capitals that are said as a word
    vowel = re.match(
        r"(?!uni|us[ae]|eu|one)[aeiou]|(?!Uni|Eu)[AEIOU][a-z]|hour|8|(?i:[aefhilmnorsx])(?![a-z])", following
    )
    return "an" if vowel else "a"


def _abbreviates(short: str, long: str) -> bool:
    return re.match(".*".join(map(re.escape, short)), long, re.IGNORECASE) is not None


def _is_initial(column: Column, table: Table) -> bool:
    """G beside W and L, under one parent, is games and no grams."""
    if len(column.path) < 2 or len(column.path[-1]) != 1:
        return False
    letters = {fold(own.path[-1]) for own in table.columns if own.path[:-1] == column.path[:-1] and own is not column}
    units = unit_spellings().keys() - _UNITS_ONLY_IN_BRACKETS
    return column.path[-1].isalpha() and any(len(own) == 1 and own.isalpha() for own in letters - units)


def _split_unit(text: str) -> tuple[str, Unit]:
    if (found := _BRACKETED.fullmatch(text)) and (unit := _unit(found[2] or found[3], found[1])):
        return found[1], unit
    words = [] if fold(text) in unit_spellings() else text.split()  # "Sq Ft" is no Sq in feet
    for length in (2, 1):
        before, last = " ".join(words[:-length]), " ".join(words[-length:])
        marked = before.endswith(" in") or (fold(last) in ("min", "s", "h") and _TIMED.search(fold(before)))
        is_initial = len(last) == 1 and (last.isupper() or re.fullmatch(rf"{re.escape(last)}\w+s", before))  # "Super G"
        if before and not is_initial and fold(before).split()[-1] not in ("per", "of", "to", "/"):
            if (marked or fold(last) not in _UNITS_ONLY_IN_BRACKETS) and (unit := _unit(last, before)):
                return before.removesuffix(" in"), unit
    return text, NO_UNIT


def _unit(written: str, header: str) -> Unit | None:
    spellings, text = unit_spellings(), fold(written)
    if text == "m" and not _METRIC.search(fold(header)):
        return ("", " million") if concept_of(header).name in ("viewers", "visitors", "population") else None
    if unit := spellings.get(text):
        return (unit, "") if unit in CURRENCIES else ("", unit if unit in ("%", "°C", "°F") else f" {unit}")
    # "$m", "million USD"
    parts = [
        {"m": "million", "k": "thousand"}.get(part) or spellings.get(part) for part in re.findall(r"us\$|\w+|\S", text)
    ]
    currency, scale = ([part for part in parts if part in group] for group in (CURRENCIES, SCALES))
    if len(parts) == 2 and currency and scale:
        return str(currency[0]), f" {scale[0]}"
    # A currency that has no sign here is left unsaid, but its scale is not: "thou. PLN".
    found = re.fullmatch(r"(\w+)\.? (?:of )?[A-Z]{3}|[A-Z]{3},? ('?\w+)\.?", written)
    spelt = found and spellings.get(fold(found[1] or found[2]))
    return ("", f" {spelt}") if spelt in SCALES else None


def _word(word: str, shouted: bool) -> str:
    lower = word.lower()
    if said := entries()["abbreviations"].get(lower.rstrip(".")):
        return str(said)
    if word.islower() and (parts := _unglued(word)):
        return parts
    if lower in word_list("proper") or (word.istitle() and _PEOPLE.fullmatch(lower)):
        return word.title()
    return lower if shouted or (word.istitle() and len(word.rstrip(".")) > 1) else word


def _unglued(word: str) -> str:
    """ "birthrate" is a word, and "crimerate" is two."""
    if not 7 <= len(word) <= 24 or is_english(word) or is_english(singular(word)):
        return ""
    splits = ((word[:at], word[at:]) for at in range(3, len(word) - 3))
    nouns = word_list("quantities") | word_list("attributes")
    return next((f"{a} {b}" for a, b in splits if (b in nouns or concept_of(b).name) and is_english(a)), "")


def _in_spoken_order(text: str) -> str:
    """ "Population (2010)" is the 2010 population, "temperature maximum" the maximum one, and "# of beds" beds."""
    if found := re.fullmatch(r"(\D+?),? \(?((?:1[89]|20)\d\d(?: census)?|maximum|minimum|average|mean)\)?", text):
        if found[1].split()[-1] not in STOP_WORDS and (found[2][0].isdigit() or concept_of(found[1]).name):
            return f"{found[2]} {found[1]}"
    if (found := _COUNTED.fullmatch(text)) and _form(counted := found[1] or found[2], counted) == "plural":
        return counted
    text = re.sub(r"^(?:no\.?|#|№) of ", "number of ", text)
    if found := re.fullmatch(r"(?:peak )?chart positions? (\w.*)", text):
        return f"{found[1]} chart position"
    if found := re.fullmatch(r"% (?:of )?(?:the )?(\w.*)", text):
        return f"percentage {found[1]}" if found[1] == "change" else f"percentage of {found[1]}"
    return "percentage" if text == "%" else text


def _head(core: str) -> str:
    """The phrase up to its main noun: "place" in "place of birth", and "year" in "year built"."""
    found = re.match(rf"(?:year|date)(?= {PARTICIPLE}$)|\w.*?(?= (?:of|in|per|at|on|to|for|by) \w)", core)
    return found[0] if found else core


def _form(core: str, spoken: str) -> HeaderForm:
    words = words_of(core)
    if not words or len(words) > 6 or all(word in STOP_WORDS for word in words) or re.fullmatch(r"column \d+", core):
        return "unspeakable"
    if (
        not spoken.startswith(core)
        or re.search(r"\(\d\)$", spoken)
        or not re.fullmatch(r"[^\W_]+(?:[ '’-]+[^\W_]+)*", core)
    ):
        return "other"
    if words[0] in ("took", "left", "moving") or re.fullmatch(PARTICIPLE, words[0]) and words[-1] in ("service", "by"):
        return "other"
    if core.endswith("runner-up"):
        return "noun"
    head = words_of(_head(core))[-1]
    if head in _SAME_IN_PLURAL or re.search(r"\b[A-Z]{3,4}$", _head(core)):
        return "noun"
    if head in _NOT_NOUNS or head in STOP_WORDS or re.fullmatch(PARTICIPLE, head):
        counted = len(words) > 1 and singular(words[-2]) != words[-2] and re.fullmatch(PARTICIPLE, head)
        return "plural" if counted else "other"  # "games played"
    if not head.isalpha() or (len(head) < 4 and head not in _SHORT_NOUNS) or not re.search("[aeiouy]", head):
        return "other"
    return "plural" if _is_plural(head) or head in _PLURAL_WITHOUT_S else "noun"


def _is_plural(word: str) -> bool:
    """Texas is not many."""
    is_whole = word.endswith("as") and is_english(word) and not is_english(singular(word))
    return singular(word) != word and not is_whole


def _is_made_of_words(head: str, form: HeaderForm) -> bool:
    """Not "educ", and not a bare adjective such as "domestic"."""
    lower_case = re.findall(r"\b[a-z]{3,}\b", head)
    if re.search("[a-z][A-Z]", head) or not all(is_english(singular(word)) or is_english(word) for word in lower_case):
        return False
    return _is_familiar(head, form) or not _ADJECTIVE.search(head)


def _is_familiar(head: str, form: HeaderForm) -> bool:
    words = words_of(head)
    if form not in ("noun", "plural") or len(words) > 3 or any(len(word) < 3 for word in words):
        return False
    noun = singular(words[-1])
    known = noun in word_list("quantities") | word_list("attributes") or concept_of(noun).name or head.endswith("-up")
    return form == "plural" or bool(known or _ABSTRACT.search(noun))


def _plural(phrase: str) -> str:
    before, space, word = phrase.rpartition(" ")
    if word in _IRREGULAR or word in _SAME_IN_PLURAL:
        return before + space + _IRREGULAR.get(word, word)
    if word == "runner-up":
        return before + space + "runners-up"
    if re.search("[^aeiou]y$", word):
        return phrase[:-1] + "ies"
    return phrase + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
