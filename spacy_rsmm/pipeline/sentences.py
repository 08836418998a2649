"""From a Doc to the sentences that the network reads."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from ..scores import Ints

_STOPS = frozenset(Sentencizer.default_punct_chars) | {"｡", "．"}
_CLOSERS = frozenset("\"')]}»”’）】》」』〉］｝*_")
_SURE_CLOSERS = frozenset({"''", "-RRB-", *")]}”）】》」』〉］｝"})  # even after a space
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|[\f\u2029]")


class Sentence(NamedTuple):
    """What one tree covers. Its units are words, or for a joint model, characters."""

    doc: int  # a position in the list of Docs
    units: list[str]
    tokens: Ints  # (unit,): the token that each unit ends in
    offsets: Ints | None = None  # (unit,), joint only: where each unit starts in the Doc's text
    edges: Ints | None = None  # (unit + 1,), joint only: where a word may end


def sentence_starts(doc: Doc, texts: Sequence[str]) -> list[int]:
    """The first token of each sentence: as the Doc has them, or else by rule."""
    if doc.has_annotation("SENT_START"):
        return [0, *(np.flatnonzero(doc.to_array("SENT_START")[1:] == 1) + 1).tolist()]
    return [0, *_starts_by_rule(texts, doc.to_array("SPACY").tolist())]


def word_sentences(number: int, texts: Sequence[str], starts: list[int]) -> Iterator[Sentence]:
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=True):
        if tokens := [i for i in range(start, end) if not texts[i].isspace()]:
            yield Sentence(number, [texts[i] for i in tokens], np.array(tokens))


def _starts_by_rule(texts: Sequence[str], spaces: Sequence[int]) -> Iterator[int]:
    """A sentence ends at a blank line, or at a stop with the quotes and brackets that close it.

    It goes on after a stop inside a number or a name (`3.5`, when tokens are characters), and
    after a quotation or a bracket that a small letter follows (`"Stop!" he said.`).
    """
    stop = ""  # the stop that the last tokens began with
    started = closed = blank = False
    gap = True
    for i, text in enumerate(texts):
        if text.isspace():
            blank, gap = blank or _BLANK_LINE.search(text) is not None, True
            continue
        is_stop = text[0] in _STOPS and _STOPS.issuperset(text) and not text.startswith("..")
        closes = bool(stop) and (text in _SURE_CLOSERS or (text in _CLOSERS and not gap))
        inside = (
            not gap and stop in ".．" and text[0].isalnum() and not closed and ord(text[0]) < 0x2E80
        )
        goes_on = (
            is_stop
            or closes
            or inside
            or text[0] in ",;:，；：、"
            or (closed and text[0].islower())
        )
        if started and (blank or (stop and not goes_on)):
            yield i
        if blank or not (is_stop or closes):
            stop = ""
        stop, closed = text[-1] if is_stop else stop, closes and not blank
        started, blank, gap = True, False, bool(spaces[i])
