// Starts the page.

import { loadTerminals } from "./actions.js";
import { loadChoices } from "./controls.js";
import { loadCosts } from "./costs.js";
import { $, $$ } from "./dom.js";
import "./keys.js";
import { loadList } from "./list.js";
import { refreshReader } from "./reader.js";
import { keepFresh } from "./scan.js";
import { readAddress } from "./state.js";

for (const dialog of $$("dialog")) {
  $(".dismiss", dialog)?.addEventListener("click", () => dialog.close());
  // The backdrop counts as the dialog itself, but lies outside its box.
  dialog.addEventListener("mousedown", ({ target, clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog.close();
  });
}
// A double click's second half, however slow, is not meant for the dialog that its first half opened.
let press = {};
for (const type of ["mousedown", "click"]) {
  const guard = (event) => {
    if (type === "mousedown") {
      const { x, y } = event;
      const dialogs = $$("dialog[open]").length;
      press = { x, y, dialogs, isSecondHalf: dialogs > press.dialogs && Math.hypot(x - press.x, y - press.y) < 5 };
    }
    if (!press.isSecondHalf || !event.detail) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener(type, guard, { capture: true });
}
$("#show-shortcuts").addEventListener("click", () => $("#shortcuts").showModal());
addEventListener("focus", loadTerminals);

readAddress();
loadTerminals();
keepFresh(() => {
  loadList();
  loadChoices();
  loadCosts();
  refreshReader();
});
