"""The options that `parse` and `search` share."""

from typing import Annotated

from typer import Option

Model = Annotated[
    str | None,
    Option("--model", "-m", help="A shipped model, a spaCy pipeline or a model folder."),
]
Lang = Annotated[
    str | None, Option("--lang", "-l", help="Use this language's default model, not English's.")
]
GpuId = Annotated[int, Option("--gpu-id", "-g", min=-1, help="The GPU to use, or -1 for the CPU.")]
NProcess = Annotated[int, Option("--n-process", "-n", min=1, help="Processes to parse with.")]
Encoding = Annotated[str | None, Option(help="The input's encoding, if it cannot be recognised.")]
TextKey = Annotated[str, Option(help="The key of the text in JSONL records.")]


def check_devices(gpu_id: int, n_process: int) -> None:
    if gpu_id >= 0 and n_process > 1:
        raise ValueError("Several processes cannot share a GPU. Drop --n-process or --gpu-id.")
