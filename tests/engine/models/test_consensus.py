import pytest

from engine.models.describers.joined import consensus

SAMPLES = ["Ash won the most games.", "Elm won the most games.", "Ash won the cup twice.", "Rain fell all day long."]


def test_wording_that_more_samples_share_scores_higher():
    common, rare, foreign = consensus(["Oak won the most games.", SAMPLES[-1], "Bees hum in the sun."], SAMPLES)
    assert 1 > common > rare > foreign > 0


def test_a_sentence_that_every_sample_is_scores_one_whatever_its_case():
    assert consensus(["ASH won the most games"], SAMPLES[:1] * 3) == [pytest.approx(1)]


def test_a_scrap_of_the_common_wording_does_not_win():
    whole, scrap, empty = consensus([SAMPLES[0], "won the most", ""], SAMPLES)
    assert whole > scrap > empty
