"""The standard error of people's features against their ratings: agreement.py SIDE CATEGORY DRAWS.

Both sides take the reports' rho, between pooled ratings and features, and allow for new concepts, raters and features.
`ours` adds half-samples to the dyadic variance. `loop` is the field's two-factor bootstrap (Schütt et al., 2023).
rsatoolbox has no function for this rho, so that side is a lean loop over its samplers, `compare` and `Result`.
"""

import json
import sys
import time

import numpy as np
from scipy.spatial.distance import pdist

from asktwice.concepts.comparisons import ConceptOrder, Correlations, SourcePair, shared_concepts
from asktwice.concepts.dissimilarities import dissimilarities
from asktwice.papers.leuven.readers import leuven_judgements

side, category, draws = sys.argv[1], sys.argv[2], int(sys.argv[3])
features, ratings = leuven_judgements([category])[category][:2]


def ours(count: int) -> float:
    pair = dissimilarities(features), dissimilarities(ratings)
    one = SourcePair(*pair, shared_concepts(*pair))
    return float(Correlations(ConceptOrder(pair, {}), [one], count, seed=0).spread([one]).error[0, 0])


def loop(count: int) -> float:
    from rsatoolbox.inference import Result, bootstrap_sample_pattern
    from rsatoolbox.model import ModelFixed
    from rsatoolbox.rdm import RDMs, compare

    np.random.seed(0)
    table = ratings.table.assign(rank=-ratings.table["rating"].rank())
    raters = RDMs(table["rank"].to_numpy().reshape(table["rater"].nunique(), -1))
    has = features.table.to_numpy() > 0
    has = has[:, has.any(axis=0)].astype(float)

    def both(rated: RDMs, columns: np.ndarray) -> RDMs:
        return RDMs(np.array([pdist(columns, "cosine").round(12), np.nanmean(rated.get_vectors(), axis=0)]))

    def rho(two: RDMs) -> float:
        return compare(*two.get_vectors()[:, None], method="spearman").item()

    whole, found = both(raters, has), []
    for _ in range(count):
        people, columns = (np.random.randint(size, size=size - 1) for size in (raters.n_rdm, has.shape[1]))
        drawn = both(raters.subsample("index", people), has[:, columns])
        twice, concepts = bootstrap_sample_pattern(drawn)
        found.append([rho(twice), rho(drawn), rho(whole.subsample_pattern("index", concepts))])
    variances = np.var(found, axis=0, ddof=1).reshape(3, 1, 1)
    # A draw of k - 1 raters needs no correction for their number, which a huge n_rdm turns off.
    model, evaluations = ModelFixed("features", whole[0]), np.array(found)[:, None]
    result = Result(
        model, evaluations, "spearman", "dual_bootstrap", [np.nan] * 2, variances, 1, None, 10**9, len(has)
    )
    return float(result.get_sem()[0])


work = {"ours": ours, "loop": loop}[side]
work(3)
began = time.process_time()
error = work(draws)
print(json.dumps({"seconds": time.process_time() - began, "quality": error}))
