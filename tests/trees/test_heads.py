import random

import pytest
from parsed_docs import right_branching

from spacy_rsmm import Tree

TAGS = "NN NNP CC , : HYPH VBZ VBN JJ CD IN DT RB EX POS -LRB- PU"
LABELS = "NP NP VP S SQ PP QP ADJP SBAR UCP CONJP PRN IP"
WORDS = "is as well of because more than each other and x Dr."


@pytest.mark.parametrize(
    ("label", "category", "functions"),
    [
        ("NP", "NP", ()),
        ("NP-SBJ", "NP", ("SBJ",)),
        ("PP-LOC-PRD=2", "PP", ("LOC", "PRD")),
        ("NP-1", "NP", ()),
        ("-LRB-", "-LRB-", ()),
        ("-NONE-", "-NONE-", ()),
    ],
)
def test_the_parts_of_a_label(label, category, functions):
    tree = Tree.leaf(label, "word", 0)
    assert (tree.category, tree.functions) == (category, functions)


@pytest.mark.parametrize(
    ("rules", "head", "text"),
    [
        ("collins", "lid", "(NP (NP (DT the) (NN lid)) (PP (IN of) (NP (DT the) (NN jar))))"),
        ("collins", "has", "(S (NP-SBJ (PRP It)) (VP-TPC (VBZ has) (VP (VBN left))))"),
        ("collins", "market", "(NML (NN stock) (NN market))"),
        ("collins", "York", "(NP (DT the) (NML (NNP New) (NNP York)) (ADJP (JJ proper)))"),
        ("collins", "Go", "(TITLE (`` ``) (NP (NN Aim)) (: :) (S (VP (VB Go))))"),
        ("collins", "Aim", "(TITLE (`` ``) (NP (NN Aim)) ('' ''))"),
        ("collins", "!", "(TITLE (. !) (. ?))"),
        ("chinese", "喝", "(IP (NP (NN 小猫)) (VP (VV 喝) (NP (NN 牛奶))) (PU 。))"),
        ("chinese", "的", "(DNP (NP (NN 小猫)) (DEG 的))"),
        ("chinese", "牛奶", "(NP (DNP (NP (NN 小猫)) (DEG 的)) (NP (NN 牛奶)))"),
        ("chinese", "在", "(PP (P 在) (LCP (NP (NN 家)) (LC 里)))"),
        ("indonesian", "buku", "(NP (NUM dua) (NNO buku) (NNO sejarah) (PRK nya))"),
        ("indonesian", "Rumah", "(NP (NP (NNO Rumah)) (RPN (PRR yang) (ADJ besar)))"),
        ("indonesian", "pergi", "(S (NP (PRN Ia)) (VP (TAME sudah) (VP (VBI pergi))) (PUN .))"),
        ("indonesian", "besar", "(S (NP (NNO Rumah)) (ADJP (ADV sangat) (ADJ besar)) (PUN .))"),
        ("indonesian", "guru", "(S (NP (PRN Dia)) (NP (NNO guru)) (PUN .))"),
        ("indonesian", "kata", "(SINV (S (VP (VBI Pergi))) (VP (VBI kata)) (NP (PRK nya)))"),
        ("indonesian", "karena", "(CP (CSN karena) (VP (VBI sakit)))"),
        ("indonesian", "di", "(PP (PPO di) (NP (NNP Bali)))"),
    ],
)
def test_heads(rules, head, text):
    tree = Tree.from_string(text)
    assert tree.head(rules).word == head
    assert tree.head().word == head


def test_dependencies_go_by_the_language_of_the_labels():
    assert Tree.from_string("(NP (NNO buku) (NNP Budi))").to_dependencies() == [-1, 0]
    assert Tree.from_string("(VP (VV 喝) (NP (NN 牛奶)))").to_dependencies() == [-1, 0]


@pytest.mark.parametrize(
    ("heads", "text"),
    [
        ("left left -", "(S (NP (PRP It)) (VP (VBZ has) (VP (VBN left))))"),
        ("red red -", "(S (NP (PRP It)) (VP (VBZ is) (ADJP (JJ red))))"),
        ("left left -", "(SBAR (IN that) (S (NP (PRP it)) (VP (VBD left))))"),
        ("go -", "(VP (TO to) (VP (VB go)))"),
        ("is - is", "(S (NP (EX There)) (VP (VBZ is) (NP (NN jam))))"),
        ("be be - be", "(SQ (MD Will) (NP (EX there)) (VP (VB be) (NP (NN jam))))"),
        ("- jam tea jars tea", "(NP (NN tea) (, ,) (NN jam) (CC and) (NNS jars))"),
        ("Ada - Ada", "(NP (NNP Dr.) (NNP Ada) (NNP Byron))"),
        ("York -", "(NP (NNP New) (NNP York))"),
        ("- Ada", "(NP (NNP Ada) (NNP Byron))"),
        ("rain because -", "(PP (IN because) (IN of) (NP (NN rain)))"),
    ],
)
def test_content_words_head_function_words(heads, text):
    tree = Tree.from_string(text)
    words = [*tree.words(), "-"]
    assert " ".join(words[head] for head in tree.to_dependencies()) == heads


def test_positions_count_from_the_trees_own_first_word():
    verb_phrase = Tree.from_string("(S (NP (PRP It)) (VP (VBZ has) (VP (VBN left))))").children[1]
    assert verb_phrase.to_dependencies() == [1, -1]
    assert verb_phrase.to_dependencies("collins") == [-1, 0]
    assert verb_phrase.children[0].to_dependencies() == [-1]


@pytest.mark.parametrize("rules", ["collins", "content", "chinese", "indonesian"])
def test_dependencies_form_one_tree_under_the_head(rules):
    rng = random.Random(0)
    tags = TAGS.split()
    words = WORDS.split()

    def draw(depth):
        if depth < 2 and (not depth or rng.random() < 0.6):
            return f"({rng.choice(tags)} {rng.choice(words)})"
        children = " ".join(draw(depth - 1) for _ in range(rng.randint(1, 7)))
        return f"({rng.choice(LABELS.split())} {children})"

    for _ in range(500):
        tree = Tree.from_string(draw(2))
        heads = tree.to_dependencies(rules)
        assert [i for i, head in enumerate(heads) if head < 0] == [tree.head(rules).start], tree
        for word in range(len(heads)):
            for _ in heads:
                word = heads[word] if word >= 0 else word
            assert word == -1, tree


def test_a_tree_of_any_depth():
    assert len(Tree.from_string(right_branching(3000)).to_dependencies()) == 3000


def test_unknown_rules_are_refused():
    with pytest.raises(ValueError, match="content, collins, chinese, indonesian"):
        Tree.leaf("NN", "tea", 0).head("ud")
