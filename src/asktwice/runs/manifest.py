"""What a run records about itself, and when a command may go on with an existing folder."""

import importlib.metadata
import json
from datetime import date
from pathlib import Path
from typing import Any

from asktwice.data.conditions import ITEM_SET
from asktwice.data.names import CATEGORIES
from asktwice.defaults import AUTO
from asktwice.errors import InputError, option
from asktwice.papers.leuven.joined import leuven_concepts
from asktwice.papers.leuven.readers import LEUVEN_PEOPLE
from asktwice.runs import store
from asktwice.runs.materials import borrowed_features
from asktwice.runs.options import Options
from asktwice.runs.paraphrases import Paraphrase, by_task, read_paraphrases
from asktwice.runs.respondent import short_name, without_port
from asktwice.runs.served import SAMPLING
from asktwice.runs.store import Manifest, Record
from asktwice.tasks.parts.features import leuven_features
from asktwice.tasks.parts.materials import Materials, leuven_names, read_concepts, read_examples
from asktwice.tasks.registry import TASKS
from asktwice.tasks.task import Settings, Task

_PACKAGES = {store.SERVER: ["openai"], store.LOCAL: ["torch", "transformers"], store.FUNCTION: []}
_SAME_FOR_EVERY_TASK = (
    "model", "backend", "base_url", "revision", "dtype", "mode", "seed", "extra",
    "system", "examples", "template_args", "completions",
)  # fmt: skip


def describe(options: Options, begun: dict[str, Settings]) -> Manifest:
    """The manifest that these options ask for. A local model's revision and precision are set once known.

    `begun` has the stored settings of each task that has replies already.
    """
    manifest: Manifest = {
        "format": store.FORMAT,
        "name": options.name or short_name(options.model_name),
        "model": options.model_name,
        "backend": options.backend,
        "base_url": options.public_address,
        "revision": None,
        "dtype": options.dtype if options.backend == store.LOCAL else None,
        "mode": store.FORCED_CHOICE if options.forced_choice else store.GENERATED,
        "seed": options.seed,
        "extra": dict(options.extra or {}),
        "conditions": options.levels,
        "system": options.system,
        "examples": None if options.examples is None else read_examples(options.examples),
        "template_args": dict(options.template_args or {}) or None,
        "completions": options.completions or None,
        "date": date.today().isoformat(),
        "software": {package: _version(package) for package in ["asktwice", *_PACKAGES[options.backend]]},
        "planned": {},
        "tasks": {},
    }
    if options.backend == store.SERVER:
        manifest[SAMPLING] = {"sent": {}, "refused": []}  # Until the first reply shows what the server takes.
    chosen = options.chosen_tasks()
    if leuven := leuven_names(options.concepts):
        manifest |= {"concepts": leuven_concepts(leuven), "within_categories": True}
    elif any("concepts" in task.takes for task in chosen):
        manifest["concepts"] = (
            dict(CATEGORIES) if options.concepts is None else read_concepts(options.concepts)
        )
    paraphrases = [] if options.paraphrases is None else read_paraphrases(options.paraphrases)
    for task in chosen:
        manifest["tasks"][task.name] = _settings(
            task, options, manifest.get("concepts", {}), paraphrases, begun.get(task.name, {})
        )
    if paraphrases:
        _reword(manifest["tasks"], paraphrases)
    return json.loads(json.dumps(manifest | {"format": _format(manifest, manifest["tasks"])}))


def _reword(tasks: dict[str, Settings], paraphrases: list[Paraphrase]) -> None:
    askings = {name: TASKS[name].asking for name in tasks if "paraphrases" in TASKS[name].takes}
    rules = {
        name: one.rewording(tasks[name]) if one.rewording else one.rule(name) for name, one in askings.items()
    }
    for name, templates in by_task(paraphrases, rules).items():
        tasks[name]["paraphrases"] = {key: text + askings[name].ending for key, text in templates.items()}


def _format(manifest: Manifest, tasks: dict[str, Settings]) -> int:
    """The lowest format number under which this run is safe to read.

    A release that knows only format 1 would pool the paraphrases, ignore the repetitions of a task about concepts, or
    resume without the sampling fields. Format 2 makes it refuse such a run.
    """
    newer = (
        settings.get("paraphrases") or (settings.get("repetitions") and TASKS[name].asking.repetitions == 1)
        for name, settings in tasks.items()
    )
    return 2 if SAMPLING in manifest or any(newer) else 1


def _settings(
    task: Task, options: Options, concepts: dict[str, str], paraphrases: list[Paraphrase], begun: Settings
) -> Settings:
    """How a task is asked, with its items or features."""
    task.check_concepts(concepts)
    own: Settings = {}
    if "features_from" in task.takes:
        own |= {"top_features": options.top_features, "features_from": None, "features": None}
        if options.features_from is not None:
            own["features_from"], own["features"] = borrowed_features(
                options.features_from, options.top_features
            )
        elif leuven := leuven_names(options.concepts):
            own |= {
                "features_from": LEUVEN_PEOPLE,
                "category_features": leuven_features(leuven, options.top_features),
            }
    materials = Materials(concepts=concepts, category_features=own.get("category_features", {}))
    given = dict(options) | {
        "conditions": options.levels,
        "begun": begun,
        "paraphrases": [one.template for one in paraphrases],
    }
    return options.task_settings(task) | task.asking.settings(given, materials) | own


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def continued(folder: Path, stored: Manifest, wanted: Manifest, records: dict[str, Record]) -> Manifest:
    """The stored manifest with the wanted tasks added. Refuses a change to a setting that a stored reply used."""
    begun = store.begun_tasks(records)
    if not begun:
        return wanted
    for setting in _SAME_FOR_EVERY_TASK:
        before, now = stored.get(setting), wanted[setting]
        if setting == "base_url" and before and now:
            before, now = without_port(before), without_port(now)
        if (setting, now) not in (("revision", None), ("dtype", AUTO)):
            _same(folder, setting, before, now)
    levels = stored.get("conditions", {})
    # Another level would relabel the replies already stored.
    for name in levels.keys() & wanted["conditions"].keys():
        _same(folder, f"the condition {name}", levels[name], wanted["conditions"][name])
    if any("concepts" in TASKS[task].takes for task in begun) and "concepts" in wanted:
        _same(folder, "concepts", list(stored["concepts"].items()), list(wanted["concepts"].items()))
        _same(folder, "within_categories", stored.get("within_categories"), wanted.get("within_categories"))
    wanted = wanted | {"tasks": _repeated_as_begun(stored["tasks"], wanted["tasks"])}
    for task in sorted(begun & set(wanted["tasks"])):
        for setting, now in wanted["tasks"][task].items():
            before = stored["tasks"][task].get(setting)
            # The column `item_set` may be added later, since it affects no prompt.
            if setting == "items" and before and ITEM_SET not in before[0]:
                now = [{name: value for name, value in item.items() if name != ITEM_SET} for item in now]
            _same(folder, f"{setting} for {task}", before, now)
    kept = {task: settings for task, settings in stored["tasks"].items() if task in begun}
    planned = {task: count for task, count in stored["planned"].items() if task in begun}
    concepts = {key: wanted[key] for key in ("concepts", "within_categories") if key in wanted}
    name = stored["name"] if wanted["name"] == short_name(wanted["model"]) else wanted["name"]
    labels = {"name": name, "conditions": levels | wanted["conditions"]}
    rendered = {task: text for task, text in stored.get("rendered", {}).items() if task in begun}
    tasks = kept | wanted["tasks"]
    progress = {"format": _format(stored, tasks), "planned": planned, "rendered": rendered, "tasks": tasks}
    return stored | concepts | labels | progress | {"date": stored.get("date", wanted["date"])}


def _repeated_as_begun(stored: dict[str, Settings], wanted: dict[str, Settings]) -> dict[str, Settings]:
    """Let an older run resume with the command that began it.

    `--repetitions` once applied only to comprehension. If a stored task about concepts has no entry for repetitions, it
    was asked once despite that flag, and must go on being asked once.
    """
    if not any(TASKS[name].asking.repetitions > 1 for name in wanted.keys() & stored.keys()):
        return wanted
    return {
        name: settings | {"repetitions": None, "temperature": stored[name]["temperature"]}
        if settings.get("repetitions")
        and TASKS[name].asking.repetitions == 1
        and "repetitions" not in stored.get(name, settings)
        else settings
        for name, settings in wanted.items()
    }


def _same(folder: Path, setting: str, before: Any, now: Any) -> None:
    if before != now:
        was, given = (
            "the default" if one is None else json.dumps(one, ensure_ascii=False) for one in (before, now)
        )
        how = f"{setting} was {was}, and is now {given}" if max(len(was), len(given)) < 100 else setting
        raise InputError(
            f"{folder} holds a run with different settings: {how}. Repeat the settings in its "
            f"{store.MANIFEST} to resume it, or give another {option('out')}."
        )
