"""What a task consists of. Runs, browser experiments and users' files know a task only through this record.

Each of the three fills a *table of replies*, which the task's `tabulate` turns into `Responses`. It has a row for
each reply, with these columns:

    respondent, agent, group   who gave it, as in `asktwice.data.responses`
    rater                      a person's pseudonym, or a model's run
    the fields of its trial    such as `anchor`, `option1` and `option2`
    reply                      the raw text, where it is known
    status, value, ...         its `Reading`
    rt                         from a browser, the milliseconds that an answer took
    asked, vector              in a run, the prompt as it was sent and any vector that came back
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from asktwice.data.conditions import PARAPHRASE
from asktwice.data.placeholders import PLACEHOLDER, Placeholders, fill
from asktwice.data.responses import Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.reading import Table
from asktwice.errors import InputError
from asktwice.tasks.parts.kinds import Answer, Button
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Reading, Said, Trial

Settings = dict[str, Any]  # How a run asks one task, as its manifest records it.


class Prompt(NamedTuple):
    """One thing to ask a model. `trial` names it within its task, paraphrase and repetition included."""

    trial: Trial
    text: str
    chat: int | None = None  # None is a fresh context.
    stand_in: str = (
        ""  # The text with the id of a paper's item in place of its words, which are never stored.
    )
    answers: tuple[str, ...] = ()  # The item's options, which `trial` alone does not tell.


class Plan(NamedTuple):
    """All that a model's prompts depend on. It comes from the manifest, so a resumed run plans the same ones."""

    settings: Settings
    materials: Materials
    seed: int
    limit: int | None  # Keep only this many stimuli, and ask each of them in full.

    @property
    def template(self) -> str:
        """The template of a task that has only one."""
        (text,) = self.settings["templates"].values()
        return text

    def kept(self, stimuli: int) -> int:
        """How many of so many stimuli the limit keeps."""
        return min(stimuli, self.limit or stimuli)

    def prompts(self, trial: Trial, words: Mapping[str, str]) -> Iterator[Prompt]:
        """A trial in each of its wordings, as often as the run repeats it."""
        times = self.settings.get("repetitions")
        for name, template in (self.settings.get("paraphrases") or {"": self.template}).items():
            for repetition in range(1, times + 1) if times else [0]:
                own = {
                    key: value for key, value in {PARAPHRASE: name, "repetition": repetition}.items() if value
                }
                yield Prompt({**trial, **own}, fill(template, words))


@dataclass(frozen=True, kw_only=True)
class Asking:
    """How a model is asked."""

    templates: Mapping[str, str]  # By the name under which a user can replace them.
    prompts: Callable[[Plan], Iterable[Prompt]]  # In the order of asking.
    # The number of prompts per wording and repetition, computed without making them. It may be too high but never too
    # low. It ignores `limit` if `prompts` draws the whole design before applying the limit.
    size: Callable[[Plan], int]
    placeholders: Placeholders | None = None  # None requires exactly those of the template being replaced.
    temperature: float = 0.0
    max_tokens: int = 32
    free_text: bool = False  # It needs written replies, so it has no forced choice.
    embeds: bool = False  # It asks for a vector and not for a reply.
    in_all: bool = True  # Whether the group of tasks called "all" includes it.
    repetitions: int = 1  # How often it asks each trial, unless told.
    repeated_by: str = "repetition"  # The field of a trial that numbers the repetitions of one prompt.
    ending: str = ""  # Text added to every paraphrase, such as the request for a chain of thought.
    # From the task's settings to the placeholders that a paraphrase may use. None means those of the template.
    rewording: Callable[[Settings], Placeholders] | None = None
    # From the run's options and materials to this task's own entries in the manifest. `options["begun"]` has the stored
    # entries if the task already has replies.
    settings: Callable[[Mapping[str, Any], Materials], Settings] = lambda options, materials: {}
    # Those entries in words, for the table of how a run was made.
    described: Callable[[Settings], Iterable[str]] = lambda settings: ()
    # Caveats for the report, from the respondent's name and those entries.
    notes: Callable[[str, Settings], Iterable[str]] = lambda name, settings: ()

    def rule(self, template: str) -> Placeholders:
        """The placeholders that a user's replacement for the template of this name must and may use."""
        return self.placeholders or Placeholders(
            [{one} for one in PLACEHOLDER.findall(self.templates[template])]
        )


@dataclass(frozen=True, kw_only=True)
class Screen:
    """What a person sees on each trial, as plain text with {placeholders} for the export's columns."""

    instructions: tuple[str, ...]  # Shown once, before the first trial.
    hint: str = ""  # A small line at the top.
    stimulus: str = ""
    style: str = "word"  # Or "word fixed-height" for text of varying length, or "question" for a passage.
    buttons: tuple[Button, ...] = ()
    button_style: str = "keys"  # Or "scale".
    lines: int = 0  # Boxes to type in, in place of buttons.


@dataclass(frozen=True, kw_only=True)
class Browser:
    """How people are asked."""

    columns: Mapping[str, str]  # The export's columns that a trial must fill, and the field that each one is.
    screen: Callable[[Mapping[str, Any], str], Screen]  # From the wording and the setting.
    placeholders: Mapping[str, Placeholders]  # Of the entries of wording.toml that are shown on a trial.
    seconds_per_trial: float
    typed: bool = False  # Replies are typed. Otherwise each is one of its answer's options.
    # Reads the items from a user's table, or the paper's for None. A task about concepts has none.
    items: Callable[[Table | None], pd.DataFrame] = lambda source: pd.DataFrame()
    checked: bool = False  # Its trials have right answers, so sittings include attention checks.
    settings: tuple[str, ...] = ()  # Each person is given one of these.
    # The columns that hold concepts, grouped. Concepts in one group are shown in random order, and swapping them does
    # not make a different trial.
    groups: tuple[tuple[str, ...], ...] = ()
    usual_trials: int = 0  # The default number of trials in a sitting, for a task about concepts.
    drawn: bool = False  # Each person gets a fresh sample, and not one of the lists that cover every trial.

    @property
    def fastest_seconds(self) -> float:
        """An answer in less time than this was probably given without reading."""
        return max(0.8, round(self.seconds_per_trial / 8, 1))

    @property
    def concept_columns(self) -> list[str]:
        """The export's columns that name a concept."""
        return [column for group in self.groups for column in group]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """One way in which a user's table can hold a task, with a row for each reply."""

    summary: str  # Its columns, for the message about a table that fits no layout.
    # The required roles. Each inner tuple lists alternatives, of which one must have a column.
    needs: tuple[tuple[str, ...], ...] = ()
    # Whether a table is of this kind. It may be true despite a missing column, which `read` then reports.
    fits: Callable[[Columns], bool]
    read: Callable[[Columns, pd.DataFrame], Responses]  # From the table, and from who gave each row.
    specificity: int  # Where several layouts fit, the highest is taken.
    file_words: str = ""  # Words such as "ratings" to strip from a file's name to get the respondent's name.
    # Roles that only this layout has, each with its usual column names.
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Whether it is about concepts, where a factor of the participants splits them into groups.
    of_concepts: bool = True


@dataclass(frozen=True, kw_only=True)
class Task:
    """One experiment, from its materials to its table."""

    name: str
    answer: Callable[[Trial], Answer]  # The kind of answer that a trial asks for.
    tabulate: Callable[[pd.DataFrame, Materials], Responses]
    asking: Asking
    browser: Browser | None = None
    layouts: tuple[Layout, ...] = ()
    # The arguments that apply to this task. "items", "concepts" and "features_from" also give it those materials.
    takes: tuple[str, ...] = ()
    fewest_concepts: int = 1
    lists_features: bool = False  # Whether its replies supply the features that verification asks about.
    alias: str = ""  # A second name, which may cover several tasks, as "features" does.

    def read(self, trial: Trial, said: Said) -> Reading:
        """What a reply to a trial says."""
        return self.answer(trial).read(said)

    def check_concepts(self, concepts: Mapping[str, str]) -> None:
        """Refuse concepts that are too few for one trial."""
        if "concepts" in self.takes and len(concepts) < self.fewest_concepts:
            raise InputError(
                f"The {self.name} task needs at least {self.fewest_concepts} concepts, and has {len(concepts)}."
            )
