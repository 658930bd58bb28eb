"""Faster matrix products on a CPU. Import this only when a model is asked.

torch sends float32 products to MKL, which is slow on AMD processors. oneDNN suits both makers, and it is faster
still on weights that are laid out for it once, and not again at every step.
"""

import platform
from typing import Any

import torch

_USUAL_ROWS = 32  # oneDNN picks the layout for this many rows. Any number of rows can then use it.


def speed_up(model: Any) -> None:
    """Send the model's linear layers to oneDNN, where it is at hand. No result changes beyond rounding."""
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    if not (model.device.type == "cpu" and x86 and torch.backends.mkldnn.is_available()):
        return
    for name, layer in model.named_modules():
        if type(layer) is torch.nn.Linear and layer.weight.dtype == torch.float32:
            layer.__class__ = _OneDnnLinear
            # Other layers can share their weights, as the output does with the embedding, and so keep the plain layout.
            if name.endswith("_proj"):
                laid_out = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)
                layer.weight = torch.nn.Parameter(laid_out, requires_grad=False)


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), self.weight, self.bias, "none", [], "")
