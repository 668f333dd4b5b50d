// Surfaces: in words, and as a form with a box to try them in.

import { post } from "./api.js";
import { lines, listed, rowList } from "./controls.js";
import { debounced, fill, h, icon, inTurn } from "./dom.js";
import { badge, field, select, sentence } from "./parts.js";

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

export function surfaceInWords(surface) {
  const effect = surface.block ? badge("blocks", "bad") : holds(surface.on) && badge("holds once", "warn");
  return h(
    "li",
    icon(surface.block ? "block" : holds(surface.on) ? "pause" : "bolt"),
    h(
      "span",
      EVENTS[surface.on][0],
      listed(surface.match).map((pattern) => [" ", h("code", pattern)]),
    ),
    h("span.effect", surface.gate && badge("gated", "", JSON.stringify(surface.gate)), effect, RUNGS[surface.at]),
  );
}

/** A `rowList` of the memory's surfaces, with the `fieldset` that shows it, and `tryAgain()` for a new `expiry()`. */
export function surfacesForm({ name, scope, surfaces }, expiry) {
  const list = rowList(
    { noun: "surface", blank: () => ({ on: "read", at: "preview" }), makeRow: surfaceRow },
    surfaces,
  );
  const [verdict, run] = [h("small", { role: "status" }), inTurn()];
  const onkeydown = (event) => event.key === "Enter" && !event.ctrlKey && !event.metaKey && event.preventDefault();
  const trial = h("input.mono", { placeholder: "A path, command or prompt", spellcheck: "false", onkeydown });
  const tryBox = h("div.trial", { hidden: !surfaces.length }, field("Try it", trial), verdict);

  const check = async ({ isLast }) => {
    const [text, rows] = [trial.value.trim(), [...list.rows()]];
    const tried = { surfaces: list.value, text, name, scope, expires: expiry() };
    const { evidence = [], withheld, message } = text ? await post("panel/try-memory", tried).catch((error) => error) : {};
    if (!isLast()) return;
    rows.forEach((row, at) => row.element.classList.toggle("fires", Boolean(evidence[at]) && !withheld));
    const found = evidence.filter(Boolean).join("; ");
    const words = withheld ? `It matches, but the memory is withheld: ${withheld}.` : `Fires: ${found}`;
    verdict.className = !found ? "" : withheld ? "warn" : "good";
    fill(verdict, text && sentence(message ?? (found ? words : "No surface fires on that.")));
  };
  list.tryAgain = debounced(() => run(check), 120);
  const oninput = () => {
    tryBox.hidden = !list.rows().length;
    list.tryAgain();
  };
  const hint = h("small", "Deliver it once, at the moment a file is opened or a command is about to run.");
  list.fieldset = h("fieldset", { oninput }, h("legend", "Surfaces"), hint, list.element, tryBox);
  return list;
}

function surfaceRow(surface, remove) {
  const events = Object.entries(EVENTS).map(([event, [words]]) => [event, words]);
  const on = select({ "aria-label": "Event", value: surface.on }, events);
  const at = select({ "aria-label": "Rung", value: surface.at }, Object.entries(RUNGS));
  const match = lines({ "aria-label": "Patterns", title: "One pattern a line" }, surface.match);
  const block = h("input", { type: "checkbox", checked: surface.block });
  // A control that makes no sense for the event stays usable while it holds something, which only the person removes.
  const follow = () => {
    match.element.placeholder = EVENTS[on.value][1] ?? "";
    match.element.disabled = !match.element.placeholder && !match.value.length;
    block.disabled = !holds(on.value) && !block.checked;
  };
  follow();
  const value = () => ({ on: on.value, match: match.value, at: at.value, block: block.checked, gate: surface.gate });
  const controls = [on, match.element, at, h("label.check", block, "Block"), remove];
  return { element: h("div.surface-row", { oninput: follow }, controls), value };
}
