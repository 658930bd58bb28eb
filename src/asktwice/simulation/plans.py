"""Simulated studies of comprehension, in which one variable has a known effect."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from asktwice.data.responses import Responses
from asktwice.simulation.replies import random_effect, simulate_replies, spread_out

# What the two levels are levels of. A factor differs between items, and a version within a set of items.
MODELS, AGENT, CONDITION, FACTOR, VERSION = "model", "agent", "condition", "factor", "version"


@dataclass(frozen=True)
class Scenario:
    """A design and its population. Effects and standard deviations are in logits.

    The variable that is `varied` has two levels, and the second lies `effect` below the first. `share` is the
    proportion of models, people or items at the second level. Models answer everything. Each person sees one
    version of each set, in a Latin square, under one level of any condition.
    """

    varied: str
    effect: float
    sets: int = 24
    versions: int = 1
    models: int = 0
    people: int = 0
    share: float = 0.5
    repetitions: tuple[int, int] = (3, 3)  # At each level.
    options: int = 2
    outcome: str = "accuracy"
    intercept: float = 1.5
    item_sd: float = 0.8
    person_sd: float = 0.8
    slope_sd: float = 0.3  # The SD of the random slopes, by sets and by people where each has both levels.
    own_sd: float = 0.0  # Of one respondent on one item.
    # If set, the SD of the models' random intercepts. Each model then has just one level of a condition.
    model_sd: float | None = None
    cut_off: bool = False  # Whether the second level has no replies to the hardest third of the sets.
    # If set, an interaction is simulated. Everyone shows `common_effect`, and the first "arm" shows `effect` on top
    # of it, and is also one logit less accurate. That arm is the first model, or half of the respondents if
    # `in_arms`.
    common_effect: float | None = None

    @property
    def in_arms(self) -> bool:
        """Whether a condition divides the respondents."""
        return not self.models or self.model_sd is not None

    def rate(self, level: int, effect: float) -> float:
        """The true accuracy or stability at a level."""
        slopes = (self.varied in (CONDITION, VERSION)) + bool(
            self.people and self.varied in (FACTOR, VERSION)
        )
        variance = self.item_sd**2 + self.own_sd**2 + bool(self.people) * self.person_sd**2
        variance += (self.model_sd or 0) ** 2
        p, shares = spread_out(
            self.intercept - level * effect, np.sqrt(variance + slopes * self.slope_sd**2 / 4)
        )
        if self.outcome == "stability":
            times, wrong = min(self.repetitions), self.options - 1
            p = p**times + wrong * ((1 - p) / wrong) ** times
        return float(p @ shares)


def simulate_study(plan: Scenario, effect: float, random: np.random.Generator) -> Responses:
    """One study's trials, with each trial's `level` of what is varied, as 0 or 1."""
    respondents, sides = plan.models + plan.people, 2 if plan.varied == CONDITION else 1
    who, item_set, version, side = (
        one.ravel() for one in np.indices((respondents, plan.sets, plan.versions, sides))
    )
    person, last = who >= plan.models, respondents - who
    level = {
        MODELS: last <= round(plan.share * plan.models),
        AGENT: ~person,
        CONDITION: side == 1,
        FACTOR: item_set < round(plan.share * plan.sets),
        VERSION: version % 2 == 1,
    }[plan.varied]
    asked = ~person | ((who + item_set) % plan.versions == version)
    if plan.varied == CONDITION:
        asked &= ~person | (level == (last <= round(plan.share * plan.people)))
        asked &= (plan.model_sd is None) | (level == (last <= round(plan.share * plan.models)))

    normal = partial(random_effect, random)
    ease, first = normal(plan.item_sd, item_set), who < (respondents // 2 if plan.in_arms else 1)
    gap = effect if plan.common_effect is None else plan.common_effect + first * effect
    logits = plan.intercept + ease - level * gap - (plan.common_effect is not None) * first
    logits += normal(plan.own_sd, who, item_set, version, side)
    sampled = person | (plan.model_sd is not None)
    # A model that is compared with people gets their variance as by-item variation, and not as an intercept.
    logits += np.where(
        person, normal(plan.person_sd, who), (plan.varied == AGENT) * normal(plan.person_sd, who, item_set)
    )
    logits += (level - 0.5) * (plan.varied in (CONDITION, VERSION)) * normal(plan.slope_sd, item_set)
    logits += (level - 0.5) * (plan.varied in (FACTOR, VERSION)) * sampled * normal(plan.slope_sd, who)
    if plan.model_sd:
        logits += normal(plan.model_sd, who)
    if plan.cut_off:
        asked &= ~level | (ease > np.quantile(ease, 1 / 3))

    labels = {
        "item": (item_set * plan.versions + version).astype(str),
        "item_set": item_set.astype(str),
        "level": np.where(level, "1", "0"),
        "arm": np.where(first, "1", "0"),
    }
    conditions = ["level"] * (plan.varied == CONDITION) + ["arm"] * (
        plan.common_effect is not None and plan.in_arms
    )
    times = asked * np.array(plan.repetitions)[level * 1]
    return simulate_replies(who, plan.models, logits, times, labels, conditions, random, plan.options)
