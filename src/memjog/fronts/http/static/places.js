// The reader's place in each entry of the browser's history, so that Back returns to it.

const SCROLLERS = [".scroll", ".pane", ".rows"];
const places = new Map();
let entry;

/** Call it when the address has changed and the view has not. Gives the place to return to, if this is a return. */
export function leavePlace(main) {
  if (history.state?.entry === entry && entry) return null;
  places.set(entry, {
    tops: SCROLLERS.map((selector) => main.querySelector(selector)?.scrollTop ?? 0),
    unfolded: new Set([...main.querySelectorAll("details[open]")].map((details) => details.dataset.key)),
    rows: main.querySelectorAll(".row").length,
  });
  entry = history.state?.entry ?? crypto.randomUUID();
  history.replaceState({ entry }, "");
  return places.get(entry);
}

export function returnTo(main, { tops, unfolded }) {
  for (const details of main.querySelectorAll("details[data-key]")) details.open = unfolded.has(details.dataset.key);
  SCROLLERS.forEach((selector, at) => main.querySelector(selector)?.scrollTo(0, tops[at]));
}
