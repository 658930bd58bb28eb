"""A researcher's design: the conditions and factors among the columns of the trials."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd

from asktwice.comprehension.analysis import item_table, outcome_cells, usual_repetitions
from asktwice.data.checks import MARK
from asktwice.data.conditions import ITEM_SET, MOST_LEVELS, RESERVED, levels_of, samples, under_conditions
from asktwice.data.names import fold
from asktwice.data.options import OPTIONS
from asktwice.data.responses import MODEL, PEOPLE, RT, TRIAL_COLUMNS, UNSPECIFIED
from asktwice.data.spreadsheet.sheet import listing
from asktwice.errors import InputError, option
from asktwice.stats.cells import FEWEST_UNITS, Term, in_order

_USABLE = {"answer", "repetition"}  # The built-in columns of the trials that may be factors.


class Design:
    """The trials joined to their items' columns, with validated conditions and factors. Raises `InputError`.

    A user's column may have any name, even one that our tables or R reserve, such as `rate` or `person`. The
    analyses therefore use the table `coded`, in which each condition and factor has a safe, capitalised name.
    `headings` maps those names back to the user's.

    In `coded`, the column `ITEM_SET` holds the sampling unit of the materials: the item set if there are sets, and
    otherwise the item. `unit` says which. If there are too few sets for any test (`few_sets`), items are the unit.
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
                column.replace("", None).fillna(UNSPECIFIED) if name in conditions else levels_of(column)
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
        sets = _sets(self.trials)
        self.few_sets = 0 < sets.nunique() < min(FEWEST_UNITS, self.trials["item"].nunique())
        self.unit = (
            "item" if self.few_sets or sets.nunique() in (0, self.trials["item"].nunique()) else ITEM_SET
        )
        ours = self.trials[self.trials.columns.intersection([*TRIAL_COLUMNS, RT])]
        self.coded = ours.assign(**{code: self.trials[name] for name, code in codes.items()})
        self.coded[ITEM_SET] = sets if self.unit == ITEM_SET else self.trials["item"]
        self._tables: dict[tuple[Term, int], pd.DataFrame] = {}
        self._usual: dict[Term, pd.Series] = {}
        self._cells: dict[tuple[str, Term, int], pd.DataFrame] = {}

    def named(self, term: Iterable[str]) -> str:
        """A term under the user's names, as in "negation:voice". A colon inside a name becomes a space."""
        return ":".join(self.headings.get(code, code).replace(":", " ") for code in term)

    @cached_property
    def agents(self) -> pd.Series:
        """Whether each group is a model or people."""
        return self.coded.groupby("group")["agent"].first()

    @cached_property
    def levels_as_settings(self) -> dict[str, list[str]]:
        """The levels of a condition whose column was also read as the setting, for each group that has several."""
        found: dict[str, list[str]] = {}
        for code in self.conditions:
            rows = self.combinations
            levels = rows[(rows[code] == rows["setting"]) & (rows[code] != UNSPECIFIED)].groupby("group")[
                code
            ]
            found |= {str(group): in_order(own) for group, own in levels if own.nunique() > 1}
        return found

    @cached_property
    def combinations(self) -> pd.DataFrame:
        """The distinct combinations of group, item, setting and levels. `model` has the model's name, or "people"."""
        keys = ["agent", "group", "item", "setting", *self.headings]
        models = self.coded["respondent"].where(self.coded["agent"] == MODEL, PEOPLE)
        return self.coded[keys].assign(model=models).drop_duplicates()

    @cached_property
    def samples(self) -> pd.Series:
        """Each trial's model, or its sample of people, whatever the conditions."""
        stated = self._stated(self.conditions)
        return samples(stated.assign(group=self.trials["group"]), list(stated.columns))

    def _stated(self, conditions: Sequence[str]) -> pd.DataFrame:
        return self.coded[list(conditions)].replace(UNSPECIFIED, "").rename(columns=self.headings)

    def cells(self, outcome: str, groups: Sequence[str], factors: Sequence[str] = ()) -> pd.DataFrame:
        """The `outcome_cells` of some groups, split by these factors. Stability uses their `common_repetitions`."""
        repetitions = self.common_repetitions(groups, factors) if outcome == "stability" else 0
        if (key := (outcome, tuple(factors), repetitions)) not in self._cells:
            self._cells[key] = outcome_cells(self._table(*key[1:]), outcome)
        return self._cells[key][self._cells[key]["group"].isin(groups)]

    def common_repetitions(self, groups: Sequence[str], factors: Sequence[str] = ()) -> int:
        """The smallest median number of repetitions among these groups, or 0 if no item was repeated."""
        return int(min(self._repetitions(groups, tuple(factors)), default=0))

    def repetitions_differ(self, groups: Sequence[str], factors: Sequence[str] = ()) -> bool:
        """Whether these groups differ in their median number of repetitions."""
        return self._repetitions(groups, tuple(factors)).nunique() > 1

    def _repetitions(self, groups: Sequence[str], factors: Term) -> pd.Series:
        if factors not in self._usual:
            self._usual[factors] = usual_repetitions(self._table(factors, 0), factors)
        return self._usual[factors][self._usual[factors].index.get_level_values("group").isin(groups)]

    def _table(self, factors: Term, repetitions: int) -> pd.DataFrame:
        if (factors, repetitions) not in self._tables:
            by = [*self.conditions, *factors, ITEM_SET]
            self._tables[factors, repetitions] = item_table(self.coded, by, repetitions)
        return self._tables[factors, repetitions]

    def without_crossed(self) -> pd.Series:
        """Each trial's group, with the conditions that were also named as factors left out of its name."""
        stated = self._stated([code for code in self.conditions if code not in self.crossed])
        return under_conditions(stated.assign(group=self.samples), list(stated.columns))["group"]


def _sets(trials: pd.DataFrame) -> pd.Series:
    """Each trial's set of items, or nothing if there are no sets. An item without one is a set of its own.

    An item that two inputs put in different sets counts under the first of them in sorted order.
    """
    if ITEM_SET not in trials or trials[ITEM_SET].isna().all():
        return pd.Series(None, trials.index, str)
    named = (
        trials[["item", ITEM_SET]].dropna().drop_duplicates().sort_values(ITEM_SET).drop_duplicates("item")
    )
    return ("set " + trials["item"].map(named.set_index("item")[ITEM_SET])).fillna("item " + trials["item"])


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
