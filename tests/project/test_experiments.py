import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import standins
from commands import run_here
from spacy.tokens import Doc
from spacy.vocab import Vocab

SCRIPTS = Path(__file__).parents[2] / "project/scripts"
REPORT = runpy.run_path(str(SCRIPTS / "experiments/report.py"))


@pytest.fixture
def corpus(tmp_path):
    english, chinese = ("\n".join(map(it, range(5))) for it in (standins.english, standins.chinese))
    for split in "masc.train", "masc.dev", "masc.test", "gum.train", "craft.sample":
        standins.write(tmp_path / f"{split}.txt", english)
    for split in "mctb_zh.train", "mctb_zh.test":
        standins.write(tmp_path / f"{split}.txt", chinese)
    lists = (f"(TOP (NP {'(NN plum) ' * n}))" for n in (50, 51))
    standins.write(tmp_path / "craft.dev.txt", "\n".join(lists))
    return tmp_path


def experiments(corpus, *options):
    paths = SCRIPTS / "experiments.py", corpus, corpus / "results"
    run_here(["python", *map(str, paths), "--seed", "0", "--scale", "0.001", *options])


def write_results(folder, name, f1s):
    for seed, f1 in enumerate(f1s):
        result = dict.fromkeys(REPORT["MEASURES"], 1) | {"brackets_f": f1}
        standins.write(folder / f"{name}.{seed}.json", json.dumps(result))


@pytest.mark.slow
@pytest.mark.download("sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-chinese")
def test_every_run_gives_a_result_and_none_is_repeated(corpus, capsys):
    results = corpus / "results"
    experiments(corpus)
    tables = capsys.readouterr().out.partition("| Run |")[2]
    assert tables.count(" | 1 | ") == len(list(results.glob("*.0.json"))) == 21
    assert len(tables.partition("| Gain of |")[2].splitlines()[2:]) == 16
    assert (results / "long-empty-beam.0.txt").read_text().count("plum") == 51
    experiments(corpus)
    assert capsys.readouterr().out == f"| Run |{tables}"


@pytest.mark.slow
def test_the_trees_that_are_kept_have_the_reported_score(corpus, capsys):
    experiments(corpus, "--only", "bilstm-chart", "--scale", "0.01")
    (path,) = (corpus / "results").glob("*.json")
    files = map(str, [path.with_suffix(".txt"), corpus / "masc.test.txt"])
    capsys.readouterr()
    run_here(["spacy", "rsmm", "evaluate", *files, "--delete-label", "NML", "--json"])
    scores = json.loads(capsys.readouterr().out)
    assert scores["brackets_f"] > 0
    assert json.loads(path.read_text()) == {"scale": 0.01, **scores}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "en", "--only", "fr"], "No run's name starts with 'fr'. They are en-siblings"),
        (["--scale", "0"], "must be a number above 0"),
        (["--scale", "nan"], "must be a number above 0"),
        (["--scale", "2"], "en-crf.0.json is not from a run at scale 2,"),
    ],
)
def test_bad_options_are_refused_before_any_run(corpus, capsys, options, message):
    earlier = standins.write(corpus / "results/en-crf.0.json", '{"scale": 0.001}')
    with pytest.raises(SystemExit):
        experiments(corpus, *options)
    assert message in capsys.readouterr().err
    assert list(earlier.parent.iterdir()) == [earlier]


def test_the_report_has_the_mean_and_spread_of_the_seeds(tmp_path):
    write_results(tmp_path, "en-crf", [0.80, 0.82, 0.87])
    row = REPORT["report"](tmp_path, ["en-siblings", "en-crf"], {}).splitlines()[2]
    assert row.startswith("| en-crf | 3 | 83.00 ± 3.61 | 100.00 ± 0.00 | ")


def test_a_gain_has_its_interval(tmp_path):
    write_results(tmp_path, "old", [0.80, 0.81, 0.82])
    write_results(tmp_path, "new", [0.83, 0.84, 0.85])
    row = REPORT["report"](tmp_path, ["old", "new"], {"new": "old"}).splitlines()[-1]
    # With 4 degrees of freedom t is 2.776, and the standard error is the root of 2/3.
    assert row.startswith("| new | old | +3.00 (+0.73 to +5.27) | +0.00 | ")


@pytest.mark.download("google-bert/bert-base-chinese")
def test_the_frozen_encoder_gives_a_word_the_vector_of_its_last_character():
    build = runpy.run_path(str(SCRIPTS / "experiments/frozen_encoder.py"))["frozen_encoder"]
    model = build("google-bert/bert-base-chinese", depth=1)
    words = Doc(Vocab(), ["小猫", "喝", "25", "毫升"])
    characters = Doc(Vocab(), list("小猫喝25毫升"), spaces=[False] * 7)
    by_word, by_character = model.predict([words, characters])
    assert np.array_equal(by_word, by_character[[1, 2, 4, 6]])
    assert len(np.unique(by_character, axis=0)) == 6  # a number is read whole
