import pytest

from engine import SortieError
from store.people import add_annotator, all_annotators, link_holder, renew_link, revoke_link
from store.workbench.answers import save_answer
from store.workbench.queue import claim


def test_revoking_stops_the_link_frees_the_item_and_keeps_the_work(database, collect, orchards):
    collection, (name, secret) = collect(2), add_annotator(database, "  Ann   Lee ")
    assert (name, link_holder(database, secret), link_holder(database, secret[:-1])) == ("Ann Lee", name, None)
    first = claim(database, collection, name)
    save_answer(database, first, orchards, first.item.suggestion.annotation)
    held = claim(database, collection, name)
    assert claim(database, collection, "bob") is None
    assert [person.standing for person in all_annotators(database)] == ["link works · 1 answered · 1 in hand"]

    assert revoke_link(database, "ANN LEE") == name
    assert (link_holder(database, secret), link_holder(database, "")) == (None, None)
    assert claim(database, collection, "bob").item.id == held.item.id
    assert [person.standing for person in all_annotators(database)] == ["link revoked · 1 answered · 0 in hand"]


def test_a_new_link_replaces_the_old_one_of_that_person_only(database):
    secrets = [add_annotator(database, "ann")[1], add_annotator(database, "bob")[1], renew_link(database, "Ann")[1]]
    assert [link_holder(database, secret) for secret in secrets] == [None, "bob", "ann"]
    with pytest.raises(SortieError, match="no annotator “cy”"):
        renew_link(database, "cy")


def test_a_name_is_one_persons_alone(database):
    add_annotator(database, "Éva")
    for name in ("ÉVA", "e\u0301va", "Év\u200ba", "Owner", "ａdjudicator", "", " \u200b", "a" * 61, "a\x1b[2J"):
        with pytest.raises(SortieError):
            add_annotator(database, name)
    assert [person.name for person in all_annotators(database)] == ["Éva"]


def test_the_author_of_earlier_answers_keeps_their_spelling(database, collect, orchards):
    held = claim(database, collect(1), "Ann")
    save_answer(database, held, orchards, held.item.suggestion.annotation)
    assert add_annotator(database, "ann")[0] == "Ann"
