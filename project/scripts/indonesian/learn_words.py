"""Learn the tokenizer's lexicon from ICON's training trees."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import torch
import typer
from torch.nn import functional

from spacy_rsmm import Tree, read_treebank
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.segmenting.indonesian.lexicon import NYA, Lexicon
from spacy_rsmm.textfiles import atomic_output

FOLDS = 10
_SMALLEST = 0.02  # a weight below this is left out


def commonest_tags(trees: Sequence[Tree]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for tree in trees:
        for word, leaf in zip(tree.words(), tree.leaves(), strict=True):
            if word.isalpha():
                counts[word.lower()][leaf.label] += 1
    return {word: tags.most_common(1)[0][0] for word, tags in counts.items()}


def cases(tree: Tree, lexicon: Lexicon) -> Iterator[tuple[list[str], bool]]:
    """The features of each written word that ends in `nya`, and whether it is two words."""
    written: list[tuple[str, bool]] = []
    for word in tree.words():
        if word.lower() == NYA and written and written[-1][0].isalpha():
            written[-1] = written[-1][0] + word, True
        else:
            written.append((word, False))
    before = ""
    for (word, is_two), (after, _) in zip_longest(written, written[1:], fillvalue=("", False)):
        if word.isalpha() and word.lower().endswith(NYA) and len(word) > len(NYA):
            yield lexicon.features(before, word, after), is_two
        before = word if before or word.isalnum() else ""


def learn(trees: Sequence[Tree], penalty: float) -> Lexicon:
    """A tree's features use the tags of the other folds, so some of its stems are new there too."""
    examples = []
    for fold in range(FOLDS):
        others = Lexicon(commonest_tags([t for k, t in enumerate(trees) if k % FOLDS != fold]), {})
        examples += [case for tree in trees[fold::FOLDS] for case in cases(tree, others)]
    if not examples:
        raise ValueError(f"No word of the trees ends in {NYA}. Name ICON's training trees.")
    ids = {name: k for k, name in enumerate(sorted({it for names, _ in examples for it in names}))}
    rows = torch.tensor([[ids[name] for name in names] for names, _ in examples])
    targets = torch.tensor([is_two for _, is_two in examples], dtype=torch.float64)
    weights = torch.zeros(len(ids), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = weights[rows].sum(1)
        total = functional.binary_cross_entropy_with_logits(scores, targets, reduction="sum")
        (total := total + penalty * weights.square().sum()).backward()
        return total

    optimiser.step(loss)
    found = zip(ids, weights.tolist(), strict=True)
    kept = {name: round(weight, 2) for name, weight in found if abs(weight) >= _SMALLEST}
    return Lexicon(commonest_tags(trees), kept)


def main(
    trees: Path,
    output: Path,
    penalty: Annotated[float, typer.Option(min=0, help="On the squared weights.")] = 0.1,
) -> None:
    with friendly_errors():
        lexicon = learn(list(read_treebank(trees)), penalty)
        with atomic_output(output) as temporary:
            temporary.write_text(lexicon.to_json(), encoding="utf-8")
        print(f"{output}: {len(lexicon.tags):,} words and {len(lexicon.weights):,} weights")


if __name__ == "__main__":
    typer.run(main)
