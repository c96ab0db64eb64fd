import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import permutation_test
from statsmodels.stats.multitest import multipletests

from benchmarks.studies import simulate
from engine.metrics import resampling
from engine.metrics.agreement import count_matrix
from engine.metrics.analysis import Scale, analyse, compare
from engine.metrics.resampling import holm, paired_p_values

SCALE = Scale(("0", "1", "2"), (0, 1, 2))


def scipy_p(differences):
    return permutation_test([differences], np.mean, permutation_type="samples", n_resamples=2**16).pvalue


@settings(deadline=None, max_examples=30)
@given(st.lists(st.integers(-6, 6), min_size=2, max_size=8))
def test_few_tables_give_the_exact_p(quarters):
    differences = np.array(quarters) / 4
    assert paired_p_values(differences[:, None])[0] == pytest.approx(scipy_p(differences))


def test_many_tables_come_close_to_the_exact_p():
    differences = np.random.default_rng(1).normal(0.3, 1, (15, 2))
    assert paired_p_values(differences) == pytest.approx([scipy_p(column) for column in differences.T], abs=0.015)


@settings(deadline=None, max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=10))
def test_holm_is_that_of_statsmodels(p_values):
    assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_a_pair_is_compared_only_on_its_common_tables():
    means = np.array([[2, 1, np.nan]] * 7 + [[0, np.nan, np.nan], [np.nan, np.nan, 2]])
    tested, *untested = compare(means, "abc")
    assert (tested.tables, tested.difference.value, tested.better) == (7, 1, "a")
    assert (tested.first_mean, tested.second_mean) == (2, 1)
    assert tested.p == tested.p_holm == 2 / 2**7
    assert [(each.p, bool(each.difference.reason)) for each in untested] == [(None, True)] * 2


@pytest.mark.parametrize(("tables", "missing"), [(12, 0), (40, 0.4)])
def test_alike_systems_differ_one_time_in_twenty_and_intervals_cover(tables, missing):
    rates = simulate(studies=400, tables=tables, missing=missing)
    assert 0.02 <= rates["significant"] <= 0.08
    assert rates["significant if ratings were independent"] > 0.12
    assert all(0.91 <= rates[f"{figure} covered"] <= 0.985 for figure in ("mean", "kappa", "difference"))


def test_a_real_difference_is_found():
    assert simulate(studies=40, tables=100, gap=0.5)["significant"] > 0.8


@pytest.mark.parametrize(
    ("items", "mean_reason", "kappa_reason"),
    [
        ([[0, 1], [2, 2], [1, 1], [0, 0]], resampling.TOO_FEW_TABLES, resampling.TOO_FEW_SHARED),
        ([[0, 1], [2, 2], [1, 1], [0, 0], [1], [2]], "", resampling.TOO_FEW_SHARED),
        ([[0, 2]] * 9, resampling.NO_SPREAD, resampling.NO_SPREAD),
        ([[2, 2]] * 9 + [[1, 2]], "", resampling.UNSTABLE),
    ],
)
def test_an_interval_that_would_mislead_is_withheld(items, mean_reason, kappa_reason):
    found = analyse(count_matrix(items, range(3)), [(str(at), "") for at in range(len(items))], SCALE).overall
    assert (found.mean.reason, found.kappa.reason) == (mean_reason, kappa_reason)
    assert found.kappa.value is not None and found.kappa.interval is None


def test_copies_of_a_table_s_items_do_not_narrow_its_interval():
    items = np.random.default_rng(0).integers(3, size=(30, 3)).tolist()

    def interval(systems):
        names = [(str(at), system) for system in systems for at in range(30)]
        return analyse(count_matrix(items * len(systems), range(3)), names, SCALE).overall.mean.interval

    assert interval("abcd") == pytest.approx(interval("a"))


def test_kappa_s_interval_stays_above_minus_one():
    items = [[0, 1]] * 3 + [[1, 1]] * 3 + [[1]] * 2 + [[0]]
    found = analyse(count_matrix(items, range(3)), [(str(at), "") for at in range(len(items))], SCALE).overall.kappa
    assert found.interval[0] == -1 < found.value
