"""What the tokenizer and the sentence model know of English spelling before any training."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Abbreviations that are written with a full stop, by what tends to follow them.
ABBREVIATIONS = {
    # A name
    "title": word_set(
        "Adm Amb Asst Atty Brig Capt Cdr Cllr Cmdr Col Cpl Det Dr Drs Fr Ft Gen Gov Hon Insp Lieut"
        " Lt Maj Messrs Mlle Mme Mr Mrs Ms Msgr Mt Mx Pfc Pres Prof Profs Pvt Rep Reps Rev Revd Rt"
        " Sen Sens Sgt Spc Sra Ste Supt"
    ),
    # A number
    "reference": word_set(
        "Apt Ch Chap Eq Eqs Ext Fig Figs Nos Pt Ref Refs Rm Rte Sec Tel Vol Vols approx ca ch eq"
        " eqs ext nos para pp tel vol vols"
    ),
    "month": word_set("Jan Feb Apr Jun Jul Aug Sep Sept Oct Nov Dec"),
    # The rest of the sentence
    "link": word_set("a.k.a cf e.g esp excl i.e incl v viz vs"),
    # The others may end a sentence, and their stop then ends it too.
    "firm": word_set("Assn Bros Co Corp Dept Inc Ltd Univ"),
    "street": word_set("Ave Blvd Hwy Ln Rd Sq St"),
    "degree": word_set("B.A B.Sc D.Phil Ed.D Esq Jr LL.B LL.M M.A M.D M.Phil M.Sc Ph.D Sr"),
    "unit": word_set("ft gal hr hrs lb lbs min mins mos oz pt qt sq tbsp tsp yd yds yr yrs"),
    "time": word_set("a.m p.m"),
    "other": word_set("Ibid Thurs Tues al appt avg dept eds etc govt ibid misc"),
}
# Also words or symbols in their own right, so that a stop after one stays a token.
AMBIGUOUS = ABBREVIATIONS["unit"] | {"ca", "para"}
# Too rare or too like words to keep their stop as tokens. The sentence model is asked about them.
CLIPPED = word_set(
    "acad admin amer art assoc biol bull cal chas chem cir civ comm cong const corpl dist div doc"
    " est exec fed fri genl geo inst int intl jas jos lib mar max med mon mus nat natl phys prin"
    " proc pub res sat sci secy soc stat sun supp temp thos thu trans treas tue wed"
)
# A sentence may go on after the `!` of these, as in `Alas! it was late.` and `Yahoo! bought it.`
CRIES = word_set(
    "ah aha alas behold dear eh goodness ha hark heavens hush lo mercy o oh pooh pshaw tut what why"
)
EXCLAIMED_NAMES = word_set("Airplane Jeopardy Joomla Oklahoma Oliver Panic Wham Yahoo Yum")
# Nouns and verbs that a number follows more often than a list's next item does
NUMBERED = word_set("chapter cost costs figure level line number page part room section step table")

# Patterns. A word that has its capital mostly for opening a sentence:
OPENER = (
    r"(?:Th(?:e|is|at|ese|ose|ey|ere|en)|He|She|It|We|You|His|Her|Its|Our|My|An|In|On|At|If|But|And"
    r"|So|Wh(?:at|en|y|ere|o)|How)\b"
)
INVISIBLE = r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]"  # and yet no whitespace
_PICTURE = r"[☀-➿⭐\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
EMOJI = rf"(?:[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE}){{0,4}})"
