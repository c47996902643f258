// One session, as a row of the list and as the reader's heading.

import { $, $$, element, locale, marked, t } from "./dom.js";
import { addressWith } from "./state.js";

const template = $("#row").content.firstElementChild;

export const dot = (family, title = "") => element("i", { className: `dot ${family}`, title });

function badges(session) {
  // An agent's own archive is a reason to be hidden, and another thing than ccr's.
  const origin = session.origin === "archived" ? "kept" : session.origin;
  const kinds = [
    session.live && "live",
    origin !== "cli" && origin,
    !session.cwd_exists && origin !== "expired" && "gone",
    session.forked_from && "fork",
    session.hidden,
  ];
  const badge = (kind, text) => element("span", { className: `badge ${kind}`, title: kind === "kept" ? t("kept_hint") : "" }, text);
  return [
    ...[session.shown.agent, session.account].filter(Boolean).map((name) => badge("agent", name)),
    ...kinds.filter(Boolean).map((kind) => badge(kind, t(`badge_${kind}`))),
  ];
}

/** Fills in what a row and the reader share. */
export function describe(node, session) {
  const { shown } = session;
  node.dataset.id = session.reference;
  node.dataset.origin = session.origin;
  $(".title", node).replaceChildren(...marked(shown.title));
  $(".badges", node).replaceChildren(...badges(session));
  $("[data-action=pin]", node).setAttribute("aria-pressed", session.pinned);
  $(".project", node).textContent = shown.project;
  $(".folder bdi", node).textContent = shown.folder;
  $(".branch span", node).textContent = shown.branch;
  $(".branch", node).hidden = !shown.branch;
  $(".id", node).textContent = shown.id;
}

export function makeRow(session) {
  const { shown } = session;
  const row = template.cloneNode(true);
  describe(row, session);
  $(".title", row).href = addressWith({ session: session.reference });
  $(".prompt", row).append(...(shown.role ? [element("b", {}, shown.role)] : []), ...marked(shown.prompt));
  if (shown.lacks) $(".passage", row).append(element("span", { className: "badge lacks" }, shown.lacks));
  for (const [family, models] of Object.entries(shown.families)) {
    const label = models.join(", ");
    $(".models", row).append(Object.assign(dot(family, label), { role: "img", ariaLabel: label }));
  }
  $(".messages", row).textContent = session.messages.toLocaleString(locale);
  Object.assign($(".tokens", row), { textContent: shown.tokens, title: t("token_parts", session.tokens) });
  $(".cost span", row).textContent = shown.cost;
  Object.assign($("time", row), { textContent: shown.age, title: shown.time, dateTime: session.last_active });
  row.classList.toggle("unbilled", !Object.values(session.tokens).some(Boolean));
  $(".meter", row).style.setProperty("--value", session.priced_cost);
  return row;
}

/** Tab visits only the current row, so that it does not take thousands of presses to leave the list. */
export function setCurrent(row, isCurrent) {
  row.classList.toggle("current", isCurrent);
  for (const control of $$("a, button", row)) control.tabIndex = isCurrent ? 0 : -1;
}
