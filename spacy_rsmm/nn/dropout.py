"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Spends 8 random bits on each value, where torch's draws would take a tenth of a step."""

    def forward(self, values: Tensor) -> Tensor:
        dropped = round(self.p * 256)
        if not (self.training and values.is_cpu and 0 < dropped < 256):
            return super().forward(values)
        bits = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.uint8)[: values.numel()].view(values.shape)
        return values * (draws >= dropped).to(values.dtype).mul_(256 / (256 - dropped))
