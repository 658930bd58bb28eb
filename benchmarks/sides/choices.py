"""The choice model or cblearn's STE, on five splits of some triplets: choices.py SIDE DATA.npy [DIMENSIONS PENALTY].

Each side fits four fifths of the questions and is scored on the rest. Without DIMENSIONS, each side first chooses
them by five-fold cross-validation within its four fifths. STE then tries 1, 2, 3, 4, 6... until accuracy falls.
"""

import json
import sys
import time

import numpy as np

side, data, fixed = sys.argv[1], np.load(sys.argv[2]), sys.argv[3:]  # anchor, winner, loser, question
concepts = int(data[:, :3].max()) + 1


def splits(rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    fold = np.random.default_rng(len(rows)).permutation(data[:, 3].max() + 1)[rows[:, 3]] % 5
    return [(rows[fold != held], rows[fold == held]) for held in range(5)]


def accuracy(points: np.ndarray, rows: np.ndarray) -> float:
    near, far = (((points[rows[:, 0]] - points[rows[:, k]]) ** 2).sum(axis=1) for k in (1, 2))
    return float((near < far).mean())


def theirs(rows: np.ndarray) -> np.ndarray:
    from cblearn.embedding import STE

    def fit(part: np.ndarray, dimensions: int) -> np.ndarray:
        return STE(n_components=dimensions, random_state=0).fit(part[:, :3], n_objects=concepts).embedding_

    if fixed:
        return fit(rows, int(fixed[0]))
    best = (0.0, 0)
    for dimensions in (1, 2, 3, 4, 6, 8, 12, 16, 24):
        score = float(np.mean([accuracy(fit(part, dimensions), held) for part, held in splits(rows)]))
        if score < best[0]:
            break
        best = (score, dimensions)
    return fit(rows, best[1])


def ours(rows: np.ndarray) -> np.ndarray:
    from asktwice.stats.choice_model import Choices, Hyperparameters, fit_choices
    from asktwice.stats.choice_selection import ChoiceModel

    choices = Choices(concepts, rows[:, [[0, 1], [0, 2]]], rows[:, 1:3], np.full((len(rows), 2), 2))
    if fixed:
        return fit_choices(
            choices, Hyperparameters(int(fixed[0]), float(fixed[1])), np.random.default_rng(0)
        ).coordinates
    return ChoiceModel(choices).fit.coordinates


work, parts = ours if side == "ours" else theirs, splits(data)
work(parts[0][0])
began = time.process_time()
fitted = [work(training) for training, _ in parts]
seconds = time.process_time() - began
quality = np.mean([accuracy(points, held) for points, (_, held) in zip(fitted, parts, strict=True)])
print(json.dumps({"seconds": seconds, "quality": quality}))
