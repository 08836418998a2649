"""`spacy rsmm ...`. Every start of spaCy imports this, so commands import their work lazily."""

from . import convert, evalb, evaluate, parse, search
from .app import app

__all__ = ["app", "convert", "evalb", "evaluate", "parse", "search"]
