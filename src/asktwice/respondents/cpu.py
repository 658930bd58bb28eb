"""Two ways to do a model's arithmetic faster on a CPU. Import this only when a model is asked."""

import platform
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface

_GROUPED = "sdpa_grouped"


def speed_up(model: Any) -> None:
    """Apply whichever of the two fit the model. Neither changes a result beyond rounding."""
    if model.device.type != "cpu":
        return
    grouped = getattr(model.config, "num_key_value_heads", None)
    if grouped and model.config._attn_implementation == "sdpa" and model.is_backend_compatible():
        AttentionInterface.register(_GROUPED, _attend)
        AttentionMaskInterface.register(_GROUPED, AttentionMaskInterface()["sdpa"])
        model.set_attn_implementation(_GROUPED)
    if platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available():
        for layer in model.modules():
            if type(layer) is torch.nn.Linear and layer.weight.dtype == torch.float32:
                layer.__class__ = _OneDnnLinear


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    """Let grouped heads share their keys. Given a mask, transformers copies them at every step."""
    if attention_mask is None or options.get("position_bias") is not None:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **options)
    mixed = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, attention_mask, scale=options.get("scaling"), enable_gqa=True
    )
    return mixed.transpose(1, 2).contiguous(), None


class _OneDnnLinear(torch.nn.Linear):
    """torch sends float32 products to MKL, which is slow on AMD processors. oneDNN suits both makers."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, self.in_features)
        if len(rows) < 8:  # So few rows are bound by memory, and not worth converting.
            return super().forward(inputs)
        return super().forward(rows.to_mkldnn()).to_dense().reshape(*inputs.shape[:-1], -1)
