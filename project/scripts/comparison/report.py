"""Score and time the finished runs of the comparison, as tables and a picture."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from pathlib import Path

import spacy
import typer
from matplotlib.figure import Figure

from scripts.experiments.report import table
from scripts.models.evaluate_model import WITHOUT_PUN
from spacy_rsmm import Tree, read_treebank
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.evaluation.bootstrap import paired_bootstrap
from spacy_rsmm.evaluation.breakdown import breakdown
from spacy_rsmm.evaluation.evalb_params import COLLINS, Params
from spacy_rsmm.evaluation.metrics import Metrics, pool, score_trees
from spacy_rsmm.loading import use_gpu
from spacy_rsmm.training.checkpoints import BEST, LAST
from spacy_rsmm.training.schedules import PROGRESS_KEY

from . import timing
from .plan import RATES, SEARCH_SCORE, SYSTEMS, TEST_TREES, Run

MEASURES = {"With punctuation": COLLINS, "Without": WITHOUT_PUN}
_TIMED_TREES = 256


@dataclass(frozen=True)
class Finished:
    """One system's runs, by seed."""

    folders: list[Path]
    gold: Sequence[Tree]

    @cached_property
    def trees(self) -> list[list[Tree]]:
        return [list(read_treebank(folder / TEST_TREES)) for folder in self.folders]

    def by_seed(self, params: Params) -> list[Metrics]:
        return [score_trees(self.gold, trees, params) for trees in self.trees]

    def pooled(self, params: Params) -> Metrics:
        """A sentence's counts are summed over the seeds, so that they are resampled together."""
        seeds = self.trees
        metrics = score_trees([*self.gold] * len(seeds), chain(*seeds), params)
        size = len(self.gold)
        metrics.sentences = [pool(metrics.sentences[k::size]) for k in range(size)]
        return metrics

    def steps(self, checkpoint: str) -> str:
        metas = (spacy.util.load_meta(it / checkpoint / "meta.json") for it in self.folders)
        return "; ".join(f"{meta[PROGRESS_KEY]['step']:,}" for meta in metas)


def search_table(results: Path) -> str:
    def cell(run: Run) -> str:
        path = results / run.name / SEARCH_SCORE
        return f"{100 * json.loads(path.read_text()):.2f}" if path.exists() else ""

    rows = [[title, *(cell(Run(name, rate)) for rate in RATES)] for name, title in SYSTEMS.items()]
    cold = [cell(Run("siblings", rate, warms_up=False)) for rate in RATES]
    rows.append([f"{SYSTEMS['siblings']}, and no warm-up", *cold])
    return table(["Dev F1 in the search", *(f"{rate:g}" for rate in RATES)], rows)


def score_table(systems: dict[str, Finished]) -> str:
    def cell(system: Finished, params: Params) -> str:
        seeds = "; ".join(f"{100 * it.brackets.f1:.2f}" for it in system.by_seed(params))
        return f"{100 * system.pooled(params).brackets.f1:.2f} ({seeds})"

    rows = [
        [
            SYSTEMS[name],
            *(cell(it, params) for params in MEASURES.values()),
            *map(it.steps, (BEST, LAST)),
        ]
        for name, it in systems.items()
    ]
    return table(["Test F1", *MEASURES, "Best step", "Last step"], rows)


def gain_table(systems: dict[str, Finished]) -> str:
    def cell(one: str, other: str, params: Params) -> str:
        found = paired_bootstrap(*(systems[it].pooled(params).sentences for it in (one, other)))
        return f"{100 * found.difference:+.2f} ({100 * found.low:+.2f} to {100 * found.high:+.2f})"

    rows = [
        [SYSTEMS[one], SYSTEMS[other], *(cell(one, other, params) for params in MEASURES.values())]
        for one, other in combinations(("siblings", "spans", "benepar"), 2)
    ]
    return table(["Gain of", "Over", *MEASURES], rows)


def children(systems: dict[str, Finished], picture: Path) -> str:
    """F1 by number of children, with punctuation. The picture is like the paper's Figure 9."""
    bands = {
        name: breakdown(it.pooled(COLLINS))["brackets_per_children"] for name, it in systems.items()
    }
    n_seeds = len(systems["benepar"].folders)
    sizes = {band: it["gold"] // n_seeds for band, it in bands["benepar"].items() if it["gold"]}
    scores = {name: [100 * bands[name][band]["f"] for band in sizes] for name in systems}
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    for mark, (name, values) in zip("xo+", scores.items(), strict=True):
        axes.plot(list(sizes), values, marker=mark, label=SYSTEMS[name])
    axes.set(xlabel="Children of the phrase", ylabel="F1")
    axes.legend()
    figure.savefig(picture, dpi=110)
    rows = [[SYSTEMS[name], *(f"{it:.2f}" for it in values)] for name, values in scores.items()]
    return table(["Children", *sizes], [["Phrases", *(f"{it:,}" for it in sizes.values())], *rows])


def time_table(systems: dict[str, Finished], trees: Sequence[Tree]) -> str:
    models = {name: it.folders[-1] / BEST for name, it in systems.items()}
    gold = systems["benepar"].gold
    steps = timing.median_seconds({k: timing.training(it, trees) for k, it in models.items()})
    parses = timing.median_seconds({k: timing.parsing(it, gold) for k, it in models.items()})
    rows = [
        [
            SYSTEMS[name],
            *(f"{it[name]:.2f} ({it[name] / it['benepar']:.2f})" for it in (steps, parses)),
        ]
        for name in systems
    ]
    return table(
        ["Seconds, and over benepar's", "A step of training", "Parsing the test set"], rows
    )


def finished(corpus: Path, results: Path) -> dict[str, Finished]:
    gold = list(read_treebank(corpus / "icon.test.txt"))
    found = {name: sorted(results.glob(f"{name}-*/{TEST_TREES}")) for name in SYSTEMS}
    if len({len(paths) for paths in found.values()}) > 1 or not all(found.values()):
        counts = ", ".join(f"{len(paths)} of {name}" for name, paths in found.items())
        raise ValueError(f"The finished runs in {results} are {counts}. Go on with run-comparison.")
    return {name: Finished([it.parent for it in paths], gold) for name, paths in found.items()}


def main(corpus: Path, results: Path, output: Path, gpu_id: int = -1) -> None:
    with friendly_errors():
        use_gpu(gpu_id)
        systems = finished(corpus, results)
        output.mkdir(parents=True, exist_ok=True)
        tables = [
            search_table(results),
            score_table(systems),
            gain_table(systems),
            children(systems, output / "children.png"),
            time_table(systems, list(read_treebank(corpus / "icon.train.txt"))[:_TIMED_TREES]),
        ]
        (output / "tables.md").write_text("\n".join(tables), encoding="utf-8")
        print(*tables, sep="\n", end="")


if __name__ == "__main__":
    typer.run(main)
