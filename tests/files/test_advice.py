"""Each refusal of the file readers is provoked, its advice is followed, and the result is checked."""

import ast
import io
import shutil
import traceback
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from support.following_advice import Attempt, advised, edit, given, passing, saved
from support.user_files import CASES

from asktwice.data.paths import PACKAGE
from asktwice.data.spreadsheet import grid
from asktwice.errors import InputError
from asktwice.loading import load, load_with
from asktwice.tasks.layouts.people import read_people
from asktwice.tasks.parts.items import read_items
from asktwice.tasks.parts.materials import read_concepts

YOURS = "Your participants"
TRIALS, T = "model,item,acc\nm,a,1\nm,b,0\n", "m a 1 1; m b 1 0"
REPLIES = "model,item,key,reply\nm,a,yes,yes\nm,b,no,yes\n"
CHOICES = "anchor,option1,option2,choice\ncat,dog,fig,dog\nfig,cat,dog,cat\n"
C = "m: triplets: cat dog fig dog; fig cat dog cat"
PAIRS, P = "concept1,concept2,rating\ncat,dog,7\ncat,fig,1\n", "m: ratings: cat dog 7; cat fig 1"
SQUARE, S = ",cat,dog,fig\ncat,,7,1\ndog,,,4\nfig,,,\n", "m: ratings: cat dog 7; cat fig 1; dog fig 4"
FEATURES, F = "concept,purrs,barks\ncat,1,0\ndog,0,1\n", "m: features: cat 1 0; dog 0 1"
VECTORS, V = "concept,d1,d2\ncat,0.5,-1\ndog,2,1.5\n", "m: vectors: cat 0.5 -1; dog 2 1.5"
WIDE = "concept,a,b,c{}\ncat,1,0,1{}\ndog,0,1,1{}\nfig,1,1,0{}\nowl,0,0,1{}\n"
W = "m: features: cat 1 0 1{}; dog 0 1 1{}; fig 1 1 0{}; owl 0 0 1{}"
TALL = "concept,a,b,c,d\ncat,1,0,1,0\ndog,0,1,1,0\nfig,1,1,0,1\nanimal,9,7,4,8\n"
TALL_READ = "m: features: cat 1 0 1 0; dog 0 1 1 0; fig 1 1 0 1"
STACKED = "who,concept,a,b\n7,cat,1,0\n7,dog,0,1\n8,cat,0,0\n8,dog,0,1\n"
FOUR = ",a,b,c,d\na,,7,6,5\nb,1,,4,3\nc,1,1,,2\nd,1,1,1,\n"
FOUR_READ = "m: ratings: a b 7; a c 6; a d 5; b c 4; b d 3; c d 2"
OFTEN = "concept1,concept2,rating\n" + "rabbit,fig,1\n" * 10 + "rabit,fig,2\n"
ITEMS, I_ = "item,prompt,answer\n1,A?,yes\n2,B?,no\n", "1 A? yes; 2 B? no"
LETTERS = "item,prompt,answer\n" + "".join(f"{n},Q{n}?,{key}\n" for n, key in enumerate("AAABBV"))
BLOCKS = "model,item,text,key,reply\nm,1,Al ran?,yes,yes\nm,1,Bo ran?,no,yes\n"
TWO = "subject,item,acc\nann,a,1\nbo,a,0\n"
LOG = (CASES / "browser_log.csv").read_text()
LOG_TRIALS = (
    "trial_type,trial_index,stimulus,response,choices\nkeys,2,cat,dog,dog|fig\nkeys,3,fig,cat,cat|dog\n"
)


class Case(NamedTuple):
    content: object
    says: str
    steps: tuple
    gives: str
    start: dict


def case(content, says, *steps, gives, **start):
    return Case(content, says, steps, gives, start)


def slip(clean, right, wrong, says, gives, **start):
    """A file with one fault, which the user undoes."""
    assert clean.count(right) == 1
    return case(clean.replace(right, wrong), says, saved(clean), gives=gives, **start)


def items(attempt):
    return read_items(attempt.inputs[0])


def concepts(attempt):
    return read_concepts(attempt.inputs[0])


def with_people(table, *factors):
    """A reader of the inputs together with a table of people."""

    def read(attempt):
        people, _ = read_people(pd.read_csv(io.StringIO(table)), factors)
        return load_with(attempt.inputs, people, None, None, None)

    return read


def reading(read):
    return lambda attempt, message: setattr(attempt, "read", read)


def transposed(attempt, message):
    table = pd.read_csv(attempt.inputs[0], index_col=0).T.rename_axis("concept")
    table.to_csv(attempt.inputs[0])


def melted(attempt, message):
    table = pd.read_csv(attempt.inputs[0]).melt("model", var_name="item", value_name="acc")
    table.to_csv(attempt.inputs[0], index=False)


def unreadable(path, *args, **options):
    raise PermissionError(13, "Permission denied")


def with_a_run(attempt):
    shutil.copytree(Path(__file__).parents[1] / "released/7e01144/runs/forced", attempt.folder / "run")
    return [attempt.folder]


def the_file(attempt):
    return [attempt.folder / "m.csv"]


HALVES = "model,item,acc\nm,a,1\n", "model,item,acc\nn,b,0\n"
SPLIT = {"gives": "m a 1 1; n b 1 0"}
BOTH = HALVES[0] + "n,b,0\n"

# fmt: off
ANY_FILE = [
    case(TRIALS.encode("utf-16-le"), "Save it as UTF-8 CSV", saved(TRIALS), gives=T),
    case("model,item,acc\nm,é,1\n".encode() + b"m,\xe8,0\n", "line 3.*save the file as UTF-8",
         saved("model,item,acc\nm,é,1\nm,è,0\n"), gives="m é 1 1; m è 1 0"),
    case(TRIALS.replace("a,1", '"a,1'), "row 2: a quotation mark", edit('"a', '"a"'), gives=T),
    case(TRIALS.replace("a,1", "a,b,1"), "row 2.*Put quotation marks", edit("a,b", '"a,b"'),
         gives="m a,b 1 1; m b 1 0"),
    case("model,item,acc\n1,m,a,1\n2,m,b,0\n", "no heading, give it one", edit("model", "n,model"), gives=T),
    case(b"PK\x03\x04", "save it again as xlsx or CSV", saved(TRIALS), gives=T),
    case("", "It needs a header row", saved(TRIALS), gives=T),
    case("model,item,acc\n", "nothing below the header", saved(TRIALS), gives=T),
    case('[{"item": "a", "acc": 1},\n{"item": "b", "acc": 0}]', "line 1: this is not one whole JSON object",
         saved('{"item": "a", "acc": 1}\n{"item": "b", "acc": 0}', name="m.jsonl"), gives=T, name="m.json"),
    case("1 2 3\n" * 20_000 + "1 2\n", "row 20001: '1 2' is not three whole numbers", saved("1 2 3\n"),
         gives="m: odd-one-out: 1 2 3 3"),
    case("model,item,acc,acc\nm,a,1,5\nm,b,0,6\n", "Rename all but one", edit("acc\n", "n\n"), gives=T),
    case({"raw": TRIALS, "clean": TRIALS}, "Delete or hide one", saved({"raw": TRIALS}, name="m.xlsx"), gives=T,
         name="m.xlsx"),
    *(case(BOTH, "split it into several files", saved(*HALVES), limit=limit, **SPLIT)
      for limit in [("MAX_BYTES", 25), ("MAX_ROWS", 2), ("MAX_CELLS", 6)]),
    case({"a": BOTH}, "split it", saved(*HALVES), limit=("MAX_CELLS", 6), name="m.xlsx", **SPLIT),
    case(dict(zip("ab", HALVES, strict=True)), "split it", saved(*HALVES), limit=("MAX_CELLS", 6), name="m.xlsx",
         **SPLIT),
    case({"a": TRIALS}, "Save it as CSV", saved(TRIALS), gives=T, limit=("MAX_UNPACKED_BYTES", 99), name="m.xlsx"),
    case(TRIALS, "Check its permissions", gives=T, locked=True),
    case("colour,size\na,1\nb,0\n", "Rename the columns", edit("colour,size", "item,accuracy"), gives=T),
    case("colour,size\na,1\nb,0\n", "say which is which", advised(0, "item=colour"), advised(0, "accuracy=size"),
         gives=T),
    case("model,item1,item2,item3,item4\nm,1,0,0,1\n", "give each reply its own row", melted,
         gives="m item1 1 1; m item2 1 0; m item3 1 0; m item4 1 1"),
    case((CASES / "headless_features.txt").read_text(), "row 1: the header is missing",
         edit("quince\t12", "concept\tfrequency\tfeature\nquince\t12"),
         gives="m: features: quince 12 9 0; auger 0 0 14"),
    slip(CHOICES, "anchor,option1,option2,choice\n", "", "the header is missing", C),
    slip(PAIRS, "concept1,concept2,rating\n", "", "the header is missing", P),
    slip(REPLIES.replace("m,b", "n,b"), "model,item,key,reply\n", "", "the header is missing", "m a 1 1; n b 1 0"),
    slip(PAIRS, "rating\n", "rating\nWort 1,Wort 2,Urteil\n", "row 2.*if it is a second header", P),
    slip(VECTORS, "concept,d1,d2\n", "", "the header is missing", V),
    case((CASES / "two_label_matrix.csv").read_text(), "row 2: this is a second header", edit("name XX,,aa,bb,cc,dd\n"),
         flags="--scale 1 19", gives="m: ratings: quince medlar 6.33333; quince sloe 5.66667; quince auger 1.33333; "
         "medlar sloe 6; medlar auger 1.66667; sloe auger 1"),
    case("model,item,rep,acc\nModell,Satz,Runde,richtig\nm,a,1,1\nm,b,1,0\n", "row 2: this is a second header",
         edit("Modell,Satz,Runde,richtig\n"), gives=T),
    case(LOG, "log of another jsPsych study.*recipe", saved(LOG_TRIALS),
         passing("--column anchor=stimulus --column options=choices"), gives=C),
]
OPTIONS = [
    case(TRIALS, "Write ROLE=COLUMN", passing("--column item=item"), gives=T, flags="--column item"),
    case(TRIALS.replace("item", "Satz"), "'Satz' is not a role", passing("--column item=Satz"), gives=T,
         flags="--column Satz=item"),
    case(TRIALS, "two columns for the item. Keep one", passing("--column item=item"), gives=T,
         flags="--column item=item --column item=model"),
    case(PAIRS, "two different numbers", passing("--scale 1 7"), gives=P, flags="--scale 1 1"),
    case(TRIALS, "must be people or model", reading(None), gives=T,
         read=lambda attempt: load(attempt.inputs, agent="cats")),
]
INPUTS = [
    case(TRIALS, "Name a run, a file", given(the_file), gives=T, inputs=lambda attempt: []),
    case(TRIALS, "Give a path or a DataFrame", given(the_file), gives=T, inputs=lambda attempt: [3]),
    case(TRIALS, "Check the path", given(the_file), gives=T, inputs=lambda attempt: [attempt.folder / "n.csv"]),
    case(TRIALS, "Name the files in it", given(the_file), gives=T, inputs=lambda attempt: [attempt.folder]),
    case(TRIALS, "Name each run or file", given(the_file), gives=T, inputs=with_a_run),
    case(TRIALS, "Give each column one name", given(lambda attempt: [attempt.inputs[0].droplevel(0, axis=1)]), gives=T,
         inputs=lambda attempt: [pd.concat({"all": pd.read_csv(attempt.inputs[0])}, axis=1)]),
    case(TRIALS.replace("model", "subject"), "name only one", given(the_file), gives=f"{YOURS} a 1 1; {YOURS} b 1 0",
         inputs=lambda attempt: [*attempt.inputs, pd.read_csv(attempt.inputs[0])]),
]
WHO = [
    case(TRIALS.replace("model", "agent"), "If that column holds names", advised(), gives=T),
    case("participant," + TRIALS.replace("\nm", "\nann,m"), "names both", advised(1), gives=T),
    case("participant," + TRIALS.replace("\nm", "\nann,m"), "names both", advised(0),
         gives=f"{YOURS} a 1 1; {YOURS} b 1 0"),
    case("unit,agent,item,acc\nm,human,a,1\nm,model,b,0\n", "Correct the agent", edit("human", "model"), gives=T),
    slip(TRIALS, "m,b", "#REF!,b", "row 3.*Write its name", T),
    slip(TRIALS, "m,b", "m.,b", "row 3.*Use one spelling", T),
    case(TRIALS + "Total,,1\n", "row 4.*delete the row if it is a total", edit("Total,,1\n"), gives=T),
]
OF_PEOPLE = [
    case(TWO, "Give the ids that they took part under", reading(with_people("participant,exclude\nann,\nbo,ill\n")),
         read=with_people("participant,exclude\n1,\n2,ill\n"), gives=f"{YOURS} a 1 1"),
    case(TWO, "row 1 has the same id and another 'age'. Keep one", reading(with_people("participant,age\nann,30\n")),
         read=with_people("participant,age\nann,30\nann,31\n"), gives=f"{YOURS} a 1 1; {YOURS} a 1 0"),
    case(TWO, "could identify people. Group its values",
         reading(with_people("participant,site\nann,x\nbo,y\n", "site")),
         read=with_people("participant,email\nann,a@x.org\nbo,b@y.org\n", "email"),
         gives=f"{YOURS} a 1 1; {YOURS} a 1 0"),
    case("subject,concept1,concept2,rating\nann,cat,dog,7\nbo,cat,dog,1\n", "Give their path", given(the_file),
         inputs=lambda attempt: [load(attempt.inputs)], read=with_people("participant,exclude\nann,\nbo,ill\n"),
         gives=f"{YOURS}: ratings: cat dog 7"),
]
OF_TRIALS = [
    case('{"item": "a", "key": "yes", "reply": ["Yes", "No"]}', "are lists of replies",
         saved("item,key,reply\na,yes,Yes\na,yes,No\n"), gives="m a 1 1; m a 2 0"),
    case("model,item,key,acc\nm,a,f,1\nm,a,j,0\n", "If 'key' holds the replies", advised(),
         gives="m a 1 1; m a 2 0"),
    case(TRIALS.replace("item", "thing"), "none is the item", advised(0, "thing"), gives=T),
    case(TRIALS.replace("item", "thing"), "Call it one of 'item'", edit("thing", "item"), gives=T),
    case("model,item,rep,hit\nm,a,1,1\nm,b,1,0\n", "either an accuracy", advised(0, "hit"), gives=T),
    case(REPLIES.replace("key,reply", "truth,said,rep").replace("yes\n", "yes,1\n"), "either an accuracy",
         advised(1, "said", "truth"), gives=T),
    case(REPLIES.replace("key", "correct"), "the answer key or the accuracy", advised(0), gives=T),
    case("model,item,reply,correct\nm,a,no,yes\nm,b,no,no\n", "the answer key or the accuracy", advised(1), gives=T),
    slip(TRIALS, "b,0", "b,nil", "row 3: 'nil' under 'acc'.*Correct it", T),
    case("model,item,acc\nm,a,0.5\n", "Give each reply a row", edit("m,a,0.5", "m,a,1\nm,a,0"),
         gives="m a 1 1; m a 2 0"),
    case("model,item,acc\nm,a,\nm,b,\n", "every reply or accuracy is empty", saved(TRIALS), gives=T),
    case("model,item,rep,acc\nm,a,1,1\nm,b,1.5,0\n", "Number them 1, 2, 3", edit("1.5", "1"), gives=T),
    case("model,item,rep,acc\nm,a,1,1\nm,b,1,0\nm,b,1,1\n", "row 4.*Delete one", edit("m,b,1,1\n"), gives=T),
    case("model,item,rep,day,acc\nm,a,1,x,1\nm,a,1,y,0\n", "if a column tells them apart", advised(0, "day"),
         flags="--column condition=", gives="m (day=x) a 1 1; m (day=y) a 1 0"),
    case("model,item,rep,day,acc\nm,a,1,x,1\nm,a,1,y,0\n", "if a column tells them apart", advised(1, "day"),
         flags="--column condition=", gives="m a 1 1; m a 1 0"),
    case("model,item,rep,day,acc\nm,a,1,x,1\nm,a,1,y,0\n", "if a column tells them apart", advised(2, "day"),
         flags="--column condition=", gives="x a 1 1; y a 1 0"),
    case(TRIALS + "m,c,1\nm,a,0\n", "row 5.*Delete the extra row", edit("m,a,0\n"), gives=T + "; m c 1 1"),
    case(TRIALS + "m,c,1\nm,a,0\n", "add a column `repetition`",
         saved("model,item,acc,repetition\nm,a,1,1\nm,b,0,1\nm,c,1,1\nm,a,0,2\n"), gives=T + "; m c 1 1; m a 2 0"),
    case(BLOCKS, "another text in row 2", advised(), gives="m Al ran? 1 1; m Bo ran? 1 0"),
    case("model,item,text,question,acc\nm,1,Al ran.,Who?,1\nm,1,Al ran.,How?,0\n", "another text", advised(),
         gives="m Al ran. Who? 1 1; m Al ran. How? 1 0"),
    case("model,item,style,text,acc\nm,1,plain,Al ran?,1\nm,1,cot,Al ran? Think.,0\n", "worded for each condition",
         advised(1), gives="m (style=plain) 1 1 1; m (style=cot) 1 1 0"),
    case(REPLIES.replace(",b,", ",a,"), "another answer.*different ids", edit("a,no", "b,no"), gives=T),
    case("subject,item,type,key,reply\n1,a,test,no,no\n1,b,catch,no,yes\n", "Correct the key of the checks",
         edit("catch,no", "catch,yes"), gives=f"{YOURS} a 1 1"),
    case("model,item,status,acc\nm,a,x,1\nm,a,y,0\n", "cannot be called 'status'.*Rename", edit("status", "state"),
         passing("--column condition=state"), flags="--column condition=status",
         gives="m (state=x) a 1 1; m (state=y) a 1 0"),
]
OF_CHOICES = [
    case("word1,word2,third,odd\ncat,fig,dog,fig\ncat,fig,owl,cat\ncat,dog,elm,elm\n", "none is the concept3",
         advised(1), gives="m: odd-one-out: cat fig dog fig; cat fig owl cat; cat dog elm elm"),
    case(CHOICES.replace("choice", "pick"), "'pick' names the options", advised(1), gives=C),
    case("anchor,option1,option2,n\ncat,dog,fig,1\nfig,cat,dog,1\n", "none is the choice", advised(0, "n"), gives=C),
    case(CHOICES.replace(",dog\nfig", ",It is dog.\nfig"), "raw replies", advised(), gives=C),
    slip(CHOICES, "dog,cat\n", "dog,owl\n", "row 3: the choice 'owl'.*Correct it", C),
    case(CHOICES.replace(",cat\n", ",owl\n"), "leave the cell empty", edit("owl"), gives=C[:-3] + "?"),
    case("anchor,option1,option2,choice\ncat,dog,fig,0\nfig,dog,cat,1\n", "In every row.*from 1", edit(",1\n", ",2\n"),
         edit(",0\n", ",1\n"), gives="m: triplets: cat dog fig dog; fig dog cat cat"),
    case("anchor,left,right,winner,said\ncat,dog,fig,17,dog\nfig,cat,dog,16,cat\n", "'said' names the options",
         advised(), gives=C),
    case("head,winner,loser,name,left,right,said\n5,6,7,cat,dog,fig,dog\n7,5,6,fig,cat,dog,cat\n",
         "'head' holds numbers", advised(), gives=C),
    case("anchor,left,right,choice,shown\ndog,dog,fig,dog,cat\ncat,cat,dog,cat,fig\n", "every row has a concept twice",
         advised(0, "anchor=shown"), gives=C),
    case("anchor,option1,option2,choice\ncat,dog,fig,\n", "no row has a choice", saved(CHOICES), gives=C),
    case("trial," + CHOICES.replace("\ncat", "\n1,cat,dog,fig,fig\n1,cat").replace("\nfig", "\n2,fig"),
         "row 3.*Delete one", edit("1,cat,dog,fig,fig\n"), gives=C),
    case("run," + CHOICES.replace("\ncat", "\n1,cat").replace("\nfig,cat,dog,cat", "\n1,cat,dog,fig,fig"),
         "number them apart in a column `trial`",
         saved("run,trial,anchor,option1,option2,choice\n1,1,cat,dog,fig,dog\n1,2,cat,dog,fig,fig\n"),
         gives="m: triplets: cat dog fig dog; cat dog fig fig"),
    case("anchor,options,choice\ncat,dog or fig,dog\n", "Use the columns option1 and option2", saved(CHOICES), gives=C),
    case("anchor,left,right,winner,loser\ncat,dog,fig,dog,dog\nfig,cat,dog,cat,dog\n", "row 2.*Correct one",
         edit("dog,dog", "dog,fig"), gives=C),
    case("head,left,right,winner,head_html\n0,1,2,1,cat\n", "no left_html. Export it again",
         saved("head,left,right,winner,head_html,left_html,right_html,winner_html\n0,1,2,1,cat,dog,fig,dog\n"),
         gives="m: triplets: cat dog fig dog"),
]
OF_RATINGS = [
    case(PAIRS.replace("rating", "near"), "none is the rating", advised(0, "near"), gives=P),
    case(PAIRS.replace(",7", ",6").replace(",1\n", ",0\n"), "row 3: the rating is 0", advised(), gives=P),
    case(PAIRS + "dog,fig,99\n", "leave the cell empty", edit("99"), gives=P + "; dog fig ?"),
    case(OFTEN, "row 12: the concept 'rabit'", edit("rabit", "rabbit"),
         gives="m: ratings: " + "rabbit fig 1; " * 10 + "rabbit fig 2"),
    case(OFTEN, "if it is another concept", advised(), gives="m: ratings: " + "rabbit fig 1; " * 10 + "rabit fig 2"),
    case(SQUARE.replace("\nfig", "\nfgi"), "Spell each one way", edit("fgi", "fig"), gives=S),
    case(",cat,dog,fig,size\ncat,7,7,1,3\ndog,,7,4,5\nfig,,,7,1\n", "what is no concept", advised(), gives=S),
    case(",cat,dog,fig,Fig\ncat,,7,1,1\ndog,,,4,4\nfig,,,,\n", "heads two columns. Keep one", saved(SQUARE), gives=S),
    case("concept,cat,dog,fig\ncat,7,,\ndog,,7,\nfig,,,7\n", "no pair of concepts has a rating", saved(SQUARE),
         gives=S),
    case(",cat,dog,fig\ncat,0,2,12\ndog,,0,6\nfig,,,0\n", "may be distances", advised(),
         gives="m: ratings: cat dog 6; cat fig 1; dog fig 4"),
    case(",cat,dog,fig\ncat,0,7,1\ndog,,0,4\nfig,,,0\n", "only a filler, empty it", edit(",0", ","), gives=S),
    case(FOUR, "row 3: every rating in the lower triangle is 1", edit(",1", ","), gives=FOUR_READ),
    case(FOUR.replace(",1", ",0").replace(",a,b,c,d", ",w,x,y,z"), "Write each concept's name above its column",
         edit(",w,x,y,z", ",a,b,c,d"), gives=FOUR_READ),
]
OF_MATRICES = [
    case(WIDE.format(",size", ",40", ",9", ",75", ",12"), "'size' may hold ids", advised(0), gives=W.format(*[""] * 4)),
    case(WIDE.format(",body size (cm)", ",40", ",9", ",75", ",12"), "may hold ids", advised(1),
         gives=W.format(" 40", " 9", " 75", " 12")),
    case(TALL, "row 5: the row.s. 'animal' may hold", advised(0), gives=TALL_READ),
    case(TALL, "If they are data", advised(1), gives=TALL_READ + "; animal 9 7 4 8"),
    case("id,concept,purrs\n1,cat,1\n2,dog,0\n", "Add a column for each feature", saved(FEATURES), gives=F),
    case(FEATURES + "Cat,1,1\n", "row 4: the concept 'Cat' is already in row 2. Keep one", edit("Cat,1,1\n"), gives=F),
    case(STACKED, "'who' tells people apart", advised(0), gives=f"{YOURS}: features: cat 0.5 0; dog 0 1"),
    case(STACKED, "for models", advised(1), gives="7: features: cat 1 0; dog 0 1 | 8: features: cat 0 0; dog 0 1"),
    case(STACKED, "for runs", advised(2), gives="m: features: cat 0.5 0; dog 0 1"),
    case("word,said,n,k\ncat,purrs,5,2\ncat,purrs,5,2\ndog,barks,5,2\ndog,barks,5,2\n", "a concept and a feature",
         advised(0, "word", "said"), gives="m: features: cat 2 0; dog 0 2"),
    case("feature,cat,dog\npurrs,1,0\nbarks,0,1\n", "Transpose it", transposed, gives=F),
    case(",cat,dog\nhas whiskers,1,0\nis loud,0,1\n", "Transpose it", transposed, gives=F),
    slip(FEATURES, "purrs", "", "has no name. Name it", F),
    case(FEATURES + "Source: our norms\n", "row 4.*delete the row", edit("Source: our norms\n"), gives=F),
    slip(FEATURES, "dog,0", "dog,-99", "row 3.*cannot be below 0. Correct it", F),
    case("concept,a,b\ncat,1,-1\ndog,2,3\n", "call the file NAME_vectors",
         saved("concept,a,b\ncat,1,-1\ndog,2,3\n", name="m_vectors.csv"), gives="m: vectors: cat 1 -1; dog 2 3"),
    case(FEATURES.replace("1", "0"), "no concept has any feature", saved(FEATURES), gives=F),
    slip(VECTORS, "dog,2", "dog,", "row 3: the vector has no value.*Fill it in", V),
    case(VECTORS + "owl,0,0\n", "row 4.*all zeros.*Delete the row", edit("owl,0,0\n"), gives=V),
    case("concept;d1;d2\ncat;1,500;5\ndog;7;1\n", "Use a decimal point", edit(",", "."),
         gives="m: vectors: cat 1.5 5; dog 7 1"),
    case("cat 0.5 -1\nowl 1 2 3\ndog 2 1.5\n", "row 2: it has 3 numbers, where the vectors have 2", edit("owl 1 2 3\n"),
         gives=V),
    case("concept,feature,ok\ncat,purrs,1\ndog,purrs,0\n", "If so", advised(0), gives="m: features: cat 1; dog 0"),
    case("concept,feature,ok\ncat,purrs,1\ndog,purrs,0\n", "every row", advised(1), gives="m: features: cat 1; dog 1"),
]
MATERIALS = [
    slip(ITEMS, "B?,no", "B?,", "row 3.*Fill it in", I_, read=items),
    slip(ITEMS, "B?,no", "B?,np", "row 3.*'np'.*Correct it", I_, read=items),
    case(ITEMS.replace(",no", ",maybe"), "a column `options`",
         saved("item,prompt,answer,options\n1,A?,yes,\n2,B?,maybe,yes|no|maybe\n"), read=items,
         gives="1 A? yes ; 2 B? maybe yes|no|maybe"),
    case(LETTERS, "row 7.*'V', and the others are 'A', 'B'", edit("V", "B"), read=items,
         gives="; ".join(f"{n} Q{n}? {key} A|B" for n, key in enumerate("AAABBB"))),
    case("item,prompt,answer,options\n1,A?,A,A/B\n", r"as in A\|B\|C", edit("/", "|"), gives="1 A? A A|B", read=items),
    case("item,prompt,answer,options\n1,A?,A,A|other\n", "Use another word", edit("other", "else"),
         gives="1 A? A A|else", read=items),
    case("item,prompt,answer,options\n1,A?,C,A|B\n", "the options are 'A', 'B'. Correct it", edit("C", "B"),
         gives="1 A? B A|B", read=items),
    slip(ITEMS, "2,B", "1,B", "an id of its own", I_, read=items),
    case(ITEMS + "3,a ?,yes\n", "Keep one", edit("3,a ?,yes\n"), gives=I_, read=items),
    slip(ITEMS, "item,prompt,answer\n", "", "must be a header with item, prompt and answer", I_, read=items),
    case("item,prompt,answer\n", "Add a row", saved(ITEMS), gives=I_, read=items),
    case("item,prompt,option0,option1,answer\n1,Who?,Al,Bo,0\n2,Whom?,Cy,Di,1\n", "'option0', 'option1' seem",
         saved("item,prompt,options,answer\n1,Who?,Al|Bo,Al\n2,Whom?,Cy|Di,Di\n"),
         gives="1 Who? Al Al|Bo; 2 Whom? Di Cy|Di", read=items),
    case({"a": ITEMS, "b": ITEMS}, "Save the right one", saved(ITEMS), gives=I_, read=items, name="m.xlsx"),
    case(ITEMS, "Give the path of a CSV", given(the_file), gives=I_, read=items, inputs=lambda one: [one.folder]),
    case("concept\ncat\nCat\n", "Keep one of them", edit("Cat\n"), gives="cat", read=concepts),
    case("concept\ncat\n", "give a table of concepts", given(the_file), gives="cat", read=concepts,
         inputs=lambda attempt: ["leuven:bird"]),
]
# fmt: on
EVERY = [
    *ANY_FILE,
    *OPTIONS,
    *INPUTS,
    *WHO,
    *OF_PEOPLE,
    *OF_TRIALS,
    *OF_CHOICES,
    *OF_RATINGS,
    *OF_MATRICES,
    *MATERIALS,
]

READERS = [
    *(
        path
        for part in ("data/spreadsheet", "files", "tasks/layouts")
        for path in (PACKAGE / part).glob("*.py")
    ),
    *(
        PACKAGE / f"tasks/{name}.py"
        for name in (
            "parts/answer_keys",
            "parts/items",
            "parts/option_columns",
            "parts/materials",
            "triplets",
            "odd_one_out",
        )
    ),
    PACKAGE / "tasks/ratings.py",
    PACKAGE / "loading.py",
]


def refused(one, folder, patch):
    """The first attempt, and its error."""
    attempt = Attempt(folder, flags=one.start.get("flags", ""), read=one.start.get("read"))
    attempt.save(one.content, one.start.get("name", "m.csv"))
    attempt.inputs = one.start.get("inputs", lambda attempt: attempt.inputs)(attempt)
    if "limit" in one.start:
        patch.setattr(grid, *one.start["limit"])
    with pytest.MonkeyPatch.context() as locked, pytest.raises(InputError, match=one.says) as caught:
        if "locked" in one.start:
            locked.setattr(Path, "read_bytes", unreadable)
        attempt.outcome()
    return attempt, caught.value


@pytest.mark.parametrize("one", EVERY, ids=lambda one: one.says)
def test_the_advice_leads_to_the_right_result(one, tmp_path, monkeypatch):
    attempt, error = refused(one, tmp_path, monkeypatch)
    for step in one.steps:
        step(attempt, str(error))
    assert attempt.outcome() == one.gives


def refusals(path):
    """The lines that refuse a file. Those about a run's settings or a download do not."""
    of_settings = "_settings" if path.parent.name == "tasks" else "chosen_settings"
    for function in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(function, ast.FunctionDef) and function.name != of_settings:
            for node in ast.walk(function):
                if isinstance(node, ast.Raise) and node.exc and "SourceUnavailable" not in ast.unparse(node):
                    yield path, node.lineno


def test_every_refusal_has_a_case(tmp_path_factory):
    reached = set()
    for one in EVERY:
        with pytest.MonkeyPatch.context() as patch:
            _, error = refused(one, tmp_path_factory.mktemp("case"), patch)
        reached |= {
            (Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)
        }
    lacking = [
        (path.name, line)
        for reader in READERS
        for path, line in refusals(reader)
        if (path, line) not in reached
    ]
    # Calamine's own limit on cells gives the same message as ours, and takes gigabytes to reach.
    assert [name for name, _ in lacking] == ["workbook.py"], lacking
