"""The requests of a task, worked out from the manifest alone, so that a resumed run plans the same ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from asktwice.respondents.exchange import Request
from asktwice.runs import store
from asktwice.runs.store import Manifest
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.task import Plan, Prompt, Task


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
    plan = Plan(manifest["tasks"][task.name], materials, manifest["seed"], limit)
    return [Question(task, prompt) for prompt in task.asking.prompts(plan)]
