"""Time the local respondent beside lm-evaluation-harness, on the same prompts with identical replies.

    .conda-models/bin/python benchmarks/local_models.py --peer-python .conda-lm-eval/bin/python --out FILE.csv

Both sides decode greedily in float32 on the CPU, in batches of 32, each in a process of its own with the
same number of threads. Loading the model and one warm-up request are left out. `ratio` is the peer's time
over ours, and `quality` is the share of replies that are the same on both sides.
"""

import argparse
import csv
import json
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

MODEL, BATCH = "HuggingFaceTB/SmolLM2-135M-Instruct", 32
FEATURES = ("have a tail", "can swim", "are made of metal", "live in water", "have sharp teeth", "are heavy")

# The model ends its replies to these by itself, after anything from a few tokens to the cap.
UNEVEN, UNEVEN_CAP = "open", 128
OPEN_QUESTIONS = (
    "Is {article} {concept} alive?",
    "What is {article} {concept}?",
    "Describe {article} {concept} in one sentence.",
    "Where would I find {article} {concept}?",
)

Ask = Callable[[list[str], int], list[str]]


def prompts(count: int) -> dict[str, list[str]]:
    """A seeded sample of each task's prompts."""
    from asktwice.data.names import CONCEPTS
    from asktwice.tasks.english.inflection import concept_words, feature_words
    from asktwice.tasks.registry import TEMPLATES

    pairs = [{"concept1": a, "concept2": b} for a in CONCEPTS for b in CONCEPTS if a != b]
    cells = [concept_words(concept) | feature_words(feature) for concept in CONCEPTS for feature in FEATURES]
    short = {
        task: [TEMPLATES[task].format(**words) for words in random.Random(0).sample(trials, count)]
        for task, trials in (("ratings", pairs), ("verification", cells))
    }
    questions = [
        question.format(**concept_words(concept)) for concept in CONCEPTS for question in OPEN_QUESTIONS
    ]
    return short | {UNEVEN: random.Random(0).sample(questions, min(count, len(questions)))}


def ours() -> Ask:
    """The respondent behind `asktwice run`."""
    from asktwice.respondents.exchange import Request
    from asktwice.respondents.local import LocalModel

    model = LocalModel(MODEL, dtype="float32", batch_size=BATCH)

    def ask(texts: list[str], cap: int) -> list[str]:
        replies = dict(model.ask([Request(text, cap) for text in texts]))
        return [replies[i].text or "" for i in range(len(texts))]

    return ask


def peer() -> Ask:
    """The harness's Hugging Face backend, with the model's chat template."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model = HFLM(pretrained=MODEL, dtype="float32", batch_size=BATCH, device="cpu")

    def ask(texts: list[str], cap: int) -> list[str]:
        chats = [model.apply_chat_template([{"role": "user", "content": text}]) for text in texts]
        settings = {"until": [model.tokenizer.eos_token], "max_gen_toks": cap, "do_sample": False}
        requests = [Instance("generate_until", {}, (chat, settings), i) for i, chat in enumerate(chats)]
        return model.generate_until(requests, disable_tqdm=True)

    return ask


def work(side: str) -> None:
    """One side's process: the job comes on standard input, and the result is the last line of output."""
    job, ask = json.load(sys.stdin), {"ours": ours, "peer": peer}[side]()
    ask(["Hello"], 2)
    clock = time.process_time if job["cpu_time"] else time.perf_counter
    start = clock()
    replies = ask(job["prompts"], job["max_tokens"])
    seconds = clock() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": seconds, "peak_mb": round(peak), "replies": replies}))


def measure(python: str, side: str, job: dict, threads: int) -> dict:
    """Run one side and return its result."""
    limits = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)) | {
        "CUDA_VISIBLE_DEVICES": ""
    }
    command = [python, __file__, "--side", side]
    done = subprocess.run(
        command, input=json.dumps(job), env=os.environ | limits, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"The {side} side failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    """Compare the two sides on each task."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", required=True, help="the Python of environment-lm-eval.yml")
    parser.add_argument("--out", required=True, type=Path, help="the CSV file to write")
    parser.add_argument("--prompts", type=int, default=96, help="for each task, at most 180 (default: 96)")
    parser.add_argument("--max-tokens", type=int, default=8, help="cap on each short reply (default: 8)")
    parser.add_argument("--threads", type=int, default=2, help="for each side (default: 2)")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU time, for a busy machine")
    args = parser.parse_args()
    rows = []
    for task, texts in prompts(args.prompts).items():
        cap = UNEVEN_CAP if task == UNEVEN else args.max_tokens
        job = {"prompts": texts, "max_tokens": cap, "cpu_time": args.cpu_time}
        mine = measure(sys.executable, "ours", job, args.threads)
        theirs = measure(args.peer_python, "peer", job, args.threads)
        same = sum(a == b for a, b in zip(mine["replies"], theirs["replies"], strict=True)) / len(texts)
        rows.append(
            {
                "benchmark": f"local model: {len(texts)} {task} prompts, up to {cap} tokens",
                "peer": "lm-evaluation-harness",
                "ratio": round(theirs["seconds"] / mine["seconds"], 2),
                "seconds": round(mine["seconds"], 2),
                "peer_seconds": round(theirs["seconds"], 2),
                "peak_mb": mine["peak_mb"],
                "peer_peak_mb": theirs["peak_mb"],
                "quality": same,
                "peer_quality": same,
                "quality_measure": "share of replies identical on both sides",
            }
        )
        print(rows[-1], flush=True)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with args.out.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    if any(row["quality"] < 1 for row in rows):
        sys.exit("The two sides gave different replies, so their times are not comparable.")


if __name__ == "__main__":
    work(sys.argv[2]) if sys.argv[1:2] == ["--side"] else main()
