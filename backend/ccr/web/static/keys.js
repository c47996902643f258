// The keyboard.

import { act } from "./actions.js";
import { $ } from "./dom.js";
import { move } from "./list.js";
import { moveInReader } from "./reader.js";
import { state, update } from "./state.js";

const ACTIONS = { r: "resume", f: "fork", y: "command", e: "editor", i: "id", p: "pin" };
const MOVES = {
  ArrowDown: { by: 1 },
  j: { by: 1 },
  ArrowUp: { by: -1 },
  k: { by: -1 },
  PageDown: { screens: 1 },
  PageUp: { screens: -1 },
  Home: { by: -Infinity },
  End: { by: Infinity },
};
const READER_MOVES = {
  n: "next",
  N: "previous",
  ArrowLeft: "earlier",
  "[": "earlier",
  ArrowRight: "later",
  "]": "later",
  g: "first",
  G: "latest",
};

const search = $("#search");

/** What a key does where it was pressed, if anything. */
function meaning({ key, target, repeat }) {
  const isList = state.view !== "costs";
  if ($("dialog.card[open]") || target.matches("select, [type=date]")) return null;
  if (key === "Escape" && !$("dialog[open]")) return () => (state.q ? update({ q: "" }) : search.blur());
  if (target === search) return isList && ["ArrowDown", "Enter"].includes(key) && (() => move({}));
  if (key in ACTIONS && !repeat) return () => act(ACTIONS[key], target);
  if (key === "?") return () => $("#shortcuts").showModal();
  if ($("dialog[open]")) return key in READER_MOVES && (() => moveInReader(READER_MOVES[key]));
  if (key === "/") return () => (search.focus(), search.select());
  return isList && key in MOVES && (() => move(MOVES[key]));
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const run = meaning(event);
  if (!run) return;
  event.preventDefault();
  run();
});
