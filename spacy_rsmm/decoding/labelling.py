"""From labels to clusters before a chart is filled, and back again afterwards."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ..scores import Factors, Floats, Ints, Parts, Scores, first_fenceposts, first_spans
from .cost import Cost, span_costs
from .potentials import Potentials

# Spans scored at a time: few enough to stay in a CPU's cache, or enough to fill a GPU.
_CPU_CHUNK, _GPU_CHUNK = 2048, 2**18


def all_spans(lengths: Ints) -> tuple[Ints, Ints]:
    """The start and end of every span of a batch, in the order of the `span` axis."""
    last = np.repeat(np.cumsum(lengths + 1) - 1, lengths + 1)
    counts = last - np.arange(len(last))  # how many spans start at each fencepost
    starts = np.repeat(np.arange(len(last)), counts)
    return starts, np.arange(len(starts)) + np.repeat(last + 1 - np.cumsum(counts), counts)


def span_numbers(lengths: Ints, starts: Ints, ends: Ints) -> Ints:
    """Where these spans are on the `span` axis."""
    firsts = first_fenceposts(lengths)
    sentence = np.searchsorted(firsts, starts, side="right") - 1
    n, i, j = lengths[sentence], starts - firsts[sentence], ends - firsts[sentence]
    return first_spans(lengths)[sentence] + i * n - i * (i + 1) // 2 + j - 1


def label_scores(scores: Scores, cost: Cost, starts: Ints, ends: Ints) -> tuple[Tensor, Tensor]:
    """Return ρ plus cost, (span, label), and the cost of an unfinished run, (span,)."""
    starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
    place, bracket, node, open_, by_place, bracket_labels = (
        torch.as_tensor(array, device=scores.device)
        for array in (*span_costs(cost, starts, ends), cost.by_place, cost.bracket_labels)
    )
    table = scores.spans(starts, ends)
    table += by_place.index_select(0, place)
    if len(cost.bracket_ends):
        table += bracket_labels.index_select(0, bracket) + node[:, None]
    return table, open_


def sibling_scores(scores: Scores, cost: Cost) -> Factors:
    """ψ plus the grammar's mask and the cost of a wrong pair, which a gold pair gets back."""
    costs = torch.as_tensor(cost.grammar.pairs + cost.wrong_pair, device=scores.device)
    return scores.siblings._replace(bias=scores.siblings.bias + costs)


def best_of_clusters(scores: Scores, table: Tensor) -> Tensor:
    """(span, label) to (span, cluster), by max."""
    never = table.new_full((len(table),), -torch.inf)
    bounds = pairwise(scores.cluster_bounds.tolist())
    return torch.stack([table[:, a:b].amax(1) if a < b else never for a, b in bounds], dim=1)


def sum_of_clusters(scores: Scores, table: Tensor) -> Tensor:
    """(span, label) to (span, cluster), by log-sum-exp, with a finite gradient at −∞."""
    members = torch.eye(scores.n_clusters, device=table.device)[scores.clusters]
    top = best_of_clusters(scores, table.detach()).nan_to_num(neginf=0.0)
    sums = (table - top[:, scores.clusters]).exp_() @ members
    possible = sums > 0
    return torch.where(possible, torch.where(possible, sums, 1.0).log() + top, -torch.inf)


def make_potentials(
    scores: Scores, cost: Cost, reduce: Callable[[Scores, Tensor], Tensor] = best_of_clusters
) -> Potentials:
    starts, ends = all_spans(scores.lengths)
    size = _CPU_CHUNK if scores.device.type == "cpu" else _GPU_CHUNK
    r, open_ = [], []
    for at in range(0, len(starts), size):
        table, runs = label_scores(scores, cost, starts[at : at + size], ends[at : at + size])
        r.append(reduce(scores, table))
        open_.append(runs)
    return Potentials(
        lengths=scores.lengths,
        r=torch.cat(r),
        open=torch.cat(open_),
        under=torch.as_tensor(cost.grammar.under, device=scores.device),
        siblings=sibling_scores(scores, cost),
        favoured=cost.gold_pairs,
        discount=cost.wrong_pair,
    )


def label_nodes(scores: Scores, cost: Cost, totals: Floats, nodes: Ints) -> Parts:
    """Give each node (start, end, cluster) the best label of its cluster."""
    table, _ = label_scores(scores, cost, nodes[:, 0], nodes[:, 1])
    clusters = torch.as_tensor(scores.clusters, device=scores.device)
    elsewhere = clusters != torch.as_tensor(nodes[:, 2:], device=scores.device)
    labels = table.masked_fill_(elsewhere, -torch.inf).argmax(1).cpu().numpy()
    labelled = np.column_stack([nodes[:, :2], labels])
    return Parts.from_nodes(labelled, scores.clusters, scores.n_clusters, totals)
