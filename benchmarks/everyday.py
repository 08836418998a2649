"""Time the default pipeline beside spaCy's smallest, as their users meet them.

    python benchmarks/everyday.py TREEBANK [--model en_small] [--rounds 5] [--copies 20]

Needs en_core_web_sm, two cores and a quiet machine. Each process has one thread.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from timing import argument_parser, describe, hardware, interleave, ratios, sample_sentences

import spacy_rsmm

SPACY_MODEL = "en_core_web_sm"
SENTENCE = "She painted the shed with a small brush."


def python(*arguments: object, **variables: str) -> None:
    environment = os.environ | {"OMP_NUM_THREADS": "1"} | variables
    subprocess.run([sys.executable, *map(str, arguments)], env=environment, check=True)


def time_pipelines(
    pipelines: dict[str, Language], texts: list[str], rounds: int
) -> dict[str, list[float]]:
    """Print each one's words a second, and return its seconds in each round."""
    tasks = {name: lambda nlp=nlp: list(nlp.pipe(texts)) for name, nlp in pipelines.items()}
    times = interleave(tasks, rounds)
    n_words = sum(len(text.split()) for text in texts)
    for name, seconds in times.items():
        print(f"{name}, words a second: {describe([n_words / it for it in seconds])}")
    return times


def throughput(model: str, texts: list[str], rounds: int) -> None:
    pipelines = {
        model: spacy_rsmm.load(model),
        f"{model} in fp32": spacy_rsmm.load(model, precision="fp32"),
        SPACY_MODEL: spacy.load(SPACY_MODEL),
    }
    times = time_pipelines(pipelines, texts, rounds)
    for name, seconds in times.items():
        if name != model:
            print(f"{model}, over {name}: {describe(ratios(seconds, times[model]))}")
    alone = interleave({text: partial(pipelines[model], text) for text in texts[:100]}, 1)
    median = statistics.median(seconds for (seconds,) in alone.values())
    print(f"One sentence alone, median: {1000 * median:.0f} ms", flush=True)


def starting(model: str, rounds: int) -> None:
    ours = f"import spacy_rsmm; spacy_rsmm.load({model!r})({SENTENCE!r})._.parse_tree"
    theirs = f"import spacy; spacy.load({SPACY_MODEL!r})({SENTENCE!r})"
    times = interleave({it: partial(python, "-c", it) for it in (ours, theirs)}, rounds)
    print(f"Seconds to the first tree: {describe(times[ours])}")
    print(f"That, over {SPACY_MODEL}'s: {describe(ratios(times[ours], times[theirs]))}", flush=True)


def two_processes(model: str, texts: list[str], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "large.txt")
        source.write_text("\n\n".join(texts), encoding="utf-8")
        command = "-m", "spacy", "rsmm", "parse", source, "-m", model, "-o", Path(folder, "trees")
        tasks = {n: partial(python, *command, "-n", n) for n in "12"}
        times = interleave(tasks, rounds, warm_up=False)
    n_words = sum(len(text.split()) for text in texts)
    speed_up = describe(ratios(times["1"], times["2"]))
    print(f"Two processes over one, on {n_words:,} words, start included: {speed_up}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default="en_small")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--copies", type=int, default=20, help="of them, in the large file")
    args = parser.parse_args()
    torch.set_num_threads(1)
    texts = [" ".join(words) for words in sample_sentences(args.treebank, args.sentences)]
    print(hardware())
    throughput(args.model, texts, args.rounds)
    starting(args.model, args.rounds)
    two_processes(args.model, texts * args.copies, args.rounds)


if __name__ == "__main__":
    main()
