"""Which model is best, and how the models stand to people, in comprehension."""

import math
from collections.abc import Iterator, Sequence

from asktwice.comprehension.analysis import OUTCOMES, chance_levels
from asktwice.comprehension.design import Design
from asktwice.comprehension.effects import ALPHA, Comparison
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.reporting.baseline import Compared
from asktwice.reporting.effect_words import both_ways
from asktwice.reporting.wording import (
    Row,
    by_model,
    counted,
    listed,
    p_value,
    percent,
    points,
    rate_interval,
    some_of,
)

_MOST_NAMED = 3


def of_the_models(data: Compared, brief: bool) -> Iterator[str]:
    """The best model and its lead. Where no two models could be tested against each other, their own rates."""
    if not (models := data.comprehension.comparisons.get("among models")):
        return
    rankings = [sentence for outcome in OUTCOMES for sentence in _ranking(models, outcome, brief)]
    rows, several = _accuracies(data, MODEL), "model" in models.terms.papers
    if several and not rankings:
        yield f"{'There were too few items' if models.too_small else 'The design gives no way'} to compare the models."
    yield from rankings or _own_rates(data, MODEL)
    if rankings and models.terms.varied:
        best = f"{rows[0]['group']}, at {percent(rows[0]['rate'])}{rate_interval(rows[0])}"
        yield f"The highest accuracy under a single condition was that of {best}."
    if not models.too_small and (guessing := [row["group"] for row in rows if _may_be_guessing(data, row)]):
        named = by_model(guessing, [row["group"] for row in rows])
        yield f"The accuracy of {some_of(named)} could not be told from guessing."


def of_the_people(data: Compared, brief: bool) -> Iterator[str]:
    """The rates of the user's people, and then the models' distance from the mean of each group of people."""
    if not brief or data.versus_people.empty:
        yield from _own_rates(data, PEOPLE)
    if data.versus_people.empty:
        return
    samples = data.versus_people["sample"].unique()
    for sample in samples[:_MOST_NAMED]:
        for _, rows in data.versus_people[data.versus_people["sample"] == sample].groupby("outcome"):
            yield _against_people(data, rows.sort_values("difference", kind="stable").to_dict("records"))
    if len(samples) > _MOST_NAMED:
        yield f"The table of models against people has {some_of(samples[_MOST_NAMED:])}."


def _accuracies(data: Compared, agent: str) -> list[Row]:
    """The user's groups of this kind that have scored trials, the most accurate first."""
    table, own = data.comprehension.intervals().query("outcome == 'accuracy'"), data.own.trials
    table = table[table["group"].isin(own.loc[own["agent"] == agent, "group"])]
    return list(table.sort_values("rate", ascending=False, kind="stable").to_dict("records"))


def _may_be_guessing(data: Compared, row: Row) -> bool:
    trials = data.design.trials
    return row["low"] <= chance_levels(trials[trials["group"] == row["group"]])["accuracy"] <= row["high"]


def _own_rates(data: Compared, agent: str) -> Iterator[str]:
    """A sentence for each group. Of many, only the most and the least accurate get one."""
    rows, stable = _accuracies(data, agent), data.comprehension.intervals().query("outcome == 'stability'")
    named = {row["group"]: row for row in rows}
    if len(rows) > _MOST_NAMED:
        ends = {"most": rows[0], "least": rows[-1]}
        named = {f"{row['group']}, the {end} accurate of {len(rows)},": row for end, row in ends.items()}
    for name, row in named.items():
        text = f"{name} answered {percent(row['rate'])} of {row['n']:,} trials correctly{rate_interval(row)}"
        for same in stable[stable["group"] == row["group"]].to_dict("records"):
            text += f", and gave the same answer every time to {percent(same['rate'])} of the repeated items"
            text += rate_interval(same)
        yield f"{text}."


def _ranking(models: Comparison, outcome: str, brief: bool) -> Iterator[str]:
    """The best model leads the others by most on average. It is clearly best if Holm's p says so of every lead."""
    tested = any(one.term == ("model",) and one.outcome == outcome for one in models.leads)
    if models.too_small or not tested or (pairs := models.between_levels(outcome, "model")).empty:
        return
    leads = both_ways(pairs)
    means = leads.groupby("level")["difference"].mean()
    best = means.idxmax()
    rows = leads[leads["level"] == best].sort_values("difference", kind="stable").to_dict("records")
    beaten = [row["other_level"] for row in rows if row["p_holm"] <= ALPHA and row["difference"] > 0]
    quality = _adjective(models.design, outcome, models.groups)
    quality = (
        f"the most {quality} of the {len(means)} models" if len(means) > 2 else f"the more {quality} model"
    )
    if conditions := models.averaged_over(("model",)):
        quality += f", averaged over {listed(conditions)}"
    second, last = (f"{row['other_level']} ({percent(row['other_rate'])})" for row in (rows[0], rows[-1]))
    others = f"{second}{', the runner-up,' if len(rows) > 1 else ''} by {_lead(rows[0])}"
    if len(rows) > 1 and not brief:
        others += f", and {last}, the last, by {_lead(rows[-1])}"
    if len(beaten) == len(means) - 1:
        yield f"{best} was {quality}. At {percent(rows[0]['rate'])}, it led {others}."
    else:
        clear = f" It was clearly ahead of {some_of(beaten)}." if beaten else ""
        nobody = "None" if len(means) > 2 else "Neither"
        yield f"{nobody} was clearly {quality}. At {percent(rows[0]['rate'])}, {best} led {others}.{clear}"


def _lead(row: Row) -> str:
    return points(row, p_value(row["p_holm"])).removeprefix("+")


def _adjective(design: Design, outcome: str, groups: Sequence[str]) -> str:
    """The outcome as an adjective, with the repetitions at which these groups are compared if theirs differ."""
    if outcome == "accuracy":
        return "accurate"
    unequal = design.repetitions_differ(groups)
    return f"stable (over {design.common_repetitions(groups)} repetitions)" if unequal else "stable"


def _against_people(data: Compared, rows: Sequence[Row]) -> str:
    """One outcome of the models against one group of people. The rows are in the order of their differences."""
    outcome, people = rows[0]["outcome"], rows[0]["sample"]
    if len(rows) == 1:
        (row,) = rows
        degree = "less" if row["high"] < 0 else "more" if row["low"] > 0 else "not clearly more or less"
        adjective = _adjective(data.design, outcome, [row["respondent"], row["against"]])
        size = points(row) if math.isnan(row["p"]) else points(row, p_value(row["p"]))
        return (
            f"On the {counted(row['items'], 'item')} that they shared, {row['model']} was {degree} {adjective} than "
            f"{people}: {percent(row['rate'])} against {percent(row['people_mean'])}, a difference of {size}."
        )
    everyone, adjective = [row["model"] for row in rows], _adjective(data.design, outcome, [])
    below = [row["model"] for row in rows if row["high"] < 0]
    above = [row["model"] for row in rows if row["low"] > 0]
    means = {percent(row["people_mean"]) for row in rows}
    mean = f", who reached {means.pop()} on the same items" if len(means) == 1 else " on the same items"
    text = f"{_who(below, everyone)} clearly less {adjective} than {people}{mean}"
    if above:
        text += f". {_who(above, everyone)} clearly more {adjective} than they were"
    unclear = [name for name in everyone if name not in below + above]
    if unclear and unclear != everyone:
        text += f". {_who(unclear, everyone)} not clearly different from them"
    lowest, highest = (points(row, whose=row["model"]) for row in (rows[0], rows[-1]))
    return f"{text}. Over all the models, the difference ran from {lowest} to {highest}."


def _who(names: Sequence[str], everyone: Sequence[str]) -> str:
    """Some of the models as the subject of a sentence, with its verb."""
    if len(names) in (0, len(everyone)):
        return f"{'Every' if names else 'No'} model was"
    named = by_model(names, everyone)
    return f"{some_of(named)} {'were' if len(named) > 1 else 'was'}"
