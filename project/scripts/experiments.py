"""Test the claims of Xin, Li and Tan (2021) and of Hong and Huang (2018) on the open treebanks.

Each run is scored after its last step. A run that has its results is not repeated, so the script
can be stopped and started again, and several copies can share the seeds.
"""

import json
import math
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import spacy
import torch
import typer
from experiments.plan import BASELINES, N_TREES, RUNS, Run, Scoring
from experiments.report import report
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_model_from_config

from spacy_rsmm import Tree, read_treebank
from spacy_rsmm.batch.evaluation import parse_gold
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.evaluation.breakdown import breakdown
from spacy_rsmm.evaluation.evalb_params import COLLINS
from spacy_rsmm.evaluation.metrics import score_trees
from spacy_rsmm.textfiles import atomic_output
from spacy_rsmm.treebanks.reader import write_treebank

PARAMS = replace(COLLINS, delete_labels=COLLINS.delete_labels | {"NML"})


def trained(run: Run, corpus: Path, seed: int, scale: float, gpu_id: int) -> Language:
    trees = [tree for split in run.setup.splits for tree in read_treebank(corpus / f"{split}.txt")]
    capabilities = torch.cpu.get_capabilities()
    bfloat16 = gpu_id >= 0 or any(map(capabilities.get, ["avx512_bf16", "amx_bf16"]))
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder) / "train.txt"
        write_treebank(sample, trees[:: max(1, len(trees) // N_TREES)])
        config = run.config(sample, seed, max(1, round(run.setup.steps * scale)), bfloat16)
        return train(init_nlp(config, use_gpu=gpu_id), use_gpu=gpu_id)[0]


def with_decoder(nlp: Language, decoder: dict[str, Any]) -> Language:
    config = nlp.config.copy()
    config["components"]["rsmm_parser"]["decoder"] = decoder
    return load_model_from_config(config).from_bytes(nlp.to_bytes())


def gold_trees(scoring: Scoring, corpus: Path) -> list[Tree]:
    trees = read_treebank(corpus / f"{scoring.split}.txt")
    return [tree for tree in trees if tree.end >= scoring.min_words]


def carry_out(name: str, corpus: Path, results: Path, seed: int, scale: float, gpu_id: int) -> None:
    """Write each of a run's scores that `results` lacks, and the parsed trees beside it."""
    run = RUNS[name]
    missing = [
        (path, scoring, gold_trees(scoring, corpus))
        for suffix, scoring in run.setup.scorings.items()
        if not (path := results / f"{name}{suffix}.{seed}.json").exists()
    ]
    if not missing:
        return
    nlp = trained(run, corpus, seed, scale, gpu_id)
    for path, scoring, gold in missing:
        parser = with_decoder(nlp, scoring.decoder) if scoring.decoder else nlp
        parsed = parse_gold(parser, gold, raw=run.setup.joint).trees
        write_treebank(path.with_suffix(".txt"), parsed)
        scores = {"scale": scale, **breakdown(score_trees(gold, parsed, PARAMS))}
        with atomic_output(path) as temporary:
            temporary.write_text(json.dumps(scores, indent=2))


def result_names(runs: Iterable[str]) -> list[str]:
    return [name + suffix for name in runs for suffix in RUNS[name].setup.scorings]


def chosen(prefixes: list[str]) -> list[str]:
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in RUNS):
            raise ValueError(f"No run's name starts with {prefix!r}. They are {', '.join(RUNS)}.")
    return [name for name in RUNS if name.startswith(tuple(prefixes))]


def check_scale(scale: float, results: Path) -> None:
    if not 0 < scale < math.inf:
        raise ValueError(f"The scale is {scale}; it must be a number above 0.")
    for name in result_names(RUNS):
        for path in results.glob(f"{name}.*.json"):
            if json.loads(path.read_text()).get("scale") != scale:
                raise ValueError(
                    f"{path} is not from a run at scale {scale:g}, so it cannot be compared with "
                    f"one. Move {results} aside, or give the scale that it was made with."
                )


def main(
    corpus: Path,
    results: Path,
    seed: Annotated[list[int] | None, typer.Option(help="Repeatable; by default 0, 1, 2.")] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="The runs whose names start with this. Repeatable.")
    ] = None,
    scale: Annotated[float, typer.Option(help="Multiplies the number of steps.")] = 1.0,
    gpu_id: int = -1,
) -> None:
    with friendly_errors():
        names = chosen(only or [""])
        check_scale(scale, results)
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
        results.mkdir(parents=True, exist_ok=True)
        for number in seed or range(3):
            for name in names:
                carry_out(name, corpus, results, number, scale, gpu_id)
        print(report(results, result_names(names), BASELINES), end="")


if __name__ == "__main__":
    typer.run(main)
