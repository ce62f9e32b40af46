// This module connects buttons and keys to a page's actions, and adds the actions that every table has.

import { inspect } from "./cards.js";
import { byId } from "./elements.js";

export function showTab(name) {
  for (const tab of document.querySelectorAll("[data-tab]")) {
    const isChosen = tab.dataset.tab === name;
    tab.ariaPressed = String(isChosen);
    byId(tab.dataset.tab).hidden = !isChosen;
  }
  dispatchEvent(new Event("resize")); // makes the page scroll the log to the current step
}

const sharedActions = {
  inspect,
  help: () => byId("help").showModal(),
  tab: (button) => showTab(button.dataset.tab),
  sidebar() {
    byId("game-view").classList.toggle("shows-sidebar");
    dispatchEvent(new Event("resize"));
  },
};

/** Run `actions[name](element)` for a click on `data-do="name"`, and for the keys that `keys` maps to names. */
export function connectControls(ownActions, keys) {
  const actions = { ...sharedActions, ...ownActions };

  document.addEventListener("keydown", (event) => {
    const name =
      (event.shiftKey && keys[`Shift${event.key}`]) || keys[event.key] || (event.key === "?" && "help");
    // Some keyboards need Alt to type a bracket.
    const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    const pressesButton =
      [" ", "Enter"].includes(event.key) &&
      event.target.matches("a, button, select, summary") &&
      !(event.key === "Enter" && event.target.matches(".card"));
    if (!name || isShortcut || pressesButton || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    actions[name](event);
  });

  document.addEventListener("click", (event) => {
    if (event.target.matches("dialog.dismissible")) return event.target.close(); // a click on the backdrop
    const element = event.target.closest("[data-do]");
    if (!element) return;
    if (event.detail) element.blur(); // so that Space and Enter do not press it again
    actions[element.dataset.do](element);
  });
}
