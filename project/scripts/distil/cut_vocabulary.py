"""Copy a BERT encoder with only its commonest subwords. Their table is most of a small model.

BERT lists its subwords by frequency. Every single character stays, so a word that has lost its
subword is spelled with shorter ones, and no more words are unknown than before.
"""

import re
from pathlib import Path
from typing import Annotated

import transformers
import typer
from torch import nn

from spacy_rsmm.cli.reporting import friendly_errors


def commonest(subwords: list[str], size: int) -> list[str]:
    """`size` of them in their own order, with all the characters and special tokens."""
    used = [it for it in subwords if not re.fullmatch(r"\[unused\d+\]", it)]
    needed = {it for it in used if re.fullmatch(r"(##)?.|\[[A-Z]+\]", it)}
    if size < len(needed):
        raise ValueError(f"The characters alone take {len(needed)} subwords; raise --size.")
    kept = needed.union([it for it in used if it not in needed][: size - len(needed)])
    return [it for it in used if it in kept]


def main(
    encoder: Annotated[str, typer.Argument(help="Its name on the Hugging Face hub, or a folder.")],
    folder: Path,
    size: Annotated[int, typer.Option(help="How many subwords to keep.")] = 19_000,
) -> None:
    with friendly_errors():
        model = transformers.AutoModel.from_pretrained(encoder)
        if model.config.model_type != "bert":
            raise ValueError(f"{encoder} is a {model.config.model_type} model; name a BERT.")
        tokenizer = transformers.BertTokenizer.from_pretrained(encoder)
        ids = tokenizer.get_vocab()
        kept = commonest(sorted(ids, key=ids.__getitem__), size)
        rows = model.get_input_embeddings().weight[[ids[it] for it in kept]]
        model.set_input_embeddings(nn.Embedding.from_pretrained(rows))
        model.config.vocab_size = len(kept)
        model.save_pretrained(folder)
        vocabulary = {subword: row for row, subword in enumerate(kept)}
        smaller = transformers.BertTokenizer(vocabulary, do_lower_case=tokenizer.do_lower_case)
        smaller.save_pretrained(folder)
        print(f"{folder}: {len(kept):,} of {len(ids):,} subwords")


if __name__ == "__main__":
    typer.run(main)
