"""Simulated exports, in the browser's format but with no browser and no jsPsych.

    write_export(folder, "p1", "triplets", triplet_trials(concepts, 200, seed=1), choose)

`choose` is as in support.browser.
"""

import csv
import hashlib
import itertools
import json
import random
from pathlib import Path

from asktwice.data.checks import ATTENTION_CHECKS
from asktwice.data.tables import guard
from asktwice.experiment.layout import columns
from asktwice.tasks.registry import BROWSERS

LATE = "..."  # A reply that ends so was being typed when the time ran out.


def comprehension_trials(items, seed=0):
    """Each item of a table (item, prompt, answer, any factors) and each attention check, three times."""
    once = [{"kind": "check", "prompt": text, "answer": answer} for text, answer in ATTENTION_CHECKS.items()]
    for row in json.loads(
        items.drop(columns=["fingerprint", "list"], errors="ignore").to_json(orient="records")
    ):
        once.append(
            {name: row.pop(name) for name in ("item", "prompt", "answer", "options") if name in row}
            | {"details": row}
        )
    return random.Random(seed).sample(once * 3, len(once) * 3)


def _about(concepts, **columns):
    categories = concepts if isinstance(concepts, dict) else {}
    return columns | {
        "details": {name: categories[name] for name in columns.values() if categories.get(name)}
    }


def triplet_trials(concepts, n, seed=0):
    """`concepts` is a list, or a dict of concept -> category."""
    stream = random.Random(seed)
    drawn = (stream.sample(list(concepts), 3) for _ in range(n))
    return [_about(concepts, anchor=a, concept1=b, concept2=c) for a, b, c in drawn]


def rating_trials(concepts):
    return [_about(concepts, concept1=a, concept2=b) for a, b in itertools.combinations(concepts, 2)]


def listing_trials(concepts):
    return [_about(concepts, concept1=concept) for concept in concepts]


def verification_trials(concepts, features):
    return [_about(concepts, concept1=one) | {"feature": feature} for feature in features for one in concepts]


def write_export(
    folder,
    participant,
    task,
    trials,
    choose,
    *,
    setting="",
    list_="1",
    answered=None,
    day=1,
    time_limit="",
    rt=3000,
):
    """Write one sitting and return its file. `answered` cuts it short, and `day` orders sittings."""
    setting = setting or ("open-length" if task == "comprehension" else "")
    tag = hashlib.sha256(f"{participant} {task} {list_} {setting}{time_limit}".encode()).hexdigest()[:8]
    version = 2 if time_limit or any("options" in trial for trial in trials) else 1
    shared = {
        "asktwice_format": version, "time_limit": time_limit, "study": f"{task}-simulated", "task": task,
        "participant": participant, "sitting": f"s202501{day:02}T120000Z-{tag}", "list": list_, "setting": setting,
        "trials": len(trials),
    }  # fmt: skip
    rows = [{"kind": "consent", "trial": 0}]
    for number, trial in enumerate(trials[:answered], 1):
        trial = {"kind": "trial", **trial}
        details = json.dumps(trial["details"]) if trial.get("details") else ""
        reply = choose(trial | {"number": number, "task": task})
        rows.append(trial | {"trial": number, "details": details, "reply": reply, "rt": rt})
        if time_limit and str(reply).endswith(LATE):
            rows[-1] |= {"reply": reply.removesuffix(LATE), "timed_out": 1, "rt": round(1000 * time_limit)}
    path = Path(folder, f"simulated-{task}-{shared['sitting']}.csv")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, columns(BROWSERS.values(), version), extrasaction="ignore", lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows({name: guard(value) for name, value in (shared | row).items()} for row in rows)
    return path
