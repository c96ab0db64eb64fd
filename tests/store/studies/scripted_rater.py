"""A process that rates as a careless browser would. Its ratings are test data."""

import zlib
from datetime import timedelta
from itertools import count
from random import Random

from sqlalchemy import update

from store.database import Database, now
from store.database.schema import raters
from store.people import new_secret
from store.studies.visits import RaterAnswer, Ticket, consent, save_answers, visit, window


def final_scores(sentence):
    return [zlib.crc32(sentence.encode()) % 3, len(sentence) % 3]


def rate(database, ticket, random, chance_of_leaving):
    """Returns whether it got to the end."""
    while visit(database, ticket).stage == "rating":
        unrated = [screen for screen in window(database, ticket).screens if screen.scores is None]
        if not unrated or random.random() < chance_of_leaving:
            return not unrated
        answers = []
        for screen in unrated[: random.randint(1, 3 * len(unrated))]:
            if random.random() < 0.1:  # a slip, which is then put right
                answers.append(RaterAnswer(screen.token, new_secret(), [2, 2]))
            answers.append(RaterAnswer(screen.token, new_secret(), final_scores(screen.sentence), "", 1.0))
        save_answers(database, ticket, answers)
        if random.random() < 0.3:
            save_answers(database, ticket, answers[: random.randint(1, len(answers))])
    return False


def panellist(database, secret, random):
    consent(database, Ticket(secret))
    while not rate(database, Ticket(secret), random, 0.05):
        database.engine.dispose()


def crowd(database, secret, random, name):
    """Visitors one after another, until there is no room. Some leave for good, and some return after their lease."""
    for number in count():
        ticket = Ticket(secret, f"{name}-{number}")
        consent(database, ticket)
        if visit(database, ticket).stage == "full":
            return
        while not rate(database, ticket, random, 0.1):
            with database.writing() as connection:
                ended = update(raters).where(raters.c.name == ticket.participant)
                connection.execute(ended.values(lease_until=now() - timedelta(seconds=1)))
            if random.random() < 0.7:
                break


def take_part(location, kind, secret, name):
    if kind == "panel":
        panellist(Database(location), secret, Random(name))
    else:
        crowd(Database(location), secret, Random(name), name)
