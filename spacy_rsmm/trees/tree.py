"""The immutable tree. Nothing here recurses, so only exports and drawings limit its depth."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import drawing, export, heads, latex, svg
from .brackets import Flat, parse_flat
from .escapes import escape
from .labels import TOP as TOP
from .labels import TRACE, function_suffix, strip_label, without_index

if TYPE_CHECKING:
    import nltk


# A node without its children: label, number of children, word, start, confidence.
_Flat = tuple[str, int, str | None, int, float | None]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Tree:
    """A phrase with children, or a leaf: a word, whose label is its tag.

    `start` and `end` are token offsets, so `doc[tree.start : tree.end]` is the tree's span. Trees
    are equal when their labels, words and shapes are, wherever they stand in a Doc.

    An empty element is a leaf tagged `-NONE-`. It covers no token, so `start` equals `end`.

    A phrase that was read from brackets is `as_written`: a pattern sees its whole label. Any other,
    such as a model's, shows its function tags only to a pattern that names them.

    >>> print(Tree.phrase("NP", [Tree.leaf("JJ", "red", 0), Tree.leaf("NNS", "kites", 1)]))
    (NP (JJ red) (NNS kites))
    """

    label: str
    children: tuple[Tree, ...]
    start: int
    end: int
    word: str | None = None
    confidence: float | None = None
    as_written: bool = True

    @classmethod
    def leaf(cls, tag: str, word: str, index: int, confidence: float | None = None) -> Tree:
        """Make the leaf of the token at `index`. `word` is its real text, with no escapes.

        With the tag `-NONE-`, make the empty element before that token.
        """
        return cls(tag, (), index, index + (tag != TRACE), word, confidence)

    @classmethod
    def phrase(cls, label: str, children: Iterable[Tree], confidence: float | None = None) -> Tree:
        """Make the node that covers `children`."""
        children = tuple(children)
        if not children:
            raise ValueError(f"The phrase {label!r} has no children; use Tree.leaf for a word.")
        return cls(label, children, children[0].start, children[-1].end, None, confidence, False)

    @classmethod
    def from_string(cls, text: str) -> Tree:
        """Read one bracketed tree as it is written. An unlabelled outer bracket becomes `TOP`.

        >>> Tree.from_string("(NP (NN tea) (-RRB- -RRB-))").words()
        ['tea', ')']
        """
        return from_flat([(label or TOP, n, word) for label, n, word in parse_flat(text)])

    @property
    def is_leaf(self) -> bool:
        return not self.children

    @property
    def is_empty(self) -> bool:
        """Whether this is an empty element, or a phrase that has nothing else."""
        return self.start == self.end

    @property
    def category(self) -> str:
        """The label without its function tags and indices."""
        return strip_label(self.label)

    @property
    def functions(self) -> tuple[str, ...]:
        """The label's function tags.

        >>> subject = Tree.from_string("(NP-SBJ-1 (PRP We))")
        >>> subject.category, subject.functions
        ('NP', ('SBJ',))
        """
        return tuple(filter(None, function_suffix(self.label).split("-")))

    def subtrees(self) -> Iterator[Tree]:
        """Yield this tree and every node under it, leaves included, in preorder."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def leaves(self) -> list[Tree]:
        return [node for node in self.subtrees() if not node.children]

    def words(self) -> list[str]:
        """The words of the text, so without any empty elements."""
        return [n.word for n in self.subtrees() if n.word is not None and n.start != n.end]

    def without_traces(self) -> Tree:
        """Give the tree without its indices, its empty elements, and the phrases of those alone.

        >>> print(Tree.from_string("(S-1 (NP (-NONE- *)) (VP (VB Go)))").without_traces())
        (S (VP (VB Go)))
        """
        nodes = list(self.subtrees())
        if all(n.start != n.end and without_index(n.label) == n.label for n in nodes):
            return self
        built: list[Tree | None] = []
        for node in reversed(nodes):
            children = tuple(filter(None, [built.pop() for _ in node.children]))
            rest = node.start, node.end, node.word, node.confidence, node.as_written
            is_kept = children or (node.is_leaf and not node.is_empty)
            built.append(Tree(without_index(node.label), children, *rest) if is_kept else None)
        if built[0] is None:
            raise ValueError(f"Nothing is left of {str(self)[:60]} without its traces.")
        return built[0]

    def head(self, rules: str | None = None) -> Tree:
        """Give the leaf that heads this phrase.

        rules: "collins", "content", "chinese" or "indonesian". By default they go by the labels,
            and an English tree takes "collins".

        >>> phrase = Tree.from_string("(PP (IN of) (NP (DT the) (NN jar)))")
        >>> phrase.head().word, phrase.head("content").word
        ('of', 'jar')
        """
        rules = heads.rules_for(self) if rules is None else rules
        if self.is_empty:
            return heads.head_leaf(self, rules)
        head = heads.head_leaf(plain := self.without_traces(), rules)
        overt = (leaf for leaf in self.leaves() if not leaf.is_empty)
        return next(own for own, it in zip(overt, plain.leaves(), strict=True) if it is head)

    def to_dependencies(self, rules: str | None = None) -> list[int]:
        """Give for each word the position of its head among this tree's words, or -1 for the root.

        rules: As for `head`, but by default an English tree takes "content".

        >>> Tree.from_string("(PP (IN of) (NP (DT the) (NN jar)))").to_dependencies()
        [2, 2, -1]
        """
        rules = heads.rules_for(self, "content") if rules is None else rules
        return [] if self.is_empty else heads.dependencies(self.without_traces(), rules)

    def to_nltk(self) -> nltk.Tree:
        """Give the `nltk.Tree` of `str(self)`, so with `-LRB-` for `(` and so on."""
        return export.to_nltk(self)

    def to_json(self) -> dict[str, Any]:
        """Give nested dictionaries that `json.dumps` takes.

        >>> Tree.from_string("(NN tea)").to_json()
        {'label': 'NN', 'start': 0, 'end': 1, 'word': 'tea'}
        """
        return export.to_json(self)

    def to_indented(self, width: int = 80) -> str:
        """Write brackets on several lines, breaking each phrase that would pass `width`.

        >>> print(Tree.from_string("(S (NP (JJ Red) (NNS kites)) (VP (VBP soar)))").to_indented(30))
        (S
          (NP (JJ Red) (NNS kites))
          (VP (VBP soar)))
        """
        return export.to_indented(self, width)

    def to_drawing(self) -> str:
        """Draw the tree for a terminal.

        >>> print(Tree.from_string("(NP (JJ red) (NNS kites))").to_drawing())
            NP
         ┌──┴──┐
         JJ   NNS
        red  kites
        """
        return drawing.draw_text(self)

    def to_svg(self) -> str:
        """Draw the tree as an SVG document."""
        return svg.draw_svg(self)

    def to_latex(self) -> str:
        r"""Write a `forest` environment, for a document with `\usepackage{forest}`.

        >>> print(Tree.from_string("(NP (CD 50%) (NN off))").to_latex())
        \begin{forest} for tree={parent anchor=south, child anchor=north}
        [NP
          [CD [{50\%}]]
          [NN [off]]]
        \end{forest}
        """
        return latex.to_latex(self)

    def _repr_svg_(self) -> str | None:
        return self._if_small(svg.draw_svg)

    def _repr_html_(self) -> str | None:
        """Notebooks prefer this. They would shrink a wide SVG until it could not be read."""
        return self._if_small(svg.draw_html)

    def _if_small(self, draw: Callable[[Tree], str]) -> str | None:
        try:
            return draw(self)
        except export.TreeTooLargeError:
            return None  # the notebook shows the brackets instead

    def __str__(self) -> str:
        pieces = []
        stack: list[Tree | None] = [self]  # None closes a phrase
        while stack:
            node = stack.pop()
            if node is None:
                pieces.append(")")
            elif node.word is None:
                pieces.append(f" ({escape(node.label)}")
                stack.append(None)
                stack.extend(reversed(node.children))
            else:
                # NLTK would read a backslash and the bracket after it as an escaped bracket.
                gap = " " if node.word.endswith("\\") else ""
                pieces.append(f" ({escape(node.label)} {escape(node.word)}{gap})")
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._shape() == other._shape()

    def __hash__(self) -> int:
        return hash(self._shape())

    def __reduce__(self) -> tuple[object, tuple[list[_Flat], bool]]:
        as_written = any(node.as_written for node in self.subtrees() if node.children)
        return _rebuild, (_flatten(self), as_written)

    def _shape(self) -> tuple[tuple[str, int, str | None], ...]:
        return tuple((node.label, len(node.children), node.word) for node in self.subtrees())


def from_flat(nodes: Flat) -> Tree:
    """Build the tree of brackets, as they are written, with its words numbered from 0."""
    numbered: list[_Flat] = []
    index = 0
    for label, n_children, word in nodes:
        numbered.append((label, n_children, word, index, None))
        index += word is not None and label != TRACE
    return _rebuild(numbered)


def as_parsed(tree: Tree) -> Tree:
    """Make a tree that was saved in brackets a model's tree again, which is not `as_written`."""
    return _rebuild(_flatten(tree), False)


def _flatten(tree: Tree) -> list[_Flat]:
    return [(n.label, len(n.children), n.word, n.start, n.confidence) for n in tree.subtrees()]


def _rebuild(nodes: list[_Flat], as_written: bool = True) -> Tree:
    """Build a tree from its nodes in preorder. Pickles name this function."""
    stack: list[Tree] = []
    for label, n_children, word, start, confidence in reversed(nodes):
        if word is None:
            below = tuple([stack.pop() for _ in range(n_children)])
            start, end = below[0].start, below[-1].end
            stack.append(Tree(label, below, start, end, None, confidence, as_written))
        else:
            stack.append(Tree.leaf(label, word, start, confidence))
    return stack[0]
