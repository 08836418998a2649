"""benepar's `ChartParser` as a component that learns, with its own network, loss and decoder.

The one training loop then gives it the same batches, schedule and scorer as our parser.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import torch
import transformers
from benepar import nkutil
from benepar.decode_chart import ChartDecoder
from benepar.parse_chart import ChartParser
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Optimizer, get_torch_default_device

from spacy_rsmm import Tree
from spacy_rsmm.tokens.gold import gold_tree
from spacy_rsmm.tokens.storage import read_trees, write_tree
from spacy_rsmm.trees.spans import under_top

FACTORY = "benepar_chart"
PREFIX = "rsmm_"  # of every system's trees, since importing benepar takes the plain names
# The defaults of benepar's training script, with the two layers of its English models.
SETTINGS = {
    "use_chars_lstm": False, "use_pretrained": True, "use_encoder": True, "predict_tags": True,
    "d_model": 1024, "num_layers": 2, "num_heads": 8, "d_kv": 64, "d_ff": 2048,
    "d_label_hidden": 256, "d_tag_hidden": 256, "tag_loss_scale": 5.0, "encoder_max_len": 512,
    "morpho_emb_dropout": 0.2, "attention_dropout": 0.2, "relu_dropout": 0.1,
    "residual_dropout": 0.2,
}  # fmt: skip
ADAM: dict[str, Any] = {"betas": (0.9, 0.98), "eps": 1e-9}
# benepar pads so many subwords at a time. That changes its speed, and not its gradient.
SUBBATCH = {"cpu": 250, "cuda": 2000}
_FILE = "benepar.pt"


def _with_special_tokens(tokenizer: Any, ids: list[int]) -> list[int]:
    return [tokenizer.cls_token_id, *ids, tokenizer.sep_token_id]


# benepar 0.2.0 needs this method, which transformers 5 dropped.
transformers.PreTrainedTokenizerFast.build_inputs_with_special_tokens = _with_special_tokens


def _input(doc: Doc, gold: Tree | None = None) -> SimpleNamespace:
    """benepar's kind of example, with the text that our parser's transformer reads."""
    words = [token.text for token in doc]
    tags = [leaf.label for leaf in gold.leaves()] if gold else [""] * len(words)
    return SimpleNamespace(
        words=words,
        space_after=[bool(token.whitespace_) for token in doc],
        tree=gold and gold.to_nltk(),
        pos=lambda: list(zip(words, tags, strict=True)),
    )


def _from_nltk(node: Any, start: int = 0) -> Tree:
    if isinstance(node[0], str):
        return Tree.leaf(node.label(), node[0], start)
    children: list[Tree] = []
    for child in node:
        children.append(_from_nltk(child, children[-1].end if children else start))
    return Tree.phrase(node.label(), children)


@Language.factory(FACTORY)
class BeneparPipe:
    is_trainable = True

    def __init__(self, nlp: Language, name: str, encoder: str, scorer: Callable) -> None:
        self.name, self.encoder, self.scorer = name, encoder, scorer
        self.device = get_torch_default_device()

    def _take(self, parser: ChartParser) -> None:
        self.model = parser.to(self.device).train()
        self._adam = torch.optim.Adam(parser.parameters(), fused=True, **ADAM)

    def initialize(self, get_examples: Callable[[], Iterable[Example]], nlp: Language) -> None:
        trees = [gold_tree(example.reference).to_nltk() for example in get_examples()]
        tags = sorted({tag for tree in trees for _, tag in tree.pos()})
        settings = nkutil.HParams(
            pretrained_model=self.encoder,
            force_root_constituent=ChartDecoder.infer_force_root_constituent(trees),
            **SETTINGS,
        )
        tag_ids = {tag: k for k, tag in enumerate(tags)}
        self._take(ChartParser(tag_ids, ChartDecoder.build_vocab(trees), None, settings))

    def update(self, examples: Sequence[Example], *, losses: dict[str, float], **_: Any) -> None:
        inputs = [_input(it.predicted, gold_tree(it.reference)) for it in examples]
        size = SUBBATCH[self.device.type]
        for _size, batch in self.model.encode_and_collate_subbatches(inputs, size):
            loss = self.model.compute_loss(batch)
            loss.backward()
            losses[self.name] = losses.get(self.name, 0.0) + loss.item()

    def finish_update(self, optimizer: Optimizer) -> None:
        self._adam.param_groups[0]["lr"] = optimizer.learn_rate
        self._adam.step()
        self._adam.zero_grad()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Each Doc is one sentence."""
        for batch in minibatch(docs, batch_size):
            inputs, size = list(map(_input, batch)), SUBBATCH[self.device.type]
            trees = self.model.parse(inputs, subbatch_max_tokens=size)
            for doc, parsed in zip(batch, trees, strict=True):
                tree = _from_nltk(parsed)
                for token, leaf in zip(doc, tree.leaves(), strict=True):
                    token.tag_ = leaf.label
                write_tree(doc, tree, PREFIX)
            yield from batch

    def score(self, examples: Sequence[Example], **_: Any) -> dict[str, Any]:
        trees = [under_top(read_trees(it.predicted, PREFIX)) for it in examples]
        return self.scorer(examples, trees=trees)

    def to_disk(self, path: Path, **_: Any) -> None:
        path.mkdir(exist_ok=True)
        state = {"config": self.model.config, "state_dict": self.model.state_dict()}
        torch.save(state | {"adam": self._adam.state_dict()}, path / _FILE)

    def from_disk(self, path: Path, **_: Any) -> Self:
        self._take(ChartParser.from_trained(str(path / _FILE)))
        self._adam.load_state_dict(torch.load(path / _FILE, map_location="cpu")["adam"])
        return self
