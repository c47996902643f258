// The list. Only the rows near the screen exist, and their data is fetched a page at a time.

import { get, oneAtATime } from "./api.js";
import { $, $$, element, locale, showNotices, t } from "./dom.js";
import { Layout } from "./layout.js";
import { makeRow, setCurrent } from "./row.js";
import { filters, recall, remember, state, update, watch, watchFilters } from "./state.js";

const PAGE = 50;
const SPARE_ROWS = 8;
const NO_SUMMARY = { count: "", groups: [], caveats: [] };

const scroller = $("#list");
const container = $("#rows");
const rows = new Map();
let shown = { filters: null, total: 0, summary: NO_SUMMARY, pages: new Map() };
let layout = new Layout(0, [], 1, 1);
let current = 0;
let wantsFocus = false;
let isScanning = true;
let loading = Promise.resolve();
/** A newer list, which waits because it would move the rows under the pointer. */
let heldBack = null;

const sessionAt = (index, list = shown) => list.pages.get(Math.floor(index / PAGE))?.[index % PAGE];
const isShowing = (wanted) => JSON.stringify(wanted) === JSON.stringify(shown.filters);
const fetchPage = (wanted, page) => get("sessions", { ...wanted, worded: true, offset: page * PAGE, limit: PAGE });
const roomForRows = () => scroller.clientHeight - container.offsetTop;
const onScreen = () => [layout.indexAt(scroller.scrollTop), layout.indexAt(scroller.scrollTop + roomForRows())];

function nearScreen() {
  const [first, last] = onScreen();
  const [from, to] = [Math.max(first - SPARE_ROWS, 0), Math.min(last + SPARE_ROWS + 1, layout.total)];
  return Array.from({ length: to - from }, (_, step) => from + step);
}

const pagesOf = (indexes) => [...new Set(indexes.map((index) => Math.floor(index / PAGE)))];

async function addPages(list, pages) {
  const missing = pages.filter((page) => !list.pages.has(page));
  await Promise.all(missing.map(async (page) => list.pages.set(page, (await fetchPage(list.filters, page)).data)));
}

const loadMissing = oneAtATime(async () => {
  // The server has only the newer list's pages.
  catchUp();
  await addPages(shown, pagesOf(nearScreen()));
  draw();
});

const reload = oneAtATime(async () => {
  const wanted = filters();
  const isSameList = isShowing(wanted) && !shown.hasFailed;
  scroller.ariaBusy = !isSameList;
  try {
    const { data, headers } = await fetchPage(wanted, 0);
    const [total, summary] = [Number(headers.get("X-Total-Count")), JSON.parse(headers.get("X-Summary"))];
    const list = { filters: wanted, total, summary, pages: new Map([[0, data]]) };
    // An update of the same list is swapped in whole, so that nothing flickers.
    if (isSameList) await addPages(list, pagesOf(nearScreen()));
    if (!isSameList) showAnother(list);
    else if (scroller.matches(":hover") && wouldMoveRows(list)) holdBack(list);
    else showNewer(list);
  } catch (error) {
    // The rows of the last search must not pass for those of this one.
    if (!isSameList) show({ filters: wanted, total: 0, summary: NO_SUMMARY, pages: new Map(), hasFailed: true });
    throw error;
  } finally {
    scroller.ariaBusy = false;
  }
});

export function loadList() {
  if (state.view !== "costs") loading = reload();
}

function indexIn(list, session) {
  for (const [page, sessions] of list.pages) {
    const position = sessions.findIndex(({ reference }) => reference === session?.reference);
    if (position >= 0) return page * PAGE + position;
  }
}

/** For each row on screen, how far down it would be in `list`. NaN if it is not there. */
function shiftsIn(list) {
  const [first, last] = onScreen();
  const next = layoutOf(list);
  const indexes = nearScreen().filter((index) => index >= first && index <= last && sessionAt(index));
  return indexes.map((index) => next.top(indexIn(list, sessionAt(index))) - layout.top(index));
}

/** Away from the top, scrolling makes up for what came or went above the screen. */
const scrollFor = (shifts) => (scroller.scrollTop && shifts[0]) || 0;
const wouldMoveRows = (list) => shiftsIn(list).some((shift, _, all) => shift !== scrollFor(all));

function holdBack(list) {
  heldBack = list;
  $("#changed").hidden = false;
  for (const sessions of shown.pages.values()) {
    sessions.forEach((old, position) => (sessions[position] = sessionAt(indexIn(list, old), list) ?? old));
  }
  draw();
}

const catchUp = () => heldBack && showNewer(heldBack);

function showNewer(list) {
  // The keys must go on acting on the same session when a newer one arrives above it.
  current = indexIn(list, sessionAt(current)) ?? current;
  show(list, scroller.scrollTop + scrollFor(shiftsIn(list)));
}

function showAnother(list) {
  const place = recall("list") ?? { top: 0, current: 0 };
  current = place.current;
  wantsFocus ||= place.hasFocus && document.activeElement === document.body;
  show(list, place.top);
}

function show(list, top = 0) {
  shown = list;
  heldBack = null;
  current = Math.max(Math.min(current, list.total - 1), 0);
  $("#changed").hidden = true;
  $("#summary strong").textContent = list.summary.count;
  $("#summary span").textContent = list.total ? list.summary.totals : "";
  showNotices($("#caveats"), list.summary.caveats);
  showEmptiness();
  arrange(top);
}

function rememberPlace() {
  if (!shown.total || !isShowing(filters()) || state.view === "costs") return;
  remember("list", { top: scroller.scrollTop, current, hasFocus: container.contains(document.activeElement) });
}

export function setScanning(value) {
  isScanning = value;
  showEmptiness();
}

function showEmptiness() {
  $("#empty").hidden = shown.total > 0 || !shown.filters || isScanning;
  if ($("#empty").hidden) return;
  const { q, project, agent, account, pinned } = shown.filters;
  const whyEmpty = shown.summary.why_empty;
  $("#empty h2").textContent = t(shown.hasFailed ? "not_loaded" : whyEmpty ? "nothing_yet" : "no_match");
  $("#empty p").textContent = shown.hasFailed ? "" : whyEmpty || t(q ? "no_match_hint" : pinned ? "no_pins_hint" : "no_rows_hint");
  $("#empty button").hidden = !(q || project || agent || account || pinned);
}

function layoutOf(list) {
  const style = getComputedStyle(container);
  const heights = ["--row-height", "--heading-height"].map((name) => parseFloat(style.getPropertyValue(name)));
  return new Layout(list.total, list.summary.groups, ...heights);
}

function arrange(top) {
  layout = layoutOf(shown);
  container.style.height = `${layout.height}px`;
  if (top !== scroller.scrollTop) scroller.scrollTop = top;
  for (const heading of $$(".group", container)) heading.remove();
  for (const { label, count, top } of layout.headings) {
    const heading = element("h2", { className: "group" }, label, element("small", {}, count.toLocaleString(locale)));
    heading.style.top = `${top}px`;
    container.prepend(heading);
  }
  draw();
}

function draw() {
  const near = nearScreen();
  const wanted = new Set([...near, current].filter((index) => sessionAt(index)));
  for (const [index, row] of rows) {
    if (wanted.has(index) && isUpToDate(row, sessionAt(index))) continue;
    wantsFocus ||= row.node.contains(document.activeElement);
    row.node.remove();
    rows.delete(index);
  }
  for (const index of wanted) place(index);
  scaleCosts();
  if (wantsFocus && (rows.has(current) || !shown.total)) {
    wantsFocus = false;
    rows.get(current)?.node.querySelector(".title").focus({ preventScroll: true });
  }
  rememberPlace();
  if (pagesOf(near).some((page) => !shown.pages.has(page))) loadMissing();
}

function isUpToDate(row, session) {
  if (row.session !== session && JSON.stringify(row.session) === JSON.stringify(session)) row.session = session;
  return row.session === session && row.filters === JSON.stringify(shown.filters);
}

function place(index) {
  if (!rows.has(index)) {
    const session = sessionAt(index);
    const node = makeRow(session);
    // Screen readers follow the order in the document, not the positions.
    const next = Math.min(...[...rows.keys()].filter((other) => other > index));
    container.insertBefore(node, rows.get(next)?.node ?? null);
    rows.set(index, { node, session, filters: JSON.stringify(shown.filters) });
    node.ariaPosInSet = index + 1;
    setCurrent(node, index === current);
  }
  const { node } = rows.get(index);
  node.ariaSetSize = shown.total;
  node.style.top = `${layout.top(index)}px`;
  if (node.classList.contains("current") !== (index === current)) setCurrent(node, index === current);
}

function scaleCosts() {
  const [first, last] = onScreen();
  const costs = [...rows].filter(([index]) => index >= first && index <= last).map(([, row]) => row.session.priced_cost);
  const dearest = Math.max(...costs, 1e-9);
  // On the container, each change would restyle everything in every row.
  for (const meter of $$(".meter", container)) meter.style.setProperty("--dearest", dearest);
}

/** Moves by a number of rows or screens. From outside the list, the first move only enters it. */
export async function move({ by = 0, screens = 0 }) {
  // Keys typed ahead act on the rows of the whole query, not on those of its first letters.
  const [query, focused] = [state.q, document.activeElement];
  if (!isShowing(filters())) await loading;
  // Someone has gone back to typing, and in the list those letters would be commands.
  if (document.activeElement === $("#search") && (state.q !== query || focused !== document.activeElement)) return;
  const [first, last] = onScreen();
  const isInList = wantsFocus || container.contains(document.activeElement);
  if (isInList || !Number.isFinite(by)) current += by + screens * Math.max(last - first, 1);
  else if (current < first || current > last) current = first;
  current = Math.max(0, Math.min(current, shown.total - 1));
  const top = layout.top(current);
  const lowest = top + layout.rowHeight - roomForRows();
  scroller.scrollTop = Math.max(lowest, Math.min(scroller.scrollTop, top - layout.headingHeight));
  wantsFocus = true;
  draw();
}

container.addEventListener("focusin", ({ target }) => {
  const index = target.closest(".row").ariaPosInSet - 1;
  if (index === current) return rememberPlace();
  current = index;
  draw();
});

container.addEventListener("click", (event) => {
  const row = event.target.closest(".row");
  const opensTab = event.metaKey || event.ctrlKey || event.shiftKey;
  const isSelecting = !getSelection().isCollapsed && !event.target.closest("a");
  if (!row || opensTab || isSelecting || event.target.closest("button")) return;
  event.preventDefault();
  $(".title", row).focus({ preventScroll: true });
  update({ session: row.dataset.id });
});

$("#search").addEventListener("input", () => (wantsFocus = false));
scroller.addEventListener("scroll", draw, { passive: true });
scroller.addEventListener("pointerleave", catchUp);
$("#changed").addEventListener("click", catchUp);
new ResizeObserver(() => arrange(scroller.scrollTop)).observe(scroller);
watch(["session"], rememberPlace);
watchFilters(["view"], loadList);
