"""A local model's prompts as the text that it reads."""

from collections.abc import Mapping
from datetime import date
from itertools import pairwise
from typing import Any

import jinja2

from asktwice.errors import InputError, option
from asktwice.respondents.exchange import Request


class ChatTemplate:
    """A tokenizer's chat template with the user's arguments. A template that writes the date is given `today`.

    Templates silently ignore arguments that they do not know, so a run could be labelled with a setting that had no
    effect. We therefore refuse an argument or a system prompt that the template never reads.
    """

    def __init__(self, model: str, tokenizer: Any, arguments: Mapping[str, Any], today: date) -> None:
        self._model, self._tokenizer = model, tokenizer
        self._arguments = {"strftime_now": today.strftime, **arguments}
        self.exists = bool(tokenizer.chat_template)
        if arguments and not self.exists:
            raise InputError(f"{model} has no chat template. Leave out {option('template_args')}.")
        if arguments and (unread := set(arguments) - _variables(tokenizer.get_chat_template())):
            raise InputError(
                f"The chat template of {model} never reads {min(unread)!r}. Check its spelling against the "
                f"model's card, or take it out of {option('template_args')}."
            )

    def rendered(self, request: Request) -> str:
        """A request in the template, or as plain text where there is none."""
        return self._filled(request) if self.exists else request.plain_text()

    def check_system(self) -> None:
        """Refuse a template that leaves system prompts out."""
        probe = "A system prompt."
        if probe not in self.rendered(Request("?", system=probe)):
            raise InputError(
                f"The chat template of {self._model} drops a system prompt. Leave out {option('system')}, and "
                f"put its text in {option('prompts')}."
            )

    def _filled(self, request: Request) -> str:
        try:
            return self._tokenizer.apply_chat_template(
                request.messages(), add_generation_prompt=True, tokenize=False, **self._arguments
            )
        except (jinja2.TemplateError, TypeError, ValueError) as error:
            raise InputError(
                f"The chat template of {self._model} refused the prompt ({error}). Check {option('system')} and "
                f"{option('template_args')}."
            ) from None


def _variables(source: str) -> set[str]:
    """The variable names in a Jinja template, not counting attributes, literal text or comments."""
    tokens = [(kind, text) for _, kind, text in jinja2.Environment().lex(source) if kind != "whitespace"]
    return {text for (_, before), (kind, text) in pairwise(tokens) if kind == "name" and before != "."}
