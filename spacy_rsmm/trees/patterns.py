"""TGrep2 patterns over trees, matched by NLTK."""

import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import pyparsing
from nltk import ParentedTree, tgrep

from .export import check_depth
from .spans import under_top
from .tree import Tree


class Match(NamedTuple):
    tree: Tree
    label: str  # empty where the pattern matched a leaf's word and not its tag


class _Node(ParentedTree):
    """NLTK's view of a node. Unlike its own, it tells two phrases of the same words apart."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> Callable[[Any], Any]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # NLTK calls pyparsing by its older names
            return tgrep.tgrep_compile(pattern)
    except pyparsing.ParseBaseException as error:
        raise _bad_pattern(pattern, f"it makes no sense from character {error.loc + 1}") from None
    except Exception as error:  # of NLTK, or of the regular expression engine that it uses
        raise _bad_pattern(pattern, str(error)) from None


def find(sentence: Tree, pattern: str) -> Iterator[Match]:
    """Yield in preorder the nodes that match, with the sentence's tree standing under `TOP`."""
    matches = compile_pattern(pattern)
    check_depth(sentence, "search")
    root = under_top([sentence])
    views: dict[int, _Node] = {}
    nodes = list(root.subtrees())
    for node in reversed(nodes):
        # A word is a node too, and not a string, so that relations can lead up from it.
        below = [_Node(node.word, [])] if node.is_leaf else [views[id(c)] for c in node.children]
        views[id(node)] = _Node(node.label, below)
    try:
        for node in nodes:
            if matches(views[id(node)]):
                yield Match(node, node.label)
            elif node.is_leaf and matches(views[id(node)][0]):
                yield Match(node, "")
    except (tgrep.TgrepException, TimeoutError) as error:
        raise _bad_pattern(pattern, str(error)) from None


def _bad_pattern(pattern: str, cause: str) -> ValueError:
    return ValueError(
        f"Cannot use the pattern {pattern!r}: {cause}. Patterns are in TGrep2 syntax, such as "
        'NP < PP; put a label with punctuation in double quotes, as in NP < "PRP$".'
    )
