"""What the Method says of the materials, of who saw what, and of how the replies were scored."""

from collections.abc import Iterator

import pandas as pd

from asktwice.comprehension.analysis import CELL
from asktwice.data.conditions import ITEM_SET, PARAPHRASE
from asktwice.data.options import OPTIONS, options_in
from asktwice.data.responses import MISSING, MODEL, NO_ANSWER, ONE_WORD, OPEN, PEOPLE, UNSPECIFIED
from asktwice.experiment.layout import TIME_LIMIT
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_draft import concept_materials, dissimilarities
from asktwice.reporting.markup import plain, prose
from asktwice.reporting.wording import counted, listed, some_of, span
from asktwice.stats.cells import in_order

_MOST_NAMED = 6
_SETTINGS = {
    ONE_WORD: "In the one-word setting, the question asked for a single word.",
    OPEN: "In the open-length setting, the reply could be of any length.",
}


def materials(data: Compared) -> Iterator[str]:
    """The paragraphs of Materials and Design."""
    if len(data.own.trials):
        own = data.design.coded["group"].isin(data.own.trials["group"])
        conditions = [plain(name) for name in data.own.conditions if name not in (PARAPHRASE, TIME_LIMIT)]
        wanted = f" [Say what the levels of {listed(conditions)} consisted of.]" if conditions else ""
        yield prose(*_items(data, own), *_variables(data, data.design.coded[own])) + wanted
        yield prose(*_who_saw_what(data, data.design.coded[own]))
    if data.own.judgements:
        yield prose(*concept_materials(data))


def _items(data: Compared, own: pd.Series) -> Iterator[str]:
    design, trials = data.design, data.design.trials[own]
    text = f"The comprehension task had {counted(trials['item'].nunique(), 'item')}"
    if design.unit == ITEM_SET:
        sizes = trials["item"].groupby(design.coded[ITEM_SET], observed=True).nunique()
        text += f" in {counted(int((sizes > 1).sum()), 'set')} of matched versions"
        text += f", apart from {(sizes == 1).sum():,} that stood alone" if (sizes == 1).any() else ""
    yield f"{text}."
    if len(data.people):
        shared = data.people["item"].nunique()
        which = "They" if shared == trials["item"].nunique() else f"Of those, {shared:,}"
        yield f"{which} came from Dentella et al. (2024)."
    if trials["answer"].ne("").any():
        offered = trials[OPTIONS].fillna("").unique() if OPTIONS in trials else [""]
        options = list(dict.fromkeys(" or ".join(options_in(cell)) for cell in offered))
        yield f"The answer to each was {options[0] if len(options) == 1 else 'one of its own options'}."


def _variables(data: Compared, trials: pd.DataFrame) -> Iterator[str]:
    """Each condition and factor with its levels, and within or between what it varied."""
    design = data.design
    yield from (words for setting, words in _SETTINGS.items() if (trials["setting"] == setting).any())
    for code in [*design.conditions, *design.factors]:
        known = trials[trials[code].notna() & (trials[code] != UNSPECIFIED)]
        levels, name = in_order(set(known[code])), design.headings[code]
        kind = "condition" if code in design.conditions else "factor"
        called = f"The {kind}" if name == kind else f"The {kind} {name}"
        if len(levels) < 2:
            yield f"{called} had the level {listed(levels)} wherever it was stated."
            continue
        units = {"models": known[known["agent"] == MODEL], "participants": known[known["agent"] == PEOPLE]}
        ways = [
            f"{_within_or_between(rows, 'respondent', code)} {noun}"
            for noun, rows in units.items()
            if rows[code].nunique() > 1
        ]
        unit = (
            "item" if (known.groupby("item")[code].nunique() > 1).any() or design.unit == "item" else ITEM_SET
        )
        ways.append(f"{_within_or_between(known, unit, code)} {'items' if unit == 'item' else 'sets'}")
        yield f"{called} ({some_of(levels, _MOST_NAMED)}) varied {listed(ways)}."
        people = units["participants"]
        if people[code].nunique() > 1 and _within_or_between(people, "respondent", code) == "between":
            sizes = people.groupby(code)["respondent"].nunique()
            yield f"The participants were divided into {listed(f'{size:,} {level}' for level, size in sizes.items())}."


def _within_or_between(trials: pd.DataFrame, unit: str, code: str) -> str:
    varies = trials.groupby(unit)[code].nunique() > 1
    return "within" if varies.all() else "within some" if varies.any() else "between"


def _who_saw_what(data: Compared, trials: pd.DataFrame) -> Iterator[str]:
    """For models and for people: how many of the items each met, how often, and under what."""
    total = trials["item"].nunique()
    for agent, rows in trials.groupby("agent"):
        each, several = rows.groupby("respondent"), rows["respondent"].nunique() > 1
        who = f"{'Each' if several else 'The'} {'model' if agent == MODEL else 'participant'}"
        seen, times = each["item"].nunique(), rows.groupby(CELL).size()
        items = f"all {total:,} items" if seen.min() == total else f"{span(seen)} of the {total:,} items"
        if (
            data.design.unit == ITEM_SET
            and (rows.groupby(["respondent", ITEM_SET])["item"].nunique() == 1).all()
        ):
            items += ", never two of one set,"
        often = "once" if times.max() == 1 else f"{span(times)} times"
        text = f"{who} {'answered' if agent == MODEL else 'saw'} {items} {often} each"
        varied = [
            "wording" if (name := data.design.headings[code]) == PARAPHRASE else f"level of {name}"
            for code in data.design.conditions
            if (rows.groupby(["respondent", "item"])[code].nunique() > 1).any()
        ]
        settings = sorted(set(rows["setting"]) - {UNSPECIFIED})
        repeated = (rows.groupby(["group", "respondent", "item"])["setting"].nunique() > 1).any()
        varied += ["setting"] if repeated else []
        text += f", under each {listed(varied)}" if varied else ""
        if len(settings) == 1:
            text += f", in the {settings[0]} setting"
        elif settings and each["setting"].nunique().max() == 1:
            text += ", in one of the settings"
        yield f"{text}."


def scoring(data: Compared) -> Iterator[str]:
    """How replies became accuracy and stability, and how judgements became dissimilarities."""
    if len(data.own.trials):
        yield prose(*_of_replies(data.own.trials))
    if data.own.judgements:
        yield prose(*dissimilarities(data))


def _of_replies(trials: pd.DataFrame) -> Iterator[str]:
    yield "Accuracy was the share of scored trials with the right answer."
    if trials.duplicated(CELL).any():
        yield "Stability was the share of repeated items that got the same answer every time (Dentella et al., 2024)."
    counts = trials["response"].value_counts()
    for kinds, fate in ((NO_ANSWER, "gave no answer and counted as wrong"), (MISSING, "were left out")):
        if found := [f"{counts[kind]:,} {kind}" for kind in kinds if kind in counts]:
            total = sum(counts.get(kind, 0) for kind in kinds)
            yield f"Of {len(trials):,} replies, {total:,} {fate} ({', '.join(found)})."
    readers = trials.get("read_by", pd.Series(dtype=str)).value_counts()
    for reader, words in (
        ("judge", "were model-labelled by a judge that saw no key"),
        ("user", "were corrected by us"),
    ):
        if reader in readers:
            yield f"The readings of {readers[reader]:,} replies {words}."
