"""The chart on an NVIDIA GPU: launches the kernels of `triton_kernels.py` and `triton_sums.py`."""

from typing import Any

import torch
import triton
from torch import Tensor
from torch.nn import functional

from ...scores import LAYER_NORM_EPS, Factors
from ..potentials import Potentials
from . import triton_kernels as kernels
from . import triton_sums as sums
from .index import ChartIndex, Stripe, decode_sections
from .partition import Gradients, Passes, log_partition_by

_SMALLEST_DOT = 16  # Triton multiplies no narrower matrices
_OPTIONS = {"enable_fp_fusion": True}  # Triton's default differs between versions, with a warning


def best_nodes(potentials: Potentials) -> tuple[Tensor, Tensor]:
    """The best total of each sentence, and the start, end and cluster of the best trees' nodes."""
    with torch.cuda.device_of(potentials.r):  # Triton launches on the current device
        return decode_sections(potentials, _decode)


def log_partition(potentials: Potentials) -> Tensor:
    with torch.cuda.device_of(potentials.r):  # and autograd chooses it for the backward pass
        return log_partition_by(Passes(_inside, _outside), potentials)


def _tables(potentials: Potentials) -> tuple[Tensor, Tensor, Tensor]:
    return potentials.r.contiguous(), potentials.open.contiguous(), potentials.under.contiguous()


def _indices(index: ChartIndex, stripe: Stripe) -> tuple[Tensor | int, ...]:
    tables = index.before, index.first_span, index.first_cell, index.first_row
    return *tables, stripe.ends, stripe.rows.start


def _constants(index: ChartIndex) -> dict[str, Any]:
    return {"C": index.n_clusters, "PADDED_C": triton.next_power_of_2(index.n_clusters), **_OPTIONS}


def _grid(stripe: Stripe, width: int) -> tuple[int, int]:
    """A program for each tile of spans, and each place where their last child may start."""
    return triton.cdiv(stripe.n_spans[width], kernels.SPANS.value), width - 1


def _inside(potentials: Potentials, index: ChartIndex) -> Tensor:
    (r, unfinished, under), constants = _tables(potentials), _constants(index)
    chart = index.new_chart(r)
    for stripe in index.stripes:
        of_runs = chart, _psi(potentials, index, stripe), unfinished, *_indices(index, stripe)
        of_nodes = chart, r, under, index.first_span, index.first_cell, stripe.ends
        for width in stripe.widths:
            grid, n_spans = _grid(stripe, width), stripe.n_spans[width]
            sums.sum_runs[grid](*of_runs, n_spans, width, **constants)
            sums.sum_nodes[grid[:1]](*of_nodes, n_spans, width, **constants)
        del of_runs  # before the next stripe's ψ is allocated
    return chart


def _outside(
    potentials: Potentials, index: ChartIndex, stripe: Stripe, chart: Tensor, gradients: Gradients
) -> None:
    psi, constants = _psi(potentials, index, stripe), _constants(index)
    tables = chart, psi, *_tables(potentials), *gradients, *_indices(index, stripe)
    for width in reversed(stripe.widths):
        sums.differentiate[_grid(stripe, width)](*tables, stripe.n_spans[width], width, **constants)


def _decode(potentials: Potentials) -> tuple[Tensor, Tensor]:
    index = ChartIndex(potentials)
    (r, unfinished, under), constants = _tables(potentials), _constants(index)
    chart = index.new_chart(r)
    choices = torch.empty_like(chart, dtype=torch.int32)

    for stripe in index.stripes:
        psi = _psi(potentials, index, stripe)
        tables = chart, choices, psi, r, unfinished, under, *_indices(index, stripe)
        for width in stripe.widths:
            grid, n_spans = _grid(stripe, width), stripe.n_spans[width]
            kernels.fill_width[grid](*tables, n_spans, width, **constants)
        del psi, tables  # before the next stripe's are allocated

    n_sentences = len(potentials.lengths)
    totals = r.new_empty(n_sentences)
    nodes = index.before.new_zeros(2 * len(index.before), 3)
    kernels.trace_back[n_sentences,](
        totals, nodes, chart, choices, under, index.firsts, index.first_cell, **constants
    )
    return totals, nodes


def _centred_and_padded(siblings: Factors) -> Factors:
    """Centre the terms, so that their sums have mean 0, and pad to whole tiles with zeros.

    The weight comes back transposed, as (hidden, pair).
    """
    terms, gain, shift, weight, bias = siblings
    n_pairs, n_hidden = weight.shape
    hidden = (0, -n_hidden % kernels.UNITS.value)
    pairs = (0, max(triton.next_power_of_2(n_pairs), _SMALLEST_DOT) - n_pairs)
    return Factors(
        functional.pad(terms - terms.mean(2, keepdim=True), hidden),
        functional.pad(gain, hidden),
        functional.pad(shift, hidden),
        functional.pad(weight.T, pairs + hidden),
        functional.pad(bias, pairs),
    ).map(Tensor.contiguous)


def _psi(potentials: Potentials, index: ChartIndex, stripe: Stripe) -> Tensor:
    """The sibling scores of a stripe: (row, pair)."""
    siblings = _centred_and_padded(potentials.siblings)
    n_rows, n_pairs = len(stripe.rows), index.n_clusters**2
    psi = siblings.terms.new_empty(n_rows, n_pairs)
    kernels.score_siblings[triton.cdiv(n_rows, kernels.ROWS.value),](
        psi,
        *index.triples(stripe),
        *siblings.terms,
        *siblings[1:],
        n_rows,
        EPS=LAYER_NORM_EPS,
        HIDDEN=len(potentials.siblings.gain),
        PADDED_HIDDEN=len(siblings.gain),
        PAIRS=n_pairs,
        PADDED_PAIRS=len(siblings.bias),
        **_OPTIONS,
    )
    psi.view(-1)[stripe.favoured] -= potentials.discount
    return psi
