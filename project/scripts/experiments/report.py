"""The experiments' results as tables, and as a plot like Figure 9 of Xin, Li and Tan (2021)."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import ttest_ind

MEASURES = {
    "brackets_f": "F1",
    "brackets_p": "Precision",
    "brackets_r": "Recall",
    "seg_f": "Word F1",
    "seg_tag_f": "Tag F1",
}
CHILDREN = ["1", "2", "3", "4", "5", "6+"]
HEADINGS = [*MEASURES.values(), *(f"Children: {band}" for band in CHILDREN)]
LANGUAGES = {"en": "English", "zh": "Chinese"}
DECODERS = {"cky": "CKY with hidden nodes", "siblings": "Sibling scores"}

Percents = NDArray[np.float64]


def scores(results: Path, name: str) -> Percents:
    """(seed, heading). A number of children that no phrase has gets NaN."""

    def row(result: dict[str, Any]) -> list[float]:
        bands = result["brackets_per_children"]
        by_children = [bands[band]["f"] if band in bands else np.nan for band in CHILDREN]
        return [*map(result.__getitem__, MEASURES), *by_children]

    paths = sorted(results.glob(f"{name}.*.json"))
    return 100 * np.array([row(json.loads(path.read_text())) for path in paths])


def spread(values: Percents) -> str:
    """The mean and the standard deviation."""
    if np.isnan(values).any():
        return ""
    return f"{values.mean():.2f}" + (f" ± {values.std(ddof=1):.2f}" if len(values) > 1 else "")


def gain(values: Percents, baseline: Percents) -> str:
    """The difference of the means, with Welch's 95% interval if the seeds give one."""
    if np.isnan(difference := values.mean() - baseline.mean()):
        return ""
    if min(len(values), len(baseline)) < 2 or not (np.ptp(values) and np.ptp(baseline)):
        return f"{difference:+.2f}"
    low, high = ttest_ind(values, baseline, equal_var=False).confidence_interval()
    return f"{difference:+.2f} ({low:+.2f} to {high:+.2f})"


def report(results: Path, names: Sequence[str], baselines: Mapping[str, str]) -> str:
    """A table of the finished runs, and one of each run's gain over its baseline."""
    found = {name: seeds for name in names if len(seeds := scores(results, name))}
    runs = [[name, str(len(seeds)), *map(spread, seeds.T)] for name, seeds in found.items()]
    gains = [
        [name, baseline, *map(gain, found[name].T, found[baseline].T)]
        for name, baseline in baselines.items()
        if name in found and baseline in found
    ]
    return f"{_table(['Run', 'Seeds'], runs)}\n{_table(['Gain of', 'Over'], gains)}"


def _table(first_headings: list[str], rows: list[list[str]]) -> str:
    return table(first_headings + HEADINGS, rows)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def plot(results: Path) -> Figure:
    """A line is the mean over the seeds, and a mark is one seed."""
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    places = np.arange(len(CHILDREN))
    for axes, (code, language) in zip(figure.subplots(1, 2), LANGUAGES.items(), strict=True):
        for mark, (decoder, label) in zip("x.", DECODERS.items(), strict=True):
            if len(found := scores(results, f"{code}-{decoder}")):
                by_children = found[:, len(MEASURES) :]
                (line,) = axes.plot(places, by_children.mean(0), label=label)
                axes.plot(places, by_children.T, mark, color=line.get_color(), markersize=5)
                axes.legend()
        axes.set(title=language, xlabel="Children of the phrase", ylabel="F1")
        axes.set_xticks(places, CHILDREN)
    return figure
