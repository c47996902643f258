// Requests to the server. A failure is an Error whose message is ready to show.

import { t, toast } from "./dom.js";

// The page comes with a key when its address had the secret, which then leaves the address bar.
if (document.body.dataset.key) localStorage.setItem("bearer", document.body.dataset.key);
const here = new URL(location);
here.searchParams.delete("token");
history.replaceState(history.state, "", here);

async function send(address, options) {
  const headers = { ...options.headers, Authorization: `Bearer ${localStorage.getItem("bearer")}` };
  let response, text;
  try {
    response = await fetch(address, { ...options, headers });
    text = await response.text();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw trouble(t("offline"));
  }
  if (response.status === 403) throw trouble(text);
  if (response.headers.get("Content-Type") !== "application/json") throw new Error(`${response.status} ${response.statusText}`);
  const data = JSON.parse(text);
  if (data.error) throw Object.assign(new Error(data.error), { status: response.status });
  return { data, headers: response.headers };
}

/** A failure that every request would meet. The page says it once, until the server answers again. */
function trouble(message) {
  dispatchEvent(new CustomEvent("trouble", { detail: message }));
  return Object.assign(new Error(message), { name: "Trouble" });
}

/** The page never waits for a scan: it shows what there is, and asks again when the version changes. */
export function get(path, parameters = {}, signal = undefined) {
  const given = Object.entries({ ...parameters, wait: false }).filter(([, value]) => value !== "");
  return send(`/api/${path}?${new URLSearchParams(given)}`, { signal });
}

export async function post(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await send(`/api/${path}`, options)).data;
}

export function report(error) {
  if (!["AbortError", "Trouble"].includes(error.name)) toast(error.message, true);
}

/** Wraps a loader so that one call runs at a time, followed by one more for all those made meanwhile. */
export function oneAtATime(load) {
  let running = null;
  let isWanted = false;
  async function run() {
    while (isWanted) {
      isWanted = false;
      await load().catch(report);
    }
    running = null;
  }
  return () => {
    isWanted = true;
    return (running ??= run());
  };
}
