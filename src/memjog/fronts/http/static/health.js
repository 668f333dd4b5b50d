// What `memjog check` finds, with the fixes.

import { changed, get, post, store } from "./api.js";
import { announce, undo } from "./changes.js";
import { fill, h, inTurn } from "./dom.js";
import { edit } from "./editor.js";
import {
  badge,
  button,
  capital,
  complain,
  counted,
  empty,
  failure,
  memoryLink,
  number,
  page,
  scopeBadge,
  sentence,
  spinner,
  toast,
  waiting,
} from "./parts.js";
import { here, route } from "./route.js";

const SHOWN = 25;
const BY_HAND = ["unreadable", "frontmatter", "oversized", "secret", "drift"];
const TONES = { error: "bad", warning: "warn" };

// A large store takes a while to check, so the report and the check under way outlive a visit to the view.
const element = h("div.scroll");
const run = inTurn();
const state = { report: {}, isChecking: false, isRepairing: false };

export function healthView() {
  checkAfresh();
  return { element, update: ({ stale }) => (stale ? check() : show()) };
}

// Code that memories cite may have changed in ways that the pulse does not see, while the person was elsewhere.
addEventListener("focus", () => element.isConnected && checkAfresh());

function checkAfresh() {
  if (!state.isChecking) state.report.version = null;
  check();
}

function check() {
  show({ isChecking: true });
  run(async ({ isLast }) => {
    const { project } = store;
    try {
      const { memory, code } = await get("panel/pulse");
      const [version, at] = [`${project} ${memory} ${code}`, new Date()];
      if (version !== state.report.version)
        state.report = { project, version, at, findings: await get("panel/findings") };
    } catch (error) {
      state.report = { project, error };
    }
    show({ isChecking: !isLast() });
  });
}

function show(changes) {
  const { report, isChecking, isRepairing } = Object.assign(state, changes);
  const { findings, error, at } = report.project === store.project ? report : {};
  const fixable = findings?.filter((finding) => finding.fixable).length;
  const doing = isRepairing ? "Repairing…" : isChecking && findings && "Checking again…";
  const options = { icon: "check", class: "primary", disabled: isRepairing };
  const tools = [
    doing && h("span.doing", { role: "status" }, spinner(), doing),
    !doing && at && h("span.checked", `Checked at ${at.toLocaleTimeString("en-GB")}`),
    button("Check again", checkAfresh, { disabled: isChecking }),
    fixable > 0 && button(`Make ${counted(fixable, "safe repair")}`, fix, options),
  ];
  const meanwhile = "It goes on while you use the other views.";
  const content = findings ? groups(findings) : error ? failure(error) : waiting("Checking every memory", meanwhile);
  fill(element, page("Health", "Memories that have gone stale, repeat each other or cannot be read.", tools, content));
}

function groups(findings) {
  const well = "No memory is stale, duplicated or broken, and every link leads somewhere.";
  const hasMemories = store.shelves.some((shelf) => Object.keys(shelf.categories).length);
  const none = "There are no memories to check yet. Type `/memjog suggest` in your agent to get the first ones.";
  if (!findings.length) return empty("check", "All is well", hasMemories ? well : none);
  return [...Map.groupBy(findings, (finding) => finding.problem)].map(([problem, found]) =>
    group(problem, found, route().params.all, findings.length <= SHOWN),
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
    button(label, () => action().catch(complain), {
      "data-key": `${label} ${finding.problem} ${finding.path} ${finding.cites}`,
    });
  const confirm = async () => announce(await post("panel/verify", { ...memory, cites: finding.cites }), "Confirmed");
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
      finding.cites && act("Still true", confirm),
      isEditable(finding) && act("Edit", () => get("panel/memory", memory).then(edit)),
    ),
  );
}

const isEditable = ({ name, problem }) => name && !BY_HAND.includes(problem) && !/(^|\/)MEMORY$/.test(name);

async function fix() {
  show({ isRepairing: true });
  try {
    const { fixed, step, message } = await post("panel/fix");
    changed();
    const takeBack = step && ["Undo", () => undo({ id: step })];
    toast(step ? `Made ${counted(fixed.length, "repair")}.` : message, { action: takeBack });
  } catch (error) {
    complain(error);
  }
  show({ isRepairing: false });
}
