// The search box, the filters and the project list: each writes to the address, and follows it.

import { get, oneAtATime } from "./api.js";
import { $, $$, element, locale, t } from "./dom.js";
import { state, update, watch, watchFilters } from "./state.js";

export const DEFAULT_DAYS = "30";

const search = $("#search");
let projects = [];

function typed(event) {
  // Half-composed Zhuyin or Pinyin is not yet a query.
  if (!event.isComposing) update({ q: search.value }, { replace: Boolean(state.q && search.value) });
}

function onButton(group, choose) {
  $(group).addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) update(choose(button));
  });
}

search.addEventListener("input", typed);
search.addEventListener("compositionend", typed);
onButton("#views", (button) => ({ view: button.dataset.view }));
onButton("#projects", (button) => ({ project: button.value }));
onButton("#sorts", ({ value }) => ({ sort: value === "time" && !state.q ? "" : value }));
onButton("#periods", ({ value }) => ({ days: value === DEFAULT_DAYS ? "" : value }));
onButton("#empty", () => ({ q: "", project: "", agent: "" }));
$("#project").addEventListener("change", ({ target }) => update({ project: target.value }));
$("#agent").addEventListener("change", ({ target }) => update({ agent: target.value }));
$("#hide-noise").addEventListener("change", ({ target }) => update({ all: target.checked ? "" : "1" }));
$("#expired").addEventListener("change", ({ target }) => update({ expired: target.checked ? "1" : "" }));

function press(group, value) {
  for (const button of $$(`${group} button`)) {
    button.setAttribute("aria-pressed", (button.dataset.view ?? button.value) === value);
  }
}

function follow() {
  document.body.dataset.view = state.view === "costs" ? "costs" : "list";
  if (search.value !== state.q) search.value = state.q;
  $("#project").value = state.project;
  $("#agent").value = state.agent;
  $("#hide-noise").checked = !state.all;
  $("#expired").checked = Boolean(state.expired);
  $("#sorts button").hidden = !state.q;
  press("#views", state.view);
  press("#projects", state.project);
  press("#sorts", state.sort || (state.q ? "" : "time"));
  press("#periods", state.days || DEFAULT_DAYS);
  // The whole project list is one stop for Tab; the arrow keys move within it.
  for (const button of $$("#projects button")) button.tabIndex = button.value === state.project ? 0 : -1;
}

function showProjects() {
  const everything = { path: "", name: t("all_projects"), folder: "" };
  const shown = [everything, ...projects];
  if (!shown.some(({ path }) => path === state.project)) {
    shown.push({ path: state.project, name: state.project.split("/").pop(), folder: state.project, sessions: 0 });
  }
  const hadFocus = $("#projects").contains(document.activeElement);
  $("#project").replaceChildren(...shown.map(({ path, name }) => new Option(name, path)));
  $("#projects").replaceChildren(
    ...shown.map(({ path, name, folder, sessions }) => {
      const count = element("small", {}, sessions?.toLocaleString(locale) ?? "");
      return element("button", { type: "button", value: path, title: folder }, element("span", {}, name), count);
    }),
  );
  follow();
  if (hadFocus) $("#projects [aria-pressed=true]").focus();
}

export const loadProjects = oneAtATime(async () => {
  const { data } = await get("projects", { agent: state.agent, all: state.all, expired: state.expired });
  if (JSON.stringify(data) === JSON.stringify(projects) && $("#projects button")) return;
  projects = data;
  showProjects();
});

$("#projects").addEventListener("keydown", (event) => {
  const neighbour = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  event.target[neighbour]?.focus();
});

watchFilters(["view", "days"], follow);
watch(["agent", "all", "expired"], loadProjects);
