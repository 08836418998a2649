"""Where the torch and Triton backends keep a packed batch, and how they bound its memory.

Both fill the chart one span width at a time. Two tables are ordered by the end j of their entries:

- The chart has a *cell* for each `seq[i, d, j]`. The cells of a span are adjacent, in order of d.
- ψ has a *row* for each `(q, d, j)`. The rows of a right sibling are adjacent, in order of q.

So each ⊕ of the recurrence reads consecutive memory, and an index takes only a few numbers for
each fencepost. A batch is cut into *sections* of whole sentences, each with a chart of its own. A
span reads only the rows that share its end, so a section is filled from left to right in *stripes*
of ends, and ψ is held for one stripe at a time.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from ...devices import upload
from ...scores import Ints, first_fenceposts, first_spans
from ..potentials import Potentials

Counts = TypeVar("Counts", Ints, Tensor)

# A single sentence may exceed the first budget, and a single fencepost the second.
SECTION_BYTES = 2**29
STRIPE_BYTES = 2**29
STEP_SIZE = 2**23  # the numbers in the largest temporary of a step in torch

_ENTRY_BYTES = 8  # a score and a back-pointer
_ROW_INDEX_BYTES = 48  # the fenceposts of a row, and the temporaries that find them


class Stripe(NamedTuple):
    """Consecutive fenceposts, as the ends of spans and of sibling pairs."""

    fenceposts: range
    rows: range
    ends: Tensor  # those with the most words before them come first
    n_spans: list[int]  # the spans of width w end at `ends[: n_spans[w]]`
    favoured: Tensor  # indices into the stripe's flattened ψ

    @property
    def widths(self) -> range:
        """The widths of the spans that have children."""
        return range(2, len(self.n_spans))


class ChartIndex:
    """The indices of one section, on its device."""

    def __init__(self, potentials: Potentials) -> None:
        self.device = potentials.r.device
        self.n_clusters = len(potentials.under)
        lengths = potentials.lengths
        firsts = first_fenceposts(lengths)
        before = np.arange(firsts[-1]) - np.repeat(firsts[:-1], lengths + 1)
        after = np.repeat(lengths, lengths + 1) - before
        first_cell = _offsets(_triangle(before + 1))
        first_row = _offsets(_triangle(before))

        self.n_cells = int(first_cell[-1])
        self.firsts = self._tensor(firsts)  # (sentence + 1,)
        self.before = self._tensor(before)  # (fencepost,): the words before it in its sentence
        self.first_span = self._tensor(_offsets(after))  # by start
        self.first_cell = self._tensor(first_cell)  # by end
        self.first_row = self._tensor(first_row)  # by end
        self.word_starts = self._tensor(np.flatnonzero(after))
        self.longest = int(lengths.max())

        favoured = self._favoured(potentials.favoured, before, first_row)
        row_bytes = 4 * self.n_clusters**2 + _ROW_INDEX_BYTES
        self.stripes = [
            self._stripe(fenceposts, before, first_row, favoured)
            for fenceposts in _runs(first_row * row_bytes, STRIPE_BYTES)
            if first_row[fenceposts.start] < first_row[fenceposts.stop]  # or only words end there
        ]

    def span(self, i: Tensor, j: Tensor) -> Tensor:
        return self.first_span[i] + (j - i - 1)

    def cell(self, i: Tensor, d: Tensor, j: Tensor) -> Tensor:
        return self.first_cell[j] + _triangle(j - i) + (d - i)

    def row(self, q: Tensor, d: Tensor, j: Tensor) -> Tensor:
        return self.first_row[j] + _triangle(self.before[d]) + self.before[q]

    def words(self) -> tuple[Tensor, Tensor]:
        """The cell and the span of each word."""
        i = self.word_starts
        return self.cell(i, i, i + 1), self.span(i, i + 1)

    def roots(self) -> tuple[Tensor, Tensor]:
        """The start and the end of each sentence."""
        return self.firsts[:-1], self.firsts[1:] - 1

    def new_chart(self, r: Tensor) -> Tensor:
        """A chart with the words' scores, and −∞ elsewhere: (cell, cluster)."""
        chart = r.new_full((self.n_cells, self.n_clusters), -torch.inf)
        cells, spans = self.words()
        chart[cells] = r[spans]
        return chart

    def triples(self, stripe: Stripe) -> tuple[Tensor, Tensor, Tensor]:
        """The fenceposts q, d and j of each row of a stripe."""
        first, last = stripe.fenceposts.start, stripe.fenceposts.stop
        n_rows = self.first_row[first : last + 1].diff()
        j = first + torch.repeat_interleave(n_rows, output_size=len(stripe.rows))
        place = torch.arange(stripe.rows.start, stripe.rows.stop, device=self.device)
        place -= self.first_row[j]
        d, q = torch.tril_indices(self.longest, self.longest, -1, device=self.device)
        origin = j - self.before[j]
        return q[place].add_(origin), d[place].add_(origin), j

    def slabs(self, stripe: Stripe, row_size: int) -> Iterator[tuple[slice, list[Tensor]]]:
        """Cut a stripe's rows so that each cut fits a step; gives their fenceposts too."""
        triples, n_rows = self.triples(stripe), max(1, STEP_SIZE // row_size)
        for first in range(0, len(stripe.rows), n_rows):
            rows = slice(first, first + n_rows)
            yield rows, [fenceposts[rows] for fenceposts in triples]

    def _favoured(self, favoured: Ints, before: Ints, first_row: Ints) -> Ints:
        """The favoured pairs, as indices into the whole section's flattened ψ."""
        d = np.flatnonzero(favoured[:, 2] >= 0)
        q, j, pair = favoured[d].T
        rows = first_row[j] + _triangle(before[d]) + before[q]
        is_triple = (j - before[j] <= q) & (q < d) & (d < j)
        return (rows * self.n_clusters**2 + pair)[is_triple]

    def _stripe(self, fenceposts: range, before: Ints, first_row: Ints, favoured: Ints) -> Stripe:
        first, last = fenceposts.start, fenceposts.stop
        ends = first + np.argsort(-before[first:last].astype(np.int16), kind="stable")
        n_spans = np.bincount(before[first:last])[::-1].cumsum()[::-1]
        low, high = first_row[[first, last]] * self.n_clusters**2
        return Stripe(
            fenceposts,
            range(first_row[first], first_row[last]),
            self._tensor(ends),
            n_spans.tolist(),
            self._tensor(favoured[(low <= favoured) & (favoured < high)] - low),
        )

    def _tensor(self, array: Ints) -> Tensor:
        return upload(array, self.device)


def sections(potentials: Potentials) -> Iterator[tuple[int, Potentials]]:
    """Cut a batch by the sum of n³. Gives each section's first fencepost, and the section."""
    n = potentials.lengths
    fenceposts, spans = first_fenceposts(n), first_spans(n)
    chart_bytes = n * (n + 1) * (n + 2) // 6 * len(potentials.under) * _ENTRY_BYTES
    for run in _runs(_offsets(chart_bytes), SECTION_BYTES):
        start, end = fenceposts[[run.start, run.stop]]
        own_spans = slice(spans[run.start], spans[run.stop])
        section = potentials._replace(
            lengths=n[run.start : run.stop],
            r=potentials.r[own_spans],
            open=potentials.open[own_spans],
            siblings=potentials.siblings._replace(terms=potentials.siblings.terms[:, start:end]),
            favoured=potentials.favoured[start:end] - [start, start, 0],
        )
        yield int(start), section


@torch.no_grad()
def decode_sections(
    potentials: Potentials, decode: Callable[[Potentials], tuple[Tensor, Tensor]]
) -> tuple[Tensor, Tensor]:
    """Join the totals and the nodes that `decode` finds for each section."""
    totals, nodes = [potentials.r.new_empty(0)], [potentials.r.new_empty(0, 3, dtype=torch.int64)]
    for start, section in sections(potentials):
        own_totals, own_nodes = decode(section)
        own_nodes[:, :2] += start
        totals.append(own_totals)
        nodes.append(own_nodes)
    return torch.cat(totals), torch.cat(nodes)


def _triangle(n: Counts) -> Counts:
    """0 + 1 + ... + (n - 1)."""
    return n * (n - 1) // 2


def _offsets(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes)])


def _runs(offsets: Ints, budget: int) -> Iterator[range]:
    """Group consecutive items, given by their offsets, into runs whose size is within budget."""
    first = 0
    while first < len(offsets) - 1:
        fitting = int(np.searchsorted(offsets, offsets[first] + budget, side="right")) - 1
        last = max(fitting, first + 1)
        yield range(first, last)
        first = last
