"""The `._.` attributes: getters over the stored trees, with benepar's names and values."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..trees.heads import rules_for
from ..trees.labels import answers_to
from ..trees.spans import Chain, under_top
from ..trees.tree import TOP, Tree
from .chains import chain_span, empty_node_of, node_of
from .setting import set_doc_tree, set_sentence_tree
from .storage import StoredTree, read_sentences, sentence_around


class NonConstituentException(Exception):
    """The span is no node of its sentence's tree."""


def register_extensions(prefix: str = "") -> None:
    """Register the `._.` attributes, to read saved Docs without the component.

    `prefix` is the `extension_prefix` that the Docs were parsed with. Calling this again is safe.
    """
    wanted = [
        (owner, prefix + name, _Getter(read, prefix), partial(_set, name, prefix))
        for owner, readers in _EXTENSIONS.items()
        for name, read in readers.items()
    ]
    for owner, name, *_ in wanted:
        if owner.has_extension(name) and not isinstance(owner.get_extension(name)[2], _Getter):
            raise ValueError(
                f"{owner.__name__}._.{name} is already registered by other code; importing benepar "
                "does that. Remove the import, or give these attributes other names with "
                'config={"extension_prefix": "rsmm_"} or register_extensions("rsmm_").'
            )
    for owner, name, getter, setter in wanted:
        owner.set_extension(name, getter=getter, setter=setter, force=True)


def copy_spans(
    doc: Doc, key: str, labels: Collection[str] | None, prefix: str = "", by_category: bool = False
) -> None:
    """Set `doc.spans[key]` to the phrases with these labels (None: all), in preorder."""

    def is_wanted(label: str) -> bool:
        return labels is None or any(name in labels for name in answers_to([label], by_category))

    doc.spans[key] = [
        chain_span(doc, s.tokens[start], s.tokens[end - 1] + 1, label, chain[:depth])
        for s in read_sentences(doc, prefix)
        for start, end, chain, _ in s.layout.nodes
        for depth, label in enumerate(chain)
        if (depth or label != TOP) and is_wanted(label)
    ]


def head_rules(doc: Doc) -> str | None:
    """None leaves the choice to the labels, as a Doc read with a bare Vocab has no language."""
    return {"zh": "chinese", "id": "indonesian"}.get(doc.lang_)


def locate(span: Span, prefix: str = "") -> tuple[StoredTree, int] | None:
    """Find a span's node, ignoring whitespace at its edges. None means that it has no word."""
    first = next((token.i for token in span if not token.text.isspace()), None)
    if first is None:
        return None
    sentence = sentence_around(span.doc, first, prefix)
    beyond = span.doc[min(sentence.tokens[-1] + 1, span.end) : span.end]
    words = bisect_left(sentence.tokens, first), bisect_left(sentence.tokens, span.end)
    position = sentence.layout.positions.get(words)
    if position is None or not all(token.text.isspace() for token in beyond):
        raise NonConstituentException(f"Span is not a constituent: {span.text}")
    return sentence, position


@dataclass(frozen=True)
class _Getter:
    """A getter that knows its prefix and, unlike a closure, can be pickled for `n_process`."""

    read: Callable[[Any, str], Any]
    prefix: str

    def __call__(self, target: Doc | Span | Token) -> Any:
        if isinstance(target, Token):
            target = target.doc[target.i : target.i + 1]
        return self.read(target, self.prefix)


def _set(name: str, prefix: str, target: Any, value: Any) -> None:
    """Without a setter, spaCy would take a value and never give it back."""
    if name != "parse_tree":
        raise AttributeError(
            f"{prefix}{name} follows from the tree, and cannot be set. Set {prefix}parse_tree on "
            "the sentence or the Doc."
        )
    (set_doc_tree if isinstance(target, Doc) else set_sentence_tree)(target, value, prefix)


def _shown(chain: Chain) -> Chain:
    return chain[1:] if chain[:1] == (TOP,) else chain


def _doc_tree(doc: Doc, prefix: str) -> Tree | None:
    trees = [sentence.traced() for sentence in read_sentences(doc, prefix)]
    return under_top(trees) if trees else None


def _tree(span: Span, prefix: str) -> Tree | None:
    if not (found := locate(span, prefix)):
        return empty_node_of(span, prefix)
    sentence, position = found
    return node_of(span, sentence.traced(position), is_root=position == 0)


def _labels(span: Span, prefix: str) -> Chain:
    if not (found := locate(span, prefix)):
        return ()
    sentence, position = found
    return _shown(sentence.layout.nodes[position].chain)


def _parse_string(span: Span, prefix: str) -> str:
    tree = _tree(span, prefix)
    if tree is None:
        return ""
    is_wrapped = tree.label == TOP != span.label_ and len(tree.children) == 1
    return str(tree.children[0] if is_wrapped else tree)


def _head(span: Span, prefix: str) -> Token | None:
    if not (found := locate(span, prefix)):
        return None
    sentence, position = found
    rules = head_rules(span.doc) or rules_for(sentence.tree())
    return span.doc[sentence.tree(position).head(rules).start]


def _enclosing(span: Span, prefix: str) -> Span | None:
    words = [token.i for token in span if not token.text.isspace()]
    if not words:
        return None
    sentence = sentence_around(span.doc, words[0], prefix)
    if words[-1] > sentence.tokens[-1]:
        return None
    start, layout = bisect_left(sentence.tokens, words[0]), sentence.layout
    end = start + len(words)
    if (start, end) in layout.positions:
        return span
    around = (p for p, node in enumerate(layout.nodes) if node.start <= start and end <= node.end)
    return sentence.span(max(around))


def _parent(span: Span, prefix: str) -> Span | None:
    if not (found := locate(span, prefix)):
        return None
    sentence, position = found
    parent = sentence.layout.parents[position]
    return None if parent is None else sentence.span(parent)


def _children(span: Span, prefix: str) -> Iterator[Span]:
    if found := locate(span, prefix):
        sentence, position = found
        child = position + 1
        while child < sentence.layout.stops[position]:
            yield sentence.span(child)
            child = sentence.layout.stops[child]


def _constituents(span: Span, prefix: str) -> Iterator[Span]:
    if found := locate(span, prefix):
        sentence, position = found
        yield from map(sentence.span, range(position, sentence.layout.stops[position]))


def _confidence(span: Span, prefix: str) -> float | None:
    if not (found := locate(span, prefix)):
        return None
    sentence, position = found
    return sentence.layout.nodes[position].confidence


def _probability(span: Span, prefix: str) -> float | None:
    if not (found := locate(span, prefix)):
        return None
    sentence, position = found
    return sentence.layout.probability if position == 0 else None


_EXTENSIONS: dict[Any, dict[str, Callable[[Any, str], Any]]] = {
    Doc: {"parse_tree": _doc_tree},
    Span: {
        "parse_tree": _tree,
        "labels": _labels,
        "parse_string": _parse_string,
        "parent": _parent,
        "children": _children,
        "constituents": _constituents,
        "parse_enclosing": _enclosing,
        "parse_head": _head,
        "parse_confidence": _confidence,
        "parse_probability": _probability,
    },
    Token: {"labels": _labels, "parse_string": _parse_string, "parent": _parent},
}
