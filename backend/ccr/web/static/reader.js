// The transcript, in a sheet over the list.

import { get, oneAtATime, report } from "./api.js";
import { $, $$, element, locale, marked, setChildren, t } from "./dom.js";
import { move } from "./list.js";
import { describe, dot } from "./row.js";
import { recall, remember, state, update, watch } from "./state.js";
import { markedLines, Turns, unfold } from "./turns.js";

const LAST_PAGE = 1e9;

const dialog = $("#reader");
const scroller = $("#transcript");
const container = $("#turns");
let request = new AbortController();
let turns;
/** The server's last answer. Null until there is one. */
let shown = null;
let match = "";
let moving = Promise.resolve();

const path = () => `sessions/${encodeURIComponent(state.session)}`;
const nodeAt = (place) => $(`[data-place="${place}"]`, container);
const isAtEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
const offsetOf = (node) => node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;

/** `wanted` has a page, a place, both or neither. */
async function load(wanted) {
  const { data } = await get(path(), { q: state.q, ...wanted }, request.signal);
  const { session } = data;
  shown = data;
  describe(dialog, session);
  dialog.classList.remove("loading");
  const facts = { ...session.shown, messages: session.messages.toLocaleString(locale) };
  for (const fact of $$("[data-fact]")) fact.textContent = facts[fact.dataset.fact] || "–";
  const families = Object.entries(session.shown.families);
  $("#models").replaceChildren(...families.map(([family, names]) => element("span", {}, dot(family), names.join(", "))));
  Object.assign($("#warning"), { hidden: !data.warning, textContent: data.warning });
  Object.assign($("#elsewhere"), { hidden: !data.elsewhere.length }).replaceChildren(...marked(data.elsewhere));
  Object.assign($("#rewound"), { hidden: !data.branch, textContent: data.branch && t("rewound", data) });
  setChildren(container, data.turns.length ? turns.nodes(data.turns, data.agent) : [aside(t("no_turns"))]);
  $("#pager").hidden = data.pages < 2;
  $("#page-position").textContent = t("position", data);
  for (const button of $$("#pager button")) button.disabled = data.page === (button.value === "later" ? data.pages : 1);
  showMatchPosition();
}

const aside = (text) => element("p", { className: "aside" }, text);

function showInstead(text) {
  shown = null;
  delete dialog.dataset.id;
  dialog.classList.add("loading");
  container.replaceChildren(aside(text));
}

/** One move at a time, so that keys pressed in a hurry each count, and a refresh undoes none. */
function inTurn(step) {
  const { signal } = request;
  const fail = (error) => {
    if (signal.aborted) return;
    if (!shown || error.status === 404) showInstead(error.message);
    else report(error);
  };
  return (moving = moving.then(() => signal.aborted || step()).then(rememberPlace, fail));
}

async function open() {
  const place = recall("reader");
  // The turn at the top may be one that a rewound branch shares with the current one.
  await load(place?.branch ?? { at: place?.at ?? "" });
  scroller.scrollTop = 0;
  if (place && nodeAt(place.at)) await returnTo(place);
  else if (shown.best) await goToMatch(shown.best, fullest);
}

async function returnTo(place) {
  match = place.match;
  showMatchPosition();
  await Promise.all(place.unfolded.map(nodeAt).filter(Boolean).map(unfold));
  const node = nodeAt(place.at);
  (node.closest(".steps") ?? {}).open = true;
  scroller.scrollTop += offsetOf(node) - place.offset;
}

function rememberPlace() {
  if (!shown || !state.session) return;
  const nodes = $$("[data-place]", container).filter((node) => !node.matches(".steps:not([open]) *") && node.offsetHeight);
  const top = nodes.findLast((node) => offsetOf(node) <= 0) ?? nodes[0];
  const unfolded = nodes.filter(({ open }) => open).map(({ dataset }) => dataset.place);
  const branch = shown.branch ? { at: shown.branch_end, page: shown.page } : null;
  if (top) remember("reader", { at: top.dataset.place, offset: offsetOf(top), unfolded, match, branch });
}

/** Shows what has changed on disk. Someone who is at the end stays at the end. */
export const refreshReader = oneAtATime(async () => {
  if (!state.session) return;
  await inTurn(async () => {
    if (!shown) return open();
    const { page, pages, branch_end: at } = shown;
    const { scrollTop, scrollHeight } = scroller;
    const isFollowing = page === pages && !at && isAtEnd();
    await load({ at, page: isFollowing ? LAST_PAGE : page });
    const hasGrown = scroller.scrollHeight > scrollHeight && scroller.scrollTop >= scrollTop;
    if (isFollowing && (hasGrown || shown.page !== page)) scroller.scrollTop = scroller.scrollHeight;
  });
});

function fullest(lines) {
  const variety = (line) => new Set(line.map(({ textContent }) => textContent.slice(0, 4).toLowerCase())).size;
  return lines.reduce((best, line) => (variety(line) > variety(best) ? line : best), lines[0]);
}

async function goToMatch(place, chooseLine) {
  if (!nodeAt(place)) await load({ at: place });
  const node = nodeAt(place);
  if (!node) return;
  match = place;
  showMatchPosition();
  if (node.closest(".steps")) $("#show-steps").checked = true;
  await unfold(node);
  focusOn(chooseLine(markedLines(node))?.[0] ?? node);
}

function focusOn(node) {
  $(".at", container)?.classList.remove("at");
  node.classList.add("at");
  node.tabIndex = -1;
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: node.matches("mark") ? "center" : "start" });
}

/** To the next line with a match, on whichever page or branch. */
async function stepToMatch(direction) {
  const lines = nodeAt(match) ? markedLines(nodeAt(match)) : [];
  const here = lines.findIndex((line) => line.some((mark) => mark.matches(".at")));
  if (here >= 0 && lines[here + direction]) return focusOn(lines[here + direction][0]);
  const { matches } = shown;
  const index = Math.max(matches.indexOf(match), -Math.max(direction, 0)) + direction;
  if (matches.length) await goToMatch(matches.at(index % matches.length), (all) => all.at(Math.min(direction, 0)));
}

function showMatchPosition() {
  const [number, count] = [shown.matches.indexOf(match) + 1, shown.matches.length];
  $("#matches").hidden = !count;
  $("#match-position").textContent = t("match_position", { number: number || "–", count });
}

async function turnTo(page) {
  if (page >= 1 && page <= shown.pages) {
    await load({ page, at: shown.branch_end });
    scroller.scrollTop = 0;
  }
  scroller.focus();
}

const MOVES = {
  next: () => stepToMatch(1),
  previous: () => stepToMatch(-1),
  first: () => turnTo(1),
  earlier: () => turnTo(shown.page - 1),
  later: () => turnTo(shown.page + 1),
  async latest() {
    await load({ page: LAST_PAGE });
    scroller.scrollTop = scroller.scrollHeight;
    scroller.focus();
  },
};

export const moveInReader = (name) => inTurn(() => shown && MOVES[name]());

function follow() {
  request.abort();
  request = new AbortController();
  shown = null;
  if (!state.session) return dialog.close();
  match = "";
  turns = new Turns(async (place) => (await get(`${path()}/steps/${place}`, { q: state.q })).data);
  showInstead(t("loading"));
  if (!dialog.open) dialog.showModal();
  // Everything outside a modal dialog lies under it, and is hidden from screen readers.
  dialog.append($("#toasts"));
  inTurn(open);
}

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  document.body.append($("#toasts"));
  update({ session: "" });
  // The row that had the focus may have been redrawn meanwhile.
  if (!$("main").contains(document.activeElement)) move({});
});
$("#reader-close").addEventListener("click", () => dialog.close());
for (const button of $$("button[value]", dialog)) button.addEventListener("click", () => moveInReader(button.value));
scroller.addEventListener("scrollend", rememberPlace);
addEventListener("pagehide", rememberPlace);
watch(["session"], follow);
