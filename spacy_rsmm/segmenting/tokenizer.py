"""The language's tokenizer, with the splits that real text needs for parsing.

spaCy takes marks off the ends of a chunk, the text between two spaces, and leaves most of those
inside it. So chunks are cut first, and spaCy then treats each part as it would a chunk.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from spacy.language import Language
from spacy.symbols import NORM, ORTH
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex, registry

from .english import ABBREVIATIONS, AMBIGUOUS, EMOJI, INVISIBLE, OPENER
from .indonesian.lexicon import shipped_lexicon
from .indonesian.words import cuts
from .patterns import ADDRESS, ALNUM, RUN
from .spelling import with_plain_apostrophes, with_words_shielded

# spaCy's time grows with the square of a chunk's length, so a longer one is cut into parts.
LONGEST_CHUNK = 48
_LONGEST_SUFFIX = 16

_WHOLE = rf"{ADDRESS}|{RUN}|{EMOJI}"
_PART = re.compile(
    rf"{ADDRESS}|(?<=\w)[-/](?=\w)|.{{1,24}}(?<!\w[-/])(?:(?<!{ALNUM})|(?!{ALNUM}))|{ALNUM}+|."
)
_CHUNK = re.compile(rf"(?<!\S)(?!{ALNUM}++[.,]?(?!\S))\S+")  # unless it is a plain word
_CURRENCY = r"[$¢-¥\u20a0-\u20c0]"
_AFTER_UNIT = "(?:" + "|".join(rf"(?<=\d[a-zA-Z°]{{{n}}})" for n in range(1, 5)) + ")"
# What is cut off on both sides. An empty match is a plain cut.
_CUT = re.compile(
    rf"""{_WHOLE} | [\[\]{{}}"“”«»–―…•|]
    | (?<=[\w.,!?'’)])\((?=\w) | (?<=[\w.!?%'’])\)
    | (?<=[;!?])(?=[\w'‘(]) | (?<=\D,)(?=[\w'‘(]) | (?<=\d,)(?=[^\W\d]|['‘(])
    | (?<=[\w.,!?])(?=</?[a-z]) | (?<=[\w"/]>)(?=\w)
    | (?<=\w\.)(?=[A-Z][a-z])(?!(?:Com|Org|Net|Edu|Gov|Sc|Ed|Phil|Eng|Tech|Litt)\b)
    | (?<=[a-z0-9]{{2}}\.)(?=[IA](?:$|['’])) | (?<=[a-z]{{3}}\.)(?=\d{{1,3}}$)
    | (?<=[\w%‰°])[-/+](?=(?:[A-Z]{{0,2}}{_CURRENCY}|\#)\d)
    | (?:(?<=\d[%‰°])|(?<=\d{_CURRENCY}))[-/](?=\w)
    | {_AFTER_UNIT}[-/](?=\d[\d.,:]{{0,12}}°?[a-zA-Z]{{1,4}}\b)
    | (?<=[.,;:!?])[⁰¹²³⁴-⁹†‡]+
    | (?<=[\u0300-\u036f])[-/.]  # spaCy takes a combining accent for no letter
    | (?<!\w){INVISIBLE}+ | {INVISIBLE}+(?!\w)
    """,
    re.VERBOSE,
)
# Before a stop that is not an abbreviation's: "So do I.", "Plan B. It works.", "No. Go.", "5g."
_FULL_STOP = re.compile(
    rf"""(?=\.) (?: (?<=[a-z]\sI)(?!\.\w|\.\s[A-Z]\.) | (?<=\bNo)(?!\.\s?\d)
    | (?<=[a-z\d]\s[A-Z])(?=\.(?:["”)\[]|\s*\Z|\s+{OPENER}))
    | (?:(?<=\d[a-zA-Z])|(?<=\d{_CURRENCY}))(?!\.\w)
    | (?<=\d\s[ghklmstx])(?=\.(?:["”)\[]|\s*\Z|\s+["“(]?[A-Z])) )""",
    re.VERBOSE,
)
_ENGLISH_SUFFIXES = r"(?<=[^\W\d_])(?i:n['’]t|['’](?:ll|ve|re|d|m))", r"(?<=\w['’][A-Z])\."
# No suffix starts at a letter, but for a unit and n't. To say so spares trying each of them there.
_NOT_IN_A_WORD = r"(?!(?<![0-9])[a-zA-Z](?!['’]))"
_FUSED = "CAN NOT", "GON NA", "GOT TA", "WAN NA", "Wan na", "wan na"


class BoundedTokenizer(Tokenizer):
    """spaCy's tokenizer, in a time that is linear in the length of any text."""

    def __call__(self, text: str) -> Doc:
        spaced = self._spaced(text)
        doc = super().__call__(spaced)
        return doc if spaced == text else _restored(doc, text)

    def explain(self, text: str) -> list[tuple[str, str]]:
        characters = iter("".join(text.split()))
        explained = super().explain(self._spaced(text))
        return [(rule, "".join(islice(characters, len(word)))) for rule, word in explained]

    def _spaced(self, text: str) -> str:
        """The text with a space at each cut. Other characters may have stand-ins."""
        return _CHUNK.sub(self._spaced_chunk, text)

    def _spaced_chunk(self, match: re.Match[str]) -> str:
        chunk = match[0]
        if chunk in self.rules:
            return chunk
        return " ".join(filter(None, self._parts(chunk)))

    def _parts(self, chunk: str) -> Iterator[str]:
        yield from [chunk] if len(chunk) <= LONGEST_CHUNK else _PART.findall(chunk)


class EnglishTokenizer(BoundedTokenizer):
    """Also splits at the dashes, quotes, brackets and stops inside a chunk, as treebanks do."""

    def _spaced(self, text: str) -> str:
        text = _FULL_STOP.sub(" ", with_plain_apostrophes(text))
        return with_words_shielded(super()._spaced(text))

    def _parts(self, chunk: str) -> Iterator[str]:
        start = 0
        for match in _CUT.finditer(chunk):
            yield from super()._parts(chunk[start : match.start()])
            yield match[0]
            start = match.end()
        yield from super()._parts(chunk[start:])


class IndonesianTokenizer(BoundedTokenizer):
    """Makes all the cuts itself. spaCy is left the special cases, and the rules that users add."""

    def _spaced(self, text: str) -> str:
        edges = [0, *cuts(text, shipped_lexicon(), self.rules), len(text)]
        return " ".join(text[start:end] for start, end in pairwise(edges))


def make_tokenizer(nlp: Language) -> Any:
    """A language that does not use spaCy's rules, such as Chinese, gets just its own tokenizer."""
    config = {"tokenizer": nlp.default_config["nlp"]["tokenizer"]}
    if config["tokenizer"]["@tokenizers"] != "spacy.Tokenizer.v1":
        return registry.resolve(config)["tokenizer"](nlp)
    if nlp.lang == "id":
        return IndonesianTokenizer(nlp.vocab, rules={})
    defaults, is_english = nlp.Defaults, nlp.lang == "en"
    prefixes, infixes = defaults.prefixes, defaults.infixes
    suffixes = [it for it in defaults.suffixes or () if isinstance(it, str) and it.strip()]
    rules, token_match = dict(defaults.tokenizer_exceptions or {}), defaults.token_match
    may_start = rf"(?!.{{{_LONGEST_SUFFIX + 1}}})"
    if is_english:
        may_start = _NOT_IN_A_WORD + may_start
        suffixes += _ENGLISH_SUFFIXES
        rules = _english_rules() | rules
        token_match = re.compile(rf"(?:[a-zA-Z]++|{_WHOLE})$").match
    suffix = re.compile(rf"{may_start}(?:{'|'.join(suffixes)})$")
    prefix = re.compile(rf"\A(?:{compile_prefix_regex(prefixes or ()).pattern})")
    return (EnglishTokenizer if is_english else BoundedTokenizer)(
        nlp.vocab,
        rules=rules,
        prefix_search=prefix.search if prefixes else None,
        suffix_search=suffix.search if suffixes else None,
        infix_finditer=compile_infix_regex(infixes).finditer if infixes else None,
        token_match=token_match,
        url_match=defaults.url_match,
    )


def _english_rules() -> dict[str, list[dict[int, str]]]:
    abbreviations = (
        frozenset({"No", "a.d", "b.c", "u.k", "u.s"}).union(*ABBREVIATIONS.values()) - AMBIGUOUS
    )
    cases = [[f"{word}."] for word in sorted(abbreviations)]
    cases += [words.split() for words in _FUSED]
    return {"".join(words): [{ORTH: word} for word in words] for words in cases}


def _restored(doc: Doc, text: str) -> Doc:
    """The same tokens, with the characters of `text` and only its spaces."""
    words, spaces, end = [], [], 0
    for token in doc:
        words.append(text[end : end + len(token)])
        end += len(token)
        spaces.append(bool(token.whitespace_) and text.startswith(" ", end))
        end += spaces[-1]
    norms: Any = doc.to_array([NORM])
    return Doc(doc.vocab, words=words, spaces=spaces).from_array([NORM], norms)
