"""A researcher's own design, with simulated respondents who show the effects that it is meant to find."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy import optimize, special

from asktwice.data.conditions import ITEM_SET
from asktwice.data.responses import Responses
from asktwice.errors import InputError, option
from asktwice.experiment.lists import LIST, item_lists, sets_of
from asktwice.simulation.replies import random_effect, simulate_replies, spread_out
from asktwice.simulation.variances import Variances
from asktwice.stats.cells import Term

AGENT, MODELS = "agent", "model"


@dataclass(frozen=True, eq=False)
class Planned:
    """A planned study, from which data can be simulated.

    Every model answers every item under every setting and condition, as in `run`. Each person gets one list, one
    setting and one level of each condition, as in `experiment`. People are assigned to these in rotation.

    `factors` has each item's levels, and `sides` the levels of the setting and of each condition. A "side" is one
    combination of those. `effects` are proportions: how far a variable's last level lies below its first, or for an
    interaction the difference between two such effects.
    """

    items: pd.DataFrame
    factors: pd.DataFrame
    sides: Mapping[str, Sequence[str]]
    repetitions: int
    variances: Variances
    effects: Mapping[Term, float]
    people: int
    models: int

    def study(self, random: np.random.Generator) -> Responses:
        """One simulated study."""
        (who, item, side), sd = self._rows, self.variances
        person, item_set = who >= self.models, pd.factorize(self._labels[ITEM_SET])[0]
        cell = (
            self.factors.assign(**{ITEM_SET: ""})
            .groupby([ITEM_SET, *self.factors], dropna=False)
            .ngroup()
            .to_numpy()
        )
        logits = (
            self._means + random_effect(random, sd.item_set, item_set) + random_effect(random, sd.item, item)
        )
        logits += random_effect(random, sd.item_by_condition, item, side)
        logits += random_effect(random, sd.respondent_by_item, np.arange(len(who)))
        # Models have no random intercept. The people's variance is added to their by-item variation instead.
        if self.people:
            own = random_effect(random, sd.person, who) + random_effect(
                random, sd.person_by_cell, who, cell[item]
            )
            logits += np.where(
                person, own, random_effect(random, np.hypot(sd.person, sd.person_by_cell), who, item)
            )
        conditions = [name for name in self.sides if name != "setting"]
        times = np.full(len(who), self.repetitions)
        return simulate_replies(who, self.models, logits, times, self._labels, conditions, random)

    @cached_property
    def _rows(self) -> np.ndarray:
        """The respondent, item and side of everything that is asked: (3, rows)."""
        sides, items = (
            int(np.prod([len(levels) for levels in self.sides.values()])),
            pd.Index(self.items["item"]),
        )
        rows = list(product(range(self.models), range(len(items)), range(sides)))
        lists = [
            items.get_indexer(pd.Index(own)) for _, own in item_lists(self.items).rows.groupby(LIST)["item"]
        ]
        for number in range(self.people):
            turn, side = divmod(number, sides)
            rows += [(self.models + number, item, side) for item in lists[turn % len(lists)]]
        return np.array(rows).T

    @cached_property
    def _labels(self) -> dict[str, np.ndarray]:
        _, item, side = self._rows
        sides = pd.DataFrame(product(*self.sides.values()), columns=list(self.sides))
        of_items = self.factors.assign(item=self.items["item"], **{ITEM_SET: sets_of(self.items)})
        return {
            str(name): table[name].to_numpy()[rows]
            for table, rows in ((of_items, item), (sides, side))
            for name in table
        }

    @cached_property
    def _means(self) -> np.ndarray:
        """Each row's mean logit. The coefficients are solved for, so that the population's rates show the `effects`."""
        who = self._rows[0]
        places = {
            AGENT: 1.0 * (who < self.models),
            MODELS: np.where(who < self.models, who / max(self.models - 1, 1), 0.5),
        }
        of_items = {name: self.factors[name].dropna().unique() for name in self.factors.columns}
        for name, levels in {
            **of_items,
            **self.sides,
        }.items():  # Levels are evenly spaced from 0 to 1, and a blank level is 0.5.
            codes = pd.Index(levels).get_indexer(pd.Index(self._labels[name]))
            places[name] = np.where(codes < 0, 0.5, codes / max(len(levels) - 1, 1))
        rows = pd.DataFrame(places)[list(dict.fromkeys(name for term in self.effects for name in term))]
        cells = pd.DataFrame(
            product(*(sorted({0.0, 1.0, *rows[name]}) for name in rows)), columns=rows.columns
        )
        spread = self.variances.total(bool(self.people))

        def logits(table: pd.DataFrame, coefficients: np.ndarray) -> np.ndarray:
            columns = [(table[list(term)] - 0.5).prod(axis=1) for term in self.effects]
            return coefficients[0] + np.column_stack(columns) @ coefficients[1:]

        def errors(coefficients: np.ndarray) -> list[float]:
            rates = np.array([np.dot(*spread_out(logit, spread)) for logit in logits(cells, coefficients)])
            found = [rates[0] - self.variances.accuracy]
            for term, effect in self.effects.items():
                signs = ((cells[list(term)] == 1) * 1 - (cells[list(term)] == 0)).prod(axis=1)
                found.append(signs @ rates * 2 ** len(term) / signs.abs().sum() + effect)
            return found

        solution = optimize.root(
            errors, [special.logit(self.variances.accuracy), *np.zeros(len(self.effects))]
        )
        if np.abs(solution.fun).max() > 1e-6:
            raise InputError(
                f"From an accuracy of {self.variances.accuracy:.2f}, these effects need a cell beyond 0% or 100%. "
                f"Give a smaller {option('effect')}, or another {option('accuracy')}."
            )
        return logits(rows, solution.x)
