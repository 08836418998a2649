"""Every exact backend on every device, each as a function from scores and a cost to parts."""

import os
from functools import cache
from importlib import import_module

import pytest
import torch

from spacy_rsmm.decoding.labelling import label_nodes, make_potentials

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
# Without a GPU, conftest.py has Triton interpret its kernels on the CPU.
TRITON_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

EXACT = [
    pytest.param("cpu.exact", "cpu", id="numba"),
    pytest.param("gpu.batched", "cpu", id="torch-cpu"),
    pytest.param("gpu.batched", "cuda", id="torch-cuda", marks=needs_gpu),
    pytest.param("gpu.fused", TRITON_DEVICE, id="triton"),
]


@cache
def interpreter_fault():
    """Why Triton's interpreter cannot run a loop, as with Triton 3.6 and numpy 2.5; or None."""
    from triton_probe import count_to

    try:
        count_to[1,](torch.zeros(1, dtype=torch.int32), 3)
    except Exception as error:
        return f"Triton's interpreter fails here: {error!r}"
    return None


def backend(name):
    if name == "gpu.fused":
        pytest.importorskip("triton")
        if os.environ.get("TRITON_INTERPRET") == "1" and (fault := interpreter_fault()):
            pytest.skip(fault)
    return import_module(f"spacy_rsmm.decoding.{name}")


def decode(name, scores, cost):
    return label_nodes(scores, cost, *backend(name).best_nodes(make_potentials(scores, cost)))()
