"""A Python function as the model."""

import pytest

import asktwice

ITEMS = asktwice.generate_items(4)


def test_an_exception_keeps_the_replies_and_the_same_call_resumes(tmp_path, capsys):
    seen = []

    def flaky(prompt):
        seen.append(prompt)
        if len(seen) == 10:
            raise ConnectionError("simulated")
        return "yes"

    with pytest.raises(ConnectionError):
        asktwice.run(flaky, tmp_path, items=ITEMS)
    assert len(asktwice.load(tmp_path).trials) == 9
    found = asktwice.load(asktwice.run(flaky, tmp_path, items=ITEMS))
    assert (len(found.trials), len(seen), set(found.trials["respondent"])) == (24, 25, {"flaky"})
    assert "a Python function" in set(found.provenance["value"]) and "temperature" not in str(
        found.provenance
    )
    assert "not called" not in capsys.readouterr().out
    asktwice.run(flaky, tmp_path, items=ITEMS)
    assert "The function was not called" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda prompt: None, {}, "returned NoneType, but a reply is text"),
        (str, {"temperature": 1.0}, "`temperature` is for a local model or a server"),
        (str, {"forced_choice": True}, "`forced_choice` is for"),
        (str, {"chat_length": 4}, "`chat_length` is for"),
        (str, {"base_url": "http://127.0.0.1:9/v1"}, "`base_url` is for a server"),
        (str, {"items": ["a list"]}, "`items` must be a path or a DataFrame"),
        (str, {"items": None, "tasks": "vectors"}, "gives no vectors"),
    ],
)
def test_what_a_function_cannot_do_is_refused(function, options, message, tmp_path):
    with pytest.raises(asktwice.AskTwiceError, match=message):
        asktwice.run(function, tmp_path, **{"items": ITEMS, **options})


def test_a_function_without_vectors_still_finishes_every_other_task(tmp_path):
    options = {"tasks": "ratings,vectors", "limit": 3}
    assert "unfinished" not in str(
        asktwice.load(asktwice.run(lambda prompt: "4", tmp_path / "a", **options)).notes
    )
    with pytest.raises(asktwice.AskTwiceError, match="The vector of 'Boa python' has 10 numbers"):
        asktwice.run(lambda prompt: [1.0] * len(prompt), tmp_path / "b", tasks="vectors", limit=4)
