"""Crowd-kernel fits, ours or cblearn's: triplets.py SIDE DATA.npy FITS [bootstrap].

Both sides fit the same rows after one untimed warm-up, and are scored by the same unpenalised loss.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist, squareform

side, path, fits, bootstrap = sys.argv[1], sys.argv[2], int(sys.argv[3]), len(sys.argv) > 4
data = np.load(path)  # anchor, winner, loser, person
concepts, people = int(data[:, :3].max()) + 1, int(data[:, 3].max()) + 1


def rows(number: int) -> np.ndarray:
    if not bootstrap:
        return data[:, :3]
    times = np.bincount(np.random.default_rng(number).integers(people, size=people - 1), minlength=people)
    return np.repeat(data[:, :3], times[data[:, 3]], axis=0)


def loss(distances: np.ndarray, triplets: np.ndarray) -> float:
    near, far = (0.05 + distances[triplets[:, 0], triplets[:, k]] ** 2 for k in (1, 2))
    return float(-np.log(far / (near + far)).sum())


def theirs() -> Callable[[int], list[np.ndarray]]:
    from cblearn.embedding import CKL

    def fit(number: int) -> np.ndarray:
        model = CKL(n_components=3, mu=0.05, random_state=number).fit(rows(number), n_objects=concepts)
        return squareform(pdist(model.embedding_))

    return lambda count: [fit(number) for number in range(count)]


def ours() -> Callable[[int], list[np.ndarray]]:
    from asktwice.concepts.encoded import Encoded
    from asktwice.concepts.uncertainty import distances_of
    from asktwice.stats.embedding import fit_triplets
    from asktwice.stats.resampling import run_draws

    def fit(number: int) -> np.ndarray:
        found = fit_triplets(rows(number), concepts, starts=1, penalty=0, tolerance=1e-6, seed=number)
        return squareform(pdist(found.coordinates))

    def refits(count: int) -> list[np.ndarray]:
        """As the product does it: penalised, from the full fit and two fresh starts."""
        start, names = fit_triplets(data[:, :3], concepts).coordinates, ("",) * concepts

        def refit(number: int) -> np.ndarray:
            drawn = Encoded("triplets", names, rows(number), np.empty(0), "people", np.empty(0))
            return distances_of(drawn, np.random.default_rng(number), start)

        return run_draws(refit, count)

    return refits if bootstrap else lambda count: [fit(number) for number in range(count)]


work = ours() if side == "ours" else theirs()
work(1)
began = time.perf_counter()
fitted = work(fits)
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "quality": np.mean([loss(d, rows(i)) for i, d in enumerate(fitted)])}))
