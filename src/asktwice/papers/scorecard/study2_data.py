"""Recomputed values for what Suresh et al. say of their data, embeddings and clusters."""

from collections.abc import Iterable

import pandas as pd

from asktwice.concepts.analysis import main_tasks
from asktwice.concepts.reliability import reliability_table, triplet_agreement
from asktwice.concepts.structure import STORED, Structure
from asktwice.data import sources
from asktwice.data.names import CATEGORIES
from asktwice.data.responses import FEATURES, LISTED, RATINGS, SCALE, TRIPLETS, Judgements
from asktwice.papers.scorecard.claims import Found
from asktwice.papers.scorecard.table import judge
from asktwice.papers.suresh.published import TABLE_2, TABLE_2_MODELS
from asktwice.papers.suresh.readers import (
    FLAN_XXL,
    GPT3,
    PAPER_PEOPLE,
    leuven,
    read_judgements,
    stored_embedding,
)
from asktwice.papers.suresh.reproduction import Reproduction, category_split


def table_2() -> pd.DataFrame:
    """Each model's reply to the five triplets of the paper's Table 2."""
    table = pd.DataFrame(list(TABLE_2), columns=["anchor", "option1", "option2"])
    for model in TABLE_2_MODELS:
        replies = table.merge(read_judgements(model, TRIPLETS).table, on=["anchor", "option1", "option2"])
        table[model] = replies["reply"].str.strip(".").str.capitalize()
    return table


def people_reliability(seed: int = 0) -> pd.DataFrame:
    """How far the paper's people agree with each other in each task: `data`, `measure` and `value`."""
    counts = {domain: leuven(domain) for domain in ("animals", "artifacts")}
    ratings, triplets = (read_judgements(PAPER_PEOPLE, task) for task in (RATINGS, TRIPLETS))
    return reliability_table(counts, ratings, triplets, seed=seed)


def data_claims(everything: Iterable[Judgements], reliability: pd.DataFrame) -> pd.DataFrame:
    """The claims about samples, counts and reliability, and the cells of Table 2."""
    people = [source for source in everything if source.respondent == PAPER_PEOPLE]
    kinds = read_judgements(PAPER_PEOPLE, FEATURES).table.index.map(CATEGORIES)
    found = {
        "concepts": Found(len(kinds)),
        "reptiles": Found(list(kinds).count("reptile")),
        "tools": Found(list(kinds).count("tool")),
        "tasks": Found(len(people)),
    }
    found |= _feature_values() | _triplet_values() | _rating_values() | _reliability_values(reliability)
    for (asked, printed), row in zip(TABLE_2.items(), table_2().to_dict("records"), strict=True):
        for model, theirs in zip(TABLE_2_MODELS, printed, strict=True):
            agrees = theirs.lower() == row[model].lower()
            note = "" if agrees else "The authors' reply file has the other option."
            found[f"table 2/{model}/{'/'.join(asked)}"] = Found(row[model], note=note)
    return judge(2, found)


def _feature_values() -> dict[str, Found]:
    animals, artifacts = leuven("animals"), leuven("artifacts")
    listed, verified = (read_judgements(GPT3, FEATURES, variant).table.to_numpy() for variant in (LISTED, ""))
    asked = len(pd.read_csv(sources.fetch("features/davinci-002")))
    return {
        "leuven": Found(len(animals) + len(artifacts)),
        "leuven/animals": Found(len(animals)),
        "leuven/artifacts": Found(len(artifacts)),
        "leuven/features": Found(
            animals.shape[1] + artifacts.shape[1],
            note=f"The files hold {animals.shape[1]} features of animals and {artifacts.shape[1]} of artifacts.",
        ),
        "leuven/raters": Found(read_judgements(PAPER_PEOPLE, FEATURES).table.to_numpy().max()),
        "listing/runs": Found(pd.read_csv(sources.fetch("features/davinci-002-listed"))["Run"].nunique()),
        "listing/features": Found(listed.shape[1]),
        "listing/ones": Found((listed == 1).sum()),
        "listing/zeros": Found((listed == 0).sum()),
        "verified/ones": Found((verified == 1).sum()),
        "verified/zeros": Found((verified == 0).sum()),
        "verified/all": Found(
            asked == verified.size,
            note=f"It was asked about {asked} of {verified.size} cells; the rest it had listed, and they count as yes.",
        ),
    }


def _questions(triplets: pd.DataFrame) -> set[tuple[str, frozenset[str]]]:
    """The distinct triplets of a table, whatever the order of their options."""
    rows = triplets[["anchor", "option1", "option2"]].to_numpy()
    return {(anchor, frozenset(options)) for anchor, *options in rows}


def _triplet_values() -> dict[str, Found]:
    source = read_judgements(PAPER_PEOPLE, TRIPLETS)
    people, model = source.table, read_judgements(GPT3, TRIPLETS).table
    asked = [_questions(people), _questions(model)]
    agreement = triplet_agreement(source)
    shared, majority = agreement["shared triplets"], agreement["same choice as the majority"]
    sets = {frozenset(_questions(rows)) for _, rows in people.groupby("rater")}
    why = "The two files hold one more full sitting than the paper counts, and do not say which was left out."
    return {
        "triplets/people": Found(people["rater"].nunique(), note=why),
        "triplets/each": Found(
            people.groupby("rater").size().mean(),
            note="We keep only the sittings of this length, so the match is of our own making.",
            comparable=False,
        ),
        "triplets/all": Found(len(people), note=why),
        "triplets/dimensions": Found(stored_embedding(source).shape[1]),
        "triplets/unique": Found(
            len(sets) == people["rater"].nunique(),
            note="No two people had the same set. Read as saying that no triplet was given to all, it would not "
            f"hold: {shared} were given to most people.",
        ),
        "triplets/same": Found(
            asked[0] == asked[1],
            note=f"The models saw {len(asked[1])} triplets, {len(asked[0] & asked[1])} of them among the people's.",
        ),
        "agreement": Found(
            majority,
            note=f"The paper gives no definition. This is agreement with the others' majority on the {shared} "
            f"shared triplets; two people agree on {agreement['same choice as another person']:.1%} of them.",
        ),
    }


def _rating_values() -> dict[str, Found]:
    def with_pairs(respondent: str) -> pd.DataFrame:
        table = read_judgements(respondent, RATINGS).table.query("concept1 != concept2")
        pairs = table[["concept1", "concept2"]].to_numpy()
        return table.assign(pair=[" / ".join(sorted(pair)) for pair in pairs])

    people = with_pairs(PAPER_PEOPLE)
    trials, distinct = people.groupby("rater").size(), people.groupby("rater")["pair"].nunique()
    files = [name for name in sources.manifest() if name.startswith("ratings/") and "people" not in name]
    openings = {name: sources.fetch(name).read_text("utf-8")[:400] for name in files}
    other = {name.split("/")[1] for name, opening in openings.items() if SCALE[3] not in opening}
    return {
        "ratings/people": Found(
            len(trials), note="The file that gives the printed r² values holds one more rater."
        ),
        "ratings/points": Found(people["rating"].nunique()),
        "ratings/pairs": Found(people["pair"].nunique()),
        "ratings/each": Found(trials.median(), note=f"The median; the fewest is {trials.min()}."),
        "ratings/complete": Found(
            bool((distinct == people["pair"].nunique()).all()),
            note=f"Pairs were drawn with replacement, so each person rated {distinct.min()} to {distinct.max()}.",
        ),
        "ratings/model pairs": Found(with_pairs(GPT3)["pair"].nunique(), note="Each in both orders."),
        "ratings/prompt": Found(not other, note=f"Files with another prompt: {', '.join(sorted(other))}."),
    }


def _reliability_values(reliability: pd.DataFrame) -> dict[str, Found]:
    value = {(data, measure): number for data, measure, number in reliability.to_numpy()}
    r, mean = "r between two raters", "reliability of the mean"
    start = (
        "The paper does not define its r. We read it as the Spearman-Brown reliability of the raters' mean"
    )
    return {
        "reliability/features": Found(
            value["features, animals", mean],
            note=f"{start}, here for animals; for artifacts it is {value['features, artifacts', mean]:.3f}. "
            f"The other reading, the correlation between two raters, gives {value['features, animals', r]:.3f}.",
        ),
        "reliability/ratings": Found(
            value["ratings", mean],
            note=f"{start}. The other reading, the correlation between two raters, gives {value['ratings', r]:.3f}.",
        ),
    }


def structure_claims(fits: pd.DataFrame, paper: Reproduction) -> pd.DataFrame:
    """The claims about held-out accuracy, and about the clusters of Figure 2."""
    found = {
        f"held out/{row.respondent}": Found(
            float(row.held_out_accuracy),  # type: ignore[arg-type]
            note="The paper's one split is not recorded. This is the mean of ten, which run from "
            f"{row.worst_split:.1%} to {row.best_split:.1%}.",
        )
        for row in fits.itertuples()
    }
    theirs, ours = _separation(paper.structures["published"]), _separation(paper.structures["refit"])
    note = "Separate means that the first split puts at least 27 of the 30 concepts on their own side."
    models, our_models = theirs[[GPT3, FLAN_XXL]], ours[[GPT3, FLAN_XXL]]
    tally = f"{models.sum()} of {len(models)} do, by our criterion; the paper judged by eye. {note}"
    found |= {
        "split/people": Found(bool(theirs[PAPER_PEOPLE].all()), STORED, note, bool(ours[PAPER_PEOPLE].all())),
        "split/most": Found(bool(models.mean() > 0.5), STORED, tally, bool(our_models.mean() > 0.5)),
        "split/FLAN": Found(
            not theirs[FLAN_XXL][RATINGS], note="Its ratings are all alike, so have no structure."
        ),
    }
    return judge(2, found)


def _separation(structures: list[Structure]) -> pd.Series:
    table = category_split(main_tasks(structures), CATEGORIES).set_index(["respondent", "method"])
    return table["on_own_side"].fillna(0) >= 27
