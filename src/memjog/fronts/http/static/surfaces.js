// Surfaces: in words, and as a form with a box to try them in.

import { post } from "./api.js";
import { debounced, fill, h, icon } from "./dom.js";
import { badge, button, field, iconButton, select, sentence } from "./parts.js";

// For each event, when it happens and a sample of its pattern.
const EVENTS = {
  read: ["After a file is read", "src/billing/**"],
  write: ["Before a file is written", "db/migrations/**"],
  "pre-command": ["Before a command", "git push*--force*"],
  command: ["After a command", "npm install*"],
  prompt: ["On a prompt with", "deploy"],
  error: ["On an error with", "ECONNREFUSED"],
  "memory-read": ["After reading a memory", "decisions/*"],
  boot: ["When a context starts"],
  "workspace-open": ["On entering the project"],
};
const RUNGS = { name: "gives its name", preview: "gives its preview", content: "gives its text" };
const holds = (on) => ["write", "pre-command"].includes(on);
const patterns = (surface) => [surface.match ?? []].flat();

export function surfaceInWords(surface) {
  const effect = surface.block ? badge("blocks", "bad") : holds(surface.on) && badge("holds once", "warn");
  return h(
    "li",
    icon(surface.block ? "block" : holds(surface.on) ? "pause" : "bolt"),
    h(
      "span",
      EVENTS[surface.on][0],
      patterns(surface).map((pattern) => [" ", h("code", pattern)]),
    ),
    h("span.effect", surface.gate && badge("gated", "", JSON.stringify(surface.gate)), effect, RUNGS[surface.at]),
  );
}

/** Gives the form's `element`, and `value()` for the surfaces as they now stand. */
export function surfacesForm(surfaces) {
  const rows = new Set();
  const list = h("div.surface-rows");
  const verdict = h("small", { role: "status" });
  const trial = h("input.mono", { placeholder: "A path, command or prompt", spellcheck: "false" });
  const tryBox = h("div.trial", field("Try it", trial), verdict);
  const value = () => [...rows].map((row) => row.value());

  const check = debounced(async () => {
    const [text, tried] = [trial.value, [...rows]];
    const asked = text.trim() ? post("panel/try", { surfaces: value(), text }) : Promise.resolve(null);
    const evidence = await asked.catch((error) => error);
    if (text !== trial.value) return;
    tried.forEach((row, at) => row.element.classList.toggle("fires", Boolean(evidence?.[at])));
    const found = Array.isArray(evidence) && evidence.filter(Boolean).join("; ");
    verdict.className = found ? "good" : "";
    fill(verdict, evidence && sentence(evidence.message ?? (found ? `Fires: ${found}` : "No surface fires on that.")));
  }, 120);

  const add = (surface) => {
    const row = surfaceRow(surface, () => {
      rows.delete(row);
      row.element.remove();
      tryBox.hidden = !rows.size;
      more.focus();
      check();
    });
    rows.add(row);
    list.append(row.element);
    tryBox.hidden = false;
    return row.element;
  };
  const more = button("Add a surface", () => add({ on: "read", at: "preview" }).querySelector("select").focus(), {
    icon: "plus",
  });
  tryBox.hidden = true;
  surfaces.forEach(add);
  trial.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const hint = h("small", "Deliver it at the moment a file is opened or a command is about to run.");
  return { element: h("fieldset", { oninput: check }, h("legend", "Surfaces"), hint, list, more, tryBox), value };
}

function surfaceRow(surface, remove) {
  const events = Object.entries(EVENTS).map(([event, [words]]) => [event, words]);
  const on = select({ "aria-label": "Event", value: surface.on }, events);
  const at = select({ "aria-label": "Rung", value: surface.at }, Object.entries(RUNGS));
  const about = { "aria-label": "Patterns", title: "One pattern a line", rows: 1, spellcheck: "false" };
  const match = h("textarea.mono", { ...about, value: patterns(surface).join("\n") });
  const block = h("input", { type: "checkbox", checked: surface.block });
  const follow = () => {
    match.placeholder = EVENTS[on.value][1] ?? "";
    match.disabled = !match.placeholder;
    match.rows = match.value.split("\n").length;
    block.disabled = !holds(on.value);
  };
  follow();
  const controls = [
    on,
    match,
    at,
    h("label.check", block, "Block"),
    iconButton("Remove this surface", "close", remove),
  ];
  const value = () => ({
    on: on.value,
    match: match.disabled ? [] : match.value.split("\n").filter((line) => line.trim()),
    at: at.value,
    block: block.checked && !block.disabled,
    gate: surface.gate,
  });
  return { element: h("div.surface-row", { oninput: follow }, controls), value };
}
