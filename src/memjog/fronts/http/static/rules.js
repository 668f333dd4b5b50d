// Rules in plain words, with their examples and what they would have done in past conversations.

import { listed } from "./controls.js";
import { h, icon } from "./dom.js";
import { exampleInWords } from "./examples.js";
import { ago, badge, capital, notice, number, sentence } from "./parts.js";
import { href } from "./route.js";

const MOST_BREACHES = 50;

export const verdicts = ({ failures }) => failures.map((failure) => notice(capital(failure), "bad"));

/** `readings` are the server's, one for each rule. */
export function rulesInWords(rules, readings) {
  const line = (reading, at) => {
    const examples = (key, tone) =>
      listed(rules[at][key]).map((example) => h("p", badge(`${key} it`, tone), h("span", exampleInWords(example))));
    return h(
      "li",
      { class: reading.is_off && "bad" },
      icon(reading.is_off ? "warning" : "rule"),
      h(
        "div",
        h("p", sentence(reading.words)),
        !reading.is_off && h("div.examples", examples("breaks", "bad"), examples("keeps", "good")),
        verdicts(reading),
      ),
    );
  };
  return readings.length > 0 && h("ul.rules", readings.map(line));
}

/** `isLinked` leads each breach to its conversation, which a form must not do. */
export function replayed({ summary, broken }, isLinked = false) {
  const line = ({ session, host, at, action, cause }) =>
    h(
      "li",
      h("div", !cause.includes(action) && h("code", action), h("span", sentence(`Broken by ${cause}.`))),
      h(
        isLinked ? "a.by" : "span.by",
        { href: isLinked && href("conversations", { open: session }) },
        host,
        " · ",
        ago(at),
      ),
    );
  return h(
    "div.replay",
    h("p", icon("history"), summary),
    broken.length > 0 && h("ul", broken.slice(0, MOST_BREACHES).map(line)),
    broken.length > MOST_BREACHES && h("p.hint", `And ${number(broken.length - MOST_BREACHES)} earlier ones.`),
  );
}
