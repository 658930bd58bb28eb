"""Study 2's designs in the catalogue. Every respondent is simulated.

Each study draws new concepts and new raters, unless it says otherwise. The true value of a correlation is taken to
be its mean over the studies, so it is not corrected for noise. "Dice" are respondents who answer at random.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import pdist

from asktwice.concepts.choices import encode_choices
from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.concepts.contrasts import ALIGNMENT, COHERENCE
from asktwice.concepts.procrustes import Procrustes
from asktwice.concepts.study import Concepts
from asktwice.data.responses import MODEL, PEOPLE, TRIPLETS, Judgements, Responses
from asktwice.papers.suresh.readers import GPT3, read_judgements
from asktwice.simulation.catalogue import Entry, Estimated, Tested
from asktwice.simulation.choices import random_questions, simulate_choices
from asktwice.simulation.concept_field_tests import difference_tests, mantel_p
from asktwice.simulation.concepts import (
    categories_of,
    simulate_features,
    simulate_ratings,
    simulate_space,
    simulate_triplets,
)
from asktwice.stats.choice_selection import ChoiceModel
from asktwice.stats.resampling import stream
from asktwice.tasks.odd_one_out import OPTIONS as ODD_ONE_OUT

Outcomes = Iterator[Tested | Estimated]
Random = np.random.Generator
_DYADIC, _DICE = "dyadic variance with half-samples", "structure, then shuffles above dice"
_ASKED = {COHERENCE: "coheres more", ALIGNMENT: "is more like people"}


def _named(source: Judgements, name: str, agent: str = MODEL) -> Judgements:
    """The source under a new name. Its raters or features are renamed too, so that no other source shares them."""
    table = source.table
    table = table.assign(rater=name + table["rater"]) if "rater" in table else table.add_prefix(name, axis=1)
    return replace(source, respondent=name, agent=agent, table=table)


def _blurred(space: pd.DataFrame, noise: float, random: Random) -> pd.DataFrame:
    return space + random.normal(0, noise, space.shape)


def _study(sources: list[Judgements], random: Random, categories: dict[str, str] | None = None) -> Concepts:
    responses = Responses(judgements=tuple(sources), categories=categories or {})
    return Concepts(responses, draws=60, permutations=199, seed=int(random.integers(2**31)))


def _row(table: pd.DataFrame, **values: str) -> dict[Any, Any]:
    """The first row with these values. Where there is none, every cell is missing."""
    found = table[(table[list(values)] == pd.Series(values)).all(axis=1)]
    return found.to_dict("records")[0] if len(found) else dict.fromkeys(table.columns, np.nan)


def _covers(question: str, row: dict[Any, Any], name: str, truth: float = np.nan) -> Outcomes:
    if not np.isnan(row[name]):
        yield Estimated(question, row[name], row["low"], row["high"], truth)


def _difference(
    study: Concepts,
    measure: str,
    first: str,
    equal: str,
    worse: str,
    subject: str = "Which",
    scope: str = ALL,
) -> Outcomes:
    """The tests of `first` against an `equal` respondent and a `worse` one, and the interval of the real difference."""
    question = f"{subject} {_ASKED[measure]}" + f", {WITHIN}" * (scope == WITHIN)
    tests = study.agreement_tests
    if measure == ALIGNMENT:  # Only ratings or triplets were simulated to differ in alignment.
        tests = tests[tests["methods"].isin(["ratings ~ ratings", "triplets ~ triplets"])]
    for other in (equal, worse):
        row = _row(tests, measure=measure, respondent=first, other_respondent=other, scope=scope)
        yield Tested(question, _DYADIC, other == worse, row["p"])
        if other == worse:
            yield from _covers(question, row, "difference")
        if scope == ALL and not np.isnan(row["p"]):
            methods = row["methods"].split(" ~ ")
            sources = [
                study.dissimilarities(*source)
                for name in (first, other)
                for source in zip((name, row["aligned_with"] or name), methods, strict=True)
            ]
            for name, p in difference_tests(np.array(sources)):
                yield Tested(question, name, other == worse, p, ours=False)


def _groups(concepts: int, raters: int, quirk: float, own: float, random: Random) -> Outcomes:
    """Three groups of people give 100 features and ratings. Two are equally coherent, and the third is less so.

    `own` is the SD by which a group's ratings depart from the true coordinates, and `quirk` that of each rater.
    """
    space, sources = simulate_space(concepts, random, gap=0, dimensions=4), []
    for name, noise in (("first", own), ("equal", own), ("worse", np.hypot(own, 0.3))):
        rated = simulate_ratings(_blurred(space, noise, random), raters, random, quirk)
        sources += [_named(one, name, PEOPLE) for one in (simulate_features(space, 1, 100, random), rated)]
    study = _study(sources, random)
    yield from _difference(study, COHERENCE, "first", "equal", "worse")
    yield from _covers(
        "Coherence", _row(study.agreement, respondent="first", other_respondent="first"), "rho"
    )
    pair = {
        "respondent": "equal",
        "method": "ratings",
        "other_respondent": "first",
        "other_method": "ratings",
    }
    yield from _covers("Alignment of two groups' ratings", _row(study.agreement, **pair), "rho")


def _conditions(random: Random) -> Outcomes:
    """One model under three levels verifies the same features and rates every pair twice, beside ten people."""
    space, features = simulate_space(24, random, gap=1.0), int(random.integers(2**31))
    names = [f"model (level={level})" for level in ("first", "equal", "worse")]
    sources = [_named(simulate_ratings(space, 10, random, quirk=0.3), "people", PEOPLE)]
    for name, noise in zip(names, (0.15, 0.15, 0.35), strict=True):
        verified = simulate_features(_blurred(space, 0.15, random), 1, 100, stream(features))
        rated = simulate_ratings(_blurred(space, noise, random), 1, random)
        sources += [replace(verified, respondent=name), _named(rated, name)]
    study = _study(sources, random, categories_of(space))
    aligned = study.agreement.query("method == 'ratings'")
    for scope in (ALL, WITHIN):
        for measure in (COHERENCE, ALIGNMENT):
            yield from _difference(study, measure, names[0], names[1], names[2], "Which level", scope)
        row = _row(aligned, respondent=names[0], other_respondent="people", scope=scope)
        yield from _covers("Alignment" + f", {WITHIN}" * (scope == WITHIN), row, "rho")


def _choosing_models(random: Random) -> Outcomes:
    """Three models answer the same 600 triplets and rate, beside eight people who answer triplets of their own."""
    space, questions = simulate_space(20, random, gap=1.0), random_questions(20, 600, random)
    sources = [_named(simulate_triplets(space, 8, 100, random, quirk=0.2), "people", PEOPLE)]
    for name, noise in (("first", 0.15), ("equal", 0.15), ("worse", 0.4)):
        chosen = simulate_choices(
            _blurred(space, noise, random), 600, random, position=0.5, questions=questions
        )
        sources += [_named(one, name) for one in (chosen, simulate_ratings(space, 1, random))]
    study = _study(sources, random)
    for measure in (COHERENCE, ALIGNMENT):
        yield from _difference(study, measure, "first", "equal", "worse", "Which model")


def _agreement(
    question: str, study: Concepts, source: Judgements, people: np.ndarray, effect: bool, random: Random
) -> Outcomes:
    """Our test of agreement with people, and a plain Mantel test that does not first check for a structure."""
    row = _row(study.agreement, respondent=source.respondent)
    yield Tested(question, _DICE, effect, row["p"])
    yield Tested(
        question, "shuffled concepts", effect, mantel_p(_fitted(study, source), people, random), ours=False
    )


def _fitted(study: Concepts, source: Judgements) -> np.ndarray:
    if (key := (source.respondent, source.method)) in study.undefined:
        return pdist(ChoiceModel(encode_choices(source).choices, name=source.label).fit.coordinates)
    return pdist(study.embedding(*key))


def _sparse_dice(random: Random) -> Outcomes:
    """Two random respondents answer the same 300 odd-one-out sets of 200 concepts."""
    space, questions = simulate_space(200, random), random_questions(200, 300, random)
    model, people = (
        _named(
            simulate_choices(space, 300, random, sharpness=0, options=ODD_ONE_OUT, questions=questions),
            agent,
            agent,
        )
        for agent in (MODEL, PEOPLE)
    )
    study = _study([model, people], random)
    yield from _agreement("Agreement of dice", study, model, _fitted(study, people), False, random)
    yield Tested(
        "Structure in dice", "held-out score test", False, float((MODEL, model.method) in study.undefined)
    )
    yield from _covers("Share of same answers", _row(study.same_answers, respondent=MODEL), "same", 1 / 3)


def _sparse_respondents(random: Random) -> Outcomes:
    """Dice, an unrelated model and a related one answer a person's 300 sets, in which some concepts are common."""
    space, other = (simulate_space(50, random, gap=0) for _ in range(2))
    ask = partial(
        simulate_choices, options=ODD_ONE_OUT, questions=random_questions(50, 300, random, uneven=1)
    )
    people = _named(ask(space, 300, random, sharpness=5), PEOPLE, PEOPLE)
    models = {"dice": (space, 0), "unrelated": (other, 5), "related": (_blurred(space, 0.4, random), 4)}
    sources = [_named(ask(one, 300, random, sharpness=sharp), name) for name, (one, sharp) in models.items()]
    study = _study([*sources, people], random)
    fitted = _fitted(study, people)
    for source in sources:
        question = "Agreement of dice" if source.respondent == "dice" else "Agreement of a consistent model"
        yield from _agreement(question, study, source, fitted, source.respondent == "related", random)


def _dense_dice(random: Random) -> Outcomes:
    """A random, a purely biased and a weakly coherent respondent each answer 1,000 triplets of 20 concepts.

    They are compared with ten people's ratings.
    """
    space = simulate_space(20, random, gap=0)
    kinds: dict[str, dict[str, Any]] = {
        "dice": {"sharpness": 0},
        "mere bias": {"sharpness": 0, "position": 1, "liking": 1.5},
        "weak": {"sharpness": 1.5},
    }
    sources = [_named(simulate_choices(space, 1000, random, **kind), name) for name, kind in kinds.items()]
    study = _study([*sources, _named(simulate_ratings(space, 10, random, quirk=0.3), PEOPLE, PEOPLE)], random)
    rated = study.dissimilarities(PEOPLE, "ratings").to_numpy()[np.triu_indices(20, 1)]
    for source in sources:
        effect, subject = (
            source.respondent == "weak",
            "mere bias" if source.respondent == "mere bias" else "choices",
        )
        yield from _agreement(
            f"Agreement of {subject}", study, source, np.nan_to_num(rated, nan=0.5), effect, random
        )
        without = (source.respondent, TRIPLETS) in study.undefined
        yield Tested(f"Structure in {subject}", "held-out score test", effect, float(without))
    yield from _covers("Agreement of choices", _row(study.agreement, respondent="weak"), "rho")


@cache
def _papers_model() -> tuple[tuple[str, ...], ChoiceModel]:
    trials = encode_choices(source := read_judgements(GPT3, TRIPLETS))
    return trials.concepts, ChoiceModel(trials.choices, name=source.label)


def _liking(random: Random) -> Outcomes:
    """The paper's triplets for davinci-002, answered by its best fit without a liking and by its best fit with one."""
    concepts, model = _papers_model()
    for effect, fit in zip((False, True), model.rival_fits, strict=True):
        drawn = fit.answers(model.choices, random)
        shown = np.take_along_axis(drawn.words, drawn.places.argsort(axis=1), axis=1)
        columns = [drawn.pairs[:, 0].sum(axis=1) - drawn.words[:, 0], *shown.T, drawn.words[:, 0]]
        table = pd.DataFrame(
            np.array(concepts)[columns].T, columns=["anchor", "option1", "option2", "choice"]
        )
        source = Judgements("simulated model", MODEL, TRIPLETS, table.assign(rater="run 01"))
        row = _row(_study([source], random).choice_model, method=TRIPLETS)
        question, gain = "A liking for words", row["liking_gain"]
        yield Tested(question, "held-out gain of three standard errors", effect, float(row["liking"] == 0))
        for name, needed in (
            ("any held-out gain", 0),
            ("a gain of two standard errors", 2 * row["liking_gain_error"]),
        ):
            yield Tested(question, name, effect, float(gain <= needed), ours=False)


def _same_answers(random: Random) -> Outcomes:
    """Two models that favour the first option answer 200 triplets, each of which three of twelve people answered."""
    space, questions = (
        simulate_space(100, stream(0, "same answers"), gap=0),
        random_questions(100, 200, random),
    )
    shares = np.tile(questions.reshape(4, 50, 3), (3, 1, 1))
    tables = [
        simulate_choices(
            space, 50, random, sharpness=random.uniform(0, 4), position=1, questions=own
        ).table.assign(rater=str(number))
        for number, own in enumerate(shares)
    ]
    sources = [Judgements(PEOPLE, PEOPLE, TRIPLETS, pd.concat(tables, ignore_index=True))]
    for name, sharpness in (("mere bias", 0), ("related", 2)):
        sources.append(
            _named(
                simulate_choices(space, 200, random, sharpness=sharpness, position=1.5, questions=questions),
                name,
            )
        )
    table, question = _study(sources, random).same_answers, "More same answers than chance"
    for name in ("mere bias", "related"):
        row, effect = _row(table, respondent=name, other_respondent=PEOPLE), name == "related"
        yield Tested(question, "interval above chance", effect, float(row["low"] <= row["chance"]))
        test = stats.binomtest(round(row["same"] * row["questions"]), row["questions"])
        yield Tested(question, "binomial against one half", effect, test.pvalue, ours=False)
        yield from _covers(f"Share of same answers, {name}", row, "same")


def _papers_statistic(random: Random) -> Outcomes:
    """People do all three tasks, and a model two. The concepts stay fixed, as they do in the intervals of r²."""
    space = simulate_space(16, stream(0, "the paper's statistic"))
    sources = [_named(simulate_triplets(space, 10, 100, random, quirk=0.3), PEOPLE, PEOPLE)]
    for name, agent, noise in ((PEOPLE, PEOPLE, 1.0), ("equal", MODEL, 1.0), ("worse", MODEL, 2.0)):
        rated = simulate_ratings(space, 10, random, noise=noise)
        sources += [_named(one, name, agent) for one in (simulate_features(space, 1, 200, random), rated)]
    study = Procrustes(sources, draws=30, permutations=19, seed=int(random.integers(2**31)))
    for row in study.coherence.query("respondent == @PEOPLE").to_dict("records"):
        yield from _covers(f"r² of {row['method']} with {row['other_method']}", row, "r2")
    for name in ("equal", "worse"):
        p = _row(study.coherence_tests, respondent=name)["p"]
        yield Tested("People cohere more", "Welch's test of bootstrapped r²", name == "worse", p)


def _unrelated_tasks(random: Random) -> Outcomes:
    """A model's triplets and ratings share the category split and nothing else, and its features share nothing."""
    first, second = (simulate_space(20, random) for _ in range(2))
    features = simulate_features(simulate_space(20, random, gap=0), 1, 100, random)
    sources = (features, simulate_triplets(first, 1, 1000, random), simulate_ratings(second, 1, random))
    responses = Responses(judgements=sources, categories=categories_of(first))
    study = Procrustes(responses, draws=20, permutations=99, seed=int(random.integers(2**31)))
    yield Tested("Any r²", "shuffled labels", False, _row(study.coherence, other_method="ratings")["p"])
    row = _row(study.beyond_category(["triplets", "ratings"]), scope=ALL)
    yield Tested("r² beyond the category split", "labels shuffled within categories", False, row["p"])
    row = _row(study.rating_models, term="triplet_distance")
    yield Tested("Ratings follow triplets", "lmer", False, row["p"])


ENTRIES = [
    Entry("16 concepts, 100 features and 10 raters a group", partial(_groups, 16, 10, 0.0, 0.0), 600),
    Entry("30 concepts, 100 features and 10 raters a group", partial(_groups, 30, 10, 0.0, 0.0), 600),
    Entry("24 concepts, 100 features and 3 unlike raters a group", partial(_groups, 24, 3, 0.25, 0.0)),
    Entry("48 concepts, of which each group has its own view", partial(_groups, 48, 10, 0.0, 0.25)),
    Entry("A model under three levels of a condition, 24 concepts in two categories", _conditions),
    Entry("Three models on the same 600 triplets of 20 concepts", _choosing_models),
    Entry("Dice on the same 300 sparse sets of 200 concepts", _sparse_dice),
    Entry("Dice and consistent models on the same 300 uneven sets of 50 concepts", _sparse_respondents),
    Entry("Dice, mere bias and a weak model on 1,000 dense triplets of 20 concepts", _dense_dice),
    Entry("Same answers of biased models and 12 people on 200 triplets", _same_answers, 1000),
    Entry("The paper's statistic, 16 fixed concepts", _papers_statistic),
    Entry("The paper's statistic, unrelated tasks on 20 concepts", _unrelated_tasks),
    Entry("davinci-002's triplets, simulated without and with a liking", _liking),
]
