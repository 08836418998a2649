"""From a Doc to the sentences that the network reads."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, SENT_START, SPACY
from spacy.tokens import Doc, Span

from ..scores import Ints
from .classifier import shipped_classifier
from .indonesian.abbreviations import indonesian_starts
from .rules import starts_by_rule

MAX_WORDS = 10_000  # a sentence is parsed in one piece, so this bounds the memory


class Sentence(NamedTuple):
    """What one tree covers. Its units are words, or for a joint model, characters."""

    doc: int  # a position in the list of Docs
    units: list[str]
    tokens: Ints  # (unit,): the token that each unit ends in
    offsets: Ints | None = None  # (unit,), joint only: where each unit starts in the Doc's text
    edges: Ints | None = None  # (unit + 1,), joint only: where a word may end


def sentence_starts(doc: Doc, texts: Sequence[str], unbreakable: Iterable[Span] = ()) -> list[int]:
    """The first token of each sentence. Only tokens whose `is_sent_start` is None are decided
    here, and none of them starts a sentence between two words of an `unbreakable` span."""
    table = doc.to_array([SENT_START, SPACY, DEP]).view(np.int64)
    flags, spaces, dependencies = table.T.tolist()  # on a short Doc, numpy would be slower
    starts = {i for i, flag in enumerate(flags) if flag == 1} if 1 in flags[1:] else set()
    if 0 in flags[1:] and not any(dependencies):  # 0 is unknown
        find = {"en": _starts_by_model, "id": indonesian_starts}.get(doc.lang_, starts_by_rule)
        found = list(find(texts, spaces))
        found += [*_forced_starts(texts, [0, *found])]
        inside: set[int] = set()
        for span in unbreakable if found else ():
            words = (i for i in range(span.start, span.end) if not texts[i].isspace())
            inside.update(range(next(words, span.end) + 1, span.end))
        starts.update(i for i in found if not flags[i] and i not in inside)
    return sorted(starts | {0})


def _forced_starts(texts: Sequence[str], starts: Sequence[int]) -> Iterator[int]:
    for start, end in pairwise([*starts, len(texts)]):
        if end - start > MAX_WORDS:
            yield from [i for i in range(start, end) if not texts[i].isspace()][
                MAX_WORDS::MAX_WORDS
            ]


def _starts_by_model(texts: Sequence[str], spaces: Sequence[int]) -> Iterator[int]:
    """The model reads the text, so it suits any tokenizer. A start inside a token is dropped."""
    spaced = [text + " " if space else text for text, space in zip(texts, spaces, strict=True)]
    if starts := set(shipped_classifier().starts("".join(spaced))):
        offsets = accumulate(map(len, spaced[:-1]), initial=0)
        yield from (i for i, offset in enumerate(offsets) if offset in starts)


def word_sentences(number: int, texts: Sequence[str], starts: list[int]) -> Iterator[Sentence]:
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=True):
        words = list(texts[start:end])
        if words and not any(map(str.isspace, words)):
            yield Sentence(number, words, np.arange(start, end))
        elif tokens := [i for i in range(start, end) if not texts[i].isspace()]:
            yield Sentence(number, [texts[i] for i in tokens], np.array(tokens))
