// The card table's page: its buttons, its keys and its address.

import { byId } from "./elements.js";
import { Player } from "./player.js";
import { follow, loadStored } from "./sources.js";

const RESULT_MILLISECONDS = 4000;
const game = Number(byId("game").dataset.number);
const player = new Player();
let addressTimer = 0;
let nextGameTimer = 0;

function stepInAddress() {
  const found = /^#step=(\d+)$/.exec(location.hash);
  return found && Number(found[1]);
}

function go(step) {
  clearTimeout(nextGameTimer);
  player.play(false);
  player.seek(step);
}

function jump(direction, test) {
  go(player.find(direction, test) ?? direction * Infinity);
}

function changeSpeed(by) {
  const speed = byId("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
}

const startsRound = (frame) => !frame.kind;
const startsTurn = (frame) => frame.startsTurn || startsRound(frame);

const actions = {
  previous: () => go(player.step - 1),
  next: () => go(player.step + 1),
  previousTurn: () => jump(-1, startsTurn),
  nextTurn: () => jump(1, startsTurn),
  previousRound: () => jump(-1, startsRound),
  nextRound: () => jump(1, startsRound),
  previousNote: () => go(player.find(-1, (frame) => frame.note) ?? player.step),
  nextNote: () => go(player.find(1, (frame) => frame.note) ?? player.step),
  first: () => go(0),
  last: () => (player.isLive ? player.seek(Infinity) : go(Infinity)),
  slower: () => changeSpeed(-1),
  faster: () => changeSpeed(1),
  backHands: () => byId("felt").classList.toggle("shows-backs"),
  help: () => byId("help").showModal(),
  nextGame() {
    clearTimeout(nextGameTimer);
    follow(player, 0);
  },
  toggle() {
    if (player.step === player.last && !player.isLive && !player.isPlaying) go(0);
    player.play(!player.isPlaying);
  },
  async copyLink() {
    if (!player.frames.length) return;
    const link = new URL(player.link(), location).href;
    try {
      await navigator.clipboard.writeText(link);
      byId("copy").textContent = "Copied";
      setTimeout(() => (byId("copy").textContent = "Copy link"), 1500);
    } catch {
      prompt("A link to this move:", link); // plain HTTP from another machine has no clipboard
    }
  },
};

const KEYS = {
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
  " ": "toggle",
  "-": "slower",
  "+": "faster",
  "=": "faster",
  b: "backHands",
  c: "copyLink",
  "?": "help",
};

document.addEventListener("keydown", (event) => {
  const action = (event.shiftKey && KEYS[`Shift${event.key}`]) || KEYS[event.key];
  // Some keyboards need Alt for a bracket.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  const isTaken = byId("help").open || (event.key === " " && event.target.matches("button, select"));
  if (!action || isShortcut || isTaken) return;
  event.preventDefault();
  actions[action]();
});

document.addEventListener("click", (event) => {
  const { do: action, step } = event.target.closest("[data-do], [data-step]")?.dataset ?? {};
  if (action) {
    if (event.detail) document.activeElement.blur(); // so that Space plays, and does not press it again
    actions[action]();
  } else if (step && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(Number(step));
  }
});

byId("scrubber").addEventListener("input", (event) => go(Number(event.target.value)));

if (byId("seat")) {
  byId("seat").value = new URLSearchParams(location.search).get("seat") ?? "";
  byId("seat").addEventListener("change", ({ target }) => {
    history.replaceState(
      null,
      "",
      `${location.pathname}${target.value && `?seat=${target.value}`}${location.hash}`,
    );
    loadStored(player, game, player.step);
  });
}

if (game) {
  addEventListener("hashchange", () => go(stepInAddress() ?? 0));
  player.onSeek = () => {
    clearTimeout(addressTimer); // browsers limit how often an address may change
    addressTimer = setTimeout(() => history.replaceState(null, "", player.link()), 200);
  };
} else {
  player.onEnd = () => (nextGameTimer = setTimeout(actions.nextGame, RESULT_MILLISECONDS));
}

if ("stored" in byId("game").dataset) loadStored(player, game, stepInAddress() ?? 0);
else follow(player, game, stepInAddress());
