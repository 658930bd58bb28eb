"""A researcher's design: the conditions and factors among the columns of the trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from asktwice.comprehension.analysis import item_table
from asktwice.comprehension.uncertainty import rate_intervals
from asktwice.data.conditions import RESERVED, samples, under_conditions
from asktwice.data.names import fold, tidy_label
from asktwice.data.responses import PEOPLE, RT, UNSPECIFIED
from asktwice.data.spreadsheet.sheet import listing
from asktwice.errors import InputError, option

ITEM_SET = "item_set"  # Items that are versions of one another share its value.
_FEWEST_SETS, _MOST_LEVELS = 8, 12
_USABLE = {"answer", "repetition"}  # Of our own columns, those that can be factors.


@dataclass(frozen=True, eq=False)
class Design:
    """Trials with the columns of their items. Conditions and factors are text, and a factor may be missing."""

    trials: pd.DataFrame
    conditions: tuple[str, ...]
    factors: tuple[str, ...]
    crossed: tuple[str, ...]  # The factors as they were asked for, which may include conditions.

    @classmethod
    def of(
        cls,
        trials: pd.DataFrame,
        items: pd.DataFrame,
        conditions: Sequence[str],
        factors: str | Sequence[str],
    ) -> Self:
        """Join the tables and check the factors. Raises `InputError`."""
        # A condition may have the name of an item's column, as `prompt` does.
        trials = _with_items(trials, items.rename(columns={name: f"{name} (item)" for name in conditions}))
        names = factors.split(",") if isinstance(factors, str) else factors
        crossed = tuple(
            dict.fromkeys(_column_called(name, trials, conditions) for name in names if name.strip())
        )
        conditions = tuple(name for name in conditions if name in trials)
        levels = {name: _levels(trials[name]) for name in (*crossed, ITEM_SET) if name in trials}
        levels |= {name: trials[name].replace("", None).fillna(UNSPECIFIED) for name in conditions}
        for name in crossed:
            if not 1 < (count := levels[name].nunique()) <= _MOST_LEVELS:
                raise InputError(
                    f"{option('factors')}: {name!r} has {count:,} level(s), and a factor needs 2 to {_MOST_LEVELS}. "
                    "Group its values in another column, or use trials.csv for a model of your own."
                )
        return cls(
            trials.assign(**levels), conditions, tuple(n for n in crossed if n not in conditions), crossed
        )

    @cached_property
    def unit(self) -> str:
        """The column of the materials' independent units: sets of items where there are enough, else items."""
        sets = self.trials.get(ITEM_SET)
        whole = (
            sets is not None and sets.notna().all() and sets.groupby(self.trials["item"]).nunique().max() == 1
        )
        return ITEM_SET if whole and self.trials[ITEM_SET].nunique() >= _FEWEST_SETS else "item"

    def samples(self) -> pd.Series:
        """Each trial's model, or its sample of people, whatever the conditions."""
        stated = self.trials[["group", *self.conditions]].replace(
            {name: {UNSPECIFIED: ""} for name in self.conditions}
        )
        return samples(stated, self.conditions)

    def columns(self, factored: bool) -> list[str]:
        """The columns by which a respondent's trials of one item and setting are divided."""
        return [*self.conditions, *(self.factors if factored else ()), self.unit]

    def item_table(self, trials: pd.DataFrame, factored: bool) -> pd.DataFrame:
        """Some trials' `item_table` by those columns, with the respondent as `model` and, if it is one, as `person`."""
        table = item_table(trials, self.columns(factored))
        return table.assign(
            model=table["respondent"], person=table["respondent"].where(table["agent"] == PEOPLE)
        )

    def cell_means(self, draws: int, seed: int) -> pd.DataFrame:
        """Each group's rates, with intervals, for every combination of the factors' levels."""
        crossed, rest = list(self.crossed), [name for name in self.conditions if name not in self.crossed]
        columns = ["group", *crossed, "outcome", "n", "rate", "low", "high"]
        if not crossed:
            return pd.DataFrame(columns=columns)
        stated = self.trials[rest].replace(UNSPECIFIED, "").assign(group=self.samples())
        trials = self.trials.assign(group=under_conditions(stated, rest)["group"])
        tables = []
        for key, rows in trials.groupby(crossed):
            levels = {name: str(level) for name, level in zip(crossed, key, strict=True)}
            tables.append(rate_intervals(rows, ["group"], draws=draws, seed=seed).assign(**levels))
        means = pd.concat(tables)[columns].sort_values(["outcome", "group", *crossed], ignore_index=True)
        if RT not in trials:
            return means
        medians = trials[trials["accuracy"].notna()].groupby(["group", *crossed])[RT].median()
        return means.join(medians.rename("median_rt"), on=["group", *crossed])


def _with_items(trials: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    if items.empty:
        return trials
    labels = items.drop(columns=list(RESERVED - {"fingerprint"}), errors="ignore").set_index("fingerprint")
    joined = labels.astype(object).reindex(trials["fingerprint"]).set_axis(trials.index)
    for name in joined.columns.intersection(trials.columns):
        joined[name] = trials[name].astype(object).where(trials[name].notna(), joined[name])
    return trials.assign(**{str(name): joined[name] for name in joined if joined[name].notna().any()})


def _column_called(name: str, trials: pd.DataFrame, conditions: Sequence[str]) -> str:
    usable = [
        str(one) for one in trials if one in {*_USABLE, *conditions} or one not in {*RESERVED, "prompt"}
    ]
    if found := [one for one in usable if one == name] or [one for one in usable if fold(one) == fold(name)]:
        return found[0]
    if fold(name) in ("model", "setting", "agent"):
        raise InputError(f"{option('factors')}: {name.strip()!r} is always tested, so leave it out.")
    raise InputError(
        f"{option('factors')}: neither the comprehension trials nor their items have a factor {name.strip()!r}. "
        f"They have {listing(usable)}."
    )


def _levels(column: pd.Series) -> pd.Series:
    """A column as labels. Spellings that differ only in case or spacing are one level, and a blank is none."""
    first: dict[str, str] = {}
    texts = {value: tidy_label(str(value)) for value in column.dropna().unique()}
    labels = {
        value: first.setdefault(fold(text), text) for value, text in texts.items() if text not in ("", "NA")
    }
    return column.map(labels).astype(str)
