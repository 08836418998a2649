import os
from pathlib import Path

import pytest
import torch

if not torch.cuda.is_available():
    os.environ.setdefault("TRITON_INTERPRET", "1")


def data_folder(variable, what):
    folder = os.environ.get(variable)
    if not folder:
        pytest.skip(f"set {variable} to the folder of {what}")
    return Path(folder)


@pytest.fixture(scope="session")
def treebanks():
    return data_folder("RSMM_TREEBANKS", "the open treebanks")


@pytest.fixture(scope="session")
def evalb_cases():
    return data_folder("RSMM_EVALB_CASES", "EVALB's inputs and expected outputs")
