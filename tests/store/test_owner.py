from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from engine import SortieError
from store import people
from store.database import now
from store.people import has_password, hash_password, is_logged_in, is_password, log_in, log_out, set_password

PASSWORD = "café au lait, twice"


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock, and moves it on."""
    moments = [now()]
    monkeypatch.setattr(people, "now", lambda: moments[-1])
    return lambda **time: moments.append(moments[-1] + timedelta(**time))


@pytest.fixture
def database(store, monkeypatch, wait):
    monkeypatch.setattr(people, "_COSTS", (16, 8, 1))
    assert not has_password(store._database)
    set_password(store._database, PASSWORD)
    return store._database


def outcome(database, password, source="here"):
    try:
        return is_logged_in(database, log_in(database, password, source))
    except SortieError as error:
        return error.message.partition("Try again in ")[2].rstrip(".") or False


def test_a_hash_is_salted_and_fits_its_password_however_accents_are_typed():
    stored = hash_password(PASSWORD)
    assert stored != hash_password(PASSWORD)
    assert is_password("cafe\u0301 au lait, twice", stored) and not is_password(PASSWORD.upper(), stored)
    with pytest.raises(SortieError, match="newer Sortie"):
        is_password(PASSWORD, "other$1$2")


def test_a_short_password_changes_nothing(database):
    for password in ("nine long", " " * 20):
        with pytest.raises(SortieError, match="at least 10"):
            set_password(database, password)
    assert outcome(database, PASSWORD) is True


def test_a_login_ends_with_logging_out_with_age_and_with_a_new_password(database, wait):
    left, old = log_in(database, PASSWORD), log_in(database, PASSWORD)
    log_out(database, left)
    wait(days=13)
    assert (is_logged_in(database, left), is_logged_in(database, old)) == (False, True)
    recent = log_in(database, PASSWORD)
    wait(days=2)
    assert (is_logged_in(database, old), is_logged_in(database, recent)) == (False, True)
    set_password(database, "another password")
    assert (is_logged_in(database, recent), outcome(database, PASSWORD)) == (False, False)


def test_wrong_guesses_slow_their_own_address_for_a_minute_at_most(database, wait):
    assert [outcome(database, "wrong") for _ in range(5)] == [False] * 5
    for seconds in (5, 10, 20, 40, 60, 60):
        assert outcome(database, PASSWORD) == f"{seconds} seconds"
        assert outcome(database, PASSWORD, "elsewhere") is True
        wait(seconds=seconds)
        assert outcome(database, "wrong") is False
    wait(seconds=60)
    assert [outcome(database, guess) for guess in (PASSWORD, "wrong", "wrong")] == [True, False, False]


def test_guesses_from_many_addresses_slow_everyone_a_little(database, wait):
    assert {outcome(database, "wrong", str(source)) for source in range(100)} == {False}
    assert outcome(database, "wrong", "new") == "5 seconds"
    wait(seconds=5)
    assert outcome(database, PASSWORD) is True


def test_guesses_made_at_once_are_all_counted(database):
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda _: outcome(database, "wrong"), range(12))).count(False) == 5
