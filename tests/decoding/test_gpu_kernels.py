"""What is particular to the torch and Triton backends: splitting, tiles, compilation and memory."""

import json
import os
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import backends
import numpy as np
import pytest
import torch

from spacy_rsmm.decoding import reference
from spacy_rsmm.decoding.cpu import exact as on_cpu
from spacy_rsmm.decoding.gpu import batched, index
from spacy_rsmm.decoding.potentials import Potentials
from spacy_rsmm.scores import Factors, first_fenceposts, first_spans

pytestmark = pytest.mark.slow

KERNELS = "score_siblings fill_width trace_back sum_runs sum_nodes differentiate"

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_cuda)])
def device(request):
    return request.param


@pytest.fixture(params=["batched", "fused"])
def backend(request, device):
    if request.param == "fused" and device == "cpu" and os.environ.get("TRITON_INTERPRET") != "1":
        pytest.skip("Triton runs on a CPU only under TRITON_INTERPRET=1")
    return backends.backend(f"gpu.{request.param}")


def best_nodes(backend, potentials):
    """The totals, and the sorted nodes without their padding, on the host."""
    totals, nodes = backend.best_nodes(potentials)
    return totals.cpu().numpy(), sorted(node for node in nodes.tolist() if node[0] < node[1])


def random_potentials(lengths, device="cpu", *, n_clusters=3, hidden=8, banned=0.0):
    """Potentials with a favoured pair at every inner fencepost, and no contiguous table."""
    rng = np.random.default_rng(0)
    lengths = np.array(lengths, dtype=np.int64)
    firsts, n_spans, n_pairs = first_fenceposts(lengths), first_spans(lengths)[-1], n_clusters**2

    def normal(*shape, banned=0.0):
        values = rng.standard_normal((*shape, 2), dtype=np.float32)
        values[rng.random(shape) < banned] = -np.inf
        return torch.as_tensor(values, device=device)[..., 0]

    favoured = np.full((firsts[-1], 3), -1)
    for first, last in zip(firsts[:-1], firsts[1:] - 1, strict=True):
        for d in range(first + 1, last):
            favoured[d] = rng.integers([first, d + 1, 0], [d, last + 1, n_pairs])
    siblings = Factors(
        terms=normal(3, firsts[-1], hidden).add_(1),
        gain=normal(hidden),
        shift=normal(hidden),
        weight=normal(n_pairs, hidden).div_(hidden**0.5),
        bias=normal(n_pairs, banned=banned),
    )
    r, unfinished = normal(n_spans, n_clusters, banned=banned), normal(n_spans, banned=banned)
    under = normal(n_clusters, n_clusters, banned=banned)
    return Potentials(lengths, r, unfinished, under, siblings, favoured, -2.0)


def shrink_budgets(monkeypatch):
    monkeypatch.setattr(index, "SECTION_BYTES", 1500)
    monkeypatch.setattr(index, "STRIPE_BYTES", 1000)
    for module in index, batched:
        monkeypatch.setattr(module, "STEP_SIZE", 80)


def leaves_of(potentials):
    tensors = potentials.r, potentials.open, *potentials.siblings
    return [tensor.requires_grad_() for tensor in tensors]


def test_sections_and_stripes_keep_to_their_budgets(monkeypatch):
    shrink_budgets(monkeypatch)
    parts = [part for _, part in index.sections(random_potentials([1, 4, 3, 8, 2, 5]))]
    assert [part.lengths.tolist() for part in parts] == [[1, 4, 3], [8], [2, 5]]
    stripes = index.ChartIndex(parts[1]).stripes
    assert [len(stripe.rows) for stripe in stripes] == [10, 10, 15, 21, 28]


def test_splitting_changes_no_tree(backend, device, monkeypatch):
    lengths = [1, 4, 3, 8, 2, 5]
    potentials = random_potentials(lengths, device)
    _, whole = best_nodes(backend, potentials)
    shrink_budgets(monkeypatch)
    totals, split = best_nodes(backend, potentials)
    expected = reference.totals(random_potentials(lengths), torch.amax)
    np.testing.assert_allclose(totals, expected, atol=1e-4)
    assert split == whole


def test_splitting_changes_no_gradient(backend, device, monkeypatch):
    shrink_budgets(monkeypatch)
    results = []
    for place, log_partition in [
        (device, backend.log_partition),
        ("cpu", lambda potentials: reference.totals(potentials, torch.logsumexp)),
    ]:
        potentials = random_potentials([1, 4, 3, 8, 2, 5], place)
        leaves = leaves_of(potentials)
        totals = log_partition(potentials)
        weights = torch.arange(-2.5, 3, device=place)
        results.append([totals, *torch.autograd.grad(totals, leaves, weights)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4, check_device=False)


@pytest.mark.parametrize(("n_clusters", "hidden"), [(2, 1), (3, 33), (6, 250), (8, 64), (10, 7)])
def test_sizes_that_fill_no_whole_tile(backend, device, n_clusters, hidden):
    sizes = {"n_clusters": n_clusters, "hidden": hidden, "banned": 0.1}
    totals, _ = best_nodes(backend, random_potentials([5, 1, 7], device, **sizes))
    expected = reference.totals(random_potentials([5, 1, 7], **sizes), torch.amax)
    assert expected.isfinite().any()
    np.testing.assert_allclose(totals, expected, atol=1e-4)


@pytest.mark.parametrize(("n_clusters", "hidden"), [(2, 1), (6, 64), (10, 7)])
@pytest.mark.parametrize("siblings_learn", [True, False])
def test_gradients_with_bans_equal_the_cpus(backend, device, n_clusters, hidden, siblings_learn):
    lengths = [5, 1, 9] if device == "cpu" else [5, 1, 70, 33, *range(2, 30)]
    results = []
    for place, module in (device, backend), ("cpu", on_cpu):
        sizes = {"n_clusters": n_clusters, "hidden": hidden, "banned": 0.1}
        potentials = random_potentials(lengths, place, **sizes)
        leaves = [potentials.r.requires_grad_(), potentials.open.requires_grad_()]
        leaves = leaves_of(potentials) if siblings_learn else leaves
        totals = module.log_partition(potentials)
        assert totals.isfinite().any()
        results.append([totals, *torch.autograd.grad(totals[totals.isfinite()].sum(), leaves)])
    torch.testing.assert_close(*results, atol=5e-3, rtol=5e-3, check_device=False)


def test_a_last_child_beyond_the_first_tile(backend, device):
    """The planted tree is flat, so the root's last child is its last candidate."""
    longest = 27 if device == "cpu" else 200
    potentials = random_potentials([longest], device, n_clusters=10)
    starts, ends = np.triu_indices(longest + 1, 1)
    planted = np.flatnonzero((ends - starts == 1) | (ends - starts == longest))
    potentials.r.fill_(-torch.inf)[planted, 9] = 0
    _, nodes = best_nodes(backend, potentials)
    assert nodes == [[starts[span], ends[span], 9] for span in planted]


@pytest.mark.parametrize("score", [-torch.inf, torch.nan])
def test_the_back_trace_ends_whatever_the_scores(backend, device, score):
    potentials = random_potentials([4], device)
    potentials.r.fill_(score)
    potentials.siblings.bias.fill_(score)
    _, nodes = best_nodes(backend, potentials)
    spans = [node[:2] for node in nodes]
    assert spans == [[0, 1], [0, 4], [1, 2], [1, 4], [2, 3], [2, 4], [3, 4]]


def test_an_empty_batch(backend, device):
    totals, nodes = best_nodes(backend, random_potentials([], device))
    assert (totals.shape, nodes) == ((0,), [])


def test_the_backward_pass_keeps_only_the_chart_and_the_inputs(backend, device):
    n, n_clusters = 20, 6
    potentials = random_potentials([n], device, n_clusters=n_clusters, hidden=250, banned=0.2)
    leaves = leaves_of(potentials)
    kept = []

    def keep(tensor):
        kept.append(tensor.numel())
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        total = backend.log_partition(potentials)
    chart = n * (n + 1) * (n + 2) // 6 * n_clusters
    assert sum(kept) == chart + sum(leaf.numel() for leaf in leaves)
    assert total.isfinite().all()
    assert all(gradient.isfinite().all() for gradient in torch.autograd.grad(total, leaves))


@needs_cuda
@pytest.mark.parametrize(("task", "n", "limit"), [("decode", 240, 2e9), ("train", 150, 1e9)])
def test_peak_memory_on_a_gpu(task, n, limit):
    fused = backends.backend("gpu.fused")
    potentials = random_potentials([n], "cuda", n_clusters=6, hidden=250)
    torch.cuda.reset_peak_memory_stats()
    held = torch.cuda.memory_allocated()
    if task == "decode":
        expected, _ = batched.best_nodes(potentials)
        totals, _ = fused.best_nodes(potentials)
        np.testing.assert_allclose(totals.cpu(), expected.cpu(), rtol=1e-5)
    else:
        leaves = leaves_of(potentials)
        for module in batched, fused:
            torch.autograd.grad(module.log_partition(potentials), leaves)
    assert torch.cuda.max_memory_allocated() - held < limit


def test_each_kernel_compiles_for_an_h100_once_for_all_batch_shapes(tmp_path):
    """The interpreter accepts code that the compiler refuses, and a process can use only one."""
    pytest.importorskip("triton")
    environment = {**os.environ, "TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    result = subprocess.run(
        [sys.executable, __file__], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == dict.fromkeys(KERNELS.split(), 1)


def count_sm90_binaries(n_clusters=6, hidden=250):
    """Run several batches with each launch turned into a compilation, which needs no device."""
    import triton
    from triton.backends.compiler import GPUTarget

    from spacy_rsmm.decoding.gpu import fused

    h100 = SimpleNamespace(
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
    )
    triton.runtime.driver.set_active(h100)
    run, binaries = triton.JITFunction.run, {}

    def compile_only(kernel, *args, **options):
        compiled = run(kernel, *args, **{**options, "warmup": True})
        assert compiled.asm["cubin"]
        binaries[id(compiled)] = compiled.name

    triton.JITFunction.run = compile_only
    index.SECTION_BYTES = index.STRIPE_BYTES = 50_000
    for lengths in [2], [1, 17, 5, 18, 2, 33]:
        potentials = random_potentials(lengths, n_clusters=n_clusters, hidden=hidden)
        r, unfinished = potentials.r.contiguous(), potentials.open.contiguous()
        potentials = potentials._replace(r=r, open=unfinished)
        fused.best_nodes(potentials)
        leaves = leaves_of(potentials)
        torch.autograd.grad(fused.log_partition(potentials).sum(), leaves)
    return Counter(binaries.values())


if __name__ == "__main__":
    print(json.dumps(count_sm90_binaries()))
