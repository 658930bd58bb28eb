"""What the Method says of the models, and of how they and the participants were asked, from the inputs' provenance."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from asktwice.data.conditions import without_levels
from asktwice.data.names import PARTICIPANTS
from asktwice.data.responses import MODEL, PEOPLE
from asktwice.experiment.time_limits import SITTINGS_KEPT
from asktwice.reporting.baseline import Compared
from asktwice.reporting.markup import plain, prose, verbatim
from asktwice.reporting.wording import by_model, counted, listed, some_of, span
from asktwice.runs.served import SAMPLING
from asktwice.runs.store import FORCED_CHOICE, GENERATED
from asktwice.tasks.registry import TASKS

_Facts = dict[str, dict[str, str]]  # Each run's properties, by its name.
_MOST_NAMED = 6
# How a task was asked is recorded as phrases. These become clauses, or are dropped if they are told elsewhere.
_CLAUSES = {
    r"[\d,]+ replies|each item .*|(own|the paper's) items|in each of \d+ wordings|the options held .*": "",
    r"temperature .*": r"at \g<0>",
    r"no temperature sent": "at the server's own temperature",
    r"at most \d+ tokens": "",
    r"a fresh context each time|chats of .*": r"in \g<0>",
    r"a seeded sample": "on a random sample of the possible trials",
    r"the people's triplets": "on the triplets that the participants of Suresh et al. (2023) judged",
    r"one order|both orders": r"with the options in \g<0>",
    r"each trial (\d+) times": r"\1 times for each trial",
    r"(the \d+ most listed )?features of .*": r"on \g<0>",
}
_SENTENCES = {
    "template arguments": "{who} had the chat template's arguments {value}.",
    "extra request fields": "The requests to {who} also carried {value}.",
    "asked through": "{who} completed plain text, with no chat template.",
    "system prompt": "{who} had a system prompt, which the Appendix gives.",
    "examples": "{who} first saw the examples that the Appendix gives.",
    "provider": "The replies of {who} came from these providers: {value}.",
    "judge": "The judge for {who} was {value}.",
    SAMPLING: "{who} answered through a server. {value}",
}


def _facts(data: Compared) -> _Facts:
    """A respondent with several runs has their values joined."""
    facts: _Facts = defaultdict(dict)
    if len(table := data.own.provenance.drop_duplicates()):
        for (respondent, name), values in table.groupby(["respondent", "property"], sort=False)["value"]:
            facts[str(respondent)][str(name)] = "; ".join(values)
    return facts


def _runs(data: Compared) -> _Facts:
    return {name: own for name, own in _facts(data).items() if "model" in own}


def _model_of(name: str) -> str:
    return without_levels(name).removesuffix(f" ({FORCED_CHOICE})")


def models(data: Compared) -> Iterator[str]:
    """The models, each once. Runs are of one model if they share a name, or the same weights or server's model."""
    trials, runs = data.own.trials, _runs(data)
    respondents = [*trials.loc[trials["agent"] == MODEL, "respondent"].unique()]
    respondents += [one.respondent for one in data.own.judgements if one.agent == MODEL]
    sources = {_model_of(name): (own["model"], own["revision"]) for name, own in runs.items()}
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in dict.fromkeys(map(_model_of, respondents)):
        names[sources.get(name, (name, "unknown"))].append(name)
    if not names:
        return
    sentences = [
        f"We tested {counted(len(names), 'language model')}: {listed(_named(*one) for one in names.items())}."
    ]
    routes = _holders(
        {name: own["run on"] for name, own in runs.items() if own["run on"].startswith("transformers")}
    )
    sentences += [
        f"We ran {_who(some, runs)} locally with {route.replace(', ', ', in ')}."
        for route, some in routes.items()
    ]
    unrecorded = any(name not in sources for some in names.values() for name in some)
    wanted = (
        " [Add the versions, prompts and sampling settings of the models whose replies came from a file.]"
    )
    yield prose(*sentences) + (wanted if unrecorded else "")


def _named(source: tuple[str, str], names: list[str]) -> str:
    model, revision = source
    commit = revision[:7] if re.fullmatch("[0-9a-f]{40}", revision) else revision
    details = [f"revision {commit}"] if revision not in ("unknown", model) else []
    if len(names) > 1:
        return f"{model} ({', '.join([*details, f'reported as {listed(names)}'])})"
    details = ([model] if model != names[0] else []) + details
    return names[0] + (f" ({', '.join(details)})" if details else "")


def _holders(values: dict[str, str]) -> dict[str, list[str]]:
    """Each value once, with the runs that have it."""
    holders: dict[str, list[str]] = defaultdict(list)
    for name, value in values.items():
        holders[value].append(name)
    return holders


def _who(names: list[str], runs: _Facts) -> str:
    """These runs, by their models' names where that loses nothing."""
    named = by_model(names, runs)
    return (
        "every model"
        if len(names) == len(runs) and len(set(map(_model_of, names))) > 1
        else some_of(named, _MOST_NAMED)
    )


def procedure(data: Compared) -> Iterator[str]:
    """A paragraph on the models' runs, and one on the participants' sittings."""
    if runs := _runs(data):
        yield prose(*_asking(runs), *_sampling(runs))
    if sentences := list(_sittings(_facts(data).get(PARTICIPANTS, {}))):
        yield prose(*sentences)
    elif PEOPLE in {*data.own.trials["agent"], *(source.agent for source in data.own.judgements)}:
        yield "[Say how the participants were tested, and how they were instructed.]"


def _asking(runs: _Facts) -> Iterator[str]:
    for task in TASKS:
        ways = {
            name: listed(dict.fromkeys(filter(None, map(_clause, own[task].split("; ")))))
            for name, own in runs.items()
            if task in own
        }
        for way, names in _holders(ways).items():
            if way:
                yield f"In the {task.replace('-cot', ' (chain of thought)')} task, we asked {_who(names, runs)} {way}."
    recorded = " ".join(own[task] for own in runs.values() for task in TASKS if task in own)
    if len(limits := pd.Series(re.findall(r"at most (\d+) tokens", recorded)).astype(int)):
        varying = ", depending on the model or the task" if limits.nunique() > 1 else ""
        yield f"A reply could have at most {span(limits)} tokens{varying}."
    if forced := [name for name, own in runs.items() if FORCED_CHOICE in own["mode"]]:
        yield f"For {_who(forced, runs)}, each answer was chosen among the options by its log-probability."
    if days := sorted(day for own in runs.values() for day in own.get("begun on", "").split("; ") if day):
        first, last = (f"{day.day} {day:%B %Y}" for day in map(pd.Timestamp, (days[0], days[-1])))
        yield f"The runs were begun {f'on {first}' if first == last else f'between {first} and {last}'}."


def _clause(phrase: str) -> str:
    matches = ((re.fullmatch(pattern, phrase), clause) for pattern, clause in _CLAUSES.items())
    return next((match.expand(clause) for match, clause in matches if match), phrase)


def _sampling(runs: _Facts) -> Iterator[str]:
    local = [
        name
        for name, own in runs.items()
        if own["run on"].startswith("transformers") and GENERATED in own["mode"]
    ]
    if local:
        yield f"For {_who(local, runs)}, tokens were chosen by temperature alone, with no truncation and no penalties."
    for fact, sentence in _SENTENCES.items():
        values = {
            name: own[fact] if "{value}" in sentence else "" for name, own in runs.items() if fact in own
        }
        for value, names in _holders(values).items():
            yield re.sub("^every", "Every", sentence.format(who=_who(names, runs), value=value))


def _sittings(facts: dict[str, str]) -> Iterator[str]:
    tasks = [name.partition(": ")[0] for name in facts if name.endswith(SITTINGS_KEPT)]
    if tasks:
        yield "Participants took part in a web browser, in an experiment built with jsPsych (de Leeuw et al., 2023)."
    for task in tasks:
        if minutes := facts.get(f"{task}: median minutes on trials"):
            yield f"The trials of the {task} task took them a median of {minutes} minutes."


def prompts(data: Compared) -> Iterator[str]:
    """Each recorded prompt and each changed instruction once, with those who saw it."""
    runs, holders = _runs(data), defaultdict(list)
    for respondent, name, value in data.own.provenance.drop_duplicates().to_numpy():
        if "prompt" in name or name == "examples" or ": wording of " in name:
            holders[name, value].append(respondent)
    for (name, value), names in holders.items():
        who = _who(names, runs) if set(names) <= set(runs) else "the participants"
        yield from (f"{plain(name[0].upper() + name[1:])}, for {plain(who)}:", verbatim(value))
