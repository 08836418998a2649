"""The shipped models predict only the labels and tags of their guidelines, in fitting places."""

from pathlib import Path

import pytest

from spacy_rsmm.labels.inventory import Label
from spacy_rsmm.nn.saving.files import read_inventory
from spacy_rsmm.nn.saving.names import SHIPPED, shipped_names

ROOT = Path(__file__).parents[2]
# The Chinese Treebank's, with those that it gained for speech and the web.
CHINESE_PHRASES = """TOP ADJP ADVP CLP CP DFL DNP DP DVP FLR FRAG INC INTJ IP LCP LST NP PP PRN QP
    UCP VCD VCP VNV VP VPT VRD VSB"""
CHINESE_TAGS = """AD AS BA CC CD CS DEC DEG DER DEV DT EM ETC FW IC IJ JJ LB LC M MSP NN NOI NR NT
    OD ON P PN PU SB SP URL VA VC VE VV"""
ICON_PHRASES = """TOP ADJP ADVP CONJP CP FRAG INTJ NP PP PRN QP RPN S SBAR SBARQ SINV SQ UCP VP
    WHADJP WHADVP WHNP WHPP"""
ICON_TAGS = """ADJ ADV ART CCN CSN INT KUA NEG NNO NNP NUM PAR PPO PRI PRK PRN PRR PUN SYM TAME VBI
    VBL VBP VBT"""


@pytest.mark.parametrize("name", shipped_names())
def test_labels_and_tags_are_the_guidelines(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "project/scripts/data")
    from repairs.tags import PHRASES, TAGS

    phrases, tags = {
        "en": (PHRASES, TAGS),
        "id": (ICON_PHRASES, ICON_TAGS),
        "zh": (CHINESE_PHRASES, CHINESE_TAGS),
    }[name[:2]]
    inventory = read_inventory(SHIPPED / name)
    labels = inventory.labels
    assert {label for chain, _ in labels for label in chain} <= set(phrases.split())
    assert {*inventory.tags, *(tag for _, tag in labels if tag)} <= set(tags.split())


@pytest.mark.parametrize("name", [it for it in shipped_names() if it.startswith("en")])
def test_an_english_noun_phrase_would_rather_end_in_a_noun(name):
    inventory = read_inventory(SHIPPED / name)
    last_word = inventory.tag_penalties[inventory.label_ids[Label(("NP",))], 1]
    assert last_word[inventory.tag_ids["NNS"]] == 0
    assert last_word[inventory.tag_ids["VBZ"]] < -4
