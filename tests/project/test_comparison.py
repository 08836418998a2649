"""The comparison with benepar, shrunk. It runs in processes of its own, as benepar's import takes
the names of our extensions."""

import re
import shutil
import string
from pathlib import Path

import pytest
import standins
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel, PreTrainedTokenizerFast
from weasel.cli.run import project_run

REPOSITORY = Path(__file__).parents[2]
SPECIAL = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}


def multilingual_encoder(folder):
    pieces = [*SPECIAL.values(), "▁unused", "▁hanya", "▁", *string.ascii_lowercase, *"0123456789.B"]
    tokenizer = Tokenizer(models.Unigram([(it, -1.0) for it in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    fast = PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=512, **SPECIAL)
    fast.save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=5, **sizes)).save_pretrained(
        folder
    )
    return folder


def edit(path, changes):
    text = path.read_text("utf-8")
    for pattern, new in changes.items():
        text, count = re.subn(pattern, new, text)
        assert count, pattern
    path.write_text(text, "utf-8")


@pytest.mark.slow
def test_each_system_is_searched_trained_on_and_reported(tmp_path):
    project, scripts = tmp_path / "project", tmp_path / "project/scripts/comparison"
    shutil.copytree(REPOSITORY / "project/scripts", project / "scripts")
    shutil.copy(REPOSITORY / "project/project.yml", project)
    shutil.copytree(REPOSITORY / "configs", tmp_path / "configs")
    edit(tmp_path / "configs/ptb.cfg", {"= (1024|250)\n": "= 32\n", "steps = 160": "steps = 2"})
    edit(scripts / "benepar_pipe.py", {"1024|2048|256": "32"})
    edit(scripts / "plan.py", {"RATES = .*": "RATES = 0, 0.01", "2, 3, 30": "1, 1, 2"})
    edit(project / "project.yml", {"--eval-frequency": "--seeds 1 --eval-frequency"})
    # All have two digits: an untrained encoder knows a word by the position of its subwords.
    for split, numbers in {"train": range(10, 18), "dev": [21, 22], "test": [23, 24]}.items():
        trees = "".join(map(standins.indonesian, numbers))
        standins.write(project / f"corpus/open/icon.{split}.txt", trees)
    encoder = multilingual_encoder(tmp_path / "encoder")
    for name in "cut-encoder", "run-comparison", "report-comparison":
        project_run(
            project, name, overrides={"vars.icon_encoder": str(encoder), "vars.icon_pass": 20}
        )

    cut = project / "training/icon_encoder"
    assert AutoTokenizer.from_pretrained(cut).tokenize("hanya unused") == ["▁hanya", *"▁unused"]
    assert len(AutoModel.from_pretrained(cut).encoder.layer) == 4
    tested = sorted(it.parent.name for it in project.glob("training/comparison/*/test.txt"))
    assert tested == ["benepar-0.01-0", "siblings-0.01-0", "spans-0.01-0"]  # not the rate of 0
    tables = (project / "metrics/comparison/tables.md").read_text("utf-8").split("\n\n")
    scores = [float(row.split()[-10]) for row in tables[1].splitlines()[2:]]
    assert len(scores) == 3 and min(scores) > 80, tables[1]
    assert "| Phrases | 2 | 2 | 4 |" in tables[3]
    assert (project / "metrics/comparison/children.png").exists()
