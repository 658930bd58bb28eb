"""A simulated model's 200,000 replies, to 2,000 items 50 times in both settings: resuming.py FOLDER start|resume."""

import random
import sys
from pathlib import Path

import asktwice

folder, work = Path(sys.argv[1]), sys.argv[2]
items, chooser = folder.with_suffix(".csv"), random.Random(0)


def simulated(prompt: str) -> str:
    assert work == "start", "Nothing should be left to ask."
    return chooser.choice(
        ["Yes", "No", "Yes.", "No.", "Yes, that is what it says.", "It is impossible to say."]
    )


if work == "start":
    asktwice.generate_items(2000).to_csv(items, index=False)
asktwice.run(simulated, folder, items=items, repetitions=50)
