"""Make a trained pipeline into a model folder, as the shipped ones are made."""

import tempfile
from pathlib import Path

import typer

from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.nn.saving.files import read_description
from spacy_rsmm.nn.saving.names import find_model
from spacy_rsmm.training.enriching import enrich
from spacy_rsmm.training.shipping import ship

# The dev sets of the languages whose treebanks have no function tags and no traces
PLAIN = {"id": "icon.dev.txt", "zh": "mctb_zh.dev.txt"}


def main(pipeline: Path, folder: Path, corpus: Path) -> None:
    with friendly_errors(), tempfile.TemporaryDirectory() as plain:
        if dev_set := PLAIN.get(read_description(find_model(str(pipeline))).lang):
            print(ship(pipeline, folder, corpus / dev_set))
            return
        ship(pipeline, Path(plain), corpus / "masc.dev.repaired.txt")
        train, dev = corpus / "masc.train.txt", corpus / "masc.dev.functions.txt"
        enrich(plain, folder, train, [dev], dev=dev, n_words=1_000_000, epochs=10)


if __name__ == "__main__":
    typer.run(main)
