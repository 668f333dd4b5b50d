// The panel's frame: signing in, and showing the view that the address names.

import { loadShelves, signIn, store, watch } from "./api.js";
import { briefingPage } from "./briefing.js";
import { fill, h, inTurn } from "./dom.js";
import { healthView } from "./health.js";
import { historyPage } from "./history.js";
import { inboxPage } from "./inbox.js";
import { listenToKeys } from "./keys.js";
import { memoriesView } from "./memories.js";
import { empty, failure, iconButton, notice, spinner, waiting } from "./parts.js";
import { route } from "./route.js";
import { runsPage } from "./runs.js";
import { brand, sidebar } from "./sidebar.js";

// `make` gives a view's `element`, and `update({stale})`, called when the address or the memory has changed.
const VIEWS = {
  memories: { title: "Memories", make: memoriesView },
  inbox: { title: "Inbox", make: () => pageView(inboxPage) },
  health: { title: "Health", make: healthView },
  briefing: { title: "Briefing", make: () => pageView(briefingPage) },
  runs: { title: "Runs", make: () => pageView(runsPage) },
  history: { title: "History", make: () => pageView(historyPage) },
};

function pageView(render) {
  const element = h("div.scroll", spinner());
  const run = inTurn();
  return { element, update: () => run(async () => fill(element, await render(route().params).catch(failure))) };
}

const app = document.getElementById("app");

function showSignedOut() {
  const text = "Run `memjog ui` in a terminal. It opens this panel, signed in, for as long as it runs.";
  fill(app, h("main.alone", empty("memories", "You are not signed in", text)));
}

function showPanel() {
  const reading = waiting("Reading your memories", "A large store takes a while the first time.");
  const [aside, main, status] = [h("aside", h("header", brand())), h("main", reading), h("div.status")];
  const menu = iconButton("Menu", "menu", () => toggleMenu(menu.ariaExpanded !== "true"));
  const toggleMenu = (open) => {
    menu.ariaExpanded = open;
    app.classList.toggle("menu-open", open);
  };
  aside.addEventListener("click", (event) => event.target.closest("a") && toggleMenu(false));
  main.addEventListener("click", () => toggleMenu(false));
  fill(app, h("header.top", menu, brand()), aside, main, status);

  let shown = {};
  const show = (stale) => {
    const name = Object.hasOwn(VIEWS, route().view) ? route().view : "memories";
    if (shown.name !== name) {
      shown = { name, ...VIEWS[name].make() };
      main.replaceChildren(shown.element);
      document.title = `${VIEWS[name].title} · memjog`;
    }
    fill(aside, sidebar(VIEWS));
    shown.update({ stale });
  };
  const report = (error) => fill(status, error && notice(error.message, "bad"));
  addEventListener("hashchange", () => show(false));
  store.addEventListener("change", () =>
    loadShelves()
      .catch(report)
      .then(() => show(true)),
  );
  store.addEventListener("receipt", () => shown.name === "runs" && show(true));
  listenToKeys(Object.keys(VIEWS));
  watch(report);
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
store.addEventListener("signed-out", showSignedOut);
signIn().then(showPanel, (error) => error.kind === "unauthenticated" || fill(app, h("main.alone", failure(error))));
