"""Triplets: which of two options is closer in meaning to an anchor (Suresh et al., 2023)."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from math import comb, isqrt
from typing import Any

import pandas as pd

from asktwice.data.names import CONCEPTS, fold
from asktwice.data.options import BETWEEN
from asktwice.data.placeholders import Placeholders
from asktwice.data.responses import TRIPLET_OPTIONS, TRIPLETS, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.sheet import quoted
from asktwice.data.spreadsheet.values import each, first_row
from asktwice.errors import InputError, SourceUnavailable, option
from asktwice.papers.suresh.readers import PAPER_PEOPLE, read_judgements
from asktwice.tasks.layouts.judgement_rows import checked_replies, choices, different_concepts, refuse_codes
from asktwice.tasks.parts.kinds import OneOf
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Trial, with_readings
from asktwice.tasks.parts.reasoning import step_by_step
from asktwice.tasks.parts.tabulating import row_by_row
from asktwice.tasks.task import Asking, Browser, Layout, Plan, Prompt, Screen, Settings, Task

# Letter for letter as in the authors' reply files.
TEMPLATE = (
    "Answer using only one word - {option1} or {option2} and not {anchor}. "
    "Which is more similar in meaning to {anchor}?"
)
PER_CONCEPT = 100  # The authors asked 3,000 about 30 concepts.
_SHOWN = ("anchor", "option1", "option2")
_CLOSER = r"(?:more|most) (?:\w+ )?(?:similar|related|like|alike)|clos(?:er|est)"


def sample_triplets(concepts: Sequence[str], n: int, seed: int) -> list[tuple[str, str, str]]:
    """`n` different (anchor, option1, option2), or all there are, with the options in random order."""
    stream = random.Random(seed)
    pairs = (len(concepts) - 1) * (len(concepts) - 2) // 2
    total = len(concepts) * pairs
    triplets = []
    for number in stream.sample(range(total), min(n, total)):
        anchor, pair = divmod(number, pairs)
        high = (1 + isqrt(1 + 8 * pair)) // 2
        first, second = stream.sample([high, pair - high * (high - 1) // 2], 2)
        triplets.append(
            (concepts[anchor], concepts[first + (first >= anchor)], concepts[second + (second >= anchor)])
        )
    return triplets


def _settings(options: Mapping[str, Any], materials: Materials) -> Settings:
    papers = set(materials.concepts) == set(CONCEPTS)
    if options["triplets"] == "people" and not papers:
        raise InputError(
            f"The people's triplets are about the paper's concepts. Give {option('triplets')} a number."
        )
    usual = "people" if papers else PER_CONCEPT * len(materials.concepts)
    return {"triplets": options["triplets"] or usual, "both_orders": options["both_orders"]}


def _described(settings: Settings) -> Iterator[str]:
    yield "the people's triplets" if settings["triplets"] == "people" else "a seeded sample"
    yield "both orders" if settings["both_orders"] else "one order"


def _peoples_triplets() -> list[tuple[str, str, str]]:
    try:
        table = read_judgements(PAPER_PEOPLE, TRIPLETS).table
    except SourceUnavailable as error:
        raise SourceUnavailable(f"{error} Or ask a seeded sample, with {option('triplets', 3000)}.") from None
    return list(dict.fromkeys(table[list(_SHOWN)].itertuples(index=False, name=None)))


def _size(plan: Plan) -> int:
    wanted, concepts = plan.settings["triplets"], len(plan.materials.concepts)
    triplets: int = len(_peoples_triplets()) if wanted == "people" else min(wanted, 3 * comb(concepts, 3))
    return triplets * (2 if plan.settings["both_orders"] else 1)


def _prompts(plan: Plan) -> Iterator[Prompt]:
    wanted, concepts = plan.settings["triplets"], list(plan.materials.concepts)
    triplets = _peoples_triplets() if wanted == "people" else sample_triplets(concepts, wanted, plan.seed)
    triplets = triplets[: plan.limit]
    if plan.settings["both_orders"]:
        triplets = list(dict.fromkeys(one for a, b, c in triplets for one in ((a, b, c), (a, c, b))))
    for triplet in triplets:
        trial = dict(zip(_SHOWN, triplet, strict=True))
        yield from plan.prompts(trial, trial)


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    return Screen(
        instructions=(wording["triplets_instructions"],),
        hint=wording["triplets_question"],
        stimulus="{anchor}",
        buttons=OneOf(options=("{concept1}", "{concept2}")).buttons(wording),
    )


def _answer(trial: Trial, reasoned: bool = False) -> OneOf:
    options = trial["option1"], trial["option2"]
    return OneOf(options=options, anchor=trial["anchor"], called=_CLOSER, reasoned=reasoned)


def _tabulate(replies: pd.DataFrame, materials: Materials, variant: str = "") -> Responses:
    return row_by_row(replies, TRIPLETS, _SHOWN, variant, TRIPLET_OPTIONS)


def _fits(source: Columns) -> bool:
    pair = source.has("option1", "option2") or source.has("options") or source.has("choice", "loser")
    chosen = source.has("choice") or not source.has("rating")
    return source.has("anchor") and pair and chosen and not _target_is_a_key(source)


def _target_is_a_key(source: Columns) -> bool:
    """Whether `target` is an answer key and not a triplet's anchor. Only a key is among the `options`."""
    target, options = source.find("answer"), source.find("options")
    if target is None or options is None or target.name != getattr(source.find("anchor"), "name", None):
        return False
    among = [
        fold(one) in map(fold, cell.split(BETWEEN)) for one, cell in zip(target, options, strict=True) if cell
    ]
    return sum(among) >= len(among) / 2


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    """An anchor, two options and a choice, or Salmon's head, winner and loser."""
    ordered = source.has("option1", "option2") or not source.has("loser")
    if not ordered:
        options = _named(source, "choice"), _named(source, "loser")
    elif source.has("options") and not source.has("option1", "option2"):
        options = _two_options(source, source.need("options"))
    else:
        options = _named(source, "option1"), _named(source, "option2")
    shown = dict(zip(_SHOWN, (_named(source, "anchor"), *options), strict=True))
    if source.has("option1", "option2"):
        refuse_codes(source, shown, "choice", _SHOWN[1:])
    who, (anchor, first, second) = different_concepts(source, who, *shown.values())
    replies = who.assign(anchor=anchor, option1=first, option2=second)
    if not ordered:
        # The order shown is unknown. Winner first would look like a bias to the first option.
        swap = first > second
        replies = replies.assign(option1=first.mask(swap, second), option2=second.mask(swap, first))
        replies = replies.assign(value=first, ordered=False)
    elif source.has_raw_replies("choice"):
        replies = with_readings(replies.assign(reply=source.need("reply")), TASK.read, _SHOWN)
    else:
        role = source.first_of("choice", "response")
        written = _named(source, role) if source.has(role) else None
        replies["value"] = choices(source, "choice", written, [first, second])
        _refuse_winning_loser(source)
    return _tabulate(checked_replies(source, replies, _SHOWN, "choice"), Materials())


def _named(source: Columns, role: str) -> pd.Series:
    """Salmon numbers targets in `head`, and names them in `head_html` or, for pictures, `head_filename`."""
    anchor, found = source.need("anchor").name, source.need(role)
    html, file = (source.sheet.column(f"{anchor}{suffix}") for suffix in ("_html", "_filename"))
    if html is None and file is None:
        return found
    pictures = html is None or (file is not None and each(html, lambda cell: "<" in cell, bool).any())
    name = f"{found.name}{'_filename' if pictures else '_html'}"
    if (named := source.sheet.column(name)) is None:
        raise InputError(f"{source.sheet.describe()}, but no {name}. Export it again.")
    source.used[role] = str(named.name)
    return named


def _two_options(source: Columns, column: pd.Series) -> tuple[pd.Series, pd.Series]:
    pairs = each(column, lambda cell: [part.strip(" '\"") for part in re.split("[,;|]", cell.strip("[]()"))])
    if row := first_row(pairs.map(len) != 2):
        raise source.sheet.error(
            row, f"the options {quoted(column[row])} are not two names. Use the columns option1 and option2."
        )
    return pairs.str[0], pairs.str[1]


def _refuse_winning_loser(source: Columns) -> None:
    winner, loser = source.find("choice"), source.find("loser")
    if winner is not None and loser is not None and (row := first_row((winner == loser) & (winner != ""))):
        raise source.sheet.error(row, f"{quoted(winner[row])} is both the winner and the loser. Correct one.")


TASK = Task(
    name=TRIPLETS,
    takes=("concepts", "triplets", "both_orders", "repetitions", "paraphrases"),
    fewest_concepts=3,
    answer=_answer,
    tabulate=_tabulate,
    asking=Asking(
        templates={TRIPLETS: TEMPLATE}, prompts=_prompts, size=_size, settings=_settings, described=_described
    ),
    browser=Browser(
        columns={"anchor": "anchor", "concept1": "option1", "concept2": "option2"},
        groups=(("anchor",), ("concept1", "concept2")),
        screen=_screen,
        placeholders={"triplets_question": Placeholders([], {"anchor", "concept1", "concept2"})},
        usual_trials=200,
        drawn=True,
        seconds_per_trial=2.4,  # The mean in the paper's data.
    ),
    layouts=(
        Layout(
            summary="triplets: anchor, option1, option2 and choice, or head, winner and loser",
            needs=(
                ("anchor",),
                ("option1", "options", "loser"),
                ("option2", "options", "loser"),
                ("choice", "response", "reply"),
            ),
            fits=_fits,
            read=_read_table,
            specificity=4,
            file_words="triplets?",
        ),
    ),
)
REASONED = step_by_step(TASK, _answer, _tabulate)
