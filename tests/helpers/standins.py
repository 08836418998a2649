"""Small model-written treebanks in the layouts of the real ones, and a config that trains fast."""

import json
import subprocess

import torch
from transformers import BertConfig, BertModel, BertTokenizer

NOUNS = ["kite", "kettle", "otter", "bridge", "lamp", "net", "barge", "plum", "fox", "drum"]
HANZI = ["小猫", "学生", "老师", "小狗", "医生", "朋友", "孩子", "工人", "司机", "作家"]

TINY_CONFIG = """
[paths]
train = null
dev = null
corpus = null

[system]
seed = 0

[nlp]
lang = "{lang}"
pipeline = ["rsmm_parser"]

[components]

[components.rsmm_parser]
factory = "rsmm_parser"

[components.rsmm_parser.model]
@architectures = "spacy-rsmm.Parser.v1"
span_width = 16
sibling_width = 16
joint = {joint}

[components.rsmm_parser.model.tok2vec]
@architectures = "spacy-rsmm.Transformer.v1"
name = "{encoder}"
dropout = 0.0

[corpora]

[corpora.train]
@readers = "spacy-rsmm.Treebank.v1"
path = "{train}"
joint = {joint}

[corpora.dev]
@readers = "spacy-rsmm.Treebank.v1"
path = "{dev}"
joint = {joint}

[training]
seed = ${{system.seed}}
gpu_allocator = null
max_steps = 60
eval_frequency = 30
dropout = 0.0

[training.optimizer]
@optimizers = "Adam.v1"
learn_rate = 0.02
use_averages = false
"""


def tiny_config(path, lang="en", joint=False, corpus=None):
    files = {
        part: f"${{paths.corpus}}/{corpus}.{part}.txt" if corpus else f"${{paths.{part}}}"
        for part in ("train", "dev")
    }
    encoder = tiny_bert(path.with_name("bert")).as_posix()
    text = TINY_CONFIG.format(lang=lang, joint=str(joint).lower(), encoder=encoder, **files)
    return write(path, text)


def tiny_bert(folder, layers=1):
    """A random encoder that knows the stand-ins' words."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "won", ".", *NOUNS]
    pieces += sorted({*"".join(HANZI), *"买。"})
    pieces += [f"{prefix}{digit}" for prefix in ("", "##") for digit in range(10)]
    BertTokenizer(vocab={piece: k for k, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=layers, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def english(number):
    """A tree that carries its number as a word."""
    return (
        f"(S\n    (NP-SBJ-1 (DT The) (NN {NOUNS[number % 10]}) )\n"
        f"    (VP (VBD won) (NP (CD {number}) ) (ADVP (-NONE- *T*-1) ))\n    (. .) )"
    )


def chinese(number):
    return f"(IP (NP-SBJ (NN {HANZI[number % 10]}))\n  (VP (VV 买) (QP (CD {number})))\n  (PU 。))"


def indonesian(number):
    """With a clitic, and a word that only ends like one."""
    return f"(S (NP (NNO Buku) (PRK nya)) (VP (ADV hanya) (VBI won) (NP (NUM {number}))) (PUN .))\n"


def make_ptb(root, layout="parsed/mrg/wsj/{0:02}/wsj_{0:02}01.mrg"):
    for section in range(25):
        write(root / layout.format(section), f"\n( {english(section)})\n")
    write(root / "parsed/mrg/brown/cf/cf02.mrg", f"( {english(99)})")
    write(root / "parsed/prd/wsj/02/wsj_0201.prd", "( (S (NP The fox) (VP won)))")
    return root


CTB_FILES = [1, 270, 271, 300, 301, 325, 400, 414, 439, 440, 1151]


def make_ctb(root, suffix="fid", encoding="gb2312"):
    for number in CTB_FILES:
        malformed = f"<S ID=4366>\n( {chinese(9)}\n</S>\n" if number == 414 else ""
        text = (
            f"<DOC>\n<DOCID>{number}</DOCID>\n<TEXT>\n<P>\n{malformed}"
            f"<S ID={number}>\n( {chinese(number)} )\n</S>\n</P>\n</TEXT>\n</DOC>\n"
        )
        tail = b"\xff\xa1" if number == 1151 else b""
        write(root / f"data/bracketed/chtb_{number:03}.{suffix}", text.encode(encoding) + tail)
        write(root / f"data/segmented/chtb_{number:03}.seg", "小猫 买 (1)")
    return root


MASC_ODDITIES = """\
( (CODE <begin>))
( (S (" ") (NP (NN w$$o) (CODE -LRB-) (POS RSQUOs) (CODE -RRB-)) (" ") (SU /) (CODE <p>)))
( (S (VP (VB Go)) (. .) (" ") (NP (NN now))))
"""


def open_repositories():
    """The files of each open treebank's repository. Sentence 1 is in MASC's test set too."""
    masc = "masc/annotations/Penn_Treebank"
    craft = "structural-annotation/treebank/penn"
    training = "".join(f"( {english(number)})\n" for number in [1, *range(20, 30)])
    one_line = {n: f"(TOP {' '.join(chinese(n).split())})\n" for n in range(20)}
    return {
        "oanc/masc": {
            f"{masc}/MASC1/a.mrg": MASC_ODDITIES + training,
            f"{masc}/MASC1/wsj_0006.mrg": f"( {english(6)})",
            f"{masc}/MASC2and3/blog/detroit.mrg": f'( {english(2)})\n( (X (" ") (NN a)))',
            f"{masc}/MASC2and3/rybczynski-ch3.mrg": f"( {english(1)})",
            "unwanted/big.txt": "not fetched",
        },
        "UCDenver-ccp/CRAFT": {
            "articles/ids/craft-ids-train.txt": "11\n",
            "articles/ids/craft-ids-dev.txt": "12\n",
            **{f"{craft}/{n}.tree": f"( (TITLE {english(n)}))" for n in (11, 12, 13)},
        },
        "amir-zeldes/gum": {
            "const/GUM_news_a.ptb": f"(ROOT\n  {english(14)})\n\n(ROOT\n  {english(2)})",
            "const/GUM_news_iodine.ptb": f"(ROOT\n  {english(19)})",  # one of GUM's dev documents
            "const/GUM_fiction_a.ptb": f"(ROOT\n  {english(15)})",
        },
        "ringos/multi-domain-parsing-analysis": {
            "data/MCTB_en/dialogue.cleaned.txt": f"(TOP {english(16)})",
            "data/MCTB_en/law.cleaned.txt": f"(TOP {english(17)})",
            "data/MCTB_zh/mctb_law.txt": "".join(one_line.values()) + one_line[8],
        },
        "aisingapore/seacorenlp-data": {
            "id/constituency/train.txt": "".join(map(indonesian, range(10, 30))),
            "id/constituency/dev.txt": indonesian(1),
            "id/constituency/test.txt": indonesian(2),
        },
    }


OPEN_TEXTS = {
    "oanc-technical/technical/911report/chapter-1.txt": "The plane\nwas late.\n\n12 34 % 56",
    "oanc-technical/technical/911report/chapter-10.txt": "This document is held out.",
    "oanc-written/written_2/OUP/Berk/ch3.txt": "Children play. I can't say so!",
    "oanc-written/written_2/OUP/Rybczynski/ch3.txt": "So is this document.",
    "litbank/original/1_a.txt": "She _was_ glad. Children play.",
    "18f-blog/content/posts/a.md": "---\ntitle: A post\n---\nWe **ship** code.\n\nSee {{ x }} now.",
    "state-of-the-union/data/1950_a.txt": "The union is strong.",
    "openstax-government/modules/m1/index.cnxml": (
        '<document xmlns="http://cnx.rice.edu/cnxml"><content><para>Many <term>voters</term> stay '
        "home.<note><para>Smith 1999</para></note></para></content></document>"
    ),
    "casino/data/split/casino_train.json": json.dumps(
        [{"chat_logs": [{"text": "i need water"}, {"text": "Submit-Deal"}]}]
    ),
    "clinc/data/data_full.json": json.dumps({"train": [["set an alarm", "alarm"]]}),
    "banking/banking_data/train.csv": 'text,category\n"Well, is it lost?",card\n',
    "site-policy/Policies/terms/a.md": "# Terms of use\n",
}


def make_open_texts(root):
    for name, text in OPEN_TEXTS.items():
        write(root / name, text)
    (root / "gum-conllu").mkdir()  # or it would be fetched
    return root


def make_host(root, sources):
    """Stand in for GitHub. A tag plays each pinned commit, and a later commit removes the files."""
    for source in sources:
        folder = root / source.repository
        files = open_repositories()[source.repository]
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for name, text in files.items():
            write(folder / name, text)
        for arguments in (
            ["init"],
            ["add", "."],
            ["commit", "-m", "pinned"],
            ["tag", source.commit],
            ["rm", "-r", "."],
            ["commit", "-m", "later"],
        ):
            subprocess.run([*git, *arguments], check=True, capture_output=True)
    return root.as_uri()
