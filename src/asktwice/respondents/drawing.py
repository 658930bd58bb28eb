"""The next token of every row, chosen on the model's device."""

from collections.abc import Sequence

import torch

# Probabilities are summed as whole numbers of this unit. Such sums are exact on any device, whereas a GPU's running
# sum of floats can differ from one call to the next, and Apple's has no float64.
_ONE = 2**52


class NotANumber(Exception):
    """The model's logits are NaN or infinite."""


def next_tokens(logits: torch.Tensor, temperatures: Sequence[float], chances: Sequence[float]) -> list[int]:
    """Each row's next token: the likeliest at temperature 0, and otherwise one drawn by inverse transform sampling.

    `chances` are uniform random numbers, one from each row's own stream, so no row depends on another. Only the chosen
    tokens are copied back from the device.
    """
    highest, tokens = logits.max(dim=1)
    if any(temperatures):
        heat, chance = torch.tensor([temperatures, chances], dtype=torch.float32, device=logits.device)
        units = torch.tensor([int(one * _ONE) for one in chances], device=logits.device)
        probabilities = (logits / heat.where(heat > 0, 1)[:, None]).softmax(dim=1)
        cumulative = probabilities.mul_(_ONE).long().cumsum_(dim=1)
        total = cumulative[:, -1]
        # This is chance * total. The total is within rounding of one, and float32 suffices for the difference.
        target = torch.minimum(units + (chance * (total - _ONE)).long(), total - 1)
        drawn = torch.searchsorted(cumulative, target[:, None], right=True)[:, 0]
        # A temperature so small that the division overflows is as good as 0.
        tokens = drawn.where((highest / heat).isfinite(), tokens)
    chosen = tokens.where(highest.isfinite(), -1).tolist()
    if -1 in chosen:
        raise NotANumber
    return chosen
