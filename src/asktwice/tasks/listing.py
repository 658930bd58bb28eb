"""Feature listing: say everything that is true of a concept (Suresh et al., 2023)."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from asktwice.data.placeholders import Placeholders, fill
from asktwice.data.responses import FEATURES, LISTED, PEOPLE, Judgements, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.labels import concept_names
from asktwice.data.spreadsheet.values import each, is_missing
from asktwice.errors import InputError
from asktwice.tasks.english.answers import answers_in
from asktwice.tasks.english.inflection import concept_words
from asktwice.tasks.english.replies import plain_text
from asktwice.tasks.english.restated import Key
from asktwice.tasks.layouts.judgement_rows import raters
from asktwice.tasks.layouts.levels import with_levels
from asktwice.tasks.parts.features import kept_and_left, listed_counts, private_features, transcribed
from asktwice.tasks.parts.kinds import Answer
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Said
from asktwice.tasks.parts.tabulating import by_group, in_order
from asktwice.tasks.task import Asking, Browser, Layout, Plan, Prompt, Screen, Task

RUNS = 5
TEMPLATE = "List all features of {article} {concept}."  # From the paper's Table 3.


def _size(plan: Plan) -> int:
    return RUNS * plan.kept(len(plan.materials.concepts))


def _prompts(plan: Plan) -> Iterator[Prompt]:
    for run in range(1, RUNS + 1):
        for concept in list(plan.materials.concepts)[: plan.limit]:
            yield Prompt({"concept": concept, "run": run}, fill(plan.template, concept_words(concept)))


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    instructions = (wording["listing_instructions"],)
    return Screen(instructions=instructions, hint=wording["listing_question"], stimulus="{concept}", lines=10)


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    """Concepts x features. A model has 1 if any of its lists gave a feature, and people have how many did."""
    judgements = []
    notes: list[str] = []
    for group, agent, rows in by_group(replies):
        phrases = materials.listed
        if phrases is None:
            said = [Said(reply, person=agent == PEOPLE) for reply in rows["reply"]]
            phrases = transcribed(zip(rows["concept"], rows["rater"], said, strict=True))
        if agent == PEOPLE:  # All that a person writes is meant as a feature, while a model also chats.
            unfitted = phrases["feature"] == ""
            counts = listed_counts(
                phrases.assign(feature=phrases["feature"].mask(unfitted, phrases["phrase"]))
            )
            notes += _about_people(unfitted.sum(), sorted(set(rows["concept"]) - set(counts.index)))
        else:
            counts = listed_counts(phrases).clip(upper=1)
            if materials.listed is None:  # A run prints these counts itself, and has a sheet for the review.
                kept, left = kept_and_left(phrases)
                notes.append(
                    f"{group}: {kept:,} listed phrase(s) gave features, and {left:,} that fitted no rule are left out."
                )
        if not counts.empty:
            judgements.append(
                Judgements(
                    group,
                    agent,
                    FEATURES,
                    in_order(counts.astype(float), materials),
                    LISTED,
                    replies=rows[["rater", "concept"]],
                    private=private_features(counts, phrases),
                )
            )
    return Responses(judgements=tuple(judgements), notes=tuple(notes))


def _about_people(unfitted: int, unlisted: list[str]) -> Iterator[str]:
    yield (
        "Your participants' listed features were transcribed by automatic rules, with no review. "
        f"Phrases that fitted no rule ({unfitted:,}) count as features, but are not quoted."
    )
    if unlisted:
        yield f"Nobody listed a feature of {', '.join(unlisted)}, which the listing results leave out."


def _fits(source: Columns) -> bool:
    return source.has("concept", "reply") and not source.has_any(
        "feature", "item", "prompt", "answer", "accuracy"
    )


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    (concepts,) = concept_names(source, source.need("concept"))
    written = each(source.need("reply"), lambda reply: "" if is_missing(reply) else reply)
    if all(not reply or answers_in(plain_text(reply), Key(), first_only=True) for reply in written.unique()):
        raise InputError(
            f"{source.sheet.place}: no reply is a list of features. If they are answers, add a column `feature`."
        )
    replies = with_levels(source, who, concepts).assign(
        rater=raters(source, who), concept=concepts, reply=written
    )
    source.note("its replies were read as lists of features, and transcribed by automatic rules.")
    return _tabulate(replies, Materials(concepts=dict.fromkeys(concepts, "")))


TASK = Task(
    name="listing",
    alias="features",
    takes=("concepts",),
    lists_features=True,
    answer=lambda trial: Answer(),
    tabulate=_tabulate,
    asking=Asking(
        templates={"listing": TEMPLATE},
        placeholders=Placeholders([{"concept", "plural"}], {"article"}),
        prompts=_prompts,
        size=_size,
        temperature=0.7,
        max_tokens=512,
        free_text=True,
        repeated_by="run",
    ),
    browser=Browser(
        columns={"concept1": "concept"},
        groups=(("concept1",),),
        screen=_screen,
        placeholders={"listing_question": Placeholders([], {"concept"})},
        usual_trials=10,
        typed=True,
        seconds_per_trial=90.0,  # A guess.
    ),
    layouts=(
        Layout(summary="lists of features: concept and reply", fits=_fits, read=_read_table, specificity=1),
    ),
)
