"""Score the words and the sentence starts that are found in ICON's sentences, typed and run on."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

import spacy
import typer
from spacy.language import Language

from spacy_rsmm import read_treebank
from spacy_rsmm.cli.reporting import friendly_errors

from .typed_text import typed

TOKENIZERS = {"Ours": "spacy-rsmm.Tokenizer.v1", "spaCy's": "spacy.Tokenizer.v1"}


def spans(pieces: Iterable[str]) -> set[tuple[int, int]]:
    """Where the pieces lie, in a text without its spaces."""
    return set(pairwise(accumulate((len("".join(it.split())) for it in pieces), initial=0)))


def f1(gold: Iterable[str], found: Iterable[str]) -> float:
    right, ours = spans(gold), spans(found)
    return 200 * len(right & ours) / (len(right) + len(ours))


def pipeline(tokenizer: str) -> Language:
    nlp = spacy.blank("id", config={"nlp": {"tokenizer": {"@tokenizers": tokenizer}}})
    nlp.add_pipe("rsmm_senter")
    return nlp


def main(trees: Path) -> None:
    with friendly_errors():
        gold = list(read_treebank(trees))
        texts = list(map(typed, gold))
        for name, tokenizer in TOKENIZERS.items():
            doc = pipeline(tokenizer)(" ".join(texts))
            words = f1((word for tree in gold for word in tree.words()), (it.text for it in doc))
            sentences = f1(texts, (it.text for it in doc.sents))
            print(f"{name}: F1 {words:.2f} on words, and {sentences:.2f} on whole sentences")


if __name__ == "__main__":
    typer.run(main)
