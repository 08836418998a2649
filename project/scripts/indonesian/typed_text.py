"""ICON's sentences as people type them. It has only the words, so the text is made by rule."""

from spacy_rsmm import Tree
from spacy_rsmm.treebanks.rawtext import spaces_after

_CLITICS = "nya", "ku", "mu"
_JOINERS = "-", "--", "/"


def typed(tree: Tree) -> str:
    """Every clitic joins its host, and every hyphen both its neighbours."""
    words, spaces = tree.words(), spaces_after(tree)
    for k in range(1, len(words)):
        if words[k].lower() in _CLITICS or words[k] in _JOINERS or words[k - 1] in _JOINERS:
            spaces[k - 1] = False
    return "".join(word + " " * space for word, space in zip(words, spaces, strict=True))
