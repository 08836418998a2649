"""The experiments' results as a table, and as a plot like Figure 9 of Xin, Li and Tan (2021)."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

MANY_CHILDREN = 6  # this many or more are counted together
CHILDREN = [*map(str, range(1, MANY_CHILDREN)), f"{MANY_CHILDREN}+"]
LANGUAGES = {"en": "English", "zh": "Chinese"}
DECODERS = {"cky": "CKY with hidden nodes", "siblings": "Sibling scores"}


def scores(results: Path, name: str) -> NDArray[np.float64]:
    """(seed, score), in percent: F1, segmentation F1, and F1 for each number of children."""
    found = (json.loads(path.read_text()) for path in sorted(results.glob(f"{name}.*.json")))
    return 100 * np.array([[it["f1"], it["seg_f1"], *it["by_children"]] for it in found])


def table(results: Path, names: Iterable[str]) -> str:
    """Means and standard deviations over the seeds."""

    def cell(values: NDArray[np.float64]) -> str:
        spread = f" ± {values.std(ddof=1):.2f}" if len(values) > 1 else ""
        return f"{values.mean():.2f}{spread}"

    rows = [["Run", "Seeds", "F1", "Segmentation F1", *(f"Children: {n}" for n in CHILDREN)]]
    rows.append(["---"] * len(rows[0]))
    for name in names:
        if len(found := scores(results, name)):
            rows.append([name, str(len(found)), *map(cell, found.T)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def plot(results: Path) -> Figure:
    """A bar is the mean over the seeds, and a dot is one seed."""
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    for axes, (code, language) in zip(figure.subplots(1, 2), LANGUAGES.items(), strict=True):
        places = np.arange(MANY_CHILDREN)
        for shift, (decoder, label) in zip((-0.2, 0.2), DECODERS.items(), strict=True):
            if len(found := scores(results, f"{code}-{decoder}")):
                axes.bar(places + shift, found[:, 2:].mean(0), 0.4, label=label)
                axes.plot(places + shift, found[:, 2:].T, "k.", markersize=3)
                axes.legend(loc="lower left")
        axes.set(title=language, xlabel="Children of the phrase", ylabel="F1")
        axes.set_xticks(places, CHILDREN)
    return figure
