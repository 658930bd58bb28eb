"""Check that one model gives one distribution of replies, on this machine and through a real llama-server.

    make .conda-models/.ready .conda-llama/.ready
    .conda-models/bin/python benchmarks/same_by_any_route.py

`asktwice.run` asks by three routes: locally, served, and served with the server's own sampling, which is the control.

1. First tokens are tested against their exact probabilities from transformers' plain forward pass.
2. The answers read from short replies are tested against those of the local route.
3. Forced choices of a digit through /completions, which follows a space, are compared with the exact probabilities.

The first two are G-tests summed over items, with Monte Carlo p values. The check passes if neither the local nor the
served route differs at ALPHA, the control's first tokens do, and no log-probability is off by more than TOLERANCE.
The server's draws are not seeded, so the figures vary, and about one check in 50 fails by chance.
"""

import argparse
import io
import json
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import pandas as pd
import tenacity
import torch
from huggingface_hub import snapshot_download
from scipy import special, stats
from transformers import AutoModelForCausalLM, AutoTokenizer

import asktwice
from asktwice.respondents.exchange import RunStopped
from asktwice.respondents.sampling import NEUTRAL

HERE = Path(__file__).resolve().parent
MODEL, TEMPERATURE = "HuggingFaceTB/SmolLM2-135M-Instruct", 0.7
ITEMS, FIRST_TOKENS, REPLIES, REPLY_CAP = 8, 200, 40, 8  # The two counts are for each item and route.
ALPHA, TOLERANCE, SIMULATIONS = 0.01, 0.05, 9999
FEWEST_EXPECTED = 5  # Rarer tokens share one cell.
LOCAL, SERVED, CONTROL = "local", "served", "served, the server's own sampling"
EXAMPLES = pd.DataFrame({"prompt": ["From 1 to 7, how similar is Cup and Mug?"], "reply": ["6"]})


@contextmanager
def llama_server(environment: Path, weights: str, scratch: Path) -> Iterator[str]:
    """The address of a server on loopback, whose sampling is as it comes."""
    converted = scratch / "model.gguf"
    subprocess.run([environment / "bin/python", HERE / "sides/to_gguf.py", weights, converted], check=True)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --parallel {ITEMS} --ctx-size 4096 --threads 1 --log-verbosity 1"
    with subprocess.Popen([environment / "bin/llama-server", "--model", converted, *flags.split()]) as server:
        try:
            patient = tenacity.Retrying(stop=tenacity.stop_after_delay(120), wait=tenacity.wait_fixed(0.5))
            patient(lambda: httpx.get(f"http://127.0.0.1:{port}/health").raise_for_status())
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


class Exact:
    """The model's probabilities, by way of none of asktwice's code."""

    def __init__(self, weights: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(weights)
        self.model = AutoModelForCausalLM.from_pretrained(weights, dtype=torch.float32).eval()

    @torch.inference_mode()
    def _logits(self, text: str) -> tuple[list[int], np.ndarray]:
        tokens = self.tokenizer.encode(text, add_special_tokens=False)
        return tokens, self.model(torch.tensor([tokens])).logits[0].double().numpy()

    def first_token(self, prompt: str) -> np.ndarray:
        """The distribution of a reply's first token at the temperature."""
        chat = [{"role": "user", "content": prompt}]
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        return special.softmax(self._logits(text)[1][-1] / TEMPERATURE)

    def after_a_space(self, text: str, digit: str) -> float:
        """The log-probability that a text goes on with a space and then a digit."""
        tokens, logits = self._logits(f"{text} {digit}")
        assert [self.tokenizer.decode(one) for one in tokens[-2:]] == [" ", digit]
        return float(special.log_softmax(logits[-3:-1], axis=1)[[0, 1], tokens[-2:]].sum())


def ask(folder: Path, **options: Any) -> list[dict[str, Any]]:
    """The stored replies of a new run."""
    with redirect_stdout(io.StringIO()):
        try:
            asktwice.run(MODEL, folder, **options)
        except RunStopped:  # It stops once if most replies are cut off, which these are meant to be.
            asktwice.run(MODEL, folder, **options)
    return [json.loads(line) for line in (folder / "replies.jsonl").read_text(encoding="utf-8").splitlines()]


def deviance(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The G statistic of each row."""
    return 2 * special.rel_entr(counts, expected).sum(axis=-1)


def p_value(statistics: list[np.ndarray]) -> float:
    """Each item's array has its observed statistic first, and then those simulated under the null."""
    total = np.sum(statistics, axis=0)
    return float(np.mean(total >= total[0] - 1e-9))


def first_tokens(
    replies: list[dict[str, Any]], exact: Exact, stream: np.random.Generator
) -> dict[str, float]:
    """The test of goodness of fit, and the chance that three first tokens are the same."""
    statistics, same, expected_same = [], [], []
    for prompt, texts in pd.DataFrame(replies).groupby("prompt")["text"]:
        chances, seen, cells = exact.first_token(prompt), Counter(texts), Counter()
        for token in np.flatnonzero(chances * len(texts) >= FEWEST_EXPECTED):
            cells[exact.tokenizer.decode(token, skip_special_tokens=True)] += chances[token]
        shares, counts = [*cells.values()], [seen[text] for text in cells]
        shares, counts = np.array([*shares, 1 - sum(shares)]), [*counts, len(texts) - sum(counts)]
        null = stream.multinomial(len(texts), shares, SIMULATIONS)
        statistics.append(deviance(np.vstack([counts, null]), shares * len(texts)))
        same.append(special.comb([*seen.values()], 3).sum() / special.comb(len(texts), 3))
        expected_same.append((chances**3).sum())
    return {
        "p, first tokens": p_value(statistics),
        "three alike": np.mean(same),
        "exact": np.mean(expected_same),
    }


def same_answers(local: pd.DataFrame, other: pd.DataFrame, stream: np.random.Generator) -> float:
    """The p value of the test that, within each item, the answer does not depend on the route."""
    statistics = []
    for _, trials in pd.concat([local.assign(route=0), other.assign(route=1)], ignore_index=True).groupby(
        "item"
    ):
        table = pd.crosstab(trials["route"], trials["response"].astype(str)).to_numpy()
        null = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=stream)
        tables = np.concatenate([[table], null.rvs(SIMULATIONS)])
        statistics.append(deviance(tables, null.mean()).sum(axis=1))
    return p_value(statistics)


def forced_choice_error(folder: Path, base_url: str, exact: Exact) -> float:
    """The largest error in the log-probability of a rating. One that was not read counts as infinite."""
    replies = ask(
        folder, base_url=base_url, tasks="ratings", limit=4, forced_choice=True, completions=True, examples=EXAMPLES
    )  # fmt: skip
    example = "Q: {prompt}\nA: {reply}".format(**EXAMPLES.iloc[0])
    return max(
        abs(
            one["logprobs"].get(digit, -np.inf)
            - exact.after_a_space(f"{example}\n\nQ: {one['prompt']}\nA:", digit)
        )
        for one in replies
        for digit in "1234567"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--llama", type=Path, default=HERE.parent / ".conda-llama", help="llama.cpp's environment"
    )
    environment = parser.parse_args().llama
    weights = snapshot_download(
        MODEL, allow_patterns=["*.json", "merges.txt", "model.safetensors"], ignore_patterns="*/*"
    )
    exact, stream, rows, answers = Exact(weights), np.random.default_rng(0), {}, {}
    items, design = asktwice.generate_items(ITEMS), {"settings": "one-word", "temperature": TEMPERATURE}
    with (
        tempfile.TemporaryDirectory() as name,
        llama_server(environment, weights, scratch := Path(name)) as url,
    ):
        routes = {
            LOCAL: {},
            SERVED: {"base_url": url},
            CONTROL: {"base_url": url, "extra": dict.fromkeys(NEUTRAL)},
        }
        for route, way in routes.items():
            replies, whole = [], []
            for number in range(ITEMS):  # One at a time, so that the server keeps the prompt in its cache.
                own, folder = way | design | {"items": items.iloc[[number]]}, scratch / route / str(number)
                replies += ask(folder / "first", repetitions=FIRST_TOKENS, max_tokens=1, **own)
                ask(folder / "whole", repetitions=REPLIES, max_tokens=REPLY_CAP, **own)
                whole.append(asktwice.load(folder / "whole").trials)
            rows[route], answers[route] = first_tokens(replies, exact, stream), pd.concat(whole)
            if route != LOCAL:
                rows[route]["p, answers"] = same_answers(answers[LOCAL], answers[route], stream)
        error = forced_choice_error(scratch / "forced", url, exact)
    print(pd.DataFrame(rows).T.to_string(float_format="{:.4f}".format, na_rep=""), end="\n\n")
    print(
        pd.DataFrame(
            {route: trials["response"].value_counts() for route, trials in answers.items()}
        ).T.to_string()
    )
    print(f"\nLargest error in a forced choice's log-probability: {error:.4f}")
    lowest = min(rows[LOCAL]["p, first tokens"], rows[SERVED]["p, first tokens"], rows[SERVED]["p, answers"])
    if lowest < ALPHA or error > TOLERANCE:
        sys.exit("The routes differ.")
    if rows[CONTROL]["p, first tokens"] >= ALPHA:
        sys.exit("The test did not detect the server's own truncation, so it shows nothing.")
    print("The routes agree, and the control differs.")


if __name__ == "__main__":
    main()
