// The game's story. Each step is a link to itself.

import { byId, html } from "./elements.js";

export function line([text, tone, seat, name]) {
  if (seat === null) return html("span", `tone-${tone}`, text);
  const who = html("b", `team${seat % 2}`, `${name} `, html("sup", "", seat));
  return html("span", `tone-${tone}`, who, text.slice(`${name} (seat ${seat})`.length));
}

/** Adds the steps that it lacks. `link` gives a step's address. */
export function extendLog(frames, link) {
  const log = byId("log");
  for (let step = log.children.length; step < frames.length; step++) {
    const entry = html("a", frames[step].startsTurn ? "turn" : "", ...frames[step].lines.map(line));
    entry.href = link(step);
    entry.tabIndex = -1;
    entry.dataset.step = step;
    log.append(entry);
  }
}

export function markInLog(step) {
  const log = byId("log");
  log.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const entry = log.children[step];
  entry.setAttribute("aria-current", "step");
  log.scrollTop = entry.offsetTop - 0.65 * log.clientHeight; // scrollIntoView would also move the page
}
