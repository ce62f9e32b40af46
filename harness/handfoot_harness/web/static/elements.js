// This module creates page elements. Text is always inserted as text, because bots' authors write some of it.

/** The path under which the site is published, such as "/canasta", or "". Every URL starts with it. */
export const root = document.documentElement.dataset.root;

export const byId = (id) => document.getElementById(id);

/** The path below which a card table's page finds its games. */
export const gamesRoot = root + (byId("game")?.dataset.prefix ?? "");

export const formatNumber = (number) => number.toLocaleString("en").replace("-", "−");

export const percent = (share) => `${Math.round(100 * share)}%`;

export const quantity = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Create an HTML element. Children that are false, null or empty are left out. */
export function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Add `data-` attributes to an element, and return it. */
export function withData(element, data) {
  Object.assign(element.dataset, data);
  return element;
}

export const teamName = (frame, team, ...more) =>
  html("span", `side team${team}`, html("span", "", frame.teamNames[team]), ...more);

/** Show a message about the state of the page, or hide it if the text is empty. */
export function showMessage(text, ...more) {
  byId("message").hidden = !text;
  if (text !== byId("message").firstChild?.textContent) byId("message").replaceChildren(text, ...more);
}
