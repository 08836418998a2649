"""Constituency parsing for spaCy: `nlp.add_pipe("rsmm_parser")`."""

from .trees.tree import Tree

__all__ = ["Tree"]
