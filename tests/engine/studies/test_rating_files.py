import json
import shlex
from unicodedata import normalize

import openpyxl
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from typer.testing import CliRunner

from engine import SortieError
from engine.spreadsheet import csv_bytes
from engine.studies.rating_files.choices import KappaOptions
from engine.studies.rating_files.export import export_files
from engine.studies.rating_files.reader import analyse_file
from ui.cli.main import cli

SCORES = [(0, 0, 1), (2, 2, 2), (1, 2, 1), (0, 0, 0), (2, 1, 2), (2, 2, 0)]
KAPPA = fleiss_kappa(aggregate_raters(SCORES)[0])
WORDS = ("Bad", "fair", "GOOD")


def long(header="item,rater,criterion,score", row="{item},r{rater},fluency,{score}"):
    lines = (
        row.format(item=item, rater=rater, score=score, word=WORDS[score])
        for item, scores in enumerate(SCORES, 1)
        for rater, score in enumerate(scores)
    )
    return "\n".join([header, *lines]) + "\n"


def wide(header, row):
    return "\n".join([header, *(row.format(*scores, item=item) for item, scores in enumerate(SCORES, 1))]) + "\n"


@pytest.fixture
def read(tmp_path):
    def reading(content, *scales, **choices):
        (tmp_path / "r.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return analyse_file(tmp_path / "r.csv", KappaOptions(scale=list(scales), **choices))

    return reading


@pytest.mark.parametrize(
    "content",
    [
        long(),
        long().replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        long().replace(",", "\t").encode("utf-16"),
        long().replace(",", "  "),
        long("Rating (0-2)|Annotator ID|Aspect|sample_id", "{score}.0|é{rater}|Fluency|{item}").encode("cp1252"),
        long("Item,PROLIFIC_PID,Label", "{item},{rater},{word}"),
        long("item;rater;score", "{item};{rater};{score},0"),
        long("item,rater,score", "{item},{rater},{score} - {word}"),
        long("id,judge,fluency,work time,comment", "{item},{rater},{score},12,fine"),
        "Pilot ratings\n\n" + long() + "item,rater,criterion,score\n,,,\n7,r1,fluency,NA\n",
        wide("item,ann,bo,cy", "{item},{},{},{}"),
        wide("patient,Coder A,Coder B,Coder C", "{item},{},{},{}"),
        wide(",r1,r2,r3", "{item},{},{},{}"),
        wide("id,text,ann,bo,cy,majority", "{item},Text {item},{},{},{},1"),
        long("item,rater,category,fluency", "{item},{rater},news,{score}"),
        long("Timestamp,Rater,Item,Score", "1/2/2026,{rater},{item},{score}"),
        long(row="s{item},r{rater},fluency,{score}").replace("s1,r1", "S1,R1"),
        "[" + long("", '{{"item": {item}, "rater": {rater}, "score": {score}}},').strip(",\n") + "]",
        long("", '{{"item": {item}, "rater": {rater}, "score": {score}}}'),
        wide("ann,bo,cy", "{},{},{}"),
        wide("Rater 1,Rater 2,Rater 3", "{},{},{}"),
        wide("item,category,ann label,Score (bo),Score (cy)", "{item},news,{},{},{}"),
        wide("item,ann,bo,cy", "{item},{},{},{:E}") + "Total,7,7,6\nKappa,0.31,,\n",
        long().replace("fluency", "Ｆluency.", 1),
        wide("item,1,2,3", "{item},{},{},{}"),
        wide("id,system,criterion,sentence,a,b,c,absent,mean", "{item},ours,fluency,Same.,{},{},{},,1.5"),
    ],
)
def test_every_layout_gives_the_same_figures(read, content):
    (analysis,) = read(content).criteria.values()
    assert analysis.overall.kappa.value == pytest.approx(KAPPA)
    assert analysis.overall.mean.value == pytest.approx(20 / 18)


@pytest.mark.parametrize(
    "header", ["item,0,1,2", "item,count_0,count_1,count_2", "item,Bad,Fair,Good", "subject,count 0,count 1,count 2"]
)
def test_a_matrix_of_counts_gives_the_same_figures(read, header):
    rows = [",".join(map(str, [at, *map(scores.count, range(3))])) for at, scores in enumerate(SCORES, 1)]
    found = read("\n".join([header, *rows]))
    assert found.criteria["score"].overall == read(long()).criteria["fluency"].overall and found.raters is None


@pytest.mark.parametrize(
    ("header", "criteria"),
    [
        ("{rater}_{criterion}", ("fluency", "correct")),
        ("{criterion} ({rater})", ("Language fluency", "Style")),
        ("{criterion}{number}", ("wit", "style")),
    ],
)
def test_a_column_for_each_rater_and_criterion(read, header, criteria):
    names = [
        header.format(rater=rater, number=at, criterion=criterion)
        for criterion in criteria
        for at, rater in enumerate(("ann", "bo", "cy"), 1)
    ]
    found = read(wide(",".join(["item", *names]), "{item},{0},{1},{2},{0},{0},{0}"))
    kappas = {name: analysis.overall.kappa.value for name, analysis in found.criteria.items()}
    assert (kappas, found.raters) == (dict(zip(criteria, [pytest.approx(KAPPA), 1], strict=True)), 3)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("ann", "bo", "cy"), *SCORES]:
        book.active.append(row)
    book.save(tmp_path / "r.xlsx")
    assert analyse_file(tmp_path / "r.xlsx").criteria["score"].overall.kappa.value == pytest.approx(KAPPA)


def test_an_item_of_two_systems_is_two_things(read):
    found = read("item,system,rater,score\n1,a,ann,0\n1,a,bo,0\n1,b,ann,2\n1,b,bo,2\n").criteria["score"]
    assert (found.overall.kappa.value, found.overall.agreement.items, list(found.systems)) == (1, 2, ["a", "b"])


def test_unknown_words_have_a_kappa_and_no_order_until_it_is_given(read):
    content = long().replace("y,0", "y,meh").replace("y,1", "y,decent").replace("y,2", "y,super")
    unordered = read(content).criteria["fluency"].overall
    assert unordered.kappa.value == pytest.approx(KAPPA)
    assert (unordered.mean.value, unordered.agreement.alpha_ordinal.value) == (None, None)
    ordered = read(content, "Fluency=meh,decent,super").criteria["fluency"].overall
    assert ordered == read(long()).criteria["fluency"].overall


def across(header, row="{name},{scores}"):
    """A row for each rater."""
    lines = (
        row.format(name=name, scores=",".join(map(str, scores)))
        for name, scores in zip(("ann", "bo", "cy"), zip(*SCORES, strict=True), strict=True)
    )
    return "\n".join([header, *lines]) + "\n"


def table(header, rows):
    return csv_bytes(header.split(","), rows)


RATINGS = [(item, rater, score) for item, scores in enumerate(SCORES, 1) for rater, score in enumerate(scores)]
BY_RATER = list(zip(*SCORES, strict=True))
SIX = "Q1,Q2,Q3,Q4,Q5,Q6"


def label_studio(answer):
    rows = (
        (at, rater, "2026-01-01T10:00:00Z", item, at + 0.5, answer(score), item % 2, f"Text {item}", "Odd." * (at == 3))
        for at, (item, rater, score) in enumerate(RATINGS)
    )
    return table("annotation_id,annotator,created_at,id,lead_time,tone,label,text,notes", rows)


def label_studio_tasks():
    def annotation(rater, score, **more):
        result = [
            {"from_name": "tone", "type": "choices", "value": {"choices": [WORDS[score]]}},
            {"from_name": "names", "type": "labels", "value": {"start": rater, "end": 9, "labels": ["Person"]}},
        ]
        return {"id": rater, "completed_by": {"id": rater} if rater else 0, "result": result, **more}

    skipped = annotation(9, 0, was_cancelled=True)
    tasks = [
        {"id": item, "data": {"id": 1, "score": item}, "annotations": [*map(annotation, range(3), scores), skipped]}
        for item, scores in enumerate(SCORES)
    ]
    return json.dumps([*tasks, {"id": 99, "data": {}, "annotations": []}], indent=1)


def mturk(columns, answer):
    rows = [
        (f"H{item}", f"W{rater}", "Approved", 9 + score, item % 2, *answer(score)) for item, rater, score in RATINGS
    ]
    rows.append(("H1", "W9", "Rejected", 2, 1, *answer(2)))
    return table(f"HITId,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.label,{columns}", rows)


def qualtrics(*header_rows):
    ids = ["startDate", "status", "duration", "_recordId", *(f"QID1_{at}" for at in range(6)), "QID2_TEXT"]
    above = {
        "texts": ["Start Date", "Response Type", "Duration (in seconds)", "Response ID", *["How good?"] * 6, "Age"],
        "ids": [json.dumps({"ImportId": each}) for each in ids],
    }
    rows = [
        *(above[each] for each in header_rows),
        ("2026-01-01", "Survey Preview", 1, "R_0", *[1] * 6, 2),
        *(("2026-01-02", "IP Address", 2, f"R_{at}x", *scores, 1) for at, scores in enumerate(BY_RATER)),
        ("2026-01-03", 0, 2, "R_9", *[-99] * 6, 1),
    ]
    return table(f"StartDate,Status,Duration (in seconds),ResponseId,{SIX},Q7_TEXT", rows)


@pytest.mark.parametrize(
    "content",
    [
        label_studio(WORDS.__getitem__),
        label_studio(lambda score: json.dumps([{"rating": score}])),
        label_studio(WORDS.__getitem__).replace(b"annotation_id", b"Annotation ID").replace(b"lead_t", b"LEAD T"),
        label_studio_tasks(),
        json.dumps([{"id": i, "annotator": r, "annotation_id": 1, "tone": [{"rating": s}]} for i, r, s in RATINGS]),
        mturk("Answer.tone.label,Answer.feedback", lambda score: (WORDS[score], "Thanks" * score)),
        mturk("Answer.q.0,Answer.q.1,Answer.q.2", lambda score: [str(score == at).lower() for at in range(3)]),
        mturk("Answer.taskAnswers", lambda score: [json.dumps([{"q": {at: score == at for at in range(3)}}])]),
        qualtrics("texts", "ids"),
        qualtrics("texts", "ids").replace(b'"Status"', b'"STATUS"'),
        qualtrics("texts"),
        qualtrics("ids"),
        qualtrics(),
        across(f"Timestamp,Email Address,Score,{SIX},Comments", "1/2/2026 9:00,{name}@a.example,0 / 0,{scores},Fun"),
        across(f"Zeitstempel,Wohnort,{SIX}", "1.2.2026 9:00,{name}stadt,{scores}"),
        across("Timestamp," + ",".join(f"Rate these [{each}]" for each in "abcdef"), "1/2/2026 9:00,{scores}"),
        across("Timestamp" + ",How good?" * 6, "1/2/2026 9:00,{scores}"),
        table(
            "Timestamp,Initials,I consent,One.,Two.,Three.,Four.,Five.,For no reason.",
            (("1/2/2026", f"N{at}", "Yes", *(WORDS[each] for each in row)) for at, row in enumerate(BY_RATER)),
        ),
    ],
    ids=lambda content: str(content[:20]),
)
def test_a_platform_s_export_needs_no_option(read, content):
    found = read(content)
    ((name, analysis),) = found.criteria.items()
    assert analysis.overall.kappa.value == pytest.approx(KAPPA)
    assert analysis.overall.mean.value == pytest.approx(20 / 18)
    assert found.read[0].startswith(f"{name}: 6 items, 3 raters and 18 ratings, on the scale ")
    assert found.notes[0].endswith(" export.")


def test_a_form_s_grids_are_not_pooled(read):
    header = ",".join(f"Text {item} [{each}]" for each in ("Fluency", "Accuracy") for item in range(6))
    found = read(across(f"Timestamp,{header}", "1/2/2026,{scores},0,1,2,0,1,2"))
    kappas = {name: analysis.overall.kappa.value for name, analysis in found.criteria.items()}
    assert kappas == {"Fluency": pytest.approx(KAPPA), "Accuracy": 1}


@pytest.mark.parametrize(
    ("content", "cause", "reading"),
    [
        (across(f"Judge,{SIX}"), "names the item", "Each row is a rater"),
        (across("Name,wine,beer,tea,milk,juice,water"), "an item or a rater", "Each row is a rater"),
        (across(f"id,{SIX}"), "an item or a rater", "Each row is a rater"),
        (across("a,b,c,d,e,f,Timestamp", "{scores},1/2/2026"), "an item or a rater", "Each row is a rater"),
        (across("ID,wine,beer,tea,milk,juice,water"), "an item or a rater", "Each row is a rater"),
        (across("Name,A1,A2,A3,A4,A5,A6"), "an item or a rater", "Each row is a rater"),
        (across(f"item,{SIX}", "Rater {name[0]},{scores}"), "an item or a rater", "Each row is a rater"),
        (long(row="{item},{rater},wit,kind {word}") + "7,1,wit,-99\n", "'-99' stands apart", "-99 means no"),
        (long(row="{item},{rater},wit,{word}") + "7,1,wit,Missing\n", "'missing' stands", "missing means no"),
        (across(SIX, "{scores}"), "an item or a rater", "Each row is a rater"),
        (wide("patient,ann,bo,cy", "{item},{},{},{}"), "an item or a rater", "Each row is an item"),
        (wide(",ann,bo,cy", "{item},{},{},{}"), "an item or a rater", "Each row is an item"),
        (wide("item,length,ann,bo,cy", "{item},9,{},{},{}"), "length has other values", "Without length"),
        (wide("item,ann,bo,cy,Agreed", "{item},{0},{1},{2},{0}"), "Agreed may be what", "Without Agreed"),
        (wide("item,ann,bo,cy,Mean score", "{item},{0},{1},{2},{0}"), "Mean score may be", "Without Mean"),
        (wide("item,R1,R2,R3,Ann's", "{item},{0},{1},{2},{0}"), "Ann's is not named like", "Without Ann's"),
        (across(f"Timestamp,Age,{SIX}", "1/2/2026,31,{scores}"), "Age is not named like", "Without Age"),
        (wide("item,a,b,c,d", "{item},{},{},{},") + "7,-99,-99,-99,-99\n", "'-99' stands apart", "-99 means no"),
        (long() + "7,r1,fluency,9\n", "line 20, the score '9'", "9 means no rating"),
        (long() + "7,r1,fluency,-1\n", "'-1' stands apart", "-1 means no rating"),
        (long() + "7,r1,fluency,98\n7,r2,fluency,99\n", "'98' stands apart", "98, 99 means no rating"),
        (long() + "7,r1,fluency,skip\n", "'skip' stands apart", "skip means no rating"),
        (long("id,text,rater,score", "{item}{rater},T{item},{rater},{score}"), "id, text", "text is the item"),
        (long("patient,rater,score", "{item},{rater},{score}"), "names the item", "patient is the item"),
        (long("item,who,score", "{item},{rater},{score}"), "names the rater", "who is the rater"),
        (
            wide("item,p_x,q_x,s_x,p_y,q_y,s_y", "{item},{0},{1},{2},{0},{1},{2}"),
            "which is which",
            "The criteria are x",
        ),
    ],
)
def test_an_open_reading_is_refused_with_a_command_that_settles_it(read, content, cause, reading):
    with pytest.raises(SortieError) as raised:
        read(content)
    said, *offers = raised.value.message.splitlines()
    assert cause in said
    commands = dict(zip(offers[::2], map(shlex.split, offers[1::2]), strict=True))
    command = next(words for about, words in commands.items() if about.startswith(reading))
    printed = json.loads(CliRunner().invoke(cli, [*command[1:], "--json"], catch_exceptions=False).stdout)
    assert all(each["fleiss_kappa"] == pytest.approx(KAPPA) for each in printed["criteria"].values())


def test_a_column_that_always_sides_with_the_majority_is_doubted(read):
    rows = "".join(f"{at},{row}\n" for at, row in enumerate(["0,0,1,0", "1,0,1,1", "0,1,1,1", "1,1,1,1"] * 2))
    with pytest.raises(SortieError, match="Endwert may be what the raters settled on"):
        read("item,ann,bo,cy,Endwert\n" + rows)
    assert read("item,ann,bo,cy,Endwert\n" + rows, score=["ann", "Bo", "cy", "Endwert"]).raters == 4


@pytest.mark.parametrize(
    "labels",
    [
        ("-1", "0", "1"),
        ("-2", "0", "2"),
        ("0", "50", "100"),
        ("2", "2,5", "5"),
        ("7", "9", "10"),
        ("-", "0+", "+"),
        ("No", "Yes, mostly", "Yes"),
        ("échoué", "passé", "réussi"),
    ],
)
def test_unusual_scales_are_read_as_they_are(read, labels):
    rows = ((at, labels[a], labels[b], normalize("NFD", labels[c])) for at, (a, b, c) in enumerate(SCORES))
    assert read(table("item,ann,bo,cy", rows)).criteria["score"].overall.kappa.value == pytest.approx(KAPPA)


@pytest.mark.parametrize(
    "content",
    [
        long("item,system,rater,score", "{item},<b>&a,Zed{rater},{word}") + "1,b,Zed0,bad\n1,b,Zed1,bad\n",
        long("item,rater,score", "{item},Zed{rater},kind {word}"),
        "item,system,rater,criterion,score\n1,a,Zed,wit,1\n1,b,Zed,style,1\n",
        qualtrics("texts", "ids"),
    ],
    ids=["systems", "unordered", "sparse", "survey"],
)
def test_the_export_names_no_rater_and_its_ratings_give_the_same_figures(read, content):
    found = read(content)
    files = export_files(found, "<i>.csv", "sortie kappa r.csv")
    assert not any(mark in each for each in files.values() for mark in (b"Zed", b"R_0x"))
    assert b"<i>" not in files["report.html"] and b"<b>&a" not in files["report.html"] + files["table.tex"]
    assert found.read[0] in files["methods.txt"].decode()
    assert read(files["ratings.csv"]).criteria == found.criteria
    assert json.loads(files["kappa.json"])["criteria"] == found.to_json()["criteria"]


def test_systems_that_differ_in_case_stay_two_if_one_rater_rated_both(read):
    found = read("item,system,rater,score\n1,T5,ann,0\n1,t5,ann,1\n1,T5,bo,0\n1,t5,bo,1\n")
    assert list(found.criteria["score"].systems) == ["T5", "t5"]


@pytest.mark.parametrize(
    ("content", "scales", "message"),
    [
        (long() + "7,r1,fluency,3\n", ["0-2"], "line 20: the score '3' of 'r1' is not on the scale (0, 1, 2)"),
        (long() + "7,r1,fluency,two\n", [], "line 20, the score 'two'"),
        (long() + "1,R1,fluency,0\n", [], "line 20: a duplicate of line 3"),
        ("item,rater,score\n1,Zoé,0\n1,Zoe\u0301,0\n", [], "line 3: a duplicate of line 2"),
        ("item,rater,label\n1,a,red\n1,b,blue;red\n", [], "line 3: 'blue;red' is several labels"),
        ('item,a,b\n1,red,blue\n2,red,"red, blue"\n', [], "line 3: 'red, blue' is several labels"),
        ('item,a,b\n1,1,2\n2,3,"1,2"\n', [], "line 3: '1,2' is several labels"),
        (long() + "1,r1,Fluency,0\n", [], "line 20: a duplicate of line 3"),
        (long() + "7,,fluency,0\n", [], "line 20: the score '0' has no rater"),
        ('sep=;\nitem;rater;score;note\n1;a;0;"two\nlines"\n\n1;a;1;\n', [], "line 6: a duplicate of line 3"),
        (wide("item,a,b,c", "{item},{},{},{}") + "2,0,0,0\n", [], "line 8: a duplicate of line 3"),
        (long(), ["3-5"], "and 8 more"),
        (long(), ["2"], "not a scale"),
        (long(), ["style=0-2"], "no criterion 'style'"),
        ("item,score\n1,2\n", [], "names the rater"),
        ("item,ann_x,bo_x,ann_y,bo_y\n1,0,1,1,1\n", [], "not which is which"),
        ("item,fluency,correctness\n1,0,1\n", [], "seem to be criteria"),
        ("item,0,1,2\n1,3,0,0\n2,0,1,1\n", [], "may be raters, or counts"),
        ("item,count_0,count_1\n1,3,0\n2,-1,1\n", [], "line 3: '-1' under 'count_0' is not a count"),
        ("item,a,a\n1,0,1\n", [], "two columns called 'a'"),
        ("0,1,1\n2,2,2\n", [], "first line should be a header"),
        ("item,a,b\n1,red,blue\n2,red,red+blue\n", [], "line 3: 'red+blue' is several labels"),
        ("item,rater,score\n", [], "no ratings"),
        ("item,rater,score\n1,a,\n", [], "no scores"),
        ("", [], "nothing in it"),
        ('[{"item": 1}, 2]', [], "not a JSON list"),
        ('[{"annotations": [{}]}]', [], "not a JSON list"),
        ("[]", [], "nothing in it"),
    ],
)
def test_a_fault_is_named(read, content, scales, message):
    with pytest.raises(SortieError) as raised:
        read(content, *scales)
    assert message in raised.value.message
