"""The sections of the report's page that follow its answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from asktwice.reporting import effect_tables, study1, study2
from asktwice.reporting.baseline import Compared
from asktwice.reporting.consistency import consistency, figure_of_consistency
from asktwice.reporting.exhibits import Exhibit, Table, cells
from asktwice.reporting.wording import some_of


class Section(NamedTuple):
    """A part of the page, which is left out if none of its functions yields anything. Its introduction is Markdown."""

    key: str
    heading: str
    introduction: str
    shows: Sequence[Callable[[Compared], Iterable[Exhibit]]]


def _exclusions(data: Compared) -> Iterator[Table]:
    if len(table := data.own.exclusions):
        shown = cells(table, {"Pseudonym": "respondent", "Task": "task", "Reason": "reason"})
        yield Table("Exclusions", shown, "tables/exclusions.csv", table, "These sittings are in no result.")


def _provenance(data: Compared) -> Iterator[Table]:
    if len(table := data.own.provenance.drop_duplicates()):
        shared = table.groupby(["property", "value"], sort=False)["respondent"].agg(some_of).reset_index()
        shown = cells(shared, {"Property": "property", "Value": "value", "Respondents": "respondent"})
        yield Table("How the data were collected", shown, "tables/how-the-data-were-collected.csv", table)


SECTIONS = [
    Section(
        "rates",
        "Accuracy and stability",
        "As in Dentella et al. (2024), *accuracy* is the share of trials that were right, and *stability* is the share "
        "of repeated items that got the same answer every time.",
        [study1.overview_figure, study1.rates_figure, study1.rates],
    ),
    Section("factors", "Factors", "", [study1.factors_figure, study1.cell_means]),
    Section(
        "tests",
        "Tests and differences",
        "Every test allows an effect to vary over items, and over people if there are any. A main effect is a "
        "difference in points, averaged over the other variables, and an interaction is judged in logits.",
        [effect_tables.tests, effect_tables.without_r, effect_tables.differences],
    ),
    Section("people", "People", "", [study1.people_figure, study1.against_people, study1.response_times]),
    Section(
        "coherence",
        "Coherence between tasks",
        "Each task gives every pair of concepts a dissimilarity, and ρ is the rank correlation between two tasks' "
        "dissimilarities. Telling the categories apart can carry ρ by itself, so read it within categories too.",
        [study2.coherence_figure, study2.coherence],
    ),
    Section(
        "alignment",
        "Alignment with people",
        "Here ρ is the rank correlation between a respondent's dissimilarities and those of a group of people.",
        [study2.alignment_figure, study2.alignment],
    ),
    Section("respondents", "Between respondents", "", [study2.tests, study2.same_answers]),
    Section(
        "structure",
        "The concepts' structure",
        "The folders `dissimilarities` and `embeddings` hold each source's matrix and coordinates.",
        [study2.structures, study2.sources, study2.choice_models],
    ),
    Section("consistency", "Asked again, and asked another way", "", [figure_of_consistency, consistency]),
    Section(
        "data", "The data", "", [study1.replies, study1.probes, study2.replies, _exclusions, _provenance]
    ),
]
