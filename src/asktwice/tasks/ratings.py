"""Ratings: how similar two concepts are, from 1 to 7 (Suresh et al., 2023)."""

import itertools
import random
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from asktwice.data.placeholders import Placeholders, fill
from asktwice.data.responses import RATINGS, SCALE, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.values import any_numbers, is_missing, number
from asktwice.errors import option
from asktwice.tasks.english.judgements import score_rating
from asktwice.tasks.english.replies import READ, UNDECIDED
from asktwice.tasks.layouts.judgement_rows import checked_replies, different_concepts, raters
from asktwice.tasks.layouts.scales import filler_triangle, moved, on_scale
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Reading, Said, Trial, with_readings
from asktwice.tasks.parts.reasoning import step_by_step
from asktwice.tasks.parts.tabulating import row_by_row
from asktwice.tasks.task import Asking, Browser, Button, Layout, Plan, Prompt, Screen, Task

# Letter for letter as in the authors' reply files.
TEMPLATE = (
    "Answer with only one number from 1 to 7, considering 1 as 'extremely dissimilar', "
    "2 as 'very dissimilar', 3 as 'likely dissimilar', 4 as 'neutral', 5 as 'likely similar', "
    "6 as 'very similar', and 7 as 'extremely similar': How similar is {concept1} and {concept2}?"
)
_SHOWN = ("concept1", "concept2")
_POINTS = tuple(map(str, SCALE))
_NUMBER = re.compile(r"(?:(?<!\w)-)?(?<![\w.])\d+(?:\.\d+)?")
_LIST_NUMBER = re.compile(r"^\d+[.)] ", re.MULTILINE)
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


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
            yield Prompt(trial, fill(plan.template, trial))


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    steps = zip(_POINTS, wording["scale"], strict=True)
    return Screen(
        instructions=(wording["ratings_instructions"],),
        hint=wording["ratings_question"],
        stimulus=wording["ratings_pair"],
        style="word fixed-height",
        buttons=tuple(Button(point, label, point, point) for point, label in steps),
        button_style="scale",
    )


def _read(trial: Trial, said: Said, reasoned: bool = False) -> Reading:
    rating, status = score_rating(said.text, cut_off=said.cut_off, reasoned=reasoned)
    return Reading(status, rating if status == READ else None)


def _tabulate(replies: pd.DataFrame, materials: Materials, variant: str = "") -> Responses:
    return row_by_row(replies, RATINGS, _SHOWN, variant)


def _read_on_scale(trial: Trial, said: Said, low: float, high: float) -> Reading:
    """A rating on another scale. Once each number is moved onto 1 to 7, "9 out of 10" reads as "6.4 out of 7" does."""
    text = _LIST_NUMBER.sub("", said.text) if len(_LIST_NUMBER.findall(said.text)) > 1 else said.text
    if (word := text.strip(" *.!\n").lower()) in _NUMBER_WORDS:
        text = str(_NUMBER_WORDS.index(word))
    written: dict[float, float] = {}

    def move(match: re.Match[str]) -> str:
        point = round(1 + 6 * (float(match[0]) - low) / (high - low), 4)
        written[point] = float(match[0])
        return f"{point:g}"

    reading = _read(trial, said._replace(text=_NUMBER.sub(move, text)))
    if reading.status != READ:
        return reading
    # A label of the paper's scale, such as "very similar", is no point of this one.
    return Reading(READ, written[reading.value]) if reading.value in written else Reading(UNDECIDED)


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    columns = [source.need(role) for role in _SHOWN]
    who, (first, second) = different_concepts(source, who, *columns)
    replies = who.assign(concept1=first, concept2=second)
    if source.has_raw_replies("rating"):
        low, high = sorted(source.scale or (1, 7))
        read = _read if (low, high) == (1, 7) else partial(_read_on_scale, low=low, high=high)
        replies = with_readings(replies.assign(reply=source.need("reply")), read, [])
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
        rated = ~filler_triangle(source, replies.assign(rater=raters(source, who)), any_numbers(cells)[:, 0])
        source.keep_rows(rated)
        replies = replies[rated].assign(value=on_scale(source, cells[rated])[:, 0])
    return _tabulate(checked_replies(source, replies, _SHOWN, "rating"), Materials())


TASK = Task(
    name=RATINGS,
    takes=("concepts",),
    fewest_concepts=2,
    answers=lambda trial: _POINTS,
    read=_read,
    tabulate=_tabulate,
    asking=Asking(templates={RATINGS: TEMPLATE}, prompts=_prompts),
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
            read=_read_table,
            specificity=3,
            file_words="ratings?|similarity|pairwise",
        ),
    ),
)
REASONED = step_by_step(TASK, _read, _tabulate)
