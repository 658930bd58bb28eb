import pytest
from support.user_files import noted, write

from asktwice.errors import InputError
from asktwice.files.files import read_file


def only(tmp_path, text, name="t5.csv"):
    (judgements,) = read_file(write(tmp_path, text, name)).judgements
    return judgements


@pytest.mark.parametrize(
    "text",
    [
        "concept,purrs,barks\ncat,1,0\ndog,0,1\n",
        ",purrs,barks\ncat,TRUE,FALSE\ndog,no,yes\n",
        "Animal;purrs;barks\ncat;x;\ndog;;x\n",
        ",concept,purrs,barks\n0,cat,3,0\n1,dog,0,2\n",
        "barks,purrs,concept,remark\n0,1,cat,fine\n1,0,dog,fine\n",
        "concept,feature\ncat,purrs\ndog,barks\ncat,Purrs\n",
        "concept,feature\ncat,purrs\ndog,barks\ncat,purrs.\n",
        "concept,feature,value\ncat,purrs,yes\ndog,barks,yes\ndog,purrs,no\n",
    ],
)
def test_feature_layouts(tmp_path, text):
    judgements = only(tmp_path, text)
    assert judgements.label == "t5: features"
    assert (judgements.table > 0).to_dict("index") == {
        "cat": {"purrs": True, "barks": False},
        "dog": {"purrs": False, "barks": True},
    }


def test_a_feature_or_concept_may_share_its_name_with_a_role(tmp_path):
    table = only(tmp_path, "concept,head,model,name,left,right\nkey,1,0,1,0,0\nperson,1,1,0,1,1\n").table
    assert table.loc["person"].to_dict() == {"head": 1, "model": 1, "name": 0, "left": 1, "right": 1}


@pytest.mark.parametrize(
    ("text", "name", "task"),
    [
        ("word,0,1\ncat,0.5,-1e-3\ndog,2,3\n", "t5.csv", "vectors"),
        ("word,dim1,dim2\ncat,5,1\ndog,2,3\n", "t5.csv", "vectors"),
        ("word,size,speed\ncat,1.5,4.5\ndog,2,3\n", "t5.csv", "vectors"),
        ("word,purrs,barks\ncat,0.9,0\ndog,0,0.5\n", "t5.csv", "features"),
        ("word,size,speed\ncat,1,4\ndog,2,3\n", "t5_vectors.csv", "vectors"),
        ("word,size,speed\ncat,1.5,4.5\ndog,2,3\n", "features-t5.csv", "features"),
    ],
)
def test_features_or_vectors(tmp_path, text, name, task):
    assert only(tmp_path, text, name).label == f"t5: {task}"


def test_vectors_with_decimal_commas_and_categories(tmp_path):
    responses = read_file(write(tmp_path, "concept;category;V1;V2\nboa;reptile;0,125;-1,500\naxe;tool;2;3\n"))
    assert responses.judgements[0].table.to_dict("list") == {"V1": [0.125, 2], "V2": [-1.5, 3]}
    assert responses.categories == {"Boa python": "reptile", "Axe": "tool"}


def test_stacked_people_are_averaged_and_join_their_other_tasks(tmp_path):
    stacked = only(tmp_path, "subject,concept,a,b\n1,cat,1,0\n1,dog,0,1\n2,cat,0,0\n2,dog,0,1\n")
    assert stacked.table.to_numpy().tolist() == [[0.5, 0], [0, 1]]
    named = only(tmp_path, "concept,a,b\ncat,1,0\n", "human_features.csv")
    assert {(one.respondent, one.agent) for one in (stacked, named)} == {("Your participants", "people")}


def test_an_empty_cell_among_zeros_is_unknown(tmp_path):
    responses = read_file(write(tmp_path, "concept,a,b\ncat,1,0\ndog,,1\n"))
    assert responses.judgements[0].table.isna().to_numpy().tolist() == [[False, False], [True, False]]
    assert noted(responses, "1 cell(s) have no value")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("concept,a,b\ncat,1,0\nCat,0,1\n", "row 3: the concept 'Cat' is already in row 2"),
        ("concept,a,b\ncat,1,0\ndog,-99,1\n", "row 3: 'a' is -99, but a feature cannot be below 0"),
        ("concept,a,b\ncat,1,0\ndog,maybe,1\n", "row 3: 'maybe' under 'a' is not a number"),
        ("concept,d1,d2\ncat,0.5,-1\ndog,,1\n", "row 3: the vector has no value under 'd1'"),
        ("concept,d1,d2\ncat,0.5,-1\ndog,0,0\n", "row 3: the vector is all zeros"),
        (
            "concept;d1;d2\ncat;1,234;5\ndog;7;1\n",
            "row 2: the comma in 1,234 could mark decimals or thousands",
        ),
        ("concept,1,2,3,4\na,7,1,2,3\nb,1,7,4,5\nc,2,4,7,6\nd,3,5,6,7\n", "row 1: the matrix is symmetric"),
        ("concept,a,b\ncat,1,0\nSource: our norms\n", "row 3: 'Source: our norms' has no values"),
        ("concept;a;b;c\ncat;1;2;1.234,5\n", "row 2: '1.234,5' under 'c' is not a number"),
        ("feature,cat,dog\npurrs,1,0\nbarks,0,1\n", "row 1: the concepts seem to be across the top"),
        ("concept,feature,ok\ncat,purrs,1\ndog,purrs,0\n", "'ok' may say whether.*'value': 'ok'"),
        ("cat,0.5,-1\ndog,0.2,1\n", "row 1: the header is missing"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_file(write(tmp_path, text))
