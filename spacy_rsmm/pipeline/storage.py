"""Where trees lie on a Doc: one record for each sentence, in `user_data`.

A record's key is that of a Token extension on the sentence's first word, so `Doc.from_docs` and
`Span.as_doc` move it along with the text. `as_doc` also copies the records of the sentences that it
leaves behind, so a record counts only where the text at its place is the text that it was made for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ..trees.spans import from_nodes, to_nodes
from ..trees.tree import Tree
from . import records
from .records import Layout, NodeLike, StaleTreeError

NO_TAG = "XX"  # the label of a leaf whose token has no tag
_NAME = "rsmm_tree"


@dataclass(frozen=True)
class Sentence:
    """A stored tree, fitted to the Doc as it is now. Nodes are named by their preorder position."""

    doc: Doc
    tokens: list[int]  # the token index of each word
    layout: Layout

    def span(self, position: int = 0, label: str = "") -> Span:
        node = self.layout.nodes[position]
        return Span(self.doc, self.tokens[node.start], self.tokens[node.end - 1] + 1, label)

    def tree(self, position: int = 0) -> Tree:
        words = (self.doc[i] for i in self.tokens)
        leaves = [Tree.leaf(word.tag_ or NO_TAG, word.text, word.i) for word in words]
        return from_nodes(self.layout.nodes[position : self.layout.stops[position]], leaves)


def write_nodes(
    doc: Doc,
    tokens: Sequence[int],
    nodes: Sequence[NodeLike],
    *,
    probability: float | None = None,
    prefix: str = "",
) -> None:
    """Store one sentence: its words' token indices, and its nodes over those words in preorder."""
    saved = records.encode([doc[i].text for i in tokens], nodes, probability)
    doc.user_data[_key(doc, tokens[0], prefix)] = saved


def write_tree(doc: Doc, tree: Tree, prefix: str = "") -> None:
    """Store one sentence's tree, whose offsets are token offsets. Tags stay with the tokens."""
    write_nodes(doc, [leaf.start for leaf in tree.leaves()], to_nodes(tree), prefix=prefix)


def has_trees(doc: Doc, prefix: str = "") -> bool:
    return any(_stored_keys(doc, prefix))


def clear_trees(doc: Doc, prefix: str = "") -> None:
    for key in list(_stored_keys(doc, prefix)):
        del doc.user_data[key]


def read_trees(doc: Doc, prefix: str = "") -> list[Tree]:
    """Give each sentence's tree, or nothing if the Doc has none stored."""
    if not has_trees(doc, prefix):
        return []
    return [sentence.tree() for sentence in read_sentences(doc, prefix)]


def read_sentences(doc: Doc, prefix: str = "") -> Iterator[Sentence]:
    """Yield the sentences in order. Every word must belong to one."""
    i = 0
    while i < len(doc):
        if not doc[i].text.isspace():
            sentence = _sentence_from(doc, i, prefix)
            if sentence is None:
                raise _no_tree(doc, i, prefix)
            yield sentence
            i = sentence.tokens[-1]
        i += 1


def sentence_around(doc: Doc, i: int, prefix: str = "") -> Sentence:
    """Find the sentence of the word at token `i`, in time linear in that sentence."""
    for start in range(i, -1, -1):
        sentence = _sentence_from(doc, start, prefix)
        if sentence is not None:
            if i <= sentence.tokens[-1]:
                return sentence
            break
    raise _no_tree(doc, i, prefix)


def _key(doc: Doc, i: int, prefix: str) -> tuple[str, str, int, None]:
    token = doc[i]
    text = token.text
    return ("._.", prefix + _NAME, token.idx + len(text) - len(text.lstrip()), None)


def _stored_keys(doc: Doc, prefix: str) -> Iterator[tuple]:
    head = ("._.", prefix + _NAME)
    return (key for key in doc.user_data if isinstance(key, tuple) and key[:2] == head)


def _sentence_from(doc: Doc, start: int, prefix: str) -> Sentence | None:
    """Read the sentence whose first word is token `start`, if a record for that text lies there."""
    saved = doc.user_data.get(_key(doc, start, prefix))
    if saved is None or doc[start].text.isspace():
        return None
    record = records.decode(saved)
    size = record.boundaries[-1]
    tokens, words, n_characters = [], [], 0
    for token in doc[start:]:
        if word := records.squeeze(token.text):
            tokens.append(token.i)
            words.append(word)
            n_characters += len(word)
            if n_characters >= size:
                break
    if records.checksum("".join(words)[:size]) != record.checksum:
        return None
    if n_characters > size:
        raise StaleTreeError(f"the token {doc[tokens[-1]].text!r} joins two sentences")
    _check_sentence_starts(doc, start, tokens[-1])
    return Sentence(doc, tokens, records.fit(record, tuple(words)))


def _check_sentence_starts(doc: Doc, first: int, last: int) -> None:
    for token in doc[first + 1 : last + 1]:
        if token.is_sent_start:
            raise StaleTreeError(f"a sentence now starts at token {token.i} ({token.text!r})")
    i = first
    while i > 0 and doc[i].is_sent_start is False:
        i -= 1
        if not doc[i].text.isspace():
            raise StaleTreeError(f"no sentence starts at token {first} ({doc[first].text!r}) now")


def _no_tree(doc: Doc, i: int, prefix: str) -> ValueError:
    if has_trees(doc, prefix):
        return StaleTreeError(f"no tree was made for the text at token {i} ({doc[i].text!r})")
    component = f"rsmm_parser with extension_prefix={prefix!r}" if prefix else "rsmm_parser"
    return ValueError(
        f"This Doc is not parsed: it has no tree from {component}. Run that component on it. If "
        "it was parsed before, keep its user data: DocBin(store_user_data=True), "
        "Span.as_doc(copy_user_data=True)."
    )
