"""Where each tree of a file begins and ends, judged so that a broken tree spares its neighbours.

A *block* is a line that opens a bracket, with the lines indented under it. Most blocks are whole
trees. One that leaves brackets open is either broken or continued by unindented lines; it is
joined with the blocks after it only if they close it before another tree plainly begins.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .brackets import MAX_TREE_CHARS, ROOT_LABELS

_COMMENT = ("#", "%", ";", "//", "*x*", "/*")
_LEADING_TAGS = re.compile(r"(?:</?[A-Za-z][^<>()]*+>\s*+)++(?=\(\s*+[^\s()]*+\s*+(?:\(|$))")
_TRAILING_TAGS = re.compile(r"(?<=\))(?:\s*+</[A-Za-z]++>)++$")
_NESTED = re.compile(r"\([^\s()]++\s++[^\s()]++\s*+\)\s*+[()]")
_HEAD = re.compile(r"\(\s*+([^\s()]*+)\s*+(\(|$)?")


class Passage(NamedTuple):
    """The text that should be a tree, and the number of its first line."""

    line: int
    text: str


@dataclass(slots=True)
class _Block:
    line: int
    lines: list[str]
    rooted: bool  # it opens with a wrapper such as TOP
    apart: bool  # a blank line or markup comes before it
    balance: int = 0  # brackets opened, less brackets closed
    size: int = 0


def find_passages(lines: Iterable[str]) -> Iterator[Passage]:
    """Group lines into trees, leaving out blank lines, headers, comments and SGML."""
    pending: list[_Block] = []
    balance = size = 0
    for block in _find_blocks(lines):
        if pending and (size > MAX_TREE_CHARS or _starts_anew(block, pending)):
            yield from _give_up(pending)
            pending, balance, size = [], 0, 0
        pending.append(block)
        balance += block.balance
        size += block.size
        if balance <= 0:
            yield _join(pending)
            pending, balance, size = [], 0, 0
    yield from _give_up(pending)


def _starts_anew(block: _Block, pending: list[_Block]) -> bool:
    if block.rooted:
        return pending[-1].lines != ["("] or len(pending) > 1
    return block.apart and not pending[0].rooted and block.balance == 0 and _has_phrase(block)


def _has_phrase(block: _Block) -> bool:
    return len(block.lines) > 1 or block.lines[0].count("(") > 1


def _give_up(blocks: list[_Block]) -> Iterator[Passage]:
    """Yield a tree that never closed, and any unwrapped trees that were taken for its children."""
    if any(block.balance < 0 for block in blocks):  # they do close each other's brackets
        yield _join(blocks)
    else:
        yield from (_join([block]) for block in blocks)


def _join(blocks: list[_Block]) -> Passage:
    return Passage(blocks[0].line, " ".join(line for block in blocks for line in block.lines))


def _find_blocks(lines: Iterable[str]) -> Iterator[_Block]:
    block = None
    margin = 0
    apart = False
    for number, line in enumerate(lines, 1):
        text = line.strip().lstrip("\ufeff")  # joined files have byte order marks inside
        if text.startswith("<") and (tags := _LEADING_TAGS.match(text)):
            text, apart = text[tags.end() :], True
        if text.endswith(">"):
            text = _TRAILING_TAGS.sub("", text)
        if not text.startswith(("(", ")")):
            word_may_follow = block and block.balance > 0 and not block.lines[-1].endswith(")")
            if not text or (not word_may_follow and _is_prose(text)):
                apart = True
                continue
        indent = len(line) - len(line.lstrip())
        head = _HEAD.match(text)
        rooted = bool(head and head[1] in ROOT_LABELS and head[2] is not None)
        if block is None:
            begins = True
        elif head and indent <= margin:
            begins = True
        else:
            closed = block.balance <= 0 and not text.startswith(")")
            begins = closed and (rooted or apart or not head)
        if block is None or begins:
            if block:
                yield block
            block, margin = _Block(number, [], rooted, apart), indent
        if block.size <= MAX_TREE_CHARS:  # past the limit the tree is refused, so keep no more
            block.lines.append(text)
            block.size += len(text) + 1
        block.balance += text.count("(") - text.count(")")
        apart = False
    if block:
        yield block


def _is_prose(text: str) -> bool:
    """Whether a line is a comment, markup or a header, and not a tree that lost its start."""
    return text.startswith(_COMMENT) or not _NESTED.search(text)
