"""Scoring models on the dev sets, and the short runs that are compared by those scores."""

import json
import shutil
from pathlib import Path

import pytest
import standins
import tiny
from commands import run_here
from weasel.cli import run as weasel

from spacy_rsmm import Tree

PROJECT = Path(__file__).parents[2] / "project"
TREES = [str(Tree.from_string(it)) for it in tiny.ENGLISH]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(weasel, "run_command", run_here)
    monkeypatch.syspath_prepend(PROJECT)
    shutil.copy(PROJECT / "project.yml", tmp_path)
    splits = "masc.train", "gum.train", "craft.train", "masc.dev.repaired", "craft.dev"
    for name in "kinds", "model_labelled/sentences/0", *(f"open/{it}" for it in splits):
        standins.write(tmp_path / f"corpus/{name}.txt", "\n".join(TREES))
    standins.write(tmp_path / "corpus/unseen.txt", " ".join(Tree.from_string(TREES[0]).words()))
    # No model could get the second half right.
    standins.write(tmp_path / "news/a.mrg", f"{TREES[0]}\n(TOP (ZZ (NN a) (ZZ (NN b) (NN c))))")
    return tmp_path


def score(project, model, news="news"):
    weasel.project_run(project, "score-dev", overrides={"vars.models": model, "vars.news": news})
    return json.loads((project / "metrics/dev.json").read_text())[model]


def test_a_model_is_scored_on_dev_data_alone(project, tiny_model):
    sentence = " ".join(Tree.from_string(TREES[0]).words())
    rows = "kind\tsentence\tpattern", f"a\t{sentence}\tS > ROOT", f"b\t{sentence}\tZZ"
    standins.write(project / "assets/constructions/mine.tsv", "\n".join(rows))
    scores = score(project, tiny_model)
    assert scores["f1"] == {"masc": 100, "craft": 100, "news": 100, "mean": 100}
    assert len(scores["constructions"][0]) == 11
    assert (scores["constructions"][1], scores["ill_formed"]) == ({"a": 1, "b": 0}, 0)


def test_missing_news_and_a_bad_table_say_what_to_do(project, tiny_model, capsys):
    with pytest.raises(SystemExit):
        score(project, tiny_model, news="elsewhere")
    assert "nltk.downloader" in capsys.readouterr().err
    standins.write(project / "assets/constructions/mine.tsv", "kind,sentence,pattern")
    with pytest.raises(SystemExit):
        score(project, tiny_model)
    assert "mine.tsv needs three columns" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("tree", "is_ill_formed"),
    [
        ("(S (NP (NNS Owls)) (VP (MD may) (VP (VB hunt))))", False),
        ("(S (NP (NNS Owls)) (VP (NN hunt)))", True),
        ("(NP (DT the) (VB hunt))", True),
        ("(NP (VBN hunted) (NNS owls))", False),
    ],
)
def test_what_is_ill_formed(project, tree, is_ill_formed):
    from scripts.models import score_dev

    assert score_dev.is_ill_formed(Tree.from_string(tree)) == is_ill_formed


@pytest.mark.slow
def test_each_lever_is_run_once(project, tiny_model, monkeypatch, capsys):
    monkeypatch.chdir(project)
    names = "any", "hard", "sure", "kinds"
    command = ["python", "-m", "scripts.experiments.levers", "corpus", "out", "--news", "news"]
    command += ["--constructions", "none", "--student", tiny_model, "--teacher", tiny_model]
    for runs in 4, 0:
        run_here(command + [f"--only={name}" for name in names])
        output = capsys.readouterr().out
        assert output.count("trained for") == runs
        assert [row.split("`")[1] for row in output.splitlines() if "`" in row] == list(names)
