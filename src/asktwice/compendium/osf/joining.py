"""Giving an item the same id in the authors' two files."""

import re

import pandas as pd

from asktwice.data.names import fingerprint
from asktwice.data.spreadsheet.sheet import listing
from asktwice.errors import InputError
from asktwice.papers.dentella.readers import answer_key

_QUESTION = re.compile(r"\bin this context\b.*", re.IGNORECASE | re.DOTALL)


def with_shared_items(
    models: pd.DataFrame, people: pd.DataFrame, place: str, notes: list[str]
) -> pd.DataFrame:
    """Both tables stacked, with `item`, `fingerprint` and `answer` shared.

    Each comes with its own `item`, and with the `id`, `prompt` and `wording` that its file gives, or "".
    The paper's items get the ids of our answer key.
    """
    ours, theirs = (
        table.groupby("item", sort=False)[["id", "prompt", "wording"]].first() for table in (models, people)
    )
    partner = _partners(ours, theirs, place, notes)
    prompts = theirs["prompt"].copy()
    for own, other in partner.items():
        if "?" not in prompts[other]:
            prompts[other] = max(prompts[other], ours["prompt"][own], key=len)
    key = answer_key().set_index("fingerprint")
    items = pd.DataFrame("", theirs.index, ["item", "fingerprint", "answer"], object)
    for number, (name, prompt) in enumerate(prompts.items(), 1):
        marks = [mark for answer in ("yes", "no") if (mark := fingerprint(prompt, answer)) in key.index]
        known = [key["item"][marks[0]], marks[0], key["answer"][marks[0]]] if marks else None
        items.loc[name] = known or [f"osf{number:02}", "", ""]
    if unknown := (items["fingerprint"] == "").sum():
        notes.append(
            f"{place}: {unknown} of {len(items)} items do not have the text of an item in our answer key."
        )
    trials = pd.concat([models.assign(item=models["item"].map(partner)), people], ignore_index=True)
    shared = items.loc[trials["item"]].set_axis(trials.index)
    answers = trials["answer"].mask(trials["answer"] == "", shared["answer"])
    return trials.assign(item=shared["item"], fingerprint=shared["fingerprint"], answer=answers)


def _partners(models: pd.DataFrame, people: pd.DataFrame, place: str, notes: list[str]) -> dict[str, str]:
    """Match each of the models' items to one of the people's: by its whole text, its sentence, or last its id."""

    def sentence(items: pd.DataFrame) -> pd.Series:
        texts = items["prompt"].map(lambda text: _QUESTION.sub("", text).strip())
        return texts.map(lambda text: text and fingerprint(text, ""))

    def pair(ours: pd.Series, theirs: pd.Series) -> dict[str, str]:
        ours, theirs = (keys[(keys != "") & ~keys.duplicated(keep=False)] for keys in (ours, theirs))
        owner = dict(zip(theirs, theirs.index, strict=True))
        return {str(item): owner[key] for item, key in ours.items() if key in owner}

    asked = all(items["prompt"].str.contains("?", regex=False).all() for items in (models, people))
    partner = pair(*(items["wording"] if asked else sentence(items) for items in (models, people)))
    by_id = pair(models["id"], people["id"])
    has_text = (models["prompt"] != "").all() and (people["prompt"] != "").all()
    # Where both have text, ids only bridge a few retyped items, and only if they agree on all the others.
    trusted = not has_text or (len(partner) >= len(models) / 2 and partner.items() <= by_id.items())
    if len(partner) < len(models) and trusted and len(by_id) == len(models) == len(people):
        notes.append(
            f"{place}: {len(models) - len(partner)} item(s) were joined by id, for want of the same text. "
            "Check that the two files number their items alike."
        )
        return by_id
    if len(partner) < len(models):
        lone = models[~models.index.isin(partner)]
        spare = people[~people.index.isin(list(partner.values()))]
        raise InputError(
            f"{place}: their items cannot be joined. Only the models have {_shown(lone)}. Only the people have "
            f"{_shown(spare) or 'nothing'}. Name the columns that hold the same text (models.prompt=NAME and "
            "people.prompt=NAME) or the same ids (models.item=NAME and people.item=NAME)."
        )
    if unmatched := len(people) - len(partner):
        notes.append(f"{place}: {unmatched} of the people's items have no trials of a model.")
    return partner


def _shown(items: pd.DataFrame) -> str:
    return listing(items["prompt"].where(items["prompt"] != "", items["id"]), 3)
