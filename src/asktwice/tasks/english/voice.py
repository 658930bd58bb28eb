"""What a reply asserts in its own voice: not its headings, others' views, suppositions or abandoned first thoughts."""

import re
from collections.abc import Sequence

from asktwice.tasks.english.replies import CONCLUSION

_SAY = (
    r"(?:say|argue|answer|think|claim|conclude|reason|reply|respond|insist|assume|believe|defend|expect|vote)"
)
_REPORTED = (
    rf"(?<!\bI )(?<!\bwe )(?:might|may|could|would|will) (?:\w+ly |well |also |be )?{_SAY}d?|"
    rf"(?:some|many|(?<!the )most|others|people|critics|proponents|supporters|opponents|readers) (?:\w+ )?{_SAY}|"
    r"(?<!that )(?:says|said|argues|thinks|claims|replies|replied|answers|answered)(?=[,:]| the (?:\w+ )?answer)|"
    r"according to (?:some|many|others|critics)|(?:their|his|her) (?:answer|verdict|conclusion)"
)
# "If I had to choose" and "if we go by the text" suppose nothing.
_SUPPOSED = (
    r"(?:if|unless)(?! (?:I|we|you) (?:ha(?:d|ve) to|must|go|stick|rely|only|strictly|"
    r"(?:were to )?(?:rate|choose|pick|guess|answer|assign|give))\b| forced| pressed)|"
    r"suppose that|supposing|whether:|otherwise,|had (?:it|the \w+) (?:been|said)"
)
_SET_ASIDE = re.compile(rf"\b(?:{_REPORTED}|{_SUPPOSED})(?!\w)", re.IGNORECASE)
_FIRST_THOUGHT = re.compile(
    r"\b(?:at first (?:sight|glance|blush|read\w*)|(?:yes|no),? (?:at first|initially)|"
    r"(?:at first|initially),? (?:\w+ ){0,3}(?:yes|no|thought|think|said|say|seem\w*|appear\w*|look\w*|answer\w*)|"
    r"on the (?:surface|face of it)|on (?:a )?(?:first|quick) (?:read\w*|glance|look)|"
    r"tempt(?:ing|ed)|naively|(?:first|initial|gut) (?:thought|instinct|impression|reaction|guess|answer)|"
    r"(?:naive|intuitive|wrong|incorrect|hasty|common|popular|most (?:obvious|frequent|usual)) answer)\b",
    re.IGNORECASE,
)
_TURN = re.compile(r"((?:[,;]| [–—-]|—) ?(?:but|yet|however)\b,? |; | but (?=I\b))", re.IGNORECASE)
_INTRODUCES = re.compile(r"(?::|\b(?:like this|as follows|this way|the following)\.?)$", re.IGNORECASE)
_RETRACTION = re.compile(
    r"(?:^\W*|(?<=[,;.…–—]) ?| - )(?:(?:but|oh|no|hm+|actually),? )*"
    r"(?:(?:wait|hold on)(?:,? no)?(?=[,.!:…–—]| -|$| a (?:sec|min|mom))|correction:|oops|scratch that|"
    r"on (?:second thoughts?|reflection)|(?:up)?on (?:closer|re-?reading)|I (?:was wrong|misread|take that back)|"
    r"let me (?:re-?read|reconsider|correct|rethink)|(?<=no, )that(?:'s| is) (?:wrong|not right))",
    re.IGNORECASE,
)


def without_headings(text: str) -> str:
    """A text without its lines in title case, such as "No Easy Answer", unless they announce its answer."""
    *lines, last = text.split("\n")
    return "\n".join([*(line for line in lines if not _is_heading(line)), last])


def _is_heading(line: str) -> bool:
    words = re.findall(r"[^\W\d][\w']*", line)
    titled = len(words) > 2 and all(word.istitle() or "'" in word for word in words if len(word) > 3)
    answers = re.match(r"(?:Yes|No)[,.!]", line) or CONCLUSION.search(line)
    return titled and words[-1].istitle() and not line.endswith((".", "!", "?")) and not answers


def own_words(sentences: Sequence[str]) -> list[str]:
    """Each sentence without what it reports, supposes or calls a first thought. That may leave nothing of it."""
    kept, introduced = [], False
    for sentence in sentences:
        pieces = _TURN.split(sentence)  # Clauses, with the turns between them.
        own = [piece if at % 2 else _own_part(piece) for at, piece in enumerate(pieces)]
        kept.append("" if introduced else "".join(own).strip(" ,;"))
        introduced = own[-1] != pieces[-1] and bool(_INTRODUCES.search(sentence))
    return kept


def _own_part(clause: str) -> str:
    if _FIRST_THOUGHT.search(clause):
        return ""
    aside = _SET_ASIDE.search(clause)
    return clause[: clause.rfind(",", 0, aside.start()) + 1] if aside else clause


def after_retraction(sentences: Sequence[str]) -> list[str]:
    """What follows the last "Wait, ..." or "On second thought", or all the sentences if nothing is taken back."""
    for at in reversed(range(len(sentences))):
        if len(pieces := _RETRACTION.split(sentences[at])) > 1:
            return [pieces[-1].strip(" ,.:"), *sentences[at + 1 :]]
    return list(sentences)
