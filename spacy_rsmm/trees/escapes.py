"""How labels and words are spelled inside Penn brackets."""

import re

BRACKET_NAMES = {
    "(": "-LRB-",
    ")": "-RRB-",
    "{": "-LCB-",
    "}": "-RCB-",
    "[": "-LSB-",
    "]": "-RSB-",
}
_BRACKETS = {name: bracket for bracket, name in BRACKET_NAMES.items()}
_UNSAFE = re.compile(r"[(){}\[\]\s]")
_NAME = re.compile("|".join(_BRACKETS))


def escape(text: str) -> str:
    """Spell text as one item between brackets: brackets get names, and whitespace becomes `_`.

    >>> escape("f(x y)")
    'f-LRB-x_y-RRB-'
    """
    return _UNSAFE.sub(lambda match: BRACKET_NAMES.get(match[0], "_"), text)


def unescape(word: str) -> str:
    """Turn the names of brackets back into brackets.

    >>> unescape(":--RRB-")
    ':-)'
    """
    return _NAME.sub(lambda match: _BRACKETS[match[0]], word) if "B-" in word else word
