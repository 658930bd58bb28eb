"""What the Method says of the statistics. It describes a method only if some result came from it."""

import importlib.metadata
from collections.abc import Iterator, Sequence

import pandas as pd

from asktwice.comprehension.effects import Comparison, Lead
from asktwice.comprehension.lead import BOOTSTRAP, MIXED, PERMUTATION
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_draft import concept_analysis
from asktwice.reporting.markup import prose, verbatim
from asktwice.stats.marginal import MarginalModel
from asktwice.stats.permutation import PermutationTest
from asktwice.stats.r_bridge import call_r
from asktwice.stats.same_answers import SHUFFLES

_Tests = Sequence[tuple[Comparison, Lead]]


def analysis(data: Compared) -> Iterator[str]:
    """The paragraphs of Statistical Analysis."""
    version = next(
        (one.version for one in importlib.metadata.distributions(name="asktwice")), "(not installed)"
    )
    yield f"We analysed the data with asktwice {version} (seed {data.seed}). We call a result clear if *p* ≤ .05."
    if data.is_scored:
        yield from _comprehension(data)
    if data.own.judgements:
        yield prose(*concept_analysis(data))
    if data.consistency["p"].notna().any():
        yield prose(
            "Agreement within and between wordings was the share of a question's pairs of readable replies that gave "
            "the same answer, averaged over questions. Their difference had a one-sided permutation test, which "
            f"shuffled each question's replies among its wordings ({SHUFFLES:,} draws)."
        )


def _comprehension(data: Compared) -> Iterator[str]:
    comparisons = data.comprehension.comparisons.values()
    tests = [
        (one, lead) for one in comparisons if not one.too_small for lead in one.leads if pd.notna(lead.p)
    ]
    units = "items" if data.design.unit == "item" else "sets of items"
    yield prose(
        *_intervals(data, units), *_effects(data, [test for test in tests if test[1].name != BOOTSTRAP])
    )
    mixed, permuted = ([test for test in tests if test[1].name == name] for name in (MIXED, PERMUTATION))
    yield from _mixed_models(mixed)
    yield from _permutations(permuted, units, "The other effects" if mixed else "Effects")


def _intervals(data: Compared, units: str) -> Iterator[str]:
    agents = set(data.design.agents)
    if MODEL in agents:
        yield (
            f"The confidence interval of a model's rate came from a Bayesian bootstrap over {units} (Rubin, 1981). "
            "Each bound had a pseudo-observation of half weight at the far end of the scale (after Learned-Miller & "
            f"Thomas, 2019), which keeps the interval open near 0% and 100% and makes it cautious with few {units}."
        )
    if PEOPLE in agents:
        yield (
            "The interval of a group's rate was a score interval (Wilson, 1927), with its variance clustered by "
            f"{units} and by participants (Cameron et al., 2011)."
        )
    if len(data.versus_people):
        yield (
            "Each model was compared with the participants' mean, on the items that they shared, by the same bootstrap "
            "with the sampling of participants added."
        )
    if data.design.repetitions_differ(list(data.design.agents.index)):
        yield (
            "Where numbers of repetitions differed, stability was compared at the smaller number, as the share of all "
            "subsets of that many replies that agreed."
        )


def _effects(data: Compared, tests: _Tests) -> Iterator[str]:
    if not tests:
        return
    if any(len(lead.term) > 1 for _, lead in tests):
        yield (
            "Main effects were tested as differences in percentage points, averaged over the other variables, and "
            "interactions on the logit scale. A clear interaction was followed by its simple effects."
        )
    if any(MODEL in one.agents for one, _ in tests):
        yield "Models were treated as fixed, so the results speak of these models and not of models in general."
    if any(one.terms.samples_models(lead.term) for one, lead in tests):
        yield "The exception was a condition of which each model had one level, for which the models were a sample."
    if (data.comprehension.differences.groupby(["comparison", "outcome"]).size() > 1).any():
        yield (
            "The p values of pairwise differences and of simple effects were corrected within each term (Holm, 1979). "
            "No other p value and no interval was corrected."
        )


def _mixed_models(tests: _Tests) -> Iterator[str]:
    formulas = dict.fromkeys(
        lead.method.written(lead.outcome, one.design.headings)
        for one, lead in tests
        if isinstance(lead.method, MarginalModel)
    )
    if formulas:
        r, lme4, emmeans = (call_r("version", name)["version"][0] for name in ("base", "lme4", "emmeans"))
        yield (
            f"Where respondents were a sample, we fitted logistic mixed models with lme4 {lme4} (Bates et al., 2015; "
            f"nAGQ = 0) in R {r}. Cell means, contrasts and Wald *F* tests came from emmeans {emmeans} (Lenth & "
            "Piaskowski, 2026), with proportions averaged over the random effects and approximate degrees of freedom "
            "(after Satterthwaite, 1946). Intercepts for each level stood in for random slopes (Scandola & Tidoni, "
            "2024):"
        )
        yield verbatim("\n".join(formulas))


def _permutations(tests: _Tests, units: str, subject: str) -> Iterator[str]:
    if not tests:
        return
    people = any(PEOPLE in one.agents for one, _ in tests)
    rotated = any(isinstance(lead.method, PermutationTest) and lead.method.rotated for _, lead in tests)
    sampled = f"{units} and participants" if people else units
    rotation = ", or rotated them for fewer than eight respondents (Langsrud, 2005)" if rotated else ""
    yield (
        f"{subject} were tested by permutation, with {sampled} as the sampled units ({tests[0][0].draws:,} draws; "
        "mid-*p*, Lancaster, 1961). Where an effect varied within units, we flipped the sign of each unit's score "
        f"(Hemerik et al., 2020), and otherwise we permuted the units' residuals (Freedman & Lane, 1983){rotation}. "
        "The interval of a difference came from inverting that test. The statistic was a term's score in a regression "
        "on the terms of its order or below, from this model:"
    )
    formulas = (" + ".join(map(one.design.named, one.terms.all)) for one, _ in tests if one.glmms)
    yield verbatim("\n".join(f"outcome ~ {formula}" for formula in dict.fromkeys(formulas)))
