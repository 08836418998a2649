"""The heads of phrases, and the dependencies that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from .content import content_linker
from .tables import chinese_links, collins_links, indonesian_links

if TYPE_CHECKING:
    from ..tree import Tree

_TABLES: dict[str, Callable[[Tree], list[int]]] = {
    "collins": collins_links,
    "chinese": chinese_links,
    "indonesian": indonesian_links,
}
_CHINESE_ONLY = frozenset(
    ["IP", "CP", "DNP", "LCP", "CLP", "PU", "VV", "VA", "VC", "VE", "NR", "PN", "AD", "DEG", "DEC"]
)
_INDONESIAN_ONLY = frozenset(
    ["NNO", "PUN", "PPO", "VBI", "VBT", "VBL", "CCN", "CSN", "PRR", "PRK", "KUA", "TAME", "RPN"]
)
_ENGLISH_ONLY = frozenset(
    ["S", "SBAR", "SBARQ", "SINV", "SQ", "IN", "NNS", "NNP", "PRP", "RB", "VBZ"]
)


def linker(rules: str, tree: Tree) -> Callable[[Tree], list[int]]:
    """For the tree's phrases: list the sister on which each child depends, or -1 for the head."""
    if rules == "content":
        return content_linker(tree)
    if rules not in _TABLES:
        raise ValueError(f"There are no head rules {rules!r}. Use content, {', '.join(_TABLES)}.")
    return _TABLES[rules]


def is_indonesian(labels: Iterable[str]) -> bool:
    return not _INDONESIAN_ONLY.isdisjoint(labels)


def rules_for(tree: Tree, for_english: str = "collins") -> str:
    """Choose the rules by the tree's labels. ICON shares many with the two others."""
    labels = [node.category for node in tree.subtrees()]
    if is_indonesian(labels):
        return "indonesian"
    chinese, english = (sum(map(it.__contains__, labels)) for it in (_CHINESE_ONLY, _ENGLISH_ONLY))
    return "chinese" if chinese > english else for_english


def head_leaf(tree: Tree, rules: str) -> Tree:
    links = linker(rules, tree)
    while tree.children:
        tree = tree.children[links(tree).index(-1)]
    return tree


def dependencies(tree: Tree, rules: str) -> list[int]:
    links = linker(rules, tree)
    heads = [-1] * len(tree.leaves())
    position = len(heads)
    finished: list[int] = []  # the head word of each finished subtree, leftmost on top
    for node in reversed(list(tree.subtrees())):
        if node.is_leaf:
            position -= 1
            finished.append(position)
            continue
        words = [finished.pop() for _ in node.children]
        for word, sister in zip(words, links(node), strict=True):
            if sister < 0:
                finished.append(word)
            else:
                heads[word] = words[sister]
    return heads
