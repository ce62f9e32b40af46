// This module keeps the elements marked `data-live` up to date. The server has escaped the HTML that it sends.

import { root } from "./elements.js";
import { subscribe } from "./stream.js";

const shown = {};
let isPointerDown = false;
let received = {};

function updateParts() {
  if (isPointerDown) return; // a link that is replaced under the pointer gets no click
  for (const [name, html] of Object.entries(received)) {
    const part = document.querySelector(`[data-live="${name}"]`);
    if (!part || shown[name] === html) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.href;
    const scrolled = part.querySelector(".scroll")?.scrollLeft ?? 0;
    part.innerHTML = shown[name] = html;
    part.querySelector(".scroll")?.scrollTo(scrolled, 0);
    [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
  received = {};
}

if (document.querySelector("[data-live]")) {
  document.addEventListener("pointerdown", () => (isPointerDown = true));
  for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
    document.addEventListener(name, () => {
      isPointerDown = false;
      setTimeout(updateParts, 100);
    });
  }
  subscribe(`${root}/events`, () => ({}), {
    parts(parts) {
      document.body.classList.remove("is-offline");
      Object.assign(received, parts);
      updateParts();
    },
    error: () => document.body.classList.add("is-offline"),
  });
}
