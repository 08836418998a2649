"""The shipped models parse plain sentences as a linguist would."""

import re

import pytest
import spacy
from spacy.tokens import Doc

import spacy_rsmm
from spacy_rsmm import read_treebank
from spacy_rsmm.nn.saving.names import shipped_names
from spacy_rsmm.tokens.gold import mark_one_sentence, tree_to_doc
from spacy_rsmm.training.corpus import make_example
from spacy_rsmm.trees.empties import empty_elements

ENCODERS = {
    "en_base": "FacebookAI/roberta-base",
    "id_base": "FacebookAI/xlm-roberta-base",
    "zh_base": "google-bert/bert-base-chinese",
}
MODELS = [
    pytest.param(name, marks=[pytest.mark.download(ENCODERS[name])] if name in ENCODERS else [])
    for name in shipped_names()
]
ENGLISH = [model for model in MODELS if model.values[0].startswith("en_")]
# A little under what each scores, for rounding. Raise the floor of a model that gets better.
FLOORS = {"en_tiny": 88.6, "en_small": 90.1, "en_base": 92.0, "id_base": 89.6, "zh_base": 84.4}


def load(lang, **model):
    nlp = spacy.blank(lang)
    nlp.add_pipe("rsmm_parser", config={"model": model})
    return nlp


def parse(nlp, text):
    return [sent._.parse_string for sent in nlp(text).sents]


@pytest.fixture(scope="module", params=ENGLISH)
def english(request):
    return load("en", name=request.param)


def test_english(english):
    assert parse(english, "She didn’t paint the shed. It took all day.")[0] == (
        "(S (NP (PRP She)) (VP (VBD did) (RB n’t) (VP (VB paint) (NP (DT the) (NN shed)))) (. .))"
    )


@pytest.mark.parametrize(
    ("text", "subject", "predicate"),
    [
        ("Senate Approves Budget After Long Night", "Senate", "Approves Budget After Long Night"),
        ("i dont think john went to paris", "i", "dont think john went to paris"),
        ("THE COURT FINDS NO FAULT.", "THE COURT", "FINDS NO FAULT"),
        ("“The dogs’ owner won’t come.”", "The dogs’ owner", "won’t come"),
        ("A well-known author wrote it.", "A well-known author", "wrote it"),
        ("We moved to https://example.org/a?b=1", "We", "moved to https://example.org/a?b=1"),
    ],
)
def test_english_as_people_type_it(english, text, subject, predicate):
    (sent,) = english(text).sents
    phrases = [(child._.labels, child.text) for child in sent._.children if child._.labels]
    assert phrases == [(("NP",), subject), (("VP",), predicate)]


@pytest.mark.parametrize("name", ENGLISH)
def test_function_tags(name):
    doc = spacy_rsmm.load(name, function_tags=True)("On Monday the guests were asleep in the barn.")
    assert [(span.label_, span.text) for span in spacy_rsmm.tregex(doc, "/^[A-Z]+-/")] == [
        ("PP-TMP", "On Monday"),
        ("NP-SBJ", "the guests"),
        ("ADJP-PRD", "asleep"),
        ("PP-LOC", "in the barn"),
    ]


def test_the_name_en_large_says_what_to_write():
    for use in lambda: spacy_rsmm.load("en_large"), lambda: load("en", name="en_large")("Hi."):
        with pytest.raises(ValueError, match='Write "en_base"'):
            use()


def test_a_pipeline_saved_from_en_large_opens_without_it(tmp_path):
    nlp = load("en", name="en_tiny")
    nlp.to_disk(tmp_path)
    config = tmp_path / "config.cfg"
    config.write_text(config.read_text().replace('"en_tiny"', '"en_large"'))
    saved = spacy_rsmm.load(str(tmp_path))
    assert saved.config["components"]["rsmm_parser"]["model"]["name"] == "en_large"
    assert parse(saved, "Red kites soar.") == parse(nlp, "Red kites soar.")


@pytest.mark.download(ENCODERS["en_base"])
def test_a_saved_en_base_has_its_own_layers_and_no_more(tmp_path):
    nlp = load("en", name="en_base")
    nlp.to_disk(tmp_path)
    assert parse(spacy.load(tmp_path), "Red kites soar.") == parse(nlp, "Red kites soar.")
    assert (tmp_path / "rsmm_parser/weights.safetensors").stat().st_size < 480e6


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The model has no label")
@pytest.mark.parametrize("name", MODELS)
def test_the_f1_on_a_dev_sample_keeps_its_floor(name, treebanks):
    lang = name[:2]
    dev = {"en": "masc/dev", "id": "icon/dev.txt", "zh": "mctb_zh/dev"}[lang]
    trees = list(read_treebank(treebanks / dev))
    size, joint = (100, True) if lang == "zh" else (200, False)
    nlp = load(lang, name=name)
    docs = (tree_to_doc(nlp.vocab, it, joint=joint) for it in trees[:: len(trees) // size][:size])
    f1 = 100 * nlp.evaluate([make_example(nlp, doc, joint=joint) for doc in docs])["brackets_f"]
    assert f1 >= FLOORS[name]


@pytest.mark.slow
def test_pruning_keeps_the_confidences_of_long_sentences(treebanks):
    sentences = [tree.words() for tree in read_treebank(treebanks / "craft/dev") if tree.end > 50]

    def confidences(**settings):
        nlp = spacy_rsmm.load(confidence=True, **settings)
        docs = nlp.pipe(mark_one_sentence(Doc(nlp.vocab, words=words)) for words in sentences)
        return {
            (number, it.start, it.end, it.label): it.confidence
            for number, doc in enumerate(docs)
            for it in doc._.parse_tree.subtrees()
            if it.confidence is not None
        }

    pruned, exact = confidences(), confidences(decoder={"@misc": "spacy-rsmm.ExactDecoder.v1"})
    assert max(abs(pruned[it] - exact[it]) for it in pruned.keys() & exact.keys()) < 0.05


@pytest.mark.download(ENCODERS["zh_base"])
def test_chinese():
    assert parse(load("zh"), "老师买了苹果。") == [
        "(IP (NP (NN 老师)) (VP (VV 买) (AS 了) (NP (NN 苹果))) (PU 。))"
    ]


@pytest.mark.download(ENCODERS["id_base"])
def test_indonesian():
    nlp = spacy_rsmm.load(lang="id", confidence=True)
    first, second = nlp("Budi membaca bukunya. Ia tinggal di Jl. Sudirman.").sents
    phrases = [(it.label, *it.words()) for it in first._.parse_tree.subtrees() if it.children]
    assert phrases[-3:] == [("NP", "Budi"), ("VP", "membaca", "buku", "nya"), ("NP", "buku", "nya")]
    assert first._.parse_probability > 0.5
    assert second._.parse_head.text == "tinggal"


@pytest.mark.download(ENCODERS["id_base"])
@pytest.mark.parametrize("setting", ["function_tags", "traces"])
def test_what_icon_lacks_is_said_to_be_for_english(setting):
    with pytest.raises(ValueError, match="English model"):
        spacy_rsmm.load(lang="id", **{setting: True})("Budi pergi.")


@pytest.mark.parametrize("name", ENGLISH)
def test_traces_lead_to_one_phrase_and_leave_the_tree_alone(name):
    text = (
        "What did she buy? The note I wrote was lost, so she tried to say that it seems easy to me."
        " The key was taken by a guard."  # "was lost" may be read as a state, which has no trace
    )
    traced, plain = (spacy_rsmm.load(name, traces=it)(text) for it in (True, False))
    assert next(traced.sents)._.parse_string == (
        "(SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP (PRP she))"
        " (VP (VB buy) (NP (-NONE- *T*-1)))) (. ?))"
    )
    assert traced._.parse_tree.without_traces() == plain._.parse_tree
    assert {it.kind for it in empty_elements(traced._.parse_tree)} >= {"*T*", "*", "*PRO*", "0"}
    for brackets in (sentence._.parse_string for sentence in traced.sents):
        named = set(re.findall(r"\*-(\d+)\)", brackets))
        assert sorted(re.findall(r"\([A-Z]+-(\d+) ", brackets)) == sorted(named)
