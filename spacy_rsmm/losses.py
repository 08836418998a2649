"""The training losses. Each returns the sum over a batch, as a tensor with gradients.

The margin losses search without gradients, and then score only the O(n) parts that they found.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol

from torch import Tensor

from .decoding.cost import COSTS, Cost, Grammar, parsing_cost, training_cost
from .decoding.decoders import CKY, MAX_EXACT_LENGTH, Beam, Exact
from .decoding.exact import log_partition
from .decoding.labelling import make_potentials, sum_of_clusters
from .decoding.protocols import Decoder, Incremental, Search
from .devices import upload
from .scores import Parts, Scores

_TOLERANCE = 1e-3  # a smaller violation is rounding
_GUIDE_WIDTH = 10  # of the beam that `CRF.beam_weight` trains


class Loss(Protocol):
    """What a config names as the loss. Subclass it to write one."""

    needs: ClassVar[str] = "one that this loss trains with"  # completes "Set the decoder to"

    @property
    def name(self) -> str:
        """What error messages call it."""
        return type(self).__name__.removesuffix("Loss") + "Loss"

    def trains_with(self, search: Search) -> bool:
        return True

    @abstractmethod
    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        """The sum of the losses of a batch's sentences."""


def _check_cost(cost: str) -> None:
    if cost not in COSTS:
        raise ValueError(f"Unknown cost {cost!r}; choose one of {', '.join(map(repr, COSTS))}.")


def _as_searched(
    scores: Scores, gold: Parts, grammar: Grammar, kind: str, search: Search
) -> tuple[Scores, Cost]:
    """A binarised search has no sibling scores, and no cost for a wrong pair."""
    if search.binarised:
        scores, kind = scores.without_siblings(), "spans" if kind == "siblings" else kind
    return scores, training_cost(scores.lengths, grammar, gold, kind, binarised=search.binarised)


def _hinge(scores: Scores, found: Parts, gold: Parts) -> Tensor:
    """How far `found`, with its cost, outscores `gold`."""
    found_scores = scores.of(found)
    costs = upload(found.totals, scores.device) - found_scores.detach()
    violations = found_scores + costs - scores.of(gold)
    return violations.where(violations > _TOLERANCE, 0.0).sum()


@dataclass(frozen=True)
class MaxMargin(Loss):
    needs = "spacy-rsmm.AutoDecoder.v1, spacy-rsmm.ExactDecoder.v1 or spacy-rsmm.CKYDecoder.v1"

    cost: str

    def __post_init__(self) -> None:
        _check_cost(self.cost)

    def trains_with(self, search: Search) -> bool:
        return search.exact

    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        scores, cost = _as_searched(scores, gold, grammar, self.cost, search)
        return _hinge(scores, search(scores, cost), gold)


@dataclass(frozen=True)
class MaxViolation(Loss):
    """The hinge where the beam is most wrong, plus `exact_weight` times the max-margin loss.

    The first term teaches nothing about the words after that step, nor about the trees that the
    beam never finds. The second does.
    """

    needs = "spacy-rsmm.BeamDecoder.v1"

    cost: str = "cross-span"
    exact_weight: float = 0.0

    def __post_init__(self) -> None:
        _check_cost(self.cost)

    def trains_with(self, search: Search) -> bool:
        return isinstance(search, Incremental)

    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        scores, cost = _as_searched(scores, gold, grammar, self.cost, search)
        assert isinstance(search, Incremental)
        loss = _hinge(scores, *search.worst_prefixes(scores, cost, gold))
        if self.exact_weight and scores.lengths.max() <= MAX_EXACT_LENGTH:
            exact = CKY() if search.binarised else Exact()
            loss = loss + self.exact_weight * _hinge(scores, exact(scores, cost), gold)
        return loss


@dataclass(frozen=True)
class CRF(Loss):
    """The negative log-likelihood, plus `beam_weight` times the max-violation loss.

    The likelihood compares only whole trees. The second term makes unfinished ones comparable
    too, which a beam needs.
    """

    needs = "spacy-rsmm.AutoDecoder.v1 or spacy-rsmm.ExactDecoder.v1"

    beam_weight: float = 0.0

    def trains_with(self, search: Search) -> bool:
        return search.marginals

    def __call__(self, scores: Scores, gold: Parts, grammar: Grammar, search: Search) -> Tensor:
        cost = parsing_cost(scores.lengths, grammar)
        totals = log_partition(make_potentials(scores, cost, sum_of_clusters))
        loss = (totals - scores.of(gold)).sum()
        if self.beam_weight:
            guide = MaxViolation()(scores, gold, grammar, Beam(_GUIDE_WIDTH))
            loss = loss + self.beam_weight * guide
        return loss


def check_pair(decoder: Decoder, loss: Loss) -> None:
    """Refuse to start training if the loss cannot train the decoder's search."""
    search = decoder.training_search_for(1)
    if loss.trains_with(search):
        return
    ours = MaxMargin("siblings"), MaxViolation(), CRF()
    others = [f"spacy-rsmm.{other.name}.v1" for other in ours if other.trains_with(search)]
    raise ValueError(
        f"{loss.name} does not go with {decoder.name}. Set the decoder to {loss.needs}"
        + (f", or the loss to {' or '.join(others)}." if others else ".")
    )


def loss_for(loss: Loss, search: Search) -> Loss:
    """A long sentence that a decoder hands to a beam is trained by max-violation, if need be."""
    return loss if loss.trains_with(search) else MaxViolation()
