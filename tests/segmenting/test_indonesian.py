"""Indonesian words and sentences, as ICON has them."""

import pickle
import random

import pytest
import spacy

import spacy_rsmm
from spacy_rsmm import Tree

OURS = {"nlp": {"tokenizer": {"@tokenizers": "spacy-rsmm.Tokenizer.v1"}}}


def pipeline(config=OURS):
    nlp = spacy.blank("id", config=config)
    nlp.add_pipe("rsmm_senter")
    return nlp


def words(doc):
    return " ".join(token.text for token in doc if not token.is_space)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bukunya hanya satu.", "Buku nya hanya satu ."),
        ("Ia punya laptopnya, misalnya.", "Ia punya laptop nya , misalnya ."),
        ("Akhirnya dia bertanya kepada ibunya.", "Akhirnya dia bertanya kepada ibu nya ."),
        ("karena jatuhnya harga minyak", "karena jatuhnya harga minyak"),
        ("BUKUNYA HILANG", "BUKU NYA HILANG"),
        ("Rumahku, rumahmu, ilmu dan suku", "Rumah ku , rumah mu , ilmu dan suku"),
        ("anak-anaknya yang ke-2, KTP-nya", "anak - anak nya yang ke - 2 , KTP - nya"),
        ("Itulah masalah, meskipun apakah", "Itulah masalah , meskipun apakah"),
        ("Rp5.000, US$10 atau 2,5%", "Rp 5.000 , US$ 10 atau 2,5 %"),
        ("pukul 10.30 (Jum'at) di G30S/PKI", "pukul 10.30 ( Jum'at ) di G30S / PKI"),
        ("“Ya,” katanya.Ia pergi...", "“ Ya , ” kata nya . Ia pergi ..."),
        (
            "B.J. Habibie, S.H., M.Si. dan K.H. Hasyim",
            "B.J. Habibie , S.H. , M.Si. dan K.H. Hasyim",
        ),
        ("(ani@a.co.id, https://a.id/b-c?d=1).", "( ani@a.co.id , https://a.id/b-c?d=1 ) ."),
        ("di Kompas.com, @ani_2 #libur", "di Kompas.com , @ani_2 #libur"),
        ("cafe\u0301 مُحَمَّد bagus👍🏽!", "cafe\u0301 مُحَمَّد bagus 👍🏽 !"),
        ("\ufeffYa\u200b.", "\ufeff Ya \u200b ."),
    ],
)
def test_words(text, expected):
    assert words(pipeline()(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Kantornya di Jl. Sudirman No. 5. |Ia bekerja di sana.",
        "Prof. Dr. H. M. Nur bertemu George W. Bush. |Mereka berbincang.",
        "Ia membeli apel, jeruk, dll. |Budi membayar.",
        "Apel, jeruk, dll. dijual di sini.",
        "Jeruk kaya vitamin C. |Mereka menyukainya.",
        "Ia dibawa ke RS. |Dia sembuh.",
        '"Siapa dia?" tanya Budi. |"Dia ayahku." |Lalu ia pergi.',
        "Judul\n\n|Harganya Rp. 5.000 saja.",
    ],
)
def test_sentences(text):
    found = pipeline()(text.replace("|", "")).sents
    assert [it.text_with_ws for it in found] == text.split("|")


def test_an_abbreviation_ends_no_sentence_with_spacys_own_tokenizer():
    doc = pipeline({})("Ia tinggal di Jl. Sudirman. Ir. Sukarno tidak.")
    assert [it.text for it in doc.sents] == ["Ia tinggal di Jl. Sudirman.", "Ir. Sukarno tidak."]


def test_any_text_is_kept():
    nlp, rng = pipeline(), random.Random(0)
    parts = ["buku", "nya", "ku", "Jl.", "A.", "dll.", "Rp", "5", "İ", *".,-'\"( \n\t\xa0@/"]
    for _ in range(500):
        text = "".join(rng.choices(parts, k=rng.randrange(12)))
        assert nlp(text).text == text


def test_a_special_case_holds_and_is_saved(tmp_path):
    nlp = pipeline()
    nlp.tokenizer.add_special_case("rumahnya", [{"ORTH": "rumahnya"}])
    nlp.tokenizer.add_special_case("e-KTP", [{"ORTH": "e-KTP"}])
    nlp.to_disk(tmp_path)
    for copy in nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert words(copy("e-KTP di rumahnya, bukunya")) == "e-KTP di rumahnya , buku nya"


def test_the_english_counts_are_left_empty_even_where_the_tags_are_shared():
    tree = Tree.from_string("(S (NP (NNP Budi) (NNP Santoso)) (VP (VBP ditangkap)) (PUN .))")
    measures = spacy_rsmm.measure(tree)
    assert (measures["W"], measures["S"], measures["C"]) == (3, 1, None)


def test_heads_follow_the_docs_language():
    doc = pipeline()("Universitas Indonesia")
    spacy_rsmm.register_extensions()
    doc._.parse_tree = Tree.from_string("(NP (NNP Universitas) (NNP Indonesia))")
    assert doc[:]._.parse_head.text == "Universitas"
