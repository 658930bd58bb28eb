"""What a run would send, worked out without a model."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from asktwice.data.conditions import PARAPHRASE
from asktwice.errors import option
from asktwice.runs import store
from asktwice.runs.materials import materials_of
from asktwice.runs.options import Options
from asktwice.runs.plan import Question, questions
from asktwice.runs.provenance import group_name
from asktwice.runs.session import still_open
from asktwice.runs.store import Manifest, Record


def preview(folder: Path, manifest: Manifest, records: dict[str, Record], options: Options) -> Iterator[str]:
    """The lines of a dry run: what goes with every prompt, then each task's requests with samples."""
    yield from _with_every_prompt(manifest)
    total, more = 0, ""
    for task in options.chosen_tasks():
        materials = materials_of(folder, manifest, records, task)
        if not (planned := questions(manifest, task, materials, options.limit)):
            example = questions(manifest, task, replace(materials, features=["have a tail"]), options.limit)
            more = f", and {len(example):,} more for each feature that it lists"
            yield f"{task.name}: {len(example):,} requests for each listed feature (davinci-002 listed 580)"
            yield _sample(manifest, example[0])
            continue
        pending = still_open(planned, records)
        total += len(pending)
        settings = manifest["tasks"][task.name]
        how = ""
        if settings.get("max_tokens"):
            how = f", temperature {settings['temperature']}, max tokens {settings['max_tokens']}"
        yield f"{task.name}: {len(planned):,} requests, {len(pending):,} still to ask{how}"
        kinds = {(one.prompt.trial.get("setting"), one.prompt.trial.get(PARAPHRASE)): one for one in planned}
        yield from (_sample(manifest, one) for one in (kinds.values() if len(kinds) > 1 else planned[:2]))
    yield f"{options.model_name} would be sent {total:,} requests{more}."
    if options.max_requests:
        room = max(options.max_requests - len(store.answered(records)), 0)
        yield f"{option('max_requests')} allows {room:,} of them."


def _with_every_prompt(manifest: Manifest) -> Iterator[str]:
    if manifest.get("conditions"):
        yield f"Reported as: {group_name(manifest)}"
    if arguments := manifest.get("template_args"):
        yield f"Template arguments: {json.dumps(arguments, ensure_ascii=False)}"
    if manifest.get("completions"):
        yield "Sent to /completions, as plain text."
        return  # The samples then hold the rest.
    if system := manifest.get("system"):
        yield f"System prompt: {system}"
    for number, (prompt, reply) in enumerate(manifest.get("examples") or (), start=1):
        yield f"Example {number}: {prompt}\n    Reply: {reply}"


def _sample(manifest: Manifest, question: Question) -> str:
    text = question.request(manifest).plain_text() if manifest.get("completions") else question.prompt.text
    return indent(text, "    ")
