"""Head tables: for a phrase's category, the searches among its children that find its head."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..tree import Tree

PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-"})
# What never heads a phrase that has anything else, unless a published table says so.
MARKS = PUNCTUATION | {"HYPH", "NFP", "CODE", "PU", "PUN", "-NONE-"}


class Rule:
    """Searches such as `> VP S; < NN|NNS`, tried in turn. `>` goes rightwards, and `<` leftwards.

    A search tries its categories in order, and `|` joins those of equal rank. If all fail, the head
    is the first child that the last search meets, passing over those in `avoid`.
    """

    def __init__(self, text: str, avoid: frozenset[str] = MARKS) -> None:
        searches = [search.split() for search in text.split(";")]
        self._ranks = [
            (way == ">", frozenset(rank.split("|"))) for way, *ranks in searches for rank in ranks
        ]
        self._rightwards = searches[-1][0] == ">"
        self._avoid = avoid

    def search(self, categories: Sequence[str]) -> int | None:
        places = range(len(categories))
        for rightwards, wanted in self._ranks:
            if not wanted.isdisjoint(categories):
                return next(
                    i for i in places[:: 1 if rightwards else -1] if categories[i] in wanted
                )
        return None

    def choose(self, categories: Sequence[str]) -> int:
        if (found := self.search(categories)) is not None:
            return found
        places = range(len(categories))[:: 1 if self._rightwards else -1]
        return next((i for i in places if categories[i] not in self._avoid), places[0])


def table(rules: dict[str, str], avoid: frozenset[str] = MARKS) -> dict[str, Rule]:
    """Read rules whose keys each list one or more categories."""
    return {name: Rule(text, avoid) for names, text in rules.items() for name in names.split()}


# Collins (1999), Head-Driven Statistical Models for Natural Language Parsing, appendix A.
_COLLINS = table(
    {
        "ADJP": "> NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
        "ADVP": "< RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
        "CONJP": "< CC RB IN",
        "FRAG UCP X": "<",
        "INTJ PRN EDITED TYPO": ">",
        "LST": "< LS :",
        "NAC": "> NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
        # The table lacks NML and NX, which are treated as noun phrases.
        "NP NML NX": "< NN|NNP|NNPS|NNS|NX|POS|JJR; > NP; < NML $|ADJP|PRN CD JJ|JJS|RB|QP",
        "PP": "< IN TO VBG VBN RP FW",
        "PRT": "< RP",
        "QP": "> $ IN NNS NN JJ RB DT CD NCD QP JJR JJS",
        "RRC": "< VP NP ADVP ADJP PP",
        "S": "> TO IN VP S SBAR ADJP UCP NP",
        "SBAR": "> WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
        "SBARQ": "> SQ S SINV SBARQ FRAG",
        "SINV": "> VBZ VBD VBP VB MD VP S SINV ADJP NP",
        "SQ": "> VBZ VBD VBP VB MD VP SQ",
        "VP": "> TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP",
        "WHADJP": "> CC WRB JJ ADJP",
        "WHADVP": "< CC WRB",
        "WHNP": "> WDT WP WP$ WHADJP WHPP WHNP",
        "WHPP": "< IN TO FW",
    },
    avoid=frozenset(),
)
_UNKNOWN = Rule("> S|SQ|SINV|SBARQ|IP|CP VP")

# The table for the Penn Chinese Treebank that comes with Nivre's Penn2Malt, chn_headrules.txt.
_CHINESE = table(
    {
        "ADJP": "< ADJP|JJ AD|NN|CS",
        "ADVP": "< ADVP|AD",
        "CLP": "< CLP|M",
        "CP": "< DEC|SP; > ADVP|CS; < CP|IP",
        "DNP": "< DNP|DEG DEC",
        "DP": "> DP|DT",
        "DVP": "< DVP|DEV",
        "FRAG": "< VV|NR|NN",
        "INTJ": "< INTJ|IJ",
        "IP": "< IP|VP VV",
        "LCP": "< LCP|LC",
        "LST": "> LST|CD|OD",
        "NP": "< NP|NN|NT|NR|QP",
        "PP": "> PP|P",
        "PRN": "< NP|IP|VP|NT|NR|NN",
        "QP": "< QP|CLP|CD|OD",
        "UCP": "<",
        "VCD": "< VCD|VV|VA|VC|VE",
        "VCP": "< VCP|VV|VA|VC|VE",
        "VNV VPT": "< VNV|VV|VA|VC|VE",
        "VP": "> VP|VA|VC|VE|VV|BA|LB|VCD|VSB|VRD|VNV|VCP",
        "VRD": "< VRD|VV|VA|VC|VE",
        "VSB": "< VSB|VV|VA|VC|VE",
        "WHNP": "< WHNP|NP|NN|NT|NR|QP",
        "WHPP": "> WHPP|PP|P",
    }
)

# Our own, for ICON's labels. Indonesian puts a head first, and a preposition heads its phrase. An
# auxiliary or a negation is not the head, as it stands beside a VP of its own.
_VERBS, _NOUNS = "VBI|VBT|VBP|VBL|VP", "NNO|NNP|NP|PRN|PRK|PRI"
_PREDICATE = f"{_VERBS} S|SINV|SQ|SBARQ ADJP|ADJ UCP RPN; < NP|WHNP PP CP ADVP"
_INDONESIAN = table(
    {
        "NP WHNP": f"> {_NOUNS}|WHNP NUM|QP|KUA ART SYM RPN",
        "VP": f"> {_VERBS}",
        "ADJP WHADJP": "> ADJ|ADJP",
        "ADVP WHADVP": "> ADV|ADVP|WHADVP",
        "PP WHPP": "> PPO PP",
        "QP": "> NUM|QP KUA",
        "CP SBAR": f"> CSN {_PREDICATE}",
        "RPN": "> PRR RPN",
        "S SINV SQ SBARQ FRAG PRN TOP ROOT": f"> {_PREDICATE}",
    }
)


def collins_links(phrase: Tree) -> list[int]:
    categories = [child.category for child in phrase.children]
    rule = _COLLINS.get(phrase.category, _UNKNOWN)
    head = rule.search(categories)
    if head is None:
        head = rule.choose(categories)
    elif head >= 2 and categories[head - 1] in ("CC", "CONJP"):
        head -= 0 if categories[head - 2] in PUNCTUATION else 2  # to the conjunct before
    return _all_to(head, phrase)


def _by_table(rules: dict[str, Rule], otherwise: Rule, phrase: Tree) -> list[int]:
    categories = [child.category for child in phrase.children]
    return _all_to(rules.get(phrase.category, otherwise).choose(categories), phrase)


chinese_links = partial(_by_table, _CHINESE, _UNKNOWN)
indonesian_links = partial(_by_table, _INDONESIAN, Rule(">"))


def _all_to(head: int, phrase: Tree) -> list[int]:
    return [-1 if i == head else head for i in range(len(phrase.children))]
