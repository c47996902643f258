// The charts. They are plain elements, sized through two custom properties.

import { get, oneAtATime } from "./api.js";
import { DEFAULT_DAYS } from "./controls.js";
import { $, $$, element, locale, t } from "./dom.js";
import { dot } from "./row.js";
import { filters, state, update, watchFilters } from "./state.js";

const GRID_LINES = 4;
const MOST_DATE_LABELS = 6;

const bars = $("#timeline .bars");
const shortDate = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" });
const fullDate = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
let pointed = 0;

function sized(node, value) {
  node.style.setProperty("--value", value);
  return node;
}

/** The smallest round number that is at least `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 3, 4, 5, 6, 8, 10].find((factor) => factor * power >= value) * power;
}

function drawTimeline(columns) {
  const step = roundUp(Math.max(...columns.map(({ value }) => value), 0.04) / GRID_LINES);
  const digits = step < 1 ? 2 : 0;
  const lines = Array.from({ length: GRID_LINES + 1 }, (_, line) => {
    const amount = (step * (GRID_LINES - line)).toLocaleString("en", { minimumFractionDigits: digits });
    return element("span", {}, `$${amount}`);
  });
  $("#timeline .scale").replaceChildren(...lines);
  const labelEvery = Math.ceil(columns.length / (MOST_DATE_LABELS + 1));
  bars.style.setProperty("--dearest", step * GRID_LINES);
  bars.replaceChildren(
    ...columns.map(({ key, value, cost, tokens }, index) => {
      const day = new Date(`${key}T00:00`);
      const ariaLabel = `${fullDate.format(day)} · ${cost} · ${t("tokens", { tokens })}`;
      const bar = element("div", { role: "img", ariaLabel, onpointerenter: () => point(index) }, element("i"));
      if ((columns.length - 1 - index) % labelEvery === 0) bar.dataset.label = shortDate.format(day);
      return sized(bar, value);
    }),
  );
  point(columns.length - 1);
}

function point(index) {
  pointed = Math.max(0, Math.min(index, bars.children.length - 1));
  $(".pointed", bars)?.classList.remove("pointed");
  bars.children[pointed].classList.add("pointed");
  $("#readout").textContent = bars.children[pointed].ariaLabel;
}

function drawRanking(chart, entries) {
  chart.style.setProperty("--dearest", Math.max(...entries.map(({ value }) => value), 1e-9));
  chart.replaceChildren(
    ...entries.map(({ label, title = label, path, family = "", value, cost, tokens }) => {
      const name = element("span", {}, ...(family ? [dot(family)] : []), label);
      const parts = [name, element("small", {}, tokens), element("b", {}, cost)];
      if (value !== null) parts.push(element("i", { className: "meter" }));
      const entry = path
        ? element("button", { type: "button", title, onclick: () => update({ project: path }) }, ...parts)
        : element("div", { className: family, title }, ...parts);
      return sized(entry, value);
    }),
  );
}

export const loadCosts = oneAtATime(async () => {
  if (state.view !== "costs") return;
  const { data } = await get("costs", { ...filters(), days: state.days || DEFAULT_DAYS });
  const tiles = { ...data.total, daily: data.daily, sessions: data.sessions.toLocaleString(locale) };
  for (const tile of $$("[data-tile]")) tile.textContent = tiles[tile.dataset.tile];
  $("#charts").hidden = !data.sessions;
  $("#no-spending").hidden = data.sessions > 0;
  $("#timeline-title").textContent = data.timeline_title;
  $("#cost-note").textContent = data.note;
  drawTimeline(data.timeline);
  drawRanking($("#by-project"), data.projects);
  drawRanking($("#by-model"), data.models);
});

bars.addEventListener("keydown", ({ key }) => point(pointed + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)));
watchFilters(["view", "days"], loadCosts);
