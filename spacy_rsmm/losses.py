"""The training losses. Each returns the sum over a batch, as a tensor with gradients.

The margin losses search without gradients, and then score only the O(n) parts that they found.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from .decoding import beam
from .decoding.cost import COSTS, Grammar, parsing_cost, training_cost
from .decoding.decoders import CKY, Auto, Beam, Decoder, Exact, Search
from .decoding.exact import log_partition
from .decoding.labelling import make_potentials, sum_of_clusters
from .scores import Parts, Scores

_TOLERANCE = 1e-3  # a smaller violation is rounding
_GUIDE_WIDTH = 10  # of the beam that `CRF.beam_weight` trains


def _check_cost(cost: str) -> None:
    if cost not in COSTS:
        raise ValueError(f"Unknown cost {cost!r}; choose one of {', '.join(map(repr, COSTS))}.")


def _hinge(scores: Scores, found: Parts, gold: Parts) -> Tensor:
    """How far `found`, with its cost, outscores `gold`."""
    found_scores = scores.of(found)
    costs = torch.as_tensor(found.totals, device=scores.device) - found_scores.detach()
    violations = found_scores + costs - scores.of(gold)
    return violations[violations > _TOLERANCE].sum()


@dataclass(frozen=True)
class MaxMargin:
    cost: str

    def __post_init__(self) -> None:
        _check_cost(self.cost)

    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        kind, binarised = self.cost, isinstance(search, CKY)
        if binarised:
            scores, kind = scores.without_siblings(), "spans" if kind == "siblings" else kind
        cost = training_cost(scores.lengths, grammar, gold, kind, binarised=binarised)
        return _hinge(scores, search(scores, cost), gold)


@dataclass(frozen=True)
class MaxViolation:
    cost: str = "cross-span"

    def __post_init__(self) -> None:
        _check_cost(self.cost)

    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        assert isinstance(search, Beam)
        cost = training_cost(scores.lengths, grammar, gold, self.cost)
        return _hinge(scores, *beam.worst_prefixes(scores, cost, gold, search.width))


@dataclass(frozen=True)
class CRF:
    """The negative log-likelihood, plus `beam_weight` times the max-violation loss.

    The likelihood compares only whole trees. The second term makes unfinished ones comparable
    too, which a beam needs.
    """

    beam_weight: float = 0.0

    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        cost = parsing_cost(scores.lengths, grammar)
        totals = log_partition(make_potentials(scores, cost, sum_of_clusters))
        loss = (totals - scores.of(gold)).sum()
        if self.beam_weight:
            guide = MaxViolation()(scores, gold, grammar, Beam(_GUIDE_WIDTH))
            loss = loss + self.beam_weight * guide
        return loss


Loss = MaxMargin | MaxViolation | CRF

_DECODERS_FOR = {MaxMargin: (Auto, Exact, CKY), MaxViolation: (Beam,), CRF: (Auto, Exact)}


def check_pairing(loss: Loss, decoder: Decoder) -> None:
    suitable = _DECODERS_FOR[type(loss)]
    if not isinstance(decoder, suitable):
        losses = [kind for kind, decoders in _DECODERS_FOR.items() if isinstance(decoder, decoders)]
        raise ValueError(
            f"{type(loss).__name__}Loss does not go with {type(decoder).__name__}Decoder. Set the "
            f"decoder to {' or '.join(f'spacy-rsmm.{k.__name__}Decoder.v1' for k in suitable)}, "
            f"or the loss to {' or '.join(f'spacy-rsmm.{k.__name__}Loss.v1' for k in losses)}."
        )


def loss_for(loss: Loss, search: Search) -> Loss:
    """A sentence that `Auto` hands to the beam is trained by max-violation."""
    return MaxViolation() if isinstance(search, Beam) and type(loss) is not MaxViolation else loss
