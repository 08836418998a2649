"""The manual's examples, and a reader's folder to run them in: a clone, with small input files."""

import json
import re
import shutil
from pathlib import Path

import standins
from standins import write

REPOSITORY = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in REPOSITORY.glob("docs/*.md"))]
_LINKED = [
    "spacy_rsmm", "benchmarks", "setup.cfg", "pyproject.toml", "requirements-dev.txt", "Makefile",
    "README.md",
]  # fmt: skip
_TEXT = "She said that the kite over the bridge was red.\n"
_ESSAYS = {
    "bridge": "The town built a bridge because the ferry was slow. "
    "People liked it, and trade grew.",
    "cats": "My older sister says that cats dream. Last year she wrote a short book.",
    "trip": "The man who drove us was paid by the school. We saw the boat that he built.",
}


def examples(page):
    """Each fenced block's language and text."""
    text = (REPOSITORY / page).read_text(encoding="utf-8")
    return re.findall(r"^ *```(\w*)\n(.*?)^ *```$", text, re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [text for kind, text in examples(page) if kind == language]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def make_folder(folder, tiny_model):
    for name in _LINKED:
        (folder / name).symlink_to(REPOSITORY / name)
    _add_project(folder, tiny_model)
    _add_trees(folder)
    _add_texts(folder)


def _add_project(folder, tiny_model):
    """The real scripts, with configs that train in a second and with the data already fetched."""
    for name in "project/scripts", "project/configs":
        shutil.copytree(REPOSITORY / name, folder / name)
    for name in "project.yml", "requirements.txt":
        shutil.copy(REPOSITORY / "project" / name, folder / "project")
    for name in "cpu", "ptb":
        standins.tiny_config(folder / f"configs/{name}.cfg")
    for name in "listener", "bilstm":
        shutil.copy(REPOSITORY / f"configs/{name}.cfg", folder / "configs")
    shutil.copytree(tiny_model, folder / "training/ptb/model-best")
    standins.make_ptb(folder / "LDC99T42")
    clones = zip(
        ["masc", "craft", "gum", "mctb", "icon"], standins.open_repositories().values(), strict=True
    )
    for name, files in clones:
        for path, text in files.items():
            write(folder / "project/assets/open" / name / path, text)
    long = [f"(S {standins.english(0) * n})" for n in (2, 6, 11)]
    for name in "masc.dev", "craft.dev":
        write(folder / f"project/corpus/open/{name}.txt", "\n".join(long))
    write(folder / "project/corpus/open/mctb_zh.test.txt", standins.chinese(1))


def _add_trees(folder):
    trees = "".join(f"(TOP {' '.join(standins.english(n).split())})\n" for n in range(10))
    parts = [f"treebank/{part}/a.mrg" for part in ("train", "dev", "test", "news", "blogs")]
    files = "treebank/a.mrg", "sample.mrg", "test.mrg", "gold.txt", "predicted.txt", "theirs.txt"
    for name in *parts, *files, "accepted.mrg":
        write(folder / name, trees)
    write(folder / "nk.prm", "LABELED 1\nDELETE_LABEL TOP\n")


def _add_texts(folder):
    write(folder / "story.txt", _TEXT * 2)
    write(folder / "texts/story.txt", _TEXT)
    write(folder / "texts/notes.md", f"# Notes\n\n{_TEXT}")
    for name in "essay.docx", "essay.pdf":
        shutil.copy(REPOSITORY / "tests/data/documents" / name, folder)
    write(folder / "reviews.csv", f"id,review\n1,{_TEXT}")
    for name, text in _ESSAYS.items():
        write(folder / f"essays/{name}.txt", f"{text}\n")
    write(folder / "sentences.txt", _TEXT * 4)
    write(folder / "posts.jsonl", f"{json.dumps({'body': _TEXT})}\n" * 4)
