"""bfloat16 on a CPU for the same layers of every system. Neither benepar nor spacy-transformers
has a setting for it. The last layer of each scorer, the losses and the decoders stay in float32.
"""

from collections.abc import Callable
from typing import Any

import torch
from spacy.language import Language
from spacy.util import registry
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .benepar_pipe import BeneparPipe

CALLBACK = "comparison.Bfloat16.v1"


def _widened(output: Tensor | ModelOutput) -> Tensor | ModelOutput:
    if isinstance(output, Tensor):
        return output.float()
    return type(output)(**{name: it.float() for name, it in output.items()})


def _narrow(module: nn.Module) -> None:
    def forward(*arguments: Any, **options: Any) -> Any:
        with torch.autocast(next(module.parameters()).device.type, torch.bfloat16):
            return _widened(type(module).forward(module, *arguments, **options))

    module.forward = forward


def in_bfloat16(nlp: Language, _step: object = None) -> None:
    """Our parser's own layers have the setting `mixed_precision`."""
    first: Any = nlp.pipeline[0][1]
    if isinstance(first, BeneparPipe):
        parser = first.model
        modules = [parser.pretrained_model, parser.encoder, parser.f_label[0], parser.f_tag[0]]
    else:
        modules = [first.model.transformer]
    for module in modules:
        _narrow(module)


@registry.callbacks(CALLBACK)
def build_callback() -> Callable[[Language, object], None]:
    return in_bfloat16
