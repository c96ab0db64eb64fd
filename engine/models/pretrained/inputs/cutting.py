"""Which rows a model reads of a table that is longer than its context. Programmes run on all of them."""

from collections.abc import Callable, Iterator
from itertools import chain

from engine.models.common.scene import Scene
from engine.models.pretrained.inputs.linearisation import Passage, linearise, row_text


def cut_to_fit(scene: Scene, context: int, count_tokens: Callable[[str], int], terse: bool = False) -> Passage:
    """Takes whole rows until one does not fit. If none does, the columns' names are kept, however long they are."""
    table, columns = scene.table, scene.columns
    rows: list[int] = []
    used = count_tokens(linearise(table, columns, [], terse).text.rstrip()) if terse else 0
    for row in _by_preference(scene):
        used += count_tokens(row_text(table, columns, row, terse))
        if used > context:
            break
        rows.append(row)
    # The title and the closing words need room too.
    while True:
        passage = linearise(table, columns, sorted(rows), terse)
        if not rows or count_tokens(passage.text.rstrip()) <= context:
            return passage
        rows.pop()


def _by_preference(scene: Scene) -> Iterator[int]:
    """Rows that the template names, then those that hold one of its numbers or dates, then the rest from the top."""
    mentions = sorted(scene.links.mentions, key=lambda mention: mention.kind != "cell")
    named = dict.fromkeys(row for mention in mentions for row in mention.rows)
    return chain(named, (row for row in range(scene.table.row_count) if row not in named))
