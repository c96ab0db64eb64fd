"""An endless supply of lessons. Each depends only on its number, so a resumed run sees the same ones."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from random import Random
from zlib import crc32

from engine.errors import SortieError
from engine.reader.scenes.terms import MOST_TOKENS, Vectors
from train.datasets.catalogue import held_out_tables, load
from train.datasets.hitab import raw_tables, table_from
from train.reader.invented.layouts import lay_out
from train.reader.invented.lessons import invented_lesson
from train.reader.invented.notation import read_domains
from train.reader.invented.speaking import Sentence, for_domain, joined, overreaching, padded
from train.reader.lessons import Lesson, Unteachable
from train.reader.published.crowd import capitalised, crowd_lesson, labelled
from train.reader.published.hierarchies import written, written_sentences
from train.reader.published.logic2text import formed_lesson, with_a_gap

Source = Callable[[Random], Iterator[Lesson]]
# So many are made together and sorted by size, which saves padding.
_TOGETHER = 320
_ONE_IN_HELD_OUT = 14
_CROWD_HELD_OUT = 60


def is_held_out(name: str) -> bool:
    return crc32(name.encode()) % _ONE_IN_HELD_OUT == 0


def invented(vectors: Vectors, held_out: bool = False) -> Source:
    """Whole domains, and single wordings for any table, are held out."""
    everything = read_domains()
    domains = [own for own in everything if own.shape and is_held_out(own.titles[0]) == held_out]
    general = [line for own in everything if not own.shape for line in own.lines if is_held_out(line.words) == held_out]

    def lessons(random: Random) -> Iterator[Lesson]:
        while True:
            domain = random.choice(domains)
            layout = lay_out(domain, domains, random)
            for line in [*random.sample(domain.lines, min(9, len(domain.lines))), *random.sample(general, 4)]:
                with suppress(Unteachable, SortieError):
                    own = line if line in domain.lines else for_domain(line, layout, random)
                    own = joined(own, random.choice(domain.lines), random) if random.random() < 0.06 else own
                    own = padded(own, random) if random.random() < 0.12 else own
                    own = overreaching(own, random) if random.random() < 0.025 else own
                    before = Sentence(random.choice(domain.lines), layout, random).text if random.random() < 0.4 else ""
                    lesson = invented_lesson(own, layout, random, vectors, "" if "[ENT" in before else before)
                    # A table that was cut down would otherwise teach little but declining.
                    if not layout.dropped or lesson.points[0].operation != "lacks" or random.random() < 0.4:
                        yield lesson

    return lessons


def formed(data: Path, vectors: Vectors) -> Source:
    reported = held_out_tables(data)
    entries = [own for own in load("logic2text", data, "train") if own.table_id not in reported]
    table_of = cache(lambda at: entries[at].table())

    def lessons(random: Random) -> Iterator[Lesson]:
        while True:
            entry = entries[at := random.randrange(len(entries))]
            for sentence, form in zip(entry.sentences, entry.forms, strict=True):
                with suppress(Unteachable, SortieError):
                    yield formed_lesson(table_of(at), sentence, form, vectors, random)

    return lessons


def crowd(data: Path, vectors: Vectors) -> tuple[Source, Source]:
    """To train on, and held out."""
    reported = held_out_tables(data)
    entries = [own for own in labelled(data) if own[0].table_id not in reported]
    table_of = cache(lambda at: entries[at][0].table())

    def lessons(places: Sequence[int], random: Random) -> Iterator[Lesson]:
        while True:
            labels = entries[at := random.choice(places)][1]
            for sentence, label in random.sample(list(labels.items()), min(3, len(labels))):
                with suppress(Unteachable, SortieError):
                    text = capitalised(sentence, table_of(at), random) if random.random() < 0.7 else sentence
                    lesson = crowd_lesson(table_of(at), text, label, vectors)
                    yield with_a_gap(lesson, random) if random.random() < 0.15 else lesson

    kept = range(len(entries) - _CROWD_HELD_OUT)
    return partial(lessons, kept), partial(lessons, range(len(kept), len(entries)))


def hierarchical(data: Path, vectors: Vectors) -> Source:
    sentences = written_sentences()
    raws = [own for own in raw_tables(data / "hitab" / "tables.zip") if sentences.get(own["id"])]
    table_of = cache(lambda at: table_from(raws[at]))

    def lessons(random: Random) -> Iterator[Lesson]:
        while True:
            own = sentences[raws[at := random.randrange(len(raws))]["id"]]
            for sentence in random.sample(own, min(4, len(own))):
                with suppress(Unteachable, SortieError):
                    yield written(table_of(at), sentence, vectors, random)

    return lessons


def mixed(sources: Sequence[tuple[Source, float]], batch_size: int) -> Callable[[int], Lesson]:
    """Each source gives its share of the lessons."""

    @lru_cache(maxsize=1)
    def together(number: int) -> list[Lesson]:
        random, count = Random(number), _TOGETHER - _TOGETHER % batch_size
        shares = random.choices(range(len(sources)), [share for _, share in sources], k=count)
        lessons = [
            lesson
            for at, (source, _) in enumerate(sources)
            for lesson in islice(filter(_is_short, source(random)), shares.count(at))
        ]
        lessons.sort(key=lambda own: len(own.scene.tokens) + len(own.scene.terms) / 3)
        starts = random.sample(range(0, count, batch_size), count // batch_size)
        return [lesson for start in starts for lesson in lessons[start : start + batch_size]]

    def lesson(index: int) -> Lesson:
        number, place = divmod(index, _TOGETHER - _TOGETHER % batch_size)
        return together(number)[place]

    return lesson


def _is_short(lesson: Lesson) -> bool:
    return len(lesson.scene.tokens) <= MOST_TOKENS and len(lesson.scene.terms) <= 80
