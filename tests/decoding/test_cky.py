"""CKY against the exact decoder, and its training against the baseline of the papers."""

import numpy as np
import oracle
import pytest
from oracle import GRAMMAR, random_scores

from spacy_rsmm.decoding import cky, exact
from spacy_rsmm.decoding.cost import parsing_cost
from spacy_rsmm.decoding.decoders import CKY
from spacy_rsmm.decoding.labelling import all_spans
from spacy_rsmm.losses import MaxMargin


def problem(lengths, seed):
    scores = random_scores(lengths, seed).without_siblings()
    return scores, cky.decode(
        random_scores(lengths, seed + 99), parsing_cost(scores.lengths, GRAMMAR)
    )


def test_it_equals_the_exact_decoder_without_sibling_scores():
    scores = random_scores([1, 2, 5, 17, 30], seed=5)
    cost = parsing_cost(scores.lengths, GRAMMAR)
    expected, found = exact.decode(scores.without_siblings(), cost), cky.decode(scores, cost)
    assert found.totals == pytest.approx(expected.totals, abs=1e-3)
    assert found.nodes.tolist() == expected.nodes.tolist()


@pytest.mark.parametrize("kind", ["spans", "cross-span"])
@pytest.mark.parametrize("seed", range(8))
def test_the_loss_is_the_greatest_violation_of_any_binary_tree(kind, seed):
    n = 7
    scores, gold = problem([n], seed)
    scores = scores.scaled(0.5)
    labels = {(start, end): label for start, end, label in gold.nodes.tolist()}

    def best_label(start, end):
        values = scores.spans(*np.array([[start], [end]]))[0].tolist()
        if end - start > 1:
            values[0] = -np.inf if end - start == n else 0.0
        crosses = kind == "cross-span" and any(oracle.crosses((start, end), it) for it in labels)
        right = labels.get((start, end), 0)
        return max(value + (label != right or crosses) for label, value in enumerate(values))

    best = {span: best_label(*span) for span in zip(*all_spans(scores.lengths), strict=True)}
    trees = map(oracle.preorder, oracle.shapes(0, n))
    top = max(sum(best[node[:2]] for node in tree) for tree in trees if len(tree) == 2 * n - 1)
    loss = MaxMargin(kind)(scores, gold, GRAMMAR, CKY())
    assert loss.item() == pytest.approx(top - scores.of(gold).item(), abs=1e-3)
