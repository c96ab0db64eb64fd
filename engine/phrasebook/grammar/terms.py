"""The words that a table lends to wordings: its columns' names, adjectives and prepositions, and its rows' noun."""

import re
from collections.abc import Iterable

from engine.lexicon.concepts import entries, listed, word_list
from engine.lexicon.words import STOP_WORDS, match_key, words_of
from engine.phrasebook.grammar.notation import Choice, Mark, Piece, Words, parse_wording
from engine.phrasebook.grammar.traits import participle, traits
from engine.profile.layout.roles import subject
from engine.profile.layout.timeline import timeline
from engine.profile.naming.headers import PARTICIPLE, Header, headers, speak
from engine.profile.naming.rows import ENTRY, counts_rows, row_noun
from engine.profile.naming.title import read_title
from engine.profile.profile import profile
from engine.tables.column import Column
from engine.tables.table import Table, per_table
from engine.tables.values import fold
from engine.text.template import without_slot_marks

_GENERIC_NOUNS = ("entry", "row", "record", "item")
DEED = re.compile(rf"(.+) ({PARTICIPLE})")
# "Goals scored" are goals, but "goals conceded" are not.
_PLAINDEEDS = ("scored", "sold", "played", "won", "worked", "produced")
_TITLED_PLACE = re.compile(r"^[^,(]*? in (?:the )?([A-Z]\w+(?: [A-Z]\w+)*)(?:$|, \d| \(| by )")
_EVERY = {"year": ("annual", "yearly"), "quarter": ("quarterly",), "month": ("monthly",), "day": ("daily",)}
# The verbs that say no more than a measure's name does.
_DEEDS = {
    "generation": ("generated", "generates", "produced"),
    "production": ("produced", "produces"),
    "output": ("produced", "produces"),
    "consumption": ("consumed", "consumes"),
    "investment": ("invested", "invests"),
    "export": ("exported",),
    "import": ("imported",),
    "emission": ("emitted", "emits"),
    "spending": ("spent", "spends"),
    "expenditure": ("spent", "spends"),
    "employment": ("employed", "employs"),
}


def term(table: Table, position: int, form: str) -> Choice | None:
    """The wordings of one form of a column, or None if it has none."""
    cache = _cache(table)
    if (position, form) not in cache:
        cache[position, form] = _term(table, position, form)
    return cache[position, form]


def read_term(table: Table, position: int, form: str) -> Choice | None:
    """People write "a staff of 3" as well as "3 staff", whichever form the header has."""
    return term(table, position, form) or (term(table, position, "") if form in ("n", "p", "w") else None)


@per_table
def _cache(table: Table) -> dict[tuple[int, str], Choice | None]:
    return {}


@per_table
def row_terms(table: Table) -> dict[str, Choice | None]:
    """The singular ("") and the plural ("s")."""
    own, position = row_noun(table), subject(table)
    others = [noun for at in range(len(table.columns)) if "owner" in traits(table)[at] or at == position
              if (noun := counts_rows(table, at))]  # fmt: skip
    names = {noun.spoken for noun in (own, *others)}
    alike = [speak(name) for group in map(listed, entries()["row_synonyms"]) if names & set(group) for name in group]
    nouns = [*others, *alike, *map(speak, _GENERIC_NOUNS)]
    # Where players repeat, rows cannot be counted as players, but the best row is still the best player's.
    repeats = position is not None and headers(table)[position].form == "noun" and "grouping" in traits(table)[position]
    single = [headers(table)[position].spoken] if position is not None and repeats else []
    return {
        "": _choice([own.spoken], [noun.spoken for noun in nouns] + single),
        "s": _choice([own.plural], [noun.plural for noun in nouns]),
    }


@per_table
def title_terms(table: Table) -> dict[str, Choice | None]:
    """The whole title (""), and the "place" and the "year" that it gives to every row."""
    words = _opening(table)
    places = [" ".join(words[:end]) for end in range(1, len(words))]
    places += _TITLED_PLACE.findall(table.title)
    places = [own for own in places if not column_words(table).issuperset(match_key(own))]
    places = [own for own in places if all(column.code_of(fold(own)) is None for column in table.columns)]
    years = re.findall(r"\d+", table.title) if not any("time" in its for its in traits(table)) else []
    is_dated = len(years) == 1 and not any(re.search(r"\d{4}", own.name) for own in table.columns)
    return {
        "": Choice([[[Words.of(table.title)]]]) if match_key(table.title) else None,
        "place": _choice(read=places),
        "year": _choice(read=years if is_dated and re.search(r"(?:^|, |in |\()\d{4}(?![-–/s])", table.title) else ()),
    }


def _opening(table: Table) -> list[str]:
    """The title's words up to the end of its topic: "Iowa electricity generation"."""
    topic = read_title(table.title).topic
    before, found, _ = table.title.replace("_", " ").partition(topic or "\0")
    return [*re.split(r"[:.] |\bof |\d ", before)[-1].split(), *found.split()] if found else []


@per_table
def column_words(table: Table) -> set[str]:
    """Every word by which a sentence may name a column."""
    names = [name for at, header in enumerate(headers(table)) for name in (header.spoken, *_other_names(table)[at][0])]
    return {word for name in names for word in match_key(name)}


def has_own_noun(table: Table) -> bool:
    return row_noun(table) is not ENTRY


def _choice(write: Iterable[str] = (), read: Iterable[str] = (), loose: Iterable[str] = ()) -> Choice | None:
    marks: dict[str, list[Piece]] = {}
    for texts, mark in ((write, []), (read, [Mark("read")]), (loose, [Mark("loose")])):
        for text in texts:
            marks.setdefault(text, list(mark))
    return Choice([[[*mark, Words.of(without_slot_marks(text))]] for text, mark in marks.items()]) if marks else None


def _term(table: Table, position: int, form: str) -> Choice | None:
    header, its = headers(table)[position], traits(table)[position]
    if form in ("", "n", "p", "w", "mass", "s", "o"):
        return _name(table, position, form)
    if form in ("before", "after", "in"):
        return _around_a_cell(table, position, form)
    if form in ("did", "what"):
        deed = DEED.fullmatch(header.spoken)
        verbs = {"wins": "won", "losses": "lost", "draws": "drew"}
        if header.spoken in verbs:
            return _choice(read=[verbs[header.spoken]] if form == "did" else ["games", "matches", "times"])
        return _choice(read=[deed[2 if form == "did" else 1]]) if deed else None
    if form in ("titled", "deed", "kind", "ly"):
        return _choice(read=_as_reported(table, position, form))
    if form == "asked":
        return _choice([f"“{table.columns[position].name}”"]) if "question" in its else None
    if form == "unit":
        return _choice(loose=filter(None, [(table.columns[position].style.unit[1] or header.unit[1]).strip()]))
    if form == "hint":
        return _choice(loose=header.concept.like)
    if form in ("done", "passive"):
        if form == "passive" and "passive" not in its:
            return None
        own, owner = participle(header), headers(table)[subject(table) or 0].spoken
        is_personal = word_list("personal").intersection(words_of(f"{own} {header.concept.wordings.get('done', '')}"))
        if is_personal and owner not in (*word_list("people"), "name"):
            return None
        of_people = "text" in its and owner in word_list("people")
        if "done" not in header.concept.wordings or (own and "time" in its) or of_people:
            return _choice([own]) if own and own.endswith(" by") == ("text" in its) else None
        form = "done"
    if form == "est" and "duration" in its and header.concept.name == "time":
        return parse_wording("{read}(slowest~fastest|slowest~quickest|longest~shortest)")
    if form == "er" and "duration" in its and header.concept.name == "time":
        return parse_wording("{read}(slower~faster)")
    if form == "prep" and "demonym" in its:
        return None
    wording = header.concept.wordings.get(form)
    return parse_wording(wording) if wording else None


def _as_reported(table: Table, position: int, form: str) -> list[str]:
    header, its = headers(table)[position], traits(table)[position]
    steps = [axis.step for axis in timeline(table).axes if table.position(axis.name) == position]
    if form == "ly":
        return [word for step in steps for word in _EVERY.get(step, ())]
    if form == "kind":
        nouns = [header.spoken.removesuffix(" name")] if header.form == "noun" else []
        nouns += [row_noun(table).spoken] if position == subject(table) and has_own_noun(table) else []
        nouns += [own for group in map(listed, entries()["row_synonyms"]) if set(nouns) & set(group) for own in group]
        return [*steps] or [*nouns, *(speak(noun).plural for noun in nouns)]
    titled = _titled(table, position) if "measure" in its else []
    if form == "titled":
        return titled
    # "Invested" is said of an investment, and not of a foreign investment.
    names = [*titled, header.spoken] if "only" in its else [header.spoken]
    heads = [match_key(name)[-1:] if "only" in its else match_key(name) for name in names]
    return [verb for head in heads for verb in _DEEDS.get(" ".join(head), ())]


def _titled(table: Table, position: int) -> list[str]:
    """What the title calls a measure: all of it, or the kind of which several columns are."""
    words, header, its = _opening(table), headers(table)[position], traits(table)[position]
    topic = match_key(" ".join(words[-1:]))
    if not topic or topic == match_key(row_noun(table).spoken) or topic[0] in word_list("vague"):
        return []
    names = [" ".join(words[start:]) for start in range(max(1, len(words) - 1))]
    if "only" not in its:
        is_a_kind = not header.concept.name and "count" not in its and topic[0] not in column_words(table)
        if not is_a_kind or topic[0] not in word_list("flows") | word_list("levels"):
            return []
        within = [f"{name} {word} {header.spoken}" for name in (*names, words[-1]) for word in ("in", "for", "from")]
        return [f"{header.spoken} {words[-1]}", *within]
    if match_key(header.spoken)[-1:] == topic:
        return [*names, words[-1]]
    is_vague = not its.isdisjoint(("nameless", "cryptic")) or header.spoken in word_list("vague")
    return names if is_vague and (profile(table).shape in ("grid", "series") or read_title(table.title).by) else []


def _name(table: Table, position: int, form: str) -> Choice | None:
    column, header, its = table.columns[position], headers(table)[position], traits(table)[position]
    if header.form == "unspeakable":
        return None
    if form == "o":
        return _choice([f"“{column.name}”"]) if header.form == "other" or _needs_quoting(header, its) else None
    fits = {
        "": False,
        "n": header.form == "noun",
        "p": header.form == "plural",
        "w": header.form in ("noun", "plural"),
        "mass": "mass" in its,
        "s": header.form == "noun",
    }[form]
    spoken = header.plural if form == "s" else header.spoken
    if form and not fits and form != "s":
        return None
    exact, loose = _other_names(table)[position]
    names = _choice([spoken] * fits, [spoken, *exact], loose)
    if names is None or form == "s" or "measure" not in its or not (profile(table).dimensions or timeline(table).axes):
        return names
    ways = {"total": ("total ",), "average": ("average ", "average number of ")}
    combined: list[list[list[Piece]]] = [
        [[Mark("read"), Mark(way), Words.of(words + name)]]
        for way, own in ways.items()
        for words in own
        for name in dict.fromkeys(own for own in (spoken, *exact) if f" {spoken}".endswith(f" {own}"))
    ]
    return Choice([*names.options, *combined])


def _needs_quoting(header: Header, its: frozenset[str]) -> bool:
    """A round is no "Danish cup", and one cell is no "lines"."""
    return "text" in its and (header.form == "plural" or not header.familiar)


@per_table
def _other_names(table: Table) -> list[tuple[list[str], list[str]]]:
    """For each column, names that mean it and no other, and names that may."""
    keys = [match_key(header.spoken) for header in headers(table)]
    return [
        _names_beside(column, header, {*keys[:at], *keys[at + 1 :]})
        for at, (column, header) in enumerate(zip(table.columns, headers(table), strict=True))
    ]


def _names_beside(column: Column, header: Header, others: set[tuple[str, ...]]) -> tuple[list[str], list[str]]:
    core = re.sub(r"\s*\(.*\)", "", header.spoken)
    shorter = [core, " ".join(word for word in core.split() if word not in word_list("neutral") and not word.isdigit())]
    shorter += [core.removesuffix(" name"), re.sub(r"^percentage (?=\w+$)|^number for (?=\w+s$)", "", core)]
    if dated := re.fullmatch(r"(\d{4}) (.+)", core):
        shorter.append(f"{dated[2]} in {dated[1]}")
    if (deed := DEED.fullmatch(core)) and deed[2] in _PLAINDEEDS:
        shorter.append(deed[1])
    taken = {word for key in others for word in key}
    exact = [column.name, re.sub(r"\s*[(\[].*", "", column.name), header.plural]
    exact += [name for name in shorter if match_key(name) not in others]
    exact += [name for name in header.concept.same if taken.isdisjoint(match_key(name))]
    own_words = [word for word in words_of(core) if len(word) > 3 and word not in STOP_WORDS]
    # Only the main noun stands for a longer header: "hours" for "opening hours".
    alike = [word for word in header.concept.like[:5] if not word.endswith(("est", "ed"))]
    loose = [name for name in (*own_words[-1:], *alike) if taken.isdisjoint(match_key(name))]
    return [name for name in exact if words_of(name)], loose


def _around_a_cell(table: Table, position: int, form: str) -> Choice | None:
    """What makes a cell name its row: nothing for "Airport", but "week 3", "the game on 4 May" and "in 1998"."""
    header, its = headers(table)[position], traits(table)[position]
    name, noun = header.spoken, row_noun(table).spoken
    preposition = "on" if "day" in its else "in"
    if form == "after":
        return _choice([""], [f" {name}", f" {noun}"] if "text" in its or "time" in its else [])
    if form == "in":
        if "time" in its or "period" in its:
            return _choice([preposition], ["in", "on", f"in the {name}", "during"])
        return _choice([f"in {name}"], [f"on {name}", f"at {name}"]) if "occasion" in its else None
    named = [f"{name} ", f"the {name} "] if header.form != "unspeakable" else []
    if "identifier" in its and "text" not in its:
        return _choice(named[: header.form == "noun"], [*named, f"{table.columns[position].name} "])
    if "occasion" in its:
        event = has_own_noun(table) and fold(noun) != fold(name)
        return _choice([f"the {noun} {preposition} "] * event, ["", *named])
    links = [words for key in ("prep", "done") if (words := header.concept.wordings.get(key, "").split("|")[0])]
    described = [f"the {noun} {words} " for words in links if "{" not in words]
    return _choice([""], ["the ", *named, *described]) if "owner" in its else _choice(read=[*named, *described])
