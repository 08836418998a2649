"""The tokenizer, decoders and losses that a config can name."""

from typing import Any

from pydantic import NonNegativeFloat

from .checking import checked


def build_tokenizer_v1() -> Any:
    """The language's tokenizer, with the splits that real text needs for parsing."""
    from .segmenting.tokenizer import make_tokenizer

    return make_tokenizer


@checked
def build_auto_decoder_v1(*, max_exact_length: int = 200, width: int = 20) -> Any:
    """Exact up to `max_exact_length` words, and a beam of `width` states beyond."""
    from .decoding.decoders import Auto

    return Auto(max_exact_length, width)


@checked
def build_expected_f1_decoder_v1(*, max_exact_length: int = 200, width: int = 20) -> Any:
    """As the automatic decoder, but for the best expected F1 and not the likeliest tree."""
    from .decoding.decoders import ExpectedF1

    return ExpectedF1(max_exact_length, width)


def build_exact_decoder_v1() -> Any:
    """The best tree, in O(n⁴) time."""
    from .decoding.decoders import Exact

    return Exact()


@checked
def build_beam_decoder_v1(*, width: int = 20, binarised: bool = False) -> Any:
    """A beam of `width` states over a graph-structured stack, in linear time.

    binarised: Search the trees of the CKY decoder, which have no sibling scores.
    """
    from .decoding.decoders import Beam, BinarisedBeam

    return BinarisedBeam(width) if binarised else Beam(width)


def build_cky_decoder_v1() -> Any:
    """The best tree without sibling scores, in O(n³) time."""
    from .decoding.decoders import CKY

    return CKY()


@checked
def build_max_margin_loss_v1(*, cost: str = "siblings") -> Any:
    """The structured hinge loss.

    cost: "spans" charges for each wrong node, "siblings" also for each wrong sibling pair, and
        "cross-span" also for each run of siblings that breaks a gold bracket.
    """
    from .losses import MaxMargin

    return MaxMargin(cost)


@checked
def build_max_violation_loss_v1(
    *, cost: str = "cross-span", exact_weight: NonNegativeFloat = 0.0
) -> Any:
    """The hinge loss at the step where the beam is most wrong. `cost` is as for max-margin.

    exact_weight: Add this much of the max-margin loss, over the trees that the beam searches.
    """
    from .losses import MaxViolation

    return MaxViolation(cost, exact_weight)


@checked
def build_crf_loss_v1(*, beam_weight: NonNegativeFloat = 0.0) -> Any:
    """The negative log-likelihood, plus `beam_weight` times the max-violation loss."""
    from .losses import CRF

    return CRF(beam_weight)
