"""A network made ready for parsing, at the precision that was asked for."""

import warnings
from copy import deepcopy

import torch
from torch import nn

from .linear import Int8Linear, OneDnnLinear
from .network import Network


@torch.no_grad()
def for_parsing(network: Network, precision: str) -> Network:
    """Return a copy with any adapter merged in. It shares the weights that it leaves as they are.

    Only the layers up to the fenceposts change precision: the decoders always work in float32.
    """
    shared = [*network.parameters(), network.inventory]
    if network.encoder is not None:
        shared.append(network.encoder.subwords)
    copy = deepcopy(network, {id(item): item for item in shared}).eval()
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    if copy.encoder is not None:
        _merge_adapters(copy.encoder)
        _cast(copy.encoder, dtype)
        if kind := _linear_kind(precision, copy.ends.device):
            for name, layer in list(copy.encoder.named_modules()):
                if type(layer) is nn.Linear:
                    copy.encoder.set_submodule(name, kind(layer))
    return copy


def _merge_adapters(encoder: nn.Module) -> None:
    for name, layer in list(encoder.named_modules()):
        if hasattr(layer, "base_layer"):
            merged = layer.get_base_layer()
            weight = merged.weight.float() + layer.get_delta_weight("default")
            merged.weight = nn.Parameter(weight, requires_grad=False)
            encoder.set_submodule(name, merged)


def _cast(module: nn.Module, dtype: torch.dtype) -> None:
    """Like `module.to(dtype)`, but with new parameters, since the old ones are shared."""
    for layer in module.modules():
        for name, weight in list(layer.named_parameters(recurse=False)):
            setattr(layer, name, nn.Parameter(weight.to(dtype), requires_grad=False))


def _linear_kind(precision: str, device: torch.device) -> type[nn.Module] | None:
    if precision == "int8":
        if device.type == "cpu" and Int8Linear.is_available():
            return Int8Linear
        warnings.warn(
            'precision="int8" needs a CPU with AVX-512 VNNI, so the parser will use "fp32". On a '
            'GPU, choose "bf16".',
            stacklevel=2,
        )
    if precision != "bf16" and device.type == "cpu" and OneDnnLinear.is_available():
        return OneDnnLinear
    return None
