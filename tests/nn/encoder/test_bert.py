"""Our forms of BERT compute what transformers' own does."""

import subprocess
import sys
from copy import deepcopy

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from spacy_rsmm.nn.encoder.attention import Attend, attend
from spacy_rsmm.nn.encoder.bert import Bert, run_bert
from spacy_rsmm.nn.encoder.layers import choose_what_learns
from spacy_rsmm.nn.encoder.packed import PackedBert
from spacy_rsmm.nn.linear import Int8Linear
from spacy_rsmm.pipeline.architectures import build_transformer_v1

WIDTH = 64
LENGTHS = np.array([1, 16, 17, 3, *[60] * 30, 5])  # more than a chunk


def theirs(kind="bert", **settings):
    sizes = {"hidden_size": WIDTH, "intermediate_size": 48, "num_hidden_layers": 2}
    settings = sizes | {"num_attention_heads": 2, "initializer_range": 0.3} | settings
    torch.manual_seed(0)
    model = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=9, **settings)).eval()
    model.pooler = None
    for weight in model.parameters():  # or every bias would be 0, and every gain 1
        weight.data += torch.randn_like(weight) / 10
    return model


def one_by_one(model, embedded, lengths):
    windows = embedded.split(list(lengths))
    return torch.cat([model(inputs_embeds=it[None]).last_hidden_state[0] for it in windows])


def assert_same_outputs_and_gradients(ours, found, reference, wanted):
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)
    for output in found, wanted:
        output[:, 0].sum().backward()
    gradients = [{n: w.grad for n, w in it.named_parameters()} for it in (ours, reference)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_bert_has_the_same_outputs_and_gradients():
    reference = theirs()
    ours = Bert(reference.config.to_dict())
    ours.load_state_dict(reference.state_dict())
    embedded, lengths, rows = torch.randn(10, WIDTH), np.array([7, 3]), np.arange(10)
    found, wanted = (
        run_bert(ours, embedded, lengths, rows),
        one_by_one(reference, embedded, lengths),
    )
    with torch.no_grad():  # which takes the fused attention
        torch.testing.assert_close(
            run_bert(ours, embedded, lengths, rows), found, atol=1e-4, rtol=0
        )
    assert_same_outputs_and_gradients(ours, found, reference, wanted)


@pytest.mark.parametrize(("kind", "rank"), [("bert", 0), ("roberta", 0), ("roberta", 4)])
def test_training_without_padding_has_the_same_outputs_and_gradients(kind, rank):
    reference, lengths, rows = theirs(kind), LENGTHS[:5], np.arange(0, 97, 3)
    choose_what_learns(reference, build_transformer_v1(kind, adapter_rank=rank))
    for name, weight in reference.named_parameters():
        if "lora_B" in name:  # which starts at 0
            torch.nn.init.normal_(weight, std=0.3)
    ours, embedded = deepcopy(reference), torch.randn(lengths.sum(), WIDTH)
    found = run_bert(ours, embedded, lengths, rows)
    wanted = one_by_one(reference, embedded, lengths)[rows]
    assert not torch.allclose(run_bert(ours.train(), embedded, lengths, rows), found, atol=0.1)
    assert_same_outputs_and_gradients(ours, found, reference, wanted)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
@torch.no_grad()
def test_packed_windows_have_the_same_vectors(kind):
    reference, embedded = theirs(kind), torch.randn(LENGTHS.sum(), WIDTH)
    assert PackedBert.fits(reference)
    rows = np.arange(0, len(embedded), 3)
    found = PackedBert(reference, lambda layer, sample: layer)(embedded, LENGTHS, rows)
    wanted = one_by_one(reference, embedded, LENGTHS)[rows]
    torch.testing.assert_close(found, wanted, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    "settings", [{"hidden_act": "relu"}, {"is_decoder": True}, {"num_attention_heads": 8}]
)
def test_other_layers_are_not_packed(settings):
    assert not PackedBert.fits(theirs(**settings))


@pytest.mark.skipif(not Int8Linear.is_available(), reason="this CPU has no fast 8-bit product")
@torch.no_grad()
def test_in_int8_a_window_has_exactly_the_same_vectors_in_any_batch():
    packed, embedded = PackedBert(theirs(), Int8Linear), torch.randn(LENGTHS.sum(), WIDTH)

    def run(windows, lengths):
        return packed(windows, np.array(lengths), np.arange(len(windows)))

    alone = [run(window, [len(window)]) for window in embedded.split(list(LENGTHS))]
    assert torch.equal(run(embedded, LENGTHS), torch.cat(alone))


@pytest.mark.skipif(not Int8Linear.is_available(), reason="this CPU has no fast 8-bit product")
@pytest.mark.parametrize("kind", ["gain", "offset"])
@torch.no_grad()
@pytest.mark.parametrize("part", ["attention", "feed-forward"])
def test_in_int8_one_huge_feature_does_not_drown_the_others(kind, part):
    model = theirs(num_hidden_layers=1, initializer_range=0.02)
    layer = model.encoder.layer[0]
    if part == "attention":
        norm, inputs = model.embeddings.LayerNorm, layer.attention.self
        readers = [inputs.query, inputs.key, inputs.value]
    else:
        norm, readers = layer.attention.output.LayerNorm, [layer.intermediate.dense]
    (norm.weight if kind == "gain" else norm.bias)[0] = 200
    for reader in readers:
        reader.weight[:, 0] /= 200
    embedded, lengths, rows = torch.randn(40, WIDTH), np.array([40]), np.arange(40)

    def error(rounded):
        def make_linear(linear, sample):  # only the readers are rounded
            is_reader = linear.out_features == sum(it.out_features for it in readers)
            return rounded(linear, sample) if is_reader else linear

        found = PackedBert(model, make_linear)(embedded, lengths, rows)
        return (found - one_by_one(model, embedded, lengths)).norm()

    assert error(Int8Linear) < error(lambda layer, sample: Int8Linear(layer)) / 4


def test_attention_survives_scores_that_would_overflow():
    projected = torch.randn(5, 3, 16) * torch.tensor([[100], [100], [1]])
    wanted = torch.nn.functional.scaled_dot_product_attention(*projected.unbind(1))
    torch.testing.assert_close(attend(projected.flatten(1), np.array([0, 5]), 1), wanted)


@pytest.mark.slow
def test_the_default_model_starts_without_the_models_of_transformers():
    script = (
        "import sys, spacy_rsmm; spacy_rsmm.load()('Run')\n"
        "print('transformers.modeling_utils' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_attention_kernel_has_torchs_gradient():
    edges, heads = np.array([0, 1, 18, 25, 57]), 2
    projected = torch.randn(57, 3 * 64, requires_grad=True)
    d_out = torch.randn(57, 64)
    windows = projected.view(57, 3, heads, -1).permute(1, 2, 0, 3).split([1, 17, 7, 32], dim=2)
    attended = [torch.nn.functional.scaled_dot_product_attention(*it) for it in windows]
    wanted = torch.cat(attended, 1).transpose(0, 1).flatten(1)
    found = Attend.apply(projected, edges, heads)
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(it, projected, d_out) for it in (found, wanted)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)
