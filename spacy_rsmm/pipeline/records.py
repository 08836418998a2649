"""The saved form of one sentence's tree, and how it is fitted to tokens that may have changed.

A record is a JSON array: `[version, checksum, lengths, phrases, confidences, probability]`.
Whitespace plays no part in it: `lengths` counts the other characters of each word, and `checksum`
is the CRC-32 of all those characters. `phrases` holds `[start, end, chain]` in preorder, and
`confidences`, if there are any, has an entry for every node, bare words included.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from ..trees.spans import EMPTY, Chain, Node
from ..trees.tree import TOP

VERSION = 1

NodeLike = tuple[int, int, Chain, float | None]

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class StaleTreeError(ValueError):
    """The Doc has changed in a way that its stored tree cannot follow."""

    def __str__(self) -> str:
        return (
            f"The stored tree does not fit this Doc: {self.args[0]}. "
            "Run the rsmm_parser component on the Doc to parse again."
        )


@dataclass(frozen=True, eq=False)
class Record:
    checksum: int
    boundaries: tuple[int, ...]  # where each word starts among the characters, then their number
    nodes: tuple[Node, ...]
    probability: float | None


@dataclass(frozen=True, eq=False)
class Layout:
    """A sentence's nodes over its current words, in preorder, with the ways between them."""

    nodes: tuple[Node, ...]
    probability: float | None
    positions: dict[tuple[int, int], int]
    parents: tuple[int | None, ...]
    stops: tuple[int, ...]  # the subtree of node p is `nodes[p : stops[p]]`


def squeeze(text: str) -> str:
    """Drop all whitespace."""
    return "".join(text.split())


def checksum(characters: str) -> int:
    return zlib.crc32(characters.encode("utf-8"))


def encode(words: Sequence[str], nodes: Sequence[NodeLike], probability: float | None) -> str:
    if not nodes or (nodes[0][0], nodes[0][1]) != (0, len(words)):
        raise ValueError(f"The first node must be the root, over all {len(words)} words.")
    joined = "".join(words)
    characters = squeeze(joined)
    lengths = list(map(len, words if characters == joined else map(squeeze, words)))
    if 0 in lengths:
        raise ValueError(f"Word {lengths.index(0)} is whitespace, which cannot be a leaf.")
    phrases = [(start, end, chain) for start, end, chain, _ in nodes if chain]
    confidences = None
    if nodes[0][3] is not None:
        confidences = [None if node[3] is None else float(f"{node[3]:.7g}") for node in nodes]
    probability = None if probability is None else float(probability)
    return _to_json((VERSION, checksum(characters), lengths, phrases, confidences, probability))


@lru_cache(maxsize=256)
def decode(saved: str) -> Record:
    try:
        version, *fields = json.loads(saved)
        if version <= VERSION:
            return _decode_v1(*fields)
    except (TypeError, ValueError):
        raise StaleTreeError("its saved form is damaged") from None
    raise ValueError(
        f"This Doc's trees have format version {version}, and this release of spacy-rsmm reads up "
        f"to version {VERSION}. Upgrade spacy-rsmm to read them."
    )


def _decode_v1(
    checksum: int,
    lengths: list[int],
    phrases: list[tuple[int, int, list[str]]],
    confidences: list[float | None] | None,
    probability: float | None,
) -> Record:
    nodes = _with_words([Node(i, j, tuple(chain)) for i, j, chain in phrases], len(lengths))
    if confidences is not None:
        nodes = tuple(Node(*node[:3], c) for node, c in zip(nodes, confidences, strict=True))
    return Record(checksum, (0, *accumulate(lengths)), nodes, probability)


@lru_cache(maxsize=256)
def fit(record: Record, words: tuple[str, ...]) -> Layout:
    """Lay a record over `words`: the same characters, perhaps cut into other tokens."""
    boundaries = (0, *accumulate(map(len, words)))
    if boundaries == record.boundaries:
        return _lay_out(record.nodes, record.probability)
    # The probabilities were those of a tree over other words, so they are not carried over.
    index = {boundary: i for i, boundary in enumerate(boundaries)}
    word_at = [i for i, word in enumerate(words) for _ in word]
    root, *others = record.nodes
    phrases = [Node(0, len(words), root.chain or (TOP,))]
    for node in others:
        start, end = record.boundaries[node.start], record.boundaries[node.end]
        if not node.chain:
            continue
        if start in index and end in index:
            phrases.append(Node(index[start], index[end], node.chain))
        elif word_at[start] != word_at[end - 1]:  # a phrase inside one merged token just goes
            text = "".join(words)[start:end]
            raise StaleTreeError(f"a merged token crosses the edge of the {node.chain[0]} {text!r}")
    return _lay_out(_with_words(phrases, len(words)), None)


def _with_words(phrases: list[Node], n_words: int) -> tuple[Node, ...]:
    """Add a node for each word that no one-word phrase covers, and put all in preorder."""
    covered = {node.start for node in phrases if node.end - node.start == 1}
    words = [Node(i, i + 1, EMPTY) for i in range(n_words) if i not in covered]
    return tuple(sorted(phrases + words, key=lambda node: (node.start, -node.end)))


def _lay_out(nodes: tuple[Node, ...], probability: float | None) -> Layout:
    parents = []
    stops = [len(nodes)] * len(nodes)
    ancestors: list[int] = []
    for position, node in enumerate(nodes):
        while ancestors and nodes[ancestors[-1]].end <= node.start:
            stops[ancestors.pop()] = position
        parents.append(ancestors[-1] if ancestors else None)
        ancestors.append(position)
    positions = {(node.start, node.end): position for position, node in enumerate(nodes)}
    return Layout(nodes, probability, positions, tuple(parents), tuple(stops))
