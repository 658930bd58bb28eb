"""Setting the values that the papers printed beside ours, in the tables of each chapter.

"Printed" always means a number of the paper's. The recipe named `published` gives numbers of ours, so a reader
sees it as "ours, as analysed".
"""

from collections.abc import Iterable
from functools import cache
from itertools import combinations

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.concepts.analysis import TASKS
from asktwice.papers.dentella import published as study1
from asktwice.papers.dentella.readers import DENTELLA_PEOPLE
from asktwice.papers.suresh import published as study2
from asktwice.papers.suresh.readers import LANGUAGE_MODELS, PAPER_PEOPLE
from asktwice.papers.suresh.recipes import IN_WORDS

PRINTED = "printed"
_OF_LLMS = "printed for the paper's LLMs"
_CLAIMS = {claim.id: claim.published for claim in (*study1.CLAIMS, *study2.CLAIMS)}
_TESTS = {test.id: test for test in study1.TESTS}
_RELIABILITY = {
    ("features, animals", "reliability of the mean"): "reliability/features",
    ("features, artifacts", "reliability of the mean"): "reliability/features",
    ("ratings", "reliability of the mean"): "reliability/ratings",
    ("shared triplets", "same choice as the majority"): "agreement",
}


def _beside(table: pd.DataFrame, ours: str, values: Iterable[str], name: str = PRINTED) -> pd.DataFrame:
    """The table with a column of printed values just before the column `ours`."""
    table = table.copy()
    table.insert(list(table).index(ours), name, list(values))
    return table


def _printed(ids: Iterable[str]) -> list[str]:
    return [_CLAIMS.get(key, "") for key in ids]


def printed_rates() -> pd.DataFrame:
    """Every accuracy and stability that Dentella et al. give in their text. The others are only plotted."""
    rated = (key.partition("/") for key in _CLAIMS if key.count("/") == 1)
    names = sorted({name for outcome, _, name in rated if outcome in OUTCOMES} - {"people"})
    who = ["people", *names]
    rates = {f"{PRINTED} {outcome}": _printed(f"{outcome}/{name}" for name in who) for outcome in OUTCOMES}
    return pd.DataFrame({"respondent": ["People", *names], **rates})


def beside_codings(codings: pd.DataFrame) -> pd.DataFrame:
    """The table of `compare_codings`, below a row of the paper's own values."""
    ids = {"respondents": "people", "trials": "replies", "at_ceiling": "ceiling"}
    ids |= {outcome: f"{outcome}/people" for outcome in OUTCOMES}
    row = dict.fromkeys(codings, "") | {column: _CLAIMS[key] for column, key in ids.items()}
    return pd.DataFrame([row | {"coding": "(printed in the paper)"}, *codings.to_dict("records")])


def beside_rates(rates: pd.DataFrame) -> pd.DataFrame:
    """A table of `group`, `outcome` and `rate`, with the printed rates of the paper's people."""
    ids = (rates["outcome"] + "/people").where(rates["group"] == DENTELLA_PEOPLE, "")
    return _beside(rates, "rate", _printed(ids))


def _in_words(key: str) -> str:
    """A printed test in full, as "χ²(6) = 202.8, p < .001" or "β = 0.224, z = 1.71, p = .087"."""
    if not (test := _TESTS.get(key)):
        return ""
    name = f"χ²({test.df})" if test.df else f"β = {test.beta}, z"
    return f"{name} = {test.statistic}, p {test.p if test.p.startswith('<') else f'= {test.p}'}"


def beside_tests(tests: pd.DataFrame) -> pd.DataFrame:
    """Likelihood-ratio tests, each with the paper's test of the same term.

    In a table of several analyses, it stands in the row that makes the paper's own choices.
    """
    ids = tests["outcome"] + "/test/" + tests["term"]
    if "by_item" in tests:
        ids = ids.where((tests["by_item"] == "intercepts") & (tests["coding"] != "strict"), "")
    return tests.assign(**{_OF_LLMS: ids.map(_in_words)})


def beside_coefficients(coefficients: pd.DataFrame, fit: str) -> pd.DataFrame:
    """Coefficients, each with the paper's. `fit` names the paper's GLMM: "intercept", "setting" or "joint"."""
    ids = coefficients["outcome"] + f"/{fit}/" + coefficients["term"]
    name = "printed for the paper's people and LLMs" if fit == "joint" else _OF_LLMS
    return coefficients.assign(**{name: ids.map(_in_words)})


def printed_against_half() -> pd.DataFrame:
    """The paper's tests of single LLMs against a rate of one half."""
    parts = (key.split("/") for key in _TESTS)
    rows = [
        (outcome, fit, _in_words(f"{outcome}/{fit}/{term}"))
        for outcome, fit, term in parts
        if term == "intercept" and fit not in ("intercept", "joint")
    ]
    return pd.DataFrame(rows, columns=["outcome", "model", PRINTED])


def beside_table_2(replies: pd.DataFrame) -> pd.DataFrame:
    """Our Table 2, with the printed reply in brackets wherever it is another."""
    table = replies.copy()
    for model, printed in zip(study2.TABLE_2_MODELS, zip(*study2.TABLE_2.values(), strict=True), strict=True):
        table[model] = [
            ours if ours.lower() == theirs.lower() else f"{ours} (printed: {theirs})"
            for ours, theirs in zip(table[model], printed, strict=True)
        ]
    return table


def beside_reliability(reliability: pd.DataFrame) -> pd.DataFrame:
    """The table of `people_reliability`, with each printed value beside the measure that we take it to be."""
    rows = zip(reliability["data"].str.lstrip("0123456789 "), reliability["measure"], strict=True)
    return _beside(reliability, "value", _printed(_RELIABILITY.get(row, "") for row in rows))


def beside_held_out(fits: pd.DataFrame) -> pd.DataFrame:
    """Fits to triplets, with the printed held-out accuracy of people and of davinci-002 without chain of thought."""
    ids = "held out/" + fits["respondent"]
    if "method" in fits:
        ids = ids.where(fits["method"] == "triplets", "")
    return _beside(fits, "held_out_accuracy", _printed(ids))


@cache
def _r2() -> dict[str, str]:
    """Each pair's r² in Figures 3 to 6. The scorecard has the text's values, two of which are different."""
    return {claim.id.removeprefix("cell/"): claim.published for claim in study2.figure_claims()}


def _r2_of(a: str, b: str) -> str:
    return _r2().get(study2.pair_id(a, b), "")


def with_printed_r2(pairs: pd.DataFrame) -> pd.DataFrame:
    """A table of pairs of sources, with the paper's r² as a last column, `printed`. It is "" where there is none.

    The second source is the same respondent's, unless there is a column `other_respondent`.
    """
    if "pair" in pairs:
        method, other_method = (pairs["pair"].str.split(" ~ ").str[side] for side in (0, 1))
    else:
        method, other_method = pairs["method"], pairs["other_method"]
    a = pairs["respondent"] + ": " + method
    b = pairs.get("other_respondent", pairs["respondent"]) + ": " + other_method
    return pairs.assign(**{PRINTED: list(map(_r2_of, a, b))})


def beside_r2(pairs: pd.DataFrame, ours: str = "published") -> pd.DataFrame:
    """A table of pairs for a reader: the paper's r² stands before the column `ours`, and recipes are in words."""
    table = with_printed_r2(pairs)
    return in_words(_beside(table, ours, table.pop(PRINTED)))


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """A table whose columns are named for recipes, under headings that say that the values are ours."""
    recipes = [name for name in IN_WORDS if name in table]
    table = table.assign(**{name: table[name].astype(object).fillna("undefined") for name in recipes})
    return table.rename(columns={name: f"ours, {IN_WORDS[name]}" for name in recipes})


def printed_coherence() -> pd.DataFrame:
    """The paper's r² between the tasks of its people and of each of its models."""
    rows = [
        {"printed for": who}
        | {f"{a} ~ {b}": _r2_of(f"{who}: {a}", f"{who}: {b}") for a, b in combinations(TASKS, 2)}
        for who in (PAPER_PEOPLE, *LANGUAGE_MODELS)
    ]
    return pd.DataFrame(rows)


def printed_alignment(sources: Iterable[str]) -> pd.DataFrame:
    """The paper's r² of each of these sources, such as "davinci-002: triplets", with each of people's tasks."""
    rows = [
        {"printed for": source}
        | {f"with people's {task}": _r2_of(source, f"{PAPER_PEOPLE}: {task}") for task in TASKS}
        for source in sources
    ]
    return pd.DataFrame(rows)
