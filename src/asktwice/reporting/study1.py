"""What the report's sections on comprehension show. A section that does not apply is an empty list."""

import pandas as pd

from asktwice.comprehension.analysis import OUTCOMES, reply_kinds
from asktwice.comprehension.effects import GIVEN
from asktwice.comprehension.figures import MOST_NAMED
from asktwice.comprehension.sequence import own_intercepts
from asktwice.comprehension.study import Comprehension
from asktwice.data import paths
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.display.showing import Outputs, picture, say, show, show_any
from asktwice.loading import load
from asktwice.papers.dentella.power import items_needed
from asktwice.papers.dentella.published import CLAIMS
from asktwice.papers.dentella.readers import answer_key
from asktwice.reporting.baseline import Compared, groups_of_people
from asktwice.reporting.design_findings import design_findings
from asktwice.simulation.power import INTERVAL
from asktwice.simulation.stored import stored
from asktwice.stats.r_bridge import HOW_TO_GET_R, r_available

_SAMPLES = 2  # Replies shown of each kind, for each model and setting.


def _models(data: Compared) -> pd.DataFrame:
    return data.own.trials[data.own.trials["agent"] == MODEL]


def rates(data: Compared) -> Outputs:
    """The table of accuracy and stability, and its figure unless the first screen's already shows the same rows."""
    study = data.comprehension
    if study.trials["accuracy"].isna().all():
        return [show(study.summary())] if len(study.trials) else []
    if study.trials["setting"].nunique() == 1 and study.trials["group"].nunique() <= MOST_NAMED:
        return [show(study.rates())]
    figure = study.rates_figure("Accuracy and stability by setting, strict coding")
    return [picture(figure), show(study.rates())]


def tests(data: Compared) -> Outputs:
    """Each term's tests, and the differences between levels."""
    study = data.comprehension
    columns = [
        "comparison",
        "outcome",
        "term",
        "lead_test",
        "p_lead",
        "p_permutation",
        "chi2",
        "df",
        "p",
        "note",
    ]
    outputs: Outputs = [
        say(" ".join(lines)) for one in OUTCOMES if (lines := list(design_findings(study, one)))
    ]
    outputs += show_any(study.tests[columns])
    simple = study.differences["variable"].str.contains(GIVEN, regex=False).astype(bool)
    for variable, rows in study.differences[~simple].groupby("variable", sort=False):
        outputs += show_any(rows.drop(columns="variable"), fold=f"Differences by {variable}")
    return outputs + show_any(study.differences[simple], fold="Simple effects")


def factors(data: Compared) -> Outputs:
    """The cell means of the factors that were asked for."""
    study = data.comprehension
    return [picture(study.factors_figure()), show(study.cell_means)] if len(study.cell_means) else []


def among_people(data: Compared) -> Outputs:
    """Where each model falls among individual people."""
    trials = data.comprehension.trials
    people = trials["agent"] == PEOPLE
    if not people.any():
        return []
    versus = data.comprehension.versus_people
    matched = trials["group"].isin(versus["respondent"]) & trials["item"].isin(trials.loc[people, "item"])
    shared = Comprehension(trials[people | matched])
    figure = picture(shared.people_figure("Individual people, and any models on their items"))
    return [figure, show(versus), show(shared.best_against_best)] if len(versus) else [figure]


def other_models(data: Compared) -> Outputs:
    """The paper's printed means and our bundled runs, where the user ran all the paper's items."""
    if not set(answer_key()["fingerprint"]) <= set(_models(data)["fingerprint"]):
        return []
    printed = [
        (claim.id.split("/")[1], claim.id.split("/")[0], claim.published)
        for claim in CLAIMS
        if claim.kind == "proportion" and claim.id.split("/")[1:] not in ([], ["people"])
    ]
    paper = pd.DataFrame(printed, columns=["model", "outcome", "value"])
    paper = paper.pivot(index="model", columns="outcome", values="value")
    bundled = load(sorted(paths.bundled_runs().glob("comprehension-*"))).trials
    return [
        say("As printed by Dentella et al., by their lenient coding. They print no other means."),
        show(paper.rename_axis(columns=None).reset_index()),
        say("Our own runs of small open models."),
        show(Comprehension(bundled).rates("group").drop(columns="respondents")),
    ]


def glmms(data: Compared) -> Outputs:
    """The GLMMs' formulas and coefficients, and what was left out. A design that compares nothing has none."""
    study, models = data.comprehension, _models(data)["respondent"].nunique()
    if not any(one.terms.tested for one in study.comparisons.values()):
        return []
    if not r_available():
        return [say(f"No GLMM was fitted. {HOW_TO_GET_R}")]
    outputs: Outputs = []
    for name, comparison in study.comparisons.items():
        if not (one := comparison.glmms):
            continue
        outputs.append(say(*(f"Left out, {name}, {why}" for why in one.left_out)))
        outputs += show_any(one.formulas.drop(columns="outcome"), fold=f"Models fitted, {name}")
        outputs += show_any(one.coefficients(), fold=f"Coefficients of the full models, {name}")
    if models > 1:
        for outcome in OUTCOMES:
            outputs += show_any(
                own_intercepts(study.trials, outcome), fold=f"Each model's {outcome} against one half"
            )
    if not groups_of_people(study.trials):
        outputs.append(say("Left out: the tests of agent, as there are no people on these items."))
    elif len(study.versus_people) and models == 1:
        caution = (
            "With one model, the paper's test of agent asks whether it would be an unusual person, and has little "
            "power. Its difference from the people's mean, above, is the better guide."
        )
        outputs.append(say(caution))
    return outputs


def replies(data: Compared) -> Outputs:
    """How many replies were unreadable, and a few of each kind."""
    if data.own.trials.empty:
        return []
    kinds, models = reply_kinds(data.own.trials), _models(data)
    kinds["unreadable_rate"] = 1 - (kinds["right"] + kinds["wrong"]) / kinds["replies"]
    written = models[models["reply"] != ""].sample(frac=1, random_state=data.seed)
    keys = ["group", "setting", "response"]
    some = written.groupby(keys).head(_SAMPLES).sort_values(keys)
    prompts = data.items.reindex(columns=["fingerprint", "prompt"]).set_index("fingerprint")["prompt"]
    some["item"] = some["fingerprint"].map(prompts).fillna(some.get("item_id", some["item"]))
    some["reply"] = some["reply"].str[:400]
    columns = ["group", "setting", "item", "answer", "reply", "response"]
    return [show(kinds), *show_any(some[columns], fold="Sample replies")]


def behind_the_rates(data: Compared) -> Outputs:
    """Intervals, bias, item effects, surface cues and chance stability."""
    study, own = data.comprehension, data.own.trials
    if study.trials["accuracy"].isna().all():
        return []
    tables = {
        "Overall rates, with 95% intervals.": study.intervals(),
        "d', with its interval, says how well yes-items are told from no-items. A negative criterion is a "
        "leaning to yes.": study.signal_detection,
        "Stability beside what answering at random would give, at the respondent's own rate of each "
        "option.": study.stability_against_chance,
        "Accuracy by kind of item.": study.item_contrasts,
        "Do models find the same items hard as people? Rank correlations over items.": study.shared_difficulty,
        "What a rule that sees one surface cue would score on these items.": study.surface_cues,
    }
    outputs: Outputs = [
        part for text, table in tables.items() if len(table) for part in (say(text), show(table))
    ]
    if groups_of_people(own):
        each = Comprehension(own[own["agent"] == PEOPLE], seed=data.seed).intervals(["group", "respondent"])
        outputs += show_any(each, fold="Each participant's intervals")
    return outputs


def other_choices(data: Compared) -> Outputs:
    """The tests of the models under the lenient coding and with by-item slopes."""
    tables = [
        one.glmms.other_choices.assign(comparison=name)
        for name, one in data.comprehension.comparisons.items()
        if one.glmms and MODEL in one.agents and one.nested
    ]
    return show_any(pd.concat(tables)) if tables else []


def power(data: Compared) -> Outputs:
    """The stored simulations of how many items a difference needs."""
    if data.comprehension.versus_people.empty:
        return []
    needed = items_needed(stored("power"))
    return [show(needed[needed["test"] == INTERVAL].drop(columns="test"))]
