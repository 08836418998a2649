"""Test the claims of Xin, Li and Tan (2021) and of Hong and Huang (2018) on the open treebanks.

Within a comparison the runs share their encoder, trees and number of steps. Each is scored on the
test split after its last step. A run that has its result is not repeated, so the script can be
stopped and started again, and several copies can share the seeds.
"""

import json
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import spacy
import torch
import typer
from experiments_report import MANY_CHILDREN, plot, table
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from spacy_rsmm import read_treebank
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.pipeline.evaluation import parse_gold
from spacy_rsmm.trees.evalb_params import COLLINS
from spacy_rsmm.trees.metrics import pool, score_trees
from spacy_rsmm.trees.treebank import write_treebank

PARAMS = replace(COLLINS, delete_labels=COLLINS.delete_labels | {"NML"})
N_TREES = 5000


@dataclass(frozen=True)
class Setup:
    config: str  # relative to the project
    corpus: str
    steps: int  # about ten minutes on one core that has bfloat16
    joint: bool = False


@dataclass(frozen=True)
class Run:
    setup: Setup
    decoder: dict[str, Any]
    loss: dict[str, Any]
    model: dict[str, Any] = field(default_factory=dict)


def misc(name: str, **settings: Any) -> dict[str, Any]:
    return {"@misc": f"spacy-rsmm.{name}.v1", **settings}


ENGLISH = Setup("configs/en_small.cfg", "masc", 400)
CHINESE = Setup("configs/zh_base.cfg", "mctb_zh", 250)
JOINT = replace(CHINESE, joint=True)
BILSTM = Setup("../configs/bilstm.cfg", "masc", 1500)
NO_SIBLINGS = {"sibling_width": 0}


def siblings(setup: Setup) -> Run:
    return Run(setup, misc("AutoDecoder"), misc("MaxMarginLoss"))


def cky(setup: Setup, cost: str = "spans") -> Run:
    return Run(setup, misc("CKYDecoder"), misc("MaxMarginLoss", cost=cost), NO_SIBLINGS)


def beam(width: int) -> Run:
    return Run(BILSTM, misc("BeamDecoder", width=width), misc("MaxViolationLoss"), NO_SIBLINGS)


RUNS = {
    "en-siblings": siblings(ENGLISH),
    "en-cky": cky(ENGLISH),
    "en-crf": Run(ENGLISH, misc("AutoDecoder"), misc("CRFLoss")),
    "zh-siblings": siblings(CHINESE),
    "zh-cky": cky(CHINESE),
    "joint-siblings": siblings(JOINT),
    "joint-cky": cky(JOINT),
    "bilstm-chart": cky(BILSTM),
    "bilstm-cross-span": cky(BILSTM, "cross-span"),
    "bilstm-beam-15": beam(15),
    "bilstm-beam-20": beam(20),
}


def make_config(run: Run, trees: Path, seed: int, steps: int, bfloat16: bool) -> Config:
    config = spacy.util.load_config(Path(__file__).parents[1] / run.setup.config)
    parser, training = config["components"]["rsmm_parser"], config["training"]
    parser.update(decoder=run.decoder, loss=run.loss, precision="fp32")
    parser["model"].update(run.model, joint=run.setup.joint, mixed_precision=bfloat16)
    config["system"]["seed"] = seed
    config["corpora"]["train"].update(path=str(trees), joint=run.setup.joint)
    # spaCy insists on evaluating, but no checkpoint is chosen by it.
    config["corpora"]["dev"] = config["corpora"]["train"] | {"limit": 10}
    training.update(max_steps=steps, eval_frequency=steps)
    training["optimizer"]["learn_rate"].update(total_steps=steps, warmup_steps=steps // 10)
    return config


def carry_out(run: Run, corpus: Path, seed: int, scale: float, gpu_id: int) -> dict[str, Any]:
    trees = list(read_treebank(corpus / f"{run.setup.corpus}.train.txt"))
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder) / "train.txt"
        write_treebank(sample, trees[:: max(1, len(trees) // N_TREES)])
        steps = max(1, round(run.setup.steps * scale))
        capabilities = torch.cpu.get_capabilities()
        bfloat16 = gpu_id >= 0 or any(map(capabilities.get, ["avx512_bf16", "amx_bf16"]))
        config = make_config(run, sample, seed, steps, bfloat16)
        nlp, _ = train(init_nlp(config, use_gpu=gpu_id), use_gpu=gpu_id)
    gold = list(read_treebank(corpus / f"{run.setup.corpus}.test.txt"))
    metrics = score_trees(gold, parse_gold(nlp, gold, raw=run.setup.joint).trees, PARAMS)
    by_children = [
        pool(counts for k, counts in metrics.by_children.items() if min(k, MANY_CHILDREN) == n).f1
        for n in range(1, MANY_CHILDREN + 1)
    ]
    return {"f1": metrics.brackets.f1, "seg_f1": metrics.words.f1, "by_children": by_children}


def main(
    corpus: Path,
    results: Path,
    seed: list[int] = typer.Option([0, 1, 2]),  # noqa: B008
    only: str = typer.Option("", help="Only the runs whose names start with this."),
    scale: float = typer.Option(1.0, help="Multiplies the number of steps."),
    gpu_id: int = -1,
) -> None:
    with friendly_errors():
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
        results.mkdir(parents=True, exist_ok=True)
        for number in seed:
            for name, run in RUNS.items():
                path = results / f"{name}.{number}.json"
                if name.startswith(only) and not path.exists():
                    path.write_text(json.dumps(carry_out(run, corpus, number, scale, gpu_id)))
        print(table(results, RUNS), end="")
        plot(results).savefig(results / "children.png", dpi=110)


if __name__ == "__main__":
    typer.run(main)
