"""A line of the wordings as a sentence, with its names, times and figures drawn anew."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

from engine.errors import Span
from engine.lexicon.numbers import CARDINALS, ORDINALS
from engine.profile.naming.headers import named
from train.reader.invented.layouts import Layout, drawn
from train.reader.invented.notation import Line, Measure, parts_of
from train.reader.lessons import Unteachable

TIMES = ("year", "quarter", "month", "day", "decade", "mon", "qtr", "weekday")
_MARK = re.compile(
    r"(?P<anchor>\$?#\d+|\*\d+)(?:\{(?P<words>[^}]*)\})?|\?\{(?P<foreign>[^}]*)\}|<(?P<key>[a-z]+\d)>"
    r"|(?P<at>@)?\[(?P<said>[^\]|]*)\|(?P<member>[^\]]*)\]|@(?P<asked>[a-z]+\d)|(?P<before> >> )"
)
_HEDGES = {
    "~": "about|about|around|roughly|approximately|nearly|almost|some|close to|just over|just under|an estimated",
    "GT": "more than|more than|over|over|above|well over|upwards of|in excess of",
    "LT": "less than|under|fewer than|below",
    "GEQ": "at least|no less than",
    "LEQ": "at most|no more than",
}
_TAKES_NO_HEDGE = re.compile(
    r"(?:\b(?:the|an?|its|their|only|just|all|than|top|no\.|number|mere|full)|^|[^ ]) ?$", re.I
)
_OPENINGS = (
    "According to the figures,|Overall,|Notably,|By contrast,|However,|Meanwhile,|The data show that|We found that|"
    "It turns out that|As the table shows,|Interestingly,|In fact,|For example,|Our analysis suggests that|Still,|"
    "Officials said that|Similarly,|Note that|In this sample,|Unsurprisingly,|The report says|On this measure,"
).split("|")
_ENDINGS = (
    ", according to the report|, the figures show|, official data show|, our records indicate| in this table|"
    " in the data|, as expected|, the survey found| on the list|, analysts said| in our sample|, however"
).split("|")
_BEYOND = (
    " because of the weather| because it is better run| because demand was strong|, thanks to new management|"
    " due to a change in the law|, driven by cheaper credit|, owing to a strike| as a result of the pandemic|"
    ", which was caused by poor planning|, helped by a marketing campaign| since it has the best location|"
    " in the world| in the whole world| anywhere on earth| in human history| ever made|, a world record|"
    ", which is unfair|, which is far too little|, and that should change|, and it deserves a prize|"
    ", and will keep rising|, and is expected to double next year|, and is likely to fall soon|"
    ", to the dismay of critics|"
    " and is painted green| and has a swimming pool| and is owned by a bank| and went bankrupt| and won an award|"
    " and was hit by a scandal| and is loved by locals|, and its boss resigned| after adjusting for inflation|"
    " per square mile| per employee| on a like-for-like basis| excluding one-off items| among left-handers"
).split("|")
_SMALL_WORDS = list(CARDINALS)[:13]


def joined(first: Line, second: Line, random: Random) -> Line:
    """Two lines as the clauses of one sentence. The second has anchors of its own, and at times its own names."""
    if ">>" in first.words + second.words or len(first.points + second.points) > 3:
        raise Unteachable("they are too long to join")

    def renumbered(text: str) -> str:
        text = re.sub(r"(?<=[#*])(\d)", lambda found: str(int(found[1]) + 3), text)
        return re.sub(r"(?<![\w{|])([a-z]+)(\d)\b(?![^{\[]*[}\]])", lambda f: f"{f[1]}{int(f[2]) + 2}", text)

    words = renumbered(second.words)
    joint = random.choice((", while", ", and", ";", ", but", ", whereas", " and"))
    points = [*first.points, *([renumbered(part) for part in point] for point in second.points)]
    return Line(f"{first.words.rstrip('.')}{joint} {_uncapitalised(words)}", points, first.place)


def padded(line: Line, random: Random) -> Line:
    """With words that claim nothing."""
    if ">>" in line.words:
        return line
    if random.random() < 0.6:
        return line._replace(words=f"{random.choice(_OPENINGS)} {_uncapitalised(line.words)}")
    return line._replace(words=f"{line.words.rstrip('.')}{random.choice(_ENDINGS)}.")


def overreaching(line: Line, random: Random) -> Line:
    """With a cause, an opinion, a wider scope or a second claim, which no table here settles."""
    ending = random.choice(_BEYOND)
    words = ending.lstrip(", ")
    return line._replace(words=f"{line.words.rstrip('.')}{ending.removesuffix(words)}?{{{words}}}.")


def _uncapitalised(words: str) -> str:
    return words[0].lower() + words[1:] if words[1:2].islower() or words[1:2] == " " else words


def for_domain(line: Line, layout: Layout, random: Random) -> Line:
    """A wording for any table, in this one's keys and nouns."""
    text = " :: ".join([line.words, *map(" ".join, line.points)])
    words, _, points = text.partition(" :: ")
    dimensions = [key for key in layout.domain.dimensions if key.isalpha()]
    measures = [key for key in layout.domain.measures if key.isalpha()]
    random.shuffle(measures)
    if layout.domain.shape != "things":
        random.shuffle(dimensions)
    coarser = TIMES[: TIMES.index(layout.domain.step) + 1] if layout.periods else ()
    steps = [own for own in coarser if own != "quarter" or layout.domain.step == own]
    keys = dict(zip("de", dimensions, strict=False)) | dict(zip("mk", measures, strict=False))
    keys |= {"t": random.choice(steps)} if steps else {}
    needed = set(re.findall(r"[<@]([demkt])(?:s|\d)?>?(?![a-z])", words) + re.findall(r"\b([demkt])\d?\b", points))
    is_nameless = "m" in needed and "<m>" not in words and len(layout.domain.measures) > 1
    is_timed = re.search(r"\b(time|first|latest|previous|year\d?)\b", points)
    is_daily = re.search(r"\b(mon|qtr|month|quarter|day|weekday)\d?\b", points)
    counts_a_grid = layout.domain.shape == "grid" and re.search(r"\brows\b", points)
    if needed - set(keys) or is_nameless or counts_a_grid or (is_timed and not steps) or (is_daily and not steps[1:]):
        raise Unteachable("the table has not what the wording needs")
    nouns = {"t": keys.get("t", "")}
    for letter in needed - {"t"}:
        own = layout.domain.measures[keys[letter]] if letter in "mk" else layout.domain.dimensions[keys[letter]]
        spoken = [header.lower() for header in own.headers if re.fullmatch(r"[A-Z][a-z ]{3,}", header)]
        nouns[letter] = random.choice([*own.nouns, *spoken])
    words = re.sub(r"<([demkt])(s?)>", lambda f: named(nouns[f[1]]).plural if f[2] else nouns[f[1]], words)
    words = re.sub(r"(?<=[<@])([det])(?=\d)", lambda found: keys[found[1]], words)
    points = re.sub(r"\b([demkt])(?=\d?\b)", lambda found: keys[found[1]], points)
    return Line(words, list(map(parts_of, points.split(" :: "))), line.place)


@dataclass
class Sentence:
    """`text` holds the sentence before too, which ends at `opening`."""

    line: Line
    layout: Layout
    random: Random
    text: str = ""
    opening: int = 0
    # Where each key, member and anchor stands.
    spans: dict[str, Span] = field(default_factory=dict)
    foreign: list[Span] = field(default_factory=list)
    gaps: set[str] = field(default_factory=set)
    # The points of gaps in place of names that the line only gives.
    free_choices: list[list[str]] = field(default_factory=list)
    hedges: dict[str, str] = field(default_factory=dict)
    members: dict[str, str] = field(default_factory=dict)
    days: dict[str, date] = field(default_factory=dict)

    def __post_init__(self) -> None:
        random = self.random
        self._share_of_gaps = random.choice((0, 0, 0, 0.6, 1, 1))
        self._style = random.random()
        words = re.sub(r"\(([^()]*\|[^()]*)\)", lambda found: random.choice(found[1].split("|")), self.line.words)
        words = re.sub(r" +(?=[ ,.])", "", words).strip()
        self._draw(sorted(set(re.findall(r"[<@]([a-z]+)(\d)", words))), re.findall(r"\|([^\]|]*)\]", words))
        end = 0
        for mark in _MARK.finditer(words):
            self.text += words[end : mark.start()]
            self._say(mark, words[mark.end() :])
            end = mark.end()
        self.text += words[end:]
        self.text = self.text[0].upper() + self.text[1:]

    def _draw(self, keys: list[tuple[str, str]], named_members: list[str]) -> None:
        random, layout = self.random, self.layout
        for key in dict.fromkeys(key for key, _ in keys):
            numbers = [number for own, number in keys if own == key]
            if key in layout.domain.dimensions:
                pool = [own for own in layout.domain.dimensions[key].members if own not in named_members]
                if len(pool) < len(numbers):
                    raise Unteachable("the dimension has too few members")
                members = random.sample(pool, len(numbers))
                if layout.titled in pool and layout.titled not in members and random.random() < 0.6:
                    members[0] = layout.titled
                self.members |= {key + number: own for number, own in zip(numbers, members, strict=True)}
            elif key in TIMES:
                start = (layout.periods or [date(random.randint(1960, 2024), 1, 1)])[0]
                days = {"year": 366, "decade": 3660, "quarter": 92, "qtr": 92, "month": 31, "mon": 31}.get(key, 3)
                places = sorted(random.sample(range(max(len(numbers), 4 if days > 31 else 11)), len(numbers)))
                self.days |= {key + n: start + timedelta(days * at) for n, at in zip(numbers, places, strict=True)}
            elif key != "n":
                raise Unteachable(f"there is no dimension {key}")

    def _say(self, mark: re.Match[str], after: str) -> None:
        random = self.random
        if mark["before"]:
            self.opening = len(self.text)
            self.text += " "
        elif mark["foreign"] is not None:
            words = random.choice(mark["foreign"].split("|"))
            self.foreign.append((len(self.text), len(self.text) + len(words)))
            self.text += words
        elif mark["anchor"]:
            self._anchor(mark["anchor"], mark["words"], after)
        else:
            key = mark["key"] or mark["asked"] or f"{{{mark['member']}}}"
            if (mark["asked"] or mark["at"]) and random.random() < self._share_of_gaps and key not in self.spans:
                self._gap(key)
            elif key in self.members and key not in self.spans and random.random() < 0.05 * self._share_of_gaps:
                self._gap(key)
                self.free_choices.append([f"@{key}", "which"])
            elif key in self.gaps:
                self.text += self.text[slice(*self.spans[key])]
            elif key in self.days:
                self._put(key, _time(key[:-1], self.days[key], self._style))
            else:
                self._put(key, mark["said"] or self.members.get(key) or self._figure(self._compared(key), after))

    def _put(self, key: str, words: str) -> None:
        # A name that is said twice is its anchor the second time, in the sentence itself.
        if key not in self.spans or self.spans[key][0] < self.opening:
            self.spans[key] = (len(self.text), len(self.text) + len(words))
        self.text += words

    def _gap(self, key: str) -> None:
        self.gaps.add(key)
        self._put(key, f"[ENT{len(self.gaps)}]")

    def _anchor(self, mark: str, words: str | None, after: str) -> None:
        random, key = self.random, mark.lstrip("$")
        point = next((own for own in self.line.points if own[0].rstrip("~<>=") == key), [key, "lacks"])
        is_gap = words is None and random.random() < self._share_of_gaps
        is_free = point[0] == key and key[0] == "#" and point[1] != "rank" and not _TAKES_NO_HEDGE.search(self.text)
        is_hedged = re.search(rf"\b({'|'.join(_HEDGES.values())}) $", self.text.lower())
        if is_free and not is_hedged and words is None and random.random() < (0.04 if is_gap else 0.2):
            self.hedges[key] = random.choice(("~", "~", "~", "~", "GT", "GT", "GT", "LT", "GEQ", "LEQ"))
            self.text += random.choice(_HEDGES[self.hedges[key]].split("|")) + " "
        if mark[0] == "$" and random.random() < (0.4 if is_gap else 0.9):
            self.text += random.choice("$$$£€")
        if is_gap:
            self._gap(key)
        elif words is not None:
            self._put(key, random.choice(words.split("|")))
        elif point[1] == "rank":
            place = random.randint(1, 10)
            suffix = (
                "" if re.search(r"(?i)(no\.|number|#) ?$", self.text) else {1: "st", 2: "nd", 3: "rd"}.get(place, "th")
            )
            self._put(key, list(ORDINALS)[place - 1] if suffix and random.random() < 0.6 else f"{place}{suffix}")
        elif point[1] == "count":
            count = random.choice((random.randint(2, 12), random.randint(2, 12), random.randint(13, 3000)))
            self._put(key, _SMALL_WORDS[count] if count <= 12 and random.random() < 0.6 else f"{count:,}")
        else:
            measures = [own for part in point[2:] if (own := self.layout.domain.measures.get(part.lstrip("+-")))]
            is_relative = point[1] in ("share", "topshare", "growth", "ratio")
            if point[1] == "lacks" and random.random() < 0.6:  # or its size would give it away
                measures = random.choices(every, k=1) if (every := list(self.layout.domain.measures.values())) else []
            self._put(
                key, self._figure(None if is_relative or not measures else measures[0], after, self._times(point))
            )

    def _times(self, point: list[str]) -> float:
        """How many times a cell the figure is. Some are far off, as wrong figures may be."""
        random = self.random
        if random.random() < 0.06:
            return 10 ** random.uniform(-2, 3)
        if point[1] == "difference":
            return random.uniform(0.02, 0.6)
        is_added = "total" in point or point[1] in ("top", "sum")
        may_be_added = self.layout.domain.shape != "things" and "avg" not in point and "median" not in point
        return 10 ** random.uniform(0.2, 1.4) if is_added or (may_be_added and random.random() < 0.3) else 1

    def _compared(self, key: str) -> Measure | None:
        tests = (re.fullmatch(rf"[+-]?([a-z]+)[<>=]+{key}", part) for point in self.line.points for part in point)
        return next((self.layout.domain.measures.get(found[1]) for found in tests if found), None)

    def _figure(self, measure: Measure | None, after: str, times: float = 1) -> str:
        random = self.random
        if measure and 1 < measure.high <= 100 and re.match(r" ?(%|per ?cent)", after):
            return f"{abs(drawn(measure, random)) * min(1, times):.{min(1, measure.decimals)}f}"
        if measure is None or re.match(r" ?(%|per ?cent|thousand|million|billion|times|k\b|m\b|bn\b)", after):
            return f"{random.uniform(2, 95):.{random.choice((0, 0, 1))}f}"
        amount = abs(drawn(measure, random)) * times
        if amount >= 1e6 and random.random() < 0.6:
            return f"{amount / 1e9:.1f} billion" if amount >= 1e9 else f"{amount / 1e6:.1f} million"
        if amount >= 1000 and random.random() < 0.06:  # the table may count in thousands
            return f"{random.uniform(1, 90):.1f} {random.choice(('million', 'million', 'billion'))}"
        return f"{amount:{',' * (random.random() < 0.8)}.{measure.decimals}f}"


def _time(step: str, day: date, style: float) -> str:
    quarter = (day.month + 2) // 3
    ordinal = list(ORDINALS)[quarter - 1]
    forms = {
        "year": ["%Y"] * 14 + ["FY%Y", f"%Y-{(day.year + 1) % 100:02}"],
        "decade": [f"the {day.year // 10}0s"],
        "quarter": [f"Q{quarter} %Y", f"the {ordinal} quarter of %Y", f"%Y Q{quarter}"],
        "qtr": [f"the {ordinal} quarter", f"Q{quarter}"],
        "month": ["%B %Y", "%B %Y", "%B %Y", "%b %Y", "%B of %Y", "%Y-%m"],
        "mon": ["%B"],
        "day": [f"{day.day} %B %Y", f"%B {day.day}, %Y", "%Y-%m-%d", f"{day.day} %B", f"%B {day.day}"],
        "weekday": ["%A"],
    }[step]
    return day.strftime(forms[int(style * len(forms))])
