// The form for a memory's rules.

import { post } from "./api.js";
import { isSame, rowList } from "./controls.js";
import { debounced, fill, h, inTurn } from "./dom.js";
import { button, notice, spinner } from "./parts.js";
import { chooseRecipe } from "./recipes.js";
import { ruleRow } from "./rule-row.js";
import { inFormWords, whyTooWide } from "./rule-words.js";
import { replayed } from "./rules.js";

const HINT = "A rule checks what the agent does, and steps in each time that it goes against this memory.";

/** A `rowList` of rules, with the `fieldset` that shows it, and `check()`, which throws if they cannot be saved. */
export function rulesForm(saved) {
  const recipes = new WeakSet();
  const blank = async () => {
    const rule = await chooseRecipe();
    if (rule) recipes.add(rule);
    return rule;
  };
  const makeRow = (rule, remove) => ruleRow(rule, remove, { isRecipe: recipes.has(rule) });
  const list = rowList({ noun: "rule", blank, makeRow }, saved);
  const [replay, run] = [h("div.replay-box"), inTurn()];

  /** A rule that stands as it was saved is wide on purpose. */
  const verdictOn = (rule, { words, is_off: isOff, failures }) => {
    const inWords = (message) => inFormWords(message, rule?.on);
    if (isOff) return { words: "", flaw: inWords(words), failures: [] };
    const flaw = saved.some((other) => isSame(other, rule)) ? "" : whyTooWide(rule);
    return { words, flaw, failures: failures.map(inWords) };
  };
  const read = async () => {
    const [rows, rules] = [[...list.rows()], list.value];
    const readings = rules.length ? await post("panel/rules", { rules }) : [];
    const verdicts = readings.map((reading, at) => verdictOn(rules[at], reading));
    verdicts.forEach((verdict, at) => rows[at].show(verdict));
    return verdicts;
  };
  list.check = async () => {
    if (isSame(list.value, saved)) return;
    const problems = (await read()).map(({ flaw, failures }) => flaw || failures[0]);
    const at = problems.findIndex(Boolean);
    if (at < 0) return;
    list.rows()[at]?.element.scrollIntoView({ block: "nearest" });
    throw new Error(`Nothing was saved. ${problems.length > 1 ? `Rule ${at + 1}: ` : ""}${problems[at]}`);
  };

  const tryOnPast = async () => {
    const rules = list.value;
    fill(replay, spinner());
    const result = await post("panel/replay", { rules }).then(replayed, (error) => notice(error.message));
    if (isSame(rules, list.value)) fill(replay, result);
  };
  const tryButton = button("Replay on past conversations", tryOnPast, { icon: "history" });
  const readSoon = debounced(() => run(() => read().catch(() => {})), 120); // a save says if the server is away
  const oninput = () => {
    tryButton.hidden = !list.rows().length;
    fill(replay);
    readSoon();
  };
  oninput();
  list.fieldset = h("fieldset", { oninput }, h("legend", "Rules"), h("small", HINT), list.element, tryButton, replay);
  return list;
}
