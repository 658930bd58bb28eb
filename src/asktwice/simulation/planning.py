"""The power of a planned study of comprehension, before anything is collected."""

import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Annotated, Any, Self

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pydantic import Field, model_validator
from tqdm import tqdm

from asktwice.comprehension.effects import ALPHA
from asktwice.comprehension.study import Comprehension
from asktwice.data.arguments import Arguments, Count, Source
from asktwice.data.checks import are_checks
from asktwice.data.conditions import ITEM_SET, MOST_LEVELS, RESERVED, levels_of
from asktwice.data.names import fold
from asktwice.data.responses import MODEL, ONE_WORD, PEOPLE, REPETITIONS, Responses
from asktwice.data.spreadsheet.reading import Table
from asktwice.data.spreadsheet.sheet import listing
from asktwice.display.style import GREY, new_figure, series_colour, styled
from asktwice.errors import InputError, option
from asktwice.experiment.lists import further_columns
from asktwice.simulation import variances
from asktwice.simulation.planned import AGENT, MODELS, Planned
from asktwice.simulation.replies import SAMPLE
from asktwice.stats.cells import Term
from asktwice.stats.intervals import exact_interval
from asktwice.stats.resampling import run_draws, stream
from asktwice.tasks.layouts.trials import chosen_settings
from asktwice.tasks.parts.items import read_items
from asktwice.tasks.parts.materials import downloaded_items

USUAL_TARGET = 0.8
_MOST_STUDIES, _SECONDS, _BATCH = 400, 240, 10
_KEY = ["comparison", "term", "effect", "people", "models"]
_Sizes = Annotated[
    list[Annotated[int, Field(ge=0, le=10_000)]],
    Field(min_length=1, description="a number, or a list of them"),
]
_Points = Annotated[float, Field(gt=-100, lt=100)]


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """What `power` returns. It shows as its table.

    `table` has a row for each `term` and size, with its `power`, the 95% interval of that estimate from `low` to
    `high`, and the `test` that led most often. `variances` has the accuracy and standard deviations simulated.
    """

    table: pd.DataFrame
    variances: pd.Series

    def __repr__(self) -> str:
        return self.table.round(2).to_string(index=False)

    def _repr_html_(self) -> str:
        return self.table.round(2).to_html(index=False)

    @styled()
    def figure(self, title: str = "Simulated power, with 95% intervals") -> Figure:
        """Draw a curve for each term, over the numbers of people or else of models."""
        table = self.table
        along, other = (
            ("people", "models")
            if table["people"].nunique() >= table["models"].nunique() and table["people"].any()
            else ("models", "people")
        )
        terms = table.groupby(["term", "comparison", "effect"], sort=False)
        figure = new_figure(max(3.2 * terms.ngroups, 4.5), 3.4, title)
        panels = figure.subplots(1, terms.ngroups, sharey=True, squeeze=False)[0]
        for panel, ((term, comparison, effect), rows) in zip(panels, terms, strict=True):
            panel.set(ylim=(0, 1.02), xlabel=f"Number of {along}")
            panel.set_title(f"{str(term).replace(':', ' × ')}, {effect:g} points\n{comparison}", loc="left")
            panel.axhline(USUAL_TARGET, color=GREY, ls="--", lw=1)
            panel.xaxis.set_major_locator(MaxNLocator(integer=True))
            for number, (size, line) in enumerate(rows.groupby(other)):
                errors = [line["power"] - line["low"], line["high"] - line["power"]]
                label = f"{size} {other}" if table[other].nunique() > 1 else None
                panel.errorbar(
                    line[along], line["power"], errors, marker="o", color=series_colour(number), label=label
                )
        panels[0].set_ylabel("Power")
        if table[other].nunique() > 1:
            panels[0].legend()
        return figure


class _Options(Arguments):
    """The arguments of `power` whose values can be wrong in themselves."""

    items: Source
    effect: _Points | Mapping[str, _Points] = Field(
        description="a number of points, or terms and their points"
    )
    conditions: Mapping[str, Annotated[Sequence[str], Field(min_length=2)]] = Field(
        description="names and two or more levels for each, as in {'reasoning': ['on', 'off']}"
    )
    people: _Sizes
    models: _Sizes
    repetitions: int = Field(gt=0, le=100, description="a whole number from 1 to 100")
    pilot: Responses | None = Field(description="the Responses that asktwice.load returns")
    accuracy: float | None = Field(gt=0, lt=1, description="a proportion, such as 0.85")
    studies: Count
    seed: int = Field(ge=0, description="a whole number from 0")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if 0 in self.people and 0 in self.models:
            raise InputError(f"Give numbers of {option('people')}, of {option('models')} or of both.")
        points = self.effect.values() if isinstance(self.effect, Mapping) else [self.effect]
        if any(0 < abs(one) < 1 for one in points):
            raise InputError(f"{option('effect')} is in percentage points. For 90% against 80%, give 10.")
        return self


def power(
    items: Table | None = None,
    *,
    effect: float | Mapping[str, float],
    factors: str | Sequence[str] = (),
    conditions: Mapping[str, Sequence[str]] | None = None,
    people: int | Iterable[int] = 0,
    models: int | Iterable[int] = 0,
    repetitions: int = REPETITIONS,
    settings: str | Iterable[str] = ONE_WORD,
    pilot: Responses | None = None,
    accuracy: float | None = None,
    studies: int | None = None,
    seed: int = 0,
) -> Power:
    """Simulate a planned study many times, and count how often the test that the report would use finds each effect.

    items, factors         as in `run` and `report`. Without items, those of the paper
    effect                 the percentage points by which the last level of each factor and condition lies below its
                           first. Or name the terms, as in {"negation": 10, "negation:voice": 8}. The term "model"
                           is the last model against the first, and "agent" is the models against the people
    conditions             their levels, as in {"reasoning": ["on", "off"]}. Models get every level, and a person one
    people, models         the sample sizes to try. People are a total over all lists, settings and conditions
    repetitions, settings  as in `run` and `write_experiment`. Those use both settings by default, and this one-word
    pilot                  `Responses` from which to take the variances, in place of the paper's people
    accuracy               the accuracy at the first level of every variable; by default the pilot's or paper's mean
    studies                how many to simulate of each size; by default 400, or as many as four minutes allow

    >>> import asktwice
    >>> found = asktwice.power(asktwice.generate_items(80), effect={"model": 30}, models=2, studies=10)
    >>> found.table[["comparison", "term", "models", "power", "test"]]
         comparison   term  models  power         test
    0  among models  model       2    1.0  permutation
    """
    given = _Options(
        items=items, effect=effect, conditions=conditions or {}, repetitions=repetitions, pilot=pilot, seed=seed,
        people=list(people) if isinstance(people, Iterable) else [people], accuracy=accuracy,
        models=list(models) if isinstance(models, Iterable) else [models], studies=studies,
    )  # fmt: skip
    table = downloaded_items() if given.items is None else read_items(given.items)
    table = table[~are_checks(table)].reset_index(drop=True)
    levels = _factors(table, factors.split(",") if isinstance(factors, str) else factors)
    if taken := [
        name for name in given.conditions if fold(name) in {*RESERVED, ITEM_SET, *map(fold, map(str, levels))}
    ]:
        raise InputError(f"{option('conditions')} cannot be called {taken[0]!r}. Give it another name.")
    sides = {**given.conditions, "setting": chosen_settings(settings)}
    effects = _effects(given, [*map(str, levels), *given.conditions])
    population = variances.of_the_paper()
    if pilot is not None:
        population = variances.of_a_pilot(
            pilot, PEOPLE if any(given.people) else MODEL, list(map(str, levels))
        )
    population = population._replace(accuracy=given.accuracy or population.accuracy)
    sizes = product(sorted(set(given.people)), sorted(set(given.models)))
    plans = [Planned(table, levels, sides, given.repetitions, population, effects, *size) for size in sizes]
    return Power(_simulated(plans, given.studies, given.seed), pd.Series(population._asdict()))


def _factors(items: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    known = {
        fold(name): name for name in [*further_columns(items), "answer"] if name not in RESERVED - {"answer"}
    }
    levels = pd.DataFrame(index=items.index)
    for name in filter(None, map(fold, names)):
        if name not in known:
            raise InputError(
                f"{option('factors')}: the items have no column {name!r}. They have {listing(known.values())}."
            )
        levels[known[name]] = levels_of(items[known[name]])
        if not 1 < (count := levels[known[name]].nunique()) <= MOST_LEVELS:
            raise InputError(
                f"{option('factors')}: {name!r} has {count:,} level(s), and a factor needs 2 to {MOST_LEVELS}."
            )
    return levels


def _effects(given: _Options, variables: list[str]) -> dict[Term, float]:
    """Each term's effect as a proportion.

    A single number applies to every one of `variables`. If there are none, it applies to agent, or without people
    to model.
    """
    if not isinstance(given.effect, Mapping):
        who = AGENT if any(given.people) else MODELS
        return {(name,): given.effect / 100 for name in variables or [who]}
    known = {fold(name): name for name in (*variables, "setting", MODELS, AGENT)}
    effects = {}
    for term, points in given.effect.items():
        names = [fold(name) for name in term.replace("×", ":").replace("*", ":").split(":")]
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{option('effect')} names {unknown[0]!r}, which is none of {listing(known.values())}. Add it to "
                f"{option('factors')} or {option('conditions')}."
            )
        effects[tuple(known[name] for name in names)] = points / 100
    if not effects:
        raise InputError(f"{option('effect')} names no term.")
    return effects


def _simulated(plans: list[Planned], studies: int | None, seed: int) -> pd.DataFrame:
    began, found = time.monotonic(), [row for plan in plans for row in _one_study([plan], seed, 0, 0)]
    if untested := {":".join(term) for term in plans[0].effects} - {row[1] for row in found}:
        raise InputError(
            f"A report on this design would not test {min(untested)!r}. It needs two models for model, and both models "
            f"and people for agent. Name another term in {option('effect')}, or add {option('factors')}."
        )
    most, seconds = studies or _MOST_STUDIES, 0.2 if sys.stderr.isatty() else 10
    with tqdm(
        desc="Studies of each size", initial=1, total=most, unit="study", mininterval=seconds, delay=2
    ) as bar:
        while count := min(_BATCH, bar.total - bar.n):
            before = time.monotonic()
            batch = run_draws(partial(_one_study, plans, seed, bar.n), count * len(plans), processes=True)
            found += [row for study in batch for row in study]
            if not studies:  # As many more as fit in the time that is left, at this pace.
                more = int(count * max(began + _SECONDS - time.monotonic(), 0) / (time.monotonic() - before))
                bar.total = min(most, bar.n + count + more)
            bar.update(count)
    rows = []
    for key, own in pd.DataFrame(found, columns=[*_KEY, "test", "p"]).groupby(_KEY, sort=False):
        hits = int((own["p"] <= ALPHA).sum())
        rows.append((*key, hits / len(own), *exact_interval(hits, len(own)), own["test"].mode()[0], len(own)))
    table = pd.DataFrame(rows, columns=[*_KEY, "power", "low", "high", "test", "studies"])
    return pd.concat([own for _, own in table.groupby(["comparison", "term"], sort=False)], ignore_index=True)


def _one_study(plans: list[Planned], seed: int, first: int, number: int) -> list[tuple[Any, ...]]:
    """Simulate one study, and return the lead test of each term in each comparison that has it.

    `number` cycles through the `plans`, and `first` is the number of studies of each that are already done.
    """
    turn, place = divmod(number, len(plans))
    plan = plans[-1 - place]  # The largest first, so that no core waits long for the other at the end.
    random = stream(seed, plan.people, plan.models, first + turn)
    study = Comprehension(
        plan.study(random), factors=list(map(str, plan.factors)), seed=int(random.integers(2**31))
    )
    rows = []
    for name, comparison in study.comparisons.items():
        tested = {
            frozenset(comparison.design.named([one]) for one in term): term
            for term in comparison.terms.tested
        }
        for term, effect in plan.effects.items():
            if comparison.glmms and frozenset(term) in tested:
                lead = comparison.lead_p("accuracy", tested[frozenset(term)])
                where = name.replace(SAMPLE, "people")
                rows.append((where, ":".join(term), round(100 * effect, 9), plan.people, plan.models, *lead))
    return rows
