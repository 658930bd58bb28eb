import pandas as pd
import pytest
from support.user_files import CASES, noted, write

from asktwice.errors import InputError
from asktwice.files.files import read_file

HEAD = "concept1,concept2,rating\n"
PAIRS = {("cat", "dog"): 6.5, ("cat", "fig"): 1, ("dog", "fig"): 2}


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        (HEAD + "cat,dog,6.5\ncat,fig,1\nfig,dog,2\n", None),
        (
            "Word 1;Word 2;Sim\ncat;dog;6,5\ncat;fig;Extremely dissimilar\nfig;dog;2 - very dissimilar\n",
            None,
        ),
        (HEAD + "cat,dog,5.5\ncat,fig,0\nfig,dog,1\n", (0, 6)),
        (",cat,dog,fig\ncat,7,6.5,1\ndog,6.5,7,2\nfig,1,2,7\n", None),
        ("concept;fig;Cat;dog\ndog;2;6,5;-\ncat;1;-;6,5\nfig;-;1;2\n", None),
        (",cat,dog,fig\ncat,,,\ndog,6.5,,\nfig,1,2,\n", None),
        (",cat,dog\ndog,6.5\nfig,1,2\n", None),
        ("cat,dog,fig\ncat,7,6.5,1\ndog,6.5,7,2\nfig,1,2,7\n", None),
        ("cat,dog,fig\n7,6.5,1\n6.5,7,2\n1,2,7\n", None),
        (",cat,dog,fig\ncat,0,1,12\ndog,1,0,10\nfig,12,10,0\n", (12, 0)),
    ],
)
def test_layouts_and_scales(tmp_path, text, scale):
    (judgements,) = read_file(write(tmp_path, text, "t5_ratings.csv"), scale=scale).judgements
    assert judgements.label == "t5: ratings"
    found = judgements.table[["concept1", "concept2", "rating"]].to_numpy()
    assert {(tuple(sorted(pair)), rating) for *pair, rating in found} == set(PAIRS.items())


def test_an_empty_rating_is_missing_and_raw_replies_are_scored(tmp_path):
    responses = read_file(write(tmp_path, HEAD + "cat,dog,6\ncat,fig,\n"))
    assert list(responses.judgements[0].table["rating"].fillna(-1)) == [6, -1]
    assert noted(responses, "row 3: 1 row(s) have no rating")
    text = "model,run,word1,word2,reply\nm,1,cat,dog,5 - likely similar\nm,2,cat,dog,Bananas\n"
    table = read_file(write(tmp_path, text)).judgements[0].table
    assert table[["rater", "rating"]].fillna(-1).to_numpy().tolist() == [["1", 5], ["2", -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "cat,dog,6\ncat,fig,9\n", "row 3: the rating is 9, but the scale runs from 1 to 7"),
        (HEAD + "cat,dog,0\n", "row 2: the rating is 0.*1 rating.s. are off it.*`scale`"),
        (HEAD + "cat,dog,high\n", "row 2: 'high' under 'rating' is not a rating"),
        (",cat,dog,fig\ncat,,6,1\ndog,6,,8\nfig,1,2,\n", "row 3: the rating under 'fig' is 8"),
        (",cat,dog,fig\ncat,0,1,6\ndog,1,0,5\nfig,6,5,0\n", "these may be distances"),
        (
            ",cat,dog,fgi\ncat,7,6,1\ndog,6,7,2\nfig,1,2,7\n",
            "row 4: .*only the rows have 'fig'.*only the header has 'fgi'",
        ),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_file(write(tmp_path, text))


def test_replies_are_read_on_the_scale_that_is_given():
    assert noted(read_file(CASES / "replies_scale_0_10.csv"), "If they have another, pass `scale`")
    for scale, expected in ((0, 10), [6.4, 5.2, 4, 1.6, 1]), ((10, 0), [1.6, 2.8, 4, 6.4, 7]):
        (judgements,) = read_file(CASES / "replies_scale_0_10.csv", scale=scale).judgements
        assert list(judgements.table["rating"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        (
            (0, 10),
            {"9 out of 10": 6.4, "On a scale of 0 to 10, I would say 5.": 4, "7/10": 5.2, "Seven": 5.2},
        ),
        ((0, 10), {"11": None, "4-5": None, "Very similar": None, "1. Size\n2. Shape": None, "10": 7}),
        ((1, 5), {"5": 7, "Both have 4 legs. Rating: 3": 4, "6": None}),
        ((-3, 3), {"-3": 1, "0": 4, "+2": 6}),
        ((0, 1), {"0.25": 2.5, "1": 7}),
        ((7, 1), {"2": 6}),
    ],
)
def test_replies_in_words_on_another_scale(scale, expected):
    table = pd.DataFrame({"concept1": "cat", "concept2": "dog", "reply": list(expected)})
    ratings = read_file(table, scale=scale).judgements[0].table["rating"]
    assert list(ratings.fillna(0)) == pytest.approx([value or 0 for value in expected.values()])
