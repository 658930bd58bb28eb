"""Check that a way of batching gives the same logits as the plain forward pass, on four short rows.

A fault passes unnoticed if it is within the tolerance, or shows only in long texts. Three known faults could hide in
that way, and have exact checks: a layer with its own mask and a recurrent layer (both in `packing`), and positions that
padding would shift (`Proof.can_shift`).
"""

import logging
from bisect import bisect_left
from functools import cache, cached_property, partial
from statistics import median
from typing import Any, NamedTuple

import torch

from asktwice.respondents.batch import Route
from asktwice.respondents.exchange import Tokens
from asktwice.respondents.memory import is_lack_of_memory
from asktwice.respondents.plain import accepted, plain_logits

log = logging.getLogger(__name__)

SENTENCE = (
    "The old man who lived by the river had a small red boat, and on most days he would take it out to fish. "
    "His two dogs ran along the bank, so that the people of the town could see where he was going."
)
LONGEST_ROW = 16


class Trial(NamedTuple):
    """How far a route's logits were from the plain ones, and the memory that a token took."""

    gap: float
    token_bytes: int


class Proof:
    """The checks of one model's routes. `text` is `SENTENCE` as tokens.

    The tolerance is a fraction of how much the logits change when the prompt changes. That fraction is the square root
    of the precision's epsilon: 0.03% in float32, 3% in float16 and 9% in bfloat16. A model that amplifies rounding
    errors is allowed three times the effect of changing the last bit of its embeddings, if that is more.
    """

    def __init__(self, model: Any, text: Tokens) -> None:
        self._model = model
        self._at_once = cache(partial(plain_logits, model))
        self._allowance = 0.0
        # They differ in length, and each begins as the one before it does.
        self._prompts = [
            text[:13],
            text[:4] + text[14:18],
            text[:1] + text[18:22],
            text[:1] + text[18:20] + text[5:8],
        ]
        self._reply, self._other_reply = text[23:26], text[27:30]

    def gives_numbers(self) -> bool:
        """Whether the plain forward pass is finite."""
        return bool(self._at_once(self._prompts[1], self._reply).amax(dim=1).isfinite().all())

    @cached_property
    def is_causal(self) -> bool:
        """Whether the logits after a prompt are the same whatever follows it, which in an encoder they are not."""
        one, other = (self._at_once(self._prompts[1], reply)[0] for reply in (self._reply, self._other_reply))
        return _distance(one, other) <= self._tolerance

    def _plain(self, prompt: Tokens, reply: Tokens) -> torch.Tensor:
        """The plain logits before each token of a reply, and after the last. One pass gives a causal model's."""
        if self.is_causal:
            return self._at_once(prompt, reply)
        return torch.stack([self._at_once(prompt, reply[:count])[-1] for count in range(len(reply) + 1)])

    def passes(self, trial: Trial) -> bool:
        """Whether a route agreed with the plain forward pass."""
        return trial.gap <= max(self._tolerance, self._allowance)

    def allow_for(self, alone: Trial) -> None:
        """Widen the tolerance to twice the gap of an unbatched row with the model's own cache, if that gap is small.

        A recurrent layer has one formula for a whole text and another for a single step, and the two need not quite
        agree.
        """
        if alone.gap <= self._effect * torch.finfo(torch.bfloat16).eps ** 0.5:
            self._allowance = 2 * alone.gap

    def trial(self, route: Route) -> Trial:
        """Try a route. One that fails has an infinite gap."""
        try:
            trial = self._run(route)
        except Exception as error:  # An architecture can fail on a route in any way at all.
            if is_lack_of_memory(error):
                raise
            log.debug("The route %r fails: %r", route.name, error)
            return Trial(torch.inf, 0)
        log.debug(
            "The route %r differs by %.3g, where %.3g is allowed.", route.name, trial.gap, self._tolerance
        )
        return trial

    def _run(self, route: Route) -> Trial:
        """Exercise everything that a batch must do: drop a row, reorder rows, copy a row, and add a prompt late.

        The gap is each row's median over steps, for the worst row. The median is used because in half precision
        rounding can send one token to another expert of a mixture, whereas a real fault affects all steps of its row.
        """
        longest, middle, shortest, late = (p[-5:] if route.one_length else p for p in self._prompts)
        batch = route.empty_batch()
        batch.advance([], [longest, middle, shortest])
        token_bytes = batch.token_bytes()
        rows = [(shortest, self._reply), (middle, self._reply), (middle, self._other_reply)]
        seen = [[batch.logits[place]] for place in (2, 1, 1)]
        batch.keep([2, 1, 1])
        for step in range(len(self._reply)):
            joining = [late] if step == 0 and route.refill_at < 1 else []
            batch.advance([reply[len(own) - 1] for (_, reply), own in zip(rows, seen, strict=True)], joining)
            rows, seen = rows + [(prompt, self._reply) for prompt in joining], seen + [[] for _ in joining]
            for own, logits in zip(seen, batch.logits, strict=True):
                own.append(logits)
        gaps = [median(map(_distance, own, self._plain(*row))) for row, own in zip(rows, seen, strict=True)]
        return Trial(max(gaps), token_bytes)

    @cached_property
    def _effect(self) -> float:
        """How far another prompt moves the logits after the same tokens."""
        return _distance(*(self._at_once(prompt, self._reply)[1:] for prompt in self._prompts[1:3]))

    @cached_property
    def _tolerance(self) -> float:
        one = self._at_once(self._prompts[1], self._reply)[1:]
        epsilon = torch.finfo(self._model.dtype).eps

        def nudge(_layer: Any, _ids: Any, embedded: torch.Tensor) -> torch.Tensor:
            signs = torch.arange(embedded.shape[-1], device=embedded.device) % 3 - 1
            return embedded * (1 + epsilon * signs).to(embedded.dtype)

        with self._model.get_input_embeddings().register_forward_hook(nudge):
            nudged = plain_logits(self._model, self._prompts[1], self._reply)[1:]
        # GPT-2's logits lie far from zero, so their own rounding counts too.
        own_rounding = epsilon * float(one[_possible(one)].square().mean().sqrt())
        return max(epsilon**0.5 * self._effect, 3 * median(map(_distance, nudged, one))) + own_rounding

    def can_shift(self) -> bool:
        """Whether left padding is safe, which it is if the model accepts `position_ids` or adds no position embedding.

        In half precision a wrong position can hide within the tolerance, so this test is exact. Without position
        embeddings, a token that is given twice enters the first layer as identical vectors.
        """
        model = self._model
        side = "decoder_" if model.config.is_encoder_decoder else ""
        if accepted(model, **{f"{side}position_ids": None}):
            return True
        twice = torch.tensor([self._reply[:1] * 2], device=model.device)
        inputs = {"input_ids": twice, f"{side}input_ids": twice} | accepted(model, use_cache=False)
        output = model(**inputs, output_hidden_states=True)
        states = output.get(f"{side}hidden_states")
        return states is not None and torch.equal(states[0][0, 0], states[0][0, 1])

    def turning_points(self, window: int) -> list[int]:
        """The lengths beyond which one long row changes the results of the whole batch, as with long-rope (Phi-3.5).

        To find them without running a long text, a masked token is given a high position. That leaves the other tokens'
        logits exactly as they were, unless the model looks at the highest position in the batch. At most two are
        returned.
        """
        model, row = self._model, self._prompts[1]
        if (
            model.config.is_encoder_decoder
            or len(accepted(model, position_ids=None, attention_mask=None)) < 2
        ):
            return []

        def logits(length: int) -> torch.Tensor:
            inputs = [row, (0, *(1 for _ in row[1:])), (length - 1, *range(len(row) - 1))]
            ids, mask, positions = torch.tensor(inputs, device=model.device).split(1)
            options = accepted(model, use_cache=False, logits_to_keep=1)
            return (
                model(input_ids=ids, attention_mask=mask, position_ids=positions, **options)
                .logits[0, -1]
                .float()
            )

        def turning_point(start: int) -> int | None:
            usual = logits(start)
            if not (change := _distance(far, usual)):
                return None
            noise = 4 * _distance(logits(start), usual)  # Some GPU kernels do not repeat themselves exactly.
            if change <= noise:
                return None
            lengths = range(start, window)
            return start - 1 + bisect_left(lengths, True, key=lambda n: _distance(logits(n), usual) > noise)

        far = logits(window)
        if (first := turning_point(len(row))) is None:
            return []
        return [first] if (second := turning_point(first + 1)) is None else [first, second]


def _possible(logits: torch.Tensor) -> torch.Tensor:
    """Some models rule tokens out, with a logit as low as their precision allows."""
    return ~(logits < -1e4)


def _distance(one: torch.Tensor, other: torch.Tensor) -> float:
    """The standard deviation of the difference in logits, which a constant added to all of them leaves alone."""
    difference = (one - other).where(_possible(other), 0)
    return float(difference.std(dim=-1).mean().nan_to_num(nan=torch.inf))
