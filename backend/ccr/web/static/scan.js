// Keeping the page in step with the disk, and showing a long scan's progress.

import { get, post, report } from "./api.js";
import { $, t, toast } from "./dom.js";
import { setScanning } from "./list.js";
import { state, watch } from "./state.js";

const WHILE_SCANNING_MS = 250;
const WHILE_IN_TROUBLE_MS = 1000;
const WHILE_READING_MS = 3000;
const WHILE_IDLE_MS = 10_000;
const AGES_CHANGE_MS = 60_000;

let redraw;
let timer;
let drawn = { version: null, at: 0 };
let isRescanning = false;

function show({ scanning, is_long: isLong, done, total, version, failure }) {
  // A routine refresh reads a session or two, and should not make the page jump.
  $("#scan").hidden = !isLong;
  document.body.classList.toggle("scanning", isLong);
  $("#scan span").textContent = total ? t("scanning", { done, total }) : t("looking");
  if (total) $("#scan progress").value = done / total;
  else $("#scan progress").removeAttribute("value");
  showTrouble(failure);
  setScanning(isLong);
  if (version !== drawn.version || Date.now() - drawn.at > AGES_CHANGE_MS) {
    drawn = { version, at: Date.now() };
    redraw();
  }
  if (isRescanning && !scanning) {
    isRescanning = false;
    if (!failure) toast(t("up_to_date"));
  }
  $("#rescan").classList.toggle("spinning", isRescanning || isLong);
}

function showTrouble(message) {
  Object.assign($("#trouble"), { hidden: !message, textContent: message });
}

async function poll() {
  let delay = state.session ? WHILE_READING_MS : WHILE_IDLE_MS;
  try {
    const { data } = await get("status");
    show(data);
    if (data.scanning) delay = WHILE_SCANNING_MS;
  } catch (error) {
    return recover(error.message);
  }
  pollIn(delay);
}

/** Whatever failed to load meanwhile is loaded when the server is back. */
function recover(message) {
  showTrouble(message);
  $("#scan").hidden = true;
  setScanning(false);
  drawn.version = null;
  pollIn(WHILE_IN_TROUBLE_MS);
}

function pollIn(delay) {
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(poll, delay);
}

export const lookNow = () => pollIn(0);

async function rescan() {
  await post("rescan");
  isRescanning = true;
  await poll();
}

export function keepFresh(onChange) {
  redraw = onChange;
  $("#rescan").addEventListener("click", () => rescan().catch(report));
  document.addEventListener("visibilitychange", lookNow);
  addEventListener("trouble", ({ detail }) => recover(detail));
  addEventListener("focus", lookNow);
  // A refresh would hold up the search that is being typed.
  $("#search").addEventListener("input", () => $("#scan").hidden && drawn.version && pollIn(WHILE_IDLE_MS));
  watch(["session"], () => state.session && drawn.version && $("#scan").hidden && pollIn(WHILE_READING_MS));
  // Asking for expired sessions starts a scan for them.
  watch(["expired"], () => pollIn(WHILE_SCANNING_MS));
  poll();
}
