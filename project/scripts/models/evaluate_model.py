"""Score a finished model on the test sets of its language, into METRICS/MODEL.SET.json."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from scripts.indonesian.typed_text import typed

from spacy_rsmm import Tree, read_treebank
from spacy_rsmm.batch.score_files import Destinations, evaluate
from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.evaluation.evalb_params import COLLINS
from spacy_rsmm.nn.saving.files import read_description
from spacy_rsmm.nn.saving.names import find_model
from spacy_rsmm.treebanks.normalise import Normaliser
from spacy_rsmm.treebanks.reader import TreebankReader, write_treebank

# MCTB and the Penn Treebank have no NML.
MEASURE = replace(COLLINS, delete_labels=COLLINS.delete_labels | {"NML"})
WITHOUT_PUN = replace(COLLINS, delete_labels=COLLINS.delete_labels | {"PUN"})  # ICON's one tag
TEST_SETS = {
    "en": {"masc": "masc.test", "dialogue": "mctb_en.dialogue", "law": "mctb_en.law"},
    "id": {"words": "icon.test", "unpunctuated": "icon.test", "typed": "icon.test"},
    "zh": {"words": "mctb_zh.test", "raw": "mctb_zh.test"},
}


def news_halves(news: Path) -> tuple[list[Tree], list[Tree]]:
    """The dev set and the test set of NLTK's sample of the Penn Treebank."""
    if not news.exists():
        raise ValueError(
            f"There is no {news}. Get NLTK's sample of the Penn Treebank with `python -m "
            "nltk.downloader -d project/assets/nltk_data treebank`, or give --vars.news FOLDER."
        )
    trees = list(read_treebank(news))
    return trees[: len(trees) // 2], trees[len(trees) // 2 :]


def main(
    model: Path,
    corpus: Path,
    metrics: Path,
    news: Annotated[Path, typer.Option(help="NLTK's sample of the Penn Treebank, if it is there.")],
    gpu_id: int = -1,
) -> None:
    with friendly_errors():
        lang = read_description(find_model(str(model))).lang
        files = {name: corpus / f"{split}.txt" for name, split in TEST_SETS[lang].items()}
        if lang == "en" and news.exists():
            files["news"] = corpus.parent / "news.test.txt"
            write_treebank(files["news"], news_halves(news)[1])
        for name, gold in files.items():
            to = Destinations(scores=metrics / f"{model.name}.{name}.json")
            print(f"{gold}, for {to.scores}:")
            measure = WITHOUT_PUN if name == "unpunctuated" else MEASURE
            text = corpus.parent / "icon.test.typed.txt" if name == "typed" else None
            if text:
                text.write_text("\n".join(map(typed, read_treebank(gold))), encoding="utf-8")
            options = {"raw": name == "raw", "text": text, "gpu_id": gpu_id}
            evaluate(str(model), [gold], TreebankReader(Normaliser()), measure, to, **options)


if __name__ == "__main__":
    typer.run(main)
