import json
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import spacy
import standins
from commands import run_here
from spacy.cli import app as spacy_app
from typer.testing import CliRunner
from weasel.cli import run as weasel

from spacy_rsmm import load, read_treebank
from spacy_rsmm.segmenting.indonesian.lexicon import read_lexicon

REPOSITORY = Path(__file__).parents[2]
SOURCES = runpy.run_path(str(REPOSITORY / "project/scripts/data/fetch_open.py"))["SOURCES"].values()


class Project:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *names, **variables):
        overrides = {f"vars.{name}": str(value) for name, value in variables.items()}
        for name in names:
            weasel.project_run(self.folder, name, overrides=overrides)

    def numbers(self, file):
        trees = read_treebank(self.folder / "corpus" / file)
        return [int(word) for tree in trees for word in tree.words() if word.isdigit()]

    def scores(self, name):
        return json.loads((self.folder / f"metrics/{name}.json").read_text())


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my project"
    shutil.copytree(REPOSITORY / "project/scripts", folder / "scripts")
    shutil.copy(REPOSITORY / "project/project.yml", folder)
    monkeypatch.setattr(weasel, "run_command", run_here)
    file = folder / "project.yml"  # so many trees of the rare kinds would take minutes
    file.write_text(re.sub(r"--size \d+", "--size 5", file.read_text()))
    return Project(folder)


@pytest.fixture
def no_wheel(monkeypatch):
    """Only one test pays for building a wheel."""
    monkeypatch.setattr(
        weasel,
        "run_command",
        lambda command, capture: run_here(["none" if x == "wheel" else x for x in command]),
    )


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return standins.make_host(tmp_path_factory.mktemp("host"), SOURCES)


@pytest.mark.parametrize(
    "layout", ["parsed/mrg/wsj/{0:02}/wsj_{0:02}01.mrg", "data/penntree/{0:02}/wsj_{0:02}01.tree"]
)
def test_ptb_splits(project, layout, capsys):
    standins.make_ptb(project.folder / "assets/ptb", layout)
    project.run("convert-ptb")
    splits = [project.numbers(f"ptb/{part}.txt") for part in ("train", "dev", "test")]
    assert splits == [list(range(2, 22)), [22], [23]]
    assert "ptb train has 20 trees, and the standard split 39,832" in capsys.readouterr().err


@pytest.mark.parametrize(("suffix", "encoding"), [("fid", "gb2312"), ("nw", "utf-8")])
def test_ctb_splits(project, suffix, encoding, capsys):
    standins.make_ctb(project.folder / "assets/ctb", suffix, encoding)
    project.run("convert-ctb", "convert-ctb-joint")
    assert project.numbers("ctb/train.txt") == [1, 1151, 270, 440]
    assert project.numbers("ctb_joint/train.txt") == [1, 1151, 270, 400, 414, 439, 440]
    assert project.numbers("ctb/dev.txt") == [301, 325]
    assert project.numbers("ctb_joint/test.txt") == [271, 300]
    assert "(NN 学生)" in (project.folder / "corpus/ctb/train.txt").read_text("utf-8")
    assert f"chtb_414.{suffix}, line 6: skipped" in capsys.readouterr().err


@pytest.mark.parametrize(("workflow", "advice"), [("ptb", "LDC99T42"), ("ctb-joint", "--vars.ctb")])
def test_a_missing_corpus_says_what_to_obtain(project, workflow, advice, capsys):
    with pytest.raises(SystemExit):
        project.run(workflow)
    error = capsys.readouterr().err
    assert advice in error
    assert f"assets/{workflow[:3]}" in error


@pytest.mark.slow
def test_ptb_runs_through_to_a_wheel_that_installs_and_parses(project, tmp_path, capsys):
    variables = {
        "ptb": standins.make_ptb(tmp_path / "LDC data"),
        "ptb_config": standins.tiny_config(tmp_path / "tiny.cfg"),
    }
    project.run("ptb", **variables)
    assert project.scores("ptb")["brackets_f"] == 1
    (wheel,) = project.folder.glob("packages/en_rsmm_ptb-0.1.0/dist/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", wheel], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path / "site")
        doc = spacy.load("en_rsmm_ptb")("The otter won 7.")
    assert str(doc._.parse_tree) == (
        "(TOP (S (NP (DT The) (NN otter)) (VP (VBD won) (NP (CD 7))) (. .)))"
    )
    capsys.readouterr()
    project.run("ptb", **variables)
    assert capsys.readouterr().out.count("nothing changed") == 3


@pytest.mark.slow
def test_ptb_runs_with_hong_and_huangs_config(project, no_wheel, tmp_path):
    config, ptb = REPOSITORY / "configs/ptb_beam.cfg", standins.make_ptb(tmp_path)
    overrides = "training.max_steps=50 training.eval_frequency=50"
    project.run("ptb", ptb=ptb, ptb_config=config, overrides=overrides)
    assert project.scores("ptb")["brackets_f"] > 0.5
    parser = spacy.load(project.folder / "training/ptb/model-best").get_pipe("rsmm_parser")
    assert parser.decoder.binarised and parser.sentence_parser.network.spec.empty_score


@pytest.mark.slow
def test_a_change_of_the_overrides_trains_again(project, tmp_path, capsys):
    config = standins.tiny_config(tmp_path / "tiny.cfg")
    project.run("convert-ptb", ptb=standins.make_ptb(tmp_path))
    for steps in 1, 1, 2:
        project.run("train-ptb", ptb_config=config, overrides=f"training.max_steps={steps}")
    assert capsys.readouterr().out.count("nothing changed") == 1
    for run, steps in ("ptb.1", 1), ("ptb", 2):
        meta = spacy.util.load_meta(project.folder / "training" / run / "model-last/meta.json")
        assert meta["training_progress"]["step"] == steps


@pytest.mark.parametrize("workflow", ["ctb", "ctb-joint"])
@pytest.mark.slow
def test_the_chinese_workflows_run_through(project, no_wheel, tmp_path, workflow):
    name = workflow.replace("-", "_")
    config = standins.tiny_config(tmp_path / "tiny.cfg", "zh", joint=workflow == "ctb-joint")
    project.run(workflow, ctb=standins.make_ctb(tmp_path / "ctb"), **{f"{name}_config": config})
    assert project.scores(name)["brackets_f"] > 0.5
    (package,) = project.folder.glob(f"packages/*/zh_rsmm_{name}/*/config.cfg")
    nlp = spacy.load(package.parent)
    words = ["学生", "买", "1", "。"]
    doc = nlp("".join(words) if workflow == "ctb-joint" else spacy.tokens.Doc(nlp.vocab, words))
    assert doc._.parse_tree.words() == words


@pytest.mark.slow
def test_open_data_is_fetched_split_and_cleaned(project, host):
    project.run("fetch-open", "convert-open", open_host=host)
    assert not (project.folder / "assets/open/masc/unwanted").exists()
    corpus = project.folder / "corpus/open"
    assert {file.name: project.numbers(f"open/{file.name}") for file in corpus.iterdir()} == {
        "masc.train.txt": list(range(20, 30)),
        "masc.dev.txt": [2],
        "masc.test.txt": [1],
        "masc.dev.repaired.txt": [2],
        "masc.dev.functions.txt": [2],
        "masc.test.functions.txt": [1],
        "craft.train.txt": [11],
        "craft.sample.txt": [11],
        "craft.dev.txt": [12],
        "gum.train.txt": [14],
        "icon.train.txt": list(range(10, 30)),
        "icon.dev.txt": [1],
        "icon.test.txt": [2],
        "mctb_en.dialogue.txt": [16],
        "mctb_en.law.txt": [17],
        "mctb_zh.train.txt": [*range(7), *range(10, 18)],
        "mctb_zh.dev.txt": [7],
        "mctb_zh.test.txt": [8, 18],
    }
    assert (corpus / "masc.train.txt").read_text("utf-8").splitlines()[:2] == [
        "(TOP (S (`` \") (NP (NN w/o) (PRN (-LRB- -LRB-) (POS ’s) (-RRB- -RRB-))) ('' \")))",
        "(TOP (S (VP (VB Go)) (. .) ('' \") (NP (NN now))))",
    ]
    assert '(" ")' in (corpus / "masc.dev.txt").read_text()
    assert (corpus / "craft.dev.txt").read_text().startswith("(TOP (S (NP (DT")


@pytest.mark.slow
def test_the_chinese_workflow_rebuilds_its_model(project, no_wheel, host):
    config = standins.tiny_config(project.folder / "tiny.cfg", "zh", True, "mctb_zh")
    project.run("open-zh", open_host=host, zh_base_config=config)
    assert project.scores("zh_base.raw")["brackets_f"] > 0.5
    assert list(project.folder.glob("packages/zh_rsmm_base-0.1.0/setup.py"))


@pytest.mark.slow
def test_the_indonesian_workflow_rebuilds_its_models(project, host):
    config = standins.tiny_config(project.folder / "tiny.cfg", "id", corpus="icon")
    project.run("open-id", open_host=host, id_base_config=config)
    assert (project.folder / "corpus/icon.test.typed.txt").read_text() == "Bukunya hanya won 2."
    assert project.scores("id_base.typed")["seg_f"] == 1
    assert project.scores("id_base.typed")["brackets_f"] > 0.5
    lexicon = read_lexicon(project.folder / "packages/id_words/words.json")
    assert [lexicon.clitic("", "Bukunya", "hanya"), lexicon.clitic("Bukunya", "hanya", "won")] == [
        3,
        0,
    ]


def shortened(project, name):
    config = spacy.util.load_config(REPOSITORY / f"project/configs/{name}.cfg")
    config["training"].update(max_steps=4, eval_frequency=2)
    config.to_disk(project.folder / f"{name}.cfg", interpolate=False)
    return f"{name}.cfg"


@pytest.mark.slow
@pytest.mark.parametrize("size", ["tiny", "small"])
def test_a_student_learns_the_teachers_trees(project, host, tiny_model, size):
    if size == "tiny":  # which takes its encoder from a variable, so that its own config can run
        first = shortened(project, "en_tiny")
    else:
        first = standins.tiny_config(project.folder / "first.cfg", corpus="masc")
    second = shortened(project, "en_small_distil")
    project.run(
        f"distil-{size}",
        open_host=host,
        open_texts=standins.make_open_texts(project.folder / "texts"),
        news=standins.write(project.folder / "news", standins.english(3) + standins.english(4)),
        teacher=tiny_model,
        tiny_encoder=standins.tiny_bert(project.folder / "two_layers", layers=2),
        **{f"en_{size}_config": first, f"en_{size}_distil_config": second},
    )
    assert project.numbers("news.test.txt") == [4]
    chosen = {" ".join(it.words()) for it in read_treebank(project.folder / "corpus/chosen")}
    nlp = spacy.load(project.folder / f"training/en_{size}/model-best")
    with chdir(project.folder):
        (corpus,) = spacy.util.resolve_dot_names(nlp.config.interpolate(), ["corpora.train"])
        learned = {example.reference.text.strip() for example in corpus(nlp)}
    assert chosen and {*chosen, "The kite won 20 ."} <= learned
    assert "brackets_f" in project.scores(f"en_{size}.news")
    shipped = load(project.folder / f"packages/en_{size}", function_tags=True)
    assert shipped("The otter won 7.")._.parse_tree.words() == ["The", "otter", "won", "7", "."]


@pytest.mark.slow
def test_en_base_is_rebuilt_without_a_teacher(project, host):
    project.run(
        "distil-base",
        open_host=host,
        news=standins.write(project.folder / "news", standins.english(3) + standins.english(4)),
        en_base_config=standins.tiny_config(project.folder / "tiny.cfg", corpus="masc"),
    )
    assert (project.folder / "corpus/kinds.txt").exists()
    assert not (project.folder / "corpus/model_labelled").exists()
    assert "brackets_f" in project.scores("en_base.news")
    shipped = load(project.folder / "packages/en_base", function_tags=True)
    assert shipped("The otter won 7.")._.parse_tree.words() == ["The", "otter", "won", "7", "."]


@pytest.mark.slow
def test_evaluating_from_raw_text_uses_the_tokenizer(project, tmp_path):
    config = standins.tiny_config(tmp_path / "tiny.cfg")
    project.run("convert-ptb", "train-ptb", ptb=standins.make_ptb(tmp_path), ptb_config=config)
    # spaCy's tokenizer splits the second word, which the gold tree has whole.
    gold = standins.write(tmp_path / "gold", standins.english(1).replace("kettle", "fox-net"))
    command = [
        "rsmm",
        "evaluate",
        str(project.folder / "training/ptb/model-best"),
        str(gold),
        "--json",
    ]
    words, raw = (
        json.loads(CliRunner().invoke(spacy_app, command + x).stdout) for x in ([], ["--raw"])
    )
    assert (words["seg_f"], raw["seg_f"]) == (1, pytest.approx(2 * 4 / (5 + 7)))
    assert raw["words_per_second"] == pytest.approx(5 * raw["sentences_per_second"])


@pytest.mark.slow
def test_a_failed_fetch_leaves_nothing(project, tmp_path, capsys):
    with pytest.raises(SystemExit):
        project.run("fetch-open", open_host=(tmp_path / "empty").as_uri())
    assert "--vars.open FOLDER" in capsys.readouterr().err
    assert not list((project.folder / "assets/open").iterdir())


def test_the_held_out_list_is_mascs_split(treebanks):
    listed = (REPOSITORY / "project/scripts/data/masc_held_out.txt").read_text().splitlines()
    files = [(s, f.name) for s in ("dev", "test") for f in treebanks.glob(f"masc/{s}/*/*")]
    assert listed == [" ".join(file) for file in sorted(files)]
