"""A table's sentences as a file to pass on: Markdown, or one HTML page that needs nothing else."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment
from plotly.offline import get_plotlyjs

from engine import PROMISES, Description, Table
from engine.charts.chart import Chart
from engine.charts.choosing import chart_of
from engine.display import counted
from engine.models.catalogue import PHRASEBOOK
from engine.profile.profile import profile
from ui.workflows.sentences.plots import CONFIG, plot
from ui.workflows.sentences.verdicts import FROM_PHRASEBOOK, marked, objections

_PAGE = Path(__file__).with_name("summary_page.html")
# What Markdown, or GitHub's and pandoc's additions to it, would take for markup. A lone $ is no formula.
_MARKUP = re.compile(r"[\\`*_\[\]<>~|#]|&(?=#?\w+;)|^[-+=:]|(?<=\w)@|:(?=//)|(?<=www)\.")


class _Sentence(NamedTuple):
    text: str
    status: str
    source: str
    objections: Sequence[str]
    template: str
    # Each with its name and its reading: the slots in the order in which they run, and then the claim.
    programmes: Sequence[tuple[str, str, str]]
    chart: Chart | None


def as_markdown(table: Table, descriptions: Iterable[Description]) -> str:
    finished = _finished(descriptions)
    lines = [f"# {_plain(_title(table))}", "", _plain(_about(table)), ""]
    lines += [f"- {_plain(marked(description))}" for description in finished]
    computed = [description for description in finished if description.slots]
    lines += ["", "## Programmes"] * bool(computed)
    for description in computed:
        code = [description.template, *(f"{name} = {own}" for name, own, _ in _programmes(description))]
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", " ".join(code)))])
        lines += ["", _plain(" ".join([description.text, *objections(description)])), "", fence, *code, fence]
    lines += ["", *(f"- **{name}**: {meaning}" for name, meaning in _meanings(finished).items())]
    return "\n".join(lines) + "\n"


def as_html(table: Table, descriptions: Iterable[Description]) -> str:
    finished = _finished(descriptions)
    sentences = [
        _Sentence(
            own.text,
            own.status,
            f", from the {PHRASEBOOK}" * (own.system == PHRASEBOOK),
            objections(own),
            own.template,
            _programmes(own),
            chart_of(own),
        )
        for own in finished
    ]
    page = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(_PAGE.read_text("utf-8"))
    return page.render(
        title=_title(table),
        about=_about(table),
        sentences=sentences,
        meanings=_meanings(finished),
        plot=plot,
        config=CONFIG,
        plotly=any(sentence.chart for sentence in sentences) and get_plotlyjs(),
    )


def _finished(descriptions: Iterable[Description]) -> list[Description]:
    return [description for description in descriptions if description.status != "failed"]


def _title(table: Table) -> str:
    return table.title or "Untitled table"


def _about(table: Table) -> str:
    return " ".join([f"From a table of {counted(table.data_row_count, 'row')}.", profile(table).summary, *table.doubts])


def _programmes(description: Description) -> list[tuple[str, str, str]]:
    slots, proof = {slot.name: slot.outcome for slot in description.slots}, description.proof
    found = [(f"[{name}]", own.programme, own.reading) for name in description.order if (own := slots[name])]
    if proof and proof.claim and description.status != "computed":
        found.append(("Claim", proof.claim, proof.reading or ""))
    return found


def _meanings(descriptions: Sequence[Description]) -> dict[str, str]:
    shown = {word for description in descriptions for word in (description.status, description.system)}
    meanings = [*PROMISES.items(), (PHRASEBOOK, FROM_PHRASEBOOK)]
    return {name: meaning for name, meaning in meanings if name in shown}


def _plain(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)
    return text.replace("$", r"\$") if text.count("$") > 1 else text
