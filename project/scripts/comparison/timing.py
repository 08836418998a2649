"""The systems' times, taken in turn within one run, so that a busy machine slows them all alike."""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.training.loop import subdivide_batch
from spacy.util import minibatch
from thinc.api import Adam

from spacy_rsmm import Tree
from spacy_rsmm.batch.evaluation import parse_gold
from spacy_rsmm.tokens.gold import tree_to_doc
from spacy_rsmm.training.corpus import make_example

from .benepar_pipe import PREFIX
from .precision import CALLBACK, in_bfloat16

Task = Callable[[], float]  # which gives its seconds
ROUNDS = 5


def parsing(model: Path, trees: Sequence[Tree]) -> Task:
    """From the words to a tree on each Doc, in float32."""
    nlp = spacy.load(model)
    return lambda: parse_gold(nlp, trees, prefix=PREFIX).seconds or 0.0


def training(model: Path, trees: Sequence[Tree]) -> Task:
    """One step, as the run took it, on average over these trees. The rate is 0."""
    nlp = spacy.load(model)
    settings, optimizer = nlp.config["training"], Adam(0.0, use_averages=False)
    if settings["before_update"]["@callbacks"] == CALLBACK:
        in_bfloat16(nlp)
    examples = [make_example(nlp, tree_to_doc(nlp.vocab, tree)) for tree in trees]
    batches = list(minibatch(examples, settings["batcher"]["size"]))
    no_step: Any = False

    def steps() -> float:
        start = time.perf_counter()
        for batch in batches:
            for part in subdivide_batch(batch, settings["accumulate_gradient"]):
                nlp.update(part, drop=settings["dropout"], sgd=no_step)
            for _, pipe in nlp.pipeline:
                pipe.finish_update(optimizer)
        return (time.perf_counter() - start) / len(batches)

    return steps


def median_seconds(tasks: dict[str, Task]) -> dict[str, float]:
    rounds = [{name: task() for name, task in tasks.items()} for _ in range(ROUNDS + 1)][1:]
    return {name: statistics.median(it[name] for it in rounds) for name in tasks}
