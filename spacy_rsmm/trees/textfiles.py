"""Reading text files as people save them, and writing files whole or not at all."""

import codecs
import gzip
import io
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TextIO

_SAMPLE_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def open_text(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[TextIO]:
    """Open a text file, gzipped or not, with every kind of line end read as a line feed."""
    with ExitStack() as stack:
        raw = stack.enter_context(Path(path).open("rb", buffering=_SAMPLE_BYTES))
        binary: IO[bytes] = raw
        try:
            if raw.peek(2).startswith(_GZIP):
                raw = binary = io.BufferedReader(gzip.GzipFile(fileobj=raw), _SAMPLE_BYTES)
            sample = raw.peek(_SAMPLE_BYTES)
            marked = next((name for mark, name in _MARKS if sample.startswith(mark)), None)
            yield stack.enter_context(io.TextIOWrapper(binary, marked or encoding or "utf-8"))
        except UnicodeDecodeError as error:
            raise ValueError(f"{path} is not {error.encoding}; name its --encoding") from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"{path} is a damaged gzip file ({error}); copy it again") from None


@contextmanager
def atomic_output(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path, which replaces `path` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder; give the name of the file to write")
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        yield path
        return
    path = path.resolve()  # write through a link
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".rsmm-") as folder:
        temporary = Path(folder, path.name)
        temporary.touch()
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
