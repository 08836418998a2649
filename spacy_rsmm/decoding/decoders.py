"""The decoders that a config can choose."""

from dataclasses import dataclass
from typing import ClassVar

from ..scores import Parts, Scores
from . import beam, cky, exact
from .cost import Cost

# Past these, one sentence would take minutes or gigabytes.
MAX_EXACT_LENGTH = 600
MAX_CKY_LENGTH = 2000
MAX_WIDTH = 1000


def _check_setting(name: str, value: int, limit: int) -> None:
    if not 1 <= value <= limit:
        raise ValueError(f"The decoder's {name} is {value}; choose a value from 1 to {limit}.")


@dataclass(frozen=True)
class Exact:
    max_length: ClassVar[int | None] = MAX_EXACT_LENGTH

    def __call__(self, scores: Scores, cost: Cost) -> Parts:
        return exact.decode(scores, cost)


@dataclass(frozen=True)
class CKY:
    max_length: ClassVar[int | None] = MAX_CKY_LENGTH

    def __call__(self, scores: Scores, cost: Cost) -> Parts:
        return cky.decode(scores, cost)


@dataclass(frozen=True)
class Beam:
    max_length: ClassVar[int | None] = None
    width: int

    def __post_init__(self) -> None:
        _check_setting("width", self.width, MAX_WIDTH)

    def __call__(self, scores: Scores, cost: Cost) -> Parts:
        return beam.decode(scores, cost, self.width)


Search = Exact | CKY | Beam


@dataclass(frozen=True)
class Auto:
    """Exact up to `max_exact_length` words, and a beam beyond."""

    max_exact_length: int
    width: int

    def __post_init__(self) -> None:
        _check_setting("max_exact_length", self.max_exact_length, MAX_EXACT_LENGTH)
        _check_setting("width", self.width, MAX_WIDTH)


class ExpectedF1(Auto):
    """Like `Auto`, but where that parses exactly, this maximises expected F1 (`expected.py`)."""


Decoder = Search | Auto


def search_for(decoder: Decoder, length: int) -> Search:
    """Choose the search for a sentence, or refuse one that is too long for the decoder."""
    if isinstance(decoder, Auto):
        return Exact() if length <= decoder.max_exact_length else Beam(decoder.width)
    if decoder.max_length is not None and length > decoder.max_length:
        raise ValueError(
            f"A sentence has {length} words, and {type(decoder).__name__}Decoder takes at most "
            f"{decoder.max_length}. Use spacy-rsmm.AutoDecoder.v1, the default, which has no limit."
        )
    return decoder
