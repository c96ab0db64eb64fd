"""A stored study's whole report, against reading its ratings and computing kappa 1,000 times with statsmodels.

python -m benchmarks.studies.report [--tables N]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

from statsmodels.stats.inter_rater import fleiss_kappa

from benchmarks.studies.scripted_ratings import scripted_study
from engine.metrics.agreement import count_matrix
from engine.studies.ratings import StudyRatings
from engine.studies.report.export import export_files, zipped
from engine.studies.results import results
from engine.studies.sample import Sample, StudyItem
from engine.tables.assembly.sheets import table_from_rows
from engine.tables.table import Table
from store.database import Database
from store.studies.lifecycle import create_study, open_study
from store.studies.results import study_ratings
from store.studies.visits import RaterAnswer, Ticket, consent, save_answers, window

_ROUNDS = 7


def store_study(database: Database, scripted: StudyRatings) -> int:
    """Each rater gives their scripted ratings through their own link. Returns the study's id."""
    items = [
        StudyItem("output", each.table, _table(each.table), each.sentence, each.status, each.system)
        for each in scripted.outputs
    ]
    design = replace(scripted.design, practice=0, normalise=False)
    study = create_study(database, scripted.name, Sample(design, scripted.systems, items, "a script", design.tables))
    sentences = {output.id: output.sentence for output in scripted.outputs}
    given = {(rating.rater, sentences[rating.output]): rating for rating in scripted.ratings}
    for name, secret in open_study(database, study.id, [rater.name for rater in scripted.raters]):
        ticket = Ticket(secret)
        consent(database, ticket)
        while unrated := [screen for screen in window(database, ticket).screens if screen.scores is None]:
            ratings = [(screen.token, given[name or "", screen.sentence]) for screen in unrated]
            answers = [RaterAnswer(token, token, each.scores, each.comment, each.seconds) for token, each in ratings]
            save_answers(database, ticket, answers)
    return study.id


def _table(name: str) -> Table:
    return table_from_rows(["Name", "Size"], [[name, "1"], ["Other", "2"]], name)


def report(database: Database, study_id: int) -> None:
    zipped(export_files(results(study_ratings(database, study_id))))


def baseline(database: Database, study_id: int) -> None:
    """One criterion's counts are made once, and no resample is drawn."""
    study, scores = study_ratings(database, study_id), dict[int, list[int]]()
    for rating in study.ratings:
        scores.setdefault(rating.output, []).append(rating.scores[0])
    counts = count_matrix(scores.values(), study.design.criteria[0].scores)
    for _ in range(1_000):
        fleiss_kappa(counts)


def _seconds(job: Callable[[Database, int], None], database: Database, study_id: int) -> float:
    start = time.perf_counter()
    job(database, study_id)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    scripted = scripted_study(parser.parse_args().tables, qualities=(0, 0, 0.2, 0.4, 0.8), raters=6)
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder) / "study.db")
        study_id = store_study(database, scripted)
        print(results(study_ratings(database, study_id)).counts)
        rounds = [[_seconds(job, database, study_id) for job in (report, baseline)] for _ in range(_ROUNDS)]
        database.engine.dispose()
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"Medians of {_ROUNDS} rounds: the report, read and zipped, {ours:.2f} s; the baseline {theirs:.2f} s")
    print(f"The report takes {ours / theirs:.2f} times as long; the target is 3")


if __name__ == "__main__":
    main()
