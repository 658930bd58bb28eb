"""Faster matrix products on a CPU. Import this only when a model is asked.

torch sends float32 products to MKL, which is slow on AMD processors. oneDNN suits both makers, and it is faster
still on weights that are laid out for it once, and not again at every step.
"""

import platform
from typing import Any

import torch

_USUAL_ROWS = 32  # oneDNN picks the layout for this many rows. Any number of rows can then use it.


def speed_up(model: Any) -> bool:
    """Send the model's linear layers to oneDNN, where it is at hand, and say whether any went.

    A model that reads a layer's weights itself, as Jamba does, cannot use their new layout. So try it afterwards.
    """
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    if not (model.device.type == "cpu" and x86 and torch.backends.mkldnn.is_available()):
        return False
    for name, layer in model.named_modules():
        if type(layer) is torch.nn.Linear and layer.weight.dtype == torch.float32:
            layer.__class__ = _OneDnnLinear
            # Other layers can share their weights, as the output does with the embedding, and so keep the plain layout.
            if name.endswith("_proj"):
                laid_out = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)
                layer.weight = torch.nn.Parameter(laid_out, requires_grad=False)
    return any(isinstance(layer, _OneDnnLinear) for layer in model.modules())


def restore(model: Any) -> None:
    """Undo `speed_up`."""
    for layer in model.modules():
        if isinstance(layer, _OneDnnLinear):
            layer.__class__ = torch.nn.Linear
            if layer.weight.is_mkldnn:
                layer.weight = torch.nn.Parameter(layer.weight.to_dense(), requires_grad=False)


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), self.weight, self.bias, "none", [], "")
