"""Whether each setting, condition and factor of a comprehension study matters, and for whom."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES
from asktwice.comprehension.effects import ALPHA, Comparison, Lead
from asktwice.comprehension.study import Comprehension
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.reporting.effect_words import (
    among_whom,
    both_ways,
    outcome_words,
    simple_effects,
    statistic,
    term_words,
    variable_words,
    who,
)
from asktwice.reporting.wording import by_model, listed, p_value, percent, points, some_of
from asktwice.stats.cells import Term

_WHO = ("model", "agent")
_MOST_INTERACTIONS = 2  # For one variable and comparison, in the short form.


class Effect(NamedTuple):
    """The tests of one outcome, within one comparison, that bear on one variable."""

    comparison: Comparison
    outcome: str
    variable: str

    @property
    def leads(self) -> list[Lead]:
        """The main effect and every interaction that the variable is a part of."""
        return [
            one for one in self.comparison.leads if one.outcome == self.outcome and self.variable in one.term
        ]

    @property
    def clear(self) -> set[Term]:
        """The terms of those tests that are clear."""
        return {lead.term for lead in self.leads if lead.p <= ALPHA}


def effects(study: Comprehension, brief: bool) -> dict[str, list[str]]:
    """Statements about each variable, under a heading that asks whether it matters and gives the verdict.

    There is one for each outcome or, if they are `brief`, for each comparison. The brief form tells of stability only
    where it clearly varies.
    """
    comparisons = list(study.comparisons.values())
    whole = sorted((one for one in comparisons if one.glmms), key=lambda one: len(one.agents))
    variables = (name for one in whole for lead in one.leads for name in lead.term if name not in _WHO)
    found = {}
    for variable in dict.fromkeys(variables):
        every = [Effect(one, outcome, variable) for outcome in OUTCOMES for one in whole]
        told: dict[str, list[str]] = {outcome: [] for outcome in OUTCOMES}
        for effect in every:
            among = len(effect.comparison.agents) == 1
            if not effect.leads or (effect.outcome == "stability" and effect.comparison.too_small):
                continue
            if brief and effect.outcome == "stability":
                sentences = _on_stability(effect) if among else iter(())
            else:
                sentences = _among(effect, brief) if among else _against_people(effect, comparisons, brief)
            told[effect.outcome].append(" ".join(sentences))
        lines = chain(*told.values()) if brief else (" ".join(some).strip() for some in told.values())
        found[f"Does {whole[0].design.named([variable])} matter? {_verdict(every)}"] = list(
            filter(None, lines)
        )
    return found


def _verdict(every: Sequence[Effect]) -> str:
    """For whom the main effect is clear, or else what it clearly interacts with. Accuracy comes before stability."""
    among = [one for one in every if len(one.comparison.agents) == 1 and not one.comparison.too_small]
    for outcome, opening in zip(OUTCOMES, ("", "Not clearly for accuracy. For stability: "), strict=True):
        clear = [(one, term) for one in among if one.outcome == outcome for term in sorted(one.clear)]
        simplest = [(one, term) for one, term in clear if len(term) == min(len(term) for _, term in clear)]
        if not simplest:
            continue
        partners = [
            variable_words(one.comparison, name)
            for one, term in simplest
            for name in term
            if name != one.variable
        ]
        if partners:
            verdict = f"that depends on {listed(dict.fromkeys(partners))}."
        else:
            verdict = (
                f"yes, for {listed(who(one.comparison, *one.comparison.agents) for one, _ in simplest)}."
            )
        return opening + verdict if opening else verdict[0].upper() + verdict[1:]
    tested = any(pd.notna(lead.p) for one in among for lead in one.leads)
    return "Not clearly." if tested else "These data cannot say."


def _on_stability(effect: Effect) -> Iterator[str]:
    """The main effect if it is clear, or else the simplest interaction that is clear for stability alone."""
    comparison = effect.comparison
    terms = effect.clear - (effect._replace(outcome="accuracy").clear - {(effect.variable,)})
    if not (
        leads := [lead for lead in effect.leads if lead.term in terms and lead.term[-1] == effect.variable]
    ):
        return
    lead = min(leads, key=lambda lead: (len(lead.term), lead.p))
    if len(lead.term) == 1:
        yield f"{among_whom(comparison)}, {_main_effect(effect, lead, brief=True)}."
    else:
        outcome = outcome_words(comparison, effect.outcome)
        others = listed(variable_words(comparison, name) for name in lead.term[:-1])
        sizes = simple_effects(comparison, lead)
        yield f"{among_whom(comparison)}, the effect on {outcome} depended on {others}{sizes}."


def _among(effect: Effect, brief: bool) -> Iterator[str]:
    """Among the models, or among one sample of people: the main effect, and then what it depends on."""
    comparison, name = effect.comparison, effect.comparison.design.named([effect.variable])
    opening = among_whom(comparison)
    leads = {lead.term: lead for lead in effect.leads}
    main, across = leads.get((effect.variable,)), leads.get(("model", effect.variable))
    if comparison.too_small:
        yield f"{opening}, there were too few items to test the effect of {name}."
        return
    if main and pd.isna(main.p):
        yield f"{opening}, the design cannot tell {name} from its other variables."
    elif main:
        yield f"{opening}, {_main_effect(effect, main, brief)}."
    worth_saying = not brief or (main and main.p <= ALPHA)
    if worth_saying and across and across.p > ALPHA and not comparison.has_simple_effects(across):
        yield f"The effect did not clearly differ between the models ({statistic(across)})."
    yield from _interactions(effect, effect.leads, brief)


def _main_effect(effect: Effect, main: Lead, brief: bool) -> str:
    """The test, with the rates of the highest and the lowest level, and their difference."""
    comparison, name = effect.comparison, effect.comparison.design.named([effect.variable])
    outcome = outcome_words(comparison, effect.outcome)
    test = (
        f"{outcome} {'varied' if main.p <= ALPHA else 'did not clearly vary'} with {name} ({statistic(main)})"
    )
    if (pairs := comparison.between_levels(effect.outcome, effect.variable)).empty:
        return test
    row = max(both_ways(pairs).to_dict("records"), key=lambda row: row["difference"])
    first, second = (f"{percent(row[f'{side}rate'])} for {row[f'{side}level']}" for side in ("", "other_"))
    if len(pairs) == 1:
        size = f"was {first} and {second}, a difference of {points(row).removeprefix('+')}"
    else:
        gap = points(row, p_value(row["p_holm"])).removeprefix("+")
        size = f"ran from {second} to {first}, a difference of {gap}"
    if not brief:
        return f"{test}: it {size}"
    return f"{outcome} {size}" + ("" if main.p <= ALPHA else ", which may be chance")


def _interactions(effect: Effect, leads: Sequence[Lead], brief: bool) -> Iterator[str]:
    """Each interaction has its simple effects under its last variable, and is only named under the others."""
    comparison = effect.comparison
    found = sorted(filter(comparison.has_simple_effects, leads), key=lambda lead: (lead.p, len(lead.term)))
    # Of those that are unclear, only one between two variables is worth its simple effects.
    own = [
        lead
        for lead in found
        if lead.term[-1] == effect.variable and (lead.p <= ALPHA or len(lead.term) == 2)
    ]
    own = own[:_MOST_INTERACTIONS] if brief else own
    for lead in own:
        others = [variable_words(comparison, name) for name in lead.term[:-1]]
        if lead.p > ALPHA:
            verdict = (
                f"The {term_words(comparison, lead.term)} interaction was not clear, though a rate near 0% or 100% "
                "leaves that test little power"
            )
        elif "agent" in lead.term:
            verdict = f"There was an {term_words(comparison, lead.term)} interaction"
        else:
            verdict = f"The effect depended on {listed(others)}"
        yield f"{verdict} ({statistic(lead)}){simple_effects(comparison, lead)}."
    rest = [lead for lead in found if lead not in own and lead.p <= ALPHA]
    if named := [f"{term_words(comparison, lead.term)} ({statistic(lead)})" for lead in rest]:
        yield f"It was qualified by the interaction{'s' if len(named) > 1 else ''} {some_of(named, 2)}."


def _against_people(effect: Effect, comparisons: Sequence[Comparison], brief: bool) -> Iterator[str]:
    """Whether the variable has the same effect on the models as on people: on all together, and on each."""
    comparison, term = effect.comparison, ("agent", effect.variable)
    lead = next((lead for lead in effect.leads if lead.term == term), None)
    if comparison.too_small or not lead or pd.isna(lead.p):
        return
    people, name = who(comparison, PEOPLE), comparison.design.named([effect.variable])
    theirs = [one for one in comparisons if people in one.groups]
    # The user's own people have a comparison of their own, which has given the size of their effect.
    told = any(one.agents == {PEOPLE} for one in theirs) and lead.p <= ALPHA
    sizes = simple_effects(comparison, lead) if comparison.has_simple_effects(lead) and not told else ""
    singles = [effect._replace(comparison=one) for one in theirs if not one.glmms]
    tested = {who(one.comparison, MODEL): own.p for one in singles for own in one.leads if own.term == term}
    clear = [model for model, p in tested.items() if p <= ALPHA]
    if not brief or clear or comparison.has_simple_effects(lead):
        verb = "differed" if lead.p <= ALPHA else "did not clearly differ"
        yield (
            f"The effect of {name} on {outcome_words(comparison, effect.outcome)} {verb} between "
            f"{who(comparison, MODEL)} and {people} ({statistic(lead)}){sizes}."
        )
    if clear:
        which = "each" if len(clear) == len(tested) else some_of(by_model(clear, tested))
        yield f"Taking the models one by one, it differed for {which}."
    yield from _interactions(effect, [lead for lead in effect.leads if len(lead.term) > 2], brief)
