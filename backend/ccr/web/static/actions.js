// Resuming, copying and opening the editor, with whatever the server needs to ask first.

import { get, oneAtATime, post, report } from "./api.js";
import { $, element, t, toast } from "./dom.js";
import { lookNow } from "./scan.js";

const dialog = $("#question");
const terminal = $("#terminal");
const HINT_SECONDS = 20;
const awaited = new Set();
let isBusy = false;

/** Shows the dialog, and gives the choice that was made, if any. */
function ask({ title, text, choices }) {
  $("#question-title").textContent = title;
  $("#question-text").textContent = text;
  const buttons = choices.map(({ label, hint = "" }, position) =>
    element("button", { type: "button", onclick: () => dialog.close(position) }, label, element("small", {}, hint)),
  );
  $("#choices").replaceChildren(...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(choices[dialog.returnValue]), { once: true });
  });
}

/** The server's reply once its questions are answered, with the answers; null if the user backs out. */
async function settle(id, action, answers = {}) {
  const reply = await post(`sessions/${id}/${action}`, answers);
  if (!reply.question) return { ...reply, answers };
  const choice = await ask(reply.question);
  return choice ? settle(id, action, { ...answers, ...choice.answer }) : null;
}

async function copy(text, confirmation) {
  try {
    await navigator.clipboard.writeText(text);
    toast(confirmation);
  } catch {
    await ask({ title: t("copy_by_hand"), text, choices: [] });
  }
}

/** It is only "Resuming" once the agent has started. Other actions need not wait for that. */
async function resume(id, answers = {}) {
  const reply = await settle(id, "resume", { terminal: terminal.value, ...answers });
  if (!reply || awaited.has(reply.window)) return;
  awaited.add(reply.window);
  const opening = toast(reply.message, false, HINT_SECONDS);
  get(`windows/${reply.window}`)
    .then(() => {
      toast(reply.started);
      if (reply.hint) toast(reply.hint, false, HINT_SECONDS).classList.add("selectable");
    })
    .catch(report)
    .finally(() => {
      opening.remove();
      awaited.delete(reply.window);
    });
}

const ACTIONS = {
  id: (id) => copy(id, t("copied_id")),
  resume: (id) => resume(id),
  fork: (id) => resume(id, { fork: true }),
  async pin(id, owner) {
    const button = $("[data-action=pin]", owner);
    const isPinned = button.getAttribute("aria-pressed") === "true";
    const { problems } = await post(`sessions/${id}/${isPinned ? "unpin" : "pin"}`);
    button.setAttribute("aria-pressed", !isPinned);
    for (const problem of problems) toast(problem, true);
    lookNow();
  },
  async command(id) {
    // As in the picker, copying starts nothing, so a running session is no obstacle.
    const reply = await settle(id, "command", { anyway: true });
    if (reply) await copy(reply.command, t("copied_command"));
    return reply;
  },
  async editor(id) {
    // Copying comes first, because only the window in front may write to the clipboard.
    const reply = await ACTIONS.command(id);
    const opened = reply && (await settle(id, "editor", reply.answers));
    if (opened) toast(opened.message);
  },
};

/** Runs an action on the session that `node` is part of. A double click opens one terminal, not two. */
export async function act(action, node) {
  const owner = node.closest("[data-id]");
  if (!owner || isBusy) return;
  isBusy = true;
  await ACTIONS[action](owner.dataset.id, owner).catch(report);
  isBusy = false;
}

export const loadTerminals = oneAtATime(async () => {
  const { data } = await get("terminals");
  const options = data.map(({ id, label }) => new Option(label, id));
  terminal.replaceChildren(...(data.length ? options : [new Option(t("no_terminal"), "")]));
  terminal.disabled = !data.length;
});

terminal.addEventListener("change", () => post("terminals", { terminal: terminal.value }).catch(report));

addEventListener("click", ({ target, detail }) => {
  const button = target.closest?.("[data-action]");
  if (button && detail < 2) act(button.dataset.action, button);
});
