// Surfaces: in words, and as a form with a box to try them in.

import { post } from "./api.js";
import { isSame, lines, listed, rowList } from "./controls.js";
import { debounced, fill, h, icon, inTurn } from "./dom.js";
import { badge, select, sentence } from "./parts.js";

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
// What can be tried, and a sample of it.
const TRIALS = {
  read: ["The agent reads the file", "src/billing/tax.py"],
  write: ["The agent writes the file", "db/migrations/007.sql"],
  command: ["The agent runs", "git push --force"],
  prompt: ["You say", "Please deploy it"],
  error: ["A command fails with", "connect ECONNREFUSED"],
  "memory-read": ["The agent reads the memory", "decisions/queues"],
};
const trialFor = (on) => (on === "pre-command" ? "command" : Object.hasOwn(TRIALS, on) && on);
const NO_PATH = "That does not look like a file's path. To try a command, choose “The agent runs”.";

/** Such a surface is a rule: it stops the action once, or with `block` every time. */
export const stopsActions = ({ on }) => ["write", "pre-command"].includes(on);

export function surfaceInWords(surface) {
  const effect = surface.block ? badge("blocks", "bad") : stopsActions(surface) && badge("reminds", "warn");
  return h(
    "li",
    icon(surface.block ? "block" : stopsActions(surface) ? "pause" : "bolt"),
    h(
      "span",
      EVENTS[surface.on][0],
      listed(surface.match).map((pattern) => [" ", h("code", pattern)]),
    ),
    h("span.effect", surface.gate && badge("gated", "", JSON.stringify(surface.gate)), effect, RUNGS[surface.at]),
  );
}

/**
 * A `rowList` of the memory's surfaces, with the `fieldset` that shows it, `tryAgain()` for a new `expiry()`, and
 * `check()`, which throws if they cannot be saved.
 */
export function surfacesForm({ name, scope, surfaces }, expiry) {
  const list = rowList(
    { noun: "surface", blank: () => ({ on: "read", at: "preview" }), makeRow: surfaceRow },
    surfaces,
  );
  const [verdict, run] = [h("small", { role: "status" }), inTurn()];
  const onkeydown = (event) => event.key === "Enter" && !event.ctrlKey && !event.metaKey && event.preventDefault();
  const trial = h("input.mono", { "aria-label": "Try it", spellcheck: "false", onkeydown });
  let isKindChosen = false;
  const kinds = Object.entries(TRIALS).map(([on, [words]]) => [on, words]);
  const kind = select({ "aria-label": "What to try", oninput: () => (isKindChosen = true) }, kinds);
  const tryBox = h("div.trial", h("strong", "Try it"), h("div.step-row", kind, trial), verdict);

  const ask = async (text) => {
    const flaw = flawOf(list.value);
    const isCommandLike = ["read", "write"].includes(kind.value) && /^[\w.-]+\s/.test(text);
    if (flaw || isCommandLike) return { message: flaw || NO_PATH };
    const tried = { surfaces: list.value, on: kind.value, text, name, scope, expires: expiry() };
    return post("panel/try-memory", tried).catch((error) => error);
  };
  const tryOut = async ({ isLast }) => {
    const [text, rows] = [trial.value.trim(), [...list.rows()]];
    const { evidence = [], withheld, message } = text ? await ask(text) : {};
    if (!isLast()) return;
    rows.forEach((row, at) => row.element.classList.toggle("fires", Boolean(evidence[at]) && !withheld));
    const found = evidence.filter(Boolean).join("; ");
    const words = withheld ? `It matches, but the memory is withheld: ${withheld}.` : `Fires: ${found}`;
    verdict.className = !found ? "" : withheld ? "warn" : "good";
    fill(verdict, text && sentence(message ?? (found ? words : "No surface fires on that.")));
  };
  list.tryAgain = debounced(() => run(tryOut), 120);
  list.check = () => {
    const flaw = !isSame(list.value, surfaces) && flawOf(list.value);
    if (flaw) throw new Error(`Nothing was saved. ${flaw}`);
  };
  const oninput = () => {
    tryBox.hidden = !list.rows().length;
    if (!isKindChosen) kind.value = list.value.map(({ on }) => trialFor(on)).find(Boolean) ?? "read";
    trial.placeholder = TRIALS[kind.value][1];
    list.tryAgain();
  };
  oninput();
  const hint = h("small", "A surface hands the memory to the agent once, at a moment that you name.");
  list.fieldset = h("fieldset", { oninput }, h("legend", "Surfaces"), hint, list.element, tryBox);
  return list;
}

/** What is wrong with the first of them that cannot be saved; undefined if all can. */
function flawOf(surfaces) {
  const flaw = (surface) => {
    const [moment, sample] = EVENTS[surface.on];
    const hasPattern = listed(surface.match).length > 0;
    if (sample && !hasPattern) return `“${moment}” needs a pattern, such as \`${sample}\`.`;
    if (!sample && hasPattern) return `“${moment}” takes no pattern. Empty it.`;
    return surface.block && !stopsActions(surface) && `“${moment}” comes too late to block. Untick “Block”.`;
  };
  return surfaces.map(flaw).find(Boolean);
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
    block.disabled = !stopsActions({ on: on.value }) && !block.checked;
  };
  follow();
  const value = () => ({ on: on.value, match: match.value, at: at.value, block: block.checked, gate: surface.gate });
  const controls = [on, match.element, at, h("label.check", block, "Block"), remove];
  return { element: h("div.surface-row", { oninput: follow }, controls), value };
}
