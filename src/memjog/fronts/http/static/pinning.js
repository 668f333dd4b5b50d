// The memories that the briefing has no room for, and pinning one to bring it in.

import { call, get, pathOf } from "./api.js";
import { announce } from "./changes.js";
import { dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { button, complain, counted, memoryLink, notice, number, scopeBadge } from "./parts.js";
import { here, route } from "./route.js";

const PAGE = 50;
const LARGEST_PAGE = 1000;

/** `context` says whose briefing it is. */
export async function leftOut(context, prompt, count) {
  const limit = route().params.all ? LARGEST_PAGE : PAGE;
  const found = await get("panel/left-out", { ...context, prompt, limit });
  const line = (memory) =>
    h("li", memoryLink(memory), scopeBadge(memory.scope), pinButton(memory, context, memory.pinned));
  const more =
    limit < LARGEST_PAGE
      ? h("a.button", { href: here({ all: "yes" }) }, "Show more")
      : `These are the first ${number(limit)}.`;
  return h(
    "section.left-out",
    h("h2.label", "Left out for room", h("span", counted(count, "memory", "memories"))),
    h(
      "p.hint",
      "These come when a task bears on them, and agents can search for them. To have one in every briefing, pin it.",
    ),
    h("ul.card.entries", found.map(line)),
    count > limit && h("p", more),
  );
}

/** Neither a MEMORY.md's own notes nor a proposal on trial can be pinned. */
export function pinButton({ name, scope }, context, isPinned) {
  const set = async (pinned) =>
    announce(await call("PATCH", pathOf({ name }), {}, { scope, pinned }), pinned ? "Pinned" : "Unpinned");
  const ask = async () => {
    const { rung, dropped, shortened } = await get("panel/pinning", { ...context, name, scope });
    const names = (words, found) =>
      found.length > 0 && [
        h("p", words),
        h(
          "ul.pushed",
          found.map((it) => h("li.name", it)),
        ),
      ];
    const body = [
      rung === "content"
        ? h("p", "It would come first in every briefing, in full.")
        : notice(
            `There is no room for its whole text, so agents would get ${rung ? `only its ${rung}` : "nothing of it"}.`,
          ),
      names(`That would push out ${counted(dropped.length, "memory", "memories")}:`, dropped),
      names("Less would be given of these:", shortened),
      !dropped.length && !shortened.length && h("p", "Nothing would be pushed out."),
    ];
    dialog({ title: `Pin ${name}?`, body, confirm: "Pin", submit: () => set(true) });
  };
  const label = isPinned ? "Unpin" : "Pin";
  const options = {
    class: "quiet",
    "data-key": `pin ${scope} ${name}`,
    disabled: scope === "trial" || /(^|\/)MEMORY$/.test(name),
  };
  return button(label, () => (isPinned ? set(false) : ask()).catch(complain), options);
}
