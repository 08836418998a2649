"""The recurrence with log-sum-exp in place of max, and its gradients, in Triton.

The tiles and tables are those of `triton_kernels.py`. `d_x` is the gradient of `x`.
"""

import triton
import triton.language as tl

from .triton_kernels import (
    IMPOSSIBLE,
    LINKS,
    SPANS,
    Pointer,
    Value,
    cell,
    chart_kernel,
    first_pair,
    link_candidates,
    load_under,
    tile_of_spans,
)


@triton.jit
def _ratio(part: Value, whole: Value) -> Value:
    """Of two log sums, the first as a share of the second. It is 0 if both are −∞."""
    return tl.exp(part - tl.where(whole == IMPOSSIBLE, 0.0, whole))


@triton.jit
def _add_terms(top: Value, total: Value, terms: Value) -> tuple[Value, Value]:
    """Add (span, term, c) to a running sum, which is `total` times the exponential of `top`."""
    higher = tl.maximum(top, tl.max(terms, 1))
    return higher, total * _ratio(top, higher) + tl.sum(_ratio(terms, higher[:, None, :]), 1)


@triton.jit
def _log_sum(top: Value, total: Value) -> Value:
    return top + tl.log(tl.maximum(total, 0.5))  # the total is either 0 or at least 1


@chart_kernel
def sum_runs(
    chart: Pointer,
    psi: Pointer,
    unfinished: Pointer,
    before: Pointer,
    first_span: Pointer,
    first_cell: Pointer,
    first_row: Pointer,
    ends: Pointer,
    stripe_row: Value,
    n_spans: Value,
    width: Value,
    C: tl.constexpr,
    PADDED_C: tl.constexpr,
) -> None:
    """Compute `seq[i, d, j]` for a tile of spans of one width, and one value of d - i."""
    left_width = width - 1 - tl.program_id(1)
    i, j, c, live = tile_of_spans(ends, n_spans, width, C, PADDED_C)
    d = i + left_width
    pairs = psi + first_pair(before, first_row, stripe_row, i, d, j, C)
    runs = chart + cell(first_cell, i, i, d) * C
    open_cost = tl.load(unfinished + tl.load(first_span + i) + left_width - 1)

    top = tl.full((SPANS, PADDED_C), IMPOSSIBLE, tl.float32)
    total = tl.zeros((SPANS, PADDED_C), tl.float32)
    for first in range(0, left_width * C, LINKS):
        k = first + tl.arange(0, LINKS)[None, :]
        terms = link_candidates(runs, pairs, open_cost, k, c, left_width, C)
        top, total = _add_terms(top, total, terms)
    last = tl.load(chart + cell(first_cell, d, d, j) * C + c, live, IMPOSSIBLE)
    tl.store(chart + cell(first_cell, i, d, j) * C + c, _log_sum(top, total) + last, live)


@chart_kernel
def sum_nodes(
    chart: Pointer,
    r: Pointer,
    under: Pointer,
    first_span: Pointer,
    first_cell: Pointer,
    ends: Pointer,
    n_spans: Value,
    width: Value,
    C: tl.constexpr,
    PADDED_C: tl.constexpr,
) -> None:
    """Compute `seq[i, i, j]` for a tile of spans whose runs are summed."""
    i, j, c, live = tile_of_spans(ends, n_spans, width, C, PADDED_C)
    cells = chart + cell(first_cell, i, i, j) * C
    top = tl.full((SPANS, PADDED_C), IMPOSSIBLE, tl.float32)
    total = tl.zeros((SPANS, PADDED_C), tl.float32)
    for first in range(C, width * C, LINKS):
        k = first + tl.arange(0, LINKS)[None, :]  # (d - i) * C + b
        seq = tl.load(cells + k, k < width * C, IMPOSSIBLE)
        parent = c[:, None, :]
        allowed = tl.load(under + parent * C + k[:, :, None] % C, parent < C, IMPOSSIBLE)
        top, total = _add_terms(top, total, seq[:, :, None] + allowed)
    own = tl.load(r + (tl.load(first_span + i) + width - 1) * C + c, live, IMPOSSIBLE)
    tl.store(cells + c, own + _log_sum(top, total), live)


@chart_kernel
def differentiate(
    chart: Pointer,
    psi: Pointer,
    r: Pointer,
    unfinished: Pointer,
    under: Pointer,
    d_chart: Pointer,
    d_r: Pointer,
    d_unfinished: Pointer,
    d_psi: Pointer | None,
    before: Pointer,
    first_span: Pointer,
    first_cell: Pointer,
    first_row: Pointer,
    ends: Pointer,
    stripe_row: Value,
    n_spans: Value,
    width: Value,
    C: tl.constexpr,
    PADDED_C: tl.constexpr,
) -> None:
    """Go back through both sums, for a tile of spans of one width and one value of d - i.

    The wider spans are done, so the gradients of these spans' cells are whole. Only narrower cells
    are added to.
    """
    left_width = width - 1 - tl.program_id(1)
    i, j, c, live = tile_of_spans(ends, n_spans, width, C, PADDED_C)
    is_span = tl.max(live.to(tl.int32), 1)[:, None] > 0
    d = i + left_width
    spans = tl.load(first_span + i) - 1
    node, own = cell(first_cell, i, i, j) * C + c, (spans + width) * C + c
    seq = tl.load(chart + node + left_width * C, live, IMPOSSIBLE)
    d_node = tl.load(d_chart + node, live, 0.0)
    if left_width == 1:
        tl.store(d_r + own, d_node, live)

    endings = tl.load(r + own, live, IMPOSSIBLE)[:, :, None] + seq[:, None, :]
    whole = tl.load(chart + node, live, IMPOSSIBLE)[:, :, None]
    shares = _ratio(endings + load_under(under, c, C), whole)  # (span, parent, child)
    d_seq = tl.load(d_chart + node + left_width * C, live, 0.0)
    d_seq += tl.sum(d_node[:, :, None] * shares, 1)
    last_cell = cell(first_cell, d, d, j) * C + c
    tl.atomic_add(d_chart + last_cell, d_seq, live, sem="relaxed")

    last = tl.load(chart + last_cell, live, IMPOSSIBLE)[:, None, :]
    pairs = first_pair(before, first_row, stripe_row, i, d, j, C)
    runs = cell(first_cell, i, i, d) * C
    open_cost = tl.load(unfinished + spans + left_width)
    d_open = tl.zeros((SPANS, LINKS), tl.float32)
    for first in range(0, left_width * C, LINKS):
        k = first + tl.arange(0, LINKS)[None, :]
        known = (k < left_width * C) & is_span
        terms = link_candidates(chart + runs, psi + pairs, open_cost, k, c, left_width, C)
        d_terms = d_seq[:, None, :] * _ratio(terms + last, seq[:, None, :])
        if d_psi is not None:
            places = (pairs + k * C)[:, :, None] + c[:, None, :]
            tl.atomic_add(
                d_psi + places, d_terms, known[:, :, None] & live[:, None, :], sem="relaxed"
            )
        d_run = tl.sum(d_terms, 2)
        tl.atomic_add(d_chart + runs + k, d_run, known, sem="relaxed")
        d_open += tl.where(k >= C, d_run, 0.0)
    d_cost = tl.sum(d_open, 1)[:, None]
    tl.atomic_add(d_unfinished + spans + left_width, d_cost, is_span, sem="relaxed")
