"""Whether a run asked for no thinking, and the switch that its server understands."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from asktwice.errors import json_option
from asktwice.runs.served import OLLAMA, tally
from asktwice.runs.store import SERVER, Manifest, Record


class Switch(NamedTuple):
    """A way to switch thinking off: the argument of `run`, its value, and the servers that understand it."""

    argument: str
    fields: dict[str, Any]
    servers: str

    def __str__(self) -> str:
        return json_option(self.argument, json.dumps(self.fields))

    def is_set(self, manifest: Manifest) -> bool:
        """Whether the run sends this switch."""
        given = manifest.get(self.argument) or {}
        if self.argument == "template_args":
            given = given or manifest.get("extra", {}).get("chat_template_kwargs")
        return _holds(given, self.fields)


TEMPLATE = Switch("template_args", {"enable_thinking": False}, "vLLM, SGLang and llama.cpp")
EFFORT = Switch("extra", {"reasoning_effort": "none"}, "Ollama, OpenAI and Gemini")
ROUTER = Switch("extra", {"reasoning": {"effort": "none"}}, "OpenRouter")
DEEPSEEK = Switch("extra", {"thinking": {"type": "disabled"}}, "DeepSeek")
_ADVISED = (TEMPLATE, EFFORT, ROUTER, DEEPSEEK)
# Other switches that users send. We recognise these but do not recommend them.
_OTHERS = (
    TEMPLATE._replace(fields={"thinking": False}),
    ROUTER._replace(fields={"reasoning": {"enabled": False}}),
    EFFORT._replace(fields={"enable_thinking": False}),
    EFFORT._replace(fields={"think": False}),
)


def _holds(given: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(given == wanted)
    return isinstance(given, dict) and all(_holds(given.get(name), value) for name, value in wanted.items())


def switched_off(manifest: Manifest) -> bool:
    """Whether the run sends any known switch for turning thinking off."""
    in_prompt = "/no_think" in (manifest.get("system") or "")
    return in_prompt or any(switch.is_set(manifest) for switch in (*_ADVISED, *_OTHERS))


def _own_switch(manifest: Manifest, replies: Collection[Record]) -> Switch | None:
    """The right switch for this server, if its replies or its address reveal which server it is."""
    fingerprints, address = " ".join(tally(replies, "system_fingerprint")), manifest.get("base_url") or ""
    if tally(replies, "provider"):
        return ROUTER
    if OLLAMA in fingerprints or re.search(r"\.(?:openai|openai\.azure|googleapis)\.com/", address):
        return EFFORT
    if ".deepseek.com" in address:
        return DEEPSEEK
    # llama.cpp gives its build and commit.
    if manifest["backend"] != SERVER or re.match(r"vllm-|b\d+-", fingerprints):
        return TEMPLATE
    return None


def how_to_switch_off(manifest: Manifest, replies: Collection[Record]) -> str:
    """A clause that tells the user which switch to give. For an unknown server it lists all that are untried."""
    own = _own_switch(manifest, replies)
    untried = [one for one in ([own] if own else _ADVISED) if not one.is_set(manifest)]
    if not untried:
        return "look up the model's own switch, if it has one, since the server's was already given"
    if own:
        return f"give {own}"
    return "give " + ", or ".join(f"{switch} for {switch.servers}" for switch in untried)
