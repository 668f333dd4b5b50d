// Rules in plain words, with their examples and what they would have done in past conversations.

import { listed } from "./controls.js";
import { h, icon } from "./dom.js";
import { exampleInWords } from "./examples.js";
import { ago, badge, capital, notice, number, sentence } from "./parts.js";
import { href } from "./route.js";
import { inFormWords } from "./rule-words.js";

const MOST_BREACHES = 50;

/** `readings` are the server's, one for each rule. */
export function rulesInWords(rules, readings) {
  const line = (reading, at) => {
    const examples = (key, label, tone) =>
      listed(rules[at][key]).map((example) => h("p", badge(label, tone), h("span", exampleInWords(example))));
    return h(
      "li",
      { class: reading.is_off && "bad" },
      icon(reading.is_off ? "warning" : "rule"),
      h(
        "div",
        h("p", sentence(reading.words)),
        !reading.is_off && h("div.examples", examples("breaks", "catches", "bad"), examples("keeps", "allows", "good")),
        reading.failures.map((failure) => notice(capital(inFormWords(failure, rules[at].on)), "bad")),
      ),
    );
  };
  return readings.length > 0 && h("ul.rules", readings.map(line));
}

/** `isLinked` leads each breach to its place in its conversation, which a form must not do. */
export function replayed({ summary, broken, too_broad: isTooBroad }, isLinked = false) {
  const line = ({ ref, host, at, action, cause }) =>
    h(
      "li",
      h("div", !cause.includes(action) && h("code", action), h("span", sentence(`Broken by ${cause}.`))),
      h(
        isLinked ? "a.by" : "span.by",
        { href: isLinked && href("conversations", { open: ref }) },
        host,
        " · ",
        ago(at),
      ),
    );
  return h(
    "div.replay",
    isTooBroad ? notice(summary) : h("p", icon("history"), h("span", sentence(summary))),
    broken.length > 0 && h("ul", broken.slice(0, MOST_BREACHES).map(line)),
    broken.length > MOST_BREACHES && h("p.hint", `And ${number(broken.length - MOST_BREACHES)} earlier ones.`),
  );
}
