import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from benchmarks.studies import scripted_study
from engine.studies.plan import PRESETS
from engine.studies.ratings import Exclusion, Output, Rater, Rating, StudyRatings
from engine.studies.report.export import export_files
from engine.studies.report.figures import comparisons_section, scores_section
from engine.studies.report.results import results
from engine.studies.report.sections import against_rest_section

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def small_study():
    """Fluency is always 2, and correctness is ann's, bo's and cy's score."""
    given = {
        Output(10, "t1", "ours", "Verified and accepted.", "verified"): (2, 2, 2),
        Output(11, "t1", "theirs", "Plainly wrong.", "unchecked"): (0, 0, 0),
        Output(12, "t2", "ours", "Verified and wrong.", "verified"): (0, 0, 2),
        Output(13, "t2", "theirs", "Tied.", "unchecked"): (0, 1),
        Output(14, "t3", "ours", "Not rated.", "refuted"): (),
        Output(15, "t3", "theirs", "Rated once.", "unchecked"): (1,),
    }
    names = ("ann", "bo", "cy")
    ratings = [
        Rating(output.id, name, (2, score), 10)
        for output, scores in given.items()
        for name, score in zip(names, scores, strict=False)
    ]
    design = replace(PRESETS["sortie"], tables=3, raters=3)
    return StudyRatings("Small", design, ["ours", "theirs"], list(given), [Rater(name, 6) for name in names], ratings)


def test_means_and_coverage():
    found = results(small_study())
    assert [each.mean.value for each in found.criteria["Factual Correctness"].systems.values()] == [8 / 6, 2 / 6]
    assert [(c.started, c.complete, c.ratings, c.missing) for c in found.coverage] == [(2, 2, 6, 3), (3, 1, 6, 3)]


def test_sentences_rated_wrong_splits_and_our_verification():
    found = results(small_study())
    assert [votes.output.id for votes in found.wrong] == [12, 11]
    assert [(votes.output.id, votes.counts) for votes in found.splits] == [(12, (2, 0, 1)), (13, (1, 1, 0))]
    verdicts = [(each.status, each.accepted, each.tied, each.wrong) for each in found.verdicts]
    assert verdicts == [("verified", 1, 0, 1), ("unchecked", 1, 1, 1)]


@pytest.mark.parametrize("exclusions", [[], [Exclusion("cy", True, "hasty", NOW)]])
def test_a_rater_is_compared_with_the_rest_whether_excluded_or_not(exclusions):
    against = results(replace(small_study(), exclusions=exclusions)).raters[2].criteria["Factual Correctness"]
    assert (against.agreement, against.leniency) == pytest.approx((2 / 3, 2 / 3))


def test_excluding_is_the_same_as_never_having_rated_and_can_be_undone():
    study = scripted_study(missing=0.3)
    name, before = study.raters[1].name, results(study)
    out = [Exclusion(name, True, "hasty", NOW)]
    excluded = results(replace(study, exclusions=out))
    without = results(replace(study, ratings=[rating for rating in study.ratings if rating.rater != name]))
    assert excluded.criteria == without.criteria != before.criteria
    assert (excluded.counts.stored, excluded.counts.exported) == (len(study.ratings), without.counts.stored)
    for criterion, analysis in excluded.criteria.items():
        assert before.raters[1].criteria[criterion].kappa_without.value == pytest.approx(analysis.overall.kappa.value)
    assert results(replace(study, exclusions=[*out, Exclusion(name, False, "", NOW)])).criteria == before.criteria


def test_only_the_careless_rater_is_doubted():
    study = scripted_study(raters=5)
    careless = Rater("careless", len(study.outputs), checks_answered=3, checks_passed=1)
    ratings = [*study.ratings, *(Rating(output.id, "careless", (0, 0), 1) for output in study.outputs)]
    *careful, last = results(replace(study, raters=[*study.raters, careless], ratings=ratings)).raters
    assert not any(standing.doubts for standing in careful)
    assert last.doubts[:3] == [
        "failed 2 of 3 attention checks",
        "always gives the same scores",
        "much faster than the others",
    ]
    assert "often disagrees on Factual Correctness" in last.doubts


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "study",
    [
        small_study(),
        scripted_study(tables=1),
        scripted_study(raters=1),
        scripted_study(qualities=[0]),
        scripted_study(qualities=[50, 50]),
        scripted_study(missing=0.97),
        scripted_study(missing=1),
        replace(scripted_study(missing=1), raters=[]),
        replace(scripted_study(missing=1), raters=[], outputs=[]),
    ],
)
def test_a_thin_study_gives_figures_or_reasons(study):
    files = export_files(results(study))
    assert [name for name, content in files.items() if b"nan" in content.lower() or b"None" in content] == []
    for criterion in json.loads(files["kappa.json"])["criteria"].values():
        for figures in (criterion, *criterion["systems"].values()):
            assert figures["fleiss_kappa"] is not None or figures["reason"]
            assert figures["mean_low"] is not None or figures["mean_reason"]


def test_unequal_ratings_are_explained_beside_the_figures():
    found = results(small_study())
    analysis = found.criteria["Factual Correctness"]
    [row] = comparisons_section(analysis).rows
    assert (row["First's mean"], row["Second's mean"], row["First − second [95% CI]"]) == ("1.33", "0.25", "1.08")
    overlap = "the 4 of 5 rated sentences with two or more ratings"
    assert overlap in " ".join(scores_section(analysis).notes)
    files = export_files(found)
    assert all(overlap in files[name].decode() for name in ("methods.txt", "table.tex", "report.html"))


def test_an_undefined_kappa_without_a_rater_says_why():
    notes = against_rest_section(results(scripted_study(raters=2)), named=False).notes
    assert "undefined without R1 (Language Fluency)" in notes[1] and "two or more ratings" in notes[1]
