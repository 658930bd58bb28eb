"""Vectors: a model's own embedding of each concept's name (Suresh et al., 2023). People have none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from asktwice.data.placeholders import Placeholders, fill
from asktwice.data.responses import VECTORS, Judgements, Responses
from asktwice.errors import InputError
from asktwice.tasks.english.inflection import concept_words
from asktwice.tasks.english.replies import READ
from asktwice.tasks.parts.kinds import Answer
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Reading, Said
from asktwice.tasks.parts.tabulating import by_group, in_order
from asktwice.tasks.task import Asking, Plan, Prompt, Task


class _Vector(Answer):
    """An embedding. There is no text to read, so it always counts as answered."""

    def read(self, said: Said) -> Reading:
        return Reading(READ)


def _prompts(plan: Plan) -> Iterator[Prompt]:
    for concept in list(plan.materials.concepts)[: plan.limit]:
        yield Prompt({"concept": concept}, fill(plan.template, concept_words(concept)))


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    judgements = []
    for group, agent, rows in by_group(replies):
        lengths = rows.set_index("concept")["vector"].map(len)
        if lengths.min() < lengths.max():
            raise InputError(
                f"{group}: the vector of {lengths.idxmin()!r} has {lengths.min()} numbers, and that of "
                f"{lengths.idxmax()!r} has {lengths.max()}. Ask for vectors of one length, in another folder."
            )
        table = pd.DataFrame(np.array(list(rows["vector"])), index=list(rows["concept"]))
        judgements.append(Judgements(group, agent, VECTORS, in_order(table, materials)))
    return Responses(judgements=tuple(judgements))


TASK = Task(
    name=VECTORS,
    takes=("concepts",),
    answer=lambda trial: _Vector(),
    tabulate=_tabulate,
    asking=Asking(
        templates={VECTORS: "{concept}"},
        placeholders=Placeholders([{"concept", "plural"}], {"article"}),
        prompts=_prompts,
        size=lambda plan: plan.kept(len(plan.materials.concepts)),
        embeds=True,
    ),
)
