"""The kinds of answer that a trial can ask for. Each owns its reading, its buttons and its corrections."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from asktwice.data.names import concept_key
from asktwice.data.options import OPTIONS, YES_NO, options_in
from asktwice.data.responses import OPEN, SCALE, TIMED_OUT
from asktwice.data.spreadsheet.values import TRUTH, number
from asktwice.tasks.english.answers import OTHER, coded, score_reply
from asktwice.tasks.english.named_options import answers_in_translation, named_option
from asktwice.tasks.english.ratings import score_rating
from asktwice.tasks.english.replies import READ, UNDECIDED, visible_text, why_no_answer
from asktwice.tasks.parts.reading import UNREAD, Reading, Said

WRONG = "wrong"  # A correction for a reply that gives no answer, but holds a clear error.


@dataclass(frozen=True)
class Button:
    """A button of a browser trial. `reply` and `label` may hold {placeholders}."""

    reply: str
    label: str
    key: str  # As a browser names it, such as "ArrowLeft".
    key_label: str


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The base class, for free text. Subclasses have `options`, spelt as a respondent would write them."""

    options: tuple[str, ...] = ()
    key: str = ""  # The right response, where there is one. Readings are then scored.

    def read(self, said: Said) -> Reading:
        """What a reply says."""
        return Reading(READ if visible_text(said.text) else why_no_answer(said.text, said.cut_off))

    def reading(self, response: str) -> Reading:
        """The `Reading` for a response, which is an option or a status such as UNDECIDED."""
        reading = Reading(response) if response in (*UNREAD, OTHER, TIMED_OUT) else Reading(READ, response)
        accuracy = coded(response, self.key, "").accuracy if self.key else math.nan
        return reading._replace(accuracy=accuracy, lenient=accuracy)

    def picked(self, cell: str) -> str | None:
        """The response that a cell names, even if a spreadsheet has changed its spelling."""
        if cell in self.options:
            return cell
        return next((one for one in self.options if concept_key(one) == concept_key(cell)), None)

    def corrected(self, correction: str) -> Reading:
        """The reading that a user's correction stands for. Raises ValueError with the accepted values."""
        word = " ".join(correction.lower().split())
        if response := self.picked(correction.strip()) or (word in UNREAD and word):
            return self.reading(response)
        if word == WRONG and self.key:
            return Reading(UNDECIDED, None, 0.0, 0.0)
        raise ValueError(", ".join([*self._accepted(), *[WRONG] * bool(self.key), *UNREAD]))

    def _accepted(self) -> tuple[str, ...]:
        return self.options

    def _without_an_answer(self, said: Said) -> Reading:
        """A person's typed reply to a scored question is OTHER, since the paper is lenient to models only."""
        typed = said.person and self.key and said.text.strip()
        return self.reading(OTHER if typed else why_no_answer(said.text, said.cut_off))


@dataclass(frozen=True, kw_only=True)
class YesOrNo(Answer):
    """Yes or no, in English sentences or as a word of any known language.

    In the one-word `setting`, the first answer counts. A restated fact can be read if the item is known by its `prompt`
    or its `fingerprint`. `implied` finds an answer in the task's own terms, where the reply states none.
    """

    options: tuple[str, ...] = ("Yes", "No")
    setting: str = OPEN
    prompt: str = ""
    fingerprint: str = ""
    implied: Callable[[Said], str | None] = lambda said: None

    def read(self, said: Said) -> Reading:
        if answers_in_translation(said.text):
            named = named_option(said.text, YES_NO, cut_off=said.cut_off)
            reading = self.reading(named) if named else self._without_an_answer(said)
            return reading._replace(lenient=reading.accuracy)
        score = score_reply(
            said.text,
            self.key,
            setting=self.setting,
            prompt=self.prompt,
            fingerprint=self.fingerprint,
            cut_off=said.cut_off,
            person=said.person and bool(self.key),
        )
        if score.response not in YES_NO and (implied := self.implied(said)):
            return self.reading(implied)
        return self.reading(score.response)._replace(lenient=score.lenient if self.key else math.nan)

    def reading(self, response: str) -> Reading:
        """As `Answer.reading`, but the lenient coding also credits an undecided reply in the open-length setting."""
        reading = super().reading(response)
        return (
            reading._replace(lenient=coded(response, self.key, self.setting).lenient) if self.key else reading
        )

    def picked(self, cell: str) -> str | None:
        return {1.0: "yes", 0.0: "no", None: None}.get(number(cell, TRUTH))

    def buttons(self, wording: Mapping[str, Any]) -> tuple[Button, ...]:
        """A button for each, with its first letter as its key."""
        return tuple(Button(word, wording[word], word[0], word[0].upper()) for word in YES_NO)

    def _accepted(self) -> tuple[str, ...]:
        return YES_NO


@dataclass(frozen=True, kw_only=True)
class OneOf(Answer):
    """One of several named options. The other fields are the arguments of `named_option`."""

    prompt: str = ""
    anchor: str = ""
    called: str = ""
    reasoned: bool = False

    def read(self, said: Said) -> Reading:
        named = named_option(
            said.text,
            self.options,
            cut_off=said.cut_off,
            prompt=self.prompt,
            anchor=self.anchor,
            called=self.called,
            reasoned=self.reasoned,
        )
        # A concept may be called "empty", so a named option is never taken for a status.
        return (
            self.reading(named)._replace(status=READ, value=named) if named else self._without_an_answer(said)
        )

    def buttons(self, wording: Mapping[str, Any]) -> tuple[Button, ...]:
        """Two options have the arrow keys, and more have digits."""
        digits = [(str(place), str(place)) for place in range(1, len(self.options) + 1)]
        keys = [("ArrowLeft", "←"), ("ArrowRight", "→")] if len(self.options) == 2 else digits
        return tuple(Button(one, one, *key) for one, key in zip(self.options, keys, strict=True))


@dataclass(frozen=True, kw_only=True)
class OnAScale(Answer):
    """A number from one of the `ends` to the other. Of a `reasoned` reply, only the conclusion counts."""

    options: tuple[str, ...] = tuple(map(str, SCALE))
    ends: tuple[float, float] = (1, 7)
    reasoned: bool = False

    def read(self, said: Said) -> Reading:
        rating, status = score_rating(said.text, cut_off=said.cut_off, reasoned=self.reasoned, ends=self.ends)
        return Reading(status, rating if status == READ else None)

    def corrected(self, correction: str) -> Reading:
        """A correction may lie between two steps."""
        value = number(correction.strip())
        if value is not None and self.ends[0] <= value <= self.ends[1]:
            return Reading(READ, value)
        return super().corrected(correction)

    def buttons(self, wording: Mapping[str, Any]) -> tuple[Button, ...]:
        """A labelled button for each step."""
        steps = zip(self.options, wording["scale"], strict=True)
        return tuple(Button(point, label, point, point) for point, label in steps)

    def _accepted(self) -> tuple[str, ...]:
        return (f"a number from {self.ends[0]:g} to {self.ends[1]:g}",)


def item_answer(trial: Mapping[str, Any]) -> Answer:
    """What a question with a right `answer` asks for, by its `options`."""
    options, key, prompt = options_in(trial.get(OPTIONS)), trial.get("answer", ""), trial.get("prompt", "")
    if options == YES_NO:
        setting, fingerprint = trial.get("setting", OPEN), trial.get("fingerprint", "")
        return YesOrNo(key=key, setting=setting, prompt=prompt, fingerprint=fingerprint)
    # "The dog did the chasing" answers "Who did the chasing?"
    asked = re.search(r"\b(?:who|what|which one) (\w[\w ]*)\?[^?]*$", prompt.casefold())
    return OneOf(options=options, key=key, prompt=prompt, called=rf"{asked[1]}[.!]?(?=\n|$)" if asked else "")
