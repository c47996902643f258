// The search box, the filters and the project list: each writes to the address, and follows it.

import { get, oneAtATime } from "./api.js";
import { $, $$, element, locale, t } from "./dom.js";
import { state, update, watch, watchFilters } from "./state.js";

const SELECTS = ["project", "agent", "account"];
const SWITCHES = ["pinned", "expired"];

const search = $("#search");
let projects = [];
let isTyping = false;

/** Typing a query is one step for Back. Another begins when the box was left, or all of its text is replaced. */
function typed(event) {
  // Half-composed Zhuyin or Pinyin is not yet a query.
  if (event.isComposing) return;
  update({ q: search.value }, { replace: isTyping });
  isTyping = true;
}

function onButton(group, choose) {
  $(group).addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) update(choose(button));
  });
}

search.addEventListener("beforeinput", () => {
  if (search.value && search.selectionEnd - search.selectionStart === search.value.length) isTyping = false;
});
search.addEventListener("blur", () => (isTyping = false));
search.addEventListener("input", typed);
search.addEventListener("compositionend", typed);
onButton("#views", (button) => ({ view: button.dataset.view }));
onButton("#projects", (button) => ({ project: button.value }));
onButton("#sorts", ({ value }) => ({ sort: value === "time" && !state.q ? "" : value }));
onButton("#empty", () => ({ q: "", project: "", agent: "", account: "", pinned: "" }));
for (const name of SELECTS) $(`#${name}`).addEventListener("change", ({ target }) => update({ [name]: target.value }));
$("#hide-noise").addEventListener("change", ({ target }) => update({ all: target.checked ? "" : "1" }));
for (const name of SWITCHES) $(`#${name}`).addEventListener("change", ({ target }) => update({ [name]: target.checked ? "1" : "" }));

export function press(group, value) {
  for (const button of $$(`${group} button`)) {
    button.setAttribute("aria-pressed", (button.dataset.view ?? button.value) === value);
  }
}

function follow() {
  document.body.dataset.view = state.view === "costs" ? "costs" : "list";
  if (search.value !== state.q) search.value = state.q;
  for (const name of SELECTS) $(`#${name}`).value = state[name];
  $("#hide-noise").checked = !state.all;
  for (const name of SWITCHES) $(`#${name}`).checked = Boolean(state[name]);
  $("#sorts button").hidden = !state.q;
  press("#views", state.view);
  press("#projects", state.project);
  press("#sorts", state.sort || (state.q ? "" : "time"));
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

function showOptions(name, labels) {
  const select = $(`#${name}`);
  const entries = Object.entries({ "": t(`all_${name}`), ...(state[name] && { [state[name]]: state[name] }), ...labels });
  select.hidden = entries.length < 3 && !state[name];
  if (entries.length === select.length && [...select.options].every(({ value }) => !value || value in labels)) return;
  select.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
  select.value = state[name];
}

export const loadChoices = oneAtATime(async () => {
  const { data } = await get("choices", { agent: state.agent, all: state.all, expired: state.expired });
  for (const name of ["agent", "account"]) showOptions(name, data[name]);
  if (JSON.stringify(data.projects) === JSON.stringify(projects) && $("#projects button")) return;
  // The most recent comes first, but not by moving under the pointer.
  const rank = ({ path }) => projects.findIndex((old) => old.path === path) + 1 || projects.length + 1;
  projects = $("#projects:hover") ? data.projects.toSorted((one, other) => rank(one) - rank(other)) : data.projects;
  showProjects();
});

$("#projects").addEventListener("keydown", (event) => {
  const neighbour = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  event.target[neighbour]?.focus();
});

$("#projects").addEventListener("pointerleave", loadChoices);
// Any change that typing did not make ends that step.
watchFilters(["view", "session"], () => (isTyping = false));
watchFilters(["view"], follow);
watch(["agent", "account", "all", "expired"], loadChoices);
