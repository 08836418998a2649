"""Clone the open treebanks, at pinned commits, into a folder. What is there already is kept."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import typer

from spacy_rsmm.cli.reporting import friendly_errors
from spacy_rsmm.textfiles import scratch_folder


class Source(NamedTuple):
    repository: str
    commit: str
    folders: list[str]  # the only ones that are downloaded


MASC_TREES = "masc/annotations/Penn_Treebank"
SOURCES = {
    "masc": Source("oanc/masc", "d0363fe", [f"{MASC_TREES}/MASC1", f"{MASC_TREES}/MASC2and3"]),
    "craft": Source(
        "UCDenver-ccp/CRAFT", "2abe82b", ["structural-annotation/treebank/penn", "articles/ids"]
    ),
    "gum": Source("amir-zeldes/gum", "72ce5ac", ["const"]),
    "mctb": Source(
        "ringos/multi-domain-parsing-analysis", "1ad06f4", ["data/MCTB_en", "data/MCTB_zh"]
    ),
    "icon": Source("aisingapore/seacorenlp-data", "2dc73fa", ["id/constituency"]),
}


def main(folder: Path, host: str = "https://github.com") -> None:
    with friendly_errors():
        for name, source in SOURCES.items():
            if (folder / name).is_dir() or (folder / f"{name}_zh").is_dir():
                print(f"{name} is already in {folder}")
            else:
                print(f"Fetching {source.repository} at {source.commit}", flush=True)
                fetch(f"{host.rstrip('/')}/{source.repository}", source, folder / name)


def fetch(url: str, source: Source, target: Path, option: str = "--vars.open") -> None:
    """Clone beside the target and then rename, so that a failed download leaves nothing behind."""
    if not shutil.which("git"):
        raise ValueError(f"Fetching needs git. Install it, or name a copy with {option} FOLDER.")
    with scratch_folder(target.parent) as scratch:
        clone = str(scratch / target.name)
        for arguments in (
            ["clone", "--quiet", "--filter=blob:none", "--no-checkout", "--", url, clone],
            ["-C", clone, "sparse-checkout", "set", *source.folders],
            ["-C", clone, "checkout", "--quiet", "--detach", source.commit],
        ):
            result = subprocess.run(["git", *arguments], capture_output=True, text=True)
            if result.returncode:
                raise ValueError(
                    f"Cannot fetch {url} at {source.commit}: {result.stderr.strip()}\nCheck the"
                    f" network, or name a folder that has a copy with {option} FOLDER."
                )
        Path(clone).rename(target)


if __name__ == "__main__":
    typer.run(main)
