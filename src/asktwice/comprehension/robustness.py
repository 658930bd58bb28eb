"""Analyses beyond the paper: response bias, item effects, chance stability, and the GLMMs under other choices."""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from asktwice.comprehension.analysis import OUTCOMES, item_table, outcome_cells, with_coding
from asktwice.comprehension.sequence import TEST_COLUMNS, Sequence, all_tests
from asktwice.comprehension.uncertainty import DRAWS, between_items
from asktwice.data.conditions import ITEM_SET
from asktwice.data.options import in_english, option_counts
from asktwice.data.responses import MODEL, PEOPLE, gives_an_option
from asktwice.stats.intervals import expanded_interval
from asktwice.stats.resampling import bootstrap_weights, orders_within, stream

_SAID = ["answer", "response"]
CUES = ("anyone", "voice", "reciprocal", "names")


def signal_detection(trials: pd.DataFrame, *, draws: int = DRAWS, seed: int = 0) -> pd.DataFrame:
    """Each group's rate of yes, d' and criterion, from its yes and no replies. A negative criterion favours yes.

    Counts are pooled, and 0.5 is added to each (the log-linear correction) so that d' stays finite. The interval
    comes from resampling items, or their sets.
    """
    english = {
        name: trials[name].map({one: in_english(one) for one in trials[name].unique()}) for name in _SAID
    }
    decided = trials.assign(**english)[option_counts(trials) == 2].dropna(subset=_SAID)
    rows = []
    for group, replies in decided.assign(yes=decided["response"] == "yes").groupby("group"):
        counts = replies.groupby([ITEM_SET, "answer"])["yes"].agg(["sum", "size"]).unstack(fill_value=0)
        if len(counts.columns.unique("answer")) < 2:
            continue
        # Resampling is stratified by the correct answer, so that every draw has both yes and no items.
        kinds, random = (counts["size"] > 0).to_numpy() @ [1, 2], stream(seed, "signal detection")
        weights = np.ones((draws + 1, len(counts)))
        for kind in np.unique(kinds):
            weights[1:, kinds == kind] = bootstrap_weights(random, int((kinds == kind).sum()), draws)
        z = {
            answer: special.ndtri(
                (weights @ counts["sum"][answer] + 0.5) / (weights @ counts["size"][answer] + 1)
            )
            for answer in ("yes", "no")
        }
        d, clusters = z["yes"] - z["no"], int(np.count_nonzero(counts["size"], axis=0).min())
        criterion, interval = -(z["yes"][0] + z["no"][0]) / 2, expanded_interval(d[1:], clusters)
        rows.append((group, len(replies), replies["yes"].mean(), criterion, d[0], *interval))
    return pd.DataFrame(rows, columns=["group", "replies", "yes_rate", "criterion", "d_prime", "low", "high"])


def item_contrasts(
    trials: pd.DataFrame, items: pd.DataFrame, *, draws: int = DRAWS, seed: int = 0
) -> pd.DataFrame:
    """Accuracy on items with 5 against 3 names, and on reciprocal against other verbs for each correct answer.

    `items` gives `names` and `reciprocal` by `fingerprint`. Intervals and tests are by permutation, as for a
    factor.
    """
    factors = items.reindex(columns=["fingerprint", "names", "reciprocal"]).astype({"fingerprint": str})
    known = trials[trials["fingerprint"].isin(factors["fingerprint"])]
    table = outcome_cells(item_table(known, [ITEM_SET, "fingerprint", "answer"]), "accuracy")
    table = table.merge(factors, on="fingerprint")
    names = pd.to_numeric(table["names"], errors="coerce")
    reciprocal = table["reciprocal"].astype(str).str.lower()
    yes, no = reciprocal.isin(["true", "yes", "1"]), reciprocal.isin(["false", "no", "0"])
    contrasts = {"5 names − 3 names": (names == 5, names == 3)}
    for answer in ("no", "yes"):
        within = table["answer"] == answer
        contrasts[f"reciprocal − other, answer {answer}"] = (yes & within, no & within)
    rows = []
    for contrast, sides in contrasts.items():
        for group in sorted(table["group"].unique()):
            a, b = (table[side & (table["group"] == group)] for side in sides)
            if len(a) and len(b):
                found = between_items(b, a, draws, seed)
                row = {
                    "contrast": contrast,
                    "group": group,
                    "items": f"{a['item'].nunique()}, {b['item'].nunique()}",
                }
                rows.append(row | {"first": found.pop("rate"), "second": found.pop("other_rate")} | found)
    return pd.DataFrame(rows)


def surface_cues(items: pd.DataFrame) -> pd.DataFrame:
    """The accuracy of a rule that sees one surface cue, and gives the commonest answer of the items with that value.

    The rule is scored on the items that it was fitted to, which flatters it. So `p` compares it with the same
    procedure on shuffled answers.
    """
    columns = ["cue", "right", "items", "accuracy", "p"]
    if (items := items[items["answer"].fillna("") != ""]).empty:
        return pd.DataFrame(columns=columns)
    cues: dict[str, pd.Series] = {
        cue: items[cue].astype(str).str.lower() for cue in CUES if cue in items and items[cue].notna().all()
    }
    if "prompt" in items and items["prompt"].fillna("").ne("").all():
        words = items["prompt"].str.split().str.len()
        cues.setdefault("anyone", items["prompt"].str.contains(r"\banyone\b"))
        cues["longer than the median"] = words.gt(int(words.median()))
    key = pd.factorize(items["answer"])[0]
    answers = np.vstack([key, stream(0, "cues").permuted(np.tile(key, (DRAWS - 1, 1)), axis=1)])
    rows = []
    for cue, values in cues.items():
        levels = pd.get_dummies(values).to_numpy(dtype=float)
        right = np.max([(answers == one) @ levels for one in set(key)], axis=0).sum(axis=1)
        rows.append((cue, int(right[0]), len(items), right[0] / len(items), np.mean(right >= right[0])))
    return pd.DataFrame(rows, columns=columns)


def difficulty_correlation(
    model: np.ndarray, people: np.ndarray, strata: np.ndarray, seed: int = 0, units: np.ndarray | None = None
) -> tuple[float, float]:
    """Spearman's r of two sets of item accuracies, ranked within strata, and its permutation p.

    Where items share `units`, their ranks are averaged, and the units are correlated and permuted.
    """
    ranks = pd.DataFrame({"a": model, "b": people}).round(9).groupby(strata).rank(pct=True)
    ranks -= ranks.groupby(strata).transform("mean")
    if units is not None and len(set(units)) < len(units):
        ranks = ranks.groupby(units).mean()
        ranks, strata = ranks - ranks.mean(), np.zeros(len(ranks))
    a, b = ranks.to_numpy().T
    size = np.sqrt((a**2).sum() * (b**2).sum())
    if size < 1e-9:
        return np.nan, np.nan
    r = b[orders_within(strata, DRAWS, stream(seed, "difficulty"))] @ a / size
    return float(r[0]), float(np.mean(np.abs(r) >= abs(r[0]) - 1e-9))


def shared_difficulty(trials: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """Whether each model finds the same items hard as people do: overall, and among items with the same answer.

    The second is the fairer measure, because a shared bias towards yes or no would by itself correlate the two.
    """
    means = trials.groupby(["agent", "group", "item", ITEM_SET], as_index=False).agg(
        accuracy=("accuracy", "mean"), answer=("answer", "max")
    )
    means, rows = means.dropna(subset="accuracy"), []
    for name, model in means[means["agent"] == MODEL].groupby("group"):
        for group, people in means[means["agent"] == PEOPLE].groupby("group"):
            both = model.merge(people, on=["item", ITEM_SET])
            if len(both) >= 5:
                a, b = both["accuracy_x"].to_numpy(), both["accuracy_y"].to_numpy()
                strata = (np.zeros(len(both)), pd.factorize(both["answer_y"])[0])
                units = both[ITEM_SET].to_numpy()
                tests = [value for s in strata for value in difficulty_correlation(a, b, s, seed, units)]
                rows.append((name, group, len(both), *tests))
    columns = ["respondent", "against", "items", "r", "p", "r_within_answer", "p_within_answer"]
    return pd.DataFrame(rows, columns=columns)


def stability_against_chance(trials: pd.DataFrame) -> pd.DataFrame:
    """Stability beside what answering at random, at each respondent's own rate of each option, would give.

    With three repetitions and only yes and no, that is p³ + (1 - p)³: .25 for a fair coin.
    """
    keys = ["group", "respondent", "setting"]
    scored = trials[trials["accuracy"].notna()]
    scored = scored[scored["response"] != ""]
    given = pd.get_dummies(scored["response"].where(gives_an_option(scored)), dtype=float)
    items = item_table(trials).dropna(subset="stability")
    shares = (
        given.groupby([scored[key] for key in keys]).mean().reindex(pd.MultiIndex.from_frame(items[keys]))
    )
    items = items.assign(
        chance=(shares.to_numpy(dtype=float) ** items[["asked"]].to_numpy()).sum(axis=1)
        if given.size
        else np.nan,
        stably_right=items["stability"] * (items["right"] > 0),
        stably_wrong=items["stability"] * (items["right"] == 0),
    )
    grouped = items.groupby(["group", "setting"])
    table = grouped[["stability", "chance", "stably_right", "stably_wrong"]].mean()
    table.insert(0, "items", grouped.size())
    table.insert(3, "above_chance", table["stability"] - table["chance"])
    return table.reset_index()


def under_other_choices(
    trials: pd.DataFrame, sequence: Callable[..., Sequence], *, known: Iterable[Sequence] = ()
) -> pd.DataFrame:
    """A sequence's tests under strict and lenient coding, with and without by-item slopes.

    Stability does not depend on the coding, and accuracy is not refitted where the two codings agree. `known` holds
    sequences that were already fitted with strict coding and no slopes, so that they can be reused.
    """
    differ, fitted = not trials["accuracy"].equals(trials["lenient"]), {one.outcome: one for one in known}
    tables = []
    for outcome, slopes in product(OUTCOMES, (False, True)):
        for coding in ("strict", "lenient") if differ and outcome == "accuracy" else ("either",):
            done = fitted.get(outcome)
            if done and len(done.fits) > 1 and (slopes or coding == "lenient"):
                done = None
            coded = with_coding(trials, "lenient" if coding == "lenient" else "strict")
            tests = all_tests([done or sequence(coded, outcome, slopes=slopes, counts=True, quick=True)])
            tables.append(tests.assign(coding=coding, by_item="slopes" if slopes else "intercepts"))
    columns = [*TEST_COLUMNS[:2], "coding", "by_item", *TEST_COLUMNS[2:]]
    table = pd.concat([t for t in tables if len(t)] or tables)[columns]
    return table.sort_values(
        ["outcome", "term", "coding"], ascending=[True, True, False], kind="stable", ignore_index=True
    )
