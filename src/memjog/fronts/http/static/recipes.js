// The recipes that a new rule starts from. They are those of the built-in guide to rules.

import { get } from "./api.js";
import { dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { sentence } from "./parts.js";

const EMPTY = { name: "Something else", words: "Start from an empty rule.", rule: { on: "pre-command" } };

/** Gives the rule that was chosen, or undefined. */
export async function chooseRecipe() {
  const recipes = await get("panel/recipes").catch(() => []);
  return new Promise((answer) => {
    const choice = ({ name, words, rule }) => {
      const onclick = () => {
        answer(structuredClone(rule));
        sheet.close();
      };
      return h("button", { type: "button", onclick }, h("strong", name), h("small", sentence(words)));
    };
    const body = [
      h("p.hint", "Choose the nearest, and then put in your own commands and files."),
      h("div.recipes", [...recipes, EMPTY].map(choice)),
    ];
    const sheet = dialog({ title: "Start from a recipe", className: "wide", body, onClose: answer });
  });
}
