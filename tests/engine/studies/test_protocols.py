"""Error spans, pairs and summaries, from the design to the export. Every rating here is test data."""

import csv
import io
import json
from dataclasses import replace
from itertools import combinations, permutations
from random import Random

import numpy as np
import pytest
import spacy
from scipy.optimize import linear_sum_assignment
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import engine
from engine.factcheck.proof import prove
from engine.studies.design import Category, Design
from engine.studies.plan import PRESETS, plan_text, preset, read_plan
from engine.studies.pool import Written, pool_of_files
from engine.studies.ratings import ErrorMark, Output, Rater, Rating, StudyRatings, word_spans
from engine.studies.report.export import export_files
from engine.studies.report.results import results, wrong_sentences
from engine.studies.report.sections import comments_section
from engine.studies.sample import normalised
from engine.studies.sampling import Model, draw_sample

WORDS = "a b c d e f g h".split()
RATERS = [Rater(name, 0) for name in ("ann", "bo", "cy")]


def farms(count):
    rows = "Farm,Trees,Hives\nAsh,1{0},7\nBirch,5{0},3\nCedar,9{0},5\nDell,2,9\n"
    return pool_of_files("files", [(f"farms-{at}.csv", rows.format(at).encode()) for at in range(count)])


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def marked_study(outputs, marks, length=1):
    """`marks` has, for each output, each rater's."""
    ratings = [
        Rating(output.id, rater.name, (int(not own),), marks=tuple(own))
        for output, given in zip(outputs, marks, strict=True)
        for rater, own in zip(RATERS, given, strict=False)
    ]
    systems = list(dict.fromkeys(output.system for output in outputs))
    return StudyRatings("Marks", preset("spans", length), systems, outputs, RATERS, ratings, closed=True)


@pytest.fixture(scope="module")
def scripted():
    """Raters who each keep, move, rename or miss a text's errors. Word `n` is at character `2n`."""
    random = Random(0)

    def reading(errors):
        spans = [
            (at + random.choice([0, 0, 1]), at + random.choice([1, 1, 2])) for at in errors if random.random() < 0.8
        ]
        return [ErrorMark(2 * first, 2 * last + 1, random.choice([0, 0, 1, 4])) for first, last in spans]

    verdicts = ["supported", "refuted", "unknown"]
    outputs = [
        Output(at, f"t{at // 2}", "xy"[at % 2], " ".join(WORDS), verdict=random.choice(verdicts)) for at in range(60)
    ]
    marks = [[reading(errors) for _ in RATERS] for _ in outputs for errors in [random.choice([[], [], [0], [1, 4]])]]
    return outputs, marks, results(marked_study(outputs, marks))


def test_agreement_on_words_equals_statsmodels(scripted):
    _, marks, found = scripted
    labels = np.array(
        [
            [next((mark.category + 1 for mark in own if mark.start <= 2 * at < mark.end), 0) for own in given]
            for given in marks
            for at in range(len(WORDS))
        ]
    )
    ours = found.errors.on_words, found.errors.on_categories, found.errors.on_each_category["Wrong name"]
    for summary, answers in zip(ours, (labels > 0, labels, labels == 2), strict=True):
        assert summary.kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(answers)[0]))
        assert summary.kappa.interval[0] < summary.kappa.value < summary.kappa.interval[1]


def test_agreement_on_spans_equals_spacy_and_scipy(scripted):
    _, marks, found = scripted
    vocabulary, pairs = spacy.blank("en").vocab, [pair for given in marks for pair in combinations(given, 2)]

    def document(own):
        made = Doc(vocabulary, WORDS)
        made.spans["errors"] = [Span(made, mark.start // 2, mark.end // 2 + 1, f"c{mark.category}") for mark in own]
        return made

    examples = [Example(*map(document, pair)) for pair in pairs]
    for matching, labeled in (("words", False), ("words_and_category", True)):
        theirs = Scorer.score_spans(examples, "errors", getter=lambda doc, key: doc.spans[key], labeled=labeled)
        assert found.errors.span_f1[matching].value == pytest.approx(theirs["errors_f"])

    touching = [
        np.array([[a.start < b.end and b.start < a.end for b in two] for a in one]) for one, two in pairs if one
    ]
    matched = sum(each[linear_sum_assignment(each, maximize=True)].sum() for each in touching)
    assert found.errors.span_f1["overlap"].value == pytest.approx(2 * matched / sum(len(a + b) for a, b in pairs))


def test_a_mark_over_everything_matches_only_one_other():
    marks = [[ErrorMark(0, 15, 0)], [ErrorMark(0, 1, 0), ErrorMark(4, 5, 0), ErrorMark(8, 9, 0)]]
    for given in permutations(marks):
        found = results(marked_study([Output(1, "t", "x", " ".join(WORDS))], [given]))
        assert found.errors.span_f1["overlap"].value == 0.5


def test_the_checkers_scores_equal_spacys(scripted):
    outputs, marks, found = scripted
    vocabulary = spacy.blank("en").vocab

    def scores(rows):
        examples = [Example(Doc(vocabulary, ["a"]), Doc(vocabulary, ["a"])) for _ in rows]
        for example, (verdict, is_wrong) in zip(examples, rows, strict=True):
            example.predicted.cats = {"wrong": verdict == "refuted", "right": verdict != "refuted"}
            example.reference.cats = {"wrong": is_wrong, "right": not is_wrong}
        return Scorer.score_cats(examples, "cats", labels=["wrong", "right"], multi_label=False)

    rows = [(output.verdict, sum(map(bool, given)) > 1) for output, given in zip(outputs, marks, strict=True)]
    decided = [row for row in rows if row[0] != "unknown"]
    wrong = scores(rows)["cats_f_per_type"]["wrong"]
    theirs = [wrong["p"], wrong["r"], scores(decided)["cats_micro_p"], len(decided) / len(rows)]
    assert [each.value for each in found.errors.checker.values()] == pytest.approx(theirs)


def test_the_export_of_marks_adds_up_to_its_errors(scripted):
    files = export_files(scripted[2])
    marks, errors = rows_of(files["marks.csv"]), rows_of(files["errors.csv"])
    assert len(errors) == 12 and len(marks) == sum(len(own) for given in scripted[1] for own in given)
    for row in errors:
        count = sum(mark["system"] == row["system"] and row["category"] in (mark["category"], "") for mark in marks)
        assert (int(row["marks"]), float(row["marks_per_text"])) == (count, pytest.approx(count / 90))
    assert all(mark["words"] == " ".join(WORDS)[int(mark["start"]) : int(mark["end"])] for mark in marks)
    kappa = json.loads(files["kappa.json"])["spans"]["words"]["fleiss_kappa"]
    assert f"{kappa:.2f}" in files["table.tex"].decode() and f"was {kappa:.2f}" in files["methods.txt"].decode()
    assert rb"\shortstack{Wrong\\number}" in files["table.tex"]


def test_only_the_sentences_of_a_summary_that_most_raters_marked_are_wrong():
    written, shown = "Ash has 1,200 Trees\nElm Won\nOak <b>lost", "ash has 1200 trees.\nelm won.\noak <b>lost."
    marks = [
        [ErrorMark(0, 3, 1), ErrorMark(8, 12, 0, "1300"), ErrorMark(33, 40, 2, "=won")],
        [ErrorMark(0, 3, 1), ErrorMark(8, 12, 0), ErrorMark(20, 23, 1)],
        [ErrorMark(33, 40, 3)],
    ]
    found = results(marked_study([Output(7, "t", "x", written, shown=shown)], [marks], length=3))
    assert wrong_sentences(found) == [
        (7, "Ash has 1,200 Trees", ["“ash”: Wrong name (2 of 3)", "“1200”: Wrong number (2 of 3), should be “1300”"]),
        (7, "Oak <b>lost", ["“<b>lost”: Wrong word (1 of 3), should be “=won”", "“<b>lost”: Misleading (1 of 3)"]),
    ]
    assert [each.agreed for each in found.errors.frequencies] == [1, 1, 1, 0, 0, 3]
    files = export_files(found)
    assert b">&lt;b&gt;lost</mark>" in files["report.html"] and b'"\'=won"' in files["marks.csv"]


@pytest.mark.parametrize("name", ["spans", "pairs"])
@pytest.mark.parametrize("raters", [0, 1, 3])
def test_a_study_with_no_ratings_no_overlap_or_no_variation_exports(name, raters):
    rival = Output(1, "t", "y", "Two.") if name == "pairs" else None
    ratings = [Rating(1, rater.name, (1,) * len(PRESETS[name].criteria)) for rater in RATERS[:raters]]
    study = StudyRatings("S", PRESETS[name], ["x", "y"], [Output(1, "t", "x", "One.", rival=rival)], RATERS, ratings)
    text = b" ".join(export_files(results(study)).values()).decode()
    assert name in json.loads(export_files(results(study))["kappa.json"]) and "nan" not in text.lower().split()


def test_words_keep_numbers_and_names_whole():
    text = "st. john's won 3-1 (5.5%, $1,200) at 10:30 😀 在东京."
    found = [text[start:end] for start, end in word_spans(text)]
    assert found == "st john's won 3-1 5.5% $1,200 at 10:30 😀 在 东 京".split()


def test_worth_saying_is_asked_for_by_name_for_a_sentence_and_a_summary(tmp_path):
    plan = '{}\n[source]\nexamples = true\n[[systems]]\nmodel = "phrasebook"\n[[criteria]]\nname = "worth saying"'
    for settings, words in [("", "the sentence"), ("length = 4", "the summary"), ('protocol = "pairs"', "which sen")]:
        (tmp_path / "study.toml").write_text(plan.format(settings))
        (criterion,) = read_plan(tmp_path / "study.toml").design.criteria
        assert words in criterion.question and "matters" in criterion.question
    for name in PRESETS:
        (tmp_path / "study.toml").write_text(plan_text(name, 5), encoding="utf-8")
        design = read_plan(tmp_path / "study.toml").design
        assert design == preset(name, 5) == Design.from_json(json.loads(json.dumps(design.to_json())))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("spans", {"categories": ()}, "from 1 to 9 categories"),
        ("spans", {"categories": (Category("A"), Category("a "))}, "same name"),
        ("spans", {"criteria": PRESETS["sortie"].criteria}, "in place of criteria"),
        ("pairs", {"criteria": PRESETS["sortie"].criteria}, "no scale"),
        ("sortie", {"categories": (Category("A"),)}, "Only a study of error spans"),
        ("sortie", {"protocol": "ranks"}, "'scores', 'spans' or 'pairs'"),
    ],
)
def test_a_design_that_mixes_protocols_is_refused(name, change, message):
    with pytest.raises(engine.SortieError, match=message):
        replace(PRESETS[name], **change)


def test_whole_summaries_meet_in_every_pair_and_a_cut_is_told():
    said = {"long": ["One fact. Two facts.\nThree facts. Four facts."], "short": ["One line", "Two lines"]}
    systems = [*(Written(name, {"farms-0": text}) for name, text in said.items()), Model("ours", "phrasebook")]
    design = replace(preset("pairs", 3), practice=0)
    sample = draw_sample(design, farms(1), systems)
    assert [(item.system, item.rival.system) for item in sample.items] == [*combinations([*said, "ours"], 2)]
    first, _, last = sample.items
    assert (first.sentence, last.sentence) == ("One fact.\nTwo facts.\nThree facts.", "One line\nTwo lines")
    as_in_use = [each.text for each in engine.describe(last.table, 3, model="phrasebook")]
    assert (last.rival.sentence.split("\n"), last.rival.status) == (as_in_use, "verified")
    assert "long wrote more than 3 sentences about 1 table" in sample.notes[-1]
    with pytest.raises(engine.SortieError, match="from 2 to 10 systems"):
        draw_sample(design, farms(1), systems[:1])


def test_our_sentences_come_from_the_first_page_whatever_the_seed():
    for seed in range(4):
        (item,) = draw_sample(
            replace(PRESETS["worth"], seed=seed, practice=0), farms(1), [Model("ours", "phrasebook")]
        ).items
        assert item.sentence in [each.text for each in engine.describe(item.table, model="phrasebook")]


def test_a_comment_on_a_pair_stands_beside_the_sides_that_its_rater_saw():
    pair = Output(1, "t", "x", "One.", rival=Output(1, "t", "y", "Two."))
    ratings = [
        Rating(1, rater.name, (1, 1, 1), comment="A is odd", is_swapped=rater.name == "bo") for rater in RATERS[:2]
    ]
    rows = comments_section(results(StudyRatings("S", PRESETS["pairs"], ["x", "y"], [pair], RATERS, ratings))).rows
    assert [(row["A"], row["System"]) for row in rows] == [("One.", "x vs y"), ("Two.", "y vs x")]


def test_the_checkers_verdict_on_a_summary_is_its_worst_sentences():
    true, false = "Cedar had the most trees.", "Ash had the most trees."
    said = {"supported": [true, true], "refuted": [true, "Hooray!", false], "unknown": [true, "Hooray!"]}
    systems = [Written(verdict, {"farms-0": text}) for verdict, text in said.items()]
    sample = draw_sample(replace(preset("spans", 3), practice=0), farms(1), systems)
    assert [item.verdict for item in sample.items] == list(said)


@pytest.mark.parametrize(("name", "length"), [("sortie", 1), ("spans", 2), ("pairs", 1)])
def test_an_attention_check_is_never_a_practice_sentence_nor_about_its_fact(name, length):
    design = replace(preset(name, length), checks=2, practice=4)
    sample = draw_sample(design, farms(2), [Model("one", "phrasebook"), Model("two", "phrasebook")])

    def texts(kind):
        return [text for item in sample.items if item.kind == kind for text in (item, item.rival) if text]

    checks, practice, outputs = (
        {(text.table_name, normalised(each, text.table)) for text in texts(kind) for each in text.sentence.split("\n")}
        for kind in ("check", "practice", "output")
    )
    assert sample.design.checks == 2 and sample.design.practice >= 2
    assert not checks & practice and not (checks | practice) & outputs
    taught = {(text.table_name, each) for text in texts("practice") for each in text.sentence.split("\n")}
    for text in texts("check"):
        for sentence in text.sentence.split("\n"):
            for written, right in prove(text.table, sentence).corrections:
                assert (text.table_name, sentence.replace(written, right)) not in taught
