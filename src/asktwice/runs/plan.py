"""The requests of a task, worked out from the manifest alone, so that a resumed run plans the same ones."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from asktwice.errors import InputError, option
from asktwice.respondents.exchange import Request
from asktwice.runs import store
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.registry import TASKS
from asktwice.tasks.task import Plan, Prompt, Task

MOST_REQUESTS = 5_000_000  # A run is planned and scored in memory.


@dataclass(frozen=True)
class Question:
    """One planned request."""

    task: Task
    prompt: Prompt

    @cached_property
    def id(self) -> str:
        """The key of its reply."""
        return store.reply_id(self.task.name, self.prompt.trial)

    def request(self, manifest: Manifest, history: Sequence[tuple[str, str]] = ()) -> Request:
        """The question as a respondent takes it. Each one has a random stream of its own."""
        if self.task.asking.embeds:
            return Request(self.prompt.text, embed=True)
        settings = manifest["tasks"][self.task.name]
        seed = int.from_bytes(hashlib.sha256(f"{manifest['seed']} {self.id}".encode()).digest()[:8])
        answers = self.prompt.answers or self.task.answer(self.prompt.trial).options
        options = answers if manifest["mode"] == store.FORCED_CHOICE else ()
        max_tokens, temperature = settings["max_tokens"], settings["temperature"]
        system, examples = manifest.get("system"), tuple(map(tuple, manifest.get("examples") or ()))
        return Request(
            self.prompt.text,
            max_tokens,
            temperature,
            seed,
            tuple(history),
            options,
            system=system,
            examples=examples,
        )


def questions(manifest: Manifest, task: Task, materials: Materials, limit: int | None) -> list[Question]:
    """A task's questions in the order of asking. `limit` keeps that many stimuli, each asked in full."""
    return [Question(task, prompt) for prompt in task.asking.prompts(_plan(manifest, task, materials, limit))]


def _plan(manifest: Manifest, task: Task, materials: Materials, limit: int | None) -> Plan:
    return Plan(manifest["tasks"][task.name], materials, manifest["seed"], limit)


def size(manifest: Manifest, task: Task, materials: Materials, limit: int | None) -> int:
    """The number of a task's questions, worked out without making them. It is never too low."""
    plan = _plan(manifest, task, materials, limit)
    times: int = plan.settings.get("repetitions") or task.asking.repetitions
    return task.asking.size(plan) * times * len(plan.settings.get("paraphrases") or [""])


def is_finished(manifest: Manifest, task: Task, materials: Materials, records: dict[str, Record]) -> bool:
    """Whether a task has a reply to every question, so that it need not be planned again.

    Counting is enough, because the settings cannot change after the first reply. The exception is a task that depends
    on the run's features.csv, which the user may have edited.
    """
    planned = manifest["planned"].get(task.name)
    if planned is None or materials.listed is not None:
        return False
    return bool(planned == size(manifest, task, materials, None) == len(store.answered(records, task.name)))


def check_size(manifest: Manifest, chosen: Mapping[str, Materials], limit: int | None) -> None:
    """Refuse tasks whose requests together exceed MOST_REQUESTS. A task that the run has planned before is exempt."""
    sizes = {}
    for name, materials in chosen.items():
        # Count at least one feature, as listing may not have run yet.
        at_least = replace(materials, features=materials.features or [""])
        count, before = size(manifest, TASKS[name], at_least, limit), manifest["planned"].get(name)
        if before is None or not (limit or count <= before):
            sizes[name] = count
    if (total := sum(sizes.values())) > MOST_REQUESTS:
        largest = max(sizes, key=sizes.__getitem__)
        levers = ", ".join(map(option, TASKS[largest].takes))
        raise InputError(
            f"The design has {total:,} requests, and a run may have {MOST_REQUESTS:,}. Make {largest} smaller "
            f"({levers}), or divide the work among several runs."
        )


def check_prompts(manifest: Manifest, task: Task, materials: Materials, limit: int | None) -> None:
    """Raise whatever planning a task would raise, as for a missing source, by making its first prompt."""
    next(iter(task.asking.prompts(_plan(manifest, task, materials, limit))), None)
