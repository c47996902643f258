// The charts. They are plain elements, sized through two custom properties.

import { get, oneAtATime } from "./api.js";
import { press } from "./controls.js";
import { $, $$, element, locale, showNotices, t } from "./dom.js";
import { dot } from "./row.js";
import { filters, state, update, watchFilters } from "./state.js";

const DEFAULT_DAYS = "30";
const GRID_LINES = 4;
const DATE_LABEL_WIDTH = 58;
const AMOUNT_WIDTH = 22;
const RANKINGS = ["project", "model", "agent", "account"];

const bars = $("#timeline .bars");
const [month, since, until] = ["#month", "#since", "#until"].map((id) => $(id));
const dates = (options) => new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
const shortDate = dates({ month: "short", day: "numeric" });
const shortMonth = dates({ month: "short", year: "numeric" });
const fullDate = dates({ dateStyle: "medium" });
const brief = new Intl.NumberFormat("en", { notation: "compact", style: "currency", currency: "USD" });
const unfolded = new Set();
let drawn = "";
let pointed = 0;
let isTyping = false;

const choose = (period, how) => update({ days: "", since: "", until: "", ...period }, how);

function sized(node, value) {
  node.style.setProperty("--value", value);
  return node;
}

/** The smallest round number that is at least `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 3, 4, 5, 6, 8, 10].find((factor) => factor * power >= value) * power;
}

function drawTimeline({ timeline: columns, unit, is_from_search: isFixed }) {
  const dearest = Math.max(...columns.map(({ value }) => value));
  const step = roundUp(Math.max(dearest * 1.08, 0.04) / GRID_LINES);
  const digits = step < 1 ? 2 : 0;
  const lines = Array.from({ length: GRID_LINES + 1 }, (_, line) => {
    const amount = (step * (GRID_LINES - line)).toLocaleString("en", { minimumFractionDigits: digits });
    return element("span", {}, `$${amount}`);
  });
  $("#timeline-title").textContent = t(`by_${unit}`);
  $("#timeline .scale").replaceChildren(...lines);
  bars.style.setProperty("--dearest", step * GRID_LINES);
  bars.replaceChildren(
    ...columns.map(({ since, until, value, cost, tokens }, index) => {
      const ariaLabel = `${fullDate.formatRange(new Date(since), new Date(until))} · ${cost} · ${t("tokens", { tokens })}`;
      const amount = element("b", {}, value < 0.005 ? "" : value < 1 ? cost : brief.format(value));
      const bar = element("div", { role: "img", ariaLabel, onpointerenter: () => point(index) }, amount, element("i"));
      if (value && !isFixed) bar.onclick = () => choose({ since, until });
      bar.classList.toggle("opens", Boolean(bar.onclick));
      bar.dataset.date = (unit === "month" ? shortMonth : shortDate).format(new Date(since));
      return sized(bar, value);
    }),
  );
  labelBars();
  point(columns.findLastIndex(({ tokens }) => tokens !== "0"));
}

/** Where the bars are narrower than their amounts, only the highest among its neighbours has one. */
function labelBars() {
  const all = [...bars.children];
  const width = bars.clientWidth / all.length;
  const [every, reach] = [Math.ceil(DATE_LABEL_WIDTH / width), Math.floor(AMOUNT_WIDTH / width)];
  const height = (bar) => Number(bar.style.getPropertyValue("--value"));
  all.forEach((bar, index) => {
    const near = all.slice(Math.max(index - reach, 0), index + reach + 1);
    const highest = near.reduce((one, other) => (height(other) > height(one) ? other : one));
    bar.classList.toggle("overshadowed", bar !== highest);
    bar.classList.toggle("dated", index % every === 0);
  });
}

function point(index) {
  pointed = Math.max(0, Math.min(index, bars.children.length - 1));
  $(".pointed", bars)?.classList.remove("pointed");
  bars.children[pointed].classList.add("pointed");
  $("#readout").textContent = bars.children[pointed].ariaLabel;
}

function drawRanking(name, { top, others, rest }) {
  const figures = ({ label, family, tokens, cost }) => [
    element("span", {}, ...(family ? [dot(family)] : []), label),
    element("small", {}, tokens),
    element("b", {}, cost),
  ];
  const entry = (one) => {
    const { key, label, title = label, family = "" } = one;
    const node =
      key && name !== "model"
        ? element("button", { type: "button", title, onclick: () => update({ [name]: key }) })
        : element("div", { className: family, title });
    node.append(...figures(one), element("i", { className: "meter" }));
    return sized(node, one.value);
  };
  const chart = $(`#by-${name}`);
  chart.parentElement.hidden = top.length < 2 && ["agent", "account"].includes(name);
  chart.style.setProperty("--dearest", Math.max(top[0].value, 1e-9));
  chart.replaceChildren(...top.map(entry));
  if (unfolded.has(name)) chart.append(...others.map(entry));
  else if (rest) {
    const onclick = () => {
      unfolded.add(name);
      drawRanking(name, { top, others });
      chart.children[top.length].focus();
    };
    chart.append(element("button", { type: "button", className: "rest", onclick }, ...figures(rest)));
  }
}

function showPeriod(data) {
  const isCustom = data.is_from_search || state.since || state.until;
  const months = data.months.map(({ key, cost }) => new Option(`${shortMonth.format(new Date(key))} · ${cost}`, key));
  month.replaceChildren(new Option(t("month"), ""), ...months);
  month.options[0].hidden = true;
  const isMonth = data.since.endsWith("-01") && data.until === lastDayOf(data.since);
  month.value = isCustom && isMonth ? data.since.slice(0, 7) : "";
  month.selectedIndex = Math.max(month.selectedIndex, 0);
  // Setting a date that is being typed would move the caret.
  for (const input of [since, until]) if (input !== document.activeElement) input.value = data[input.id];
  press("#periods", isCustom ? null : state.days || DEFAULT_DAYS);
  $("#period").disabled = data.is_from_search;
}

function lastDayOf(day) {
  const [year, number] = day.split("-");
  return new Date(Date.UTC(year, number, 0)).toISOString().slice(0, 10);
}

function draw(data) {
  const tiles = { ...data.total, daily: data.daily, sessions: data.sessions.toLocaleString(locale) };
  for (const tile of $$("[data-tile]")) tile.textContent = tiles[tile.dataset.tile];
  $("#charts").hidden = !data.sessions;
  $("#no-spending").hidden = data.sessions > 0;
  $("#no-spending button").hidden = !data.months.length || data.is_from_search;
  $("#cost-note").textContent = data.note;
  showNotices($("#cost-caveats"), data.caveats);
  showPeriod(data);
  if (!data.sessions) return;
  drawTimeline(data);
  for (const name of RANKINGS) drawRanking(name, data[name]);
}

export const loadCosts = oneAtATime(async () => {
  if (state.view !== "costs") return;
  try {
    const { data } = await get("costs", { ...filters(), days: state.days, since: state.since, until: state.until });
    $("#costs").classList.remove("failed");
    const fresh = JSON.stringify([data, state]);
    if (fresh !== drawn) draw(data);
    drawn = fresh;
  } catch (error) {
    // The last figures would pass for those that were asked for.
    $("#costs").classList.add("failed");
    $("#period").disabled = false;
    showNotices($("#cost-caveats"), [error.name === "Trouble" ? t("not_loaded") : error.message]);
    drawn = "";
  }
});

for (const button of $$("#periods button, #no-spending button")) {
  button.addEventListener("click", () => choose({ days: button.value === DEFAULT_DAYS ? "" : button.value }));
}
month.addEventListener("change", () => choose({ since: month.value, until: month.value }));
for (const input of [since, until]) {
  input.addEventListener("change", () => {
    // A year is 0002 and 0020 on its way to 2026.
    if (!input.validity.valid) return;
    // Typing a date is one step for Back.
    choose(since.value || until.value ? { since: since.value, until: until.value } : { days: "0" }, { replace: isTyping });
    isTyping = true;
  });
  input.addEventListener("blur", () => (isTyping = false));
  addEventListener("popstate", () => input.blur());
}
bars.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") bars.children[pointed].click();
  else point(pointed + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
});
new ResizeObserver(labelBars).observe(bars);
watchFilters(["view", "days", "since", "until"], loadCosts);
