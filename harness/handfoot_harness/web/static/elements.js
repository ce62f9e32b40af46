// Making elements. Text only ever goes in as text, because bots' authors write some of it.

export const byId = (id) => document.getElementById(id);

export const figure = (number) => number.toLocaleString("en");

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

export const teamName = (frame, team, ...more) =>
  html("span", `side team${team}`, html("span", "", frame.teamNames[team]), ...more);

/** The path under which the site is published, such as "/canasta", or "". Every URL starts with it. */
export const root = document.documentElement.dataset.root;
