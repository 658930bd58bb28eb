"""The report's first screen: a few sentences, one figure and one table, however many respondents there are."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from asktwice.display.showing import Outputs, picture, say, show
from asktwice.reporting.apa import interval
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_findings import concept_overview, own_coherence
from asktwice.reporting.consistency import in_words
from asktwice.reporting.design_findings import (
    design_findings,
    effects_on_stability_alone,
    unequal_repetitions,
)
from asktwice.reporting.findings import findings

_MOST_ROWS, _MOST_NAMED = 7, 2


def first_screen(data: Compared) -> Outputs:
    """What a reader with one minute should see."""
    scored = data.own.trials["accuracy"].notna().any()
    sentences = [*(_comprehension(data) if scored else ()), *concept_overview(data), *_rewording(data)]
    sentences = sentences or [lines[0] for lines in findings(data).values()][:_MOST_NAMED]
    return [say(" ".join(sentences)), *(_rates(data) if scored else _agreement(data))]


def _rewording(data: Compared) -> Iterator[str]:
    rows = data.consistency.dropna(subset="reworded")
    if len(rows) <= _MOST_NAMED:
        yield from map(in_words, rows.to_dict("records"))
    else:
        spans = [
            f"{rows[way].min():.0%} to {rows[way].max():.0%} of the time {words}"
            for way, words in (("repeated", "within a wording"), ("reworded", "between wordings"))
            if rows[way].notna().any()
        ]
        yield f"Depending on the respondent and task, two replies agree {', and '.join(spans)}."


def _own_accuracy(data: Compared) -> list[dict[Any, Any]]:
    table = data.comprehension.intervals().query("outcome == 'accuracy'")
    table = table[table["group"].isin(data.own.trials["group"])]
    return table.sort_values("rate", ascending=False, kind="stable").to_dict("records")


def _comprehension(data: Compared) -> Iterator[str]:
    rows = _own_accuracy(data)
    if len(rows) <= _MOST_NAMED:
        for row in rows:
            yield f"{row['group']} answered {row['rate']:.0%} of {row['n']:,} trials rightly{interval(row, '.0%')}."
    else:
        best, worst = (f"{row['rate']:.0%} for {row['group']}" for row in (rows[0], rows[-1]))
        yield f"Accuracy runs from {worst} to {best}."
    if unscored := sorted(set(data.own.trials["group"]) - {row["group"] for row in rows}):
        yield f"No reply of {unscored[0]}{f' or {len(unscored) - 1} more' * (len(unscored) > 1)} could be scored."
    yield from design_findings(data.comprehension, brief=True)
    yield from effects_on_stability_alone(data.comprehension)
    versus = data.versus_people.query("outcome == 'accuracy'")
    for people, some in list(versus.groupby("sample"))[:_MOST_NAMED]:
        below, above = some.loc[some["high"] < 0, "model"], some.loc[some["low"] > 0, "model"]
        if len(some) == 1:
            verdict = "is below" if len(below) else "is above" if len(above) else "cannot be told from"
            yield f"On the items that they share, {some['model'].iloc[0]} {verdict} the mean of {people}."
        else:
            what = "combinations of model and condition" if data.own.conditions else "models"
            lower, higher = _who_is(below), _who_is(above)
            yield f"Of {len(some)} {what}, {lower} clearly below the mean of {people} and {higher} above it."


def _who_is(models: pd.Series) -> str:
    return f"{len(models)} are" if len(models) > 1 else f"{next(iter(models), 'none')} is"


def _rates(data: Compared) -> Outputs:
    table = data.comprehension.rates("group").sort_values("accuracy", ascending=False, kind="stable")
    columns = [
        f"{outcome}{bound}" for outcome in ("accuracy", "stability") for bound in ("", "_low", "_high")
    ]
    figure, caveats = (
        picture(data.comprehension.overview_figure()),
        map(say, unequal_repetitions(data.design)),
    )
    return [figure, *_ends(table[["group", "trials", *columns]]), *caveats]


def _agreement(data: Compared) -> Outputs:
    study, table = data.concepts, own_coherence(data)
    if len(table):
        columns = ["respondent", "method", "other_method", "rho", "low", "high", "ceiling"]
        return [picture(study.coherence_figure()), *_ends(table.sort_values("rho", ascending=False)[columns])]
    keys = [(one.respondent, one.method) for one in data.own.judgements]
    defined = [key for key in keys if key not in study.undefined]
    figures: Outputs = [picture(study.structure_figure(*key)) for key in defined[:1]]
    return [*figures, *_ends(study.sources.head(len(keys)))] if keys else []


def _ends(table: pd.DataFrame) -> Outputs:
    if len(table) <= _MOST_ROWS:
        return [show(table)]
    half = _MOST_ROWS // 2
    # Its file has every row.
    ends = replace(show(pd.concat([table.head(half), table.tail(half)])), table=table)
    return [ends, say(f"The first and last {half} of {len(table)}.")]
