import json
import re

import lxml.html
import plotly.graph_objects as go
import pytest
from markdown_it import MarkdownIt

from engine import fill, parse_table
from engine.charts.choosing import chart_of
from ui.workflows.sentences.plots import plot
from ui.workflows.sentences.summaries import as_html, as_markdown

MARKUP = "</script><b>x</b> ![a](/planted) *y* `z` &amp; ```"
BEST = {"ENT1": "SELECT(<Orchard>, ARGMAX(<Yield>))"}


@pytest.fixture
def listed(orchards):
    return [
        fill(orchards, "[ENT1] has the highest yield.", BEST),
        fill(orchards, "[ENT1] has the lowest yield.", BEST),
        fill(orchards, "[ENT1] fails.", {"ENT1": "MAX("}),
        fill(orchards, "Bees love the [ENT1].", {"ENT1": "SELECT(<Valley>, 1)"}),
    ]


def test_markdown_marks_what_is_not_verified_and_gives_the_programmes(orchards, listed):
    page = lxml.html.fromstring(MarkdownIt().render(as_markdown(orchards, listed)))
    assert [item.text for item in page.xpath("//ul[1]/li")][:2] == [
        "Cold Comfort has the highest yield.",
        "Cold Comfort has the lowest yield. [REFUTED: do not use as it stands]",
    ]
    assert page.xpath("//code")[0].text.splitlines() == [
        "[ENT1] has the highest yield.",
        f"[ENT1] = {BEST['ENT1']}",
        f'Claim = IS({BEST["ENT1"]}, EQ("Cold Comfort"))',
    ]
    assert "fails" not in page.text_content()


def test_the_page_has_each_sentences_status_chart_and_programmes(orchards, listed):
    sections = lxml.html.fromstring(as_html(orchards, listed)).xpath("//section")
    assert [own.find_class("status")[0].text for own in sections] == ["verified", "refuted", "computed"]
    assert [len(own.xpath(".//*[@data-plot]")) for own in sections] == [1, 1, 0]
    assert BEST["ENT1"] in sections[0].text_content() and "The table gives “Elm Rise”" in sections[1].text_content()
    assert (
        max(json.loads(sections[0].xpath(".//@data-plot")[0])["data"][0]["x"]) == orchards.column("Yield").amounts[-1]
    )


def test_a_page_without_charts_carries_no_script(orchards, listed):
    assert "<script" not in as_html(orchards, listed[3:])


@pytest.mark.parametrize(
    "programme", ["SELECT(<Name>, ARGMAX(<Score>))", "MAX(TOTAL_BY(<Score>, PAIRS(<Name>, <Year>)))"]
)
def test_users_text_stays_text(programme):
    rows = "".join(
        f"{name}\t{year}\t{score + year - 2020}\n" for name, score in ((MARKUP, 9), ("two", 3)) for year in (2020, 2021)
    )
    table = parse_table(
        f"Name\tYear\tScore\n{rows}", f"1. {MARKUP}", names={"Score": "<i>score"}, units={"Score": "<u>"}
    )
    description = fill(table, "[ENT1] and [ENT2] please gulls.", {"ENT1": "SELECT(<Name>, 1)", "ENT2": programme})
    for text in (as_html(table, [description]), MarkdownIt().render(as_markdown(table, [description]))):
        page = lxml.html.fromstring(text)
        assert page.xpath("//h1")[0].text_content() == f"1. {MARKUP}"
        assert page.xpath("//section/h2 | //li")[0].text_content().startswith(description.text)
        assert not page.xpath("//img | //b | //i | //u | //em | //a")
    figure = json.dumps(spec := plot(chart_of(description)))
    assert "&lt;/script&gt;" in figure and set(re.findall("</?(\\w+)", figure)) <= {"b"} and "<b>x" not in figure
    go.Figure(spec)  # refuses what plotly does not know


def test_describe_exports_and_replaces_nothing_unasked(sortie, orchards_file, tmp_path):
    markdown, page = tmp_path / "a.md", tmp_path / "a.html"
    asked = ("describe", orchards_file, "--model", "phrasebook", "--json", "--export")
    code, out, _ = sortie(*asked, markdown, "--export", page)
    texts = [description["text"] for description in json.loads(out)["descriptions"]]
    assert code == 0 and [own.text for own in lxml.html.parse(page).xpath("//section/h2")] == texts != []
    assert all(
        text in lxml.html.fromstring(MarkdownIt().render(markdown.read_text("utf-8"))).text_content() for text in texts
    )

    markdown.write_text("Mine")
    for path, message in (
        (markdown, "--force"),
        (tmp_path / "a.pdf", ".md or .html"),
        (tmp_path / "no/a.md", "Cannot write"),
    ):
        code, _, error = sortie(*asked, path)
        assert (code, message in error) == (2, True)
    assert markdown.read_text() == "Mine"
    assert sortie(*asked, markdown, "--force")[0] == 0 and markdown.read_text("utf-8") != "Mine"
    assert "the table itself" in sortie("describe", markdown, "--export", markdown, "--force")[2]
