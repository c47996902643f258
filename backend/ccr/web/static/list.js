// The list. Only the rows near the screen exist, and their data is fetched a page at a time.

import { get, oneAtATime } from "./api.js";
import { $, $$, element, locale, t } from "./dom.js";
import { Layout } from "./layout.js";
import { makeRow, setCurrent } from "./row.js";
import { filters, state, update, watchFilters } from "./state.js";

const PAGE = 50;
const SPARE_ROWS = 8;

const scroller = $("#list");
const container = $("#rows");
const rows = new Map();
let shown = { filters: null, total: 0, summary: { groups: [] }, pages: new Map() };
let layout = new Layout(0, [], 1, 1);
let current = 0;
let wantsFocus = false;
let isScanning = true;
let loading = Promise.resolve();

const sessionAt = (index) => shown.pages.get(Math.floor(index / PAGE))?.[index % PAGE];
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
  await addPages(shown, pagesOf(nearScreen()));
  draw();
});

const reload = oneAtATime(async () => {
  const wanted = filters();
  const isSameList = isShowing(wanted);
  scroller.ariaBusy = !isSameList;
  try {
    const { data, headers } = await fetchPage(wanted, 0);
    const [total, summary] = [Number(headers.get("X-Total-Count")), JSON.parse(headers.get("X-Summary"))];
    const list = { filters: wanted, total, summary, pages: new Map([[0, data]]) };
    // An update of the same list is swapped in whole, so that nothing flickers.
    if (isSameList) await addPages(list, pagesOf(nearScreen()));
    show(list, isSameList);
  } finally {
    scroller.ariaBusy = false;
  }
});

export function loadList() {
  if (state.view !== "costs") loading = reload();
}

function show(list, isSameList) {
  const currentId = sessionAt(current)?.reference;
  shown = list;
  if (isSameList) {
    // The keys must go on acting on the same session when a newer one arrives above it.
    const moved = [...list.pages].flatMap(([page, sessions]) => {
      const position = sessions.findIndex(({ reference }) => reference === currentId);
      return position < 0 ? [] : [page * PAGE + position];
    });
    current = moved[0] ?? Math.max(Math.min(current, list.total - 1), 0);
  } else {
    current = scroller.scrollTop = 0;
  }
  $("#summary strong").textContent = list.summary.count;
  $("#summary span").textContent = list.total ? list.summary.totals : "";
  $("#typo").hidden = !list.summary.allowed_typo || !list.total;
  showEmptiness();
  arrange();
}

export function setScanning(value) {
  isScanning = value;
  showEmptiness();
}

function showEmptiness() {
  $("#empty").hidden = shown.total > 0 || !shown.filters || isScanning;
  if ($("#empty").hidden) return;
  const { q, project, agent } = shown.filters;
  $("#empty h2").textContent = t(shown.summary.why_empty ? "nothing_yet" : "no_match");
  $("#empty p").textContent = shown.summary.why_empty || t(q ? "no_match_hint" : "no_rows_hint");
  $("#empty button").hidden = !(q || project || agent);
}

function arrange() {
  const style = getComputedStyle(container);
  const heights = ["--row-height", "--heading-height"].map((name) => parseFloat(style.getPropertyValue(name)));
  layout = new Layout(shown.total, shown.summary.groups, ...heights);
  container.style.height = `${layout.height}px`;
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
  const wanted = new Set([...near, current].filter(sessionAt));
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
  if (!isShowing(filters())) await loading;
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
  if (index === current) return;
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

scroller.addEventListener("scroll", draw, { passive: true });
new ResizeObserver(arrange).observe(scroller);
watchFilters(["view"], loadList);
