"""Probabilities under the CRF, as the gradient of the log partition function."""

import numpy as np
import torch
from torch import Tensor

from ..devices import download, upload
from ..scores import Floats, Parts, Scores, first_spans
from .cost import Cost
from .cpu.pruning import all_shortfalls
from .exact import log_partition
from .labelling import (
    all_spans,
    label_scores,
    make_potentials,
    reduced,
    span_numbers,
    sum_of_clusters,
)
from .potentials import Potentials

_MARGIN = 6.5  # in nats, beyond what the sibling scores may make up


class Marginals:
    """The distribution over the trees that `cost` allows, in proportion to exp(score / T).

    around: Trees that a pruned search found. On a CPU, spans that are far less likely than any of
    theirs are then left out of the sums.
    """

    @torch.no_grad()
    def __init__(self, scores: Scores, cost: Cost, around: Parts | None = None) -> None:
        self._scores, self._cost = scores.scaled(1 / scores.temperature), cost
        if around is not None and scores.device.type == "cpu" and not cost.grammar.joint:
            self.potentials = _likely_potentials(self._scores, cost, around)
        else:
            self.potentials = make_potentials(self._scores, cost, sum_of_clusters)
        r = self.potentials.r.detach().requires_grad_()  # the only gradient that is computed
        siblings = self.potentials.siblings.map(Tensor.detach)
        with torch.enable_grad():
            totals = log_partition(self.potentials._replace(r=r, siblings=siblings))
            (self._of_clusters,) = torch.autograd.grad(totals.sum(), r)  # (span, cluster)
        self.log_partition = totals.detach()  # (sentence,)

    @torch.no_grad()
    def of_spans(self, starts: Tensor, ends: Tensor) -> Tensor:
        """The probability that each span is a node with each label: (span, label)."""
        scores, spans = self._scores, span_numbers(self._scores.lengths, starts, ends)
        clusters = upload(scores.clusters, scores.device)
        table = label_scores(scores, self._cost, starts, ends)
        r = self.potentials.r[spans][:, clusters]
        within_cluster = torch.where(r > -torch.inf, (table - r).exp(), 0.0)
        return (self._of_clusters[spans][:, clusters] * within_cluster).clamp_(0, 1)

    @torch.no_grad()
    def of(self, parts: Parts) -> tuple[Floats, Floats]:
        """The probability of each node, (node,), and of each whole tree, (sentence,)."""
        starts, ends, labels = upload(parts.nodes, self._scores.device).unbind(1)
        nodes = self.of_spans(starts, ends).gather(1, labels[:, None])[:, 0]
        trees = (self._scores.of(parts) - self.log_partition).clamp_(max=0).exp_()
        of_nodes, of_trees = download(nodes, trees)()
        return of_nodes, of_trees


def _likely_potentials(scores: Scores, cost: Cost, found: Parts) -> Potentials:
    """Those of the sums, with −∞ on the spans that are left out."""
    best, lengths = make_potentials(scores, cost), scores.lengths
    short, firsts = all_shortfalls(best), first_spans(lengths)
    in_trees = torch.from_numpy(np.concatenate([found.nodes[:, :2], found.runs]))
    numbers = span_numbers(lengths, *in_trees.unbind(1)).numpy()
    worst = np.zeros(len(lengths), np.float32)
    np.maximum.at(worst, np.searchsorted(firsts, numbers, side="right") - 1, short[numbers])
    limits = worst + _MARGIN + scores.siblings.spread()
    kept = torch.from_numpy(short <= np.repeat(limits, np.diff(firsts)))
    starts, ends = all_spans(lengths, scores.device)
    r, open_ = best.r.fill_(-torch.inf), best.open.fill_(-torch.inf)
    r[kept], open_[kept] = reduced(scores, cost, starts[kept], ends[kept], sum_of_clusters)
    return best
