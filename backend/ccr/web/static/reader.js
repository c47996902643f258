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
  if (data.branch) turns.prepend(element("p", { className: "notice" }, t("rewound", data)));
  if (data.warning) turns.prepend(element("p", { className: "notice bad" }, data.warning));
  if (!data.turns.length) turns.append(element("p", { className: "aside" }, t("no_turns")));
  $("#pager").hidden = data.pages < 2;
  $("#page-position").textContent = t("position", data);
  for (const button of $$("#pager button")) button.disabled = pageFor(button) === data.page;
  highlight();
  $("#next-match").hidden = !data.matched.length && !data.pages_matched.length;
  scroller.scrollTop = 0;
  scroller.focus();
  if (!page && data.best) await showBest(data.best);
}

async function showBest({ turn, step, is_deep }) {
  const part = $(`[data-place="${turn}/${step ?? ""}"]`, turns) ?? turns;
  // A long command's label may stop short of the match.
  if (part.fill && (is_deep || !$("mark", part))) {
    await part.fill();
    part.open = part.parentElement.open = true;
  }
  const marks = $$("mark", part);
  const neighbours = (mark) => $$("mark", mark.parentElement).length;
  goTo(marks.reduce((best, mark) => (neighbours(mark) > neighbours(best) ? mark : best), marks[0]) ?? part);
}

function goTo(node) {
  $(".at", turns)?.classList.remove("at");
  node.classList.add("at");
  node.scrollIntoView({ block: "center" });
}

/** To the next block of text that has a match, on whichever page. */
async function stepToMatch(direction) {
  const blocks = () => $$("mark", turns).filter((mark, n, all) => mark.parentElement !== all[n - 1]?.parentElement);
  const here = blocks().findIndex((mark) => mark.parentElement === $(".at", turns)?.parentElement);
  const next = blocks()[here + direction];
  if (next) return goTo(next);
  const pages = direction > 0 ? position.pages_matched : position.pages_matched.toReversed();
  const page = pages.find((one) => (one - position.page) * direction > 0) ?? pages[0];
  if (page && page !== position.page) await load(page);
  const first = blocks().at(direction > 0 ? 0 : -1);
  if (first) goTo(first);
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
    node.lastChild.dataset.place = `${turn.n}/`;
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
    (run.at(-1) ?? node.lastChild).dataset.place = `${turn.n}/${index}`;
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
  const fetchParts = async () => {
    const { data } = await get(path, { branch: position.branch ?? 0 });
    node.append(...data.map((part) => element("pre", {}, part)));
    for (const part of $$("pre", node)) mark(part);
  };
  let filled;
  node.fill = () => (filled ??= fetchParts());
  node.addEventListener("toggle", () => node.fill().catch(report));
  return node;
}

function highlight() {
  for (const part of $$(".asked p, .reply, .step > summary span", turns)) mark(part);
  for (const folded of $$("details.steps:has(mark)", turns)) folded.open = true;
}

function mark(part) {
  if (!position.matched.length) return;
  const escaped = position.matched.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.join("|")})`);
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    if (pattern.test(text.data)) text.replaceWith(...marked(text.data.split(pattern)));
  }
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
$("#next-match").addEventListener("click", () => stepToMatch(1).catch(report));
dialog.addEventListener("keydown", (event) => {
  const direction = { n: 1, N: -1 }[event.key];
  if (direction && position.matched && !(event.ctrlKey || event.metaKey || event.altKey)) stepToMatch(direction).catch(report);
});
$("#latest").addEventListener("click", () => showLatest().catch(report));
for (const button of $$("#pager button")) button.addEventListener("click", () => load(pageFor(button)).catch(report));
watch(["session"], follow);
