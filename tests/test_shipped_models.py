"""The shipped models parse plain sentences as a linguist would."""

import spacy


def parse(lang, text):
    nlp = spacy.blank(lang)
    nlp.add_pipe("rsmm_parser")
    return [sent._.parse_string for sent in nlp(text).sents]


def test_english():
    assert parse("en", "She didn’t paint the shed. It took all day.")[0] == (
        "(S (NP (PRP She)) (VP (VBD did) (RB n’t) (VP (VB paint) (NP (DT the) (NN shed)))) (. .))"
    )


def test_chinese():
    assert parse("zh", "老师买了苹果。") == [
        "(IP (NP (NN 老师)) (VP (VV 买) (AS 了) (NP (NN 苹果))) (PU 。))"
    ]
