"""The CRF, marginals and k-best, against enumeration."""

from collections import Counter

import numpy as np
import oracle
import pytest
import torch
from backends import EXACT, backend, needs_gpu
from oracle import GRAMMAR, random_scores

from spacy_rsmm.decoding import exact
from spacy_rsmm.decoding import expected as expected_f1
from spacy_rsmm.decoding.cost import Constraint, parsing_cost
from spacy_rsmm.decoding.decoders import Exact
from spacy_rsmm.decoding.gpu import partition
from spacy_rsmm.decoding.kbest import k_best
from spacy_rsmm.decoding.labelling import all_spans
from spacy_rsmm.decoding.marginals import Marginals
from spacy_rsmm.losses import CRF

DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def distribution(scores, trees):
    values = torch.tensor([*map(oracle.scorer(scores), trees)], dtype=torch.float64)
    return dict(zip(trees, values.softmax(0).tolist(), strict=True))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("required", [None, (4, 6)])
def test_marginals_and_tree_probabilities(required, device, empty):
    scores = random_scores([2, 4, 1], 0, device=device, empty=empty)
    brackets = [Constraint(*required, np.zeros(4, "f"))] if required else []
    cost = parsing_cost(scores.lengths, GRAMMAR, brackets)
    of_trees, of_nodes = {}, Counter()
    for first, n in zip(oracle.firsts(scores), scores.lengths.tolist(), strict=True):
        trees = oracle.all_trees(first, n)
        if required and n == 4:
            trees = [tree for tree in trees if any(node[:2] == required for node in tree)]
        of_trees |= distribution(scores, trees)
    for tree, probability in of_trees.items():
        of_nodes.update(dict.fromkeys(tree, probability))
    marginals, (starts, ends) = Marginals(scores, cost), all_spans(scores.lengths, scores.device)
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    expected = [[of_nodes[a, b, k] for k in range(4)] for a, b in spans]
    assert marginals.of_spans(starts, ends).cpu().numpy() == pytest.approx(
        np.array(expected), abs=1e-4
    )
    best = exact.decode(scores, cost)
    expected = [of_trees[tree] for tree in oracle.trees_of(best, scores)]
    assert marginals.of(best)[1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "device"), EXACT)
def test_marginals_compute_only_the_gradient_that_they_read(name, device, empty, monkeypatch):
    """No backend goes back through the sibling scorer, though its weights are learning."""
    module, computed = backend(name), []
    function = (module if name == "cpu.exact" else partition)._LogPartition
    backward = function.backward

    def spy(*args):
        gradients = backward(*args)
        computed.extend(gradient is not None for gradient in gradients)
        return gradients

    monkeypatch.setattr(function, "backward", staticmethod(spy))
    monkeypatch.setattr("spacy_rsmm.decoding.marginals.log_partition", module.log_partition)
    scores = random_scores([5], 0, device=device, empty=empty)
    for weight in *scores.spans, *scores.siblings:
        weight.requires_grad_()
    Marginals(scores, parsing_cost(scores.lengths, GRAMMAR))
    others = [False] * (1 if name == "cpu.exact" else 2)  # the potentials, and a GPU's passes
    assert computed == [*others, True, *[False] * 6]  # then r, open, five factors


@pytest.mark.parametrize("device", DEVICES)
def test_crf_loss_is_the_negative_log_likelihood(device, empty):
    scores = random_scores([4], 1, device=device, empty=empty)
    gold = exact.decode(random_scores([4], 2), parsing_cost(scores.lengths, GRAMMAR))
    probability = distribution(scores, oracle.all_trees(0, 4))[oracle.trees_of(gold, scores)[0]]
    assert CRF()(scores, gold, GRAMMAR, Exact()).item() == pytest.approx(
        -np.log(probability), abs=1e-4
    )


def test_crf_gradients_equal_finite_differences(empty):
    scores = random_scores([6, 3], 3, empty=empty)
    gold = exact.decode(random_scores([6, 3], 4), parsing_cost(scores.lengths, GRAMMAR))
    weights = [tensor.requires_grad_() for tensor in (*scores.spans, *scores.siblings)]

    def loss():
        return CRF()(scores, gold, GRAMMAR, Exact())

    for weight, gradient in zip(weights, torch.autograd.grad(loss(), weights), strict=True):
        step = 2e-3 * gradient / gradient.norm()
        with torch.no_grad():
            weight += step
            above = loss().item()
            weight -= 2 * step
            below = loss().item()
            weight += step
        assert (above - below) / 4e-3 == pytest.approx(gradient.norm().item(), rel=0.02)


@pytest.mark.parametrize(("n", "k"), [(1, 5), (2, 100), (3, 40), (4, 200)])
def test_k_best_equals_enumeration(n, k, empty):
    scores = random_scores([n], n, empty=empty)
    score = oracle.scorer(scores)
    found = k_best(scores, parsing_cost(scores.lengths, GRAMMAR), k)
    trees = [oracle.trees_of(parts, scores)[0] for parts in found]
    expected = sorted(map(score, oracle.all_trees(0, n)), reverse=True)[:k]
    assert len(set(trees)) == len(trees)
    assert [*map(score, trees)] == pytest.approx(expected, abs=1e-4)
    assert [parts.totals[0] for parts in found] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("scale", [1, 0])  # at 0 every tree ties
def test_the_first_of_k_best_is_the_ordinary_parse(scale):
    scores = random_scores([20], 5).scaled(scale)
    cost = parsing_cost(scores.lengths, GRAMMAR)
    assert k_best(scores, cost, 3)[0].nodes.tolist() == exact.decode(scores, cost).nodes.tolist()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_decoding_for_expected_f1_equals_enumeration(seed, empty):
    chains = [(), ("S",), ("S", "VP"), ("VP",)]
    scores = random_scores([4], seed, empty=empty).scaled(2)
    of_trees, of_brackets = distribution(scores, oracle.all_trees(0, 4)), Counter()

    def brackets(tree):
        return [(start, end, name) for start, end, label in tree for name in chains[label]]

    def gain(tree):
        return sum(of_brackets[bracket] - expected_f1.THRESHOLD for bracket in brackets(tree))

    for tree, probability in of_trees.items():
        of_brackets.update(dict.fromkeys(brackets(tree), probability))
    counts = np.array([[chain.count(name) for name in ("S", "VP")] for chain in chains], "f")
    found = expected_f1.decode(
        scores, parsing_cost(scores.lengths, GRAMMAR._replace(brackets=counts))
    )
    assert gain(oracle.trees_of(found, scores)[0]) == pytest.approx(
        max(map(gain, of_trees)), abs=5e-3
    )
