"""The options that the treebank commands share."""

from pathlib import Path
from typing import Annotated

import typer

Encoding = Annotated[
    str | None, typer.Option(help="The files' encoding, where it cannot be recognised.")
]
DropLabels = Annotated[
    list[str] | None,
    typer.Option(help="Remove phrases and words with this label, with all they cover. Repeatable."),
]
UnwrapLabels = Annotated[
    list[str] | None,
    typer.Option(help="Replace phrases with this label by their children. Repeatable."),
]
ParamsFile = Annotated[
    Path | None, typer.Option(help="An EVALB parameter file, in place of COLLINS.prm's settings.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the report.")]


def check_not_an_input(output: Path, inputs: list[Path]) -> None:
    if output.exists() and any(file.exists() and output.samefile(file) for file in inputs):
        raise ValueError(f"{output} is one of the input files; write the output elsewhere.")
