"""The README and the docs say what the code does."""

import doctest
import re
from pathlib import Path

import pytest

from spacy_rsmm.pipeline.factory import DEFAULT_CONFIG

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize(
    "page", ["api.md", "benepar.md", "decoders.md", "models.md", "probabilities.md"]
)
def test_the_examples_run(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "(TOP" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["../README.md", "api.md", "chinese.md"])
def test_the_output_shown_is_real(page):
    failed, attempted = doctest.testfile(str(DOCS / page), False, encoding="utf-8")
    assert attempted and not failed


def test_every_setting_is_listed_with_its_default():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    for key, default in DEFAULT_CONFIG.items():
        shown = next(iter(default.values())) if isinstance(default, dict) else repr(default)
        assert f"| `{key}` | `{shown}` |".replace("'", '"') in page
