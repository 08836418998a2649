"""The linear layers that peft has given an adapter, used without importing peft."""

from typing import Any

from torch import Tensor, nn


def _has_adapter(layer: nn.Module) -> bool:
    return hasattr(layer, "base_layer")


def linear(layer: Any, inputs: Tensor) -> Tensor:
    """`layer(inputs)`. An adapter's product is added in place, which saves peft's two passes."""
    if not _has_adapter(layer):
        return layer(inputs)
    narrowed = layer.lora_A.default(inputs) * layer.scaling["default"]
    outputs = layer.base_layer(inputs)
    return outputs.addmm_(narrowed, layer.lora_B.default.weight.T.to(outputs.dtype))


def merge_adapters(encoder: Any) -> None:
    """Put a plain layer, with a weight of its own, in the place of each adapted one."""
    for name, layer in list(encoder.named_modules()):
        if _has_adapter(layer):
            merged = layer.get_base_layer()
            weight = merged.weight.float() + layer.get_delta_weight("default")
            merged.weight = nn.Parameter(weight, requires_grad=False)
            encoder.set_submodule(name, merged)
