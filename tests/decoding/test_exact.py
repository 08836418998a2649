"""The reference against enumeration, and every backend against the reference."""

import math

import numpy as np
import oracle
import pytest
import torch
from backends import EXACT, backend, decode
from oracle import GRAMMAR, random_scores

from spacy_rsmm.decoding import reference
from spacy_rsmm.decoding.cost import COSTS, parsing_cost, training_cost
from spacy_rsmm.decoding.labelling import make_potentials, sum_of_clusters
from spacy_rsmm.scores import Parts

TWO_LABELS = np.array([0, 1])


def one_phrase_label(start, end, is_root):
    return [0, 1] if end - start == 1 and not is_root else [1]


def test_the_oracle_finds_the_known_number_of_shapes():
    assert [len(oracle.shapes(0, n)) for n in range(1, 7)] == [1, 1, 3, 11, 45, 197]


@pytest.mark.parametrize("n", range(1, 7))
def test_reference_equals_enumeration(n, empty):
    if n <= 4:
        scores, grammar = random_scores([n], n, empty=empty), GRAMMAR
        trees = oracle.all_trees(0, n)
    else:
        scores = random_scores([n], n, TWO_LABELS, n_clusters=3, empty=empty)
        grammar = GRAMMAR._replace(needs=GRAMMAR.needs[:2])
        trees = oracle.all_trees(0, n, one_phrase_label)
    values = torch.tensor([*map(oracle.scorer(scores), trees)])
    cost = parsing_cost(scores.lengths, grammar)

    def log_sum(scores):
        return reference.totals(make_potentials(scores, cost, sum_of_clusters), torch.logsumexp)

    best = reference.totals(make_potentials(scores, cost), torch.amax)
    assert best.item() == pytest.approx(values.max().item(), abs=1e-4)
    assert log_sum(scores).item() == pytest.approx(values.logsumexp(0).item(), abs=1e-4)
    assert log_sum(scores.scaled(0)).item() == pytest.approx(math.log(len(trees)), abs=1e-4)


def random_gold(scores, seed):
    other = random_scores(scores.lengths.tolist(), seed + 1000)
    return decode("cpu.exact", other, parsing_cost(scores.lengths, GRAMMAR))


@pytest.mark.parametrize(("name", "device"), EXACT)
@pytest.mark.parametrize("kind", [None, *COSTS])
@pytest.mark.slow
def test_backends_equal_the_reference(name, device, kind, empty):
    scores = random_scores([7, 1, 2, 9, 3], seed=len(kind or ""), device=device, empty=empty)
    if kind is None:
        cost = parsing_cost(scores.lengths, GRAMMAR)
    else:
        cost = training_cost(scores.lengths, GRAMMAR, random_gold(scores, 0), kind)
    parts = decode(name, scores, cost)
    expected = reference.totals(make_potentials(scores, cost), torch.amax)
    assert parts.totals == pytest.approx(expected.cpu().numpy(), abs=1e-3)
    trees = oracle.trees_of(parts, scores)
    assert all(map(oracle.is_whole, trees, oracle.firsts(scores), scores.lengths))
    if kind is None:
        assert [*map(oracle.scorer(scores), trees)] == pytest.approx(parts.totals, abs=1e-3)
        assert scores.of(parts).tolist() == pytest.approx(parts.totals, abs=1e-3)


@pytest.mark.parametrize(("name", "device"), EXACT)
def test_backends_break_ties_alike(name, device):
    scores = random_scores([4], seed=0, device=device).scaled(0)
    (tree,) = oracle.trees_of(decode(name, scores, parsing_cost(scores.lengths, GRAMMAR)), scores)
    assert tree == ((0, 4, 1), (0, 1, 0), (1, 4, 1), (1, 2, 0), (2, 4, 1), (2, 3, 0), (3, 4, 0))


@pytest.mark.parametrize("hidden", [16, 250])
def test_numba_equals_torch_on_long_sentences_in_threads(hidden):
    clusters = np.array([0, 1, 2, 3, 4, 5, 5])
    grammar = GRAMMAR._replace(
        needs=GRAMMAR.needs[[0, 1, 1, 1, 1, 1, 1]],
        under=np.zeros((6, 6), "f"),
        pairs=np.zeros(36, "f"),
    )
    scores = random_scores([45, 3, 28, 1, 33], seed=hidden, clusters=clusters, hidden=hidden)
    cost = parsing_cost(scores.lengths, grammar)
    ours, theirs = decode("cpu.exact", scores, cost), decode("gpu.batched", scores, cost)
    assert ours.totals == pytest.approx(theirs.totals, rel=1e-5)
    assert scores.of(ours).tolist() == pytest.approx(ours.totals, rel=1e-5)


def cost_of(tree, gold, kind):
    total = len(set(tree) - set(gold))
    if kind == "siblings":

        def pairs(tree):
            return {
                (*a[:2], b[1], *oracle.CLUSTERS[[a[2], b[2]]])
                for a, b in oracle.sibling_pairs(tree)
            }

        total += len(pairs(tree) - pairs(gold))
    if kind == "cross-span":
        for run in oracle.unfinished_runs(tree):
            total += any(run == node[:2] or oracle.crosses(run, node) for node in gold)
    return total


@pytest.mark.parametrize("kind", COSTS)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_costs_equal_their_definitions(kind, seed, empty):
    scores = random_scores([4], seed, empty=empty)
    gold = random_gold(scores, seed)
    (gold_tree,) = oracle.trees_of(gold, scores)
    score = oracle.scorer(scores)
    expected = max(score(tree) + cost_of(tree, gold_tree, kind) for tree in oracle.all_trees(0, 4))
    found = decode("cpu.exact", scores, training_cost(scores.lengths, GRAMMAR, gold, kind))
    (tree,) = oracle.trees_of(found, scores)
    assert found.totals[0] == pytest.approx(expected, abs=1e-4)
    assert score(tree) + cost_of(tree, gold_tree, kind) == pytest.approx(expected, abs=1e-4)


def test_parts_list_the_sibling_pairs():
    nodes = np.array([[2, 3, 0], [0, 3, 3], [0, 1, 0], [1, 2, 1], [0, 2, 2]])
    parts = Parts.from_nodes(nodes, oracle.CLUSTERS, 3, np.zeros(1))
    assert parts.nodes.tolist() == [[0, 3, 3], [0, 2, 2], [0, 1, 0], [1, 2, 1], [2, 3, 0]]
    assert parts.pairs.tolist() == [[0, 1, 2, 0 * 3 + 1], [0, 2, 3, 1 * 3 + 0]]


def test_parts_list_the_unfinished_runs():
    for shape in oracle.shapes(0, 6):
        one = tuple((start, end, 1) for start, end, _ in oracle.preorder(shape))
        two = (*one, *((start + 7, end + 7, 1) for start, end, _ in one))
        parts = Parts.from_nodes(np.array(two), oracle.CLUSTERS, 3, np.zeros(2))
        assert sorted(map(tuple, parts.runs.tolist())) == sorted(oracle.unfinished_runs(two))


@pytest.mark.parametrize(("name", "device"), EXACT)
@pytest.mark.parametrize("hidden", [7, 32])
def test_partition_function_and_gradients_equal_the_reference(name, device, hidden, empty):
    scores = random_scores([6, 1, 10, 2], seed=3, hidden=hidden, device=device, empty=empty)
    weights = [tensor.requires_grad_() for tensor in (*scores.spans, *scores.siblings)]
    cost = parsing_cost(scores.lengths, GRAMMAR)
    mix = torch.tensor([1.0, 2.0, -0.5, 3.0], device=device)

    def run(function):
        totals = function(make_potentials(scores, cost, sum_of_clusters))
        return totals, *torch.autograd.grad(totals @ mix, weights)

    def plain(potentials):  # a floor in place of −∞, at which autograd would give NaN
        return reference.totals(
            potentials._replace(r=potentials.r.clamp(min=-1e4)), torch.logsumexp
        )

    for found, expected in zip(run(backend(name).log_partition), run(plain), strict=True):
        torch.testing.assert_close(found, expected, atol=2e-4, rtol=1e-3)
