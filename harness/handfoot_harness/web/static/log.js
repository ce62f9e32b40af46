// This module writes the log of a game, with one entry for each step.

import { byId, html, withData } from "./elements.js";

/** Create the element for one line of a frame. */
export function line([text, tone, seat, name]) {
  if (seat === null) return html("span", `line tone-${tone}`, text);
  const who = html("b", `team${seat % 2}`, `${name} `, html("sup", "", seat));
  return html("span", `line tone-${tone}`, who, text.slice(`${name} (seat ${seat})`.length));
}

/** Add the entries that the log lacks. `link` returns the address of a step, if entries are links. */
export function extendLog(frames, link = null) {
  const log = byId("log");
  for (let step = log.children.length; step < frames.length; step++) {
    const entry = html(
      link ? "a" : "div",
      frames[step].startsTurn ? "turn" : "",
      ...frames[step].lines.map(line),
    );
    if (link) Object.assign(withData(entry, { step }), { href: link(step), tabIndex: -1 });
    log.append(entry);
  }
}

/** Highlight the entry of a step, and scroll to it. */
export function markInLog(step) {
  const log = byId("log");
  log.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const entry = log.children[step];
  entry.setAttribute("aria-current", "step");
  log.scrollTop = entry.offsetTop - 0.65 * log.clientHeight; // scrollIntoView would also move the page
}
