// What the labels of the Penn English and Chinese treebanks, and of the Indonesian ICON, stand for.

function table(text) {
  const entries = text.trim().split(/\s*;\s+/).map((entry) => entry.match(/^(\S+) (.*)/s).slice(1));
  return new Map(entries);
}

const ENGLISH = table(`
  S clause; SBAR subordinate clause; SBARQ wh-question; SQ yes/no question, or the rest of a wh-question;
  SINV inverted clause; NP noun phrase; VP verb phrase; PP prepositional phrase; ADJP adjective phrase;
  ADVP adverb phrase; NML nominal modifier; QP quantifier phrase; PRT particle; PRN parenthetical;
  FRAG fragment; INTJ interjection; CONJP conjunction of several words; UCP unlike coordination;
  LST list marker; NAC modifier that is no full phrase; RRC reduced relative clause; X unknown;
  WHNP wh-noun phrase; WHPP wh-prepositional phrase; WHADJP wh-adjective phrase;
  WHADVP wh-adverb phrase; CC conjunction; CD number; DT determiner; EX existential there;
  FW foreign word; IN preposition or subordinator; JJ adjective; JJR comparative adjective;
  JJS superlative adjective; LS list marker; MD modal; NN noun; NNS plural noun; NNP proper noun;
  NNPS plural proper noun; PDT predeterminer; POS possessive ending; PRP pronoun;
  PRP$ possessive pronoun; RB adverb; RBR comparative adverb; RBS superlative adverb; RP particle;
  SYM symbol; TO to; UH interjection; VB base form of a verb; VBD past tense; VBG -ing form;
  VBN past participle; VBP present tense; VBZ present tense, third person singular;
  WDT wh-determiner; WP wh-pronoun; WP$ whose; WRB wh-adverb; HYPH hyphen; -NONE- empty element`);

const CHINESE = table(`
  IP clause; CP clause with a complementiser; NP noun phrase; VP verb phrase; PP prepositional phrase;
  ADJP adjective phrase; ADVP adverb phrase; CLP classifier phrase; DNP phrase with 的;
  DVP phrase with 地; DP determiner phrase; LCP localiser phrase; QP quantifier phrase; FRAG fragment;
  PRN parenthetical; UCP unlike coordination; VCD coordinated verbs; VRD verb and result;
  VNV A-not-A; VPT potential form; VSB modifier and verb; VCP verb and copula; AD adverb;
  AS aspect marker; BA 把; CC conjunction; CD number; CS subordinator; DEC 的 after a clause;
  DEG 的 after a phrase; DER 得; DEV 地; DT determiner; ETC 等; IJ interjection; JJ noun modifier;
  LB 被 with an agent; SB 被 without an agent; LC localiser; M measure word; MSP other particle;
  NN noun; NR proper noun; NT temporal noun; OD ordinal; P preposition; PN pronoun; PU punctuation;
  SP sentence-final particle; VA predicative adjective; VC copula; VE 有; VV verb; -NONE- empty element`);

const INDONESIAN = table(`
  S clause; SINV inverted clause; CP subordinate clause; RPN relative clause; SBARQ wh-question;
  SQ yes/no question; NP noun phrase; VP verb phrase; PP prepositional phrase; ADJP adjective phrase;
  ADVP adverb phrase; QP quantifier phrase; CONJP conjunction of several words; FRAG fragment;
  UCP unlike coordination; INTJ interjection; WHNP wh-noun phrase; WHPP wh-prepositional phrase;
  WHADJP wh-adjective phrase; WHADVP wh-adverb phrase; PRN pronoun, or as a phrase, parenthetical;
  NNO noun; NNP proper noun; PRK clitic pronoun; PRR relative pronoun; PRI question pronoun;
  VBI intransitive verb; VBT transitive verb; VBP passive verb; VBL linking verb;
  TAME tense, aspect, mood or evidence; ADJ adjective; ADV adverb; NEG negation; PPO preposition;
  CCN conjunction; CSN subordinator; ART determiner; KUA quantifier; NUM number; PAR particle;
  INT interjection; SYM symbol; PUN punctuation`);

const SHARED = new Set(["CP", "ADJ", "ADV", "ART", "NEG", "NUM"]); // with other treebanks

const FUNCTIONS = table(`
  SBJ subject; OBJ object; PRD predicate; LGS logical subject; TPC topic; VOC vocative; TMP time;
  LOC place; DIR direction; MNR manner; PRP purpose; EXT extent; BNF benefactive; DTV dative;
  ADV adverbial; NOM nominal; CLR closely related; CLF cleft; TTL title; HLN headline; IMP imperative`);

/** Indonesian has no script of its own to be known by. */
export const isIndonesian = (labels) => labels.some((it) => INDONESIAN.has(it) && !ENGLISH.has(it) && !SHARED.has(it));

export function meaning(label, lang) {
  const [category, ...rest] = label.startsWith("-") ? [label] : label.split(/[-=]/);
  const parts = [({ zh: CHINESE, id: INDONESIAN }[lang] ?? ENGLISH).get(category), ...rest.map((it) => FUNCTIONS.get(it))];
  return parts.filter(Boolean).join(", ");
}
