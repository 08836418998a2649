"""The abbreviations that Indonesian writes with a full stop, and the sentences that go on there."""

from collections.abc import Iterator, Sequence

from ..english import word_set
from ..rules import starts_by_rule

# A name, a number or the rest of a phrase follows these, so their stop ends no sentence.
LEADING = word_set(
    "Apt Bpk Brigjen CV DR Dr Dra Drs Ds Gg Hj Hlm Ir Irjen Jend Jl Jln K.H KH Kab Kapt Kav Kec"
    " Kel Kep Km Kol Kombes Komjen Kp Lt Letjen Letkol Mayjen Mgr Moch Moh Mohd Mr Mrs Ms Muh Nn"
    " No Ny PT Pdt Pol Prof Prov Pte Rp Sdr Sdri St Telp Tgk Tgl Tn UD Ust Vit Vol Yth dr drg drh"
    " drs hlm jl kab kec no pkl sbg telp tgl thn translit vol vs yth"
)
# These close a phrase, and often the sentence too.
TRAILING = word_set("Co Corp Inc Jr Ltd Purn Sr Tbk dkk dll dsb dst tsb")


def indonesian_starts(texts: Sequence[str], spaces: Sequence[int]) -> Iterator[int]:
    """Another tokenizer than ours may part an abbreviation from its stop."""
    for start in starts_by_rule(texts, spaces):
        if not (start > 1 and texts[start - 1] == "." and texts[start - 2] in LEADING):
            yield start
