"""What participants read: wording.toml, with the researcher's changes."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from asktwice.data.paths import PACKAGE
from asktwice.data.placeholders import PLACEHOLDER, Placeholders
from asktwice.errors import InputError
from asktwice.tasks.registry import BROWSERS
from asktwice.tasks.task import Screen

DEFAULTS_FILE = PACKAGE / "tasks" / "wording.toml"

_RULES = {name: rule for browser in BROWSERS.values() for name, rule in browser.placeholders.items()} | {
    "check_option": Placeholders([{"option"}])
}
_REPEATS = re.compile(r"\n\nSome questions come up more than once\..*")
_ON_EVERY_SITE = (
    "title", "agree", "decline", "declined", "return_submission", "back", "welcome_back", "start", "resume",
    "new_person", "progress", "sending", "not_sent", "retry", "download", "thanks", "sent", "downloaded", "receipt",
    "complete", "other_tab", "problem",
)  # fmt: skip
_LEFTWARD_LANGUAGES = {
    "ar",
    "arc",
    "ckb",
    "dv",
    "fa",
    "he",
    "iw",
    "ks",
    "prs",
    "ps",
    "sd",
    "syr",
    "ug",
    "ur",
    "yi",
}
_LEFTWARD_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "rohg", "syrc", "thaa"}


class Wording(Mapping[str, Any]):
    """The texts that participants read, by name. It records which are used, to warn only of those if untranslated."""

    def __init__(self, source: str | PathLike[str] | Mapping[str, Any] | None) -> None:
        self._defaults = tomllib.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))
        if source is None or isinstance(source, Mapping):
            self._place, self._given = "wording", dict(source or {})
        else:
            self._place, self._given = str(source), _read(Path(source))
        for name, text in self._given.items():
            _check(self._place, name, text, self._defaults)
        self._shown: set[str] = set()
        self.language: str = self._given.get("language", self._defaults["language"])
        self.foreign = not self.language.lower().startswith("en")
        self.changes = {name: text for name, text in self._given.items() if text != self._defaults[name]}

    def __getitem__(self, name: str) -> Any:
        self._shown.add(name)
        return self._given.get(name, self._defaults[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._defaults)

    def __len__(self) -> int:
        return len(self._defaults)

    @property
    def direction(self) -> str:
        """The language's direction as HTML names it. A script in its tag, as in "pa-Arab", decides."""
        language, *rest = re.split("[-_]", self.language.lower())
        scripts = {part for part in rest if len(part) == 4}
        return (
            "rtl" if (scripts & _LEFTWARD_SCRIPTS if scripts else language in _LEFTWARD_LANGUAGES) else "ltr"
        )

    def unless_english(self, name: str, stand_in: str, foreign: bool = False) -> str:
        """The entry `name`, or `stand_in` if the study is not in English and that entry was not translated."""
        text = self[name]
        return stand_in if (foreign or self.foreign) and name not in self.changes else text

    def without_repeats(self) -> None:
        """Remove from the default instructions the sentence which says that some questions are repeated."""
        self._defaults = {
            name: _REPEATS.sub("", text) if isinstance(text, str) else text
            for name, text in self._defaults.items()
        }

    def for_scripts(self, screen: Screen, timed: bool) -> dict[str, str]:
        """The entries that the page's scripts look up themselves."""
        names = [*_ON_EVERY_SITE, *(("timed_pace", "seconds_left", "timed_out") if timed else ("pace",))]
        names += ("next", "empty_answer") if screen.lines else ()
        names += ("feature_line", "unknown_word") if screen.lines > 1 else ()
        return {name: self[name] for name in names}

    def warnings(self) -> list[str]:
        """What a translation lacks, among the entries asked for so far."""
        lacking = [name for name in self._defaults if name in self._shown and self._is_english(name)]
        if not lacking or not self._given or ("language" in self._given and not self.foreign):
            return []
        way_out = "" if self.foreign else ' Set `language` too: "en" says that English is meant.'
        return [
            f"{self._place} leaves {len(lacking)} of this experiment's entries untranslated: {', '.join(lacking)}. "
            f"Their English is in {DEFAULTS_FILE}.{way_out}"
        ]

    def _is_english(self, name: str) -> bool:
        """Whether an entry is untranslated: missing, or copied unchanged. A single word like "Start" may be copied."""
        words = re.findall(r"\w\w+", PLACEHOLDER.sub("", str(self._defaults[name])))
        return name not in self.changes and len(words) > (name in self._given)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: it cannot be read ({error.strerror}). Check the path.") from None
    except ValueError as error:
        raise InputError(f'{path}: {error}. Save it as UTF-8, with lines like title = "My study".') from None


def _check(place: str, name: str, text: Any, defaults: Mapping[str, Any]) -> None:
    if name not in defaults:
        close = difflib.get_close_matches(name, defaults, 1)
        way_out = f"Did you mean {close[0]!r}?" if close else f"The names are in {DEFAULTS_FILE}."
        raise InputError(f"{place}: no wording is called {name!r}. {way_out}")
    if isinstance(default := defaults[name], list):
        if not isinstance(text, list | tuple) or list(map(type, text)) != list(map(type, default)):
            raise InputError(f"{place}: `{name}` must be a list of {len(default)} labels, in order.")
        return
    if not isinstance(text, str):
        raise InputError(f"{place}: `{name}` must be text. Put it in quotation marks.")
    allowed = set(PLACEHOLDER.findall(default))
    if name.endswith(("_instructions", "pace")) or name == "welcome_back":
        allowed |= {"trials", "answered", "minutes"}
    _RULES.get(name, Placeholders([], allowed)).check(f"{place}: `{name}`", text)
