"""How a run was made, and what a reader of its results must be told."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from asktwice.data.conditions import PARAPHRASE, labelled
from asktwice.respondents.exchange import token_count
from asktwice.runs import forced, judged, served, store, thoughts
from asktwice.runs.store import Manifest, Record
from asktwice.runs.thinking_switch import switched_off
from asktwice.tasks.registry import TASKS, TEMPLATES

_RUN_ON = {store.SERVER: "a server", store.FUNCTION: "a Python function"}
_LONG_REPLY = 8  # Words. Sampling seldom gives a reply of this length three times.


def respondent_name(manifest: Manifest) -> str:
    """The name under which a run is reported. Forced choice gets a suffix, so that the modes are never pooled."""
    return manifest["name"] + (f" ({store.FORCED_CHOICE})" if manifest["mode"] == store.FORCED_CHOICE else "")


def group_name(manifest: Manifest, paraphrase: str = "") -> str:
    """The respondent's name with its levels of the conditions, as in "my-model (reasoning=on)"."""
    wording = {PARAPHRASE: paraphrase} if paraphrase else {}
    return labelled(respondent_name(manifest), manifest.get("conditions", {}) | wording)


def token_use(records: dict[str, Record]) -> str:
    """The tokens that the stored replies used."""
    replied = store.answered(records).values()
    read, written = (
        sum(token_count(record.get(kind)) or 0 for record in replied)
        for kind in ("prompt_tokens", "completion_tokens")
    )
    return f"{read:,} in prompts, {written:,} in replies" if read or written else "not reported"


def properties(manifest: Manifest, records: dict[str, Record], verdicts: dict[str, Record]) -> pd.DataFrame:
    """The run's settings as rows of respondent, property and value."""
    found: dict[str, Any] = {
        "model": manifest["model"],
        "revision": manifest.get("revision") or ", ".join(_served_by(records)) or "unknown",
        "run on": _RUN_ON.get(manifest["backend"], f"transformers, {manifest['dtype']}"),
        "mode": manifest["mode"],
        "seed": manifest["seed"],
        "extra request fields": ", ".join(f"{k}={v}" for k, v in manifest.get("extra", {}).items()),
        "asked through": "/completions" if manifest.get("completions") else "",
        "system prompt": manifest.get("system") or "",
        "examples": " ".join(f"[{prompt}] [{reply}]" for prompt, reply in manifest.get("examples") or ()),
        "template arguments": json.dumps(arguments) if (arguments := manifest.get("template_args")) else "",
        "begun on": manifest.get("date", ""),
        "tokens used": token_use(records),
        "judge": "".join(f"{one['judge']} ({judged.LABEL} readings)" for one in list(verdicts.values())[:1]),
    }
    if manifest["backend"] == store.SERVER:
        found |= served.properties(manifest, store.answered(records))
    for task, settings in manifest["tasks"].items():
        if replied := store.answered(records, task):
            described = [*_decoding(manifest, settings), *TASKS[task].asking.described(settings)]
            paraphrases = settings.get("paraphrases") or {}
            described += [f"each trial {times} times" for times in _repetitions(task, settings)]
            described += [f"in each of {len(paraphrases)} wordings"] if len(paraphrases) > 1 else []
            if (share := forced.held_on_average(replied.values())) is not None:
                described.append(f"the options held {forced.in_words(share)} on average")
            found[task] = "; ".join([f"{len(replied):,} replies", *described])
            for name, template in settings["templates"].items():
                found[f"{name} prompt"] = template if template != TEMPLATES.get(name) else ""
            found |= {f"{task} prompt, paraphrase {name}": text for name, text in paraphrases.items()}
            found[f"{task}, one prompt in full"] = manifest.get("rendered", {}).get(task, "")
    rows = [(group_name(manifest), key, str(value)) for key, value in found.items() if value != ""]
    return pd.DataFrame(rows, columns=["respondent", "property", "value"])


def _repetitions(task: str, settings: dict[str, Any]) -> list[int]:
    """The number of repetitions as a list of one, if this task is normally asked once. Otherwise an empty list."""
    return (
        [settings["repetitions"]]
        if settings.get("repetitions") and TASKS[task].asking.repetitions == 1
        else []
    )


def _decoding(manifest: Manifest, settings: dict[str, Any]) -> Iterator[str]:
    if settings.get("max_tokens"):
        temperature = settings["temperature"]
        yield "no temperature sent" if temperature is None else f"temperature {temperature:g}"
        if manifest["mode"] == store.GENERATED:
            yield f"at most {settings['max_tokens']} tokens"


def _served_by(records: dict[str, Record]) -> list[str]:
    return sorted({str(record["served_by"]) for record in records.values() if "served_by" in record})


def notes(manifest: Manifest, records: dict[str, Record], corrected: int) -> Iterator[str]:
    """The caveats that a report must show about this run."""
    name, tasks, replied = group_name(manifest), manifest["tasks"], store.answered(records)
    done = Counter(record["task"] for record in replied.values())
    failed = Counter(record["task"] for record in records.values() if "error" in record)
    for task in tasks:
        planned = manifest["planned"].get(task)
        if planned is None:
            yield f"{name}: the run is unfinished, and {task} has not begun."
        elif (unasked := planned - done[task] - failed[task]) > 0:
            yield f"{name}: the run is unfinished: {unasked:,} of {planned:,} {task} requests were not asked."
        if failed[task]:
            yield f"{name}: {failed[task]:,} {task} requests failed. They are left out, not scored as wrong."
    if manifest["mode"] == store.FORCED_CHOICE:
        yield f"{name}: answers were chosen from the options by log-probability. The model wrote no replies."
        yield from _weighed(name, manifest, replied)
    else:
        yield from _thinking(name, manifest, replied)
    for task in filter(done.get, tasks):
        yield from TASKS[task].asking.notes(name, tasks[task])
        if _repetitions(task, tasks[task]) and tasks[task]["temperature"] == 0:
            yield f"{name}: {task} was repeated at temperature 0, so its repetitions agree by construction."
    of_concepts = {
        task: bool(own.get("paraphrases")) for task, own in tasks.items() if "concepts" in TASKS[task].takes
    }
    if len(set(of_concepts.values())) > 1:
        plain = ", ".join(task for task, reworded in of_concepts.items() if not reworded)
        yield f"{name}: each wording is a respondent of its own, so no reworded task has a coherence with {plain}."
    if manifest["backend"] == store.SERVER and manifest["mode"] == store.GENERATED:
        yield from _ignored_temperature(name, manifest, replied)
    if manifest["backend"] == store.SERVER:
        yield from served.notes(name, manifest, replied)
    if "seed" in manifest.get("extra", {}):
        yield f"{name}: every request carried the same seed, which inflates stability."
    if len(models := _served_by(records)) > 1:
        yield f"{name}: the server answered with more than one model ({', '.join(models)})."
    if corrected:
        yield f"{name}: the user corrected the scoring of {corrected:,} of {len(replied):,} replies."


def _weighed(name: str, manifest: Manifest, replied: dict[str, Record]) -> Iterator[str]:
    shares = {
        task: forced.held_on_average(store.answered(replied, task).values()) for task in manifest["tasks"]
    }
    for task, share in shares.items():
        if share is not None:
            warning = " That is almost none, so the choices say little." if share < forced.ALMOST_NONE else ""
            yield f"{name}: in {task}, the options held {forced.in_words(share)} on average.{warning}"


def _thinking(name: str, manifest: Manifest, replied: dict[str, Record]) -> Iterator[str]:
    if alone := [key for key, record in replied.items() if thoughts.only_reasoning(record)]:
        yield f"{name}: the server sent {len(alone):,} finished replies wholly as reasoning. " + (
            "It never sent reasoning beside an answer, so they were read as the replies."
            if thoughts.untangled(replied)[alone[0]]["text"]
            else "Others have an answer beside their reasoning, so these were taken for thinking and count as empty."
        )
    if switched_off(manifest) and (count := thoughts.how_many_think(replied.values())):
        yield f"{name}: thinking was switched off, yet {count:,} of {len(replied):,} replies have some."


def _ignored_temperature(name: str, manifest: Manifest, replied: dict[str, Record]) -> Iterator[str]:
    repeats = defaultdict(list)
    for record in replied.values():
        task, trial = record["task"], record["trial"]
        if (counter := TASKS[task].asking.repeated_by) in trial and manifest["tasks"][task][
            "temperature"
        ] != 0:
            prompt = (task, *(value for field, value in trial.items() if field != counter))
            repeats[prompt].append(f"{record.get('reasoning', '')} {record['text']}".strip())
    groups = [texts for texts in repeats.values() if len(texts) > 1 and any(texts)]
    long = [texts for texts in groups if len(max(texts, key=len).split()) >= _LONG_REPLY]
    tested = long if len(long) >= 3 else groups
    same = sum(len(set(texts)) == 1 for texts in tested)
    if len(tested) >= 3 and same >= (0.9 if tested is long else 1) * len(tested):
        yield (
            f"{name}: the server seems to ignore the temperature, since {same} of {len(tested)} repeated "
            "prompts got the same text every time. If so, stability is 1 by construction."
            + ("" if tested is long else " The replies are short, so a very sure model would look the same.")
        )
