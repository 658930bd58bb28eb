"""Put a model through the tasks, keeping every reply as it arrives."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from asktwice.data.spreadsheet.reading import Table
from asktwice.defaults import CONCURRENCY, RETRIES, TIMEOUT
from asktwice.errors import InputError, option
from asktwice.respondents.exchange import NoEmbeddings, RunStopped
from asktwice.respondents.local import LocalModel
from asktwice.runs import served, store
from asktwice.runs.judged import JUDGED
from asktwice.runs.manifest import continued, describe
from asktwice.runs.materials import materials_of, save_transcription
from asktwice.runs.options import Options
from asktwice.runs.plan import Question, check_prompts, check_size, is_finished, questions
from asktwice.runs.preview import preview
from asktwice.runs.respondent import Respondent
from asktwice.runs.review import CORRECTIONS, REVIEW
from asktwice.runs.scores import COUNTS, SCORES, scores_after_asking_nothing, scores_destination, write_scores
from asktwice.runs.session import ask_task, still_open
from asktwice.runs.store import Manifest, Record
from asktwice.runs.thoughts import untangled
from asktwice.tasks.parts.features import SHEET
from asktwice.tasks.registry import DEFAULT_TASK, LISTER
from asktwice.tasks.task import Settings


def run(
    model: str | PathLike[str] | Callable[[str], Any],
    out: str | PathLike[str],
    *,
    tasks: str | Iterable[str] = DEFAULT_TASK,
    name: str | None = None,
    base_url: str | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    forced_choice: bool = False,
    seed: int = 0,
    temperature: float | Literal["default"] | None = "default",
    max_tokens: int | None = None,
    extra: Mapping[str, Any] | None = None,
    items: Table | None = None,
    concepts: Table | None = None,
    prompts: Mapping[str, str] | None = None,
    conditions: Mapping[str, str] | None = None,
    system: str | None = None,
    examples: Table | None = None,
    template_args: Mapping[str, Any] | None = None,
    completions: bool = False,
    paraphrases: Table | None = None,
    repetitions: int | None = None,
    settings: str | Iterable[str] | None = None,
    chat_length: int = 1,
    triplets: int | Literal["people"] | None = None,
    both_orders: bool = False,
    features_from: Table | None = None,
    top_features: int | None = None,
    limit: int | None = None,
    max_requests: int | None = None,
    batch_size: int | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float = TIMEOUT,
    retries: int = RETRIES,
    dry_run: bool = False,
    force: bool = False,
) -> Path:
    """Ask `model`, keep its replies in the folder `out`, print their scores, and return the folder.

    `model` is a Hugging Face name or folder, with `base_url` a model on an OpenAI-compatible server, or a function
    from a prompt to its reply. Each option is the flag of `asktwice run` with the same name, and
    docs/running-models.md explains them. `items`, `concepts`, `examples`, `paraphrases` and `features_from` take
    a path or a DataFrame. `temperature=None` sends a server no temperature, `prompts` maps a template's name to its
    text, and `conditions` maps a condition's name to this run's level.

    The same call resumes an interrupted run. Raises `InputError` for a wrong option or for settings that
    differ from the folder's, and `RunStopped` if asking cannot go on or some requests failed.

    >>> import asktwice
    >>> folder = asktwice.run(lambda prompt: "Yes.", "runs/agreeable", items=asktwice.generate_items(8))
    comprehension, one-word: 24 replies (12 right, 12 wrong); strict 12/24; lenient 12/24; stable 8/8
    comprehension, open-length: 24 replies (12 right, 12 wrong); strict 12/24; lenient 12/24; stable 8/8
    Tokens: not reported.
    """
    options = Options(
        model=model if callable(model) else str(model), tasks=tasks if isinstance(tasks, str) else list(tasks),
        name=name, base_url=base_url, revision=revision, dtype=dtype, forced_choice=forced_choice, seed=seed,
        temperature=temperature, max_tokens=max_tokens, extra=extra, items=items, concepts=concepts,
        prompts=prompts, chat_length=chat_length, triplets=triplets, both_orders=both_orders,
        features_from=features_from, top_features=top_features, limit=limit, max_requests=max_requests,
        batch_size=batch_size, concurrency=concurrency, timeout=timeout, retries=retries, conditions=conditions,
        system=system, examples=examples, template_args=template_args, completions=completions, paraphrases=paraphrases,
        repetitions=repetitions, settings=settings if settings is None or isinstance(settings, str) else list(settings),
    )  # fmt: skip
    folder = Path(out)
    state, records = store.state(folder), _records(folder)
    wanted = describe(options, _begun(folder, records))
    scores_destination(folder, force).check([SCORES, COUNTS])
    manifest = _opened(folder, wanted, records, force)
    _check_plans(folder, manifest, records, options)
    if dry_run:
        print("\n".join(preview(folder, manifest, records, options)))
        return folder
    # A resumed run keeps its weights and their precision, the date in its prompts, and its sampling.
    begun_on = date.fromisoformat(manifest["date"])
    respondent = options.respondent(
        manifest["revision"],
        begun_on,
        dtype=manifest["dtype"],
        sampling=served.sampling_of(manifest, records),
    )
    if isinstance(respondent, LocalModel):
        wanted |= {"revision": respondent.revision, "dtype": respondent.dtype}
    with store.sole_writer(folder):
        if store.state(folder) != state:  # Another process wrote before this one had the lock.
            records = _records(folder)
        manifest = _opened(folder, wanted, records, force)
        asked = _ask(respondent, folder, manifest, records, options)
        print(write_scores(folder, force) if asked else scores_after_asking_nothing(folder, force, records))
    if callable(model) and not asked:
        print(
            f"The function was not called: {folder} had every reply. If it has changed, give another folder."
        )
    if errors := [records[key]["error"] for key in asked if "error" in records[key]]:
        raise RunStopped(
            f"{len(errors):,} of {len(asked):,} requests failed ({errors[-1]}). The other replies are kept, "
            "and the same command asks these again."
        )
    return folder


def _records(folder: Path) -> dict[str, Record]:
    if not (folder / store.MANIFEST).exists():
        return {}
    store.read_manifest(folder)  # A newer format is refused as that, and not for its replies.
    return store.read_records(folder)


def _begun(folder: Path, records: dict[str, Record]) -> dict[str, Settings]:
    tasks = store.begun_tasks(records)
    stored = store.read_manifest(folder)["tasks"] if tasks else {}
    return {name: settings for name, settings in stored.items() if name in tasks}


def _opened(folder: Path, wanted: Manifest, records: dict[str, Record], force: bool) -> Manifest:
    if (folder / store.MANIFEST).exists():
        return continued(folder, store.read_manifest(folder), wanted, records)
    names = {path.name for path in folder.glob("[!.]*")}
    if taken := sorted(names & {store.REPLIES, store.PACKED_REPLIES, SHEET, REVIEW, CORRECTIONS, JUDGED}):
        raise InputError(
            f"{folder} is not a run, and its {taken[0]} would be read as one's. Give another {option('out')}."
        )
    if names and not force:
        raise InputError(
            f"{folder} holds something other than a run. Give {option('out')} a new or empty folder, or pass "
            f"{option('force', True)} to "
            "start the run beside those files."
        )
    return wanted


def _check_plans(folder: Path, manifest: Manifest, records: dict[str, Record], options: Options) -> None:
    """Refuse too large a design, or missing materials, before any work."""
    chosen = {task.name: materials_of(folder, manifest, records, task) for task in options.chosen_tasks()}
    check_size(manifest, chosen, options.limit)
    for task in options.chosen_tasks():
        if not is_finished(manifest, task, chosen[task.name], records):
            check_prompts(manifest, task, chosen[task.name], options.limit)


def _ask(
    respondent: Respondent, folder: Path, manifest: Manifest, records: dict[str, Record], options: Options
) -> list[str]:
    """Ask each task in turn. Returns the ids of the requests that were made."""
    tasks = options.chosen_tasks()
    asked: list[str] = []
    room = (options.max_requests or sys.maxsize) - len(store.answered(records))
    store.write_manifest(folder, manifest)
    with store.appending(folder / store.REPLIES) as append:

        def keep(record: Record) -> None:
            if (sampling := served.accepted(manifest, record)) and sampling != manifest[served.SAMPLING]:
                manifest[served.SAMPLING] = sampling
                # Write the manifest first, so that no reply is ever stored without its settings.
                store.write_manifest(folder, manifest)
            append(record)

        for task in tasks:
            materials = materials_of(folder, manifest, records, task)
            if is_finished(manifest, task, materials, records):
                continue
            # Check again, as listing may just have added features.
            check_size(manifest, {task.name: materials}, options.limit)
            planned = questions(manifest, task, materials, options.limit)
            if not planned and room > 0:
                if any("error" in records[key] for key in asked):
                    break
                raise InputError(
                    f"{folder} has no features to verify. Run {option('tasks', LISTER.name)}, fill in {SHEET} if "
                    f"the model listed none, or borrow a list with {option('features_from', 'gpt3')}."
                )
            if planned:
                replied = store.answered(records, task.name)
                manifest["planned"][task.name] = len({question.id for question in planned} | set(replied))
                store.write_manifest(folder, manifest)
            if not (pending := still_open(planned, records)[: max(room, 0)]):
                continue
            if not (task.asking.embeds or task.name in manifest.setdefault("rendered", {})):
                manifest["rendered"][task.name] = _rendered(respondent, manifest, pending[0])
                store.write_manifest(folder, manifest)
            whole = questions(manifest, task, materials, None) if pending[0].prompt.chat else []
            try:
                ask_task(
                    respondent, manifest, pending, {one.id: one.prompt.text for one in whole}, records, keep
                )
            except NoEmbeddings as error:
                if len(tasks) == 1:
                    raise
                print(f"Leaving out {task.name}. {error}", file=sys.stderr)
                if not store.answered(records, task.name):  # Or the run would count as unfinished for ever.
                    del manifest["tasks"][task.name], manifest["planned"][task.name]
                    store.write_manifest(folder, manifest)
                continue
            asked += [question.id for question in pending]
            room -= len(pending)
            save_transcription(folder, manifest, untangled(records))
    return asked


def _rendered(respondent: Respondent, manifest: Manifest, question: Question) -> str:
    """The full prompt as the model receives it. For one of the paper's items, the id replaces the text."""
    request = question.request(manifest)
    return respondent.rendered(replace(request, prompt=question.prompt.stand_in or request.prompt))
