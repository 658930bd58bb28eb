"""The options of a run, checked, and the settings that each task takes from them."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from asktwice.data.arguments import Arguments, Count, Source
from asktwice.data.conditions import RESERVED
from asktwice.data.placeholders import PLACEHOLDER, Placeholders
from asktwice.errors import InputError, option
from asktwice.runs.store import FUNCTION, LOCAL, SERVER
from asktwice.tasks.parts.materials import leuven_names
from asktwice.tasks.registry import LISTER, TASKS, TEMPLATES
from asktwice.tasks.task import Settings, Task

DTYPES = ("float32", "bfloat16", "float16")
EVERY_TASK = "all"

_OWN_FIELDS = (
    "model",
    "messages",
    "input",
    "temperature",
    "max_tokens",
    "max_completion_tokens",
    "stream",
    "n",
)
# The options that only some respondents can follow: the value that asks nothing, and who can follow another.
_ONLY_FOR: dict[str, tuple[object, tuple[str, ...]]] = {
    "base_url": (None, (SERVER,)),
    "extra": (None, (SERVER,)),
    "revision": (None, (LOCAL,)),
    "dtype": ("float32", (LOCAL,)),
    "temperature": ("default", (LOCAL, SERVER)),
    "max_tokens": (None, (LOCAL, SERVER)),
    "forced_choice": (False, (LOCAL, SERVER)),
    "chat_length": (1, (LOCAL, SERVER)),
    "system": (None, (LOCAL, SERVER)),
    "examples": (None, (LOCAL, SERVER)),
    "template_args": (None, (LOCAL, SERVER)),
    "completions": (False, (SERVER,)),
}
_RESPONDENTS = {LOCAL: "a local model", SERVER: "a server", FUNCTION: "a function"}
_Text = Annotated[str, Field(pattern=r"\S")]
_Natural = Annotated[int, Field(ge=0, description="a whole number, 0 or more")]
_Temperature = Annotated[int | float, Field(ge=0, allow_inf_nan=False)]


class Options(Arguments):
    """The arguments of `asking.run`, which documents them."""

    model: Callable[[str], Any] | _Text = Field(
        description="a name, a folder, a server's model id or a function"
    )
    tasks: str | list[str] = Field(description="the name of a task, or a list of them")
    name: _Text | None = Field(description="some text")
    base_url: str | None = Field(pattern=r"^https?://[^/\s]+\S*$", description="like http://HOST/v1")
    revision: str | None
    dtype: str = Field(pattern=f"^({'|'.join(DTYPES)})$", description="one of " + ", ".join(DTYPES))
    forced_choice: bool
    seed: _Natural
    temperature: _Temperature | Literal["default"] | None = Field(description="a number, 0 or more, or none")
    max_tokens: Count
    extra: Mapping[str, Any] | None = Field(description="a JSON object")
    items: Source
    concepts: Source
    prompts: Mapping[str, str] | None
    conditions: Mapping[_Text, _Text] | None = Field(description="names and their levels, as text")
    system: _Text | None = Field(description="some text")
    examples: Source
    template_args: Mapping[str, Any] | None = Field(description="a JSON object")
    completions: bool
    repetitions: Count
    settings: str | list[str] | None = Field(description="the name of a setting, or a list of them")
    chat_length: Annotated[int, Field(gt=0, description="a whole number above 0")]
    triplets: Count | Literal["people"] = Field(description="a whole number above 0, or people")
    both_orders: bool
    features_from: Source
    top_features: Count
    limit: Count
    max_requests: Count
    batch_size: Annotated[int, Field(gt=0, description="a whole number above 0")]
    concurrency: Annotated[int, Field(gt=0, description="a whole number above 0")]
    timeout: float = Field(gt=0, allow_inf_nan=False, description="a number of seconds above 0")
    retries: _Natural

    @property
    def backend(self) -> str:
        """The kind of respondent."""
        return FUNCTION if callable(self.model) else SERVER if self.base_url else LOCAL

    @property
    def model_name(self) -> str:
        """What the manifest calls the model. A function is known by the run's name, or else by its own."""
        if isinstance(self.model, str):
            return self.model
        return self.name or getattr(self.model, "__name__", type(self.model).__name__).strip("<>")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        self._check_respondent()
        self._check_tasks()
        if taken := [name for name in self.conditions or {} if name.lower() in RESERVED]:
            raise InputError(
                f"{option('conditions')} cannot be called {taken[0]!r}, which is a column of the trials."
            )
        for name, template in (self.prompts or {}).items():
            _check_template(name, template)
        return self

    def _check_respondent(self) -> None:
        if self.backend == LOCAL and (self.extra or self.temperature is None):
            raise InputError(
                f"{option('extra')} and {option('temperature', None)} are for a server. Give {option('base_url')} too."
            )
        for name, (nothing, backends) in _ONLY_FOR.items():
            value = getattr(self, name)
            given = isinstance(value, pd.DataFrame) or value not in (nothing, {}, "")
            if given and self.backend not in backends:
                raise InputError(
                    f"{option(name)} is for {' or '.join(_RESPONDENTS[one] for one in backends)}. Leave it out "
                    f"with {_RESPONDENTS[self.backend]}."
                )
        for name, example in (
            ("extra", '"reasoning_effort": "low"'),
            ("template_args", '"enable_thinking": false'),
        ):
            try:
                json.dumps(dict(getattr(self, name) or {}))
            except (TypeError, ValueError):
                raise InputError(f"{option(name)} must be a JSON object, such as {{{example}}}.") from None
        if self.completions and self.template_args:
            raise InputError(
                f"{option('completions')} uses no chat template. Leave out {option('template_args')}."
            )
        if own := [field for field in self.extra or {} if field in _OWN_FIELDS]:
            raise InputError(
                f"{option('extra')} cannot set {own[0]!r}, which asktwice controls. Use {option('temperature')} or "
                f"{option('max_tokens')} for those settings."
            )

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
        """The tasks to ask, in order, with the names of groups spelt out."""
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
        if self.backend == FUNCTION:
            return {"temperature": None, "max_tokens": None, "templates": templates}
        return {
            "temperature": asking.temperature if self.temperature == "default" else self.temperature,
            "max_tokens": self.max_tokens or (1 if self.forced_choice else asking.max_tokens),
            "templates": templates,
        }


def _names(tasks: str | Iterable[str]) -> list[str]:
    return [name.strip().lower() for name in (tasks.split(",") if isinstance(tasks, str) else tasks)] or [""]


def _check_template(name: str, template: str) -> None:
    if name not in TEMPLATES:
        raise InputError(f"There is no prompt {name!r}. Choose from {', '.join(TEMPLATES)}.")
    asking = next(task.asking for task in TASKS.values() if name in task.asking.templates)
    usual = Placeholders([{one} for one in PLACEHOLDER.findall(TEMPLATES[name])])
    (asking.placeholders or usual).check(f"The {name} prompt", template)
