"""Ratings: how similar two concepts are, from 1 to 7 (Suresh et al., 2023)."""

import itertools
import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from asktwice.data.placeholders import Placeholders
from asktwice.data.responses import RATINGS, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.data.spreadsheet.values import any_numbers, is_missing, number
from asktwice.errors import option
from asktwice.tasks.layouts.judgement_rows import checked_replies, different_concepts, raters
from asktwice.tasks.layouts.scales import filler_triangle, moved, on_scale
from asktwice.tasks.parts.kinds import OnAScale
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Trial, with_readings
from asktwice.tasks.parts.reasoning import step_by_step
from asktwice.tasks.parts.tabulating import row_by_row
from asktwice.tasks.task import Asking, Browser, Layout, Plan, Prompt, Screen, Task

# Letter for letter as in the authors' reply files.
TEMPLATE = (
    "Answer with only one number from 1 to 7, considering 1 as 'extremely dissimilar', "
    "2 as 'very dissimilar', 3 as 'likely dissimilar', 4 as 'neutral', 5 as 'likely similar', "
    "6 as 'very similar', and 7 as 'extremely similar': How similar is {concept1} and {concept2}?"
)
_SHOWN = ("concept1", "concept2")


def _size(plan: Plan) -> int:
    concepts = plan.materials.concepts
    groups = Counter(concepts.values()).values() if plan.materials.within_categories else [len(concepts)]
    return 2 * plan.kept(sum(math.comb(count, 2) for count in groups))


def _prompts(plan: Plan) -> Iterator[Prompt]:
    """Every pair in seeded random order, each in both orders."""
    concepts, within = plan.materials.concepts, plan.materials.within_categories
    pairs = [
        (a, b) for a, b in itertools.combinations(concepts, 2) if not within or concepts[a] == concepts[b]
    ]
    random.Random(plan.seed).shuffle(pairs)
    for pair in pairs[: plan.limit]:
        for first, second in (pair, pair[::-1]):
            trial = {"concept1": first, "concept2": second}
            yield from plan.prompts(trial, trial)


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    return Screen(
        instructions=(wording["ratings_instructions"],),
        hint=wording["ratings_question"],
        stimulus=wording["ratings_pair"],
        style="word fixed-height",
        buttons=OnAScale().buttons(wording),
        button_style="scale",
    )


def _answer(trial: Trial, reasoned: bool = False) -> OnAScale:
    return OnAScale(reasoned=reasoned)


def _tabulate(replies: pd.DataFrame, materials: Materials, variant: str = "") -> Responses:
    return row_by_row(replies, RATINGS, _SHOWN, variant)


def _note_doubts(source: Columns, name: str) -> None:
    if source.scale is None and re.search("(?i)dissim|distan|differ", name):
        source.note(
            f"a high value under {quoted(name)} was read as similar. If it means unlike, "
            f"pass {option('scale', (7, 1))}."
        )
    if (
        not source.is_mapped("rating")
        and (other := source.find("response")) is not None
        and other.name != name
    ):
        source.note(
            f"{quoted(name)} was taken as the rating. For {quoted(str(other.name))}, pass "
            f"{source.advice({'rating': str(other.name)})}."
        )


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    columns = [source.need(role) for role in _SHOWN]
    who, (first, second) = different_concepts(source, who, *columns)
    replies = who.assign(concept1=first, concept2=second)
    if source.has_raw_replies("rating"):
        low, high = sorted(source.scale or (1, 7))
        answer = OnAScale(ends=(low, high))
        replies = with_readings(
            replies.assign(reply=source.need("reply")), lambda _, said: answer.read(said), []
        )
        unread = replies["reply"][replies["value"].isna()]
        if source.scale is None and any(
            number(reply) is not None for reply in unread.unique() if not is_missing(reply)
        ):
            source.note(
                f"some replies are numbers off the scale of 1 to 7. If they have another, pass {option('scale')}."
            )
        replies["value"] = moved(source, replies["value"].to_numpy(float))
    else:
        cells = source.need(source.first_of("rating", "response")).to_frame()
        _note_doubts(source, str(cells.columns[0]))
        rated = ~filler_triangle(source, replies.assign(rater=raters(source, who)), any_numbers(cells)[:, 0])
        source.keep_rows(rated)
        replies = replies[rated].assign(value=on_scale(source, cells[rated])[:, 0])
    return _tabulate(checked_replies(source, replies, _SHOWN, "rating"), Materials())


TASK = Task(
    name=RATINGS,
    takes=("concepts", "repetitions", "paraphrases"),
    fewest_concepts=2,
    answer=_answer,
    tabulate=_tabulate,
    asking=Asking(templates={RATINGS: TEMPLATE}, prompts=_prompts, size=_size),
    browser=Browser(
        columns={name: name for name in _SHOWN},
        groups=(_SHOWN,),
        screen=_screen,
        placeholders={
            "ratings_pair": Placeholders([{"concept1"}, {"concept2"}]),
            "ratings_question": Placeholders([], set(_SHOWN)),
        },
        usual_trials=435,
        seconds_per_trial=3.5,  # A guess.
    ),
    layouts=(
        Layout(
            summary="ratings: concept1, concept2 and rating",
            fits=lambda source: source.has(*_SHOWN),
            needs=(("concept1",), ("concept2",), ("rating", "response", "reply")),
            read=_read_table,
            specificity=3,
            file_words="ratings?|similarity|pairwise",
        ),
    ),
)
REASONED = step_by_step(TASK, _answer, _tabulate)
