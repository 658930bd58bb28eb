"""What the Method says of the statistics of comprehension."""

from collections.abc import Iterator, Sequence

from asktwice.comprehension.effects import Comparison
from asktwice.comprehension.lead import BOOTSTRAP, PERMUTATION
from asktwice.comprehension.study import Comprehension
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.reporting.apa import listed, plain
from asktwice.stats.marginal import MarginalModel
from asktwice.stats.permutation import PermutationTest
from asktwice.stats.r_bridge import call_r


def comprehension_analysis(study: Comprehension) -> Iterator[str]:
    """A sentence or two for each method that was used."""
    if not (comparisons := list(study.comparisons.values())):
        return
    design, agents = comparisons[0].design, set(study.trials["agent"])
    units = "items" if design.unit == "item" else "sets of items"
    yield f"Confidence intervals of one respondent's rates came from a Bayesian bootstrap over {units}."
    if PEOPLE in agents:
        yield (
            f"Those of a group were Wilson intervals, with variance clustered by {units} and by participants "
            "(Cameron et al., 2011)."
        )
    yield from _mixed_models(comparisons)
    names = {lead.name for one in comparisons for lead in one.leads}
    if PERMUTATION in names:
        people = any(
            PEOPLE in one.agents and lead.name == PERMUTATION for one in comparisons for lead in one.leads
        )
        yield (
            f"{'Other effects' if names - {PERMUTATION, BOOTSTRAP} else 'Effects'} were tested by permutation "
            f"({comparisons[0].draws:,} draws, mid-*p*), with {units}{' and participants' * people} as the sampled "
            "units: by flipping the sign of each unit's score where an effect varied within units (Hemerik et al., "
            "2020), and otherwise by permuting their residuals (Freedman & Lane, 1983). Intervals of differences came "
            "from inverting that test."
        )
    leads = [(one, lead) for one in comparisons for lead in one.leads]
    if sampled := any(one.terms.samples_models(lead.term) for one, lead in leads):
        yield "For a condition of which each model had one level, the models were sampled units too."
    if any(isinstance(lead.method, PermutationTest) and lead.method.rotated for _, lead in leads):
        yield "Between fewer than eight respondents, residuals were rotated in place of permuted (Langsrud, 2005)."
    if BOOTSTRAP in names:
        yield (
            f"Each model was compared with the participants' mean by a Bayesian bootstrap over {units}, which also "
            "allowed for the sampling of participants."
        )
    if names - {BOOTSTRAP}:
        fixed = f"Language models were {'otherwise ' * sampled}fixed, and weighed alike. "
        yield (
            "Main effects were tested as differences in proportions, and interactions on the logit scale. "
            f"{fixed * (MODEL in agents)}Pairwise differences and "
            "simple effects were Holm-corrected within each term, and no other test was."
        )
    if design.repetitions_differ(list(design.agents.index)):
        yield (
            "Where numbers of repetitions differed, stability was compared at the smaller number, as the share of all "
            "subsets of that many replies that agreed."
        )


def _mixed_models(comparisons: Sequence[Comparison]) -> Iterator[str]:
    formulas: dict[str, None] = {}
    for one in comparisons:
        for lead in one.leads:
            if isinstance(lead.method, MarginalModel):
                formulas[plain(lead.method.written(lead.outcome, one.design.headings))] = None
    if formulas:
        r, lme4, emmeans = (call_r("version", name)["version"][0] for name in ("base", "lme4", "emmeans"))
        yield (
            f"Where respondents were a sample, we fitted logistic mixed models with lme4 {lme4} (Bates et al., 2015; "
            f"nAGQ = 0) in R {r}, with intercepts by level in place of random slopes (Scandola & Tidoni, 2024): "
            f"{listed(formulas)}. "
            f"Cell means, contrasts and Wald *F* tests came from emmeans {emmeans}, with proportions averaged over the "
            "random effects, and with a Satterthwaite-type approximation to the degrees of freedom."
        )
