"""The normal generator, against NumPy's bits, NumPy's functions and the normal law."""

import numpy as np
import pytest
from scipy import stats

from mld.engines import words as ziggurat
from mld.engines.noise import Noise
from mld.engines.words import DEPTH, LANES, ROUND, SLOTS

LAYERS = np.isfinite(ziggurat._SLOT_WIDTHS).sum()
WIDTHS = ziggurat._SLOT_WIDTHS[:LAYERS]


def stream(seed=0, *spawn_key):
    return Noise(np.random.SeedSequence(seed, spawn_key=spawn_key))


def numpy_words(state, count):
    reference = np.random.SFC64(0)
    reference.state = reference.state | {"state": {"state": np.array(state)}}
    return reference.random_raw(count)


def rectangles_density(x):
    """Of a draw, without the slots that have no rectangle."""
    return (np.abs(x) < WIDTHS) @ (0.5 / WIDTHS) / SLOTS


def assert_independent(*samples):
    """No two of the standard normal samples are correlated, nor are their squares."""
    z = np.array(samples)
    features = np.vstack([z, (z**2 - 1) / np.sqrt(2)])
    owner = np.tile(np.arange(len(z)), 2)
    scores = (features @ features.T)[owner[:, None] < owner] / np.sqrt(z.shape[1])
    assert np.abs(scores).max() < stats.norm.isf(1e-4 / scores.size)
    assert np.sum(scores**2) < stats.chi2.isf(1e-4, scores.size)


def test_draws_are_numpys_words_placed_in_their_rectangles():
    noise, rounds = stream(), 500
    lanes, counter = noise.words[: 3 * LANES].reshape(3, LANES).T, noise.words[3 * LANES]
    words = np.transpose([numpy_words([*lane, counter], rounds * DEPTH) for lane in lanes]).ravel()
    expected = ((words >> 12) / 2**51 - 1) * ziggurat._SLOT_WIDTHS[words % SLOTS]
    draws, placed = noise.normal(rounds * ROUND), np.isfinite(expected)
    np.testing.assert_array_equal(draws[placed], expected[placed])
    assert 20 < (~placed).sum() < 120
    assert np.isfinite(draws).all()


def test_the_remainder_has_an_sfc64_of_its_own():
    words = stream().words
    expected = 1 - (numpy_words(words[-4:], 50) >> 12) / 2**52
    np.testing.assert_array_equal([ziggurat.spare_uniform(words) for _ in range(50)], expected)


def test_the_rectangles_fill_the_normal_density_up_to_their_corners():
    corners = [rectangles_density(width * (1 - 1e-15)) for width in WIDTHS]
    np.testing.assert_allclose(corners, stats.norm.pdf(WIDTHS), rtol=1e-12)


def test_the_remainder_is_the_normal_law_less_the_rectangles():
    words = stream().words
    draws = np.array([ziggurat._remainder(words) for _ in range(400_000)])

    def within(x):
        covered = np.minimum(x[:, None] / WIDTHS, 1).sum(axis=1) / SLOTS
        return (2 * stats.norm.cdf(x) - 1 - covered) * SLOTS / (SLOTS - LAYERS)

    # Halves of the gaps between corners show the shape within a gap; the tail is cut finely too.
    corners = np.r_[0, WIDTHS[::-1]]
    middles, tail = (corners[1:] + corners[:-1]) / 2, WIDTHS[0] + np.array([0.1, 0.3, 0.6, 1, 1.5])
    edges = np.sort(np.r_[corners, middles, tail, 40])
    counts, shares = np.histogram(np.abs(draws), edges)[0], np.diff(within(edges))
    assert stats.chisquare(counts, len(draws) * shares / shares.sum()).pvalue > 1e-3
    ends = np.r_[:4, -8:0]
    low, high = stats.binom.interval(0.9999, len(draws), shares[ends])
    assert ((low <= counts[ends]) & (counts[ends] <= high)).all()
    assert stats.binomtest(int((draws > 0).sum()), len(draws)).pvalue > 1e-3


def test_distribution_and_moments():
    z = stream().normal(1_000_000)
    assert stats.kstest(z, "norm").pvalue > 1e-3
    for power, mean, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs(np.mean(z**power) - mean) < 4 * np.sqrt(variance / z.size)


def test_counts_in_both_tails():
    noise, calls, size = stream(), 1000, 2**17
    tails = np.concatenate([(z := noise.normal(size))[np.abs(z) > 3] for _ in range(calls)])
    for sigmas in (3, 4, 5):
        low, high = stats.binom.interval(0.9999, calls * size, stats.norm.sf(sigmas))
        assert low <= np.sum(tails > sigmas) <= high
        assert low <= np.sum(tails < -sigmas) <= high


def test_lanes_are_independent():
    assert_independent(*stream().normal((40_000, LANES)).T)


def test_the_words_of_a_lane_are_independent():
    assert_independent(*stream().normal((10_000, DEPTH, LANES)).swapaxes(0, 1).reshape(DEPTH, -1))


@pytest.mark.parametrize("size", [1, 37, ROUND, ROUND + 1])
def test_successive_calls_are_independent(size):
    noise = stream()
    calls = np.array([noise.normal(size) for _ in range(20_000)])
    assert_independent(*(calls[lag::4].ravel() for lag in range(4)))


@pytest.mark.parametrize(("count", "size"), [(2000, ROUND), (1, 500_000)])
def test_blocks_and_seeds_are_independent_from_the_first_draw(count, size):
    keys = [lambda k: (0, k, 0), lambda k: (0, k, 1), lambda k: (1, k, 0), lambda k: (k + 2,)]
    assert_independent(
        *(np.concatenate([stream(*key(k)).normal(size) for k in range(count)]) for key in keys)
    )


def test_generator_is_a_separate_reproducible_stream():
    noise = stream()
    other = noise.generator.standard_normal(100_000)
    draws = noise.normal(100_000)
    assert_independent(other, draws)
    np.testing.assert_array_equal(draws, stream().normal(100_000))
    np.testing.assert_array_equal(other, stream().generator.standard_normal(100_000))
    assert noise.generator.random() != noise.generator.random()


@pytest.mark.parametrize("shape", [(), 0, 1, 3, ROUND - 1, ROUND + 1, (0, 4), (33, 7), (3, 5, 11)])
def test_any_shape_takes_the_start_of_the_stream(shape):
    z = stream().normal(shape)
    assert z.shape == np.empty(shape).shape
    np.testing.assert_array_equal(z.ravel(), stream().normal(3 * ROUND)[: z.size])


def test_tallies_are_hypergeometric_and_independent_between_columns():
    counts, size = [5, 0, 2, 3], 4
    tallies = stream().tally(np.repeat(np.arange(4), counts), size, (4, 200_000)).astype(int)
    kinds, which, seen = np.unique(tallies.T, axis=0, return_inverse=True, return_counts=True)
    expected = stats.multivariate_hypergeom.pmf(kinds, counts, size) * len(which)
    assert stats.chisquare(seen, expected).pvalue > 1e-3
    pairs = stats.contingency.crosstab(which[::2], which[1::2]).count
    assert stats.chi2_contingency(pairs).pvalue > 1e-3


def test_uniform_draws_are_numpys_words():
    noise = stream()
    lanes, counter = noise.words[: 3 * LANES].reshape(3, LANES).T, noise.words[3 * LANES]
    words = np.transpose([numpy_words([*lane, counter], 3 * DEPTH) for lane in lanes]).ravel()
    np.testing.assert_array_equal(noise.uniform((3, 100)).ravel(), 1 - (words[:300] >> 12) / 2**52)


@pytest.mark.parametrize("each", [False, True])
def test_gamma_draws_have_their_law(each):
    shapes, size = np.array([[1], [1.01], [2.5], [40], [1e9]]), (5, 400_000)
    draws = stream().gamma(np.broadcast_to(shapes, size) if each else shapes, size)
    for masses in stats.gamma.cdf(draws, shapes):
        counts = np.histogram(masses, np.r_[0, 1e-4, 1e-3, 0.01:0.99:30j, 0.999, 0.9999, 1])
        assert stats.chisquare(counts[0], np.diff(counts[1]) * size[1]).pvalue > 1e-3
    with pytest.raises(ValueError, match="at least 1"):
        stream().gamma(shapes / 2, size)


@pytest.mark.parametrize(
    ("held", "size"),
    [
        ([1, 1], 1),
        ([5, 0, 2, 3, 0], 4),
        ([900, 1, 99], 990),
        ([8190, 270, 30_000], 19_230),
        ([3, 10**6, 10**5], 20),
        ([10**8, 5 * 10**8, 10**3], 10**5),
    ],
)
def test_large_batches_are_hypergeometric(held, size):
    draws = stream().hypergeometric(np.array(held, float), size, (len(held), 100_000))
    assert (draws.sum(axis=0) == size).all()
    for own, counts in zip(held, draws, strict=True):
        law = stats.hypergeom(sum(held), own, size)
        values = np.arange(counts.min(), counts.max() + 1)
        seen, expected = np.bincount((counts - values[0]).astype(int)), np.exp(law.logpmf(values))
        expected *= len(counts)
        assert expected.min() > 1e-5  # there are about 30 such ends in all
        assert expected.sum() > len(counts) - 20
        common = expected > 5
        gaps = (seen - expected)[common] ** 2 / expected[common]
        assert gaps.sum() < stats.chi2.isf(1e-4, len(gaps))
