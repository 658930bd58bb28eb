"""How a server's replies were sampled and who served them: what is recorded, and what stays unknown."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from asktwice.respondents.sampling import NEUTRAL, TRUNCATING, Sampling, offered
from asktwice.runs import store
from asktwice.runs.store import Manifest, Record

SAMPLING = "sampling"  # The name of the manifest's field, and of the property that puts it in words.
OLLAMA = "fp_ollama"  # Ollama gives every reply this system fingerprint.
_OLLAMA_IGNORES = ("top_k", "min_p", "repeat_penalty")
_MOST_NAMED = 5


def _had_temperature(record: Record) -> bool:
    return "temperature" in record.get("sent", ())


def sampling_of(manifest: Manifest, records: dict[str, Record]) -> Sampling | None:
    """The sampling fields to send in this run. None for an older run that began without any."""
    if SAMPLING not in manifest:
        return None
    if any(map(_had_temperature, records.values())):
        return Sampling(manifest[SAMPLING]["sent"], settled=True)
    return Sampling(offered(manifest["extra"]))


def accepted(manifest: Manifest, record: Record) -> dict[str, Any] | None:
    """Which sampling fields the server accepted and refused, judging by one reply. None if the reply cannot show."""
    if not (SAMPLING in manifest and _had_temperature(record)):
        return None
    names, sent = offered(manifest["extra"]), record["sent"]
    return {
        "sent": {name: sent[name] for name in names if name in sent},
        "refused": [name for name in names if name not in sent],
    }


def tally(records: Iterable[Record], field: str) -> Counter[str]:
    """How many replies have each value of a field."""
    return Counter(str(record[field]) for record in records if field in record)


def _counted(values: Counter[str]) -> str:
    if len(values) < 2:
        return "".join(values)
    ranked = sorted(values.items(), key=lambda entry: (-entry[1], entry[0]))
    more = [f"and {len(values) - _MOST_NAMED} more"] * (len(values) > _MOST_NAMED)
    return ", ".join([*(f"{value}: {count:,}" for value, count in ranked[:_MOST_NAMED]), *more])


def _fields_sent(replied: Mapping[str, Record]) -> dict[str, Any]:
    """The sampling fields that were sent with a temperature, including those from `extra`."""
    sent: dict[str, Any] = next(
        (record["sent"] for record in replied.values() if _had_temperature(record)), {}
    )
    return {name: sent[name] for name in NEUTRAL if sent.get(name) is not None}


def properties(manifest: Manifest, replied: Mapping[str, Record]) -> dict[str, str]:
    """The rows that a server's run adds to its provenance."""
    return {
        SAMPLING: " ".join(_sampling(manifest, replied)),
        "provider": _counted(tally(replied.values(), "provider")),
        "system fingerprint": _counted(tally(replied.values(), "system_fingerprint")),
    }


def _sampling(manifest: Manifest, replied: Mapping[str, Record]) -> Iterator[str]:
    texts = [record for record in replied.values() if "vector" not in record]
    if not texts:
        return
    if fields := _fields_sent(replied):
        listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in fields.items())
        yield f"The temperature was sent with {listed}."
    if manifest["mode"] != store.GENERATED and any(map(_had_temperature, texts)):
        yield "The options were weighed at temperature 1, and the task's own temperature was applied afterwards."
    if refused := manifest.get(SAMPLING, {}).get("refused"):
        yield f"The server refused {', '.join(refused)}."
    if not all(map(_had_temperature, texts)):
        yield "Where no temperature was sent, sampling was left to the server."
    elif not fields:
        yield "Truncation and penalties were left to the server."
    if OLLAMA in tally(texts, "system_fingerprint"):
        yield f"The server was Ollama, which takes {', '.join(_OLLAMA_IGNORES)} from the model and not from a request."
    yield (
        "The server's defaults for all that was not sent, whether it applied what was sent, and the precision of "
        "its weights are unknown."
    )


def notes(name: str, manifest: Manifest, replied: Mapping[str, Record]) -> Iterator[str]:
    """Caveats about how the server, or a router in front of it, may have affected the results."""
    providers, systems = (tally(replied.values(), field) for field in ("provider", "system_fingerprint"))
    if manifest["mode"] == store.GENERATED and any(
        "vector" not in record and record.get("sent", {}).get("temperature") != 0
        for record in replied.values()
    ):
        yield from _truncation(name, manifest, replied, OLLAMA in systems)
    if manifest.get("completions") and OLLAMA in systems:
        yield f"{name}: Ollama applies a model's chat template even to /completions, so the prompts may not be plain."
    if len(providers) > 1:
        pinned = json.dumps({"provider": {"only": [providers.most_common(1)[0][0]]}})
        yield (
            f"{name}: the replies came from {len(providers)} providers ({_counted(providers)}), whose weights and "
            f"sampling can differ, so stability mixes the model with its route. The extra field {pinned} keeps to one."
        )
    routing = manifest.get("extra", {}).get("provider")
    if providers and not (isinstance(routing, dict) and routing.get("require_parameters")):
        yield (
            f"{name}: a router may pass requests to a provider that ignores the temperature. The extra field "
            '{"provider": {"require_parameters": true}} rules that out.'
        )
    if len(systems) > 1:
        yield (
            f"{name}: the replies have {len(systems)} system fingerprints ({_counted(systems)}), so the server's "
            "configuration was not the same for all of them."
        )


def _truncation(name: str, manifest: Manifest, replied: Mapping[str, Record], ollama: bool) -> Iterator[str]:
    sent = _fields_sent(replied) or manifest.get("extra", {})
    if ollama:
        yield (
            f"{name}: Ollama ignores a request's top_k, and keeps the 40 likeliest tokens unless the Modelfile sets "
            "another number. Such truncation raises stability."
        )
    elif left := [field for field in TRUNCATING if sent.get(field) is None]:
        yield (
            f"{name}: the requests did not set {', '.join(left)}, so it is unknown whether the server truncated "
            "its sampling, which raises stability."
        )
