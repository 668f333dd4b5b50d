// Modal forms and questions.

import { h } from "./dom.js";
import { button, notice, sentence } from "./parts.js";

const opened = [];

export const isDialogOpen = () => opened.length > 0;
export const closeDialogs = () => [...opened].reverse().forEach((sheet) => sheet.close());

// Keys are taken here and not on the dialog, which loses the focus when the control that had it goes away.
addEventListener("keydown", (event) => {
  const sheet = opened.at(-1);
  const saves = (event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key);
  if (!sheet || (!saves && (event.key !== "Escape" || event.isComposing))) return;
  event.preventDefault();
  if (event.repeat) return;
  if (!saves) sheet.leave();
  else if (sheet.element.querySelector("[type=submit]")) sheet.element.firstChild.requestSubmit();
});

/**
 * A modal form. It closes when `submit(how)` is done, unless that gives false, and shows what it throws.
 * Gives its `element`, `close()`, and `submit(how)` for another way to save than its own button.
 */
export function dialog({ title, body, confirm, submit, buttons, className = "", mayClose = () => true, onClose }) {
  const problem = h("div.problem", { role: "alert" });
  let isBusy = false;
  const exclusively = (action) => async (given) => {
    if (isBusy) return;
    form.ariaBusy = isBusy = true;
    problem.replaceChildren();
    try {
      if ((await action(given)) !== false) close();
    } catch (error) {
      problem.append(notice(error.message, "bad"));
    } finally {
      form.ariaBusy = isBusy = false;
    }
  };
  const close = () => {
    if (!opened.includes(sheet)) return;
    opened.splice(opened.indexOf(sheet), 1);
    element.close();
    element.remove();
    onClose?.();
  };
  const leave = async () => !isBusy && (await mayClose()) && close();
  const instead = (action) => (event) => {
    event.preventDefault();
    action();
  };
  const send = exclusively(submit);
  const cancel = button(confirm || buttons ? "Cancel" : "Close", () => void leave());
  const footer = h("footer", cancel, buttons, confirm && h("button.primary", { type: "submit" }, confirm));
  const form = h(
    "form",
    { onsubmit: instead(send), oninput: () => problem.replaceChildren() },
    h("header", h("h2", title)),
    h("div.body", body),
    problem,
    footer,
  );
  const element = h(
    "dialog",
    { class: className, "aria-label": title, oncancel: instead(leave), onclose: close },
    form,
  );
  const sheet = { element, close, leave, submit: send };
  opened.push(sheet);
  document.body.append(element);
  element.showModal();
  return sheet;
}

/** Gives the label that was chosen, or undefined. No shortcut answers, lest a key pressed twice answer unread. */
export function choose(title, text, ...labels) {
  return new Promise((answer) => {
    const choice = (label) => {
      const take = () => {
        answer(label);
        sheet.close();
      };
      return button(label, take, { class: label === labels.at(-1) && "primary" });
    };
    const sheet = dialog({ title, body: h("p", sentence(text)), buttons: labels.map(choice), onClose: answer });
  });
}
