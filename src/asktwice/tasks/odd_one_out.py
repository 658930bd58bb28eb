"""Odd-one-out: which of three concepts is least like the other two, as in THINGS (Hebart et al., 2020).

The prompt and the instructions are ours. Choosing a concept says that the other two are the closest pair.
"""

import math
import random
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from asktwice.data.placeholders import Placeholders
from asktwice.data.responses import Options, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.judgement_rows import checked_replies, choices, different_concepts, refuse_codes
from asktwice.tasks.parts.answer_keys import truth_of
from asktwice.tasks.parts.kinds import OneOf
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import with_readings
from asktwice.tasks.parts.tabulating import row_by_row
from asktwice.tasks.task import Asking, Browser, Layout, Plan, Prompt, Screen, Settings, Task

NAME = "odd-one-out"
TEMPLATE = (
    "Answer using only one word - {concept1}, {concept2} or {concept3}. "
    "Which is the odd one out, the least similar in meaning to the other two?"
)
PER_CONCEPT = 100
OPTIONS: Options = {
    "concept1": ("concept2", "concept3"),
    "concept2": ("concept1", "concept3"),
    "concept3": ("concept1", "concept2"),
}
_SHOWN = tuple(OPTIONS)
_ODD_ONE_LAST = ("concept1", "concept2", "odd_one_out")
_ODD = (
    r"odd(?:[ -]one)?(?:[ -]out)?|outlier|least (?:similar|related|like)|most (?:different|dissimilar)|"
    r"stands out|do(?:es)?(?: not|n't) (?:belong|fit)"
)


def _settings(options: Mapping[str, Any], materials: Materials) -> Settings:
    if options["triplets"] == "people":
        raise InputError(f"The paper's people did not do {NAME}. Give {option('triplets')} a number.")
    return {"triplets": options["triplets"] or PER_CONCEPT * len(materials.concepts)}


def _size(plan: Plan) -> int:
    return plan.kept(min(int(plan.settings["triplets"]), math.comb(len(plan.materials.concepts), 3)))


def _prompts(plan: Plan) -> Iterator[Prompt]:
    """A seeded sample of different sets of three, or all there are, each in random order."""
    concepts, stream = list(plan.materials.concepts), random.Random(plan.seed)
    wanted = _size(plan)
    drawn: set[frozenset[str]] = set()
    while len(drawn) < wanted:
        three = stream.sample(concepts, 3)
        if frozenset(three) not in drawn:
            drawn.add(frozenset(three))
            trial = dict(zip(_SHOWN, three, strict=True))
            yield from plan.prompts(trial, trial)


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    return Screen(
        instructions=(wording["odd_one_out_instructions"],),
        hint=wording["odd_one_out_question"],
        buttons=OneOf(options=("{concept1}", "{concept2}", "{concept3}")).buttons(wording),
    )


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    return row_by_row(replies, NAME, _SHOWN, options=OPTIONS)


def _fits(source: Columns) -> bool:
    """Three concepts with an anchor, or with a rating and no choice, are some other task."""
    chosen = source.has("choice") or not source.has("rating")
    if source.has(*_SHOWN):
        return source.has("odd_one_out") or (chosen and not source.has("anchor"))
    odd = source.find("odd_one_out")
    if odd is None or all(truth_of(cell) for cell in odd.unique() if cell):  # Yes and no mark outliers.
        return False
    return source.has("concept1", "concept2") and not source.has("rating")


def _read_odd_one_last(source: Columns, who: pd.DataFrame) -> Responses:
    """Read rows that give the two similar concepts and then the odd one.

    The concepts are sorted, since the file's order would look like a bias towards the last option.
    """
    first, second, odd = (source.need(role) for role in _ODD_ONE_LAST)
    if ((odd == first) | (odd == second)).mean() > 0.5:
        third = [
            str(name)
            for name, column in source.sheet.table.items()
            if name not in source.used.values() and (column == odd).any()
        ]
        likely = (
            f" It may be {quoted(third[0])}: pass {source.advice({'concept3': third[0]})}." if third else ""
        )
        raise InputError(f"{source.lacks('concept3')}{likely}")
    who, shown = different_concepts(source, who, first, second, odd)
    in_order = np.sort(np.column_stack(shown), axis=1)
    replies = who.assign(**dict(zip(_SHOWN, in_order.T, strict=True)), value=shown[-1], ordered=False)
    source.note("the order in which its concepts were shown is unknown, so no bias to a position is fitted.")
    return _tabulate(checked_replies(source, replies, _SHOWN, "choice"), Materials())


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    if not source.has("concept3"):
        return _read_odd_one_last(source, who)
    columns = {role: source.need(role) for role in _SHOWN}
    role = source.first_of("odd_one_out", "choice", "response")
    refuse_codes(source, columns, role, _SHOWN)
    who, shown = different_concepts(source, who, *columns.values())
    replies = who.assign(**dict(zip(_SHOWN, shown, strict=True)))
    if source.has_raw_replies("odd_one_out", "choice"):
        replies = with_readings(replies.assign(reply=source.need("reply")), TASK.read, _SHOWN)
    else:
        replies["value"] = choices(source, role, source.take(role), shown)
    if not source.has("odd_one_out"):
        source.note("it has three concepts and no anchor, so each choice was read as the odd one out.")
    return _tabulate(checked_replies(source, replies, _SHOWN, "choice"), Materials())


TASK = Task(
    name=NAME,
    takes=("concepts", "triplets", "repetitions", "paraphrases"),
    fewest_concepts=3,
    answer=lambda trial: OneOf(options=tuple(trial[name] for name in _SHOWN), called=_ODD),
    tabulate=_tabulate,
    asking=Asking(
        templates={NAME: TEMPLATE},
        prompts=_prompts,
        size=_size,
        settings=_settings,
        described=lambda settings: ["a seeded sample"],
        in_all=False,  # "all" means the papers' tasks, and a command that was released must cost what it did.
    ),
    browser=Browser(
        columns={name: name for name in _SHOWN},
        groups=(_SHOWN,),
        screen=_screen,
        placeholders={"odd_one_out_question": Placeholders([], set(_SHOWN))},
        usual_trials=200,
        drawn=True,
        seconds_per_trial=3.0,  # A guess.
    ),
    layouts=(
        Layout(
            summary="odd-one-out: concept1, concept2, odd_one_out, and concept3 if the order shown is known",
            needs=(
                ("concept1",),
                ("concept2",),
                ("concept3", "odd_one_out"),
                ("odd_one_out", "choice", "response", "reply"),
            ),
            fits=_fits,
            read=_read_table,
            specificity=5,
            file_words="odd[ _.-]?one[ _.-]?out",
            roles={
                "concept3": ("concept3", "concept_c", "word3", "word_c", "item3", "item_c", "stimulus3"),
                "odd_one_out": ("odd_one_out", "odd_one", "odd", "oddball", "outlier"),
            },
        ),
    ),
)
