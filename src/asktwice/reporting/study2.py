"""What the report's sections on concepts show. A section that does not apply is an empty list."""

from asktwice.concepts.analysis import within
from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.concepts.contrasts import ALIGNMENT, COHERENCE
from asktwice.concepts.study import Concepts
from asktwice.data.responses import LISTED, PEOPLE, RATINGS, TRIPLETS
from asktwice.display.showing import Outputs, picture, say, show, show_any
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_findings import own_names
from asktwice.stats.r_bridge import HOW_TO_GET_R, r_available
from asktwice.tasks.parts.features import shareable

_MOST_RATINGS = 20_000
_POOLED = f"scope in ('{ALL}', '{WITHIN}')"


def _has(data: Compared, kind: str) -> bool:
    return any(source.kind == kind for source in data.own.judgements)


def _tests(data: Compared, measure: str, fold: str) -> Outputs:
    table = data.concepts.agreement_tests.query(f"measure == '{measure}' and {_POOLED}")
    return show_any(table.drop(columns="measure"), fold=fold)


def sources(data: Compared) -> Outputs:
    """What was read, what was unreadable, and sample replies."""
    if not data.own.judgements:
        return []
    study = data.concepts
    reasons = [f"{name}: {method} is undefined, as {why}." for (name, method), why in study.undefined.items()]
    outputs: Outputs = [show(study.sources), say(*reasons)]
    listed = Concepts([shareable(source) for source in data.own.judgements if source.variant == LISTED])
    outputs += show_any(listed.listed_features, fold="The features listed for each concept")
    for source in data.own.judgements:
        if source.agent != PEOPLE and {"reply", "status"} <= set(source.table.columns):
            some = source.table.sample(frac=1, random_state=data.seed).groupby("status").head(3)
            some = some.sort_values("status").drop(columns=["rater", "ordered"], errors="ignore")
            outputs.append(
                show(some.assign(reply=some["reply"].str[:400]), fold=f"Sample replies, {source.label}")
            )
    return outputs


def coherence(data: Compared) -> Outputs:
    """Agreement between one respondent's tasks."""
    if not data.own.judgements:
        return []
    table = within(data.concepts.agreement)
    own = table[table["respondent"].isin(own_names(data))]
    if own.empty:
        return [say("Coherence needs two tasks from one respondent, and these data have none.")]
    return [
        picture(data.concepts.coherence_figure()),
        show(own.query(_POOLED)),
        *show_any(own.query(f"not {_POOLED}"), fold="Each category by itself"),
        *show_any(table.drop(own.index).query(_POOLED), fold="The published people and models"),
        *_tests(data, COHERENCE, "Does one respondent cohere more than another?"),
    ]


def alignment(data: Compared) -> Outputs:
    """Agreement with each group of people."""
    study = data.concepts
    table = study.agreement.query(f"respondent != other_respondent and {_POOLED}")
    groups = table["other_respondent"].unique()
    figures = [picture(study.alignment_figure(f"Alignment with {group}", group=group)) for group in groups]
    tests = _tests(data, ALIGNMENT, "Is one respondent more like people than another?")
    return [*figures, *show_any(table, fold="Every value"), *tests]


def same_answers(data: Compared) -> Outputs:
    """How often two respondents made the same choice."""
    return show_any(data.concepts.same_answers)


def reliability(data: Compared) -> Outputs:
    """How well each source agrees with itself."""
    return show_any(data.concepts.reliability)


def structures(data: Compared) -> Outputs:
    """A heat map and a map of each of the user's sources."""
    keys = [(source.respondent, source.method) for source in data.own.judgements]
    return [
        picture(data.concepts.structure_figure(*key)) for key in keys if key not in data.concepts.undefined
    ]


def choices(data: Compared) -> Outputs:
    """The choice models, what their bias terms changed, and who chose at chance."""
    if not _has(data, TRIPLETS):
        return []
    study = data.concepts
    main = [
        "respondent",
        "method",
        "dimensions",
        "held_out_accuracy",
        "accuracy_without_bias",
        "chance",
        "position",
        "liking",
    ]
    outputs: Outputs = [show(study.choice_model.reindex(columns=[*main, "undefined"]))]
    bias = study.bias.query(_POOLED)
    if (bias["respondent"].isin(own_names(data)) & (bias["respondent"] == bias["other_respondent"])).any():
        outputs.append(picture(study.bias_figure()))
    outputs += show_any(bias, fold="What the bias terms changed")
    outputs += show_any(study.option_order, fold="How often the first option was chosen")
    if len(people := study.choosers[study.choosers["respondent"].isin(own_names(data))]):
        flagged = people[people["at_chance"].astype(bool)]
        outputs.append(
            say(
                f"Participants who chose at chance: {len(flagged)} of {len(people)}. Nobody was left out for it."
            )
        )
        outputs += show_any(flagged)
    return outputs


def single_ratings(data: Compared) -> Outputs:
    """Order bias, and the mixed model of ratings."""
    if not _has(data, RATINGS):
        return []
    outputs = show_any(data.concepts.rating_order)
    if max(len(source.table) for source in data.own.judgements if source.kind == RATINGS) > _MOST_RATINGS:
        reason = f"With over {_MOST_RATINGS:,} ratings it is slow. In Python, ask for results.procrustes.rating_models."
        return [*outputs, say(f"The mixed model of ratings was not fitted. {reason}")]
    if not r_available():
        return [*outputs, say(f"The mixed model of ratings was not fitted. {HOW_TO_GET_R}")]
    return outputs + show_any(data.procrustes.rating_models)


def papers_statistic(data: Compared) -> Outputs:
    """Coherence and alignment as Suresh et al. measure them."""
    study = data.procrustes
    tables = [
        *show_any(within(study.coherence).drop(columns="ceiling"), fold="Coherence"),
        *show_any(study.alignment.drop(columns="ceiling"), fold="Alignment with people"),
        *(
            show_any(study.triplet_fit, fold="Crowd-kernel embeddings in three dimensions")
            if _has(data, TRIPLETS)
            else []
        ),
    ]
    return [*tables, say(*study.caveats)] if tables else []
