// A transcript's turns as elements. Each prompt and step has the server's name for it in `data-place`.

import { $, $$, element, marked, setChildren, t } from "./dom.js";

const MOST_LOOSE_STEPS = 4;
const APART = ["reply", "answer", "compaction"];

/** Keeps its elements from one drawing to the next, so that what is unfolded stays so while the transcript grows. */
export class Turns {
  #made = new Map();
  #earlier;

  /** `fetchParts` gets the input and output of the step at a place. */
  constructor(fetchParts) {
    this.fetchParts = fetchParts;
  }

  nodes(turns, agent) {
    [this.#earlier, this.#made] = [this.#made, new Map()];
    return turns.map((turn) => this.#turn(turn, agent));
  }

  #kept(key, make) {
    this.#made.set(key, this.#earlier.get(key) ?? make());
    return this.#made.get(key);
  }

  #turn(turn, agent) {
    const parts = [];
    if (turn.n) {
      const when = element("small", {}, [turn.images, `#${turn.n}`, turn.time].filter(Boolean).join(" · "));
      parts.push(this.#kept(turn.place, () => placed(turn, asked(turn.prompt, when))));
      if (turn.steps.length) parts.push(this.#kept(`agent ${turn.place}`, () => element("h3", {}, agent)));
    }
    const runs = [];
    for (const step of turn.steps) {
      if (runs.length && ![step, runs.at(-1)[0]].some(({ kind }) => APART.includes(kind))) runs.at(-1).push(step);
      else runs.push([step]);
    }
    parts.push(...runs.map((run) => (APART.includes(run[0].kind) ? this.#step(run[0]) : this.#run(run))));
    const node = this.#kept(`turn ${turn.place}`, () => element("article", { className: "turn" }));
    setChildren(node, parts);
    return node;
  }

  #run(steps) {
    const isLoose = steps.length <= MOST_LOOSE_STEPS;
    const node = this.#kept(`run ${steps[0].place}`, () => element("details", { className: "steps" }, summary("", [])));
    const nodes = steps.map((step) => this.#step(step));
    if (isLoose || node.classList.contains("loose")) node.open = isLoose || nodes.some(({ open }) => open);
    node.classList.toggle("loose", isLoose);
    $("b", node).textContent = t("more_steps", { count: steps.length });
    $("span", node).textContent = [...new Set(steps.map(({ name }) => name))].join(", ");
    setChildren(node, [node.firstElementChild, ...nodes]);
    return node;
  }

  #step(step) {
    const node = this.#kept(step.place, () => placed(step, this.#newStep(step)));
    node.classList.toggle("failed", Boolean(step.failed));
    if (node.output !== step.output) Object.assign(node, { output: step.output, filled: null });
    if (node.open) node.fill();
    return node;
  }

  #newStep(step) {
    // Markup comes only from the server's renderers, which escape all of a transcript's HTML.
    if (step.kind === "reply") return element("div", { className: "reply", innerHTML: step.html });
    if (step.kind === "answer") {
      return element("div", {}, element("p", { className: "question" }, ...marked(step.question)), asked(step.text));
    }
    const body = element("div");
    const node = element("details", { className: `step ${step.kind}` }, summary(step.name, step.text), body);
    const show = (parts) => (body.innerHTML = parts.join(""));
    const fail = ({ message }) => {
      const retry = element("button", { type: "button", onclick: node.fill }, t("retry"));
      body.replaceChildren(element("p", { className: "unloaded" }, message, retry));
      node.filled = null;
    };
    node.fill = () => (node.filled ??= this.fetchParts(step.place).then(show, fail));
    node.addEventListener("toggle", () => node.open && node.fill());
    return node;
  }
}

function placed({ place }, node) {
  node.dataset.place = place;
  return node;
}

function asked(text, ...more) {
  return element("div", { className: "asked" }, element("h3", {}, t("you"), ...more), element("p", {}, ...marked(text)));
}

const summary = (name, text) => element("summary", {}, element("b", {}, name), element("span", {}, ...marked(text)));

/** Opens a step, and the run that it is folded in. */
export async function unfold(node) {
  if (!node.fill) return;
  await node.fill();
  node.open = true;
  (node.closest(".steps") ?? node).open = true;
}

/** The marks in a prompt or a step, by the line that they start on. A step's label counts only if its input has none. */
export function markedLines(node) {
  const lines = [];
  const middle = (mark) => ((box) => box.top + box.height / 2)(mark.getClientRects()[0] ?? mark.getBoundingClientRect());
  for (const mark of $$("mark", $("summary + div:has(mark)", node) ?? node)) {
    if (lines.length && Math.abs(middle(lines.at(-1)[0]) - middle(mark)) < 8) lines.at(-1).push(mark);
    else lines.push([mark]);
  }
  return lines;
}
