"""Odd-one-out: which of three concepts is least like the other two, as in THINGS (Hebart et al., 2020).

The prompt and the instructions are ours. Choosing a concept says that the other two are the closest pair.
"""

import math
import random
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from asktwice.data.placeholders import Placeholders, fill
from asktwice.data.responses import Options, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.errors import InputError, option
from asktwice.tasks.english.judgements import marked_statements, where_to_look
from asktwice.tasks.english.replies import READ, hedges, why_no_answer
from asktwice.tasks.layouts.judgement_rows import checked_replies, choices, different_concepts, refuse_codes
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Reading, Said, Trial, with_readings
from asktwice.tasks.parts.tabulating import row_by_row
from asktwice.tasks.task import Asking, Browser, Button, Layout, Plan, Prompt, Screen, Settings, Task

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

# In a marked reply the three concepts are ⓪, ① and ②.
_ODD = r"(?:odd(?:[ -]one)?(?:[ -]out)?|outlier|least (?:similar|related|like)|most (?:different|dissimilar))"
_STATED = re.compile(
    rf"(?<!and )(?<!or )([⓪①②]) (?:(?:is|are|would be|seems) (?:\w+ly )?(?:the )?{_ODD}|"
    r"stands out|do(?:es)?(?: not|n't) (?:belong|fit))|"
    rf"(?<!not the ){_ODD}(?:(?:(?!because|since)[^.\n])*? (?:is|would be):?|:) ([⓪①②])(?! (?:and|or) [⓪①②])"
)
_ALONE = re.compile(r"(?:^|[\n.,;!])\W*([⓪①②])(?= ?[.!\n(:–—]| - | ?$|,? (?:because|since|as)\b)")


def _settings(options: Mapping[str, Any], materials: Materials) -> Settings:
    if options["triplets"] == "people":
        raise InputError(f"The paper's people did not do {NAME}. Give {option('triplets')} a number.")
    return {"triplets": options["triplets"] or PER_CONCEPT * len(materials.concepts)}


def _prompts(plan: Plan) -> Iterator[Prompt]:
    """A seeded sample of different sets of three, or all there are, each in random order."""
    concepts, stream = list(plan.materials.concepts), random.Random(plan.seed)
    wanted = min(plan.settings["triplets"], math.comb(len(concepts), 3), plan.limit or math.inf)
    drawn: set[frozenset[str]] = set()
    while len(drawn) < wanted:
        three = stream.sample(concepts, 3)
        if frozenset(three) not in drawn:
            drawn.add(frozenset(three))
            trial = dict(zip(_SHOWN, three, strict=True))
            yield Prompt(trial, fill(plan.template, trial))


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    return Screen(
        instructions=(wording["odd_one_out_instructions"],),
        hint=wording["odd_one_out_question"],
        buttons=tuple(Button(f"{{concept{key}}}", f"{{concept{key}}}", key, key) for key in "123"),
    )


def _answers(trial: Trial) -> tuple[str, str, str]:
    return trial["concept1"], trial["concept2"], trial["concept3"]


def _read(trial: Trial, said: Said) -> Reading:
    """The concept that a reply calls odd, or opens with, or is alone in naming."""
    shown = _answers(trial)
    if said.text in shown:
        return Reading(READ, said.text)
    for part in where_to_look(marked_statements(said.text, shown), said.cut_off, reasoned=False):
        named = {match[1] or match[2] for match in _STATED.finditer(part)}
        if not named and _ALONE.match(part):  # A reply that goes through the three has each of them alone.
            named = set(_ALONE.findall(part))
        if not (named or said.cut_off or hedges(part) or re.search(r"\bnot\b|n't|[⓪①②] (?:is|are) ", part)):
            named = set(re.findall("[⓪①②]", part))
        if len(named) == 1:
            return Reading(READ, shown["⓪①②".index(named.pop())])
    return Reading(why_no_answer(said.text, said.cut_off))


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    return row_by_row(replies, NAME, _SHOWN, options=OPTIONS)


def _fits(source: Columns) -> bool:
    """Three concepts with an anchor, or with a rating and no choice, are some other task."""
    chosen = source.has("choice") or not source.has("rating")
    return source.has(*_SHOWN) and (source.has("odd_one_out") or (chosen and not source.has("anchor")))


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    columns = {role: source.need(role) for role in _SHOWN}
    role = source.first_of("odd_one_out", "choice", "response")
    refuse_codes(source, columns, role, _SHOWN)
    who, shown = different_concepts(source, who, *columns.values())
    replies = who.assign(**dict(zip(_SHOWN, shown, strict=True)))
    if source.has_raw_replies("odd_one_out", "choice"):
        replies = with_readings(replies.assign(reply=source.need("reply")), _read, _SHOWN)
    else:
        replies["value"] = choices(source, role, source.take(role), shown)
    if not source.has("odd_one_out"):
        source.note("it has three concepts and no anchor, so each choice was read as the odd one out.")
    return _tabulate(checked_replies(source, replies, _SHOWN, "choice"), Materials())


TASK = Task(
    name=NAME,
    takes=("concepts", "triplets"),
    fewest_concepts=3,
    answers=_answers,
    read=_read,
    tabulate=_tabulate,
    asking=Asking(
        templates={NAME: TEMPLATE},
        prompts=_prompts,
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
            summary="odd-one-out: concept1, concept2, concept3, and odd_one_out or choice",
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
