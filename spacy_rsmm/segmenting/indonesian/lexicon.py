"""What the tokenizer has learned from the treebank: the words' tags, and where a clitic comes off.

The pronoun `nya` is a word of its own, as in `buku nya`. The same letters stay on an adverb such as
`akhirnya`, and on a verb or an adjective that they make a noun of, as in `jatuhnya harga`.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "models/id_words/words.json"
NYA = "nya"
_OWNERS = "ku", "mu"
_OWNED = "NNO", "PPO", "VBT", "PRN"
_SHORTEST_STEM = 3


@dataclass(frozen=True)
class Lexicon:
    tags: dict[str, str]  # the commonest tag of each word, in lower case
    weights: dict[str, float]  # of a logistic regression, for `nya` being a word of its own

    def is_ordinary(self, word: str) -> bool:
        """Whether it is known, and not as a name."""
        return self.tags.get(word.lower(), "NNP") != "NNP"

    def clitic(self, before: str, word: str, after: str) -> int:
        """How many of the word's last letters are a word of their own. A neighbour may be empty."""
        lower = word.lower()
        if lower.endswith(NYA) and len(word) > len(NYA):
            score = sum(self.weights.get(it, 0.0) for it in self.features(before, word, after))
            return len(NYA) if score > 0 else 0
        if lower.endswith(_OWNERS) and len(word) >= _SHORTEST_STEM + 2 and lower not in self.tags:
            return 2 if self.tags.get(lower[:-2]) in _OWNED else 0
        return 0

    def features(self, before: str, word: str, after: str) -> list[str]:
        """Of a word that ends in `nya`."""
        stem = word.lower()[: -len(NYA)]
        tag, left, right = self.tags.get(stem, "?"), self._kind(before), self._kind(after)
        place = "first" if not before else "name" if word.istitle() else "inside"
        return [
            "bias",
            f"stem {stem}",
            f"stem {stem} next {right}",
            f"stem {stem} {place}",
            f"length {min(len(stem), 4)}",
            f"tag {tag}",
            f"tag {tag} next {right}",
            f"tag {tag} last {left}",
            f"tag {tag} {place}",
            f"starts {stem[:2]}",
            f"starts {stem[:2]} next {right}",
            f"starts {stem[:3]} ends {stem[-2:]}",
            f"next {right} {place}",
            f"next word {after.lower()}",
            f"last word {before.lower()}",
        ]

    def _kind(self, word: str) -> str:
        if not word.isalpha():
            return "NUM" if word[:1].isdigit() else word[:1]
        return "NNP" if word[0].isupper() else self.tags.get(word, "?")

    def to_json(self) -> str:
        by_tag: dict[str, list[str]] = {}
        for word, tag in sorted(self.tags.items()):
            by_tag.setdefault(tag, []).append(word)
        words = {tag: " ".join(them) for tag, them in by_tag.items()}
        return json.dumps({"words": words, "weights": self.weights}, sort_keys=True, indent=0)


def read_lexicon(path: Path) -> Lexicon:
    saved = json.loads(path.read_bytes())
    tags = {word: tag for tag, words in saved["words"].items() for word in words.split()}
    return Lexicon(tags, saved["weights"])


@cache
def shipped_lexicon() -> Lexicon:
    return read_lexicon(SHIPPED)
