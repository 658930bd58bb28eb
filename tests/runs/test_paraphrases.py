"""Paraphrases and repetitions, from a run to its consistency. All replies are simulated."""

import itertools
import json
import random
import re
import zlib

import pandas as pd
import pytest
from support.plain_r import rscript
from support.small_run import stored

import asktwice
from asktwice.errors import InputError
from asktwice.papers.dentella.readers import paper_items

ITEMS = pd.DataFrame(
    {
        "item": range(24),
        "prompt": [f"Simulated story {number}. Is it so?" for number in range(24)],
        "answer": ["yes", "no"] * 12,
        "unit price": [f"{number}.50" for number in range(24)],
    }
)
WORDINGS = {
    "plain": "{prompt}",
    "doubting": "Really? {question} {passage}",
    "priced": "{prompt} At {unit price}.",
}
CONCEPTS = pd.DataFrame({"concept": ["ant", "bee", "cow", "doe", "elk", "fox"]})
TEMPLATES = {
    "triplets": ["{option1} or {option2}, for {anchor}?", "Like {anchor}: {option1} or {option2}?"],
    "ratings": ["Rate {concept1} and {concept2}.", "How alike: {concept1}, {concept2}?"],
    "odd-one-out": ["Odd: {concept1} {concept2} {concept3}", "Least alike: {concept1} {concept2} {concept3}"],
    "verification": ["{concept}: {feature}?", "Do {plural} {predicate}?"],
}


def table(wordings):
    return pd.DataFrame(wordings.items(), columns=["paraphrase", "template"])


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.fixture(scope="module")
def reworded(tmp_path_factory):
    """A model that mostly says yes, and mostly no when it is doubted."""
    draw, folder = random.Random(0), tmp_path_factory.mktemp("reworded") / "run"

    def model(prompt):
        return "Yes" if draw.random() < (0.2 if "Really" in prompt else 0.85) else "No"

    options = {"items": ITEMS, "paraphrases": table(WORDINGS), "conditions": {"size": "big"}, "name": "m"}
    asktwice.run(model, folder, max_requests=100, **options)
    return asktwice.run(model, folder, **options)


def test_each_trial_is_asked_in_every_wording_and_an_item_stays_one_item(reworded, tmp_path):
    prompts = {one["prompt"] for one in stored(reworded)}
    assert len(stored(reworded)) == 24 * 3 * 2 * 3 and manifest(reworded)["format"] == 2
    assert "Really? Is it so? Simulated story 3. Answer using just one word" in prompts
    assert "Simulated story 3. Is it so? At 3.50." in prompts
    results = asktwice.analyse(reworded)
    assert results.trials["item"].nunique() == 24 and set(results.trials["respondent"]) == {"m"}
    assert "paraphrase" in set(results.comprehension.lead_tests["term"])
    method = results.save(tmp_path).with_name("methods.md").read_text(encoding="utf-8")
    assert "had 24 items" in method and "1 language model" in method and WORDINGS["doubting"] in method
    back = asktwice.analyse(tmp_path / "trials.csv").consistency
    pd.testing.assert_frame_equal(
        back, pd.read_csv(tmp_path / "consistency.csv"), check_dtype=False, atol=1e-4
    )


def test_consistency_is_that_of_every_pair_of_replies_in_plain_r(reworded):
    results = asktwice.analyse(reworded)
    (expected,) = rscript(
        "d$n <- seq_len(nrow(d)); d$yes <- ave(d$response == 'yes', d$paraphrase, d$setting);"
        "p <- subset(merge(d, d, by = c('item', 'setting')), n.x < n.y); one <- p$paraphrase.x == p$paraphrase.y;"
        "same <- p$response.x == p$response.y; luck <- p$yes.x * p$yes.y + (1 - p$yes.x) * (1 - p$yes.y);"
        "out(c(mean(same[one]), mean(same[!one]), mean(luck[one]), mean(luck[!one]),"
        "t.test(tapply(same[!one], p$item[!one], mean))$conf.int))",
        d=results.trials[["item", "setting", "paraphrase", "response"]],
    )
    (row,) = results.consistency.to_dict("records")
    assert (row["respondent"], row["wordings"], row["questions"]) == ("m (size=big)", 3, 48)
    found = [row[name] for name in ("repeated", "reworded", "repeated_chance", "reworded_chance")]
    assert found == pytest.approx(expected[:4]) and row["p"] < 0.001
    assert [row["reworded_low"], row["reworded_high"]] == pytest.approx(expected[4:], abs=0.003)
    assert "Rewording changed the answers" in repr(results)


def test_the_figure_draws_the_table_and_needs_a_repeated_question(reworded):
    results = asktwice.analyse(reworded)
    drawn = [panel.lines[-1].get_xdata()[0] for panel in results.consistency_figure().axes]
    assert drawn == pytest.approx(results.consistency.loc[0, ["repeated", "reworded"]].tolist(), abs=1e-4)
    once = asktwice.analyse(pd.DataFrame({"model": "m", "item": list("ab"), "accuracy": [1, 0]}))
    with pytest.raises(InputError, match="answered twice"):
        once.consistency_figure()


def test_wordings_that_change_nothing_are_not_told_apart(tmp_path):
    def model(prompt):
        return "yes" if int(re.search(r"story (\d+)", prompt)[1]) % 3 else "no"

    asktwice.run(model, tmp_path, items=ITEMS, paraphrases=table(WORDINGS), settings="one-word")
    (row,) = asktwice.analyse(tmp_path).consistency.to_dict("records")
    assert (row["repeated"], row["reworded"], row["p"]) == (1, 1, 1) and row["reworded_low"] < 0.9


@pytest.mark.parametrize("task", TEMPLATES)
def test_every_task_with_options_is_repeated_and_reworded(task, tmp_path):
    def model(prompt):
        """The same for one prompt, and unrelated for two."""
        shown = re.findall("|".join(CONCEPTS["concept"]), re.sub(r"for \w+|Like \w+", "", prompt))
        options = {"ratings": "147", "verification": ["yes", "no"]}.get(task, shown)
        return random.Random(zlib.crc32(prompt.encode())).choice(options)

    features = {"features_from": pd.DataFrame({"feature": ["have fur", "can fly", "are big", "eat grass"]})}
    wordings = table(dict(zip("ab", TEMPLATES[task], strict=True)))
    options = {"concepts": CONCEPTS, "paraphrases": wordings, "repetitions": 3, "name": "m"}
    asktwice.run(model, tmp_path, tasks=task, **options, **(features if task == "verification" else {}))
    results = asktwice.analyse(tmp_path, baselines=False)
    assert [one.respondent for one in results.responses.judgements] == [
        "m (paraphrase=a)",
        "m (paraphrase=b)",
    ]
    (row,) = results.consistency.to_dict("records")
    assert (row["respondent"], row["task"], row["repeated"], row["replies"]) == (
        "m",
        task,
        1,
        6 * row["questions"],
    )
    assert row["reworded_low"] < row["reworded_chance"] < row["reworded_high"] and row["p"] < 0.001


def test_wordings_that_would_spoil_a_study_are_warned_of(tmp_path, caplog):
    options = {"out": tmp_path, "dry_run": True}
    asktwice.run(str, items=ITEMS, paraphrases=table({"leak": "{prompt} {answer}"}), **options)
    assert "row 1: the template shows the model the answer key" in caplog.text
    for name, warned in (("a", False), ("b", True)):
        wordings = pd.concat([table({"a": TEMPLATES["triplets"][0]}), table({name: TEMPLATES["ratings"][0]})])
        asktwice.run(str, tasks="triplets,ratings", concepts=CONCEPTS, paraphrases=wordings, **options)
        assert ("will not measure their coherence" in caplog.text) == warned


def test_repeated_verifications_are_pooled_by_majority(tmp_path):
    replies = itertools.cycle(["yes", "no", "no", "no", "yes", "yes"])
    features = pd.DataFrame({"feature": ["have fur"]})
    options = {"tasks": "verification", "concepts": CONCEPTS, "features_from": features, "repetitions": 3}
    (source,) = asktwice.load(asktwice.run(lambda prompt: next(replies), tmp_path, **options)).judgements
    assert source.table["have fur"].tolist() == [0, 1] * 3


def test_repetitions_are_sampled_and_one_file_serves_several_tasks(server, tmp_path):
    server.script = lambda call: "4"
    wordings = pd.concat(
        table(dict(zip("ab", TEMPLATES[task], strict=True))) for task in ("triplets", "ratings")
    )
    options = {"base_url": server.url, "tasks": "triplets,ratings,ratings-cot", "triplets": 2, "limit": 1}
    asktwice.run("simulated", tmp_path, paraphrases=wordings, repetitions=2, **options)
    assert {call.body["temperature"] for call in server.calls} == {0.7} and len(server.calls) == 4 + 8 + 8
    assert sum(call.prompt.endswith("step by step. ") for call in server.calls) == 8


def test_a_run_that_repeated_only_its_items_resumes_so(server, tmp_path):
    server.script = lambda call: "4"
    options = {"base_url": server.url, "items": ITEMS[:2], "repetitions": 2, "max_requests": 9}
    asktwice.run("simulated", tmp_path, **options)
    asktwice.run("simulated", tmp_path, base_url=server.url, tasks="ratings", limit=2, max_requests=9)
    earlier = manifest(tmp_path)
    del earlier["tasks"]["ratings"]["repetitions"], earlier["sampling"]
    (tmp_path / "manifest.json").write_text(json.dumps(earlier))
    asktwice.run(
        "simulated", tmp_path, tasks="comprehension,ratings", limit=2, **options | {"max_requests": None}
    )
    assert len(server.calls) == 8 + 4 and manifest(tmp_path)["format"] == 1


def test_no_wording_stores_the_papers_text(tmp_path):
    asktwice.run(lambda prompt: "yes", tmp_path, paraphrases=table({"a": "{question} {passage}"}), limit=2)
    kept = (tmp_path / "manifest.json").read_text() + (tmp_path / "replies.jsonl").read_text()
    assert "[question of item" in kept and "In this context" not in kept
    assert not any(prompt[:25] in kept for prompt in paper_items()["prompt"])


@pytest.mark.parametrize(
    ("wordings", "options", "message"),
    [
        ({"a": "{prompt}", "b": "{promt}"}, {}, r"row 2: For comprehension, the template has \{promt\}"),
        ({"a": "{question}"}, {}, "asks the items '0' and '1' in the same words"),
        ({"a": "{prompt}", "A": "So: {prompt}"}, {}, "row 2: an earlier row has the same name"),
        ({"a": "{prompt}", "b": "{prompt}"}, {}, "same template"),
        ({"a": "{prompt} {note}"}, {"items": ITEMS.assign(note=["", *"x" * 23])}, "empty for the item '0'"),
        ({"a": "{prompt}"}, {"tasks": "comprehension,ratings"}, "placeholders of ratings"),
        ({"a": "{prompt}"}, {"conditions": {"paraphrase": "b"}}, "sets 'paraphrase' itself"),
        ({"a": "{concept}"}, {"tasks": "listing", "items": None}, "no effect on these tasks"),
    ],
)
def test_refusals_come_before_any_request(wordings, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        asktwice.run(pytest.fail, tmp_path / "run", paraphrases=table(wordings), **{"items": ITEMS} | options)
    assert not (tmp_path / "run").exists()
