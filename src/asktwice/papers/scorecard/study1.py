"""Recomputed values for the claims of Dentella et al., by the ids in `dentella/published.py`."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES, at_ceiling, summarise
from asktwice.comprehension.glmms import Glmms
from asktwice.comprehension.sequence import baseline_intercepts
from asktwice.comprehension.study import Comprehension
from asktwice.data.responses import MODEL, ONE_WORD, OPEN, PEOPLE, REPETITIONS
from asktwice.papers.dentella.readers import ATTENTION
from asktwice.papers.scorecard.claims import Found
from asktwice.papers.scorecard.table import judge
from asktwice.stats.glmm import INTERCEPT, MixedFit

OTHER_SAMPLE = "different sample"
BEST = "ChatGPT-4"


def people_claims(everyone: pd.DataFrame, people: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """The claims about the items and the people, from the transcription before and after exclusions."""
    total, kept = everyone["respondent"].nunique(), people["respondent"].nunique()
    why = (
        f"The transcription holds {total} people and does not mark the paper's sample; "
        f"its stated rule keeps {kept}."
    )
    found = _item_values(items) | _people_values(people, OTHER_SAMPLE, why)
    checks = everyone[everyone["item"] == ATTENTION]
    longer = int((everyone["reply"].str.split().str.len() > 1).sum())
    found |= {
        "excluded": Found(total - kept, OTHER_SAMPLE, why, comparable=False),
        "ceiling": Found(
            at_ceiling(people),
            OTHER_SAMPLE,
            "This count comes from another sample, under a coding of typed replies that we chose with the "
            "printed count in view, so a match is no evidence.",
            comparable=False,
        ),
        "checks": Found(len(checks) / total / REPETITIONS, OTHER_SAMPLE),
        "one word": Found(
            longer == 0, OTHER_SAMPLE, f"{longer} of {len(everyone)} transcribed replies are longer."
        ),
    }
    return judge(1, found)


def _item_values(items: pd.DataFrame) -> dict[str, Found]:
    text = items["prompt"].str.lower()
    odd = items[~items["names"].isin([3, 5])]
    note = "".join(f"Item {row.item} names {row.names} people. " for row in odd.itertuples())
    note += "Model-labelled."
    has_pronoun = text.str.contains(r"\b(?:he|she|they|him|her|his|them|(?:him|her|them)sel\w+)\b")
    pronouns = f"Items with a reflexive or other pronoun: {', '.join(items.loc[has_pronoun, 'item'])}."
    found = {
        "items": Found(len(items)),
        "affirmative": Found(not text.str.contains(r"\b(?:not|no|never|nobody)\b|n't").any()),
        "coordinated": Found(bool(text.str.contains(r"\band\b").all())),
        "3 or 5": Found(odd.empty, note=note),
        "no pronouns": Found(not has_pronoun.any(), note=pronouns),
    }
    cells = items.groupby(["names", "answer"]).size()
    for names, answer in product((3, 5), ("yes", "no")):
        count = cells[names, answer]
        found[f"items/{names}/{answer}"] = Found(count, note=note if count != 10 else "")
    return found


def _people_values(people: pd.DataFrame, basis: str, why: str) -> dict[str, Found]:
    each = people.groupby("respondent")
    lists = each.agg(setting=("setting", "first"), items=("item", frozenset))
    sizes = lists.groupby(["setting", "items"], sort=False).size()
    rates = summarise(people, ["agent"]).iloc[0]
    headcounts = {
        "people": each.ngroups,
        **{f"people/{setting}": (lists["setting"] == setting).sum() for setting in (OPEN, ONE_WORD)},
        "even lists": bool(sizes.groupby("setting").nunique().eq(1).all()),
        "replies": len(people),
        "ceiling": at_ceiling(people),
    }
    design = {
        "settings": people["setting"].nunique(),
        "lists": lists["items"].nunique(),
        "items each": each["item"].nunique().mean(),
        "repetitions": people.groupby(["respondent", "item"]).size().mean(),
        "replies each": each.size().mean(),
    }
    comparable = basis != OTHER_SAMPLE
    return {
        **{key: Found(value, basis, why, comparable=comparable) for key, value in headcounts.items()},
        **{f"{outcome}/people": Found(rates[outcome], basis, why) for outcome in OUTCOMES},
        **{key: Found(value, basis) for key, value in design.items()},
    }


def compare_codings(codings: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The overall rates, and the number at ceiling, of several codings of one sample."""
    rows = [
        summarise(t.assign(group=name), ["group"]).assign(at_ceiling=at_ceiling(t))
        for name, t in codings.items()
    ]
    return pd.concat(rows, ignore_index=True).drop(columns="lenient").rename(columns={"group": "coding"})


def model_claims(study: Comprehension) -> pd.DataFrame:
    """The claims about the seven LLMs among themselves. Only the authors' own trials may be passed."""
    trials, baselines = study.trials, {outcome: study.model_baselines(outcome) for outcome in OUTCOMES}
    values = _test_values(study.among_models, {INTERCEPT: INTERCEPT, "setting": "setting"})
    for outcome, fits in baselines.items():
        for model, fit in fits.items():
            values |= _coefficient_values(f"{outcome}/{model}", fit)
    rates = summarise(trials, ["respondent"]).set_index("respondent")
    values |= {f"{outcome}/{model}": rates[outcome][model] for outcome in OUTCOMES for model in rates.index}
    by_setting = trials.pivot_table(values="accuracy", index="respondent", columns="setting")
    worse = (by_setting[OPEN] < by_setting[ONE_WORD]).mean()
    above = {
        outcome: set(baseline_intercepts(fits).query("estimate > 0 and p < 0.05")["model"])
        for outcome, fits in baselines.items()
    }
    values |= {
        "models": len(rates),
        "model repetitions": trials.groupby(["respondent", "setting", "item"]).size().mean(),
        "prompts each": trials.groupby("respondent").size().mean(),
        "prompts each setting": trials.groupby(["respondent", "setting"]).size().mean(),
        "model replies": len(trials),
        "at chance": bool(values["accuracy/intercept/intercept/p"] >= 0.05),
        "above chance": above["accuracy"] == {"Llama2", "Falcon", BEST},
        "most worse open": bool(0.5 < worse < 1),
        "least stable": rates["stability"].idxmin(),
        "most stable": rates["stability"].idxmax(),
        "stable above chance": above["stability"] == set(rates.index),
        "none stable": bool((rates["stability"] < 1).all()),
    }
    if BEST in baselines["accuracy"]:
        others = baselines["accuracy"][BEST].coefficients.query("term != @INTERCEPT")
        values |= {f"best/{name}": others[name].max() for name in ("estimate", "z", "p")}
        values["best below ceiling"] = bool((rates.loc[[BEST], list(OUTCOMES)] < 1).all(axis=None))
    if "Falcon" in baselines["stability"]:
        below = baselines["stability"]["Falcon"].coefficients.query("term != @INTERCEPT and p < 0.05")
        values["like Falcon"] = set(below["term"]) == {"model = Bard", "model = Mixtral"}
    return judge(1, {key: Found(value) for key, value in values.items()})


def joint_claims(trials: pd.DataFrame, glmms: Glmms) -> pd.DataFrame:
    """The claims about the LLMs against people, and about the people. Only for the authors' own trials."""
    values = _test_values(glmms, {"agent:setting": "joint"})
    outcomes = list(OUTCOMES)
    rates = summarise(trials, ["agent"]).set_index("agent")[outcomes]
    best = summarise(trials, ["respondent"]).set_index("respondent").reindex([BEST])[outcomes].iloc[0]
    tested = all(values[f"{outcome}/test/agent/p"] < 0.05 for outcome in OUTCOMES)
    ahead = all(rates[outcome][PEOPLE] > rates[outcome][MODEL] for outcome in OUTCOMES)
    values |= {
        "data points": len(trials),
        "outperformed": tested and ahead,
        "people above best": all(rates[outcome][PEOPLE] > best[outcome] for outcome in OUTCOMES),
    }
    people = _people_values(trials[trials["agent"] == PEOPLE], "raw data", "")
    return judge(1, {key: Found(value) for key, value in values.items()} | people)


def _test_values(glmms: Glmms, names: Mapping[str, str]) -> dict[str, Any]:
    values = {
        f"{test['outcome']}/test/{test['term']}/{name}": test[name]
        for test in glmms.tests.to_dict("records")
        for name in ("chi2", "df", "p")
    }
    for (outcome, term), fit in glmms.fits.items():
        if term in names:
            values |= _coefficient_values(f"{outcome}/{names[term]}", fit)
    return values


def _coefficient_values(prefix: str, fit: MixedFit) -> dict[str, float]:
    rows = fit.coefficients.to_dict("records")
    return {f"{prefix}/{row['term']}/{name}": row[name] for row in rows for name in ("estimate", "z", "p")}
