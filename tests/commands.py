"""Run `spacy` and `python` commands in this process, which has already imported spaCy and torch."""

import runpy
import sys
from pathlib import Path

import pytest
from spacy.cli import app as spacy_app

import spacy_rsmm.cli  # noqa: F401


def run_here(command, capture=False):
    """Stands in for weasel's `run_command`. A failure raises SystemExit."""
    program, *arguments = command
    arguments = ["-m", *command] if program == "spacy" else arguments
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "argv", arguments)
        if arguments[:2] == ["-m", "spacy"]:
            spacy_app(arguments[2:])
        patch.syspath_prepend(Path(arguments[0]).resolve().parent)
        runpy.run_path(arguments[0], run_name="__main__")
        sys.exit(0)
    if stop.value.code:
        raise stop.value
