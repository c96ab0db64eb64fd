import pytest

from engine import SortieError
from engine.factcheck.reports import split_sentences
from tests.word_files import docx, paragraph, run
from ui.workflows.sentences.report_files import report_text

TEXT = "# Café report\n\nThe café sold £5 of crème brûlée.\nIt’s closed."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_however_it_was_saved(encoding):
    text, note = report_text(TEXT.replace("\n", "\r\n").encode(encoding), "Report.MD")
    assert (text, "not UTF-8" in note) == (TEXT, encoding == "cp1252")


def test_a_word_file_gives_its_sentences_as_they_stand_on_its_page(orchards):
    deleted = "<w:del><w:r><w:delText>4</w:delText></w:r></w:del>"
    cells = (paragraph(run(text)) for text in ("Ash Farm", "120", "It is the oldest."))
    content = docx(
        paragraph(run("Harvest 2024"), style="Title"),
        paragraph(run("Findings"), style="Heading1"),
        paragraph(run("There are "), deleted, f"<w:ins>{run('5')}</w:ins>", run(" orchards.")),
        paragraph(run("Trees number 8"), run("45"), '<w:r><w:footnoteReference w:id="2"/></w:r>', run(".")),
        paragraph(run("A &lt;b&gt; is"), "<w:r><w:br/></w:r>", run("text.")),
        f"<w:tbl><w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr></w:tbl>",
        footnote="They were counted in May.",
    )
    assert split_sentences(report_text(content, "report.docx")[0], orchards) == [
        "There are 5 orchards.",
        "Trees number 845.",
        "A <b> is text.",
        "It is the oldest.",
        "They were counted in May.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("report.pdf", lambda: b"%PDF-1.7", "is not Markdown, text or docx"),
        ("report.txt", lambda: b"{\\rtf1 Text.}", "is not Markdown, text or docx"),
        ("report.txt", lambda: bytes(range(256)) * 9, "is not Markdown, text or docx"),
        ("report.docx", lambda: docx(paragraph(run("Text.")))[:-30], "is damaged"),
        ("report.docx", docx, "has no text"),
        ("report.md", lambda: b"", "has no text"),
        ("report.md", lambda: b"Words. " * 150_000, "larger than 1 MB"),
        ("report.docx", lambda: docx(" " * 11_000_000), "unpacks to more than 10 MB"),
    ],
)
def test_any_other_file_is_refused_with_the_cause(name, content, message):
    with pytest.raises(SortieError, match=f"{name}.*{message}"):
        report_text(content(), name)
