"""How much accuracy varies in the population that a planned study will sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from asktwice.comprehension.design import Design
from asktwice.data.conditions import ITEM_SET
from asktwice.data.responses import PEOPLE, Responses
from asktwice.errors import InputError, option
from asktwice.simulation.stored import stored
from asktwice.stats.cells import FEWEST_UNITS
from asktwice.stats.glmm import fit_glmm


class Variances(NamedTuple):
    """A mean accuracy, and the standard deviation in logits of each source of variation."""

    accuracy: float
    item_set: float = 0.0
    item: float = 0.0  # Beyond that of its set.
    item_by_condition: float = 0.0
    person: float = 0.0
    person_by_cell: float = 0.0  # A cell is a combination of the factors.
    respondent_by_item: float = 0.0

    def total(self, people: bool) -> float:
        """The standard deviation of them all together, in a study with or without people."""
        own = self if people else self._replace(person=0, person_by_cell=0)
        return float(np.linalg.norm(own[1:]))


def of_the_paper() -> Variances:
    """The variances of Dentella et al.'s people. Their items have no sets, so all items vary independently."""
    (row,) = stored("population").to_dict("records")
    return Variances(
        row["accuracy"], item=row["item_sd"], person=row["person_sd"], respondent_by_item=row["own_sd"]
    )


def of_a_pilot(pilot: Responses, agent: str, factors: Sequence[str]) -> Variances:
    """The variances in a GLMM of the pilot's people or models. Any that its design cannot estimate is 0."""
    trials = pilot.trials[(pilot.trials["agent"] == agent) & pilot.trials["accuracy"].notna()]
    if trials["item"].nunique() < FEWEST_UNITS or (
        agent == PEOPLE and trials["respondent"].nunique() < FEWEST_UNITS
    ):
        whom = f"{FEWEST_UNITS} or more people" if agent == PEOPLE else "a model"
        raise InputError(
            f"{option('pilot')} needs scored replies to {FEWEST_UNITS} or more items from {whom}. Leave it out to use "
            "the paper's people."
        )
    known = Design(trials, pilot.items, pilot.conditions, ()).trials
    design = Design(
        trials,
        pilot.items,
        pilot.conditions,
        [one for one in factors if one in known and known[one].nunique() > 1],
    )
    coded = design.coded.assign(everyone="")

    def numbered(*names: str) -> pd.Series:
        return coded.groupby(["everyone", *names], dropna=False).ngroup().astype(str)

    sides = ["setting", *design.conditions]
    units = {
        "item": numbered("item"),
        "item_set": numbered(ITEM_SET),
        "person": numbered("respondent"),
        "respondent_by_item": numbered("respondent", "item", *sides),
        "item_by_condition": numbered("item", *sides),
        "person_by_cell": numbered("respondent", *design.factors),
    }
    kept: dict[str, pd.Series] = {}
    for name, unit in units.items():
        # Drop a grouping that duplicates an earlier one, or whose groups are mostly single trials, since its
        # variance could not be estimated.
        new = not any(np.array_equal(pd.factorize(unit)[0], pd.factorize(one)[0]) for one in kept.values())
        if new and len(unit) > 1.5 * unit.nunique() and (agent == PEOPLE or not name.startswith("person")):
            kept[name] = unit
    cell = numbered("group", "setting", *design.factors)
    formula = " + ".join(
        [f"accuracy ~ {'cell' if cell.nunique() > 1 else 1}", *(f"(1 | {name})" for name in kept)]
    )
    rows = pd.DataFrame({"accuracy": coded["accuracy"], "cell": cell, **kept})
    found = fit_glmm(formula, rows, counts=True, quick=True).random_effects if kept else pd.DataFrame()
    if found.empty:
        raise InputError(
            f"{option('pilot')} shows no variances: its accuracy hardly varies, or each item has a single reply. "
            "Leave it out to use the paper's people."
        )
    return Variances(float(coded["accuracy"].mean()), **dict(zip(found["group"], found["sd"], strict=True)))
