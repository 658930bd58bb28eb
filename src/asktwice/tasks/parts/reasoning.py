"""The chain-of-thought form of a task, as Suresh et al. (2023) asked it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from asktwice.data.responses import CHAIN_OF_THOUGHT, Responses
from asktwice.tasks.parts.kinds import Answer
from asktwice.tasks.task import Task

_STEP_BY_STEP = " End your answer with, 'The answer is '. Let's think step by step. "


def step_by_step(task: Task, answer: Callable[..., Answer], tabulate: Callable[..., Responses]) -> Task:
    """The task NAME-cot, for models only. `answer` takes `reasoned`, and `tabulate` takes `variant`."""
    name = f"{task.name}-cot"
    templates = {name: task.asking.templates[task.name] + _STEP_BY_STEP}
    return replace(
        task,
        name=name,
        answer=partial(answer, reasoned=True),
        tabulate=partial(tabulate, variant=CHAIN_OF_THOUGHT),
        asking=replace(
            task.asking, templates=templates, ending=_STEP_BY_STEP, max_tokens=512, free_text=True
        ),
        browser=None,
        layouts=(),
    )
