"""For items with a right answer: telling participants the options, and making attention checks with those options."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from asktwice.data.names import fold
from asktwice.data.options import OPTIONS, YES_NO, in_english, meaning_the_same, options_in
from asktwice.data.placeholders import fill
from asktwice.errors import option
from asktwice.experiment.wording import Wording
from asktwice.tasks.task import Screen

_SUMS = {"check_yes": "2 + 2 = 4 ?", "check_no": "2 + 2 = 7 ?"}  # Checks that need no language.


class Answering:
    """The options of some items, as a study in this wording presents them."""

    def __init__(self, items: pd.DataFrame, wording: Wording) -> None:
        self._wording = wording
        self._cells = Counter(items.get(OPTIONS, [""]))
        ((self._usual, _),) = self._cells.most_common(1)

    def told(self, screen: Screen) -> Screen:
        """The screen with the options added: in the instructions, and on every trial unless they are English yes/no."""
        name = "options_instructions" if any(self._cells) else "yes_no_instructions"
        text = self._wording.unless_english(name, "{options}").replace("{options}", self._listed(self._usual))
        screen = replace(screen, instructions=(*screen.instructions, text))
        if any(self._cells) or self._wording.foreign:
            return replace(screen, hint=self._wording.unless_english("options_hint", "{options}"))
        return screen

    def described(self) -> dict[str, Any]:
        """The entries `options` and `checks` of study.js: each set of options as shown, and the attention checks."""
        return {
            "options": {cell: self._listed(cell) for cell in self._cells},
            "checks": [{"prompt": text, "answer": key, OPTIONS: self._usual} for text, key in self._checks()],
        }

    def warnings(self) -> Iterator[str]:
        """Warnings for when the options and the instructions are in different languages."""
        if "" in self._cells and self._wording.foreign and self._yes_and_no() == YES_NO:
            yield (
                "Participants are told to answer with the English yes or no, since the wording has no `yes` and "
                f"`no` that asktwice can score. Add those, or give the items a column `{OPTIONS}`, as in ja|nein."
            )
        if self._is_foreign_pair() and not self._wording.changes:
            yield (
                f"The options are {self._listed(self._usual)}, but the instructions are in English. Translate them "
                f"with {option('wording')}."
            )

    def _listed(self, cell: str) -> str:
        return " / ".join(options_in(cell) if cell else self._yes_and_no())

    def _yes_and_no(self) -> tuple[str, ...]:
        """The wording's yes and no, if a reply in those words is scored as such."""
        words = (self._wording["yes"], self._wording["no"])
        return words if tuple(map(in_english, words)) == YES_NO and words != ("Yes", "No") else YES_NO

    def _is_foreign_pair(self) -> bool:
        return bool(self._usual and meaning_the_same("yes", options_in(self._usual)))

    def _checks(self) -> list[tuple[str, str]]:
        """The two attention checks as (prompt, answer). They use the commonest set of options, and differ in answer."""
        options, wording = options_in(self._usual), self._wording
        # In a language that asktwice does not know, the wording says which option is yes.
        spellings = {fold(one): one for one in options} if len(options) == 2 else {}
        yes, no = (
            meaning_the_same(word, options) or spellings.get(fold(wording.changes.get(word, "")))
            for word in YES_NO
        )
        if yes and no:
            prompts = [wording.unless_english(name, text, bool(self._usual)) for name, text in _SUMS.items()]
            return list(zip(prompts, (yes, no), strict=True))
        checks = []
        for answer in (options[0], options[-1]):
            ticked = "\n".join(f"{one} {'✓' if one == answer else '✗'}" for one in options)
            text = wording.unless_english("check_option", "")
            checks.append((fill(text, {"option": answer}) or ticked, answer))
        return checks
