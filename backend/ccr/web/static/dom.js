// Small helpers for building the page. Strings always become text nodes, never markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export const locale = document.documentElement.lang;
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

/** Like replaceChildren, but nodes that stay are not touched, so they keep their focus, selection and scrolling. */
export function setChildren(parent, nodes) {
  const staying = new Set(nodes);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

export function showNotices(container, messages) {
  container.replaceChildren(...messages.map((message) => element("p", {}, message)));
}

export function toast(message, isBad = false, seconds = isBad ? 9 : 3) {
  const shown = element("p", { className: isBad ? "toast bad" : "toast" }, message);
  $$(".toast").find(({ textContent }) => textContent === message)?.remove();
  $("#toasts").append(shown);
  setTimeout(() => shown.remove(), seconds * 1000);
  return shown;
}
