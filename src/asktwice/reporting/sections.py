"""The report's page, as a list of sections."""

from collections.abc import Callable
from typing import NamedTuple

from asktwice.display.showing import Outputs, bullets, picture, say, show_any
from asktwice.reporting import study1, study2
from asktwice.reporting.baseline import Compared
from asktwice.reporting.consistency import consistency_figure
from asktwice.reporting.findings import findings
from asktwice.reporting.overview import first_screen


class Section(NamedTuple):
    """A part of the page. Its `key` names the files of its tables and figures, and its introduction is Markdown."""

    key: str
    heading: str
    introduction: str
    shows: Callable[[Compared], Outputs]
    unfolded_up_to: int = 0  # With no more outputs than this, it stands open.


def _consistency(data: Compared) -> Outputs:
    table = data.consistency
    if table["reworded"].isna().all():
        return show_any(table.dropna(axis=1, how="all"))
    return [picture(consistency_figure(table)), *show_any(table)]


SECTIONS = [
    Section("overview", "Findings", "", first_screen),
    Section("notes", "Read this with the findings", "", lambda data: [say(note) for note in data.notes], 5),
    Section("each", "Each respondent, in words", "", lambda data: [bullets(findings(data))]),
    Section(
        "exclusions",
        "Exclusions",
        "These sittings are in no result. Participants appear under pseudonyms.",
        lambda data: show_any(data.own.exclusions),
    ),
    Section(
        "consistency",
        "Asked again, and asked another way",
        "`repeated` is how often two replies to one wording of a question agree, and `reworded` how often two replies "
        "to different wordings do. Replies without an answer are `unread`, and are left out. `p` asks whether the "
        "wording changes any answers.",
        _consistency,
    ),
    Section(
        "rates",
        "Comprehension: accuracy and stability",
        "This follows Dentella et al. (2024). *Accuracy* is the share of scored `trials` that were right; a "
        "reply that gives none of the options is wrong, though the `lenient` coding credits a model's open "
        "reply that makes no error. *Stability* is the share of repeated `items` "
        "that got the same answer every time.",
        study1.rates,
    ),
    Section(
        "tests",
        "Comprehension: tests",
        "Go by `p lead`, from the `lead test` that the design calls for: a mixed model among people, and a resampling "
        "test where that would not hold its size. Both allow an effect to vary over items and people. χ² and `p` are "
        "the paper's kind of test, which does not. A difference is `level` minus `other level`, by the lead test, and "
        "`p holm` is corrected for the pairs of its term. Models are fixed: the tests speak of these models, on items "
        "like these. Only for a condition of which each model had one level are they a sample. "
        "`analysis.R` makes every test again.",
        study1.tests,
    ),
    Section("factors", "Comprehension: factors", "Settings are pooled.", study1.factors),
    Section(
        "times",
        "Comprehension: response times",
        "Times are those of scored replies: in milliseconds for an experiment's exports, and otherwise in your file's "
        "unit. A trial that `timed out` is left out of every rate but `accuracy with time outs`, where it is wrong.",
        lambda data: show_any(data.comprehension.response_times),
    ),
    Section(
        "people",
        "Comprehension: among people",
        "A model is compared with people on the items and setting that they share. The interval of the "
        "difference allows for the sampling of items and of people. `percentile` is the share of people whom the "
        "model beats on their own items, with ties as half.",
        study1.among_people,
    ),
    Section(
        "other-models",
        "Comprehension: other models, for reference",
        "These answered the same items. They are not pooled with your models in any test.",
        study1.other_models,
    ),
    Section(
        "glmms",
        "Comprehension: mixed models",
        "The paper's sequence of logistic GLMMs, fitted in lme4 by the strict coding.",
        study1.glmms,
    ),
    Section(
        "replies",
        "Comprehension: the replies",
        "Undecided and refused replies count as wrong. Empty, cut-off and timed-out ones are left out of every rate.",
        study1.replies,
    ),
    Section(
        "probes",
        "Grammaticality probes",
        "The probes of the paper's Figure 1, with each reply beside its target.",
        lambda data: show_any(data.own.probes),
    ),
    Section(
        "sources",
        "Concepts: the data",
        "The tasks are those of Suresh et al. (2023). Unreadable replies are left out, never guessed.",
        study2.sources,
    ),
    Section(
        "coherence",
        "Concepts: coherence",
        "Do a respondent's tasks reveal the same structure? `rho` is the rank correlation between two tasks' "
        "dissimilarities, over the pairs of concepts that both have. Telling categories apart can carry the scope "
        "`all` by itself, so read `within categories` too. The `ceiling` is the rho to expect if two sources this "
        "noisy measured one structure. Intervals allow for the sampling of concepts as well as raters. `p` asks "
        "only whether these concepts show any agreement. In a test between respondents, `p holm` is corrected for the "
        "tests of its kind.",
        study2.coherence,
    ),
    Section(
        "alignment",
        "Concepts: alignment with people",
        "Two fits to the same sparse questions resemble each other whatever was chosen. So for two sources of choices, "
        "`chance` is the rho that dice reach on those questions, and `p` asks for more than that.",
        study2.alignment,
    ),
    Section(
        "same-answers",
        "Concepts: same answers",
        "`same` is the share of same choices on the `questions` that both met. `chance` is the share to expect from "
        "how often each chooses each position.",
        study2.same_answers,
    ),
    Section(
        "reliability",
        "Concepts: reliability",
        "The rho to expect between a source and a repeat of it, from random halves. Noise gives about 0.",
        study2.reliability,
    ),
    Section(
        "structure",
        "Concepts: structure",
        "The folders `dissimilarities`, `embeddings` and `features` beside this page hold these as CSV.",
        study2.structures,
    ),
    Section(
        "choices",
        "Concepts: choices and response bias",
        "Choices are fitted with as many dimensions as predict held-out choices best. Terms for the first option's "
        "`position` and for a `liking` for certain words, both in logits, are added only where they predict better. "
        "Every rho above uses this fit. Choices that it predicts no better than bias alone does have no structure.",
        study2.choices,
    ),
    Section(
        "ratings",
        "Concepts: single ratings",
        "An unbiased respondent rates a pair alike in both orders. Where there are triplets too, an `lmer` predicts "
        "each rating from a shared category and from the pair's own distance in them.",
        study2.single_ratings,
    ),
    Section(
        "procrustes",
        "Concepts: the paper's statistic",
        "Suresh et al. use the squared Procrustes correlation between the rows of distance matrices, here by the "
        "recipe of their Methods. It is given for comparison only: even unrelated sources reach its `floor`, and it "
        "changes with how a rating scale is used.",
        study2.papers_statistic,
    ),
    Section(
        "behind",
        "Beyond the paper: behind accuracy and stability",
        "",
        study1.behind_the_rates,
    ),
    Section(
        "other-choices",
        "Beyond the paper: other codings and random slopes",
        "The same tests under the lenient coding, and with by-item random slopes. Without slopes, a test of "
        "model finds differences too easily.",
        study1.other_choices,
    ),
    Section(
        "power",
        "Beyond the paper: how many items?",
        "The items needed for 80% power to find one model this much less accurate than the people's mean. "
        "These are stored simulations based on the paper's people, in one setting, and were not fitted to "
        "your data.",
        study1.power,
    ),
    Section(
        "provenance",
        "How the data were collected",
        "",
        lambda data: show_any(data.own.provenance.drop_duplicates()),
    ),
]
