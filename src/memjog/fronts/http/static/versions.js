// Two versions of a memory, side by side.

import { h } from "./dom.js";
import { capital } from "./parts.js";

const LONG_TEXT = 400;

/** Each item of a list has a line, so that the one which differs is marked. */
function text(value) {
  if (Array.isArray(value)) return value.map(text).join("\n");
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Each field that either side has changed, with the lines that the other side lacks marked. */
export function versions(base, theirs, fields) {
  const changes = fields.changes();
  const rows = Object.keys(fields.values()).map((key) => {
    const [before, now] = [base, theirs].map((memory) => text(memory[key === "content" ? "body" : key]));
    const mine = key in changes ? text(changes[key]) : before;
    const yours = key in changes ? side(mine, now) : h("p.hint", "You did not change this.");
    return now !== mine && [h("h4", key === "content" ? "Text" : capital(key)), side(now, mine), yours];
  });
  return h("div.versions", h("h3", "Theirs, on disk now"), h("h3", "Yours"), rows);
}

/** Of a long text only the lines that differ are shown, or a change near its end would be missed. */
function side(own, other) {
  const [lines, shared] = [own.split("\n"), new Set(other.split("\n"))];
  const isCut = own.length > LONG_TEXT && lines.some((line) => !shared.has(line));
  const show = (line, at) => {
    if (!shared.has(line)) return h("mark", line || " ");
    return isCut ? !shared.has(lines[at - 1]) && h("div", "⋯") : h("div", line || " ");
  };
  return h("pre", lines.map(show));
}
