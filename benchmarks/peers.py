"""What we are measured against: the bare encoder, benepar, and the paper's algorithm in torch."""

from collections.abc import Callable, Sequence
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from transformers import AutoModel, AutoTokenizer, BertTokenizer
from transformers.utils import logging

from spacy_rsmm.scores import Scores, first_fenceposts

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
Task = Callable[[], object]

logging.set_verbosity_error()
logging.disable_progress_bar()


def sorted_batches(texts: Sequence[str], size: int = 32) -> list[dict[str, torch.Tensor]]:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    texts = sorted(texts, key=lambda text: len(tokenizer(text).input_ids))
    return [
        tokenizer(texts[start : start + size], padding=True, return_tensors="pt")
        for start in range(0, len(texts), size)
    ]


def bare_forward(
    texts: Sequence[str], change: Callable[[torch.nn.Module], None] | None = None
) -> Task:
    """The encoder alone in fp32, on batches that are already tokenized and sorted by length."""
    encoder = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False).eval()
    if change is not None:
        change(encoder)
    batches = sorted_batches(texts)

    @torch.inference_mode()
    def forward() -> None:
        for batch in batches:
            encoder(**batch)

    return forward


def bare_training_passes(texts: Sequence[str]) -> Task:
    """The encoder's forward and backward passes in fp32, with no optimizer.

    It is set up as ours is, with a fixed word table and no dropout on attention.
    """
    encoder = AutoModel.from_pretrained(
        ENCODER, add_pooling_layer=False, attention_probs_dropout_prob=0.0
    ).train()
    encoder.get_input_embeddings().requires_grad_(False)
    batches = sorted_batches(texts, 16)

    def passes() -> None:
        for batch in batches:
            encoder(**batch).last_hidden_state.square().mean().backward()
        encoder.zero_grad()

    return passes


def make_benepar(
    folder: Path, n_labels: int, n_tags: int, *, own_layers: bool
) -> tuple[Language, object]:
    """benepar over the same encoder, with random weights: its spaCy pipeline and its own parser.

    `own_layers` adds the two self-attention layers that its English models have.
    """
    import benepar
    from benepar import nkutil, parse_chart

    # benepar 0.2.0 needs this method, which transformers 5 dropped.
    BertTokenizer.build_inputs_with_special_tokens = lambda self, ids: [
        self.cls_token_id,
        *ids,
        self.sep_token_id,
    ]
    settings = nkutil.HParams(
        use_chars_lstm=False, use_pretrained=True, pretrained_model=ENCODER, use_encoder=own_layers,
        d_model=1024, num_layers=2, num_heads=8, d_kv=64, d_ff=2048, encoder_max_len=512,
        morpho_emb_dropout=0.2, attention_dropout=0.2, relu_dropout=0.1, residual_dropout=0.2,
        d_label_hidden=256, d_tag_hidden=256, tag_loss_scale=5.0, predict_tags=True,
        force_root_constituent=True,
    )  # fmt: skip
    labels = {"": 0} | {f"L{k}": k for k in range(1, n_labels)}
    parser = parse_chart.ChartParser({f"T{k}": k for k in range(n_tags)}, labels, None, settings)
    path = folder / f"benepar-{own_layers}.pt"
    torch.save({"config": parser.config, "state_dict": parser.state_dict()}, path)
    nlp = spacy.blank("en")
    nlp.add_pipe("benepar", config={"model": str(path)})
    return nlp, benepar.Parser(str(path))


@torch.no_grad()
def algorithm_1(scores: Scores, sentence: int) -> float:
    """Algorithm 1 of Xin, Li and Tan in plain torch: tabulate ρ and ψ, then go by span length.

    Each step is batched over all spans of a length, with tables padded to n³ as in the paper. It
    is given our factored first layer, and spared the back-trace. Returns the best score.
    """
    n, n_clusters = int(scores.lengths[sentence]), scores.n_clusters
    first = int(first_fenceposts(scores.lengths)[sentence])
    starts, ends = torch.triu_indices(n + 1, n + 1, 1)
    rho = scores.spans(first + starts, first + ends)
    rho[(ends - starts > 1) | (n == 1), 0] = -torch.inf
    r = torch.full((n + 1, n + 1, n_clusters), -torch.inf)
    clusters = torch.as_tensor(scores.clusters).expand_as(rho)
    r[starts, ends] = r[starts, ends].scatter_reduce(1, clusters, rho, "amax")
    psi = torch.full((n + 1, n + 1, n + 1, n_clusters, n_clusters), -torch.inf)
    if n > 1:
        q, d, j = torch.combinations(torch.arange(n + 1), 3).T
        psi[q, d, j] = scores.siblings(first + q, first + d, first + j).view(
            -1, n_clusters, n_clusters
        )
    seq = torch.full((n + 1, n + 1, n + 1, n_clusters), -torch.inf)  # (i, d, j, c)
    for length in range(1, n + 1):
        i = torch.arange(n - length + 1)[:, None]
        j, children = i + length, 0.0
        if length > 1:
            d, q = i + torch.arange(1, length), i + torch.arange(length - 1)
            left = seq[i[..., None], q[:, None], d[..., None]]  # (span, d, q, b)
            pairs = psi[q[:, None], d[..., None], j[..., None]]  # (span, d, q, b, c)
            seq[i, d, j] = (left[..., None] + pairs).amax((2, 3)) + seq[d, d, j]
            children = seq[i, d, j].amax((1, 2))[:, None, None]
        seq[i, i, j] = r[i, j] + children
    return seq[0, 0, n].max().item()
