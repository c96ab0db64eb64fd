import csv
import io
import json
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest

from benchmarks.studies import scripted_study
from engine.spreadsheet import unguarded
from engine.studies.design import Criterion, Crowd
from engine.studies.plan import PRESETS
from engine.studies.rating_files.export import export_files as file_export
from engine.studies.rating_files.reader import analyse_file
from engine.studies.ratings import ErrorMark, Exclusion, Output, Rater, Rating, StudyRatings
from engine.studies.report.export import export_files, zipped
from engine.studies.report.paper import escaped
from engine.studies.report.results import results
from engine.studies.report.sections import anonymiser

NOW = datetime(2026, 1, 1, tzinfo=UTC)
AWKWARD = '=SUM(1,2); "a" & 50% <img src=x> \\input{x} #_$^~ é'
NAMES = ["Will Okafor", "5f3a9c0e1b2d4e6f7a8b9c0d", "zed@example.org", "quokka"]


def awkward_study():
    study = scripted_study(missing=0.2)
    systems = dict(zip(study.systems, [AWKWARD, "[b]--* T5-α Ω 李明 й ą ²🙂", "2024"], strict=True))
    names = dict(zip((rater.name for rater in study.raters), NAMES, strict=True))
    criteria = (Criterion(AWKWARD, AWKWARD, (0, 1, 2, 3), (AWKWARD, "b", "c", "unused")), study.design.criteria[1])
    ratings = [rating._replace(rater=names[rating.rater]) for rating in study.ratings]
    ratings[0] = ratings[0]._replace(comment=f"{AWKWARD}\nIt will do. Okafor, {NAMES[1].upper()}")
    return replace(
        study,
        name=AWKWARD,
        design=replace(study.design, criteria=criteria, consent=AWKWARD, crowd=Crowd(completion_code="PAYME")),
        systems=list(systems.values()),
        outputs=[each._replace(system=systems[each.system], sentence=AWKWARD) for each in study.outputs],
        raters=[Rater(name, 60) for name in NAMES],
        ratings=ratings,
        exclusions=[Exclusion("quokka", True, "Quokka copied zed@example.org", NOW)],
    )


@pytest.fixture(scope="module")
def files():
    return export_files(results(awkward_study()))


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_counts_add_up_in_every_file(files):
    ratings, counts = awkward_study().ratings, json.loads(files["kappa.json"])["counts"]
    excluded = sum(rating.rater == "quokka" for rating in ratings)
    assert counts == {"stored": len(ratings), "excluded": excluded, "exported": len(ratings) - excluded}
    cells = (int(cell or 0) for row in rows(files["counts.csv"]) for name, cell in row.items() if "count_" in name)
    assert len(rows(files["ratings.csv"])) == sum(cells) == 2 * counts["exported"]
    line = f"{len(ratings)} stored, {excluded} excluded, {counts['exported']} exported"
    assert all(line in files[name].decode() for name in ("README.txt", "report.html", "table.tex"))


@pytest.mark.parametrize("name", ["ratings.csv", "counts.csv"])
def test_the_ratings_and_the_counts_give_the_report_s_figures(files, tmp_path, name):
    (tmp_path / name).write_bytes(files[name])
    again = json.dumps(analyse_file(tmp_path / name).to_json())

    def figures(text):
        return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=1e-12))["criteria"]

    assert json.loads(again)["criteria"] == figures(files["kappa.json"])


def test_no_file_names_a_rater_or_the_completion_code(files):
    with zipfile.ZipFile(io.BytesIO(zipped(files))) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode().lower()
    assert [secret for secret in (*NAMES, "okafor", "payme") if secret.lower() in everything] == []
    assert "(R4 copied R3)" in files["methods.txt"].decode()
    assert rows(files["comments.csv"])[0]["comment"].endswith("\nIt will do. R1, R2")


def test_a_name_is_not_mistaken_for_a_word_or_for_another_rater():
    raters = [Rater(name, 1) for name in ("2", "a", "Ann Lee", "Bo Lee", "李明")]
    anonymised = anonymiser(results(replace(scripted_study(missing=1), raters=raters)))
    assert (
        anonymised("ann lee, Bo and Lee failed 2 in a Leeds set 是李明的")
        == "R3, R4 and [name] failed 2 in a Leeds set 是R5的"
    )


def test_a_name_that_is_an_everyday_word_is_replaced_only_with_its_capital():
    anonymised = anonymiser(results(replace(scripted_study(missing=1), raters=[Rater("Will", 1), Rater("Ann", 1)])))
    assert anonymised("this will annoy Will and ann") == "this will annoy R1 and R2"


def test_text_stays_text_in_csv(files):
    cells = [cell for name in files if name.endswith(".csv") for row in rows(files[name]) for cell in row.values()]
    assert not any(cell.startswith("=") for cell in cells)
    assert unguarded(rows(files["sentences.csv"])[0]["sentence"]) == AWKWARD


def test_the_report_keeps_text_as_text_and_fetches_nothing(files):
    tags, attributes, texts = set(), set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, given: (tags.add(tag), attributes.update(dict(given)))
    parser.handle_data = texts.append
    parser.feed(files["report.html"].decode())
    assert not tags & {"img", "script", "link"} and not attributes & {"src", "href"}
    assert AWKWARD in texts and b"url(" not in files["report.html"]


def test_text_stays_text_in_latex():
    assert escaped("a_b & 5% \\x\n\n[1]--c-d") == r"a\_b \& 5\% \textbackslash{}x {[}1{]}-{}-c-d"
    assert escaped("T5-α é") == r"T5-$\alpha$ é"


def one_rating_each(protocol):
    design, systems = PRESETS[protocol], [AWKWARD, "y"]
    texts = [Output(at, "t", system, "One two.") for at, system in enumerate(systems)]
    outputs = [texts[0]._replace(rival=texts[1])] if protocol == "pairs" else texts
    marks = (ErrorMark(0, 3, 0),) * (protocol == "spans")
    ratings = [Rating(each.id, name, (0,) * len(design.criteria), marks=marks) for each in outputs for name in NAMES]
    return StudyRatings(AWKWARD, design, systems, outputs, [Rater(name, 2) for name in NAMES], ratings)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_tables_compile(files, tmp_path):
    (ratings := tmp_path / "ratings.csv").write_bytes(files["ratings.csv"])
    exports = [files, file_export(analyse_file(ratings), AWKWARD, "sortie kappa ratings.csv")]
    exports += [export_files(results(one_rating_each(protocol))) for protocol in ("spans", "pairs")]
    tables = b"".join(export["table.tex"] for export in exports)
    start = rb"\documentclass{article}\usepackage{booktabs}\begin{document}"
    letters = "\n".join(escaped(chr(code)) for code in (*range(0x20, 0x500), *range(0x2000, 0x2300)))
    (tmp_path / "paper.tex").write_bytes(start + tables + letters.encode() + rb"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)


@pytest.mark.parametrize(("qualities", "daggers"), [((0, 0, 3), 2), ((0, 3, 3), 0)])
def test_a_dagger_needs_a_win_over_every_other_system(qualities, daggers):
    table = export_files(results(scripted_study(qualities=qualities)))["table.tex"].decode()
    assert r"Model & Language Fluency & Factual Correctness & Kappa \\" in table
    assert r"\textbf" in table and table.count(r"\rlap") == daggers


def test_yes_and_no_are_percentages():
    study = scripted_study(tables=4, qualities=[0], raters=2)
    ratings = [rating._replace(scores=(1, int(at < 3))) for at, rating in enumerate(study.ratings)]
    table = export_files(results(replace(study, design=PRESETS["dcved"], ratings=ratings)))["table.tex"].decode()
    assert r"Fluency (\%)" in table and "system 1 & 100.0 & 37.5 & -- / 0.47" in table


def test_methods_tell_what_happened():
    study = replace(scripted_study(missing=0.5), closed=False, source="a test set", population=862)
    text = export_files(results(study))["methods.txt"].decode()
    for told in (
        "20 of 862 eligible tables from a test set",
        "4 did not finish",
        "between 1 and 4",
        "with none",
        "still open",
    ):
        assert told in text
    text = export_files(results(scripted_study()))["methods.txt"].decode()
    assert "Every sentence has 4 ratings." in text and "finish" not in text and "still open" not in text


@pytest.mark.parametrize(("missing", "why"), [(1, "no sentence has been rated"), (0, "from an excluded rater")])
def test_an_empty_export_says_why(missing, why):
    study = scripted_study(raters=1, missing=missing)
    files = export_files(results(replace(study, exclusions=[Exclusion(study.raters[0].name, True, "a trial", NOW)])))
    assert all(why in files[name].decode() for name in ("README.txt", "report.html", "methods.txt", "kappa.json"))
    assert rows(files["ratings.csv"]) == []


def test_the_set_up_reaches_the_reviewer():
    facts = ["The first of each list was taken.", "The phrasebook wrote 2 of them."]
    files = export_files(results(replace(scripted_study(), selection=facts[0], notes=facts[1:])))
    assert all(fact in files[name].decode() for fact in facts for name in ("methods.txt", "report.html", "kappa.json"))
