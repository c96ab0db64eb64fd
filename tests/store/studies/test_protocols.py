"""Marks and choices through the store. Every rating here is test data."""

import csv
import io
from collections import Counter
from dataclasses import replace

import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from engine import SortieError
from engine.studies.design import LOSS, TIE, WIN, Crowd
from engine.studies.plan import PRESETS
from engine.studies.pool import Written, pool_of_files
from engine.studies.ratings import ErrorMark
from engine.studies.report.export import export_files
from engine.studies.report.results import results, wrong_sentences
from engine.studies.sampling import draw_sample
from store.database import Database
from store.studies.managing import change_design, create_study, open_study, set_excluded
from store.studies.results import all_sentences, queue_sentences, study_ratings
from store.studies.visits import RaterAnswer, Ticket, consent, preview, save_answers, window
from store.transfer.exporting import export
from store.transfer.importing import import_export
from store.workbench.collections import find_items, named_collection
from store.workbench.records import View


def drafted(database, name, said, **settings):
    design = replace(PRESETS[name], **{"practice": 0, **settings})
    files = {f"t{at}.csv": f"Farm,Trees\nAsh,1{at}\nBirch,5{at}\nCedar,9{at}\n".encode() for at in range(design.tables)}
    systems = [Written(system, {table: [text] for table in files}) for system, text in said.items()]
    return create_study(database, "Trial", draw_sample(design, pool_of_files("files", files.items()), systems))


def rate(database, ticket, answer):
    consent(database, ticket)
    seen = []
    while unrated := [screen for screen in window(database, ticket).screens if screen.scores is None]:
        save_answers(database, ticket, [answer(screen) for screen in unrated])
        seen += unrated
    return seen


def test_a_choice_goes_to_the_system_whichever_side_it_was_on(database):
    said = {"mid": "Rank 2", "top": "Rank 3", "low": "Rank 1"}
    study = drafted(database, "pairs", said, tables=8, raters=3, normalise=False)
    change_design(database, study.id, replace(study.design, normalise=True))
    assert [(screen.sentence, screen.rival) for screen in preview(database, study.id)][0] == ("rank 2.", "rank 3.")
    ann, bo, lazy = (Ticket(link.secret) for link in open_study(database, study.id, ["ann", "bo", "lazy"]))

    def careful(screen):
        return RaterAnswer(screen.token, "s", [WIN if screen.sentence > screen.rival else LOSS, TIE, TIE])

    seen = rate(database, ann, careful) + rate(database, bo, careful)
    rate(database, lazy, lambda screen: RaterAnswer(screen.token, "s", [TIE, TIE, TIE]))
    assert {screen.sentence < screen.rival for screen in seen if "rank 2." in (screen.sentence, screen.rival)} == {0, 1}
    assert window(database, ann, 0).screens[0][:6] == seen[0][:6]
    set_excluded(database, study.id, "lazy", True, "Only ties")

    found = results(study_ratings(database, study.id))
    records = found.preferences["Language Fluency"].records
    assert [(each.wins, each.ties, each.losses) for each in records.values()] == [(16, 0, 16), (32, 0, 0), (0, 0, 32)]
    assert [match.better for match in found.preferences["Language Fluency"].matches] == ["top", "mid", "top"]
    assert found.criteria["Language Fluency"].overall.kappa.value == pytest.approx(fleiss_kappa(found.tally.counts[0]))
    files = export_files(found)
    choices = list(csv.DictReader(io.StringIO(files["choices.csv"].decode("utf-8-sig"))))
    assert Counter(row["preferred"] for row in choices) == {"top": 32, "mid": 16, "": 96}
    shown = Counter((screen.sentence, screen.rival) for screen in seen)
    sides = Counter(
        (f"{said[row['shown_as_a']].lower()}.", f"{said[row['shown_as_b']].lower()}.") for row in choices[::3]
    )
    assert sides == shown
    assert rb"top & 100.0\rlap{$^\dagger$} & 50.0 & 50.0" in files["table.tex"]


def test_a_check_that_is_a_pair_is_passed_by_preferring_its_true_text(database):
    study = drafted(database, "pairs", {"x": "One", "y": "Two"}, tables=3, raters=3, checks=3)
    true = {row["Its text"] for row in all_sentences(database, study.id) if row["Its status"] == "verified"}
    for link, (if_true, if_false) in zip(
        open_study(database, study.id), [(WIN, LOSS), (LOSS, WIN), (TIE, TIE)], strict=True
    ):
        scores = {True: [if_true, if_true, TIE], False: [if_false, if_false, TIE]}
        rate(
            database,
            Ticket(link.secret),
            lambda screen, by=scores: RaterAnswer(screen.token, "s", by[screen.sentence in true]),
        )
    assert [rater.checks_passed for rater in study_ratings(database, study.id).raters] == [3, 0, 0]


def test_a_crowd_is_dealt_every_pair_evenly(database):
    study = drafted(database, "pairs", {"x": "X", "y": "Y", "z": "Z"}, tables=4, raters=2, crowd=Crowd(6))
    (link,) = open_study(database, study.id)
    for visitor in "abcd":
        seen = rate(database, Ticket(link.secret, visitor), lambda screen: RaterAnswer(screen.token, "s", [TIE] * 3))
        assert list(Counter(frozenset((each.sentence, each.rival)) for each in seen).values()) == [2, 2, 2]
    assert [each.complete for each in results(study_ratings(database, study.id)).coverage] == [4, 4, 4]


@pytest.mark.parametrize(
    ("score", "marks"),
    [
        (0, []),
        (1, [ErrorMark(0, 3, 0)]),
        (0, [ErrorMark(1, 3, 0)]),
        (0, [ErrorMark(0, 3, 5)]),
        (0, [ErrorMark(0, 99, 0)]),
        (0, [ErrorMark(0, 7, 0), ErrorMark(4, 7, 1)]),
        (0, [ErrorMark(0, 3, 0, "x" * 201)]),
        (0, [ErrorMark("0", 3, 0)]),
    ],
)
def test_marks_that_the_page_cannot_make_are_refused(score, marks, tmp_path):
    database = Database(tmp_path / "own.db")
    study = drafted(database, "spans", {"x": "Ash had the most trees."}, tables=1)
    ticket = Ticket(open_study(database, study.id)[0].secret)
    with pytest.raises(SortieError, match="needs marks"):
        rate(database, ticket, lambda screen: RaterAnswer(screen.token, "s", [score], marks=marks))
    assert study_ratings(database, study.id).ratings == []


def test_marks_come_back_to_their_rater_and_go_with_the_sentence_to_the_workbench(database, tmp_path):
    study = drafted(database, "spans", {"x": "Ash had the most Trees"}, tables=1)
    ann, bo, _ = (Ticket(link.secret) for link in open_study(database, study.id))

    def queued(store):
        (item,), _ = find_items(store, named_collection(store, "Trial: rated wrong").id, View())
        return item.suggestion.sentence, item.suggestion.marks

    for ticket, count in ((ann, 1), (bo, 2)):
        rate(
            database, ticket, lambda screen: RaterAnswer(screen.token, "s", [0], marks=[ErrorMark(0, 3, 1, " Cedar ")])
        )
        assert window(database, ticket).screens[0].marks == (ErrorMark(0, 3, 1, "Cedar"),)
        queue_sentences(database, study, wrong_sentences(results(study_ratings(database, study.id))))
        expected = "Ash had the most Trees", [f"“ash”: Wrong name ({count} of {count}), should be “Cedar”"]
        assert queued(database) == expected
    import_export(other := Database(tmp_path / "other.db"), export(database, "full").content)
    assert queued(other) == expected
    assert results(study_ratings(database, study.id)).errors.checker["recall"].value == 1
