// What `memjog check` finds, with the fixes.

import { changed, get, post } from "./api.js";
import { announce, undo } from "./changes.js";
import { h } from "./dom.js";
import { edit } from "./editor.js";
import {
  badge,
  button,
  capital,
  complain,
  counted,
  empty,
  memoryLink,
  number,
  page,
  scopeBadge,
  sentence,
  toast,
} from "./parts.js";
import { here } from "./route.js";

const SHOWN = 25;
const BY_HAND = ["unreadable", "frontmatter", "oversized", "secret", "drift"];
const TONES = { error: "bad", warning: "warn" };

export async function healthPage(params) {
  const findings = await get("panel/findings");
  const fixable = findings.filter((finding) => finding.fixable).length;
  const well = "No memory is stale, duplicated or broken, and every link leads somewhere.";
  return page(
    "Health",
    "Memories that have gone stale, repeat each other or cannot be read.",
    fixable > 0 && button(`Make ${counted(fixable, "safe repair")}`, fix, { icon: "check", class: "primary" }),
    [...Map.groupBy(findings, (finding) => finding.problem)].map(([problem, found]) =>
      group(problem, found, params.all, findings.length <= SHOWN),
    ),
    !findings.length && empty("check", "All is well", well),
  );
}

/** A long report starts folded, as its own summary. */
function group(problem, findings, unfolded, isShort) {
  const shown = unfolded === problem ? findings : findings.slice(0, SHOWN);
  const { level } = findings[0];
  return h(
    "details.card",
    { open: isShort || unfolded === problem, "data-key": problem },
    h(
      "summary",
      h("strong", capital(problem.replace(/[-_]/g, " "))),
      badge(level, TONES[level]),
      h("small", number(findings.length)),
    ),
    h("ul.findings", shown.map(row)),
    shown.length < findings.length && h("footer", h("a.button", { href: here({ all: problem }) }, "Show all")),
  );
}

function row(finding) {
  const memory = { name: finding.name, scope: finding.scope };
  const act = (label, action) =>
    button(label, () => action().catch(complain), { "data-key": `${label} ${finding.problem} ${finding.path}` });
  return h(
    "li",
    h(
      "div",
      h(
        "div.line",
        finding.name && memoryLink(memory),
        scopeBadge(finding.scope),
        finding.fixable && badge("repairable", "good"),
      ),
      h("p.detail", sentence(finding.detail)),
      h("p", sentence(finding.fix)),
    ),
    h(
      "div.tools",
      finding.problem === "stale" && act("Still true", () => post("panel/verify", memory).then(announce)),
      isEditable(finding) && act("Edit", () => get("panel/memory", memory).then(edit)),
    ),
  );
}

const isEditable = ({ name, problem }) => name && !BY_HAND.includes(problem) && !/(^|\/)MEMORY$/.test(name);

async function fix() {
  try {
    const { fixed, step, message } = await post("panel/fix");
    changed();
    const takeBack = step && ["Undo", () => undo({ id: step })];
    toast(step ? `Made ${counted(fixed.length, "repair")}.` : message, { action: takeBack });
  } catch (error) {
    complain(error);
  }
}
