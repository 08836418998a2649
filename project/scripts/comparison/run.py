"""Train the three systems on ICON, each at its best rate, and parse the test set with each.

What is finished is kept and what was stopped goes on, so the script can be started again, and a
copy can run for each system.
"""

import json
import tempfile
from pathlib import Path
from typing import Annotated

import spacy
import typer

from spacy_rsmm import read_treebank
from spacy_rsmm.batch.evaluation import parse_gold
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.textfiles import atomic_output
from spacy_rsmm.training.checkpoints import BEST, LAST
from spacy_rsmm.training.start import train
from spacy_rsmm.treebanks.reader import write_treebank

from .benepar_pipe import PREFIX
from .plan import MOST, RATES, SEARCH, SEARCH_SCORE, SYSTEMS, TEST_TREES, Run, Terms


def advance(run: Run, terms: Terms, results: Path, evaluations: int, gpu_id: int) -> Path:
    """Train until that many evaluations, or until dev stops improving. Returns the best model."""
    folder = results / run.name
    print(f"\n{folder}, for at most {evaluations} evaluations", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        terms.config(run, evaluations).to_disk(
            config := Path(scratch) / "run.cfg", interpolate=False
        )
        train(config, folder, resume=(folder / LAST).exists(), gpu_id=gpu_id)
    return folder / BEST


def early_score(run: Run, terms: Terms, results: Path, gpu_id: int) -> float:
    """Dev F1 in the search. It is kept apart, since the best run of the search goes on."""
    path = results / run.name / SEARCH_SCORE
    if not path.exists():
        best = advance(run, terms, results, SEARCH, gpu_id)
        with atomic_output(path) as temporary:
            temporary.write_text(
                str(spacy.util.load_meta(best / "meta.json")["performance"]["brackets_f"])
            )
    return json.loads(path.read_text())


def finish(run: Run, terms: Terms, results: Path, gpu_id: int) -> None:
    path = results / run.name / TEST_TREES
    if not path.exists():
        nlp = spacy.load(advance(run, terms, results, MOST, gpu_id))
        gold = list(read_treebank(terms.split("test")))
        write_treebank(path, parse_gold(nlp, gold, prefix=PREFIX).trees)


def main(
    corpus: Path,
    encoder: Path,
    results: Path,
    only: Annotated[list[str] | None, typer.Option(help="One system. Repeatable.")] = None,
    seeds: Annotated[int, typer.Option(min=0, help="With 0, only the search is run.")] = 2,
    eval_frequency: Annotated[int, typer.Option(min=1, help="250 steps are one pass.")] = 250,
    bfloat16: Annotated[str, typer.Option(help="true or false.")] = "false",
    gpu_id: int = -1,
) -> None:
    with friendly_errors():
        if unknown := set(only or ()) - SYSTEMS.keys():
            raise ValueError(f"There is no system {min(unknown)!r}. They are {', '.join(SYSTEMS)}.")
        terms = Terms(corpus, encoder, eval_frequency, bfloat16.lower() == "true")
        rates = {
            system: max(RATES, key=lambda it: early_score(Run(system, it), terms, results, gpu_id))
            for system in only or SYSTEMS
        }
        if "siblings" in rates:
            early_score(Run("siblings", rates["siblings"], warms_up=False), terms, results, gpu_id)
        for seed in range(seeds):
            for system, rate in rates.items():
                finish(Run(system, rate, seed), terms, results, gpu_id)


if __name__ == "__main__":
    typer.run(main)
