"""The pages on the API say what the code does."""

import doctest
import re
from pathlib import Path

import pytest

from spacy_rsmm.pipeline.factory import DEFAULT_CONFIG

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("page", ["api.md", "benepar.md"])
def test_the_examples_run(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "(TOP" in capsys.readouterr().out


def test_the_drawing_is_real_output():
    assert doctest.testfile(str(DOCS / "api.md"), False, encoding="utf-8") == (0, 2)


def test_every_setting_is_listed_with_its_default():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    for key, default in DEFAULT_CONFIG.items():
        shown = next(iter(default.values())) if isinstance(default, dict) else repr(default)
        assert f"| `{key}` | `{shown}` |".replace("'", '"') in page
