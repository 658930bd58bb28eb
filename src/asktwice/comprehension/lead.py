"""The rule that picks the lead test, which is the test that the report goes by. It never looks at an effect.

A mixed model leads where items and respondents are both random samples: among people, and for a condition that
varies between models. When particular models are compared, items are the only sample. A mixed model then gives too
many false positives in some designs, so a permutation test over items leads. A model is not a member of a sample of
people, so its difference from the people's mean is tested by a bootstrap.
"""

from collections.abc import Sequence

import numpy as np

from asktwice.stats.cells import Cells, blocks_for
from asktwice.stats.r_bridge import emmeans_available

MIXED, PERMUTATION, BOOTSTRAP = "mixed model", "permutation", "bootstrap"
_FEWEST_SAMPLED = 8
_MOST_CELLS, _MOST_ROWS = 12, 20_000  # Beyond these a fit takes many seconds.


def why_no_mixed_model(cells: Cells, variables: Sequence[str]) -> str:
    """Why these data cannot support the mixed model, so that a permutation test leads; or "" if they can."""
    unit = cells.clusters[0]
    if min(cells.count(name) for name in cells.clusters) < _FEWEST_SAMPLED:
        return f"there are fewer than {_FEWEST_SAMPLED} respondents, or items or sets"
    place, possible = cells.combined(variables), np.prod([cells.count(name) for name in variables])
    if place.max() + 1 < possible:
        return "some combinations of the variables do not occur"
    if possible > _MOST_CELLS or len(place) > _MOST_ROWS:
        return "the design is too large to fit quickly"
    if np.any(cells.hits % 1):
        return "the numbers of repetitions differ"
    if cells.near_a_bound(variables):
        return "a cell of the design is at or near 0% or 100%"
    for name in variables:
        within = any(unit in block for block in blocks_for(cells, (name,)))
        if within and not cells.varies(name, cells.labels[unit]).all():
            return "some items or sets lack a level that the others have"
    return "" if emmeans_available() else "R with lme4 and emmeans was not found"
