// Starts the page.

import { loadTerminals } from "./actions.js";
import { loadProjects } from "./controls.js";
import { loadCosts } from "./costs.js";
import { $, $$ } from "./dom.js";
import "./keys.js";
import { loadList } from "./list.js";
import "./reader.js";
import { keepFresh } from "./scan.js";
import { readAddress } from "./state.js";

for (const dialog of $$("dialog")) {
  $(".dismiss", dialog)?.addEventListener("click", () => dialog.close());
  // The backdrop counts as the dialog itself, but lies outside its box.
  dialog.addEventListener("pointerdown", ({ target, clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog.close();
  });
}
$("#show-shortcuts").addEventListener("click", () => $("#shortcuts").showModal());
addEventListener("focus", loadTerminals);

readAddress();
loadTerminals();
keepFresh(() => {
  loadList();
  loadProjects();
  loadCosts();
});
