"""Reading any mix of runs, experiment exports and files into one set of responses."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from asktwice.data.conditions import labelled, samples, under_conditions
from asktwice.data.names import PARTICIPANTS, Spelling, tidy_label
from asktwice.data.options import OPTIONS
from asktwice.data.responses import MODEL, PEOPLE, Judgements, Responses, combine
from asktwice.data.spreadsheet.reading import Table, name_of, place_of
from asktwice.errors import InputError, option
from asktwice.experiment.exports import is_exports, read_exports
from asktwice.experiment.time_limits import with_untimed_level
from asktwice.files.files import FileReader
from asktwice.papers.dentella.readers import answer_key
from asktwice.runs.reading import is_run, read_run
from asktwice.tasks.layouts.people import People

Input = Table | Responses
Inputs = Input | Iterable[Input]
Found = Path | pd.DataFrame | Responses


def load(
    inputs: Inputs,
    *,
    columns: Mapping[str, str] | None = None,
    agent: str | None = None,
    scale: tuple[float, float] | None = None,
) -> Responses:
    """Read runs, folders of runs, experiment exports, files and DataFrames, and join them.

    Items are joined by their text and answer, and concepts by their name in any case or spacing. A model that did
    the same task under the same conditions in two inputs counts as two respondents. The keywords apply to files and
    DataFrames, as docs/files.md describes. A DataFrame's `attrs["name"]` takes the place of a file's name.

    >>> import asktwice
    >>> import pandas as pd
    >>> ratings = pd.DataFrame({"model": "mine", "concept1": ["cat", "cat"], "concept2": ["dog", "van"]})
    >>> asktwice.load(ratings.assign(rating=[6, 1])).judgements[0].table
      rater concept1 concept2  rating
    0     1      cat      dog     6.0
    1     1      cat      van     1.0
    """
    return load_with(inputs, People(), columns, agent, scale)


def load_with(
    inputs: Inputs,
    people: People,
    columns: Mapping[str, str] | None,
    agent: str | None,
    scale: tuple[float, float] | None,
) -> Responses:
    """Like `load`, but applying a table of `people`: its exclusions are removed, and its factors are added."""
    files = FileReader(columns, agent, scale, people)
    return joined(read_each(inputs, files, people), files, people)


def read_each(inputs: Inputs, files: FileReader, people: People) -> list[tuple[Found, Responses]]:
    """Each distinct input, with what it holds."""
    if not (found := _distinct(inputs)):
        raise InputError("There is nothing to read. Name a run, a file or a folder of exports.")
    # Exports that are named one by one are read together, as their folder would be.
    exports = [one for one in found if isinstance(one, Path) and one.is_file() and is_exports(one)]
    later = set(exports[1:])
    return [
        (
            one,
            read_exports(one, people, exports[1:])
            if exports and one is exports[0]
            else _read(one, files, people),
        )
        for one in found
        if not (isinstance(one, Path) and one in later)
    ]


def joined(read: list[tuple[Found, Responses]], files: FileReader, people: People) -> Responses:
    """What `read_each` gave, as one set of responses."""
    found = [one for one, _ in read]
    parts = [_with_item_ids(part, number) for number, (_, part) in enumerate(read, 1)]
    responses = combine(_kept_apart(_respelt(_with_same_conditions(with_untimed_level(parts))), found))
    unstated = dict.fromkeys([OPTIONS, *responses.conditions], "")
    responses = replace(
        responses, trials=responses.trials.fillna(unstated), notes=(*files.idle_options(), *responses.notes)
    )
    if people.place:
        trials, exclusions = people.joined(responses.trials), people.exclusions(responses.exclusions)
        responses = replace(
            responses, trials=trials, exclusions=exclusions, notes=(*people.notes(), *responses.notes)
        )
    with_trials = [part.trials for part in parts if len(part.trials)]
    if len(with_trials) > 1 and any(trials["fingerprint"].eq("").any() for trials in with_trials):
        note = "Items without their text and answer are never matched with those of another input."
        responses = replace(responses, notes=(*responses.notes, note))
    return replace(responses, judgements=_pooled(responses.judgements))


def as_list(inputs: Inputs) -> list[Input]:
    """One input or several, as a list."""
    return [inputs] if isinstance(inputs, str | PathLike | pd.DataFrame | Responses) else list(inputs)


def _distinct(inputs: Inputs) -> list[Found]:
    """Each input once, with a folder of runs as those runs, and with a name for each DataFrame that has none."""
    found: dict[Path | int, Found] = {}
    for number, one in enumerate(as_list(inputs), 1):
        if isinstance(one, str | PathLike):
            found |= {path.resolve(): path for path in _expand(Path(one))}
        elif isinstance(one, pd.DataFrame):
            found[id(one)] = named = one.copy(deep=False)
            named.attrs = {"name": f"table {number}"} | one.attrs
        elif isinstance(one, Responses):
            found[id(one)] = one
        else:
            raise InputError(f"Input {number} is a {type(one).__name__}. Give a path or a DataFrame.")
    return list(found.values())


def _expand(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    inside = sorted(one for one in path.iterdir() if not one.name.startswith(".")) if path.is_dir() else []
    runs = [one for one in inside if is_run(one)]
    others = [one for one in inside if one not in runs and one.suffix.lower() not in {".md", ".log"}]
    if runs and others and not is_run(path):
        raise InputError(
            f"{path} holds runs and also {others[0].name}. Name each run or file that you want read."
        )
    return runs if runs and not is_run(path) else [path]


def _read(source: Found, files: FileReader, people: People) -> Responses:
    if isinstance(source, Responses):
        if people.place and any(one.agent == PEOPLE for one in source.judgements):
            raise InputError(
                f"{option('people')} cannot divide judgements of concepts that are loaded already. Give their path or "
                "their DataFrame."
            )
        return (
            replace(source, trials=source.trials[~people.excluded(source.trials)]) if people.place else source
        )
    if isinstance(source, Path) and is_run(source):
        return read_run(source)
    if is_exports(source):
        return read_exports(source, people)
    if isinstance(source, Path) and source.is_dir():
        raise InputError(
            f"{source} is neither a run nor a folder of exports. Name the files in it, as {source}/*.csv."
        )
    return files.read(source)


def _with_item_ids(part: Responses, number: int) -> Responses:
    """Give items ids that match across inputs only if their text and answer do. The input's ids move to `item_id`."""
    trials = part.trials
    paper = trials["fingerprint"].map(answer_key().set_index("fingerprint")["item"])
    own = trials["fingerprint"].where(trials["fingerprint"] != "", f"{number}: " + trials["item"].astype(str))
    joined = paper.astype(str).where(paper.notna(), own.astype(str))
    return replace(part, trials=trials.assign(item=joined, item_id=trials.get("item_id", trials["item"])))


def _with_same_conditions(parts: list[Responses]) -> list[Responses]:
    """A column that is a condition in one input is one in every input that has it."""
    every = list(dict.fromkeys(name for part in parts for name in part.conditions))

    def completed(part: Responses) -> Responses:
        trials = part.trials
        if not (new := [name for name in every if name in trials and name not in part.conditions]):
            return part
        levels = {name: trials[name].astype(str).fillna("").map(tidy_label) for name in new}
        trials = trials.assign(group=samples(trials, part.conditions), **levels)
        conditions = (*part.conditions, *new)
        return replace(part, trials=under_conditions(trials, conditions), conditions=conditions)

    return list(map(completed, parts))


def _respelt(parts: list[Responses]) -> list[Responses]:
    """Give each concept one spelling in all inputs: the paper's if it has one, and otherwise the first that occurs."""
    spelt = Spelling()

    def respelt(source: Judgements) -> Judgements:
        table = source.table
        if not source.concept_columns:
            return replace(source, table=table.rename(index=spelt))
        columns = [column for column in (*source.concept_columns, "choice") if column in table]
        names = {name: spelt(name) for column in columns for name in table[column].dropna().unique()}
        if all(old == new for old, new in names.items()):
            return source
        return replace(source, table=table.assign(**{column: table[column].map(names) for column in columns}))

    return [
        replace(
            part,
            judgements=tuple(map(respelt, part.judgements)),
            categories={spelt(concept): kind for concept, kind in part.categories.items()},
        )
        for part in parts
    ]


def _who_did_what(part: Responses) -> set[tuple[str, str, str]]:
    """Who did what in one input: agent, respondent or rater, and task."""
    cells = part.trials[["agent", "respondent", "setting", *part.conditions]].drop_duplicates()
    done = {
        (row["agent"], row["respondent"], labelled(f"{row['setting']} comprehension", levels))
        for row in cells.to_dict("records")
        for levels in [{name: row[name] for name in part.conditions}]
    }
    for source in part.judgements:
        if source.agent == PEOPLE and source.concept_columns:
            done |= {
                (PEOPLE, rater, source.label.removeprefix(f"{PARTICIPANTS}: "))
                for rater in source.table["rater"].unique()
            }
        else:
            done.add((MODEL, source.respondent, source.method))  # A matrix cannot be pooled either.
    return done


def _kept_apart(parts: list[Responses], found: list[Found]) -> list[Responses]:
    """Rename a model that did the same task in two inputs, and refuse a participant who did."""
    done = [_who_did_what(part) for part in parts]
    places = [f"input {n}" if isinstance(one, Responses) else place_of(one) for n, one in enumerate(found, 1)]
    short = [
        place if isinstance(one, Responses) else name_of(one)
        for one, place in zip(found, places, strict=True)
    ]
    names = [name if short.count(name) == 1 else place for name, place in zip(short, places, strict=True)]
    names = [name if names.count(name) == 1 else f"input {n}" for n, name in enumerate(names, 1)]
    result = []
    for i, part in enumerate(parts):
        shared = {sitting: j for j, other in enumerate(done) if j != i for sitting in done[i] & other}
        for (agent, who, task), j in sorted(shared.items()):
            if agent == PEOPLE:
                raise InputError(
                    f"{places[i]} and {places[j]} both hold {task} from participant {who}. If these are the same "
                    "trials, name only one; if not, put them in one file or give the people different ids."
                )
        result.append(renamed(part, {who: f"{who} ({names[i]})" for _, who, _ in shared}))
    return result


def renamed(part: Responses, names: Mapping[str, str]) -> Responses:
    """The same responses with some respondents under other names."""
    if not names:
        return part

    groups = dict(zip(part.trials["group"], samples(part.trials, part.conditions), strict=True))
    every = {group: names[name] + group.removeprefix(name) for group, name in groups.items() if name in names}

    def in_table(table: pd.DataFrame) -> pd.DataFrame:
        return table.replace(
            {column: every | dict(names) for column in ("respondent", "group") if column in table}
        )

    return replace(
        part,
        trials=in_table(part.trials),
        probes=in_table(part.probes),
        provenance=in_table(part.provenance),
        judgements=tuple(
            replace(one, respondent=names.get(one.respondent, one.respondent)) for one in part.judgements
        ),
        notes=(
            *part.notes,
            *(f"{old} appears twice, so one is reported as {new}." for old, new in names.items()),
        ),
    )


def _pooled(judgements: Iterable[Judgements]) -> tuple[Judgements, ...]:
    """One source for people who did the same task in several inputs."""
    groups: dict[str, list[Judgements]] = {}
    for source in judgements:
        groups.setdefault(source.label, []).append(source)
    return tuple(
        replace(first, table=pd.concat([one.table for one in (first, *rest)], ignore_index=True))
        if rest
        else first
        for first, *rest in groups.values()
    )
