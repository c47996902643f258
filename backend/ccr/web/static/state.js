// What the page shows lives in its address, so that reloads, bookmarks and the Back button all work.

const FILTERS = ["q", "sort", "project", "agent", "all", "expired"];
const NAMES = ["view", ...FILTERS, "days", "session"];
const listeners = [];

export const state = {};

export const filters = () => Object.fromEntries(FILTERS.map((name) => [name, state[name]]));

export function addressWith(changes) {
  const query = new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => value));
  return query.size ? `/?${query}` : "/";
}

export function update(changes, { replace = false } = {}) {
  const address = addressWith(changes);
  if (address === addressWith({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  readAddress();
}

/** Calls the listener at the start, and whenever one of the named values changes. */
export function watch(names, listener) {
  listeners.push({ names, listener });
}

export const watchFilters = (others, listener) => watch([...FILTERS, ...others], listener);

export function readAddress() {
  const given = new URLSearchParams(location.search);
  const changed = NAMES.filter((name) => state[name] !== (given.get(name) ?? ""));
  for (const name of changed) state[name] = given.get(name) ?? "";
  for (const { names, listener } of listeners) {
    if (names.some((name) => changed.includes(name))) listener();
  }
}

addEventListener("popstate", readAddress);
