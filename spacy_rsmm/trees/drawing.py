"""Drawings of a tree: text for a terminal, and SVG."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .export import TreeTooLargeError, check_depth

if TYPE_CHECKING:
    from .tree import Tree

MAX_SVG_WORDS = 1000

# What would steer a terminal, turn the direction of a line or make XML invalid.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_GAP = 2  # columns between siblings
# The character for lines that go up, down, left and right from it.
_JOINTS = {
    "ud": "│", "lr": "─", "dr": "┌", "dl": "┐",
    "dlr": "┬", "ulr": "┴", "udr": "├", "udl": "┤", "udlr": "┼",
}  # fmt: skip


def printable(text: str) -> str:
    r"""Spell out control characters, so that showing the text does nothing else.

    >>> print(printable("bell\a"))
    bell\x07
    """
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def draw_text(tree: Tree) -> str:
    """Draw phrases by their depth, and all tags and words on the last two lines."""
    tag_row = 2 * (check_depth(tree, "draw") - 1)
    rows: dict[int, list[tuple[int, str]]] = defaultdict(list)  # columns and texts, left to right

    def put(row: int, axis: int, text: str) -> None:
        rows[row].append((axis - (_columns(text) - 1) // 2, text))

    def place(box: _Box, left: int, row: int) -> None:
        axis = left + box.axis
        if box.word is not None:
            for passed in range(row, tag_row):
                put(passed, axis, "│")
            put(tag_row, axis, box.caption)
            put(tag_row + 1, axis, box.word)
            return
        put(row, axis, box.caption)
        rows[row + 1].append(_fork(axis, [left + x + child.axis for x, child in box.children]))
        for x, child in box.children:
            place(child, left + x, row + 2)

    place(_measure(tree), 0, 0)
    return "\n".join(_line(rows[row]) for row in range(tag_row + 2))


def draw_svg(tree: Tree) -> str:
    from svgling import core

    def node(text: str, color: str) -> core.NodePos:
        position = core.multiline_node(text)(core.TreeOptions(font_style=font, text_color=color))
        position.set_dimensions(width=_ems(text))  # svgling takes all characters to be narrow
        return position

    def convert(tree: Tree) -> tuple[Any, ...]:
        if tree.word is None:
            return (node(_caption(tree), "#1d4f91"), *map(convert, tree.children))
        return node(_caption(tree), "#5f6b7a"), node(_shown(tree.word), "black")

    check_depth(tree, "draw")
    if (n_words := len(tree.leaves())) > MAX_SVG_WORDS:
        raise TreeTooLargeError(
            f"Cannot draw a tree of {n_words:,} words as SVG; the limit is {MAX_SVG_WORDS:,}. "
            "Draw its sentences or subtrees one by one."
        )
    font = core.SANS
    svg = core.draw_tree(convert(tree), font_style=font, distance_to_daughter=1.6).get_svg()
    svg["style"] += "; background: white"  # or the lines are lost on a dark page
    return svg.tostring()


@dataclass
class _Box:
    """The columns that a subtree takes. Its label is centred on the column `axis`."""

    caption: str
    word: str | None
    width: int
    axis: int
    children: list[tuple[int, _Box]]  # each with its first column


def _measure(tree: Tree) -> _Box:
    caption = _caption(tree)
    if tree.word is not None:
        word = _shown(tree.word)
        width = max(_columns(caption), _columns(word))
        return _Box(caption, word, width, (width - 1) // 2, [])
    children, x = [], 0
    for child in map(_measure, tree.children):
        children.append((x, child))
        x += child.width + _GAP
    axes = [start + child.axis for start, child in children]
    axis = (axes[0] + axes[-1]) // 2
    before, after = (_columns(caption) - 1) // 2, _columns(caption) // 2
    shift = max(0, before - axis)
    width = shift + max(x - _GAP, axis + after + 1)
    return _Box(caption, None, width, shift + axis, [(shift + x, child) for x, child in children])


def _fork(parent: int, children: list[int]) -> tuple[int, str]:
    first, last, down = children[0], children[-1], set(children)
    joints = (
        _JOINTS["u" * (x == parent) + "d" * (x in down) + "l" * (x > first) + "r" * (x < last)]
        for x in range(first, last + 1)
    )
    return first, "".join(joints)


def _line(pieces: list[tuple[int, str]]) -> str:
    parts, end = [], 0
    for column, text in pieces:
        parts.append(" " * (column - end) + text)
        end = column + _columns(text)
    return "".join(parts)


def _caption(tree: Tree) -> str:
    """Leave out a leaf's confidence, which is not that of its tag but would be read so."""
    label = _shown(tree.label)
    return label if tree.is_leaf or tree.confidence is None else f"{label} {tree.confidence:.2f}"


def _shown(text: str) -> str:
    text = printable(text)
    return text if _columns(text) > 0 else ascii(text)[1:-1] or "?"


def _columns(text: str) -> int:
    from wcwidth import wcswidth

    return wcswidth(text)


def _ems(text: str) -> float:
    """Estimate, on the wide side, how much room text takes in a sans-serif font."""
    broad = sum(character.isupper() or character in "mw@%&" for character in text)
    return 0.8 + 0.58 * _columns(text) + 0.3 * broad
