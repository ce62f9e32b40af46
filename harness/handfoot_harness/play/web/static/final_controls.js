// This module keeps a press that was meant for one control from making a move that cannot be undone.
//
// A control marked `data-final` ignores presses until it has had the same meaning, in the same place and with
// nothing in front of it, for a moment. So a double tap, or a tap on what has just gone, does nothing.

const SETTLE_MILLISECONDS = 600;
/** The time at which each control begins to work, by its meaning and its place. */
let readyAt = new Map();
let timer = 0;

function identity(control) {
  const { x, y } = control.getBoundingClientRect();
  const inFront = document.querySelector("dialog[open]")?.id;
  return [control.dataset.final, Math.round(x + scrollX), Math.round(y + scrollY), inFront].join();
}

/** Call this after every change of the controls or the layout. */
export function guardFinalControls() {
  const [now, before] = [performance.now(), readyAt];
  readyAt = new Map();
  for (const control of document.querySelectorAll("[aria-disabled]")) control.ariaDisabled = null;
  for (const control of document.querySelectorAll("[data-final]")) {
    if (!control.checkVisibility()) continue;
    const key = identity(control);
    readyAt.set(key, before.get(key) ?? now + SETTLE_MILLISECONDS);
    if (readyAt.get(key) > now) control.ariaDisabled = "true";
  }
  clearTimeout(timer);
  const next = Math.min(...[...readyAt.values()].filter((time) => time > now));
  if (next < Infinity) timer = setTimeout(guardFinalControls, next - now + 1);
}

document.addEventListener(
  "click",
  (event) => {
    guardFinalControls();
    const control = event.target.closest("[aria-disabled]");
    if (!control) return;
    event.preventDefault();
    event.stopPropagation();
    readyAt.delete(identity(control)); // the wait starts again, so that a run of taps never gets through
    guardFinalControls();
  },
  { capture: true },
);
new MutationObserver(guardFinalControls).observe(document.body, { subtree: true, attributeFilter: ["open"] });
