"""A user's table of comprehension trials, one row per reply."""

import re
from collections.abc import Iterable

import pandas as pd

from asktwice.data.checks import MARK, are_checks, without_checks
from asktwice.data.conditions import PARAPHRASE, under_conditions
from asktwice.data.names import bare_prompt, fingerprint
from asktwice.data.responses import ONE_WORD, OPEN, RT, UNSPECIFIED
from asktwice.data.spreadsheet.columns import CONDITION, Columns
from asktwice.data.spreadsheet.labels import labels
from asktwice.data.spreadsheet.sheet import header_key, quoted, rows_named
from asktwice.data.spreadsheet.values import each, first_row, is_missing, numbers, required
from asktwice.errors import InputError, option
from asktwice.tasks.layouts.own_trials import is_own
from asktwice.tasks.layouts.respondents import who_answered
from asktwice.tasks.layouts.trial_design import carried_columns, read_conditions, set_aside_prompt_labels
from asktwice.tasks.layouts.trial_scores import marked_check_scores, scores
from asktwice.tasks.parts.items import shown_prompts
from asktwice.tasks.parts.materials import Materials

SETTINGS = (OPEN, ONE_WORD)
_SPELLINGS = {
    **dict.fromkeys(("openlength", "open", "openended"), OPEN),
    **dict.fromkeys(("oneword", "1word", "singleword"), ONE_WORD),
}
_BEFORE_NUMBER = re.compile(r"^(r|rep|repetition|run)[ _]?(?=\d+$)", re.IGNORECASE)
_CELL = ["respondent", "group", "setting", "item"]


def read_trials(source: Columns, who: pd.DataFrame) -> tuple[pd.DataFrame, Materials, pd.DataFrame]:
    """The scored replies, their materials, and the people who were left out for failing an attention check."""
    set_aside_prompt_labels(source)
    shown = shown_prompts(source)
    trials = who.assign(prompt=each(shown, bare_prompt))
    trials["wording"] = each(trials["prompt"], lambda text: text and fingerprint(text, ""))
    trials["item"] = _items(source, trials)
    trials["setting"] = _settings(source, trials, shown)
    trials = trials.join(scores(source, trials))
    trials, exclusions = _without_checks(source, trials)
    conditions = read_conditions(source, trials)
    # A condition that also serves as the setting is kept apart by that already.
    apart = [name for name in conditions.columns if (conditions[name] != trials["setting"]).any()]
    trials["group"] = under_conditions(conditions.assign(group=trials["group"]), apart)["group"]
    _refuse_two_items_in_one(source, trials, conditions)
    trials["repetition"] = number_repetitions(source, trials)
    items = _item_table(source, trials)
    trials["fingerprint"] = trials["item"].map(items["fingerprint"])
    trials = trials.assign(**{str(name): levels for name, levels in conditions.items()})
    carried = carried_columns(source, trials)
    by_item = carried.drop(columns=[RT, "item_id"], errors="ignore").groupby(trials["item"])
    items = items.join(by_item.first().loc[:, by_item.nunique().max() == 1])
    items = items[items["fingerprint"] != ""].drop_duplicates("fingerprint")
    return (
        trials.join(carried),
        Materials(items, conditions=list(conditions.columns), carried=list(carried.columns)),
        exclusions,
    )


def known_setting(label: str) -> str | None:
    """OPEN or ONE_WORD, for their usual spellings."""
    return _SPELLINGS.get(header_key(label))


def chosen_settings(given: str | Iterable[str] | None) -> list[str]:
    """The settings that the argument `settings` names, or both."""
    chosen = set()
    for name in given.split(",") if given and isinstance(given, str) else given or SETTINGS:
        if not (setting := known_setting(name)):
            raise InputError(f"{option('settings')} has {name!r}. Choose from {', '.join(SETTINGS)}.")
        chosen.add(setting)
    return [setting for setting in SETTINGS if setting in chosen]


def _items(source: Columns, trials: pd.DataFrame) -> pd.Series:
    column = source.take("item")
    if column is None:
        column = source.find(source.first_of("prompt", "question"))
        if column is None:
            raise source.lacks("item")
    elif not each(column, bare_prompt).equals(trials["prompt"]):
        return labels(source, column, "item")
    required(source.sheet, column, "item")
    return trials["prompt"].groupby(trials["wording"], sort=False).transform("first")


def _settings(source: Columns, trials: pd.DataFrame, shown: pd.Series) -> pd.Series | str:
    column = source.find("setting")
    if column is not None and not source.is_mapped("setting") and header_key(str(column.name)) != "setting":
        # A "condition" is often a property of the item, and a "version" that of a model.
        named = source.lister(CONDITION)
        others = (source.sheet.column(name) for name in (CONDITION, "version") if not named(name))
        fitting = (one for one in others if one is not None and each(one, known_setting).notna().any())
        crossed = (
            column.groupby(trials["item"]).nunique().max() > 1 and not each(column, is_missing, bool).any()
        )
        column = next(fitting, column if crossed and header_key(str(column.name)) == CONDITION else None)
    else:
        column = source.take("setting")
    if column is not None:
        source.used["setting"] = str(column.name)
        return labels(source, each(column, lambda label: known_setting(label) or label), "setting")
    if source.sheet.one_of_several and (setting := known_setting(source.sheet.name)):
        return setting
    one_word = shown != trials["prompt"]
    if one_word.any():
        source.note("the setting was told from whether each prompt asks for one word.")
        return each(one_word, lambda asked: ONE_WORD if asked else OPEN)
    return UNSPECIFIED


def _without_checks(source: Columns, trials: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Drop the paper's attention checks, known by their text, and anyone who failed those or a marked check."""
    papers = are_checks(trials)
    if papers.any():
        source.note(
            f"{papers.sum():,} attention-check row(s) were left out.", rows_named(trials.index[papers])
        )
    scored = pd.concat([trials[["respondent", "agent", "accuracy"]], marked_check_scores(source)])
    kept, exclusions = without_checks(scored, papers.reindex(scored.index, fill_value=True))
    if kept.empty:
        raise InputError(
            f"{source.sheet.place}: no trial is left after the attention checks, and the people who failed one. "
            f"Correct the key of the checks or, if they are ordinary trials, pass {option('columns', {MARK: ''})}"
        )
    if len(exclusions):
        source.note(
            f"all trials of the {len(exclusions):,} participant(s) who failed an attention check were left out."
        )
    return trials.loc[kept.index], exclusions


def number_repetitions(source: Columns, trials: pd.DataFrame) -> pd.Series:
    """Each trial's repetition from 1, as given or in the order of the rows. No trial may be there twice."""
    cells = trials.groupby(_CELL, sort=False)
    column = source.take("repetition")
    if column is None:
        repetitions = cells.cumcount() + 1
        _refuse_odd_repeat(source, trials, repetitions)
        if repetitions.max() > 1:
            numbered = "no column numbers the repetitions, so an item's rows were numbered in their order."
            source.note(" ".join([numbered, *who_answered(source, trials["item"], trials["setting"])]))
        return repetitions
    column = required(source.sheet, column[trials.index], "repetition")
    column = each(column, lambda cell: _BEFORE_NUMBER.sub("", cell))
    given = pd.Series(numbers(source.sheet, column.to_frame(), "a whole number")[:, 0], trials.index)
    if row := first_row((given % 1 != 0) | ~given.between(0, 1e9)):
        raise source.sheet.error(
            row, f"the repetition is {quoted(column[row])}. Number them 1, 2, 3 and so on."
        )
    trial = pd.DataFrame({"cell": cells.ngroup(), "repetition": given})
    if row := first_row(trial.duplicated()):
        raise source.sheet.error(
            row,
            f"the same trial is in row {first_row((trial == trial.loc[row]).all(axis=1))} (item "
            f"{quoted(trials['item'][row])}, repetition {given[row]:.0f}, same respondent and setting). "
            + "".join(f"{ask} " for ask in who_answered(source, trials["item"], trials["setting"], given))
            + f"Delete one or, if a column tells them apart, name it with {source.advice({CONDITION: 'NAME'})}, "
            f"{option('columns', {'setting': 'NAME'})} or "
            f"{option('columns', {'respondent': 'NAME'})}.",
        )
    return given.astype(int) + int(given.min() == 0)


def _refuse_odd_repeat(source: Columns, trials: pd.DataFrame, repetitions: pd.Series) -> None:
    """Without repetition numbers, a row too many shows as an item asked more often than most others."""
    sizes = trials.groupby(_CELL, sort=False).size()
    usual = sizes.groupby(level="respondent").quantile(0.5, interpolation="higher")
    allowed = trials["respondent"].map(usual)
    if row := first_row(repetitions > allowed):
        cell = trials.groupby(_CELL, sort=False).ngroup()
        same = trials.index[cell == cell[row]]
        where = f"the item {quoted(trials['item'][row])} is in {rows_named(same)}, but most items are there"
        ask = who_answered(source, trials["item"], trials["setting"])
        way_out = [*ask, "If it is all from one respondent, delete"] if ask else ["Delete"]
        raise source.sheet.error(
            row,
            f"the same trial may be there twice: {'' if ask else 'for this respondent '}{where} {allowed[row]:.0f} "
            f"time(s). {' '.join(way_out)} the extra row, or add a column `repetition`.",
        )


def _refuse_two_items_in_one(source: Columns, trials: pd.DataFrame, conditions: pd.DataFrame) -> None:
    """Refuse an id with two answers or, unless paraphrased, two texts, as when ids restart in each block."""
    told = trials[~each(trials["prompt"], is_missing, bool)]
    if any(header_key(str(name)) == PARAPHRASE for name in conditions):  # Its first wording names the item.
        told = told.iloc[:0]
    for rows, name, what in ((told, "wording", "text"), (trials, "answer", "answer")):
        if not (row := first_row(rows[name] != rows.groupby("item", sort=False)[name].transform("first"))):
            continue
        item, way_out = trials["item"][row], "Correct it, or give different items different ids."
        if name == "wording":
            whole = "question" not in source.used or "prompt" not in source.used
            text = source.used.get("prompt", source.used.get("question", "")) if whole else ""
            way_out = f"If these are different items, pass {source.advice({'item': text})} to tell them by their text."
            by_level = told.groupby([told["item"], *(levels[told.index] for _, levels in conditions.items())])
            if by_level["wording"].nunique().max() == 1 and _same_question(told):
                way_out += f" If one item is worded for each condition, pass {source.advice({'prompt': ''})} instead."
            way_out += " If it is a slip, correct it."
        elif "accuracy" in source.used:
            key = source.used["answer"]
            way_out += f" If {quoted(key)} holds the replies, pass {source.advice({'reply': key})}."
        other = first_row(rows["item"] == item)
        raise source.sheet.error(row, f"the item {quoted(item)} has another {what} in row {other}. {way_out}")


def _same_question(trials: pd.DataFrame) -> bool:
    """Whether the texts of each item differ only by what is added to the shortest, and share their answer."""
    versions = trials.drop_duplicates(["item", "prompt", "answer"]).groupby("item")
    return all(
        one["answer"].nunique() == 1 and all(min(one["prompt"], key=len) in text for text in one["prompt"])
        for _, one in versions
    )


def _item_table(source: Columns, trials: pd.DataFrame) -> pd.DataFrame:
    """Each item's `fingerprint`, `answer` and `prompt`, by id."""
    told = trials[~each(trials["prompt"], is_missing, bool)]
    items = trials.groupby("item", sort=False)[["answer"]].first()
    items["prompt"] = told.groupby("item")["prompt"].first().reindex(items.index, fill_value="")
    texts_and_keys = zip(items["prompt"], items["answer"], strict=True)
    items.insert(0, "fingerprint", [text and key and fingerprint(text, key) for text, key in texts_and_keys])
    if is_own(source):  # It may have no texts, and then only its own hashes say which items these are.
        stored = source.sheet.table["fingerprint"][trials.index].groupby(trials["item"]).first()
        items["fingerprint"] = items["fingerprint"].mask(items["prompt"] == "", stored)
    unmatched = "cannot be matched with the paper's people or with other files"
    if count := (items["fingerprint"] == "").sum():
        has_key = (items["answer"] != "").all()
        lacking = "text" if has_key else "answer key" if len(told) else "text and answer key"
        source.note(
            f"{count:,} item(s) {unmatched}, for want of their {lacking}. Items are matched by the columns "
            "`prompt` and `answer` together, never by id."
        )
    asked = trials.drop_duplicates(_CELL)
    asked = asked.assign(item=asked["item"].map(items["fingerprint"]))
    shared = set(asked.loc[asked.duplicated(_CELL), "item"]) - {""}
    if shared:
        alike = items["fingerprint"].isin(shared)
        items.loc[alike, "fingerprint"] = ""
        source.note(
            f"{alike.sum():,} items have the text and answer of another, so they {unmatched}. "
            "Give each its whole prompt, with the question, or one id."
        )
    return items.astype(str)
