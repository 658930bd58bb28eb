"""The Method section of `methods.md`, from what the inputs record."""

import importlib.metadata
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from asktwice.comprehension.analysis import CELL
from asktwice.data.conditions import ITEM_SET, PARAPHRASE, without_levels
from asktwice.data.options import OPTIONS, options_in
from asktwice.data.responses import MISSING, MODEL, NO_ANSWER, PEOPLE, UNSPECIFIED
from asktwice.reporting import apa
from asktwice.reporting.apa import counted, listed, plain
from asktwice.reporting.baseline import Compared
from asktwice.reporting.concept_draft import concept_analysis
from asktwice.reporting.draft_analysis import comprehension_analysis
from asktwice.reporting.draft_participants import participants
from asktwice.runs.served import SAMPLING
from asktwice.runs.store import GENERATED
from asktwice.stats.cells import in_order
from asktwice.stats.same_answers import SHUFFLES

_OF_A_MODEL = ("model", "revision", "run on")
_NOT_PROCEDURE = (*_OF_A_MODEL, SAMPLING, "tokens used", "file", "columns")
_MOST_NAMED = 6


def method(data: Compared) -> Iterator[str]:
    """The section's headings and paragraphs."""
    parts = {
        "Models": _models(data),
        "Participants": participants(data),
        "Materials and Design": _materials(data),
        "Procedure": _procedure(data),
        "Scoring": _scoring(data),
        "Statistical Analysis": _analysis(data),
    }
    for heading, paragraphs in parts.items():
        if found := list(paragraphs):
            yield from (f"### {heading}", *found)


def _facts(data: Compared) -> dict[str, dict[str, list[str]]]:
    facts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for respondent, name, value in data.own.provenance.drop_duplicates().to_numpy():
        facts[respondent][name].append(value)
    return facts


def _names(names: list[str]) -> str:
    more = [f"{len(names) - _MOST_NAMED} others"] if len(names) > _MOST_NAMED + 1 else []
    return listed([*map(plain, names[:_MOST_NAMED] if more else names), *more])


def _models(data: Compared) -> Iterator[str]:
    trials = data.own.trials
    names = [*trials.loc[trials["agent"] == MODEL, "respondent"].unique()]
    names += [without_levels(one.respondent) for one in data.own.judgements if one.agent == MODEL]
    if not (names := list(dict.fromkeys(names))):
        return
    yield f"We tested {counted(len(names), 'language model')}: {_names(names)}."
    facts = _facts(data).values()
    runs = {tuple(plain(", ".join(own[name])) for name in _OF_A_MODEL) for own in facts if "model" in own}
    if runs:
        yield apa.table(["Model", "Revision", "Run on"], sorted(runs))
        yield from _sampling(data)
    if any("file" in own for name, own in _facts(data).items() if name.startswith(tuple(names))) or not runs:
        yield "[Add the versions, prompts and sampling settings of the models whose replies came from a file.]"


def _sampling(data: Compared) -> Iterator[str]:
    """How tokens were drawn: a paragraph for the local models, and one for each way in which a server was asked."""
    local: list[str] = []
    served: dict[str, list[str]] = defaultdict(list)
    for respondent, own in _facts(data).items():
        if any(route.startswith("transformers") for route in own["run on"]) and GENERATED in own["mode"]:
            local.append(respondent)
        for account in own[SAMPLING]:
            served[account].append(respondent)
    if local:
        yield f"For {_names(local)}, tokens were chosen by temperature alone, with no truncation and no penalties."
    for account, names in served.items():
        yield f"{_names(names)} {'were' if len(names) > 1 else 'was'} asked through a server. {plain(account)}"


def _materials(data: Compared) -> Iterator[str]:
    study = data.comprehension
    trials = study.trials[study.trials["group"].isin(data.own.trials["group"])]
    if len(trials):
        cells = trials[OPTIONS].fillna("").unique() if OPTIONS in trials else [""]
        options = _names(["/".join(options_in(cell)) for cell in cells])
        least, most = trials.groupby(CELL).size().agg(["min", "max"])
        times = "once" if most == 1 else f"{most} times" if least == most else f"{least} to {most} times"
        design = data.design
        text = f"The comprehension task had {counted(trials['item'].nunique(), 'item')}"
        if design.unit == ITEM_SET:
            sizes = trials["item"].groupby(design.coded[ITEM_SET], observed=True).nunique()
            text += f" in {counted(int((sizes > 1).sum()), 'set')}"
            text += f", apart from {(sizes == 1).sum():,} that stood alone" * bool((sizes == 1).any())
        text += f", with the response options {options}." if trials["answer"].ne("").any() else "."
        seen = trials[trials["agent"] == PEOPLE].groupby("respondent")["item"].nunique()
        if seen.max() < trials["item"].nunique():
            text += f" A participant saw {f'{seen.min():,} to ' * (seen.nunique() > 1)}{seen.max():,} of the items."
        text += f" A respondent met each of their items {times}"
        text += " in each of their wordings" * (PARAPHRASE in data.own.conditions)
        settings = [one for one in trials["setting"].unique() if one != UNSPECIFIED]
        text += f" per setting ({_names(sorted(settings))})." if settings else "."
        for kind, codes in (("condition", design.conditions), ("factor", design.factors)):
            for name in (design.headings[code] for code in codes):
                levels = in_order(set(trials[name].dropna()) - {UNSPECIFIED})
                called = kind if name == kind else f"{kind} {plain(name)}"
                text += f" The {called} had the level{'s' * (len(levels) > 1)} {_names(levels)}."
        yield text
    if data.own.judgements:
        tasks = _names(list(dict.fromkeys(source.method for source in data.own.judgements)))
        yield f"Following Suresh et al. (2023), the structure of {len(data.judged):,} concepts was measured by {tasks}."


def _procedure(data: Compared) -> Iterator[str]:
    """Each recorded fact once, with the respondents of whom it holds."""
    facts = {name: own for name, own in _facts(data).items() if set(own) - set(_NOT_PROCEDURE)}
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    for respondent, own in facts.items():
        for name, values in own.items():
            for value in values if name not in _NOT_PROCEDURE else ():
                holders[name, value].append(respondent)
    by_whom: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
    for fact, respondents in holders.items():
        by_whom[tuple(respondents)].append(fact)
    for names, shared in sorted(by_whom.items(), key=lambda entry: -len(entry[0])):
        quoted = [(name, value) for name, value in shared if "prompt" in name or name == "examples"]
        settings = [
            f"{plain(name)} ({plain(value)})" for name, value in shared if (name, value) not in quoted
        ]
        who = "every run" if len(names) == len(facts) > 1 else _names(list(names))
        if settings:
            yield f"For {who}, the settings were {listed(settings)}."
        for name, value in quoted:
            yield from (f"For {who} ({plain(name)}):", apa.verbatim(value))


def _scoring(data: Compared) -> Iterator[str]:
    trials = data.own.trials
    if trials.empty:
        return
    counts = trials["response"].value_counts()
    text = (
        "Accuracy was the proportion of scored trials with the right answer. An item was stable if all its "
    )
    text += "repetitions received the same answer (Dentella et al., 2024)."
    for kinds, fate in ((NO_ANSWER, "gave no answer and counted as wrong"), (MISSING, "were left out")):
        if found := [f"{kind}: {counts[kind]:,}" for kind in kinds if kind in counts]:
            total = sum(counts.get(kind, 0) for kind in kinds)
            text += f" Of {len(trials):,} replies, {total:,} {fate} ({'; '.join(found)})."
    readers = trials.get("read_by", pd.Series(dtype=str)).value_counts()
    for reader, words in (
        ("judge", "were model-labelled by a judge that saw no key"),
        ("user", "were corrected by us"),
    ):
        text += f" The readings of {readers[reader]:,} replies {words}." if reader in readers else ""
    yield text


def _analysis(data: Compared) -> Iterator[str]:
    study, sentences = (
        data.comprehension,
        [f"Data were analysed with asktwice {_version()} (seed {data.seed})."],
    )
    sentences += comprehension_analysis(study)
    if data.own.judgements:
        sentences += concept_analysis(data)
    if data.consistency["p"].notna().any():
        sentences.append(
            "Agreement within and between wordings was the share of a question's pairs of readable replies that gave "
            "the same answer, averaged over questions. Their difference had a one-sided permutation test, which "
            f"shuffled each question's replies among its wordings ({SHUFFLES:,} draws, mid-*p*)."
        )
    yield " ".join(sentences)


def _version() -> str:
    return next((one.version for one in importlib.metadata.distributions(name="asktwice")), "(not installed)")
