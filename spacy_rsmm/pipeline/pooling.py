"""Pooling for a transformer listener."""

from collections.abc import Callable

from thinc.api import Model
from thinc.types import Floats2d, Ragged


def build_last_subword_v1() -> Model[Ragged, Floats2d]:
    """Give each token the vector of its last subword, or zeros if it has none.

    Thinc's `reduce_last` fails on a token without a subword, such as a line break.
    """
    return Model("last_subword", _forward)


def _forward(model: Model, pieces: Ragged, is_train: bool) -> tuple[Floats2d, Callable]:
    shape, lengths = pieces.dataXd.shape, pieces.lengths
    present = lengths > 0
    lasts = (lengths.cumsum() - 1)[present]
    vectors = model.ops.alloc2f(len(lengths), shape[-1])
    vectors[present] = pieces.dataXd[lasts]

    def backprop(d_vectors: Floats2d) -> Ragged:
        d_pieces = model.ops.alloc2f(shape[0], shape[-1])
        d_pieces[lasts] = d_vectors[present]
        return Ragged(d_pieces, lengths)

    return vectors, backprop
