"""The exact decoder and the partition function, on whichever backend suits the device."""

import os
import shutil
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor

from ..scores import Floats, Ints, Parts, Scores
from . import _numba, _torch
from .cost import Cost
from .labelling import label_nodes, make_potentials
from .potentials import Potentials


@torch.no_grad()
def decode(scores: Scores, cost: Cost) -> Parts:
    """Find the trees with the highest score plus cost."""
    totals, nodes = _backend(scores.device)(make_potentials(scores, cost))
    return label_nodes(scores, cost, totals, nodes)


def log_partition(potentials: Potentials) -> Tensor:
    """The log-sum-exp of the scores of all trees, with gradients: (sentence,)."""
    backend = _numba if potentials.r.device.type == "cpu" else _torch
    return backend.log_partition(potentials)


def _backend(device: torch.device) -> Callable[[Potentials], tuple[Floats, Ints]]:
    if device.type == "cpu":
        return _numba.best_nodes
    if _has_triton(device):
        from . import _triton

        return _triton.best_nodes
    return _torch.best_nodes


@cache
def _has_triton(device: torch.device) -> bool:
    """The kernels need NVIDIA's TF32 units, and Triton builds its launcher with a C compiler."""
    if device.type != "cuda" or torch.version.hip or not find_spec("triton"):
        return False
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    return bool(compiler) and torch.cuda.get_device_capability(device) >= (8, 0)
