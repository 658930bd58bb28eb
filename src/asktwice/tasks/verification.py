"""Feature verification: say whether each concept has each listed feature (Suresh et al., 2023)."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from asktwice.data.placeholders import Placeholders, fill
from asktwice.data.responses import FEATURES, PEOPLE, Judgements, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.labels import concept_names, feature_names
from asktwice.tasks.english.inflection import concept_words, feature_words
from asktwice.tasks.english.judgements import score_verification
from asktwice.tasks.english.replies import READ
from asktwice.tasks.layouts.matrices import categories, read_feature_rows
from asktwice.tasks.parts.features import listed_counts
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import YES_OR_NO, Reading, Said, Trial, with_readings
from asktwice.tasks.parts.tabulating import by_group, in_order
from asktwice.tasks.task import Asking, Browser, Button, Layout, Plan, Prompt, Screen, Settings, Task

TEMPLATE = "In one word, Yes/No: {auxiliary} {plural} {predicate} ?"  # As in the authors' reply files.
# Ours. Leuven's features are free phrases, such as "you especially see it at night", which fit no sentence.
_QUOTING = "In one word, Yes/No: does the feature '{feature}' apply to '{concept}'?"
_PLACEHOLDERS = Placeholders([{"concept", "plural"}, {"feature", "predicate"}], {"article", "auxiliary"})


def _prompts(plan: Plan) -> Iterator[Prompt]:
    materials = plan.materials
    for category, features in (materials.category_features or {"": materials.features}).items():
        concepts = [concept for concept, kind in materials.concepts.items() if category in ("", kind)]
        for feature, concept in itertools.product(features[: plan.limit], concepts[: plan.limit]):
            text = fill(plan.template, concept_words(concept) | feature_words(feature))
            yield Prompt({"concept": concept, "feature": feature}, text)


def _settings(options: Mapping[str, Any], materials: Materials) -> Settings:
    if materials.category_features and "verification" not in (options["prompts"] or {}):
        return {"templates": {"verification": _QUOTING}}
    return {}


def _described(settings: Settings) -> Iterator[str]:
    top = f"the {settings['top_features']} most listed " if settings["top_features"] else ""
    yield f"{top}features of {settings['features_from'] or 'its own lists'}"


def _notes(name: str, settings: Settings) -> Iterator[str]:
    if lender := settings["features_from"]:
        yield f"{name} verified features that {lender} listed. Only its own answers fill its matrix."


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    return Screen(
        instructions=(wording["verification_instructions"],),
        stimulus=wording["verification_question"],
        style="word fixed-height",
        buttons=(Button("yes", wording["yes"], "y", "Y"), Button("no", wording["no"], "n", "N")),
    )


def _read(trial: Trial, said: Said) -> Reading:
    has, status = score_verification(said.text, cut_off=said.cut_off, feature=trial["feature"])
    return Reading(READ, "yes" if has else "no") if status == READ else Reading(status)


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    """Concepts x features: the share of replies that said yes, and 1 wherever the respondent listed it."""
    judgements, notes = [], []
    for group, agent, rows in by_group(replies):
        said_yes = rows["value"].map({"yes": 1.0, "no": 0.0}).astype(float)
        unasked = (
            0 if materials.category_features else None
        )  # As in the norms, for another category's features.
        shares = said_yes.groupby([rows["concept"], rows["feature"]]).mean().unstack(fill_value=unasked)
        shares = shares[[feature for feature in materials.features if feature in shares]]
        if materials.listed is not None:
            shares = shares.mask(listed_counts(materials.listed).reindex_like(shares) > 0, 1.0)
        if agent == PEOPLE and (unjudged := int(shares.isna().to_numpy().sum())):
            notes.append(f"Nobody verified {unjudged:,} of the {shares.size:,} concept and feature pairs.")
        if not shares.empty:
            judgements.append(Judgements(group, agent, FEATURES, in_order(shares, materials)))
    return Responses(judgements=tuple(judgements), notes=tuple(notes))


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    """Raw replies, or else a row for each feature that a concept has."""
    (concepts,) = concept_names(source, source.need("concept"))
    rows = who.assign(concept=concepts, feature=feature_names(source, source.need("feature")))
    if source.has_raw_replies("value", "response") and source.mapping.get("value") != "":
        replies = with_readings(rows.assign(reply=source.need("reply")), _read, ["feature"])
        materials = Materials(concepts=dict.fromkeys(concepts, ""), features=list(rows["feature"].unique()))
        responses = _tabulate(replies, materials)
    else:
        responses = read_feature_rows(source, rows)
    return replace(responses, categories=categories(source, concepts))


TASK = Task(
    name="verification",
    alias="features",
    takes=("concepts", "features_from", "top_features"),
    answers=lambda trial: YES_OR_NO,
    read=_read,
    tabulate=_tabulate,
    asking=Asking(
        templates={"verification": TEMPLATE},
        placeholders=_PLACEHOLDERS,
        prompts=_prompts,
        settings=_settings,
        described=_described,
        notes=_notes,
    ),
    browser=Browser(
        columns={"concept1": "concept", "feature": "feature"},
        groups=(("concept1",),),
        screen=_screen,
        placeholders={"verification_question": _PLACEHOLDERS},
        usual_trials=300,
        seconds_per_trial=2.5,  # A guess.
    ),
    layouts=(
        Layout(
            summary="features: concept and feature, and optionally value or reply",
            fits=lambda source: source.has("concept", "feature") and not source.has("accuracy"),
            read=_read_table,
            specificity=2,
            file_words="features?",
        ),
    ),
)
