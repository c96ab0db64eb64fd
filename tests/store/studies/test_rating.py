from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import delete, func, select, update

from engine import SortieError
from engine.studies.design import Crowd
from engine.studies.plan import PRESETS
from engine.studies.pool import Pool, Written, candidate_of
from engine.studies.report.paper import methods
from engine.studies.report.results import WrongSentence, results
from engine.studies.sampling import draw_sample
from store.database import now
from store.database.schema import exclusions, metadata, raters, ratings
from store.people import new_secret
from store.studies.managing import (
    add_rater,
    all_studies,
    change_design,
    close_study,
    create_study,
    delete_draft,
    open_study,
    progress,
    release_study,
    replace_link,
    revoke_link,
    set_excluded,
)
from store.studies.results import queue_sentences, study_ratings
from store.studies.visits import RaterAnswer, Ticket, consent, preview, save_answers, visit, window
from store.tables import holders
from store.workbench.collections import find_items, named_collection
from store.workbench.records import View


def join(database, secret, participant=""):
    consent(database, ticket := Ticket(secret, participant))
    return ticket


def rate(database, ticket, most=None, scores=(2, 2)):
    screens = [screen for screen in window(database, ticket).screens if screen.scores is None][:most]
    assert (
        save_answers(database, ticket, [RaterAnswer(each.token, new_secret(), scores, "", 2) for each in screens]) == []
    )
    return screens


def let_leases_end(database):
    with database.writing() as connection:
        connection.execute(update(raters).values(lease_until=now() - timedelta(seconds=1)))


def held(database):
    with database.reading() as connection:
        return len(holders(connection))


def counted(database, study):
    found = study_ratings(database, study.id)
    return Counter(rating.output for rating in found.ratings if rating.rater not in found.excluded)


def test_opening_freezes_the_design(database, draft):
    study = draft(database)
    change_design(database, study.id, changed := replace(study.design, normalise=False, raters=3))
    assert preview(database, study.id)[0].sentence == "Table0 by system0"
    with pytest.raises(SortieError, match="new draft"):
        change_design(database, study.id, replace(changed, seed=5))
    assert [link.rater for link in open_study(database, study.id, ["ann"])] == ["ann", "Panellist 2", "Panellist 3"]
    with pytest.raises(SortieError, match="froze"):
        change_design(database, study.id, study.design)
    assert open_study(database, study.id) == []
    for refused in (delete_draft, release_study):
        with pytest.raises(SortieError, match="is open"):
            refused(database, study.id)
    assert all_studies(database)[0].design == changed


def test_tables_are_held_from_creation_until_every_study_lets_go(database, draft):
    study, other = draft(database), draft(database, "Other", tables=5)
    assert held(database) == 5
    delete_draft(database, other.id)
    open_study(database, study.id)
    close_study(database, study.id)
    assert held(database) == 3
    release_study(database, study.id)
    assert held(database) == 0
    with pytest.raises(SortieError, match="cannot be opened"):
        open_study(database, study.id)


def test_each_rater_has_their_own_order_and_resumes_where_they_stopped(database, draft):
    study = draft(database, tables=6)
    ann, bob = (join(database, link.secret) for link in open_study(database, study.id))
    first, second = window(database, ann).screens, window(database, bob).screens
    assert [each.sentence for each in first] != [each.sentence for each in second]
    assert sorted(each.sentence for each in first) == sorted(each.sentence for each in second)
    assert not {each.token for each in first} & {each.token for each in second}
    rate(database, ann, 5)
    consent(database, ann)
    resumed = window(database, ann)
    assert (resumed.resume_at, resumed.total, resumed.screens[0].token) == (5, 12, first[1].token)


def test_the_last_answer_counts_and_a_late_copy_of_an_earlier_one_changes_nothing(database, draft):
    study = draft(database)
    ann = join(database, open_study(database, study.id)[0].secret)
    token = window(database, ann).screens[0].token
    first, second = RaterAnswer(token, "a", [0, 0], "", 3), RaterAnswer(token, "b", [2, 1], 'a, "b"\0\ud800', 1.5)
    for sent in ([first], [first], [first, second], [first]):
        assert save_answers(database, ann, sent) == []
    [rating] = study_ratings(database, study.id).ratings
    assert (rating.scores, rating.seconds, rating.comment) == ((2, 1), 4.5, 'a, "b"\ufffd\ufffd')
    assert window(database, ann).screens[0].scores == [2, 1]
    set_excluded(database, study.id, "Panellist 1", True, "Too fast")
    for change in (update(ratings).values(comment=""), delete(ratings), delete(exclusions)):
        with pytest.raises(SortieError, match="only be added to"), database.writing() as connection:
            connection.execute(change)
    with database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(ratings)) == 2


def test_bad_answers_and_those_after_closing_store_nothing(database, draft):
    study = draft(database)
    ann, bob = (join(database, link.secret) for link in open_study(database, study.id))
    good = RaterAnswer(window(database, ann).screens[0].token, "a", [1, 1])
    for scores in ([3, 1], [1], [1, 1, 1], [True, 1], [None, 1], ["1", 1]):
        with pytest.raises(SortieError, match="scale"):
            save_answers(database, ann, [good._replace(scores=scores)])
    assert save_answers(database, bob, [good]) == [good]
    close_study(database, study.id)
    assert save_answers(database, ann, [good]) == [good] and visit(database, ann).stage == "closed"
    assert study_ratings(database, study.id).ratings == []
    assert open_study(database, study.id) == [] and save_answers(database, ann, [good]) == []


def test_links_are_stored_hashed_and_can_be_revoked_and_replaced(database, draft):
    study = draft(database)
    old = join(database, open_study(database, study.id, ["ann"])[0].secret)
    [screen] = rate(database, old, 1)
    new = Ticket(replace_link(database, study.id, "ann").secret)
    assert window(database, new).resume_at == 1
    with database.reading() as connection:
        assert new.secret not in repr([connection.execute(select(table)).all() for table in metadata.sorted_tables])
    revoke_link(database, study.id, "ann")
    for ticket in (old, new, Ticket("")):
        with pytest.raises(SortieError, match="withdrawn"):
            save_answers(database, ticket, [RaterAnswer(screen.token, "b", [0, 0])])
    assert visit(database, Ticket(add_rater(database, study.id, "cy").secret)).stage == "consent"
    assert str(progress(database, study.id)[0]) == "1 of 6 rated, started, link revoked"


def test_checks_are_marked_and_never_counted(database, draft):
    study = draft(database, checks=2)
    ann, bob = (join(database, link.secret) for link in open_study(database, study.id))
    assert len(rate(database, ann, scores=(2, 0))) == len(rate(database, bob, scores=(0, 2))) == 8
    found = study_ratings(database, study.id)
    assert (len(found.outputs), len(found.ratings)) == (6, 12)
    assert [(rater.checks_answered, rater.checks_passed) for rater in found.raters] == [(2, 2), (2, 0)]


def test_a_crowd_visitor_gets_a_balanced_quota_and_the_code_only_at_the_end(database, draft):
    study = draft(database, systems=3, tables=6, checks=1, crowd=Crowd(6))
    [link] = open_study(database, study.id)
    for unfilled in ("", "{{%PROLIFIC_PID%}}"):
        assert visit(database, join(database, link.secret, unfilled)).stage == "identify"
    visitor = join(database, link.secret, "5F3A")
    seen = rate(database, visitor, 6)
    assert window(database, visitor).completion_code is None
    seen += rate(database, Ticket(link.secret, " 5f3a"))
    assert window(database, visitor).completion_code == study.design.crowd.completion_code != ""
    outputs = [screen.sentence.split(" by ") for screen in seen if "check" not in screen.sentence]
    assert list(Counter(system for _, system in outputs).values()) == [2, 2, 2]
    assert len({table for table, _ in outputs}) == 6
    close_study(database, study.id)
    assert visit(database, visitor).stage == "finished"


def test_a_lapsed_lease_frees_seats_and_a_late_answer_cannot_overfill_one(database, draft):
    study = draft(database, raters=1, crowd=Crowd(6))
    [link] = open_study(database, study.id)
    slow = join(database, link.secret, "slow")
    assert visit(database, join(database, link.secret, "next")).stage == "full"
    let_leases_end(database)
    rate(database, slow, 2)  # nobody has asked for the seats yet
    assert visit(database, Ticket(link.secret, "next")).stage == "full"
    late = RaterAnswer(window(database, slow).screens[2].token, "late", [1, 1])
    let_leases_end(database)
    assert len(rate(database, join(database, link.secret, "next"), 1)) == 1
    assert save_answers(database, slow, [late]) == [late]
    assert [each.standing for each in progress(database, study.id)] == ["timed out", "started"]
    let_leases_end(database)
    assert visit(database, slow).stage == "rating" and len(rate(database, slow)) == 3
    assert list(counted(database, study).values()) == [1] * 6


def test_a_last_visitor_is_asked_for_what_was_left_and_one_who_timed_out_for_the_quota(database, draft):
    study = draft(database, raters=1, crowd=Crowd(4))
    [link] = open_study(database, study.id)
    rate(database, slow := join(database, link.secret, "slow"), 3)
    let_leases_end(database)
    rate(database, join(database, link.secret, "last"))
    assert [(rater.name, rater.assigned) for rater in study_ratings(database, study.id).raters] == [
        ("slow", 4),
        ("last", 3),
    ]
    assert list(map(str, progress(database, study.id))) == ["3 of 4 rated, timed out", "3 of 3 rated, finished"]
    told = methods(results(study_ratings(database, study.id)))
    assert "2 rated fewer than the quota (1 timed out and 1 finished a smaller share" in told
    assert (visit(database, slow).stage, window(database, slow).completion_code) == ("timed out", None)
    close_study(database, study.id)
    assert visit(database, slow).stage == "timed out"


def test_a_visitor_with_only_a_check_left_does_not_time_out(database, draft):
    study = draft(database, checks=1, crowd=Crowd(2))
    [link] = open_study(database, study.id)
    slow = join(database, link.secret, "slow")
    outputs = [screen for screen in window(database, slow).screens if "check" not in screen.sentence]
    save_answers(database, slow, [RaterAnswer(screen.token, "a", [1, 1]) for screen in outputs])
    let_leases_end(database)
    join(database, link.secret, "next")
    assert visit(database, slow).stage == "rating" and len(rate(database, slow)) == 1


def test_the_notes_follow_normalising_and_reach_the_results(database, orchards):
    said = {"A": "Ash had 3,000 trees.", "B": "ash had 3000 trees"}
    systems = [Written(name, {"orchards": [sentence]}) for name, sentence in said.items()]
    pool = Pool("a test", [candidate_of("orchards", orchards)])
    design = replace(PRESETS["sortie"], tables=1, practice=0)
    study = create_study(database, "Trial", draw_sample(design, pool, systems))
    [note] = study_ratings(database, study.id).notes
    assert "the same sentence" in note
    change_design(database, study.id, replace(design, normalise=False))
    found = study_ratings(database, study.id)
    assert "of A have a thousands separator" in found.notes[0] and "none was chosen" in found.selection


def test_an_excluded_visitors_seats_are_refilled_and_undoing_loses_nothing(database, draft):
    study = draft(database, raters=1, crowd=Crowd(6))
    [link] = open_study(database, study.id)
    rate(database, join(database, link.secret, "careless"))
    with pytest.raises(SortieError, match="reason"):
        set_excluded(database, study.id, "careless", True)
    for _ in range(2):
        set_excluded(database, study.id, "careless", True, "Failed the checks")
    rate(database, join(database, link.secret, "careful"))
    assert list(counted(database, study).values()) == [1] * 6
    set_excluded(database, study.id, "careless", False)
    assert list(counted(database, study).values()) == [2] * 6
    assert [entry.excluded for entry in study_ratings(database, study.id).exclusions] == [True, False]


def test_wrong_sentences_go_to_a_collection_once(database, orchards):
    said = {"A": "Ash Farm had 300 trees.", "B": "Ash Farm had 300 trees.", "C": "Dove Cote had the most trees."}
    systems = [Written(name, {"orchards": [sentence]}) for name, sentence in said.items()]
    pool = Pool("a test", [candidate_of("orchards", orchards)])
    study = create_study(database, "Trial", draw_sample(replace(PRESETS["sortie"], practice=0), pool, systems))
    outputs = study_ratings(database, study.id).outputs
    assert [
        queue_sentences(database, study, [WrongSentence(each.id, each.sentence) for each in outputs])[1:3]
        for _ in range(2)
    ] == [(2, 1), (0, 3)]
    items, _ = find_items(database, named_collection(database, "Trial: rated wrong").id, View())
    assert {item.suggestion.sentence for item in items} == set(said.values())


def test_a_deleted_draft_leaves_no_table_behind(database, draft, every_row):
    kept, gone = draft(database, "Kept", tables=2), draft(database, tables=3)
    delete_draft(database, gone.id)
    assert len(every_row(database)["tables"]) == 2
    delete_draft(database, kept.id)
    assert every_row(database)["tables"] == []
