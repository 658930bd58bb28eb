"""The tests between two agreements of concepts, in words: what a condition changes, and how groups of people differ."""

from collections.abc import Iterator

import pandas as pd

from asktwice.comprehension.effects import ALPHA
from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.concepts.contrasts import COHERENCE
from asktwice.data.conditions import without_levels
from asktwice.data.responses import CHAIN_OF_THOUGHT
from asktwice.reporting.baseline import Compared
from asktwice.reporting.wording import (
    Row,
    correlation_interval,
    decimals,
    listed,
    other_first,
    p_value,
    some_of,
)

_MOST_MODELS = 3


def own_tests(data: Compared) -> pd.DataFrame:
    """The rows of `agreement_tests`, in the two pooled scopes, that concern any of the user's respondents."""
    tests = data.concepts.agreement_tests
    concerned = tests["respondent"].isin(data.judges) | tests["other_respondent"].isin(data.judges)
    return tests[concerned & tests["scope"].isin([ALL, WITHIN]) & tests["p"].notna()]


def between(tests: pd.DataFrame, first: Row, second: Row, measure: str) -> Row | None:
    """The test of one row of `agreement` minus another, if there is one."""

    def side(row: Row) -> tuple[str, str]:
        methods = [row["method"], row["other_method"]]
        return row["respondent"], " ~ ".join(sorted(methods) if measure == COHERENCE else methods)

    people = "" if measure == COHERENCE else first["other_respondent"]
    some = tests[(tests["aligned_with"] == people) & (tests["scope"] == first["scope"]) & tests["p"].notna()]
    for row in some[some["respondent"].isin([first["respondent"], second["respondent"]])].to_dict("records"):
        for test in (row, other_first(row)):
            sides = (test["respondent"], test["methods"]), (test["other_respondent"], test["other_methods"])
            if sides == (side(first), side(second)):
                return test
    return None


def higher_or_lower(test: Row) -> str:
    """How a test's first rho stands to its second, such as "lower by .56 (95% CI .36 to .75, p < .001)"."""
    side, positive = ("lower", other_first(test)) if test["difference"] < 0 else ("higher", test)
    doubt = ", which may be chance" if test["p"] > ALPHA else ", which is not clear after correction"
    return f"{side} by {_size(positive)}{doubt if test['p_holm'] > ALPHA else ''}"


def _size(test: Row) -> str:
    return decimals(test["difference"]) + correlation_interval(test, p_value(test["p_holm"]))


def differences(data: Compared, kind: str, most: int) -> Iterator[str]:
    """The user's tests `between` one kind of respondents, for each measure and, if they are few, for each model.

    Of more than `most` tests of one question, only the largest difference is told, with how many are clear.
    """
    tests = own_tests(data).query("scope == @ALL and between == @kind")
    tests = tests[tests["respondent"].isin(data.judges) & tests["other_respondent"].isin(data.judges)]
    models = tests["respondent"].map(without_levels)
    apart = models if models.nunique() <= _MOST_MODELS else pd.Series("", tests.index)
    for _, some in tests.groupby([apart, tests["measure"] != COHERENCE]):
        if len(some) <= most:
            yield " ".join(map(_sentence, some.to_dict("records")))
            continue
        clear = some[some["p_holm"] <= ALPHA]
        largest = max(
            (clear if len(clear) else some).to_dict("records"), key=lambda row: abs(row["difference"])
        )
        count = {0: "none was", 1: "that one alone was", len(some): "each was"}.get(
            len(clear), f"{len(clear):,} were"
        )
        text = f"{_sentence(largest)} Of {len(some):,} such differences, {count} clear"
        if len(clear) > 1 and models[some.index].nunique() > 1:
            text += f" (for {some_of(models[clear.index].unique())})"
        yield f"{text}." if len(clear) == 1 else f"{text}, and that was the largest."


def _sentence(row: Row) -> str:
    row = other_first(row) if row["difference"] < 0 else row
    values = f"ρ = {decimals(row['rho'])} against {decimals(row['other_rho'])}"
    return f"{_verdict(row)}: {values}, a difference of {_size(row)}."


def _verdict(row: Row) -> str:
    first, second = row["respondent"], row["other_respondent"]
    methods, others = (row[key].split(" ~ ") for key in ("methods", "other_methods"))
    if first == second:
        thinks = CHAIN_OF_THOUGHT in row["methods"]
        varied = listed(
            one.partition(" (")[0] for one in (methods if thinks else others) if CHAIN_OF_THOUGHT in one
        )
        sides = [f"{first} with a {CHAIN_OF_THOUGHT} in {varied}", f"{first} without one"]
        first, second = (
            sides if thinks else (f"{first} without a {CHAIN_OF_THOUGHT} in {varied}", f"{first} with one")
        )
        methods = others if thinks else methods
    elif methods != others:
        second += f" ({listed(others)})"
    if row["measure"] == COHERENCE:
        measure = f"coherence of {listed(methods)}"
    else:
        theirs = "" if methods[0] == methods[1] else f"the {methods[1]} of "
        measure = f"alignment of {methods[0]} with {theirs}{row['aligned_with']}"
    return f"The {measure} was {'not clearly ' if row['p_holm'] > ALPHA else ''}higher for {first} than for {second}"
