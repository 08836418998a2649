"""Clean and split the open treebanks into files of one normalised tree a line.

SOURCE has a folder for each corpus, either as `fetch_open.py` clones them (masc, craft, gum, mctb,
icon) or already split (masc/train, masc/dev, ..., mctb_en/test, mctb_zh/train, icon/train.txt).

The English and Chinese training trees are repaired to one convention; the others stay as they were
published.
"""

import html
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import typer
from repairs import repair

from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.treebanks.normalise import Normaliser
from spacy_rsmm.treebanks.reader import TreebankReader, find_files, write_treebank
from spacy_rsmm.trees.brackets import Flat
from spacy_rsmm.trees.tree import Tree

GUM_GENRES = [
    "academic", "conversation", "court", "interview", "news", "speech", "textbook", "vlog",
]  # fmt: skip
# Every other MASC file is for training.
MASC_HELD_OUT = Path(__file__).with_name("masc_held_out.txt")
# GUM's own dev and test documents, on which sentences and dependencies are scored.
GUM_HELD_OUT = Path(__file__).with_name("gum_held_out.txt")
HELD_OUT_FROM = {
    "masc.train": ["masc.dev", "masc.test"],
    "craft.train": ["masc.dev", "masc.test"],
    "gum.train": ["masc.dev", "masc.test"],
    "mctb_zh.train": ["mctb_zh.dev", "mctb_zh.test"],
}

BRACKET_TAGS = {"(": "-LRB-", ")": "-RRB-", "{": "-LRB-", "}": "-RRB-"}
MASC_SPELLINGS = {"$$": "/", "RSQUO": "’", "XTILDE": "~", "<bracket>": "[", "</bracket>": "]"}
NUMERIC_ENTITY = re.compile(r"&#x?[0-9]+;")
OPENING_QUOTES, CLOSING_QUOTES = ("`", "``", "“", "‘"), ("''", "”", "’")


@dataclass(frozen=True)
class Part:
    """One output file: where its trees are, and which of each file's trees it takes."""

    files: list[Path]
    takes: Callable[[int], bool] = lambda _: True
    rich: bool = False  # with function tags and traces
    repaired: bool = False


def main(source: Path, out: Path) -> None:
    with friendly_errors():
        parts = masc_parts(source) | craft_parts(source) | gum_parts(source) | mctb_parts(source)
        parts |= icon_parts(source)
        corpus = {name: read_part(name, part) for name, part in parts.items()}
        for name in (name for name, part in parts.items() if part.repaired):
            held_out = [tree for other in HELD_OUT_FROM.get(name, []) for tree in corpus[other]]
            corpus[name] = for_training(name, corpus[name], held_out)
        corpus["craft.sample"] = corpus["craft.train"][::8]  # all of it would outweigh MASC
        for name, trees in corpus.items():
            write_treebank(out / f"{name}.txt", trees)
            print(f"{out / name}.txt: {len(trees):,} trees")


def for_training(name: str, trees: list[Tree], held_out: list[Tree]) -> list[Tree]:
    """Repair the trees, and leave out each that has a held-out text before or after that."""
    seen = {text_of(tree) for tree in held_out}
    unseen = [tree for tree in trees if text_of(tree) not in seen]
    repaired, counts = repair(unseen, name.partition(".")[0])
    kept = [tree for tree in repaired if text_of(tree) not in seen]
    for what, number in counts.items():
        print(f"{name}: {what}: {number:,}")
    if held_out:
        left_out = len(trees) - len(unseen) + len(repaired) - len(kept)
        print(f"{name}: left out {left_out:,} held-out sentences")
    return kept


def text_of(tree: Tree) -> str:
    return "".join(tree.words())


def masc_parts(source: Path) -> dict[str, Part]:
    root = corpus_folder(source, "masc")
    splits = ("train", "dev", "test")
    if (root / "train").is_dir():
        files = [file for split in splits for file in find_files(root / split)]
        split_of = {file.name: file.relative_to(root).parts[0] for file in files}
    else:
        trees = root / "masc/annotations/Penn_Treebank"
        files = find_files([trees / "MASC1", trees / "MASC2and3"])
        files = [f for f in files if f.suffix == ".mrg" and not f.name.startswith("wsj_")]
        rows = (line.split(maxsplit=1) for line in MASC_HELD_OUT.read_text("utf-8").splitlines())
        split_of = {name: split for split, name in rows}
    files = sorted({file.name: file for file in files}.values(), key=lambda file: file.name)
    train, dev, test = ([f for f in files if split_of.get(f.name, "train") == s] for s in splits)
    return {
        "masc.train": Part(train, rich=True, repaired=True),
        "masc.dev": Part(dev),
        "masc.test": Part(test),
        "masc.dev.repaired": Part(dev, rich=True, repaired=True),
        "masc.dev.functions": Part(dev, rich=True),
        "masc.test.functions": Part(test, rich=True),
    }


def craft_parts(source: Path) -> dict[str, Part]:
    root = corpus_folder(source, "craft")
    parts = {}
    for split in "train", "dev":
        if (root / split).is_dir():
            files = find_files(root / split)
        else:
            ids = sorted((root / f"articles/ids/craft-ids-{split}.txt").read_text("utf-8").split())
            files = [root / f"structural-annotation/treebank/penn/{id_}.tree" for id_ in ids]
        parts[f"craft.{split}"] = Part(files, repaired=split == "train")
    return parts


def gum_parts(source: Path) -> dict[str, Part]:
    root = corpus_folder(source, "gum")
    files = find_files(root / "train" if (root / "train").is_dir() else root / "const")
    prefixes = tuple(f"GUM_{genre}_" for genre in GUM_GENRES)
    held_out = set(GUM_HELD_OUT.read_text("utf-8").split())
    files = [f for f in files if f.name.startswith(prefixes) and f.stem not in held_out]
    return {"gum.train": Part(files, repaired=True)}


def mctb_parts(source: Path) -> dict[str, Part]:
    if (source / "mctb_zh").is_dir():
        english = str(corpus_folder(source, "mctb_en") / "test/{}.txt")
        chinese = {s: Part(find_files(source / "mctb_zh" / s)) for s in ("train", "dev", "test")}
    else:
        root = corpus_folder(source, "mctb") / "data"
        english = str(root / "MCTB_en/{}.cleaned.txt")
        files = find_files(root / "MCTB_zh")
        chinese = {
            "train": Part(files, lambda k: k % 20 != 7 and k % 10 < 8),  # 9 is reserved
            "dev": Part(files, lambda k: k % 20 == 7),
            "test": Part(files, lambda k: k % 10 == 8),
        }
    chinese["train"] = replace(chinese["train"], repaired=True)
    parts = {f"mctb_zh.{split}": part for split, part in chinese.items()}
    for domain in "dialogue", "law":
        parts[f"mctb_en.{domain}"] = Part([Path(english.replace("{}", domain))])
    return parts


def icon_parts(source: Path) -> dict[str, Part]:
    root = corpus_folder(source, "icon")
    folder = root if (root / "train.txt").exists() else root / "id/constituency"
    return {f"icon.{split}": Part([folder / f"{split}.txt"]) for split in ("train", "dev", "test")}


def corpus_folder(source: Path, name: str) -> Path:
    if not (source / name).is_dir():
        raise FileNotFoundError(
            f"There is no {source / name}. Fetch the open treebanks with `spacy project run"
            " fetch-open`, or name the folder that has them with --vars.open FOLDER."
        )
    return source / name


def read_part(name: str, part: Part) -> list[Tree]:
    is_masc = name.startswith("masc")
    normalise = Normaliser(
        function_tags=part.rich,
        traces=part.rich,
        drop_labels=["CODE", "SU"] if is_masc else [],
        unwrap_labels=["TITLE", "HEADING", "CAPTION", "CIT"] if name.startswith("craft") else [],
    )
    reader = TreebankReader(normalise)
    trees = []
    for file in part.files:
        for index, (_, nodes) in enumerate(reader.read_flat(file)):
            if is_masc:
                nodes = [repair_masc(*node) for node in nodes]
            if is_masc and part.repaired:
                nodes = list(with_penn_quote_tags(nodes))
            if part.takes(index) and (tree := normalise(nodes)):
                trees.append(tree)
    if not trees:
        raise ValueError(f"Found no trees for {name}; the source folder is incomplete.")
    return trees


def repair_masc(label: str, n_children: int, word: str | None) -> tuple[str, int, str | None]:
    """MASC tags the text's own brackets as markup, and spells some characters in code."""
    if word is None:
        return label, n_children, word
    if label == "CODE":
        label = BRACKET_TAGS.get(word, label)
    if word.strip("$") or word == "$$":  # a longer run of dollar signs is what it seems
        for code, character in MASC_SPELLINGS.items():
            word = word.replace(code, character)
    return label, n_children, NUMERIC_ENTITY.sub(lambda match: html.unescape(match[0]), word)


def with_penn_quote_tags(nodes: Flat) -> Iterable[tuple[str, int, str | None]]:
    """Replace the tag `"` by the Penn Treebank's opening or closing tag, judged by position."""
    words = [index for index, (label, _, word) in enumerate(nodes) if word and label != "-NONE-"]
    open_marks: set[str] = set()
    for index, (label, n_children, word) in enumerate(nodes):
        if word and label in ('"', "``", "''"):
            mark = "'" if word in ("'", "`", "‘", "’") else '"'
            if word in OPENING_QUOTES or word in CLOSING_QUOTES:
                opens = word in OPENING_QUOTES
            else:
                opens = mark not in open_marks and not ends_speech(nodes, words, index)
            open_marks = open_marks | {mark} if opens else open_marks - {mark}
            if label == '"':
                label = "``" if opens else "''"
        yield label, n_children, word


def ends_speech(nodes: Flat, words: list[int], index: int) -> bool:
    """Whether a quotation mark closes speech that began in an earlier sentence."""
    place = words.index(index)
    if place == 0:
        return False
    is_alone = sum(nodes[i][2] == nodes[index][2] for i in words) == 1
    return place == len(words) - 1 or (is_alone and nodes[words[place - 1]][0] == ".")


if __name__ == "__main__":
    typer.run(main)
