"""The plain share of same choices, wherever two respondents met the same trials. It needs no fitted model."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from asktwice.concepts.analysis import PAIR_KEY
from asktwice.concepts.choices import Trials, are_people, encode_choices
from asktwice.data.responses import PEOPLE, Judgements
from asktwice.stats.same_answers import Answers, same_answers

_FEWEST_QUESTIONS = 10


def same_choices(own: Sequence[Judgements], beside: Sequence[Judgements]) -> pd.DataFrame:
    """A row for every two respondents' choices in one task, of whom at least one is the user's `own`."""
    trials = {source: encode_choices(source) for source in (*own, *beside) if source.options}
    concepts = pd.Index(sorted({concept for one in trials.values() for concept in one.concepts}))
    answers = {source: _answers(source, one, concepts) for source, one in trials.items()}
    rows = []
    for a, b in combinations(answers, 2):
        if a in own and a.task == b.task and a.respondent != b.respondent:
            if len(np.intersect1d(answers[a].questions, answers[b].questions)) < _FEWEST_QUESTIONS:
                continue
            a, b = (b, a) if a.agent == PEOPLE != b.agent and b in own else (a, b)
            names = dict(zip(PAIR_KEY, (a.respondent, a.method, b.respondent, b.method), strict=True))
            rows.append(names | same_answers(answers[a], answers[b]))
    return pd.DataFrame(rows, columns=[*PAIR_KEY, "questions", "same", "low", "high", "chance"])


def _answers(source: Judgements, trials: Trials, concepts: pd.Index) -> Answers:
    """A source's choices, with questions and options numbered by their concepts so that all sources match."""
    choices, codes = trials.choices, concepts.get_indexer(pd.Index(trials.concepts))
    order = choices.words.argsort(axis=1)
    words = np.take_along_axis(codes[choices.words], order, axis=1)
    # The third concept of a question: a triplet's anchor, or the third option in odd-one-out.
    third = (
        codes[choices.pairs[:, 0]].sum(axis=1) - codes[choices.words[:, 0]]
        if choices.options == 2
        else words[:, 2]
    )
    questions = (words[:, 0] * len(concepts) + words[:, 1]) * len(concepts) + third
    places = np.take_along_axis(np.where(choices.places < choices.options, choices.places, -1), order, axis=1)
    people = pd.factorize(trials.raters)[0] if are_people(source, trials.raters) else None
    return Answers(questions, order.argmin(axis=1), places, people)
