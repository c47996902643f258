// The transcript, in a sheet over the list.

import { get, report } from "./api.js";
import { $, $$, agents, element, locale, marked, t } from "./dom.js";
import { move } from "./list.js";
import { describe, dot } from "./row.js";
import { state, update, watch } from "./state.js";

const LAST_PAGE = 1e9;
const MOST_LOOSE_STEPS = 4;

const dialog = $("#reader");
const scroller = $("#transcript");
const turns = $("#turns");
let request = new AbortController();
let position = { page: 1, pages: 1 };

async function load(page) {
  request.abort();
  request = new AbortController();
  const path = `sessions/${encodeURIComponent(state.session)}`;
  const { data } = await get(path, { q: state.q, page }, request.signal);
  const { session } = data;
  position = data;
  describe(dialog, session);
  dialog.classList.remove("loading");
  const facts = { ...session.shown, messages: session.messages.toLocaleString(locale) };
  for (const fact of $$("[data-fact]")) fact.textContent = facts[fact.dataset.fact] || "–";
  const families = Object.entries(session.shown.families);
  $("#models").replaceChildren(...families.map(([family, names]) => element("span", {}, dot(family), names.join(", "))));
  turns.replaceChildren(...data.turns.map((turn) => turnNode(turn, path, agents[session.agent])));
  if (data.warning) turns.prepend(element("p", { className: "notice bad" }, data.warning));
  if (!data.turns.length) turns.append(element("p", { className: "aside" }, t("no_turns")));
  $("#pager").hidden = data.pages < 2;
  $("#page-position").textContent = t("position", data);
  for (const button of $$("#pager button")) button.disabled = pageFor(button) === data.page;
  highlight(data.matched);
  scroller.scrollTop = 0;
  scroller.focus();
  if (!page) $("mark", turns)?.scrollIntoView({ block: "center" });
}

function pageFor(button) {
  const { page, pages } = position;
  return { first: 1, previous: Math.max(page - 1, 1), next: Math.min(page + 1, pages) }[button.dataset.page];
}

function turnNode(turn, path, agent) {
  const node = element("article", { className: "turn" });
  if (turn.n) {
    const label = element("h3", {}, t("you"), element("small", {}, `#${turn.n} · ${turn.time}`));
    node.append(element("div", { className: "asked" }, label, element("p", {}, turn.prompt)));
    if (turn.steps.length) node.append(element("h3", {}, agent));
  }
  let run = [];
  const endRun = () => {
    if (run.length) node.append(stepsNode(run));
    run = [];
  };
  turn.steps.forEach((step, index) => {
    if (step.kind === "reply") {
      endRun();
      // The one piece of markup from the server, whose Markdown renderer escapes all HTML.
      node.append(element("div", { className: "reply", innerHTML: step.html }));
    } else if (step.kind === "answer") {
      endRun();
      if (step.question) node.append(element("p", { className: "aside" }, step.question));
      node.append(element("div", { className: "asked" }, element("h3", {}, t("you")), element("p", {}, step.text)));
    } else {
      run.push(stepNode(step, `${path}/turns/${turn.n}/steps/${index}`));
    }
  });
  endRun();
  return node;
}

function stepsNode(steps) {
  if (steps.length <= MOST_LOOSE_STEPS) return element("div", { className: "steps" }, ...steps);
  const names = [...new Set(steps.map((step) => $("b", step).textContent))].join(", ");
  const summary = summaryNode(t("more_steps", { count: steps.length }), names);
  return element("details", { className: "steps" }, summary, ...steps);
}

const summaryNode = (name, text) => element("summary", {}, element("b", {}, name), element("span", {}, text));

function stepNode(step, path) {
  const className = `step ${step.kind}${step.failed ? " failed" : ""}`;
  const node = element("details", { className }, summaryNode(step.name, step.text));
  const fill = async () => node.append(...(await get(path)).data.map((part) => element("pre", {}, part)));
  node.addEventListener("toggle", () => fill().catch(report), { once: true });
  return node;
}

function highlight(words) {
  if (!words.length) return;
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`);
  for (const part of $$(".asked p, .reply, .step > summary span", turns)) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      if (pattern.test(text.data)) text.replaceWith(...marked(text.data.split(pattern)));
    }
  }
  for (const folded of $$("details.steps:has(mark)", turns)) folded.open = true;
}

function follow() {
  if (!state.session) {
    request.abort();
    dialog.close();
    return;
  }
  delete dialog.dataset.id;
  dialog.classList.add("loading");
  $("#pager").hidden = true;
  turns.replaceChildren(element("p", { className: "aside" }, t("loading")));
  if (!dialog.open) dialog.showModal();
  load(0).catch((error) => {
    if (error.name !== "AbortError") turns.replaceChildren(element("p", { className: "aside" }, error.message));
  });
}

async function showLatest() {
  if (position.page < position.pages) await load(LAST_PAGE);
  turns.lastElementChild.scrollIntoView();
}

dialog.addEventListener("close", () => {
  document.body.append($("#toasts"));
  if (dialog.open) return;
  update({ session: "" });
  // The row that had the focus may have been redrawn meanwhile.
  if (!$("main").contains(document.activeElement)) move({});
});
$("#reader-close").addEventListener("click", () => dialog.close());
$("#latest").addEventListener("click", () => showLatest().catch(report));
for (const button of $$("#pager button")) button.addEventListener("click", () => load(pageFor(button)).catch(report));
watch(["session"], follow);
