"""A test of whether choices hold any structure, beyond a preference for a position or a liking for words."""

import numpy as np
from scipy import special
from scipy.spatial.distance import pdist, squareform

from asktwice.stats.choice_model import ChoiceFit, Choices, Hyperparameters, fit_choices
from asktwice.stats.choice_selection import FOLDS, scored_folds

_DIMENSIONS, _PENALTY = 6, 1.0  # These are fixed, since choosing the best of several would favour chance.
_BIAS_ONLY = Hyperparameters(
    1, 100.0, position=True, liking=True
)  # Its penalty keeps every concept at the origin.


def structure_p(choices: Choices, random: np.random.Generator) -> float:
    """The one-sided p of a cross-validated score test of whether choices depend on similarity at all.

    It asks whether the pairs chosen in held-out trials are closer than those that response bias alone would pick.
    Accuracy could not show that, because a bias predicts choices well by itself. Questions are the independent
    units. Any two folds each help to predict the other, so they enter the sum twice, which doubles its variance.
    """
    questions = int(choices.questions.max()) + 1
    fold = random.permutation(questions)[choices.questions] % FOLDS
    setting = Hyperparameters(min(_DIMENSIONS, choices.concepts - 1), _PENALTY, position=True, liking=True)
    scores = np.zeros(len(choices))
    for held in (fold == number for number in range(scored_folds(questions))):
        training = choices.take(~held)
        fit, bias = (fit_choices(training, one, random) for one in (setting, _BIAS_ONLY))
        scores[held] = _scores(fit, bias, choices.take(held))
    totals = np.bincount(choices.questions, scores)
    return float(special.ndtr(-totals.sum() / max(np.sqrt(2 * (totals**2).sum()), 1e-12)))


def _scores(fit: ChoiceFit, bias: ChoiceFit, held: Choices) -> np.ndarray:
    """How much closer each chosen pair is than the pair that the bias terms alone would choose on average.

    Each concept's mean distance from all others is subtracted first, because a liking for words can mimic it.
    """
    distances = squareform(pdist(fit.coordinates))
    remote = distances.sum(axis=1) / (held.concepts - 2)
    first, second = held.pairs[..., 0], held.pairs[..., 1]
    own = distances[first, second] - remote[first] - remote[second]
    return (special.softmax(bias.utilities(held), axis=1) * own).sum(axis=1) - own[:, 0]
