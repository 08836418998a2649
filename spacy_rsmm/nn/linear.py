"""Faster stand-ins for `nn.Linear`, for parsing on a CPU. Both call oneDNN through torch."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..decoding.cpu.runtime import kernel
from ..decoding.cpu.vector import float_with_bits
from ..devices import onednn_linear
from ..scores import Floats

_ZERO = 128  # the unsigned byte that stands for 0


class OneDnnLinear(nn.Module):
    """The same float32 product."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias, self.in_features = linear.weight, linear.bias, linear.in_features

    def forward(self, inputs: Tensor) -> Tensor:
        return onednn_linear(inputs, self.weight, self.bias)


class Int8Linear(nn.Module):
    """An 8-bit product. Each position has its own scale, which its batch does not affect."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        # Without VNNI, the processor adds pairs of products in 16 bits, which 7-bit weights fit.
        top = 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63
        scales = linear.weight.abs().amax(1, keepdim=True).clamp_(min=1e-8) / top
        steps = (linear.weight / scales).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(steps, None)
        self.scales, self.zeros = scales.flatten(), torch.zeros(len(steps), dtype=torch.int64)
        self.bias = torch.zeros(len(steps)) if linear.bias is None else linear.bias

    @staticmethod
    def is_available() -> bool:
        has_avx2 = bool(torch.cpu.get_capabilities().get("avx2"))
        return has_avx2 and hasattr(torch.ops.onednn, "qlinear_pointwise")

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2).contiguous()
        steps, scales = torch.empty_like(rows, dtype=torch.uint8), rows.new_empty(len(rows))
        _round_rows(rows.numpy(), steps.numpy(), scales.numpy())
        weights = self.packed, self.scales, self.zeros
        products = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, products, scales[:, None], out=products)
        return products.view(*inputs.shape[:-1], -1)


@kernel
def _round_rows(rows: Floats, steps: NDArray[np.uint8], scales: Floats) -> None:
    """Fill `steps` and `scales` so that `rows` is nearly `(steps - _ZERO) * scales`.

    A row stays in the cache throughout, where torch would go over all of them six times.
    """
    for i in range(len(rows)):
        furthest = np.int32(0)
        for j in range(rows.shape[1]):  # sizes sort as their bits do, and this maximum vectorises
            furthest = max(furthest, np.int32(np.float32(rows[i, j]).view(np.int32) & 0x7FFFFFFF))
        scales[i] = max(float_with_bits(furthest), np.float32(1e-8)) / 127
        inverse = np.float32(1 / scales[i])
        for j in range(rows.shape[1]):
            steps[i, j] = np.int32(rows[i, j] * inverse + np.float32(_ZERO + 0.5))
