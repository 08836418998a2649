"""Where to cut Indonesian text: at every mark, hyphens too, and before a clitic."""

import re
from collections.abc import Container, Iterator

from ..english import EMOJI, INVISIBLE
from ..patterns import ADDRESS, RUN
from .abbreviations import LEADING, TRAILING
from .lexicon import Lexicon

# All else is a letter, so that no accent or vowel sign is cut from its word.
_MARKS = (
    r"!-/:-@\[-^`{-~¡-©«-±´¶-¸»-¿×÷\u2010-\u205e\u20a0-\u20c0\u2190-\u2bff\u3001-\u3020"
    r"\U0001f000-\U0001faff"
)
_LETTER = rf"(?:(?!{INVISIBLE})[^\s{_MARKS}])"
_ENDS = rf"(?!{_LETTER})"
_PIECE = re.compile(
    rf"""{ADDRESS} | {RUN} | {EMOJI} | ''
    | (?: (?:{"|".join(map(re.escape, sorted(LEADING)))})\.(?!\.) | (?:[a-z]\.){{2,4}} )
    | (?P<trailing> (?:{"|".join(sorted(TRAILING))})\.(?!\.)
        | (?:(?:[A-Z]|Ph|R[STW])\.){{1,4}}(?:(?:[A-Z][a-z]{{0,3}}\.|[A-Z][a-z]?{_ENDS})|(?!\.)) )
    | Rp(?=\d) | [A-Z]{{1,3}}\$ | \d+(?:[.,:]\d+)+
    | [@\#]?{_LETTER}++ (?:['’](?!nya){_LETTER}++)*+
      (?:(?:\.[a-z\d]{{1,40}}){{0,4}}\.(?:com|net|org|id){_ENDS})?
    | \S""",
    re.VERBOSE,
)
_OPENING = frozenset("\"“'‘(")
_STOPS = frozenset(".?!")


def cuts(text: str, lexicon: Lexicon, whole: Container[str]) -> Iterator[int]:
    """The offsets at which a word starts with no space before it, in order.

    whole: The texts that have a special case, and so are not cut.
    """
    pieces = list(_PIECE.finditer(text))
    words = ["", *(piece[0] for piece in pieces), "", ""]
    kept = {at for it in re.finditer(r"\S+", text) if it[0] in whole for at in range(*it.span())}
    before = ""
    for k, piece in enumerate(pieces, 1):
        start, end = piece.span()
        word, after = words[k], words[k + 1]
        if start and not text[start - 1].isspace() and start not in kept:
            yield start
        if word in whole or start in kept:
            pass
        elif piece["trailing"]:
            first = words[k + 2] if after in _OPENING - {"("} else after
            if word.endswith(".") and _opens_a_sentence(first, word, lexicon):
                yield end - 1
        elif word.isalpha() and (size := lexicon.clitic(before, word, after)):
            yield end - size
        before = "" if word in _STOPS or (not before and word in _OPENING) else word


def _opens_a_sentence(word: str, abbreviation: str, lexicon: Lexicon) -> bool:
    """After an initial, as in `George W. Bush`, a capital is not enough."""
    if not word:
        return True
    is_initial = abbreviation[:-1] not in TRAILING
    return word[0].isupper() and (not is_initial or (len(word) > 1 and lexicon.is_ordinary(word)))
