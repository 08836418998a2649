import json
import runpy
from pathlib import Path

import pytest
import standins
from commands import run_here

SCRIPTS = Path(__file__).parents[1] / "project/scripts"
REPORT = runpy.run_path(str(SCRIPTS / "experiments_report.py"))


@pytest.fixture
def corpus(tmp_path):
    for name, tree in ("masc", standins.english), ("mctb_zh", standins.chinese):
        for part in "train", "test":
            standins.write(tmp_path / f"{name}.{part}.txt", "\n".join(map(tree, range(5))))
    return tmp_path


def test_every_run_gives_a_result_and_none_is_repeated(corpus, capsys):
    results = corpus / "results"
    script = SCRIPTS / "experiments.py"
    command = ["python", *map(str, [script, corpus, results]), "--seed", "0", "--scale", "0.001"]
    run_here(command)
    table = capsys.readouterr().out.partition("| Run |")[2]
    assert table.count(" | 1 | ") == len(list(results.glob("*.0.json"))) == 11
    assert (results / "children.png").read_bytes().startswith(b"\x89PNG")
    run_here(command)
    assert capsys.readouterr().out == f"| Run |{table}"


def test_the_report_has_the_mean_and_spread_of_the_seeds(tmp_path):
    for seed, f1 in enumerate([0.80, 0.82, 0.87]):
        result = {"f1": f1, "seg_f1": 1, "by_children": [f1, 0.5, 0.5, 0.5, 0.5, 0.25]}
        standins.write(tmp_path / f"zh-cky.{seed}.json", json.dumps(result))
    (row,) = REPORT["table"](tmp_path, ["en-cky", "zh-cky"]).splitlines()[2:]
    assert row.startswith("| zh-cky | 3 | 83.00 ± 3.61 | 100.00 ± 0.00 | 83.00 ± 3.61 | 50.00 ")
    english, chinese = REPORT["plot"](tmp_path).axes
    assert not english.patches
    assert [bar.get_height() for bar in chinese.patches] == pytest.approx([83, 50, 50, 50, 50, 25])
