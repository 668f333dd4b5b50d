// The panel's frame: signing in, and showing the view and the project that the address names.

import { changed, loadShelves, signIn, store, watch } from "./api.js";
import { briefingPage } from "./briefing.js";
import { conversationsView } from "./conversations.js";
import { closeDialogs } from "./dialogs.js";
import { fill, h, inTurn } from "./dom.js";
import { drafts } from "./drafts.js";
import { healthView } from "./health.js";
import { historyPage } from "./history.js";
import { inboxPages } from "./inbox.js";
import { listenToKeys } from "./keys.js";
import { memoriesView } from "./memories.js";
import { clearToasts, empty, failure, iconButton, notice, spinner, waiting } from "./parts.js";
import { leavePlace, returnTo } from "./places.js";
import { resume } from "./resuming.js";
import { go, href, route } from "./route.js";
import { runsPage } from "./runs.js";
import { brand, sidebar } from "./sidebar.js";
import { statsPage } from "./stats.js";

// `make` gives a view's `element`, and `update({stale, place})`, which is done when it shows what the address names.
// `follows` is an event of the store, beside `change`, that makes the view stale.
const VIEWS = {
  memories: { title: "Memories", make: memoriesView },
  inbox: { title: "Inbox", make: () => pageView(inboxPages()) },
  health: { title: "Health", make: healthView, follows: "code" },
  briefing: { title: "Briefing", make: () => pageView(briefingPage) },
  runs: { title: "Runs", make: () => pageView(runsPage), follows: "receipt" },
  history: { title: "History", make: () => pageView(historyPage) },
  conversations: { title: "Conversations", make: conversationsView },
  stats: { title: "Stats", make: () => pageView(statsPage), follows: "receipt" },
};

function pageView(render) {
  const element = h("div.scroll", { tabindex: -1 }, spinner());
  const run = inTurn();
  const show = async () => element.isConnected && fill(element, await render(route().params).catch(failure));
  return { element, update: () => run(show) };
}

const app = document.getElementById("app");
const reading = waiting("Reading your memories", "A large store takes a while the first time.");
const [aside, main, status] = [h("aside", h("header", brand())), h("main", reading), h("div.status")];
const report = (error) => fill(status, error && notice(error.message, "bad"));
let shown = {};

async function show({ stale = false, place = null } = {}) {
  const name = Object.hasOwn(VIEWS, route().view) ? route().view : "memories";
  if (shown.name !== name || shown.project !== store.project) {
    shown = { name, project: store.project, ...VIEWS[name].make() };
    main.replaceChildren(shown.element);
    document.title = `${VIEWS[name].title} · memjog`;
  }
  fill(aside, sidebar(VIEWS));
  const view = shown;
  view.place = place ?? view.place;
  const turn = (view.turn = Symbol());
  await view.update({ stale, place: view.place });
  if (view === shown && view.turn === turn && view.place) {
    returnTo(main, view.place);
    view.place = null;
  }
}

/** Whatever was open for one project must not act on another. A draft in it is kept. */
function chooseProject(project) {
  if (project !== store.project) {
    closeDialogs();
    clearToasts();
    Object.assign(store, { project, shelves: [], waiting: 0 });
    changed();
  }
  localStorage.chosen = JSON.stringify([store.first, project]);
}

const isKnown = (project) => ["", ...store.projects].includes(project);

/** The one that was last chosen, unless `memjog ui` was run in another folder this time. */
function usualProject() {
  const [first, chosen] = JSON.parse(localStorage.chosen ?? "[]");
  return first === store.first && isKnown(chosen) ? chosen : store.first;
}

let address = "";

function navigate() {
  const { view, params, project } = route();
  const place = leavePlace(main);
  if (project === undefined) history.replaceState(history.state, "", href(view, params));
  else if (isKnown(project)) chooseProject(project);
  else history.replaceState(history.state, "", href(view));
  [address, shown.place] = [location.hash, null];
  show({ place });
}

function showPanel() {
  const menu = iconButton("Menu", "menu", () => toggleMenu(menu.ariaExpanded !== "true"));
  const toggleMenu = (open) => {
    menu.ariaExpanded = open;
    app.classList.toggle("menu-open", open);
  };
  aside.addEventListener("click", (event) => event.target.closest("a") && toggleMenu(false));
  main.addEventListener("click", () => toggleMenu(false));
  app.replaceChildren(h("header.top", menu, brand()), aside, main, status);

  store.addEventListener("navigate", navigate);
  store.addEventListener("change", async () => {
    await loadShelves().catch(report);
    show({ stale: true });
  });
  store.addEventListener("redraw", () => show());
  store.addEventListener("drafts", () => fill(aside, sidebar(VIEWS)));
  for (const name of ["receipt", "code"]) {
    store.addEventListener(name, () => VIEWS[shown.name].follows === name && show({ stale: true }));
  }
  listenToKeys(Object.keys(VIEWS), () => shown);
  navigate();
  watch(report);
}

/** The secret is taken out of the address at once, where it would stay in the browser's history. */
async function arrive() {
  const secret = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (secret) history.replaceState(null, "", address || location.pathname);
  else if (address) return navigate();
  try {
    await signIn(secret);
    if (address) return changed();
    const interrupted = drafts().findLast((draft) => draft.isOpen && isKnown(draft.project));
    store.project = [interrupted?.project, route().project].find(isKnown) ?? usualProject();
    if (interrupted) go(interrupted.address, { replace: true });
    await loadShelves().catch(report);
    if (!address) showPanel();
    if (interrupted) resume(interrupted);
  } catch (error) {
    const text = "Run `memjog ui` in a terminal. It opens this panel, signed in, for as long as it runs.";
    const why = error.kind === "unauthenticated" ? empty("memories", "You are not signed in", text) : failure(error);
    if (!address) fill(app, h("main.alone", why));
  }
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
addEventListener("popstate", arrive);
arrive();
