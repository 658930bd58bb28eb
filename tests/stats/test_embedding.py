import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from scipy.spatial.distance import pdist, squareform
from support.plain_r import rscript

from asktwice.errors import InputError
from asktwice.simulation.concepts import simulate_space, triplet_indices
from asktwice.stats.crowd_kernel import loss_and_gradient
from asktwice.stats.embedding import (
    classical_mds,
    fit_triplets,
    held_out_accuracies,
    index_pairs,
    triplet_accuracy,
)
from asktwice.stats.procrustes import procrustes_r2


def choices(concepts, trials, seed=0):
    random = np.random.default_rng(seed)
    truth = simulate_space(concepts, random).to_numpy()
    rows, first_won = triplet_indices(truth, trials, random)
    return truth, np.where(first_won[:, None], rows, rows[:, [0, 2, 1]])


def plain_loss(flat, triplets):
    anchor, winner, loser = flat.reshape(-1, 3)[triplets.T]
    near, far = ((anchor - winner) ** 2).sum(axis=1), ((anchor - loser) ** 2).sum(axis=1)
    return -np.log((0.05 + far) / (0.1 + near + far)).sum() + 0.05 * (flat**2).sum()


def test_mds_matches_cmdscale():
    distances = squareform(pdist(np.random.default_rng(0).random((12, 6)), "cosine"))
    (expected,) = rscript("out(dist(cmdscale(as.matrix(d), 3)))", d=pd.DataFrame(distances))
    assert pdist(classical_mds(distances)) == pytest.approx(expected, abs=1e-9)


def test_mds_makes_no_arbitrary_choice_between_tied_axes():
    points = classical_mds(1 - np.eye(7))  # Six equal axes, of which three are asked for.
    assert pdist(points) == pytest.approx(np.full(21, np.sqrt(3 / 6)))


def test_the_loss_is_the_papers_and_the_gradient_is_its_slope():
    points, triplets = choices(8, 101)
    pairs, rows = index_pairs(triplets, 8)
    gradient = np.empty_like(points, order="C")
    loss = loss_and_gradient(points.copy(), pairs, rows, 0.05, gradient, np.empty((len(pairs), 2)))
    assert loss == pytest.approx(plain_loss(points.ravel(), triplets))
    assert gradient.ravel() == pytest.approx(
        optimize.approx_fprime(points.ravel(), plain_loss, 1e-7, triplets), abs=1e-4
    )


def test_scipy_cannot_improve_on_a_fit():
    _, triplets = choices(10, 600)
    fit = fit_triplets(triplets, 10)
    assert fit.converged
    for start in (fit.coordinates.ravel(), np.random.default_rng(1).normal(size=30)):
        assert optimize.minimize(plain_loss, start, (triplets,)).fun > fit.loss - 1e-5


def test_a_simulated_truth_is_recovered_from_any_seed_and_row_order():
    truth, triplets = choices(20, 20_000)
    fit = fit_triplets(triplets, 20)
    assert procrustes_r2(fit.coordinates, truth) > 0.95 and fit.loss < plain_loss(truth.ravel(), triplets)
    assert np.array_equal(fit.coordinates, fit_triplets(triplets[::-1], 20).coordinates)
    assert pdist(fit_triplets(triplets, 20, seed=7).coordinates) == pytest.approx(
        pdist(fit.coordinates), abs=1e-3
    )


def test_held_out_accuracy_nears_the_truths_and_does_not_leak():
    truth, triplets = choices(20, 4000)
    assert held_out_accuracies(triplets, 20).mean() == pytest.approx(
        triplet_accuracy(truth, triplets), abs=0.02
    )
    noise, _ = triplet_indices(truth, 150, np.random.default_rng(1))
    repeated = np.repeat(noise, 6, axis=0)
    assert triplet_accuracy(fit_triplets(repeated, 20).coordinates, repeated) > 0.7
    assert held_out_accuracies(repeated, 20).mean() < 0.6


@pytest.mark.parametrize("triplets", [[[0, 1, 5]], [[0, 1, -1]], [[0, 1]], []])
def test_bad_indices_never_reach_the_compiled_loop(triplets):
    with pytest.raises(InputError):
        fit_triplets(np.array(triplets), 5)
