// Proposals: the changes that wait for the person's approval.

import { changed, emit, get, post } from "./api.js";
import { h } from "./dom.js";
import {
  ago,
  badge,
  button,
  capital,
  complain,
  diff,
  empty,
  notice,
  page,
  scopeBadge,
  spinner,
  toast,
} from "./parts.js";
import { accept, amend, subject } from "./proposal.js";
import { replayed, rulesInWords } from "./rules.js";
import { surfaceInWords } from "./surfaces.js";

const NONE = "When an agent wants to change shared memory, delete something or add a rule, it asks here first.";
const CONFLICT =
  "The memory has changed since this was proposed. Accepting goes over that change, which history keeps.";

/**
 * Gives the function that draws the page, for one visit. A card keeps its place once it is settled, by any hand, and a
 * new one goes last. So a click never lands on a proposal that has just slid under the pointer.
 */
export function inboxPages() {
  const cards = new Map();
  return async () => {
    const [{ items, next_offset: more }, { problems, can_replay: canReplay }] = await Promise.all([
      get("v1/proposals"),
      get("panel/inbox"),
    ]);
    const waiting = new Set(items.map((proposal) => proposal.id));
    for (const proposal of items) cards.set(proposal.id, Object.assign(cards.get(proposal.id) ?? {}, { proposal }));
    await Promise.all(items.map(({ id }) => readRules(cards.get(id), canReplay)));
    return page(
      "Inbox",
      "Changes that wait for your approval. Until then, nothing has changed.",
      null,
      [...cards].map(([id, state]) => card(state, waiting.has(id))),
      problems.map((problem) => notice(problem)),
      !items.length && empty("inbox", "Nothing is waiting", NONE),
      more && h("p.hint", "More are waiting, and show as you settle these."),
    );
  };
}

/** Reading every transcript for the first time can take minutes, so that waits to be asked for. */
async function readRules(state, canReplay) {
  const { rules } = state.proposal;
  state.readings ??= rules.length ? await post("panel/rules", { rules }) : [];
  if (canReplay && hasRules(state) && !state.replay) replay(state);
}

const hasRules = ({ proposal, readings }) => !proposal.removes && readings.some((reading) => !reading.is_off);

async function replay(state) {
  state.replay = { isUnderWay: true };
  state.replay = await post("panel/replay", { rules: state.proposal.rules }).catch((error) => ({ error }));
  emit("redraw");
}

function replayPart(state) {
  const start = () => {
    replay(state);
    emit("redraw");
  };
  if (!state.replay)
    return button("Replay on past conversations", start, {
      icon: "history",
      "data-key": `replay ${state.proposal.id}`,
    });
  if (state.replay.isUnderWay) return h("span.doing", spinner(), "Trying it on past conversations…");
  return state.replay.error ? notice(state.replay.error.message) : replayed(state.replay, true);
}

function card(state, isWaiting) {
  const { proposal } = state;
  const verb = proposal.action !== "save" ? capital(proposal.action) : proposal.replaces ? "Change" : "New";
  return h(
    "article.card.proposal",
    { "data-id": proposal.id, "data-settled": !isWaiting },
    h(
      "header",
      badge(verb, proposal.removes ? "bad" : "good"),
      h("h2.name", subject(proposal)),
      scopeBadge(proposal.scope),
      h("span.by", proposal.by, " · ", ago(proposal.at)),
    ),
    proposal.quote && h("blockquote", h("small", "You said"), proposal.quote),
    proposal.conflict && notice(CONFLICT),
    rulesInWords(proposal.rules, state.readings),
    hasRules(state) && h("div.replay-box", replayPart(state)),
    proposal.surfaces.length > 0 && h("ul.surfaces", proposal.surfaces.map(surfaceInWords)),
    diff(proposal.diff),
    h(
      "footer",
      h("p", `It needs approval because ${proposal.reason.replaceAll("`", "")}.`),
      isWaiting ? choices(state) : h("strong.verdict", state.verdict ?? "No longer waiting"),
    ),
  );
}

function choices(state) {
  const { proposal } = state;
  const accepted = () => settle(state, "Accepted");
  const act = (label, action, options) => button(label, action, { "data-key": `${label} ${proposal.id}`, ...options });
  return [
    act("Reject", () => reject(state).catch(complain).finally(changed)),
    !proposal.removes && !proposal.others.length && act("Edit first", () => amend(proposal, null, accepted)),
    act(proposal.conflict ? "Accept anyway" : "Accept", () => accept(proposal, {}, accepted).catch(complain), {
      class: "primary",
      icon: "check",
    }),
  ];
}

/** Its buttons go at once, and not only when the page is next drawn. */
function settle(state, verdict) {
  state.verdict = verdict;
  document.querySelector(`[data-id="${CSS.escape(state.proposal.id)}"] footer`)?.setAttribute("inert", "");
}

async function reject(state) {
  const { id } = state.proposal;
  await post("panel/reject", { id });
  settle(state, "Rejected");
  const takeBack = () => post("panel/unreject", { id }).then(changed, complain);
  toast(`Rejected the proposal for ${subject(state.proposal)}.`, { action: ["Undo", takeBack] });
}
