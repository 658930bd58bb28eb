"""The catalogue's designs of comprehension. Each study is run twice, without its effect and with it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from asktwice.comprehension.analysis import item_table, outcome_cells
from asktwice.comprehension.study import Comprehension
from asktwice.simulation import field_tests as field
from asktwice.simulation.catalogue import Entry, Estimated, Tested
from asktwice.simulation.plans import AGENT, CONDITION, FACTOR, MODELS, VERSION, Scenario, simulate_study
from asktwice.simulation.replies import SAMPLE

_MOST_PAIRED = 6  # With more models, the intervals of all their pairs would take most of the time.
_ONCE = (1, 1)
_ITEMS, _BOTH = "(1 | item_set)", "(1 | item_set) + (1 | respondent)"
_SLOPES, _OWN = "(0 + x | item_set) + (0 + x | respondent)", "(1 | item_set) + (1 | item_set:respondent)"
_T: dict[str, field.FieldTest] = {"t over items": field.by_items}
_TWO_WAY: dict[str, field.FieldTest] = {"two-way clustered t": field.two_way}
_FISHER, _ANOVA = _T | {"Fisher's exact test": field.fisher}, {"ANOVA over items": field.anova}
_PEOPLE = _TWO_WAY | {"t over people": field.by_people}
_MODELS: dict[str, field.FieldTest] = {
    "Welch's t over models": field.by_people,
    "Student's t over models": field.by_people_pooled,
}
_GLMER = _T | {"glmer with slopes": field.glmer(f"x + {_ITEMS} + (1 | item_set:level)")}
_CROSSED = {"glmer with slopes": field.glmer(f"x * arm + {_BOTH} + (0 + x | item_set)", "x × arm")}


def _study(
    plan: Scenario, tests: Mapping[str, field.FieldTest], random: np.random.Generator
) -> Iterator[Tested | Estimated]:
    term = plan.varied if plan.varied in (MODELS, AGENT) else "level"
    if plan.common_effect is not None:
        term = f"{'arm' if plan.in_arms else AGENT if plan.people else MODELS}:{term}"
    words = term.replace("level", plan.varied).replace("arm", CONDITION).replace(":", " × ")
    question, of_people = f"{plan.outcome}: {words}", not plan.models
    for effect in (0.0, plan.effect):
        responses = simulate_study(plan, effect, random)
        factors = ["level"] if plan.varied in (FACTOR, VERSION) else []
        study = Comprehension(responses, factors=factors, seed=int(random.integers(2**31)))
        name = f"models against {SAMPLE}" if plan.models and plan.people else next(iter(study.comparisons))
        ours = study.comparisons[name].lead_tests.merge(study.comparisons[name].permutation_tests)
        (lead,) = ours[(ours["outcome"] == plan.outcome) & (ours["term"] == term)].to_dict("records")
        table = item_table(responses.trials, ["item_set", "level", "arm"], min(plan.repetitions))
        cells = outcome_cells(table, plan.outcome)
        theirs = [
            Tested(question, label, bool(effect), test(cells), ours=False) for label, test in tests.items()
        ]
        yield from (Tested(question, lead["lead_test"], bool(effect), lead["p_lead"]), *theirs)
        if of_people:
            fallback = Tested(question, "permutation", bool(effect), lead["p_permutation"])
            yield from (one._replace(question=f"{question}, without R") for one in (fallback, *theirs))
        if effect and plan.common_effect is None and plan.models <= _MOST_PAIRED and not plan.cut_off:
            yield _estimated(question, study, plan)


def _estimated(question: str, study: Comprehension, plan: Scenario) -> Estimated:
    if plan.varied == AGENT:
        rows = study.versus_people
    else:
        rows = study.differences[
            study.differences["variable"] == (MODELS if plan.varied == MODELS else "level")
        ]
    row = rows[rows["outcome"] == plan.outcome].iloc[-1]  # Among models, the last minus the last but one.
    truth = plan.rate(1, plan.effect) - plan.rate(0, plan.effect)
    return Estimated(question, row["difference"], row["low"], row["high"], truth)


def _rates(plan: Scenario, random: np.random.Generator) -> Iterator[Estimated]:
    study = Comprehension(simulate_study(plan, 0, random), seed=int(random.integers(2**31)))
    for row in study.intervals().to_dict("records"):
        truth = replace(plan, outcome=row["outcome"]).rate(0, 0)
        yield Estimated(f"{row['outcome']}: the rate", row["rate"], row["low"], row["high"], truth)


_TESTED: dict[str, tuple[Scenario, Mapping[str, field.FieldTest]]] = {
    "Two models, 40 items": (Scenario(MODELS, 1.0, 40, models=2, own_sd=1), _T),
    "Two models, 40 items, nearly all-or-none": (
        Scenario(MODELS, 4, 40, models=2, intercept=4, own_sd=6),
        _GLMER,
    ),
    "Two models, 8 items": (Scenario(MODELS, 2.2, 8, models=2, own_sd=1), _GLMER),
    "Two models, 8 items asked ten times": (
        Scenario(MODELS, 3, 8, models=2, repetitions=(10, 10), own_sd=2),
        _GLMER,
    ),
    "Two models near 100%, 24 items": (Scenario(MODELS, 1.8, models=2, intercept=4, own_sd=0.5), _T),
    "Six models, 40 items": (
        Scenario(MODELS, 1.5, 40, models=6, share=1 / 6, own_sd=2),
        _ANOVA
        | {
            "the paper's glmer": field.glmer_of_models(_ITEMS),
            "glmer with slopes": field.glmer_of_models(_OWN),
        },
    ),
    "50 models, 24 items": (Scenario(MODELS, 0.5, models=50, own_sd=1), _ANOVA),
    "One model under a condition, 16 items": (Scenario(CONDITION, 1.3, 16, models=1, slope_sd=0.8), _T),
    "Three models under a condition, 24 items": (
        Scenario(CONDITION, 0.8, models=3, slope_sd=0.8, own_sd=1),
        _T,
    ),
    "Conditions between models: 3 and 3, 40 items": (
        Scenario(CONDITION, 1.6, 40, models=6, intercept=2, own_sd=1, model_sd=0.5),
        _T | _MODELS,
    ),
    "Conditions between models: 4 and 4 that differ little, 48 items asked once": (
        Scenario(
            CONDITION,
            0.9,
            48,
            models=8,
            repetitions=_ONCE,
            intercept=1,
            item_sd=0.8,
            slope_sd=0,
            model_sd=0.35,
        ),
        _T | _MODELS,
    ),
    "Conditions between models: 3 and 9, 24 items of three options": (
        Scenario(CONDITION, 1.6, models=12, share=0.25, options=3, intercept=2, own_sd=1, model_sd=0.8),
        _T | _MODELS,
    ),
    "Conditions between models: 5 and 5, crossed with the versions of 24 sets": (
        Scenario(VERSION, 0.7, 24, 2, models=10, intercept=2, model_sd=0.5, common_effect=0.7),
        _CROSSED | {"maximal glmer": field.glmer(f"x * arm + {_BOTH} + {_SLOPES}", "x × arm")},
    ),
    "One model, 8 against 32 items, all-or-none": (
        Scenario(FACTOR, 2, 40, models=1, share=0.2, repetitions=_ONCE, intercept=1.386, item_sd=0),
        _FISHER,
    ),
    "One model, 4 against 20 items, all-or-none": (
        Scenario(FACTOR, 3, models=1, share=1 / 6, repetitions=_ONCE, intercept=1.386, item_sd=0),
        _FISHER,
    ),
    "One model, 8 against 16 items, nearly all-or-none": (
        Scenario(FACTOR, 7, models=1, share=1 / 3, intercept=4, item_sd=6),
        _T | {"Student's t over items": field.by_items_pooled, "glmer": field.glmer(f"x + {_ITEMS}")},
    ),
    "One model, 36 sets of 2, one version cut off on the hard sets": (
        Scenario(VERSION, 1.1, 36, 2, models=1, item_sd=1.5, cut_off=True),
        _T,
    ),
    "One model, 24 sets of 4": (Scenario(VERSION, 0.9, 24, 4, models=1, item_sd=1.5, slope_sd=0.8), _T),
    "Two models crossed with the versions of 24 sets": (
        Scenario(VERSION, 1.5, 24, 2, models=2, intercept=2, common_effect=0.7),
        {"glmer with slopes": field.glmer(f"x * arm + {_ITEMS} + (0 + x | item_set)", "x × arm")},
    ),
    "Two models crossed with 10 against 30 items": (
        Scenario(FACTOR, 2.2, 40, models=2, share=0.25, intercept=2, own_sd=1, common_effect=0.7),
        {"glmer with slopes": field.glmer(f"x * arm + {_OWN}", "x × arm")},
    ),
    "Two models, 40 items of four options": (
        Scenario(MODELS, 1.2, 40, models=2, options=4, outcome="stability"),
        _T,
    ),
    "Two models, ten repetitions against three": (
        Scenario(MODELS, 1.0, 40, models=2, repetitions=(10, 3), intercept=2, outcome="stability"),
        _T,
    ),
    "Latin square, 32 people, 24 sets": (
        Scenario(VERSION, 0.55, 24, 2, people=32, repetitions=_ONCE, intercept=1.775),
        _PEOPLE | {"glmer with slopes": field.glmer(f"x + {_BOTH} + {_SLOPES}")},
    ),
    "Latin square, 24 people, 16 sets, effects that vary widely": (
        Scenario(VERSION, 1.1, 16, 2, people=24, repetitions=_ONCE, slope_sd=0.8),
        _PEOPLE,
    ),
    "Latin square, 40 people, 8 sets": (
        Scenario(VERSION, 1.0, 8, 2, people=40, repetitions=_ONCE, slope_sd=0.5),
        _PEOPLE,
    ),
    "Latin square near 100%, 24 people, 24 sets": (
        Scenario(VERSION, 1.4, 24, 2, people=24, repetitions=_ONCE, intercept=4.7),
        _PEOPLE,
    ),
    "Latin square crossed with a condition, 32 people, 16 sets": (
        Scenario(VERSION, 1.3, 16, 2, people=32, repetitions=_ONCE, intercept=2, common_effect=0.7),
        _CROSSED,
    ),
    "A condition between 20 and 20 people, 24 items": (
        Scenario(CONDITION, 0.8, people=40, repetitions=_ONCE, intercept=1.9),
        _PEOPLE,
    ),
    "A condition between 8 and 24 people, 16 items asked three times": (
        Scenario(CONDITION, 1.3, 16, people=32, share=0.25, intercept=2.3, own_sd=1, outcome="stability"),
        _PEOPLE,
    ),
    "24 people, 8 against 16 items": (
        Scenario(FACTOR, 1.1, people=24, share=1 / 3, repetitions=_ONCE),
        _T | _TWO_WAY,
    ),
    "A model against 40 people, 40 items": (
        Scenario(AGENT, 0.9, 40, models=1, people=40, intercept=2, own_sd=1),
        _T,
    ),
    "A model against 24 people near 100%, 24 items, all-or-none": (
        Scenario(AGENT, 1.8, models=1, people=24, repetitions=_ONCE, intercept=3.5),
        _T | _TWO_WAY,
    ),
    "A model against 8 people, 24 sets of 4": (
        Scenario(AGENT, 1.1, 24, 4, models=1, people=8, item_sd=1.5),
        _T | _TWO_WAY,
    ),
    "A model against 12 people, crossed with the versions of 24 sets": (
        Scenario(VERSION, 1.2, 24, 2, models=1, people=12, intercept=2, common_effect=0.7),
        _CROSSED,
    ),
}
_RATES = {
    "A model's rates, 40 items": Scenario(MODELS, 0, 40, models=1, intercept=2, own_sd=2),
    "A model's rates, 12 items": Scenario(MODELS, 0, 12, models=1),
    "A model's rates, 24 sets of 4 correlated versions": Scenario(MODELS, 0, 24, 4, models=1, item_sd=1.5),
    "The rate of 24 people at .97, 24 items": Scenario(
        MODELS, 0, people=24, repetitions=_ONCE, intercept=4.1
    ),
    "The rates of 12 people, 16 items": Scenario(
        MODELS, 0, 16, people=12, person_sd=1.7, own_sd=2, intercept=3
    ),
}


def _studies(plan: Scenario, tests: Mapping[str, field.FieldTest]) -> int:
    """How many studies to simulate: fewer for a design that fits a mixed model, since that is slow."""
    return (
        300
        if not plan.models or (plan.in_arms and plan.models > 7) or any("glmer" in name for name in tests)
        else 1000
    )


ENTRIES = [
    *(
        Entry(design, partial(_study, plan, tests), _studies(plan, tests))
        for design, (plan, tests) in _TESTED.items()
    ),
    *(Entry(design, partial(_rates, plan), 1000) for design, plan in _RATES.items()),
]
