"""From inputs to results, and to a written report."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from asktwice.loading import Input, Inputs, as_list, load
from asktwice.reporting.baseline import compared
from asktwice.reporting.folder import checked_destination
from asktwice.reporting.results import Results
from asktwice.stats.resampling import check_draws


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
) -> Results:
    """Read runs, exports, files and tables, and return their `Results`, which are computed when asked for.

    `inputs`, `columns`, `agent` and `scale` are those of `load`. `draws` is the number of bootstrap refits of
    Study 2. With `baselines`, the papers' people and models stand beside any items and concepts that they share.
    `factors` names columns of the comprehension trials, or of their items, whose effects are to be tested.
    >>> import asktwice
    >>> import pandas as pd
    >>> simulated = pd.DataFrame({"model": "simulated", "item": list("aabb"), "accuracy": [1, 1, 1, 0]})
    >>> asktwice.analyse(simulated).summary[["respondent", "accuracy", "stability"]]
      respondent  accuracy  stability
    0  simulated      0.75        0.5
    """
    check_draws(draws, seed)
    given = as_list(inputs)
    responses = load(given, columns=columns, agent=agent, scale=scale)
    return Results(compared(responses, draws, seed, baselines, factors), _paths(given))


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
) -> Path:
    """Call `analyse`, save its results in the folder `out`, and return the path of `report.html`.

    An earlier report in `out` is replaced only once this one is complete. Files there that asktwice did not
    write, or that were changed since, are replaced only with `force`.

    >>> import asktwice
    >>> import pandas as pd
    >>> simulated = pd.DataFrame({"model": "simulated", "item": list("aabb"), "accuracy": [1, 1, 1, 0]})
    >>> asktwice.report(simulated, "report").name
    'report.html'
    """
    given = as_list(inputs)
    checked_destination(Path(out), _paths(given), force)
    results = analyse(
        given, columns=columns, agent=agent, scale=scale, draws=draws, seed=seed, factors=factors
    )
    return results.save(out, force)


def _paths(inputs: list[Input]) -> list[Path]:
    return [Path(one) for one in inputs if isinstance(one, str | PathLike)]
