"""The group that holds the `spacy rsmm` commands."""

import typer
from spacy.cli import app as spacy_app

app = typer.Typer(name="rsmm", help="Constituency parsing.", no_args_is_help=True)
spacy_app.add_typer(app)
