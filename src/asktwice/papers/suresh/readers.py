"""Reading the data of Suresh et al. from the least processed files that the authors shared.

A source is one respondent's judgements by one method, such as davinci-002's triplets.
"""

import re
import warnings
from collections.abc import Iterable
from functools import cache

import pandas as pd

from asktwice.data import sources
from asktwice.data.names import CONCEPTS, paper_concept
from asktwice.data.responses import (
    CHAIN_OF_THOUGHT,
    FEATURES,
    LISTED,
    MODEL,
    PEOPLE,
    RATINGS,
    TRIPLETS,
    VECTORS,
    Judgements,
)
from asktwice.errors import InputError
from asktwice.papers.suresh.parsing import parse_choice, parse_rating

PAPER_PEOPLE = "People"
GPT3 = "davinci-002"
FLAN_XXL = "FLAN-T5-XXL"
LANGUAGE_MODELS = (GPT3, "davinci-003", FLAN_XXL, "FLAN-UL2")
FULL_SITTING = 200  # Triplet trials. The authors' files also hold people who left early.

_CATALOGUE = (
    *((PAPER_PEOPLE, task, "") for task in (FEATURES, TRIPLETS, RATINGS)),
    (GPT3, FEATURES, LISTED),
    (GPT3, FEATURES, ""),
    (FLAN_XXL, FEATURES, ""),
    *(
        (model, task, variant)
        for model in LANGUAGE_MODELS
        for variant in ("", CHAIN_OF_THOUGHT)
        for task in (TRIPLETS, RATINGS)
        if (model, task, variant) != (FLAN_XXL, RATINGS, CHAIN_OF_THOUGHT)
    ),
    *((model, VECTORS, "") for model in (GPT3, "word2vec", "CLIP")),
)
_TRIPLET_PROMPT = r'word - "?(?P<option1>.+?)"? or "?(?P<option2>.+?)"? and not "?(?P<anchor>.+?)"?\.'
_RATING_PROMPT = r"How similar is (?P<concept1>.+?) and (?P<concept2>.+?)[?,]"


def paper_judgements(tasks: Iterable[str] = (FEATURES, TRIPLETS, RATINGS, VECTORS)) -> list[Judgements]:
    """All the paper's sources for these tasks, respondent by respondent, people first."""
    order = [PAPER_PEOPLE, *LANGUAGE_MODELS, "word2vec", "CLIP"]
    wanted = set(tasks)
    entries = sorted(_CATALOGUE, key=lambda entry: order.index(entry[0]))
    return [read_judgements(*entry) for entry in entries if entry[1] in wanted]


def read_judgements(respondent: str, task: str, variant: str = "") -> Judgements:
    """One of the paper's sources."""
    agent = PEOPLE if respondent == PAPER_PEOPLE else MODEL
    return Judgements(respondent, agent, task, _table(respondent, task, variant).copy(), variant)


@cache
def _table(respondent: str, task: str, variant: str) -> pd.DataFrame:
    if (respondent, task, variant) not in _CATALOGUE:
        raise InputError(f"Suresh et al. have no {task} {variant} from {respondent}.")
    if respondent == PAPER_PEOPLE:
        return {FEATURES: _people_features, TRIPLETS: _people_triplets, RATINGS: people_ratings}[task]()
    if variant == LISTED:
        return _listed_features()
    read = {FEATURES: _verified, TRIPLETS: _model_triplets, RATINGS: _model_ratings, VECTORS: _vectors}[task]
    return read(_source_name(task, respondent, variant))


def stored_embedding(triplets: Judgements) -> pd.DataFrame:
    """The 3-D coordinates that the authors fitted to one of the paper's sets of triplets."""
    table = pd.read_csv(sources.fetch(_source_name("stored", triplets.respondent, triplets.variant)))
    return _by_concept(table.set_index("concept").filter(like="embed_"))


def leuven(domain: str) -> pd.DataFrame:
    """All exemplars x features of "animals" or "artifacts": how many of four raters affirmed each."""
    table = pd.read_csv(sources.fetch(f"features/people-{domain}"), sep="\t", encoding="latin-1", index_col=0)
    return table.drop(columns="FFrq").T


def people_ratings(name: str = "ratings/people") -> pd.DataFrame:
    """People's ratings, moved from the file's 0 to 6 onto the scale that they saw, 1 to 7."""
    table = pd.read_csv(sources.fetch(name))
    pair = {"concept1": _concepts(table["concept_1"]), "concept2": _concepts(table["concept_2"])}
    ratings = table["response_clean"] + 1.0
    return pd.DataFrame({"rater": _renumbered(table["subjectID"]), **pair, "rating": ratings})


def runs_of(name: str) -> list[str]:
    """The sources that hold a model's replies on one task: the one of this name, or a numbered one for each run."""
    return [run for run in sources.manifest() if re.fullmatch(rf"{re.escape(name)}(/\d+)?", run)]


def _source_name(kind: str, respondent: str, variant: str) -> str:
    return f"{kind}/{respondent.lower()}{'-cot' if variant == CHAIN_OF_THOUGHT else ''}"


def _concepts(names: pd.Series) -> pd.Series:
    spellings = {name: paper_concept(str(name)) for name in names.unique()}
    if unknown := [name for name, concept in spellings.items() if concept is None]:
        raise InputError(f"A file of Suresh et al. names {unknown[0]!r}, which is none of the 30 concepts.")
    return names.map(spellings)


def _by_concept(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(_concepts(table.index.to_series()).to_numpy()).loc[list(CONCEPTS)]


def _renumbered(ids: pd.Series) -> list[str]:
    return [f"r{number + 1:02}" for number in pd.factorize(ids)[0]]


def _people_features() -> pd.DataFrame:
    # The two domains were rated apart, so their features stay apart even where the names match.
    parts = []
    for domain in ("animals", "artifacts"):
        table = leuven(domain)
        table = table[[paper_concept(name) is not None for name in table.index]]
        parts.append(table.set_axis([f"{domain} {i}: {name}" for i, name in enumerate(table)], axis=1))
    return _by_concept(pd.concat(parts).fillna(0))


def _listed_features() -> pd.DataFrame:
    table = pd.read_csv(sources.fetch("features/davinci-002-listed"))
    counts = pd.crosstab(table["Concept"], table["Feature"]).rename_axis(columns=None)
    return _by_concept(counts.clip(upper=1).astype(float))


def _verified(name: str) -> pd.DataFrame:
    """GPT-3's listed cells, which were not asked again, plus the cells that the model affirmed."""
    affirmed = pd.read_csv(sources.fetch(name)).pivot(index="Concept", columns="Feature", values="Yes/No")
    listed = _table(GPT3, FEATURES, LISTED)
    return (listed + _by_concept(affirmed)[listed.columns].fillna(0)).clip(upper=1)


def _people_triplets() -> pd.DataFrame:
    table = pd.concat([pd.read_csv(sources.fetch(f"triplets/people-{n}")) for n in (1, 2)], ignore_index=True)
    table = table[table.groupby("puid")["puid"].transform("size") == FULL_SITTING].reset_index(drop=True)
    columns = {"anchor": "head", "option1": "left", "option2": "right", "choice": "winner"}
    names = {ours: _concepts(table[f"{theirs}_html"]) for ours, theirs in columns.items()}
    return pd.DataFrame({"rater": _renumbered(table["puid"]), **names})


def _replies(name: str, prompt: str) -> pd.DataFrame:
    """A file of prompts and replies, with the concepts taken from each prompt."""
    table = pd.read_csv(sources.fetch(name), header=None, dtype=str, keep_default_na=False)
    header = list(table.iloc[0])
    if "gpt_response" in header:
        table = table.iloc[1:, [header.index("prompt"), header.index("gpt_response")]]
    asked = table.iloc[:, 0].str.extract(prompt)
    return asked.assign(reply=table.iloc[:, 1].str.strip()).reset_index(drop=True)


def _model_triplets(name: str) -> pd.DataFrame:
    table = _replies(name, _TRIPLET_PROMPT)
    choices = map(parse_choice, table["reply"], table["option1"], table["option2"])
    read = pd.DataFrame(choices, columns=["choice", "status"])
    names = {column: _concepts(table[column]) for column in ("anchor", "option1", "option2")}
    return pd.DataFrame({"rater": "run 01", **names, "reply": table["reply"]}).join(read)


def _model_ratings(name: str) -> pd.DataFrame:
    runs = [_replies(run, _RATING_PROMPT) for run in runs_of(name)]
    table = pd.concat([run.assign(rater=f"run {n:02}") for n, run in enumerate(runs, 1)], ignore_index=True)
    table["rating"] = table["reply"].map({reply: parse_rating(reply) for reply in table["reply"].unique()})
    table["status"] = table["rating"].notna().map({True: "read", False: "no rating found"})
    return table.assign(concept1=_concepts(table["concept1"]), concept2=_concepts(table["concept2"]))


def _vectors(name: str) -> pd.DataFrame:
    path = sources.fetch(name)
    if path.suffix == ".csv":
        return _by_concept(pd.read_csv(path, index_col=0))
    import rdata  # Parses the workspace as data; nothing in it is run.

    with warnings.catch_warnings():  # About the classes of other objects in the workspace.
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        table = rdata.read_rda(path)["gpt_embed"]
    return _by_concept(table.set_index("X").astype(float))
