"""The log partition function and its gradients, by the passes of either backend.

Autograd never sees the whole recurrence, which would keep O(n⁴C²) numbers. The backward pass keeps
only the chart: it takes the stripes in reverse, and computes the ψ of each again.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from ...scores import Factors
from ..potentials import Potentials
from .index import ChartIndex, Stripe, sections


class Gradients(NamedTuple):
    """The tables that a stripe adds its gradients to. Each is contiguous."""

    chart: Tensor
    r: Tensor
    open: Tensor
    psi: Tensor | None  # of that stripe alone, if the sibling scores learn


class Passes(NamedTuple):
    inside: Callable[[Potentials, ChartIndex], Tensor]  # gives the chart of log sums
    outside: Callable[[Potentials, ChartIndex, Stripe, Tensor, Gradients], None]


def log_partition_by(passes: Passes, potentials: Potentials) -> Tensor:
    """The log-sum-exp over each sentence's trees, differentiable in `r`, `open` and `siblings`."""
    totals = [
        _LogPartition.apply(passes, section, section.r, section.open, *section.siblings)
        for _, section in sections(potentials)
    ]
    return torch.cat(totals) if totals else potentials.r.new_zeros(0)


def log_sum_exp(values: Tensor, axis: int) -> tuple[Tensor, None]:
    """Like `torch.logsumexp`, but the gradient is 0, not NaN, where all the values are −∞."""
    top = values.detach().amax(axis, keepdim=True)
    total = (values - top.nan_to_num()).exp_().sum(axis)  # either 0 or at least 1
    return total.clamp_min(0.5).log() + top.squeeze(axis), None


class _LogPartition(torch.autograd.Function):
    """The log partition function of one section, whose tensors are repeated for autograd."""

    @staticmethod
    def forward(ctx: Any, passes: Passes, potentials: Potentials, *tensors: Tensor) -> Tensor:
        index = ChartIndex(potentials)
        chart = passes.inside(potentials, index)
        ctx.passes, ctx.potentials, ctx.index = passes, potentials, index
        ctx.save_for_backward(chart, *tensors)
        i, j = index.roots()
        return log_sum_exp(chart[index.cell(i, i, j)], 1)[0]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_totals: Tensor) -> tuple[Tensor | None, ...]:
        chart, r, open_, *tensors = (tensor.detach() for tensor in ctx.saved_tensors)
        siblings, index = Factors(*tensors), ctx.index
        potentials = ctx.potentials._replace(r=r, open=open_, siblings=siblings)
        d_chart, d_r, d_open = (it.new_zeros(it.shape) for it in (chart, r, open_))
        d_siblings = siblings.map(torch.zeros_like) if any(ctx.needs_input_grad[4:]) else None

        i, j = index.roots()
        roots = index.cell(i, i, j)
        with torch.enable_grad():
            root_values = chart[roots].requires_grad_()
            totals, _ = log_sum_exp(root_values, 1)
        (d_chart[roots],) = torch.autograd.grad(totals, root_values, d_totals)

        for stripe in reversed(index.stripes):
            d_psi = r.new_zeros(len(stripe.rows), index.n_clusters**2) if d_siblings else None
            gradients = Gradients(d_chart, d_r, d_open, d_psi)
            ctx.passes.outside(potentials, index, stripe, chart, gradients)
            if d_siblings and d_psi is not None:
                _add_sibling_gradients(siblings, index, stripe, d_psi, d_siblings)
            del d_psi, gradients  # before the next stripe's are allocated

        cells, spans = index.words()
        d_r[spans] = d_chart[cells]
        d_runs = d_open if ctx.needs_input_grad[3] else None
        return None, None, d_r, d_runs, *(d_siblings or [None] * 5)


def _add_sibling_gradients(
    siblings: Factors, index: ChartIndex, stripe: Stripe, d_psi: Tensor, d_siblings: Factors
) -> None:
    """Take the gradient of a stripe's ψ back to the factors."""
    leaves = siblings.map(lambda tensor: tensor.detach().requires_grad_())
    for rows, triples in index.slabs(stripe, max(siblings.weight.shape)):
        with torch.enable_grad():
            values = leaves(*triples)
        gradients = torch.autograd.grad(values, leaves, d_psi[rows])
        for total, gradient in zip(d_siblings, gradients, strict=True):
            total += gradient
