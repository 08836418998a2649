"""The recurrence of `reference.py` in batched torch, on any device. See `index.py` for indices."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from ..potentials import Potentials
from .index import STEP_SIZE, ChartIndex, Stripe, decode_sections
from .partition import Gradients, Passes, log_partition_by, log_sum_exp

# Reduces an axis to its values and, if it chooses among the candidates, to its choices.
Reduction = Callable[[Tensor, int], tuple[Tensor, Tensor | None]]


def best_nodes(potentials: Potentials) -> tuple[Tensor, Tensor]:
    """The best total of each sentence, and the start, end and cluster of the best trees' nodes."""
    return decode_sections(potentials, _decode)


def log_partition(potentials: Potentials) -> Tensor:
    return log_partition_by(Passes(partial(_fill, reduce=log_sum_exp), _outside), potentials)


class _Operands(NamedTuple):
    """What some spans (i, j) of one width read. The axes d and q count from i + 1 and from i."""

    runs: Tensor  # (span, d, q, b): seq[i, q, d]
    psi: Tensor  # (span, d, q, pair): ψ(q, d, j)
    last: Tensor  # (span, d, c): seq[d, d, j]
    r: Tensor  # (span, c)
    open: Tensor  # (span, d, 1): open[i, d]


class _Step:
    """Fills the cells of some spans of one width."""

    def __init__(
        self, potentials: Potentials, index: ChartIndex, stripe: Stripe, ends: Tensor, width: int
    ) -> None:
        offsets = torch.arange(width, device=index.device)
        j = ends[:, None]
        i = j - width
        d = i + offsets[1:]
        # The triangle q < d is padded to a square with copies of its edge, which then score −∞.
        q = torch.minimum(offsets[:-1], offsets[:-1, None])
        self.is_run, self.in_triangle = q > 0, q == offsets[:-1]
        self.under = potentials.under
        self.cells = index.cell(i, i, j) + offsets
        self.indices = _Operands(
            runs=index.cell(i, i, d)[..., None] + q,
            psi=(index.row(i, d, j) - stripe.rows.start)[..., None] + q,
            last=index.cell(d, d, j),
            r=index.span(i, j)[:, 0],
            open=index.span(i, d),
        )

    def read(self, chart: Tensor, psi: Tensor, potentials: Potentials) -> _Operands:
        tables = chart, psi, chart, potentials.r, potentials.open[:, None]
        return _Operands(*map(torch.embedding, tables, self.indices))

    def backward(self, operands: _Operands, d_cells: Tensor, d_tables: list[Tensor | None]) -> None:
        """Add each operand's gradient to that of the table that it was read from, if wanted."""
        wanted = [
            (operand.requires_grad_(), at, d_table)
            for operand, at, d_table in zip(operands, self.indices, d_tables, strict=True)
            if d_table is not None
        ]
        with torch.enable_grad():
            values, _ = self(operands, log_sum_exp)
        gradients = torch.autograd.grad(values, [operand for operand, _, _ in wanted], d_cells)
        for (_, at, d_table), gradient in zip(wanted, gradients, strict=True):
            d_table.index_add_(0, at.flatten(), gradient.flatten(0, -2))

    def __call__(self, operands: _Operands, reduce: Reduction) -> tuple[Tensor, Tensor | None]:
        """The values of the cells, and the choices behind them: (span, width, c) each."""
        runs, psi, last, r, open_ = operands
        open_ = open_.where(self.is_run, 0.0).where(self.in_triangle, -torch.inf)  # (span, d, q)
        runs = (runs + open_[..., None]).flatten(2)  # (span, d, q * b)
        link, previous = reduce(runs[..., None] + psi.view(*runs.shape, -1), 2)  # (span, d, c)
        seq = link + last
        endings = (seq[..., None] + self.under.T).flatten(1, 2)  # (span, d * b, c)
        ending, last_child = reduce(endings, 1)
        values = torch.cat([(r + ending)[:, None], seq], 1)
        if previous is None or last_child is None:
            return values, None
        return values, torch.cat([last_child[:, None], previous], 1)


def _steps(
    potentials: Potentials, index: ChartIndex, stripe: Stripe, *, reverse: bool = False
) -> Iterator[_Step]:
    for width in reversed(stripe.widths) if reverse else stripe.widths:
        n_spans = max(1, STEP_SIZE // (width * index.n_clusters) ** 2)
        for ends in stripe.ends[: stripe.n_spans[width]].split(n_spans):
            yield _Step(potentials, index, stripe, ends, width)


def _psi(potentials: Potentials, index: ChartIndex, stripe: Stripe) -> Tensor:
    """The sibling scores of a stripe: (row, pair)."""
    psi = potentials.r.new_empty(len(stripe.rows), index.n_clusters**2)
    for rows, triples in index.slabs(stripe, max(potentials.siblings.weight.shape)):
        psi[rows] = potentials.siblings(*triples)
    psi.view(-1)[stripe.favoured] -= potentials.discount
    return psi


def _fill(
    potentials: Potentials, index: ChartIndex, reduce: Reduction, choices: Tensor | None = None
) -> Tensor:
    """The chart, (cell, cluster). The choices of the reduction are written to `choices`."""
    chart = index.new_chart(potentials.r)
    for stripe in index.stripes:
        psi = _psi(potentials, index, stripe)
        for step in _steps(potentials, index, stripe):
            chart[step.cells], chosen = step(step.read(chart, psi, potentials), reduce)
            if choices is not None and chosen is not None:
                choices[step.cells] = chosen.to(choices.dtype)
        del psi  # before the next is allocated
    return chart


def _outside(
    potentials: Potentials, index: ChartIndex, stripe: Stripe, chart: Tensor, d: Gradients
) -> None:
    """Take the steps in reverse, compute each again, and differentiate it alone."""
    psi, d_tables = _psi(potentials, index, stripe), [d.chart, d.psi, d.chart, d.r, d.open[:, None]]
    for step in _steps(potentials, index, stripe, reverse=True):
        step.backward(step.read(chart, psi, potentials), d.chart[step.cells], d_tables)


def _decode(potentials: Potentials) -> tuple[Tensor, Tensor]:
    index = ChartIndex(potentials)
    n_clusters = index.n_clusters
    choices = torch.zeros(index.n_cells, n_clusters, dtype=torch.int32, device=index.device)
    chart = _fill(potentials, index, torch.max, choices)
    i, j = index.roots()
    totals, c = chart[index.cell(i, i, j)].max(1)
    return totals, _trace_back(index, choices, c)


def _trace_back(index: ChartIndex, choices: Tensor, root_clusters: Tensor) -> Tensor:
    """Walk from the root down to every word at once, so that no size depends on the trees.

    A word's state (i, d, j, c) is the node above it if d = i, or else the run. The first word of a
    node's last child reports the node, and a word that reports none gives a row of padding.
    """
    n_clusters, word, (starts, ends) = index.n_clusters, index.word_starts, index.roots()
    sentence = torch.searchsorted(ends, word)
    i, d, j, c = starts[sentence], starts[sentence], ends[sentence], root_clusters[sentence]
    phrases = word.new_zeros(len(word), 3)

    def choice() -> tuple[Tensor, Tensor]:
        chosen = choices[index.cell(i, d, j), c].long()
        return i + chosen // n_clusters, chosen % n_clusters

    for _ in range(index.longest - 1):
        # From a node to the run of all its children.
        is_phrase, (q, b) = (d == i) & (j - i > 1), choice()
        reports = is_phrase & (word == q + 1)
        phrases = torch.stack([i, j, c], 1).where(reports[:, None], phrases)
        d, c = (q + 1).where(is_phrase, d), b.where(is_phrase, c)
        # From a run to its last child, or to what comes before that child.
        is_before, (q, b) = word < d, choice()
        before, last = torch.stack([i, torch.minimum(q, d - 1), d, b]), torch.stack([d, d, j, c])
        i, d, j, c = before.where(is_before, last)
    return torch.cat([phrases, torch.stack([i, j, c], 1)])
