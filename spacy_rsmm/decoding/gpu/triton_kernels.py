"""The recurrence of `reference.py` in Triton. See `index.py` for cells, rows and stripes.

Fenceposts and offsets are 64-bit. Only the model's sizes are compile-time constants, so a new
batch shape compiles nothing. A choice is `(fencepost - i) * C + cluster`, the place of a candidate
in the cells of its span; the lowest choice wins a tie.
"""

from typing import TypeAlias

import triton
import triton.language as tl

Pointer: TypeAlias = tl.tensor
Value: TypeAlias = tl.tensor

# Tile sizes
ROWS = tl.constexpr(64)  # rows of ψ
UNITS = tl.constexpr(32)  # hidden units
SPANS = tl.constexpr(8)  # spans of one width
LINKS = tl.constexpr(16)  # candidates for the previous sibling
ENDINGS = tl.constexpr(256)  # candidates for the last child

IMPOSSIBLE = tl.constexpr(float("-inf"))
NO_CHOICE = tl.constexpr(2**30)

# For a kernel that is launched for each width. A section's `r` and `unfinished` start anywhere.
chart_kernel = triton.jit(
    do_not_specialize=["stripe_row", "n_spans", "width"],
    do_not_specialize_on_alignment=["r", "unfinished"],
)


@triton.jit
def _hidden(lefts: Pointer, middles: Pointer, rights: Pointer, units: Value) -> Value:
    return tl.load(lefts + units) + tl.load(middles + units) + tl.load(rights + units)


@triton.jit(do_not_specialize=["n_rows"])
def score_siblings(
    psi: Pointer,
    all_q: Pointer,
    all_d: Pointer,
    all_j: Pointer,
    left_terms: Pointer,
    middle_terms: Pointer,
    right_terms: Pointer,
    gain: Pointer,
    shift: Pointer,
    weight: Pointer,
    bias: Pointer,
    n_rows: Value,
    EPS: tl.constexpr,
    HIDDEN: tl.constexpr,
    PADDED_HIDDEN: tl.constexpr,
    PAIRS: tl.constexpr,
    PADDED_PAIRS: tl.constexpr,
) -> None:
    """Add, LayerNorm, ReLU and the output product for a tile of rows. The terms have mean 0."""
    rows = tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)[:, None]
    known = tl.minimum(rows, n_rows - 1)
    lefts = left_terms + tl.load(all_q + known) * PADDED_HIDDEN
    middles = middle_terms + tl.load(all_d + known) * PADDED_HIDDEN
    rights = right_terms + tl.load(all_j + known) * PADDED_HIDDEN

    squares = tl.zeros((ROWS, UNITS), tl.float32)
    for first in range(0, PADDED_HIDDEN, UNITS):
        hidden = _hidden(lefts, middles, rights, first + tl.arange(0, UNITS)[None, :])
        squares += hidden * hidden
    scale = tl.rsqrt(tl.sum(squares, 1) / HIDDEN + EPS)[:, None]

    pairs = tl.arange(0, PADDED_PAIRS)[None, :]
    scores = tl.zeros((ROWS, PADDED_PAIRS), tl.float32)
    # One stage: neighbouring rows share terms, and pipelined copies would bypass the L1 cache.
    for first in tl.range(0, PADDED_HIDDEN, UNITS, num_stages=1):
        units = first + tl.arange(0, UNITS)
        hidden = _hidden(lefts, middles, rights, units[None, :]) * scale
        hidden = hidden * tl.load(gain + units[None, :]) + tl.load(shift + units[None, :])
        weights = tl.load(weight + units[:, None] * PADDED_PAIRS + pairs)
        scores = tl.dot(tl.maximum(hidden, 0.0), weights, scores, input_precision="tf32x3")
    scores += tl.load(bias + pairs)
    tl.store(psi + rows * PAIRS + pairs, scores, (rows < n_rows) & (pairs < PAIRS))


@triton.jit
def cell(first_cell: Pointer, i: Value, d: Value, j: Value) -> Value:
    return tl.load(first_cell + j) + (j - i) * (j - i - 1) // 2 + (d - i)


@triton.jit
def first_pair(
    before: Pointer,
    first_row: Pointer,
    stripe_row: Value,
    i: Value,
    d: Value,
    j: Value,
    C: tl.constexpr,
) -> Value:
    """Where ψ(i, d, j) starts in the stripe's table. The rows of the later q follow it."""
    position = tl.load(before + d)
    return (tl.load(first_row + j) - stripe_row + position * (position + 1) // 2 - (d - i)) * C * C


@triton.jit
def tile_of_spans(
    ends: Pointer, n_spans: Value, width: Value, C: tl.constexpr, PADDED_C: tl.constexpr
) -> tuple[Value, Value, Value, Value]:
    """This program's starts and ends, (span, 1); the clusters, (1, c); and what is not padding."""
    slots = tl.program_id(0) * SPANS + tl.arange(0, SPANS)[:, None]
    j = tl.load(ends + tl.minimum(slots, n_spans - 1))
    c = tl.arange(0, PADDED_C)[None, :]
    return j - width, j, c, (slots < n_spans) & (c < C)


@triton.jit
def link_candidates(
    runs: Pointer,
    pairs: Pointer,
    open_cost: Value,
    k: Value,
    c: Value,
    left_width: Value,
    C: tl.constexpr,
) -> Value:
    """A run before d, plus its ψ with the child after d: (span, k, c). k is (q - i) * C + b."""
    known = k < left_width * C
    run = tl.load(runs + k, known, IMPOSSIBLE) + tl.where(k >= C, open_cost, 0.0)
    places = (pairs + c)[:, None, :] + k[:, :, None] * C
    return run[:, :, None] + tl.load(places, known[:, :, None] & (c < C)[:, None, :], 0.0)


@triton.jit
def load_under(under: Pointer, c: Value, C: tl.constexpr) -> Value:
    """(1, parent, child)"""
    parent, child = c[:, :, None], c[:, None, :]
    return tl.load(under + parent * C + child, (parent < C) & (child < C), IMPOSSIBLE)


@triton.jit
def _first_best(values: Value, choices: Value, AXIS: tl.constexpr) -> tuple[Value, Value]:
    best = tl.max(values, AXIS)
    return best, tl.min(tl.where(values == tl.expand_dims(best, AXIS), choices, NO_CHOICE), AXIS)


@chart_kernel
def fill_width(
    chart: Pointer,
    choices: Pointer,
    psi: Pointer,
    r: Pointer,
    unfinished: Pointer,
    under: Pointer,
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
    """Compute `seq[i, d, j]` for a tile of spans of one width, and one value of d - i.

    The programs of a span meet in `seq[i, i, j]` by an atomic max, which no order can change.
    """
    left_width = width - 1 - tl.program_id(1)  # the longest loops start first
    i, j, c, live = tile_of_spans(ends, n_spans, width, C, PADDED_C)
    d = i + left_width
    spans = tl.load(first_span + i) - 1  # plus a width, the span that starts at i
    pairs = psi + first_pair(before, first_row, stripe_row, i, d, j, C)
    runs = chart + cell(first_cell, i, i, d) * C
    open_cost = tl.load(unfinished + spans + left_width)

    links = tl.full((SPANS, LINKS, PADDED_C), IMPOSSIBLE, tl.float32)
    previous = tl.zeros((SPANS, LINKS, PADDED_C), tl.int32)
    for first in range(0, left_width * C, LINKS):
        k = first + tl.arange(0, LINKS)[None, :]
        candidates = link_candidates(runs, pairs, open_cost, k, c, left_width, C)
        better = candidates > links
        links = tl.where(better, candidates, links)
        previous = tl.where(better, k[:, :, None], previous)
    link, choice = _first_best(links, previous, 1)  # (span, c)

    seq = link + tl.load(chart + cell(first_cell, d, d, j) * C + c, live, IMPOSSIBLE)
    node = cell(first_cell, i, i, j) * C + c
    tl.store(chart + node + left_width * C, seq, live)
    tl.store(choices + node + left_width * C, choice, live)

    ending = tl.max(seq[:, None, :] + load_under(under, c, C), 2)
    own = tl.load(r + (spans + width) * C + c, live, IMPOSSIBLE)
    tl.atomic_max(chart + node, own + ending, live, sem="relaxed")


@triton.jit
def _last_child(cells: Pointer, under_parent: Pointer, width: Value, C: tl.constexpr) -> Value:
    """The choice that gave a finished node its score, from the cells of its span."""
    endings = tl.full((ENDINGS,), IMPOSSIBLE, tl.float32)
    chosen = tl.full((ENDINGS,), C, tl.int32)
    for first in range(C, width * C, ENDINGS):
        k = first + tl.arange(0, ENDINGS)
        candidates = tl.load(cells + k, k < width * C, IMPOSSIBLE) + tl.load(under_parent + k % C)
        better = candidates > endings
        endings = tl.where(better, candidates, endings)
        chosen = tl.where(better, k, chosen)
    return _first_best(endings, chosen, 0)[1]


@triton.jit
def _put(node: Pointer, start: Value, end: Value, cluster: Value) -> None:
    tl.store(node, start)
    tl.store(node + 1, end)
    tl.store(node + 2, cluster)


@triton.jit
def trace_back(
    totals: Pointer,
    nodes: Pointer,
    chart: Pointer,
    choices: Pointer,
    under: Pointer,
    firsts: Pointer,
    first_cell: Pointer,
    C: tl.constexpr,
    PADDED_C: tl.constexpr,
) -> None:
    """Write one sentence's total and its nodes, which are also the queue of nodes to expand.

    A sentence has two rows of `nodes` for each of its fenceposts, and leaves the last unused.
    """
    sentence = tl.program_id(0)
    start = tl.load(firsts + sentence)
    end = tl.load(firsts + sentence + 1) - 1
    clusters = tl.arange(0, PADDED_C)
    root = cell(first_cell, start, start, end) * C
    scores = tl.load(chart + root + clusters, clusters < C, IMPOSSIBLE)
    total, cluster = _first_best(scores, clusters, 0)
    tl.store(totals + sentence, total)

    head = 2 * start
    _put(nodes + 3 * head, start, end, cluster % C)  # in range even if the scores are NaN
    tail = head + 1
    while head < tail:
        tl.debug_barrier()  # one thread writes the queue, and all of them read it
        i = tl.load(nodes + 3 * head)
        j = tl.load(nodes + 3 * head + 1)
        parent = tl.load(nodes + 3 * head + 2)
        head += 1
        if j - i > 1:
            cells = chart + cell(first_cell, i, i, j) * C
            choice = _last_child(cells, under + parent * C, (j - i).to(tl.int32), C)
            while j > i:  # the children, from right to left
                d = i + choice // C
                _put(nodes + 3 * tail, d, j, choice % C)
                tail += 1
                choice = tl.load(choices + cell(first_cell, i, i, j) * C + choice, d > i, 0)
                j = d
