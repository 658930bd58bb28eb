"""Comprehension: questions about short passages, each asked several times (Dentella et al., 2024)."""

import itertools
import json
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from asktwice.data.checks import MARK, are_checks, without_checks
from asktwice.data.conditions import PARAPHRASE
from asktwice.data.names import ONE_WORD_INSTRUCTION, fingerprint
from asktwice.data.options import OPTIONS
from asktwice.data.placeholders import Placeholders, fill
from asktwice.data.responses import ONE_WORD, OPEN, REPETITIONS, RT, TRIAL_COLUMNS, Responses
from asktwice.data.spreadsheet.columns import Columns
from asktwice.errors import InputError, option
from asktwice.papers.dentella.readers import answer_key
from asktwice.tasks.english.answers import OTHER
from asktwice.tasks.layouts.trials import SETTINGS, chosen_settings, read_trials
from asktwice.tasks.parts.begun_items import StoredItems, items_as_begun
from asktwice.tasks.parts.item_words import check_wordings, item_placeholders, item_words, without_text
from asktwice.tasks.parts.items import read_items
from asktwice.tasks.parts.kinds import item_answer
from asktwice.tasks.parts.materials import Materials, downloaded_items, item_texts
from asktwice.tasks.parts.reading import Trial
from asktwice.tasks.task import Asking, Browser, Layout, Plan, Prompt, Screen, Settings, Task

_TEXT_COLUMNS = [name for name in TRIAL_COLUMNS if name not in {"repetition", "accuracy", "lenient"}]


_TEMPLATES = {OPEN: "{prompt}", ONE_WORD: f"{{prompt}} {ONE_WORD_INSTRUCTION}"}
# A yes-or-no question implies its options. Any others are named.
_LISTING_OPTIONS = {
    name: text.replace("{prompt}", "{prompt} ({options})") for name, text in _TEMPLATES.items()
}


def schedule(
    items: Sequence[str],
    seed: int,
    chat_length: int = 1,
    settings: Sequence[str] = SETTINGS,
    repetitions: int = REPETITIONS,
    paraphrases: Sequence[str] = ("",),
) -> list[list[Trial]]:
    """Every item x setting x paraphrase x repetition, as chats in seeded random order.

    A chat stays within one setting, one wording and one pass through the items, so it never holds an item twice.
    """
    stream = random.Random(seed)
    chats = []
    for way in list(itertools.product(settings, paraphrases)) * repetitions:
        order = stream.sample(list(items), len(items))
        for start in range(0, len(order), chat_length):
            chats.append([(item, *way) for item in order[start : start + chat_length]])
    stream.shuffle(chats)
    times: Counter[tuple[str, str, str]] = Counter()

    def trial(item: str, setting: str, paraphrase: str) -> Trial:
        times[item, setting, paraphrase] += 1
        wording = {PARAPHRASE: paraphrase} if paraphrase else {}
        return {"item": item, "setting": setting, **wording, "repetition": times[item, setting, paraphrase]}

    return [[trial(*asked) for asked in chat] for chat in chats]


def _settings(options: Mapping[str, Any], materials: Materials) -> Settings:
    """The entries that a run's manifest records for this task.

    None means the paper's choice, which keeps older manifests valid. The paper's items are stored without their text.
    """
    if options["items"] is None:
        items = _records(answer_key()[["item", "fingerprint", "answer"]])
    else:
        items = items_as_begun(options["items"], options["begun"].get("items", [])) or _records(
            read_items(options["items"], quoted_in=" ".join(options["paraphrases"]))
        )
    if shared := [name for name in options["conditions"] if name in items[0]]:
        raise InputError(
            f"The items already have a column {shared[0]!r}. Give {option('conditions')} another name."
        )
    chosen, usual = (
        chosen_settings(options["settings"]),
        _LISTING_OPTIONS if OPTIONS in items[0] else _TEMPLATES,
    )
    return {
        "templates": {name: (options["prompts"] or {}).get(name, text) for name, text in usual.items()},
        "chat_length": options["chat_length"],
        "settings": None if chosen == list(SETTINGS) else chosen,
        "items": items,
    }


def _records(items: pd.DataFrame) -> StoredItems:
    return json.loads(items.to_json(orient="records", double_precision=15))


def _design(settings: Settings) -> tuple[Sequence[str], int]:
    return settings.get("settings") or SETTINGS, settings.get("repetitions") or REPETITIONS


def _size(plan: Plan) -> int:
    return len(plan.settings["items"]) * len(_design(plan.settings)[0])


def _prompts(plan: Plan) -> Iterator[Prompt]:
    items, chat_length = {item["item"]: item for item in plan.settings["items"]}, plan.settings["chat_length"]
    paraphrases, texts = (
        plan.settings.get("paraphrases") or {"": "{prompt}"},
        item_texts(plan.materials.items),
    )
    kept = {name: item_words(items[name], texts[name]) for name in list(texts)[: plan.limit]}
    check_wordings(plan.settings.get("paraphrases") or {}, kept)
    chats = schedule(list(texts), plan.seed, chat_length, *_design(plan.settings), list(paraphrases))
    for number, trials in enumerate(chats, start=1):
        for trial in (trial for trial in trials if trial["item"] in kept):
            item, words = items[trial["item"]], kept[trial["item"]]
            template = _whole(
                plan.settings["templates"][trial["setting"]], paraphrases[trial.get(PARAPHRASE, "")]
            )
            stand_in = "" if "prompt" in item else fill(template, without_text(words))
            yield Prompt(
                trial,
                fill(template, words),
                number if chat_length > 1 else None,
                stand_in,
                item_answer(item).options,
            )


def _whole(setting: str, paraphrase: str) -> str:
    """Insert a paraphrase into a setting's template, without listing the options twice."""
    setting = setting.replace(" ({options})", "") if "{options}" in paraphrase else setting
    return setting.replace("{prompt}", paraphrase)


def _described(settings: Settings) -> Iterator[str]:
    length = settings["chat_length"]
    asked, repetitions = _design(settings)
    yield f"each item {'once' if repetitions == 1 else f'{repetitions} times'} in the {' and the '.join(asked)} setting"
    yield "a fresh context each time" if length == 1 else f"chats of {length} questions"
    yield "own items" if "prompt" in settings["items"][0] else "the paper's items"


def _notes(name: str, settings: Settings) -> Iterator[str]:
    if settings["temperature"] == 0:
        yield f"{name} was asked at temperature 0, " + (
            "so stability is 1 by construction wherever it gave an answer, and says nothing of the model."
            if settings["chat_length"] == 1
            else "so stability would be 1 by construction, and shows only the effect of earlier questions."
        )
    if checks := are_checks(pd.DataFrame(settings["items"])).sum():
        yield f"{name}: {checks} of its items are attention checks, which are left out of every rate."


def _screen(wording: Mapping[str, Any], setting: str) -> Screen:
    instructions: tuple[str, ...] = (wording["comprehension_instructions"],)
    question = wording["open_question"]
    if setting == ONE_WORD:
        instructions, question = (
            (*instructions, wording["one_word_instructions"]),
            wording["one_word_question"],
        )
    return Screen(instructions=instructions, stimulus=question, style="question", lines=1)


def _tabulate(replies: pd.DataFrame, materials: Materials) -> Responses:
    """The table of trials, without attention checks and without anyone who failed one."""
    if "fingerprint" not in replies:
        replies, materials = _with_their_items(replies, materials)
    trials, exclusions = without_checks(replies, are_checks(replies))
    if "repetition" not in trials:
        trials = trials.assign(
            repetition=trials.groupby(["rater", "group", "setting", "fingerprint"]).cumcount() + 1
        )
    items = materials.items[~are_checks(materials.items)].drop(columns="item", errors="ignore")
    if "prompt" not in items:  # The paper's items, whose factors are in the answer key.
        items = items.merge(answer_key().drop(columns=["item", "answer"]), on="fingerprint", how="left")
    notes = []
    if other := (trials["response"] == OTHER).sum():
        notes.append(
            f"{other:,} of your participants' {len(trials):,} typed replies gave none of the options, "
            "and count as wrong."
        )
    further = [name for name in (OPTIONS, RT) if name in trials and trials[name].any()]
    columns = [*TRIAL_COLUMNS, *further, *materials.conditions, *materials.carried]
    return Responses(
        trials[list(dict.fromkeys(columns))].astype(dict.fromkeys(_TEXT_COLUMNS, str)).reset_index(drop=True),
        items=items.reset_index(drop=True),
        exclusions=exclusions,
        notes=tuple(notes),
        conditions=tuple(materials.conditions),
    )


def _with_their_items(exported: pd.DataFrame, materials: Materials) -> tuple[pd.DataFrame, Materials]:
    """Recover the items from exported rows, which hold each item's text and, under `details`, its other columns."""
    replies = exported.assign(fingerprint=list(map(fingerprint, exported["prompt"], exported["answer"])))
    asked = replies[~replies[MARK]].drop_duplicates("fingerprint")
    own = ["fingerprint", "answer", "prompt", *([OPTIONS] if asked[OPTIONS].any() else [])]
    items = [row["details"] | {name: row[name] for name in own} for row in asked.to_dict("records")]
    return replies, replace(materials, items=pd.DataFrame(items))


def _fits(source: Columns) -> bool:
    scored = source.has_any("accuracy", "reply", "response", "answer")
    if source.has_any("item", "prompt", "question") and (scored or source.has_any("repetition", "setting")):
        return True
    return scored and source.has_any("respondent", "participant", "model")


def _read_table(source: Columns, who: pd.DataFrame) -> Responses:
    trials, materials, exclusions = read_trials(source, who)
    # The layout has noted the same things already, with the rows of the file.
    return replace(_tabulate(trials, materials), exclusions=exclusions, notes=())


TASK = Task(
    name="comprehension",
    takes=("items", "repetitions", "settings", "paraphrases"),
    answer=item_answer,
    tabulate=_tabulate,
    asking=Asking(
        templates=_TEMPLATES,
        placeholders=Placeholders([{"prompt"}], {OPTIONS}),
        prompts=_prompts,
        size=_size,
        temperature=0.7,
        max_tokens=512,
        repetitions=REPETITIONS,
        rewording=lambda settings: item_placeholders(settings["items"][0]),
        settings=_settings,
        described=_described,
        notes=_notes,
    ),
    browser=Browser(
        columns={"prompt": "prompt", "answer": "answer"},
        screen=_screen,
        placeholders=dict.fromkeys(["open_question", "one_word_question"], Placeholders([{"prompt"}])),
        seconds_per_trial=12.2,  # The paper's median is 13.4 minutes for 66 trials.
        settings=SETTINGS,
        items=lambda source: downloaded_items() if source is None else read_items(source),
        typed=True,
        checked=True,
    ),
    layouts=(
        Layout(
            summary="trials: item, with accuracy, or with reply and answer",
            needs=(("item", "prompt", "question"), ("accuracy", "reply", "response", "answer")),
            fits=_fits,
            read=_read_table,
            specificity=0,
            file_words="trials",
            of_concepts=False,
        ),
    ),
)
