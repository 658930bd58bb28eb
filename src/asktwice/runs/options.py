"""The options of a run, checked, and the settings that each task takes from them."""

from collections.abc import Iterable, Mapping
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from asktwice.data.arguments import Count, Source
from asktwice.data.conditions import PARAPHRASE, RESERVED
from asktwice.errors import InputError, option
from asktwice.runs.respondent import Natural, Positive, RespondentOptions, Text
from asktwice.runs.store import FUNCTION, LOCAL, SERVER
from asktwice.tasks.parts.materials import leuven_names
from asktwice.tasks.registry import LISTER, TASKS, TEMPLATES
from asktwice.tasks.task import Settings, Task

EVERY_TASK = "all"
SAMPLING = 0.7  # The temperature of a task whose trials are repeated.


class Options(RespondentOptions):
    """The arguments of `asking.run`, which documents them."""

    only_for: ClassVar[dict[str, tuple[object, tuple[str, ...]]]] = RespondentOptions.only_for | {
        "forced_choice": (False, (LOCAL, SERVER)),
        "chat_length": (1, (LOCAL, SERVER)),
        "system": (None, (LOCAL, SERVER)),
        "examples": (None, (LOCAL, SERVER)),
    }

    tasks: str | list[str] = Field(description="the name of a task, or a list of them")
    forced_choice: bool
    seed: Natural
    items: Source
    concepts: Source
    prompts: Mapping[str, str] | None
    conditions: Mapping[Text, Text] | None = Field(description="names and their levels, as text")
    system: Text | None = Field(description="some text")
    examples: Source
    paraphrases: Source
    repetitions: Count
    settings: str | list[str] | None = Field(description="the name of a setting, or a list of them")
    chat_length: Positive
    triplets: Count | Literal["people"] = Field(description="a whole number above 0, or people")
    both_orders: bool
    features_from: Source
    top_features: Count
    limit: Count
    max_requests: Count

    @property
    def levels(self) -> dict[str, str]:
        """The conditions, without stray spaces."""
        return {
            " ".join(name.split()): " ".join(level.split()) for name, level in (self.conditions or {}).items()
        }

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        self._check_tasks()
        names = [name.casefold() for name in self.levels]
        if taken := [name for name in names if name in RESERVED]:
            raise InputError(
                f"{option('conditions')} cannot be called {taken[0]!r}, which is a column of the trials. "
                "Give it another name."
            )
        if len(set(names)) < len(self.conditions or {}):
            raise InputError(f"{option('conditions')} has one name in two spellings. Keep one of them.")
        for name, template in (self.prompts or {}).items():
            _check_template(name, template)
        if self.gives("paraphrases"):
            reworded = [task.name for task in self.chosen_tasks() if "paraphrases" in task.takes]
            for argument, clash in (
                ("conditions", {PARAPHRASE} & set(names)),
                ("prompts", {*reworded} & {*(self.prompts or ())}),
            ):
                if clash:
                    raise InputError(
                        f"{option('paraphrases')} sets {min(clash)!r} itself. Leave that out of {option(argument)}."
                    )
        return self

    def _check_tasks(self) -> None:
        chosen = self.chosen_tasks()
        taken = {name for task in chosen for name in task.takes}
        for name in dict.fromkeys(name for task in TASKS.values() for name in task.takes):
            if name not in taken and self.gives(name):
                users = ", ".join(task.name for task in TASKS.values() if name in task.takes)
                raise InputError(
                    f"{option(name)} has no effect on these tasks. Give {option('tasks')} any of {users}."
                )
        if self.forced_choice and (free := [task for task in chosen if task.asking.free_text]):
            raise InputError(
                f"{free[0].name} needs written replies, so it has no forced choice. Run it in another folder"
                + (f", and give that as {option('features_from')}." if free[0].lists_features else ".")
            )

    def gives(self, name: str) -> bool:
        """Whether an option was given a value."""
        value = getattr(self, name)
        return value is not None and value is not False

    def chosen_tasks(self) -> list[Task]:
        """The tasks to ask, in order, with "all" and "features" expanded."""
        needed = [task for task in TASKS.values() if not (self._borrows_features and task is LISTER)]
        groups = {
            task.alias: [one for one in needed if one.alias == task.alias] for task in needed if task.alias
        }
        groups[EVERY_TASK] = [task for task in needed if task.asking.in_all and self._can_ask(task)]
        chosen: set[str] = set()
        for name in _names(self.tasks):
            if name not in TASKS and name not in groups:
                raise InputError(f"There is no task {name!r}. Choose from {', '.join([*TASKS, *groups])}.")
            chosen.update([name] if name in TASKS else (task.name for task in groups[name]))
        return [task for task in TASKS.values() if task.name in chosen]

    @property
    def _borrows_features(self) -> bool:
        return self.gives("features_from") or bool(leuven_names(self.concepts))

    def _can_ask(self, task: Task) -> bool:
        needs_lists = "features_from" in task.takes and not self._borrows_features
        return not (self.forced_choice and (task.asking.free_text or needs_lists))

    def task_settings(self, task: Task) -> Settings:
        """How a task is asked, as the manifest records it."""
        asking = task.asking
        templates = {name: (self.prompts or {}).get(name, text) for name, text in asking.templates.items()}
        if asking.embeds:
            return {"templates": templates}
        settings: Settings = {"temperature": None, "max_tokens": None, "templates": templates}
        usual = asking.temperature
        if "repetitions" in task.takes:
            times = None if self.repetitions == asking.repetitions else self.repetitions
            settings |= {"repetitions": times, "paraphrases": None}
            usual = SAMPLING if times else usual  # At 0, every repetition would be the same.
        if self.backend != FUNCTION:
            settings["temperature"] = usual if self.temperature == "default" else self.temperature
            settings["max_tokens"] = self.max_tokens or (1 if self.forced_choice else asking.max_tokens)
        return settings


def _names(tasks: str | Iterable[str]) -> list[str]:
    return [name.strip().lower() for name in (tasks.split(",") if isinstance(tasks, str) else tasks)] or [""]


def _check_template(name: str, template: str) -> None:
    if name not in TEMPLATES:
        raise InputError(f"There is no prompt {name!r}. Choose from {', '.join(TEMPLATES)}.")
    asking = next(task.asking for task in TASKS.values() if name in task.asking.templates)
    asking.rule(name).check(f"The {name} prompt", template)
