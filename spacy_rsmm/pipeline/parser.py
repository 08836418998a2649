"""The `rsmm_parser` component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..decoding.decoders import Auto, Decoder, Exact
from ..losses import Loss, check_pairing
from ..nn.files import read_folder, write_folder
from ..nn.labels import CHAIN_SEPARATOR, Inventory, Label
from ..trees.spans import under_top
from ..trees.tree import TOP, Tree
from .annotation import DocParse, annotate, to_tree
from .batching import batches
from .characters import character_sentences, is_unsegmented, looks_like_chinese_characters
from .constraints import required_brackets
from .extensions import register_extensions
from .model import Input, build_network, shim_of, spec_of
from .prediction import Predictor, Task
from .pretrained import default_name
from .sentences import sentence_starts, word_sentences
from .settings import Settings
from .storage import has_trees, read_trees
from .training import batch_loss, gold_sentences, targets, visible_ends

MAX_K = 1000
_ENCODER_FILE = "encoder"


class Parser(TrainablePipe):
    """Parses each sentence into a constituency tree, batching sentences across Docs."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        decoder: Decoder,
        loss: Loss,
        scorer: Callable | None,
        settings: Settings,
    ) -> None:
        check_pairing(loss, decoder)
        super().__init__(vocab, model, name)
        self.decoder, self.loss, self.scorer, self.settings = decoder, loss, scorer, settings
        if settings.confidence:
            self._need_exact_decoder("confidence")
        if shim_of(model).name is None and spec_of(model) is None:
            shim_of(model).name = default_name(vocab.lang)
        register_extensions(settings.extension_prefix)

    def __reduce__(self) -> tuple:
        parts = {name: getattr(self, name) for name in ("decoder", "loss", "scorer", "settings")}
        return _unpickle, (self.vocab, self.model, self.name, parts, self.__dict__)

    @property
    def _inventory(self) -> Inventory:
        return shim_of(self.model).network.inventory

    @property
    def labels(self) -> tuple[str, ...]:
        """The phrase labels that the model can predict."""
        inventory = shim_of(self.model).inventory
        return tuple(sorted(inventory.names - {TOP})) if inventory else ()

    @property
    def label_data(self) -> dict[str, Any] | None:
        """The chains, tags and clusters, as `spacy init labels` saves them."""
        inventory = shim_of(self.model).inventory
        return inventory.to_json() if inventory else None

    def add_label(self, label: str) -> int:
        """Add a label, or a unary chain such as `S+VP`. Returns 0 if the model had it, else 1."""
        if not isinstance(label, str) or not all(chain := tuple(label.split(CHAIN_SEPARATOR))):
            raise ValueError(f"Cannot add the label {label!r}; give a string such as 'NP'.")
        old = self._inventory
        if Label(chain) in old.label_ids:
            return 0
        shim_of(self.model).extend(old.union(Inventory([Label(chain)], [], {}, old.joint)))
        return 1

    # Parsing

    def predict(self, docs: Iterable[Doc]) -> list[DocParse]:
        docs = list(docs)
        return self._predict(docs, [None] * len(docs), [None] * len(docs))

    def set_annotations(self, docs: Iterable[Doc], scores: list[DocParse]) -> None:
        for doc, parsed in zip(docs, scores, strict=True):
            annotate(doc, parsed, self.settings)

    def k_best(self, sent: Span | Doc, k: int = 5) -> list[tuple[Tree, float]]:
        """The k best distinct trees of one sentence with their scores, best first.

        The words are those of the Doc. A sentence past `max_exact_length` gives one tree.
        """
        self._need_exact_decoder("k_best")
        if not isinstance(k, int) or not 1 <= k <= MAX_K:
            raise ValueError(f"k is {k!r}; ask for 1 to {MAX_K} trees.")
        span = sent[:]
        doc, offset = span.doc, 0
        if not self.model.layers and len(span) < len(doc):  # then the rest of the Doc is not read
            doc, offset = self._excerpt(span), span.start
        start, end = span.start - offset, span.end - offset
        starts = sorted({0, start, end} - {len(doc)})
        tasks = [
            t for t in self._tasks(0, doc, starts, False) if start <= t.sentence.tokens[0] < end
        ]
        found = self._predictor([doc]).k_best(tasks[0], k) if tasks else []
        results = []
        for parse, score in found:
            sentence = parse.sentence._replace(tokens=parse.sentence.tokens + offset)
            tree = to_tree(span.doc, parse._replace(sentence=sentence), False, False)
            results.append((tree, score))
        return results

    def _excerpt(self, span: Span) -> Doc:
        """Copy a span's words and the constraints on them."""
        doc = Doc(self.vocab, [t.text for t in span], [bool(t.whitespace_) for t in span])

        def moved(spans: Iterable[Span]) -> list[Span]:
            inside = (s for s in spans if span.start <= s.start and s.end <= span.end)
            return [Span(doc, s.start - span.start, s.end - span.start, s.label) for s in inside]

        if self.settings.constrain_ents:
            doc.set_ents(moved(span.ents))
        if (key := self.settings.constraints_key) is not None:
            doc.spans[key] = moved(span.doc.spans.get(key, ()))
        return doc

    def _predict(
        self, docs: list[Doc], starts: Sequence[list[int] | None], segment: Sequence[bool | None]
    ) -> list[DocParse]:
        """Parse, with each Doc's sentence starts and segmenting chosen here where they are None."""
        results, tasks = [], []
        for number, doc in enumerate(docs):
            texts = [token.text for token in doc]
            doc_starts = starts[number] or sentence_starts(doc, texts)
            segments = self._segments(doc, texts) if segment[number] is None else segment[number]
            results.append(DocParse(doc_starts, bool(segments), []))
            tasks += self._tasks(number, doc, doc_starts, bool(segments), texts)
        for parse in self._predictor(docs).parse(tasks) if tasks else ():
            results[parse.sentence.doc].parses.append(parse)
        return results

    def _segments(self, doc: Doc, texts: list[str]) -> bool:
        if self._inventory.joint:
            choice = self.settings.segment
            return is_unsegmented(doc, texts) if choice == "auto" else bool(choice)
        if self.settings.segment is True:
            raise ValueError(
                "segment is true, but this model was trained on words and cannot find them. Use a "
                'joint model, such as zh_base, or set segment to "auto".'
            )
        if self.vocab.lang == "zh" and looks_like_chinese_characters(doc, texts):
            warnings.warn(
                "This parser was trained on words, but its input looks like single characters. "
                "Segment the text first, or use a joint model such as zh_base.",
                stacklevel=2,
            )
        return False

    def _tasks(
        self,
        number: int,
        doc: Doc,
        starts: list[int],
        segment: bool,
        texts: list[str] | None = None,
    ) -> list[Task]:
        if self._inventory.joint:
            sentences = list(character_sentences(number, doc, starts, segment))
        else:
            sentences = list(word_sentences(number, texts or [t.text for t in doc], starts))
        required = required_brackets(doc, sentences, self.settings, self._inventory)
        return list(map(Task, sentences, required))

    def _predictor(self, docs: list[Doc]) -> Predictor:
        score = self.model.predict(Input(docs, self.settings.precision))
        temperature = shim_of(self.model).network.temperature if self.settings.confidence else None
        return Predictor(
            score, self._inventory, self.decoder, self.settings.max_batch_words, temperature
        )

    def _need_exact_decoder(self, feature: str) -> None:
        if not isinstance(self.decoder, Auto | Exact):
            raise ValueError(
                f"{feature} needs the exact decoder, not {type(self.decoder).__name__}Decoder. Set "
                "the decoder to spacy-rsmm.AutoDecoder.v1 or spacy-rsmm.ExactDecoder.v1."
            )

    # Training

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        min_count: int = 1,
    ) -> None:
        """Learn the labels, and make the first weights. A pretrained model keeps its own.

        labels: The `label_data` of an earlier run, which saves a pass over the examples.
        min_count: A unary chain that is seen fewer times than this is learned as a shorter one.
        """
        validate_get_examples(get_examples, "Parser.initialize")
        spec = spec_of(self.model)
        known = self._inventory if spec is None else Inventory([], [], {}, spec.joint)
        if labels is not None:
            inventory = known.union(Inventory.from_json(labels, known.joint))
        elif spec is None and not any(has_trees(eg.reference) for eg in get_examples()):
            return  # `nlp.initialize()` on a pipeline that is only going to parse
        else:
            trees = (tree for example in get_examples() for tree in gold_sentences(example))
            inventory = known.with_trees(trees, min_count)
        if spec is None:
            shim_of(self.model).extend(inventory)
        else:
            sample = list(islice((eg.predicted for eg in get_examples() if len(eg.predicted)), 10))
            build_network(self.model, inventory, sample, self.vocab.lang)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "Parser.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        gold = list(targets(examples, self._inventory))
        if not gold:
            return losses
        set_dropout_rate(self.model, drop)
        shim_of(self.model).network.set_dropout(drop)
        score, backprop = self.model.begin_update(Input([eg.predicted for eg in examples]))
        lengths = [len(target.sentence.units) for target in gold]
        for search, indices in batches(lengths, self.decoder, self.settings.max_batch_words):
            batch = [gold[i] for i in indices]
            output = score([target.sentence for target in batch])
            loss = batch_loss(batch, output, self._inventory, self.loss, search)
            (loss / len(gold)).backward()
            losses[self.name] += loss.item() / len(gold)
        backprop(None)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    # Scoring

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        self._warn_of_unknown_labels(examples)
        trees = self.parse_examples(examples)
        return self.scorer(examples, trees=trees, joint=self._inventory.joint, **kwargs)

    def parse_examples(self, examples: Sequence[Example]) -> list[Tree | None]:
        """The tree of each predicted Doc, parsed again if it lacks the gold sentence boundaries."""
        trees, again, starts, segment = [], [], [], []
        for number, example in enumerate(examples):
            doc, golds = example.predicted, gold_sentences(example)
            trees.append(read_trees(doc, self.settings.extension_prefix))
            gold_ends = visible_ends(["".join(tree.words()) for tree in golds])
            if visible_ends(["".join(t.words()) for t in trees[-1]]).tolist() != gold_ends.tolist():
                texts = [token.text for token in doc]
                later = np.searchsorted(visible_ends(texts), gold_ends[:-1], side="right").tolist()
                given = texts == [token.text for token in example.reference]
                again.append(number)
                starts.append(sorted({0, *later} - {len(doc)}))
                segment.append(self._inventory.joint and not given and bool(self.settings.segment))
        docs = [examples[number].predicted for number in again]
        for number, doc, parsed in zip(
            again, docs, self._predict(docs, starts, segment), strict=True
        ):
            overwrite = self.settings.overwrite_tags
            trees[number] = [to_tree(doc, p, parsed.segment, overwrite) for p in parsed.parses]
        return [under_top(sentences) if sentences else None for sentences in trees]

    def _warn_of_unknown_labels(self, examples: Sequence[Example]) -> None:
        seen = self._inventory.names | {TOP}
        for tree in (tree for example in examples for tree in gold_sentences(example)):
            for label in {node.label for node in tree.subtrees() if node.children} - seen:
                seen.add(label)
                warnings.warn(
                    f"The model has no label {label!r}, so its brackets count as missed. It is "
                    f"first found in {str(tree)[:300]}",
                    stacklevel=2,
                )

    # Saving. `to_bytes` and `from_bytes` are inherited.

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        path = Path(path)
        util.to_disk(path, {"vocab": lambda p: self.vocab.to_disk(p, exclude=exclude)}, exclude)
        if "model" not in exclude:
            write_folder(path, shim_of(self.model).to_files())
            for encoder in self.model.layers:
                encoder.to_disk(path / _ENCODER_FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        path = Path(path)
        if (path / "vocab").is_dir() and "vocab" not in exclude:
            self.vocab.from_disk(path / "vocab", exclude=exclude)
        if "model" not in exclude:
            shim_of(self.model).from_files(read_folder(path), str(path))
            for encoder in self.model.layers:
                encoder.from_disk(path / _ENCODER_FILE)
        return self


def _unpickle(vocab: Vocab, model: Model, name: str, parts: dict, attributes: dict) -> Parser:
    """Go through `__init__`, so that a new process registers the extensions."""
    parser = Parser(vocab, model, name, **parts)
    parser.__dict__.update(attributes)
    return parser
