"""A researcher's design: the conditions and factors among the columns of the trials."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd

from asktwice.comprehension.analysis import item_table
from asktwice.comprehension.uncertainty import rate_intervals
from asktwice.data.checks import MARK
from asktwice.data.conditions import MOST_LEVELS, RESERVED, samples, under_conditions
from asktwice.data.names import fold, tidy_label
from asktwice.data.options import OPTIONS
from asktwice.data.responses import PEOPLE, RT, TRIAL_COLUMNS, UNSPECIFIED
from asktwice.data.spreadsheet.sheet import listing
from asktwice.errors import InputError, option

ITEM_SET = "item_set"  # Items that are versions of one another share its value.
_FEWEST_SETS = 8
_USABLE = {"answer", "repetition"}  # Of our own columns, those that can be factors.
_MEANS = ["outcome", "n", "rate", "low", "high"]


class Design:
    """Trials with the columns of their items, and the checked conditions and factors. Raises `InputError`.

    A user may call a column anything, `rate` or `person` included. So the analyses work on `coded`, where each
    condition and factor has a capitalised name that neither our tables nor R use. `headings` has the user's names.
    """

    def __init__(
        self,
        trials: pd.DataFrame,
        items: pd.DataFrame,
        conditions: Sequence[str],
        factors: str | Sequence[str],
    ) -> None:
        conditions = [name for name in conditions if name in trials]
        self.trials = _with_items(trials, items, conditions)
        asked = factors.split(",") if isinstance(factors, str) else factors
        crossed = [_column_called(name, self.trials, conditions) for name in asked if name.strip()]
        for name in dict.fromkeys([*conditions, *crossed, *self.trials.columns.intersection([ITEM_SET])]):
            column = self.trials[name]
            self.trials[name] = (
                column.replace("", None).fillna(UNSPECIFIED) if name in conditions else _levels(column)
            )
            if name in crossed and not 1 < (count := self.trials[name].nunique()) <= MOST_LEVELS:
                raise InputError(
                    f"{option('factors')}: {name!r} has {count:,} level(s), and a factor needs 2 to {MOST_LEVELS}. "
                    "Group its values in another column, or use trials.csv for a model of your own."
                )
        codes = _codes(dict.fromkeys([*conditions, *crossed]))
        self.headings = {code: name for name, code in codes.items()}
        self.conditions = [codes[name] for name in conditions]
        self.crossed = list(dict.fromkeys(codes[name] for name in crossed))  # These may include conditions.
        self.factors = [code for code in self.crossed if code not in self.conditions]
        ours = self.trials[self.trials.columns.intersection([*TRIAL_COLUMNS, RT, ITEM_SET])]
        self.coded = ours.assign(**{code: self.trials[name] for name, code in codes.items()})

    def named(self, term: Iterable[str]) -> str:
        """A term in the user's words, with a colon between its variables and nowhere else."""
        return ":".join(self.headings.get(code, code).replace(":", " ") for code in term)

    @cached_property
    def unit(self) -> str:
        """The column of the materials' independent units: sets of items where there are enough, else items."""
        if ITEM_SET not in self.coded or (sets := self.coded[ITEM_SET]).isna().any():
            return "item"
        one_each = sets.groupby(self.coded["item"]).nunique().max() == 1
        return ITEM_SET if one_each and sets.nunique() >= _FEWEST_SETS else "item"

    @cached_property
    def samples(self) -> pd.Series:
        """Each trial's model, or its sample of people, whatever the conditions."""
        stated = self._stated(self.conditions)
        return samples(stated.assign(group=self.trials["group"]), list(stated.columns))

    def _stated(self, conditions: Sequence[str]) -> pd.DataFrame:
        return self.coded[list(conditions)].replace(UNSPECIFIED, "").rename(columns=self.headings)

    def item_table(self, trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
        """The `item_table` of some coded trials, with the respondent as `model` and, if it is one, as `person`."""
        table = item_table(trials, [*by, self.unit])
        return table.assign(
            model=table["respondent"], person=table["respondent"].where(table["agent"] == PEOPLE)
        )

    def cell_means(self, draws: int, seed: int) -> pd.DataFrame:
        """Each group's rates, with intervals, for every combination of the levels of the `crossed` variables."""
        keys = ["group", *self.crossed]
        if not self.crossed:
            return pd.DataFrame(columns=[*keys, *_MEANS])
        stated = self._stated([code for code in self.conditions if code not in self.crossed])
        groups = under_conditions(stated.assign(group=self.samples), list(stated.columns))["group"]
        trials = self.coded.assign(group=groups).fillna(dict.fromkeys(self.crossed, UNSPECIFIED))
        tables = []
        for key, rows in trials.groupby(self.crossed):
            levels = {code: str(level) for code, level in zip(self.crossed, key, strict=True)}
            tables.append(rate_intervals(rows, ["group"], draws=draws, seed=seed).assign(**levels))
        means = pd.concat(tables)[[*keys, *_MEANS]].sort_values(["outcome", *keys], ignore_index=True)
        if RT in trials:
            times = trials[trials["accuracy"].notna()].groupby(keys)[RT].median()
            means = means.join(times.rename("median_rt"), on=keys)
        return means.rename(columns={code: self.heading_of_means(code) for code in self.crossed})

    def heading_of_means(self, code: str) -> str:
        """A factor's column among the cell means."""
        name = self.headings[code]
        return f"{name} (factor)" if name in (*_MEANS, "median_rt") else name


def _codes(names: Iterable[str]) -> dict[str, str]:
    codes: dict[str, str] = {}
    for number, name in enumerate(names, start=1):
        readable = re.fullmatch(r"(?!inf$|variable)[a-z]+(_[a-z0-9]+)*", name)
        codes[name] = name.capitalize() if readable else f"Variable{number}"
    return codes


def _with_items(trials: pd.DataFrame, items: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """A copy of the trials with their items' columns, which fill the gaps in any that the trials have too."""
    joined = trials.copy()
    if len(items):
        labels = items.set_index("fingerprint").drop(
            columns=["item", "answer", OPTIONS, MARK], errors="ignore"
        )
        labels = labels.astype(object).reindex(trials["fingerprint"]).set_axis(trials.index)
        for heading, values in labels.dropna(axis=1, how="all").items():
            name = f"{heading} (item)" if heading in {*RESERVED, *conditions} else str(heading)
            joined[name] = values.mask(trials[name].notna(), trials[name]) if name in trials else values
    return joined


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
