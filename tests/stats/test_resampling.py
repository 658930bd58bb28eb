import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest

from asktwice.concepts.analysis import coherence_pairs
from asktwice.concepts.structure import described
from asktwice.concepts.uncertainty import bootstrap
from asktwice.errors import InputError
from asktwice.simulation.concepts import simulate_ratings, simulate_space, simulate_triplets
from asktwice.stats.resampling import run_draws, stream


def bootstrap_draws():
    random = stream(0)
    space = simulate_space(12, random)
    sources = [simulate_triplets(space, 6, 80, random), simulate_ratings(space, 5, random)]
    return bootstrap(coherence_pairs(map(described, sources)), draws=40).draws


def test_the_number_of_workers_changes_nothing(monkeypatch):
    found = []
    for workers in ("1", "3"):
        monkeypatch.setenv("ASKTWICE_WORKERS", workers)
        found.append(bootstrap_draws())
    assert np.array_equal(*found) and len(np.unique(found[0])) == 40
    assert run_draws(partial(pow, 2), 70, processes=True) == [2**n for n in range(70)]
    monkeypatch.setenv("ASKTWICE_WORKERS", "many")
    with pytest.raises(InputError, match="ASKTWICE_WORKERS"):
        run_draws(abs, 3)


def test_a_dask_cluster_gives_the_same_numbers_even_when_a_worker_is_killed(monkeypatch, tmp_path):
    from distributed import Client, LocalCluster

    def draw(number):
        if number == 25 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)
        return stream(0, number).random(), os.getpid()

    expected = bootstrap_draws()
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        )
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += [
            "--host",
            "127.0.0.1",
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--local-directory",
            tmp_path,
        ]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.wait)
            stack.callback(worker.kill)
        stack.enter_context(Client(cluster, set_as_default=False)).wait_for_workers(2, timeout=120)
        monkeypatch.setenv("ASKTWICE_SCHEDULER", cluster.scheduler_address)
        assert np.array_equal(bootstrap_draws(), expected)
        values, pids = zip(*run_draws(draw, 40), strict=True)
        assert sorted(str(worker.poll()) for worker in workers) == ["-9", "None"]
    assert list(values) == [stream(0, number).random() for number in range(40)] and os.getpid() not in pids
