"""The tables that people and models both end in. Everything after these tables is shared.

Study 1 is one table of trials, a row per reply:

    respondent   a model's name or a person's id
    agent        PEOPLE or MODEL
    group        the sample that a person belongs to, or a model's own name; with its levels of any conditions
    setting      OPEN, ONE_WORD, or UNSPECIFIED where a file has none (other labels are kept)
    item         the item's id within its own set of materials
    fingerprint  a hash of the item's text and answer, "" where the text is unknown; items from
                 different places are the same item only if this matches
    repetition   1, 2, 3, ...
    answer       the key: one of the item's options, or "" where only a ready accuracy is known
    reply        the raw text, "" where unknown
    response     one of the options, one of NO_ANSWER or MISSING, or "" where only a ready accuracy is known
    accuracy     1.0 or 0.0 by the strict coding; NaN for a MISSING response
    lenient      the same by the lenient coding

Further columns follow where there are any: `options` (see `asktwice.data.options`), the conditions (see
`asktwice.data.conditions`), the response time `rt`, and whatever else a user's table holds.
Study 2 is a list of `Judgements`, one for each respondent and task.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

PEOPLE, MODEL = "people", "model"
OPEN, ONE_WORD, UNSPECIFIED = "open-length", "one-word", "unspecified"
NO_ANSWER = ("undecided", "refused", "other")  # Wrong by the strict coding. "other" is a person's reply.
TIMED_OUT = "timed out"
MISSING = ("cut off", "empty", TIMED_OUT)  # Left out of every rate.
RT = "rt"  # Milliseconds in an experiment's exports. A user's file keeps its own unit.
REPETITIONS = 3
TRIAL_COLUMNS = [
    "respondent", "agent", "group", "setting", "item", "fingerprint",
    "repetition", "answer", "reply", "response", "accuracy", "lenient",
]  # fmt: skip

FEATURES, TRIPLETS, RATINGS, VECTORS = "features", "triplets", "ratings", "vectors"
LISTED, CHAIN_OF_THOUGHT = "listed", "chain of thought"
SCALE = {
    1: "extremely dissimilar",
    2: "very dissimilar",
    3: "likely dissimilar",
    4: "neutral",
    5: "likely similar",
    6: "very similar",
    7: "extremely similar",
}
# In a choice, each option stands for a pair of concepts, and choosing it says that its pair is the closest.
Options = Mapping[str, tuple[str, str]]  # Each option's column, in order, and the two columns of its pair.
TRIPLET_OPTIONS: Options = {"option1": ("anchor", "option1"), "option2": ("anchor", "option2")}


@dataclass(frozen=True, eq=False)
class Judgements:
    """What one model, or one group of people, gave on one task of Study 2.

    `table` depends on the task's `kind`:

        TRIPLETS   `rater`, three columns of concepts, and `choice`: the concept chosen, or missing where
                   unreadable. The task "triplets" has `anchor`, `option1` and `option2`; another names its
                   columns in `options`
        RATINGS    `rater`, `concept1`, `concept2`, and `rating`: 1 to 7, or NaN where unreadable
        FEATURES   concepts (index) x features; above 0 means "has it", NaN unreadable
        VECTORS    concepts (index) x dimensions

    `rater` is a person's id or a model's run. Triplets and ratings may also have `reply` (the raw text),
    `status` (why it was unreadable) and `ordered` (False where the order shown is unknown).
    """

    respondent: str
    agent: str
    task: str
    table: pd.DataFrame
    variant: str = ""  # "", LISTED (features before verification) or CHAIN_OF_THOUGHT
    options: Options | None = None  # Set for every choice among concepts.
    # Behind a matrix of features, each reply's `rater` and `concept`, and any `feature` with its `value`.
    replies: pd.DataFrame | None = None
    # The columns of a matrix of listed features that may be private, such as a phrase kept as it was typed.
    private: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.task == TRIPLETS and self.options is None:
            object.__setattr__(self, "options", TRIPLET_OPTIONS)

    @property
    def kind(self) -> str:
        """How it is analysed: as FEATURES, RATINGS, VECTORS, or as TRIPLETS for any choice among three concepts."""
        return TRIPLETS if self.options else self.task

    @property
    def concept_columns(self) -> list[str]:
        """The columns that name the concepts shown. A matrix has none, as its concepts are its index."""
        if self.options:
            return sorted({column for pair in self.options.values() for column in pair})
        return ["concept1", "concept2"] if self.task == RATINGS else []

    @property
    def method(self) -> str:
        """The task with its variant, such as "triplets (chain of thought)"."""
        return f"{self.task} ({self.variant})" if self.variant else self.task

    @property
    def label(self) -> str:
        """The respondent and the method, such as "davinci-002: triplets"."""
        return f"{self.respondent}: {self.method}"


@dataclass(frozen=True, eq=False)
class Responses:
    """Everything read from a run, a file or a folder of exports."""

    trials: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=TRIAL_COLUMNS))
    judgements: tuple[Judgements, ...] = ()
    items: pd.DataFrame = field(default_factory=pd.DataFrame)  # fingerprint, answer, any prompt and factors
    categories: dict[str, str] = field(default_factory=dict)  # concept -> category
    probes: pd.DataFrame = field(default_factory=pd.DataFrame)  # respondent, prompt, target, reply, response
    exclusions: pd.DataFrame = field(default_factory=pd.DataFrame)  # respondent, task, reason
    provenance: pd.DataFrame = field(default_factory=pd.DataFrame)  # respondent, property, value
    notes: tuple[str, ...] = ()  # Sentences that a reader of the results must see.
    conditions: tuple[str, ...] = ()  # The columns of `trials` that are conditions.


def gives_an_option(trials: pd.DataFrame) -> pd.Series:
    """Whether each trial's `response` is one of its item's options."""
    return ~trials["response"].isin([*NO_ANSWER, *MISSING, ""])


def combine(parts: Iterable[Responses]) -> Responses:
    """Stack several sets of responses."""
    parts = list(parts)

    def stacked(name: str) -> pd.DataFrame:
        tables = [table for part in parts if len(table := getattr(part, name))]
        return pd.concat(tables, ignore_index=True) if tables else getattr(Responses(), name)

    items = stacked("items")
    return Responses(
        trials=stacked("trials"),
        judgements=tuple(one for part in parts for one in part.judgements),
        items=items.groupby("fingerprint", as_index=False, sort=False).first() if len(items) else items,
        categories={concept: kind for part in parts for concept, kind in part.categories.items()},
        probes=stacked("probes"),
        exclusions=stacked("exclusions"),
        provenance=stacked("provenance"),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        conditions=tuple(dict.fromkeys(name for part in parts for name in part.conditions)),
    )
