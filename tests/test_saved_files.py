"""Each kind of saved file still opens. `run_v2.tar.xz` is the checkpoint of 1c08dd3."""

import pickle
import shutil
from pathlib import Path

import pytest
import spacy
from commands import run
from spacy.tokens import DocBin

import spacy_rsmm
from spacy_rsmm.parsing.corrections import Correction
from spacy_rsmm.viewer.accepted import Accepted

TEXT = "Red kites soar over hills."
TREE = (
    "(TOP (S (NP-SBJ (JJ Red) (NNS kites)) (VP (VBP soar) (PP-LOC (IN over) (NP (NNS hills))))"
    " (. .)))"
)
QUESTION = "What did she buy?"
TRACED = (
    "(TOP (SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ (PRP she))"
    " (VP (VB buy) (NP (-NONE- *T*-1)))) (. ?)))"
)
TREE_FILES = [
    "corpus.spacy",
    *(f"parsed.{it}" for it in ("spacy", "jsonl", "html", "conllu", "mrg")),
]


def unpack(name, folder):
    shutil.unpack_archive(Path(__file__).parent / "data" / name, folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return unpack("saved_by_1c08dd3.tar.xz", tmp_path_factory.mktemp("saved"))


@pytest.fixture
def v3(tmp_path):
    """Version 3 of models and of trees on Docs, and version 1 of the viewer's store."""
    return unpack("saved_v3.tar.xz", tmp_path)


@pytest.mark.parametrize("name", ["pipeline", "model"])
def test_a_pipeline_and_a_model_folder(saved, name):
    assert str(spacy_rsmm.load(saved / name, function_tags=True)(TEXT)._.parse_tree) == TREE


def test_a_pipelines_bytes_and_a_pickled_tree(saved):
    config = spacy.util.load_config(saved / "pipeline/config.cfg")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.from_bytes((saved / "pipeline.bytes").read_bytes())
    tree = pickle.loads((saved / "tree.pickle").read_bytes())
    assert nlp(TEXT)._.parse_tree == tree and str(tree) == TREE


@pytest.mark.parametrize("name", TREE_FILES)
def test_files_of_trees(saved, name):
    assert run("convert", str(saved / name), "--function-tags").splitlines()[0] == TREE


def test_a_parsed_doc_keeps_its_probability_and_its_record(saved):
    spacy_rsmm.register_extensions()
    (doc,) = DocBin().from_disk(saved / "parsed.spacy").get_docs(spacy.Vocab())
    assert 0 < doc[:]._.parse_probability <= 1 and doc.user_data["record"] == '{"id": 7}'


@pytest.mark.parametrize("name", ["pipeline", "model"])
def test_a_model_with_traces(v3, name):
    nlp = spacy_rsmm.load(v3 / name, function_tags=True, traces=True)
    assert str(nlp(QUESTION)._.parse_tree) == TRACED


def test_trees_with_traces(v3):
    for name in TREE_FILES:
        assert run("convert", str(v3 / name), "--function-tags", "--traces").startswith(TRACED)
    assert str(pickle.loads((v3 / "tree.pickle").read_bytes())) == TRACED


def test_the_viewers_store(v3):
    tree, corrections = Accepted(v3 / "accepted.sqlite").find("en", "Whatdidshebuy?")
    assert f"(TOP {tree})" == str(spacy_rsmm.Tree.from_string(TRACED).without_traces())
    assert corrections == [Correction(2, 3, ["NP"])]


@pytest.mark.slow
def test_a_checkpoint_of_version_3_is_resumed(v3, monkeypatch):
    monkeypatch.chdir(v3)
    Path("trees.mrg").write_text(TRACED)
    said = run("train", "--resume", "-o", "run", "training.max_steps=8")
    assert "Resuming at step 7" in said and "is from step 8" in said
