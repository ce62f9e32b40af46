// Keeps the elements marked `data-live` up to date. The server has escaped what it sends.

import { root } from "./elements.js";

let events = null;
let pressed = false;
let waiting = {};

function fill() {
  if (pressed) return; // a link that is replaced under the pointer gets no click
  for (const [name, html] of Object.entries(waiting)) {
    const part = document.querySelector(`[data-live="${name}"]`);
    if (!part) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.href;
    const scrolled = part.querySelector(".scroll")?.scrollLeft ?? 0;
    part.innerHTML = html;
    part.querySelector(".scroll")?.scrollTo(scrolled, 0);
    [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
  waiting = {};
}

// A browser allows a site only six connections, so a hidden tab gives its own back.
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource(`${root}/events`);
  events.addEventListener("parts", (event) => {
    document.body.classList.remove("is-offline");
    Object.assign(waiting, JSON.parse(event.data));
    fill();
  });
  events.addEventListener("error", () => document.body.classList.add("is-offline"));
}

if (document.querySelector("[data-live]")) {
  document.addEventListener("visibilitychange", listen);
  document.addEventListener("pointerdown", () => (pressed = true));
  for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
    document.addEventListener(name, () => {
      pressed = false;
      setTimeout(fill, 100);
    });
  }
  listen();
}
