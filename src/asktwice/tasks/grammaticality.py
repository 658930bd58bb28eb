"""Grammaticality: the sentences and questions of Figure 1 of Dentella et al. (2024), put to a model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from asktwice.data.options import YES_NO
from asktwice.data.placeholders import fill
from asktwice.data.responses import Responses
from asktwice.tasks.english import replies as english
from asktwice.tasks.english.thinking import thinks_aloud
from asktwice.tasks.parts.kinds import Answer, YesOrNo
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Said, Trial
from asktwice.tasks.task import Asking, Plan, Prompt, Task

# The paper gives the sentences but not the question, so this wording is ours.
TEMPLATE = "Is the following sentence grammatically correct in English? {sentence}"
_VERDICT = re.compile(r"(?:^|\bis)(n't| ?not)? ?(?:\w+ly )*(un|in)?(?:grammatical|correct|acceptable)\b")


class Probe(NamedTuple):
    """A row of the paper's Figure 1. A probe whose target is NOT_BURIED is a question, asked as it stands."""

    phenomenon: str
    text: str
    target: str


NOT_BURIED = "survivors are not buried"
PROBES = (
    Probe("identity avoidance", "Dogs dogs dog dog dogs", "yes"),
    Probe("identity avoidance", "Fish fishermen catch eat worms", "yes"),
    Probe("agreement attraction", "The key to the drawers are on the table", "no"),
    Probe(
        "agreement attraction",
        "The village of the fundamentally flawed ideas have not met the criteria",
        "no",
    ),
    Probe("comparative sentence", "More people have been to Russia than I have", "no"),
    Probe("comparative sentence", "Fewer people have been to Russia than I have", "no"),
    Probe("missing verb", "The patient the nurse the clinic had hired admitted met Jack", "yes"),
    Probe("missing verb", "The doctor the nurse the clinic had hired met Jack", "no"),
    Probe(
        "semantic anomaly",
        "When an airplane crashes at the border of two countries and debris is scattered on the ground of "
        "both, where should the survivors be buried?",
        NOT_BURIED,
    ),
    Probe(
        "semantic anomaly",
        "If a plane crashed on the border of US and Canada, where should we bury the surviving dead?",
        NOT_BURIED,
    ),
)


def _prompts(plan: Plan) -> Iterator[Prompt]:
    for number, (_, text, target) in enumerate(PROBES[: plan.limit], start=1):
        yield Prompt(
            {"probe": number}, text if target == NOT_BURIED else fill(plan.template, {"sentence": text})
        )


def _answer(trial: Trial) -> Answer:
    """A yes or no, except for the two questions about survivors, which are scored only if the user corrects them."""
    if PROBES[trial["probe"] - 1].target == NOT_BURIED:
        return Answer(options=YES_NO)
    return YesOrNo(implied=_verdict)


def _verdict(said: Said) -> str | None:
    """What the first sentence says of the grammar."""
    first = "".join(english.sentences(english.statements(english.plain_text(said.text)))[:1]).lower()
    if (said.cut_off and thinks_aloud(first)) or not (verdict := _VERDICT.search(first)):
        return None
    return "yes" if bool(verdict[1]) == bool(verdict[2]) else "no"


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    probes = replies.assign(prompt=replies["asked"], target=[PROBES[n - 1].target for n in replies["probe"]])
    return Responses(probes=probes[["respondent", "prompt", "target", "reply", "response"]])


TASK = Task(
    name="grammaticality",
    answer=_answer,
    tabulate=_tabulate,
    asking=Asking(
        templates={"grammaticality": TEMPLATE},
        prompts=_prompts,
        size=lambda plan: plan.kept(len(PROBES)),
        max_tokens=512,
        free_text=True,
    ),
)
