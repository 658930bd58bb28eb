"""Whether the tests of models, conditions and factors hold their size, and find what is there.

Every simulated effect varies from item to item and from person to person, as real ones do. A null effect has
mean 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from asktwice.comprehension.study import Comprehension
from asktwice.data.conditions import under_conditions
from asktwice.data.responses import MODEL, ONE_WORD, PEOPLE, REPETITIONS, Responses
from asktwice.simulation.calibration import COVERAGE, SIZE, Outcomes, tally
from asktwice.simulation.comprehension import Population, intercept_for
from asktwice.stats.resampling import run_draws, stream

_ITEMS, _SLOPE_SD = 40, 0.7
_DRAWS = 400


def simulate_design(
    population: Population,
    random: np.random.Generator,
    *,
    models: Sequence[float] = (),
    people: int = 0,
    negation: float = 0.0,
    prompt: float = 0.0,
) -> Responses:
    """Simulated trials on 40 items that cross `negation` and `voice`, under the condition `prompt`.

    `models` gives each model's accuracy. Models answer under both prompts, and each person under one. `negation` and
    `prompt` are mean effects in logits, and voice has none.
    """
    sds = (population.item_sd, population.own_sd)
    ability = intercept_for(population.accuracy, population.person_sd, *sds)
    levels = np.r_[
        [intercept_for(one, *sds) for one in models], random.normal(ability, population.person_sd, people)
    ]
    who, item, side = (index.ravel() for index in np.indices((len(levels), _ITEMS, 2)))
    asked = (who < len(models)) | (who % 2 == side)
    who, item, side = who[asked], item[asked], side[asked]
    person, negated, passive = who >= len(models), item % 2, item // 2 % 2
    logits = levels[who] + random.normal(0, population.item_sd, _ITEMS)[item]
    logits += random.normal(0, population.own_sd, (len(levels), _ITEMS))[who, item]
    logits += (side - 0.5) * random.normal(prompt, _SLOPE_SD, _ITEMS)[item]
    logits += (negated - 0.5) * (negation + person * random.normal(0, _SLOPE_SD, len(levels))[who])
    names = np.array(
        [f"simulated {'model' if i < len(models) else 'person'} {i + 1}" for i in range(len(levels))]
    )
    cells = pd.DataFrame(
        {
            "respondent": names[who],
            "agent": np.where(person, PEOPLE, MODEL),
            "group": np.where(person, "Simulated people", names[who]),
            "item": item.astype(str),
            "prompt_kind": np.where(side, "terse", "plain"),
            "negation": np.where(negated, "negated", "affirmative"),
            "voice": np.where(passive, "passive", "active"),
        }
    )
    trials = cells.loc[cells.index.repeat(REPETITIONS)].reset_index(drop=True)
    right = (random.random(len(trials)) < special.expit(logits).repeat(REPETITIONS)) * 1.0
    trials = trials.assign(setting=ONE_WORD, fingerprint="", answer="", reply="", response="")
    trials = trials.assign(repetition=trials.index % REPETITIONS + 1, accuracy=right, lenient=right)
    return Responses(under_conditions(trials, ["prompt_kind"]), conditions=("prompt_kind",))


def check_designs(population: Population, studies: int, glmm_studies: int, seed: int = 0) -> pd.DataFrame:
    """How often each test of accuracy rejects a true null. The last rows are power, and have no stated rate."""
    quick = run_draws(partial(_study, population, seed), studies, processes=True)
    slow = run_draws(partial(_glmm_study, population, seed), glmm_studies, processes=True)
    power = run_draws(partial(_power_study, population, seed), glmm_studies, processes=True)
    return pd.concat([tally(quick), tally(slow), tally(power).assign(stated=np.nan)], ignore_index=True)


def _analysed(
    responses: Responses, number: int, factors: Sequence[str] = ("negation", "voice")
) -> Comprehension:
    return Comprehension(responses, factors=factors, draws=_DRAWS, seed=number, counts=True)


def _rejections(tests: pd.DataFrame, column: str, label: str) -> Iterator[tuple[tuple[str, float], bool]]:
    for row in tests[tests["outcome"] == "accuracy"].to_dict("records"):
        yield (f"{label}: {row['term'].replace('prompt_kind', 'condition')}", SIZE), bool(row[column] <= SIZE)


def _study(population: Population, seed: int, number: int) -> Outcomes:
    random = stream(seed, "designs", number)
    mixed = _analysed(simulate_design(population, random, models=[0.7] * 6, people=40), number).comparisons
    strong = _analysed(simulate_design(population, random, models=[0.97] * 3), number, ()).comparisons
    lopsided = _analysed(
        _without_hard_items(simulate_design(population, random, models=[0.7] * 2), random), number, ()
    )
    models, against, _, people = mixed.values()
    found = {
        "Six equal models": models.permutation_tests,
        "Three equal models at .97": strong["among models"].permutation_tests,
        "Two models, with no replies to hard items under one level": lopsided.permutation_tests,
        "40 people": people.permutation_tests,
        "Models against 20 people": against.permutation_tests.query("term != 'agent'"),
    }
    outcomes = dict(
        pair for label, tests in found.items() for pair in _rejections(tests, "p_permutation", label)
    )
    pairs = models.differences.query("outcome == 'accuracy'")
    of_models = pairs[pairs["variable"] == "model"]
    outcomes["Six equal models: any pair, after Holm's correction", SIZE] = bool(
        (of_models["p_holm"] <= SIZE).any()
    )
    for label, table in (("Six equal models", pairs), ("40 people", people.differences)):
        for row in table[table["outcome"] == "accuracy"].drop_duplicates("variable").to_dict("records"):
            name = row["variable"].replace("prompt_kind", "condition")
            outcomes[f"{label}: interval of a difference in {name}", COVERAGE] = (
                row["low"] <= 0 <= row["high"]
            )
    return outcomes


def _without_hard_items(responses: Responses, random: np.random.Generator) -> Responses:
    """The responses with a third of the items made hard, and with no reply to those under one level."""
    trials = responses.trials
    hard = trials["item"].astype(int) % 3 == 0
    trials = trials.assign(accuracy=trials["accuracy"].mask(hard & (random.random(len(trials)) < 0.7), 0.0))
    return replace(responses, trials=trials[~(hard & (trials["prompt_kind"] == "terse"))])


def _glmm_study(population: Population, seed: int, number: int) -> Outcomes:
    responses = simulate_design(population, stream(seed, "design GLMMs", number), models=[0.7])
    return dict(
        _rejections(_analysed(responses, number, ()).tests, "p", "One model, by lme4 with item intercepts")
    )


def _power_study(population: Population, seed: int, number: int) -> Outcomes:
    random = stream(seed, "design power", number)
    responses = simulate_design(population, random, models=[0.7] * 6, negation=-1.3, prompt=0.5)
    tests = _analysed(responses, number).permutation_tests.query("term in ('negation', 'prompt_kind')")
    return dict(
        _rejections(tests, "p_permutation", "Power, with negation at 1.3 logits and the condition at 0.5")
    )
