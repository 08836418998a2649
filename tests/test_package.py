"""The package as a whole: its entry points, configs and shipped models."""

import configparser
import re
import subprocess
import sys
from importlib.metadata import distribution, packages_distributions, requires
from pathlib import Path

import grimp
import pytest

import spacy_rsmm

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "spacy_rsmm"


@pytest.mark.slow
def test_every_entry_point_loads_and_none_is_heavy():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    declared = sum(
        len(lines.strip().splitlines()) for lines in setup["options.entry_points"].values()
    )
    assert len(distribution("spacy-rsmm").entry_points) == declared
    script = """
import sys
from importlib.metadata import distribution
for point in distribution("spacy-rsmm").entry_points:
    assert callable(point.load()), point
print(sorted({"numba", "nltk", "peft", "ray"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_the_exports():
    assert all(callable(getattr(spacy_rsmm, name)) for name in spacy_rsmm.__all__)


def test_all_that_is_imported_is_declared():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    graph = grimp.build_graph("spacy_rsmm", include_external_packages=True, cache_dir=None)
    imported = {name.partition(".")[0] for name in graph.modules} - {"spacy_rsmm"}
    declared, providers = set(map(plain, requires("spacy-rsmm"))), packages_distributions()
    for name in imported - sys.stdlib_module_names:
        assert declared.intersection(map(plain, providers.get(name, [name]))), name


def test_shipped_models_keep_to_their_sizes_and_have_cards():
    limits = {
        "en_tiny": 9.5e6,
        "en_small": 20e6,
        "senter": 1.5e6,
        "id_words": 0.4e6,
        "id_base": 6e6,
    }
    limits |= dict.fromkeys(["en_base", "zh_base"], 8e6)
    assert {folder.name for folder in (PACKAGE / "models").iterdir()} == set(limits)
    for name, limit in limits.items():
        files = {path.name: path.stat().st_size for path in (PACKAGE / "models" / name).iterdir()}
        assert files.pop("functions.safetensors", 0) <= 0.5e6
        assert files.pop("traces.safetensors", 0) <= 0.5e6
        assert "README.md" in files and sum(files.values()) <= limit
