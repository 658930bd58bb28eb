"""A user's responses, with as much of the papers' data beside them as covers the same materials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from asktwice.comprehension.design import Design
from asktwice.comprehension.study import Comprehension
from asktwice.comprehension.versus import main_rows
from asktwice.concepts.analysis import TASKS
from asktwice.concepts.dissimilarities import MIN_CONCEPTS
from asktwice.concepts.encoded import encode
from asktwice.concepts.procrustes import Procrustes
from asktwice.concepts.study import Concepts
from asktwice.consistency import consistency_table
from asktwice.data.names import CATEGORIES
from asktwice.data.responses import PEOPLE, Judgements, Responses
from asktwice.data.spreadsheet.columns import CONDITION
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.errors import SourceUnavailable, option
from asktwice.loading import renamed
from asktwice.papers.dentella.readers import DENTELLA_PEOPLE, answer_key, paper_items, paper_people
from asktwice.papers.leuven.joined import among_leuven, leuven_responses
from asktwice.papers.suresh import readers
from asktwice.tasks.layouts.trial_design import CARRIED

SURESH_PEOPLE = "People (Suresh et al.)"
_TAKEN = {DENTELLA_PEOPLE, SURESH_PEOPLE, *readers.LANGUAGE_MODELS, "word2vec", "CLIP"}
# The error itself is not quoted, because it names paths of this machine.
_NOT_TO_HAND = (
    "The baseline of Study {} is left out, as its data are not to hand. Go online, or set DATA_MIRROR to a folder "
    'that holds them. In Python, asktwice.paper_data("{}") names the missing file and its address.'
)
_FEW_SETS = (
    "The column item_set has fewer than five sets, which can support no test. Tests and intervals therefore take the "
    "items as independent, and are too confident if the items of a set are alike."
)


@dataclass(frozen=True, eq=False)
class Compared:
    """What a report analyses. The user's respondents are never pooled with the papers'."""

    own: Responses
    people: pd.DataFrame  # Dentella et al.'s trials on the user's items; may be empty
    items: pd.DataFrame
    notes: tuple[str, ...]
    comprehension: Comprehension
    concepts: Concepts
    procrustes: Procrustes
    seed: int
    judged: frozenset[str]  # The user's concepts.
    demographics: pd.DataFrame  # Any age and gender of the user's people, by pseudonym.

    @property
    def design(self) -> Design:
        """That of the comprehension trials, of which there must be some."""
        return next(iter(self.comprehension.comparisons.values())).design

    @property
    def is_scored(self) -> bool:
        """Whether the user has any comprehension trial that is right or wrong."""
        return bool(self.own.trials["accuracy"].notna().any())

    @property
    def judges(self) -> list[str]:
        """The user's respondents who judged concepts."""
        return list(dict.fromkeys(source.respondent for source in self.own.judgements))

    @property
    def judging_people(self) -> set[str]:
        """The groups of people who judged concepts, the papers' included."""
        own = {source.respondent for source in self.own.judgements if source.agent == PEOPLE}
        return own | set(self.concepts.agreement.query("respondent != other_respondent")["other_respondent"])

    @cached_property
    def versus_people(self) -> pd.DataFrame:
        """The `main_rows` of each model against people. There must be some trials."""
        return main_rows(self.design, self.comprehension.versus_people)

    @cached_property
    def consistency(self) -> pd.DataFrame:
        """The `consistency_table` of the user's respondents, and of the paper's people on the same items."""
        return consistency_table(
            self.design if len(self.own.trials) else None, self.own.judgements, self.seed
        )


def compared(
    own: Responses,
    draws: int,
    seed: int,
    baselines: bool,
    factors: str | Sequence[str] = (),
    demographics: pd.DataFrame | None = None,
) -> Compared:
    """Set up both studies. With `baselines`, add the papers' data where they apply, and a note where they do not."""
    concepts = frozenset(concept for source in own.judgements for concept in encode(source).concepts)
    people, key = own.trials.iloc[:0], answer_key()
    notes: list[str] = []
    papers: tuple[Judgements, ...] = ()
    leuven: tuple[Judgements, ...] = ()
    if baselines:
        names = {*own.trials["respondent"], *(source.respondent for source in own.judgements)}
        own = renamed(own, {name: f"{name} (yours)" for name in sorted(names & _TAKEN)})
        people, key, first_notes = _study1(own)
        if not concepts <= set(CATEGORIES):
            leuven, notes = _leuven(own, concepts)
        papers, second_notes = ((), notes) if notes else _study2(own, concepts)
        notes = first_notes + second_notes
    items = pd.concat([key, own.items], ignore_index=True).groupby("fingerprint", as_index=False).first()
    items = items[items["fingerprint"].isin(own.trials["fingerprint"])]
    known = own.categories or (CATEGORIES if concepts <= set(CATEGORIES) else {})
    judged = replace(own, categories=known)
    ranks = Concepts(judged, beside=(*papers, *leuven), draws=draws, permutations=5 * draws - 1, seed=seed)
    # A shuffle for the paper's statistic costs the cube of the number of concepts, so many concepts get fewer.
    permutations = 10 * draws - 1 if len(concepts) <= 60 else draws - 1
    procrustes = Procrustes(judged, beside=papers, draws=draws, permutations=permutations, seed=seed)
    first = Comprehension(
        replace(own, items=items), seed=seed, counts=True, factors=factors, beside=Responses(people)
    )
    if any(one.design.few_sets for one in first.comparisons.values()):
        notes.append(_FEW_SETS)
    if sum(one.agents == {PEOPLE} for one in first.comparisons.values()) > 1:
        notes.append(
            "Your groups of people are not tested against each other in comprehension. For that, give the column that "
            f"tells them apart as a condition, with {option('columns', {CONDITION: 'NAME'})}."
        )
    notes += [note for note in own.notes if not _is_needless(note, first)]
    described = pd.DataFrame() if demographics is None else demographics
    return Compared(own, people, items, tuple(notes), first, ranks, procrustes, seed, concepts, described)


def _is_needless(note: str, study: Comprehension) -> bool:
    """Whether a note only advises to name columns as factors, all of which are factors already."""
    columns, found, _ = note.rpartition(CARRIED)
    tested = {quoted(name) for one in study.comparisons.values() for name in one.design.headings.values()}
    return bool(found) and set(columns.rpartition(": ")[2].split(", ")) <= tested


def _study1(own: Responses) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    trials, key = own.trials, answer_key()
    people, notes = trials.iloc[:0], []
    shared, total = set(trials["fingerprint"]) & set(key["fingerprint"]), trials["item"].nunique()
    if shared:
        try:
            people, key = paper_people(), paper_items()
            people = people[people["fingerprint"].isin(shared)]
        except SourceUnavailable:
            notes.append(_NOT_TO_HAND.format(1, "dentella"))
        if len(people) and len(shared) < total:
            notes.append(
                f"The human baseline of Study 1 covers only {len(shared)} of these {total} items. "
                "Every comparison with it uses those alone."
            )
    elif total:
        notes.append(
            "The human baseline of Study 1 is left out: the people of Dentella et al. (2024) did not answer these "
            "items, which are matched by their text and answer."
        )
    return people, key, notes


def _study2(own: Responses, concepts: frozenset[str]) -> tuple[tuple[Judgements, ...], list[str]]:
    if not own.judgements:
        return (), []
    if unknown := concepts - set(CATEGORIES):
        return (), [
            "The human baseline of Study 2 is left out, with the paper's models: Suresh et al. (2023) did not use "
            f"{len(unknown)} of these {len(concepts)} concepts, such as {min(unknown)}."
        ]
    methods = {*TASKS, *(source.method for source in own.judgements)}
    try:
        sources = readers.paper_judgements({*TASKS, *(source.task for source in own.judgements)})
    except SourceUnavailable:
        return (), [_NOT_TO_HAND.format(2, "suresh")]
    papers = tuple(
        replace(source, respondent=SURESH_PEOPLE) if source.respondent == readers.PAPER_PEOPLE else source
        for source in sources
        if source.method in methods
    )
    subset = (
        f"Only {len(concepts)} of the paper's 30 concepts were judged, so its sources are compared on those."
    )
    return papers, [subset] if MIN_CONCEPTS <= len(concepts) < len(CATEGORIES) else []


def _leuven(own: Responses, concepts: frozenset[str]) -> tuple[tuple[Judgements, ...], list[str]]:
    """The Leuven sources, if the user's categories and concepts are among theirs. Otherwise not even a note."""
    try:
        shared = among_leuven(
            {concept: kind for concept, kind in own.categories.items() if concept in concepts}
        )
        sources = leuven_responses(shared).judgements if shared else ()
    except SourceUnavailable:
        return (), [_NOT_TO_HAND.format(2, "leuven")]
    taken = {source.respondent for source in own.judgements}
    sources = tuple(
        replace(one, respondent=f"{one.respondent} (published)") if one.respondent in taken else one
        for one in sources
    )
    note = (
        f"The baseline of Study 2 is the Leuven norms, on {len(shared)} of these {len(concepts)} concepts. They "
        "compare concepts only within a category, so read that scope. People judged Dutch words. agreement.csv also "
        "has others' published judgements by GPT-4, on fewer concepts. Its two tasks come from two labs, and its "
        "features were listed and never verified."
    )
    return sources, [note] if sources else []
