"""The tables and figures on concepts. A function yields nothing where its table does not apply."""

from collections.abc import Iterator

import pandas as pd

from asktwice.concepts import rank_figures
from asktwice.concepts.analysis import PAIR_KEY
from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.concepts.contrasts import ALIGNMENT, COHERENCE
from asktwice.concepts.maps import heat_maps_figure
from asktwice.concepts.study import Concepts
from asktwice.data.responses import LISTED, PEOPLE
from asktwice.display.showing import p_floor
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_answers import alignment_rows, coherence_rows
from asktwice.reporting.concept_differences import own_tests
from asktwice.reporting.exhibits import INTERVALS, Chart, Columns, Table, cells, file_name
from asktwice.reporting.wording import UNKNOWN, Row, correlation, decimals, p_value, percent, rate
from asktwice.tasks.parts.features import shareable

_MOST_MAPS, _SAMPLES = 3, 2
_SOURCE: Columns = {"Respondent": "respondent", "Task": "method"}


def _side_by_side(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The rows over all pairs, each with its row `within` categories if it has one."""
    inside = {
        tuple(row[key] for key in keys): row for row in table[table["scope"] == WITHIN].to_dict("records")
    }
    whole = table[table["scope"] == ALL]
    rows = [inside.get(tuple(key)) for key in whole[keys].to_numpy()]
    return whole.assign(within=pd.Series(rows, whole.index, object))


def _agreement(data: Compared, title: str, table: pd.DataFrame, names: Columns) -> Iterator[Table]:
    if (table := table.dropna(subset="rho")).empty:
        return
    floor = p_floor(data.concepts.agreement)
    columns: Columns = {
        "Concepts": "concepts",
        "ρ": correlation,
        "Test": lambda row: p_value(row["p"], floor),
        "Chance": lambda row: decimals(row["chance"]) if row["chance"] >= 0.005 else "",
        "Ceiling": lambda row: decimals(row["ceiling"]),
        "ρ within categories": lambda row: correlation(row["within"]) if row["within"] else UNKNOWN,
    }
    shown = cells(_side_by_side(table, PAIR_KEY), {**names, **columns})
    notes = {
        "ρ": f"{INTERVALS} They allow for other concepts, but the test asks only whether these show any agreement.",
        "Chance": "Chance is the ρ that dice reach on the same questions.",
        "Ceiling": "The ceiling is the ρ to expect if two sources this noisy measured one structure.",
    }
    yield Table(
        title, shown, "agreement.csv", note=" ".join(text for name, text in notes.items() if name in shown)
    )


def coherence(data: Compared) -> Iterator[Table]:
    """The agreement between one respondent's tasks."""
    names: Columns = {
        "Respondent": "respondent",
        "Tasks": lambda row: f"{row['method']} and {row['other_method']}",
    }
    yield from _agreement(data, "Coherence between tasks", coherence_rows(data), names)


def coherence_figure(data: Compared) -> Iterator[Chart]:
    """The same rows, in a panel for each pair of tasks. A variant of a task has a row of its own."""
    if len(table := coherence_rows(data).dropna(subset="rho")):
        rows = [
            ", ".join([name, *(method for method in methods if "(" in method)])
            for name, *methods in table[["respondent", "method", "other_method"]].to_numpy()
        ]
        title = "Coherence between tasks"
        figure = rank_figures.scopes_figure(table, pd.Series(rows, table.index), table["tasks"], title)
        yield Chart("coherence-between-tasks", figure)


def alignment(data: Compared) -> Iterator[Table]:
    """The agreement with each group of people."""
    names = {**_SOURCE, "People": "other_respondent", "Their task": "other_method"}
    yield from _agreement(data, "Alignment with people", alignment_rows(data), names)


def alignment_figure(data: Compared) -> Iterator[Chart]:
    """The same rows, in a panel for each task and group of people."""
    if len(table := alignment_rows(data).dropna(subset="rho")):
        theirs = (table["other_method"] + " of ").where(table["method"] != table["other_method"], "")
        panels = table["method"] + ", with " + theirs + table["other_respondent"]
        figure = rank_figures.scopes_figure(table, table["respondent"], panels, "Alignment with people")
        yield Chart("alignment-with-people", figure)


def tests(data: Compared) -> Iterator[Table]:
    """Whether two respondents differ in coherence, and in alignment. The papers' models are only in the file."""
    table, named = own_tests(data), [*data.judges, *data.judging_people]
    table = table[table["respondent"].isin(named) & table["other_respondent"].isin(named)]
    columns: Columns = {
        "Tasks": _tasks,
        "With": "aligned_with",
        "First": lambda row: f"{row['respondent']}: {decimals(row['rho'])}",
        "Second": lambda row: f"{row['other_respondent']}: {decimals(row['other_rho'])}",
        "First minus second": _difference,
        "Within categories": lambda row: _difference(row["within"]) if row["within"] else UNKNOWN,
    }
    keys = ["respondent", "methods", "other_respondent", "other_methods", "aligned_with"]
    note = f"{INTERVALS} Each p is Holm-corrected for the tests of its kind."
    for measure in (COHERENCE, ALIGNMENT):
        if len(rows := _side_by_side(table[table["measure"] == measure], keys)):
            yield Table(f"Differences in {measure}", cells(rows, columns), "agreement_tests.csv", note=note)


def _tasks(test: Row) -> str:
    """The tasks of a test's two sides, with none named twice."""
    sides = (" and ".join(dict.fromkeys(test[side].split(" ~ "))) for side in ("methods", "other_methods"))
    return " against ".join(dict.fromkeys(sides))


def _difference(row: Row) -> str:
    return f"{correlation(row, 'difference')}, {p_value(row['p_holm'])}"


def same_answers(data: Compared) -> Iterator[Table]:
    """How often two respondents made the same choice."""
    if (table := data.concepts.same_answers).empty:
        return
    columns: Columns = {
        **_SOURCE,
        "Other respondent": "other_respondent",
        "Questions that both met": "questions",
        "Same choice": lambda row: rate(row, "same"),
        "Chance": lambda row: percent(row["chance"]),
    }
    note = f"{INTERVALS} Chance is the share to expect from how often each chose each position."
    yield Table("Same choices", cells(table, columns), "tables/same-choices.csv", table, note)


def structures(data: Compared) -> Iterator[Chart]:
    """A heat map beside a map for each of a few sources, or one figure with the heat maps of many."""
    study = data.concepts
    keys = [
        key for one in data.own.judgements if (key := (one.respondent, one.method)) not in study.undefined
    ]
    if len(keys) > _MOST_MAPS:
        matrices = {key: study.dissimilarities(*key) for key in keys}
        yield Chart("structure-of-each-source", heat_maps_figure(matrices, "Each source's dissimilarities"))
    for key in keys if len(keys) <= _MOST_MAPS else ():
        yield Chart("-".join(["structure", *map(file_name, key)]), study.structure_figure(*key))


def sources(data: Compared) -> Iterator[Table]:
    """What each source holds, and how well it agrees with itself."""
    if not data.own.judgements:
        return
    table = data.concepts.sources.merge(data.concepts.reliability, how="left")
    columns: Columns = {
        **_SOURCE,
        "Raters or runs": "raters_or_runs",
        "Replies or cells": "replies_or_cells",
        "Unreadable": lambda row: percent(row["share"]) if row["unreadable"] else "",
        "Reliability": lambda row: decimals(row["reliability"]),
        "Within categories": lambda row: decimals(row["within_categories"]),
    }
    note = "Reliability is the ρ to expect between a source and a repeat of it, from random halves. Noise gives 0."
    yield Table(
        "Sources and their reliability", cells(table, columns), "tables/concept-sources.csv", table, note
    )


def choice_models(data: Compared) -> Iterator[Table]:
    """The model that was fitted to each source of choices."""
    table = data.concepts.choice_model.dropna(subset="held_out_accuracy")
    if (table := table[table["respondent"].isin(data.judges)]).empty:
        return
    columns: Columns = {
        **_SOURCE,
        "Dimensions": "dimensions",
        "Held-out accuracy": lambda row: percent(row["held_out_accuracy"]),
        "Chance": lambda row: percent(row["chance"]),
        "Position bias": lambda row: decimals(row["position"]) if row["position"] else "",
        "Word bias": lambda row: decimals(row["liking"]) if row["liking"] else "",
    }
    shown, note = cells(table, columns), ""
    if any("bias" in str(heading) for heading in shown):
        note = (
            "A bias towards the first option or towards certain words, in logits, is fitted only where it predicts "
            "held-out choices better. It is then kept out of every ρ, and bias.csv shows what that changed."
        )
    yield Table("Models of choices", shown, "choice_model.csv", note=note)


def replies(data: Compared) -> Iterator[Table]:
    """The features that were listed most, and a few of each kind of reply from each model."""
    listed = Concepts([shareable(source) for source in data.own.judgements if source.variant == LISTED])
    if len(table := listed.listed_features):
        shown = cells(table)
        yield Table("Listed features", shown, "tables/listed-features.csv", table)
    rows = []
    for one in data.own.judgements:
        if one.agent != PEOPLE and {"reply", "status"} <= set(one.table.columns):
            some = one.table.sample(frac=1, random_state=data.seed).groupby("status").head(_SAMPLES)
            for row in some.fillna({"reply": ""}).to_dict("records"):
                concepts = ", ".join(row[name] for name in one.concept_columns)
                rows.append((one.respondent, one.method, concepts, row["reply"][:400], row["status"]))
    if rows:
        table = pd.DataFrame(rows, columns=["respondent", "method", "shown", "reply", "status"])
        shown = cells(table, {**_SOURCE, "Concepts": "shown", "Reply": "reply", "Status": "status"})
        yield Table("Sample judgements", shown, "tables/sample-judgements.csv", table)
