import numpy as np
import pytest
from scipy import stats

from pipeline.comparison import binomial, fit


@pytest.mark.parametrize(
    ("k", "n", "p"), [(0, 1, 0.3), (1, 1, 0.3), (45, 1000, 0.046), (990, 1000, 0.999), (7, 20, 0.5)]
)
def test_against_scipy_where_scipy_is_right(k, n, p):
    tails = (stats.binomtest(k, n, p, alternative=side).pvalue for side in ("less", "greater"))
    assert binomial.p_value(k, n, p, 1 - p) == pytest.approx(min(1, 2 * min(tails)), rel=1e-9)
    assert binomial.interval(k, n) == pytest.approx(
        stats.binomtest(k, n).proportion_ci(), abs=1e-10
    )


@pytest.mark.parametrize("n", [2e8, 1e13])
@pytest.mark.parametrize("k", [0, 1, 10, 999, 1000])
def test_few_hits_in_many_trials_give_the_poisson_interval(k, n):
    low, high = binomial.interval(k, n)
    assert low * n == pytest.approx(stats.chi2.ppf(0.025, 2 * k) / 2 if k else 0, rel=1e-6)
    assert high * n == pytest.approx(stats.chi2.ppf(0.975, 2 * k + 2) / 2, rel=1e-6)
    assert binomial.interval(n - k, n) == (1 - high, 1 - low)


@pytest.mark.parametrize("z", [0.5, 2, 5])
@pytest.mark.parametrize("p", [0.046, 0.5, 0.99])
def test_1e13_trials_give_the_normal_test_and_interval(z, p):
    n = 1e13
    error = np.sqrt(p * (1 - p) / n)
    k = round(n * (p + z * error))
    assert binomial.p_value(k, n, p, 1 - p) == pytest.approx(2 * stats.norm.sf(z), rel=1e-3)
    assert binomial.z_score(k, n, p, 1 - p) == pytest.approx(z, rel=1e-4)
    low, high = binomial.interval(k, n)
    assert (k / n - low, high - k / n) == pytest.approx((1.96 * error,) * 2, rel=1e-3)


def test_every_interval_of_a_small_sample_is_found_and_covers():
    for n in (1, 2, 7, 60):
        low, high = binomial.interval(k := np.arange(n + 1), n)
        for p in np.linspace(0, 1, 101):
            assert stats.binom.pmf(k, n, p)[(low <= p) & (p <= high)].sum() >= 0.95


def test_extreme_chances():
    assert binomial.p_value(0, 1e13, 1e-300, 1) == 1
    assert binomial.p_value(1, 1e13, 1e-300, 1) == pytest.approx(2e-287, rel=1e-9, abs=0)
    assert binomial.p_value(1e13 - 1, 1e13, 1, 1e-20) == pytest.approx(2e-7, rel=1e-6)


def test_the_passing_range_is_exactly_what_the_test_passes():
    for n, p in ((1000, 0.046), (50, 0.97), (3, 0.5), (10, 0.0), (10, 1.0)):
        passes = binomial.p_value(np.arange(n + 1), n, p, 1 - p) >= 0.001
        assert list(binomial.passing(n, p, 1 - p, 0.001)) == np.flatnonzero(passes).tolist()


def test_the_detectable_error_is_caught_nine_times_in_ten():
    n, p, rng = 10_000, 0.046, np.random.default_rng(0)
    error = binomial.detectable(n, p, 1 - p, 0.001)
    samples = (rng.binomial(n, p + sign * error, 4000) for sign in (1, -1))
    caught = [(binomial.p_value(hits, n, p, 1 - p) < 0.001).mean() for hits in samples]
    assert min(caught) == pytest.approx(0.9, abs=4 * np.sqrt(0.09 / 4000))


def test_the_g_test_against_scipy():
    hits, chances = np.array([480, 330, 190]), np.array([0.5, 0.3, 0.2])
    theirs = stats.power_divergence(hits, 1000 * chances, lambda_="log-likelihood").pvalue
    assert fit.p_value(hits, chances) == pytest.approx(theirs)


def test_cells_are_large_enough_and_not_too_many():
    for total in (1e3, 1e6, 1e13):
        expected = total * stats.geom.pmf(np.arange(50_000), 0.001)
        cells = np.add.reduceat(expected, fit.pooled(expected))
        assert 1 < len(cells) <= 300
        assert cells.min() >= 100


def test_an_impossible_value_fails_however_few_the_trials():
    assert fit.p_value(np.array([1, 1]), np.array([0.0, 1.0])) == 0


def summed_fisher(k, n, other, m):
    """Twice the smaller hypergeometric tail, summed from the ratios of neighbouring terms."""
    hits, reach = k + other, 50 + int(30 * min(k + other, n, m) ** 0.5)
    x = np.arange(max(k - reach, hits - m, 0), min(k + reach, hits, n) + 1, dtype=float)
    ratios = (hits - x[:-1]) * (n - x[:-1]) / (x[1:] * (m - hits + x[1:]))
    logs = np.append(0, np.log(ratios).cumsum())
    terms = np.exp(logs - logs.max())
    return min(1, 2 * min(terms[x <= k].sum(), terms[x >= k].sum()) / terms.sum())


@pytest.mark.parametrize(
    ("k", "n", "other", "m"),
    [
        (250_063_246, 5e8, 2.5e8, 5e8),
        (250_063_246, 5e8 + 1, 2.5e8, 5e8),
        (2.5e8, 5e8 + 1, 250_063_246, 5e8),
        (460_270_000, 1e10, 46_060_000, 1e9),
        (570, 1000, 5e12, 1e13),
        (5e12, 1e13, 430, 1000),
        (12, 1e13, 0, 1e13),
        (1e13 - 3, 1e13, 1e12 - 9, 1e12),
        (3, 3, 5e9, 1e10),
        (1, 1, 0, 1e10),
        (0, 1e10, 0, 1e10),
    ],
)
def test_fishers_test_keeps_its_power_at_any_size(k, n, other, m):
    expected = summed_fisher(k, n, other, m)
    assert binomial.p_value_of_two(k, n, other, m) == pytest.approx(expected, rel=1e-3, abs=0)
