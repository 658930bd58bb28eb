"""From inputs to results, and to a written report."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from asktwice.data.names import fold
from asktwice.data.responses import Responses
from asktwice.data.spreadsheet.reading import Table
from asktwice.data.spreadsheet.sheet import listing
from asktwice.errors import InputError, option
from asktwice.loading import Input, Inputs, as_list, load_with
from asktwice.papers.dentella.readers import answer_key
from asktwice.reporting.baseline import compared
from asktwice.reporting.folder import PAGE, checked_destination
from asktwice.reporting.preview import preview
from asktwice.reporting.results import Results
from asktwice.stats.resampling import check_draws
from asktwice.tasks.layouts.people import people_and_factors


def analyse(
    inputs: Inputs,
    *,
    columns: Mapping[str, str] | None = None,
    agent: str | None = None,
    scale: tuple[float, float] | None = None,
    draws: int = 200,
    seed: int = 0,
    baselines: bool = True,
    factors: str | Sequence[str] = (),
    people: Table | None = None,
) -> Results:
    """Read runs, exports, files and tables, and return their `Results`, which are computed when asked for.

    `inputs`, `columns`, `agent` and `scale` are those of `load`. `draws` is the number of bootstrap refits of
    Study 2. With `baselines`, the papers' people and models stand beside any items and concepts that they share.
    `factors` names columns of the comprehension trials, or of their items, whose effects are to be tested.
    `people` is a table with a row for each participant, whose columns can be factors too. A reason under its `exclude`
    removes that person from every task.

    >>> import asktwice
    >>> import pandas as pd
    >>> simulated = pd.DataFrame({"model": "simulated", "item": list("aabb"), "accuracy": [1, 1, 1, 0]})
    >>> asktwice.analyse(simulated).summary[["respondent", "accuracy", "stability"]]
      respondent  accuracy  stability
    0  simulated      0.75        0.5
    """
    check_draws(draws, seed)
    given = as_list(inputs)
    known, names = people_and_factors(people, factors)
    responses = load_with(given, known, columns, agent, scale)
    if known.place and (unknown := [name for name in names if not _is_a_column(name, responses)]):
        raise InputError(
            f"{option('factors')}: no trial, item or person has a column {unknown[0]!r}. The people have "
            f"{listing(known.headings, 30)}."
        )
    names += list(known.factors.columns) if len(responses.trials) else []
    data = compared(responses, draws, seed, baselines, names, known.demographics)
    return Results(data, _paths([*given, people]))


def report(
    inputs: Inputs,
    out: str | PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    agent: str | None = None,
    scale: tuple[float, float] | None = None,
    draws: int = 200,
    seed: int = 0,
    force: bool = False,
    factors: str | Sequence[str] = (),
    people: Table | None = None,
    dry_run: bool = False,
) -> Path:
    """Call `analyse`, save its results in the folder `out`, and return the path of `report.html`.

    An earlier report in `out` is replaced only once this one is complete. Files there that asktwice did not
    write, or that were changed since, are replaced only with `force`. A `dry_run` only prints how each input was read.

    >>> import asktwice
    >>> import pandas as pd
    >>> simulated = pd.DataFrame({"model": "simulated", "item": list("aabb"), "accuracy": [1, 1, 1, 0]})
    >>> asktwice.report(simulated, "report").name
    'report.html'
    """
    given = as_list(inputs)
    if dry_run:
        print(preview(given, columns=columns, agent=agent, scale=scale, factors=factors, people=people))
        return Path(out) / PAGE
    checked_destination(Path(out), _paths([*given, people]), force)
    results = analyse(
        given,
        columns=columns,
        agent=agent,
        scale=scale,
        draws=draws,
        seed=seed,
        factors=factors,
        people=people,
    )
    return results.save(out, force)


def _is_a_column(name: str, responses: Responses) -> bool:
    return fold(name) in {fold(str(one)) for one in (*responses.trials, *responses.items, *answer_key())}


def _paths(inputs: Sequence[Input | None]) -> list[Path]:
    return [Path(one) for one in inputs if isinstance(one, str | PathLike)]
