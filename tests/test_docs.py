"""Every example in the README and the docs runs, and the output that they show is real."""

import doctest
import glob
import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import standins
from commands import run_here
from local_ray import run_job
from manual import PAGES, REPOSITORY, blocks, examples, make_folder, pages_with
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config
from typer.testing import CliRunner
from weasel.cli import run as weasel

from spacy_rsmm.cli import app
from spacy_rsmm.pipeline.factory import DEFAULT_CONFIG
from spacy_rsmm.viewer.server import Viewer

pytestmark = pytest.mark.slow

BIN = Path(sys.executable).parent
# What makes a command fit a test. Nothing else about it is changed.
ADJUSTED = {
    "--vars.gpu_id 0": "--vars.gpu_id -1",
    "/data/LDC99T42": "../LDC99T42",
    "benchmarks/cpu.py": "benchmarks/cpu.py --sentences 3 --rounds 1",
    "benchmarks/everyday.py": "benchmarks/everyday.py --sentences 3 --rounds 1 --copies 1",
    "run experiments project": "run experiments project --vars.scale 0.001",
    "scripts/experiments.py": "scripts/experiments.py --scale 0.001",
    "init-config mine.cfg": "init-config mine.cfg --encoder configs/bert",
    "train mine.cfg": "train mine.cfg --training.max_steps 2",
    "ten.cfg --from en_small": "ten.cfg --from training/ptb/model-best",
    "train ten.cfg": "train ten.cfg --training.max_steps 2",
    "--from en_small": "--from training/mine/model-best",
    "train tuned.cfg": "train tuned.cfg --training.max_steps 2",
    "rsmm serve": "rsmm serve --port 0 --store accepted.sqlite",
    "make demo": f"make --old-file .venv/installed BIN={shlex.quote(str(BIN))} demo",
    "make gpu-check": "make --dry-run gpu-check",  # .ci/run runs it
    "make test": "make --dry-run test",  # which is what is running
}
ENCODERS = {
    "en_base": "FacebookAI/roberta-base",
    'lang="id"': "FacebookAI/xlm-roberta-base",
    r"\bzh(\b|[_-])": "google-bert/bert-base-chinese",
    "benchmarks/cpu.py|experiments": "sentence-transformers/all-MiniLM-L6-v2",
}
# pip builds and resolves against what is installed, and installs nothing.
PIP = {"PIP_DRY_RUN": "1", "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}


@pytest.fixture
def folder(tmp_path, tiny_model, monkeypatch):
    make_folder(tmp_path, tiny_model)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(weasel, "run_command", run_here)
    monkeypatch.setattr(Viewer, "serve_forever", Viewer.server_close)
    return tmp_path


def needing_encoders(pages):
    """Mark the pages whose examples load a model that downloads its encoder."""
    for page in pages:
        code = "".join(text for _, text in examples(page))
        names = [encoder for model, encoder in ENCODERS.items() if re.search(model, code)]
        yield pytest.param(page, marks=[pytest.mark.download(*names)] if names else [])


def run_line(line):
    for written, used in ADJUSTED.items():
        line = line.replace(written, used)
    words = shlex.split(line, comments=True)
    # benepar takes our extensions
    needs_own_process = {"|", ">", "benchmarks/cpu.py"} & set(words)
    if words and words[0] in ("spacy", "python") and not needs_own_process:
        run_here([found for word in words for found in sorted(glob.glob(word)) or [word]])  # noqa: PTH207
    else:
        environment = os.environ | PIP | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(["bash", "-o", "pipefail", "-c", line], env=environment, check=True)


def test_no_kind_of_example_is_left_out():
    kinds = {kind for page in PAGES for kind, _ in examples(page)}
    assert kinds == {"sh", "python", "pycon", "diff", "ini", "json", "text"}
    assert pages_with("json") == ["docs/cli.md"] and pages_with("text") == ["docs/treebanks.md"]


@pytest.mark.parametrize("page", [*needing_encoders(pages_with("sh"))])
def test_the_commands_run(page, folder, capfd):
    if page == "docs/speed.md" and not importlib.util.find_spec("benepar"):
        pytest.skip("install the extra [benepar]")
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        run_line(line)
    assert capfd.readouterr().out


@pytest.mark.parametrize(
    "page", [*needing_encoders(it for it in pages_with("python") if it != "docs/ray.md")]
)
def test_the_programs_run(page, folder, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "(TOP" in capsys.readouterr().out


def test_the_ray_program_runs(folder):
    pytest.importorskip("ray.data", reason="install the extra [ray]")
    program = "\n".join(blocks("docs/ray.md", "python")).replace("actors=2", "actors=1")
    script = standins.write(folder / "job.py", program)
    run_job(script, folder, RAY_OVERRIDE_RESOURCES='{"CPU": 2, "GPU": 0}')
    rows = [json.loads(line) for file in folder.glob("parsed/*") for line in file.open()]
    assert len(rows) == 4 and all(row["parse"] for row in rows)


@pytest.mark.parametrize("page", pages_with("diff"))
def test_the_changed_program_runs(page, capsys):
    pytest.importorskip("en_core_web_sm")
    for block in blocks(page, "diff"):
        exec("\n".join(line[1:] for line in block.splitlines() if line[:1] != "-"), {})
        assert "(NP" in capsys.readouterr().out


@pytest.mark.parametrize("page", [*needing_encoders(pages_with("pycon"))])
def test_the_output_shown_is_real(page, folder):
    failed, attempted = doctest.testfile(str(REPOSITORY / page), False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize(
    "block",
    [block for page in PAGES for block in blocks(page, "ini")],
    ids=lambda block: re.search(r"spacy-rsmm\.(\w+)", block)[1],
)
def test_the_config_sections_train(block, folder):
    """A block that names a function replaces that section of the config, as a reader would."""

    def paste(config, sections):
        for key, section in sections.items():
            if any(name.startswith("@") for name in section):
                config[key] = section
            else:
                paste(config.setdefault(key, {}), section)

    overrides = {"paths.train": "sample.mrg", "paths.dev": "sample.mrg", "training.max_steps": 2}
    config = spacy.util.load_config("configs/cpu.cfg", overrides)
    headings = re.findall(r"^\[(.*)\]$", block, re.MULTILINE)
    parents = {name[:dot] for name in headings for dot, it in enumerate(name) if it == "."}
    missing = "".join(f"[{name}]\n" for name in sorted(parents - set(headings)))
    paste(config, Config().from_str(missing + block))
    nlp, _ = train(init_nlp(config))
    assert nlp("The otter won 7.")._.parse_tree.words() == ["The", "otter", "won", "7", "."]


def test_the_json_shown_is_real():
    for shown in map(json.loads, blocks("docs/cli.md", "json")):
        result = CliRunner().invoke(app, ["parse", "-f", "jsonl"], input=shown["text"])
        assert json.loads(result.stdout) == shown


def test_the_error_shown_is_real(folder):
    standins.write(folder / "dev.mrg", "(S (VB Go))\n" * 11 + "(S (VP (VB Go)\n")
    result = CliRunner().invoke(app, ["convert", "dev.mrg"])
    assert [result.stderr] == blocks("docs/treebanks.md", "text")


def test_every_setting_is_listed_with_its_default():
    page = (REPOSITORY / "docs/api.md").read_text(encoding="utf-8")
    for key, default in DEFAULT_CONFIG.items():
        shown = next(iter(default.values())) if isinstance(default, dict) else repr(default)
        assert f"| `{key}` | `{shown}` |".replace("'", '"') in page


@pytest.mark.parametrize("page", [*PAGES, "CONTRIBUTING.md", "CHANGELOG.md"])
def test_the_links_lead_somewhere(page):
    path = REPOSITORY / page
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
