// This module runs the page that shows a game: its buttons, its keys and its address.

import { connectControls, showTab } from "./controls.js";
import { byId, root } from "./elements.js";
import { Sources } from "./sources.js";
import { Viewer } from "./viewer.js";

const page = byId("game").dataset;
const pageGame = Number(page.number);
const saved = savedPosition();
export const viewer = new Viewer();
const { player } = viewer;
export const sources = new Sources(viewer, {
  isSpectator: saved.isSpectator || !("stored" in page),
  movesOn: !pageGame && !("stored" in page),
  isExpected: "expected" in page,
});
const { following } = sources;
let addressTimer = 0;

function stepInAddress(address) {
  const found = /#step=(\d+)$/.exec(address);
  return found && Number(found[1]);
}

/** Return "localStorage" or "sessionStorage". Merely naming one throws an error where cookies are blocked. */
function storage(name) {
  try {
    return window[name];
  } catch {
    return {};
  }
}

function position() {
  const [{ step, isPlaying, speed }, { isSpectator }] = [player, following];
  return { game: viewer.game, step, isPlaying, speed, isSpectator, path: location.pathname };
}

/** Return where this page was before a reload, or before Back returned to it. */
function savedPosition() {
  const latest = JSON.parse(storage("sessionStorage").position ?? "{}");
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  return isReload && latest.path === location.pathname
    ? { ...latest, isLatest: true }
    : (history.state ?? {});
}

function updateAddress() {
  addressTimer = 0;
  history.replaceState(position(), "", following.movesOn ? `${root}/live${viewer.pageQuery}` : viewer.link());
  storage("sessionStorage").position = JSON.stringify(position());
}

function go(step) {
  player.play(false);
  player.seek(step);
}

const goToBoundary = (direction, test) => go(player.find(direction, test) ?? direction * Infinity);
const goToNearest = (direction, test) => go(player.find(direction, test) ?? player.step);
const startsRound = (frame) => !frame.kind;
const startsTurn = (frame) => frame.startsTurn || startsRound(frame);
const isListed = (name) => (_, step) => viewer.review[name].some((each) => each.step === step);

function changeSpeed(by) {
  const speed = byId("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
  player.speed = Number(speed.value);
}

const actions = {
  previous: () => go(player.step - 1),
  next: () => go(player.step + 1),
  previousTurn: () => goToBoundary(-1, startsTurn),
  nextTurn: () => goToBoundary(1, startsTurn),
  previousRound: () => goToBoundary(-1, startsRound),
  nextRound: () => goToBoundary(1, startsRound),
  previousNote: () => goToNearest(-1, (frame) => frame.note),
  nextNote: () => goToNearest(1, (frame) => frame.note),
  previousMistake: () => goToNearest(-1, isListed("mistakes")),
  nextMistake: () => goToNearest(1, isListed("mistakes")),
  previousTurningPoint: () => goToNearest(-1, isListed("turningPoints")),
  nextTurningPoint: () => goToNearest(1, isListed("turningPoints")),
  first: () => go(0),
  last() {
    go(Infinity);
    player.play(player.waitsAtEnd);
  },
  slower: () => changeSpeed(-1),
  faster: () => changeSpeed(1),
  showOutput: () => byId("output").showModal(),
  backHands() {
    byId("card-table").classList.toggle("shows-backs");
    viewer.redraw();
  },
  spoilers() {
    viewer.hidesSpoilers = !viewer.hidesSpoilers;
    storage("localStorage").spoilers = viewer.hidesSpoilers ? "off" : "on";
    viewer.redraw();
  },
  nextGame: () => sources.nextGame(),
  toggle() {
    if (player.step === player.last && !player.waitsAtEnd && !player.isPlaying) go(0);
    player.play(!player.isPlaying);
  },
  async copyLink() {
    if (!player.frames.length) return;
    const link = new URL(viewer.link(), location).href;
    try {
      await navigator.clipboard.writeText(link);
      byId("copy").textContent = "Copied";
      setTimeout(() => (byId("copy").textContent = "Copy link"), 1500);
    } catch {
      prompt("A link to this move:", link); // a page from another machine has no clipboard without HTTPS
    }
  },
};

connectControls(actions, {
  ArrowLeft: "previous",
  ArrowRight: "next",
  ShiftArrowLeft: "previousTurn",
  ShiftArrowRight: "nextTurn",
  "[": "previousRound",
  "]": "nextRound",
  Home: "first",
  End: "last",
  N: "previousNote",
  n: "nextNote",
  M: "previousMistake",
  m: "nextMistake",
  T: "previousTurningPoint",
  t: "nextTurningPoint",
  " ": "toggle",
  "-": "slower",
  "+": "faster",
  "=": "faster",
  b: "backHands",
  s: "spoilers",
  c: "copyLink",
});

document.addEventListener("click", (event) => {
  const step = event.target.closest("[data-step]")?.dataset.step;
  if (!step || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  byId("game-view").classList.remove("shows-sidebar");
  go(Number(step));
});
byId("scrubber").addEventListener("input", (event) => go(Number(event.target.value)));
byId("speed").addEventListener("change", () => changeSpeed(0));
byId("chart-kind").addEventListener("change", ({ target }) => {
  target.dataset.chosen = target.value;
  viewer.redraw();
});
byId("seat").addEventListener("change", ({ target }) => {
  viewer.seat = target.value ? Number(target.value) : null;
  sources.open(viewer.game, player.step);
});

viewer.onChange = () => {
  sources.update();
  if (!player.frames.length) return;
  // Browsers limit how often the history may change, so the address lags behind. A reload must not.
  storage("sessionStorage").position = JSON.stringify(position());
  addressTimer ||= setTimeout(updateAddress, 350);
};
// By the time of this event, `updateAddress` may have put the old step back into `location`.
if (pageGame) addEventListener("hashchange", ({ newURL }) => go(stepInAddress(newURL) ?? 0));

const parameters = new URLSearchParams(location.search);
const seat = page.seat || (/^[0-3]$/.test(parameters.get("seat")) && parameters.get("seat"));
viewer.seat = seat ? Number(seat) : null;
viewer.hidesSpoilers =
  "hidesSpoilers" in page || (parameters.get("spoilers") ?? storage("localStorage").spoilers) === "off";
if (location.hash === "#review") {
  showTab("review");
  byId("game-view").classList.add("shows-sidebar");
}
byId("speed").value = player.speed = saved.speed ?? 1;
const step =
  pageGame && !saved.isLatest
    ? (stepInAddress(location.href) ?? (page.firstStep ? Number(page.firstStep) : null))
    : (saved.step ?? null);
if (pageGame || following.movesOn)
  sources.open(pageGame || saved.game || Number(parameters.get("game")) || 0, step);
player.play(saved.isPlaying ?? (following.isSpectator && step === null));
