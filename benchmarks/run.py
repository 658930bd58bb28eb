"""`make bench`: each fast path beside its peer, then scale and waiting. Name parts to run only those."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from measure import HERE, measure
from scale import many_models_rows, scale_rows
from waiting import waiting_rows

from asktwice.concepts.choices import encode_choices
from asktwice.concepts.encoded import encode
from asktwice.concepts.structure import described
from asktwice.data.tables import write_csv
from asktwice.papers.suresh.readers import PAPER_PEOPLE, read_judgements
from asktwice.simulation.comprehension import Population, as_trials, simulate_counts
from asktwice.simulation.concepts import simulate_space, simulate_triplets
from asktwice.simulation.stored import stored
from asktwice.stats.resampling import stream

Row = dict[str, Any]


def _row(benchmark: str, peer: str, ours: Row, theirs: Row, quality_measure: str) -> Row:
    both = {
        f"{who}{key}": side[key]
        for key in ("seconds", "peak_mb", "quality")
        for who, side in (("", ours), ("peer_", theirs))
    }
    ratio = theirs["seconds"] / ours["seconds"]
    return {
        "benchmark": benchmark,
        "peer": peer,
        "ratio": round(ratio, 1),
        **both,
        "quality_measure": quality_measure,
    }


def triplets(scratch: Path) -> Iterator[Row]:
    random = stream(0, "benchmark")
    people = read_judgements(PAPER_PEOPLE, "triplets")
    large = simulate_triplets(simulate_space(300, random), 1, 100_000, random)
    for name, peer, source, arguments, cores in (
        ("crowd kernel, the people's 3,800 triplets, 20 fits", "cblearn CKL", people, ["20"], 1),
        ("crowd kernel, 300 concepts and 100,000 simulated triplets, 3 fits", "cblearn CKL", large, ["3"], 1),
        ("200 bootstrap refits, two cores", "a loop over cblearn CKL", people, ["200", "bootstrap"], 2),
    ):
        data = encode(source)
        np.save(scratch / "triplets.npy", np.column_stack([data.values, data.units]))
        script, rest = HERE / "sides/triplets.py", [scratch / "triplets.npy", *arguments]
        ours = measure(sys.executable, script, "ours", *rest, cores=cores)
        theirs = measure(HERE.parent / ".conda-cblearn/bin/python", script, "cblearn", *rest)
        yield _row(name, peer, ours, theirs, "mean unpenalised loss")


def choices(scratch: Path) -> Iterator[Row]:
    random = stream(0, "benchmark")
    people = read_judgements(PAPER_PEOPLE, "triplets")
    large = simulate_triplets(simulate_space(300, random), 1, 38_000, random)
    for name, source, setting in (
        ("the people's 3,800 triplets, 5 fits in 3 dimensions", people, ["3", "1"]),
        ("300 concepts and 38,000 simulated triplets, 5 fits in 3 dimensions", large, ["3", "1"]),
        ("the people's 3,800 triplets, 5 fits with dimensions chosen by held-out choices", people, []),
    ):
        trials = encode_choices(source).choices
        anchors = trials.pairs[:, 0].sum(axis=1) - trials.words[:, 0]
        np.save(scratch / "choices.npy", np.column_stack([anchors, trials.words, trials.questions]))
        script, rest = HERE / "sides/choices.py", [scratch / "choices.npy", *setting]
        ours = measure(sys.executable, script, "ours", *rest)
        theirs = measure(HERE.parent / ".conda-cblearn/bin/python", script, "cblearn", *rest)
        yield _row(f"choice model, {name}", "cblearn STE", ours, theirs, "held-out accuracy")


def agreement(_: Path) -> Iterator[Row]:
    script = HERE / "sides/agreement.py"
    ours, theirs = (measure(sys.executable, script, side, "bird", "1000") for side in ("ours", "loop"))
    name = "standard error of rho, Leuven's birds, 1,000 draws"
    yield _row(name, "a two-factor bootstrap over rsatoolbox", ours, theirs, "standard error of rho")


def _against_r(work: str, tables: list[pd.DataFrame], scratch: Path) -> tuple[Row, Row]:
    files = [scratch / f"{work}-{number}.csv" for number in range(len(tables))]
    for table, file in zip(tables, files, strict=True):
        table.to_csv(file, index=False)
    ours = measure(sys.executable, HERE / "sides/statistics_ours.py", work, *files)
    return ours, measure(Path(sys.prefix, "bin/Rscript"), HERE / "sides/statistics_peer.R", work, *files)


def procrustes(scratch: Path) -> Iterator[Row]:
    a, b = (described(read_judgements(PAPER_PEOPLE, task)).matrix for task in ("triplets", "ratings"))
    for name, other in (("", b), (", one side shuffled first", b.sample(frac=1, random_state=0))):
        sides = _against_r("procrustes", [a, other], scratch)
        ours, theirs = (side | {"quality": side["values"][0]} for side in sides)
        yield _row(f"Procrustes, 9,999 permutations, 5 tests{name}", "vegan::protest", ours, theirs, "r²")


def glmm(scratch: Path) -> Iterator[Row]:
    population = Population(*stored("population").iloc[0])
    studies = [as_trials(*simulate_counts(population, 40, 400, [0.83], stream(0, i)), 400) for i in range(5)]
    ours, theirs = _against_r("glmm", studies, scratch)
    gap = np.abs(np.subtract(ours["values"], theirs["values"])).max()
    name, quality = "GLMM refits, 5 simulated studies of 400 people", "largest gap to the peer's estimates"
    yield _row(name, "trial-level glmer", ours | {"quality": gap}, theirs | {"quality": 0}, quality)


def models(scratch: Path) -> Iterator[Row]:
    python, peer = (HERE.parent / f".conda-{name}/bin/python" for name in ("models", "lm-eval"))
    subprocess.run(
        [python, HERE / "local_models.py", "--peer-python", peer, "--out", scratch / "models.csv"], check=True
    )
    yield from (
        {str(k): v for k, v in row.items()} for row in pd.read_csv(scratch / "models.csv").to_dict("records")
    )


def _save(rows: Iterator[Row], path: Path) -> None:
    """Each row replaces the earlier one of its benchmark as soon as it is measured."""
    for row in rows:
        print(row, flush=True)
        earlier = pd.read_csv(path).to_dict("records") if path.exists() else []
        table = pd.DataFrame(list({one["benchmark"]: one for one in [*earlier, row]}.values()))
        write_csv(table.round(6).round({"seconds": 3, "peer_seconds": 3}), path)


PARTS = {
    "triplets": triplets,
    "choices": choices,
    "agreement": agreement,
    "procrustes": procrustes,
    "glmm": glmm,
    "models": models,
    "scale": scale_rows,
    "many-models": many_models_rows,
    "waiting": waiting_rows,
}
WITHOUT_A_PEER = {"scale": "scale.csv", "many-models": "scale.csv", "waiting": "waiting.csv"}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose among {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as folder:
            _save(PARTS[part](Path(folder)), HERE / WITHOUT_A_PEER.get(part, "results.csv"))
