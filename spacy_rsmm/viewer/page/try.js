// Parse a text, and step through each sentence's next best trees.

import { ask, button, byId, chance, counted, hear, langOf, make, memory, onSubmit, reporting, tell } from "./common.js";
import { chosenModel } from "./model.js";
import { changes, linked } from "./nodes.js";
import { TreeView } from "./tree.js";

const EXAMPLES = {
  en: {
    "an ambiguity": "She saw the man with the telescope.",
    "a question": "What did the committee say it had found?",
    "a garden path": "The old man the boats.",
  },
  id: { "a statement": "Adik saya membaca bukunya di perpustakaan.", "a relative clause": "Rumah yang dibeli ayah sangat besar." },
  zh: { "a statement": "我们在图书馆里看到了那本很旧的书。", "a 把 sentence": "他把窗户打开了。" },
};
const text = byId("text"), status = byId("try-status");
const switches = { function_tags: byId("function-tags"), traces: byId("traces") };
let latest;

const parse = reporting(byId("try-error"), async () => {
  const request = (latest = {});
  const extras = Object.fromEntries(Object.entries(switches).map(([key, it]) => [key, it.checked]));
  memory.extras = extras;
  try {
    const model = await chosenModel();
    offerExamples(model.lang);
    status.textContent = text.value.trim() && "Parsing…";
    const settings = { model: model.name, ...extras };
    const { sentences, notes } = await ask("parse", { ...settings, text: text.value });
    if (request !== latest) return;
    byId("parsed").replaceChildren(...sentences.map((it) => card(it, settings, model.k_best)));
    status.textContent = [sentences.length > 1 ? `${counted(sentences.length, "sentence")}.` : "", ...notes].join(" ").trim();
    tell("parsed", sentences.map(({ text, words, certainty }) => ({ text, words, certainty })));
  } catch (error) {
    if (request !== latest) return;
    status.textContent = "";
    byId("parsed").replaceChildren();
    tell("parsed", []);
    throw error;
  }
});

function offerExamples(lang) {
  const offers = Object.entries(EXAMPLES[lang] ?? {}).map(([name, example]) =>
    button(name, () => {
      text.value = memory.text = example;
      parse();
    }));
  if (byId("examples").dataset.lang === lang) return;
  byId("examples").dataset.lang = lang;
  byId("examples").replaceChildren(...(offers.length ? ["Try", ...offers] : []));
}

function card(sentence, settings, hasKBest) {
  const error = make("p", { className: "error", role: "alert" });
  const label = make("span", { role: "status" });
  let trees, rank = 0;

  function describe(tree, count) {
    const name = rank ? `Tree ${rank + 1} of ${count}` : "Best tree";
    label.textContent = tree.probability === null ? name : `${name}, probability ${chance(tree.probability)}`;
    before.ariaDisabled = rank === 0;
    after.ariaDisabled = rank === count - 1;
  }

  const step = reporting(error, async (by) => {
    trees ??= (await ask("k_best", { ...settings, words: sentence.words })).trees;
    rank = Math.max(0, Math.min(trees.length - 1, rank + by));
    view.show(trees[rank]);
    view.highlight(changes(view.nodes, linked(trees[0].nodes), true));
    describe(trees[rank], trees.length);
  });
  const before = button("‹", () => step(-1), "Previous tree");
  const after = button("Next best ›", () => step(1));
  const view = new TreeView(
    make("span", { className: "group" }, ...(hasKBest ? [before, label, after] : [label])),
    button("Correct", () => tell("correct", { text: sentence.text, words: sentence.words })));
  if (hasKBest) view.keys = { "[": () => step(-1), "]": () => step(1) };
  view.show(sentence);
  describe(sentence);
  const heading = make("h2", { className: "sentence", dir: "auto", lang: langOf(sentence.text) }, sentence.text);
  return make("article", {}, heading, view.element, error);
}

export function startTrying() {
  text.value = memory.text ?? "";
  text.oninput = () => (memory.text = text.value);
  text.onkeydown = (event) => {
    // In a Chinese input method, Enter chooses the characters. Safari tells that only by the code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    parse();
  };
  for (const [key, box] of Object.entries(switches)) {
    box.checked = memory.extras?.[key] ?? false;
    box.onchange = parse;
  }
  onSubmit(byId("try-form"), parse);
  // A search of saved trees needs no model, so none is loaded for it.
  hear("model", () => (memory.tab === "search" ? (latest = null) : parse()));
  hear("tab", (tab) => tab === "search" || latest || parse());
}
