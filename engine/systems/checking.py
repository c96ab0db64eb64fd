"""Fact-checking anyone's sentences: a proof where the grammar reads every word, and otherwise the reader's estimate."""

from dataclasses import replace
from pathlib import Path

from engine.errors import SortieError
from engine.factcheck.proof import Check, Mark, prove
from engine.factcheck.reports import split_sentences
from engine.lexicon.words import fold, tokenise
from engine.models.catalogue import CURRENT, PHRASEBOOK, require_programmes
from engine.phrasebook.sentences import LONGEST_SENTENCE
from engine.reader.scenes.terms import MOST_TOKENS
from engine.reader.verdicts import estimate
from engine.systems.loading import reader_of
from engine.tables.table import Table
from engine.text.linking import link

MOST_SENTENCES = 200


def check(table: Table, sentence: str, *, model: str | Path = CURRENT, before: str = "") -> Check:
    """Whether the table supports one sentence, refutes it, or cannot say. `before` is the sentence before it."""
    if not sentence.strip():
        raise SortieError("usage", "There is no sentence to check.")
    require_programmes(str(model))
    if len(sentence) > LONGEST_SENTENCE:
        return Check(sentence, "unknown", reason=f"It is longer than {LONGEST_SENTENCE} characters.")
    proof = prove(table, sentence)
    # Words that were read and left undecided, by a tie or a doubt, are not for a guess to decide.
    if proof.claim is not None:
        return replace(proof, marks=_marks(table, proof))
    tokens = tokenise(sentence)
    if model == PHRASEBOOK or not table.data_row_count or any(token.is_slot for token in tokens):
        return proof
    if sentence.rstrip('"”’) ').endswith("?"):
        return replace(proof, reason="It is a question, and claims nothing.")
    if len(tokens) > MOST_TOKENS:
        return replace(proof, reason=f"It has more than {MOST_TOKENS} words and marks.")
    return estimate(table, sentence, reader_of(model), before)


def check_text(table: Table, text: str, *, model: str | Path = CURRENT) -> list[Check]:
    """A check for each sentence of a paragraph, a list or a report."""
    sentences = split_sentences(text, table) or [""]
    if len(sentences) > MOST_SENTENCES:
        raise SortieError("limit", f"At most {MOST_SENTENCES} sentences are checked at once, not {len(sentences):,}.")
    return [
        check(table, own, model=model, before=before) for before, own in zip(["", *sentences], sentences, strict=False)
    ]


def _marks(table: Table, proof: Check) -> list[Mark]:
    """Of a refuted sentence, only what is corrected is marked as wrong, and the rest is left open."""
    links, rights = link(proof.sentence, table), {fold(written): right for written, right in proof.corrections}
    marks = []
    for mention in links.with_phrases().operands:
        span, words = (links.tokens[mention.start].start, links.tokens[mention.end - 1].end), fold(links.words(mention))
        right = next((own for written, own in rights.items() if words in written), None)
        if right is not None or proof.verdict == "supported":
            marks.append(Mark(*span, proof.verdict, value=right or ""))
    return marks
