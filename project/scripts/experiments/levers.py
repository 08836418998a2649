"""Compare ways to make a better small model, in short runs of equal cost.

Each run makes one pass over its trees, and is scored by `score_dev.py`. A run that has its scores
is not repeated.
"""

import json
import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words

from scripts.data.repairs import repair
from scripts.distil import choose_trees
from scripts.distil.choose_trees import first_words, ranked
from scripts.models.score_dev import DevSets, table, write_scores
from spacy_rsmm import Tree, read_treebank
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.loading import load_pipeline, use_gpu
from spacy_rsmm.tokens.gold import tree_to_doc
from spacy_rsmm.training.corpus import make_example

CONFIGS = Path(__file__).parents[2] / "configs"
MODEL = "components.rsmm_parser.model"
BATCH_WORDS, MAX_LENGTH = 600, 80
CANDIDATES = 1.5  # the teacher is asked how sure it is of this many times the words that are wanted


@dataclass
class Sources:
    """Each gives so many words of trees."""

    corpus: Path
    student: str
    teacher: str

    @cached_property
    def _treebanks(self) -> list[Tree]:
        splits = "masc.train", "masc.train", "gum.train", "craft.train"
        return _shuffled(read_treebank([self.corpus / f"open/{it}.txt" for it in splits]))

    @cached_property
    def _labelled(self) -> list[Tree]:
        return list(read_treebank(self.corpus / "model_labelled/sentences"))

    @cached_property
    def _hardest(self) -> list[Tree]:
        student = load_pipeline(self.student, "en")
        return ranked(self._labelled, choose_trees.differences(self._labelled, student))

    def treebanks(self, n_words: float) -> list[Tree]:
        return first_words(self._treebanks, n_words)

    def any_text(self, n_words: float) -> list[Tree]:
        return repair(first_words(self._labelled, n_words), "teacher")[0]

    def hard_text(self, n_words: float) -> list[Tree]:
        return repair(first_words(self._hardest, n_words), "teacher")[0]

    def sure_text(self, n_words: float) -> list[Tree]:
        hard = first_words(self._hardest, CANDIDATES * n_words)
        student = load_pipeline(self.student, "en")
        teacher = load_pipeline(self.teacher, "en", confidence=True)
        scores = choose_trees.sure_differences(hard, student, teacher)
        return repair(first_words(ranked(hard, scores), n_words), "teacher")[0]

    def kinds(self, n_words: float) -> list[Tree]:
        return first_words(_shuffled(read_treebank(self.corpus / "kinds.txt")), n_words)


def _shuffled(trees: Iterable[Tree]) -> list[Tree]:
    trees = list(trees)
    random.Random(0).shuffle(trees)
    return trees


@dataclass(frozen=True)
class Run:
    config: str
    words: dict[Callable[[Sources, float], list[Tree]], int]
    learn_rate: float
    overrides: dict[str, Any] = field(default_factory=dict)


def going_on(**words: int) -> Run:
    """The student trains on, with so many thousand words of each source beside the treebanks."""
    mix = {getattr(Sources, name): 1000 * it for name, it in ({"treebanks": 120} | words).items()}
    return Run("en_small_distil.cfg", mix, 0.0005)


def afresh(config: str, encoder: str, depth: int) -> Run:
    """A new model, over the first layers of an encoder."""
    overrides = {f"{MODEL}.tok2vec.name": encoder, f"{MODEL}.tok2vec.depth": depth}
    return Run(config, {Sources.treebanks: 180_000}, 0.002, overrides)


ENCODERS = {
    "minilm-l6": "sentence-transformers/all-MiniLM-L6-v2",
    "minilm-l12": "sentence-transformers/all-MiniLM-L12-v2",
    "e5-small": "intfloat/e5-small-v2",
}
RUNS = {
    "any": going_on(any_text=280),
    "hard": going_on(hard_text=280),
    "sure": going_on(sure_text=280),
    "kinds": going_on(any_text=220, kinds=60),
    **{f"small-{name}": afresh("en_small.cfg", it, 6) for name, it in ENCODERS.items()},
    "tiny-minilm-l6": afresh("en_tiny.cfg", ENCODERS["minilm-l6"], 2),
    "tiny-minilm-l12": afresh("en_tiny.cfg", ENCODERS["minilm-l12"], 2),
}


def trained(run: Run, sources: Sources, scale: float, bfloat16: bool) -> tuple[Language, float]:
    """The pipeline, and the minutes of processor time that its updates took."""
    trees = [tree for take, n_words in run.words.items() for tree in take(sources, scale * n_words)]
    trees = _shuffled(tree for tree in trees if tree.end <= MAX_LENGTH)
    steps = max(1, sum(tree.end for tree in trees) // BATCH_WORDS)
    schedule = {"initial_rate": run.learn_rate, "warmup_steps": steps // 10, "total_steps": steps}
    overrides = run.overrides | {f"{MODEL}.mixed_precision": bfloat16}
    overrides |= {f"training.optimizer.learn_rate.{key}": it for key, it in schedule.items()}
    overrides |= {"paths.start": sources.student, "paths.corpus": "", "paths.labelled": ""}
    config = spacy.util.load_config(CONFIGS / run.config, overrides, interpolate=True)
    spacy.util.fix_random_seed(0)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [make_example(nlp, tree_to_doc(nlp.vocab, tree)) for tree in trees]
    optimizer = nlp.initialize(lambda: examples)
    start = time.process_time()
    for batch in minibatch_by_words(examples, BATCH_WORDS, 0.1):
        nlp.update(batch, drop=config["training"]["dropout"], sgd=optimizer)
        optimizer.step_schedules()
    return nlp, (time.process_time() - start) / 60


def main(
    corpus: Path,
    results: Path,
    news: Annotated[Path, typer.Option(help="NLTK's sample of the Penn Treebank.")],
    constructions: Annotated[Path, typer.Option(help="A folder with more of them.")],
    only: Annotated[list[str] | None, typer.Option(help="A run's name. Repeatable.")] = None,
    student: Annotated[str, typer.Option(help="The model that trains on.")] = "en_tiny",
    teacher: Annotated[str, typer.Option(help="The one that labelled the text.")] = "en_base",
    scale: Annotated[float, typer.Option(min=0, help="Multiplies the words.")] = 1.0,
    bfloat16: Annotated[str, typer.Option(help="true or false.")] = "false",
    gpu_id: int = -1,
) -> None:
    with friendly_errors():
        if unknown := set(only or []) - set(RUNS):
            raise ValueError(f"There is no run {min(unknown)!r}. They are {', '.join(RUNS)}.")
        use_gpu(gpu_id)
        sets = DevSets(corpus, news, constructions)
        sources = Sources(corpus, student, teacher)
        paths = {
            name: results / f"{name}.{Path(student).name}.{scale:g}.json" for name in only or RUNS
        }
        for name, path in paths.items():
            if not path.exists():
                nlp, minutes = trained(RUNS[name], sources, scale, bfloat16.lower() == "true")
                write_scores(path, sets.score(nlp) | {"minutes": minutes})
                print(f"{name} trained for {minutes:.1f} minutes", flush=True)
        print(table({name: json.loads(path.read_text()) for name, path in paths.items()}))


if __name__ == "__main__":
    typer.run(main)
