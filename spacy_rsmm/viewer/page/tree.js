// One tree on the page. The server draws it; this zooms, folds, selects and saves.

import { ask, button, hasModifier, langOf, make, reporting, save } from "./common.js";
import { isIndonesian, meaning } from "./glossary.js";
import { above, isLeaf, linked, under, wordsOf } from "./nodes.js";

const NATURAL = 1.2, ZOOM_STEP = 1.3, MIN_SCALE = 0.1, MAX_SCALE = 4;
const DOUBTFUL = 0.9, LEGIBLE = 0.7;
const FORMATS = [["SVG", "svg", "svg"], ["LaTeX", "latex", "tex"], ["Brackets", "brackets", "mrg"]];

export class TreeView {
  current = null; // the selected node
  keys = {}; // more actions, by the key that starts each
  onSelect = () => {};
  #scale = null; // null fits the window

  /** `tools` are put first in the bar under the tree. */
  constructor(...tools) {
    const error = make("p", { className: "error", role: "alert" });
    const careful = (action) => reporting(error, action);
    this.redraw = careful(() => this.#redraw());
    this.viewport = make("div", { className: "viewport", tabIndex: 0, role: "application" });
    this.viewport.ariaLabel = "Tree. The arrow keys move in it.";
    this.reading = make("p", { className: "reading", ariaLive: "polite" });
    this.foldButton = button("Fold", careful(() => this.#foldOrUnfold()));
    const group = (kind, ...parts) => make("span", { className: `group ${kind}` }, ...parts);
    const saves = FORMATS.map(([name, ...format]) =>
      button(name, careful(() => this.#save(...format)), `Save as ${name}`));
    const bar = make("div", { className: "bar" }, ...tools,
      group("end",
        button("−", () => this.zoom(1 / ZOOM_STEP), "Zoom out"),
        button("Fit", () => this.zoom(null)),
        button("+", () => this.zoom(ZOOM_STEP), "Zoom in"),
        this.foldButton),
      group("", "Save as ", ...saves));
    this.element = make("div", {}, this.viewport, this.reading, error, bar);
    this.#listen();
  }

  /** Show a tree as the server sent it. */
  show(tree) {
    Object.assign(this, { tree, nodes: linked(tree.nodes), folded: new Set(), changed: [] });
    this.current = this.range = null;
    this.element.lang = isIndonesian(this.nodes.map((it) => it.label)) ? "id" : langOf(wordsOf(this.nodes[0]).join(""));
    this.#put(tree.svg);
  }

  highlight(nodes) {
    this.changed = nodes;
    this.#paint();
  }

  /** Select a node, or with `range`, the words from its first to before its second. */
  select(node, range = null) {
    Object.assign(this, { current: node, range });
    this.#paint();
    this.onSelect();
  }

  leaf(position) {
    return this.nodes.find((node) => isLeaf(node) && node.start === position && node.end > position);
  }

  /** Zoom round a point of the window, or round the middle of the tree's box. */
  zoom(factor, point) {
    if (!this.svg) return;
    const box = this.viewport.getBoundingClientRect(), before = this.svg.getBoundingClientRect();
    const { x, y } = point ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const scale = this.svg.getScreenCTM().a;
    this.#scale = factor && Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale * factor));
    this.#size();
    const after = this.svg.getBoundingClientRect();
    this.viewport.scrollBy(
      after.x + ((x - before.x) / before.width) * after.width - x,
      after.y + ((y - before.y) / before.height) * after.height - y);
  }

  #put(markup) {
    this.svg = markup && new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
    this.viewport.replaceChildren(this.svg || make("p", {}, "This tree is too large to draw."));
    this.foldButton.textContent = this.folded.size ? "Unfold" : "Fold";
    this.#size();
    this.#paint();
  }

  #size() {
    this.viewport.classList.toggle("zoomed", this.#scale !== null);
    if (this.svg) this.svg.style.width = `${this.svg.getAttribute("width") * (this.#scale ?? NATURAL)}px`;
  }

  #paint() {
    const [start, end] = this.range ?? (this.current ? [this.current.start, this.current.end] : []);
    for (const handle of this.viewport.querySelectorAll("[data-node]")) {
      const node = this.nodes[handle.dataset.node];
      handle.classList.toggle("current", node === this.current && !this.range);
      handle.classList.toggle("within", isLeaf(node) && node.start >= start && node.start < end);
      handle.classList.toggle("changed", this.changed.includes(node));
    }
    this.#read(this.current);
  }

  #read(node) {
    const isRange = this.range && node === this.current;
    const words = isRange ? this.#words(...this.range) : node && wordsOf(node);
    const hasFigure = node && !isLeaf(node) && node.confidence !== null;
    const about = !node || isRange ? [] : [
      node.label, meaning(node.label, this.element.lang),
      hasFigure && `confidence ${node.confidence.toFixed(2)}`, this.folded.has(node.number) && "folded"];
    this.reading.textContent = [...about, words && `“${words.join(" ")}”`].filter(Boolean).join(" · ");
  }

  #words(start, end) {
    return Array.from({ length: end - start }, (_, i) => this.leaf(start + i).word);
  }

  #message() {
    const { nodes, marked, fixed } = this.tree;
    return { nodes, marked, fixed, folded: [...this.folded] };
  }

  async #redraw() {
    const request = (this.request = {}), tree = this.tree;
    const { svg } = await ask("draw", this.#message());
    if (request === this.request && tree === this.tree) this.#put(svg);
  }

  async #save(format, suffix) {
    save(`tree.${suffix}`, (await ask("export", { ...this.#message(), format })).text);
  }

  #toggle(node) {
    if (!node || isLeaf(node)) return;
    if (!this.folded.delete(node.number)) this.folded.add(node.number);
    this.redraw();
  }

  #foldOrUnfold() {
    this.select(null);
    if (!this.folded.size) return this.foldToFit();
    this.folded.clear();
    return this.#redraw();
  }

  /** Whether the tree has had to shrink so far that it is hard to read. */
  get isCrowded() {
    return this.svg && this.viewport.clientWidth < LEGIBLE * this.svg.getAttribute("width");
  }

  /** Fold ever longer phrases until the tree can be read. What has doubts or is in a match goes last. */
  async foldToFit() {
    const tree = this.tree, isIn = (numbers) => (node) => numbers.includes(node.number);
    const isDoubt = (node) => (!isLeaf(node) && (node.confidence ?? 1) < DOUBTFUL) || isIn(tree.fixed)(node);
    for (const [size, keepsDoubts] of [[4, true], [8, true], [16, true], [8, false], [16, false], [32, false]]) {
      const stays = (node) => node.end - node.start > size || under(node).some(isIn(tree.marked))
        || (keepsDoubts && (under(node).slice(1).some(isDoubt) || above(node).some(isIn(tree.marked))));
      const dull = (node) => (stays(node) ? node.children.flatMap(dull) : node.end - node.start > 1 ? [node.number] : []);
      const more = this.nodes[0].children.flatMap(dull).filter((number) => !this.folded.has(number));
      for (const number of more) this.folded.add(number);
      if (more.length) await this.#redraw();
      if (tree !== this.tree || !this.isCrowded) return;
    }
  }

  #isShown(node) {
    return !above(node).some((it) => this.folded.has(it.number));
  }

  /** Along the words from a word, and else to the nearest phrase or word on that side. */
  #beside(node, step) {
    if (isLeaf(node)) {
      const ends = this.nodes.filter((it) => this.#isShown(it) && (isLeaf(it) || this.folded.has(it.number)));
      return ends[ends.indexOf(node) + step];
    }
    const sister = (it) => it.parent?.children[it.parent.children.indexOf(it) + step];
    return [node, ...above(node)].map(sister).find(Boolean);
  }

  #go(next) {
    const node = this.current ? next(this.current) ?? this.current : this.nodes[0];
    this.select(node);
    const handle = this.viewport.querySelector(`[data-node="${node.number}"]`);
    handle?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #listen() {
    const view = this.viewport;
    const nodeAt = (event) => this.nodes[event.target.dataset?.node] ?? null;
    const keys = {
      ArrowUp: () => this.#go((node) => node.parent),
      ArrowDown: () => this.#go((node) => (this.folded.has(node.number) ? node : node.children[0])),
      ArrowLeft: () => this.#go((node) => this.#beside(node, -1)),
      ArrowRight: () => this.#go((node) => this.#beside(node, 1)),
      " ": () => this.#toggle(this.current),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      0: () => this.zoom(null),
      Escape: () => this.select(null),
    };
    view.addEventListener("keydown", (event) => {
      const action = this.keys[event.shiftKey && `Shift+${event.key}`] ?? this.keys[event.key] ?? keys[event.key];
      if (!action || (hasModifier(event) && !event.getModifierState("AltGraph"))) return;
      event.preventDefault();
      action();
    });
    let dragged = 0;
    view.addEventListener("pointerdown", () => (dragged = 0));
    view.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1 || event.pointerType !== "mouse" || event.target === view) return;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      view.scrollBy(-event.movementX, -event.movementY);
    });
    view.addEventListener("click", (event) => {
      if (dragged > 8 && this.#scale !== null) return;
      if (event.shiftKey && this.onExtend && nodeAt(event)) this.onExtend(nodeAt(event));
      else this.select(nodeAt(event));
    });
    view.addEventListener("dblclick", (event) => this.#toggle(nodeAt(event)));
    view.addEventListener("mouseover", (event) => this.#read(nodeAt(event) ?? this.current));
    view.addEventListener("mouseleave", () => this.#read(this.current));
    view.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // which a pinch on a touchpad also sets
      event.preventDefault();
      this.zoom(Math.min(ZOOM_STEP, Math.max(1 / ZOOM_STEP, Math.exp(-event.deltaY / 100))), event);
    }, { passive: false });
  }
}
