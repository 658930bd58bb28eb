"""Feature verification: say whether each concept has each listed feature (Suresh et al., 2023)."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from asktwice.data.placeholders import Placeholders
from asktwice.data.responses import FEATURES, ONE_WORD, PEOPLE, Judgements, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.data.spreadsheet.labels import concept_names, feature_names
from asktwice.data.spreadsheet.sheet import quoted, rows_named
from asktwice.errors import option
from asktwice.tasks.english.inflection import concept_words, feature_words
from asktwice.tasks.english.replies import plain_text, statements
from asktwice.tasks.english.transcription import feature_key
from asktwice.tasks.layouts.levels import with_levels
from asktwice.tasks.layouts.matrices import categories, read_feature_rows
from asktwice.tasks.parts.features import listed_counts
from asktwice.tasks.parts.kinds import YesOrNo
from asktwice.tasks.parts.materials import Materials
from asktwice.tasks.parts.reading import Said, with_readings
from asktwice.tasks.parts.tabulating import by_group, in_order
from asktwice.tasks.task import Asking, Browser, Layout, Plan, Prompt, Screen, Settings, Task

TEMPLATE = "In one word, Yes/No: {auxiliary} {plural} {predicate} ?"  # As in the authors' reply files.
# Ours. Leuven's features are free phrases, such as "you especially see it at night", which fit no sentence.
_QUOTING = "In one word, Yes/No: does the feature '{feature}' apply to '{concept}'?"
_PLACEHOLDERS = Placeholders([{"concept", "plural"}, {"feature", "predicate"}], {"article", "auxiliary"})


def _blocks(plan: Plan) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """The features and the concepts that are crossed: all of them, or those of each category."""
    materials = plan.materials
    for category, features in (materials.category_features or {"": materials.features}).items():
        concepts = [concept for concept, kind in materials.concepts.items() if category in ("", kind)]
        yield features[: plan.limit], concepts[: plan.limit]


def _size(plan: Plan) -> int:
    return sum(len(features) * len(concepts) for features, concepts in _blocks(plan))


def _prompts(plan: Plan) -> Iterator[Prompt]:
    for features, concepts in _blocks(plan):
        for feature, concept in itertools.product(features, concepts):
            words = concept_words(concept) | feature_words(feature)
            yield from plan.prompts({"concept": concept, "feature": feature}, words)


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
        buttons=YesOrNo().buttons(wording),
    )


def _restated(feature: str, said: Said) -> str | None:
    """The answer in a reply that opens by stating or denying the feature, as "Toads have no tail" does."""
    clause, *rest = re.split(
        r"[.,!\n]| (?:that|because|but) ", statements(plain_text(said.text)).lower(), maxsplit=1
    )
    affirmed, denials = re.subn(
        r"(?: do(?:es)?)?(?: not|n't| no)\b", "", re.sub("can'?(no)?t", "can not", clause)
    )
    restates = rf"(?:\S+ ){{1,3}}{re.escape(feature_key(feature))}"
    if (rest or not said.cut_off) and re.fullmatch(restates, feature_key(affirmed)):
        return "no" if denials else "yes"
    return None


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    """Concepts x features: the share of respondents who said yes, and 1 wherever the respondent listed it.

    A respondent who was asked again said yes if at least half of the replies did.
    """
    judgements, notes = [], []
    for group, agent, rows in by_group(replies):
        said_yes = rows["value"].map({"yes": 1.0, "no": 0.0}).astype(float)
        # As in the norms, a concept lacks the features of another category.
        unasked = 0 if materials.category_features else None
        own = said_yes.groupby([rows["concept"], rows["feature"], rows["respondent"]]).mean()
        shares = (
            (own >= 0.5)
            .astype(float)
            .where(own.notna())
            .groupby(level=[0, 1])
            .mean()
            .unstack(fill_value=unasked)
        )
        shares = shares[[feature for feature in materials.features if feature in shares]]
        if materials.listed is not None:
            shares = shares.mask(listed_counts(materials.listed).reindex_like(shares) > 0, 1.0)
        if agent == PEOPLE and (unjudged := int(shares.isna().to_numpy().sum())):
            notes.append(f"Nobody verified {unjudged:,} of the {shares.size:,} concept and feature pairs.")
        if not shares.empty:
            single = rows[["respondent", "concept", "feature", "value"]].rename(
                columns={"respondent": "rater"}
            )
            judgements.append(Judgements(group, agent, FEATURES, in_order(shares, materials), replies=single))
    return Responses(judgements=tuple(judgements), notes=tuple(notes))


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    """Raw replies, or else a row for each feature that a concept has."""
    (concepts,) = concept_names(source, source.need("concept"))
    rows = who.assign(concept=concepts, feature=feature_names(source, source.need("feature")))
    responses = _read_replies(source, rows) or read_feature_rows(source, rows)
    return replace(responses, categories=categories(source, concepts))


def _read_replies(source: Columns, rows: pd.DataFrame) -> Responses | None:
    """Read a column of raw yes-or-no replies. Returns None if it never says no and seldom yes, as with remarks."""
    if not source.has_raw_replies("value", "response") or source.mapping.get("value") == "":
        return None
    column = source.need("reply")
    replies = with_readings(rows.assign(reply=column), TASK.read, ["feature"])
    unread = replies["value"].isna()
    if unread.mean() > 0.5 and not (replies["value"] == "no").any() and not source.is_mapped("reply"):
        del source.used["reply"]
        source.note(
            f"{quoted(str(column.name))} holds no verdicts, so each row was read as a feature that its concept has. "
            f"If these are answers to yes-or-no questions, pass {source.advice({'reply': str(column.name)})}."
        )
        return None
    if unread.any():
        source.note(
            f"{unread.sum():,} replies say neither yes nor no, and count as missing. If every row is a feature that "
            f"its concept has, pass {option('columns', {'value': ''})}",
            rows_named(rows.index[unread]),
        )
    materials = Materials(
        concepts=dict.fromkeys(rows["concept"], ""), features=list(rows["feature"].unique())
    )
    return _tabulate(with_levels(source, replies, rows["concept"], rows["feature"]), materials)


TASK = Task(
    name="verification",
    alias="features",
    takes=("concepts", "features_from", "top_features", "repetitions", "paraphrases"),
    answer=lambda trial: YesOrNo(setting=ONE_WORD, implied=partial(_restated, trial["feature"])),
    tabulate=_tabulate,
    asking=Asking(
        templates={"verification": TEMPLATE},
        placeholders=_PLACEHOLDERS,
        prompts=_prompts,
        size=_size,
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
            needs=(("concept",), ("feature",)),
            read=_read_table,
            specificity=2,
            file_words="features?",
        ),
    ),
)
