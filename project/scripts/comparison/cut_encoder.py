"""Copy a multilingual encoder with its first layers, and only the subwords of one treebank.

A word that the treebank lacks is spelled with shorter subwords, down to its characters.
"""

import json
import string
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import transformers
import typer
from tokenizers import Tokenizer
from torch import nn

from spacy_rsmm import read_treebank
from spacy_rsmm.cli.reporting import friendly_errors


def cut_tokenizer(whole: Tokenizer, words: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """The smaller tokenizer, and the old id of each of its subwords."""
    settings = json.loads(whole.to_str())
    if settings["model"]["type"] != "Unigram":
        raise ValueError("Name an encoder with SentencePiece's subwords, as XLM-R has.")
    used = {id_ for word in set(words) for id_ in whole.encode(word).ids}
    characters = set(string.printable).union(*map(whole.id_to_token, used))
    used |= {whole.token_to_id(it) for it in characters} - {None}
    # The special tokens come first, so they keep the ids that the rest of the file gives them.
    kept = sorted(used.union(range(settings["model"]["unk_id"] + 1)))
    settings["model"]["vocab"] = [settings["model"]["vocab"][id_] for id_ in kept]
    settings["added_tokens"] = [it for it in settings["added_tokens"] if it["id"] in kept]
    settings |= {"padding": None, "truncation": None}
    return Tokenizer.from_str(json.dumps(settings)), kept


def main(
    encoder: Annotated[str, typer.Argument(help="Its name on the Hugging Face hub, or a folder.")],
    trees: Annotated[Path, typer.Argument(help="The training trees.")],
    folder: Path,
    depth: Annotated[int, typer.Option(min=1, help="How many layers to keep.")] = 4,
) -> None:
    with friendly_errors():
        whole = transformers.AutoTokenizer.from_pretrained(encoder)
        words = (word for tree in read_treebank(trees) for word in tree.words())
        smaller, kept = cut_tokenizer(whole.backend_tokenizer, words)
        names = "unk_token", "pad_token", "cls_token", "sep_token"
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=smaller,
            model_max_length=whole.model_max_length,
            **{name: getattr(whole, name) for name in names},
        ).save_pretrained(folder)
        model = transformers.AutoModel.from_pretrained(encoder, num_hidden_layers=depth)
        rows = model.get_input_embeddings().weight[kept]
        model.set_input_embeddings(nn.Embedding.from_pretrained(rows))
        model.config.vocab_size = len(kept)
        model.save_pretrained(folder)
        print(f"{folder}: {depth} layers, and {len(kept):,} of {len(whole):,} subwords")


if __name__ == "__main__":
    typer.run(main)
