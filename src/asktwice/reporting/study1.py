"""The rates and replies of comprehension, as tables and figures. One that does not apply is not yielded."""

from collections.abc import Iterator

import pandas as pd

from asktwice.comprehension import means
from asktwice.comprehension.analysis import reply_kinds
from asktwice.comprehension.study import Comprehension
from asktwice.data.responses import MODEL, PEOPLE, UNSPECIFIED
from asktwice.experiment.time_limits import SITTINGS_KEPT
from asktwice.reporting.baseline import Compared
from asktwice.reporting.exhibits import INTERVALS, POINTS, Chart, Columns, Exhibit, Table, cells
from asktwice.reporting.wording import Row, gap, p_value, percent, rate

_SAMPLES = 2  # Replies shown of each kind, for each model and setting.


def _setting(row: Row) -> str:
    return "" if row["setting"] == UNSPECIFIED else row["setting"]


def _has_several_settings(data: Compared) -> bool:
    return bool(data.own.trials.groupby("group")["setting"].nunique().max() > 1)


def rates(data: Compared) -> Iterator[Table]:
    """Each group's accuracy and stability, and the same for each setting if there are several."""
    study = data.comprehension
    if not data.is_scored:
        return
    table = study.rates("group").sort_values("accuracy", ascending=False, kind="stable")
    codings_differ = (table["lenient"] > table["accuracy"]).any()
    columns: Columns = {
        "Trials": "trials",
        "Accuracy": lambda row: rate(row, "accuracy", "accuracy_"),
        "Lenient accuracy": lambda row: percent(row["lenient"]) if codings_differ else "",
        "Repeated items": lambda row: row["items"] or "",
        "Stability": lambda row: rate(row, "stability", "stability_"),
    }
    shown = cells(table, {"Respondent": "group", **columns})
    note = " ".join([INTERVALS, *_rate_notes(data, shown)])
    yield Table("Accuracy and stability", shown, "tables/accuracy-and-stability.csv", table, note)
    if _has_several_settings(data):
        by_setting = study.rates()
        shown = cells(by_setting, {"Respondent": "group", "Setting": _setting, **columns})
        yield Table(
            "Accuracy and stability by setting", shown, "tables/rates-by-setting.csv", by_setting, INTERVALS
        )


def _rate_notes(data: Compared, shown: pd.DataFrame) -> Iterator[str]:
    if "Lenient accuracy" in shown:
        yield "The lenient coding also credits an open reply that gives no answer and makes no error. No test uses it."
    design, groups = data.design, list(data.design.agents.index)
    if design.repetitions_differ(groups):
        most = max(design.common_repetitions([group]) for group in groups)
        yield (
            f"Stability here is over each respondent's own {design.common_repetitions(groups)} to {most} repetitions, "
            "and more are harder to keep alike. Tests and differences use equal numbers."
        )


def overview_figure(data: Compared) -> Iterator[Chart]:
    """Each group's accuracy and stability."""
    if data.is_scored:
        yield Chart("accuracy-and-stability", data.comprehension.overview_figure("Accuracy and stability"))


def rates_figure(data: Compared) -> Iterator[Chart]:
    """The rates by setting, if any of the user's groups met several."""
    if data.is_scored and _has_several_settings(data):
        yield Chart("rates-by-setting", data.comprehension.rates_figure("Accuracy and stability by setting"))


def cell_means(data: Compared) -> Iterator[Table]:
    """The rates in each cell of the factors, with the two outcomes side by side."""
    if (table := data.comprehension.cell_means).empty:
        return
    keys = ["group", *(means.heading(data.design, code) for code in data.design.crossed)]
    texts = pd.Series(
        [rate(row) for row in table.to_dict("records")], pd.MultiIndex.from_frame(table[["outcome", *keys]])
    )
    wide = pd.concat({one.capitalize(): texts[one] for one in table["outcome"].unique()}, axis=1).fillna("")
    shown = wide.reset_index(names=["Respondent", *keys[1:]], allow_duplicates=True)
    yield Table("Cell means", shown, "cell_means.csv", note=INTERVALS)


def factors_figure(data: Compared) -> Iterator[Chart]:
    """The cell means, in a panel for each model."""
    if len(data.comprehension.cell_means):
        yield Chart("cell-means", data.comprehension.factors_figure("Cell means"))


def people_figure(data: Compared) -> Iterator[Chart]:
    """Where each model falls among individual people, on the items that they share."""
    trials = data.comprehension.trials
    if data.is_scored and (people := trials["agent"] == PEOPLE).any():
        matched = trials["group"].isin(data.versus_people["respondent"])
        shared = trials[people | matched & trials["item"].isin(trials.loc[people, "item"])]
        title = "Individual people" + (", and the models on their items" if matched.any() else "")
        yield Chart("individual-people", Comprehension(shared, seed=data.seed).people_figure(title))


def against_people(data: Compared) -> Iterator[Table]:
    """Each model's distance from the mean of each group of people."""
    if not data.is_scored or data.versus_people.empty:
        return
    columns: Columns = {
        "Outcome": "outcome",
        "Model": "model",
        "People": "sample",
        "Shared items": "items",
        "Model's rate": lambda row: percent(row["rate"]),
        "People's mean": lambda row: percent(row["people_mean"]),
        "Difference": gap,
        "Test": lambda row: p_value(row["p"]),
        "Percentile": lambda row: round(row["percentile"]),
    }
    note = f"{POINTS} The percentile is the share of people whom the model beat on their own items, with ties as half."
    shown, table = cells(data.versus_people, columns), data.comprehension.versus_people
    yield Table("Models against people", shown, "tables/models-against-people.csv", table, note)


def response_times(data: Compared) -> Iterator[Table]:
    """The times of the scored replies, and the trials that timed out."""
    if (table := data.comprehension.response_times).empty:
        return
    columns: Columns = {
        "Respondent": "group",
        "Setting": _setting,
        "Median": "median",
        "Lower quartile": "lower_quartile",
        "Upper quartile": "upper_quartile",
        "Median if right": "median_right",
        "Median if wrong": "median_wrong",
        "Timed out": lambda row: row["timed_out"] or "",
        "Accuracy if time-outs are wrong": lambda row: (
            percent(row["accuracy_with_time_outs"]) if row["timed_out"] else ""
        ),
    }
    properties = set(data.own.provenance.get("property", ()))
    exported = f"comprehension: {SITTINGS_KEPT}" in properties
    unit = "in the unit of the input file" if not exported else "in milliseconds"
    unit += ", or for another file in its own unit" if exported and "file" in properties else ""
    yield Table(
        "Response times", cells(table, columns), "tables/response-times.csv", table, f"Times are {unit}."
    )


def replies(data: Compared) -> Iterator[Exhibit]:
    """How many replies were of each kind, and a few of each kind from each model."""
    if (trials := data.own.trials).empty:
        return
    kinds = reply_kinds(trials)
    counts = {str(name).capitalize(): str(name) for name in kinds.columns[2:] if kinds[name].any()}
    shown = cells(kinds, {"Respondent": "group", "Setting": _setting, **counts})
    yield Table("Kinds of reply", shown, "tables/kinds-of-reply.csv", kinds)
    written = trials[(trials["agent"] == MODEL) & (trials["reply"] != "")].sample(
        frac=1, random_state=data.seed
    )
    keys = ["group", "setting", "response"]
    if len(some := written.groupby(keys).head(_SAMPLES).sort_values(keys)):
        prompts = data.items.reindex(columns=["fingerprint", "prompt"]).set_index("fingerprint")["prompt"]
        items = some["fingerprint"].map(prompts).fillna(some.get("item_id", some["item"])).astype(str)
        some = some.assign(prompt=items, reply=some["reply"].str[:400])
        some = some[["group", "setting", "prompt", "answer", "reply", "response"]]
        headings = {"Item": "prompt", "Key": "answer", "Reply": "reply", "Read as": "response"}
        shown = cells(some, {"Respondent": "group", "Setting": _setting, **headings})
        yield Table("Sample replies", shown, "tables/sample-replies.csv", some)


def probes(data: Compared) -> Iterator[Table]:
    """The grammaticality probes of Figure 1 of Dentella et al., with each reply beside its target."""
    if len(table := data.own.probes):
        shown = cells(table)
        yield Table("Grammaticality probes", shown, "tables/grammaticality-probes.csv", table)
