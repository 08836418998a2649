"""Plot the English models' F1 against their speed on one core, beside spaCy's smallest pipeline.

    python benchmarks/tradeoff.py TREEBANK [--models NAME...] [--plot FILE]

F1 is that of `accuracy.py` on the sentences without parentheses. Speed is from raw text, as in
`everyday.py`. Needs en_core_web_sm and a quiet machine.
"""

import statistics

import spacy
import torch
from accuracy import MEASURE, is_plain
from everyday import SPACY_MODEL, time_pipelines
from matplotlib.figure import Figure
from timing import argument_parser, describe, hardware, ratios, sample_sentences

import spacy_rsmm
from spacy_rsmm.batch.evaluation import parse_gold
from spacy_rsmm.evaluation.metrics import score_trees
from spacy_rsmm.nn.saving.names import shipped_names

MODELS = [name for name in shipped_names() if name.startswith("en_")]


def draw(points: dict[str, tuple[float, float]]) -> Figure:
    figure = Figure(figsize=(5.2, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.scatter(*zip(*points.values(), strict=True))
    for model, point in points.items():
        axes.annotate(model, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.axvline(1, color="grey", linestyle=":")
    axes.set(xscale="log", xlabel=f"Speed, over that of {SPACY_MODEL}", ylabel="Bracket F1")
    axes.set_xticks([0.125, 0.25, 0.5, 1, 2, 4])
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15)
    return figure


def main() -> None:
    parser = argument_parser(__doc__, plot="tradeoff.png")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sentences", type=int, default=500, help="that are timed")
    args = parser.parse_args()
    torch.set_num_threads(1)
    gold = list(filter(is_plain, spacy_rsmm.read_treebank(args.treebank)))
    texts = [" ".join(words) for words in sample_sentences(args.treebank, args.sentences)]
    pipelines = {model: spacy_rsmm.load(model) for model in args.models}
    pipelines[SPACY_MODEL] = spacy.load(SPACY_MODEL)
    print(hardware())
    times = time_pipelines(pipelines, texts, args.rounds)
    points = {}
    for model in args.models:
        speeds = ratios(times[SPACY_MODEL], times[model])
        f1 = 100 * score_trees(gold, parse_gold(pipelines[model], gold).trees, MEASURE).brackets.f1
        points[model] = statistics.median(speeds), f1
        print(f"{model}: F1 {f1:.2f}; speed over {SPACY_MODEL}'s: {describe(speeds)}", flush=True)
    draw(points).savefig(args.plot, dpi=110)


if __name__ == "__main__":
    main()
