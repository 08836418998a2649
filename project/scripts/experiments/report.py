"""The experiments' results as tables."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_ind

MEASURES = {
    "brackets_f": "F1",
    "brackets_p": "Precision",
    "brackets_r": "Recall",
    "seg_f": "Word F1",
    "seg_tag_f": "Tag F1",
}

Percents = NDArray[np.float64]


def scores(results: Path, name: str) -> Percents:
    """(seed, measure)."""
    seeds = [json.loads(path.read_text()) for path in sorted(results.glob(f"{name}.*.json"))]
    return 100 * np.array([[seed[measure] for measure in MEASURES] for seed in seeds])


def spread(values: Percents) -> str:
    """The mean and the standard deviation."""
    return f"{values.mean():.2f}" + (f" ± {values.std(ddof=1):.2f}" if len(values) > 1 else "")


def gain(values: Percents, baseline: Percents) -> str:
    """The difference of the means, with Welch's 95% interval if the seeds give one."""
    difference = values.mean() - baseline.mean()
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
    return table([*first_headings, *MEASURES.values()], rows)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])
