// Small helpers for building the page. Strings always become text nodes, never markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export const locale = document.documentElement.lang;
export const agents = JSON.parse(document.body.dataset.agents);
const texts = JSON.parse(document.body.dataset.texts);

export function t(name, values = {}) {
  return texts[name].replace(/\{(\w+)\}/g, (_, field) => values[field].toLocaleString(locale));
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Nodes for text in which every second piece is a match. */
export function marked(pieces) {
  return pieces.map((piece, position) => (position % 2 ? element("mark", {}, piece) : piece));
}

export function toast(message, isBad = false) {
  const shown = element("p", { className: isBad ? "bad" : "" }, message);
  // Everything outside a modal dialog lies under it, and is hidden from screen readers.
  const toasts = $("#toasts");
  const host = $("#reader[open]") ?? document.body;
  if (toasts.parentElement !== host) host.append(toasts);
  toasts.append(shown);
  setTimeout(() => shown.remove(), isBad ? 9000 : 3000);
}
