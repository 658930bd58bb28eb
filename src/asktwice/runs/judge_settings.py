"""The settings on which a judge's readings depend, so that all readings of a run come from one judge."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from asktwice.defaults import AUTO, JUDGE_MAX_TOKENS
from asktwice.errors import InputError, option
from asktwice.respondents.exchange import NEXT_QUESTION
from asktwice.runs import store
from asktwice.runs.respondent import RespondentOptions, without_port
from asktwice.runs.store import Record

_ON_THE_LINE = ("model", "base_url", "revision", "template_args")  # The others are under `settings`.


def settings_of(options: RespondentOptions) -> dict[str, Any]:
    """The judge's settings, as each line of judged.jsonl stores them under `settings`."""
    settings = {
        "temperature": 0.0 if options.temperature == "default" else options.temperature,
        "max_tokens": options.max_tokens or JUDGE_MAX_TOKENS,
        "dtype": options.dtype if options.backend == store.LOCAL else None,
        "extra": dict(options.extra or {}) or None,
        "completions": options.completions,
    }
    return json.loads(json.dumps(settings))


def recorded(line: Record) -> dict[str, Any]:
    """The settings that a line of judged.jsonl records.

    Older lines have no `settings`, so these are recovered from the fields that were sent to the server.
    """
    known = {name: line.get(name) for name in _ON_THE_LINE}
    if "settings" in line or "sent" not in line:
        return known | line.get("settings", {})
    sent = dict(line["sent"])
    known["temperature"] = sent.pop("temperature", None)
    known["max_tokens"] = sent.pop("max_tokens", None) or sent.pop("max_completion_tokens", JUDGE_MAX_TOKENS)
    if known["template_args"]:
        sent.pop("chat_template_kwargs", None)
    if "stop" not in sent or sent["stop"] == list(NEXT_QUESTION):  # Any other is the user's own field.
        known["completions"] = bool(sent.pop("stop", None))
    return known | {"extra": sent or None}


def check_same_judge(folder: Path, lines: Collection[Record], now: Mapping[str, Any]) -> None:
    """Refuse to continue with settings other than those of the stored readings.

    Two changes are allowed: the server's port, and a higher token cap, which cannot alter a reply that had finished.
    """
    for before in map(recorded, lines):
        for name, value in now.items():
            if _allows(name, before.get(name, value), value):
                continue
            was, given = (json.dumps(one, ensure_ascii=False) for one in (before[name], value))
            how = "." if name == "model" else f", whose {option(name)} was {was} and is now {given}."
            raise InputError(
                f"{folder} already has the readings of the judge {before['model']}{how} Give that one, or add "
                f"{option('remove_judge', True)} to discard them."
            )


def _allows(name: str, before: Any, now: Any) -> bool:
    if name == "base_url" and before and now:
        before, now = without_port(before), without_port(now)
    # "auto" is compared later, once the model has loaded and its precision is known.
    if name == "dtype" and now == AUTO:
        return True
    return bool(now >= before if name == "max_tokens" else now == before)
