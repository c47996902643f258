// What the page shows lives in its address, so that reloads, bookmarks and the Back button all work.

const FILTERS = ["q", "sort", "project", "agent", "account", "pinned", "all", "expired"];
const NAMES = ["view", ...FILTERS, "days", "since", "until", "session"];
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
  history[replace ? "replaceState" : "pushState"](newEntry(), "", address);
  readAddress();
}

const newEntry = () => ({ id: Math.random() });

/** Where the list or the reader is scrolled to belongs to the history's entry, so a reload and Back both find it. */
export const remember = (name, place) => sessionStorage.setItem(`${name} ${history.state?.id}`, JSON.stringify(place));
export const recall = (name) => JSON.parse(sessionStorage.getItem(`${name} ${history.state?.id}`));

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

history.replaceState(history.state ?? newEntry(), "");
addEventListener("popstate", readAddress);
