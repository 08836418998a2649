"""What the experiments train, and which runs they compare."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import spacy
from thinc.api import Config

from .frozen_encoder import FROZEN_ENCODER

N_TREES = 5000  # a larger training set is thinned evenly to about this many


@dataclass(frozen=True)
class Scoring:
    """One score of a trained model."""

    split: str
    min_words: int = 1
    decoder: dict[str, Any] | None = None  # in place of the one that it was trained with


@dataclass(frozen=True)
class Setup:
    """What the runs of a comparison share."""

    config: str  # relative to the project
    splits: list[str]  # to train on
    scorings: dict[str, Scoring]  # by what each adds to the run's name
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
        config = spacy.util.load_config(Path(__file__).parents[2] / setup.config)
        parser, training = config["components"]["rsmm_parser"], config["training"]
        parser.update(decoder=self.decoder, loss=self.loss, precision="fp32")
        parser["model"].update({"empty_score": False} | setup.model | self.model, joint=setup.joint)
        parser["model"]["mixed_precision"] = bfloat16
        config["system"]["seed"] = seed
        config["corpora"]["train"].update(path=str(trees), joint=setup.joint)
        # spaCy insists on evaluating, but no checkpoint is chosen by it.
        config["corpora"]["dev"] = config["corpora"]["train"] | {"limit": 10}
        training.update(max_steps=steps, eval_frequency=steps)
        training["batcher"]["size"] = setup.batch
        training["optimizer"]["learn_rate"].update(total_steps=steps, warmup_steps=steps // 10)
        return config


def misc(name: str, **settings: Any) -> dict[str, Any]:
    return {"@misc": f"spacy-rsmm.{name}.v1", **settings}


FROZEN = {"@architectures": FROZEN_ENCODER, "name": "google-bert/bert-base-chinese", "depth": 8}
MASC = ["masc.train"], {"": Scoring("masc.test")}
MCTB = ["mctb_zh.train"], {"": Scoring("mctb_zh.test")}
MINILM = {
    "@architectures": "spacy-rsmm.Transformer.v1",
    "name": "sentence-transformers/all-MiniLM-L6-v2",
    "learn_rate_scale": 0.15,
    "train_embeddings": False,
    "lowercase_rate": 0.04,
    "titlecase_rate": 0.03,
}
ENGLISH = Setup("configs/en_small.cfg", *MASC, steps=400, batch=600, model={"tok2vec": MINILM})
JOINT = Setup(
    "configs/zh_base.cfg", *MCTB, steps=2000, batch=500, model={"tok2vec": FROZEN}, joint=True
)
BILSTM = Setup("../configs/bilstm.cfg", *MASC, steps=1700, batch=500)
# These choose a setting of the shipped models, so they are scored on the development splits.
LONG = replace(
    ENGLISH,
    splits=["masc.train", "gum.train", "craft.sample"],
    scorings={
        "-masc": Scoring("masc.dev"),
        "-exact": Scoring("craft.dev", min_words=51),
        "-beam": Scoring("craft.dev", min_words=51, decoder=misc("BeamDecoder", width=20)),
    },
)
NO_SIBLINGS = {"sibling_width": 0}


def siblings(setup: Setup) -> Run:
    return Run(setup, misc("AutoDecoder"), misc("MaxMarginLoss"))


def cky(setup: Setup, cost: str = "spans") -> Run:
    return Run(setup, misc("CKYDecoder"), misc("MaxMarginLoss", cost=cost), NO_SIBLINGS)


def beam(width: int, binarised: bool = False, exact_weight: float = 0.0) -> Run:
    decoder = misc("BeamDecoder", width=width, binarised=binarised)
    return Run(BILSTM, decoder, misc("MaxViolationLoss", exact_weight=exact_weight), NO_SIBLINGS)


def with_empty_score(run: Run) -> Run:
    return replace(run, model=run.model | {"empty_score": True})


LONG_CRF = Run(LONG, misc("AutoDecoder"), misc("CRFLoss", beam_weight=0.25))

RUNS = {
    "en-siblings": siblings(ENGLISH),
    "en-crf": Run(ENGLISH, misc("AutoDecoder"), misc("CRFLoss")),
    "joint-cky": cky(JOINT),
    "joint-siblings": siblings(JOINT),
    "bilstm-chart": cky(BILSTM),
    "bilstm-cross-span": cky(BILSTM, "cross-span"),
    "bilstm-beam-15": beam(15),
    "bilstm-beam-20": beam(20),
    "bilstm-beam-siblings": replace(beam(20), model={}),
    "bilstm-empty-cross-span": with_empty_score(cky(BILSTM, "cross-span")),
    "bilstm-empty-binarised-20": with_empty_score(beam(20, binarised=True)),
    "bilstm-empty-exact-weight": with_empty_score(beam(20, binarised=True, exact_weight=2.0)),
    "long-zero": LONG_CRF,
    "long-empty": with_empty_score(LONG_CRF),
    "long-weighted": with_empty_score(replace(LONG_CRF, loss=misc("CRFLoss", beam_weight=2.0))),
}

BASELINES = {
    "en-crf": "en-siblings",
    "joint-siblings": "joint-cky",
    "bilstm-cross-span": "bilstm-chart",
    "bilstm-beam-15": "bilstm-chart",
    "bilstm-beam-20": "bilstm-chart",
    "bilstm-beam-siblings": "bilstm-beam-20",
    "bilstm-empty-cross-span": "bilstm-chart",
    "bilstm-empty-exact-weight": "bilstm-empty-cross-span",
    "bilstm-empty-binarised-20": "bilstm-empty-cross-span",
    "long-zero-beam": "long-zero-exact",
    "long-empty-beam": "long-empty-exact",
    "long-empty-exact": "long-zero-exact",
    "long-empty-masc": "long-zero-masc",
    "long-weighted-beam": "long-weighted-exact",
    "long-weighted-exact": "long-empty-exact",
    "long-weighted-masc": "long-empty-masc",
}
