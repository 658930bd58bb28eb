"""Simulated choices among concepts, by a respondent whose response biases are known."""

import numpy as np
import pandas as pd

from asktwice.data.responses import MODEL, TRIPLET_OPTIONS, TRIPLETS, Judgements, Options


def random_questions(
    concepts: int, trials: int, random: np.random.Generator, uneven: float = 0.0
) -> np.ndarray:
    """Three different concepts for each trial: (trials, 3). `uneven` is the SD of their log frequencies."""
    waits = -np.log1p(-random.random((trials, concepts)))
    return (waits / np.exp(random.normal(0, uneven, concepts)) if uneven else waits).argsort(axis=1)[:, :3]


def simulate_choices(
    space: pd.DataFrame,
    trials: int,
    random: np.random.Generator,
    *,
    sharpness: float = 3.0,
    position: float = 0.0,
    liking: float = 0.0,
    options: Options = TRIPLET_OPTIONS,
    questions: np.ndarray | None = None,
) -> Judgements:
    """Random trials, in each of which the closest pair of `space`, (concepts, dimensions), tends to be chosen.

    An option's utility falls by `sharpness` logits for each unit of distance, so 0 gives a respondent who ignores
    similarity. The first option gets a bonus of `position` logits. Each word gets a normal bonus with the standard
    deviation `liking`. To give several respondents the same trials, pass the same `questions` from
    `random_questions`.
    """
    columns = sorted({column for pair in options.values() for column in pair})
    questions = random_questions(len(space), trials, random) if questions is None else questions[:trials]
    shown = dict(zip(columns, questions.T, strict=True))
    points, likings = space.to_numpy(), random.normal(0, liking, len(space))
    words = np.column_stack([shown[option] for option in options])
    distances = [np.linalg.norm(points[shown[a]] - points[shown[b]], axis=1) for a, b in options.values()]
    utilities = likings[words] - sharpness * np.column_stack(distances) + random.gumbel(size=words.shape)
    utilities[:, 0] += position
    shown["choice"] = words[np.arange(trials), utilities.argmax(axis=1)]
    table = pd.DataFrame({column: space.index[rows] for column, rows in shown.items()}).assign(rater="run 01")
    task = TRIPLETS if options == TRIPLET_OPTIONS else "choices"
    return Judgements("simulated model", MODEL, task, table, options=options)
