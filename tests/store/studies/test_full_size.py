from collections import Counter

import pytest
from sqlalchemy import func, select

from engine.studies.design import Crowd
from store.database.schema import ratings
from store.studies.managing import open_study, progress
from store.studies.results import study_ratings
from tests.store.studies.scripted_rater import final_scores, take_part


@pytest.mark.parametrize("kind", ["panel", "crowd"])
def test_concurrent_raters_who_drop_out_and_submit_twice_leave_exactly_the_ratings_asked_for(
    database, draft, start, kind
):
    tables = 300 if database.is_sqlite else 30
    study = draft(database, systems=5, tables=tables, raters=6, checks=3, crowd=Crowd(50) if kind == "crowd" else None)
    secrets = [link.secret for link in open_study(database, study.id)]
    # One panel member has two devices going at once.
    secrets = [*secrets, secrets[0]] if kind == "panel" else secrets * 6
    processes = [start(take_part, kind, secret, f"p{at}") for at, secret in enumerate(secrets)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(secrets)

    found = study_ratings(database, study.id)
    shown = {output.id: output.shown for output in found.outputs}
    assert len(found.ratings) == tables * 5 * 6
    assert Counter(rating.output for rating in found.ratings) == dict.fromkeys(shown, 6)
    assert all(list(rating.scores) == final_scores(shown[rating.output]) for rating in found.ratings)
    with database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(ratings)) > len(found.ratings) * 1.05
    if kind == "crowd":
        people = progress(database, study.id)
        assert max(person.rated for person in people) == 50
        assert len(people) > study.workload.people
