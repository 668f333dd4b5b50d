// One memory, to read.

import { changed, emit, get, post, store } from "./api.js";
import { forget, move, moveIn } from "./changes.js";
import { choose } from "./dialogs.js";
import { h } from "./dom.js";
import { edit } from "./editor.js";
import { steps } from "./history.js";
import { markdown } from "./markdown.js";
import { ago, badge, button, complain, copy, empty, notice, scopeBadge, sentence, waiting } from "./parts.js";
import { go, here, href, memoryHref, route } from "./route.js";
import { replayed, rulesInWords } from "./rules.js";
import { backLink } from "./split.js";
import { stopsActions, surfaceInWords } from "./surfaces.js";

/** What keeps a memory from being an ordinary, delivered one. */
export function marks(memory) {
  const hasExpired = memory.expires && new Date(`${memory.expires}`.replace(/^[\d-]{10}$/, "$&T23:59:59")) < Date.now();
  return [
    memory.passage_gone && badge("not in force", "warn", `Its text is no longer in ${memory.restates}`),
    memory.shadowed && badge("shadowed", "warn", "A memory of the same name in a narrower scope is delivered instead"),
    !memory.trusted && badge("untrusted", "warn"),
    memory.superseded_by && badge("superseded", "warn"),
    hasExpired && badge("expired", "warn"),
    memory.source && badge(`linked from ${memory.source}`),
  ];
}

/** The title, or the whole line if the title is only its beginning. */
export function heading({ title, preview }) {
  const isCut = title.endsWith("…") && preview.startsWith(title.slice(0, -1));
  return isCut && preview.length <= 100 ? preview : title;
}

export async function memoryPane({ open: name, in: scope, tab }) {
  const back = backLink("Memories");
  let memory;
  try {
    memory = await get("panel/memory", { name, scope });
  } catch (error) {
    if (error.kind !== "not_found") throw error;
    return h("article", back, await missing(name, scope));
  }
  const link = (label, value) =>
    h("a", { href: here({ tab: value }), "data-key": label, "aria-current": (tab ?? "") === value && "page" }, label);
  const canReplay = memory.readings.some((reading) => !reading.is_off) || memory.surfaces.some(stopsActions);
  const tabs = [link("Memory", ""), link("History", "history"), canReplay && link("Replay", "replay")];
  const side = async () => {
    if (tab === "history") return past(await historyOf(memory), memory);
    return tab === "replay" && canReplay ? replay(memory) : content(memory);
  };
  return h(
    "article",
    back,
    h(
      "div.crumbs",
      scopeBadge(memory.scope),
      h("span.name", { title: memory.name }, memory.name),
      marks(memory),
      h("div.tools", actions(memory)),
    ),
    h("h1", sentence(heading(memory))),
    h("nav.tabs", { "aria-label": "Sides of this memory" }, tabs),
    await side(),
  );
}

const historyOf = async ({ name, scope }) => (await get("v1/history", { name, scope, limit: 100 })).items;

/** For a name that no memory has: one that was moved is followed, and for any other this says where to look. */
async function missing(name, scope) {
  const [history, proposals] = await Promise.all([historyOf({ name }), get("v1/proposals", { limit: 1000 })]);
  const place = movedTo(history, name, scope);
  if (place) {
    if (route().params.open === name) go(memoryHref(place), { replace: true });
    return null;
  }
  if (proposals.items.some((proposal) => proposal.name === name)) {
    const inbox = h("a", { href: href("inbox") }, "Open the Inbox");
    return empty("inbox", "It waits for your approval", `\`${name}\` is only proposed so far.`, inbox);
  }
  const remedy = history.length ? "You can bring it back from its history, below." : "Try searching for it.";
  const gone = empty("trash", "It is not here", `There is no memory named \`${name}\`. ${remedy}`);
  return [gone, history.length > 0 && steps(history, {})];
}

/** Where the memory went, if the last thing that happened to it was a move, or the undoing of one. */
function movedTo(history, name, scope) {
  const isIt = (change) => change.name === name && change.scope === (scope ?? change.scope);
  const last = history.find((step) => step.changes.some(isIt));
  const move = last && moveIn(last);
  return move && isIt(move.from) ? move.to : null;
}

// A replay reads every transcript, so the last one is kept until its memory changes or another is asked for.
let lastReplay = {};

function replay({ name, scope, revision }) {
  const key = JSON.stringify([store.project, scope, name, revision]);
  if (lastReplay.key !== key) {
    const asked = (lastReplay = { key });
    get("panel/replay", { name, scope })
      .then(
        (result) => (asked.result = result),
        (error) => (asked.error = error),
      )
      .then(() => emit("redraw"));
  }
  const { result, error } = lastReplay;
  if (!result && !error) return waiting("Trying it on past conversations", "Many long conversations take a while.");
  const again = () => {
    lastReplay = {};
    emit("redraw");
  };
  return [error ? notice(error.message) : replayed(result, true), h("div.tools", button("Replay again", again))];
}

function past(found, memory) {
  if (found.length) return steps(found, memory);
  return empty(
    "history",
    "No changes on record",
    "It was written by hand or by another tool. Changes made through memjog show here.",
  );
}

function actions(memory) {
  const shortcut = (key, name) => ({ "aria-keyshortcuts": key, icon: name, class: "quiet" });
  const isOwn = memory.scope !== "builtin" && !/(^|\/)MEMORY$/.test(memory.name);
  return (
    isOwn && [
      button("Edit", () => edit(memory), shortcut("e", "edit")),
      !memory.source && button("Move", () => move(memory), shortcut("m", "folder")),
      !memory.source && button("Forget", () => forget(memory), shortcut("Delete", "trash")),
    ]
  );
}

function content(memory) {
  const untrusted = "It came with the repository, and reaches no agent until you trust that.";
  const repeats = memory.body.replace(/\s+/g, " ").includes(memory.preview.replace(/…$/, ""));
  return [
    !memory.trusted && notice(untrusted, "warn", button("Trust the repository", trust)),
    memory.warnings.map((warning) => notice(warning)),
    !repeats && h("p.lead", sentence(memory.preview)),
    withoutTitle(markdown(memory), heading(memory)),
    memory.rules.length > 0 && h("section", h("h2.label", "Rules"), rulesInWords(memory.rules, memory.readings)),
    memory.surfaces.length > 0 &&
      h("section", h("h2.label", "Surfaces"), h("ul.surfaces", memory.surfaces.map(surfaceInWords))),
    memory.cues.length > 0 &&
      h(
        "section",
        h("h2.label", "Cues"),
        h(
          "ul.cues",
          memory.cues.map((cue) => h("li", cue)),
        ),
      ),
    h("section", h("h2.label", "Details"), details(memory)),
  ];
}

/** A title is often made from the first line, which need not be read twice. */
function withoutTitle(prose, title) {
  const first = prose.firstElementChild;
  if (first?.matches("p, h2, h3") && !first.querySelector("a") && first.textContent === title.replaceAll("`", "")) {
    first.remove();
  }
  return prose.hasChildNodes() && prose;
}

function details(memory) {
  const usual = memory.pinned ? "Pinned to the briefing" : "Briefing and jogs";
  const hasMoments = memory.surfaces.length + memory.rules.length > 0;
  const facts = {
    Type: `${memory.type} · ${memory.kind}`,
    Delivery: memory.ambient ? usual : hasMoments ? "Only by its surfaces and rules" : "Only when asked for",
    Origin: Object.values(memory.origin)
      .filter((part) => typeof part === "string")
      .join(" · "),
    Created: memory.created && ago(memory.created),
    Updated: memory.updated && ago(memory.updated),
    Verified: memory.verified && ago(memory.verified),
    Expires: memory.expires,
    Restates: memory.restates,
    Gate: memory.gate && h("code", JSON.stringify(memory.gate)),
    File: button("Copy its path", () => copy(memory.path), { class: "link", title: memory.path }),
  };
  return h(
    "dl.facts",
    Object.entries(facts).map(([term, value]) => value && h("div", h("dt", term), h("dd", value))),
  );
}

async function trust() {
  const question = "All the memories that came with it, and those that later pulls bring, will reach your agents.";
  if (await choose("Trust this repository?", question, "Trust")) await post("panel/trust").then(changed, complain);
}
