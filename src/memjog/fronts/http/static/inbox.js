// The inbox: the one screen on which the person settles what waits for them.

import { changed, emit, get, post, store } from "./api.js";
import { announce, stepOf, undo } from "./changes.js";
import { h } from "./dom.js";
import { button, complain, counted, empty, notice, page, spinner, toast } from "./parts.js";
import { accept, acceptances, amend, ends, subject } from "./proposal.js";
import { accepted, proposalHeader, proposed } from "./proposal-view.js";
import { href } from "./route.js";
import { replayed } from "./rules.js";
import { stopsActions } from "./surfaces.js";

const LEAD = "Changes that wait for your approval.";
const TRIAL = "One that is on trial already reaches this project's agents, and its rules only remind.";
const LEFT_TO_LOOK_AT =
  "Removals, conflicts, and what came by sync or from an application are left for you to look at.";
const NONE =
  "Type `/memjog suggest` in your agent. It reads your instructions and past conversations, and proposes here what to keep.";

const REPLAY_LIFE = 10 * 60_000;

// By project, and then by a proposal's id. They outlive a visit, so that Back from a breach finds the page as it was.
const replaysByProject = new Map();

function recentReplays() {
  const replays = replaysByProject.get(store.project) ?? new Map();
  for (const [id, { error, at }] of replays) if (error || Date.now() - at > REPLAY_LIFE) replays.delete(id);
  replaysByProject.set(store.project, replays);
  return replays;
}

/**
 * Gives the function that draws the page, for one visit. A card keeps its place once it is settled, by any hand, a new
 * one goes last, and buttons that a replay will push down wait for it. So a click never lands on a proposal that has
 * just slid under the pointer.
 */
export function inboxPages() {
  const [cards, replays] = [new Map(), recentReplays()];
  return async () => {
    const asked = performance.now();
    const { waiting, rejected, problems, has_more: hasMore, can_replay: canReplay } = await get("panel/inbox");
    for (const proposal of waiting) {
      cards.set(proposal.id, proposal);
      if (acceptances.get(proposal.id)?.at < asked) acceptances.delete(proposal.id); // that was undone
    }
    if (canReplay) replayNew(waiting, replays);
    const isAmong = (proposals, id) => proposals.some((proposal) => proposal.id === id);
    const firstToGrow = [...cards.keys()].findIndex((id) => replays.get(id)?.isUnderWay);
    const card = (proposal, at) => {
      const { id } = proposal;
      const body = proposed(proposal, replayPart(replays.get(id)));
      if (acceptances.has(id)) return acceptedCard(proposal, body, acceptances.get(id));
      if (isAmong(waiting, id)) return waitingCard(proposal, body, firstToGrow >= 0 && at >= firstToGrow);
      return isAmong(rejected, id) ? rejectedCard(proposal, body) : goneCard(proposal, body);
    };
    return page(
      "Inbox",
      [...cards.values()].some((proposal) => proposal.on_trial) ? `${LEAD} ${TRIAL}` : LEAD,
      cards.size > 1 && acceptAllButton(waiting),
      [...cards.values()].map(card),
      problems.map((problem) => notice(problem)),
      hasMore && h("p.hint", "More are waiting, and show as you settle these."),
      !waiting.length && empty("inbox", "Nothing is waiting", NONE),
      earlierRejections(rejected.filter(({ id }) => !cards.has(id))),
    );
  };
}

/** One pass over the past conversations serves all the proposals that have not been tried yet. */
async function replayNew(waiting, replays) {
  const hasRules = ({ rules, surfaces }) => rules.length > 0 || surfaces.some(stopsActions);
  const ids = waiting.filter((it) => hasRules(it) && !ends(it) && !replays.has(it.id)).map(({ id }) => id);
  if (!ids.length) return;
  for (const id of ids) replays.set(id, { isUnderWay: true });
  const found = await post("panel/replays", { ids }).catch((error) => ({ error }));
  for (const id of ids) replays.set(id, { at: Date.now(), error: found.error, result: found[id] });
  emit("redraw");
}

function replayPart({ isUnderWay, error, result } = {}) {
  if (isUnderWay) return h("div.replay-box", h("span.doing", spinner(), "Trying it on past conversations…"));
  return (error || result) && h("div.replay-box", error ? notice(error.message) : replayed(result, true));
}

const isOneMemory = (proposal) => !ends(proposal) && (Boolean(proposal.supersedes) || !proposal.others.length);

/** A settled card does not shrink, or the buttons of the next would come up under the pointer. */
function frame({ id }, isSettled, ...parts) {
  const height = isSettled && document.querySelector(`[data-id="${CSS.escape(id)}"]`)?.offsetHeight;
  const style = height ? { minHeight: `${height}px` } : {};
  return h("article.card.proposal", { "data-id": id, "data-settled": isSettled, style }, parts);
}

function act({ id }, label, action, options) {
  return button(label, () => action().catch(complain), { "data-key": `${label} ${id}`, ...options });
}

function waitingCard(proposal, body, willMove) {
  const take = async (changes) => {
    const outcome = await accept(proposal, changes);
    disarm(proposal);
    await announce(outcome);
  };
  const soften = { title: "Its rules stop the agent once and show it the memory. The agent may then go ahead." };
  const choice = (label, action, options) => act(proposal, label, action, { ...options, disabled: willMove });
  const why = `It needs approval because ${proposal.reason.replaceAll("`", "")}.`;
  const footer = h(
    "footer",
    h("p", willMove ? "Waiting for the replay above…" : why),
    choice("Reject", () => reject(proposal)),
    isOneMemory(proposal) && choice("Edit first", async () => amend(proposal)),
    proposal.blocks && !ends(proposal) && choice("Accept as a reminder", () => take({ remind: true }), soften),
    choice(proposal.conflict ? "Accept anyway" : "Accept", () => take(), { class: "primary", icon: "check" }),
  );
  return frame(proposal, false, proposalHeader(proposal, null, true), body, footer);
}

/** Its Undo stands at the other end from the buttons that were there, out of the way of a second click. */
const settledFooter = (verdict, ...more) => h("footer", h("strong.verdict", verdict), more);

function acceptedCard(proposal, body, { outcome, isAmended }) {
  const takeBack = async () => undo(await stepOf(outcome));
  const footer = settledFooter("Accepted", outcome.status !== "unchanged" && act(proposal, "Undo", takeBack));
  const saved = isOneMemory(proposal) ? outcome : null;
  return frame(proposal, true, proposalHeader(proposal, saved), isAmended ? accepted(outcome) : body, footer);
}

function rejectedCard(proposal, body) {
  const undoButton = act(proposal, "Undo", () => unreject(proposal));
  return frame(proposal, true, proposalHeader(proposal), body, settledFooter("Rejected", undoButton));
}

function goneCard(proposal, body) {
  const where = h("a", { href: href("history", { name: proposal.name }) }, "See what was saved");
  return frame(proposal, true, proposalHeader(proposal), body, settledFooter("No longer waiting", where));
}

function earlierRejections(rejected) {
  const line = (proposal) =>
    h(
      "li",
      h("span.name", subject(proposal)),
      act(proposal, "Undo", () => unreject(proposal)),
    );
  return (
    rejected.length > 0 &&
    h(
      "section.rejected",
      h("h2.label", "Rejected"),
      h("p.hint", "You can take these back until you stop the panel. memjog stores no rejected text."),
      h("ul.card.entries", rejected.map(line)),
    )
  );
}

/** It takes only what is on the page, and each as it is shown there. */
function acceptAllButton(waiting) {
  const routine = waiting.filter((proposal) => proposal.routine);
  const acceptAll = async () => {
    let count = 0;
    for (const proposal of routine) {
      try {
        await accept(proposal);
        count += 1;
      } catch (error) {
        if (!["conflict", "not_found"].includes(error.kind)) return complain(error);
      }
    }
    toast(`Accepted ${counted(count, "proposal")}. ${count < waiting.length ? LEFT_TO_LOOK_AT : ""}`);
  };
  const left = routine.length && waiting.length - routine.length;
  const options = { icon: "check", "data-key": "accept all", title: LEFT_TO_LOOK_AT, disabled: !routine.length };
  return button(left ? `Accept all but ${left}` : "Accept all", acceptAll, options);
}

/** Its buttons stop working at once, and not only when the page is next drawn. */
function disarm({ id }) {
  document.querySelector(`[data-id="${CSS.escape(id)}"]:not([data-settled]) footer`)?.setAttribute("inert", "");
}

async function reject(proposal) {
  await post("panel/reject", { id: proposal.id }).finally(changed);
  disarm(proposal);
  const takeBack = () => unreject(proposal).catch(complain);
  toast(`Rejected the proposal for ${subject(proposal)}.`, { action: ["Undo", takeBack] });
}

const unreject = ({ id }) => post("panel/unreject", { id }).finally(changed);
