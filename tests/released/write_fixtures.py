"""Write one release's fixtures with that release's code. README.md says how to run it.

Every material here is invented, and every reply and participant is simulated.
"""

import json
import os
import random
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
from released.calls import CALLS, evaluate, shape
from released.common import (
    CATEGORIES,
    as_data,
    command,
    participant,
    requests,
    simulated_reply,
)
from support.browser import Browser
from support.scripted_server import completion, fault, scripted_server

import asktwice

ITEMS = """item,prompt,answer,voice
a,"Una paid Bram and Cato was paid by Una. In this context, was Cato paid?",yes,passive
b,"Dara drew Elio and Fern was drawn by Dara. In this context, did Elio draw anyone?",no,active
c,"Gil met Hedda and Ines was warned by Hedda. In this context, did Hedda warn Ines?",yes,active
d,"Joss fed Kit and Lior was fed by Joss. In this context, was Joss fed?",no,passive
"""
OPTION_ITEMS = """item,prompt,answer,options
e,"Una rief Bram an. Hat Una angerufen?",ja,ja|nein
f,"Dara malte Elio. Hat Elio gemalt?",nein,ja|nein
g,"Gil met Hedda. Who was met? A: Gil, B: Hedda, C: Ines",B,A|B|C
h,"Joss fed Kit. Who was not there? A: Joss, B: Kit, C: Lior",C,A|B|C
"""
VERBS = ["paid", "warned", "fed", "met", "called", "thanked", "helped", "found"]
DESIGN_ITEMS, WITH_OPTIONS = "--items materials/design_items.csv", "--items materials/option_items.csv"
DESIGN = f"{DESIGN_ITEMS} --repetitions 2"
PROMPTING = "--name simulated-design --system 'Be brief.' --examples materials/examples.csv"
OWN_ITEMS, OWN_CONCEPTS = "--items materials/items.csv", "--concepts materials/concepts.csv"
UNFINISHED = f"{OWN_ITEMS} {OWN_CONCEPTS} --chat-length 2 --triplets 4 --both-orders --seed 3"
THREE_TASKS = "--tasks comprehension,triplets,ratings"
RUNS = {
    "finished": f"--tasks all {OWN_ITEMS} {OWN_CONCEPTS} --chat-length 1 --triplets 20 --top-features 3",
    "unfinished": f"{THREE_TASKS} {UNFINISHED}",
    "forced": f"{THREE_TASKS} {OWN_ITEMS} {OWN_CONCEPTS} --triplets 6 --forced-choice",
    "packed": f"{THREE_TASKS} {OWN_ITEMS} {OWN_CONCEPTS} --triplets 8",
    "thinking": f"""{DESIGN} {PROMPTING} --condition reasoning=on --template-args '{{"enable_thinking": true}}'""",
    "direct": f"""{DESIGN} {PROMPTING} --condition reasoning=off --template-args '{{"enable_thinking": false}}'""",
    "judged": DESIGN,
    "base": f"--tasks odd-one-out,comprehension {WITH_OPTIONS} {OWN_CONCEPTS} --triplets 10 --settings one-word"
    " --completions --examples materials/examples.csv --condition tuning=none",
}
PLAYED = {
    "comprehension": f"comprehension {OWN_ITEMS}",
    "triplets": f"triplets {OWN_CONCEPTS} --trials-per-person 12",
    "ratings": f"ratings {OWN_CONCEPTS}",
    "listing": f"listing {OWN_CONCEPTS}",
    "verification": f"verification {OWN_CONCEPTS} --features-from materials/features.csv",
    "odd-one-out": f"odd-one-out {OWN_CONCEPTS}",
    "options": f"comprehension {WITH_OPTIONS}",
    "untimed": f"comprehension {DESIGN_ITEMS}",
    "timed": f"comprehension {DESIGN_ITEMS} --time-limit 30",
    "timed-ratings": f"ratings {OWN_CONCEPTS} --time-limit 30",
}
INTERRUPTED = ["timed", "triplets"]
ANALYSES = {
    "report": {
        "inputs": [f"runs/{name}" for name in ("finished", "unfinished", "forced", "packed", "base")]
        + [
            f"exports/{name}"
            for name in ("comprehension", "triplets", "ratings", "odd-one-out", "verification")
        ],
    },
    "design": {
        "inputs": ["runs/thinking", "runs/direct", "runs/judged", "exports/untimed", "exports/timed"],
        "factors": ["negation"],
    },
}
REPORT_TABLES = """
    trials differences cell_means summary tests agreement agreement_tests reliability choice_model bias choosers
    triplet_fit coherence
"""
OTHER_DESIGNS = [
    f"comprehension {OWN_ITEMS} --trials-per-person 3",
    f"triplets {OWN_CONCEPTS}",
    f"ratings {OWN_CONCEPTS} --trials-per-person 4",
    f"features {OWN_CONCEPTS} --trials-per-person 2",
    f"verification {OWN_CONCEPTS} --features-from runs/finished --top-features 3",
    f"verification {OWN_CONCEPTS} --features-from exports/listing --top-features 3",
    "verification --features-from exports/listing",
    f"odd-one-out {OWN_CONCEPTS} --trials-per-person 4 --time-limit 2.5",
]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8", newline="\n")


def write_json(path, data):
    """Write a mapping with one line for each element of its lists, so that it can be read and compared."""

    def shown(value):
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        return json.dumps(value)

    write(path, "{\n" + ",\n".join(f" {json.dumps(k)}: {shown(v)}" for k, v in data.items()) + "\n}\n")


def design_items():
    """Return eight sets of two items, one of each set with a negation."""
    rows = ["item,prompt,answer,item_set,negation\n"]
    for number, verb in enumerate(VERBS):
        for negated in (False, True):
            story = f"Una was {'not ' * negated}{verb} and Bram was {'not ' * (not negated)}{verb}."
            answer = "yes" if negated == number % 2 else "no"
            prompt = f"{story} Was {['Una', 'Bram'][number % 2]} {verb}?"
            rows.append(f"{verb}-{int(negated)},{prompt},{answer},{verb},{['second', 'first'][negated]}\n")
    return "".join(rows)


def write_materials():
    write("materials/items.csv", ITEMS)
    write("materials/option_items.csv", OPTION_ITEMS)
    write("materials/design_items.csv", design_items())
    write("materials/examples.csv", "prompt,reply\nIs snow white?,Yes\n")
    write(
        "materials/concepts.csv", "concept,category\n" + "".join(f"{a},{b}\n" for a, b in CATEGORIES.items())
    )
    write("materials/features.csv", "feature\nhave a cord\nhave eyes\ncan hum\n")
    stream = random.Random(0)
    rows = [f"simulated,{item},{n},{int(stream.random() < 0.7)}\n" for item in "wxyz" for n in (1, 2, 3)]
    write("files/simulated_trials.csv", "model,item,repetition,accuracy\n" + "".join(rows))


def ask(server, name, flags, out=None, status=0):
    given = ["--out", out or f"runs/{name}", "--base-url", server.url, "--concurrency", 1, "--retries", 0]
    assert command("run", f"simulated-{name}", *given, *shlex.split(flags)) == status


def script(server, odd=None):
    """Make the server's replies vary, and give the requests with these numbers the replies in `odd`."""
    server.calls.clear()
    server.script = lambda call: (
        (odd or {}).get(call.number) or simulated_reply(call, random.Random(call.number))
    )


def write_runs(server, scratch):
    unread = {
        2: "It is impossible to say.",
        5: "I can't help with that.",
        7: completion("<think>Let me see", "length"),
        9: completion(""),
    }
    script(server, unread)
    ask(server, "finished", RUNS["finished"])
    script(server)
    ask(server, "forced", RUNS["forced"])

    script(server, {4: fault(500)})
    ask(server, "unfinished", f"{RUNS['unfinished']} --max-requests 17", status=1)
    rest = f"--tasks triplets,ratings {OWN_CONCEPTS} --triplets 4 --both-orders --seed 3 --max-requests 21"
    ask(server, "unfinished", rest)

    plain = scratch / "plain"
    script(server, {3: "It is impossible to say.", 6: "Hard to tell.", 26: "Neither.", 35: "4 or 5"})
    ask(server, "packed", f"{RUNS['packed']} --max-requests 46", out=plain)
    correct(plain)
    assert command("score", plain, "--pack", "runs/packed") == 0

    for name, limit in {"thinking": 60, "direct": 64, "base": 16}.items():
        script(server)
        ask(server, name, f"{RUNS[name]} --max-requests {limit}")
    write_judged(server, scratch)

    for name in ("unfinished", "packed", "thinking", "base"):
        server.calls.clear()
        server.script = simulated_reply
        copy = shutil.copytree(f"runs/{name}", scratch / name)
        ask(server, name, RUNS[name], out=copy)
        write_json(f"resumed/{name}.json", {"requests": requests(server.calls)})
        write_json(f"tables/resumed-{name}.json", as_data(asktwice.load(copy)))
    for lock in Path("runs").glob("*/.lock"):
        lock.unlink()


def write_judged(server, scratch):
    """Leave a judge's answer, its "none", an unreadable reply of its own, and one reply that it has yet to read."""
    script(
        server, {2: "Indubitably.", 5: "Hard to tell.", 8: "It is impossible to say.", 11: "Indubitably so."}
    )
    ask(server, "judged", RUNS["judged"])
    judge = ["--judge", "simulated-judge", "--base-url", server.url, "--concurrency", 1, "--retries", 0]
    script(server, {3: "Let me ponder that.", 4: fault(500)})
    assert command("score", "runs/judged", *judge) == 1
    script(server)
    copy = shutil.copytree("runs/judged", scratch / "judged")
    assert command("score", copy, *judge) == 0
    write_json("judging/judged.json", {"requests": requests(server.calls)})
    write_json("tables/judging-judged.json", as_data(asktwice.load(copy)))


def correct(folder):
    """Fill in the review sheet, and overrule a triplet that was read so that its choice is the vacuum."""
    review = pd.read_csv(folder / "review.csv", dtype=str)
    assert list(review["task"]) == ["comprehension", "comprehension", "triplets", "ratings"]
    review["correction"] = ["yes", "wrong", review["trial"][2].split(" | ")[1], "5"]
    review.to_csv(folder / "review.csv", index=False)
    scores = pd.read_csv(folder / "scores.csv", dtype=str)
    other = scores[
        (scores["task"] == "triplets")
        & scores["trial"].str.contains("| vacuum", regex=False)
        & scores["response"].isin(set(CATEGORIES) - {"vacuum"})
    ]
    write(folder / "corrections.csv", f"id,correction\n{other['id'].iloc[0]},vacuum\n")


def write_site(design, site):
    """Write an experiment, and return its study id."""
    assert command("experiment", *design.split(), "--out", site) == 0
    text = (site / "asktwice/study.js").read_text(encoding="utf-8")
    return json.loads(text[text.index("{") : text.rindex("}") + 1])["id"]


def play(browser, link, choose, timed):
    """Play a sitting. Under a time limit, the third trial that is no attention check runs out."""
    browser.begin(link)
    if timed:
        browser.answer(choose, most=2)
        while browser.wait("trial").get("kind") == "check":
            browser.answer(choose, most=1)
        browser.set_clock(stopped=True)
        browser.pass_time(31_000)
        browser.wait("timed-out")
        browser.set_clock()
        browser.find("button")[0].click()
    browser.answer(choose)
    browser.downloaded(browser.wait("done")["sitting"])


def write_sitting(browser, name, site):
    """Keep what the browser holds after four answers, and the export of that sitting once it is finished."""
    link = pd.read_csv(site / "links.csv")["link"][0] + "&participant=simulated-away"
    browser.download_to(site / "downloads")
    browser.begin(f"{site.as_uri()}/{link}")
    browser.answer(participant(4), most=4)
    storage = browser.driver.execute_script("return {...localStorage}")
    now = browser.driver.execute_script("return Date.now()")
    browser.answer(participant(5))
    export = browser.downloaded(browser.wait("done")["sitting"])
    kept = {key: value for key, value in storage.items() if "simulated-away" in key}
    write_json(f"sittings/{name}.json", {"design": PLAYED[name], "link": link, "date": now, "storage": kept})
    shutil.copy(export, f"sittings/{name}.csv")


def write_stored_site():
    """Keep one site with its ledger and an edited consent page, but without jsPsych."""
    write_site(PLAYED["timed"], Path("sites/timed"))
    shutil.rmtree("sites/timed/jspsych")
    write("sites/timed/consent.html", "<p>An invented consent page.</p>\n")


def write_exports(scratch):
    ids = {}
    with Browser(scratch / "downloads") as browser:
        for name, design in PLAYED.items():
            site = scratch / name
            ids[design] = write_site(design, site)
            links = pd.read_csv(site / "links.csv")["link"]
            browser.download_to(Path("exports", name).resolve())
            for number in (1, 2, 3) if name == "comprehension" else (1, 2):
                link = links[[0, len(links) - 1, 1][number - 1]]
                link = f"{site.as_uri()}/{link}&participant=simulated-{number}"
                play(browser, link, participant(number), "--time-limit" in design)
            if name in INTERRUPTED:
                write_sitting(browser, name, site)
    for number, design in enumerate(OTHER_DESIGNS):
        ids[design] = write_site(design, scratch / f"site-{number}")
    write_json("study_ids.json", ids)
    assert command("participants", "exports", "--out", "tables/participants.csv") == 0


def write_analyses(scratch):
    """Keep each analysis's named tables, and the shape of what each public call gave."""
    for name, arguments in ANALYSES.items():
        results = asktwice.analyse(**arguments, draws=20)
        results.save(scratch / name)
        for table in REPORT_TABLES.split():
            shutil.copy(scratch / name / f"{table}.csv", f"tables/{name}-{table}.csv")
        calls = [{"call": call, "gives": shape(evaluate(call, results))} for call in CALLS[name]]
        write_json(f"analyses/{name}.json", arguments | {"calls": calls})


def write_outputs(release):
    """Keep the name of each table and figure that the notebooks write, and each table's columns."""
    root = Path(asktwice.__file__).parents[2]
    outputs = {
        path.relative_to(root).as_posix(): list(pd.read_csv(path)) if path.suffix == ".csv" else []
        for path in sorted([*root.glob("data/processed/**/*.csv"), *root.glob("figures/*")])
    }
    rows = ",\n".join(f" {json.dumps(name)}: {json.dumps(columns)}" for name, columns in outputs.items())
    (release.parent / f"outputs/{release.name}.json").write_text(f"{{\n{rows}\n}}\n")


def main(folder):
    folder.mkdir()
    os.chdir(folder)
    write_materials()
    write_json("commands.json", RUNS)
    with tempfile.TemporaryDirectory() as scratch:
        with scripted_server(simulated_reply) as server:
            write_runs(server, Path(scratch))
        write_exports(Path(scratch))
        write_analyses(Path(scratch))
    write_stored_site()
    write_outputs(Path.cwd())
    for path in [*Path("runs").iterdir(), *Path("exports").iterdir(), Path("files/simulated_trials.csv")]:
        write_json(f"tables/{path.parent}-{path.stem}.json", as_data(asktwice.load(path)))
    assert command("items", "--n", 8, "--seed", 5, "--out", "tables/items-8-5.csv") == 0
    asktwice.report("files/simulated_trials.csv", "report", draws=20)
    shutil.rmtree("report/figures")  # They are large, and embed fonts.
    for path in filter(Path.is_file, Path().rglob("*")):
        places = [folder, scratch, Path(asktwice.__file__).parent, sys.prefix]
        assert not any(str(place).encode() in path.read_bytes() for place in places), path
        assert path.suffix == ".gz" or b"\r" not in path.read_bytes(), path


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
