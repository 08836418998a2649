"""The exact decoder and the partition function, on whichever backend suits the device."""

import math
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

import torch
from torch import Tensor

from ..scores import Parts, Scores
from .cost import Cost
from .cpu import exact as on_cpu
from .gpu import batched
from .labelling import label_nodes, make_potentials
from .potentials import Potentials

Result = TypeVar("Result")

_triton_has_failed = False


def decode(scores: Scores, cost: Cost) -> Parts:
    """Find the trees with the highest score plus cost."""
    return launch(scores, cost)()


@torch.no_grad()
def launch(scores: Scores, cost: Cost, margin: float = math.inf) -> Callable[[], Parts]:
    """Queue all the work of `decode` on the device, and return a function that waits for it.

    margin: On a CPU, leave out the spans that are this far behind (see `cpu/pruning.py`).
    """
    return label_nodes(scores, cost, *best_nodes(make_potentials(scores, cost), margin))


def best_nodes(potentials: Potentials, margin: float = math.inf) -> tuple[Tensor, Tensor]:
    """Each sentence's best total, and the start, end and cluster of the best trees' nodes.

    The nodes are in no order, and a row that ends where it starts is padding.
    """
    device = potentials.r.device
    if device.type == "cpu" and not _suits_triton(device):
        return on_cpu.best_nodes(potentials, margin)
    return _on_gpu(lambda backend: backend.best_nodes(potentials), device)


def log_partition(potentials: Potentials) -> Tensor:
    """The log-sum-exp of the scores of all trees, with gradients: (sentence,)."""
    if potentials.r.device.type == "cpu":
        return on_cpu.log_partition(potentials)
    return _on_gpu(lambda backend: backend.log_partition(potentials), potentials.r.device)


def _on_gpu(task: Callable[[ModuleType], Result], device: torch.device) -> Result:
    """Run it with the Triton backend where that works, or else with torch's."""
    global _triton_has_failed
    if _suits_triton(device) and not _triton_has_failed:
        try:
            from .gpu import fused

            return task(fused)
        except torch.OutOfMemoryError:
            raise
        except Exception as error:  # from the import, the C compiler, Triton's own or the driver
            _triton_has_failed = True
            warnings.warn(
                f"Triton is missing or cannot build its kernels ({type(error).__name__}: {error}), "
                "so the parser uses the slower torch kernels. Install spacy-rsmm[gpu], a C "
                "compiler and Python's headers.",
                stacklevel=3,
            )
    return task(batched)


def _suits_triton(device: torch.device) -> bool:
    """The kernels need NVIDIA's TF32 units."""
    is_nvidia = device.type == "cuda" and torch.version.cuda is not None
    return is_nvidia and torch.cuda.get_device_capability(device) >= (8, 0)
