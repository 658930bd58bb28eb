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

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from asktwice.data.placeholders import Placeholders
from asktwice.data.responses import Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.errors import InputError
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Reading, Said, Trial

Settings = dict[str, Any]  # How a run asks one task, as its manifest records it.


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


class Prompt(NamedTuple):
    """One thing to ask a model. `trial` names it within its task, repetition included."""

    trial: Trial
    text: str
    chat: int | None = None  # None is a fresh context.
    quotable: bool = True  # The paper's items are stored by id, never by text.
    answers: tuple[str, ...] = ()  # Its options, where they are its item's and so not known from `trial`.


@dataclass(frozen=True, kw_only=True)
class Asking:
    """How a model is asked."""

    templates: Mapping[str, str]  # By the name under which a user can replace them.
    prompts: Callable[[Plan], Iterable[Prompt]]  # In the order of asking.
    placeholders: Placeholders | None = None  # None requires exactly those of the template being replaced.
    temperature: float = 0.0
    max_tokens: int = 32
    free_text: bool = False  # It needs written replies, so it has no forced choice.
    embeds: bool = False  # It asks for a vector and not for a reply.
    in_all: bool = True  # Whether the group of tasks called "all" includes it.
    repeated_by: str = ""  # The field of a trial that numbers the repetitions of one prompt.
    # Its own entries in the manifest, from the run's options and materials.
    settings: Callable[[Mapping[str, Any], Materials], Settings] = lambda options, materials: {}
    # Those entries in words, for the table of how a run was made.
    described: Callable[[Settings], Iterable[str]] = lambda settings: ()
    # What a reader of the results must be told about them, given the respondent's name.
    notes: Callable[[str, Settings], Iterable[str]] = lambda name, settings: ()


@dataclass(frozen=True)
class Button:
    """A button of a browser trial. `reply` and `label` may hold {placeholders}."""

    reply: str
    label: str
    key: str  # As a browser names it, such as "ArrowLeft".
    key_label: str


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
    typed: bool = False  # Replies are typed. Otherwise each is one of the task's `answers`.
    settings: tuple[str, ...] = ()  # Each person is given one of these.
    # The columns that hold concepts. Within a group their order is random and does not make another trial.
    groups: tuple[tuple[str, ...], ...] = ()
    usual_trials: int = 0  # In a sitting about concepts.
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
    fits: Callable[[Columns], bool]  # It may be true although a column is lacking, which `read` then names.
    read: Callable[[Columns, pd.DataFrame], Responses]  # From the table, and from who gave each row.
    specificity: int  # Where several layouts fit, the highest is taken.
    file_words: str = ""  # A pattern for the words in a file's name that mean this, and not who answered.
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Its own, with their usual names.


@dataclass(frozen=True, kw_only=True)
class Task:
    """One experiment, from its materials to its table."""

    name: str
    read: Callable[[Trial, Said], Reading]
    tabulate: Callable[[pd.DataFrame, Materials], Responses]
    asking: Asking
    browser: Browser | None = None
    layouts: tuple[Layout, ...] = ()
    # The answers that a trial allows, which are the options of a forced choice and of a correction.
    answers: Callable[[Trial], tuple[str, ...]] = lambda trial: ()
    # The arguments that apply to it. "items", "concepts" and "features_from" bring it those materials.
    takes: tuple[str, ...] = ()
    fewest_concepts: int = 1
    lists_features: bool = False  # Its replies are the features that a task which takes features asks about.
    alias: str = ""  # Another name, which tasks that belong together can share.

    def check_concepts(self, concepts: Mapping[str, str]) -> None:
        """Refuse concepts that are too few for one trial."""
        if "concepts" in self.takes and len(concepts) < self.fewest_concepts:
            raise InputError(
                f"The {self.name} task needs at least {self.fewest_concepts} concepts, and has {len(concepts)}."
            )
