"""Sums over sentences, which add up across a text, and the row of measures that follows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..trees.heads import is_indonesian
from ..trees.patterns import compile_tregex, names_traces, rooted
from ..trees.tree import Tree
from .counts import COUNTS, RATIOS, find_counted
from .guidelines import original_sentences, without_traces
from .shape import word_scores

COLUMNS = (*COUNTS, *RATIOS, "depth", "yngve", "frazier")

Row = dict[str, int | float | None]

_ENGLISH_TAGS = frozenset({
    "ADD", "AFX", "CC", "CD", "DT", "EX", "FW", "GW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN",
    "NNP", "NNPS", "NNS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH",
    "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB",
})  # fmt: skip


@dataclass
class Tally:
    sums: Counter[str] = field(default_factory=Counter)  # by the name of a column
    with_words: int = 0  # sentences
    english_words: int = 0  # those that have one of the Penn Treebank's tags

    @property
    def is_english(self) -> bool:
        return 3 * self.english_words >= 2 * self.sums["W"]

    def add(self, other: "Tally") -> None:
        self.sums.update(other.sums)
        self.with_words += other.with_words
        self.english_words += other.english_words

    def add_tree(self, tree: Tree, patterns: Mapping[str, str], part: range | None = None) -> None:
        """part: Count only the nodes within these offsets."""

        def counts(node: Tree) -> bool:
            return part is None or part.start <= node.start <= node.end <= part.stop

        sums: dict = self.sums  # Frazier's are no whole numbers
        for sentence in original_sentences(tree):
            found = find_counted(sentence)
            for name, matches in found.items():
                if matches:
                    sums[name] += sum(counts(it.tree) for it in matches) if part else len(matches)
            words = [leaf for leaf, _ in found["W"]]
            if scores := [it for it in word_scores(sentence, words) if not part or counts(it[0])]:
                leaves, depths, yngve, frazier = zip(*scores, strict=True)
                sums["depth"] += max(depths)
                sums["yngve"] += sum(yngve)
                sums["frazier"] += sum(frazier)
                self.with_words += 1
                if not is_indonesian(it.label for it in sentence.leaves()):  # which has NNP too
                    self.english_words += len([it for it in leaves if it.label in _ENGLISH_TAGS])
        plain = without_traces(tree) if patterns else None
        for name, pattern in patterns.items():
            if seen := (rooted(tree) if names_traces(pattern) else plain):
                sums[name] += sum(counts(node) for node, _ in compile_tregex(pattern).find(seen))

    def row(self, patterns: Mapping[str, str]) -> Row:
        """Lu's patterns would find little in another language's trees, so they give None there."""
        known = COUNTS if self.is_english else ("W", "S")
        row: Row = {name: self.sums[name] if name in known else None for name in COUNTS}
        for name, ratio in RATIOS.items():
            row[name] = _ratio(*(row[count] for count in ratio.split("/")))
        row["depth"] = _ratio(self.sums["depth"], self.with_words)
        row["yngve"] = _ratio(self.sums["yngve"], self.sums["W"])
        row["frazier"] = _ratio(self.sums["frazier"], self.sums["W"])
        return row | {name: self.sums[name] for name in patterns}


def check_patterns(patterns: Mapping[str, str]) -> None:
    if not isinstance(patterns, Mapping):
        raise TypeError('patterns maps names to Tregex patterns, as {"PP": "NP < PP"} does.')
    for name, pattern in patterns.items():
        if name in COLUMNS:
            raise ValueError(f"{name} is the name of a measure; give your pattern another name.")
        if pattern in COUNTS and pattern not in ("S", "VP", "CP"):  # which are labels too
            raise ValueError(f"{pattern} is a count, which has its own column; give a pattern.")
        compile_tregex(pattern)


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if below and above is not None else None
