import pytest
from support.user_files import write

from asktwice.data.names import fingerprint
from asktwice.errors import InputError
from asktwice.tasks.parts.items import read_items
from asktwice.tasks.parts.materials import read_concepts


def test_items_keep_their_ids_and_factors(tmp_path):
    text = """
        Test item;Prompt;Correct answer;names;reciprocal;voice
        01;Al saw Bo. Was Bo seen? Answer using just one word;TRUE;2;True;passive
        02;Al saw Bo. Did Bo see Al?;No.;2;False;active
    """
    items = read_items(write(tmp_path, text))
    prompts = ["Al saw Bo. Was Bo seen?", "Al saw Bo. Did Bo see Al?"]
    assert items.to_dict("list") == {
        "item": ["01", "02"],
        "prompt": prompts,
        "answer": ["yes", "no"],
        "fingerprint": [fingerprint(prompts[0], "yes"), fingerprint(prompts[1], "no")],
        "names": [2, 2],
        "reciprocal": [True, False],
        "voice": ["passive", "active"],
    }


def test_a_fingerprint_in_the_file_is_not_believed(tmp_path):
    items = read_items(write(tmp_path, "item,prompt,answer,fingerprint\n1,Edited?,yes,abc\n"))
    assert list(items["fingerprint"]) == [fingerprint("Edited?", "yes")]


def test_concepts_with_and_without_categories(tmp_path):
    assert read_concepts(write(tmp_path, "Pets\nConcept\n cat\n=1+1\n")) == {"cat": "", "=1+1": ""}
    text = "concept,category\ncat,Pet\ndog,pet\nsea  lion,\n"
    assert read_concepts(write(tmp_path, text)) == {"cat": "Pet", "dog": "Pet", "sea lion": ""}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_items, "item,prompt,answer\n1,A?,maybe\n", "row 2: the answer .* is 'maybe'"),
        (read_items, "item,prompt,answer\n1,A?,yes\n1,B?,no\n", "row 3: the item '1' is already in row 2"),
        (read_items, "item,prompt,answer\n1,A?,yes\n2,a ?,no\n", "row 3: the prompt .* is already in row 2"),
        (read_items, "item,prompt,answer\n1,,yes\n", "row 2: the prompt .* is empty"),
        (read_items, "item,prompt\n1,A?\n", "none is called 'answer'"),
        (read_items, "item,prompt,answer\n", "nothing below the header"),
        (
            read_concepts,
            "concept\nsea lion\ncat\nSea-lion\n",
            "row 4: the concept 'Sea-lion' is already in row 2",
        ),
        (read_concepts, "cat\ndog\n", "none is called 'concept'"),
    ],
)
def test_refusals(tmp_path, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, text))
