"""How often two replies give the same answer to the same question, and how often they would by chance.

Replies are grouped into "sides", which are either two respondents or the wordings put to one respondent. Each
question contributes the share of its pairs of replies that agree, and questions count equally. Chance is defined as
for Cohen's kappa: each side answers at random at its own rates. Intervals are Wilson's, at the effective sample
size that clustering by questions and people leaves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asktwice.stats.dyadic import two_way
from asktwice.stats.intervals import wilson_interval

SHUFFLES = 2000


@dataclass(frozen=True, eq=False)
class Answers:
    """Replies to numbered questions. Each question numbers its options from 0, whatever order they were shown in."""

    questions: np.ndarray  # (replies,)
    chosen: np.ndarray  # (replies,) the option
    places: np.ndarray | None = None  # (replies, options): each option's position from 0, or -1 if unknown
    people: np.ndarray | None = None  # (replies,) numbers, if the replies come from a sample of people
    strata: np.ndarray | None = None  # (replies,) numbers, if rates of answers are to be taken within these

    @cached_property
    def expected(self) -> np.ndarray:
        """The chance of each option, from how often each answer or position is chosen overall: (replies, options)."""
        if self.places is None:
            strata = np.zeros_like(self.chosen) if self.strata is None else self.strata
            counts = np.zeros((strata.max() + 1, self.chosen.max() + 1))
            np.add.at(counts, (strata, self.chosen), 1)
            return counts[strata] / counts.sum(axis=1)[strata, None]
        options, taken = self.places.shape[1], self.places[np.arange(len(self.chosen)), self.chosen]
        rates = np.bincount(taken[taken >= 0], minlength=options) / max((taken >= 0).sum(), 1)
        return np.append(rates, 1 / options)[self.places]


class _Pairs(NamedTuple):
    """For each question: its ordered pairs of replies, how many of them agree, and how many would by chance."""

    number: np.ndarray
    same: np.ndarray
    chance: np.ndarray

    def shares(self, agreeing: np.ndarray) -> np.ndarray:
        """The share of each question's pairs, for the questions that have any."""
        return agreeing[self.number > 0] / self.number[self.number > 0]


def same_answers(first: Answers, second: Answers) -> dict[str, float]:
    """The share of `same` answers on the `questions` that both met, its 95% interval, and its value by `chance`."""
    shared, sides = np.intersect1d(first.questions, second.questions), (first, second)
    given, _, between = _pairs(sides, shared)
    each, people = between.shares(between.same), []
    for side, own, other in zip(sides, given, given[::-1], strict=True):
        if side.people is not None:
            kept = np.isin(side.questions, shared)
            at = np.searchsorted(shared, side.questions[kept])
            agreeing = other[at, side.chosen[kept]] / other.sum(axis=1)[at]
            people.append((side.people[kept], (agreeing - each.mean()) / own.sum(axis=1)[at] / len(shared)))
    low, high = _interval(each, np.arange(len(shared)), people)
    chance = between.shares(between.chance).mean()
    return {"questions": len(shared), "same": each.mean(), "low": low, "high": high, "chance": chance}


def consistency(
    wordings: Sequence[Answers], units: np.ndarray, people: np.ndarray | None, random: np.random.Generator
) -> dict[str, float]:
    """How often two replies agree within a wording (`repeated`) and between two (`reworded`), and whether that differs.

    Questions are numbered from 0. `units` and `people` give each question's item or set, and its person if any. In
    the population `repeated` cannot be below `reworded`, and they are equal only if no question's answers depend on
    the wording. So the test is one-sided. `p` is the mid-p from shuffling each question's replies among its
    wordings.
    """
    _, within, between = _pairs(wordings, np.arange(len(units)))
    row: dict[str, float] = {"questions": int((within.number + between.number > 0).sum())}
    for name, pairs in (("repeated", within), ("reworded", between)):
        if (asked := pairs.number > 0).any():
            each = pairs.shares(pairs.same)
            parts = [] if people is None else [(people[asked], (each - each.mean()) / len(each))]
            low, high = _interval(each, units[asked], parts)
            row |= {name: each.mean(), f"{name}_low": low, f"{name}_high": high}
            row[f"{name}_chance"] = pairs.shares(pairs.chance).mean()
    if (both := (within.number > 0) & (between.number > 0)).any():
        repeated, reworded = (pairs.same[both] / pairs.number[both] for pairs in (within, between))
        # Shuffling leaves a question's total of agreeing pairs fixed, so the difference is a weighted count of the
        # agreeing pairs within wordings.
        varied = both & (within.same + between.same < within.number + between.number)
        weights = varied * (1 / np.maximum(within.number, 1) + 1 / np.maximum(between.number, 1))
        row |= {"difference": (repeated - reworded).mean(), "p": _shuffled_p(wordings, weights, random)}
    return row


def _pairs(sides: Sequence[Answers], questions: np.ndarray) -> tuple[np.ndarray, _Pairs, _Pairs]:
    """The (sides, questions, options) counts of answers, the pairs within a side, and those between two."""
    given, expected = np.zeros((2, len(sides), len(questions), max(side.expected.shape[1] for side in sides)))
    for number, side in enumerate(sides):
        kept = np.isin(side.questions, questions)
        at = np.searchsorted(questions, side.questions[kept])
        np.add.at(given[number], (at, side.chosen[kept]), 1)
        np.add.at(expected[number, :, : side.expected.shape[1]], at, side.expected[kept])
    replies = given.sum(axis=2, keepdims=True)
    own = [np.square(one).sum(axis=2) for one in (replies, given, expected)]
    every = [np.square(one.sum(axis=0)).sum(axis=1) for one in (replies, given, expected)]
    size = replies[..., 0]  # No reply is paired with itself.
    within = own[0] - size, own[1] - size, own[2] * (size - 1) / np.maximum(size, 1)
    between = (whole - part.sum(axis=0) for whole, part in zip(every, own, strict=True))
    return given, _Pairs(*(one.sum(axis=0) for one in within)), _Pairs(*between)


def _interval(
    each: np.ndarray, units: np.ndarray, people: Sequence[tuple[np.ndarray, np.ndarray]]
) -> tuple[float, float]:
    """The interval of the mean of `each`, which holds every question's share of agreeing pairs.

    Each entry of `people` is one sample: the person of each row, and that row's contribution to the mean's error.
    """
    same, codes = each.mean(), np.unique(units, return_inverse=True)[1]
    count, by_people, by_both, fewest = codes.max() + 1, 0.0, 0.0, np.inf
    by_units = np.square(np.bincount(codes, each - same) / len(each)).sum() * count / max(count - 1, 1)
    for who, parts in people:
        if (size := len(np.unique(who))) > 1:
            by_people += size / (size - 1) * np.square(np.bincount(who, parts)).sum()
            by_both, fewest = by_both + np.square(parts).sum(), min(fewest, size)
    spread = two_way(*np.array([by_units, by_people, by_both, count - 1, fewest - 1]))
    effective = same * (1 - same) / spread.error**2 if spread.error > 1e-9 else float(count)
    return wilson_interval(same, float(effective), float(spread.freedom))


def _shuffled_p(wordings: Sequence[Answers], weights: np.ndarray, random: np.random.Generator) -> float:
    """The mid-p of the agreeing pairs within wordings, which count by their question's weight."""
    columns = [(one.questions, np.full(len(one.chosen), n), one.chosen) for n, one in enumerate(wordings)]
    question, wording, chosen = np.concatenate(columns, axis=1)
    order = np.lexsort((chosen, wording, question))
    order = order[weights[question[order]] > 0]
    if not len(order):
        return 1.0
    question, wording, chosen = question[order], wording[order], chosen[order]
    _, firsts, slot = np.unique(question * len(wordings) + wording, return_index=True, return_inverse=True)
    options, sizes = chosen.max() + 1, np.bincount(question)[question]
    blocks = [np.flatnonzero(sizes == size).reshape(-1, size) for size in np.unique(sizes)]

    def agreeing(answers: np.ndarray) -> float:
        counts = np.bincount(slot * options + answers, minlength=len(firsts) * options)
        return float(np.square(counts) @ weights[question[firsts]].repeat(options))

    observed, drawn = agreeing(chosen), np.empty(SHUFFLES)
    for draw in range(SHUFFLES):
        for block in blocks:
            chosen[block] = random.permuted(chosen[block], axis=1)
        drawn[draw] = agreeing(chosen)
    above, near = ((drawn > observed * (1 + side * 1e-12)).sum() for side in (1, -1))
    return max((above + near) / 2, 1) / SHUFFLES
