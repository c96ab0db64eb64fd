"""Words in, and template tokens out. Columns and the title are pointers, which is what carries over to new tables."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from engine.lexicon.numbers import is_ordinal
from engine.lexicon.words import singular, words_of
from engine.models.common.backbone import STYLES
from engine.models.common.scene import Scene
from engine.profile.naming.headers import headers, with_article
from engine.profile.naming.rows import row_noun
from engine.tables.table import Table
from engine.text.template import without_slot_marks

END, SLOT, TITLE, ROW, ROWS = "<end>", "[ENT]", "<title>", "<row>", "<rows>"
UNKNOWN = 0
_AFFIX_BUCKETS = 1024


class Pointer(NamedTuple):
    column: int  # an index into the scene's columns
    plural: bool


TemplateToken = str | Pointer


class Vocabulary:
    def __init__(self, words: Sequence[str], outputs: Sequence[str], styles: Sequence[str] = STYLES) -> None:
        self.words, self.outputs, self.styles = list(words), list(outputs), list(styles)
        self.output_ids = {word: at for at, word in enumerate(outputs)}
        self._word_ids = {word: at for at, word in enumerate(words, 1)}
        self._pieces: dict[str, tuple[int, int, int]] = {}

    @classmethod
    def build(cls, scenes: Iterable[tuple[Scene, bool]], words: int, outputs: int) -> Vocabulary:
        """From training scenes, each with whether its template is to be written as well as read."""
        seen: set[tuple[str, int]] = set()  # counted once a table, so that one table's names stay out
        written: set[tuple[str, int]] = set()
        for scene, is_written in scenes:
            texts = [token.text for token in scene.links.tokens]
            texts += [
                word for column in scene.table.columns for word in words_of(f"{column.name} {column.texts[0][:40]}")
            ]
            seen.update((_shape(text), id(scene.table)) for text in texts)
            if is_written:
                written.update((token, id(scene.table)) for token in template_tokens(scene) if isinstance(token, str))
        special = [END, SLOT, TITLE, ROW, ROWS]
        return cls(
            _commonest(seen, words), special + [word for word in _commonest(written, outputs) if word not in special]
        )

    def extend(self, scenes: Iterable[tuple[Scene, str]]) -> None:
        """With these styles, and with the words that several of their templates use."""
        styles, counts = set(), Counter[str]()
        for scene, style in scenes:
            styles.add(style)
            counts.update({token for token in template_tokens(scene) if isinstance(token, str)})
        self.styles += sorted(styles - set(self.styles))
        self.outputs += sorted(word for word, count in counts.items() if count > 1 and word not in self.output_ids)
        self.output_ids = {word: at for at, word in enumerate(self.outputs)}

    @property
    def size(self) -> int:
        return 1 + len(self.words) + 2 * _AFFIX_BUCKETS

    def pieces(self, word: str) -> tuple[int, int, int]:
        """The word, its beginning and its ending, so that an unknown "priciest" still ends like "highest"."""
        if word not in self._pieces:
            shape, base = _shape(word), 1 + len(self.words)
            affixes = shape[:4], word[-3:] if word.isalpha() else shape
            start, end = (crc32(affix.encode(errors="replace")) % _AFFIX_BUCKETS for affix in affixes)
            found = self._word_ids.get(shape, UNKNOWN), base + start, base + _AFFIX_BUCKETS + end
            if len(self._pieces) > 200_000:
                self._pieces.clear()
            self._pieces[word] = found
            return found
        return self._pieces[word]


def _commonest(pairs: Iterable[tuple[str, int]], most: int) -> list[str]:
    counts = Counter(word for word, _ in pairs)
    least = 4 if len(counts) > most else 1
    return sorted((word for word in counts if counts[word] >= least), key=lambda word: (-counts[word], word))[:most]


def _shape(word: str) -> str:
    if word.startswith("[ent"):
        return SLOT
    if not word[0].isdigit():
        return singular(word)
    if len(word) == 1 or (len(word) == 3 and is_ordinal(word)):
        return word
    return "<year>" if re.fullmatch(r"(1[89]|20)\d\d", word) else re.sub(r"\d+", "00", word)[:5]


def template_tokens(scene: Scene) -> list[TemplateToken]:
    links = scene.links
    named = {mention.start: mention for mention in links.mentions if mention.kind in ("title", "header")}
    tokens: list[TemplateToken] = []
    at = 0
    while at < len(links.tokens):
        mention, word = named.get(at), links.tokens[at].text
        noun = row_noun(scene.table)
        if word in (noun.spoken, noun.plural) and (mention is None or mention.end == at + 1) and tokens[-1:] != ["”"]:
            tokens.append(ROWS if word == noun.plural else ROW)
            at += 1
            continue
        if mention is None or (mention.kind == "header" and mention.columns[0] not in scene.columns):
            tokens.append(SLOT if links.tokens[at].is_slot else "a" if word == "an" else word)
            at += 1
            continue
        if mention.kind == "title":
            tokens.append(TITLE)
        else:
            header = headers(scene.table)[mention.columns[0]]
            plural = header.plural != header.spoken and words_of(links.words(mention)) == words_of(header.plural)
            tokens.append(Pointer(scene.columns.index(mention.columns[0]), plural))
        at = mention.end
    return [*tokens, END]


def render(tokens: Sequence[TemplateToken], table: Table, columns: Sequence[int]) -> str:
    words = []
    supplied = {TITLE: table.title, ROW: row_noun(table).spoken, ROWS: row_noun(table).plural}
    for before, token in zip([None, *tokens], tokens, strict=False):
        if isinstance(token, Pointer):
            header, quoted = headers(table)[columns[token.column]], table.columns[columns[token.column]].name
            words.append(
                without_slot_marks(quoted if before == "“" else header.plural if token.plural else header.spoken)
            )
        else:
            words.append(without_slot_marks(supplied[token]) if token in supplied else token)
    text = ""
    for at, (token, word) in enumerate(zip(tokens, words, strict=True)):
        if token == "a" and at + 1 < len(words):
            word = with_article(" ".join(words[at + 1 :]).lstrip("“ "))
        joined = token in (",", ".", ";", ":", ")", "%", "'s", "-", "”") or (
            at and tokens[at - 1] in ("(", "-", "$", "“")
        )
        text += word if joined or not text else f" {word}"
    return text[:1].upper() + text[1:] + ("" if tokens[-1:] == ["."] else ".")
