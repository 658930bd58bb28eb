"""Scripts for the scripted server that refuse what real services are reported to refuse, in the same form."""

from support.scripted_server import Raw, completion, fault

BASIC = {"model", "messages", "prompt", "temperature", "max_tokens", "stop", "logprobs", "top_logprobs"}
OPENAI = BASIC | {"top_p", "presence_penalty", "frequency_penalty", "reasoning_effort"}


def reply(content="Yes", finish="stop", *, top=None, **message):
    """A completion with more fields at its top level."""
    return Raw(completion(content, finish, **message).body | (top or {}))


def strict(known, refusal):
    """A service that answers `refusal(names)` to a request with fields that it does not know."""

    def script(call):
        unknown = sorted(set(call.body) - known)
        return refusal(unknown) if unknown else "Yes"

    return script


openai = strict(
    OPENAI, lambda names: fault(400, f"Unrecognized request arguments supplied: {', '.join(names)}")
)
groq = strict(OPENAI, lambda names: fault(400, f"property '{names[0]}' is unsupported"))
mistral = strict(
    OPENAI,
    lambda names: Raw(
        {"detail": [{"loc": ["body", name], "msg": "Extra inputs are not permitted"} for name in names]}, 422
    ),
)
transformers = strict(
    OPENAI, lambda names: Raw({"detail": f"Unexpected fields in the request: {set(names)}"}, 422)
)
terse = strict(OPENAI, lambda names: fault(400, "Bad request"))
bare = strict(BASIC, lambda names: fault(400, "Bad request"))
listing = strict(
    OPENAI, lambda names: fault(422, f"unknown field `{names[0]}`, expected one of {sorted(OPENAI)}")
)
proxy = strict(OPENAI, lambda names: fault(500, f"The provider does not support parameters: {names}"))
# OpenRouter, when `require_parameters` is set.
router = strict(
    OPENAI | {"provider"},
    lambda names: fault(404, "No endpoints found that can handle the requested parameters."),
)


def gpt5(call):
    for name in call.body:
        if name == "max_tokens":
            return fault(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if name not in OPENAI | {"max_completion_tokens"}:
            return fault(400, f"Unknown parameter: '{name}'.")
        if name in ("top_p", "presence_penalty", "frequency_penalty"):
            return fault(400, f"Unsupported parameter: '{name}' is not supported with this model.")
    return "Yes"


def gemini(call):
    unknown = sorted(set(call.body) - (OPENAI - {"frequency_penalty"}))
    words = "\n".join(
        f'Invalid JSON payload received. Unknown name "{one}": Cannot find field.' for one in unknown
    )
    if not words and "presence_penalty" in call.body:
        words = "Penalty is not enabled for this model"
    return Raw([{"error": {"code": 400, "message": words}}], 400) if words else "Yes"


def anthropic(call):
    if {"temperature", "top_p"} <= set(call.body):
        return fault(400, "`temperature` and `top_p` cannot both be specified for this model.")
    return "Yes"


def sglang(call):
    return (
        fault(400, "top_k must be -1 (disable) or at least 1, got 0.")
        if call.body.get("top_k") == 0
        else "Yes"
    )
