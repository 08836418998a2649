"""The three systems, and the terms that they share."""

from dataclasses import dataclass
from pathlib import Path

import spacy
from thinc.api import Config

from . import benepar_pipe, precision

PTB_CONFIG = Path(__file__).parents[3] / "configs/ptb.cfg"
SYSTEMS = {
    "benepar": "benepar",
    "siblings": "Ours, with sibling scores",
    "spans": "Ours, without sibling scores",
}
SEARCH_SCORE, TEST_TREES = "search.json", "test.txt"  # in a run's folder
PARTS = 4  # of a batch
RATES = 1e-4, 3e-4, 1e-3
# In evaluations, of which there is one for each pass over ICON.
SEARCH, PATIENCE, MOST = 2, 3, 30


@dataclass(frozen=True)
class Run:
    system: str
    rate: float
    seed: int = 0
    warms_up: bool = True

    @property
    def name(self) -> str:
        return f"{self.system}-{self.rate:g}-{self.seed}" + ("" if self.warms_up else "-cold")


@dataclass(frozen=True)
class Terms:
    """What every run has."""

    corpus: Path
    encoder: Path
    eval_frequency: int
    bfloat16: bool

    def split(self, name: str) -> Path:
        return self.corpus / f"icon.{name}.txt"

    def config(self, run: Run, evaluations: int) -> Config:
        """`ptb.cfg`, with a shorter patience: each evaluation without a gain halves the rate."""
        config = spacy.util.load_config(PTB_CONFIG)
        config["paths"].update(train=str(self.split("train")), dev=str(self.split("dev")))
        config["system"]["seed"] = run.seed
        config["nlp"].update(lang="id", tokenizer={"@tokenizers": "spacy-rsmm.Tokenizer.v1"})
        training, components = config["training"], config["components"]
        training.update(
            eval_frequency=self.eval_frequency,
            patience=PATIENCE * self.eval_frequency,
            max_steps=evaluations * self.eval_frequency,
        )
        schedule = training["optimizer"]["learn_rate"]
        schedule.update(initial_rate=run.rate, patience=0, max_decays=MOST)
        if not run.warms_up:
            schedule["warmup_steps"] = 0
        components["transformer"]["model"]["name"] = str(self.encoder)
        parser = components["rsmm_parser"]
        parser["extension_prefix"] = benepar_pipe.PREFIX
        if self.bfloat16:
            parser["model"]["mixed_precision"] = True
            training["before_update"] = {"@callbacks": precision.CALLBACK}
        if run.system != "benepar":
            # The same gradient with less padding, as benepar's subbatches give.
            training["accumulate_gradient"] = PARTS
            training["optimizer"]["grad_clip"] *= PARTS
        if run.system == "spans":
            parser["model"]["sibling_width"] = 0
            parser["decoder"] = {"@misc": "spacy-rsmm.CKYDecoder.v1"}
            parser["loss"]["cost"] = "spans"
        elif run.system == "benepar":
            pipe = {"encoder": str(self.encoder), "scorer": parser["scorer"]}
            config["components"] = {"benepar": {"factory": benepar_pipe.FACTORY} | pipe}
            config["nlp"]["pipeline"] = ["benepar"]
        return config
