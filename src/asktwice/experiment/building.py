"""Writing a static jsPsych experiment for one task."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from asktwice.data.arguments import Arguments, Count, Source
from asktwice.data.names import CATEGORIES, concept_key
from asktwice.data.options import OPTIONS
from asktwice.data.spreadsheet.reading import Table, place_of
from asktwice.data.tables import csv_text
from asktwice.errors import InputError, option
from asktwice.experiment import datapipe, designs, folder, layout
from asktwice.experiment.answering import Answering
from asktwice.experiment.exports import is_exports
from asktwice.experiment.links import FOR_PROLIFIC, links_to
from asktwice.experiment.listed import Listed, in_use, listed_in_exports
from asktwice.experiment.lists import item_lists, plain_lists
from asktwice.experiment.wording import Wording
from asktwice.tasks.layouts.trials import chosen_settings
from asktwice.tasks.parts.features import SHEET, as_phrases, most_listed, names_gpt3, read_features
from asktwice.tasks.parts.materials import Materials, read_concepts
from asktwice.tasks.registry import BROWSERS, LISTER, TASKS
from asktwice.tasks.task import Task

_LONG_MINUTES = 30
_WHOLE = r"(?i:https?)://[^/\s?#]+\S*"
_RELATIVE = r"/?(\.\./)*[\w-]+(/[\w.-]+)*(\.php|\.cgi|/)?(\?\S*)?"
_Address = Annotated[
    str | None, Field(pattern=f"^({_WHOLE})?$", description="a whole address that starts with https://")
]


class _Options(Arguments):
    """The arguments of `write_experiment` that can be validated one by one."""

    items: Source
    concepts: Source
    features_from: Source
    top_features: Count
    features_sheet: str | PathLike[str] | None = Field(description="a path")
    trials_per_person: Count
    repetitions: Count
    settings: str | list[str] | None = Field(description="the name of a setting, or a list of them")
    time_limit: float | None = Field(ge=1, le=3600, description="a number of seconds from 1 to 3600")
    results_url: str | None = Field(
        pattern=f"^({_WHOLE}|{_RELATIVE})?$",
        description="an address that starts with https://, or a path like save.php",
    )
    completion_url: _Address
    site_url: _Address


@dataclass(frozen=True)
class Experiment:
    """What `write_experiment` wrote."""

    folder: Path
    links: tuple[str, ...]  # One for each list and setting.
    trials: int  # In the longest sitting, attention checks included.
    minutes: float  # The expected duration of that sitting.
    warnings: tuple[str, ...]


def write_experiment(
    task: str,
    out: str | PathLike[str],
    *,
    items: Table | None = None,
    concepts: Table | None = None,
    features_from: Table | None = None,
    top_features: int | None = None,
    features_sheet: str | PathLike[str] | None = None,
    trials_per_person: int | None = None,
    repetitions: int | None = None,
    settings: str | Iterable[str] | None = None,
    time_limit: float | None = None,
    wording: str | PathLike[str] | Mapping[str, Any] | None = None,
    results_url: str | None = None,
    completion_url: str | None = None,
    site_url: str | None = None,
    force: bool = False,
) -> Experiment:
    """Write the experiment for `task` into the folder `out`, keeping any consent page and data there.

    task               the name of a task that people can do; docs/experiments.md lists them
    items, concepts    files or DataFrames of your own materials, in place of the papers'
    features_from      what to verify: listing exports, a run, a table with a `feature` column, or "gpt3"
    top_features       verify only this many, the most listed
    features_sheet     the private CSV file in which to correct listed features; by default it is beside `out`
    trials_per_person  the most trials in a sitting, not counting attention checks
    repetitions        how often a person meets each trial: by default 3 for comprehension, and otherwise 1
    settings           open-length or one-word, in place of both
    time_limit         the seconds that a trial allows, which its exports record as a condition
    wording            a TOML file or a mapping that replaces entries of wording.toml
    results_url        where a finished sitting is posted, unless it runs on JATOS: your server, or
                       https://pipe.jspsych.org/api/data/?experimentID=ID for DataPipe
    completion_url     the link on the last page
    site_url           where the folder will be served, or the JATOS study link, for the links
    force              replace files of the site that asktwice did not write, or that were changed since

    >>> import asktwice
    >>> asktwice.write_experiment("odd-one-out", "site", trials_per_person=100).minutes
    5.0
    """
    options = _Options(
        items=items, concepts=concepts, features_from=features_from, top_features=top_features,
        features_sheet=features_sheet, trials_per_person=trials_per_person, time_limit=time_limit,
        results_url=results_url, completion_url=completion_url, site_url=site_url, repetitions=repetitions,
        settings=settings if settings is None or isinstance(settings, str) else list(settings),
    )  # fmt: skip
    chosen, out, texts = _chosen_task(task, options), Path(out), Wording(wording)
    piped = datapipe.experiment_id(results_url or "")
    materials, listed = _materials(chosen, options, out)
    browser, version = BROWSERS[chosen.name], 2 if options.time_limit or OPTIONS in materials.items else 1
    answering = Answering(materials.items, texts) if browser.checked else None
    lists, warnings = item_lists(materials.items) if len(materials.items) else (materials.items, [])
    design = _design(chosen, materials, lists, options)
    if design["trials"] > designs.MOST_TRIALS:
        raise InputError(
            f"A sitting would have {design['trials']:,} trials, and the limit is {designs.MOST_TRIALS:,}. "
            f"Give a smaller {option('trials_per_person')}."
        )
    if design.get("repetitions") == 1:
        texts.without_repeats()
    screens = {setting: browser.screen(texts, setting) for setting in design["settings"] or [""]}
    seconds = min(browser.seconds_per_trial, options.time_limit or browser.seconds_per_trial)
    columns = layout.columns([browser], version)
    study = {
        "format": version,
        "columns": datapipe.with_required_column(columns) if piped else columns,
        "id": _study_id(chosen, materials, options),
        "task": chosen.name,
        "results_url": results_url or "",
        "datapipe": piped,
        "completion_url": completion_url or "",
        "seconds_per_trial": seconds,
        "wording": texts.for_scripts(next(iter(screens.values())), bool(options.time_limit)),
        "groups": browser.groups,
        "drawn": browser.drawn,
        "screens": {name: asdict(answering.told(one) if answering else one) for name, one in screens.items()},
        "about": _about(texts.changes),
        **(answering.described() if answering else {}),
    }
    links = links_to(design, site_url or (out / "index.html").resolve().as_uri(), hosted=bool(site_url))
    # Without a site, the file names no path of the researcher's machine, since it will be uploaded.
    listed_links = csv_text(links if site_url else links_to(design, "index.html", hosted=False))
    folder.destination(out, force).write(
        folder.site_files(study | design, texts) | {"links.csv": listed_links},
        {**folder.missing_consent(out), **(listed.files() if listed else {})},
    )
    minutes = design["trials"] * seconds / 60
    warnings += [warning for part in (listed, texts, answering) if part for warning in part.warnings()]
    warnings += _warnings(out, minutes, results_url, FOR_PROLIFIC in links)
    return Experiment(out, tuple(links["link"]), design["trials"], minutes, tuple(warnings))


def _design(task: Task, materials: Materials, listed: pd.DataFrame, options: _Options) -> dict[str, Any]:
    """The entries of study.js that define the design. `listed` is the items with their lists, if there are items."""
    most, repetitions = options.trials_per_person, options.repetitions or task.asking.repetitions
    if len(listed):
        design = designs.item_design(listed, chosen_settings(options.settings), repetitions, most)
    else:
        task.check_concepts(materials.concepts)
        browser = BROWSERS[task.name]
        design = designs.concept_design(browser, materials.concepts, materials.features, repetitions, most)
    return design | ({layout.TIME_LIMIT: round(options.time_limit, 2)} if options.time_limit else {})


def _study_id(task: Task, materials: Materials, options: _Options) -> str:
    """The task's name with a hash of its design. A browser resumes a sitting only if this id is unchanged.

    The hash uses `plain_lists` even for a Latin square, so that a study built before Latin squares existed keeps its
    id.
    """
    listed = plain_lists(materials.items) if len(materials.items) else materials.items
    described = json.dumps(_design(task, materials, listed, options))
    return f"{task.name}-{hashlib.sha256(described.encode()).hexdigest()[:8]}"


def _chosen_task(name: str, options: _Options) -> Task:
    task = next((TASKS[one] for one in BROWSERS if name and name in (one, TASKS[one].alias)), None)
    if task is None:
        raise InputError(f"There is no task {name!r}. Choose one of {', '.join(BROWSERS)}.")
    for argument in ("items", "concepts", "features_from", "top_features", "repetitions", "settings"):
        if getattr(options, argument) is not None and argument not in task.takes:
            raise InputError(f"{option(argument)} has no effect on the {task.name} task. Leave it out.")
    if options.features_sheet and (options.features_from is None or not is_exports(options.features_from)):
        raise InputError(
            f"{option('features_sheet')} has no effect unless {option('features_from')} is the exports of a "
            f"{LISTER.name} experiment. Leave it out."
        )
    return task


def _materials(task: Task, options: _Options, out: Path) -> tuple[Materials, Listed | None]:
    """The materials, and what people listed if the features are theirs."""
    if len(items := BROWSERS[task.name].items(options.items)):
        return Materials(items), None
    concepts, source = (
        {} if options.concepts is None else read_concepts(options.concepts),
        options.features_from,
    )
    if "features_from" not in task.takes:
        return Materials(concepts=concepts or CATEGORIES), None
    if source is None and concepts:
        raise InputError(
            f"Verifying your own concepts needs their features. Give {option('features_from')} the exports of a "
            f"{LISTER.name} experiment, a run, or a table with a `feature` column."
        )
    if source is None or names_gpt3(source):
        return Materials(
            concepts=concepts or CATEGORIES, features=most_listed(None, options.top_features)
        ), None
    listed = listed_in_exports(source, out, options.features_sheet) if is_exports(source) else None
    sheet = in_use(listed.sheet if listed else read_features(source))
    phrases = listed.phrases if listed else as_phrases(sheet)
    if not (features := most_listed(phrases, options.top_features)):
        raise InputError(
            f"{place_of(source)} has no features to verify. Give a table with a `feature` column."
        )
    named = sheet[(sheet["concept"] != "") & ~sheet["concept"].map(concept_key).duplicated()]
    concepts = concepts or dict(zip(named["concept"], named["category"], strict=True)) or CATEGORIES
    return Materials(concepts=concepts, features=features), listed


def _about(changes: dict[str, Any]) -> str:
    """The changed wording, for the first row of each export."""
    flat = {name: text if isinstance(text, str) else " | ".join(text) for name, text in changes.items()}
    return json.dumps(flat, ensure_ascii=False) if flat else ""


def _warnings(out: Path, minutes: float, results_url: str | None, on_jatos: bool) -> list[str]:
    warnings = []
    if on_jatos:
        warnings.append(
            f"These links carry no participant's id. On Prolific, use the column `{FOR_PROLIFIC}` of "
            f"{out / 'links.csv'}. Anywhere else, JATOS would drop the list and setting of those."
        )
    if (out / SHEET).is_file() and b"phrase" in (out / SHEET).read_bytes():
        warnings.append(
            f"{out / SHEET} may hold what participants typed. Move it away before you upload {out}."
        )
    if not results_url and not on_jatos:
        warnings.append(
            "Results have nowhere to go unless this runs on JATOS: each participant gets a download and "
            f"must send it to you. Set {option('results_url')} to collect them on your server, or with none "
            f"through DataPipe: {datapipe.ADDRESS}"
        )
    if folder.consent_is_a_template(out):
        warnings.append(f"{out / 'consent.html'} is still a template. Fill in its [EDIT] gaps.")
    if minutes > _LONG_MINUTES:
        warnings.append(
            f"A sitting takes over {_LONG_MINUTES} minutes. {option('trials_per_person')} shortens it."
        )
    return warnings
