"""What the experiments train, and which runs they compare."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import spacy
from frozen_encoder import FROZEN_ENCODER
from thinc.api import Config

N_TREES = 5000  # a larger training set is thinned evenly to about this many


@dataclass(frozen=True)
class Setup:
    """What the runs of a comparison share."""

    config: str  # relative to the project
    corpus: str
    steps: int
    batch: int  # in tokens
    model: dict[str, Any] = field(default_factory=dict)
    joint: bool = False


@dataclass(frozen=True)
class Run:
    setup: Setup
    decoder: dict[str, Any]
    loss: dict[str, Any]
    model: dict[str, Any] = field(default_factory=dict)

    def config(self, trees: Path, seed: int, steps: int, bfloat16: bool) -> Config:
        setup = self.setup
        config = spacy.util.load_config(Path(__file__).parents[1] / setup.config)
        parser, training = config["components"]["rsmm_parser"], config["training"]
        parser.update(decoder=self.decoder, loss=self.loss, precision="fp32")
        parser["model"].update(setup.model | self.model, joint=setup.joint)
        parser["model"]["mixed_precision"] = bfloat16
        config["system"]["seed"] = seed
        config["corpora"]["train"].update(path=str(trees), joint=setup.joint)
        # spaCy insists on evaluating, but no checkpoint is chosen by it.
        config["corpora"]["dev"] = config["corpora"]["train"] | {"limit": 10}
        training.update(max_steps=steps, eval_frequency=steps)
        training["batcher"]["size"] = setup.batch
        training["optimizer"]["learn_rate"].update(total_steps=steps, warmup_steps=steps // 10)
        return config


FROZEN = {"@architectures": FROZEN_ENCODER, "name": "google-bert/bert-base-chinese", "depth": 8}
ENGLISH = Setup("configs/en_small.cfg", "masc", steps=400, batch=600)
CHINESE = Setup("configs/zh_base.cfg", "mctb_zh", steps=2000, batch=500, model={"tok2vec": FROZEN})
JOINT = replace(CHINESE, joint=True)
BILSTM = Setup("../configs/bilstm.cfg", "masc", steps=1700, batch=500)
NO_SIBLINGS = {"sibling_width": 0}


def misc(name: str, **settings: Any) -> dict[str, Any]:
    return {"@misc": f"spacy-rsmm.{name}.v1", **settings}


def siblings(setup: Setup) -> Run:
    return Run(setup, misc("AutoDecoder"), misc("MaxMarginLoss"))


def cky(setup: Setup, cost: str = "spans") -> Run:
    return Run(setup, misc("CKYDecoder"), misc("MaxMarginLoss", cost=cost), NO_SIBLINGS)


def beam(width: int) -> Run:
    return Run(BILSTM, misc("BeamDecoder", width=width), misc("MaxViolationLoss"), NO_SIBLINGS)


RUNS = {
    "en-cky": cky(ENGLISH),
    "en-siblings": siblings(ENGLISH),
    "en-crf": Run(ENGLISH, misc("AutoDecoder"), misc("CRFLoss")),
    "zh-cky": cky(CHINESE),
    "zh-siblings": siblings(CHINESE),
    "joint-cky": cky(JOINT),
    "joint-siblings": siblings(JOINT),
    "bilstm-chart": cky(BILSTM),
    "bilstm-cross-span": cky(BILSTM, "cross-span"),
    "bilstm-beam-15": beam(15),
    "bilstm-beam-20": beam(20),
    "bilstm-beam-siblings": replace(beam(20), model={}),
}

BASELINES = {
    "en-siblings": "en-cky",
    "en-crf": "en-siblings",
    "zh-siblings": "zh-cky",
    "joint-siblings": "joint-cky",
    "bilstm-cross-span": "bilstm-chart",
    "bilstm-beam-15": "bilstm-chart",
    "bilstm-beam-20": "bilstm-chart",
    "bilstm-beam-siblings": "bilstm-beam-20",
}
