"""Count where tags stand in treebanks, and write the counts into a model folder.

Training does this too. The script is for a model whose weights are to stay as they are.
"""

import json
from collections import Counter
from pathlib import Path

import typer

from spacy_rsmm import read_treebank
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.labels.places import places_in
from spacy_rsmm.nn.saving.files import DESCRIPTION, read_inventory
from spacy_rsmm.textfiles import atomic_output


def main(model: Path, treebanks: list[Path]) -> None:
    with friendly_errors():
        inventory = read_inventory(model)
        trees = (tree for path in treebanks for tree in read_treebank(path))
        inventory.places = Counter(it for tree in trees for it in places_in(tree))
        description = json.loads((model / DESCRIPTION).read_bytes())
        description["inventory"] = inventory.to_json()
        with atomic_output(model / DESCRIPTION) as temporary:
            temporary.write_text(json.dumps(description, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
