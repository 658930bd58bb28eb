"""Running seeded draws on all cores or on a Dask cluster, with the same numbers either way."""

import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from asktwice.errors import InputError

T = TypeVar("T")
_CHUNKS = 32
_FEWEST_DRAWS = 20


@dataclass(eq=False)
class Tally:
    """How many of one call's draws are done."""

    total: int
    done: int = 0


under_way: list[Tally] = []  # The calls of `run_draws` that are running on this machine, outermost first.


def check_draws(draws: int, seed: int) -> None:
    """Refuse a bootstrap that is too small to give an interval, and a seed that numpy cannot take."""
    if draws < _FEWEST_DRAWS or seed < 0:
        raise InputError(
            f"draws must be at least {_FEWEST_DRAWS}, and seed at least 0; got {draws} and {seed}."
        )


def stream(seed: int, *names: int | str) -> np.random.Generator:
    """A generator that depends only on the seed and on these names, never on what else was drawn."""
    return np.random.default_rng([seed, *(zlib.crc32(str(name).encode()) for name in names)])


def bootstrap_weights(random: np.random.Generator, size: int, draws: int) -> np.ndarray:
    """Bootstrap samples as counts: how often each of `size` units is picked in each draw, as (draws, size)."""
    picks = random.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
    return np.bincount(picks.ravel(), minlength=draws * size).reshape(draws, size).astype(float)


def orders_within(strata: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """`count` permutations, as rows, that move a position only within its stratum. The first is the identity."""
    orders = np.tile(np.arange(len(strata)), (count, 1))
    for stratum in np.unique(strata):
        orders[1:, strata == stratum] = random.permuted(orders[1:, strata == stratum], axis=1)
    return orders


def run_draws(
    draw: Callable[[int], T], draws: int, *, processes: bool = False, local: bool = False
) -> list[T]:
    """`[draw(0), draw(1), ...]`, in parallel. `draw` must seed itself from its number, with `stream`.

    ASKTWICE_WORKERS limits the cores (default: all). ASKTWICE_SCHEDULER, a Dask scheduler's address, sends
    the draws there, unless they are `local` because their data would take longer to send than to use.
    Threads serve compiled code; anything that calls R needs `processes`.
    """
    chunks = [chunk.tolist() for chunk in np.array_split(np.arange(draws), _CHUNKS) if len(chunk)]
    work = partial(_run_chunk, draw)
    if not local and (address := os.environ.get("ASKTWICE_SCHEDULER")):
        done = _on_cluster(work, chunks, address)
    else:
        done = _on_cores(work, chunks, "loky" if processes else "threading")
    return [result for chunk in done for result in chunk]


def _on_cores(work: Callable[[list[int]], T], chunks: list[list[int]], backend: str) -> list[T]:
    done, tally = [], Tally(sum(map(len, chunks)))
    under_way.append(tally)
    try:
        with threadpool_limits(1):
            parallel = Parallel(n_jobs=_workers(), backend=backend, return_as="generator")
            for results, chunk in zip(parallel(map(delayed(work), chunks)), chunks, strict=True):
                done.append(results)
                tally.done += len(chunk)
    finally:
        under_way.remove(tally)
    return done


def _run_chunk(draw: Callable[[int], T], numbers: list[int]) -> list[T]:
    return [draw(number) for number in numbers]


def _workers() -> int:
    chosen = os.environ.get("ASKTWICE_WORKERS", "").strip()
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise InputError(f"ASKTWICE_WORKERS is {chosen!r}. Give a number of cores, or unset it to use all.")
    return int(chosen) if chosen else -1


def _on_cluster(work: Callable[[list[int]], T], chunks: list[list[int]], address: str) -> list[T]:
    # Plain tasks, and not joblib's Dask backend: that scatters the data, and scattered data die with their
    # worker, whereas the scheduler can run a task again.
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A Dask scheduler was named, but the package `distributed` is missing.") from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        return client.gather(client.map(work, chunks, key=f"draws-{client.id}", pure=False))
