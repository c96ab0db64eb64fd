"""The lines of a full export. Each has a `kind`; the first is the header and the last is the end."""

from datetime import datetime
from typing import Any, get_args

from engine.annotating.annotation import LESSONS
from engine.tables.values import CellType
from store.transfer.shapes import Maybe, Named, Prose
from store.workbench.records import ORDERINGS, Verdict

EXPORT_FORMAT = 1
HEADER, END = "sortie export", "end"

Record = dict[str, Any]

_ANNOTATION = {"template": str, "order": [str], "programmes": Named(str), "stated": Named(str), "claim": str}
_MADE = {"author": Prose, "created_at": datetime, "model": Maybe(Prose), "text": Prose, "reason": Prose}
_ANSWER = {**_MADE, "verdict": get_args(Verdict), "annotation": _ANNOTATION, "comment": Prose, "seconds": Maybe(float)}
_REVISION = {
    **_MADE,
    "title": Prose,
    "order": [str],
    "programmes": Named(str),
    "suggestion": Maybe(Named(str)),
    "withdrawn": bool,
}
_ASSIGNMENT = {"author": Prose, "skipped": bool, "shows_suggestion": bool, "edits": Maybe(dict), "touched_at": datetime}
_SETTINGS = {"overlap": int, "ordering": ORDERINGS, "lease_minutes": float, "blind_share": float, "is_open": bool}

# What an import reads. An item's `state`, `result` and `gold`, and every revision's `number`, follow from the rest.
SHAPES: dict[str, dict[str, object]] = {
    "table": {"id": str, "table": dict},
    "collection": {"name": Prose, "settings": _SETTINGS, "created_at": datetime},
    "item": {
        "collection": Prose,
        "table": str,
        "title": Prose,
        "source": Prose,
        "sentence": Prose,
        "marks": Maybe([Prose]),
        "gold": Maybe(dict),
        "suggestion": {
            "annotation": _ANNOTATION,
            "model": Maybe(Prose),
            "rivals": Named([str]),
            "lesson": tuple(LESSONS),
            "priority": float,
            "logic": Maybe(Prose),
        },
        "answers": [_ANSWER],
        "assignments": [_ASSIGNMENT],
        "created_at": datetime,
    },
    "correction": {"table": str, "template": Prose, "gold": Maybe(dict), "revisions": [_REVISION]},
    "hold": {"holder": Prose, "fingerprints": [str]},
}
TABLE = {
    "title": str,
    "summary_rows": [int],
    "notes": [str],
    "columns": [{"name": str, "type": get_args(CellType), "texts": [str], "words": [str], "codes": [int]}],
}


def stamp(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def annotation_of(template: str, revision: Record) -> Record:
    """A correction's revision in the form of an answer's annotation."""
    parts = {"order": revision["order"], "programmes": revision["programmes"]}
    return {"template": template, **parts, "stated": {}, "claim": ""}
